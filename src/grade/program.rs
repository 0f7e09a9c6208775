//! The files that one program is made of: those that its main file needs, and no others. A broken
//! file beside it then costs nothing, and two programs can share a folder.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::naming::{ProblemNames, stem_of};
use super::outline::{Linkage, SourceOutline, SourceSymbol};
use super::work::{CodeFile, CodeKind, NODE_SETTINGS};

/// A solution that is called after its problem, such as `queue.py`, is not what `import queue` means.
const STANDARD_MODULES: [&str; 12] = [
    "array",
    "bisect",
    "calendar",
    "collections",
    "decimal",
    "fractions",
    "heapq",
    "math",
    "queue",
    "random",
    "statistics",
    "string",
];

/// Files are known by their position in a student's work.
#[derive(Default)]
pub struct StudentProgram {
    pub main: usize,
    /// With their paths in the build.
    pub files: BTreeMap<usize, Vec<String>>,
    /// Those besides the main one that the compiler is handed.
    pub linked: BTreeSet<usize>,
    /// Paths in the build at which a header is looked for, with the file that is meant. An IDE finds
    /// headers in any folder of a project, and Windows in any letter case.
    pub forwarded: BTreeMap<Vec<String>, usize>,
}

pub struct Linker<'a> {
    files: &'a [CodeFile],
    outlines: &'a [SourceOutline],
    names: &'a ProblemNames,
    /// The problem that each file's folders name.
    folder_problems: Vec<Option<usize>>,
    /// For each file, the sources that it may bring into a program.
    neighbours: Vec<Vec<usize>>,
}

impl<'a> Linker<'a> {
    /// The files are in the order of their paths.
    pub fn new(files: &'a [CodeFile], outlines: &'a [SourceOutline], names: &'a ProblemNames) -> Self {
        let problem = |file: &CodeFile| names.of_folders(file.folder()).iter().position(Option::is_some);
        let mut exporters = HashMap::<&SourceSymbol, Vec<usize>>::new();
        for (position, outline) in outlines.iter().enumerate() {
            outline.exports.iter().for_each(|symbol| exporters.entry(symbol).or_default().push(position));
        }
        let neighbours_of = |(file, outline): (&CodeFile, &SourceOutline)| {
            let wanted = outline.uses.difference(&outline.own).filter_map(|symbol| exporters.get(symbol)).flatten();
            let is_near = |&other: &usize| {
                outline.linkage == Linkage::Folder && outline.has_main || is_header_of(file, &files[other])
            };
            BTreeSet::from_iter(wanted.copied().chain((0..files.len()).filter(is_near))).into_iter().collect()
        };
        let neighbours = files.iter().zip(outlines).map(neighbours_of).collect();
        Self { files, outlines, names, folder_problems: files.iter().map(problem).collect(), neighbours }
    }

    pub fn program_from(&self, main: usize) -> StudentProgram {
        let linkage = self.outlines[main].linkage;
        let path = &self.files[main].path;
        let path = if linkage == Linkage::Python { &path[path.len() - 1..] } else { path };
        let mut program = StudentProgram { main, files: [(main, path.to_vec())].into(), ..StudentProgram::default() };
        // The sources to consider, the likeliest first.
        let mut waiting = BTreeSet::new();
        let (mut unread, mut included, mut symbols) = (vec![main], HashSet::new(), Symbols::default());
        while let Some(file) = unread.pop() {
            symbols.add(&self.outlines[file]);
            for (found, path) in self.imported_by(file, &mut program) {
                included.insert(found);
                if let Entry::Vacant(new) = program.files.entry(found) {
                    new.insert(path);
                    unread.push(found);
                }
            }
            let linkable = self.neighbours[file].iter().filter(|&&other| self.is_linkable(main, other));
            waiting.extend(linkable.map(|&other| (self.distance(main, other), self.outlines[other].has_main, other)));
            while unread.is_empty()
                && let Some((.., other)) = waiting.pop_first()
            {
                if !program.files.contains_key(&other) && self.is_needed(other, &program, &symbols) {
                    program.files.insert(other, self.files[other].path.clone());
                    unread.push(other);
                }
            }
        }
        let is_linked = |file: &usize| *file != main && (linkage == Linkage::Python || !included.contains(file));
        program.linked = program.files.keys().copied().filter(is_linked).collect();
        program
    }

    /// Whether a compiler could be handed `other` beside `main`.
    fn is_linkable(&self, main: usize, other: usize) -> bool {
        let (file, outline, linkage) = (&self.files[other], &self.outlines[other], self.outlines[main].linkage);
        self.outlines[main].has_main
            && file.kind == CodeKind::Source
            && outline.linkage == linkage
            && (linkage == Linkage::Java || !outline.has_main)
            && self.files[main].language.as_ref().is_some_and(|language| language.takes(file.name().as_ref()))
    }

    /// The nearest is the least.
    fn distance(&self, one: usize, other: usize) -> impl Ord + use<> {
        let (one, other) = (&self.files[one], &self.files[other]);
        let folders = one.folder().iter().zip(other.folder()).take_while(|(a, b)| a == b).count();
        let letters = one.name().chars().zip(other.name().chars()).take_while(|(a, b)| a == b).count();
        (Reverse(folders), other.path.len(), Reverse(letters), other.name().len())
    }

    fn is_needed(&self, other: usize, program: &StudentProgram, symbols: &Symbols) -> bool {
        let (file, outline, main) = (&self.files[other], &self.outlines[other], program.main);
        let problems = self.folder_problems[main].zip(self.folder_problems[other]);
        let is_for_another_problem = problems.is_some_and(|(own, other)| own != other);
        let mut wanted = outline.exports.iter().filter(|&symbol| symbols.lacks(symbol));
        match outline.linkage {
            Linkage::C => {
                !is_for_another_problem && wanted.next().is_some()
                    || program.files.keys().any(|&header| is_header_of(&self.files[header], file))
            }
            Linkage::Java => {
                let is_in_sight = match outline.package.rsplit('.').next() {
                    Some("") | None => !is_for_another_problem && self.outlines[main].package.is_empty(),
                    Some(last) => symbols.used.contains(&SourceSymbol::Name(last.into())),
                };
                // Another program's file offers only the class that it is named after.
                let named = SourceSymbol::Name(stem_of(file.name()).into());
                is_in_sight && wanted.any(|symbol| !outline.has_main || *symbol == named)
            }
            _ => {
                let named = |file: usize| self.names.of_path(&self.files[file].path).iter().position(Option::is_some);
                file.folder().starts_with(self.files[main].folder())
                    && !file.name().ends_with("_test.go")
                    && named(other).is_none_or(|problem| Some(problem) == named(main))
            }
        }
    }

    /// Each with its path in the build.
    fn imported_by(&self, file: usize, program: &mut StudentProgram) -> Vec<(usize, Vec<String>)> {
        let (folder, outline) = (self.files[file].folder(), &self.outlines[file]);
        let first_of = |paths: &[String]| paths.iter().find_map(|path| self.at(&joined(folder, path)?));
        let (mut found, mut modules) = (Vec::new(), Vec::new());
        for name in &outline.imports {
            found.extend(match outline.linkage {
                Linkage::Python => {
                    modules.extend(self.modules(name, &program.files[&file], program.main));
                    continue;
                }
                Linkage::C => self.header(file, name, program),
                Linkage::Rust => {
                    let stem = stem_of(self.files[file].name());
                    let below = if file == program.main || stem == "mod" { "." } else { stem };
                    first_of(&[format!("{below}/{name}.rs"), format!("{below}/{name}/mod.rs")])
                }
                _ => first_of(&["", ".js", ".cjs", "/index.js"].map(|ending| format!("{name}{ending}"))),
            });
        }
        if outline.linkage == Linkage::JavaScript {
            // It says whether `.js` files are ES modules.
            found.extend(first_of(&Vec::from_iter((0..=folder.len()).map(|up| "../".repeat(up) + NODE_SETTINGS))));
        }
        found.into_iter().map(|one| (one, self.files[one].path.clone())).chain(modules).collect()
    }

    fn header(&self, includer: usize, name: &str, program: &mut StudentProgram) -> Option<usize> {
        let expected = joined(self.files[includer].folder(), name);
        if let Some(found) = expected.as_ref().and_then(|path| self.at(path)) {
            return Some(found);
        }
        let last = name.rsplit(['/', '\\']).next()?;
        let alike = (0..self.files.len()).filter(|&other| self.files[other].name().eq_ignore_ascii_case(last));
        let ending: Vec<_> = name.split(['/', '\\']).map(String::from).collect();
        let rank = |&other: &usize| (!self.files[other].path.ends_with(&ending), self.distance(includer, other));
        let found = alike.filter(|&other| other != includer).min_by_key(rank)?;
        program.forwarded.insert(expected?, found);
        Some(found)
    }

    /// The files along a dotted name. Python looks beside the main file, and an IDE in the folders above it too.
    fn modules(&self, name: &str, importer: &[String], main: usize) -> Vec<(usize, Vec<String>)> {
        let levels = name.len() - name.trim_start_matches('.').len();
        let package = if levels == 0 { &[] } else { &importer[..importer.len().saturating_sub(levels)] };
        let dotted: Vec<_> = package.iter().map(String::as_str).chain(name[levels..].split('.')).collect();
        let paths =
            (1..=dotted.len()).flat_map(|end| [".py", "/__init__.py"].map(|ending| dotted[..end].join("/") + ending));
        let paths: Vec<_> = paths.filter_map(|path| joined(&[], &path)).collect();
        let is_module = |&found: &usize| {
            found != main
                && !(self.outlines[found].has_main && STANDARD_MODULES.contains(&stem_of(self.files[found].name())))
        };
        let under = |root: &[String]| {
            let find = |path: &Vec<String>| Some((self.at(&[root, path].concat()).filter(is_module)?, path.clone()));
            Some(Vec::from_iter(paths.iter().filter_map(find))).filter(|found| !found.is_empty())
        };
        let folder = self.files[main].folder();
        let above = (0..=folder.len()).rev().map(|end| &folder[..end]);
        let elsewhere = self.files.iter().filter(|_| self.outlines[main].changes_search_path).map(CodeFile::folder);
        above.chain(elsewhere).find_map(under).unwrap_or_default()
    }

    fn at(&self, path: &[String]) -> Option<usize> {
        self.files.binary_search_by(|file| file.path[..].cmp(path)).ok()
    }
}

/// Of the files that a program has so far.
#[derive(Default)]
struct Symbols<'a> {
    own: HashSet<&'a SourceSymbol>,
    used: HashSet<&'a SourceSymbol>,
}

impl<'a> Symbols<'a> {
    fn add(&mut self, outline: &'a SourceOutline) {
        self.own.extend(&outline.own);
        self.used.extend(&outline.uses);
    }

    fn lacks(&self, symbol: &SourceSymbol) -> bool {
        self.used.contains(symbol) && !self.own.contains(symbol)
    }
}

fn is_header_of(header: &CodeFile, source: &CodeFile) -> bool {
    header.kind == CodeKind::Part
        && stem_of(header.name()).eq_ignore_ascii_case(stem_of(source.name()))
        && header.folder() == source.folder()
}

/// `None` if it leaves the student's work.
fn joined(folder: &[String], relative: &str) -> Option<Vec<String>> {
    let mut path = folder.to_vec();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(path.pop()?),
            _ => path.push(part.into()),
        }
    }
    (!relative.starts_with('/')).then_some(path)
}

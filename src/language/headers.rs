//! Finds the files that C and C++ sources include, and keeps answers and others' programs from them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;

use super::companions::{Companion, Companions, file_within};
use super::source::Sources;
use crate::util::files::{self, LARGEST_SOURCE, has_ending};
use crate::util::regex;

const HEADER_ENDINGS: [&str; 9] = ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc"];
const SOURCE_ENDINGS: [&str; 6] = ["c", "cpp", "cc", "cxx", "c++", "tpp"];
/// A folder that holds one of these is a problem's.
const PROBLEM_FILES: [&str; 5] = ["problem.toml", "problem.yaml", "metadata.yaml", "problem.xml", "info.toml"];
const SYSTEM_HEADERS: [&str; 2] = ["/usr/include", "/usr/local/include"];
const TESTLIB: &str = "testlib.h";
/// A build's folder has nothing above it, so `../../a.h` is copied to `above-2^/a.h`.
const ABOVE: (&str, &str) = ("above-", "^");

pub fn is_header(path: &Path) -> bool {
    has_ending(path, &HEADER_ENDINGS)
}

/// A path from the source's folder, without dots.
#[derive(Clone)]
pub(super) struct Place {
    levels_up: usize,
    below: Vec<String>,
}

impl Place {
    const HERE: Self = Self { levels_up: 0, below: Vec::new() };

    /// The folder of the file that has this name in the build.
    fn folder_of(name: &str) -> Self {
        let mut below: Vec<String> = name.split('/').map(Into::into).collect();
        below.pop();
        let levels_up =
            below.first().and_then(|first| first.strip_prefix(ABOVE.0)?.strip_suffix(ABOVE.1)?.parse().ok());
        if levels_up.is_some() {
            below.remove(0);
        }
        Self { levels_up: levels_up.unwrap_or(0), below }
    }

    /// A relative path without dots, unless it leaves the source's folder.
    pub fn inside(path: &str) -> Option<String> {
        Self::HERE.join(path).filter(|place| place.levels_up == 0).map(|place| place.name_in_build())
    }

    /// `None` for an absolute path.
    fn join(mut self, path: &str) -> Option<Self> {
        for component in Path::new(path).components() {
            match component {
                Component::Normal(part) => self.below.push(part.to_str()?.into()),
                Component::ParentDir => self.levels_up += usize::from(self.below.pop().is_none()),
                Component::CurDir => {}
                Component::RootDir | Component::Prefix(_) => return None,
            }
        }
        Some(self)
    }

    fn name_in_build(&self) -> String {
        match self.levels_up {
            0 => self.below.join("/"),
            levels => format!("{}{levels}{}/{}", ABOVE.0, ABOVE.1, self.below.join("/")),
        }
    }
}

/// An `#include`, or a `#define` that may name a header.
struct Directive<'t> {
    text: &'t str,
    /// All before the opening quote or bracket.
    start: &'t str,
    name: &'t str,
    is_quoted: bool,
}

impl<'t> Directive<'t> {
    fn all_in(text: &'t str) -> impl Iterator<Item = Self> {
        let directive = regex!(r#"^(\s*#\s*(?:include|define\s+\w+)\s*)([<"])([^>"]+)[>"]"#);
        let may_name_one = |line: &&str| line.trim_start().starts_with('#') && line.contains(['<', '"']);
        text.lines().filter(may_name_one).filter_map(|line| directive.captures(line)).map(|found| {
            let (text, [start, opening, name]) = found.extract();
            Self { text, start, name, is_quoted: opening == "\"" }
        })
    }

    /// Where the compiler looks for it.
    fn places(&self, includer: &str) -> Vec<Place> {
        let starts = self.is_quoted.then(|| Place::folder_of(includer)).into_iter().chain([Place::HERE]);
        starts.filter_map(|start| start.join(self.name)).collect()
    }

    fn pointed_at(&self, name: &str) -> String {
        format!("{}\"{name}\"", self.start)
    }
}

/// Points each directive that names a file of the build at that file's new name.
pub(super) fn follow_renaming(includer: &str, content: &mut Vec<u8>, new_names: &BTreeMap<String, String>) {
    let follow = |line: &[u8]| {
        let text = line.to_str_lossy();
        let include = Directive::all_in(&text).next()?;
        let new = include.places(includer).iter().find_map(|place| new_names.get(&place.name_in_build()))?;
        Some(line.replacen(include.text, include.pointed_at(new), 1))
    };
    *content = bstr::concat(content.lines_with_terminator().map(|line| follow(line).unwrap_or_else(|| line.into())));
}

impl Companions<'_> {
    /// The files that `includer` needs. Its lines that name one above the source are pointed at the copy.
    pub(super) fn headers(&self, includer: &str, sources: &mut Sources) -> Result<Vec<Companion>> {
        let mut found = Vec::from_iter((includer == sources.main).then(|| self.fit_to_library(sources)).flatten());
        let text = sources.files[includer].to_str_lossy().into_owned();
        for include in Directive::all_in(&text) {
            let (quoted, name) = (include.is_quoted, include.name);
            if name.starts_with('/') && !self.confined && Path::new(name).is_file() {
                // The compiler reads the original; the copy only keeps the cache honest.
                found.push((format!("absolute{}", name.replace("..", "up")), name.into()));
                continue;
            }
            let places = include.places(includer);
            if places.iter().any(|place| place.levels_up == 0 && sources.files.contains_key(&place.name_in_build())) {
                continue;
            }
            let locate = |place: &Place| {
                let near = if quoted { self.near_source(place) } else { None };
                near.or_else(|| self.in_library(place))
            };
            let mut point_at = |copy: &str| {
                let copy = "../".repeat(includer.matches('/').count()) + copy;
                let pointed = sources.files[includer].replace(include.text, include.pointed_at(&copy));
                sources.files.insert(includer.into(), pointed);
            };
            let library = &self.source.library;
            if let Some((file, content)) = library.made.iter().find(|(file, _)| Path::new(name).ends_with(file)) {
                point_at(file);
                sources.files.insert(file.clone(), content.clone());
                continue;
            }
            match places.iter().find_map(|place| Some((place, locate(place)?))) {
                Some((place, path)) => {
                    if place.levels_up > 0 {
                        point_at(&place.name_in_build());
                    }
                    found.push((place.name_in_build(), path));
                }
                None if name == TESTLIB => found.extend(self.testlib()?.map(|path| (TESTLIB.to_owned(), path))),
                None if let Some(advice) = library.lacking.get(name) => {
                    bail!("{} needs {name}; {advice}", self.source.path.display())
                }
                None => {}
            }
        }
        Ok(found)
    }

    /// Gives the driver, if the program has one.
    fn fit_to_library(&self, sources: &mut Sources) -> Option<Companion> {
        let library = &self.source.library;
        if library.is_for_windows {
            sources.files.entry(sources.main.clone()).and_modify(|text| *text = text.replace("%I64", "%ll"));
        }
        let driver = library.driver.clone()?;
        let name = driver.file_name()?.to_string_lossy().into_owned();
        sources.units.push(name.clone());
        Some((name, driver))
    }

    fn near_source(&self, place: &Place) -> Option<PathBuf> {
        let name = place.below.join("/");
        if place.levels_up == 0 {
            return self.neighbour(&name).filter(|path| self.may_include(path));
        }
        let own = self.folder.canonicalize().ok()?;
        let above = own.ancestors().nth(place.levels_up)?;
        let path = self.within(above, &name)?;
        let is_problem = |folder: &Path| PROBLEM_FILES.iter().any(|file| folder.join(file).is_file());
        let is_shared = path.parent() == Some(above);
        // The folders beside a submission's are other people's.
        let is_in_reach = match (own.ancestors().find(|folder| is_problem(folder)), self.source.imports_neighbours) {
            (Some(problem), true) => path.starts_with(problem),
            (Some(problem), false) => path.starts_with(problem) && is_shared,
            (None, true) => place.levels_up == 1 && is_shared,
            (None, false) => false,
        };
        (!self.confined || is_in_reach && self.may_include(&path)).then_some(path)
    }

    fn in_library(&self, place: &Place) -> Option<PathBuf> {
        if place.levels_up > 0 {
            return None;
        }
        let name = place.below.join("/");
        let mut of_package = self.source.library.folders.iter();
        let named = of_package
            .find_map(|library| file_within(library, &name).filter(|path| self.may_include(path)))
            .or_else(|| self.settings.include.iter().find_map(|library| file_within(library, &name)));
        // These were set with no thought of a judge, and may hold anything.
        let is_system = |library: &&PathBuf| SYSTEM_HEADERS.iter().any(|system| *library == Path::new(system));
        let mut inherited = self.settings.include_path.iter().filter(|library| !is_system(library));
        named
            .or_else(|| inherited.find_map(|library| self.within(library, &name).filter(|path| self.may_include(path))))
    }

    /// A header by its name, or else by what it holds: C or C++ that is no program of its own.
    fn may_include(&self, path: &Path) -> bool {
        const DIRECTIVE: &str = r"^\s*#\s*(?:include\s*[<\x22]|define\s|ifndef\s|pragma\s)";
        const WORD: &str =
            "struct|class|template|namespace|using|typedef|inline|static|const|auto|int|long|double|bool|void";
        if !self.confined || is_header(path) {
            return true;
        }
        let is_hidden = path.file_name().is_none_or(files::is_clutter);
        if is_hidden || path.extension().is_some() && !has_ending(path, &SOURCE_ENDINGS) {
            return false;
        }
        let Ok(content) = files::read(path, LARGEST_SOURCE) else { return false };
        let text = files::decode(&content);
        let is_case = |case: &PathBuf| case.canonicalize().is_ok_and(|case| case == path);
        regex!(&format!(r"(?m){DIRECTIVE}|^\s*(?:{WORD})\b[^\n]*[;{{>)]")).is_match(&text)
            && (self.source.imports_neighbours || !regex!(r"\bmain\s*\(").is_match(&text))
            && !self.source.case_files.iter().any(is_case)
    }

    /// `None` if the compiler has it already.
    fn testlib(&self) -> Result<Option<PathBuf>> {
        let folder = self.folder.canonicalize()?;
        let places =
            folder.ancestors().flat_map(|above| [above.join(TESTLIB), above.join("third_party/testlib").join(TESTLIB)]);
        let genuine = places.filter_map(|place| place.canonicalize().ok()).find(|place| place.ends_with(TESTLIB));
        let installed = SYSTEM_HEADERS.iter().any(|system| Path::new(system).join(TESTLIB).exists());
        ensure!(
            genuine.is_some() || installed || !self.source.imports_neighbours,
            "{} needs {TESTLIB}; put it beside or above that file, or name its folder with --include",
            self.source.path.display()
        );
        Ok(genuine)
    }
}

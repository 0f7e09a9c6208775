//! The other files that a program names. They are copied into its build, so the compiler needs
//! no access to the user's folders, and the cache key covers exactly what was used.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;
use regex_lite::Regex;

use super::source::{MOST_FILES, Sources, is_executable};
use super::table::CompanionKind;
use super::{Settings, Source};
use crate::files::{self, LARGEST_BINARY, LARGEST_SOURCE};

const HEADER_ENDINGS: [&str; 9] = ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc"];
const PROGRAM_ENDINGS: [&str; 7] = ["py", "js", "cjs", "mjs", "jar", "class", "sh"];
const TESTLIB: &str = "testlib.h";

pub(super) struct Companions<'a> {
    pub folder: &'a Path,
    pub source: &'a Source,
    pub settings: &'a Settings,
    pub confined: bool,
}

/// A file's name in the build, and where it comes from.
type Found = (String, PathBuf);

impl Companions<'_> {
    /// Gives the names that it added.
    pub fn add_to(&self, sources: &mut Sources) -> Result<BTreeSet<String>> {
        let mut added = BTreeSet::new();
        let Some(kind) = sources.language.companions else { return Ok(added) };
        let mut unread: Vec<String> = sources.files.keys().cloned().collect();
        while let Some(name) = unread.pop() {
            let text = sources.files[&name].to_str_lossy();
            let found = match kind {
                CompanionKind::Headers => self.headers(&name, &text, sources)?,
                CompanionKind::Modules => self.modules(&text),
                CompanionKind::Programs if name == sources.main => self.programs(&text),
                CompanionKind::Programs => Vec::new(),
            };
            for (name, path) in found {
                if sources.files.contains_key(&name) {
                    continue;
                }
                ensure!(
                    sources.files.len() < MOST_FILES,
                    "{} uses more than {MOST_FILES} files",
                    self.source.path.display()
                );
                let content = if kind == CompanionKind::Programs {
                    sources.in_place.push(path.clone());
                    files::read(&path, LARGEST_BINARY)?
                } else {
                    files::clean(files::read(&path, LARGEST_SOURCE)?)
                };
                sources.files.insert(name.clone(), content);
                added.insert(name.clone());
                unread.push(name);
            }
        }
        Ok(added)
    }

    fn headers(&self, includer: &str, text: &str, sources: &Sources) -> Result<Vec<Found>> {
        static INCLUDE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"^\s*#\s*(?:include|define\s+\w+)\s*([<"])([^>"]+)"#).unwrap());
        let mut found = Vec::new();
        let may_name_one = |line: &&str| line.trim_start().starts_with('#') && line.contains(['<', '"']);
        for include in text.lines().filter(may_name_one).filter_map(|line| INCLUDE.captures(line)) {
            let (quoted, name) = (&include[1] == "\"", &include[2]);
            if name.starts_with('/') && !self.confined && Path::new(name).is_file() {
                // The compiler reads the original; the copy only keeps the cache honest.
                found.push((format!("absolute{}", name.replace("..", "up")), name.into()));
                continue;
            }
            let relative = inside(&Path::new(includer).with_file_name(name)).filter(|_| quoted);
            let candidates: Vec<String> = relative.into_iter().chain(inside(Path::new(name))).collect();
            if candidates.iter().any(|candidate| sources.files.contains_key(candidate)) {
                continue;
            }
            let beside = |candidate: &String| {
                self.neighbour(candidate).filter(|path| quoted && (!self.confined || is_header(path)))
            };
            let in_library =
                |candidate: &String| self.settings.include.iter().find_map(|library| within(library, candidate));
            let located = candidates.into_iter().find_map(|candidate| {
                Some((candidate.clone(), beside(&candidate).or_else(|| in_library(&candidate))?))
            });
            match located {
                None if name == TESTLIB => found.extend(self.testlib()?.map(|path| (TESTLIB.to_owned(), path))),
                located => found.extend(located),
            }
        }
        Ok(found)
    }

    /// `None` if the compiler has it already.
    fn testlib(&self) -> Result<Option<PathBuf>> {
        let folder = self.folder.canonicalize()?;
        let places =
            folder.ancestors().flat_map(|above| [above.join(TESTLIB), above.join("third_party/testlib").join(TESTLIB)]);
        let genuine = places.filter_map(|place| place.canonicalize().ok()).find(|place| place.ends_with(TESTLIB));
        let installed =
            ["/usr/include", "/usr/local/include"].iter().any(|system| Path::new(system).join(TESTLIB).exists());
        if genuine.is_none() && !installed && self.source.imports_neighbours {
            bail!(
                "{} needs {TESTLIB}; put it beside or above that file, or name its folder with --include",
                self.source.path.display()
            );
        }
        Ok(genuine)
    }

    fn modules(&self, text: &str) -> Vec<Found> {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^\s*(?:from|import)\s+([^#\n]+)").unwrap());
        if !self.source.imports_neighbours {
            return Vec::new();
        }
        let words = IMPORT.captures_iter(text).flat_map(|import| {
            import[1].split([',', ' ']).map(|word| format!("{}.py", word.replace('.', "/"))).collect::<Vec<_>>()
        });
        let is_other = |name: &String| *name != self.source.file_name();
        words.filter(is_other).filter_map(|name| Some((inside(Path::new(&name))?, self.neighbour(&name)?))).collect()
    }

    /// What a wrapper script starts: the programs beside it that it names.
    fn programs(&self, script: &str) -> Vec<Found> {
        let is_named = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_boundary =
                |letter: Option<char>| letter.is_none_or(|letter| !letter.is_alphanumeric() && !"._-".contains(letter));
            let mut mentions = script.match_indices(&*name).map(|(at, _)| (&script[..at], &script[at + name.len()..]));
            mentions.any(|(before, after)| is_boundary(before.chars().next_back()) && is_boundary(after.chars().next()))
        };
        let is_wanted = |path: &Path| match has_ending(path, &["class"]) {
            true => script.contains("java"),
            false => is_named(path) && (has_ending(path, &PROGRAM_ENDINGS) || is_executable(path)),
        };
        let walk = walkdir::WalkDir::new(self.folder).min_depth(1).max_depth(3).into_iter();
        let entered = walk.filter_entry(|entry| !entry.file_type().is_dir() || is_named(entry.path()));
        let names: BTreeSet<_> =
            entered.flatten().filter_map(|entry| inside(entry.path().strip_prefix(self.folder).ok()?)).collect();
        names
            .into_iter()
            .filter(|name| has_ending(Path::new(name), &["class"]) || is_named(Path::new(name)))
            .filter_map(|name| Some((name.clone(), self.neighbour(&name).filter(|path| is_wanted(path))?)))
            .collect()
    }

    fn neighbour(&self, name: &str) -> Option<PathBuf> {
        let (path, own) = (within(self.folder, name)?, self.folder.canonicalize().ok()?);
        let mut way = path.ancestors().take_while(|&part| part != own);
        (!way.any(|part| self.source.off_limits.contains(part))).then_some(path)
    }
}

/// The real file, unless a link leads out of the folder.
fn within(folder: &Path, name: &str) -> Option<PathBuf> {
    let path = folder.join(name).canonicalize().ok()?;
    (path.is_file() && path.starts_with(folder.canonicalize().ok()?)).then_some(path)
}

/// A relative path without dots, unless it leaves its folder.
fn inside(path: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(part) => parts.push(part.to_str()?),
            Component::ParentDir => drop(parts.pop()?),
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(parts.join("/"))
}

pub fn is_header(path: &Path) -> bool {
    has_ending(path, &HEADER_ENDINGS)
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|extension| endings.iter().any(|ending| extension.eq_ignore_ascii_case(ending)))
}

//! The other files that a program names. They are copied into its build, so the compiler needs
//! no access to the user's folders, and the cache key covers exactly what was used.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::definition::CompanionKind;
use super::directives::Place;
use super::source::is_executable;
use super::source_files::SourceFiles;
use super::{Settings, Source};
use crate::util::files::{self, LARGEST_BINARY, LARGEST_SOURCE, has_ending};
use crate::util::regex;

const PROGRAM_ENDINGS: [&str; 7] = ["py", "js", "cjs", "mjs", "jar", "class", "sh"];
/// Boost needs thousands.
const MOST_FILES: usize = 10_000;

pub(super) struct Companions<'a> {
    pub folder: &'a Path,
    pub source: &'a Source,
    pub settings: &'a Settings,
    pub confined: bool,
}

/// A file's name in the build, and where it comes from.
pub(super) type Companion = (String, PathBuf);

impl Companions<'_> {
    /// Gives the names that it added.
    pub fn add_to(&self, sources: &mut SourceFiles) -> Result<BTreeSet<String>> {
        let mut added = BTreeSet::new();
        let Some(kind) = sources.language.companions else { return Ok(added) };
        let mut unread: Vec<String> = sources.files.keys().cloned().collect();
        while let Some(name) = unread.pop() {
            let found = match kind {
                CompanionKind::Headers => self.headers(&name, sources)?,
                CompanionKind::Modules => self.modules(&sources.files[&name].to_str_lossy()),
                CompanionKind::Programs if name == sources.main => self.programs(&sources.files[&name].to_str_lossy()),
                CompanionKind::Programs => Vec::new(),
            };
            for (name, path) in found {
                if sources.files.contains_key(&name) {
                    continue;
                }
                let shown = self.source.path.display();
                ensure!(sources.files.len() < MOST_FILES, "{shown} uses more than {MOST_FILES} files");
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

    fn modules(&self, text: &str) -> Vec<Companion> {
        if !self.source.is_trusted {
            return Vec::new();
        }
        let words = regex!(r"(?m)^\s*(?:from|import)\s+([^#\n]+)").captures_iter(text).flat_map(|import| {
            import[1].split([',', ' ']).map(|word| format!("{}.py", word.replace('.', "/"))).collect::<Vec<_>>()
        });
        let is_other = |name: &String| *name != self.source.file_name();
        words.filter(is_other).filter_map(|name| Some((Place::inside(&name)?, self.neighbour(&name)?))).collect()
    }

    /// What a wrapper script starts: the programs beside it that it names.
    fn programs(&self, script: &str) -> Vec<Companion> {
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
        let mut found = Vec::new();
        for entry in entered.flatten() {
            if let Some(name) = entry.path().strip_prefix(self.folder).ok().and_then(Path::to_str)
                && (has_ending(entry.path(), &["class"]) || is_named(entry.path()))
                && let Some(path) = self.neighbour(name).filter(|path| is_wanted(path))
            {
                found.push((name.to_owned(), path));
            }
        }
        found
    }

    pub(super) fn neighbour(&self, name: &str) -> Option<PathBuf> {
        self.within(self.folder, name)
    }

    /// The real file, unless it is someone else's.
    pub(super) fn within(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let (path, own) = (file_within(folder, name)?, folder.canonicalize().ok()?);
        let mut way = path.ancestors().take_while(|&part| part != own);
        (!way.any(|part| self.source.off_limits.contains(part))).then_some(path)
    }
}

/// The real file, unless a link leads out of the folder.
pub(super) fn file_within(folder: &Path, name: &str) -> Option<PathBuf> {
    let path = folder.join(name).canonicalize().ok()?;
    (path.is_file() && path.starts_with(folder.canonicalize().ok()?)).then_some(path)
}

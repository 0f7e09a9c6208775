//! Finds the submissions among the paths that the user gave, and says why the rest are none.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use walkdir::{DirEntry, WalkDir};

use super::{Member, Roster};
use crate::judge::ProblemPrograms;
use crate::language::{Source, is_header};
use crate::model::results::{Skipped, as_text};
use crate::model::units::show_count;
use crate::problem::cases::natural_order;
use crate::run::interrupt;
use crate::util::files;

const MOST_ENTRIES: usize = 100_000;
const SPECIAL: &str = "is a pipe, a socket or a device";

/// Something that was given or found.
struct FoundPath {
    name: String,
    path: PathBuf,
    real: PathBuf,
    /// It came from a folder.
    was_found: bool,
    skip_reason: Option<String>,
}

/// Why something in a folder is no submission, whatever it holds.
#[derive(PartialEq)]
enum Reserved {
    Program,
    Unlisted,
}

pub struct SubmissionFinder<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    /// How each submission is built. Its path is not used.
    pub template: Source,
    /// The cases folder and the reports, which a folder may hold without a mention.
    pub unlisted: Vec<&'a Path>,
}

impl SubmissionFinder<'_> {
    pub fn find(&self, paths: &[PathBuf]) -> Result<Roster> {
        let candidates = self.candidates(paths)?;
        let table = &self.programs.workspace.builder.table;
        let chosen = self.template.language.as_deref().map(|id| table.by_id(id)).transpose()?;
        let names_tell = candidates.iter().any(|found| table.by_extension(&found.path).is_some());
        let source_of = |found: &FoundPath, off_limits: &Arc<_>| {
            // In a mixed folder, `--language pypy` is meant for the Python files alone.
            let applies = !found.was_found || !names_tell || chosen.is_some_and(|language| language.takes(&found.path));
            let language = self.template.language.clone().filter(|_| applies);
            Source { path: found.path.clone(), language, off_limits: Arc::clone(off_limits), ..self.template.clone() }
        };

        // Which files a submission may use depends on which of the others are submissions.
        let mut off_limits = self.programs.paths();
        let others = candidates.iter().filter(|found| found.skip_reason.is_none() && candidates.len() > 1);
        for found in others.filter(|found| source_of(found, &Arc::default()).is_program(table)) {
            off_limits.extend(found.real.ancestors().map(Path::to_owned));
            off_limits.insert(found.real.with_extension("class"));
        }
        let off_limits = Arc::new(off_limits);

        let place = shared_folder(paths);
        let mut roster = Roster { members: Vec::new(), skipped: Vec::new(), place, class_results: None };
        for mut found in candidates {
            interrupt::check()?;
            let source = source_of(&found, &off_limits);
            let digest = match found.skip_reason.take() {
                Some(skip_reason) => Err(format!("{} {skip_reason}", found.path.display())),
                None => self.programs.workspace.builder.digest(&source).map_err(|error| format!("{error:#}")),
            };
            match digest {
                Ok(digest) => roster.members.push(Member { name: found.name, source, digest }),
                Err(reason) => roster.skipped.push(Skipped { name: found.name, reason }),
            }
        }
        match (paths, roster.skipped.first()) {
            _ if !roster.members.is_empty() => Ok(roster),
            ([only], Some(skipped)) if !only.is_dir() => bail!("{}", skipped.reason),
            (_, skipped) => {
                let place = if let [only] = paths { only.display().to_string() } else { "the paths given".into() };
                let example = skipped.map(|skipped| format!(" ({})", skipped.reason));
                bail!("no submission in {place}{}", example.unwrap_or_default())
            }
        }
    }

    /// In the order given, and each once.
    fn candidates(&self, paths: &[PathBuf]) -> Result<Vec<FoundPath>> {
        let reserved = LazyCell::new(|| self.reserved());
        let mut candidates = Vec::new();
        for path in paths {
            path.symlink_metadata().with_context(|| format!("cannot read {}", path.display()))?;
            let found = if path.is_dir() { self.walk(path, paths.len() == 1, &reserved)? } else { Vec::new() };
            if found.is_empty() {
                let skip_reason = match paths.len() {
                    _ if path.is_dir() => Some("holds no program"),
                    2.. if files::is_special(path) => Some(SPECIAL),
                    _ => None,
                };
                let (name, real) = (name_of(path), path.canonicalize().unwrap_or_else(|_| path.clone()));
                let skip_reason = skip_reason.map(Into::into);
                candidates.push(FoundPath { name, path: path.clone(), real, was_found: false, skip_reason });
            }
            candidates.extend(found);
        }
        let mut seen = HashSet::new();
        candidates.retain(|found| seen.insert(found.real.clone()));
        Ok(candidates)
    }

    /// By real path.
    fn reserved(&self) -> HashMap<PathBuf, Reserved> {
        let unlisted = self.unlisted.iter().copied().chain(self.programs.files());
        let mut reserved: HashMap<_, _> =
            unlisted.filter_map(|path| Some((path.canonicalize().ok()?, Reserved::Unlisted))).collect();
        reserved.extend(self.programs.paths().into_iter().map(|path| (path, Reserved::Program)));
        // A package's reference is one of its submissions too.
        let own = self.programs.problem.expectations.submissions.iter();
        for path in own.filter_map(|labelled| labelled.source.path.canonicalize().ok()) {
            reserved.remove(&path);
        }
        reserved
    }

    /// The submissions of a folder that was given `alone` are named by their paths within it.
    fn walk(&self, root: &Path, alone: bool, reserved: &HashMap<PathBuf, Reserved>) -> Result<Vec<FoundPath>> {
        let real_root = root.canonicalize().with_context(|| format!("cannot read {}", root.display()))?;
        let mut found = Vec::new();
        let mut walk = WalkDir::new(root).min_depth(1).into_iter();
        let most = show_count(MOST_ENTRIES as u64);
        for count in 0.. {
            let Some(entry) = walk.next() else { break };
            ensure!(count < MOST_ENTRIES, "{} holds more than {most} files", root.display());
            let path = entry.as_ref().map_or_else(|error| error.path().unwrap_or(root), DirEntry::path).to_owned();
            let within = path.strip_prefix(root)?;
            let (name, real) = (name_of(if alone { within } else { &path }), real_root.join(within));
            let skip_reason = match &entry {
                Ok(_) if reserved.get(&real) == Some(&Reserved::Program) => {
                    Some("is one of the problem's own programs".into())
                }
                Ok(entry) => reason_to_skip(entry, &real_root),
                Err(error) => Some(format!("cannot be read: {}", files::cause_of(error))),
            };
            let is_folder = entry.is_ok_and(|entry| entry.file_type().is_dir());
            let is_unlisted = reserved.get(&real) == Some(&Reserved::Unlisted);
            if is_folder && (is_unlisted || skip_reason.is_some()) {
                walk.skip_current_dir();
            }
            if !is_unlisted && (skip_reason.is_some() || !is_folder) {
                found.push(FoundPath { name, path, real, was_found: true, skip_reason });
            }
        }
        found.sort_by_cached_key(|found| {
            (found.name.split('/').map(natural_order).collect::<Vec<_>>(), found.name.clone())
        });
        Ok(found)
    }
}

/// The longest real path that all of these start with.
fn shared_folder(paths: &[PathBuf]) -> PathBuf {
    let shared = |one: PathBuf, other: PathBuf| {
        one.components().zip(other.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
    };
    paths.iter().filter_map(|path| path.canonicalize().ok()).reduce(shared).unwrap_or_default()
}

fn reason_to_skip(entry: &DirEntry, real_root: &Path) -> Option<String> {
    let (path, kind) = (entry.path(), entry.file_type());
    // A link could show a private file in a compiler's message, or hand in a classmate's work.
    let skip_reason = if kind.is_symlink() {
        match path.canonicalize() {
            Ok(target) if target.starts_with(real_root) => "is a link to something else in the folder",
            Ok(_) => "is a link that leads out of the folder",
            Err(_) => "is a broken or looping link",
        }
    } else if files::is_clutter(entry.file_name()) {
        "is hidden, or left over from an editor or archiver"
    } else if kind.is_dir() {
        return path.read_dir().is_ok_and(|mut inside| inside.next().is_none()).then(|| "is an empty folder".into());
    } else if !kind.is_file() {
        SPECIAL
    } else if is_header(path) {
        "is a header"
    } else {
        return None;
    };
    Some(skip_reason.into())
}

/// A path as text, and different for different paths.
fn name_of(path: &Path) -> String {
    as_text(&path.as_os_str().as_encoded_bytes().replace("\\", "\\\\"))
}

//! Where the files that a command uses can lie: at and below what it names, and what that includes.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::language::quoted_includes;
use crate::util::files::{self, LARGEST_SETTINGS};

/// Each takes one of the user's inotify watches, of which there may be only 8192.
const MOST_FOLDERS: usize = 2000;
const MOST_ENTRIES: usize = 200_000;
const MOST_HEADERS: usize = 1000;
/// Hidden, but it holds cases.
const CPH_FOLDER: &str = ".cph";

/// As events name it: absolute, with no link among its folders. It need not exist.
pub fn located(path: &Path) -> PathBuf {
    match path.file_name() {
        Some(name) => real(files::folder_of(path)).join(name),
        None => path.canonicalize().unwrap_or_else(|_| path.into()),
    }
}

/// As `located`, and where it leads if it is a link.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| located(path))
}

pub fn is_clutter(path: &Path) -> bool {
    let holds_cases = path.ends_with(CPH_FOLDER) || files::folder_of(path).ends_with(CPH_FOLDER);
    !holds_cases && path.file_name().is_some_and(files::is_clutter)
}

/// The paths, their targets, and the headers that they include in quotes, which may lie above them or be missing.
pub fn with_headers(paths: &[PathBuf]) -> BTreeSet<PathBuf> {
    let (mut found, mut unread) = (BTreeSet::new(), paths.to_vec());
    while let Some(path) = unread.pop() {
        if !found.insert(located(&path)) {
            continue;
        }
        found.insert(real(&path));
        if path.is_file() && found.len() < paths.len() + MOST_HEADERS {
            let text = files::read(&path, LARGEST_SETTINGS).unwrap_or_default();
            let text = files::decode(&text);
            unread.extend(quoted_includes(&text).map(|name| files::folder_of(&path).join(name)));
        }
    }
    found
}

#[derive(Default)]
pub struct Surroundings {
    pub folders: BTreeSet<PathBuf>,
    /// All that those folders hold.
    pub entries: HashSet<PathBuf>,
}

impl Surroundings {
    /// Nearest first, up to the limits.
    pub fn of(inputs: &BTreeSet<PathBuf>, is_left_out: impl Fn(&Path) -> bool) -> Self {
        let nearest_folder = |path: &Path| path.ancestors().find(|above| above.is_dir()).map(real);
        let mut unlisted: VecDeque<_> = inputs.iter().filter_map(|path| nearest_folder(path)).collect();
        let mut found = Self::default();
        while let Some(folder) = unlisted.pop_front()
            && found.folders.len() < MOST_FOLDERS
        {
            if !found.folders.insert(folder.clone()) {
                continue;
            }
            let room = MOST_ENTRIES - found.entries.len();
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten().take(room) {
                let path = entry.path();
                if !entry.file_type().is_ok_and(|kind| kind.is_file()) && !is_clutter(&path) && !is_left_out(&path) {
                    unlisted.extend(nearest_folder(&real(&path)));
                }
                found.entries.insert(path);
            }
        }
        // A folder that is replaced whole shows only in the one above it.
        found.folders.extend(inputs.iter().filter_map(|path| nearest_folder(path.parent()?)));
        found
    }
}

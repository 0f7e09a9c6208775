//! The case of one input that the user named.

use std::path::{Path, PathBuf};

use super::kinds::{self, Kind};
use super::names::{FileRole, Name};
use super::{Case, pairing};
use crate::util::files;

/// One input with its answer. Whatever else its folder holds does not matter.
pub fn case_of_input(input: &Path) -> Case {
    let file_name = input.file_name().unwrap_or_default().to_string_lossy();
    let name = Name::new(&file_name);
    let alone = if name.sure_role() == FileRole::Input { name.case_name() } else { file_name.into() };
    let paired = input.is_file().then(|| paired_case(input)).flatten();
    paired.unwrap_or_else(|| Case::of_files(alone, input, None))
}

/// The answer lies beside the input, or in a folder such as `out` beside its folder.
fn paired_case(input: &Path) -> Option<Case> {
    let inside = |folder: &Path| -> Vec<PathBuf> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.filter(|entry| !files::is_clutter(&entry.file_name())).map(|entry| entry.path()).collect()
    };
    let own_folder = files::folder_of(input).canonicalize().ok()?;
    let own = own_folder.join(input.file_name()?);
    let among = |mut paths: Vec<PathBuf>, root: &Path| {
        paths.retain(|path| *path == own || path.is_file() && kinds::kind_of(path) == Kind::Other);
        paths.sort();
        let name = |path: &PathBuf| Name::new(&path.strip_prefix(root).unwrap_or(path).to_string_lossy());
        let pairing = pairing::pair(&paths.iter().map(name).collect::<Vec<_>>());
        // Of two inputs that fit one answer, the user has chosen this one.
        let twin = pairing.ties.iter().find(|[one, _]| paths[*one] == own).map(|[_, other]| *other);
        let pair = pairing.pairs.into_iter().find(|pair| paths[pair.input] == own || Some(pair.input) == twin)?;
        Some(Case::of_files(pair.name, input, Some(&paths[pair.answer])))
    };
    let is_marked = |folder: &Path| {
        folder.file_name().is_some_and(|name| Name::new(&format!("{}/", name.display())).has_marked_folder())
    };
    let in_parallel = || {
        let root = own_folder.parent().filter(|_| is_marked(&own_folder))?;
        among(inside(root).iter().filter(|folder| is_marked(folder)).flat_map(|folder| inside(folder)).collect(), root)
    };
    among(inside(&own_folder), &own_folder).or_else(in_parallel)
}

//! The cases in a folder. Each file is used, or listed, or the folder is refused.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::bundle::{Bundle, CPH_FOLDER};
use super::kinds::{self, Kind};
use super::names::{FileRole, Name};
use super::pairing::pair;
use super::{Case, Found, MOST_ENTRIES, natural_order, regressions};
use crate::model::results::Skipped;
use crate::util::files;

struct Tree<'a> {
    root: &'a Path,
    found: Found,
}

pub fn read(root: &Path, submissions: &[PathBuf]) -> Result<Found> {
    let mut tree = Tree { root, found: Found::default() };
    let (mut paths, mut bundles) = (Vec::new(), Vec::new());
    for path in tree.walk()? {
        match Bundle::read(&path)? {
            Some(bundle) => bundles.push(bundle),
            None => paths.push(path),
        }
    }
    let (mut chosen, mut others): (Vec<_>, Vec<_>) = bundles
        .into_iter()
        .partition(|bundle| submissions.iter().any(|submission| Bundle::is_named_for(&bundle.path, submission)));
    // One that is named for another source serves only where there is no choice.
    if chosen.is_empty() && others.len() == 1 && !others[0].path.file_name().is_some_and(files::is_clutter) {
        chosen.append(&mut others);
    }
    let other_folders: HashSet<_> = others.iter().map(Bundle::folder).collect();
    for path in paths.extract_if(.., |path| path.ancestors().skip(1).any(|above| other_folders.contains(above))) {
        tree.leave_out(&path, "it belongs to another problem");
    }
    tree.read_files(paths)?;
    if chosen.is_empty() && tree.found.cases.is_empty() {
        if let [one, other, ..] = &others[..] {
            bail!("{} and {} hold different problems; give --cases one file", one.path.display(), other.path.display());
        }
        chosen.append(&mut others);
    }
    for other in others {
        tree.leave_out(&other.path, "it holds the cases of another source");
    }
    for bundle in chosen {
        tree.found.add_bundle(bundle);
    }
    Ok(tree.found)
}

impl Tree<'_> {
    fn walk(&mut self) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        let mut walk = WalkDir::new(self.root).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        for count in 0.. {
            let Some(entry) = walk.next() else { break };
            ensure!(count < MOST_ENTRIES, "{} holds more than {MOST_ENTRIES} files", self.root.display());
            let entry = match entry {
                Ok(entry) => entry,
                // An editor's lock is a link that leads nowhere.
                Err(error) if error.path().and_then(Path::file_name).is_some_and(files::is_clutter) => continue,
                Err(error) => return Err(files::walk_error(error).context("cannot read the cases")),
            };
            if entry.file_name() == regressions::INDEX && entry.file_type().is_file() {
                continue;
            }
            let is_hidden =
                files::is_clutter(entry.file_name()) || files::folder_of(entry.path()).ends_with(CPH_FOLDER);
            if is_hidden && !is_of_cph(&entry) {
                self.leave_out(entry.path(), "it is hidden, or left over from an editor or archiver");
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
            } else if entry.file_type().is_file() {
                paths.push(entry.into_path());
            } else if !entry.file_type().is_dir() {
                self.leave_out(entry.path(), "it is a pipe, a socket or a device");
            }
        }
        Ok(paths)
    }

    fn read_files(&mut self, all: Vec<PathBuf>) -> Result<()> {
        let mut paths = Vec::new();
        for path in all {
            match kinds::kind_of(&path) {
                Kind::Program => self.leave_out(&path, "it is a program"),
                Kind::Document => self.leave_out(&path, "it is a document or holds settings"),
                Kind::Archive if Name::new(&self.relative(&path)).has_marked_ending() => {
                    bail!("{} is packed; unpack it, or move it out of the folder", path.display())
                }
                Kind::Archive => self.leave_out(&path, "it is an archive"),
                Kind::Other => paths.push(path),
            }
        }
        let names: Vec<_> = paths.iter().map(|path| Name::new(&self.relative(path))).collect();
        let pairing = pair(&names);
        if let Some(&[one, other]) = pairing.ties.first() {
            bail!("{} and {} are the same case; rename one", paths[one].display(), paths[other].display());
        }
        let mut input_stems = HashSet::new();
        for pair in pairing.pairs {
            input_stems.insert(paths[pair.input].with_extension(""));
            self.found.cases.push(Case::of_files(pair.name, &paths[pair.input], Some(&paths[pair.answer])));
            for other in pair.outranked {
                self.leave_out(&paths[other], &format!("the answer is {}", self.relative(&paths[pair.answer])));
            }
        }

        let mut unmarked = Vec::new();
        for file in pairing.unpaired {
            match names[file].sure_role() {
                FileRole::Unmarked => unmarked.push(&paths[file]),
                FileRole::Input => self.found.cases.push(Case::of_files(names[file].case_name(), &paths[file], None)),
                _ => bail!("{} has no input file beside it", paths[file].display()),
            }
        }
        let holds_only_inputs = self.found.cases.is_empty();
        for path in unmarked {
            // Such as the `1.err` of an earlier run.
            let is_about_a_case = !kinds::has_plain_ending(path) && input_stems.contains(&path.with_extension(""));
            if is_about_a_case || !kinds::looks_like_data(path) {
                self.leave_out(path, "its name marks no input or answer");
            } else if holds_only_inputs && kinds::has_plain_ending(path) {
                self.found.cases.push(Case::of_files(self.relative(path), path, None));
            } else {
                bail!(
                    "{} looks like part of a case, but pairs with no file; name it NAME.in or NAME.out, or move it away",
                    path.display()
                );
            }
        }
        self.found.cases.sort_by_cached_key(|case| (natural_order(&case.name), case.name.clone()));
        Ok(())
    }

    fn relative(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap_or(path).to_string_lossy().into()
    }

    fn leave_out(&mut self, path: &Path, reason: &str) {
        self.found.unused.push(Skipped { name: self.relative(path), reason: reason.into() });
    }
}

/// No link counts: a problem folder's hidden files are not checked for where they lead.
fn is_of_cph(entry: &DirEntry) -> bool {
    let is_cases = entry.file_type().is_file() && entry.path().extension().is_some_and(|ending| ending == "prob");
    let is_folder = entry.file_type().is_dir() && entry.file_name() == CPH_FOLDER;
    (is_cases || is_folder) && !entry.path_is_symlink()
}

//! Tells a problem folder's layout, and calls its loader.

use std::path::Path;

use anyhow::{Result, bail};

use super::folder::{self, Folder};
use super::{Problem, kattis, library_checker, own, polygon, testcase_ac};
use crate::util::{archive, files};

/// Those that we know and do not read: what each is, and files or folders that it has all of.
const UNREAD_LAYOUTS: [(&str, &[&str]); 10] = [
    ("a CMS task", &["task.yaml"]),
    ("a CMS task", &["task.yaml.orig"]),
    ("a TPS task for CMS", &["problem.json", "subtasks.json"]),
    ("a DMOJ problem", &["init.yml"]),
    ("a Sinol package for SIO2", &["config.yml", "prog"]),
    ("a UOJ problem", &["problem.conf"]),
    ("a Hydro problem", &["testdata/config.yaml"]),
    ("an rbx problem", &["problem.rbx.yml"]),
    ("a Rime problem", &["PROBLEM"]),
    ("an ejudge contest", &["conf/serve.cfg"]),
];

impl Problem {
    /// A folder, its settings file, or a zip of it.
    pub fn from_folder(path: &Path) -> Result<Self> {
        if archive::is_zip(path) {
            let unpacked = folder::unpack(path)?;
            let folder = Folder { zip: Some(path.into()), ..Folder::open(&unpacked.root)? };
            let mut problem = Self::read(folder).map_err(|error| unpacked.restore_names(&error))?;
            problem.case_files.unpacked.push(unpacked);
            return Ok(problem);
        }
        let is_settings =
            [own::FILE, kattis::FILE, polygon::FILE, library_checker::FILE].iter().any(|file| path.ends_with(file));
        Self::read(Folder::open(if is_settings { files::folder_of(path) } else { path })?)
    }

    fn read(folder: Folder) -> Result<Self> {
        let problem = Self::read_by_layout(&folder)?;
        Ok(Self { folder: Some(folder), ..problem })
    }

    fn read_by_layout(folder: &Folder) -> Result<Self> {
        if folder.has(own::FILE) {
            own::load(folder)
        } else if kattis::recognises(folder) && (folder.has("data") || describe_unread(folder).is_none()) {
            kattis::load(folder)
        } else if folder.has(polygon::FILE) {
            polygon::load(folder)
        } else if folder.has(library_checker::FILE) {
            library_checker::load(folder)
        } else if testcase_ac::recognises(folder)? {
            testcase_ac::load(folder)
        } else if let Some(only) = library_checker::only_problem_in(folder)? {
            library_checker::load(&only)
        } else if let Some(what) = describe_unread(folder) {
            bail!("{} {what}", folder.root.display())
        } else {
            bail!(
                "{} is no problem folder: it has no problem.toml, problem.yaml, problem.xml, info.toml or correct* file",
                folder.root.display()
            )
        }
    }
}

/// What to say of the folder, after its name.
fn describe_unread(folder: &Folder) -> Option<String> {
    if folder.has("contest.xml") {
        return Some("is a Polygon contest; name one of the folders in its problems/".into());
    }
    let (layout, marks) = UNREAD_LAYOUTS.iter().find(|(_, marks)| marks.iter().all(|mark| folder.has(mark)))?;
    Some(format!(
        "is {layout} (it has {}), a layout that tribunal does not read; pass its tests with --cases, or write a problem.toml",
        marks.join(" and ")
    ))
}

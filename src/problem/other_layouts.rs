//! Layouts that we know and do not read.

use super::folder::Folder;

/// What each is, and files or folders that it has all of.
const LAYOUTS: [(&str, &[&str]); 10] = [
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

/// What to say of the folder, after its name.
pub(super) fn describe(folder: &Folder) -> Option<String> {
    if folder.has("contest.xml") {
        return Some("is a Polygon contest; name one of the folders in its problems/".into());
    }
    let (layout, marks) = LAYOUTS.iter().find(|(_, marks)| marks.iter().all(|mark| folder.has(mark)))?;
    Some(format!(
        "is {layout} (it has {}), a layout that tribunal does not read; pass its tests with --cases, or write a problem.toml",
        marks.join(" and ")
    ))
}

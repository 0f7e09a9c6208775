//! Writes a problem folder. It adds files, replaces none and follows no link.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::names;
use super::sent_problem::SentProblem;
use crate::model::ReceivedProblem;
use crate::problem::own;
use crate::util::files;

const MOST_SAMPLES: usize = 1000;
const MOST_NAMESAKES: usize = 100;
const CASES: &str = "cases";
/// An interactive problem's samples are no cases: they show one way that a dialogue can go.
const DIALOGUES: &str = "dialogues";

pub fn write(root: &Path, problem: &SentProblem) -> Result<ReceivedProblem> {
    ensure!(problem.tests.len() <= MOST_SAMPLES, "it has more than {MOST_SAMPLES} samples");
    let contest = make_first_fitting(root, &names::of_contest(&problem.group), |_| true)?;
    let folder = make_first_fitting(&contest, &names::of_problem(&problem.name, &problem.url), |folder| {
        let settings = folder.join(own::FILE);
        let is_the_same = || files::read_settings(&settings).is_ok_and(|text| problem.is_described_by(&text));
        !is_taken(&settings) || (settings.is_file() && is_the_same())
    })?;
    let mut received = ReceivedProblem {
        title: problem.name.trim().into(),
        samples: problem.tests.len(),
        is_interactive: problem.is_interactive(),
        was_there: is_taken(&folder.join(own::FILE)),
        kept: Vec::new(),
        left_out: Vec::new(),
        folder: folder.clone(),
    };
    if !received.was_there {
        let settings = problem.settings();
        files::write_new(&folder.join(own::FILE), settings.text.as_bytes())?;
        received.left_out = settings.left_out;
    }
    let cases = folder.join(if problem.is_interactive() { DIALOGUES } else { CASES });
    if !is_usable_folder(&cases) {
        received.kept.push(cases);
        return Ok(received);
    }
    for (number, sample) in (1..).zip(&problem.tests) {
        let pair = [("in", &sample.input), ("out", &sample.output)]
            .map(|(ending, text)| (cases.join(format!("sample-{number}.{ending}")), text));
        // Half of a sample beside half of the user's own case would make a wrong case.
        let is_edited = |(path, text): &&(PathBuf, &String)| {
            files::is_special(path) || files::holds_something_else(path, text.as_bytes())
        };
        if let Some((edited, _)) = pair.iter().find(is_edited) {
            received.kept.push(edited.clone());
            continue;
        }
        files::make_folder(&cases)?;
        for (path, text) in pair.iter().filter(|(path, _)| !is_taken(path)) {
            files::write_new(path, text.as_bytes())?;
        }
    }
    Ok(received)
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// A folder or nothing yet, and no link.
fn is_usable_folder(path: &Path) -> bool {
    path.symlink_metadata().ok().is_none_or(|found| found.is_dir())
}

/// `name`, or else `name-2` and so on.
fn make_first_fitting(parent: &Path, name: &str, fits: impl Fn(&Path) -> bool) -> Result<PathBuf> {
    let numbered = (2..=MOST_NAMESAKES).map(|number| format!("{name}-{number}"));
    let mut paths = [name.to_owned()].into_iter().chain(numbered).map(|name| parent.join(name));
    let folder = paths.find(|path| is_usable_folder(path) && fits(path));
    let folder = folder.with_context(|| format!("every name like {} is taken", parent.join(name).display()))?;
    files::make_folder(&folder)?;
    Ok(folder)
}

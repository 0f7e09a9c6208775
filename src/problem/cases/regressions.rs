//! Which source and problem each saved counterexample was found for, so that it comes back as a case.

use std::collections::BTreeSet;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Case, CaseOptions, Content};
use crate::model::results::Skipped;
use crate::model::units::counted;
use crate::problem::{Checker, Mode, Problem};
use crate::util::files::{self, LARGEST_CASE, LARGEST_SOURCE};

pub const USUAL_FOLDER: &str = "counterexamples";
/// Lies among the saved cases, with one `SavedCase` in JSON on each line.
pub(super) const INDEX: &str = ".sources";

#[derive(Deserialize, Serialize)]
struct SavedCase {
    /// The input's file name.
    input: String,
    /// From the folder of saved cases, so that both can move together.
    source: PathBuf,
    /// A digest of the problem's first case. It tells when `a.cpp` has moved on to another problem.
    first_case: Option<String>,
    checker: String,
    #[serde(default)]
    lacks_answer: bool,
}

/// The saved counterexamples of one source.
#[derive(Default)]
pub struct Regressions(Vec<(Case, SavedCase)>);

pub fn record(input: &Path, source: &Path, problem: &Problem) -> Result<()> {
    let folder = files::folder_of(input);
    let Some(source) = path_from(folder, source) else {
        return Ok(());
    };
    let lacks_answer = !input.with_extension("out").exists();
    let record = SavedCase {
        input: input.file_name().unwrap_or_default().to_string_lossy().into(),
        source,
        first_case: problem.cases.first().map(digest),
        checker: checker_of(problem, lacks_answer),
        lacks_answer,
    };
    let (index, line) = (folder.join(INDEX), serde_json::to_string(&record)? + "\n");
    // One write to the end of the file, so that shards can share it.
    let written =
        OpenOptions::new().append(true).create(true).open(&index).and_then(|mut file| file.write_all(line.as_bytes()));
    written.with_context(|| format!("cannot write {}", index.display()))
}

impl Regressions {
    /// From where `stress` saves them when it is run here, in the source's folder, or in the one above.
    pub fn of(source: &Path) -> Self {
        let own = source.parent().unwrap_or(Path::new(""));
        let (mut saved, mut seen) = (Vec::new(), BTreeSet::new());
        for folder in [Path::new(""), own, &own.join("..")].map(|folder| folder.join(USUAL_FOLDER)) {
            let index = folder.join(INDEX);
            if !index.is_file() {
                continue;
            }
            let text = files::read(&index, LARGEST_SOURCE).unwrap_or_default();
            let wanted = path_from(&folder, source);
            // The latest record of a case counts. A line that an interruption cut short is passed over.
            for record in
                files::decode(&text).lines().rev().filter_map(|line| serde_json::from_str::<SavedCase>(line).ok())
            {
                let input = folder.join(Path::new(&record.input).file_name().unwrap_or_default());
                let answer = Some(input.with_extension("out")).filter(|_| !record.lacks_answer);
                let is_own = Some(&record.source) == wanted.as_ref();
                let is_whole = input.is_file() && answer.as_deref().is_none_or(Path::is_file);
                if is_own && is_whole && seen.insert(record.input.clone()) {
                    let name = format!("{USUAL_FOLDER}/{}", input.file_stem().unwrap_or_default().display());
                    saved.push((Case::of_files(name, &input, answer.as_ref()), record));
                }
            }
        }
        saved.reverse();
        Self(saved)
    }

    /// Those of a problem that had no cases, and so are all that is known of it.
    pub fn standing_alone(&self) -> Vec<Case> {
        self.0
            .iter()
            .filter(|(_, record)| record.first_case.is_none() && !record.lacks_answer)
            .map(|(case, _)| case.clone())
            .collect()
    }

    /// Lists those that were found for another problem, or under another checker, as unused.
    pub fn add_to(self, problem: &mut Problem) {
        let digests = std::cell::LazyCell::new(|| problem.cases.iter().map(digest).collect::<BTreeSet<_>>());
        let has_answers = !problem.cases.is_empty() || !self.standing_alone().is_empty();
        let mut cases = Vec::new();
        for (mut case, record) in self.0 {
            let reason = if record.first_case.is_some_and(|first| !digests.contains(&first)) {
                "it was found for a problem with other cases"
            } else if record.checker != checker_of(problem, record.lacks_answer) {
                "it was found with another checker"
            } else if record.lacks_answer && !has_answers {
                "it has no answer"
            } else {
                if record.lacks_answer {
                    case.options =
                        Some(CaseOptions { lacks_answer: true, ..problem.rules.usual_options.clone() }.into());
                }
                cases.push(case);
                continue;
            };
            problem.case_files.unused.push(Skipped { name: case.origin(), reason: reason.into() });
        }
        drop(digests);
        if !cases.is_empty() {
            problem.mention(&counted(cases.len() as u64, "saved counterexample"));
            problem.cases.extend(cases);
        }
    }
}

/// Of its words, so the same however its files were saved.
fn digest(case: &Case) -> String {
    let mut hasher = blake3::Hasher::new();
    for content in [&case.input].into_iter().chain(&case.answer) {
        let text = match content {
            Content::Held(bytes) => bytes.to_vec(),
            Content::File(path) if path.is_file() => files::read(path, LARGEST_CASE).unwrap_or_default(),
            Content::File(_) | Content::Printed(_) => case.name.clone().into_bytes(),
        };
        for word in files::clean(text).split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
            hasher.update(word).update(b" ");
        }
    }
    hasher.finalize().to_hex()[..16].into()
}

/// This text is stored beside saved cases. Without an answer, a program rules only where there is no reference.
fn checker_of(problem: &Problem, lacks_answer: bool) -> String {
    match &problem.mode {
        Mode::Batch { checker: Checker::BuiltIn(comparison), .. } => format!("{comparison:?}"),
        mode if mode.interactor().is_some() => "interactor".into(),
        _ if lacks_answer && problem.reference.is_none() => "program alone".into(),
        _ => "program".into(),
    }
}

/// The way from `folder` to `file`, if both exist.
fn path_from(folder: &Path, file: &Path) -> Option<PathBuf> {
    let (folder, file) = (folder.canonicalize().ok()?, file.canonicalize().ok()?);
    let (levels_up, below) =
        folder.ancestors().enumerate().find_map(|(levels, above)| Some((levels, file.strip_prefix(above).ok()?)))?;
    Some(format!("{}{}", "../".repeat(levels_up), below.display()).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Comparison;

    /// After a change of these names, no saved counterexample would be found again.
    #[test]
    fn the_stored_names_of_comparisons_stay() {
        let name_of = |checker: &str| {
            let mut problem = Problem::new("p");
            problem.name_checker(Checker::BuiltIn(Comparison::named(checker).unwrap().unwrap()));
            checker_of(&problem, false)
        };
        assert_eq!([name_of("lines"), name_of("exact")], ["Lines", "Exact"]);
        assert_eq!(
            name_of("float:0.5"),
            "Tokens(TokenRules { ignore_case: false, spacing: Any, absolute: Some(0.5), relative: Some(0.5), \
             forgives_rounding: true })"
        );
    }
}

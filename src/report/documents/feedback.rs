//! A page for each student. All that it may show passes through `discreet`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use askama::Template;
use globset::{Glob, GlobMatcher};

use super::html::{self, Details};
use crate::model::results::grades::{GradedProblem, GradesResult, StudentResult};
use crate::model::results::{CaseResult, SubmissionResult};
use crate::model::{Hint, Verdict};
use crate::util::files;

pub struct Feedback<'a> {
    folder: &'a Path,
    /// The cases that students may see besides the samples.
    opened: Vec<GlobMatcher>,
}

#[derive(Template)]
#[template(path = "feedback.html", whitespace = "minimize")]
struct FeedbackPage<'a> {
    grades: &'a GradesResult,
    student: &'a StudentResult,
    /// One for each problem.
    results: Vec<Option<SubmissionResult>>,
}

impl<'a> Feedback<'a> {
    /// Refuses a folder that cannot be written, and a glob that fits none of `cases`. Call it before the work.
    pub fn new<'c>(folder: &'a Path, opened: &[Glob], cases: impl Iterator<Item = &'c str> + Clone) -> Result<Self> {
        let opened: Vec<_> = opened.iter().map(Glob::compile_matcher).collect();
        for glob in &opened {
            ensure!(cases.clone().any(|case| opens(glob, case)), "--show-cases {} matches no case", glob.glob());
        }
        files::make_folder(folder)?;
        tempfile::tempfile_in(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { folder, opened })
    }

    /// For the students who are finished.
    pub fn write(&self, grades: &GradesResult) -> Result<()> {
        for student in grades.students.iter().filter(|student| student.is_finished()) {
            let judged = student.problems.iter().zip(&grades.problems);
            let results = judged.map(|(grade, problem)| Some(self.discreet(grade.result.as_ref()?, problem))).collect();
            let page = FeedbackPage { grades, student, results };
            files::write_atomically(&self.folder.join(&student.feedback_file), |out| html::render(&page, out))?;
        }
        Ok(())
    }

    /// Without anything that a hidden case's input or answer could show through: a program may
    /// print its input anywhere, and a checker may quote the answer.
    fn discreet(&self, result: &SubmissionResult, problem: &GradedProblem) -> SubmissionResult {
        let is_open = |case: &CaseResult| {
            let is_listed =
                problem.samples.contains(&case.name) || self.opened.iter().any(|glob| opens(glob, &case.name));
            is_listed && case.verdict != Verdict::JE
        };
        let mut shown = result.clone();
        for case in shown.cases.iter_mut().filter(|case| !is_open(case)) {
            case.evidence = None;
            if matches!(case.verdict, Verdict::AC | Verdict::WA | Verdict::PE | Verdict::JE) {
                case.detail = case.verdict.meaning().into();
            }
        }
        let has_open_cause = problem.diagnosed_case(result).is_none_or(is_open);
        let discreet = |hint: Hint| match hint.discreet_text.clone() {
            Some(text) => Some(Hint { text, ..hint }),
            None => has_open_cause.then_some(hint),
        };
        shown.hints = std::mem::take(&mut shown.hints).into_iter().filter_map(discreet).collect();
        shown.message.take_if(|_| result.verdict == Verdict::JE);
        shown.scored.iter_mut().for_each(|scored| scored.score_error = None);
        shown
    }
}

/// A glob also opens the cases in a folder that it matches.
fn opens(glob: &GlobMatcher, case: &str) -> bool {
    Path::new(case).ancestors().any(|path| !path.as_os_str().is_empty() && glob.is_match(path))
}

impl FeedbackPage<'_> {
    fn details(&self, position: &usize) -> Option<Details<'_>> {
        let (result, base) = (self.results[*position].as_ref()?, self.grades.problems[*position].heading.limits);
        Some(Details {
            anchor: format!("p{position}"),
            result,
            base,
            lacking: "The inputs and outputs of the other cases are not shown.",
        })
    }
}

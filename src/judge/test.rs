//! An input with its expected answer, or why there is none.

use std::fmt;
use std::time::Duration;

use super::{Judgement, Prepared, Role};
use crate::language::Opening;
use crate::model::InputKind;
use crate::problem::{CaseOptions, Problem, SharedOptions};
use crate::run::{Blob, Call};

pub type Loaded = Result<Test, JudgeError>;

#[derive(Clone, Debug, Default)]
pub struct Test {
    pub input: Blob,
    pub answer: Blob,
    /// No answer could be had.
    pub lacks_answer: bool,
    /// The reference will be asked once the submission has run.
    pub awaits_answer: bool,
    /// A cold run of the reference gave it.
    pub has_cold_answer: bool,
    pub kind: InputKind,
    pub options: SharedOptions,
    /// The CPU time of the reference program, if that gave the answer.
    pub reference_time: Duration,
}

impl Test {
    /// With no answer yet.
    pub fn of(input: Blob) -> Self {
        Self { input, ..Self::default() }
    }

    pub fn options<'a>(&'a self, problem: &'a Problem) -> &'a CaseOptions {
        problem.options_of(&self.options)
    }

    /// Whether anything rules on a solution's output. A checker may do without a reference.
    pub fn is_compared(&self, problem: &Problem) -> bool {
        if problem.lacks_checker() {
            return false;
        }
        !self.lacks_answer || (problem.reference.is_none() && !problem.mode.checker_programs().is_empty())
    }

    pub fn has_empty_answer(&self) -> bool {
        !self.lacks_answer && self.answer.trim_ascii_start().is_empty()
    }

    /// How a solution is given this test.
    pub fn call(&self, problem: &Problem) -> Call {
        let CaseOptions { args, files, .. } = self.options(problem);
        let mut call = Call { args: args.clone(), files: files.clone(), stdin: Blob::default() };
        match &problem.mode.files().input {
            _ if problem.mode.interactor().is_some() => {}
            Some(name) => call.files.push((name.clone(), self.input.clone())),
            None => call.stdin = self.input.clone(),
        }
        call
    }

    /// Whether the problem gives a solution that file, or reads it back.
    pub fn provides(&self, problem: &Problem, opening: &Opening) -> bool {
        let (files, given) = (problem.mode.files(), self.options(problem).files.iter().map(|(name, _)| name));
        files.input.iter().chain(&files.output).chain(given).any(|name| *name == opening.name)
    }
}

/// The problem or the machine failed, and not the submission. It is shown as JE.
#[derive(Clone, Debug)]
pub struct JudgeError {
    pub detail: String,
    pub stderr: String,
    /// The input that the reference failed on.
    pub input: Option<Blob>,
    pub kind: JudgeErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JudgeErrorKind {
    /// The reference ran out of time or memory.
    TooHeavy,
    /// The reference failed in another way.
    Reference,
    LaxChecker,
    /// No error: the input breaks a rule, and a search goes on without it.
    Skipped,
    Other,
}

impl JudgeError {
    pub fn new(detail: String, input: Option<Blob>) -> Self {
        Self { detail, stderr: String::new(), input, kind: JudgeErrorKind::Other }
    }

    pub fn skipped() -> Self {
        Self { kind: JudgeErrorKind::Skipped, ..Self::new(String::new(), None) }
    }

    pub fn is_skip(&self) -> bool {
        self.kind == JudgeErrorKind::Skipped
    }

    pub(super) fn of_run(role: Role, program: &Prepared, run: &Judgement) -> Self {
        let detail = format!("the {} {} failed: {}", role.name(), program.built.file_name(), run.ruling.detail);
        Self { stderr: program.built.restore_names(&run.outcome.stderr), ..Self::new(detail, None) }
    }
}

impl From<anyhow::Error> for JudgeError {
    fn from(error: anyhow::Error) -> Self {
        Self::new(format!("{error:#}"), None)
    }
}

impl fmt::Display for JudgeError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}\n{}", self.detail, self.stderr)
    }
}

//! The results of `check`.

use serde::Serialize;

use super::{CaseResult, Heading, Skipped, SubmissionResult};
use crate::model::Note;

#[derive(Default, Serialize)]
pub struct CheckResult {
    #[serde(flatten)]
    pub heading: Heading,
    pub time_limit_derived: bool,
    pub stored_cases: usize,
    pub generated_cases: usize,
    pub submissions: Vec<LabelResult>,
    pub faults: Vec<CheckFault>,
    /// The inputs that `--save` has stored.
    pub saved: Vec<String>,
    pub notes: Vec<Note>,
    /// What was not checked, and why.
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize)]
pub struct LabelResult {
    pub label: String,
    pub as_labelled: bool,
    /// Its slowest case, in percent of its time limit.
    pub time_percent: Option<u64>,
    #[serde(flatten)]
    pub submission: SubmissionResult,
}

#[derive(Clone, Serialize)]
pub struct CheckFault {
    pub id: FaultId,
    pub text: String,
    /// The run that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<CaseResult>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultId {
    BrokenHelper,
    CompileError,
    InvalidInput,
    UnusableInput,
    NoAnswer,
    WrongHash,
    ReferenceDisagrees,
    WrongLabel,
    WrongScore,
    Uncaught,
    JudgeError,
    TimeMargin,
    LaxValidator,
    LaxChecker,
    RejectedAnswer,
    NoCases,
    NoSolution,
    NoChecker,
}

impl FaultId {
    pub fn saying(self, text: impl Into<String>) -> CheckFault {
        CheckFault { id: self, text: text.into(), case: None }
    }

    pub fn shown_by(self, case: &CaseResult, text: String) -> CheckFault {
        CheckFault { id: self, text, case: Some(case.clone()) }
    }
}

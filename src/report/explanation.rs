//! The results of `explain`.

use serde::Serialize;

use crate::model::results::{CaseResult, Heading, LimitsResult, SubmissionResult};
use crate::model::{Hint, Verdict};

#[derive(Clone, Debug, Serialize)]
pub struct ExplanationReport {
    #[serde(flatten)]
    pub heading: Heading,
    pub submission: String,
    pub language: Option<String>,
    /// With the language's allowance.
    pub submission_limits: Option<LimitsResult>,
    pub input_file: String,
    pub verdict: Verdict,
    /// Why it could not be built.
    pub message: Option<String>,
    pub hints: Vec<Hint>,
    pub run: Option<CaseResult>,
}

impl ExplanationReport {
    /// `judged` has at most one case.
    pub(crate) fn new(heading: Heading, input_file: String, judged: SubmissionResult) -> Self {
        Self {
            heading,
            input_file,
            submission: judged.name,
            language: judged.language,
            submission_limits: judged.limits,
            verdict: judged.verdict,
            message: judged.message,
            hints: judged.hints,
            run: judged.cases.into_iter().next(),
        }
    }
}

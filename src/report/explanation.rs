//! The result of `explain`: one run, and all that is known about it.

use serde::Serialize;

use super::terminal::blocks::{kibibytes, milliseconds};
use super::{Page, Show};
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

impl Show for ExplanationReport {
    fn show(&self, page: &mut Page) {
        let (name, input) = (&self.submission, &self.input_file);
        page.heading(&self.heading, self.language.as_ref().zip(self.submission_limits));
        if let Some(message) = &self.message {
            page.verbatim(message);
        }
        if let Some(run) = self.run.as_ref().filter(|run| run.verdict != Verdict::AC) {
            page.failure(input, run);
        }
        page.hints(&self.hints);
        let text = match (self.verdict, &self.run) {
            (Verdict::JE, _) => format!("{name} could not be judged, through no fault of its own"),
            (_, None) => format!("{name} does not compile"),
            (Verdict::AC, Some(run)) => {
                format!("{name} passes on {input}, in {} and {}", milliseconds(run.cpu_ms), kibibytes(run.memory_kib))
            }
            _ => format!("{name} fails on {input}"),
        };
        page.verdict(self.verdict, &text);
    }
}

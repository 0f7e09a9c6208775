//! One run, and all that is known about it.

use super::blocks::{kibibytes, milliseconds};
use super::{Page, Show};
use crate::model::Verdict;
use crate::report::ExplanationReport;

impl Show for ExplanationReport {
    fn show(&self, page: &mut Page) {
        let (name, input) = (&self.submission, &self.input_file);
        page.heading(&self.heading, self.language.as_ref().zip(self.submission_limits));
        self.message.iter().for_each(|message| page.verbatim(message));
        self.run.iter().filter(|run| run.verdict != Verdict::AC).for_each(|run| page.failure(input, run));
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

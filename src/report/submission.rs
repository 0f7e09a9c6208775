//! What every kind of report says of a submission and its cases.

use crate::model::results::{CaseResult, CounterexampleResult, Excerpt, SubmissionResult, TranscriptLine};
use crate::model::units::counted;
use crate::model::{Speaker, Verdict};

pub const UNFINISHED: &str = "unfinished";

impl SubmissionResult {
    /// Such as `27/41`. Cases that did not run are not counted against it.
    pub(super) fn tally(&self) -> String {
        format!("{}/{}", self.passed(), self.case_count - self.not_run())
    }

    /// Why it was not accepted, in one line.
    pub(super) fn cause(&self) -> Option<String> {
        let said = || self.message_cause.clone().or_else(|| Some(self.message.as_ref()?.lines().next()?.into()));
        let rest = match self.not_run() {
            0 => String::new(),
            count => format!("; {} did not run", counted(count as u64, "later case")),
        };
        let score_error = || self.scored.as_ref()?.score_error.clone();
        let failure = self.first_failure().map(|case| format!("case {}: {}{rest}", case.name, case.detail));
        failure.or_else(said).or_else(score_error)
    }

    /// Such as `WA 30/100`.
    pub(super) fn verdict_with_score(&self) -> String {
        self.scored.as_ref().map_or_else(|| self.verdict.to_string(), |scored| format!("{:3} {scored}", self.verdict))
    }

    pub(super) fn standing(&self) -> String {
        if self.is_unfinished() { UNFINISHED.into() } else { self.verdict.to_string() }
    }
}

impl CaseResult {
    /// Those worth showing, each with its label.
    pub(super) fn excerpts(&self) -> Vec<(&'static str, Excerpt)> {
        let Some(evidence) = &self.evidence else { return Vec::new() };
        // After a crash or a timeout, empty outputs say nothing.
        let compared = matches!(self.verdict, Verdict::WA | Verdict::PE)
            && evidence.expected.as_ref().is_some_and(|text| !text.lines.is_empty());
        let parts = [&evidence.input, &evidence.expected, &evidence.actual, &evidence.stderr];
        let labelled = ["input", "expected", "actual", "stderr"].into_iter().zip(parts);
        let present = labelled.filter_map(|(label, excerpt)| Some((label, excerpt.as_ref()?)));
        // What a submission said to an interactor is in the transcript, even if that was nothing.
        let compared = compared && evidence.transcript.is_none();
        let telling = present.filter(|(_, excerpt)| compared || !excerpt.lines.is_empty());
        let transcript = evidence.transcript.as_deref().map(|lines| ("transcript", as_excerpt(lines)));
        telling.map(|(label, excerpt)| (label, excerpt.clone())).chain(transcript).collect()
    }
}

impl CounterexampleResult {
    pub(super) fn shrinking_note(&self) -> Option<String> {
        let original = self.original_saved.as_ref()?;
        Some(format!(
            "the shrunk input was held only to {}. If it breaks a rule that the generator keeps, use the generated \
             input, which is saved as {original}",
            self.held_to.join(" and ")
        ))
    }
}

/// Each line after the name of who wrote it.
fn as_excerpt(transcript: &[TranscriptLine]) -> Excerpt {
    let (mut lines, mut previous) = (Vec::new(), 0);
    for line in transcript {
        let omitted = line.number.saturating_sub(previous).saturating_sub(1);
        if omitted > 0 {
            lines.push(format!("… {}", counted(omitted, "more line")));
        }
        let name = match line.from {
            Speaker::Submission => "submission",
            Speaker::Interactor => "interactor",
        };
        lines.push(format!("{name}: {}", line.text));
        previous = line.number;
    }
    Excerpt { lines, first_line: 1, ..Excerpt::default() }
}

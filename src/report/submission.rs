//! What every kind of report says of a submission and its cases.

use crate::model::results::{CaseResult, CounterexampleResult, Excerpt, SubmissionResult, TranscriptLine};
use crate::model::units::counted;
use crate::model::{Shard, Speaker, Verdict};

pub const UNFINISHED: &str = "unfinished";

/// How many cases a report names as the most failed.
const MOST_FAILED_NAMED: usize = 3;

/// To follow a count. Empty for a run that is not in shards.
pub(super) fn in_shard(shard: Shard) -> String {
    if shard == Shard::WHOLE { String::new() } else { format!(" in shard {shard}") }
}

/// How many submissions failed each case.
pub(super) struct FailureCounts<'a> {
    case_names: &'a [String],
    pub counts: Vec<usize>,
    /// Those that ran at all.
    runners: usize,
}

impl<'a> FailureCounts<'a> {
    pub fn new<'r>(case_names: &'a [String], results: impl Iterator<Item = &'r SubmissionResult>) -> Self {
        let (mut counts, mut runners) = (vec![0; case_names.len()], 0);
        for result in results.filter(|result| !result.cases.is_empty()) {
            runners += 1;
            for (count, case) in counts.iter_mut().zip(result.cells(case_names)) {
                *count += usize::from(case.is_some_and(|case| case.verdict != Verdict::AC));
            }
        }
        Self { case_names, counts, runners }
    }

    pub fn is_most(&self, count: &usize) -> bool {
        *count > 0 && self.counts.iter().all(|other| other <= count)
    }

    pub fn most_failed(&self) -> Option<String> {
        let mut failed: Vec<_> = self.case_names.iter().zip(&self.counts).filter(|(_, count)| **count > 0).collect();
        failed.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let named = failed.iter().take(MOST_FAILED_NAMED).map(|(name, count)| format!("case {name} by {count}"));
        let named = named.reduce(|all, next| format!("{all}, {next}")).filter(|_| self.runners > 1)?;
        Some(format!("Most failed, of {} that ran: {named}", self.runners))
    }
}

impl SubmissionResult {
    /// One for each name.
    pub(super) fn cells<'s>(&'s self, case_names: &'s [String]) -> impl Iterator<Item = Option<&'s CaseResult>> {
        let mut cases = self.cases.iter().peekable();
        case_names.iter().map(move |name| cases.next_if(|case| case.name == *name))
    }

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
        // After a crash or a timeout, empty outputs say nothing. What a submission said to an
        // interactor is in the transcript, even if that was nothing.
        let compared = matches!(self.verdict, Verdict::WA | Verdict::PE)
            && evidence.expected.as_ref().is_some_and(|text| !text.lines.is_empty())
            && evidence.transcript.is_none();
        let parts = [&evidence.input, &evidence.expected, &evidence.actual, &evidence.stderr];
        let labelled = ["input", "expected", "actual", "stderr"].into_iter().zip(parts);
        let present = labelled.filter_map(|(label, excerpt)| Some((label, excerpt.as_ref()?)));
        let telling = present.filter(|(_, excerpt)| compared || !excerpt.lines.is_empty());
        let transcript = evidence.transcript.as_deref().map(|lines| ("transcript", as_excerpt(lines)));
        telling.map(|(label, excerpt)| (label, with_blanks_spelled(excerpt))).chain(transcript).collect()
    }
}

/// Spells out the characters that pass for a space or for nothing, and that a checker takes for letters.
pub(super) fn spell_blanks(text: &str) -> String {
    let is_deceptive = |letter: char| !letter.is_ascii() && letter.is_whitespace() || "\u{ad}\u{2060}".contains(letter);
    text.chars()
        .map(|letter| if is_deceptive(letter) { letter.escape_unicode().to_string() } else { letter.into() })
        .collect()
}

fn with_blanks_spelled(excerpt: &Excerpt) -> Excerpt {
    let before_mark = excerpt
        .marked_text()
        .zip(excerpt.marked_column)
        .map(|(line, column)| String::from_iter(line.chars().take(column)));
    Excerpt {
        lines: excerpt.lines.iter().map(|line| spell_blanks(line)).collect(),
        marked_column: before_mark.map(|before| spell_blanks(&before).chars().count()),
        ..*excerpt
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

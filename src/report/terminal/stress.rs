//! A counterexample, or what a pass covered.

use std::time::Duration;

use super::Align::{Left, Right};
use super::blocks::{kibibytes, milliseconds};
use super::{FAINT, NOTICE, PLAIN, Page, STRONG, Show, verdict_style};
use crate::model::results::{
    CheckedFor, CounterexampleResult, InferredDescription, InputSize, RecordResult, StressResult,
};
use crate::model::units::{counted, show_count, show_size, show_time};
use crate::model::{Note, Shard, Verdict};

const LONGEST_INLINE_INPUT: usize = 32;

impl Show for StressResult {
    fn show(&self, page: &mut Page) {
        if !self.show_finding(page) {
            return self.show_verdict(page);
        }
        if let Some(inferred) = self.shown_description() {
            inferred.show_caveats(page, self.counterexample.is_some());
        }
        page.hints(&self.hints);
        page.notes(&self.notes);
        self.show_replay(page);
        page.resume(self.resume.as_deref());
        if let Some(coverage) = self.coverage() {
            page.gap();
            page.paragraph((PLAIN, ""), &coverage);
        }
        self.show_verdict(page);
    }
}

fn up_to(size: &InputSize) -> String {
    size.greatest.clone().unwrap_or_else(|| show_size(size.bytes))
}

impl StressResult {
    /// The start of its report, which needs no diagnosis. False if the program is for another problem.
    pub(in crate::report) fn show_finding(&self, page: &mut Page) -> bool {
        page.heading(&self.heading, self.language.as_ref().zip(self.submission_limits));
        if page.shows_another_problem(&self.hints) {
            return false;
        }
        if let Some(inferred) = self.shown_description() {
            inferred.show_rules(page);
        }
        self.message.iter().for_each(|message| page.verbatim(message));
        match &self.counterexample {
            Some(found) => self.show_failure(found, page),
            None => self.show_records(page),
        }
        true
    }

    fn shown_description(&self) -> Option<&InferredDescription> {
        let is_stored_case = self.notes.iter().any(|note| matches!(note, Note::StoredCaseFails(_)));
        self.inferred.as_ref().filter(|_| self.message.is_none() && !is_stored_case)
    }

    /// All that its row in a table of several does not say.
    pub(in crate::report) fn show_among_others(&self, page: &mut Page, shared_notes: &[&Note]) {
        let notes: Vec<_> = self.notes.iter().filter(|note| !shared_notes.contains(note)).collect();
        if self.verdict == Verdict::AC && notes.is_empty() && self.hints.is_empty() {
            return;
        }
        page.gap();
        page.line(&[(verdict_style(self.verdict), &format!("{:<4}", self.verdict)), (STRONG, &self.submission)]);
        if page.shows_another_problem(&self.hints) {
            return;
        }
        if let Some(message) = &self.message {
            page.verbatim(message);
        }
        if let Some(found) = &self.counterexample {
            self.show_failure(found, page);
        }
        page.hints(&self.hints);
        page.notes(&notes);
        self.show_replay(page);
    }

    /// In a few words, for that row.
    pub(in crate::report) fn gist(&self) -> String {
        match (&self.counterexample, &self.compared_up_to) {
            (Some(found), _) => found.saved.clone().unwrap_or_else(|| found.run.name.clone()),
            _ if self.verdict != Verdict::AC => self.message_cause.clone().unwrap_or_default(),
            (None, None) => "no answer was compared".into(),
            (None, Some(_)) if self.exhaustive && self.compared == self.runs => "all possible inputs".into(),
            (None, Some(size)) => format!("compared {}, up to {}", show_count(self.compared), up_to(size)),
        }
    }

    pub(in crate::report) fn seed_and_shard(&self) -> String {
        let shard = if self.shard == Shard::WHOLE { String::new() } else { format!(", shard {}", self.shard) };
        format!("seed {}{shard}", self.seed)
    }

    fn show_replay(&self, page: &mut Page) {
        let saved = self.counterexample.as_ref().and_then(|found| found.saved.as_ref().zip(found.replay.as_ref()));
        if let Some((saved, replay)) = saved {
            page.command(&format!("Saved as {saved}. To replay it:"), replay);
        }
    }

    fn show_failure(&self, found: &CounterexampleResult, page: &mut Page) {
        let origin = match found.shrunk_from_bytes {
            Some(before) if before > found.input_bytes => {
                format!(", shrunk from {} to {}", show_size(before as u64), show_size(found.input_bytes as u64))
            }
            Some(_) => ", shrunk".into(),
            None => String::new(),
        };
        let kind = if self.verdict == Verdict::JE { "Stopped at" } else { "Counterexample:" };
        let printer = found.printed_by.as_ref().map(|call| format!(" of `{call}`")).unwrap_or_default();
        page.failure(&format!("{kind} {}{printer}{origin}", found.run.name), &found.run);
        page.notes(found.shrinking_note().as_slice());
        if !found.repeats {
            let note = "this failure does not repeat: the same input passed when it was run again. \
                        Look for uninitialised memory, a race, or a use of chance or the clock";
            page.notes(&[note]);
        }
    }

    fn show_records(&self, page: &mut Page) {
        let row = |label: &str, figure: String, record: &RecordResult| {
            let input = match record.input_bytes {
                ..=LONGEST_INLINE_INPUT => record.input.lines.join("/"),
                bytes => show_size(bytes as u64),
            };
            vec![
                (PLAIN, label.into()),
                (PLAIN, figure),
                (PLAIN, format!("input #{}", record.index + 1)),
                (FAINT, input),
            ]
        };
        let limits = self.submission_limits.unwrap_or(self.heading.limits);
        let slowest = self.slowest.iter().map(|record| {
            let time = show_time(Duration::from_micros(record.cpu_us));
            row("slowest", format!("{time} of {}", milliseconds(limits.time_ms)), record)
        });
        let largest = self.largest.iter().map(|record| {
            row("most memory", format!("{} of {}", kibibytes(record.memory_kib), kibibytes(limits.memory_kib)), record)
        });
        page.table(&[Left, Right, Left, Left], &slowest.chain(largest).collect::<Vec<_>>());
    }

    /// How far a pass went.
    pub(in crate::report) fn coverage(&self) -> Option<String> {
        let longest = self.tried_up_to.as_ref().filter(|_| self.verdict == Verdict::AC)?;
        let (compared, others) = match &self.compared_up_to {
            Some(size) => {
                (format!("Compared {}, up to {}.", counted(self.compared, "answer"), up_to(size)), "Other inputs")
            }
            None => ("No answer was compared.".into(), "Inputs"),
        };
        let name = |check: &CheckedFor| match check {
            CheckedFor::Crashes => "crashes",
            CheckedFor::Limits => "limits",
            CheckedFor::UnstableOutput => "unstable output",
            CheckedFor::StateBetweenTests => "state kept between tests",
            CheckedFor::SanitizerFindings => "sanitizer findings",
        };
        Some(match self.checked_for.iter().map(name).collect::<Vec<_>>().split_last() {
            Some((last, rest)) => {
                format!(
                    "{compared} {others}, up to {}, were checked only for {} and {last}.",
                    up_to(longest),
                    rest.join(", ")
                )
            }
            None => compared,
        })
    }

    fn show_verdict(&self, page: &mut Page) {
        let (name, seed) = (&self.submission, self.seed_and_shard());
        let text = match self.verdict {
            Verdict::CE => format!("{name} does not compile"),
            Verdict::JE => format!("{name} could not be judged, through no fault of its own ({seed})"),
            Verdict::AC => {
                let inputs = match (self.exhaustive, self.distinct == self.runs) {
                    (true, _) => format!("all {} possible inputs", show_count(self.runs)),
                    (false, true) => counted(self.runs, "distinct input"),
                    (false, false) => {
                        let floor = if self.distinct_is_floor { "at least " } else { "" };
                        format!("{} on {floor}{}", counted(self.runs, "run"), counted(self.distinct, "distinct input"))
                    }
                };
                let rate = match self.runs * 1000 / self.elapsed_ms.max(1) {
                    0 => "under 1".into(),
                    rate => show_count(rate),
                };
                format!("{name} passed {inputs} in {} ({rate}/s, {seed})", milliseconds(self.elapsed_ms))
            }
            _ => format!("{name} failed after {} ({seed})", counted(self.runs, "input")),
        };
        if self.interrupted && self.verdict == Verdict::AC {
            page.gap();
            page.paragraph((NOTICE, "Interrupted: "), &text);
        } else {
            page.verdict(self.verdict, &text);
        }
    }
}

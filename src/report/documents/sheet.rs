//! A result as rows of submissions and columns of cases.

use std::borrow::Cow;

use super::ToSheet;
use crate::model::results::{
    CaseResult, CounterexampleResult, Excerpt, Heading, Skipped, StressResult, SubmissionResult, ValidationResult,
};
use crate::model::units::{counted, show_count};
use crate::model::{Note, Shard, Verdict};

/// A search is one case, whatever it tried.
const SEARCH: &str = "generated inputs";

const LARGEST_WHOLE_INPUT: usize = 64 << 10;

pub struct Sheet<'r> {
    pub heading: &'r Heading,
    pub summary: String,
    /// Such as the seed.
    pub facts: Vec<(&'static str, String)>,
    pub case_names: Cow<'r, [String]>,
    pub submissions: Cow<'r, [SubmissionResult]>,
    pub pending: &'r [String],
    pub skipped: &'r [Skipped],
    pub notes: Vec<String>,
    pub interrupted: bool,
    /// The command that carries on or replays, after what it is for.
    pub command: Option<(&'static str, &'r String)>,
}

impl CounterexampleResult {
    /// So that it can be copied from the page.
    fn with_whole_input(&self) -> CaseResult {
        let mut run = self.run.clone();
        if let Some(evidence) = run.evidence.as_mut().filter(|_| (1..=LARGEST_WHOLE_INPUT).contains(&self.input_bytes))
        {
            evidence.input = Some(Excerpt::whole(&self.input));
        }
        run
    }
}

fn shard_fact(shard: Shard) -> Option<(&'static str, String)> {
    // A spreadsheet would take 1/4 for a date.
    (shard != Shard::WHOLE).then(|| ("shard", format!("{} of {}", shard.index, shard.count)))
}

impl ToSheet for ValidationResult {
    fn sheet(&self) -> Sheet<'_> {
        Sheet {
            heading: &self.heading,
            summary: self.summary(),
            facts: shard_fact(self.shard).into_iter().collect(),
            case_names: (&self.case_names).into(),
            submissions: (&self.submissions).into(),
            pending: &self.pending,
            skipped: &self.skipped,
            notes: self.notes.iter().map(Note::to_string).collect(),
            interrupted: self.interrupted,
            command: self.resume.as_ref().map(|resume| ("To carry on", resume)),
        }
    }
}

impl ToSheet for StressResult {
    fn sheet(&self) -> Sheet<'_> {
        let found = self.counterexample.as_ref();
        let has_passed = self.verdict == Verdict::AC && !self.interrupted;
        let pass = has_passed.then(|| CaseResult {
            name: SEARCH.into(),
            verdict: Verdict::AC,
            cpu_ms: self.slowest.as_ref().map_or(0, |record| record.cpu_us.div_ceil(1000)),
            wall_ms: self.elapsed_ms,
            memory_kib: self.largest.as_ref().map_or(0, |record| record.memory_kib),
            ..CaseResult::default()
        });
        let failure = found.map(|found| CaseResult { name: SEARCH.into(), ..found.with_whole_input() });
        let submission = SubmissionResult {
            name: self.submission.clone(),
            verdict: self.verdict,
            language: self.language.clone(),
            toolchain: self.toolchain.clone(),
            limits: self.submission_limits,
            message: self.message.clone(),
            message_cause: self.message_cause.clone(),
            cases: failure.or(pass).into_iter().collect(),
            hints: self.hints.clone(),
            case_count: 1,
            ..SubmissionResult::default()
        };
        let summary = match self.verdict {
            Verdict::AC if self.exhaustive => format!("passed all {} possible inputs", show_count(self.runs)),
            Verdict::AC => format!("passed {}", counted(self.runs, "input")),
            verdict => format!("{} after {}", verdict.meaning(), counted(self.runs, "input")),
        };
        let unrepeated = if found.is_some_and(|found| !found.repeats) { ", which does not repeat" } else { "" };
        let facts = [("seed", self.seed.to_string()), ("runs", self.runs.to_string())];
        let shrinking = found.and_then(CounterexampleResult::shrinking_note);
        let replay = found.and_then(|found| found.replay.as_ref()).map(|replay| ("To replay it", replay));
        let inferred = self.inferred.as_ref().map(|inferred| inferred.as_note());
        Sheet {
            heading: &self.heading,
            summary: format!("{}: {summary}{unrepeated}", self.submission),
            facts: facts.into_iter().chain(shard_fact(self.shard)).collect(),
            case_names: vec![SEARCH.into()].into(),
            submissions: vec![submission].into(),
            pending: &[],
            skipped: &[],
            notes: self
                .coverage()
                .into_iter()
                .chain(shrinking)
                .chain(inferred)
                .chain(self.notes.iter().map(Note::to_string))
                .collect(),
            interrupted: self.interrupted,
            command: replay.or(self.resume.as_ref().map(|resume| ("To carry on", resume))),
        }
    }
}

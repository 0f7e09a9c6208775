//! A result as rows of submissions and columns of cases.

use std::borrow::Cow;

use super::Export;
use crate::judge::Verdict;
use crate::report::{
    CaseReport, CounterexampleReport, Excerpt, Heading, Skipped, StressReport, SubmissionReport, ValidationReport,
};
use crate::shard::Shard;
use crate::units::{counted, show_count};

pub const UNFINISHED: &str = "unfinished";
/// A search is one case, whatever it tried.
const SEARCH: &str = "generated inputs";

const LARGEST_WHOLE_INPUT: usize = 64 << 10;

pub struct Sheet<'r> {
    pub heading: &'r Heading,
    pub summary: String,
    /// Such as the seed.
    pub facts: Vec<(&'static str, String)>,
    pub case_names: Cow<'r, [String]>,
    pub submissions: Cow<'r, [SubmissionReport]>,
    pub pending: &'r [String],
    pub skipped: &'r [Skipped],
    pub notes: Vec<String>,
    pub interrupted: bool,
    /// The command that carries on or replays, after what it is for.
    pub command: Option<(&'static str, &'r String)>,
}

impl Sheet<'_> {
    /// One for each column.
    pub fn cells<'s>(&'s self, submission: &'s SubmissionReport) -> impl Iterator<Item = Option<&'s CaseReport>> {
        let mut cases = submission.cases.iter().peekable();
        self.case_names.iter().map(move |name| cases.next_if(|case| case.name == *name))
    }
}

impl SubmissionReport {
    /// An interrupt came before its last case, and before any failure.
    pub(in crate::report) fn is_unfinished(&self) -> bool {
        self.verdict == Verdict::AC && self.cases.len() < self.case_count
    }

    pub(super) fn standing(&self) -> String {
        if self.is_unfinished() { UNFINISHED.into() } else { self.verdict.to_string() }
    }
}

impl CounterexampleReport {
    /// So that it can be copied from the page.
    fn with_whole_input(&self) -> CaseReport {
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

impl Export for ValidationReport {
    fn sheet(&self) -> Sheet<'_> {
        Sheet {
            heading: &self.heading,
            summary: self.summary(),
            facts: shard_fact(self.shard).into_iter().collect(),
            case_names: (&self.case_names).into(),
            submissions: (&self.submissions).into(),
            pending: &self.pending,
            skipped: &self.skipped,
            notes: self.notes.clone(),
            interrupted: self.interrupted,
            command: self.resume.as_ref().map(|resume| ("To carry on", resume)),
        }
    }
}

impl Export for StressReport {
    fn sheet(&self) -> Sheet<'_> {
        let found = self.counterexample.as_ref();
        let has_passed = self.verdict == Verdict::AC && !self.interrupted;
        let pass = has_passed.then(|| CaseReport {
            name: SEARCH.into(),
            verdict: Verdict::AC,
            cpu_ms: self.slowest.as_ref().map_or(0, |record| record.cpu_us.div_ceil(1000)),
            wall_ms: self.elapsed_ms,
            memory_kib: self.largest.as_ref().map_or(0, |record| record.memory_kib),
            detail: String::new(),
            evidence: None,
        });
        let failure = found.map(|found| CaseReport { name: SEARCH.into(), ..found.with_whole_input() });
        let submission = SubmissionReport {
            name: self.submission.clone(),
            verdict: self.verdict,
            language: self.language.clone(),
            toolchain: self.toolchain.clone(),
            limits: self.submission_limits,
            message: self.message.clone(),
            message_cause: self.message_cause.clone(),
            digest: String::new(),
            hints: self.hints.clone(),
            case_count: 1,
            cases: failure.or(pass).into_iter().collect(),
        };
        let summary = match self.verdict {
            Verdict::AC if self.exhaustive => format!("passed all {} possible inputs", show_count(self.runs)),
            Verdict::AC => format!("passed {}", counted(self.runs, "input")),
            verdict => format!("{} after {}", verdict.meaning(), counted(self.runs, "input")),
        };
        let fickle = if found.is_some_and(|found| !found.repeats) { ", which does not repeat" } else { "" };
        let facts = [("seed", self.seed.to_string()), ("runs", self.runs.to_string())];
        let replay = found.and_then(|found| found.replay.as_ref()).map(|replay| ("To replay it", replay));
        Sheet {
            heading: &self.heading,
            summary: format!("{}: {summary}{fickle}", self.submission),
            facts: facts.into_iter().chain(shard_fact(self.shard)).collect(),
            case_names: vec![SEARCH.into()].into(),
            submissions: vec![submission].into(),
            pending: &[],
            skipped: &[],
            notes: found.and_then(CounterexampleReport::shrinking_note).into_iter().chain(self.notes.clone()).collect(),
            interrupted: self.interrupted,
            command: replay.or(self.resume.as_ref().map(|resume| ("To carry on", resume))),
        }
    }
}

//! The results of `stress`.

use serde::{Deserialize, Serialize};

use super::excerpt::as_text;
use super::{CaseReport, Excerpt, Heading, LimitsReport, Origin};
use crate::judge::{Hint, Prepared, Verdict};
use crate::shard::Shard;
use crate::stress::{Counterexample, Finding, Plan, Record, Summary};

/// Of each text in a counterexample. The saved files are whole.
const TEXT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StressReport {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(flatten)]
    pub origin: Origin,
    pub submission: String,
    pub language: Option<String>,
    pub toolchain: Option<String>,
    /// With the language's allowance.
    pub submission_limits: Option<LimitsReport>,
    pub verdict: Verdict,
    pub seed: u64,
    pub runs: u64,
    pub distinct: u64,
    pub distinct_is_floor: bool,
    /// A shard's distinct inputs, each as its first index and a hash, so that `merge` can count them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fingerprints: Vec<(u64, u64)>,
    /// How many inputs there are, where they can be listed.
    pub possible_inputs: Option<u64>,
    /// Every possible input has passed.
    pub exhaustive: bool,
    pub elapsed_ms: u64,
    pub budget_ms: Option<u64>,
    pub shard: Shard,
    /// The inputs `from..until` were to be tried, counted from 0, and those before `next` were.
    pub from: u64,
    pub until: Option<u64>,
    pub next: u64,
    pub interrupted: bool,
    pub slowest: Option<RecordReport>,
    pub largest: Option<RecordReport>,
    /// Why it could not be built.
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_cause: Option<String>,
    pub notes: Vec<String>,
    pub hints: Vec<Hint>,
    pub counterexample: Option<CounterexampleReport>,
    /// The command that carries on where this run stopped.
    pub resume: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordReport {
    pub index: u64,
    pub cpu_us: u64,
    pub memory_kib: u64,
    pub input_bytes: usize,
    pub input: Excerpt,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CounterexampleReport {
    pub input: String,
    pub expected: String,
    pub actual: String,
    /// Whether one of those three is cut.
    pub truncated: bool,
    pub index: u64,
    pub repeats: bool,
    pub input_bytes: usize,
    pub shrunk_from_bytes: Option<usize>,
    pub run: CaseReport,
    pub saved: Option<String>,
    /// The input as the generator printed it, where shrinking has edited it.
    pub original_saved: Option<String>,
    /// All that such an edited input is known to satisfy.
    #[serde(default)]
    pub held_to: Vec<String>,
    pub replay: Option<String>,
}

impl StressReport {
    /// Of a run in which nothing has happened yet.
    pub(crate) fn new(heading: Heading, origin: Origin, submission: String, seed: u64, plan: &Plan) -> Self {
        Self {
            heading,
            origin,
            submission,
            seed,
            language: None,
            toolchain: None,
            submission_limits: None,
            verdict: Verdict::AC,
            runs: 0,
            distinct: 0,
            distinct_is_floor: false,
            fingerprints: Vec::new(),
            possible_inputs: None,
            exhaustive: false,
            elapsed_ms: 0,
            budget_ms: plan.time.map(|time| time.as_millis() as u64),
            shard: plan.shard,
            from: plan.from,
            until: plan.until,
            next: plan.from,
            interrupted: false,
            slowest: None,
            largest: None,
            message: None,
            message_cause: None,
            notes: Vec::new(),
            hints: Vec::new(),
            counterexample: None,
            resume: None,
        }
    }

    pub(crate) fn record_unbuilt(&mut self, error: &anyhow::Error) {
        let unbuilt = super::SubmissionReport::unbuilt("", error);
        (self.verdict, self.message, self.message_cause) = (unbuilt.verdict, unbuilt.message, unbuilt.message_cause);
    }

    pub(crate) fn record(&mut self, submission: &Prepared, summary: Summary, found: Option<&Counterexample>) {
        self.language = Some(submission.built.language.name.clone());
        self.toolchain = Some(submission.built.toolchain());
        self.fingerprints = summary.fingerprints;
        self.submission_limits = Some(submission.program.limits.into());
        (self.runs, self.distinct, self.distinct_is_floor) =
            (summary.runs, summary.distinct, summary.distinct_is_floor);
        (self.elapsed_ms, self.next, self.notes) =
            (summary.elapsed.as_millis() as u64, summary.next_index, summary.notes);
        self.slowest = summary.records.slowest.map(Into::into);
        self.largest = summary.records.largest.map(Into::into);
        self.counterexample = found.map(|found| CounterexampleReport::new(found, submission));
        self.verdict = self.counterexample.as_ref().map_or(Verdict::AC, |found| found.run.verdict);
    }
}

impl From<Record> for RecordReport {
    fn from(Record { index, test, usage }: Record) -> Self {
        let input = Excerpt::new(&test.input, None);
        Self {
            index,
            cpu_us: usage.cpu.as_micros() as u64,
            memory_kib: usage.memory / 1024,
            input_bytes: test.input.len(),
            input,
        }
    }
}

impl CounterexampleReport {
    pub(super) fn shrinking_note(&self) -> Option<String> {
        let original = self.original_saved.as_ref()?;
        Some(format!(
            "the shrunk input was held only to {}. If it breaks a rule that the generator keeps, use the generated \
             input, which is saved as {original}",
            self.held_to.join(" and ")
        ))
    }

    fn new(found: &Counterexample, submission: &Prepared) -> Self {
        let name = format!("input #{}", found.index + 1);
        let (run, texts): (_, [&[u8]; 3]) = match &found.finding {
            Finding::Failure(failure) => (
                CaseReport::new(&name, &failure.test, &failure.judgement, &submission.built),
                [&failure.test.input, &failure.test.answer, &failure.judgement.outcome.output],
            ),
            Finding::Fault(fault) => {
                (CaseReport::of_fault(&name, fault), [fault.input.as_deref().unwrap_or_default(), &[], &[]])
            }
        };
        let [input, expected, actual] = texts.map(|text| as_text(&text[..text.len().min(TEXT_BYTES)]));
        Self {
            input,
            expected,
            actual,
            run,
            truncated: texts.iter().any(|text| text.len() > TEXT_BYTES),
            index: found.index,
            repeats: found.repeats,
            input_bytes: texts[0].len(),
            shrunk_from_bytes: found.shrunk_from,
            saved: None,
            original_saved: None,
            held_to: Vec::new(),
            replay: None,
        }
    }
}

//! The results of `stress`.

use serde::{Deserialize, Serialize, Serializer};

use super::{CaseResult, Excerpt, Heading, LimitsResult, Origin, Skipped};
use crate::model::{Hint, Note, Shard, Verdict};

/// Of one `stress`. With a single submission, its JSON is that submission's result.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct StressReport {
    #[serde(flatten)]
    pub heading: Heading,
    /// JE if any has it, else that of the first that failed.
    pub verdict: Verdict,
    pub seed: u64,
    /// There is at least one.
    pub submissions: Vec<StressResult>,
    pub skipped: Vec<Skipped>,
}

impl StressReport {
    pub fn new(submissions: Vec<StressResult>, skipped: Vec<Skipped>) -> Self {
        let verdict = Verdict::overall(submissions.iter().map(|result| result.verdict));
        Self { heading: submissions[0].heading.clone(), verdict, seed: submissions[0].seed, submissions, skipped }
    }

    pub fn only(&self) -> Option<&StressResult> {
        self.submissions.first().filter(|_| self.submissions.len() == 1 && self.skipped.is_empty())
    }

    pub fn is_interrupted(&self) -> bool {
        self.submissions.iter().any(|result| result.interrupted)
    }

    /// The command that carries on for all that have not failed.
    pub fn resume(&self) -> Option<&String> {
        self.submissions.iter().find_map(|result| result.resume.as_ref())
    }
}

impl Serialize for StressReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.only() {
            Some(only) => only.serialize(serializer),
            None => Self::serialize(self, serializer),
        }
    }
}

/// Of one submission.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StressResult {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(flatten)]
    pub origin: Origin,
    pub submission: String,
    pub language: Option<String>,
    pub toolchain: Option<String>,
    /// With the language's allowance.
    pub submission_limits: Option<LimitsResult>,
    pub verdict: Verdict,
    pub seed: u64,
    pub runs: u64,
    /// The runs whose answer was checked.
    #[serde(default)]
    pub compared: u64,
    /// The inputs on which it did not run, because they break a rule.
    #[serde(default)]
    pub skipped: u64,
    pub compared_up_to: Option<InputSize>,
    pub tried_up_to: Option<InputSize>,
    /// What the other runs were checked for.
    #[serde(default)]
    pub checked_for: Vec<CheckedFor>,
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
    pub slowest: Option<RecordResult>,
    pub largest: Option<RecordResult>,
    /// Why it could not be built.
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_cause: Option<String>,
    pub notes: Vec<Note>,
    pub hints: Vec<Hint>,
    pub counterexample: Option<CounterexampleResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inferred: Option<InferredDescription>,
    /// The command that carries on where this run stopped.
    pub resume: Option<String>,
}

/// The description that the inputs came from, where none was given.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InferredDescription {
    /// Such as `problem.html and 2 cases`.
    pub from: String,
    /// With the two lists as comments.
    pub text: String,
    /// Rules of the statement that an input may break.
    pub not_applied: Vec<String>,
    pub guessed: Vec<String>,
    pub saved: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputSize {
    pub bytes: u64,
    /// Its greatest size or value, such as `n = 18`.
    pub greatest: Option<String>,
    /// Its first bytes, which rank inputs of one length.
    pub start: String,
}

impl InputSize {
    pub fn start_of(input: &[u8]) -> &[u8] {
        &input[..input.len().min(24)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckedFor {
    Crashes,
    Limits,
    UnstableOutput,
    StateBetweenTests,
    SanitizerFindings,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RecordResult {
    pub index: u64,
    pub cpu_us: u64,
    pub memory_kib: u64,
    pub input_bytes: usize,
    pub input: Excerpt,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CounterexampleResult {
    pub input: String,
    pub expected: String,
    pub actual: String,
    /// Whether one of those three is cut.
    pub truncated: bool,
    pub index: u64,
    /// The generator program of that input, with its arguments and the seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub printed_by: Option<String>,
    pub repeats: bool,
    /// No answer could be had, so `expected` is empty.
    #[serde(default)]
    pub lacks_answer: bool,
    /// Only a build with sanitizers fails.
    #[serde(default)]
    pub sanitized: bool,
    pub input_bytes: usize,
    pub shrunk_from_bytes: Option<usize>,
    pub run: CaseResult,
    pub saved: Option<String>,
    /// The input as the generator printed it, where shrinking has edited it.
    pub original_saved: Option<String>,
    /// All that such an edited input is known to satisfy.
    #[serde(default)]
    pub held_to: Vec<String>,
    pub replay: Option<String>,
}

/// What `generate` chose, where it did not simply write a seed's first inputs.
#[derive(Default, Serialize)]
pub struct TestSet {
    pub cases: Vec<WrittenCase>,
    pub killed: Vec<KilledSolution>,
    pub survivors: Vec<Survivor>,
}

#[derive(Serialize)]
pub struct WrittenCase {
    pub name: String,
    pub group: Option<String>,
    pub input_bytes: usize,
}

#[derive(Serialize)]
pub struct KilledSolution {
    pub name: String,
    /// Its first failure in each group that it fails.
    pub kills: Vec<Kill>,
}

#[derive(Serialize)]
pub struct Kill {
    pub case: String,
    pub verdict: Verdict,
}

#[derive(Serialize)]
pub struct Survivor {
    pub name: String,
    #[serde(serialize_with = "in_words")]
    pub reason: Survival,
}

/// Why no case fails a wrong solution. `report` puts it into words.
#[derive(Clone, Debug, PartialEq)]
pub enum Survival {
    Passed {
        inputs: u64,
    },
    /// It fails on an input that has no answer.
    NoAnswer,
    DoesNotRepeat,
    /// Killing all takes so many cases.
    NoRoom {
        needed: usize,
    },
    DoesNotCompile(String),
    /// The problem or the machine failed.
    NotJudged(String),
}

fn in_words<S: Serializer>(survival: &Survival, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(survival)
}

//! What a user should know besides the verdicts. `report` puts it into words.

use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::Verdict;
use super::results::Survival;

/// Inputs are numbered from 1.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum Note {
    RanCold {
        program: String,
        reason: String,
    },
    WarmFailureNotRepeated {
        number: u64,
        verdict: Verdict,
        cold_runs: usize,
    },
    FailedOnlyCold {
        number: u64,
    },
    GeneratorRepeats {
        distinct: u64,
        runs: u64,
    },
    GeneratorIsRandom(String),
    GeneratorIsStuck(String),
    ReferenceFailsWhenLarge(String),
    StoredCaseFails(String),
    StoredCasesPass(u64),
    MostInputsRejected {
        rejected: u64,
        drawn: u64,
        first: String,
    },
    InputsProbablyInvalid(u64),
    ReferenceCrashesSkipped {
        count: u64,
        first: String,
    },
    ReferenceIsTooSlow {
        limit: Duration,
    },
    ReferenceHangs {
        count: u64,
        first: String,
    },
    CheckerNeeded,
    AnsweredByAccepted(String),
    InvalidInputLeftOut {
        call: String,
        cause: String,
    },
    GroupFromDescription(String),
    FewInputs(u64),
    /// A timed search passed after only so many.
    FewRuns {
        runs: u64,
        is_cpython: bool,
    },
    KillNotAsked,
    AnswersInDoubt,
    KillSaved {
        solution: String,
        path: String,
    },
    NotCaught {
        solution: String,
        reason: Survival,
    },
    ShrunkCold,
    ShrinkingStopped(Duration),
    InputNotSaved(String),
    ProgressNotSaved(String),
    UnusedFiles(Vec<String>),
    NoInputValidated,
    AnswersNotTested,
    LimitDerived {
        margin: f64,
        slowest: Duration,
        solution: String,
    },
    NearLimit {
        solution: String,
        percent: u64,
    },
    MarginMissed {
        solution: String,
        slowest: Duration,
        limit: Duration,
        margin: f64,
        must_pass: bool,
    },
    /// Each kind with the shards that had it.
    CpusDiffer(Vec<(String, String)>),
    ToolchainsDiffer {
        language: String,
        kinds: Vec<(String, String)>,
    },
    /// Read back from a stored result, which holds only the words.
    Stored(String),
}

impl Note {
    /// Each once, in order.
    pub fn distinct(notes: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut distinct = Vec::new();
        for note in notes {
            if !distinct.contains(&note) {
                distinct.push(note);
            }
        }
        distinct
    }

    /// Whether it says nothing of the one submission that has it.
    pub fn is_about_problem(&self) -> bool {
        !matches!(
            self,
            Self::WarmFailureNotRepeated { .. }
                | Self::FailedOnlyCold { .. }
                | Self::StoredCaseFails(_)
                | Self::FewRuns { .. }
                | Self::ShrunkCold
                | Self::ShrinkingStopped(_)
        )
    }

    /// If most runs were on an input that had come before.
    pub fn of_repeats(distinct: u64, runs: u64) -> Option<Self> {
        (runs > 1 && distinct <= runs / 2).then_some(Self::GeneratorRepeats { distinct, runs })
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self::Stored(text)
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

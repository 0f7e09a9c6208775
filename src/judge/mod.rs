//! Outcome + expected answer → verdict.

mod compare;
mod conventions;
pub mod diagnosis;
mod hint;
mod identity;
mod input_validation;
mod interaction;
mod jury;
mod panel;
mod sanitized;
mod soundness;
mod stored;
pub mod suite;
mod verdict;

use std::time::Duration;

pub use compare::{Comparison, Mismatch, Spacing, TokenRules};
pub use hint::{Figure, Hint};
pub use input_validation::Objection;
pub use jury::{Jury, Prepared};
pub use panel::Panel;
pub use soundness::AnswerOrigin;
pub use verdict::{Verdict, misconduct};

use crate::problem::SharedExtras;
use crate::run::{Blob, Outcome, Transcript};

/// An input with its expected answer.
#[derive(Clone, Debug, Default)]
pub struct Test {
    pub input: Blob,
    pub answer: Blob,
    pub extras: SharedExtras,
    /// The CPU time of the reference program, if that gave the answer.
    pub reference_time: Duration,
}

impl Test {
    /// With no answer yet.
    pub fn of(input: Blob) -> Self {
        Self { input, ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Ruling {
    pub verdict: Verdict,
    /// Why, in a few words. Empty for AC.
    pub detail: String,
    pub mismatch: Option<Mismatch>,
}

impl Ruling {
    pub const ACCEPTED: Self = Self { verdict: Verdict::AC, detail: String::new(), mismatch: None };

    pub fn new(verdict: Verdict, detail: impl Into<String>) -> Self {
        Self { verdict, detail: detail.into(), mismatch: None }
    }
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub ruling: Ruling,
    pub outcome: Outcome,
    /// See `Panel::transcribe`.
    pub transcript: Option<Box<Transcript>>,
}

impl Judgement {
    pub fn new(ruling: Ruling, outcome: Outcome) -> Self {
        Self { ruling, outcome, transcript: None }
    }

    pub fn passed(&self) -> bool {
        self.ruling.verdict == Verdict::AC
    }
}

/// A generator or reference failed, so there is no test. It is shown as JE.
#[derive(Clone, Debug)]
pub struct Fault {
    pub detail: String,
    pub stderr: String,
    /// The input that the reference failed on.
    pub input: Option<Blob>,
    pub kind: FaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// The reference ran out of time or memory.
    TooHeavy,
    LaxChecker,
    Other,
}

impl Fault {
    pub fn new(detail: String, input: Option<Blob>) -> Self {
        Self { detail, stderr: String::new(), input, kind: FaultKind::Other }
    }
}

/// A test that the submission did not pass.
#[derive(Clone, Debug)]
pub struct Failure {
    pub test: Test,
    pub judgement: Judgement,
}

impl Failure {
    pub fn verdict(&self) -> Verdict {
        self.judgement.ruling.verdict
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}\n{}", self.detail, self.stderr)
    }
}

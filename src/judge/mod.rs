//! One submission on one test → a judgement; and the tests themselves, from a problem's files and programs.

mod compare;
mod consistency;
mod conventions;
mod credit;
mod hashes;
mod identity;
mod input_validation;
mod interaction;
mod made;
mod passes;
mod prepared;
mod programs;
mod results;
mod runners;
mod sanitized;
mod scores;
mod solution;
mod soundness;
mod stored;
mod test;
mod verdict;

pub use compare::{Mismatch, compare};
pub use consistency::{Inconsistency, format_of_tests, look_for_tests};
pub use conventions::JUDGE_MESSAGE;
pub use hashes::unlike_its_hash;
pub use input_validation::{Objection, Spelling, run_validators, validate_input};
pub use interaction::transcribe;
pub use made::print_inputs;
pub use prepared::Prepared;
pub use programs::{OwnProgram, ProblemPrograms, Role};
pub use results::result_of_build;
pub use runners::Runners;
pub use sanitized::sanitizer_place;
pub use solution::Judge;
pub use soundness::{AnswerOrigin, vetted};
pub use stored::{load_case, load_with_input, read_content};
pub use test::{JudgeError, JudgeErrorKind, Loaded, Test};
pub use verdict::limit_or_exit_verdict;

use crate::model::Verdict;
use crate::model::scoring::Credit;
use crate::run::{Outcome, Transcript};

#[derive(Clone, Debug)]
pub struct Ruling {
    pub verdict: Verdict,
    /// Why, in a few words. Empty for AC.
    pub detail: String,
    pub mismatch: Option<Mismatch>,
    pub credit: Option<Credit>,
}

impl Ruling {
    pub const ACCEPTED: Self = Self { verdict: Verdict::AC, detail: String::new(), mismatch: None, credit: None };

    pub fn new(verdict: Verdict, detail: impl Into<String>) -> Self {
        Self { verdict, detail: detail.into(), ..Self::ACCEPTED }
    }
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub ruling: Ruling,
    pub outcome: Outcome,
    /// See `transcribe`.
    pub transcript: Option<Box<Transcript>>,
    /// Why a run with no answer to compare with is WA.
    pub inconsistency: Option<Inconsistency>,
}

impl Judgement {
    pub fn new(failure: Option<Ruling>, outcome: Outcome) -> Self {
        Self { ruling: failure.unwrap_or(Ruling::ACCEPTED), outcome, transcript: None, inconsistency: None }
    }

    /// It passes if the run's output is all that is left to decide.
    fn of_run(outcome: Outcome, solution: &Prepared) -> Self {
        Self::new(limit_or_exit_verdict(&outcome, &solution.program.limits), outcome)
    }

    pub fn passed(&self) -> bool {
        self.ruling.verdict == Verdict::AC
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

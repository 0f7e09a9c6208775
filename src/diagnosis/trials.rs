//! Tries a submission on inputs like one that it failed, and waits for none of them long.

use std::time::Duration;

use super::Diagnosis;
use crate::judge::{Failure, Judge, Judgement, Prepared, Role, Test, run_validators};
use crate::run::{Ending, Timeouts};

/// Slower programs are not tried again.
const SLOWEST_PAIR: Duration = Duration::from_millis(500);
const LEAST_LIMIT: Duration = Duration::from_millis(50);

/// The submission and the reference, each with little more time than it took on the failing input.
pub struct Trials {
    submission: Prepared,
    reference: Option<Prepared>,
}

/// A valid input with its answer, and what the submission made of it.
pub struct Tried {
    pub test: Test,
    pub judgement: Judgement,
}

impl Trials {
    pub fn like(diagnosis: &Diagnosis, failure: &Failure) -> Option<Self> {
        let (programs, used) = (diagnosis.programs, failure.judgement.outcome.usage.cpu);
        let reference_used = failure.test.reference_time;
        if !failure.test.is_compared(programs.problem) || used + reference_used > SLOWEST_PAIR {
            return None;
        }
        let hurried = |mut prepared: Prepared, used: Duration| {
            prepared.program.limits.time = prepared.program.limits.time.min(LEAST_LIMIT + used * 2);
            prepared.program.timeouts = Timeouts::Expected;
            prepared.without_fallback()
        };
        let reference = programs.with_role(Role::Reference).next().map(|own| programs.build_reference(own.source));
        // A stored answer does not tell how long the reference takes.
        let reference_used = if reference_used.is_zero() { SLOWEST_PAIR } else { reference_used };
        Some(Self {
            submission: hurried(programs.build_submission(diagnosis.source).ok()?, used),
            reference: reference.transpose().ok()?.map(|reference| hurried(reference, reference_used)),
        })
    }

    /// Starting a JVM's warm host costs as much as several cold runs.
    pub fn needs_jvm(&self) -> bool {
        self.reference.iter().chain([&self.submission]).any(|program| !program.built.entry.is_empty())
    }

    /// `None` if the input is invalid, or nothing rules on the output.
    pub fn run<'a>(&'a self, judge: &mut Judge<'a>, input: &[u8]) -> Option<Tried> {
        let (mut test, problem) = (Test::of(input.into()), judge.programs.problem);
        if run_validators(judge, std::slice::from_ref(&test)).ok()?[0].is_some() {
            return None;
        }
        match &self.reference {
            Some(reference) if problem.mode.needs_answers() => {
                let outcome = judge.runners.run(reference, &[test.call(problem)]).ok()?.remove(0);
                test.answer = (outcome.ending == Ending::Exited(0)).then_some(outcome.output)?;
            }
            _ => test = judge.answer_one(test).ok()?.ok().filter(|test| test.is_compared(problem))?,
        }
        let judgement = judge.judge_one(&self.submission, &test).ok()?;
        Some(Tried { test, judgement })
    }
}

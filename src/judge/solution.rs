//! Runs a solution on tests and rules on it. Warm or cold, the same code decides.

use std::time::Duration;

use anyhow::Result;

use super::compare::compare;
use super::interaction::Interactor;
use super::{JudgeError, JudgeErrorKind, Judgement, Loaded, Prepared, ProblemPrograms, Role, Ruling, Runners, Test};
use super::{consistency, conventions, passes, sanitized, soundness};
use crate::model::Verdict;
use crate::problem::{Convention, Mode, Reference};
use crate::run::{Blob, Ending, Outcome, Usage};

/// Load from other processes is there even when a run is alone, but it may pass.
const MOST_RETRIES: u32 = 2;

/// Methods that take a batch return results for a non-empty prefix of it.
pub struct Judge<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub runners: Runners<'a>,
}

impl<'a> Judge<'a> {
    /// If `is_warm`, nothing that it finds may be shown before a cold judge agrees.
    pub fn new(programs: &'a ProblemPrograms<'a>, is_warm: bool) -> Self {
        Self { programs, runners: Runners::new(programs, is_warm) }
    }

    pub fn cold(programs: &'a ProblemPrograms<'a>) -> Self {
        Self::new(programs, false)
    }

    /// Fills in each test's answer from the reference.
    pub fn answer(&mut self, tests: Vec<Test>) -> Result<Vec<Loaded>> {
        let programs = self.programs;
        if let Some(Reference::Function(solve)) = programs.problem.reference {
            let answered = |test: Test| match solve(&test.input) {
                Ok(answer) => Ok(Test { answer: answer.into(), ..test }),
                Err(cause) => Err(JudgeError::new(cause.to_string(), Some(test.input))),
            };
            return Ok(tests.into_iter().map(answered).collect());
        }
        if !programs.problem.mode.needs_answers() {
            return Ok(tests.into_iter().map(Ok).collect());
        }
        if programs.problem.reference.is_none() || tests[0].lacks_answer {
            let lacking =
                tests.into_iter().take_while(|test| test.lacks_answer || programs.problem.reference.is_none());
            return Ok(lacking.map(|test| Ok(Test { lacks_answer: true, ..test })).collect());
        }
        self.answer_with(programs.reference()?, tests)
    }

    /// A cold answer in this time, or in less if the problem sets the reference's limit.
    pub fn answer_within(programs: &ProblemPrograms, test: Test, time: Duration) -> Result<Loaded> {
        let reference = programs.reference_within(programs.problem.rules.reference_time.unwrap_or(time).min(time))?;
        Ok(Judge::cold(programs).answer_with(&reference, vec![test])?.remove(0))
    }

    fn answer_with(&mut self, reference: &'a Prepared, tests: Vec<Test>) -> Result<Vec<Loaded>> {
        let programs = self.programs;
        let runs = self.run_solution(reference, &tests)?;
        if !self.runners.is_warm {
            programs.ensure_whole(reference)?;
        }
        if let Some(stray) = soundness::stray_file(programs, &tests[0], &runs[0].outcome)? {
            return Ok(vec![Err(stray)]);
        }
        let answered = |(test, run): (Test, Judgement)| {
            let kind = match run.ruling.verdict {
                Verdict::AC => {
                    let (reference_time, has_cold_answer) = (run.outcome.cost(), !run.outcome.warm);
                    return Ok(Test { reference_time, has_cold_answer, answer: run.outcome.output, ..test });
                }
                Verdict::TLE | Verdict::MLE => JudgeErrorKind::TooHeavy,
                _ => JudgeErrorKind::Reference,
            };
            Err(JudgeError { input: Some(test.input), kind, ..JudgeError::of_run(Role::Reference, reference, &run) })
        };
        Ok(tests.into_iter().zip(runs).map(answered).collect())
    }

    pub fn answer_one(&mut self, test: Test) -> Result<Loaded> {
        Ok(self.answer(vec![test])?.remove(0))
    }

    /// Replaces a warm answer. The reference has ended on this input, so it is not hurried.
    pub fn answer_cold(programs: &ProblemPrograms, test: Test) -> Result<Loaded> {
        if test.has_cold_answer {
            return Ok(Ok(test));
        }
        if test.lacks_answer || !programs.asks_reference() {
            return Judge::cold(programs).answer_one(test);
        }
        Ok(Judge::cold(programs).answer_with(programs.unhurried_reference()?, vec![test])?.remove(0))
    }

    pub fn judge(&mut self, submission: &'a Prepared, tests: &[Test]) -> Result<Vec<Judgement>> {
        let programs = self.programs;
        let runs = self.run_solution(submission, tests)?;
        let mut judgements = self.check_outputs(runs, tests)?;
        if !self.runners.is_warm || !judgements.iter().all(Judgement::passed) {
            programs.ensure_whole(submission)?;
        }
        for (judgement, test) in judgements.iter_mut().zip(tests) {
            // A timeout has been confirmed by its runner.
            if !matches!(judgement.ruling.verdict, Verdict::AC | Verdict::TLE) {
                Judge::cold(programs).retry_if_starved(submission, test, judgement)?;
            }
            if judgement.passed() && !test.is_compared(programs.problem) && !test.awaits_answer {
                consistency::check(self, submission, test, judgement)?;
            }
            sanitized::discount_their_cost(programs, submission, test, judgement)?;
        }
        if judgements[0].passed()
            && let Some(lax) = soundness::lax_interactor(programs, &tests[0])?
        {
            judgements[0].ruling = Ruling::new(Verdict::JE, lax.detail);
        }
        Ok(judgements)
    }

    pub fn judge_one(&mut self, submission: &'a Prepared, test: &Test) -> Result<Judgement> {
        Ok(self.judge(submission, std::slice::from_ref(test))?.remove(0))
    }

    /// What the checkers make of an output that no run gave.
    pub fn judge_output(&mut self, test: &Test, output: Blob) -> Result<Ruling> {
        let (ending, usage) = (Ending::Exited(0), Usage::default());
        let outcome = Outcome { ending, usage, output, stderr: Vec::new(), kept: Vec::new(), warm: false };
        Ok(self.check_output(Judgement::new(None, outcome), test)?.ruling)
    }

    /// Replaces the failure of a run that was short of CPU with what it does alone.
    fn retry_if_starved(&mut self, submission: &'a Prepared, test: &Test, judgement: &mut Judgement) -> Result<()> {
        let (runner, tests) = (self.programs.cold_runner(submission), std::slice::from_ref(test));
        let mut retries = 0;
        while retries < MOST_RETRIES
            && !judgement.passed()
            && let Some(runs) =
                runner.retry_if_starved(judgement.outcome.usage, || self.run_solution(submission, tests))
        {
            *judgement = self.check_output(runs?.remove(0), test)?;
            retries += 1;
        }
        if retries > 0 && !judgement.passed() {
            runner.note_proven_failure();
        }
        Ok(())
    }

    /// A run passes here if its output is all that is left to decide.
    pub(super) fn run_solution(&mut self, solution: &'a Prepared, tests: &[Test]) -> Result<Vec<Judgement>> {
        if let Mode::MultiPass { most_passes, .. } = self.programs.problem.mode {
            return Ok(vec![passes::run(self.programs, solution, &tests[0], most_passes, false)?]);
        }
        if let Some(interactor) = Interactor::of(self.programs)? {
            return interactor.run_some(&mut self.runners, solution, tests);
        }
        let calls: Vec<_> = tests.iter().map(|test| test.call(self.programs.problem)).collect();

        Ok(self
            .runners
            .run(solution, &calls)?
            .into_iter()
            .map(|outcome| Judgement::of_run(outcome, solution))
            .collect())
    }

    pub fn check_output(&mut self, run: Judgement, test: &Test) -> Result<Judgement> {
        Ok(self.check_outputs(vec![run], std::slice::from_ref(test))?.remove(0))
    }

    /// Each outcome's `kept` becomes what a Kattis checker told the judges.
    fn check_outputs(&mut self, mut runs: Vec<Judgement>, tests: &[Test]) -> Result<Vec<Judgement>> {
        let problem = self.programs.problem;
        if matches!(problem.mode, Mode::MultiPass { .. }) {
            return Ok(runs);
        }
        for (run, test) in runs.iter_mut().zip(tests).filter(|(run, test)| run.passed() && !test.lacks_answer) {
            if let Some(comparison) = problem.mode.comparison(test.options(problem)) {
                run.ruling = compare(comparison, &test.answer, &run.outcome.output);
            } else if problem.lacks_checker() && !problem.rules.runs_without_checker {
                run.ruling = Ruling::new(Verdict::JE, "no checker");
            }
        }
        for own in self.programs.with_role(Role::Checker) {
            let checker = self.programs.prepared(own)?;
            let open: Vec<_> =
                runs.iter_mut().zip(tests).filter(|(run, test)| run.passed() && test.is_compared(problem)).collect();
            let calls: Vec<_> =
                open.iter().map(|(run, test)| own.convention.call(problem, test, Some(&run.outcome.output))).collect();
            for ((run, test), outcome) in open.into_iter().zip(self.runners.run_all(checker, &calls)?) {
                let ruling = own.ruling(self.programs, test, &outcome)?;
                let earlier_credit = run.ruling.credit.filter(|_| ruling.verdict == Verdict::AC);
                run.ruling = Ruling { credit: ruling.credit.or(earlier_credit), ..ruling };
                // The answer that it finds fault with is then the submission's own output.
                let blames_answer = own.convention == Convention::Testlib
                    && outcome.ending == Ending::Exited(conventions::TESTLIB_FAILURE);
                if test.lacks_answer && blames_answer {
                    run.ruling = Ruling::new(Verdict::WA, conventions::complaint(checker, &outcome));
                }
                run.outcome.kept = outcome.kept;
            }
        }
        Ok(runs)
    }
}

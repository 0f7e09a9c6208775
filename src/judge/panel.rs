//! One thread's way to run the jury's programs. Warm or cold, the same code rules on them.

use anyhow::{Context, Result};

use super::jury::Role;
use super::verdict::misconduct;
use super::{Fault, FaultKind, Judgement, Jury, Prepared, Ruling, Test, Verdict};
use crate::problem::{Checker, Reference};
use crate::run::{Blob, Call, ColdRunner, Ending, Outcome, Runner, Usage, WarmRunner};

/// Load from other processes is there even when a run is alone, but it may pass.
const MOST_RETRIES: u32 = 2;

/// Methods that take a batch return results for a non-empty prefix of it, as a `Runner` does.
pub struct Panel<'a> {
    pub jury: &'a Jury<'a>,
    warm: bool,
    runners: Vec<(&'a Prepared, Box<dyn Runner + 'a>)>,
}

impl<'a> Panel<'a> {
    pub fn cold(jury: &'a Jury<'a>) -> Self {
        Self { jury, warm: false, runners: Vec::new() }
    }

    /// If `warm`, nothing that it finds may be shown before a cold panel agrees.
    pub fn searching(jury: &'a Jury<'a>, warm: bool) -> Self {
        Self { warm, ..Self::cold(jury) }
    }

    /// Whether a reference or checker, and not just `submission`, has had a part in its rulings.
    pub fn runs_jury_programs(&self, submission: &Prepared) -> bool {
        self.runners.iter().any(|(known, _)| !std::ptr::eq(*known, submission))
    }

    pub fn run(&mut self, prepared: &'a Prepared, calls: &[Call]) -> Result<Vec<Outcome>> {
        let position = match self.runners.iter().position(|(known, _)| std::ptr::eq(*known, prepared)) {
            Some(position) => position,
            None => {
                let cold = self.cold_runner(prepared);
                let host = if self.warm { prepared.host(self.jury.builder)? } else { None };
                self.runners.push((
                    prepared,
                    match host {
                        Some(held) => Box::new(WarmRunner::new(cold, &held.host)),
                        None => Box::new(cold),
                    },
                ));
                self.runners.len() - 1
            }
        };
        self.runners[position].1.run(calls)
    }

    fn cold_runner(&self, prepared: &'a Prepared) -> ColdRunner<'a> {
        ColdRunner { machine: &self.jury.builder.machine, program: &prepared.program }
    }

    pub fn keep_cold(&mut self, prepared: &'a Prepared) {
        self.runners.retain(|(known, _)| !std::ptr::eq(*known, prepared));
        self.runners.push((prepared, Box::new(self.cold_runner(prepared))));
    }

    /// The outcomes of all the calls.
    pub fn run_all(&mut self, prepared: &'a Prepared, calls: &[Call]) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::with_capacity(calls.len());
        while outcomes.len() < calls.len() {
            outcomes.extend(self.run(prepared, &calls[outcomes.len()..])?);
        }
        Ok(outcomes)
    }

    /// Which programs have stopped running warm, and why.
    pub fn take_notices(&mut self) -> Vec<String> {
        let notice = |(prepared, runner): &mut (&Prepared, Box<dyn Runner + 'a>)| {
            Some(format!("{} ran cold, which is slower, because {}", prepared.built.file_name(), runner.take_notice()?))
        };
        self.runners.iter_mut().filter_map(notice).collect()
    }

    /// How a solution is given a test.
    pub fn call(&self, test: &Test) -> Call {
        let mut call = Call::default();
        if let Some(extras) = self.jury.problem.extras_of(test) {
            (call.args, call.files) = (extras.args.clone(), extras.files.clone());
        }
        match &self.jury.problem.input_file {
            _ if self.jury.problem.interactor.is_some() => {}
            Some(name) => call.files.push((name.clone(), test.input.clone())),
            None => call.stdin = test.input.clone(),
        }
        call
    }

    /// Fills in each test's answer from the reference.
    pub fn answer(&mut self, tests: Vec<Test>) -> Result<Vec<Result<Test, Fault>>> {
        let problem = self.jury.problem;
        if let Some(Reference::BuiltIn(solve)) = problem.reference {
            let answered = |test: Test| match solve(&test.input) {
                Ok(answer) => Ok(Test { answer: answer.into(), ..test }),
                Err(cause) => Err(Fault::new(cause.to_string(), Some(test.input))),
            };
            return Ok(tests.into_iter().map(answered).collect());
        }
        // An interactor rules by itself, unless a checker compares its notes with the reference's.
        if problem.interactor.is_some() && !matches!(problem.checker, Checker::Programs(_)) {
            return Ok(tests.into_iter().map(Ok).collect());
        }
        let reference = self.jury.reference()?;
        let runs = self.perform(reference, &tests)?;
        if !self.warm {
            self.jury.ensure_whole(reference)?;
        }
        if let Some(stray) = self.stray_file(reference, &tests[0], &runs[0].1)? {
            return Ok(vec![Err(stray)]);
        }
        let answered = |(test, (ruling, outcome)): (Test, (Option<Ruling>, Outcome))| match ruling {
            None => Ok(Test { answer: outcome.output, reference_time: outcome.usage.cpu, ..test }),
            Some(ruling) => Err(Fault { input: Some(test.input), ..fault("reference", reference, &ruling, &outcome) }),
        };
        Ok(tests.into_iter().zip(runs).map(answered).collect())
    }

    pub fn answer_one(&mut self, test: Test) -> Result<Result<Test, Fault>> {
        self.answer(vec![test])?.pop().context("the reference gave no result")
    }

    /// What a generator prints for each call, as a clean input.
    pub fn generate(&mut self, generator: &'a Prepared, calls: &[Call]) -> Result<Vec<Result<Blob, Fault>>> {
        let clean = |raw: Blob| crate::files::clean_input(raw.to_vec()).into();
        Ok(self.generate_raw(generator, calls)?.into_iter().map(|printed| printed.map(clean)).collect())
    }

    pub fn generate_raw(&mut self, generator: &'a Prepared, calls: &[Call]) -> Result<Vec<Result<Blob, Fault>>> {
        let printed = |(outcome, call): (Outcome, &Call)| match misconduct(&outcome, &generator.program.limits) {
            None => Ok(outcome.output),
            Some(mut ruling) => {
                ruling.detail.extend(call.args.first().map(|seed| format!(", with seed {seed}")));
                Err(Fault { kind: FaultKind::Other, ..fault("generator", generator, &ruling, &outcome) })
            }
        };
        Ok(self.run(generator, calls)?.into_iter().zip(calls).map(printed).collect())
    }

    pub fn judge(&mut self, submission: &'a Prepared, tests: &[Test]) -> Result<Vec<Judgement>> {
        let runs = self.perform(submission, tests)?;
        let mut judgements = self.rule(runs, tests)?;
        if !self.warm || !judgements.iter().all(Judgement::passed) {
            self.jury.ensure_whole(submission)?;
        }
        for (judgement, test) in judgements.iter_mut().zip(tests) {
            // A timeout has been confirmed by its runner.
            if !matches!(judgement.ruling.verdict, Verdict::AC | Verdict::TLE) {
                Panel::cold(self.jury).confirm(submission, test, judgement)?;
            }
        }
        if submission.built.sanitized {
            let plain = |(judgement, test)| self.without_sanitizer_cost(submission, test, judgement);
            judgements = judgements.into_iter().zip(tests).map(plain).collect::<Result<_>>()?;
        }
        if judgements[0].passed() && self.interactor_is_lax(&tests[0])? {
            judgements[0].ruling = Ruling::new(Verdict::JE, self.lax("interactor").detail);
        }
        Ok(judgements)
    }

    /// Replaces the failure of a run that was short of CPU with what it does alone.
    fn confirm(&mut self, submission: &'a Prepared, test: &Test, judgement: &mut Judgement) -> Result<()> {
        let (runner, tests) = (self.cold_runner(submission), std::slice::from_ref(test));
        let mut retries = 0;
        while retries < MOST_RETRIES
            && !judgement.passed()
            && let Some(runs) = runner.retry_if_starved(judgement.outcome.usage, || self.perform(submission, tests))
        {
            *judgement = self.rule(runs?, tests)?.remove(0);
            retries += 1;
        }
        if retries > 0 && !judgement.passed() {
            runner.note_proven_failure();
        }
        Ok(())
    }

    /// What the checkers make of an output that no run gave.
    pub fn judge_output(&mut self, test: &Test, output: Blob) -> Result<Ruling> {
        let (ending, usage) = (Ending::Exited(0), Usage::default());
        let outcome = Outcome { ending, usage, output, stderr: Vec::new(), kept: Blob::default(), warm: false };
        Ok(self.rule(vec![(None, outcome)], std::slice::from_ref(test))?.remove(0).ruling)
    }

    /// Each outcome's `kept` becomes what a Kattis checker told the judges.
    pub(super) fn rule(&mut self, runs: Vec<(Option<Ruling>, Outcome)>, tests: &[Test]) -> Result<Vec<Judgement>> {
        let problem = self.jury.problem;
        let compared = |((ruling, outcome), test): ((Option<Ruling>, Outcome), &Test)| {
            let comparison = match &problem.checker {
                _ if problem.interactor.is_some() => None,
                Checker::BuiltIn(comparison) => Some(*comparison),
                Checker::PerCase => problem.extras_of(test).and_then(|extras| extras.comparison),
                Checker::Programs(_) => None,
                Checker::Missing => return Judgement::new(Ruling::new(Verdict::JE, "no checker"), outcome),
            };
            let ruling = ruling.or_else(|| Some(comparison?.rule(&test.answer, &outcome.output)));
            Judgement::new(ruling.unwrap_or(Ruling::ACCEPTED), outcome)
        };
        let mut judgements: Vec<_> = runs.into_iter().zip(tests).map(compared).collect();
        for member in &self.jury.members {
            let Role::Checker(convention) = member.role else { continue };
            let checker = self.jury.prepared(member)?;
            let open: Vec<_> = judgements.iter_mut().zip(tests).filter(|(judgement, _)| judgement.passed()).collect();
            let calls: Vec<_> = open
                .iter()
                .map(|(judgement, test)| convention.call(problem, test, Some(&judgement.outcome.output)))
                .collect();
            for ((judgement, _), outcome) in open.into_iter().zip(self.run_all(checker, &calls)?) {
                judgement.ruling = convention.ruling(checker, member.role.name(), &outcome);
                judgement.outcome.kept = outcome.kept;
            }
        }
        Ok(judgements)
    }

    pub fn judge_one(&mut self, submission: &'a Prepared, test: &Test) -> Result<Judgement> {
        self.judge(submission, std::slice::from_ref(test))?.pop().context("the submission gave no result")
    }

    /// For a judgement that will be shown with its evidence.
    pub fn judge_for_report(&mut self, submission: &'a Prepared, test: &Test) -> Result<Judgement> {
        let mut judgement = self.judge_one(submission, test)?;
        self.transcribe(submission, test, &mut judgement)?;
        Ok(judgement)
    }

    /// Runs a solution. A ruling means that it failed before its output came into question.
    fn perform(&mut self, solution: &'a Prepared, tests: &[Test]) -> Result<Vec<(Option<Ruling>, Outcome)>> {
        if let Some(interactor) = self.interactor()? {
            return Ok(vec![self.interact(solution, interactor, &tests[0])?]);
        }
        let calls: Vec<_> = tests.iter().map(|test| self.call(test)).collect();
        let outcomes = self.run(solution, &calls)?;
        Ok(outcomes.into_iter().map(|outcome| (misconduct(&outcome, &solution.program.limits), outcome)).collect())
    }
}

fn fault(role: &str, program: &Prepared, ruling: &Ruling, outcome: &Outcome) -> Fault {
    Fault {
        detail: format!("the {role} {} failed: {}", program.built.file_name(), ruling.detail),
        stderr: program.built.restore_names(&outcome.stderr),
        input: None,
        kind: if matches!(ruling.verdict, Verdict::TLE | Verdict::MLE) {
            FaultKind::TooHeavy
        } else {
            FaultKind::Other
        },
    }
}

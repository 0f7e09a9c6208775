//! Searches for inputs that fail known wrong solutions, and are fit to be stored as cases.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use anyhow::Result;

use super::search::Search;
use super::tally::Searched;
use super::{Budget, Finding, GeneratedInputs, Plan};
use crate::judge::{Judge, Prepared, ProblemPrograms, Test};
use crate::language::{BuildError, Source};
use crate::model::results::Survival;
use crate::model::scoring::Score;
use crate::model::{Listener, Note, Shard, Verdict};
use crate::problem::expectations::{ExpectedScore, Labelled, ScoreRange};
use crate::problem::{Problem, Reference};
use crate::run::interrupt;
use crate::util::parallel::lock;

/// A case that a solution is only just too slow for lets it pass on a faster machine.
const TIME_MARGIN: f64 = 1.5;

/// Whether its label says that some case fails it.
pub fn must_fail(labelled: &Labelled, problem: &Problem) -> bool {
    let best = problem.scoring.as_ref().and_then(|scoring| scoring.root.points);
    labelled.expectations.iter().any(|rule| {
        let loses_points = match rule.score {
            Some(ExpectedScore::Within(range)) => {
                rule.cases.is_none() && best.is_some_and(|best| is_above(best, range))
            }
            Some(ExpectedScore::ShortOf(_)) => true,
            None => false,
        };
        loses_points || rule.required.as_ref().is_some_and(|required| !required.contains(&Verdict::AC))
    })
}

pub fn is_above(score: Score, range: ScoreRange) -> bool {
    let (ScoreRange::Exactly(most) | ScoreRange::Between(_, most)) = range;
    score.0 > most.0 && !range.contains(score)
}

/// A solution that some case must fail.
pub struct Target<'a> {
    pub source: &'a Source,
    pub program: &'a Prepared,
    /// The same with `TIME_MARGIN` times as much time.
    pub(super) patient: Prepared,
}

impl<'a> Target<'a> {
    pub fn new(programs: &ProblemPrograms, source: &'a Source, program: &'a Prepared) -> Result<Self, BuildError> {
        let mut patient = programs.build_submission(source)?;
        patient.program.limits.time = program.program.limits.time.mul_f64(TIME_MARGIN);
        Ok(Self { source, program, patient })
    }

    /// What a description's inputs take hints from.
    pub fn code(&self) -> (&Source, &Prepared) {
        (self.source, self.program)
    }
}

pub struct KillSearch<'a> {
    pub answers: &'a LateAnswers<'a>,
    pub budget: Budget,
    pub jobs: usize,
    pub warm: bool,
    pub listener: Listener<'a>,
}

impl KillSearch<'_> {
    /// For each target, a valid input that it failed on, with its answer. It is not shrunk, so it
    /// keeps every rule that a generator keeps.
    pub fn run(&self, inputs: &GeneratedInputs, targets: &[&Target]) -> Result<Vec<Result<Test, Survival>>> {
        let Self { budget, jobs, warm, listener, .. } = *self;
        let plan = &Plan::new(inputs.generator, budget, inputs.seed, 0, Shard::WHOLE)?;
        let programs: Vec<_> = targets.iter().map(|target| &target.patient).collect();
        let searched = Search { inputs, plan, jobs, warm, listener }.run(&programs)?;
        interrupt::check()?;
        searched.into_iter().zip(targets).map(|(searched, target)| self.kill(inputs, searched, target)).collect()
    }

    fn kill(&self, inputs: &GeneratedInputs, searched: Searched, target: &Target) -> Result<Result<Test, Survival>> {
        let too_slow = searched.slowest.filter(|slowest| slowest.usage.cpu > target.program.program.limits.time);
        let test = match (searched.found.map(|found| found.finding), too_slow) {
            (Some(Finding::JudgeError(error)), _) => return Ok(Err(Survival::NotJudged(error.detail))),
            (Some(Finding::Failure(failure)), _) => failure.test,
            (None, Some(slowest)) => slowest.test,
            (None, None) => return Ok(Err(Survival::Passed { inputs: searched.result.runs })),
        };
        if let Some(error) = inputs.objection_to(&test)? {
            return Ok(Err(Survival::NotJudged(error.detail)));
        }
        Ok(self.answers.complete(test)?.ok_or(Survival::NoAnswer))
    }
}

/// Answers for inputs beyond what the reference does in the short time that a search gives it.
pub struct LateAnswers<'a> {
    /// Their reference has the time that it gets for stored cases.
    programs: &'a ProblemPrograms<'a>,
    reference_gave_out: AtomicBool,
    /// The first accepted solution other than the reference, by its name.
    accepted: OnceLock<Option<(String, Prepared)>>,
    note: Mutex<Option<Note>>,
}

impl<'a> LateAnswers<'a> {
    pub fn new(programs: &'a ProblemPrograms<'a>) -> Self {
        Self { programs, reference_gave_out: false.into(), accepted: OnceLock::new(), note: Mutex::default() }
    }

    /// `None` if no answer can be had.
    pub(super) fn complete(&self, test: Test) -> Result<Option<Test>> {
        if !test.lacks_answer {
            return Ok(Some(test));
        }
        let mut judge = Judge::cold(self.programs);
        if !self.reference_gave_out.load(Relaxed) {
            match judge.answer_one(Test { lacks_answer: false, ..test.clone() })? {
                Ok(answered) => return Ok(Some(answered)),
                Err(_) => self.reference_gave_out.store(true, Relaxed),
            }
        }
        let Some((name, accepted)) = self.accepted.get_or_init(|| self.build_accepted()) else { return Ok(None) };
        let run = judge.judge_one(accepted, &test)?;
        if !run.passed() {
            return Ok(None);
        }
        *lock(&self.note) = Some(Note::AnsweredByAccepted(name.clone()));
        Ok(Some(Test { answer: run.outcome.output, lacks_answer: false, ..test }))
    }

    fn build_accepted(&self) -> Option<(String, Prepared)> {
        let problem = self.programs.problem;
        let is_reference =
            |source: &Source| matches!(&problem.reference, Some(Reference::Program(own)) if own.path == source.path);
        let mut accepted =
            problem.expectations.submissions.iter().filter(|one| one.must_pass() && !is_reference(&one.source));
        accepted.find_map(|one| Some((one.name.clone(), self.programs.build_submission(&one.source).ok()?)))
    }

    pub fn note(&self) -> Option<Note> {
        lock(&self.note).clone()
    }
}

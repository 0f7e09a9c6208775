//! Judges one submission: warm for speed, and cold for everything that counts.

use std::ops::Range;

use anyhow::Result;

use super::schedule::Done;
use super::worker::Shared;
use super::{Event, JudgedTest};
use crate::judge::{Judge, JudgeError, Loaded, Prepared, Role, Test};
use crate::model::{Note, Verdict};
use crate::run::interrupt;
use crate::util::parallel::lock;

/// A warm failure that passes this many cold runs is put down to chance.
pub const CONFIRMATIONS: usize = 3;

/// One submission's part in a task.
#[derive(Clone, Copy)]
pub struct Run<'s, 'a, 'p> {
    pub shared: &'s Shared<'a>,
    pub submission: usize,
    pub program: &'p Prepared,
}

impl<'a> Run<'_, 'a, 'a> {
    /// Up to the first failure, which is then settled cold.
    pub fn warm(self, judge: &mut Judge<'a>, first: u64, tests: &[Loaded]) -> Result<Done> {
        let usable = tests.iter().take_while(|test| test.as_ref().err().is_none_or(JudgeError::is_skip));
        let end = first + usable.clone().count() as u64;
        let (positions, tests): (Vec<_>, Vec<_>) =
            (first..).zip(usable).filter_map(|(at, test)| Some((at, test.clone().ok()?))).unzip();
        if tests.is_empty() {
            return self.report(first..end, &[]);
        }
        let Ok(judgements) = judge.judge(self.program, &tests) else {
            self.report(first..positions[0], &[])?;
            return self.cold(positions[0], tests[0].clone(), true);
        };
        let judged = positions.iter().zip(tests).zip(judgements);
        let (mut trials, mut failure) = (Vec::with_capacity(judged.len()), None);
        for ((&position, test), judgement) in judged {
            match self.with_late_answer(JudgedTest { position, test, judgement })? {
                Ok(trial) if trial.judgement.passed() => trials.push(trial),
                other => {
                    failure = Some(other);
                    break;
                }
            }
        }
        let passes = trials.len();
        let mut to_recheck = lock(&self.shared.to_recheck[self.submission]);
        trials.iter().filter(|trial| trial.judgement.outcome.warm).for_each(|trial| to_recheck.consider(trial));
        drop(to_recheck);
        let done = self.report(first..positions.get(passes).copied().unwrap_or(end), &trials)?;
        match failure {
            None => Ok(done),
            Some(Ok(trial)) if trial.judgement.outcome.warm || self.may_be_misjudged(&trial) => self.confirm(trial),
            Some(Ok(trial)) => self.report_one(trial),
            Some(Err(error)) => self.report_error(positions[passes], &error),
        }
    }
}

impl Run<'_, '_, '_> {
    pub fn cold(self, position: u64, test: Test, was_made_warm: bool) -> Result<Done> {
        // A failure that only a late answer shows has had no retry on a busy machine.
        let lacked_answer = test.lacks_answer;
        match self.try_cold(position, test)? {
            Ok(trial)
                if (was_made_warm || lacked_answer && !trial.test.lacks_answer) && self.may_be_misjudged(&trial) =>
            {
                self.confirm(trial)
            }
            Ok(trial) => self.report_one(trial),
            Err(error) => self.report_error(position, &error),
        }
    }

    /// A checker that does not build ends the job. A program that does not start costs one test.
    fn try_cold(self, position: u64, test: Test) -> Result<Result<JudgedTest, JudgeError>> {
        self.shared.programs.prepare_checkers()?;
        let judged = Judge::cold(self.shared.programs).judge_one(self.program, &test);
        interrupt::check()?;
        match judged {
            Ok(judgement) => self.with_late_answer(JudgedTest { position, test, judgement }),
            Err(error) => Ok(Err(error.into())),
        }
    }

    fn with_late_answer(self, mut trial: JudgedTest) -> Result<Result<JudgedTest, JudgeError>> {
        let late = if trial.test.awaits_answer { self.shared.job.answer_late(&trial)? } else { None };
        trial.test.awaits_answer = false;
        match late {
            Some(Ok(test)) if !test.lacks_answer => {
                let judgement = Judge::cold(self.shared.programs).check_output(trial.judgement, &test)?;
                Ok(Ok(JudgedTest { position: trial.position, test, judgement }))
            }
            Some(Err(error)) => Ok(Err(error)),
            _ => Ok(Ok(trial)),
        }
    }

    /// Whether a warm reference or checker had a say in it.
    fn may_be_misjudged(self, trial: &JudgedTest) -> bool {
        let is_about_output = matches!(trial.judgement.ruling.verdict, Verdict::WA | Verdict::PE | Verdict::JE);
        is_about_output
            && self.shared.programs.all.iter().any(|own| matches!(own.role, Role::Reference | Role::Checker))
    }

    fn confirm(self, suspect: JudgedTest) -> Result<Done> {
        let (position, verdict) = (suspect.position, suspect.judgement.ruling.verdict);
        let test = match Judge::answer_cold(self.shared.programs, suspect.test)? {
            Ok(test) => test,
            Err(error) => return self.report_error(position, &error),
        };
        let mut passes = 0;
        loop {
            let trial = match self.try_cold(position, test.clone())? {
                Ok(trial) => trial,
                Err(error) => return self.report_error(position, &error),
            };
            passes += usize::from(trial.judgement.passed());
            if passes == CONFIRMATIONS {
                self.shared.distrust_warm_runs(Some(self.submission), position, verdict)?;
            }
            if passes == CONFIRMATIONS || !trial.judgement.passed() {
                return self.report_one(trial);
            }
        }
    }

    fn report_one(self, trial: JudgedTest) -> Result<Done> {
        self.report(trial.position..trial.position + 1, &[trial])
    }

    fn report(self, positions: Range<u64>, trials: &[JudgedTest]) -> Result<Done> {
        let Self { shared, submission, program } = self;
        let until = positions.end;
        if !positions.is_empty() {
            shared.job.observe(Event::Judged { submission, program, positions, trials })?;
        }
        let stop = trials.iter().find(|trial| shared.job.stops(submission, trial.judgement.ruling.verdict));
        Ok(Done::Ran { until, stopped_at: stop.map(|trial| trial.position) })
    }

    pub fn report_error(self, position: u64, error: &JudgeError) -> Result<Done> {
        if error.is_skip() {
            return self.report(position..position + 1, &[]);
        }
        let Self { shared, submission, .. } = self;
        shared.job.observe(Event::NotJudged { submission, position, error })?;
        let stopped_at = shared.job.stops(submission, Verdict::JE).then_some(position);
        Ok(Done::Ran { until: position + 1, stopped_at })
    }

    pub fn finish(self, mut stopped_at: Option<u64>) -> Result<Done> {
        let Self { shared, submission, program } = self;
        let records = std::mem::take(&mut *lock(&shared.to_recheck[submission]));
        for record in records.into_holders() {
            if stopped_at.is_some() {
                break;
            }
            let judgement = Judge::cold(shared.programs).judge_one(program, &record.test)?;
            let trial = JudgedTest { position: record.position, test: record.test, judgement };
            if !trial.judgement.passed() {
                let note = Note::FailedOnlyCold { number: shared.job.number_of(trial.position) };
                shared.job.observe(Event::Note { submission: Some(submission), note })?;
                stopped_at = Some(trial.position);
            }
            shared.job.observe(Event::Rechecked { submission, trial: &trial })?;
        }
        shared.job.observe(Event::Finished { submission, program, stopped_at }).map(|()| Done::Nothing)
    }
}

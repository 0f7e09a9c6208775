//! Judges submissions on stored cases, on all cores, with few builds open at a time.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use anyhow::Result;

use super::diagnosis::{self, Diagnosis, Effort, Symptom};
use super::{Failure, Fault, Jury, Panel, Prepared, Test, Verdict};
use crate::language::{Source, Unusable};
use crate::parallel::{self, lock};
use crate::problem::{Case, Content};
use crate::report::{CaseReport, SubmissionReport};
use crate::run::interrupt::{self, Interrupted};

/// Cases are kept in memory between submissions while they fit in this together.
const KEPT_CASE_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub struct Entrant {
    pub name: String,
    pub source: Source,
    /// The positions of the cases to run.
    pub cases: Vec<usize>,
}

/// Entrants are named by their position.
pub enum Event<'e> {
    Judged(&'e CaseReport),
    Finished(usize, SubmissionReport),
    /// What an interrupt left of a submission.
    CutShort(usize, SubmissionReport),
    Unusable(usize, anyhow::Error),
}

pub struct Suite<'a> {
    pub jury: &'a Jury<'a>,
    pub cases: &'a [Case],
    pub entrants: &'a [Entrant],
    pub jobs: usize,
    /// Starts no more of a submission's cases after one has failed.
    pub fail_fast: bool,
    pub diagnosis: Option<Effort>,
}

struct Sitting {
    position: usize,
    submission: Prepared,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    reports: Vec<(usize, CaseReport)>,
    settled: usize,
    first_failure: Option<usize>,
    /// The earliest case that the submission itself failed, for the diagnosis.
    to_explain: Option<Failure>,
}

#[derive(Default)]
struct Queue {
    ready: VecDeque<(Arc<Sitting>, usize)>,
    open: Vec<Arc<Sitting>>,
    next_entrant: usize,
    building: usize,
    failed: bool,
}

enum Task {
    Build(usize),
    Judge(Arc<Sitting>, usize),
}

struct Session<'s> {
    suite: &'s Suite<'s>,
    observe: &'s (dyn Fn(Event) -> Result<()> + Sync),
    queue: Mutex<Queue>,
    changed: Condvar,
    kept: Vec<Mutex<Option<Result<Test, Fault>>>>,
}

impl Suite<'_> {
    pub fn run(&self, observe: &(dyn Fn(Event) -> Result<()> + Sync)) -> Result<()> {
        let kept = self.cases.iter().map(|_| Mutex::default()).collect();
        let session = Session { suite: self, observe, queue: Mutex::default(), changed: Condvar::new(), kept };
        let result: Result<()> = parallel::on_threads(self.jobs, || session.work()).into_iter().collect();
        if result.as_ref().is_err_and(|error| error.is::<Interrupted>()) {
            for sitting in &lock(&session.queue).open {
                observe(Event::CutShort(sitting.position, session.report(sitting)))?;
            }
        }
        result
    }
}

impl Session<'_> {
    fn work(&self) -> Result<()> {
        while let Some(task) = self.next_task() {
            let is_build = matches!(task, Task::Build(_));
            let result = match task {
                Task::Build(position) => self.build(position),
                Task::Judge(sitting, case) => self.judge(&sitting, case),
            };
            let mut queue = lock(&self.queue);
            queue.building -= usize::from(is_build);
            queue.failed |= result.is_err();
            self.changed.notify_all();
            result?;
        }
        Ok(())
    }

    fn next_task(&self) -> Option<Task> {
        let mut queue = lock(&self.queue);
        while !queue.failed {
            if let Some((sitting, case)) = queue.ready.pop_front() {
                return Some(Task::Judge(sitting, case));
            } else if queue.next_entrant < self.suite.entrants.len() {
                queue.next_entrant += 1;
                queue.building += 1;
                return Some(Task::Build(queue.next_entrant - 1));
            } else if queue.building == 0 {
                break;
            }
            queue = self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn build(&self, position: usize) -> Result<()> {
        let entrant = &self.suite.entrants[position];
        let submission = match self.suite.jury.admit(&entrant.source) {
            Ok(submission) => submission,
            Err(error) if error.is::<Unusable>() => return (self.observe)(Event::Unusable(position, error)),
            Err(error) => {
                interrupt::check()?;
                let mut report = SubmissionReport::unbuilt(&entrant.name, &error);
                if let Some(effort) = self.suite.diagnosis {
                    report.hints = diagnosis::of_build_error(self.suite.jury, &entrant.source, &error, effort);
                    interrupt::check()?;
                }
                return (self.observe)(Event::Finished(position, report));
            }
        };
        let sitting = Arc::new(Sitting { position, submission, progress: Mutex::default() });
        if entrant.cases.is_empty() {
            return self.finish(&sitting);
        }
        let mut queue = lock(&self.queue);
        queue.ready.extend(entrant.cases.iter().map(|&case| (sitting.clone(), case)));
        queue.open.push(sitting);
        Ok(())
    }

    fn judge(&self, sitting: &Arc<Sitting>, case: usize) -> Result<()> {
        let skipped =
            self.suite.fail_fast && lock(&sitting.progress).first_failure.is_some_and(|failure| failure < case);
        let (report, failure) = if skipped { None } else { Some(self.judge_case(&sitting.submission, case)?) }.unzip();
        if let Some(report) = &report {
            (self.observe)(Event::Judged(report))?;
        }
        let mut progress = lock(&sitting.progress);
        if report.as_ref().is_some_and(|report| report.verdict != Verdict::AC) {
            progress.first_failure = Some(progress.first_failure.unwrap_or(case).min(case));
        }
        if let Some(failure) = failure.flatten().filter(|_| progress.first_failure == Some(case)) {
            progress.to_explain = Some(failure);
        }
        progress.reports.extend(report.map(|report| (case, report)));
        progress.settled += 1;
        let is_last = progress.settled == self.suite.entrants[sitting.position].cases.len();
        drop(progress);
        if is_last { self.finish(sitting) } else { Ok(()) }
    }

    fn judge_case(&self, submission: &Prepared, case: usize) -> Result<(CaseReport, Option<Failure>)> {
        let name = &self.suite.cases[case].name;
        let test = match self.load(case)? {
            Ok(test) => test,
            Err(fault) => return Ok((CaseReport::of_fault(name, &fault), None)),
        };
        // A checker that does not build stops everything; a program that does not start, only itself.
        self.suite.jury.prepare_checkers()?;
        match Panel::cold(self.suite.jury).judge_for_report(submission, &test) {
            Ok(judgement) => {
                let report = CaseReport::new(name, &test, &judgement, &submission.built);
                Ok((report, (!judgement.passed()).then_some(Failure { test, judgement })))
            }
            Err(error) => {
                interrupt::check()?;
                Ok((CaseReport::of_fault(name, &Fault::new(format!("{error:#}"), None)), None))
            }
        }
    }

    fn load(&self, position: usize) -> Result<Result<Test, Fault>> {
        let Suite { jury, cases, entrants, .. } = self.suite;
        let mut kept = lock(&self.kept[position]);
        if let Some(loaded) = &*kept {
            return Ok(loaded.clone());
        }
        let case = &cases[position];
        let loaded = Panel::cold(jury).load(case)?;
        let is_small =
            loaded.as_ref().is_ok_and(|test| test.input.len() + test.answer.len() <= KEPT_CASE_BYTES / cases.len());
        let was_computed = case.answer.is_none() || matches!(case.input, Content::Printed(_));
        if entrants.len() > 1 && (is_small || was_computed) {
            *kept = Some(loaded.clone());
        }
        Ok(loaded)
    }

    fn finish(&self, sitting: &Arc<Sitting>) -> Result<()> {
        let mut report = self.report(sitting);
        if let Some(effort) = self.suite.diagnosis.filter(|_| report.verdict != Verdict::JE) {
            let failure = lock(&sitting.progress).to_explain.take();
            let source = &self.suite.entrants[sitting.position].source;
            let diagnosis = Diagnosis { jury: self.suite.jury, source, submission: &sitting.submission, effort };
            report.hints = diagnosis.hints(failure.as_ref().map_or(Symptom::Passed(None), Symptom::Failed));
            // An interrupt may have cost it a hint.
            interrupt::check()?;
        }
        lock(&self.queue).open.retain(|open| !Arc::ptr_eq(open, sitting));
        (self.observe)(Event::Finished(sitting.position, report))
    }

    fn report(&self, sitting: &Sitting) -> SubmissionReport {
        let mut progress = lock(&sitting.progress);
        // Later cases that were already under way would make the report depend on timing.
        let last = progress.first_failure.filter(|_| self.suite.fail_fast).unwrap_or(usize::MAX);
        progress.reports.retain(|(case, _)| *case <= last);
        progress.reports.sort_by_key(|(case, _)| *case);
        let cases = progress.reports.iter().map(|(_, report)| report.clone()).collect();
        SubmissionReport::new(&self.suite.entrants[sitting.position].name, &sitting.submission, cases)
    }
}

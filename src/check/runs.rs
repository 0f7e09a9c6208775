//! Runs the labelled solutions input by input, so that each input is made once and soon dropped.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use super::REFERENCE;
use super::inputs::{Inputs, Inspection, Loaded};
use crate::judge::{Fault, Jury, Panel, Prepared, Ruling, Test, Verdict};
use crate::parallel::{self, lock};
use crate::problem::claims::{Bound, Labelled};
use crate::report::{CaseReport, Progress};
use crate::run::interrupt;
use crate::units::show_time;

pub struct Candidate<'a> {
    pub labelled: &'a Labelled,
    pub prepared: Prepared,
    /// The same program with more time, to measure how much it needs.
    patient: Option<Prepared>,
    /// By the input's position.
    runs: Mutex<BTreeMap<usize, Run>>,
}

#[derive(Clone)]
pub struct Run {
    pub report: CaseReport,
    /// It would have settled the label even with the longer time limit.
    pub is_decisive: bool,
    /// The expected messages that the checker gave.
    pub messages: Vec<String>,
}

impl Run {
    pub fn timed_out(&self) -> bool {
        self.is_decisive && self.report.verdict == Verdict::TLE
    }
}

impl<'a> Candidate<'a> {
    pub fn new(labelled: &'a Labelled, prepared: Prepared) -> Self {
        Self { labelled, prepared, patient: None, runs: Mutex::default() }
    }

    pub fn limit(&self) -> Duration {
        self.prepared.program.limits.time
    }

    pub fn set_limit(&mut self, limit: Duration) {
        self.prepared.program.limits.time = limit;
    }

    /// Lets a solution that must be too slow run on to the margin that it must be too slow by.
    pub fn allow_margin(&mut self, jury: &Jury) -> Result<()> {
        let is_upper = self.labelled.expectations.iter().any(|expectation| expectation.bound == Some(Bound::Upper));
        if let Some(timing) = jury.problem.claims.timing.as_ref().filter(|timing| is_upper && timing.upper_margin > 1.0)
        {
            let mut patient = jury.admit(&self.labelled.source)?;
            patient.program.limits.time = self.limit().mul_f64(timing.upper_margin);
            patient.program.expect_timeouts();
            self.patient = Some(patient);
        }
        Ok(())
    }

    /// Unless `all`, it ends with the first decisive run: what ran later depends on timing.
    pub fn runs(&self, all: bool) -> Vec<(usize, Run)> {
        let runs = lock(&self.runs);
        let last = runs.iter().find(|(_, run)| run.is_decisive && !all).map_or(usize::MAX, |(&last, _)| last);
        runs.range(..=last).map(|(&position, run)| (position, run.clone())).collect()
    }

    fn needs(&self, inputs: &Inputs, position: usize) -> bool {
        let (problem, runs) = (inputs.jury.problem, lock(&self.runs));
        let is_own_answer = self.labelled.label == REFERENCE
            && problem.interactor.is_none()
            && problem.cases.get(position).is_none_or(|case| case.answer.is_none());
        let is_settled = || runs.range(..position).any(|(_, run)| run.is_decisive);
        !is_own_answer && !runs.contains_key(&position) && (problem.claims.cover_every_case || !is_settled())
    }

    fn judge(&self, inputs: &Inputs, position: usize, test: &Test) -> Result<()> {
        let name = &inputs.names[position];
        let has_timed_out = lock(&self.runs).values().any(Run::timed_out);
        let patient = self.patient.as_ref().filter(|_| !has_timed_out);
        let run = match Panel::cold(inputs.jury).judge_one(patient.unwrap_or(&self.prepared), test) {
            Ok(mut judgement) => {
                let is_decisive = self.labelled.is_settled_by(judgement.ruling.verdict);
                if patient.is_some()
                    && judgement.outcome.usage.cpu > self.limit()
                    && judgement.ruling.verdict != Verdict::JE
                {
                    judgement.ruling =
                        Ruling::new(Verdict::TLE, format!("used more than {} of CPU time", show_time(self.limit())));
                }
                let expected = self.labelled.expectations.iter().filter_map(|expectation| expectation.message.clone());
                let messages = expected.filter(|message| judgement.outcome.kept.contains_str(message)).collect();
                Run { report: CaseReport::new(name, test, &judgement, &self.prepared.built), is_decisive, messages }
            }
            Err(error) => {
                interrupt::check()?;
                let report = CaseReport::of_fault(name, &Fault::new(format!("{error:#}"), None));
                Run { report, is_decisive: true, messages: Vec::new() }
            }
        };
        lock(&self.runs).insert(position, run);
        Ok(())
    }
}

pub struct Trials<'a> {
    pub inputs: &'a Inputs<'a>,
    pub jobs: usize,
}

/// An input, held from its first task to its last.
#[derive(Default)]
struct Slot {
    loaded: Option<Loaded>,
    tasks_left: usize,
}

impl Trials<'_> {
    /// Makes the `wanted` runs that are still missing. With `inspect`, also validates each input.
    pub fn run(
        &self,
        candidates: &[Candidate],
        inspect: bool,
        wanted: impl Fn(&Labelled, &str) -> bool,
    ) -> Result<Vec<Inspection>> {
        let (inputs, mut tasks, mut slots) = (self.inputs, Vec::new(), Vec::new());
        for (position, name) in inputs.names.iter().enumerate() {
            let before = tasks.len();
            tasks.extend(inspect.then_some((position, None)));
            let judged = candidates.iter().filter(|candidate| wanted(candidate.labelled, name));
            tasks.extend(judged.map(|candidate| (position, Some(candidate))));
            slots.push(Mutex::new(Slot { loaded: None, tasks_left: tasks.len() - before }));
        }
        let progress = Progress::counting("runs", tasks.len() as u64);
        let inspections = parallel::map(&tasks, self.jobs, |&(position, candidate)| {
            progress.advance(1);
            let is_needed = candidate.is_none_or(|candidate| candidate.needs(inputs, position));
            let mut slot = lock(&slots[position]);
            if is_needed && slot.loaded.is_none() {
                slot.loaded = Some(inputs.load(position)?);
            }
            slot.tasks_left -= 1;
            let loaded = if slot.tasks_left == 0 { slot.loaded.take() } else { slot.loaded.clone() };
            drop(slot);
            match (candidate, loaded.filter(|_| is_needed)) {
                (None, Some(loaded)) => inputs.inspect(position, &loaded).map(Some),
                (Some(candidate), Some(Loaded { test: Ok(test), .. })) => {
                    candidate.judge(inputs, position, &test).map(|()| None)
                }
                _ => Ok(None),
            }
        })?;
        Ok(inspections.into_iter().flatten().collect())
    }
}

//! Runs the labelled solutions on the inputs of a check.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use super::inputs::{CheckInputs, Inspection};
use crate::engine::{Engine, Event, Job, JobSize, JudgedTest, Submission};
use crate::judge::{JUDGE_MESSAGE, Judge, Loaded, Prepared, ProblemPrograms, Ruling};
use crate::model::results::CaseResult;
use crate::model::units::show_time;
use crate::model::{Label, Listener, Progress, Stage, Verdict};
use crate::problem::expectations::{Bound, Expectation, Labelled};
use crate::run::Timeouts;
use crate::util::parallel::lock;

pub struct Solution<'a> {
    pub labelled: &'a Labelled,
    pub prepared: Prepared,
    /// The same program with more time, to measure how much it needs.
    patient: Option<Prepared>,
    /// The rules that it must be too slow for, until it times out on one of their cases.
    open_margins: Mutex<Vec<Expectation>>,
    /// By the input's position.
    runs: Mutex<BTreeMap<usize, SolutionRun>>,
}

#[derive(Clone)]
pub struct SolutionRun {
    pub position: usize,
    pub case: CaseResult,
    /// It would have settled the label even with the longer time limit.
    pub is_decisive: bool,
    /// The expected messages that the checker gave.
    pub messages: Vec<String>,
}

impl SolutionRun {
    pub fn timed_out(&self) -> bool {
        self.is_decisive && self.case.verdict == Verdict::TLE
    }
}

impl<'a> Solution<'a> {
    pub fn new(labelled: &'a Labelled, prepared: Prepared) -> Self {
        let too_slow = labelled.expectations.iter().filter(|rule| rule.bound == Some(Bound::Upper));
        Self {
            labelled,
            prepared,
            patient: None,
            open_margins: Mutex::new(too_slow.cloned().collect()),
            runs: Mutex::default(),
        }
    }

    pub fn limit(&self) -> Duration {
        self.prepared.program.limits.time
    }

    pub fn set_limit(&mut self, limit: Duration) {
        self.prepared.program.limits.time = limit;
    }

    /// Lets a solution that must be too slow run on to the margin that it must be too slow by.
    pub fn allow_margin(&mut self, programs: &ProblemPrograms) -> Result<()> {
        let margin = programs.problem.expectations.timing.as_ref().map_or(1.0, |timing| timing.upper_margin);
        if margin > 1.0 && !lock(&self.open_margins).is_empty() {
            let mut patient = programs.build_submission(&self.labelled.source)?;
            patient.program.limits.time = self.limit().mul_f64(margin);
            patient.program.timeouts = Timeouts::Expected;
            self.patient = Some(patient);
        }
        Ok(())
    }

    /// Those that were needed, given the ones before them. What else ran depends on timing.
    pub fn runs(&self, inputs: &CheckInputs) -> Vec<SolutionRun> {
        let (mut needed, mut so_far) = (Vec::new(), RunsSoFar::default());
        for run in lock(&self.runs).values() {
            if self.needs(inputs, run.position, &so_far) {
                so_far.add(run);
                needed.push(run.clone());
            }
        }
        needed
    }

    /// Whether a run can still say something of the label or the score.
    fn needs(&self, inputs: &CheckInputs, position: usize, earlier: &RunsSoFar) -> bool {
        let is_open = inputs.programs.problem.expectations.cover_every_case || !earlier.is_settled;
        (is_open && self.labelled.claims_verdicts()) || inputs.needs.counts(position, &earlier.failures)
    }

    fn is_missing(&self, inputs: &CheckInputs, position: usize) -> bool {
        let (runs, mut earlier) = (lock(&self.runs), RunsSoFar::default());
        // Without scores, the engine's stop rule sees to the rest.
        if inputs.programs.problem.scoring.is_some() {
            runs.range(..position).for_each(|(_, run)| earlier.add(run));
        }
        !runs.contains_key(&position) && self.needs(inputs, position, &earlier)
    }

    fn record(&self, inputs: &CheckInputs, program: &Prepared, JudgedTest { position, test, judgement }: &JudgedTest) {
        let mut judgement = judgement.clone();
        let is_decisive = self.labelled.is_settled_by(judgement.ruling.verdict);
        let was_patient = program.program.limits.time > self.limit();
        if was_patient && judgement.outcome.usage.cpu > self.limit() && judgement.ruling.verdict != Verdict::JE {
            judgement.ruling =
                Ruling::new(Verdict::TLE, format!("used more than {} of CPU time", show_time(self.limit())));
        }
        let expected = self.labelled.expectations.iter().filter_map(|expectation| expectation.message.clone());
        let said = judgement.outcome.kept_file(JUDGE_MESSAGE);
        let messages: Vec<_> = expected.filter(|message| said.is_some_and(|said| said.contains_str(message))).collect();
        for &position in [*position as usize].iter().chain(inputs.needs.twins(*position as usize)) {
            let name = &inputs.names[position];
            let case = judgement.result(name, test, program);
            let run = SolutionRun { position, case, is_decisive, messages: messages.clone() };
            if run.timed_out() {
                lock(&self.open_margins).retain(|rule| !rule.covers(name));
            }
            lock(&self.runs).entry(position).or_insert(run);
        }
    }
}

#[derive(Default)]
struct RunsSoFar {
    is_settled: bool,
    /// The positions of those that earned nothing.
    failures: Vec<usize>,
}

impl RunsSoFar {
    fn add(&mut self, run: &SolutionRun) {
        self.is_settled |= run.is_decisive;
        if run.case.verdict != Verdict::AC && run.case.credit.is_none() {
            self.failures.push(run.position);
        }
    }
}

/// What one round of runs is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Only the runs that bound the time limit from below.
    Timing,
    /// Every run that is still missing, and each input's validation.
    Everything,
}

struct CheckJob<'a> {
    inputs: &'a CheckInputs<'a>,
    solutions: &'a [Solution<'a>],
    purpose: Purpose,
    inspections: Mutex<BTreeMap<usize, Inspection>>,
    listener: Listener<'a>,
}

pub fn run(
    inputs: &CheckInputs,
    solutions: &[Solution],
    purpose: Purpose,
    jobs: usize,
    listener: Listener,
) -> Result<Vec<Inspection>> {
    let count = inputs.names.len() as u64;
    listener(Progress::Began(Stage::Cases(count)));
    let job = CheckJob { inputs, solutions, purpose, inspections: Mutex::default(), listener };
    let size = JobSize { loads_all: purpose == Purpose::Everything, ..JobSize::new(solutions.len(), 0..count) };
    Engine::cold(inputs.programs, jobs).run(&job, size)?;
    Ok(std::mem::take(&mut *lock(&job.inspections)).into_values().collect())
}

impl Job for CheckJob<'_> {
    fn load(&self, _: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>> {
        let position = positions.start as usize;
        let (test, inspection) = self.inputs.load(position, self.purpose == Purpose::Everything)?;
        lock(&self.inspections).insert(position, inspection);
        (self.listener)(Progress::Advanced(1));
        Ok(vec![test])
    }

    fn submission(&self, number: usize) -> Submission<'_> {
        let solution = &self.solutions[number];
        // Where a timeout stops the solution, an earlier case that starts after it must get the same time.
        let may_hurry = self.inputs.programs.problem.expectations.cover_every_case;
        match &solution.patient {
            Some(patient) if !may_hurry || !lock(&solution.open_margins).is_empty() => Submission::Ready(patient),
            _ => Submission::Ready(&solution.prepared),
        }
    }

    fn wants(&self, submission: usize, position: u64) -> bool {
        let (problem, solution, position) =
            (self.inputs.programs.problem, &self.solutions[submission], position as usize);
        let is_own_answer = solution.labelled.label == Label::Reference
            && problem.mode.is_batch()
            && problem.cases.get(position).is_none_or(|case| case.answer.is_none());
        !is_own_answer
            && (self.purpose == Purpose::Everything
                || solution.labelled.bounds(Bound::Lower, &self.inputs.names[position]))
            && solution.is_missing(self.inputs, position)
            && lock(&self.inspections).get(&position).is_none_or(|inspection| inspection.is_usable)
    }

    fn stops(&self, submission: usize, verdict: Verdict) -> bool {
        let problem = self.inputs.programs.problem;
        !problem.expectations.cover_every_case
            && problem.scoring.is_none()
            && self.solutions[submission].labelled.is_settled_by(verdict)
    }

    fn observe(&self, event: Event) -> Result<()> {
        let name = |position: u64| &self.inputs.names[position as usize];
        match event {
            Event::Judged { submission, program, trials, .. } => {
                trials.iter().for_each(|trial| self.solutions[submission].record(self.inputs, program, trial));
            }
            Event::NotJudged { submission, position, error } => {
                let (case, position) = (error.result(name(position)), position as usize);
                let run = SolutionRun { position, case, is_decisive: true, messages: Vec::new() };
                lock(&self.solutions[submission].runs).insert(position, run);
            }
            _ => {}
        }
        Ok(())
    }
}

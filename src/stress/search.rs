//! Tries a submission on generated inputs, up to its earliest failure.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;

use super::coverage::{Counts, Coverage, MOST_DISTINCT, fingerprint};
use super::described::Order;
use super::{Counterexample, Finding, GeneratedInputs, Plan, Stress};
use crate::engine::{Engine, Event, Job, JobSize, JudgedTest, Record, Records, Submission};
use crate::judge::{Failure, Judge, Loaded, Prepared};
use crate::model::results::{Excerpt, InputSize, RecordResult, StressResult};
use crate::model::{Note, Progress, Shard};
use crate::problem::Problem;
use crate::run::interrupt;
use crate::util::parallel::lock;

/// A shard hands on its distinct inputs if there are no more than this.
const MOST_FINGERPRINTS: usize = 50_000;
/// Of the inputs that had no answer, the first are kept for the sanitizers.
const MOST_UNANSWERED: usize = 200;
const MOST_UNANSWERED_BYTES: usize = 24 << 20;

/// Its positions count the inputs of its shard.
struct SearchJob<'a> {
    stress: &'a Stress<'a>,
    inputs: &'a GeneratedInputs<'a>,
    order: Order<'a>,
    submission: &'a Prepared,
    tally: Mutex<SearchState>,
}

#[derive(Default)]
pub struct SearchState {
    pub coverage: Coverage,
    /// From cold runs only.
    records: Records,
    pub found: Option<(u64, Finding)>,
    pub unanswered: Vec<Record>,
    notes: Vec<Note>,
}

/// Carries on from where `tally` has come, up to the input `until` or for this `time`.
pub fn run(
    stress: &Stress,
    inputs: &GeneratedInputs,
    order: Order,
    submission: &Prepared,
    tally: SearchState,
    until: Option<u64>,
    time: Option<Duration>,
) -> Result<SearchState> {
    let positions = tally.coverage.next..stress.plan.shard.share_of(until.unwrap_or(u64::MAX / 2));
    let job = SearchJob { stress, inputs, order, submission, tally: tally.into() };
    let engine = Engine { programs: stress.programs, jobs: stress.jobs, warm: stress.warm };
    interrupt::tolerated(engine.run(&job, JobSize { time, ..JobSize::new(1, positions) }))?;
    Ok(std::mem::take(&mut *lock(&job.tally)))
}

impl Job for SearchJob<'_> {
    fn load(&self, judge: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>> {
        let indices: Vec<_> = positions.map(|position| self.stress.plan.shard.item(position)).collect();
        self.inputs.tests(judge, &indices, self.order)
    }

    fn submission(&self, _: usize) -> Submission<'_> {
        Submission::Ready(self.submission)
    }

    fn number_of(&self, position: u64) -> u64 {
        self.stress.plan.shard.item(position) + 1
    }

    fn observe(&self, event: Event) -> Result<()> {
        match event {
            Event::Judged { trials: [trial], .. } | Event::Rechecked { submission: 0, trial }
                if !trial.judgement.passed() =>
            {
                let failure = Failure { test: trial.test.clone(), judgement: trial.judgement.clone() };
                lock(&self.tally).find(trial.position, Finding::Failure(failure));
            }
            Event::Judged { positions, trials, .. } => self.count(positions, trials),
            Event::Rechecked { trial, .. } => lock(&self.tally).records.consider(trial),
            Event::NotJudged { position, error, .. } => {
                lock(&self.tally).find(position, Finding::JudgeError(error.clone()))
            }
            Event::Note(note) => {
                let notes = &mut lock(&self.tally).notes;
                notes.extend((!notes.contains(&note)).then_some(note));
            }
            _ => {}
        }
        Ok(())
    }
}

impl SearchJob<'_> {
    fn count(&self, positions: Range<u64>, passes: &[JudgedTest]) {
        let problem = self.stress.programs.problem;
        let may_repeat = passes.iter().filter(|_| self.inputs.may_repeat(self.order));
        let fingerprints = may_repeat.map(|pass| (fingerprint(&pass.test.input), pass.position)).collect();
        let counts = Counts::of(problem, &positions, passes);
        (self.stress.listener)(Progress::Advanced(positions.end - positions.start));
        self.inputs.observe(passes);

        let tally = &mut *lock(&self.tally);
        tally.coverage.see(fingerprints);
        tally.coverage.add(positions, counts);
        for pass in passes {
            if !pass.judgement.outcome.warm {
                tally.records.consider(pass);
            }
            if !pass.test.is_compared(problem) {
                tally.keep_unanswered(pass);
            }
        }
    }
}

impl SearchState {
    pub fn starting_at(position: u64) -> Self {
        let mut tally = Self::default();
        tally.coverage.next = position;
        tally
    }

    fn find(&mut self, position: u64, finding: Finding) {
        if self.found.as_ref().is_none_or(|&(earlier, _)| position < earlier) {
            self.found = Some((position, finding));
        }
    }

    /// A longer input takes the place of the shortest once there are enough.
    fn keep_unanswered(&mut self, pass: &JudgedTest) {
        let length = |record: &Record| record.test.input.len();
        let record =
            || Record { position: pass.position, test: pass.test.clone(), usage: pass.judgement.outcome.usage };
        let is_full = self.unanswered.len() == MOST_UNANSWERED;
        if is_full && pass.test.input.len() <= length(&self.unanswered[MOST_UNANSWERED / 2]) {
            return;
        }
        if self.unanswered.iter().map(length).sum::<usize>() < MOST_UNANSWERED_BYTES {
            self.unanswered.push(record());
            // The shorter half stays as it is, for the faults that show on short inputs.
            self.unanswered.sort_by_key(length);
            if is_full {
                self.unanswered.remove(MOST_UNANSWERED / 2);
            }
        }
    }

    /// Fills in what the search has covered.
    pub fn conclude(
        self,
        problem: &Problem,
        plan: &Plan,
        may_repeat: bool,
        result: &mut StressResult,
    ) -> Option<Counterexample> {
        let Self { coverage: Coverage { next, counts, seen, .. }, records, found, notes, .. } = self;
        let shard = plan.shard;
        let end = found.as_ref().map_or(next, |&(position, _)| position);
        let failure = found.as_ref().and_then(|(_, finding)| finding.failure());
        // Only a rerun of an earlier input fails behind `next`.
        result.runs = counts.runs.min(end - shard.share_of(plan.from)) + u64::from(failure.is_some());
        result.compared = result
            .runs
            .min(counts.compared + u64::from(failure.is_some_and(|failure| failure.test.is_compared(problem))));
        result.skipped = counts.skipped;
        let distinct = seen.values().filter(|&&position| position < end).count() as u64 + u64::from(failure.is_some());
        result.distinct = if may_repeat { distinct.min(result.runs) } else { result.runs };
        result.distinct_is_floor = seen.len() >= MOST_DISTINCT;
        if shard.count > 1 && seen.len() <= MOST_FINGERPRINTS {
            result.fingerprints = seen.into_iter().map(|(hash, position)| (shard.item(position), hash)).collect();
            result.fingerprints.sort();
        }
        result.next = shard.item(next.min(end));
        result.compared_up_to = counts.longest_compared.map(|input| size_of(problem, &input));
        result.tried_up_to = counts.longest.map(|input| size_of(problem, &input));
        result.slowest = records.slowest.map(|record| result_of(record, shard));
        result.largest = records.most_memory.map(|record| result_of(record, shard));
        result.notes.extend(notes);
        found.map(|(position, finding)| Counterexample::new(shard.item(position), finding))
    }
}

fn size_of(problem: &Problem, input: &[u8]) -> InputSize {
    let parsed = problem.inputs.format.as_ref().and_then(|format| format.read(input).ok());
    InputSize {
        bytes: input.len() as u64,
        start: String::from_utf8_lossy(InputSize::start_of(input)).into(),
        greatest: parsed.and_then(|parsed| parsed.greatest_size()),
    }
}

fn result_of(Record { position, test, usage }: Record, shard: Shard) -> RecordResult {
    RecordResult {
        index: shard.item(position),
        cpu_us: usage.cpu.as_micros() as u64,
        memory_kib: usage.memory / 1024,
        input_bytes: test.input.len(),
        input: Excerpt::new(&test.input, None),
    }
}

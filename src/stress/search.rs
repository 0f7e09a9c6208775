//! Tries a submission on generated inputs, up to its earliest failure.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;

use super::{Counterexample, Finding, GeneratedInputs, Stress};
use crate::engine::{Engine, Event, Job, JobSize, JudgedTest, Record, Records, Submission};
use crate::judge::{Failure, Judge, Loaded, Prepared};
use crate::model::results::{Excerpt, RecordResult, StressResult};
use crate::model::{Note, Progress, Shard, Stage};
use crate::run::interrupt;
use crate::util::parallel::lock;

/// Distinct inputs are counted up to here, in about 20 MB.
const MOST_DISTINCT: usize = 900_000;
/// A shard hands on its distinct inputs if there are no more than this.
const MOST_FINGERPRINTS: usize = 50_000;

/// Its positions count the inputs of its shard.
struct SearchJob<'a> {
    stress: &'a Stress<'a>,
    inputs: &'a GeneratedInputs<'a>,
    submission: &'a Prepared,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    passed: u64,
    /// Every position before this one has passed, and so have the ranges `ahead`.
    next: u64,
    ahead: BTreeMap<u64, u64>,
    /// Of each input's hash, the earliest position.
    seen: HashMap<u64, u64>,
    /// From cold runs only.
    records: Records,
    found: Option<(u64, Finding)>,
    notes: Vec<Note>,
}

pub fn run(
    stress: &Stress,
    inputs: &GeneratedInputs,
    submission: &Prepared,
    result: &mut StressResult,
) -> Result<Option<Counterexample>> {
    let (plan, shard, began) = (stress.plan, stress.plan.shard, Instant::now());
    let positions = shard.share_of(plan.from)..shard.share_of(plan.until.unwrap_or(u64::MAX / 2));
    let count = positions.end.saturating_sub(positions.start);
    (stress.listener)(Progress::Began(plan.time.map_or(Stage::Inputs(count), Stage::InputsFor)));
    let job =
        SearchJob { stress, inputs, submission, tally: Tally { next: positions.start, ..Tally::default() }.into() };
    let engine = Engine { programs: stress.programs, jobs: stress.jobs, warm: stress.warm };
    interrupt::tolerated(engine.run(&job, JobSize { time: plan.time, ..JobSize::new(1, positions.clone()) }))?;
    let Tally { passed, next, seen, records, found, notes, .. } = std::mem::take(&mut *lock(&job.tally));

    // Inputs past a failure are left out, since how many of them ran is down to timing.
    let end = found.as_ref().map_or(u64::MAX, |&(position, _)| position);
    let failed = u64::from(matches!(found, Some((_, Finding::Failure(_)))));
    result.runs = passed.min(end - positions.start) + failed;
    result.distinct = match plan.possible_inputs {
        Some(_) => result.runs,
        None => result.runs.min(seen.values().filter(|&&position| position < end).count() as u64 + failed),
    };
    result.distinct_is_floor = seen.len() >= MOST_DISTINCT;
    if shard.count > 1 && seen.len() <= MOST_FINGERPRINTS {
        result.fingerprints = seen.into_iter().map(|(hash, position)| (shard.item(position), hash)).collect();
        result.fingerprints.sort();
    }
    result.next = shard.item(next.min(end));
    result.elapsed_ms = began.elapsed().as_millis() as u64;
    result.slowest = records.slowest.map(|record| result_of(record, shard));
    result.largest = records.most_memory.map(|record| result_of(record, shard));
    result.notes = [notes, inputs.notes()].concat();
    // Of a run in parts, `merge` says it.
    if shard == Shard::WHOLE && plan.from == 0 && !interrupt::raised() && !result.distinct_is_floor {
        result.notes.extend(inputs.note_of_repeats(result.distinct, result.runs));
    }
    Ok(found.map(|(position, finding)| Counterexample::new(shard.item(position), finding)))
}

impl Job for SearchJob<'_> {
    fn load(&self, judge: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>> {
        let indices: Vec<_> = positions.map(|position| self.stress.plan.shard.item(position)).collect();
        self.inputs.tests(judge, &indices)
    }

    fn submission(&self, _: usize) -> Submission<'_> {
        Submission::Ready(self.submission)
    }

    fn number_of(&self, position: u64) -> u64 {
        self.stress.plan.shard.item(position) + 1
    }

    fn observe(&self, event: Event) -> Result<()> {
        match event {
            Event::Judged { trials, .. } => self.count(trials),
            Event::Rechecked { submission: 0, trial } => lock(&self.tally).consider(trial),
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
    fn count(&self, trials: &[JudgedTest]) {
        let passes = trials.iter().filter(|trial| trial.judgement.passed());
        let may_repeat = passes.clone().filter(|_| self.stress.plan.possible_inputs.is_none());
        let hashes: Vec<_> = may_repeat.map(|trial| (fingerprint(&trial.test.input), trial.position)).collect();
        let passes = passes.count() as u64;
        (self.stress.listener)(Progress::Advanced(passes));

        let tally = &mut *lock(&self.tally);
        trials
            .iter()
            .filter(|trial| !trial.judgement.outcome.warm || !trial.judgement.passed())
            .for_each(|trial| tally.consider(trial));
        for (hash, position) in hashes.into_iter().take(MOST_DISTINCT.saturating_sub(tally.seen.len())) {
            tally.seen.entry(hash).and_modify(|earliest| *earliest = position.min(*earliest)).or_insert(position);
        }
        if passes > 0 {
            tally.passed += passes;
            tally.ahead.insert(trials[0].position, trials[0].position + passes);
        }
        while let Some(end) = tally.ahead.remove(&tally.next) {
            tally.next = end;
        }
    }
}

impl Tally {
    fn consider(&mut self, trial: &JudgedTest) {
        if trial.judgement.passed() {
            self.records.consider(trial);
        } else {
            let failure = Failure { test: trial.test.clone(), judgement: trial.judgement.clone() };
            self.find(trial.position, Finding::Failure(failure));
        }
    }

    fn find(&mut self, position: u64, finding: Finding) {
        if self.found.as_ref().is_none_or(|&(earlier, _)| position < earlier) {
            self.found = Some((position, finding));
        }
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

/// The same on every machine, and short enough for any JSON reader to hold exactly.
pub(super) fn fingerprint(input: &[u8]) -> u64 {
    blake3::hash(input).as_bytes()[..6].iter().fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

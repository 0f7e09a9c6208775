//! What a search learns of one submission.

use std::ops::Range;

use super::coverage::{Counts, Coverage, SeenInputs};
use super::{Counterexample, Finding, GeneratedInputs, Plan};
use crate::engine::{JudgedTest, Record, Records};
use crate::model::results::{Excerpt, InputSize, RecordResult, StressResult};
use crate::model::{Note, Shard};
use crate::problem::Problem;

/// Of the inputs that had no answer, the first are kept for the sanitizers.
const MOST_UNANSWERED: usize = 200;
const MOST_UNANSWERED_BYTES: usize = 12 << 20;

#[derive(Default)]
pub struct SearchTally {
    pub coverage: Coverage,
    /// From cold runs only.
    pub records: Records,
    pub found: Option<(u64, Finding)>,
    unanswered: Vec<Record>,
    notes: Vec<Note>,
    /// How many inputs there are, if they come from a description's listing.
    listed: Option<u64>,
}

/// A finished search of one submission.
pub struct Searched {
    /// It holds only what was planned and covered.
    pub result: StressResult,
    /// As it was generated.
    pub found: Option<Counterexample>,
    /// In order of length.
    pub unanswered: Vec<Record>,
    pub slowest: Option<Record>,
}

impl SearchTally {
    pub fn starting_at(position: u64) -> Self {
        let mut tally = Self::default();
        tally.coverage.next = position;
        tally
    }

    pub fn of_listing(size: u64, position: u64) -> Self {
        Self { listed: Some(size), ..Self::starting_at(position) }
    }

    pub fn add(&mut self, problem: &Problem, positions: Range<u64>, counts: Counts, passes: &[JudgedTest]) {
        self.coverage.add(positions, counts);
        for pass in passes {
            if !pass.judgement.outcome.warm {
                self.records.consider(pass);
            }
            if !pass.test.is_compared(problem) {
                self.keep_unanswered(pass);
            }
        }
    }

    pub fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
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

    pub fn conclude(self, inputs: &GeneratedInputs, plan: &Plan, seen: &SeenInputs) -> Searched {
        let Self { coverage, records, found, unanswered, notes, listed } = self;
        let (problem, shard, counts) = (inputs.programs.problem, plan.shard, &coverage.counts);
        let end = found.as_ref().map_or(coverage.next, |&(position, _)| position);
        let failure = found.as_ref().and_then(|(_, finding)| finding.failure());
        let failed = u64::from(failure.is_some());
        // Only a rerun of an earlier input fails behind `next`.
        let runs = counts.runs.min(end - shard.share_of(plan.from)) + failed;
        let was_compared = failure.is_some_and(|failure| failure.test.is_compared(problem));
        let mut result = StressResult {
            until: plan.until.or(listed),
            possible_inputs: plan.size.or(listed),
            runs,
            distinct: runs,
            compared: runs.min(counts.compared + u64::from(was_compared)),
            skipped: counts.skipped,
            next: shard.item(coverage.next.min(end)),
            compared_up_to: counts.longest_compared.as_ref().map(|input| size_of(problem, input)),
            tried_up_to: counts.longest.as_ref().map(|input| size_of(problem, input)),
            slowest: records.slowest.clone().map(|record| result_of(record, shard)),
            largest: records.most_memory.map(|record| result_of(record, shard)),
            notes,
            ..plan.empty_result()
        };
        if inputs.may_repeat() && listed.is_none() {
            let was_run = |position| position < end && !coverage.has_passed_over(position);
            result.distinct = runs.min(seen.count(was_run) + failed);
            result.distinct_is_floor = seen.is_full() || coverage.has_wide_gaps();
            if shard.count > 1 {
                result.fingerprints = seen.listed(was_run, shard);
            }
        }
        let found = found.map(|(position, finding)| Counterexample::new(shard.item(position), finding));
        Searched { result, found, unanswered, slowest: records.slowest }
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

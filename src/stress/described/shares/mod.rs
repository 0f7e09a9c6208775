//! Spends a budget of time by measured cost: each kind of input gets its share, however quick or slow it is.

mod spending;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub(super) use spending::MEDIUM_LEVELS;

use super::finds::{Finds, LARGEST_CASE};
use crate::engine::JudgedTest;
use crate::format::Format;
use crate::judge::{Loaded, ProblemPrograms};
use crate::model::InputKind;
use crate::problem::Content;
use crate::run::Blob;
use crate::util::files;
use crate::util::parallel::lock;
use spending::{SHARES, Spending, is_large};

const BATCH_TIME: Duration = Duration::from_millis(10);
const MOST_CASES: usize = 50;

pub(super) struct TimeShares {
    spending: Mutex<Spending>,
}

impl TimeShares {
    pub fn new(programs: &ProblemPrograms, format: &Format) -> Self {
        let read = |content: &Content| match content {
            Content::File(path) if !files::is_special(path) => files::read(path, LARGEST_CASE).ok(),
            Content::Held(bytes) => Some(bytes.to_vec()),
            _ => None,
        };
        let stored = programs.problem.cases.iter().take(MOST_CASES).filter_map(|case| read(&case.input));
        let cases = stored.filter_map(|input| format.normalize(&files::clean_input(input)).ok());
        let cases = cases.filter(|input| format.is_within_ranges(input)).map(Blob::from).collect();
        Self { spending: Spending { finds: Finds::new(cases), ..Spending::default() }.into() }
    }

    /// The kind on offer that is furthest behind, with at most `most` of its turns.
    pub fn take_turns(
        &self,
        most: u64,
        threads: usize,
        is_offered: impl Fn(InputKind) -> bool,
    ) -> (InputKind, Range<u64>) {
        let spending = &mut *lock(&self.spending);
        let at = spending.furthest_behind(threads, is_offered);
        if is_large(SHARES[at].0) {
            spending.large_since = Some(Instant::now());
        }
        let cost = &mut spending.kinds[at];
        let count = (BATCH_TIME.div_duration_f64(cost.each()) as u64).min(cost.settled).clamp(1, most);
        cost.turns += count;
        cost.pending += 1;
        (SHARES[at].0, cost.turns - count..cost.turns)
    }

    /// Another turn, if an input with this fingerprint has come before.
    pub fn turn_in_place_of(&self, kind: InputKind, fingerprint: u64) -> Option<u64> {
        let spending = &mut *lock(&self.spending);
        if spending.tried.insert(fingerprint) {
            return None;
        }
        let cost = spending.of_kind(kind)?;
        cost.turns += 1;
        Some(cost.turns - 1)
    }

    /// The slowest input so far, or now and then the one that took the most memory.
    pub fn heaviest(&self, turn: u64) -> Option<Blob> {
        let records = &lock(&self.spending).heaviest;
        let record = if turn % 4 == 3 { &records.most_memory } else { &records.slowest };
        Some(record.as_ref()?.test.input.clone())
    }

    pub fn find_to_vary(&self, turn: u64) -> Option<Blob> {
        lock(&self.spending).finds.pick(turn as usize)
    }

    pub fn charge_loading(&self, kind: InputKind, tests: &[Loaded], time: Duration, probing: Duration) {
        let spending = &mut *lock(&self.spending);
        spending.probing += if is_large(kind) { probing } else { Duration::ZERO };
        let to_run = tests.iter().flatten().count() as u64;
        spending.runs += tests.len() as u64 - to_run;
        spending.skipped += tests.len() as u64 - to_run;
        if spending.skips_most() {
            tests.iter().flatten().for_each(|test| spending.finds.keep(&test.input));
        } else {
            tests.iter().flatten().for_each(|test| spending.finds.consider(test));
        }
        let Some(cost) = spending.of_kind(kind) else { return };
        cost.pending = (cost.pending + to_run).saturating_sub(1);
        cost.settled += tests.len() as u64 - to_run;
        cost.spent += time;
    }

    pub fn charge_late_answer(&self, kind: InputKind, test: &Loaded, time: Duration) {
        if let Some(cost) = lock(&self.spending).of_kind(kind) {
            cost.spent += time;
            // Its run will not be observed.
            cost.pending = cost.pending.saturating_sub(test.is_err().into());
            cost.settled += u64::from(test.is_err());
        }
    }

    /// Some of the inputs under way will never be run. They get another turn, since one may be the only maximum.
    pub fn forget_pending(&self) {
        let spending = &mut *lock(&self.spending);
        for cost in spending.kinds.iter_mut().filter(|cost| cost.pending > 0) {
            (cost.pending, cost.turns) = (0, cost.turns.min(cost.settled));
        }
        spending.tried.clear();
    }

    pub fn charge_runs(&self, trials: &[JudgedTest]) {
        let spending = &mut *lock(&self.spending);
        for trial in trials {
            let (cpu, kind) = (trial.judgement.outcome.cost(), trial.test.kind);
            let Some(cost) = spending.of_kind(kind) else { continue };
            cost.pending = cost.pending.saturating_sub(1);
            cost.settled += 1;
            cost.spent += cpu;
            cost.longest = cost.longest.max(cpu + trial.test.reference_time);
            spending.runs += 1;
            spending.run_time += cpu + trial.test.reference_time;
            if is_large(kind) {
                spending.heaviest.consider(trial);
            }
        }
    }
}

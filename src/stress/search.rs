//! What the workers of a search share. They take inputs in order and finish everything before
//! the earliest failure, so the result does not depend on how many there are.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::records::Records;
use super::worker::Worker;
use super::{Finding, Stress, repetition_note};
use crate::judge::Test;
use crate::parallel::{self, lock};
use crate::run::interrupt;

/// Distinct inputs are counted up to here, in about 20 MB.
const MOST_DISTINCT: usize = 900_000;
/// A shard hands on its distinct inputs if there are no more than this.
const MOST_FINGERPRINTS: usize = 50_000;

#[derive(Default)]
pub struct Summary {
    pub runs: u64,
    pub distinct: u64,
    /// There may be more distinct inputs than were counted.
    pub distinct_is_floor: bool,
    /// A shard's distinct inputs, each as its first index and a hash.
    pub fingerprints: Vec<(u64, u64)>,
    pub elapsed: Duration,
    /// From cold runs only.
    pub records: Records,
    /// Every input of the shard before this one has passed.
    pub next_index: u64,
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(super) struct Results {
    found: Option<(u64, Finding)>,
    /// Of each input's hash, the earliest position.
    seen: std::collections::HashMap<u64, u64>,
    pub records: Records,
    notes: Vec<String>,
}

pub(super) struct Search<'a> {
    pub stress: &'a Stress<'a>,
    advance: &'a (dyn Fn(u64) + Sync),
    began: Instant,
    /// Positions count this shard's inputs.
    start: u64,
    next: AtomicU64,
    /// Lowered to a failure's position.
    end: AtomicU64,
    passed: AtomicU64,
    pub warm: AtomicBool,
    abandoned: AtomicBool,
    results: Mutex<Results>,
}

impl<'a> Search<'a> {
    pub fn new(stress: &'a Stress<'a>, advance: &'a (dyn Fn(u64) + Sync)) -> Self {
        let plan = stress.plan;
        let start = plan.shard.share_of(plan.from);
        Self {
            stress,
            advance,
            began: Instant::now(),
            start,
            next: start.into(),
            end: plan.shard.share_of(plan.until.unwrap_or(u64::MAX / 2)).max(start).into(),
            passed: 0.into(),
            warm: plan.warm.into(),
            abandoned: false.into(),
            results: Mutex::default(),
        }
    }

    /// The finding comes with the index of its input.
    pub fn run(self) -> Result<(Summary, Option<(u64, Finding)>)> {
        let ends = parallel::on_threads(self.stress.plan.jobs, || {
            let mut worker = Worker::new(&self);
            let result = worker.run();
            self.abandoned.fetch_or(result.is_err(), Relaxed);
            (worker.unfinished(), result)
        });
        let end = self.end.load(Relaxed);
        let reached =
            ends.iter().filter_map(|(unfinished, _)| *unfinished).fold(self.next.load(Relaxed).min(end), u64::min);
        ends.into_iter().try_for_each(|(_, result)| interrupt::tolerated(result))?;
        let Self { stress, start, .. } = self;
        let Results { found, seen, records, mut notes } =
            self.results.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Inputs past a failure are left out, since how many of them ran is down to timing.
        let failed_run = u64::from(matches!(found, Some((_, Finding::Failure(_)))));
        let runs = self.passed.into_inner().min(end - start) + failed_run;
        let distinct = match stress.inputs.space_size() {
            Some(_) => runs,
            None => (seen.values().filter(|&&position| position < end).count() as u64 + failed_run).min(runs),
        };
        let distinct_is_floor = seen.len() >= MOST_DISTINCT;
        notes.extend(repetition_note(stress.inputs.jury.problem, distinct, runs).filter(|_| !distinct_is_floor));
        notes.extend(stress.inputs.notes());
        let shard = stress.plan.shard;
        let handed_on = seen.iter().filter(|_| shard.count > 1 && seen.len() <= MOST_FINGERPRINTS);
        let mut fingerprints: Vec<_> = handed_on.map(|(&hash, &position)| (shard.item(position), hash)).collect();
        fingerprints.sort();
        let summary = Summary {
            fingerprints,
            runs,
            distinct,
            distinct_is_floor,
            records,
            notes,
            elapsed: self.began.elapsed(),
            next_index: stress.plan.shard.item(reached),
        };
        Ok((summary, found.map(|(position, finding)| (stress.plan.shard.item(position), finding))))
    }

    pub fn results(&self) -> MutexGuard<'_, Results> {
        lock(&self.results)
    }

    pub fn claim(&self, count: u64) -> Range<u64> {
        let start = self.next.fetch_add(count, Relaxed);
        start..start + count
    }

    /// The part of `claimed` that is still worth trying.
    pub fn still_wanted(&self, claimed: &Range<u64>) -> Range<u64> {
        let is_late = self.stress.plan.time.is_some_and(|budget| self.began.elapsed() >= budget);
        let gives_up = self.abandoned.load(Relaxed) || (is_late && claimed.start > self.start && !self.has_found());
        claimed.start..if gives_up { claimed.start } else { claimed.end.min(self.end.load(Relaxed)) }
    }

    pub fn has_found(&self) -> bool {
        self.results().found.is_some()
    }

    pub fn count_passes(&self, first: u64, tests: &[Test]) {
        self.passed.fetch_add(tests.len() as u64, Relaxed);
        if self.stress.inputs.space_size().is_none() {
            let hashes: Vec<_> = tests.iter().map(|test| fingerprint(&test.input)).collect();
            let seen = &mut self.results().seen;
            for (hash, position) in hashes.into_iter().zip(first..).take(MOST_DISTINCT.saturating_sub(seen.len())) {
                seen.entry(hash).and_modify(|earliest| *earliest = position.min(*earliest)).or_insert(position);
            }
        }
        (self.advance)(tests.len() as u64);
    }

    pub fn report(&self, position: u64, finding: Finding) {
        let mut results = self.results();
        if position < self.end.fetch_min(position, Relaxed) {
            results.found = Some((position, finding));
        }
    }

    pub fn note(&self, notes: impl IntoIterator<Item = String>) {
        let known = &mut self.results().notes;
        let old: HashSet<_> = known.iter().cloned().collect();
        known.extend(notes.into_iter().filter(|note| !old.contains(note)));
    }
}

/// The same on every machine, and short enough for any JSON reader to hold exactly.
fn fingerprint(input: &[u8]) -> u64 {
    blake3::hash(input).as_bytes()[..6].iter().fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

//! Counts what a search has covered, up to its earliest failure and whatever order the runs end in.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Mutex;

use crate::engine::JudgedTest;
use crate::judge::Loaded;
use crate::model::Shard;
use crate::model::results::InputSize;
use crate::problem::Problem;
use crate::run::Blob;
use crate::util::parallel::lock;

/// Distinct inputs are counted up to here, in about 20 MB.
const MOST_DISTINCT: usize = 900_000;
/// A shard hands on its distinct inputs if there are no more than this.
const MOST_FINGERPRINTS: usize = 50_000;

#[derive(Default)]
pub struct Coverage {
    /// Every position before this one has passed, was skipped or lies in a gap.
    pub next: u64,
    pub counts: Counts,
    /// Stretches past `next`, by their starts, each with its end.
    ahead: BTreeMap<u64, (u64, Counts)>,
    /// What the submission did not run on for lack of time: ends by their starts.
    gaps: BTreeMap<u64, u64>,
}

/// Of each input's hash, the earliest position. All the submissions of a search share it.
#[derive(Default)]
pub struct SeenInputs(Mutex<HashMap<u64, u64>>);

#[derive(Default)]
pub struct Counts {
    pub runs: u64,
    pub compared: u64,
    pub skipped: u64,
    pub longest_compared: Option<Blob>,
    pub longest: Option<Blob>,
}

impl Counts {
    pub fn of(problem: &Problem, positions: &Range<u64>, passes: &[JudgedTest]) -> Self {
        let inputs = |only_compared: bool| {
            passes.iter().map(|pass| &pass.test).filter(move |test| !only_compared || test.is_compared(problem))
        };
        let longest = |only_compared| longest(inputs(only_compared).map(|test| &test.input));
        Self {
            runs: passes.len() as u64,
            compared: inputs(true).count() as u64,
            skipped: positions.end - positions.start - passes.len() as u64,
            longest_compared: longest(true),
            longest: longest(false),
        }
    }

    fn add(&mut self, later: Self) {
        self.runs += later.runs;
        self.compared += later.compared;
        self.skipped += later.skipped;
        self.longest_compared = longest(self.longest_compared.iter().chain(&later.longest_compared));
        self.longest = longest(self.longest.iter().chain(&later.longest));
    }
}

/// Among equals, the one with the greatest first number.
fn longest<'a>(inputs: impl Iterator<Item = &'a Blob>) -> Option<Blob> {
    inputs.max_by_key(|&input| (input.len(), InputSize::start_of(input))).cloned()
}

impl Coverage {
    pub fn add(&mut self, positions: Range<u64>, counts: Counts) {
        self.ahead.insert(positions.start, (positions.end, counts));
        while let Some((end, counts)) = self.ahead.remove(&self.next) {
            self.counts.add(counts);
            self.next = end;
        }
    }

    pub fn pass_over(&mut self, positions: Range<u64>) {
        self.gaps.insert(positions.start, positions.end);
        self.add(positions, Counts::default());
    }

    pub fn pass_over_to(&mut self, position: u64) {
        if self.next < position {
            self.pass_over(self.next..position);
        }
    }

    /// Also counts what lies past an input that time ran out on, where no order is promised.
    pub fn close_gaps(&mut self) {
        while let Some((&start, _)) = self.ahead.range(self.next..).next() {
            self.pass_over_to(start);
        }
    }

    pub fn has_passed_over(&self, position: u64) -> bool {
        self.gaps.range(..=position).next_back().is_some_and(|(_, &end)| position < end)
    }

    /// More than the few inputs that are under way when time runs out.
    pub fn has_wide_gaps(&self) -> bool {
        self.gaps.iter().map(|(start, end)| end - start).sum::<u64>() > self.counts.runs / 20
    }
}

impl SeenInputs {
    /// `tests` start at the position `first`.
    pub fn add(&self, first: u64, tests: &[Loaded]) {
        let inputs = (first..).zip(tests).filter_map(|(position, test)| Some((position, &test.as_ref().ok()?.input)));
        let hashes: Vec<_> = inputs.map(|(position, input)| (fingerprint(input), position)).collect();
        let seen = &mut *lock(&self.0);
        for (hash, position) in hashes.into_iter().take(MOST_DISTINCT.saturating_sub(seen.len())) {
            seen.entry(hash).and_modify(|earliest| *earliest = position.min(*earliest)).or_insert(position);
        }
    }

    pub fn is_full(&self) -> bool {
        lock(&self.0).len() >= MOST_DISTINCT
    }

    pub fn count(&self, was_run: impl Fn(u64) -> bool) -> u64 {
        lock(&self.0).values().filter(|&&position| was_run(position)).count() as u64
    }

    /// Each as its index and its hash. None if there are too many.
    pub fn listed(&self, was_run: impl Fn(u64) -> bool, shard: Shard) -> Vec<(u64, u64)> {
        let seen = lock(&self.0);
        let run = seen.iter().filter(|&(_, &position)| was_run(position)).take(MOST_FINGERPRINTS + 1);
        let mut listed: Vec<_> = run.map(|(&hash, &position)| (shard.item(position), hash)).collect();
        listed.sort();
        if listed.len() > MOST_FINGERPRINTS { Vec::new() } else { listed }
    }
}

/// The same on every machine, and short enough for any JSON reader to hold exactly.
pub fn fingerprint(input: &[u8]) -> u64 {
    blake3::hash(input).as_bytes()[..6].iter().fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

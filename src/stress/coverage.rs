//! Counts what a search has covered, up to its earliest failure and whatever order the runs end in.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::engine::JudgedTest;
use crate::model::results::InputSize;
use crate::problem::Problem;
use crate::run::Blob;

/// Distinct inputs are counted up to here, in about 20 MB.
pub const MOST_DISTINCT: usize = 900_000;

#[derive(Default)]
pub struct Coverage {
    /// Every position before this one has passed or was skipped.
    pub next: u64,
    pub counts: Counts,
    /// Stretches past `next`, by their starts, each with its end.
    ahead: BTreeMap<u64, (u64, Counts)>,
    /// Of each input's hash, the earliest position.
    pub seen: HashMap<u64, u64>,
}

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

    /// Also counts what lies past an input that time ran out on, where no order is promised.
    pub fn close_gaps(&mut self) {
        for (end, counts) in std::mem::take(&mut self.ahead).into_values() {
            self.counts.add(counts);
            self.next = end;
        }
    }

    pub fn see(&mut self, fingerprints: Vec<(u64, u64)>) {
        for (hash, position) in fingerprints.into_iter().take(MOST_DISTINCT.saturating_sub(self.seen.len())) {
            self.seen.entry(hash).and_modify(|earliest| *earliest = position.min(*earliest)).or_insert(position);
        }
    }
}

/// The same on every machine, and short enough for any JSON reader to hold exactly.
pub fn fingerprint(input: &[u8]) -> u64 {
    blake3::hash(input).as_bytes()[..6].iter().fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

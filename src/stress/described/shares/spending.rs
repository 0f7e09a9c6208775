//! What each kind of input has cost so far, and the rules for which comes next.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use crate::engine::Records;
use crate::model::InputKind::{
    self, Climb, Corner, Large, LargeCorner, Medium, NearCase, Small, Threshold, Tiny, Varied, Wide, Worst,
};
use crate::stress::described::finds::Finds;
use crate::stress::described::varied::VARIED_TURNS;

/// Each kind with its parts of the time, and how many inputs come before its first. Most bugs show
/// on the first few small inputs, and should not wait behind a large one.
pub(super) const SHARES: [(InputKind, u32, u64); 12] = [
    (Tiny, 8, 0),
    (Small, 14, 0),
    (Wide, 14, 12),
    (NearCase, 10, 12),
    (Corner, 60, 12),
    (Threshold, 6, 50),
    (Medium, 14, 30),
    (Varied, 100, 1),
    (LargeCorner, 10, 200),
    (Large, 14, 200),
    (Worst, 20, 200),
    (Climb, 4, 200),
];
/// A program that is slow to start does not wait for those counts longer than this.
const LONGEST_HEAD_START: Duration = Duration::from_millis(700);
/// One large input may take the rest of the budget, so each medium level comes first, unless that takes this long.
const LONGEST_WAIT_OF_LARGE: Duration = Duration::from_millis(1500);
/// It still waits for so many short ones. Programs that are slow on those would take several budgets on it.
const FEWEST_BEFORE_LARGE: u64 = 8;
/// Programs that take this long on average begin with the varied ones.
pub(super) const SLOW_RUN: Duration = Duration::from_millis(300);
/// A step of the climb costs as much as an attack, and promises less than the first few.
pub(super) const ATTACKS_BEFORE_CLIMB: u64 = 6;
pub const MEDIUM_LEVELS: RangeInclusive<u32> = 7..=13;
/// Where most draws are invalid, a neighbour of a valid input is the best guess.
const NEAR_SHARE_OF_FILTERED: u32 = 100;
const LARGE_HEAD_START: Duration = Duration::from_millis(100);
/// A kind is costly if one of its inputs has taken this many times as long as the cheapest, and longer than a slow run.
const COSTLY_FACTOR: u32 = 4;
/// After so many inputs, further short ones promise little beside the first few large ones.
pub(super) const PLENTY_OF_RUNS: u64 = 2500;
const FEW_LARGE: u64 = 40;
/// Until then, the time of each kind that has had so many inputs counts so many times.
pub(super) const PLENTY_OF_ONE_KIND: u64 = 250;
const WEIGHT_OF_PLENTY: u32 = 3;

#[derive(Default)]
pub(super) struct Spending {
    pub kinds: [KindCost; SHARES.len()],
    pub runs: u64,
    pub skipped: u64,
    pub finds: Finds,
    /// The fingerprints of the early inputs.
    pub tried: HashSet<u64>,
    pub run_time: Duration,
    /// Spent on finding where the reference gives out.
    pub probing: Duration,
    /// When the latest large input was begun.
    pub large_since: Option<Instant>,
    /// What the climb starts from.
    pub heaviest: Records,
}

#[derive(Default)]
pub(super) struct KindCost {
    pub turns: u64,
    /// Inputs whose cost is known, and those that are under way.
    pub settled: u64,
    pub pending: u64,
    pub spent: Duration,
    /// Of one input, with the reference's time.
    pub longest: Duration,
}

impl KindCost {
    /// Until it is known, high enough that one thread tries a new kind at a time.
    pub fn each(&self) -> Duration {
        if self.settled == 0 { LONGEST_HEAD_START } else { self.spent.div_f64(self.settled as f64) }
    }
}

pub(super) fn place_of(kind: InputKind) -> Option<usize> {
    SHARES.iter().position(|share| share.0 == kind)
}

pub(super) fn is_large(kind: InputKind) -> bool {
    matches!(kind, LargeCorner | Large | Worst | Climb)
}

impl Spending {
    /// The place in `SHARES` of the kind that has had the least of its share, among those that may come now.
    pub fn furthest_behind(&self, threads: usize, is_offered: impl Fn(InputKind) -> bool) -> usize {
        let (has_time_for_large, lack_threads) = (self.has_time_for_large(), self.lack_threads(threads));
        let open = (0..SHARES.len()).filter(|&at| self.has_begun(at) && !lack_threads[at]);
        let open = open.filter(|&at| (has_time_for_large || !is_large(SHARES[at].0)) && is_offered(SHARES[at].0));
        let behind = open.min_by_key(|&at| {
            let cost = &self.kinds[at];
            let share =
                if SHARES[at].0 == NearCase && self.skips_most() { NEAR_SHARE_OF_FILTERED } else { SHARES[at].1 };
            (self.charged(cost) + cost.each().mul_f64(cost.pending as f64)) / share
        });
        behind.unwrap_or(0)
    }

    fn favours_large(&self) -> bool {
        let large = SHARES.iter().zip(&self.kinds).filter(|(share, _)| is_large(share.0));
        self.runs >= PLENTY_OF_RUNS && large.map(|(_, cost)| cost.settled).sum::<u64>() < FEW_LARGE
    }

    /// The time that counts against a kind's share.
    fn charged(&self, cost: &KindCost) -> Duration {
        cost.spent * if cost.settled >= PLENTY_OF_ONE_KIND && self.favours_large() { WEIGHT_OF_PLENTY } else { 1 }
    }

    /// One large input may take seconds, so all kinds of them together wait for the short ones to catch up.
    fn has_time_for_large(&self) -> bool {
        let under_way = self.large_since.map_or(Duration::ZERO, |since| since.elapsed());
        let (mut large, mut short) = (self.probing, LARGE_HEAD_START);
        for (&(kind, ..), cost) in SHARES.iter().zip(&self.kinds) {
            // The first medium input waits for the probes of the reference.
            if is_large(kind) || kind == Medium && cost.settled == 0 {
                large += cost.spent + cost.each().mul_f64(cost.pending as f64);
                large += if cost.pending > 0 { under_way } else { Duration::ZERO };
            } else {
                short += self.charged(cost);
            }
        }
        large <= short
    }

    /// For each kind, whether it must wait for a thread. Costly inputs get only half of them, since
    /// nothing tells beforehand which one will take the rest of the budget.
    fn lack_threads(&self, threads: usize) -> [bool; SHARES.len()] {
        let all = || SHARES.iter().map(|share| share.0).zip(&self.kinds);
        let cheapest = all().filter(|&(kind, _)| !is_large(kind)).map(|(_, cost)| cost.each()).min();
        let most_of_cheap = SLOW_RUN.max(cheapest.unwrap_or_default() * COSTLY_FACTOR);
        // The first tiny inputs pay for starting the hosts, and the corners do not wait to be measured.
        let is_costly = |at: usize| match SHARES[at].0 {
            Tiny => false,
            Corner => self.kinds[at].longest > most_of_cheap,
            kind => is_large(kind) || self.kinds[at].each().max(self.kinds[at].longest) > most_of_cheap,
        };
        let under_way: u64 = (0..SHARES.len()).filter(|&at| is_costly(at)).map(|at| self.kinds[at].pending).sum();
        let are_taken = !self.favours_large() && under_way >= (threads as u64 / 2).max(1);
        std::array::from_fn(|at| is_costly(at) && are_taken)
    }

    /// Whether the kind at this place in `SHARES` has waited long enough for its first input.
    pub fn has_begun(&self, at: usize) -> bool {
        let (kind, _, after) = SHARES[at];
        let settled = |kind| place_of(kind).map_or(0, |at| self.kinds[at].settled);
        match kind {
            Varied => self.has_varied_to_go(),
            Corner if self.has_varied_to_go() => true,
            // One of the greatest may come between them.
            _ if !matches!(kind, LargeCorner | Large) && self.has_varied_to_go() => false,
            NearCase if self.finds.is_empty() => false,
            Climb => settled(Worst) >= ATTACKS_BEFORE_CLIMB && self.heaviest.slowest.is_some(),
            LargeCorner | Large | Worst => {
                self.runs >= after && settled(Medium) >= MEDIUM_LEVELS.count() as u64
                    || self.runs >= FEWEST_BEFORE_LARGE && self.run_time >= LONGEST_WAIT_OF_LARGE
            }
            _ => self.runs >= after || self.run_time >= LONGEST_HEAD_START,
        }
    }

    fn has_varied_to_go(&self) -> bool {
        let turns = place_of(Varied).map_or(0, |at| self.kinds[at].turns);
        self.run_time.div_f64(self.runs.max(1) as f64) >= SLOW_RUN && turns < VARIED_TURNS
    }

    pub fn skips_most(&self) -> bool {
        self.skipped * 2 > self.runs
    }

    pub fn of_kind(&mut self, kind: InputKind) -> Option<&mut KindCost> {
        Some(&mut self.kinds[place_of(kind)?])
    }
}

//! Spends a budget of time by measured cost: each kind of input gets its share, however quick or slow it is.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::finds::{Finds, LARGEST_CASE};
use super::varied::VARIED_TURNS;
use crate::engine::{JudgedTest, Records};
use crate::format::Format;
use crate::judge::{Loaded, ProblemPrograms};
use crate::model::InputKind::{
    self, Climb, Corner, Large, LargeCorner, Medium, NearCase, Small, Threshold, Tiny, Varied, Wide, Worst,
};
use crate::problem::Content;
use crate::run::Blob;
use crate::util::files;
use crate::util::parallel::lock;

/// Each kind with its parts of the time, and how many inputs come before its first. Most bugs show
/// on the first few small inputs, and should not wait behind a large one.
const SHARES: [(InputKind, u32, u64); 12] = [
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
/// Programs that take this long on their cheapest input begin with the varied ones.
const SLOW_RUN: Duration = Duration::from_millis(300);
/// A step of the climb costs as much as an attack, and promises less than the first few.
const ATTACKS_BEFORE_CLIMB: u64 = 6;
pub(super) const MEDIUM_LEVELS: RangeInclusive<u32> = 7..=13;
/// Where most draws are invalid, a neighbour of a valid input is the best guess.
const NEAR_SHARE_OF_FILTERED: u32 = 100;
const LARGE_HEAD_START: Duration = Duration::from_millis(100);
/// A kind is costly if its inputs take this many times as long as the cheapest, and longer than a slow run.
const COSTLY_FACTOR: u32 = 4;
/// After so many inputs, further short ones promise little beside the first few large ones.
const PLENTY_OF_RUNS: u64 = 2500;
const FEW_LARGE: u64 = 40;
/// Until then, the time of each kind that has had so many inputs counts so many times.
const PLENTY_OF_ONE_KIND: u64 = 250;
const WEIGHT_OF_PLENTY: u32 = 3;
const BATCH_TIME: Duration = Duration::from_millis(10);
const MOST_CASES: usize = 50;

pub(super) struct TimeShares {
    spending: Mutex<Spending>,
}

#[derive(Default)]
struct Spending {
    kinds: [KindCost; SHARES.len()],
    runs: u64,
    skipped: u64,
    finds: Finds,
    /// The fingerprints of the early inputs.
    tried: HashSet<u64>,
    run_time: Duration,
    /// Of one input, with the reference's time.
    least_run_time: Option<Duration>,
    /// Spent on finding where the reference gives out.
    probing: Duration,
    /// When the latest large input was begun.
    large_since: Option<Instant>,
    /// What the climb starts from.
    heaviest: Records,
}

#[derive(Default)]
struct KindCost {
    turns: u64,
    /// Inputs whose cost is known, and those that are under way.
    settled: u64,
    pending: u64,
    spent: Duration,
}

impl KindCost {
    /// Until it is known, high enough that one thread tries a new kind at a time.
    fn each(&self) -> Duration {
        if self.settled == 0 { LONGEST_HEAD_START } else { self.spent.div_f64(self.settled as f64) }
    }
}

fn place_of(kind: InputKind) -> Option<usize> {
    SHARES.iter().position(|share| share.0 == kind)
}

fn is_large(kind: InputKind) -> bool {
    matches!(kind, LargeCorner | Large | Worst | Climb)
}

impl Spending {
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
        // The first tiny inputs pay for starting the hosts, and the corners soon come to an end.
        let is_costly = |at: usize| match SHARES[at].0 {
            Tiny | Corner => false,
            kind => is_large(kind) || self.kinds[at].each() > most_of_cheap,
        };
        let under_way: u64 = (0..SHARES.len()).filter(|&at| is_costly(at)).map(|at| self.kinds[at].pending).sum();
        let are_taken = !self.favours_large() && under_way >= (threads as u64 / 2).max(1);
        std::array::from_fn(|at| is_costly(at) && are_taken)
    }

    /// Whether the kind at this place in `SHARES` has waited long enough for its first input.
    fn has_begun(&self, at: usize) -> bool {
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
        self.least_run_time >= Some(SLOW_RUN) && turns < VARIED_TURNS
    }

    fn skips_most(&self) -> bool {
        self.skipped * 2 > self.runs
    }

    fn of_kind(&mut self, kind: InputKind) -> Option<&mut KindCost> {
        Some(&mut self.kinds[place_of(kind)?])
    }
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
        let (has_time_for_large, lack_threads) = (spending.has_time_for_large(), spending.lack_threads(threads));
        let open = (0..SHARES.len()).filter(|&at| spending.has_begun(at) && !lack_threads[at]);
        let open = open.filter(|&at| (has_time_for_large || !is_large(SHARES[at].0)) && is_offered(SHARES[at].0));
        let behind = open.min_by_key(|&at| {
            let cost = &spending.kinds[at];
            let share =
                if SHARES[at].0 == NearCase && spending.skips_most() { NEAR_SHARE_OF_FILTERED } else { SHARES[at].1 };
            (spending.charged(cost) + cost.each().mul_f64(cost.pending as f64)) / share
        });
        let at = behind.unwrap_or(0);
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
            spending.runs += 1;
            let time = cpu + trial.test.reference_time;
            spending.run_time += time;
            spending.least_run_time = Some(spending.least_run_time.map_or(time, |least| least.min(time)));
            if is_large(kind) {
                spending.heaviest.consider(trial);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Record;
    use crate::judge::Test;
    use crate::run::Usage;

    fn is_endless(kind: InputKind) -> bool {
        !matches!(kind, Corner | LargeCorner | Threshold)
    }

    #[test]
    fn slow_programs_get_some_short_inputs_before_a_large_one() {
        for (runs, may_be_large) in [(4, false), (8, true)] {
            let mut spending = Spending { runs, run_time: Duration::from_secs(5) * runs as u32, ..Spending::default() };
            for kind in [Tiny, Small, Wide, Medium] {
                *spending.of_kind(kind).unwrap() =
                    KindCost { turns: runs / 4, settled: runs / 4, pending: 0, spent: spending.run_time / 4 };
            }
            assert_eq!(is_large(TimeShares { spending: spending.into() }.take_turns(1, 2, is_endless).0), may_be_large);
        }
    }

    #[test]
    fn half_of_the_threads_stay_on_cheap_inputs_while_costly_ones_are_under_way() {
        for threads in [2, 3, 8] {
            let mut spending = Spending { runs: 1000, run_time: Duration::from_secs(60), ..Spending::default() };
            for kind in [Tiny, Small] {
                *spending.of_kind(kind).unwrap() =
                    KindCost { turns: 30_000, settled: 30_000, pending: 0, spent: Duration::from_secs(30) };
            }
            let shares = TimeShares { spending: spending.into() };
            let kinds = Vec::from_iter((0..threads).map(|_| shares.take_turns(1, threads, is_endless).0));
            let costly = kinds.iter().filter(|kind| !matches!(kind, Tiny | Small)).count();
            assert_eq!(costly, threads / 2, "{kinds:?}");
            shares.forget_pending();
            assert!(!matches!(shares.take_turns(1, threads, is_endless).0, Tiny | Small));
        }
    }

    #[test]
    fn an_input_that_was_drawn_but_not_run_comes_again() {
        let shares = TimeShares { spending: Spending::default().into() };
        for _ in 0..2 {
            assert_eq!(shares.take_turns(1, 2, is_endless), (Tiny, 0..1));
            assert_eq!(shares.turn_in_place_of(Tiny, 7), None);
            shares.forget_pending();
        }
    }

    fn has_done(spending: &mut Spending, kind: InputKind, count: u64, spent: Duration) {
        *spending.of_kind(kind).unwrap() = KindCost { turns: count, settled: count, pending: 0, spent };
    }

    #[test]
    fn tiny_inputs_go_on_beside_a_large_one_whatever_the_first_of_them_cost() {
        let mut spending = Spending { runs: 1000, ..Spending::default() };
        has_done(&mut spending, Tiny, 2, Duration::from_millis(100));
        for kind in [Small, Wide, Medium] {
            has_done(&mut spending, kind, 1000, Duration::from_secs(1));
        }
        spending.of_kind(Large).unwrap().pending = 1;
        assert_eq!(TimeShares { spending: spending.into() }.take_turns(1, 2, is_endless).0, Tiny);
    }

    #[test]
    fn short_inputs_of_some_cost_go_on_beside_a_large_one() {
        let mut spending = Spending { runs: 1000, ..Spending::default() };
        for kind in [Tiny, Small, Medium] {
            has_done(&mut spending, kind, 1000, Duration::from_secs(1));
        }
        has_done(&mut spending, Wide, 3, Duration::from_millis(300));
        spending.of_kind(Large).unwrap().pending = 1;
        assert_eq!(TimeShares { spending: spending.into() }.take_turns(1, 2, is_endless).0, Wide);
    }

    #[test]
    fn only_programs_that_are_slow_on_any_input_begin_with_the_varied_ones() {
        for (least, varied) in [(SLOW_RUN / 2, 0), (SLOW_RUN, VARIED_TURNS)] {
            let mut spending = Spending { runs: 1, least_run_time: Some(least), ..Spending::default() };
            has_done(&mut spending, Tiny, 1, least);
            let shares = TimeShares { spending: spending.into() };
            let kinds = Vec::from_iter((0..20).map(|_| shares.take_turns(1, 64, is_endless).0));
            assert_eq!(kinds.iter().take_while(|&&kind| kind == Varied).count() as u64, varied);
            assert!(!kinds[varied as usize..].contains(&Varied));
        }
    }

    #[test]
    fn after_plenty_of_short_inputs_the_first_large_ones_get_more_time_and_all_threads() {
        for (each, large) in [(PLENTY_OF_ONE_KIND - 1, 0), (PLENTY_OF_RUNS, 2)] {
            let mut spending = Spending { runs: each * 4, ..Spending::default() };
            for kind in [Tiny, Small, Wide, Medium] {
                has_done(&mut spending, kind, each, Duration::from_secs(1));
            }
            has_done(&mut spending, Large, 5, Duration::from_millis(2200));
            has_done(&mut spending, Worst, 5, Duration::from_millis(2200));
            let shares = TimeShares { spending: spending.into() };
            assert_eq!((0..2).filter(|_| is_large(shares.take_turns(1, 2, is_endless).0)).count(), large);
        }
    }

    #[test]
    fn the_climb_waits_for_the_first_attacks() {
        let mut spending = Spending { runs: 1000, ..Spending::default() };
        spending.heaviest.slowest = Some(Record { position: 0, test: Test::default(), usage: Usage::default() });
        for (attacks, has_begun) in [(1, false), (ATTACKS_BEFORE_CLIMB, true)] {
            has_done(&mut spending, Worst, attacks, Duration::from_secs(1));
            assert_eq!(spending.has_begun(place_of(Climb).unwrap()), has_begun);
        }
    }
}

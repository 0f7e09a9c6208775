//! Spends a budget of time by measured cost: each kind of input gets its share, however quick or slow it is.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::finds::{Finds, LARGEST_CASE};
use super::reach::Levels;
use super::{DescribedInputs, Drawn};
use crate::engine::{JudgedTest, Records};
use crate::format::{Format, MAX_LEVEL, ParsedInput};
use crate::judge::{Loaded, ProblemPrograms};
use crate::model::InputKind::{self, Climb, Large, Medium, NearCase, Small, Tiny, Wide, Worst};
use crate::problem::Content;
use crate::run::Blob;
use crate::stress::coverage::fingerprint;
use crate::util::files;
use crate::util::parallel::lock;

/// Each kind with its percent of the time, and how many inputs come before its first. Most bugs show
/// on the first few small inputs, and should not wait behind a large one.
const SHARES: [(InputKind, u32, u64); 8] = [
    (Tiny, 8, 0),
    (Small, 14, 0),
    (Wide, 14, 12),
    (NearCase, 10, 12),
    (Medium, 14, 30),
    (Large, 16, 200),
    (Worst, 20, 200),
    (Climb, 4, 200),
];
/// A program that is slow to start does not wait for those counts longer than this.
const LONGEST_HEAD_START: Duration = Duration::from_millis(700);
/// One large input may take the rest of the budget, so each medium level comes first, unless that takes this long.
const LONGEST_WAIT_OF_LARGE: Duration = Duration::from_millis(1500);
/// It still waits for so many short ones. Programs that are slow on those would take several budgets on it.
const FEWEST_BEFORE_LARGE: u64 = 8;
const MEDIUM_LEVELS: RangeInclusive<u32> = 7..=13;
/// Where most draws are invalid, a neighbour of a valid input is the best guess.
const NEAR_SHARE_OF_FILTERED: u32 = 100;
const LARGE_HEAD_START: Duration = Duration::from_millis(100);
/// A kind is costly if its inputs take this many times as long as the cheapest, and longer than a batch.
const COSTLY_FACTOR: u32 = 4;
const BATCH_TIME: Duration = Duration::from_millis(10);
/// So many inputs of a kind cross the extremes of the values.
const EXTREMES: u64 = 10;
const MOST_CASES: usize = 50;
/// Repeats are drawn again only among the first turns of each kind. A program that gets further is too quick to care.
const REMEMBERED_TURNS: u64 = 2000;
const MOST_REPEATS: usize = 4;

pub(super) struct TimeShares {
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    accounts: [Account; SHARES.len()],
    runs: u64,
    skipped: u64,
    finds: Finds,
    /// The fingerprints of the early inputs.
    tried: HashSet<u64>,
    run_time: Duration,
    /// Spent on finding where the reference gives out.
    probing: Duration,
    /// When the latest large input was begun.
    large_since: Option<Instant>,
    /// What the climb starts from.
    heaviest: Records,
}

#[derive(Default)]
struct Account {
    turns: u64,
    /// Inputs whose cost is known, and those that are under way.
    settled: u64,
    pending: u64,
    spent: Duration,
}

impl Account {
    /// Until it is known, high enough that one thread tries a new kind at a time.
    fn cost_each(&self) -> Duration {
        if self.settled == 0 { LONGEST_HEAD_START } else { self.spent.div_f64(self.settled as f64) }
    }
}

fn is_large(kind: InputKind) -> bool {
    matches!(kind, Large | Worst | Climb)
}

impl Ledger {
    /// One large input may take seconds, so all kinds of them together wait for the short ones to catch up.
    fn has_time_for_large(&self) -> bool {
        let under_way = self.large_since.map_or(Duration::ZERO, |since| since.elapsed());
        let (mut large, mut short) = (self.probing, LARGE_HEAD_START);
        for (&(kind, ..), account) in SHARES.iter().zip(&self.accounts) {
            // The first medium input waits for the probes of the reference.
            if is_large(kind) || kind == Medium && account.settled == 0 {
                large += account.spent + account.cost_each().mul_f64(account.pending as f64);
                large += if account.pending > 0 { under_way } else { Duration::ZERO };
            } else {
                short += account.spent;
            }
        }
        large <= short
    }

    /// For each kind, whether it must wait for a thread. Costly inputs get only half of them, since
    /// nothing tells beforehand which one will take the rest of the budget.
    fn lack_threads(&self, threads: usize) -> [bool; SHARES.len()] {
        let all = || SHARES.iter().map(|share| share.0).zip(&self.accounts);
        let cheapest = all().filter(|&(kind, _)| !is_large(kind)).map(|(_, account)| account.cost_each()).min();
        let most_of_cheap = BATCH_TIME.max(cheapest.unwrap_or_default() * COSTLY_FACTOR);
        let is_costly = |at: usize| is_large(SHARES[at].0) || self.accounts[at].cost_each() > most_of_cheap;
        let under_way: u64 = (0..SHARES.len()).filter(|&at| is_costly(at)).map(|at| self.accounts[at].pending).sum();
        std::array::from_fn(|at| is_costly(at) && under_way >= (threads as u64 / 2).max(1))
    }

    fn skips_most(&self) -> bool {
        self.skipped * 2 > self.runs
    }

    fn account(&mut self, kind: InputKind) -> Option<&mut Account> {
        SHARES.iter().zip(&mut self.accounts).find_map(|(share, account)| (share.0 == kind).then_some(account))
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
        Self { ledger: Ledger { finds: Finds::new(cases), ..Ledger::default() }.into() }
    }

    /// The kind that is furthest behind, with at most `most` of its turns.
    pub fn take_turns(&self, most: u64, threads: usize) -> (InputKind, Range<u64>) {
        let ledger = &mut *lock(&self.ledger);
        let (has_time_for_large, lack_threads) = (ledger.has_time_for_large(), ledger.lack_threads(threads));
        let has_tried_medium =
            ledger.account(Medium).is_some_and(|medium| medium.settled >= MEDIUM_LEVELS.count() as u64);
        let may_start = |&(kind, _, after): &(InputKind, u32, u64)| {
            let has_source =
                (kind != NearCase || !ledger.finds.is_empty()) && (kind != Climb || ledger.heaviest.slowest.is_some());
            has_source
                && (has_time_for_large || !is_large(kind))
                && if is_large(kind) {
                    ledger.runs >= after && has_tried_medium
                        || ledger.runs >= FEWEST_BEFORE_LARGE && ledger.run_time >= LONGEST_WAIT_OF_LARGE
                } else {
                    ledger.runs >= after || ledger.run_time >= LONGEST_HEAD_START
                }
        };
        let open = (0..SHARES.len()).filter(|&at| may_start(&SHARES[at]) && !lack_threads[at]);
        let behind = open.min_by_key(|&at| {
            let account = &ledger.accounts[at];
            let share =
                if SHARES[at].0 == NearCase && ledger.skips_most() { NEAR_SHARE_OF_FILTERED } else { SHARES[at].1 };
            (account.spent + account.cost_each().mul_f64(account.pending as f64)) / share
        });
        let at = behind.unwrap_or(0);
        if is_large(SHARES[at].0) {
            ledger.large_since = Some(Instant::now());
        }
        let account = &mut ledger.accounts[at];
        let count = (BATCH_TIME.div_duration_f64(account.cost_each()) as u64).min(account.settled).clamp(1, most);
        account.turns += count;
        account.pending += 1;
        (SHARES[at].0, account.turns - count..account.turns)
    }

    /// Another turn, if an input with this fingerprint has come before.
    fn turn_in_place_of(&self, kind: InputKind, fingerprint: u64) -> Option<u64> {
        let ledger = &mut *lock(&self.ledger);
        if ledger.tried.insert(fingerprint) {
            return None;
        }
        let account = ledger.account(kind)?;
        account.turns += 1;
        Some(account.turns - 1)
    }

    pub fn charge_loading(&self, kind: InputKind, tests: &[Loaded], time: Duration, probing: Duration) {
        let ledger = &mut *lock(&self.ledger);
        ledger.probing += if is_large(kind) { probing } else { Duration::ZERO };
        let to_run = tests.iter().flatten().count() as u64;
        ledger.runs += tests.len() as u64 - to_run;
        ledger.skipped += tests.len() as u64 - to_run;
        if ledger.skips_most() {
            tests.iter().flatten().for_each(|test| ledger.finds.keep(&test.input));
        } else {
            tests.iter().flatten().for_each(|test| ledger.finds.keep_if_unusual(test));
        }
        let Some(account) = ledger.account(kind) else { return };
        account.pending = (account.pending + to_run).saturating_sub(1);
        account.settled += tests.len() as u64 - to_run;
        account.spent += time;
    }

    /// Some of the inputs under way will never be charged.
    pub fn forget_pending(&self) {
        lock(&self.ledger).accounts.iter_mut().for_each(|account| account.pending = 0);
    }

    pub fn charge_runs(&self, trials: &[JudgedTest]) {
        let ledger = &mut *lock(&self.ledger);
        for trial in trials {
            let (cpu, kind) = (trial.judgement.outcome.cost(), trial.test.kind);
            let Some(account) = ledger.account(kind) else { continue };
            account.pending = account.pending.saturating_sub(1);
            account.settled += 1;
            account.spent += cpu;
            ledger.runs += 1;
            ledger.run_time += cpu + trial.test.reference_time;
            if is_large(kind) {
                ledger.heaviest.consider(trial);
            }
        }
    }
}

type Mutation<'a> = fn(&ParsedInput<'a>, u64) -> Option<ParsedInput<'a>>;

impl<'a> DescribedInputs<'a> {
    /// The input of this turn or, if that has been tried, of one of the next few.
    pub(super) fn untried(&self, kind: InputKind, turn: u64) -> Result<Drawn> {
        let mut drawn = self.timed(kind, turn)?;
        for _ in 0..if turn < REMEMBERED_TURNS { MOST_REPEATS } else { 0 } {
            let fingerprint = fingerprint(drawn.input.as_deref().unwrap_or_default());
            let Some(turn) = self.shares.turn_in_place_of(kind, fingerprint) else { break };
            drawn = self.timed(kind, turn)?;
        }
        Ok(drawn)
    }

    fn timed(&self, kind: InputKind, turn: u64) -> Result<Drawn> {
        let seed = self.seed.wrapping_add((kind as u64) << 40);
        let reach = self.reach.quick_ceiling();
        let among = |sizes: RangeInclusive<u32>, ceiling: Levels| {
            let level = sizes.start() + (turn % u64::from(sizes.end() - sizes.start() + 1)) as u32;
            ceiling.cap(self.format.plan_at(seed, turn, level.min(ceiling.size)))
        };
        // A limit that is too low, such as a program's "infinity", is passed long before the greatest size.
        let at_extremes = |sizes, ceiling: Levels, place| ceiling.cap(among(sizes, ceiling).at_extremes(place));
        let plan = match kind {
            Tiny if turn == 0 => self.format.plan(self.seed, 0),
            Tiny => among(1..=3, reach.min(Levels { size: 3, value: 4 })),
            Small => among(2..=6, reach.min(Levels { size: 6, value: 7 })),
            Wide if turn % 5 == 1 && turn < 5 * EXTREMES => at_extremes(1..=6, reach, turn / 5),
            Wide => {
                let mut plan = among(1..=6, reach);
                plan.value_level = if turn % 4 == 3 { 8 + (turn / 4 % 12) as u32 } else { MAX_LEVEL }.min(reach.value);
                plan
            }
            Medium if turn % 3 == 1 && turn < 3 * EXTREMES => at_extremes(MEDIUM_LEVELS, reach, turn / 3),
            Medium => among(MEDIUM_LEVELS, reach),
            Large if turn % 6 == 2 && turn < 6 * EXTREMES => at_extremes(16..=18, self.reach.ceiling(), turn / 6),
            Large if turn % 3 == 2 => among(14..=18, self.reach.ceiling()),
            Large if self.reach.ceiling() != Levels::ALL => among(MAX_LEVEL..=MAX_LEVEL, self.reach.ceiling()),
            Large => self.format.plan_at(seed, turn - turn / 3, MAX_LEVEL),
            // What the reference cannot answer still needs its extremes crossed.
            Worst if self.reach.ceiling() != Levels::ALL && turn % 3 == 2 => {
                self.format.plan_at(seed, turn / 3, MAX_LEVEL)
            }
            Worst if self.reach.ceiling() != Levels::ALL => {
                return self.hostile(self.seed, turn - turn / 3, self.clues);
            }
            Worst => return self.hostile(self.seed, turn, self.clues),
            Climb => {
                let record = |records: &Records| {
                    if turn % 4 == 3 { records.most_memory.clone() } else { records.slowest.clone() }
                };
                let heaviest = record(&lock(&self.shares.ledger).heaviest);
                match heaviest.and_then(|heaviest| self.mutant(&heaviest.test.input, turn, ParsedInput::mutate)) {
                    Some(input) => return Ok(Drawn { input: Some(input), levels: Levels::ALL, kind }),
                    None => among(MAX_LEVEL..=MAX_LEVEL, Levels::ALL),
                }
            }
            NearCase | InputKind::Other => {
                // An edit may give a value its greatest, which is beyond a brute force that loops over it.
                let case = lock(&self.shares.ledger).finds.pick(turn as usize).filter(|_| reach.value == MAX_LEVEL);
                match case.and_then(|case| self.mutant(&case, turn, ParsedInput::mutate_nearby)) {
                    Some(input) => return Ok(Drawn { input: Some(input), levels: Levels { size: 6, ..reach }, kind }),
                    None => among(2..=6, reach),
                }
            }
        };
        self.planned(plan, &self.vocabulary, kind)
    }

    fn mutant(&self, input: &[u8], turn: u64, edit: Mutation<'a>) -> Option<Vec<u8>> {
        Some(edit(&self.format.read(input).ok()?, self.seed.wrapping_add(turn << 32))?.bytes().to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_programs_get_some_short_inputs_before_a_large_one() {
        for (runs, may_be_large) in [(4, false), (8, true)] {
            let mut ledger = Ledger { runs, run_time: Duration::from_secs(5) * runs as u32, ..Ledger::default() };
            for kind in [Tiny, Small, Wide, Medium] {
                *ledger.account(kind).unwrap() =
                    Account { turns: runs / 4, settled: runs / 4, pending: 0, spent: ledger.run_time / 4 };
            }
            assert_eq!(is_large(TimeShares { ledger: ledger.into() }.take_turns(1, 2).0), may_be_large);
        }
    }

    #[test]
    fn half_of_the_threads_stay_on_cheap_inputs_while_costly_ones_are_under_way() {
        for threads in [2, 3, 8] {
            let mut ledger = Ledger { runs: 1000, run_time: Duration::from_secs(60), ..Ledger::default() };
            for kind in [Tiny, Small] {
                *ledger.account(kind).unwrap() =
                    Account { turns: 30_000, settled: 30_000, pending: 0, spent: Duration::from_secs(30) };
            }
            let shares = TimeShares { ledger: ledger.into() };
            let kinds = Vec::from_iter((0..threads).map(|_| shares.take_turns(1, threads).0));
            let costly = kinds.iter().filter(|kind| !matches!(kind, Tiny | Small)).count();
            assert_eq!(costly, threads / 2, "{kinds:?}");
            shares.forget_pending();
            assert!(!matches!(shares.take_turns(1, threads).0, Tiny | Small));
        }
    }
}

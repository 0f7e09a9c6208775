//! The costly question "does this still fail?", asked sparingly.

use std::collections::HashSet;

use crate::format::token::fingerprint;

/// What running the programs on a candidate input showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// It fails in the same way as the original.
    Fails,
    Passes,
    /// Time is up: shrinking ends with the best input so far.
    Stop,
}

/// Ends a pass early.
pub(super) struct Halt;

/// Only a trial can say that time is up, so a pass may do just this much work (in bytes of
/// candidates) without asking for one.
const MAX_IDLE_WORK: usize = 32 << 20;

pub(super) struct ShrinkSearch<'a> {
    fails: &'a mut dyn FnMut(&[u8]) -> Trial,
    tried: HashSet<u64>,
    idle_work: usize,
    stopped: bool,
    /// The smallest input known to fail.
    pub best: Vec<u8>,
}

impl<'a> ShrinkSearch<'a> {
    pub fn new(input: &[u8], fails: &'a mut dyn FnMut(&[u8]) -> Trial) -> Self {
        let tried = HashSet::from([fingerprint(input)]);
        ShrinkSearch { fails, tried, idle_work: 0, stopped: false, best: input.to_vec() }
    }

    /// Accounts for making one candidate.
    pub fn charge(&mut self) -> Result<(), Halt> {
        self.idle_work += self.best.len() + 64;
        if self.idle_work > MAX_IDLE_WORK.max(8 * self.best.len()) { Err(Halt) } else { Ok(()) }
    }

    pub fn is_new(&mut self, candidate: &[u8]) -> bool {
        self.tried.insert(fingerprint(candidate))
    }

    /// Tries a new candidate, and makes it the best if it fails.
    pub fn adopt(&mut self, candidate: &[u8]) -> Result<bool, Halt> {
        self.idle_work = 0;
        let trial = (self.fails)(candidate);
        if trial == Trial::Fails {
            self.best = candidate.to_vec();
        }
        self.stopped = trial == Trial::Stop;
        if self.stopped { Err(Halt) } else { Ok(trial == Trial::Fails) }
    }
}

/// Runs `passes` in turn until none gains anything or time is up, and gives the best input.
pub(super) fn run_passes<'a, State>(
    mut state: State,
    passes: &[impl Fn(&mut State) -> Result<(), Halt>],
    search: impl Fn(&mut State) -> &mut ShrinkSearch<'a>,
) -> Vec<u8> {
    loop {
        let before = search(&mut state).best.clone();
        for pass in passes {
            let length = search(&mut state).best.len();
            search(&mut state).idle_work = 0;
            // A pass that halts has still kept what it found.
            pass(&mut state).ok();
            // Deleting comes first for as long as it gains much.
            if search(&mut state).stopped || search(&mut state).best.len() < length - length / 8 {
                break;
            }
        }
        let search = search(&mut state);
        if search.stopped || search.best == before {
            return std::mem::take(&mut search.best);
        }
    }
}

pub(super) fn toward_zero(value: i64, step: u64) -> i64 {
    if value < 0 { value.saturating_add_unsigned(step) } else { value.saturating_sub_unsigned(step) }
}

/// The runs of `size` that cover `0..count`, last first, so that deleting one does not move the rest.
pub(super) fn chunks(count: usize, size: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..count).step_by(size).rev().map(move |start| start..count.min(start + size))
}

/// `most`, then its half, and so on down to 1.
pub(super) fn halvings(most: usize) -> impl Iterator<Item = usize> {
    std::iter::successors((most > 0).then_some(most), |&size| (size > 1).then(|| size.div_ceil(2)))
}

/// Looks for the longest step, of at most `most`, that `take` accepts. Every step is measured
/// from the same start. A value that cannot move at all costs only a few calls.
pub(super) fn longest_step(most: u64, mut take: impl FnMut(u64) -> Result<bool, Halt>) -> Result<(), Halt> {
    let mut refused = most;
    for step in (most.saturating_sub(2).max(1)..=most).rev() {
        if take(step)? {
            return Ok(());
        }
        refused = step;
    }
    for mut taken in [most / 2, 1, 2] {
        if taken > 0 && taken < refused && take(taken)? {
            while refused - taken > 1 {
                let middle = taken.midpoint(refused);
                *(if take(middle)? { &mut taken } else { &mut refused }) = middle;
            }
            break;
        }
    }
    Ok(())
}

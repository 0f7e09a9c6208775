//! The costly question "does this still fail?", asked sparingly.
//!
//! A trial costs in proportion to the input, so on a large one each pass has a limit on its work.

use std::collections::HashSet;

use crate::format::token::fingerprint;

/// What running the programs on a candidate input showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// It fails in the same way as the original.
    Fails,
    Passes,
    /// It shows nothing: a validator refuses it, or the reference has no answer.
    Rejected,
    /// Time is up: shrinking ends with the best input so far.
    Stop,
}

/// Ends a pass early.
pub(super) struct Halt;

/// More things than this are worth a step that treats many at once.
pub(super) const FEW: usize = 16;
/// Up to this many values, every pass runs to its end, and the result is a local minimum.
const SMALL_SIZE: usize = 256;
/// On a larger input, a pass may put about this many values on trial without a real gain,
const VALUES_PER_PASS: usize = 1 << 18;
/// but it always has this many trials.
const MIN_TRIALS: usize = 8;
/// Deleting, the first pass, has this many times more, since it makes every later trial cheaper.
const DELETION_SHARE: usize = 4;
/// Rounds of all passes that may leave the length as it is. A large number can creep down for ever.
const MOST_IDLE_ROUNDS: u32 = 10;
/// Work is counted in candidates made. One that is run counts as this many.
const TRIAL_WORK: usize = 4;

pub(super) struct ShrinkSearch<'a> {
    fails: &'a mut dyn FnMut(&[u8]) -> Trial,
    tried: HashSet<u64>,
    stopped: bool,
    /// The smallest input known to fail, and how many values it has.
    pub best: Vec<u8>,
    size: usize,
    /// What the current pass has spent. A pass takes back the work that gained much.
    pub work: usize,
    /// The current pass's limit is its share of the usual one, quartered for each time it has run
    /// since the input last lost many values.
    share: usize,
    times_run: u32,
    pub has_rejections: bool,
}

impl<'a> ShrinkSearch<'a> {
    pub fn new(input: &[u8], size: usize, fails: &'a mut dyn FnMut(&[u8]) -> Trial) -> Self {
        let (tried, best) = (HashSet::from([fingerprint(input)]), input.to_vec());
        ShrinkSearch {
            fails,
            tried,
            stopped: false,
            best,
            size,
            work: 0,
            share: 1,
            times_run: 0,
            has_rejections: false,
        }
    }

    /// Accounts for making one candidate, unless the pass has spent all that it may.
    pub fn charge(&mut self) -> Result<(), Halt> {
        if self.size > SMALL_SIZE {
            let trials = self.share * (VALUES_PER_PASS / self.size).max(MIN_TRIALS);
            if self.work >= TRIAL_WORK * trials.unbounded_shr(2 * self.times_run) {
                return Err(Halt);
            }
        }
        self.work += 1;
        Ok(())
    }

    pub fn is_new(&mut self, candidate: &[u8]) -> bool {
        self.tried.insert(fingerprint(candidate))
    }

    /// Tries a new candidate of `size` values, and makes it the best if it fails.
    pub fn adopt(&mut self, candidate: &[u8], size: usize) -> Result<bool, Halt> {
        let trial = (self.fails)(candidate);
        match trial {
            Trial::Fails => (self.best, self.size) = (candidate.to_vec(), size),
            Trial::Passes => {}
            Trial::Rejected => {
                self.has_rejections = true;
                return Ok(false);
            }
            Trial::Stop => {
                self.stopped = true;
                return Err(Halt);
            }
        }
        self.work += TRIAL_WORK - 1;
        Ok(trial == Trial::Fails)
    }
}

/// What passes work on.
pub(super) trait Shrinking<'a>: Sized {
    fn search(&mut self) -> &mut ShrinkSearch<'a>;

    /// Runs `passes` in turn until none gains anything or time is up, and gives the best input.
    fn run(mut self, passes: &[impl Fn(&mut Self) -> Result<(), Halt>]) -> Vec<u8> {
        let (mut times_run, mut size) = (vec![0; passes.len()], self.search().size);
        let mut idle_rounds = 0;
        loop {
            let before = self.search().best.clone();
            for (place, pass) in passes.iter().enumerate() {
                let search = self.search();
                let length = search.best.len();
                search.work = 0;
                search.share = if place == 0 { DELETION_SHARE } else { 1 };
                search.times_run = times_run[place];
                // A pass that halts has still kept what it found.
                pass(&mut self).ok();
                let search = self.search();
                if has_fallen(size, search.size) {
                    size = search.size;
                    times_run.fill(0);
                }
                times_run[place] += 1;
                // Deleting comes first for as long as it gains much.
                if search.stopped || place > 0 && search.best.len() < length - length / 8 {
                    break;
                }
            }
            let search = self.search();
            idle_rounds = if search.best.len() < before.len() { 0 } else { idle_rounds + 1 };
            if search.stopped || search.best == before || idle_rounds == MOST_IDLE_ROUNDS {
                return std::mem::take(&mut search.best);
            }
        }
    }

    /// Does `step`, free of charge if it makes what `measure` counts fall. Tells whether it did.
    fn gains(
        &mut self,
        measure: impl Fn(&Self) -> usize,
        step: impl FnOnce(&mut Self) -> Result<(), Halt>,
    ) -> Result<bool, Halt> {
        let (before, work) = (measure(self), self.search().work);
        step(self)?;
        let has_gained = has_fallen(before, measure(self));
        if has_gained {
            self.search().work = work;
        }
        Ok(has_gained)
    }

    /// As `longest_step`, for a length. Once it has moved, the search is not cut short.
    fn longest_cut(
        &mut self,
        most: u64,
        mut cut: impl FnMut(&mut Self, u64) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        let (work, mut has_moved) = (self.search().work, false);
        longest_step(most, |step| {
            let is_taken = cut(self, step)?;
            has_moved |= is_taken;
            if has_moved {
                self.search().work = work;
            }
            Ok(is_taken)
        })?;
        self.search().work += TRIAL_WORK * usize::from(has_moved);
        Ok(())
    }
}

impl<'a> Shrinking<'a> for ShrinkSearch<'a> {
    fn search(&mut self) -> &mut ShrinkSearch<'a> {
        self
    }
}

/// By a fifth or more, which can happen only a logarithmic number of times.
fn has_fallen(before: usize, now: usize) -> bool {
    now < before && 5 * now <= 4 * before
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
                // A power of two keeps a value's parity, which a failure often needs.
                let middle = taken + (1 << (refused - taken - 1).ilog2());
                *(if take(middle)? { &mut taken } else { &mut refused }) = middle;
            }
            break;
        }
    }
    Ok(())
}

//! Keeps a description's inputs to the sizes that the reference can do.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use crate::format::MAX_LEVEL;
use crate::model::Note;

/// Beyond its start-up, a reference that takes this long is slow on that size.
const SLOW: Duration = Duration::from_millis(200);
/// While sizes climb, each level has this many inputs, so every level keeps one.
const RATION: u64 = 6;
const SMALL_LEVEL: u32 = 5;

pub(super) struct Sizes {
    /// A few slow inputs must not use up a budget of time.
    rationed: bool,
    /// The highest level at which the reference has not been slow.
    quick: AtomicU32,
    /// The highest level still in use at all.
    possible: AtomicU32,
    start_up: OnceLock<Duration>,
}

impl Sizes {
    pub fn new(rationed: bool) -> Self {
        Self { rationed, quick: MAX_LEVEL.into(), possible: MAX_LEVEL.into(), start_up: OnceLock::new() }
    }

    /// The level for an input that would have had `natural`.
    pub fn level(&self, index: u64, natural: u32) -> u32 {
        let is_spared = index.is_multiple_of(RATION);
        let ceiling = if is_spared || !self.rationed { &self.possible } else { &self.quick }.load(Relaxed);
        match natural {
            _ if natural <= ceiling => natural,
            _ if is_spared => ceiling,
            // All of them at the ceiling would take nearly as long as before.
            _ => ceiling.min(SMALL_LEVEL),
        }
    }

    /// A reference that needs longer is slow on that size.
    pub fn slow_time(&self) -> Duration {
        self.start_up.get().copied().unwrap_or(SLOW) * 2 + SLOW
    }

    pub fn note_time(&self, time: Duration, level: u32) {
        self.start_up.get_or_init(|| time);
        if time > self.slow_time() {
            self.quick.fetch_min(level.saturating_sub(1), Relaxed);
        }
    }

    /// With the maximum out of reach, slow sizes are not worth their time either.
    /// False if there is no smaller size to try.
    pub fn give_up(&self, level: u32) -> bool {
        let Some(lower) = level.checked_sub(1) else { return false };
        self.possible.fetch_min(self.quick.fetch_min(lower, Relaxed).min(lower), Relaxed);
        true
    }

    /// `limit` gives the reference's.
    pub fn note(&self, limit: impl FnOnce() -> Option<Duration>) -> Option<Note> {
        if self.possible.load(Relaxed) < MAX_LEVEL {
            return Some(Note::ReferenceIsTooSlow { limit: limit()? });
        }
        (self.rationed && self.quick.load(Relaxed) < MAX_LEVEL).then_some(Note::ReferenceIsSlow)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_a_slow_level_12(rationed: bool) -> Sizes {
        let sizes = Sizes::new(rationed);
        // A slow start is not held against the small sizes.
        for (millis, level) in [(300, 0), (700, 11), (900, 12)] {
            sizes.note_time(Duration::from_millis(millis), level);
        }
        sizes
    }

    #[test]
    fn slow_sizes_are_thinned_only_under_a_budget_of_time() {
        let (timed, counted) = (after_a_slow_level_12(true), after_a_slow_level_12(false));
        assert_eq!(
            [timed.level(6, 15), timed.level(7, 15), timed.level(7, 11), counted.level(7, 15)],
            [15, SMALL_LEVEL, 11, 15]
        );
        assert!(timed.note(|| None).is_some() && counted.note(|| None).is_none());
    }

    #[test]
    fn a_timeout_drops_the_slow_sizes_too() {
        let sizes = after_a_slow_level_12(false);
        assert!(sizes.give_up(14) && !sizes.give_up(0));
        assert_eq!([sizes.level(6, 13), sizes.level(7, 13)], [11, SMALL_LEVEL]);
    }
}

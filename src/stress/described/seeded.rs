//! The order that a seed fixes: the description's own, with worst cases put in between.

use anyhow::Result;

use super::levels::Ceiling;
use super::{DescribedInputs, Drawn};
use crate::format::{Clues, Vocabulary};
use crate::model::InputKind;

/// The first inputs span the sizes, and no worst case comes among them.
const OPENING: u64 = 20;
/// One input in so many is a worst case: at first often, and after `OFTEN_UNTIL` of them rarely.
const OFTEN: u64 = 25;
const OFTEN_UNTIL: u64 = 18;
const RARELY: u64 = 1000;
/// Before this index no input depends on a program's source, so `generate` writes what `stress` tries.
const VOCABULARY_FROM: u64 = 200;

#[derive(Debug, PartialEq)]
enum SeededTurn {
    Ordinary(u64),
    Worst(u64),
}

fn turn_of(index: u64) -> SeededTurn {
    let Some(after) = index.checked_sub(OPENING) else { return SeededTurn::Ordinary(index) };
    let (worst_before, is_worst) = match after.checked_sub(OFTEN * OFTEN_UNTIL) {
        None => (after.div_ceil(OFTEN), after % OFTEN == 0),
        Some(late) => (OFTEN_UNTIL + late.div_ceil(RARELY), late % RARELY == 0),
    };
    if is_worst { SeededTurn::Worst(worst_before) } else { SeededTurn::Ordinary(index - worst_before) }
}

impl DescribedInputs<'_> {
    pub(super) fn seeded(&self, seed: u64, index: u64, ceiling: Ceiling) -> Result<Drawn> {
        let plan = match turn_of(index) {
            SeededTurn::Worst(turn) if ceiling.is_none() => return self.hostile(seed, turn, Clues::default()),
            SeededTurn::Worst(_) => self.format.plan_at(seed, index, ceiling.levels.size),
            SeededTurn::Ordinary(turn) => self.format.plan(seed, turn),
        };
        let none = Vocabulary::default();
        self.planned(
            ceiling.cap(plan),
            if index < VOCABULARY_FROM { &none } else { &self.vocabulary },
            InputKind::Other,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_series_are_taken_in_order_and_whole() {
        let (mut ordinary, mut worst) = (0.., 0..);
        for index in 0..5000 {
            match turn_of(index) {
                SeededTurn::Ordinary(turn) => assert_eq!(Some(turn), ordinary.next()),
                SeededTurn::Worst(turn) => assert_eq!(Some(turn), worst.next()),
            }
        }
        assert_eq!(worst.next(), Some(OFTEN_UNTIL + 5));
    }
}

//! The order of a test set: however few inputs are taken from its start, they differ in size and shape.

use anyhow::Result;

use super::{DescribedInputs, Drawn};
use crate::format::{Clues, MAX_LEVEL, Vocabulary};
use crate::model::InputKind::{self, Large, Medium, Small, Tiny, Wide, Worst};

/// Each kind with its size level. It repeats.
const ROUND: [(InputKind, u32); 12] = [
    (Large, MAX_LEVEL),
    (Tiny, 0),
    (Small, 4),
    (Large, MAX_LEVEL),
    (Medium, 11),
    (Worst, MAX_LEVEL),
    (Wide, 3),
    (Large, MAX_LEVEL),
    (Medium, 16),
    (Worst, MAX_LEVEL),
    (Small, 2),
    (Medium, 8),
];

impl DescribedInputs<'_> {
    pub(super) fn spanning(&self, index: u64) -> Result<Drawn> {
        let (round, place) = (index / ROUND.len() as u64, index as usize % ROUND.len());
        let (kind, level) = ROUND[place];
        let count_in = |steps: &[(InputKind, u32)]| steps.iter().filter(|step| step.0 == kind).count() as u64;
        let turn = round * count_in(&ROUND) + count_in(&ROUND[..place]);
        let mut plan = match kind {
            Worst => return self.hostile(self.seed, turn, Clues::default()),
            Tiny if round == 0 => self.format.plan(self.seed, 0),
            // The levels between those of the first round, among which a brute force has its limit.
            Medium => self.format.plan_at(self.seed, index, level + (round % 4) as u32),
            Large => self.format.plan_at(self.seed, turn, level),
            _ => self.format.plan_at(self.seed, index, level),
        };
        if kind == Wide {
            plan.value_level = MAX_LEVEL;
        }
        self.planned(plan, &Vocabulary::default(), kind)
    }
}

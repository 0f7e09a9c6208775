//! The inputs of each kind that a timed search takes turns between.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::reach::Levels;
use super::shares::MEDIUM_LEVELS;
use super::{DescribedInputs, Drawn};
use crate::format::{InputPlan, MAX_LEVEL, ParsedInput};
use crate::model::InputKind::{self, Climb, Large, Medium, NearCase, Small, Tiny, Wide, Worst};
use crate::stress::coverage::fingerprint;

/// Repeats are drawn again only among the first turns of each kind. A program that gets further is too quick to care.
const REMEMBERED_TURNS: u64 = 2000;
const MOST_REPEATS: usize = 4;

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
        // The lowest levels come most often, since ties need them.
        let with_values = |mut plan: InputPlan, levels: &[u32]| {
            plan.value_level = levels[turn as usize % levels.len()].min(reach.value);
            plan
        };
        // A limit that is too low, such as a program's "infinity", is passed long before the greatest size.
        let at_extremes = |sizes, ceiling: Levels, place| ceiling.cap(among(sizes, ceiling).at_extremes(place));
        let plan = match kind {
            Tiny if turn == 0 => self.format.plan(self.seed, 0),
            Tiny => with_values(among(1..=3, reach), &[1, 2, 1, 3]),
            Small => with_values(among(2..=6, reach), &[2, 1, 4, 3, 1, 5, 2, 7]),
            Wide if turn % 5 == 1 => at_extremes(1..=6, reach, turn / 5),
            Wide if turn % 4 == 3 => with_values(among(1..=6, reach), &[8 + (turn / 4 % 12) as u32]),
            Wide => with_values(among(1..=6, reach), &[MAX_LEVEL]),
            Medium if turn % 4 == 1 => at_extremes(MEDIUM_LEVELS, reach, turn / 4),
            Medium => among(MEDIUM_LEVELS, reach),
            Large if turn % 6 == 2 => at_extremes(16..=18, self.reach.ceiling(), turn / 6),
            Large if turn % 3 == 2 => among(14..=18, self.reach.ceiling()),
            Large if self.reach.ceiling() != Levels::ALL => among(MAX_LEVEL..=MAX_LEVEL, self.reach.ceiling()),
            // Slow programs get to only one or two of these, and all values at their greatest show the most.
            Large if turn < 2 => self.format.plan_at(seed, 1 - turn, MAX_LEVEL),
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
                match self.shares.heaviest(turn).and_then(|input| self.mutant(&input, turn, ParsedInput::mutate)) {
                    Some(input) => return Ok(Drawn { input: Some(input), levels: Levels::ALL, kind }),
                    None => among(MAX_LEVEL..=MAX_LEVEL, Levels::ALL),
                }
            }
            NearCase | InputKind::Other => {
                // An edit may give a value its greatest, which is beyond a brute force that loops over it.
                let case = self.shares.find_to_vary(turn).filter(|_| reach.value == MAX_LEVEL);
                match case.and_then(|case| self.mutant(&case, turn, ParsedInput::mutate_nearby)) {
                    Some(input) => {
                        return Ok(Drawn {
                            input: Some(input),
                            levels: Levels { size: reach.size.min(6), ..reach },
                            kind,
                        });
                    }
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

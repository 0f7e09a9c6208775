//! The inputs of each kind that a timed search takes turns between.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::levels::{Ceiling, Levels, SHORT};
use super::shares::MEDIUM_LEVELS;
use super::{DescribedInputs, Drawn, varied};
use crate::format::{Corner, InputPlan, MAX_LEVEL, ParsedInput};
use crate::judge::Test;
use crate::model::InputKind::{
    self, Climb, Large, LargeCorner, Medium, NearCase, Small, Threshold, Tiny, Varied, Wide, Worst,
};
use crate::stress::coverage::fingerprint;
use crate::util::parallel::lock;

/// Repeats are drawn again only among the first turns of each kind. A program that gets further is too quick to care.
const REMEMBERED_TURNS: u64 = 2000;
const MOST_REPEATS: usize = 4;
const TARGET_PERIOD: u64 = 7;

impl<'a> DescribedInputs<'a> {
    /// Whether an input of this kind can be had at once.
    pub(super) fn offers(&self, kind: InputKind) -> bool {
        let has_any = match kind {
            InputKind::Corner => lock(&self.ascent).is_under_way(),
            LargeCorner => lock(&self.ascent).has_corner_to_enlarge(),
            Threshold => lock(&self.thresholds).has_start(),
            // One of these could hold the ascent up for the rest of the budget.
            Large | Worst => !lock(&self.ascent).is_under_way(),
            _ => true,
        };
        has_any && !self.reach.is_being_probed_for(kind)
    }

    /// Tells the kinds that are steered by answers.
    pub(super) fn note_answers<'t>(&self, kind: InputKind, mut tests: impl DoubleEndedIterator<Item = &'t Test>) {
        match kind {
            InputKind::Corner => tests.for_each(|test| lock(&self.ascent).note_answer(test)),
            Threshold => tests.for_each(|test| lock(&self.thresholds).note_answer(test)),
            Small | Wide if self.format.has_wide_number() => {
                if let Some(latest) = tests.next_back() {
                    lock(&self.thresholds).may_start_from(latest);
                }
            }
            _ => {}
        }
    }

    /// The input of this turn or, if that has been tried, of one of the next few.
    pub(super) fn untried(&self, kind: InputKind, turn: u64) -> Result<Drawn> {
        let mut drawn = self.timed(kind, turn)?;
        // The ascent and a bisection need an answer for each of their inputs.
        let may_give_way = !matches!(kind, InputKind::Corner | Threshold);
        for _ in 0..if turn < REMEMBERED_TURNS { MOST_REPEATS } else { 0 } {
            let fingerprint = fingerprint(drawn.input.as_deref().unwrap_or_default());
            let Some(turn) = self.shares.turn_in_place_of(kind, fingerprint).filter(|_| may_give_way) else { break };
            drawn = self.timed(kind, turn)?;
        }
        Ok(drawn)
    }

    fn timed(&self, kind: InputKind, turn: u64) -> Result<Drawn> {
        let seed = self.seed.wrapping_add((kind as u64) << 40);
        let short = self.reach.quick_ceiling(SHORT);
        // The first large input shows whether the reference keeps pace.
        let is_trial = kind == Large && turn == 0 && self.reach.may_keep_pace();
        let highest = if is_trial || self.reach.has_kept_pace() { Ceiling::NONE } else { self.reach.ceiling() };
        let among = |sizes: RangeInclusive<u32>, ceiling: Ceiling| {
            let level = sizes.start() + (turn % u64::from(sizes.end() - sizes.start() + 1)) as u32;
            ceiling.cap(self.format.plan_at(seed, turn, level.min(ceiling.levels.size)))
        };
        let medium = || among(MEDIUM_LEVELS, self.reach.quick_ceiling(*MEDIUM_LEVELS.end()));
        // The lowest levels come most often, since ties need them.
        let with_values = |mut plan: InputPlan, levels: &[u32]| {
            plan.value_level = levels[turn as usize % levels.len()];
            plan
        };
        let plan = match kind {
            Tiny if turn == 0 => InputPlan::at_corner(seed, 0, Corner::SIMPLEST).capped(0),
            Tiny => with_values(among(1..=3, short), &[1, 2, 1, 3]),
            Small => with_values(among(2..=SHORT, short), &[2, 1, 4, 3, 1, 5, 2, 7]),
            Wide if turn % 5 == 1 => among(1..=SHORT, short).at_extremes(turn / 5),
            Wide if turn % 4 == 3 => with_values(among(1..=SHORT, short), &[8 + (turn / 4 % 12) as u32]),
            Wide => with_values(among(1..=SHORT, short), &[MAX_LEVEL]),
            InputKind::Corner => match self.next_corner(short)? {
                Some(drawn) => return Ok(drawn),
                None => among(1..=SHORT, short).at_extremes(2 * turn + 1),
            },
            Threshold => match lock(&self.thresholds).next_input(self.format, seed, turn, short.value_cap()) {
                Some(input) => return Ok(Drawn { input: Some(input), levels: short.levels, kind }),
                None => with_values(among(1..=SHORT, short), &[MAX_LEVEL]),
            },
            LargeCorner => {
                highest.cap(InputPlan::at_corner(self.seed, MAX_LEVEL, lock(&self.ascent).corner_to_enlarge()))
            }
            // A limit that is too low, such as a program's "infinity", is passed long before the greatest size.
            Medium if turn % 4 == 1 => medium().at_extremes(turn / 4),
            Medium => medium(),
            Varied => {
                let plan = varied::plan(self.format, seed, turn);
                self.reach.quick_ceiling(plan.size_level).cap(plan)
            }
            Large if turn % 8 == 2 => among(16..=18, highest).at_extremes(turn / 8),
            Large if turn % 4 == 2 => among(14..=18, highest),
            Large if !highest.is_none() => among(MAX_LEVEL..=MAX_LEVEL, highest),
            // Slow programs get to only one or two of these. All values at their greatest show the most, unless a
            // large corner does that.
            Large if turn % 4 == u64::from(!lock(&self.ascent).enlarges_any()) => {
                self.format.plan_at(seed, turn / 4, MAX_LEVEL).at_nearly_greatest_sizes()
            }
            Large if turn < 4 => self.format.plan_at(seed, 1 - turn / 2, MAX_LEVEL),
            Large => self.format.plan_at(seed, turn / 2, MAX_LEVEL),
            // What the reference cannot answer still needs its extremes crossed.
            Worst if !highest.is_none() && turn % 3 == 2 => self.format.plan_at(seed, turn / 3, MAX_LEVEL),
            Worst if !highest.is_none() => return self.hostile(self.seed, turn - turn / 3, self.clues),
            Worst => return self.hostile(self.seed, turn, self.clues),
            Climb => {
                match self.shares.heaviest(turn).and_then(|input| self.edited(&input, turn, ParsedInput::mutate)) {
                    Some(input) => return Ok(Drawn { input: Some(input), levels: Levels::ALL, kind }),
                    None => among(MAX_LEVEL..=MAX_LEVEL, Ceiling::NONE),
                }
            }
            NearCase | InputKind::Other => {
                let edit = |input: &ParsedInput<'a>, seed| input.mutate_nearby(seed, short.value_cap());
                match self.shares.find_to_vary(turn).and_then(|case| self.edited(&case, turn, edit)) {
                    Some(input) => return Ok(Drawn { input: Some(input), levels: short.levels, kind }),
                    None => among(2..=SHORT, short),
                }
            }
        };
        let mut drawn = self.planned(plan, &self.vocabulary, kind)?;
        // A draw knows only the values before it, but a target often comes before the list that it is made of.
        if matches!(kind, Small | Wide) && turn % TARGET_PERIOD == TARGET_PERIOD - 1 && self.format.may_have_target() {
            let edit = |input: &ParsedInput<'a>, seed| input.with_target(seed, short.value_cap());
            drawn.input = drawn.input.map(|input| self.edited(&input, turn, edit).unwrap_or(input));
        }
        Ok(drawn)
    }

    fn next_corner(&self, ceiling: Ceiling) -> Result<Option<Drawn>> {
        let ascent = &mut *lock(&self.ascent);
        while let Some(corner) = ascent.next_corner() {
            let plan = ceiling.cap(InputPlan::at_corner(self.seed, SHORT, corner));
            let drawn = self.planned(plan, &self.vocabulary, InputKind::Corner)?;
            if ascent.note_input(corner, drawn.input.as_deref().unwrap_or_default()) {
                return Ok(Some(drawn));
            }
        }
        Ok(None)
    }

    fn edited(
        &self,
        input: &[u8],
        turn: u64,
        edit: impl Fn(&ParsedInput<'a>, u64) -> Option<ParsedInput<'a>>,
    ) -> Option<Vec<u8>> {
        Some(edit(&self.format.read(input).ok()?, self.seed.wrapping_add(turn << 32))?.bytes().to_vec())
    }
}

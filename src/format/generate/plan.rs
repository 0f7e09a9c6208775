//! The seeded order: how large each input is, and how far that lets a value go.

use super::cap::ValueCap;
use super::corner::Corner;
use super::random::Random;
use super::size::SizeRule;
use crate::format::model::{Field, Format, ListId};

/// Levels run from 0 (tiny) to this (the description's maximum).
pub const MAX_LEVEL: u32 = 20;

/// The size levels of the first inputs of every seed.
const OPENING: [u32; 20] = [0, 1, 2, 3, MAX_LEVEL, 2, 4, 1, 6, 3, 9, 2, MAX_LEVEL, 5, 12, 3, 15, 4, 17, MAX_LEVEL];
/// Sizes below this are cheap at every level.
const CHEAP_SIZE: u64 = 128;
/// A brute force can loop over values below this.
const CHEAP_VALUE: u64 = 10_000;
/// The binary digits of 10^9.
const USUAL_DIGITS: u32 = 30;

/// What one input will be like. A search may change the levels before it has the input written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputPlan {
    /// Bounds lengths and counts.
    pub size_level: u32,
    /// Bounds all other numbers.
    pub value_level: u32,
    pub value_cap: ValueCap,
    pub(super) seed: u64,
    pub(super) index: u64,
    pub(super) aim: Aim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    Any,
    Sizes(SizeRule),
    /// Its place among the inputs of the greatest level.
    Crossing(u64),
    /// Its place among the crossings of values alone, at any size.
    Extremes(u64),
    Corner(Corner),
}

impl InputPlan {
    pub(super) fn new(size_level: u32, value_level: u32, seed: u64, index: u64, aim: Aim) -> InputPlan {
        InputPlan { size_level, value_level, value_cap: ValueCap::NONE, seed, index, aim }
    }

    pub fn at_corner(seed: u64, size_level: u32, corner: Corner) -> InputPlan {
        InputPlan::new(size_level, MAX_LEVEL, seed, 0, Aim::Corner(corner))
    }

    /// The same plan with neither level above `ceiling`.
    pub fn capped(self, ceiling: u32) -> InputPlan {
        InputPlan { size_level: self.size_level.min(ceiling), value_level: self.value_level.min(ceiling), ..self }
    }

    /// The same plan with each size as great as its level allows, and plain values.
    pub fn at_greatest_sizes(self) -> InputPlan {
        InputPlan { aim: Aim::Crossing(0), ..self }
    }

    /// The same plan with each size in the upper half of what its level allows.
    pub fn at_nearly_greatest_sizes(self) -> InputPlan {
        InputPlan { aim: Aim::Sizes(SizeRule::NearlyLargest), ..self }
    }

    /// The same plan with its values at their extremes. Counting `place` from 0 crosses them, and never ends.
    pub fn at_extremes(self, place: u64) -> InputPlan {
        InputPlan { value_level: MAX_LEVEL, aim: Aim::Extremes(place), ..self }
    }
}

impl Format {
    /// The plan of input number `index` in the seeded order.
    pub fn plan(&self, seed: u64, index: u64) -> InputPlan {
        let mut random = Random::new(seed, index, u64::MAX);
        let greatest_in = |levels: &[u32]| levels.iter().filter(|&&level| level == MAX_LEVEL).count() as u64;
        let (level, aim) = if let Some(after) = index.checked_sub(OPENING.len() as u64 - 1) {
            let period = self.period_of_greatest();
            if after % period == 0 {
                (MAX_LEVEL, Aim::Crossing(greatest_in(&OPENING) - 1 + after / period))
            } else {
                (self.ordinary_level(&mut random), Aim::Any)
            }
        } else {
            match OPENING[index as usize] {
                0 => (0, Aim::Sizes(SizeRule::Least)),
                MAX_LEVEL => (MAX_LEVEL, Aim::Crossing(greatest_in(&OPENING[..index as usize]))),
                level => (level, Aim::Any),
            }
        };
        InputPlan::new(level, self.value_level(level, &mut random), seed, index, aim)
    }

    /// The plan of input number `index` among those of one size level. At [`MAX_LEVEL`] the first
    /// few dozen cross the extremes, so count each level's inputs from 0.
    pub fn plan_at(&self, seed: u64, index: u64, level: u32) -> InputPlan {
        let size_level = level.min(MAX_LEVEL);
        let mut random = Random::new(seed, index, u64::MAX - 1 - u64::from(size_level));
        let aim = if size_level == MAX_LEVEL { Aim::Crossing(index) } else { Aim::Any };
        let value_level = self.value_level(size_level, &mut random);
        InputPlan::new(size_level, value_level, random.fraction(), index, aim)
    }

    /// The larger the greatest inputs are, the rarer.
    fn period_of_greatest(&self) -> u64 {
        let values = self.fields.iter().map(|field| self.most_elements(field.owner));
        (values.fold(0, u64::saturating_add) / 200).clamp(5, 250)
    }

    fn most_elements(&self, list: Option<ListId>) -> u64 {
        let Some(list) = list.map(|id| &self.lists[id]) else { return 1 };
        let length = &self.fields[list.length];
        let most = list.counter.map_or(length.wanted.1, |(id, more)| self.fields[id].wanted.1.saturating_add(more));
        most.unsigned_abs().saturating_mul(self.most_elements(length.owner))
    }

    fn ordinary_level(&self, random: &mut Random) -> u32 {
        if !self.has_sizes() {
            return self.any_value_level(random);
        }
        let is_cheap = self.sizes().all(|field| field.width() < CHEAP_SIZE);
        let (low, high) = match random.below(200) {
            0..100 if is_cheap => (6, MAX_LEVEL - 1),
            0..3 => (12, MAX_LEVEL - 1),
            3..36 => (6, 11),
            _ => (1, 5),
        };
        random.between(low.into(), high.into()) as u32
    }

    /// An overflow needs only a few large values, but a brute force may loop over one, so short
    /// inputs get both kinds. With no sizes, the values are the size.
    fn value_level(&self, size_level: u32, random: &mut Random) -> u32 {
        if size_level == 0 || !self.has_sizes() {
            return size_level;
        }
        let level = self.any_value_level(random);
        if size_level > 11 { level.max(size_level) } else { level }
    }

    fn any_value_level(&self, random: &mut Random) -> u32 {
        let is_cheap = self.fields.iter().all(|field| follows_sizes(self, field) || field.width() <= CHEAP_VALUE);
        match random.below(20) {
            0..7 => MAX_LEVEL,
            7..14 if is_cheap => MAX_LEVEL,
            7..9 => random.between(7, (MAX_LEVEL - 1).into()) as u32,
            _ => random.between(1, 6) as u32,
        }
    }

    pub fn has_sizes(&self) -> bool {
        self.sizes().next().is_some()
    }

    pub(super) fn sizes(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.sets_size())
    }
}

/// How far from its least a size may go: about `width^(level / MAX_LEVEL)`.
pub(super) fn size_reach(field: &Field, level: u32) -> u64 {
    reach(binary_digits(field), level).max(u64::from(level) + 2)
}

/// How far from its simplest value any other number may go.
pub(super) fn value_reach(format: &Format, field: &Field, level: u32) -> u64 {
    if follows_sizes(format, field) {
        return u64::MAX;
    }
    // Ties need small values, so a wider range gets its further digits only at the higher levels.
    let further = binary_digits(field).saturating_sub(USUAL_DIGITS);
    let digits = binary_digits(field) - further + further * level.min(MAX_LEVEL) / MAX_LEVEL;
    reach(digits, level).max(2 << level.min(6))
}

fn reach(binary_digits: u32, level: u32) -> u64 {
    if level >= MAX_LEVEL {
        return u64::MAX;
    }
    let sixteenths = binary_digits * 16 * level / MAX_LEVEL;
    ((u128::from(16 + sixteenths % 16) << (sixteenths / 16)) / 16) as u64
}

fn binary_digits(field: &Field) -> u32 {
    u64::BITS - field.width().leading_zeros()
}

/// It is small whenever the sizes are.
fn follows_sizes(format: &Format, field: &Field) -> bool {
    field.is_size || field.anchor.is_some_and(|(count, _)| format.fields[count].sets_size())
}

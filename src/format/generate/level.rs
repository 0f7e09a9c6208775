//! Size levels: which one an input gets, and how far it lets a value go.

use super::random::Random;
use crate::format::model::{Field, Format};

/// Size levels run from 0 (tiny) to this (the description's maximum).
pub const MAX_LEVEL: u32 = 20;

/// Sizes below this are cheap at every level.
const CHEAP_SIZE: u64 = 128;

impl Format {
    /// The size level of input number `index`, at most `ceiling`. Levels climb from 0 to
    /// [`MAX_LEVEL`] over the first 200 inputs; after that most are small and large ones recur.
    pub fn level(&self, seed: u64, index: u64, ceiling: u32) -> u32 {
        level(self, seed, index).min(ceiling)
    }
}

fn level(format: &Format, seed: u64, index: u64) -> u32 {
    match index {
        0..128 => return index as u32 / 16,
        128..212 => return MAX_LEVEL.min(8 + (index as u32 - 128) / 6),
        _ => {}
    }
    let mut random = Random::new(seed, index, u64::MAX);
    let is_cheap = sizes(format).all(|field| width(field) < CHEAP_SIZE);
    let (low, high) = match random.below(200) {
        0..50 if is_cheap => (MAX_LEVEL, MAX_LEVEL),
        _ if is_cheap => (1, MAX_LEVEL - 1),
        0 => (MAX_LEVEL, MAX_LEVEL),
        1..5 => (12, MAX_LEVEL - 1),
        5..40 => (6, 11),
        _ => (1, 5),
    };
    random.between(low.into(), high.into()) as u32
}

/// The level for the values that are not sizes. They grow much faster than sizes, since an
/// overflow needs only a few of them; but a brute force may loop over one, so they too start small.
pub(super) fn value_level(format: &Format, level: u32) -> u32 {
    if sizes(format).next().is_some() { MAX_LEVEL.min(7 * level) } else { level }
}

/// How far from its simplest value `field` may go: about `width^(level / MAX_LEVEL)`.
pub(super) fn reach(field: &Field, level: u32) -> u64 {
    if level >= MAX_LEVEL {
        return u64::MAX;
    }
    let sixteenths = (u64::BITS - width(field).leading_zeros()) * 16 * level / MAX_LEVEL;
    let power = (u128::from(16 + sixteenths % 16) << (sixteenths / 16)) / 16;
    (power as u64).max(u64::from(level) + 2)
}

fn sizes(format: &Format) -> impl Iterator<Item = &Field> {
    format.fields.iter().filter(|field| field.sets_size())
}

fn width(field: &Field) -> u64 {
    field.wanted.1.abs_diff(field.wanted.0)
}

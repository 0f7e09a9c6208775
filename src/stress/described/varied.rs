//! The first inputs for programs that are slow on any input, so that only a few fit into a budget.
//!
//! Size costs such a program little, and a longer input meets more bugs.

use crate::format::{Format, InputPlan, MAX_LEVEL};

#[derive(Clone, Copy)]
enum Values {
    /// Up to this level, in any pattern.
    Any(u32),
    /// Up to this level, drawn evenly, with each size as great as it may be.
    Plain(u32),
    Extreme,
}

/// Size levels and values. They differ widely, so that each meets bugs that the others miss.
const STEPS: [(u32, Values); 10] = {
    use Values::*;
    [
        (11, Any(7)),
        (9, Plain(MAX_LEVEL)),
        (6, Plain(1)),
        (6, Extreme),
        (12, Plain(3)),
        (9, Any(MAX_LEVEL)),
        (2, Plain(3)),
        (12, Extreme),
        (9, Any(1)),
        (2, Extreme),
    ]
};

pub const VARIED_TURNS: u64 = STEPS.len() as u64;

pub fn plan(format: &Format, seed: u64, turn: u64) -> InputPlan {
    let (size, values) = STEPS[(turn % VARIED_TURNS) as usize];
    let mut plan = format.plan_at(seed, turn, size);
    if let Values::Any(level) | Values::Plain(level) = values {
        plan.value_level = level;
    }
    match values {
        Values::Any(_) => plan,
        Values::Plain(_) => plan.at_greatest_sizes(),
        Values::Extreme => plan.at_extremes(1),
    }
}

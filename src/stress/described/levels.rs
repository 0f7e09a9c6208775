//! How large an input is, and how large it may be for the reference's sake.

use crate::format::{FieldSet, InputPlan, MAX_LEVEL, ValueCap};

/// Up to this size level an input is short.
pub const SHORT: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    pub size: u32,
    /// Of the numbers that slow the reference down.
    pub value: u32,
}

impl Levels {
    pub const ALL: Self = Self { size: MAX_LEVEL, value: MAX_LEVEL };

    pub fn of(plan: &InputPlan) -> Self {
        Self { size: plan.size_level, value: plan.value_level.min(plan.value_cap.level) }
    }

    pub fn min(self, other: Self) -> Self {
        Self { size: self.size.min(other.size), value: self.value.min(other.value) }
    }

    pub fn max(self, other: Self) -> Self {
        Self { size: self.size.max(other.size), value: self.value.max(other.value) }
    }

    pub fn is_within(self, ceiling: Self) -> bool {
        self.min(ceiling) == self
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ceiling {
    pub levels: Levels,
    /// The numbers that its value level holds for.
    pub costly: FieldSet,
}

impl Ceiling {
    pub const NONE: Self = Self { levels: Levels::ALL, costly: FieldSet::ALL };

    pub fn is_none(self) -> bool {
        self.levels == Levels::ALL
    }

    pub fn value_cap(self) -> ValueCap {
        ValueCap { level: self.levels.value, fields: self.costly }
    }

    pub fn cap(self, mut plan: InputPlan) -> InputPlan {
        plan.size_level = plan.size_level.min(self.levels.size);
        plan.value_cap = self.value_cap();
        plan
    }
}

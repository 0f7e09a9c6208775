//! A limit on some numbers only. A brute force that loops over `k` does not mind how large `a[i]` is.

use std::ops::{BitOr, Not};

use super::plan::{MAX_LEVEL, value_reach};
use super::style::around;
use crate::format::model::{FieldId, Format};

/// Fields of one description. The 64th and all after it count as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FieldSet(u64);

impl FieldSet {
    pub const ALL: Self = Self(u64::MAX);

    fn only(id: FieldId) -> Self {
        Self(1 << id.min(63))
    }

    fn contains(self, id: FieldId) -> bool {
        self.0 & Self::only(id).0 != 0
    }
}

impl BitOr for FieldSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for FieldSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Holds these fields to a value level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueCap {
    pub level: u32,
    pub fields: FieldSet,
}

impl ValueCap {
    pub const NONE: Self = Self::on_all(MAX_LEVEL);

    pub const fn on_all(level: u32) -> Self {
        Self { level, fields: FieldSet::ALL }
    }

    pub(super) fn level_of(self, id: FieldId) -> u32 {
        if self.fields.contains(id) { self.level } else { MAX_LEVEL }
    }
}

impl Format {
    /// Each number that a cap at this level would hold back.
    pub fn fields_beyond(&self, level: u32) -> Vec<FieldSet> {
        let cap = ValueCap::on_all(level);
        let is_beyond =
            |&id: &FieldId| self.fields[id].is_number() && self.values_under(cap, id) != self.fields[id].wanted;
        (0..self.fields.len()).filter(is_beyond).map(FieldSet::only).collect()
    }

    pub(in crate::format) fn values_under(&self, cap: ValueCap, id: FieldId) -> (i64, i64) {
        let field = &self.fields[id];
        let reach = if field.is_number() { value_reach(self, field, cap.level_of(id)) } else { u64::MAX };
        around(0.clamp(field.wanted.0, field.wanted.1), reach, field.wanted)
    }
}

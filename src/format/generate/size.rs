//! Chooses lengths and counts.

use super::InputGenerator;
use super::corner::{Corner, Extreme};
use super::plan::size_reach;
use super::style::around;
use super::theme::Theme;
use crate::format::model::FieldId;

/// How the sizes of one input are chosen. A number is a place among the description's sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SizeRule {
    Any,
    Least,
    /// Every size is greatest, with only as many tests as can all be large.
    Largest,
    /// Every size is greatest, the number of tests first.
    Greatest,
    /// As `Largest`, but each is anywhere in the upper half. An overflow may wrap to a harmless value at one size.
    NearlyLargest,
    /// Each size is least or greatest, by chance.
    Extreme,
    OnlyLeast(usize),
    OnlyGreatest(usize),
    /// Later sizes are one below the first, as the edges of a tree are.
    OneApart,
    /// The first size is the root of its greatest: a square grid under a limit on its area, or a dense graph.
    Balanced,
    FirstHalved,
    LaterHalved,
    /// As `Largest`, but for the sizes that the corner makes least.
    Corner(Corner),
}

impl InputGenerator<'_> {
    /// The part of a size's range that this input's level allows.
    pub(super) fn sizes_in_reach(&self, id: FieldId, (low, high): (i64, i64)) -> (i64, i64) {
        let reach = if self.crowded { 2 } else { size_reach(&self.format.fields[id], self.level) };
        let high = self.cap.filter(|&(capped, _)| capped == id).map_or(high, |(_, most)| most.clamp(low, high));
        around(0.clamp(low, high), reach.saturating_add(self.retries), (low, high))
    }

    pub(super) fn draw_size(&mut self, id: FieldId, range: (i64, i64)) -> i64 {
        let (field, (low, top)) = (&self.format.fields[id], self.sizes_in_reach(id, range));
        if self.retries > 0 {
            return self.random.between(low, top);
        }
        let fields = &self.format.fields;
        let earlier = || (0..id).filter(|&other| fields[other].sets_size());
        let first_in_test = || earlier().find(|&other| !fields[other].counts_tests);
        let size = match self.sizes {
            // A graph with about as many edges as vertices has the most structure, and a range up to n^2 hides it.
            SizeRule::Any
                if let Some(first) = first_in_test().map(|first| self.input.latest[first])
                    && top / 3 > first
                    && self.random.one_in(3) =>
            {
                self.random.between(first / 2, first * 2)
            }
            SizeRule::Any => self.any_size(id, (low, top)),
            SizeRule::Least => low,
            SizeRule::Greatest => top,
            SizeRule::Extreme => self.random.pick(&[low, top, top]),
            SizeRule::OnlyLeast(place) if earlier().count() == place => low,
            SizeRule::OnlyGreatest(place) if earlier().count() != place => low,
            SizeRule::OnlyLeast(_) | SizeRule::OnlyGreatest(_) => top,
            SizeRule::Corner(corner) if corner.extreme_of(id) != Extreme::Greatest => low,
            // A short corner stands for the greatest, so it keeps their parity, and sizes that are equal there.
            SizeRule::Corner(_) if !field.counts_tests && top < range.1 => {
                let size = size_reach(field, self.level).min(top.unsigned_abs()) as i64;
                size - ((size ^ range.1) & 1)
            }
            _ if field.counts_tests => self.most_large_tests(id).unwrap_or(top),
            rule => match (rule, first_in_test()) {
                (SizeRule::NearlyLargest, _) => self.random.between(low.midpoint(top), top),
                (SizeRule::OneApart, Some(first)) => self.input.latest[first].saturating_sub(1),
                (SizeRule::Balanced, None) => top.max(0).isqrt(),
                (SizeRule::FirstHalved, None) | (SizeRule::LaterHalved, Some(_)) => top / 2,
                _ => top,
            },
        };
        size.clamp(low, top)
    }

    fn any_size(&mut self, id: FieldId, (low, top): (i64, i64)) -> i64 {
        if self.format.fields[id].counts_tests && self.random.below(5) < 2 {
            return 1;
        }
        match self.random.below(12) {
            _ if matches!(self.theme, Theme::Plain) => self.random.between(low, top),
            0..2 => top,
            2..5 => self.random.between(low.midpoint(top), top),
            5..7 => self.random.between(low, top),
            7..9 => self.vocabulary.boundary(&mut self.random, (low, top)),
            9 => self.related(id, (low, top)),
            _ => low.saturating_add_unsigned(self.random.magnitude(top.abs_diff(low))),
        }
    }

    /// How many tests of the greatest size the sums have room for, if there are sums.
    fn most_large_tests(&mut self, id: FieldId) -> Option<i64> {
        let format = self.format;
        let room = format.sums.iter().filter_map(|sum| {
            for &later in sum.variables.iter().filter(|&&other| other > id) {
                self.input.latest[later] = format.fields[later].wanted.1;
            }
            self.input.eval(&sum.limit)?.checked_div(self.input.eval(&sum.term)?)
        });
        room.min().map(|tests| tests.max(1))
    }
}

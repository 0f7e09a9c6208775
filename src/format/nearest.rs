//! Finds the nearest value that meets a condition.

use super::expr::{Expr, Op, saturate};
use super::layout::InputBuilder;
use super::model::{FieldId, FieldKind};

/// Each way: more than half of the widest gap between primes of 64 bits.
pub(super) const MAX_STEPS: i64 = 800;
/// Such a search that finds nothing costs as much as writing this much input.
const BYTES_FOR_VAIN_SEARCH: usize = 8192;

impl InputBuilder<'_> {
    /// When mending, changes the value on trial to one that meets its condition, if one is found.
    #[cold]
    pub fn move_to_meet(&mut self, id: FieldId, condition: &Expr) -> bool {
        let (field, value) = (&self.format.fields[id], self.latest[id]);
        if self.mending.is_none() || field.kind == FieldKind::Vertex {
            return false;
        }
        let found = self
            .wanted_range(id)
            .and_then(|range| self.nearest(value, range, condition, |input, tried| input.latest[id] = tried));
        self.latest[id] = found.unwrap_or(value);
        found.is_some()
    }

    /// The part of a field's range here that the user wants generated.
    pub fn wanted_range(&self, id: FieldId) -> Option<(i64, i64)> {
        let field = &self.format.fields[id];
        let (low, high) = self.range(field).ok()?;
        Some((low.max(field.wanted.0), high.min(field.wanted.1))).filter(|(low, high)| low <= high)
    }

    /// A value in `low..=high` near `value` that meets `condition` once it has been `put` in its place.
    pub fn nearest(
        &mut self,
        value: i64,
        (low, high): (i64, i64),
        condition: &Expr,
        put: impl Fn(&mut Self, i64),
    ) -> Option<i64> {
        let value = value.clamp(low, high);
        let meets = |input: &mut Self, tried: i64| {
            (low..=high).contains(&tried) && {
                put(input, tried);
                input.holds(condition)
            }
        };
        let around = |steps| (1..=steps).flat_map(move |step| [value.saturating_sub(step), value.saturating_add(step)]);
        if high.abs_diff(low) < 128 {
            return around(high - low).chain([value]).find(|&tried| meets(self, tried));
        }
        if let Some(neighbour) = around(1).find(|&tried| meets(self, tried)) {
            return Some(neighbour);
        }
        // A comparison changes its truth where its sides meet. If they are linear, two samples show where.
        let (parts, mut candidates) = (condition.parts(), vec![low, high]);
        let other = if value < high { value + 1 } else { value - 1 };
        for part in &parts {
            let Expr::Binary(op, sides) = part else { continue };
            let mut gap = |at| {
                put(self, at);
                self.compute(&sides[0])?.checked_sub(self.compute(&sides[1])?)
            };
            if op.compares()
                && let (Some(here), Some(there)) = (gap(value), gap(other))
                && let Some(steps) = here.checked_div(here.saturating_sub(there))
            {
                let root = saturate(steps.saturating_mul((other - value).into()).saturating_add(value.into()));
                candidates.extend([root.saturating_sub(1), root, root.saturating_add(1)]);
            }
        }
        candidates.sort_by_key(|tried| tried.abs_diff(value));
        let best = candidates.into_iter().find(|&tried| meets(self, tried));
        let is_scattered =
            parts.iter().any(|part| matches!(part, Expr::Binary(Op::Prime | Op::Gcd | Op::Remainder, _)));
        let has_patience = self
            .mending
            .as_ref()
            .is_some_and(|mending| mending.vain_searches < 8 + self.bytes.len() / BYTES_FOR_VAIN_SEARCH);
        if !is_scattered || !has_patience {
            return best;
        }
        let steps = best.map_or(MAX_STEPS, |best| best.abs_diff(value).min(MAX_STEPS as u64) as i64);
        let found = around(steps).find(|&tried| meets(self, tried));
        if let Some(mending) = self.mending.as_mut().filter(|_| found.is_none() && steps == MAX_STEPS) {
            mending.vain_searches += 1;
        }
        found.or(best)
    }
}

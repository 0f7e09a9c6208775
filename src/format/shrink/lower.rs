//! Passes that move values toward zero, or toward the simplest word or letter.

use std::collections::BTreeMap;

use super::Shrinker;
use super::search::{Halt, Shrinking, chunks, longest_step, toward_zero};
use crate::format::model::{Field, FieldKind};
use crate::format::tree::ValueId;

/// Pairs are tried only once an input has at most this many numbers left to lower.
const MAX_PAIRED: usize = 32;

impl Shrinker<'_> {
    fn simplest(&self, place: ValueId) -> i64 {
        let (low, high) = self.format.fields[place.field].span;
        0.clamp(low, high)
    }

    fn can_move(&self, place: ValueId) -> bool {
        self.best.value(place).is_some_and(|value| value != self.simplest(place))
    }

    /// Groups the values that could be simpler and that no length depends on. Changing these moves no other.
    fn movable_by<K: Ord>(&self, key: impl Fn(ValueId, &Field) -> Option<K>) -> Vec<Vec<ValueId>> {
        let mut groups = BTreeMap::<K, Vec<ValueId>>::new();
        for place in self.best.places().filter(|&place| self.can_move(place)) {
            let field = &self.format.fields[place.field];
            if let Some(key) = key(place, field).filter(|_| !field.is_size) {
                groups.entry(key).or_default().push(place);
            }
        }
        groups.into_values().collect()
    }

    /// Makes all of a field's values the simplest, then halves of them, and so on. No field gets
    /// shorter runs before all have had the longer ones.
    pub(super) fn simplify_runs(&mut self) -> Result<(), Halt> {
        let mut columns = self.movable_by(|place, field| (field.kind != FieldKind::Vertex).then_some(place.field));
        let mut pieces = 1;
        while !columns.is_empty() {
            for places in &columns {
                let left = |this: &Self| Vec::from_iter(places.iter().copied().filter(|&at| this.can_move(at)));
                let sweep = |this: &mut Self| {
                    let left = left(this);
                    for run in chunks(left.len(), left.len().div_ceil(pieces).max(1)) {
                        this.attempt(&this.best.clone(), |draft| left[run].iter().for_each(|&at| draft.set(at, 0)))?;
                    }
                    Ok(())
                };
                while self.gains(|this| left(this).len(), sweep)? {}
            }
            columns.retain(|places| places.iter().filter(|&&place| self.can_move(place)).count() > pieces);
            pieces *= 2;
        }
        Ok(())
    }

    /// Replaces values by their ranks, which keeps every comparison between them.
    pub(super) fn compress_values(&mut self) -> Result<(), Halt> {
        let all = self.movable_by(|_, field| field.is_number().then_some(()));
        for places in all.into_iter().chain(self.movable_by(|place, _| Some(place.field))) {
            let (base, origin) = (self.best.clone(), self.simplest(places[0]));
            let mut values: Vec<i64> = places.iter().map(|&place| base.tree[place]).chain([origin]).collect();
            values.sort_unstable();
            values.dedup();
            let rank = |value| values.partition_point(|&other| other < value) as i64;
            let ranked = |place| origin + (rank(base.tree[place]) - rank(origin));
            self.attempt(&base, |draft| places.iter().for_each(|&place| draft.set(place, ranked(place))))?;
        }
        Ok(())
    }

    pub(super) fn lower_equal_values(&mut self) -> Result<(), Halt> {
        let groups = self.movable_by(|place, field| Some((field.is_number(), self.best.tree[place])));
        groups.iter().filter(|places| places.len() > 1).try_for_each(|places| self.lower_together(places))
    }

    /// Lowering a size here cuts its lists short, which also serves lengths such as `2*n`.
    pub(super) fn lower_each_value(&mut self) -> Result<(), Halt> {
        let is_written = |place: &ValueId| self.format.fields[place.field].is_written();
        let mut places = Vec::from_iter(self.best.places().filter(is_written));
        // The pass may not get to the end of a long column.
        places.sort_by_key(|place| self.best.tree.columns[place.field].len() > MAX_PAIRED);
        for place in places {
            if let Some(value @ ..0) = self.best.value(place) {
                self.attempt(&self.best.clone(), |draft| draft.set(place, value.saturating_neg()))?;
            }
            if self.best.value(place).is_some() {
                self.lower_together(&[place])?;
            }
        }
        Ok(())
    }

    /// Keeps the difference between numbers: between all of them, then between two in a row.
    pub(super) fn lower_neighbours(&mut self) -> Result<(), Halt> {
        for places in self.movable_by(|_, field| field.is_number().then_some(())) {
            self.lower_together(&places)?;
            if places.len() <= MAX_PAIRED {
                places.windows(2).try_for_each(|pair| self.lower_together(pair))?;
            }
        }
        Ok(())
    }

    /// Moves the values at `places` toward zero by the same step.
    fn lower_together(&mut self, places: &[ValueId]) -> Result<(), Halt> {
        let base = self.best.clone();
        let room = places.iter().map(|&place| base.tree[place].abs_diff(self.simplest(place))).min();
        let lower = |this: &mut Self, step| {
            this.attempt(&base, |draft| places.iter().for_each(|&at| draft.set(at, toward_zero(base.tree[at], step))))
        };
        if self.format.fields[places[0].field].is_size {
            return self.longest_cut(room.unwrap_or(0), lower);
        }
        longest_step(room.unwrap_or(0), |step| lower(self, step))
    }
}

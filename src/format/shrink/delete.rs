//! Passes that delete elements.

use std::ops::Range;

use super::Shrinker;
use super::search::{Halt, chunks};
use crate::format::edit::Labels;
use crate::format::tree::ValueId;

impl Shrinker<'_> {
    /// Deletes runs of indices, from runs that hold half of the input down to single indices.
    pub(super) fn delete_elements(&mut self) -> Result<(), Halt> {
        let mut values = self.best.tree.order.len();
        while values > 1 {
            values = values.min(self.best.tree.order.len()).div_ceil(2);
            for (place, weight) in self.best.counts().into_iter().rev() {
                let Some(count) = self.best.count(place).filter(|_| weight >= values) else {
                    continue;
                };
                let size = (count * values).div_ceil(weight).clamp(1, count.div_ceil(2));
                let size = if size > 4 { size } else { 1 << size.ilog2() };
                // Before a long sweep, since a run of equal numbers needs few trials.
                if count > 16 * size {
                    self.trade(place)?;
                }
                chunks(count, size).try_for_each(|run| self.delete(place, run))?;
            }
        }
        Ok(())
    }

    fn delete(&mut self, place: ValueId, run: Range<usize>) -> Result<(), Halt> {
        let base = self.best.clone();
        if base.count(place).is_some_and(|count| run.end <= count) {
            for &labels in base.ways_to_delete(place) {
                if self.attempt(&base, |draft| draft.delete(place, run.clone(), labels))? {
                    break;
                }
            }
        }
        Ok(())
    }

    pub(super) fn trade_elements_for_extremes(&mut self) -> Result<(), Halt> {
        self.best.counts().into_keys().rev().try_for_each(|place| self.trade(place))
    }

    /// Fewer but larger numbers: this brings an overflow down to the least that can cause it.
    fn trade(&mut self, place: ValueId) -> Result<(), Halt> {
        let (fields, base) = (&self.format.fields, self.best.clone());
        let Some(count) = base.count(place) else {
            return Ok(());
        };
        let is_plain = |&id: &usize| fields[id].is_number() && !fields[id].is_size && fields[id].anchor.is_none();
        for extreme in [i64::MAX, i64::MIN] {
            self.attempt(&base, |draft| {
                for field in (place.field..fields.len()).filter(is_plain) {
                    base.beside(place, field).for_each(|number| draft.set(number, extreme));
                }
                draft.delete(place, count - 1..count, Labels::Merge);
            })?;
        }
        Ok(())
    }
}

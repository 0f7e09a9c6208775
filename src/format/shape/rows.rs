//! Rounds that differ in some of their columns.

use foldhash::HashSet;

use super::ColumnStarts;
use crate::format::graph::repeated;
use crate::format::layout::InputBuilder;
use crate::format::model::{FieldId, List};

const MAX_TRIES: u32 = 256;

impl InputBuilder<'_> {
    fn key(&self, columns: &[FieldId], starts: &ColumnStarts, row: usize) -> Vec<i64> {
        columns.iter().map(|&id| self.values(id, starts)[row]).collect()
    }

    pub(super) fn repeated_row(&self, columns: &[FieldId], starts: &ColumnStarts) -> Option<usize> {
        repeated((0..self.values(columns[0], starts).len()).map(|row| self.key(columns, starts, row)))
    }

    /// Draws each repeated round again, ever further from where it was.
    pub(super) fn mend_rows(&mut self, list: &List, columns: &[FieldId], starts: &ColumnStarts) -> Option<()> {
        let (beside, mut seen, mut reach) = (self.format.columns_beside(list, columns[0]), HashSet::default(), 0u32);
        for row in 0..self.values(columns[0], starts).len() {
            let mut tries = 0;
            reach = reach.saturating_sub(1);
            while !seen.insert(self.key(columns, starts, row)) {
                (tries, reach) = (Some(tries + 1).filter(|&tries| tries < MAX_TRIES)?, 62.min(reach + 1));
                if let Some(index) = list.index {
                    self.latest[index] = row as i64 + 1;
                }
                // A column's range may depend on those before it.
                for id in beside.clone() {
                    let mut value = self.values(id, starts)[row];
                    if columns.contains(&id)
                        && let Some((low, high)) = self.wanted_range(id)
                    {
                        value = value.clamp(low, high);
                        let (low, high) =
                            (low.max(value.saturating_sub(1 << reach)), high.min(value.saturating_add(1 << reach)));
                        value = low.wrapping_add(self.mending.as_mut()?.below(high.abs_diff(low) as usize + 1) as i64);
                    }
                    (self.latest[id], self.tree.columns[id][starts.of(id) + row]) = (value, value);
                }
            }
        }
        Some(())
    }
}

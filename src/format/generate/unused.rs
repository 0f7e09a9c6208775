//! Distinct values under a bound that a running value sets, as in "remove one of the items so far".
//! Each round has its own range, so they cannot be spread apart afterwards like other distinct values.

use foldhash::HashMap;

use super::InputGenerator;
use crate::format::error::Result;
use crate::format::model::{FieldId, List};
use crate::format::shape::Shape;

const MOST_DRAWS: u64 = 16;

/// The row at which each value was last written. A rewind may have taken it away since.
pub(super) type ValueRows = HashMap<i64, usize>;

impl InputGenerator<'_> {
    /// Starts to keep track of such columns of `list`.
    pub(super) fn track_used_values(&mut self, list: &List) {
        for shape in &list.shapes {
            if let &Shape::Order(id, order) = shape
                && order.distinct
                && !order.sorted
                && (self.format.fields[id].low.reads_let() || self.format.fields[id].high.reads_let())
            {
                self.used.insert(id, ValueRows::default());
            }
        }
    }

    pub(super) fn admit_unused(&mut self, id: FieldId, range: (i64, i64)) -> Result<()> {
        self.retry(MOST_DRAWS, |this| {
            this.admit_drawn(id, range)?;
            let (field, value, column) = (&this.format.fields[id], this.input.latest[id], &this.input.tree.columns[id]);
            let row = this.used.entry(id).or_default().entry(value).or_insert(column.len());
            if column.get(*row) == Some(&value) {
                return Err(field.at.error(format!("{} has too few distinct values to choose from", field.name)));
            }
            *row = column.len();
            Ok(())
        })
    }
}

//! Makes the values of a list distinct or sorted, in a way that their own rules allow.

use super::ColumnStarts;
use crate::format::expr::Expr;
use crate::format::layout::InputBuilder;
use crate::format::model::{FieldId, List};
use crate::format::nearest::MAX_STEPS;
use crate::format::syntax::ElementOrder;

const MAX_EXCHANGES: usize = 32;

impl InputBuilder<'_> {
    pub(super) fn mend_order(
        &mut self,
        list: &List,
        id: FieldId,
        order: ElementOrder,
        starts: &ColumnStarts,
    ) -> Option<()> {
        if order.distinct {
            let spread = self.spread_apart(list, id, self.values(id, starts).to_vec())?;
            self.tree.columns[id].splice(starts.of(id).., spread);
        }
        if order.sorted {
            let field = &self.format.fields[id];
            self.tree.columns[id][starts.of(id)..].sort_by_key(|&value| field.code(value));
        } else {
            self.exchange_misplaced(list, id, starts);
        }
        Some(())
    }

    /// Moves equal values up, and back down where they run out of room. That keeps the order of the others.
    fn spread_apart(&mut self, list: &List, id: FieldId, mut values: Vec<i64>) -> Option<Vec<i64>> {
        let (low, high) = self.shared_range(list, id);
        let is_steady = |part: &&Expr| match **part {
            Expr::Variable(used) => used == id || used < list.length,
            Expr::Element(used, _) | Expr::Aggregate(_, used) | Expr::Count(used, _) => used < list.length,
            Expr::Running(_) => false,
            _ => true,
        };
        let conditions = self.format.fields[id].condition.iter().flat_map(Expr::conjuncts);
        let steady = Vec::from_iter(conditions.filter(|condition| condition.parts().iter().all(is_steady)));
        let mut first_allowed = |candidates: &mut dyn Iterator<Item = i64>| {
            candidates.take(2 * MAX_STEPS as usize).find(|&value| {
                self.latest[id] = value;
                steady.iter().all(|condition| self.holds(condition))
            })
        };

        let mut places = Vec::from_iter(0..values.len());
        places.sort_by_key(|&at| values[at]);
        let mut last_allowed = None;
        for pair in places.windows(2) {
            let below = values[pair[0]];
            if values[pair[1]] <= below {
                let above = (last_allowed != Some(below)).then(|| first_allowed(&mut (below..=high).skip(1))).flatten();
                last_allowed = above.is_none().then_some(below);
                values[pair[1]] = above.unwrap_or(below);
            }
        }
        for pair in places.windows(2).rev() {
            let above = values[pair[1]];
            if values[pair[0]] >= above {
                values[pair[0]] = first_allowed(&mut (low..above).rev())?;
            }
        }
        Some(values)
    }

    /// Exchanges each value that its place does not allow with another, until one finds no partner.
    fn exchange_misplaced(&mut self, list: &List, id: FieldId, starts: &ColumnStarts) {
        let count = self.values(id, starts).len();
        for row in 0..count {
            let mut tries = 0;
            while !self.fits_its_place(list, id, row, starts) {
                let Some(mending) = self.mending.as_mut().filter(|_| tries < MAX_EXCHANGES) else { return };
                tries += 1;
                let other = (row + tries + mending.below(count)) % count;
                self.tree.columns[id][starts.of(id)..].swap(row, other);
                if ![row, other].into_iter().all(|at| self.fits_its_place(list, id, at, starts)) {
                    self.tree.columns[id][starts.of(id)..].swap(row, other);
                }
            }
        }
    }

    fn fits_its_place(&mut self, list: &List, id: FieldId, row: usize, starts: &ColumnStarts) -> bool {
        if let Some(index) = list.index {
            self.latest[index] = row as i64 + 1;
        }
        for column in self.format.columns_beside(list, id) {
            self.latest[column] = self.values(column, starts)[row];
        }
        let (field, value) = (&self.format.fields[id], self.latest[id]);
        self.range(field).is_ok_and(|(low, high)| (low..=high).contains(&value)) && self.meets_condition(id, value)
    }
}

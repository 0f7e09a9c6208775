//! The value of an expression, as far as a walk has come.

use super::expr::{Expr, Op};
use super::layout::InputBuilder;
use super::model::{FieldId, List};

/// What rules need of an array, matrix or column, so that no use has to go through all of it.
#[derive(Clone, Default)]
pub(super) struct ArraySummary {
    /// Where it starts in its column.
    pub start: usize,
    /// In the order of `Aggregate`. An empty array has no least or greatest element.
    pub aggregates: [Option<i128>; 4],
    /// What its elements count as, ascending, if they are counted.
    sorted: Vec<i64>,
}

impl InputBuilder<'_> {
    /// `None` if it overflows, divides by zero or looks outside an array.
    #[inline]
    pub fn eval(&self, expr: &Expr) -> Option<i64> {
        self.compute(expr)?.try_into().ok()
    }

    #[inline]
    pub fn compute(&self, expr: &Expr) -> Option<i128> {
        match expr {
            Expr::Constant(value) => Some(*value),
            Expr::Variable(id) => Some(self.latest[*id].into()),
            Expr::Aggregate(aggregate, id) => self.arrays[*id].aggregates[*aggregate as usize],
            Expr::Element(id, indices) => self.element_at(*id, indices),
            Expr::Binary(op, operands) => self.combine(*op, operands),
            Expr::Count(id, value) => self.count_of(*id, value),
            Expr::Symbol(id, place) => self.code_of(*id, place),
            Expr::Running(total) => Some(self.totals[*total].into()),
            Expr::Text(_) => None,
        }
    }

    #[inline(never)]
    fn combine(&self, op: Op, [a, b]: &[Expr; 2]) -> Option<i128> {
        match (op, self.compute(a)?) {
            (Op::And, 0) => Some(0),
            (Op::Or, a) if a != 0 => Some(1),
            (_, a) => op.apply(a, self.compute(b)?),
        }
    }

    #[inline(never)]
    fn element_at(&self, id: FieldId, indices: &[Expr]) -> Option<i128> {
        let (row, column) = (self.row_of(id, indices)?, &self.tree.columns[id]);
        let is_on_trial = row == column.len() && self.on_trial == Some(id);
        Some(if is_on_trial { self.latest[id] } else { *column.get(row)? }.into())
    }

    /// Where an element is in its column, or would be.
    pub fn row_of(&self, id: FieldId, indices: &[Expr]) -> Option<usize> {
        let index = |at: usize| usize::try_from(self.eval(&indices[at])?).ok()?.checked_sub(1);
        let place = match self.format.fields[id].row_length.map(|length| self.latest[length] as usize) {
            Some(width) => index(0)?.checked_mul(width)?.checked_add(index(1).filter(|&index| index < width)?)?,
            None => index(0)?,
        };
        place.checked_add(self.arrays[id].start)
    }

    #[inline(never)]
    fn count_of(&self, id: FieldId, value: &Expr) -> Option<i128> {
        let (sorted, value) = (&self.arrays[id].sorted, self.eval(value)?);
        Some((sorted.partition_point(|&other| other <= value) - sorted.partition_point(|&other| other < value)) as i128)
    }

    #[inline(never)]
    fn code_of(&self, id: FieldId, place: &Expr) -> Option<i128> {
        Some(self.format.fields[id].code(self.eval(place)?).into())
    }

    pub fn holds(&self, condition: &Expr) -> bool {
        self.compute(condition).is_some_and(|truth| truth != 0)
    }

    /// Notes what rules may ask of the arrays and columns of a list that has ended.
    pub fn summarize(&mut self, list: &List) {
        for &id in &list.read_fields {
            let (field, array) = (&self.format.fields[id], &mut self.arrays[id]);
            let values = self.tree.columns[id][array.start..].iter().map(|&value| field.code(value));
            let wide = values.clone().map(i128::from);
            array.aggregates = [Some(wide.clone().sum()), wide.clone().min(), wide.max(), Some(values.len() as i128)];
            if field.is_counted {
                array.sorted = values.collect();
                array.sorted.sort_unstable();
            }
        }
    }
}

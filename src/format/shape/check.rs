//! Finds the shape that a list breaks.

use super::{ColumnStarts, Shape};
use crate::format::expr::Expr;
use crate::format::graph::{repeated, repeated_number};
use crate::format::layout::InputBuilder;
use crate::format::model::{FieldId, List, Node};

/// The value to blame, if there is one, and what is wrong.
pub(super) type ShapeFault = (Option<usize>, String);

impl InputBuilder<'_> {
    /// The first shape that the list just closed breaks, with the element to blame.
    pub fn broken_shape(&mut self, list: &List, starts: &ColumnStarts) -> Option<ShapeFault> {
        let (place, message) = list.shapes.iter().find_map(|shape| self.shape_fault(shape, list, starts))?;
        // The rounds of a `choose` are not those of its columns.
        Some((place.filter(|_| !matches!(list.body, Node::Choice(..))), message))
    }

    pub(super) fn values(&self, id: FieldId, starts: &ColumnStarts) -> &[i64] {
        &self.tree.columns[id][starts.of(id)..]
    }

    pub(super) fn bounds(&self, [low, high]: &[Expr; 2]) -> Option<(i64, i64)> {
        self.eval(low).zip(self.eval(high))
    }

    pub(super) fn shape_fault(&mut self, shape: &Shape, list: &List, starts: &ColumnStarts) -> Option<ShapeFault> {
        let fields = &self.format.fields;
        let (id, place, fault) = match *shape {
            Shape::Edges(ref rules) => return self.edge_fault(list, rules),
            Shape::DistinctRows(ref columns) => {
                let at = self.repeated_row(columns, starts)?;
                let names = Vec::from_iter(columns.iter().map(|&id| fields[id].name.as_str())).join(", ");
                return Some((Some(at), format!("({names}) must be distinct, but this repeats an earlier round")));
            }
            Shape::Counts(id, ref tallies) => (id, None, self.count_fault(id, tallies, starts)?),
            Shape::Total(id, ref bounds) => {
                let total: i128 = self.values(id, starts).iter().map(|&value| i128::from(value)).sum();
                match self.bounds(bounds) {
                    Some((low, _)) if total < low.into() => (id, None, format!("adds up to {total}, less than {low}")),
                    Some((_, high)) if total > high.into() => {
                        (id, None, format!("adds up to {total}, more than {high}"))
                    }
                    Some(_) => return None,
                    None => (id, None, "has a bound on its sum that cannot be computed".to_owned()),
                }
            }
            Shape::Order(id, order) => {
                let (field, values) = (&fields[id], self.values(id, starts));
                let falls = |pair: &[i64]| order.sorted && field.code(pair[0]) > field.code(pair[1]);
                if let Some(at) = values.windows(2).position(falls) {
                    let [first, second] = [at, at + 1].map(|at| field.spell(values[at]));
                    (id, Some(at + 1), format!("must be sorted, but {second} follows {first}"))
                } else {
                    let at = order.distinct.then(|| repeated_number(values))??;
                    (id, Some(at), format!("must be distinct, but {} occurs again", field.spell(values[at])))
                }
            }
            Shape::DistinctStrings(id, length) => {
                let strings = split(self.values(id, starts), self.values(length, starts));
                (id, Some(repeated(strings.iter())?), "must be distinct, but repeats an earlier string".to_owned())
            }
            Shape::Mirrored(id) => {
                let (values, rows) = (self.values(id, starts), self.latest[list.length] as usize);
                match fields[id].row_length {
                    None => {
                        let at = (0..rows).find(|&at| values[at] != values[rows - 1 - at])?;
                        (
                            id,
                            Some(rows - 1 - at),
                            format!("must be a palindrome, but differs at {} and {}", at + 1, rows - at),
                        )
                    }
                    Some(_) if values.len() != rows * rows => {
                        (id, None, "must be symmetric, but is not square".to_owned())
                    }
                    Some(_) => {
                        let mut cells = (0..rows).flat_map(|i| (0..i).map(move |j| (i, j)));
                        let (i, j) = cells.find(|&(i, j)| values[i * rows + j] != values[j * rows + i])?;
                        (
                            id,
                            Some(i),
                            format!("must be symmetric, but [{0}][{1}] differs from [{1}][{0}]", i + 1, j + 1),
                        )
                    }
                }
            }
            Shape::Balanced(id, ref brackets) => (
                id,
                Some(brackets.unmatched(self.values(id, starts))?),
                "must be balanced, but this bracket has no partner".to_owned(),
            ),
            Shape::Matches(id, ref automaton) => {
                let values = self.values(id, starts);
                let at = automaton.mismatch(values)?;
                (id, Some(at).filter(|&at| at < values.len()), format!("must match {}", automaton.shown))
            }
            Shape::Holds(_, ref holds, _) if self.holds(holds) => return None,
            Shape::Holds(id, _, ref text) => (id, None, format!("breaks its \"where\" condition {text}")),
        };
        Some((place, format!("{} {fault}", fields[id].name)))
    }
}

/// The strings of these `lengths` that `letters` hold.
pub(super) fn split<'a>(mut letters: &'a [i64], lengths: &[i64]) -> Vec<&'a [i64]> {
    lengths.iter().filter_map(|&length| letters.split_off(..length as usize)).collect()
}

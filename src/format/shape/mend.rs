//! Changes the values of a list so that it has its shapes.

use foldhash::HashSet;

use super::check::split;
use super::{ColumnStarts, Mending, Shape};
use crate::format::expr::{Aggregate, Expr};
use crate::format::layout::InputBuilder;
use crate::format::model::{FieldId, List};
use crate::format::syntax::ElementOrder;

impl InputBuilder<'_> {
    /// Mends the columns of the list just closed, but not its bytes. `None` if that cannot be done.
    pub(super) fn mend(&mut self, list: &List, starts: &ColumnStarts) -> Option<()> {
        for shape in &list.shapes {
            if self.shape_fault(shape, list, starts).is_none() {
                continue;
            }
            match *shape {
                Shape::Edges(ref rules) => self.mend_edges(list, rules)?,
                Shape::DistinctRows(ref columns) => self.mend_rows(list, columns, starts)?,
                Shape::Holds(id, ref holds, _) => {
                    self.mend_element(list, id, holds, starts).or_else(|| self.mend_extreme(list, id, holds, starts))?
                }
                Shape::Order(id, order) => self.mend_order(list, id, order, starts)?,
                Shape::DistinctStrings(id, length) => self.mend_strings(list, id, length, starts)?,
                Shape::Counts(id, _)
                | Shape::Total(id, _)
                | Shape::Mirrored(id)
                | Shape::Balanced(id, _)
                | Shape::Matches(id, _) => {
                    let values = self.mended_values(shape, list, id, starts)?;
                    if list.layout.is_text() {
                        self.latest[list.length] = values.len() as i64;
                        self.tree.columns[list.length][starts.of(list.length)] = values.len() as i64;
                    }
                    self.tree.columns[id].splice(starts.of(id).., values);
                }
            }
            self.summarize(list);
        }
        Some(())
    }

    /// The range that the values of a field share. If each has its own, one that holds them all.
    pub(super) fn shared_range(&self, list: &List, id: FieldId) -> (i64, i64) {
        let field = &self.format.fields[id];
        let is_steady = |bound: &Expr| !bound.reads_let() && bound.variables().iter().all(|&used| used < list.length);
        let bound = |bound: &Expr| is_steady(bound).then(|| self.eval(bound)).flatten();
        let (low, high) = field.wanted;
        (bound(&field.low).map_or(low, |own| own.max(low)), bound(&field.high).map_or(high, |own| own.min(high)))
    }

    fn mended_values(&mut self, shape: &Shape, list: &List, id: FieldId, starts: &ColumnStarts) -> Option<Vec<i64>> {
        let (field, range) = (&self.format.fields[id], self.shared_range(list, id));
        let (mut values, rows) = (self.values(id, starts).to_vec(), self.latest[list.length] as usize);
        let lengths =
            self.wanted_range(list.length).map_or(rows..=rows, |(least, most)| least as usize..=most as usize);
        match shape {
            Shape::Counts(_, tallies) => self.mend_counts(&mut values, tallies, range)?,
            Shape::Total(_, bounds) => {
                let totals = self.bounds(bounds)?;
                mend_total(&mut values, range, totals, self.mending.as_mut()?)?
            }
            Shape::Balanced(_, brackets) => brackets.mend(&mut values, lengths)?,
            Shape::Matches(_, automaton) => automaton.mend(&mut values, lengths, self.mending.as_mut()?)?,
            Shape::Mirrored(_) if field.row_length.is_none() => {
                (0..rows / 2).for_each(|at| values[rows - 1 - at] = values[at])
            }
            Shape::Mirrored(_) if values.len() == rows * rows => {
                for (i, j) in (0..rows).flat_map(|i| (0..i).map(move |j| (i, j))) {
                    values[i * rows + j] = values[j * rows + i];
                }
            }
            _ => return None,
        }
        Some(values)
    }

    /// Changes one of the elements that the condition names, the last first.
    fn mend_element(&mut self, list: &List, id: FieldId, holds: &Expr, starts: &ColumnStarts) -> Option<()> {
        let range = Some(self.shared_range(list, id)).filter(|(low, high)| low <= high)?;
        for part in holds.parts().into_iter().rev() {
            let row = match part {
                Expr::Element(field, indices) if *field == id => self.row_of(id, indices)?,
                _ => continue,
            };
            let old = *self.tree.columns[id].get(row)?;
            let found = self.nearest(old, range, holds, |input, value| input.tree.columns[id][row] = value);
            self.tree.columns[id][row] = old;
            let Some(new) = found else { continue };
            // An exchange keeps the values distinct, and their counts as they are.
            let is_counted = list
                .shapes
                .iter()
                .any(|shape| matches!(shape, Shape::Counts(..) | Shape::Order(_, ElementOrder { sorted: false, .. })));
            let values = &mut self.tree.columns[id][starts.of(id)..];
            if is_counted
                && let Some(other) =
                    self.mending.as_mut()?.places(values.len()).into_iter().find(|&at| values[at] == new)
            {
                values[other] = old;
            }
            self.tree.columns[id][row] = new;
            return Some(());
        }
        None
    }

    /// Moves the greatest or the least element, and those that it passes.
    fn mend_extreme(&mut self, list: &List, id: FieldId, holds: &Expr, starts: &ColumnStarts) -> Option<()> {
        let range = Some(self.shared_range(list, id)).filter(|(low, high)| low <= high)?;
        let (least, most) = (*self.values(id, starts).iter().min()?, *self.values(id, starts).iter().max()?);
        for (extreme, old) in [(Aggregate::Max, most), (Aggregate::Min, least)] {
            if !self.format.fields[id].is_number() || !holds.parts().contains(&&Expr::Aggregate(extreme, id)) {
                continue;
            }
            let put = |input: &mut Self, value: i64| {
                let aggregates = &mut input.arrays[id].aggregates;
                aggregates[Aggregate::Min as usize] = Some(least.min(value).into());
                aggregates[Aggregate::Max as usize] = Some(most.max(value).into());
                aggregates[extreme as usize] = Some(value.into());
            };
            let found = self.nearest(old, range, holds, put);
            put(self, old);
            let Some(new) = found else { continue };
            let values = &mut self.tree.columns[id][starts.of(id)..];
            let at = self.mending.as_mut()?.places(values.len()).into_iter().find(|&at| values[at] == old)?;
            values[at] = new;
            for value in values {
                *value = if extreme == Aggregate::Max { new.min(*value) } else { new.max(*value) };
            }
            return Some(());
        }
        None
    }

    /// Changes letters of each string that repeats an earlier one, and lengthens it if that is not enough.
    fn mend_strings(&mut self, list: &List, id: FieldId, length: FieldId, starts: &ColumnStarts) -> Option<()> {
        let (letters, longest) =
            (self.format.fields[id].span.1 as usize + 1, self.shared_range(list, length).1 as usize);
        let mut strings = Vec::from_iter(
            split(self.values(id, starts), self.values(length, starts)).into_iter().map(<[i64]>::to_vec),
        );
        let left_of = |&sum: &usize| Some(self.eval(&self.format.sums[sum].limit)?.saturating_sub(self.totals[sum]));
        let mut room = self.format.fields[length].sums.iter().filter_map(left_of).min().unwrap_or(i64::MAX);
        let (mending, mut seen) =
            (self.mending.as_mut().filter(|mending| mending.random.is_some())?, HashSet::default());
        let is_free = self.format.fields[length].low != self.format.fields[length].high;
        for string in &mut strings {
            let mut tries = 0;
            while !seen.insert(string.clone()) {
                tries = Some(tries + 1).filter(|&tries| tries < 4096)?;
                if is_free && room > 0 && string.len() < longest && (string.is_empty() || tries % 8 == 0) {
                    string.push(0);
                    room -= 1;
                }
                let at = mending.below(string.len().max(1));
                *string.get_mut(at)? = mending.below(letters) as i64;
            }
        }
        self.tree.columns[length].splice(starts.of(length).., strings.iter().map(|string| string.len() as i64));
        self.tree.columns[id].splice(starts.of(id).., strings.concat());
        Some(())
    }
}

/// Moves every value by the same share of its room, which keeps their order.
fn mend_total(
    values: &mut [i64],
    (low, high): (i64, i64),
    (least, most): (i64, i64),
    mending: &mut Mending,
) -> Option<()> {
    let total: i128 = values.iter().map(|&value| i128::from(value)).sum();
    let (end, target) = if total > most.into() { (low, most) } else { (high, least) };
    let room = |value: i64| u128::from(value.abs_diff(end));
    let (all_room, mut left) = (values.iter().map(|&value| room(value)).sum::<u128>(), total.abs_diff(target.into()));
    if least > most || left > all_room {
        return None;
    }
    let (share, sign) = (left, (i128::from(target) - total).signum());
    let mut shift = |value: &mut i64, step: u128| {
        let step = step.min(left).min(room(*value));
        *value = (i128::from(*value) + sign * step as i128) as i64;
        left -= step;
    };
    for value in values.iter_mut() {
        shift(value, room(*value).checked_mul(share).map_or(0, |product| product / all_room));
    }
    let places = mending.places(values.len());
    for step in [1, u128::MAX] {
        places.iter().for_each(|&at| shift(&mut values[at], step));
    }
    Some(())
}

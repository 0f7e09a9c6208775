//! Makes a list as long as it may be by repeating it.

use crate::format::expr::{Expr, saturate};
use crate::format::model::{FieldId, List, ListId};
use crate::format::tree::{ParsedInput, ValueId};

/// A list is not grown beyond about this many values.
const MAX_GROWN_VALUES: i64 = 1 << 21;

impl<'a> ParsedInput<'a> {
    /// Grows occurrence `row` of a list, and the lists that share its count. If `moves_labels`, each
    /// lap names its own elements, so a chain of parents gets deeper; otherwise it is an exact copy.
    pub(super) fn grow(&self, id: ListId, row: usize, moves_labels: bool) -> Option<ParsedInput<'a>> {
        let (fields, list) = (&self.format.fields, &self.format.lists[id]);
        let length = ValueId { field: list.length, row };
        let period = Some(self.tree[length]).filter(|&period| period > 0)?;
        // A length such as `2*n` has no counter, and grows in proportion to its variable.
        let counter = list.counter.map(|(field, _)| field).or(fields[list.length].high.variables().pop())?;
        let count = self.enclosing(length, Some(counter).filter(|&id| fields[id].sets_size())?);
        let current = self.value(count)?;
        let lap = if list.counter.is_some() { period } else { current.max(1) };
        let mut counts = vec![(count, lap)];
        let mut steps = vec![0; fields.len()];
        let mut extra = self.room_to_grow(list, count, lap);

        // Each copy of a graph starts at the last vertex of the one before, which keeps it connected.
        let graph = list.graph.as_ref().and_then(|graph| Some((graph, fields[graph.vertices].anchor?)));
        if let Some((graph, (vertices, more))) = graph {
            let vertices = self.enclosing(length, vertices);
            let step = self.value(vertices)?.saturating_add(more - 1).max(1);
            graph.ends.iter().for_each(|&end| steps[end] = step);
            if vertices != count {
                extra = extra.min((self.room_to_grow(list, vertices, step) / step).saturating_mul(lap));
                counts.push((vertices, step));
            }
        }
        for (id, field) in fields.iter().enumerate() {
            if moves_labels && !field.is_size && field.anchor.is_some_and(|(of, _)| of == count.field) {
                steps[id] = lap;
            } else if field.is_ordered {
                steps[id] = self.width(count, id);
            }
        }

        // Some rules hold only for whole laps, and others only for fewer of them.
        let fewer = std::iter::successors(Some(extra / lap), |laps| Some(laps / 4)).map(|laps| laps * lap);
        let exact = Some(extra).filter(|extra| extra % lap != 0 && graph.is_none());
        exact.into_iter().chain(fewer).take_while(|&extra| extra > 0).find_map(|extra| {
            let mut draft = self.edit();
            for &(place, step) in &counts {
                let more = if place == count { extra } else { extra / lap * step };
                draft.set(place, self.tree[place].saturating_add(more));
            }
            draft.lap_steps = Some(steps.clone());
            draft.finish()
        })
    }

    /// How many integers the values of `field` beside `place` span.
    fn width(&self, place: ValueId, field: FieldId) -> i64 {
        let values = || self.beside(place, field).map(|place| i128::from(self.tree[place]));
        saturate(values().max().unwrap_or(0) - values().min().unwrap_or(0) + 1)
    }

    /// How much `count` can rise within its range and the plain sums, if one `lap` repeats `list`.
    fn room_to_grow(&self, list: &List, count: ValueId, lap: i64) -> i64 {
        let values: usize = list.inner.clone().map(|field| self.beside(count, field).count()).sum();
        let mut room = self.format.fields[count.field].wanted.1.saturating_sub(self.tree[count]);
        room = room.min((MAX_GROWN_VALUES / values.max(1) as i64 - 1).saturating_mul(lap));
        for sum in &self.format.sums {
            let (&Expr::Variable(field), &Expr::Constant(limit)) = (&sum.term, &sum.limit) else { continue };
            let left = limit - self.tree.columns[field].iter().map(|&value| i128::from(value)).sum::<i128>();
            if field == count.field {
                room = room.min(saturate(left));
            } else if list.inner.contains(&field) {
                let per_lap: i128 = self.beside(count, field).map(|place| i128::from(self.tree[place])).sum();
                room = room.min(saturate(left.saturating_mul(lap.into()) / per_lap.max(1)));
            }
        }
        room
    }
}

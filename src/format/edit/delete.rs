//! Deletes some of the things that a value counts.
//!
//! They go from every list of that length, and the labels are renumbered: the values that name one
//! of them, such as `x: 1..n`.

use std::collections::HashSet;
use std::ops::Range;

use super::Draft;
use crate::format::graph::Partition;
use crate::format::model::{FieldId, Graph, ListId, ListLayout};
use crate::format::tree::{ParsedInput, ValueId};

/// What becomes of the values that name a deleted index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Labels {
    /// They name a neighbour instead. In a graph this contracts edges.
    Merge,
    /// Their lines go too: the edges at a vertex, or the queries about an element.
    Drop,
    /// Nothing is renumbered, for values that are only bounded by the count.
    Keep,
}

impl ParsedInput<'_> {
    /// The value at `place`, if it is small enough to count things in this input.
    pub fn count(&self, place: ValueId) -> Option<usize> {
        usize::try_from(self.value(place)?).ok().filter(|count| (1..=4 * self.bytes.len() + 1024).contains(count))
    }

    /// The ways to treat labels that make sense for `count`, the likeliest first.
    pub fn ways_to_delete(&self, count: ValueId) -> &'static [Labels] {
        match self.graph(count) {
            Some(_) => &[Labels::Merge, Labels::Drop],
            None if self.all_labels(count).next().is_some() => &[Labels::Merge, Labels::Drop, Labels::Keep],
            None => &[Labels::Keep],
        }
    }

    /// The first graph whose vertices `count` counts.
    fn graph(&self, count: ValueId) -> Option<&Graph> {
        let mut graphs = self.format.lists.iter().filter_map(|list| list.graph.as_ref());
        graphs.find(|graph| self.format.fields[graph.vertices].anchor == Some((count.field, 0)))
    }

    /// The index that the value at `place` names, if it is a label of `count`.
    fn label(&self, count: ValueId, place: ValueId) -> Option<usize> {
        let index = self.tree[place].checked_sub(self.label_offset(count, place.field)? + 1)?;
        (0..self.tree[count]).contains(&index).then_some(index as usize)
    }

    fn label_offset(&self, count: ValueId, field: FieldId) -> Option<i64> {
        let field = &self.format.fields[field];
        field.anchor.filter(|&(id, _)| id == count.field && !field.is_size && field.is_written()).map(|(_, more)| more)
    }

    /// The labels inside element `row` of a list, each with its index.
    fn labels(&self, count: ValueId, list: Option<ListId>, row: usize) -> impl Iterator<Item = (ValueId, usize)> {
        let fields = list.map_or(0..self.format.fields.len(), |list| self.format.lists[list].inner.clone());
        let fields = fields.filter(move |&field| self.label_offset(count, field).is_some());
        let places = fields.flat_map(move |field| self.rows(list, row, field).map(move |row| ValueId { field, row }));
        places.filter_map(move |place| Some((place, self.label(count, place)?)))
    }

    fn all_labels(&self, count: ValueId) -> impl Iterator<Item = (ValueId, usize)> {
        self.labels(count, self.format.fields[count.field].owner, count.row)
    }
}

impl Draft<'_, '_> {
    /// Deletes the indices `run` of what `count` counts, and lowers the counts of all that goes.
    /// It does nothing if there are no such indices.
    pub fn delete(&mut self, count: ValueId, run: Range<usize>, labels: Labels) {
        let input = self.original;
        let Some(total) = input.count(count).filter(|&total| run.end <= total) else { return };
        self.tree[count] = self.tree[count].saturating_sub(run.len() as i64);
        if labels != Labels::Keep {
            self.renumber(count, total, &run);
        }
        for (id, list) in input.format.lists.iter().enumerate() {
            let offset = list.counter.filter(|&(field, _)| field == count.field).map(|(_, offset)| offset);
            for length in input.beside(count, list.length) {
                let elements = input.elements(id, length.row);
                let names_deleted = |&row: &usize| input.labels(count, Some(id), row).any(|(_, at)| run.contains(&at));
                let deleted: Vec<usize> = match (offset, &list.graph) {
                    (Some(offset), None) | (Some(offset @ 0), Some(_)) => {
                        let start = run.start.saturating_add_signed(offset as isize);
                        let deleted = Vec::from_iter(elements.clone().skip(start).take(run.len()));
                        if let Some(field) = list.sole_field().filter(|_| list.distinct) {
                            self.close_permutation(count, field, elements, &deleted);
                        }
                        deleted
                    }
                    _ if labels == Labels::Drop && list.layout == ListLayout::Lines => {
                        elements.filter(names_deleted).collect()
                    }
                    (_, Some(graph)) if labels == Labels::Merge => {
                        // Renumbering turns some edges into loops, or into repeats.
                        let mut seen = HashSet::new();
                        let is_collapsed = |&row: &usize| {
                            let [u, v] = graph.ends.map(|field| self.tree[ValueId { field, row }]);
                            u == v && names_deleted(&row) || graph.simple && !seen.insert(graph.key([u, v]))
                        };
                        elements.filter(is_collapsed).collect()
                    }
                    _ => break,
                };
                deleted.iter().for_each(|&row| self.copies[id][row] = 0);
                if let Some((field, _)) = list.counter.filter(|_| offset.is_none() && !deleted.is_empty()) {
                    let own_count = input.enclosing(length, field);
                    self.tree[own_count] = input.tree[own_count].saturating_sub(deleted.len() as i64);
                }
            }
        }
    }

    /// Lowers the labels of a distinct list into the gaps that the `deleted` ones leave.
    fn close_permutation(&mut self, count: ValueId, field: FieldId, elements: Range<usize>, deleted: &[usize]) {
        let label = |row| self.original.label(count, ValueId { field, row });
        let mut gone = Vec::from_iter(deleted.iter().filter_map(|&row| label(row)));
        gone.sort_unstable();
        for (row, index) in elements.filter_map(|row| Some((row, label(row)?))) {
            let place = ValueId { field, row };
            self.tree[place] = self.original.tree[place] - gone.partition_point(|&other| other < index) as i64;
        }
    }

    /// Closes the gap that `run` leaves. A deleted vertex joins one that an edge leads to, and any
    /// other deleted index joins the one before the run.
    fn renumber(&mut self, count: ValueId, total: usize, run: &Range<usize>) {
        let (input, mut parts) = (self.original, Partition::new(total));
        if let Some(graph) = input.graph(count) {
            for ValueId { row, .. } in input.beside(count, graph.ends[0]) {
                match graph.ends.map(|field| Some(parts.leader(input.label(count, ValueId { field, row })?))) {
                    [Some(u), Some(v)] if run.contains(&v) => parts.absorb(u, v),
                    [Some(u), Some(v)] if run.contains(&u) => parts.absorb(v, u),
                    _ => {}
                }
            }
        }
        for (place, index) in input.all_labels(count) {
            let new = match parts.leader(index) {
                kept if kept < run.start => kept,
                kept if kept >= run.end => kept - run.len(),
                _ => run.start.saturating_sub(1),
            };
            self.tree[place] = self.tree[place].saturating_add(new as i64 - index as i64);
        }
    }
}

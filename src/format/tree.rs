//! The values of one input, as a tree that is stored by columns.
//!
//! Each field has a column, with a value for every element of the list that owns the field. The
//! length of a list is a field too, so the lengths say which rows belong to which element.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut, Range};

use super::model::{FieldId, Format, ListId};

/// Where one value of an input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ValueId {
    pub(super) field: FieldId,
    pub(super) row: usize,
}

#[derive(Clone, Debug)]
pub(super) struct ValueTree {
    pub columns: Vec<Vec<i64>>,
    /// The field of each value, in reading order. A description has no room for 2^16 fields.
    pub order: Vec<u16>,
}

impl ValueTree {
    /// The last `count` values of a column.
    pub fn last(&self, field: FieldId, count: usize) -> &[i64] {
        &self.columns[field][self.columns[field].len() - count..]
    }
}

impl Index<ValueId> for ValueTree {
    type Output = i64;

    fn index(&self, place: ValueId) -> &i64 {
        &self.columns[place.field][place.row]
    }
}

impl IndexMut<ValueId> for ValueTree {
    fn index_mut(&mut self, place: ValueId) -> &mut i64 {
        &mut self.columns[place.field][place.row]
    }
}

/// A valid input: its clean bytes, and its values. [`Format::read`] makes one.
#[derive(Clone, Debug)]
pub struct ParsedInput<'a> {
    pub(super) format: &'a Format,
    pub(super) bytes: Vec<u8>,
    pub(super) tree: ValueTree,
    /// For each list, the first row of each of its occurrences, and the row after the last.
    starts: Vec<Vec<usize>>,
}

impl<'a> ParsedInput<'a> {
    pub(super) fn new(format: &'a Format, bytes: Vec<u8>, tree: ValueTree) -> Self {
        let mut starts = vec![vec![0]; format.lists.len()];
        for (list, starts) in format.lists.iter().zip(&mut starts) {
            for &length in &tree.columns[list.length] {
                starts.push(starts[starts.len() - 1] + length as usize);
            }
        }
        ParsedInput { format, bytes, tree, starts }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Every value in reading order, with the length of each list after its elements.
    pub fn places(&self) -> impl Iterator<Item = ValueId> {
        let mut rows = vec![0; self.format.fields.len()];
        self.tree.order.iter().map(move |&field| {
            rows[usize::from(field)] += 1;
            ValueId { field: field.into(), row: rows[usize::from(field)] - 1 }
        })
    }

    /// What the description calls the value: `a` for an element, and `the length of a[]`.
    pub fn name(&self, place: ValueId) -> String {
        self.format.fields[place.field].title()
    }

    /// A decimal is scaled to an integer, and a word or a letter is its place among the choices.
    pub fn value(&self, place: ValueId) -> Option<i64> {
        self.tree.columns[place.field].get(place.row).copied()
    }

    /// The values that count elements or vertices, each with the number of values that depend on it.
    pub fn counts(&self) -> BTreeMap<ValueId, usize> {
        let mut counts = BTreeMap::new();
        for list in &self.format.lists {
            let vertices = list.graph.as_ref().and_then(|graph| self.format.fields[graph.vertices].anchor);
            let [length, vertices] = [list.counter, vertices].map(|count| count.map(|(field, _)| field));
            for field in length.into_iter().chain(vertices.filter(|_| vertices != length)) {
                for row in 0..self.tree.columns[list.length].len() {
                    let place = ValueId { field: list.length, row };
                    let inside: usize = list
                        .inner
                        .clone()
                        .map(|inner| self.rows(self.format.fields[list.length].owner, row, inner).len())
                        .sum();
                    *counts.entry(self.enclosing(place, field)).or_default() += 1 + inside;
                }
            }
        }
        counts
    }

    /// The rows that are the elements of occurrence `row` of a list.
    pub(super) fn elements(&self, list: ListId, row: usize) -> Range<usize> {
        self.starts[list][row]..self.starts[list][row + 1]
    }

    /// The rows of `field` inside element `row` of a list, or inside the whole input.
    pub(super) fn rows(&self, list: Option<ListId>, row: usize, field: FieldId) -> Range<usize> {
        match self.format.fields[field].owner {
            owner if owner == list => row..row + 1,
            None => 0..0,
            Some(owner) => {
                let outer = self.rows(list, row, self.format.lists[owner].length);
                self.starts[owner][outer.start]..self.starts[owner][outer.end]
            }
        }
    }

    /// The values of `field` inside the element that holds `place`.
    pub(super) fn beside(&self, place: ValueId, field: FieldId) -> impl Iterator<Item = ValueId> + use<> {
        self.rows(self.format.fields[place.field].owner, place.row, field).map(move |row| ValueId { field, row })
    }

    /// The value of `field` that is in scope at `place`.
    pub(super) fn enclosing(&self, place: ValueId, field: FieldId) -> ValueId {
        let fields = &self.format.fields;
        let Some(list) = fields[place.field].owner.filter(|&list| Some(list) != fields[field].owner) else {
            return ValueId { field, row: place.row };
        };
        let row = self.starts[list].partition_point(|&start| start <= place.row) - 1;
        self.enclosing(ValueId { field: self.format.lists[list].length, row }, field)
    }
}

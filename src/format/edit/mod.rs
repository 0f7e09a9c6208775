//! Changes to an input that keep it valid.
//!
//! Edits are made to a draft, and may break rules. Finishing walks the description again, takes
//! each value from the draft, and repairs: values are pulled into their ranges, and lists are cut or
//! filled to their lengths, and conditions and shapes are mended. Reading the result then checks
//! every rule.

mod delete;
mod grow;
mod mutate;
mod split;

pub use delete::Labels;
pub use split::MultiTest;

use std::collections::BTreeSet;

use super::error::Result;
use super::layout::{InputBuilder, MAX_EMPTY_ELEMENTS, MAX_INPUT_BYTES, Walker};
use super::model::{FieldId, ListId};
use super::tree::{ParsedInput, ValueId, ValueTree};

/// An input with edits. Places are those of the original, whatever has been deleted or inserted.
pub struct Draft<'a, 'original> {
    original: &'original ParsedInput<'a>,
    tree: ValueTree,
    /// For each list, how often each of its elements is written.
    copies: Vec<Vec<u8>>,
    /// How many elements may be made up to fill lists.
    pub room: usize,
    /// If set, a list that is too short starts over, and each lap adds this much to each field.
    lap_steps: Option<Vec<i64>>,
}

impl<'a> ParsedInput<'a> {
    pub fn edit(&self) -> Draft<'a, '_> {
        let total = |length: FieldId| self.tree.columns[length].iter().sum::<i64>() as usize;
        let copies = self.format.lists.iter().map(|list| vec![1; total(list.length)]).collect();
        Draft { original: self, tree: self.tree.clone(), copies, room: MAX_EMPTY_ELEMENTS, lap_steps: None }
    }
}

impl<'a> Draft<'a, '_> {
    /// Changes a value. If it is a count, its lists change at their ends.
    pub fn set(&mut self, place: ValueId, value: i64) {
        self.tree[place] = value;
    }

    /// Raises a count by one, and repeats element `index` of each list that it counts. Edges and
    /// distinct elements cannot be repeated, so those lists gain a new one at their end.
    pub fn insert(&mut self, count: ValueId, index: usize) {
        self.tree[count] = self.tree[count].saturating_add(1);
        for (id, list) in self.original.format.lists.iter().enumerate() {
            if list.counter.is_some_and(|(field, _)| field == count.field) && !list.distinct && list.graph.is_none() {
                let lengths = self.original.beside(count, list.length);
                for row in lengths.filter_map(|length| self.original.elements(id, length.row).nth(index)) {
                    self.copies[id][row] = self.copies[id][row].saturating_add(1);
                }
            }
        }
    }

    /// The values inside the elements that have been deleted.
    pub(super) fn deleted(&self) -> BTreeSet<ValueId> {
        let mut deleted = BTreeSet::new();
        for (id, list) in self.original.format.lists.iter().enumerate() {
            for element in (0..self.copies[id].len()).filter(|&row| self.copies[id][row] == 0) {
                for field in list.inner.clone() {
                    deleted.extend(self.original.rows(Some(id), element, field).map(|row| ValueId { field, row }));
                }
            }
        }
        deleted
    }

    /// The repaired input, or `None` if it still breaks a rule.
    pub fn finish(self) -> Option<ParsedInput<'a>> {
        self.finish_if(|_| true)
    }

    /// As `finish`, but spares checking bytes that are not `wanted`, such as ones seen before.
    pub fn finish_if(self, wanted: impl FnOnce(&[u8]) -> bool) -> Option<ParsedInput<'a>> {
        let format = self.original.format;
        let (input, rows) = (InputBuilder::new(format, false), vec![None; format.lists.len()]);
        let mut repair = Repair { input, rows, laps: vec![0; format.lists.len()], room: self.room, draft: &self };
        repair.input.start_mending(None);
        repair.node(&format.root).ok()?;
        let bytes = Some(repair.input.bytes).filter(|bytes| wanted(bytes))?;
        format.read(&bytes).ok().filter(|read| read.bytes == bytes)
    }
}

struct Repair<'a, 'draft> {
    input: InputBuilder<'a>,
    draft: &'draft Draft<'a, 'draft>,
    /// For each list, the row of the element that is being written, unless that is made up.
    rows: Vec<Option<usize>>,
    /// For each list, how often it has started over.
    laps: Vec<i64>,
    room: usize,
}

impl Repair<'_, '_> {
    fn place(&self, field: FieldId) -> Option<ValueId> {
        let row = self.input.format.fields[field].owner.map_or(Some(0), |list| self.rows[list])?;
        Some(ValueId { field, row })
    }

    fn drafted(&self, place: ValueId) -> i64 {
        match (&self.draft.lap_steps, self.input.format.fields[place.field].owner) {
            (Some(steps), Some(list)) => {
                self.draft.tree[place].saturating_add(steps[place.field].saturating_mul(self.laps[list]))
            }
            _ => self.draft.tree[place],
        }
    }

    /// Admits the value in `low..=high` that is nearest to the draft's, and gives it.
    fn admit(&mut self, id: FieldId, (low, high): (i64, i64)) -> Result<i64> {
        let field = &self.input.format.fields[id];
        let (least, most) = field.wanted;
        let value = match (self.place(id), field.owner.map(|list| &self.input.format.lists[list])) {
            // A value that was outside the range asked for need not jump into it.
            (Some(place), _) if !(least..=most).contains(&self.draft.original.tree[place]) => self.drafted(place),
            (Some(place), _) => self.drafted(place).clamp(least, most),
            // The greatest value is the new one of a permutation, and the new vertex of a tree.
            (_, Some(list)) if field.is_ordered || list.graph.as_ref().is_some_and(|graph| graph.ends[1] == id) => most,
            _ => 0.clamp(least, most),
        };
        self.input.admit(id, value.clamp(low, high)).map(|()| self.input.latest[id])
    }
}

impl<'a> Walker<'a> for Repair<'a, '_> {
    fn input(&mut self) -> &mut InputBuilder<'a> {
        &mut self.input
    }

    fn value(&mut self, id: FieldId) -> Result<()> {
        self.admit(id, self.input.range(&self.input.format.fields[id])?).map(|_| self.input.write(id))
    }

    fn list(&mut self, id: ListId) -> Result<()> {
        let (draft, list, start) = (self.draft, &self.input.format.lists[id], self.input.bytes.len());
        let lengths = self.input.open(list)?;
        let elements = self.place(list.length).map_or(0..0, |length| draft.original.elements(id, length.row));
        let lap = elements.flat_map(|row| std::iter::repeat_n(row, draft.copies[id][row].into()));
        let mut rows = lap.clone();
        self.laps[id] = 0;
        for done in 0..self.admit(list.length, lengths)? {
            self.rows[id] = rows.next();
            if self.rows[id].is_none() && draft.lap_steps.is_some() && self.input.bytes.len() < MAX_INPUT_BYTES {
                rows = lap.clone();
                self.rows[id] = rows.next();
                self.laps[id] += 1;
            }
            if self.rows[id].is_none() {
                let has_room = self.room > 0 && self.input.bytes.len() < MAX_INPUT_BYTES;
                self.input.format.fields[list.length].at.require(has_room, "too many elements are missing")?;
                self.room -= 1;
            }
            self.element(list, done)?;
        }
        self.input.close(list, start)
    }

    fn chosen_line(&mut self, id: ListId) -> Result<()> {
        self.list(id)
    }
}

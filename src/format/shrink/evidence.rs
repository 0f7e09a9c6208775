//! What a few more trials around a small failing input show.
//!
//! Each input that is tried differs from it in just the way that is reported: an edit that makes
//! other values follow is left out.

use std::collections::BTreeSet;

use super::Trial;
use crate::format::edit::{Draft, Labels, MultiTest};
use crate::format::model::{FieldKind, ListLayout, Node};
use crate::format::tree::{ParsedInput, ValueId};

/// Many edits are invalid. This bounds the work on them, since only a trial can say that time is up.
const EDITS_PER_TRIAL: usize = 8;
/// How many values between the least and the greatest must fail too, if the range has that many.
const INNER_VALUES: usize = 3;

/// One value of an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedValue {
    /// With its indices from 1, such as `a[2]`.
    pub name: String,
    /// The test that holds it, from 1, if the input plainly has more than one.
    pub test: Option<usize>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputChange {
    /// A value moved by one step.
    Stepped { old: NamedValue, new: String },
    /// One element went, with these values in it, and its count fell by one.
    Removed(Vec<NamedValue>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassingNeighbour {
    pub input: Vec<u8>,
    pub change: InputChange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IrrelevantValue {
    pub value: NamedValue,
    /// The other values with which the input still failed, ascending.
    pub tried: Vec<String>,
}

impl<'a> ParsedInput<'a> {
    /// An input that passes and is one step from this failing one, found within `max_trials`.
    /// Steps toward zero come first, then removals, then steps away from zero.
    pub fn nearest_passing(
        &self,
        max_trials: usize,
        fails: &mut dyn FnMut(&[u8]) -> Trial,
    ) -> Option<PassingNeighbour> {
        let steps = |direction: i64| {
            self.written_places().map(move |place| {
                let old = self.tree[place];
                let value = old.checked_add(if old > 0 { direction } else { -direction })?;
                let input = self.with_value(place, value).filter(|input| input.tree[place] == value)?;
                let change = InputChange::Stepped { old: self.named(place), new: input.text(place) };
                Some(PassingNeighbour { input: input.bytes, change })
            })
        };
        let indices = |count| (0..self.count(count).unwrap_or(0)).map(move |index| (count, index));
        let removals =
            self.counts().into_keys().rev().flat_map(indices).map(|(count, index)| self.without(count, index));
        let edits = steps(-1).chain(removals).chain(steps(1)).take(max_trials.saturating_mul(EDITS_PER_TRIAL));
        let mut seen = BTreeSet::new();
        for neighbour in edits.flatten().filter(|neighbour| seen.insert(neighbour.input.clone())).take(max_trials) {
            match fails(&neighbour.input) {
                Trial::Passes => return Some(neighbour),
                Trial::Stop => break,
                Trial::Fails | Trial::Rejected => {}
            }
        }
        None
    }

    /// The values of this shrunk input that may each, alone, be the least, the greatest or one of
    /// several others while it still fails. Those that `max_trials` did not reach are left out.
    pub fn irrelevant_values(&self, max_trials: usize, fails: &mut dyn FnMut(&[u8]) -> Trial) -> Vec<IrrelevantValue> {
        let (mut irrelevant, mut trials) = (Vec::new(), 0);
        'values: for place in self.written_places().take(max_trials.saturating_mul(EDITS_PER_TRIAL)) {
            // Shrinking would have made it the simplest, if it did not matter.
            if self.with_value(place, 0).is_none_or(|simplest| simplest.tree[place] != self.tree[place]) {
                continue;
            }
            let Some(mut variants) = self.variants(place) else { continue };
            for variant in &variants {
                if trials == max_trials {
                    break 'values;
                }
                trials += 1;
                match fails(&variant.bytes) {
                    Trial::Fails => {}
                    Trial::Stop => break 'values,
                    Trial::Passes | Trial::Rejected => continue 'values,
                }
            }
            variants.sort_by_key(|variant| variant.tree[place]);
            let tried = variants.iter().map(|variant| variant.text(place)).collect();
            irrelevant.push(IrrelevantValue { value: self.named(place), tried });
        }
        irrelevant
    }

    /// This input with the least, the greatest and some other values at `place`, if it can have them.
    fn variants(&self, place: ValueId) -> Option<Vec<ParsedInput<'a>>> {
        let mut variants = vec![self.with_value(place, i64::MIN)?, self.with_value(place, i64::MAX)?];
        let (least, most, old) = (variants[0].tree[place], variants[1].tree[place], self.tree[place]);
        // Neighbours differ in parity, and the others in size.
        let middle = least.midpoint(most);
        let inner =
            [old.saturating_add(1), middle, old.saturating_sub(1), least.midpoint(middle), middle.midpoint(most)];
        let mut seen = BTreeSet::from([least, most, old]);
        let inner = inner.into_iter().filter(|&value| (least..most).contains(&value) && seen.insert(value));
        for value in inner.take(INNER_VALUES) {
            variants.push(self.with_value(place, value)?);
        }
        variants.retain(|variant| variant.tree[place] != old);
        Some(variants).filter(|variants| !variants.is_empty())
    }

    fn written_places(&self) -> impl Iterator<Item = ValueId> {
        self.places().filter(|place| self.format.fields[place.field].is_written())
    }

    /// This input with the valid value at `place` that is nearest to `value`.
    fn with_value(&self, place: ValueId, value: i64) -> Option<ParsedInput<'a>> {
        let mut draft = self.edit();
        draft.set(place, value);
        self.finish_alone(draft, place)
    }

    fn without(&self, count: ValueId, index: usize) -> Option<PassingNeighbour> {
        let mut draft = self.edit();
        draft.delete(count, index..index + 1, Labels::Keep);
        let deleted = draft.deleted();
        let input = self.finish_alone(draft, count)?.bytes;
        let values = Vec::from_iter(self.written_places().filter(|at| deleted.contains(at)).map(|at| self.named(at)));
        (!values.is_empty()).then_some(PassingNeighbour { input, change: InputChange::Removed(values) })
    }

    /// Finishes `draft`, unless that changes a value other than `changed` and the deleted ones.
    fn finish_alone(&self, mut draft: Draft<'a, '_>, changed: ValueId) -> Option<ParsedInput<'a>> {
        let deleted = draft.deleted();
        draft.room = 0;
        let input = draft.finish()?;
        let kept = Vec::from_iter(self.written_places().filter(|place| !deleted.contains(place)));
        let is_same = |(&old, new): (&ValueId, ValueId)| {
            old.field == new.field && (old == changed || self.tree[old] == input.tree[new])
        };
        let is_alone =
            kept.len() == input.written_places().count() && kept.iter().zip(input.written_places()).all(is_same);
        is_alone.then_some(input)
    }

    fn named(&self, place: ValueId) -> NamedValue {
        let format = self.format;
        let tests = format.test_list().filter(|_| format.multi_test() == Some(MultiTest::Plainly));
        let (mut indices, mut test, mut inner) = (String::new(), None, place);
        while let Some(id) = format.fields[inner.field].owner {
            let list = &format.lists[id];
            let outer = self.enclosing(inner, list.length);
            let elements = self.elements(id, outer.row);
            let index = inner.row - elements.start + 1;
            let is_chosen_line = list.layout == ListLayout::Words && matches!(list.body, Node::Line(_));
            if tests == Some(id) {
                test = (elements.len() > 1).then_some(index);
            } else if !is_chosen_line {
                indices = format!("[{index}]{indices}");
            }
            inner = outer;
        }
        NamedValue { name: self.name(place) + &indices, test, text: self.text(place) }
    }

    fn text(&self, place: ValueId) -> String {
        let (field, value) = (&self.format.fields[place.field], self.tree[place]);
        match &field.kind {
            FieldKind::Letter(alphabet) => char::from(alphabet.letters[value as usize]).into(),
            FieldKind::Word(words) => words[value as usize].clone(),
            _ => field.show(value),
        }
    }
}

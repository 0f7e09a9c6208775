//! Lists that nearly repeat an earlier one. Independent draws almost never give a program two
//! sequences that are equal, or of which one is a part, a rotation or a shuffle of the other.

use super::InputGenerator;
use super::random::Random;
use crate::format::model::{FREE_LENGTH, FieldId, FieldKind, List};

/// A row echoes one of so many before it.
const RECENT_ROWS: usize = 8;

/// How the lists of one input differ from those that they repeat.
#[derive(Clone, Copy)]
pub(super) enum Echo {
    Same,
    Reversed,
    Rotated(usize),
    Shuffled,
    TwoSwapped,
    Prefix,
    Suffix,
    Slice,
    /// Some elements are left out.
    Thinned,
    /// Some elements are doubled.
    Stretched,
}

impl Echo {
    pub fn any(random: &mut Random) -> Echo {
        use Echo::*;
        let rotated = Rotated(1 + random.below(4));
        random.pick(&[Same, Same, Reversed, rotated, Shuffled, TwoSwapped, Prefix, Suffix, Slice, Thinned, Stretched])
    }

    /// `values` is not empty.
    fn apply(self, mut values: Vec<i64>, random: &mut Random) -> Vec<i64> {
        let (count, one, other) = (values.len(), random.below(values.len()), random.below(values.len()));
        match self {
            Echo::Same => {}
            Echo::Reversed => values.reverse(),
            Echo::Rotated(steps) => values.rotate_left(steps % count),
            Echo::Shuffled => random.shuffle(&mut values),
            Echo::TwoSwapped => values.swap(one, other),
            Echo::Prefix => values.truncate(one + 1),
            Echo::Suffix => return values.split_off(one),
            Echo::Slice => return values[one.min(other)..=one.max(other)].to_vec(),
            Echo::Thinned => values.retain(|_| !random.one_in(4)),
            Echo::Stretched => {
                let copies = |value| std::iter::repeat_n(value, 1 + usize::from(random.one_in(3)));
                return values.into_iter().flat_map(copies).collect();
            }
        }
        values
    }
}

impl InputGenerator<'_> {
    /// A word of the vocabulary, for a string that may take its length. A program that compares
    /// several strings with its own words needs them all at once.
    pub(super) fn quoted_word(&mut self, list: &List) -> Option<(FieldId, Vec<i64>)> {
        let fields = &self.format.fields;
        let id = list.sole_field().filter(|_| self.quotes && self.retries == 0)?;
        let FieldKind::Letter(alphabet) = &fields[id].kind else { return None };
        if fields[list.length].kind != FREE_LENGTH || !self.vocabulary.has_word_in(alphabet) {
            return None;
        }
        Some((id, self.vocabulary.spelling(&mut self.random, alphabet)?.into_iter().rev().collect()))
    }

    /// The first values of `list`, if this input has echoes and holds an earlier list like it.
    pub(super) fn echoed_values(&mut self, list: &List) -> Option<(FieldId, Vec<i64>)> {
        let (echo, id) = (self.echo.filter(|_| self.retries == 0)?, list.sole_field()?);
        let (format, columns) = (self.format, &self.input.tree.columns);
        let field = Some(&format.fields[id]).filter(|field| !field.is_size)?;
        // Tests are better left unlike each other.
        let is_row = !format.is_single(&format.fields[list.length]);
        let sources = Vec::from_iter(format.lists.iter().filter_map(|other| {
            let source = other.sole_field().filter(|&source| source < id || source == id && is_row)?;
            let is_alike = format.fields[source].kind == field.kind && format.fields[source].span == field.span;
            (is_alike && !columns[other.length].is_empty()).then_some((source, other.length))
        }));
        let (source, length) = (!sources.is_empty()).then(|| self.random.pick(&sources))?;
        let lengths = &columns[length];
        // Rotating the row before gives diagonal stripes.
        let is_latest = format.is_single(&format.fields[length]) || matches!(echo, Echo::Rotated(_));
        let back = if is_latest { 0 } else { self.random.below(lengths.len().min(RECENT_ROWS)) };
        let lengths = &lengths[lengths.len() - 1 - back..];
        let values = &self.input.tree.last(source, lengths.iter().sum::<i64>() as usize)[..lengths[0] as usize];
        if values.is_empty() {
            return None;
        }
        let mut values = echo.apply(values.to_vec(), &mut self.random);
        // A near miss matters as much as a match. Among many rows, one is enough.
        if !values.is_empty() && self.random.one_in(2 + self.place.count as usize) {
            let [changed, copied] = [(); 2].map(|()| self.random.below(values.len()));
            values[changed] = values[copied].saturating_add(self.random.between(-1, 1));
        }
        Some((id, values))
    }
}

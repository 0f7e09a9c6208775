//! Random valid neighbours of an input.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::format::ValueCap;
use crate::format::model::{Field, FieldId, FieldKind, Format};
use crate::format::tree::{ParsedInput, ValueId};

/// A mutation may break a rule or change nothing, and is then replaced by another.
const MAX_ATTEMPTS: usize = 24;
const MAX_PERIOD: usize = 8;
const WIDE_RANGE: u64 = 64;
/// A leap makes a number longer by about so many binary digits at most, lest it slow a program down.
const MOST_LEAP_DIGITS: u32 = 8;

type Edit<'a> = fn(&mut Mutator<'a, '_>) -> Option<ParsedInput<'a>>;

impl<'a> ParsedInput<'a> {
    /// A valid input that differs from this one by one random edit, if one is found. The same seed
    /// gives the same one.
    pub fn mutate(&self, seed: u64) -> Option<ParsedInput<'a>> {
        self.mutant(seed, ValueCap::NONE, |mutator| mutator.mutate(true))
    }

    /// As [`Self::mutate`], but it adds one element at most, and no value leaps past `cap`.
    pub fn mutate_nearby(&self, seed: u64, cap: ValueCap) -> Option<ParsedInput<'a>> {
        self.mutant(seed, cap, |mutator| mutator.mutate(false))
    }

    /// This input with one lone number made of the values in its lists, as a target to be reached often is.
    pub fn with_target(&self, seed: u64, cap: ValueCap) -> Option<ParsedInput<'a>> {
        self.mutant(seed, cap, |mutator| mutator.set_target())
    }

    /// A number, its value, and another within `cap`: the `wanted` one if it fits. Each field is as likely.
    pub fn leap(&self, seed: u64, cap: ValueCap, wanted: Option<i64>) -> Option<(ValueId, i64, i64)> {
        let mut mutator = Mutator { input: self, cap, random: Xoshiro256PlusPlus::seed_from_u64(seed) };
        let place = mutator.place(|id| is_free_number(&self.format.fields[id]))?;
        let ((least, most), value) = (self.format.values_under(cap, place.field), self.tree[place]);
        if let Some(wanted) = wanted.filter(|wanted| *wanted != value && (least..=most).contains(wanted)) {
            return Some((place, value, wanted));
        }
        let end = if value <= least || value < most && mutator.random.random() { most } else { least };
        let reach = value.unsigned_abs().max(8).saturating_mul(1 << mutator.random.random_range(0..=MOST_LEAP_DIGITS));
        let distance = mutator.random.random_range(1..=end.abs_diff(value).min(reach).max(1));
        let other =
            if end > value { value.checked_add_unsigned(distance) } else { value.checked_sub_unsigned(distance) };
        Some((place, value, other?))
    }

    fn mutant(&self, seed: u64, cap: ValueCap, edit: Edit<'a>) -> Option<ParsedInput<'a>> {
        let mut mutator = Mutator { input: self, cap, random: Xoshiro256PlusPlus::seed_from_u64(seed) };
        (0..MAX_ATTEMPTS).find_map(|_| edit(&mut mutator).filter(|mutant| mutant.bytes != self.bytes))
    }
}

impl Format {
    /// Whether it has both a lone number and a list of numbers, as [`ParsedInput::with_target`] needs.
    pub fn may_have_target(&self) -> bool {
        let numbers = || self.fields.iter().filter(|field| is_free_number(field));
        numbers().any(|field| self.is_single(field)) && numbers().any(|field| !self.is_single(field))
    }

    /// Whether it has a number whose range is too wide for short inputs to try all of it.
    pub fn has_wide_number(&self) -> bool {
        self.fields.iter().any(|field| is_free_number(field) && field.width() > WIDE_RANGE)
    }
}

fn is_free_number(field: &Field) -> bool {
    field.is_number() && !field.sets_size()
}

struct Mutator<'a, 'input> {
    input: &'input ParsedInput<'a>,
    cap: ValueCap,
    random: Xoshiro256PlusPlus,
}

impl<'a> Mutator<'a, '_> {
    fn mutate(&mut self, may_grow: bool) -> Option<ParsedInput<'a>> {
        match self.random.random_range(0..10) {
            0 | 1 if may_grow => self.grow(),
            0..3 => self.resize(),
            3 => self.exchange_lines().or_else(|| self.rearrange()),
            4 => self.rearrange(),
            5 => self.shift(),
            _ => self.overwrite(),
        }
    }

    fn grow(&mut self) -> Option<ParsedInput<'a>> {
        let lists = &self.input.format.lists;
        let id = self.below(lists.len())?;
        let row = self.below(self.input.tree.columns[lists[id].length].len())?;
        self.input.grow(id, row, self.random.random())
    }

    /// Repeats an element, or deletes a run of them.
    fn resize(&mut self) -> Option<ParsedInput<'a>> {
        let (input, mut draft) = (self.input, self.input.edit());
        let count = self.place(|id| input.format.fields[id].sets_size())?;
        let run = self.run(0..input.count(count)?);
        if self.random.random() {
            draft.insert(count, run.start);
        } else {
            draft.delete(count, run, *input.ways_to_delete(count).choose(&mut self.random)?);
        }
        draft.finish()
    }

    /// Sorts, reverses, shuffles, copies or repeats a run: of one column, or of whole rows.
    fn rearrange(&mut self) -> Option<ParsedInput<'a>> {
        let (input, fields) = (self.input, &self.input.format.fields);
        let place = self.place(|id| !fields[id].is_size && input.tree.columns[id].len() > 1)?;
        let (column, scope) = (&input.tree.columns[place.field], self.scope(place));
        let run = self.run(scope.clone());
        let mut sources = Vec::from_iter(run.clone());
        match self.random.random_range(0..6) {
            0 => sources.sort_by_key(|&row| column[row]),
            1 => sources.sort_by_key(|&row| std::cmp::Reverse(column[row])),
            2 => sources.reverse(),
            3 => sources.shuffle(&mut self.random),
            4 => sources = (self.random.random_range(scope.start..=scope.end - run.len())..).take(run.len()).collect(),
            _ => sources = run.clone().take(self.random.random_range(1..=MAX_PERIOD)).cycle().take(run.len()).collect(),
        }
        let moves_rows = fields[place.field].kind == FieldKind::Vertex || self.random.random();
        let is_in_row = |id: FieldId| fields[id].owner == fields[place.field].owner && fields[id].is_written();
        let mut draft = input.edit();
        for field in (0..fields.len()).filter(|&id| id == place.field || moves_rows && is_in_row(id)) {
            for (row, &source) in run.clone().zip(&sources) {
                draft.set(ValueId { field, row }, input.tree.columns[field][source]);
            }
        }
        draft.finish()
    }

    /// Exchanges two rows or two columns of a matrix or grid, which keeps what each of them holds.
    fn exchange_lines(&mut self) -> Option<ParsedInput<'a>> {
        let (input, fields) = (self.input, &self.input.format.fields);
        let field = self.place(|id| fields[id].row_length.is_some())?.field;
        let (list, count) = (fields[field].owner?, input.tree.columns[fields[field].row_length?].len());
        let rows = Vec::from_iter((0..count).map(|row| input.elements(list, row)));
        let [first, second] = [rows.choose(&mut self.random)?.clone(), rows.choose(&mut self.random)?.clone()];
        let pairs = if self.random.random() {
            Vec::from_iter(first.zip(second))
        } else {
            let [left, right] = [self.below(first.len())?, self.below(first.len())?];
            let wide_rows = rows.iter().filter(|row| row.len() > left.max(right));
            Vec::from_iter(wide_rows.map(|row| (row.start + left, row.start + right)))
        };
        let mut draft = input.edit();
        pairs.into_iter().for_each(|(one, other)| draft.tree.columns[field].swap(one, other));
        draft.finish()
    }

    /// Moves a run of values by one small step, which keeps their differences.
    fn shift(&mut self) -> Option<ParsedInput<'a>> {
        let (input, fields) = (self.input, &self.input.format.fields);
        let place = self.place(|id| !fields[id].is_size && fields[id].is_written())?;
        let scope = self.scope(place);
        let (mut draft, step) = (input.edit(), *[-2, -1, 1, 2].choose(&mut self.random)?);
        for row in self.run(scope) {
            let place = ValueId { row, ..place };
            draft.set(place, input.tree[place].saturating_add(step));
        }
        draft.finish()
    }

    /// Changes one value, or makes a run constant or a progression.
    fn overwrite(&mut self) -> Option<ParsedInput<'a>> {
        let (input, fields) = (self.input, &self.input.format.fields);
        let place = self.place(|id| !fields[id].sets_size() && fields[id].is_written())?;
        let (field, column, scope) = (&fields[place.field], &input.tree.columns[place.field], self.scope(place));
        let run = if self.random.random() { place.row..place.row + 1 } else { self.run(scope.clone()) };
        let (least, most) = input.format.values_under(self.cap, place.field);
        let other = column[self.random.random_range(scope.clone())];
        let old = column[run.start];
        let below = self.random.random_range(least.min(other)..=other);
        let anywhere = self.random.random_range(least..=most);
        let near = [old.saturating_sub(1), old.saturating_add(1), old / 2, old.saturating_mul(2)];
        // Comparisons go wrong where neighbours tie, or all but tie.
        let before = column[run.start.saturating_sub(1)];
        let ties = [before, before.saturating_add(1), before.saturating_sub(1)];
        let values = [&[least, most, other, below, anywhere][..], &near, &ties].concat();
        let mut value = *values.choose(&mut self.random)?;
        let step = *[0, 0, 0, 1, -1, most.saturating_sub(value) / run.len() as i64].choose(&mut self.random)?;
        let mut draft = input.edit();
        for row in run {
            draft.set(ValueId { row, ..place }, value);
            value = value.saturating_add(step);
        }
        if let Some(list) = field.owner.filter(|&list| input.format.lists[list].sorted) {
            let row = input.enclosing(place, input.format.lists[list].length).row;
            draft.tree.columns[place.field][input.elements(list, row)].sort_unstable();
        }
        draft.finish()
    }

    /// Makes a lone number the sum, the product or the difference of some values of a list, or one off.
    fn set_target(&mut self) -> Option<ParsedInput<'a>> {
        let (input, format) = (self.input, self.input.format);
        let target = self.place(|id| is_free_number(&format.fields[id]) && format.is_single(&format.fields[id]))?;
        let source = self.place(|id| is_free_number(&format.fields[id]) && !format.is_single(&format.fields[id]))?;
        let (column, scope) = (&input.tree.columns[source.field], self.scope(source));
        let count = self.random.random_range(1..=scope.len().min(4));
        let values = match self.random.random() {
            true => column[self.run(scope)].to_vec(),
            false => column[scope].sample(&mut self.random, count).copied().collect(),
        };
        let value = match self.random.random_range(0..4) {
            0 => values.iter().try_fold(1, |product: i64, &value| product.checked_mul(value))?,
            1 => values.iter().max()?.checked_sub(*values.iter().min()?)?,
            _ => values.iter().try_fold(0, |sum: i64, &value| sum.checked_add(value))?,
        };
        let (least, most) = format.values_under(self.cap, target.field);
        let value = value.checked_add(*[0, 0, 0, -1, 1].choose(&mut self.random)?)?;
        let mut draft = input.edit();
        draft.set(target, Some(value).filter(|value| (least..=most).contains(value))?);
        draft.finish()
    }

    fn below(&mut self, count: usize) -> Option<usize> {
        (count > 0).then(|| self.random.random_range(0..count))
    }

    /// A value that can vary. Each field is as likely, so a long array does not crowd out its header.
    fn place(&mut self, is_wanted: impl Fn(FieldId) -> bool) -> Option<ValueId> {
        let (fields, columns) = (&self.input.format.fields, &self.input.tree.columns);
        let can_vary = |id: FieldId| fields[id].wanted.0 < fields[id].wanted.1 && !columns[id].is_empty();
        let ids = Vec::from_iter((0..fields.len()).filter(|&id| can_vary(id) && is_wanted(id)));
        let field = *ids.choose(&mut self.random)?;
        Some(ValueId { field, row: self.below(columns[field].len())? })
    }

    /// The rows of the list that holds `place`, or sometimes its whole column, such as all of a grid.
    fn scope(&mut self, place: ValueId) -> Range<usize> {
        let format = self.input.format;
        match format.fields[place.field].owner {
            Some(list) if self.random.random_ratio(2, 3) => {
                self.input.elements(list, self.input.enclosing(place, format.lists[list].length).row)
            }
            _ => 0..self.input.tree.columns[place.field].len(),
        }
    }

    /// All of `scope`, which is not empty, or a part with every order of magnitude as likely.
    fn run(&mut self, scope: Range<usize>) -> Range<usize> {
        if self.random.random_ratio(1, 3) {
            return scope;
        }
        let longest = scope.len() >> self.random.random_range(0..=scope.len().ilog2());
        let length = self.random.random_range(longest.div_ceil(2)..=longest);
        let start = self.random.random_range(scope.start..=scope.end - length);
        start..start + length
    }
}

//! Chooses single values.

use foldhash::HashSet;

use super::InputGenerator;
use super::pattern::Pattern;
use super::random::Random;
use super::style::{ListPlace, around};
use crate::format::error::Result;
use crate::format::model::{FieldId, FieldKind, List};

/// A list repeats its boundaries after this many, since some take long to find.
const MAX_BOUNDARIES: usize = 32;
/// A refused value at an extreme is drawn again close to it so many times.
const NEAR_RETRIES: u64 = 3;
/// A habit that favours no kind of query.
pub(super) const EVEN_MIX: u32 = 7;

impl InputGenerator<'_> {
    /// The values that field `id` may take here, leaving room in its sums for what is to come.
    #[inline]
    pub(super) fn range(&mut self, id: FieldId) -> Result<(i64, i64)> {
        let field = &self.format.fields[id];
        let (low, high) = self.input.range(field)?;
        let (low, mut high) = (low.max(field.wanted.0), high.min(field.wanted.1));
        if low > high {
            return Err(field.at.error(format!("{} has no possible value in the range asked for", field.title())));
        }
        for &sum in &field.sums {
            high = self.largest_within(sum, id, (low, high)).unwrap_or(low);
        }
        Ok((low, high))
    }

    /// Assumes that the term grows with the field; if not, the sum is still checked afterwards.
    fn largest_within(&mut self, index: usize, id: FieldId, (mut low, mut high): (i64, i64)) -> Option<i64> {
        let sum = &self.format.sums[index];
        let left = self.input.eval(&sum.limit)?.checked_sub(self.input.totals[index])?;
        let mut room = left.saturating_sub(self.later.saturating_mul(sum.least));
        if let Some(shares) = self.shares {
            room = room.min((left / self.later.saturating_add(1)).saturating_mul(shares));
        }
        if let Some((_, offset)) = sum.term.as_offset() {
            return Some(room.saturating_sub(offset).clamp(low, high));
        }
        for &later in sum.variables.iter().filter(|&&other| other > id) {
            self.input.latest[later] = self.format.fields[later].wanted.0;
        }
        while low < high {
            let middle = high.wrapping_sub_unsigned(high.abs_diff(low) / 2);
            self.input.latest[id] = middle;
            match self.input.eval(&sum.term) {
                Some(term) if term <= room => low = middle,
                _ => high = middle - 1,
            }
        }
        Some(low)
    }

    #[inline]
    pub(super) fn draw(&mut self, id: FieldId, range: (i64, i64)) -> i64 {
        let field = &self.format.fields[id];
        let range = match &field.kind {
            FieldKind::Word(lines) if field.is_size => return self.draw_line(lines.len()) as i64,
            _ if field.is_size => return self.draw_size(id, range),
            FieldKind::Letter(alphabet) => (0, alphabet.common as i64 - 1),
            _ => range,
        };
        let style = match &mut self.styles[id] {
            Some(style) if style.test == self.test => style,
            _ => {
                let style = self.new_style(id);
                self.styles[id].insert(style)
            }
        };
        let simplest = 0.clamp(range.0, range.1);
        if (1..=NEAR_RETRIES).contains(&self.retries) && self.theme.is_at_extremes() {
            // Rounds that must differ cannot all be at an extreme, but they can all be close to it.
            let (low, high) = around(simplest, style.reach, range);
            let extreme = style.draw(&mut self.random, (low, high), self.place);
            let (low, high) = around(extreme, (self.place.count as u64) << (2 * self.retries), (low, high));
            return self.random.between(low, high);
        }
        if self.retries > 0 {
            // The style may be what a rule refused, so leave it, and look ever further out.
            let (low, high) = around(simplest, style.reach.saturating_mul(1 << (self.retries / 2).min(63)), range);
            return self.random.between(low, high);
        }
        if let Some((_, weight)) = self.weight.filter(|&(weighted, _)| weighted == id) {
            return weight.clamp(range.0, range.1);
        }
        if let Some((_, values)) = self.echoed.as_ref().filter(|(echoing, _)| *echoing == id)
            && let Some(&value) = values.get(self.place.at as usize)
        {
            return value.clamp(range.0, range.1);
        }
        let (range, random) = (around(simplest, style.reach, range), &mut self.random);
        let fits = |value: &i64| field.is_number() && (range.0..=range.1).contains(value);
        if let Some(next) = &mut self.quoted
            && let Some(value) = self.vocabulary.compared.get(*next).copied().filter(fits)
        {
            *next += 1;
            return value;
        }
        if let Some(value) = self.recall.as_ref().and_then(|it| it.value(&self.input, id, self.place.at)).filter(fits) {
            return value;
        }
        match (style.pattern, &field.kind) {
            (Pattern::Related, _) => self.related(id, range),
            // Rounding goes wrong at the halves.
            (Pattern::Boundary, &FieldKind::Number { digits: digits @ 1.. }) if random.one_in(2) => {
                let (any, unit) =
                    (random.between(range.0, range.1), 10i64.pow(random.between(1, digits.into()) as u32));
                (any - any % unit).saturating_add(unit / 2).clamp(range.0, range.1)
            }
            (Pattern::Boundary, _) if style.kept.len() == MAX_BOUNDARIES => {
                random.pick(&style.kept).clamp(range.0, range.1)
            }
            (Pattern::Boundary, _) => {
                let value = self.vocabulary.boundary(random, range);
                style.kept.push(value);
                value
            }
            (Pattern::Words, FieldKind::Letter(alphabet)) => {
                if self.place.at == 0 {
                    style.kept.clear();
                }
                if style.kept.is_empty() && !random.one_in(4) {
                    let any_letters = |random: &mut Random| (0..8).map(|_| random.between(0, range.1)).collect();
                    style.kept = self.vocabulary.spelling(random, alphabet).unwrap_or_else(|| any_letters(random));
                }
                style.kept.pop().unwrap_or_else(|| random.between(0, range.1)).min(range.1)
            }
            (Pattern::Stroke(spells), kind) => {
                if let (true, FieldKind::Letter(alphabet)) = (spells && style.kept.is_empty(), kind) {
                    style.kept = self.vocabulary.spelling(random, alphabet).unwrap_or_default();
                }
                style.draw_stroke(random, range, self.place)
            }
            (Pattern::Classes, FieldKind::Letter(alphabet)) => {
                style.draw_in_class(random, &alphabet.letters[..=range.1 as usize], self.place)
            }
            _ => style.draw(random, range, self.place),
        }
    }

    /// A value that equals, neighbours or is made of other values of the input, if one is in range.
    pub(super) fn related(&mut self, id: FieldId, (low, high): (i64, i64)) -> i64 {
        let random = &mut self.random;
        let [a, b] = [(); 2].map(|()| match random.below(2) {
            0 => self.input.latest[random.below(id + 1)],
            _ => random.pick(&self.recent),
        });
        let value = match random.below(14) {
            0..3 => Some(a),
            3 => a.checked_add(1),
            4 => a.checked_sub(1),
            5 => a.checked_add(b),
            6 => a.checked_sub(b).and_then(i64::checked_abs),
            7 => a.checked_mul(b),
            8 => a.checked_mul(random.pick(&[2, 3, -1])),
            9 => Some(a / 2),
            10 => self.recent[..2 + random.below(3)].iter().try_fold(0i64, |sum, &value| sum.checked_add(value)),
            11 => Some(num_integer::gcd(a.unsigned_abs(), random.smooth(i64::MAX, 6) as u64) as i64),
            12 => a.checked_mul(random.magnitude((high / a.saturating_abs().max(1)).max(0) as u64) as i64),
            _ => None,
        };
        value.filter(|value| (low..=high).contains(value)).unwrap_or_else(|| random.between(low, high))
    }

    /// Mixes the kinds of query evenly, keeps to one, favours one, or goes through them in phases.
    fn draw_line(&mut self, count: usize) -> usize {
        match (self.habit % 8, (self.habit / 8) as usize % count) {
            // Where a filter ties one kind to earlier queries, only these inputs grow long.
            (1, only) if self.retries == 0 => only,
            _ if self.retries > 0 || self.random.one_in(8) => self.random.below(count),
            (0, favourite) => favourite,
            (2, first) => (first + (self.place.at * count as i64 / self.place.count) as usize) % count,
            _ => self.random.below(count),
        }
    }

    /// The values of a sorted or distinct array, whose bounds are the same for every element.
    pub(super) fn draw_ordered(&mut self, list: &List, id: FieldId, count: i64) -> Result<Vec<i64>> {
        let (field, distinct, later) = (&self.format.fields[id], list.distinct, self.later);
        self.later = later.saturating_add(1).saturating_mul(count) - 1;
        let (low, high) = self.range(id)?;
        self.later = later;
        // Distinct values are sorted ones from a shorter range, spread apart afterwards.
        let gaps = if distinct { count - 1 } else { 0 };
        if high.abs_diff(low) < gaps as u64 {
            return Err(field.at.error(format!("{} cannot have {count} distinct values", field.name)));
        }
        let is_patterned = self.theme.is_fixed() || self.echoed.is_some() || self.random.one_in(4);
        if is_patterned && !list.sorted && field.sums.is_empty() && !field.is_size {
            return Ok(self.draw_distinct_in_order(id, (low, high), count));
        }
        let range = (low, high - gaps);
        let totals = self.input.totals;
        let mut values = Vec::with_capacity(count as usize);
        for done in 0..count {
            self.place = ListPlace { at: done, count, ..self.place };
            if distinct {
                values.push(self.draw(id, range));
            } else {
                self.admit_drawn(id, range)?;
                values.push(self.input.latest[id]);
            }
        }
        self.input.totals = totals;
        values.sort_unstable();
        if distinct {
            values.iter_mut().zip(0..).for_each(|(value, gap)| *value += gap);
        }
        match self.random.below(8) {
            _ if list.sorted => {}
            0 => {}
            1 => values.reverse(),
            2 => values.swap(self.random.below(count as usize), self.random.below(count as usize)),
            _ => self.random.shuffle(&mut values),
        }
        Ok(values)
    }

    /// Keeps the order and values of a pattern, and puts the nearest unused value for each repeat.
    fn draw_distinct_in_order(&mut self, id: FieldId, (low, high): (i64, i64), count: i64) -> Vec<i64> {
        let mut used = HashSet::default();
        used.reserve(count as usize);
        let firsts = Vec::from_iter((0..count).map(|at| {
            self.place = ListPlace { at, count, ..self.place };
            Some(self.draw(id, (low, high))).filter(|&value| used.insert(value))
        }));
        let start = firsts[0].unwrap_or(low);
        let unused = (start..=high).chain((low..start).rev()).filter(|value| !used.contains(value));
        let mut spare = Vec::from_iter(unused.take(count as usize - used.len()));
        if self.styles[id].as_ref().is_some_and(|style| style.pattern == Pattern::Uniform) {
            self.random.shuffle(&mut spare);
        }
        firsts.into_iter().filter_map(|first| first.or_else(|| spare.pop())).collect()
    }

    /// Draws from `range` until the field's condition and sums accept the value.
    #[inline]
    pub(super) fn admit_drawn(&mut self, id: FieldId, range: (i64, i64)) -> Result<()> {
        let (field, mut value) = (&self.format.fields[id], self.draw(id, range));
        // Admitting moves a value to the edge of its condition. That suits a size, as in "the largest odd n".
        if field.condition.is_some() && !field.is_size {
            for _ in 0..2 {
                if !self.input.meets_condition(id, value) {
                    value = self.draw(id, range);
                }
            }
        }
        self.recent = [value, self.recent[0], self.recent[1], self.recent[2]];
        if self.input.admit(id, value).is_ok() {
            return Ok(());
        }
        self.retry(16, |this| {
            let value = this.draw(id, range);
            this.input.admit(id, value)
        })
    }
}

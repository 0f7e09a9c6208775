//! Chooses single values.

use super::InputGenerator;
use super::level::reach;
use super::style::{Pattern, Style, around};
use crate::format::error::Result;
use crate::format::model::{Field, FieldId, FieldKind, List};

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
        let (is_symbol, range) = match &field.kind {
            FieldKind::Word(lines) if field.is_size => return self.draw_line(lines.len()) as i64,
            _ if field.is_size => return self.draw_size(field, range),
            FieldKind::Letter(alphabet) => (true, (0, alphabet.common as i64 - 1)),
            FieldKind::Word(_) => (true, range),
            _ => (false, range),
        };
        let (reach, style) = match &mut self.styles[id] {
            Some((test, reach, style)) if *test == self.test => (*reach, style),
            stale => {
                let (reach, pattern) = match self.theme {
                    _ if is_symbol => (u64::MAX, Pattern::for_symbol(&mut self.random)),
                    theme => {
                        (reach(field, self.value_level), theme.unwrap_or_else(|| Pattern::for_number(&mut self.random)))
                    }
                };
                (reach, &mut stale.insert((self.test, reach, Style::new(pattern, &mut self.random))).2)
            }
        };
        let simplest = 0.clamp(range.0, range.1);
        if self.retries == 0 {
            return style.draw(&mut self.random, around(simplest, reach, range), self.place);
        }
        // The style may be what a rule refused, so leave it, and look ever further out.
        let (low, high) = around(simplest, reach.saturating_mul(1 << (self.retries / 2).min(63)), range);
        self.random.between(low, high)
    }

    /// Mixes the kinds of query evenly, or favours one, or goes through them in phases.
    fn draw_line(&mut self, count: usize) -> usize {
        match (self.habit % 8, (self.habit / 8) as usize % count) {
            _ if self.retries > 0 || self.random.one_in(8) => self.random.below(count),
            (0 | 1, favourite) => favourite,
            (2, first) => (first + (self.place.0 * count as i64 / self.place.1) as usize) % count,
            _ => self.random.below(count),
        }
    }

    fn draw_size(&mut self, field: &Field, (low, high): (i64, i64)) -> i64 {
        let reach = if self.crowded { 2 } else { reach(field, self.level) };
        let (low, top) = around(0.clamp(low, high), reach.saturating_add(self.retries), (low, high));
        let random = &mut self.random;
        if self.retries > 0 {
            return random.between(low, top);
        }
        if field.counts_tests && random.below(5) < 2 {
            return 1.clamp(low, top);
        }
        match random.below(10) {
            _ if self.full => top,
            0..2 => top,
            2..5 => random.between(low.midpoint(top), top),
            5..8 => random.between(low, top),
            _ => low.saturating_add_unsigned(random.magnitude(top.abs_diff(low))),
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
        let range = (low, high - gaps);
        let totals = self.input.totals;
        let mut values = Vec::with_capacity(count as usize);
        for done in 0..count {
            self.place = (done, count);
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

    /// Draws from `range` until the field's condition and sums accept the value.
    #[inline]
    pub(super) fn admit_drawn(&mut self, id: FieldId, range: (i64, i64)) -> Result<()> {
        let value = self.draw(id, range);
        if self.input.admit(id, value).is_ok() {
            return Ok(());
        }
        // A neighbour keeps the style when only the parity is wrong, as in "the largest odd n".
        let neighbour = if value > range.0 { value - 1 } else { value + i64::from(value < range.1) };
        let mut first = true;
        self.retry(16, |this| {
            let value = if std::mem::take(&mut first) { neighbour } else { this.draw(id, range) };
            this.input.admit(id, value)
        })
    }
}

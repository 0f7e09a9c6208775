//! The rules that values and lists have to meet. Errors point into the description.

use std::ops::Range;

use super::error::{FormatError, Result, quote};
use super::expr::Expr;
use super::graph::{repeated, repeated_number};
use super::layout::InputBuilder;
use super::model::{Action, Field, FieldId, FieldKind, List};
use super::token::fingerprint;

const INCOMPUTABLE: &str = "overflows, divides by zero or looks outside an array";

impl InputBuilder<'_> {
    pub fn act(&mut self, action: &Action) -> Result<()> {
        let line = action.at.line;
        let fault = |what: &str| action.at.error(format!("the rule on line {line} of the description {what}"));
        let value = self.eval(&action.value).ok_or_else(|| fault(INCOMPUTABLE))?;
        match action.total {
            Some(total) => self.totals[total] = value,
            None if value == 0 => return Err(fault("has a \"where\" condition that does not hold")),
            None => {}
        }
        Ok(())
    }

    /// The values that `field` may take here: at least one.
    #[inline]
    pub fn range(&self, field: &Field) -> Result<(i64, i64)> {
        match (&field.low, &field.high) {
            (Expr::Constant(_), Expr::Constant(_)) => Ok(field.span),
            _ => self.computed_range(field),
        }
    }

    fn computed_range(&self, field: &Field) -> Result<(i64, i64)> {
        let (Some(mut low), Some(high)) = (self.eval(&field.low), self.eval(&field.high)) else {
            return Err(incomputable(field));
        };
        if let FieldKind::Length { .. } = field.kind {
            low = low.max(0);
        }
        if low > high {
            return Err(field.at.error(format!("{} has no possible value: its range is {low}..{high}", field.title())));
        }
        Ok((low, high))
    }

    /// Gives a field a value from its range, if its condition and its sums allow that. When mending,
    /// the field may get another value instead.
    #[inline]
    pub fn admit(&mut self, id: FieldId, value: i64) -> Result<()> {
        let field = &self.format.fields[id];
        self.latest[id] = value;
        if field.condition.is_none() && field.sums.is_empty() && !field.is_shaped {
            Ok(())
        } else {
            self.check(id, field)
        }
    }

    pub fn meets_condition(&mut self, id: FieldId, value: i64) -> bool {
        (self.latest[id], self.on_trial) = (value, Some(id));
        let is_met = self.format.fields[id].condition.as_ref().is_none_or(|condition| self.holds(condition));
        self.on_trial = None;
        is_met
    }

    fn check(&mut self, id: FieldId, field: &Field) -> Result<()> {
        if field.is_shaped {
            self.follow_plan(id);
        }
        if let Some(condition) = &field.condition {
            self.on_trial = Some(id);
            let truth = self.compute(condition);
            let is_met = truth.is_some_and(|truth| truth != 0) || self.move_to_meet(id, condition);
            self.on_trial = None;
            if !is_met {
                truth.ok_or_else(|| incomputable(field))?;
                let value = field.spell(self.latest[id]);
                return Err(field.at.error(format!("{} is {value}, which breaks its \"where\" condition", field.name)));
            }
        }
        let mut totals = self.totals;
        for &index in field.sums.iter().filter(|&&index| self.format.sums[index].variables.last() == Some(&id)) {
            let sum = &self.format.sums[index];
            let limit = self.eval(&sum.limit).ok_or_else(|| incomputable(field))?;
            let total = self.eval(&sum.term).and_then(|term| term.checked_add(totals[index]));
            totals[index] = total.filter(|&total| total <= limit).ok_or_else(|| {
                let (title, line) = (field.title(), sum.at.line);
                field.at.error(format!("{title} takes the sum on line {line} of the description past {limit}"))
            })?;
        }
        self.totals = totals;
        Ok(())
    }

    /// Starts `list`, and gives the lengths that it may have.
    pub fn open(&mut self, list: &List) -> Result<(i64, i64)> {
        if let Some(graph) = &list.graph {
            self.latest[graph.vertices] = self.range(&self.format.fields[graph.vertices])?.0;
        }
        for &id in &list.read_fields {
            self.arrays[id].start = self.tree.columns[id].len();
        }
        // The cells of a first row need its length to find each other.
        self.range(&self.format.fields[list.length]).inspect(|&(least, _)| self.latest[list.length] = least)
    }

    /// Ends `list`, whose length has been admitted and whose bytes begin at `start`.
    pub fn close(&mut self, list: &List, start: usize) -> Result<()> {
        let (length, count) = (&self.format.fields[list.length], self.latest[list.length]);
        self.record(list.length, count);
        self.summarize(list);
        let text = self.since(start);
        let occurs = |wanted: &[u8]| match wanted {
            [letter] if list.has_letters => text.contains(letter),
            _ => text.split(u8::is_ascii_whitespace).any(|token| token == wanted),
        };
        if let Some(missing) = list.contains.iter().find(|wanted| !occurs(wanted.as_bytes())) {
            return Err(length.at.error(format!("{} must occur at least once", quote(missing))));
        }
        list.once.iter().try_for_each(|&letter| match memchr::memchr_iter(letter, text).count() {
            1 => Ok(()),
            count => Err(length.at.error(format!("{} must occur exactly once, not {count} times", quote([letter])))),
        })
    }

    /// The first rule between the elements of the list just written that is broken, with the element
    /// to blame. `texts` are their bytes, if they are distinct and have several values.
    pub fn broken_relation(&self, list: &List, texts: &[Range<usize>]) -> Option<(Option<usize>, String)> {
        let (name, count) = (&self.format.fields[list.length].name, self.latest[list.length] as usize);
        if let Some(graph) = &list.graph {
            let [from, to] = graph.ends.map(|end| self.tree.last(end, count));
            let edges = Vec::from_iter(from.iter().zip(to).map(|(u, v)| [u - graph.first, v - graph.first]));
            return graph.fault(self.latest[graph.vertices], &edges).map(|(edge, message)| (edge, message.to_owned()));
        }
        let values = list.sole_field().map_or(&[][..], |id| self.tree.last(id, count));
        if list.sorted
            && let Some(at) = values.windows(2).position(|pair| pair[0] > pair[1])
        {
            return Some((Some(at + 1), format!("{name} must be sorted, but this is less than the value before it")));
        }
        let texts = texts.iter().map(|text| &self.bytes[text.clone()]).map(|text| (fingerprint(text), text));
        let at = list.distinct.then(|| repeated_number(values).or_else(|| repeated(texts)))??;
        Some((Some(at), format!("{name} must be distinct, but this repeats an earlier element")))
    }
}

#[cold]
fn incomputable(field: &Field) -> FormatError {
    field.at.error(format!("a rule for {} {INCOMPUTABLE}", field.title()))
}

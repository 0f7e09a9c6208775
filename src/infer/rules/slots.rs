//! What each slot is in the layout: a count, a column, an array or a string.

use super::RuleBook;
use super::kinds::ValueKind;
use crate::infer::layout::{Count, SketchPart};
use crate::infer::term::Term;

impl<'a> RuleBook<'a> {
    /// The slots that are values, not repeats.
    pub(super) fn values(&self) -> Vec<usize> {
        (0..self.sites.len()).filter(|slot| self.sites[*slot].body.is_none()).collect()
    }

    pub(super) fn strings(&self) -> Vec<usize> {
        self.values().into_iter().filter(|slot| self.is_text(*slot)).collect()
    }

    pub(super) fn is_integer(&self, slot: usize) -> bool {
        self.kinds[slot] == ValueKind::Integer
    }

    pub(super) fn is_text(&self, slot: usize) -> bool {
        self.kinds[slot] == ValueKind::Text
    }

    /// What its bounds are about: the value, or a string's length.
    pub(super) fn bounded_term(&self, slot: usize) -> Term {
        if self.is_text(slot) { Term::length_of(slot) } else { Term::Slot(slot) }
    }

    pub(super) fn is_array(&self, slot: usize) -> bool {
        self.sites[slot].body.is_none() && self.sites[slot].count.is_some() && !self.observed[slot].is_glued
    }

    /// The repeat whose rounds are one line, of which this single value is a part.
    pub(super) fn column_of(&self, slot: usize) -> Option<usize> {
        let repeat = *self.sites[slot].scope.last()?;
        (!self.is_array(slot) && self.sites[slot].branch.is_none() && self.sites[repeat].body?.len() == 1)
            .then_some(repeat)
    }

    /// The array or repeat that holds the values of a list.
    pub(super) fn list_of(&self, slot: usize) -> usize {
        self.column_of(slot).unwrap_or(slot)
    }

    pub(super) fn is_list(&self, slot: usize) -> bool {
        self.is_array(slot) || self.column_of(slot).is_some()
    }

    pub(super) fn columns(&self, repeat: usize) -> Vec<usize> {
        self.values().into_iter().filter(|slot| self.column_of(*slot) == Some(repeat)).collect()
    }

    /// The repeat that holds nothing but this slot.
    pub(super) fn sole_repeat(&self, slot: usize) -> Option<usize> {
        let is_sole =
            |repeat: &usize| matches!(self.sites[*repeat].body, Some([SketchPart::Row(row)]) if row.len() == 1);
        self.sites[slot].scope.last().copied().filter(is_sole)
    }

    pub(super) fn is_sole_column(&self, slot: usize) -> bool {
        !self.is_array(slot) && self.sole_repeat(slot).is_some()
    }

    pub(super) fn stated_count(&self, slot: usize) -> Option<&'a Term> {
        if let Count::Stated(term) = self.sites[slot].count? { Some(term) } else { None }
    }

    pub(super) fn is_count(&self, slot: usize) -> bool {
        self.sites.iter().any(|list| list.is_counted_by(slot))
    }

    pub(super) fn counts_tests(&self, slot: usize) -> bool {
        slot == 0 && self.sites.get(1).is_some_and(|site| site.body.is_some_and(|body| body.len() > 1))
    }

    pub(super) fn longest_list(&self, list: usize) -> usize {
        self.observed[list].lengths.iter().copied().max().unwrap_or(0)
    }

    /// Whether the rules of `slot` can use `other`.
    pub(super) fn sees(&self, slot: usize, other: usize) -> bool {
        let (site, theirs) = (&self.sites[slot], &self.sites[other]);
        other < slot
            && site.scope.starts_with(&theirs.scope)
            && (theirs.branch.is_none() || theirs.branch == site.branch)
    }

    /// The single integers that the rules of `slot` can use.
    pub(super) fn integers_before(&self, slot: usize) -> Vec<usize> {
        let is_integer = |other: &usize| self.is_integer(*other) && !self.is_array(*other);
        self.values().into_iter().filter(|other| self.sees(slot, *other)).filter(is_integer).collect()
    }
}

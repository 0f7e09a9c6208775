//! What the arrays and columns of all samples share: order, totals and contents.

use super::doubt::Doubt;
use super::{FEW_MARKS, MIN_EVIDENCE};
use crate::infer::phrases::{Cue, Meaning};
use crate::infer::rules::{Demand, RuleBook};
use crate::infer::term::{Function, Op, Term};
use crate::infer::text::Sentence;

impl RuleBook<'_> {
    pub(super) fn guess_list(&mut self, slot: usize, doubt: &Doubt) {
        let list = self.list_of(slot);
        let is_picture = self.is_grid(slot) && self.seen_letters(slot).len() <= FEW_MARKS;
        if !self.is_list(slot) || is_picture || self.is_array(slot) && self.is_table(slot) {
            return;
        }
        let (columns, is_long) = (self.columns(list), self.longest_list(list) >= MIN_EVIDENCE);
        let pairs = self.observed[list].lengths.iter().filter(|length| **length > 1).count();
        if (is_long || pairs > 1) && columns.first().is_none_or(|first| *first == slot) {
            let is_distinct = doubt.suggests_distinctness()
                && (!self.has_statement() || columns.len() <= 1)
                && self.guess(slot, [Demand::Distinct]);
            let [least, most] = self.seen_spans[slot];
            if is_long && least < most && doubt.suggests(&[Meaning::Ascending]) {
                self.guess(slot, [Demand::Sorted]);
            }
            if !is_distinct && columns.len() > 1 && doubt.suggests_distinctness() && self.edges_of(slot + 1).is_none() {
                // The place of a thing may follow its name.
                let skipped = usize::from(columns.len() > 2 && self.is_text(slot));
                if !self.try_distinct(&columns[skipped..skipped + 2], None) {
                    self.try_distinct(&columns[..2], None);
                }
            }
        }
        let is_later_column = columns.len() <= 3 && columns.first().is_some_and(|first| *first != slot);
        let has_distinct_rows =
            self.demands(list).any(|demand| matches!(demand, Demand::Distinct | Demand::DistinctIn(_)));
        let is_vertex = self.demands(slot).any(|demand| matches!(demand, Demand::AtMost(Term::Slot(_))));
        if !self.has_statement()
            && is_later_column
            && self.longest_list(list) > MIN_EVIDENCE
            && !(has_distinct_rows && is_vertex)
        {
            self.guess(slot, [Demand::Distinct]);
        }
        if self.is_integer(slot) && self.has_statement() {
            self.guess_elements(slot, doubt);
        } else if self.is_integer(slot) && self.is_array(slot) {
            self.guess_totals(slot);
            self.guess_contents(slot);
            self.guess_start(slot);
        }
    }

    /// An array's sum is an earlier value or sum, or its elements stay on one side of those of the array before it.
    fn guess_totals(&mut self, slot: usize) {
        let sum = |array| Term::Call(Function::Sum, vec![Term::Slot(array)]);
        let is_like = |other: &usize| self.is_array(*other) && self.sees(slot, *other) && !self.is_text(*other);
        let earlier = self.values().into_iter().rfind(is_like);
        let totals = self.integers_before(slot).into_iter().filter(|other| !self.is_count(*other)).map(Term::Slot);
        let totals = totals.chain(earlier.map(sum)).map(|total| Demand::relation(sum(slot), Op::Equal, total));
        let mut readings: Vec<_> = totals.collect();
        if let Some(other) = earlier.filter(|other| self.stated_count(*other) == self.stated_count(slot)) {
            let (element, own) = (Term::Element { slot: other, depth: self.sites[slot].scope.len() }, Term::Slot(slot));
            let pairs = [(element.clone(), own.clone()), (own, element)];
            readings.extend(pairs.map(|(low, high)| Demand::relation(low, Op::AtMost, high)));
        }
        if self.longest_list(slot) >= MIN_EVIDENCE {
            self.guess(slot, readings);
        }
    }

    /// An array that starts with its least value, if that is 0 or -1: an origin, or the root of a tree.
    fn guess_start(&mut self, slot: usize) {
        let [least, most] = self.seen_spans[slot];
        if (-1..=0).contains(&least) && most > 1 && self.sole_repeat(slot).is_none() {
            let first = Term::Call(Function::At, vec![Term::Slot(slot), Term::Number(1)]);
            self.guess(slot, [Demand::relation(first, Op::Equal, Term::Number(least))]);
        }
    }

    /// What each of several arrays holds: the root of a tree, something other than 0, or every value up to a bound.
    fn guess_contents(&mut self, slot: usize) {
        let [least, most] = self.seen_spans[slot];
        let bounds = self.demands(slot).filter_map(|demand| match demand {
            Demand::AtMost(bound @ (Term::Slot(_) | Term::Binary(..))) => Some(bound.clone()),
            _ => None,
        });
        let bounds: Vec<_> = bounds.collect();
        if self.observed[slot].lengths.len() < 2
            || self.has(slot, &Demand::Distinct)
            || self.sole_repeat(slot).is_some()
        {
            return;
        }
        if [least, most] == [0, 1] {
            self.guess(slot, [Demand::Holds { value: 1, times: None }]);
        } else if least <= 0 && !bounds.is_empty() {
            self.guess(slot, [Demand::Holds { value: least, times: Some(1) }]);
        } else {
            self.guess(slot, bounds.into_iter().map(|last| Demand::Covers { last, times: None }));
        }
    }

    /// Which values a list of integers must hold, and where.
    fn guess_elements(&mut self, slot: usize, doubt: &Doubt) {
        let named: Vec<_> = doubt.sentences().iter().flat_map(|sentence| self.slots_named_in(sentence)).collect();
        let last = self.demands(slot).find_map(|demand| match demand {
            Demand::AtMost(Term::Slot(last)) if named.contains(last) => Some(*last),
            _ => None,
        });
        if let Some(last) = last.filter(|_| !self.has(slot, &Demand::Distinct)) {
            let values: i128 = self.seen_values(last).sum();
            let times = self.observed[slot].tokens.len().checked_div(values.try_into().unwrap_or(0));
            self.guess(slot, [times, None].map(|times| Demand::Covers { last: Term::Slot(last), times }));
        }
        if !self.is_array(slot) {
            return;
        }
        let names_element = |sentence: &&Sentence| {
            let mut symbols = sentence
                .chains
                .iter()
                .filter(|chain| chain.relations.contains(&Op::Equal))
                .flat_map(|chain| chain.groups.iter().flatten())
                .flat_map(Term::symbols);
            symbols.any(|symbol| self.slots_called(symbol).contains(&slot) && self.is_one_element(symbol, slot))
        };
        if doubt.sentences().iter().any(names_element) {
            let ends = [
                (Term::Number(1), self.seen_values(slot).next()),
                (Term::length_of(slot), self.seen_values(slot).last()),
            ];
            for (index, value) in ends {
                let element = Term::Call(Function::At, vec![Term::Slot(slot), index]);
                self.guess(slot, value.map(|value| Demand::relation(element, Op::Equal, Term::Number(value))));
            }
        }
        if doubt.suggests(&[Meaning::Cue(Cue::Some)])
            && self.has(slot, &Demand::AtLeast(Term::Number(0)))
            && !self.stated_demands(slot).any(|demand| matches!(demand, Demand::Where(_)))
        {
            let total = Term::Call(Function::Sum, vec![Term::Slot(slot)]);
            self.guess(slot, [Demand::relation(total, Op::AtLeast, Term::Number(1))]);
        }
    }
}

//! Phrases about several values together: distinct, sorted, a permutation.

use super::NEAR;
use crate::infer::phrases::{Cue, Meaning};
use crate::infer::rules::inequalities::{Inequality, Trust};
use crate::infer::rules::{Demand, RuleBook, SectionName};
use crate::infer::term::{Function, Op, Symbol, Term};
use crate::infer::text::PhraseMatch;

impl RuleBook<'_> {
    pub(super) fn apply_list_phrase(&mut self, clause: usize, phrase: &PhraseMatch) -> Option<bool> {
        let sentence = self.clauses[clause].sentence;
        if phrase.meaning == Meaning::NotAll {
            return self.apply_variety(clause);
        }
        if !matches!(
            phrase.meaning,
            Meaning::Distinct | Meaning::Permutation | Meaning::Ascending | Meaning::Descending
        ) || sentence.says(Meaning::Negation)
        {
            return None;
        }
        let source = Some(clause);
        let is_distinct = phrase.meaning == Meaning::Distinct;
        if is_distinct && let Some(is_applied) = self.apply_distinct_tuples(clause) {
            return Some(is_applied);
        }
        let subjects = self.subjects(sentence, |_| true);
        let nearest = subjects
            .iter()
            .filter(|subject| subject.distance(&phrase.at) <= NEAR)
            .min_by_key(|subject| subject.distance(&phrase.at));
        if let Some(subject) = nearest.filter(|subject| {
            is_distinct && subject.slots.len() > 1 && !subject.slots.iter().any(|slot| self.is_list(*slot))
        }) {
            let pairs =
                subject.slots.iter().flat_map(|a| subject.slots.iter().filter(move |b| a < *b).map(move |b| [*a, *b]));
            return Some(self.try_all(pairs.map(|pair| (pair[1], Demand::unequal(pair[0], pair[1]))), source));
        }
        let lists = self
            .subjects(sentence, |slot| self.is_list(slot))
            .into_iter()
            .min_by_key(|subject| subject.distance(&phrase.at));
        let candidates: Vec<Vec<usize>> = match lists {
            Some(subject) => vec![subject.slots],
            None if self.clauses[clause].section == SectionName::Input
                && !sentence.says(Meaning::Promise)
                && !subjects.is_empty()
                && !sentence.says(Meaning::Counted) =>
            {
                return None;
            }
            None => (0..self.sites.len())
                .rev()
                .map(|slot| if self.is_array(slot) { vec![slot] } else { self.columns(slot) })
                .filter(|slots| !slots.is_empty())
                .collect(),
        };
        Some(candidates.into_iter().any(|slots| self.try_phrase_on(&slots, clause, phrase)))
    }

    /// The slots are an array, several arrays, or columns.
    fn try_phrase_on(&mut self, slots: &[usize], clause: usize, phrase: &PhraseMatch) -> bool {
        let (sentence, source) = (self.clauses[clause].sentence, Some(clause));
        let is_strict = sentence.text.contains("strictly")
            || ["incr", "decr"].iter().any(|start| sentence.text[phrase.at.clone()].starts_with(start));
        match phrase.meaning {
            Meaning::Distinct => {
                // "a_1, …, a_n, b_1, …, b_m are distinct" is about both arrays together.
                if let [first, second] = slots[..]
                    && self.is_array(first)
                    && sentence.free_terms().filter(|(_, term)| **term == Term::Dots).count() > 1
                {
                    let copies = Term::Call(Function::Count, vec![Term::Slot(first), Term::Slot(second)]);
                    self.try_rule(second, Demand::relation(copies, Op::Equal, Term::Number(0)), source);
                }
                self.try_distinct(slots, source)
            }
            Meaning::Permutation => slots.iter().all(|slot| self.try_permutation(*slot, source)),
            Meaning::Descending => {
                is_strict && self.try_rule(slots[0], Demand::AfterPrevious(Op::Less), source)
                    || self.try_rule(slots[0], Demand::AfterPrevious(Op::AtMost), source)
            }
            _ => {
                is_strict && self.try_all([(slots[0], Demand::Distinct), (slots[0], Demand::Sorted)], source)
                    || self.try_rule(slots[0], Demand::Sorted, source)
            }
        }
    }

    /// "Not all of a, b and c are equal", of single values or of an array.
    fn apply_variety(&mut self, clause: usize) -> Option<bool> {
        let sentence = self.clauses[clause].sentence;
        let subjects = self.subjects(sentence, |slot| self.is_integer(slot));
        let mut slots: Vec<_> = subjects.into_iter().flat_map(|subject| subject.slots).collect();
        slots.sort_unstable();
        slots.dedup();
        let last = *slots.last().filter(|_| sentence.says(Meaning::Cue(Cue::Same)))?;
        let [least, most] = [Function::Min, Function::Max].map(|end| Term::Call(end, vec![Term::Slot(last)]));
        let differs = |other: &usize| Term::relation(Term::Slot(*other), Op::Unequal, Term::Slot(last));
        let any_differs = slots[..slots.len() - 1].iter().map(differs).reduce(|a, b| Term::relation(a, Op::Or, b));
        let condition = any_differs.unwrap_or(Term::relation(least, Op::Unequal, most));
        Some(self.try_rule(last, Demand::Where(condition), Some(clause)))
    }

    /// "(a, b) and (c, d) are distinct". `None` if the sentence has fewer than two such tuples.
    fn apply_distinct_tuples(&mut self, clause: usize) -> Option<bool> {
        let terms = self.clauses[clause].sentence.free_terms().map(|(_, term)| term);
        let is_whole_value =
            |symbol: &Symbol| symbol.is_general() || !self.slots_called(symbol).iter().any(|slot| self.is_list(*slot));
        let is_pair = |term: &&Term| match term {
            Term::Call(Function::Tuple, parts) => parts.iter().filter_map(Term::symbol).all(is_whole_value),
            _ => false,
        };
        let tuples: Vec<_> = terms.filter(is_pair).take(6).collect();
        let mut is_applied = true;
        for (at, later) in tuples.iter().enumerate() {
            let slots: Vec<_> = later.symbols().into_iter().flat_map(|symbol| self.slots_called(symbol)).collect();
            if tuples.len() > 1 && slots.first().is_some_and(|slot| self.is_list(*slot)) {
                self.try_distinct(&slots, Some(clause));
            }
            for earlier in &tuples[..at] {
                let differ = Inequality::new((*earlier).clone(), Op::Unequal, (*later).clone());
                is_applied &= self.try_inequality(&differ, Some(clause), Trust::Full);
            }
        }
        (tuples.len() > 1).then_some(is_applied)
    }
}

//! Phrases that bound a value, a length or a sum.

use crate::infer::phrases::Meaning;
use crate::infer::rules::inequalities::{Inequality, Trust};
use crate::infer::rules::{Demand, RuleBook, SectionName};
use crate::infer::term::{Op, Symbol, Term};
use crate::infer::text::PhraseMatch;

impl RuleBook<'_> {
    /// "At most 100", "between 1 and n", "of length n". `None` if the phrase states no limit.
    pub(super) fn apply_limit(&mut self, clause: usize, phrase: &PhraseMatch) -> Option<bool> {
        let sentence = self.clauses[clause].sentence;
        let (at, limit) = sentence.term_beside(phrase)?;
        let next = || {
            sentence
                .free_terms()
                .find(|(piece, _)| (1..=7).contains(&piece.at.start.saturating_sub(at.end)))
                .map(|(_, term)| term.clone())
        };
        let is_length = matches!(phrase.meaning, Meaning::OfLength | Meaning::Characters);
        let has_other_limit = sentence.phrases.iter().any(|other| {
            let is_limit = matches!(
                other.meaning,
                Meaning::AtMost | Meaning::AtLeast | Meaning::Below | Meaning::Above | Meaning::Between
            );
            is_limit
                && (other.at.start.abs_diff(at.end) < 3
                    || (0..12).contains(&(at.start as isize - other.at.end as isize)))
        });
        let (low, high) = match phrase.meaning {
            Meaning::AtMost => (None, Some(limit)),
            Meaning::Below => (None, Some(limit.plus(-1))),
            Meaning::AtLeast => (Some(limit), None),
            Meaning::Above => (Some(limit.plus(1)), None),
            Meaning::Between => (Some(limit), Some(next()?)),
            Meaning::OfLength
                if let Some(high @ Term::Number(_)) = next()
                    && limit.is_constant()
                    && !has_other_limit =>
            {
                (Some(limit), Some(high))
            }
            _ if is_length && !has_other_limit => (Some(limit.clone()), Some(limit)),
            _ => return None,
        };
        if let (Some(total), None, Some(limit)) =
            (sentence.find(Meaning::Total).find(|total| total.at.start < phrase.at.start), &low, &high)
        {
            return Some(self.apply_total(clause, total, at.start, limit));
        }
        let has_text = !self.strings().is_empty();
        let is_about_text = is_length
            || has_text
                && [Meaning::Length, Meaning::OfLength, Meaning::Characters]
                    .into_iter()
                    .any(|meaning| sentence.says(meaning));
        let trust = if self.clauses[clause].section == SectionName::Constraints && !sentence.says(Meaning::Conditional)
        {
            Trust::Full
        } else {
            Trust::FillsGaps
        };
        let is_wanted = |slot: usize| {
            self.is_text(slot) == is_about_text
                && (trust == Trust::Full || if high.is_some() { !self.has_high(slot) } else { !self.has_low(slot) })
        };
        let mut subjects = self.subjects(sentence, is_wanted);
        subjects.retain(|subject| subject.at.start != at.start);
        let before = subjects.iter().rfind(|subject| subject.at.end <= at.start);
        let (slots, trust) = match before.or(subjects.first()) {
            Some(subject) => (subject.slots.clone(), trust),
            None => (self.values().into_iter().filter(|slot| is_wanted(*slot)).collect(), Trust::FillsGaps),
        };
        let mut is_applied = false;
        for slot in slots {
            let label = self.sketch.labels[slot].symbol.clone().unwrap_or(Symbol::bare(""));
            let own = if is_about_text { Term::length_of(slot) } else { Term::Slot(slot) };
            let [low, high] = [&low, &high]
                .map(|limit| self.resolve(limit.as_ref()?, slot, &label).filter(|limit| !limit.uses(slot)));
            let low =
                low.or_else(|| high.clone().filter(|_| sentence.text.contains("absolute value")).map(Term::negated));
            let known = self.rules.len();
            let sides = [low.map(|low| (low, own.clone())), high.map(|high| (own, high))];
            let holds = sides
                .into_iter()
                .flatten()
                .map(|(left, right)| {
                    self.try_inequality_on(slot, Inequality::new(left, Op::AtMost, right), Some(clause), trust)
                })
                .reduce(|a, b| a && b);
            if is_length && holds != Some(true) {
                self.rules.truncate(known);
            }
            is_applied |= holds == Some(true);
        }
        Some(is_applied || is_length)
    }

    /// "The sum of n and the sum of m over all tests": each formula between the phrase and the limit.
    fn apply_total(&mut self, clause: usize, total: &PhraseMatch, limit_at: usize, limit: &Term) -> bool {
        let sentence = self.clauses[clause].sentence;
        let start = if sentence.text[total.at.clone()].is_ascii() { total.at.start } else { 0 };
        let named = sentence
            .free_terms()
            .filter(|(piece, term)| (start..limit_at).contains(&piece.at.start) && !term.symbols().is_empty());
        let terms: Vec<_> = named.map(|(_, term)| term).filter(|term| **term != Term::Dots).collect();
        if terms.is_empty() {
            let strings = self.strings();
            let total = |slot| (slot, Demand::Total { term: Term::length_of(slot), limit: limit.clone() });
            return !strings.is_empty() && self.try_all(strings.into_iter().map(total), Some(clause));
        }
        let mut is_applied = true;
        for term in terms {
            is_applied &= self.try_total(term, limit, Some(clause));
        }
        is_applied
    }
}

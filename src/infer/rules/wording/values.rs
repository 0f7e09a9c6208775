//! Phrases about single values: positive, even, prime, one of a few.

use super::NEAR;
use crate::infer::phrases::{Cue, Meaning};
use crate::infer::rules::inequalities::{Inequality, Trust};
use crate::infer::rules::kinds::ValueKind;
use crate::infer::rules::{Demand, RuleBook, SectionName};
use crate::infer::term::{Function, Op, Term};
use crate::infer::text::{PhraseMatch, PieceKind};

impl RuleBook<'_> {
    pub(super) fn apply_adjective(&mut self, clause: usize, phrase: &PhraseMatch) -> Option<bool> {
        let sentence = self.clauses[clause].sentence;
        let is_text = phrase.meaning == Meaning::NonEmpty;
        let is_wanted = |slot: usize| self.kinds[slot] == if is_text { ValueKind::Text } else { ValueKind::Integer };
        let low = match phrase.meaning {
            Meaning::Positive | Meaning::NonEmpty => 1,
            Meaning::NonNegative => 0,
            Meaning::Even | Meaning::Odd | Meaning::Prime | Meaning::Multiple => {
                return self.apply_divisibility(clause, phrase);
            }
            _ => return None,
        };
        let mut slots: Vec<_> =
            self.subjects(sentence, is_wanted).into_iter().flat_map(|subject| subject.slots).collect();
        if slots.is_empty() {
            slots = self.values().into_iter().filter(|slot| is_wanted(*slot)).collect();
        }
        // The sentence may go on about other numbers, after it has given these their bounds.
        slots.retain(|slot| !self.demands(*slot).any(|demand| matches!(demand, Demand::AtLeast(Term::Number(_)))));
        for slot in slots {
            self.try_bound(slot, Demand::AtLeast(Term::Number(low)), Some(clause), Trust::FillsGaps);
        }
        self.clauses[clause].is_applied = true;
        None
    }

    /// "n is odd", "x + y is a multiple of k", "a prime p".
    fn apply_divisibility(&mut self, clause: usize, phrase: &PhraseMatch) -> Option<bool> {
        let sentence = self.clauses[clause].sentence;
        let (until, divisor) = match phrase.meaning {
            Meaning::Multiple => {
                sentence.term_beside(phrase).map(|(at, term)| (at.start.min(phrase.at.start), term))?
            }
            _ => (phrase.at.start, Term::Number(2)),
        };
        let is_negated = sentence.find(Meaning::Cue(Cue::Not)).any(|not| not.at.end.abs_diff(phrase.at.start) <= NEAR);
        let op = if (phrase.meaning == Meaning::Odd) != is_negated { Op::Unequal } else { Op::Equal };
        let strings = self.strings();
        let is_of_length = |length: &PhraseMatch| length.at == phrase.at || strings == self.values();
        if phrase.meaning != Meaning::Prime
            && sentence.find(Meaning::Length).chain(sentence.find(Meaning::OfLength)).any(is_of_length)
        {
            let named = self.subjects(sentence, |slot| self.is_text(slot)).into_iter().next();
            let strings = named.map_or(strings, |subject| subject.slots);
            if strings.is_empty() {
                return Some(false);
            }
            let parity = |slot| Term::relation(Term::length_of(slot).modulo(divisor.clone()), op, Term::Number(0));
            return Some(
                self.try_all(strings.into_iter().map(|slot| (slot, Demand::Where(parity(slot)))), Some(clause)),
            );
        }
        let before =
            sentence.free_terms().filter(|(piece, _)| (1..=NEAR).contains(&until.saturating_sub(piece.at.end)));
        let terms = match before.filter(|(_, term)| !term.is_constant()).last() {
            Some((_, formula @ (Term::Binary(..) | Term::Call(Function::Sum, _)))) => vec![formula.clone()],
            _ => {
                let subjects = self.subjects(sentence, |slot| self.is_integer(slot)).into_iter();
                let subjects =
                    subjects.filter(|subject| phrase.meaning != Meaning::Multiple || subject.at.start < until);
                let nearest = subjects.min_by_key(|subject| subject.distance(&phrase.at))?;
                let is_plain =
                    self.clauses[clause].section == SectionName::Constraints && sentence.symbols().count() == 1;
                let slots = nearest.slots.iter().filter(|_| is_plain || nearest.distance(&phrase.at) <= NEAR);
                slots.filter_map(|slot| self.sketch.labels[*slot].symbol.clone().map(Term::Symbol)).collect()
            }
        };
        if phrase.meaning == Meaning::Prime {
            let slots: Vec<_> =
                terms.iter().filter_map(Term::symbol).flat_map(|name| self.slots_called(name)).collect();
            let rules = slots.iter().map(|slot| (*slot, Demand::prime(*slot)));
            return Some(!slots.is_empty() && !is_negated && self.try_all(rules, Some(clause)));
        }
        let holds = |term: Term| {
            let remainder = Inequality::new(term.modulo(divisor.clone()), op, Term::Number(0));
            self.try_inequality(&remainder, Some(clause), Trust::Full)
        };
        Some(!terms.is_empty() && terms.into_iter().all(holds))
    }

    /// "t is 0, 1 or 2" and `t ∈ {1, 2}`, for integers that have no upper bound yet.
    pub(super) fn apply_choices(&mut self, clause: usize) {
        let sentence = self.clauses[clause].sentence;
        if !sentence.says(Meaning::OneOf) && !sentence.text.contains('∈') {
            return;
        }
        let listed = sentence.pieces.iter().flat_map(|piece| match &piece.kind {
            PieceKind::Quoted(text) => text.parse().ok().map(Term::Number).into_iter().collect(),
            PieceKind::Term(Term::Call(Function::Set, terms)) => terms.clone(),
            PieceKind::Term(term)
                if !sentence.is_in_chain(piece)
                    || sentence.chains.iter().all(|chain| chain.relations == [Op::Equal]) =>
            {
                vec![term.clone()]
            }
            _ => Vec::new(),
        });
        let mut numbers: Vec<_> =
            listed.filter_map(|term| if let Term::Number(value) = term { Some(value) } else { None }).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let [low, .., high] = numbers[..] else { return };
        let is_wanted = |slot: usize| self.is_integer(slot) && !self.has_high(slot);
        let subject = self.subjects(sentence, is_wanted).into_iter().next();
        for slot in subject.map_or_else(
            || self.values().into_iter().filter(|slot| is_wanted(*slot)).collect(),
            |subject| subject.slots,
        ) {
            let mut demands = vec![Demand::AtLeast(Term::Number(low)), Demand::AtMost(Term::Number(high))];
            if high - low >= numbers.len() as i128 && !sentence.text.contains(['…', '[']) {
                demands.push(Demand::Words(numbers.iter().map(i128::to_string).collect()));
            }
            if self.try_all(demands.into_iter().map(|demand| (slot, demand)), Some(clause)) {
                self.clauses[clause].has_failed = false;
            }
        }
    }
}

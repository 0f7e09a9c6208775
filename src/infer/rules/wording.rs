//! Rules from a statement's phrases about numbers and lists.

use super::inequalities::{Inequality, Trust};
use super::kinds::ValueKind;
use super::{Demand, RuleBook, SectionName};
use crate::infer::phrases::{Cue, Meaning};
use crate::infer::term::{Function, Op, Symbol, Term};
use crate::infer::text::{PhraseMatch, PieceKind, Sentence};

/// How many bytes may part an adjective from the single values that it describes.
const NEAR: usize = 28;

impl RuleBook<'_> {
    pub(super) fn apply_wording(&mut self) {
        let stated: Vec<_> =
            (0..self.clauses.len()).filter(|clause| self.clauses[*clause].section != SectionName::Legend).collect();
        // Adjectives come last, since they only fill gaps.
        for apply in [Self::apply_limit, Self::apply_list_phrase, Self::apply_adjective] {
            for &clause in &stated {
                let sentence = self.clauses[clause].sentence;
                for phrase in &sentence.phrases {
                    let is_applied = apply(self, clause, sentence, phrase).unwrap_or(true);
                    self.clauses[clause].has_failed |=
                        !is_applied && self.clauses[clause].section == SectionName::Constraints;
                }
            }
        }
        for clause in stated {
            self.apply_choices(clause);
        }
    }

    /// "At most 100", "between 1 and n", "of length n". `None` if the phrase states no limit.
    fn apply_limit(&mut self, clause: usize, sentence: &Sentence, phrase: &PhraseMatch) -> Option<bool> {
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
        let has_text = self.values().into_iter().any(|slot| self.is_text(slot));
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
                    self.apply_to(slot, Inequality { left, op: Op::AtMost, right, gap: 0 }, Some(clause), trust)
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
            let strings: Vec<_> = self.values().into_iter().filter(|slot| self.is_text(*slot)).collect();
            let total = |slot| (slot, Demand::Total { term: Term::length_of(slot), limit: limit.clone() });
            return !strings.is_empty() && self.try_all(strings.into_iter().map(total), Some(clause));
        }
        terms.into_iter().filter(|term| !self.try_total(term, limit, Some(clause))).count() == 0
    }

    fn apply_list_phrase(&mut self, clause: usize, sentence: &Sentence, phrase: &PhraseMatch) -> Option<bool> {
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
            return Some(self.try_all(
                pairs.map(|pair| {
                    (pair[1], Demand::Where(Term::relation(Term::Slot(pair[0]), Op::Unequal, Term::Slot(pair[1]))))
                }),
                source,
            ));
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
        let is_strict = sentence.text.contains("strictly")
            || ["incr", "decr"].iter().any(|start| sentence.text[phrase.at.clone()].starts_with(start));
        Some(candidates.into_iter().any(|slots| {
            match phrase.meaning {
                Meaning::Distinct => {
                    // "a_1, …, a_n, b_1, …, b_m are distinct" is about both arrays together.
                    if let [first, second] = slots[..]
                        && self.is_array(first)
                        && sentence.free_terms().filter(|(_, term)| **term == Term::Dots).count() > 1
                    {
                        let copies = Term::Call(Function::Count, vec![Term::Slot(first), Term::Slot(second)]);
                        self.try_rule(
                            second,
                            Demand::Where(Term::relation(copies, Op::Equal, Term::Number(0))),
                            source,
                        );
                    }
                    self.try_distinct(&slots, source)
                }
                Meaning::Permutation => slots.iter().all(|slot| self.try_permutation(*slot, source)),
                Meaning::Descending => [Op::Less, Op::AtMost]
                    .into_iter()
                    .skip((!is_strict).into())
                    .any(|op| self.try_rule(slots[0], Demand::AfterPrevious(op), source)),
                _ => {
                    is_strict && self.try_all([(slots[0], Demand::Distinct), (slots[0], Demand::Sorted)], source)
                        || self.try_rule(slots[0], Demand::Sorted, source)
                }
            }
        }))
    }

    /// "Not all of a, b and c are equal", of single values or of an array.
    fn apply_variety(&mut self, clause: usize) -> Option<bool> {
        let sentence = self.clauses[clause].sentence;
        let subjects = self.subjects(sentence, |slot| self.kinds[slot] == ValueKind::Integer);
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

    pub(super) fn try_permutation(&mut self, slot: usize, source: Option<usize>) -> bool {
        let Some(length) = self.stated_count(self.list_of(slot)).filter(|_| !self.is_text(slot)) else {
            return false;
        };
        [1, 0].into_iter().any(|low| {
            let demands =
                [Demand::AtLeast(Term::Number(low)), Demand::AtMost(length.clone().plus(low - 1)), Demand::Distinct];
            self.try_all(demands.map(|demand| (slot, demand)), source)
        })
    }

    fn apply_adjective(&mut self, clause: usize, sentence: &Sentence, phrase: &PhraseMatch) -> Option<bool> {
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
        let strings: Vec<_> = self.values().into_iter().filter(|slot| self.is_text(*slot)).collect();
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
                let subjects = self.subjects(sentence, |slot| self.kinds[slot] == ValueKind::Integer).into_iter();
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
            let remainder = Inequality { left: term.modulo(divisor.clone()), op, right: Term::Number(0), gap: 0 };
            self.apply(&remainder, Some(clause), Trust::Full)
        };
        Some(!terms.is_empty() && terms.into_iter().all(holds))
    }

    /// "(a, b) and (c, d) are distinct". `None` if the sentence has fewer than two such tuples.
    fn apply_distinct_tuples(&mut self, clause: usize) -> Option<bool> {
        let terms = self.clauses[clause].sentence.free_terms().map(|(_, term)| term);
        let is_pair = |term: &&Term| matches!(term, Term::Call(Function::Tuple, parts) if parts.iter().filter_map(Term::symbol).all(|symbol| symbol.is_general() || !self.slots_called(symbol).iter().any(|slot| self.is_list(*slot))));
        let tuples: Vec<_> = terms.filter(is_pair).take(6).collect();
        let mut is_applied = true;
        for (at, later) in tuples.iter().enumerate() {
            let slots: Vec<_> = later.symbols().into_iter().flat_map(|symbol| self.slots_called(symbol)).collect();
            if tuples.len() > 1 && slots.first().is_some_and(|slot| self.is_list(*slot)) {
                self.try_distinct(&slots, Some(clause));
            }
            for earlier in &tuples[..at] {
                let differ = Inequality { left: (*earlier).clone(), op: Op::Unequal, right: (*later).clone(), gap: 0 };
                is_applied &= self.apply(&differ, Some(clause), Trust::Full);
            }
        }
        (tuples.len() > 1).then_some(is_applied)
    }

    /// "t is 0, 1 or 2" and `t ∈ {1, 2}`, for integers that have no upper bound yet.
    fn apply_choices(&mut self, clause: usize) {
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
        let is_wanted = |slot: usize| self.kinds[slot] == ValueKind::Integer && !self.has_high(slot);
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

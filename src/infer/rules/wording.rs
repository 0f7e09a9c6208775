//! Rules from a statement's phrases about numbers and lists.

use super::inequalities::{Inequality, Trust};
use super::kinds::ValueKind;
use super::{Demand, RuleBook, SectionName};
use crate::infer::phrases::Meaning;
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
            let own = if is_about_text { Term::Call(Function::Len, vec![Term::Slot(slot)]) } else { Term::Slot(slot) };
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
            let total = |slot| {
                (slot, Demand::Total { term: Term::Call(Function::Len, vec![Term::Slot(slot)]), limit: limit.clone() })
            };
            return !strings.is_empty() && self.try_all(strings.into_iter().map(total), Some(clause));
        }
        terms.into_iter().filter(|term| !self.try_total(term, limit, Some(clause))).count() == 0
    }

    fn apply_list_phrase(&mut self, clause: usize, sentence: &Sentence, phrase: &PhraseMatch) -> Option<bool> {
        if !matches!(phrase.meaning, Meaning::Distinct | Meaning::Permutation | Meaning::Ascending)
            || sentence.says(Meaning::Negation)
        {
            return None;
        }
        let source = Some(clause);
        let is_distinct = phrase.meaning == Meaning::Distinct;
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
                pairs.map(|pair| (pair[1], Demand::Where(Term::Binary(Op::Unequal, Box::new(pair.map(Term::Slot)))))),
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
        Some(candidates.into_iter().any(|slots| match phrase.meaning {
            Meaning::Distinct => self.try_distinct(&slots, source),
            Meaning::Permutation => slots.iter().all(|slot| self.try_permutation(*slot, source)),
            _ => {
                let is_strict =
                    sentence.text.contains("strictly") || sentence.text[phrase.at.clone()].starts_with("incr");
                is_strict && self.try_all([(slots[0], Demand::Distinct), (slots[0], Demand::Sorted)], source)
                    || self.try_rule(slots[0], Demand::Sorted, source)
            }
        }))
    }

    pub(super) fn try_permutation(&mut self, slot: usize, source: Option<usize>) -> bool {
        let Some(length) = self.stated_count(self.column_of(slot).unwrap_or(slot)).filter(|_| !self.is_text(slot))
        else {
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
            Meaning::Even | Meaning::Odd => {
                let subject = self
                    .subjects(sentence, is_wanted)
                    .into_iter()
                    .min_by_key(|subject| subject.distance(&phrase.at))?;
                let parity = |slot| Term::Binary(Op::Remainder, Box::new([Term::Slot(slot), Term::Number(2)]));
                let op = if phrase.meaning == Meaning::Even { Op::Equal } else { Op::Unequal };
                let rule = |slot| (slot, Demand::Where(Term::Binary(op, Box::new([parity(slot), Term::Number(0)]))));
                return Some(
                    subject.distance(&phrase.at) <= NEAR
                        && self.try_all(subject.slots.into_iter().map(rule), Some(clause)),
                );
            }
            _ => return None,
        };
        let mut slots: Vec<_> =
            self.subjects(sentence, is_wanted).into_iter().flat_map(|subject| subject.slots).collect();
        if slots.is_empty() {
            slots = self.values().into_iter().filter(|slot| is_wanted(*slot)).collect();
        }
        for slot in slots {
            self.try_bound(slot, Demand::AtLeast(Term::Number(low)), Some(clause), Trust::FillsGaps);
        }
        self.clauses[clause].is_applied = true;
        None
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

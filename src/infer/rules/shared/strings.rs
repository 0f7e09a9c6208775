//! What the strings of all samples share: their length, their form, and how often a character occurs.

use std::collections::BTreeSet;

use super::FEW_MARKS;
use super::doubt::Doubt;
use super::patterns::{PATTERNS, common_form, form_by_place, form_of_list, patterns_of_ends};
use crate::infer::phrases::{Cue, Meaning};
use crate::infer::rules::{Demand, RuleBook, SectionName};
use crate::infer::term::{Function, Op, Symbol, Term};
use crate::infer::text::Sentence;

impl RuleBook<'_> {
    pub(super) fn guess_string(&mut self, slot: usize, doubt: &Doubt) {
        if self.has_words(slot) {
            return self.guess_different_words(slot, doubt);
        }
        let is_fixed = self.exact_length(slot).is_some() || self.guess_length(slot, doubt);
        let tokens = &self.observed[slot].tokens;
        let words: BTreeSet<_> = tokens.iter().copied().collect();
        let is_shown = |word: &&str| {
            let mut quoted = doubt.sentences().iter().flat_map(|sentence| sentence.quoted());
            word.len() > 1 && quoted.any(|text| text.contains(' ') && text.split(' ').any(|shown| shown == *word))
        };
        let is_vocabulary = words.len() <= 6 && tokens.len() >= 2 * words.len()
            || words.iter().all(is_shown)
            || doubt.sentences().iter().any(|sentence| sentence.says(Meaning::OneOf));
        let vocabulary = Demand::Words(words.iter().map(|word| (*word).to_owned()).collect());
        let is_word = !is_fixed && !self.has_letters(slot) && words.iter().all(|word| word.len() <= 16);
        if is_word && is_vocabulary && self.guess(slot, [vocabulary]) {
            return;
        }
        let has_form = self.guess_form(slot, &words, is_fixed, doubt);
        // A start or a goal in a maze.
        let letters = self.seen_letters(slot);
        let is_maze = doubt.exists() || letters.iter().any(char::is_ascii_punctuation);
        if self.is_grid(slot) && (3..=FEW_MARKS).contains(&letters.len()) && is_maze {
            for letter in letters {
                self.guess(slot, [Demand::Once(letter)]);
            }
        }
        for sentence in doubt.sentences().iter().filter(|_| !has_form) {
            self.guess_marks_of(slot, sentence);
            if sentence.says(Meaning::Text) && sentence.says(Meaning::Distinct) && !self.is_list(slot) {
                self.guess(slot, [Demand::DistinctLetters]);
            }
        }
        // By chance, about as many pairs of letters are equal as there are pairs for each letter of the alphabet.
        let pairs: usize = words.iter().map(|word| word.len() * (word.len() - 1) / 2).sum();
        if !has_form && !self.has_statement() && !self.is_grid(slot) && pairs > self.seen_letters(slot).len() {
            self.guess(slot, [Demand::DistinctLetters]);
        }
        if !has_form && doubt.exists() {
            self.guess_counts(slot);
        }
    }

    /// Single words from one list, as in "a, b and c are a permutation of `x`, `y` and `z`".
    fn guess_different_words(&mut self, slot: usize, doubt: &Doubt) {
        for sentence in doubt.sentences() {
            if sentence.says(Meaning::Permutation) || sentence.says(Meaning::Distinct) {
                for other in self.slots_named_in(sentence).into_iter().filter(|other| *other < slot) {
                    self.guess(slot, [Demand::unequal(other, slot)]);
                }
            }
        }
    }

    /// Marks that each of several strings or grids has, and has equally often if they are rare.
    fn guess_counts(&mut self, slot: usize) {
        let (tokens, is_grid) = (&self.observed[slot].tokens, self.is_grid(slot));
        let (wholes, rows) = match &self.observed[slot.saturating_sub(1)].lengths {
            heights if is_grid => (heights.len(), heights[0]),
            _ => (tokens.len(), 1),
        };
        let (first, marks) = (tokens[..rows].concat(), self.seen_letters(slot));
        if wholes < 2 || marks.len() > FEW_MARKS {
            return;
        }
        for mark in marks {
            let (times, count) = (first.matches(mark).count(), vec![Term::Slot(slot), Term::Letter(mark)]);
            let exactly = Term::relation(Term::Call(Function::Count, count), Op::Equal, Term::Number(times as i128));
            let exactly = if is_grid { Demand::OfGrid(exactly) } else { Demand::Where(exactly) };
            let readings = [
                (times == 2 && (is_grid || !self.has_statement())).then_some(exactly),
                (!self.has_statement()).then_some(Demand::Contains(mark)),
            ];
            if !self.has(slot, &Demand::Once(mark)) {
                self.guess(slot, readings.into_iter().flatten());
            }
        }
    }

    /// A length that an earlier value or string gives.
    fn guess_length(&mut self, slot: usize, doubt: &Doubt) -> bool {
        let mut sizes = self.integers_before(slot);
        sizes.sort_by_key(|other| self.is_count(*other));
        // Where the statement bounds the length itself, one string matches a number only by chance.
        sizes.retain(|_| !self.has_high(slot) || doubt.exists() || self.observed[slot].tokens.len() > 1);
        let mut lengths: Vec<_> = sizes.iter().copied().map(Term::Slot).collect();
        let [least, most] = self.seen_spans[slot];
        if !self.has_high(slot) && least < most {
            let multiples =
                |size| [2, 3].map(|times| Term::binary(Op::Multiply, Term::Number(times), Term::Slot(size)));
            lengths
                .extend(sizes.iter().flat_map(|size| multiples(*size).into_iter().chain([Term::Slot(*size).plus(-1)])));
        }
        if doubt.exists() {
            let is_string = |other: &usize| self.is_text(*other) && self.sees(slot, *other) && !self.is_array(*other);
            let is_related = |other: &usize| {
                let mut named = doubt.sentences().iter().map(|sentence| self.slots_named_in(sentence));
                !self.has_high(slot) || named.any(|named| named.is_empty() || named.contains(other))
            };
            let strings = self.values().into_iter().filter(is_string).filter(is_related);
            let offsets = if least < most { &[0, 1, -1][..] } else { &[0] };
            lengths.extend(strings.flat_map(|other| offsets.iter().map(move |by| Term::length_of(other).plus(*by))));
        }
        let exactly = |length: Term| [(slot, Demand::AtLeast(length.clone())), (slot, Demand::AtMost(length))];
        lengths.into_iter().any(|length| self.try_all(exactly(length), None))
    }

    fn guess_form(&mut self, slot: usize, words: &BTreeSet<&str>, is_fixed: bool, doubt: &Doubt) -> bool {
        let letters = self.seen_letters(slot);
        let says = |meaning| {
            self.clauses.iter().any(|clause| clause.section != SectionName::Legend && clause.sentence.says(meaning))
        };
        let mut patterns = Vec::new();
        if letters.iter().any(|c| ":-/.".contains(*c)) || words.iter().all(|word| word.len() == 2) {
            patterns.extend(PATTERNS.map(str::to_owned));
        }
        let is_number = !is_fixed && !says(Meaning::Text) && (doubt.exists() || !self.has_letters(slot))
            || says(Meaning::Cue(Cue::LeadingZero))
            || doubt.sentences().iter().any(|sentence| sentence.says(Meaning::Positive));
        if letters.iter().all(char::is_ascii_digit) && is_number {
            patterns.extend(["[1-9].*", "0|[1-9].*"].map(str::to_owned));
        }
        let has_sign = letters.iter().any(char::is_ascii_punctuation);
        let is_code = letters.iter().any(char::is_ascii_alphanumeric)
            && (words.len() > 1 || has_sign && words.iter().all(|word| word.ends_with(|c: char| c.is_ascii_digit())));
        let is_free = !self.has_high(slot) || self.seen_spans[slot][0] == self.seen_spans[slot][1] && is_fixed;
        if !self.has_letters(slot) && is_code && is_free && !(is_fixed && self.is_grid(slot)) {
            patterns.extend(form_by_place(words).filter(|_| !self.has_statement()));
            patterns.extend(common_form(words));
        }
        patterns.extend(form_of_list(words).filter(|_| doubt.exists()));
        patterns.extend(doubt.sentences().iter().flat_map(|sentence| patterns_of_ends(sentence)));
        let has_brackets = letters.contains(&'(') && letters.contains(&')');
        let is_promised = doubt.exists() || letters.len() == 2 && says(Meaning::Promise);
        let balanced = (has_brackets && is_promised).then_some(Demand::Balanced);
        self.guess(slot, balanced.into_iter().chain(patterns.into_iter().map(Demand::Matches)))
    }

    /// Counts of the characters that a sentence shows, as in "S has at least K `o`s".
    fn guess_marks_of(&mut self, slot: usize, sentence: &Sentence) {
        let seen = self.seen_letters(slot);
        let mut marks: BTreeSet<_> = sentence.quoted().flat_map(|text| text.chars()).collect();
        let wants_some = sentence.says(Meaning::Cue(Cue::Some));
        if marks.is_empty() && wants_some && seen.len() <= FEW_MARKS {
            marks = seen.clone();
        }
        let own = Symbol::bare("");
        let amounts =
            sentence.pieces.iter().filter(|piece| !sentence.is_in_chain(piece)).filter_map(|piece| piece.amount());
        let amounts = amounts.filter_map(|amount| self.resolve(&amount, slot, &own));
        let is_amount = |amount: &Term| match amount {
            Term::Slot(other) => !self.is_text(*other) && !self.is_list(*other),
            _ => matches!(amount, Term::Number(2..)),
        };
        let amounts: Vec<_> = amounts.filter(is_amount).take(2).collect();
        let condition = if self.is_grid(slot) { Demand::OfGrid } else { Demand::Where };
        // A list of the alphabet says nothing about counts.
        let wants_one =
            sentence.says(Meaning::Permutation) || sentence.says(Meaning::Cue(Cue::One)) || sentence.counts_marks();
        if marks.is_superset(&seen) && !wants_some && !wants_one {
            return;
        }
        marks.retain(|mark| !self.has(slot, &Demand::Once(*mark)));
        for &mark in marks.intersection(&seen).take(2 * FEW_MARKS) {
            let count = || Term::Call(Function::Count, vec![Term::Slot(slot), Term::Letter(mark)]);
            let ops: &[Op] = if sentence.says(Meaning::AtMost) {
                &[Op::AtMost]
            } else if sentence.says(Meaning::AtLeast) {
                &[Op::AtLeast]
            } else {
                &[Op::Equal, Op::AtLeast]
            };
            let mut readings = Vec::new();
            if sentence.says(Meaning::Even) {
                readings.push(condition(Term::relation(count().modulo(Term::Number(2)), Op::Equal, Term::Number(0))));
            }
            for op in ops {
                readings.extend(amounts.iter().map(|amount| condition(Term::relation(count(), *op, amount.clone()))));
            }
            readings.extend(wants_some.then_some(Demand::Contains(mark)).or(wants_one.then_some(Demand::Once(mark))));
            self.guess(slot, readings);
        }
    }
}

//! What strings are made of.

use std::collections::BTreeSet;

use super::{Demand, RuleBook};
use crate::infer::phrases::Meaning;
use crate::infer::term::Term;
use crate::infer::text::{PieceKind, Sentence};

const CLASSES: [(char, char); 3] = [('a', 'z'), ('A', 'Z'), ('0', '9')];

/// An alphabet as a description writes it, with runs as ranges and the dash where it makes none.
fn spell(letters: &BTreeSet<char>) -> String {
    let mut text = String::new();
    for (first, last) in CLASSES {
        let class: Vec<_> = letters.range(first..=last).copied().collect();
        for run in class.chunk_by(|a, b| *a as u8 + 1 == *b as u8) {
            if run.len() > 3 { text.extend([run[0], '-', run[run.len() - 1]]) } else { text.extend(run) }
        }
    }
    text.extend(letters.iter().rev().filter(|c| c.is_ascii_punctuation()));
    text
}

fn expand(alphabet: &str) -> BTreeSet<char> {
    let ranges =
        CLASSES.into_iter().chain([('!', '~')]).filter(|(first, last)| alphabet.contains(&format!("{first}-{last}")));
    ranges.flat_map(|(first, last)| first..=last).chain(alphabet.chars().filter(|c| *c != '-')).collect()
}

/// The single characters that a sentence shows, with "from `a` to `h`" filled in.
fn shown_letters(sentence: &Sentence, with_unquoted: bool) -> BTreeSet<char> {
    let mut letters = BTreeSet::new();
    let mut previous: Option<(char, usize)> = None;
    for piece in sentence.pieces.iter().filter(|piece| !sentence.is_in_chain(piece)) {
        let text = &sentence.text[piece.at.clone()];
        let text = match &piece.kind {
            PieceKind::Quoted(text) => text,
            PieceKind::Term(Term::Number(_)) if with_unquoted => text,
            PieceKind::Term(Term::Symbol(_)) | PieceKind::Sign('#' | '*' | '?')
                if with_unquoted && !sentence.text.contains('$') =>
            {
                text
            }
            _ => continue,
        };
        let Ok(letter) = text.parse::<char>() else { continue };
        if let Some((first, end)) = previous
            && matches!(
                sentence.text[end..piece.at.start].trim_matches([' ', '$', ',']),
                "to" | "through" | "-" | "…" | "~" | "から"
            )
            && first.is_ascii_alphanumeric()
            && letter.is_ascii_alphanumeric()
        {
            letters.extend(first..letter);
        }
        letters.insert(letter);
        previous = Some((letter, piece.at.end));
    }
    letters.retain(char::is_ascii_graphic);
    letters
}

/// What a sentence may mean as an alphabet, the narrowest first.
fn alphabets(sentence: &Sentence) -> Vec<BTreeSet<char>> {
    let named = sentence
        .phrases
        .iter()
        .filter_map(|phrase| if let Meaning::Alphabet(class) = phrase.meaning { Some(class) } else { None });
    // A sentence may mention ASCII only to give the codes of its characters.
    let (ascii, named): (Vec<_>, Vec<_>) = named.partition(|class| *class == "!-~");
    let classes: BTreeSet<_> = named.into_iter().flat_map(expand).collect();
    let shown = shown_letters(sentence, false);
    let mut readings = vec![shown.clone(), &classes | &shown];
    // The digits of a binary number are not all ten.
    if sentence.says(Meaning::Alphabet("01")) {
        readings.insert(0, expand("01"));
    }
    if sentence.says(Meaning::Letters) {
        readings.extend(["a-z", "A-Z", "a-zA-Z"].map(|letters| &expand(letters) | &readings[1]));
    }
    if sentence.says(Meaning::Text) || sentence.says(Meaning::OneOf) {
        let unquoted = shown_letters(sentence, true);
        readings.insert(if classes.contains(&'0') { 1 } else { readings.len() }, unquoted);
    }
    readings.extend(ascii.into_iter().map(expand));
    readings.retain(|letters| letters.len() > 1);
    readings
}

impl RuleBook<'_> {
    pub(super) fn has_letters(&self, slot: usize) -> bool {
        self.demands(slot).any(|demand| matches!(demand, Demand::Alphabet(_) | Demand::Words(_)))
    }

    pub(super) fn seen_letters(&self, slot: usize) -> BTreeSet<char> {
        self.observed[slot].tokens.iter().flat_map(|token| token.chars()).collect()
    }

    pub(super) fn apply_alphabets(&mut self) {
        let stated = self.stated_clauses();
        for slot in self.strings() {
            let is_about =
                |clause: &usize| !self.subjects(self.clauses[*clause].sentence, |other| other == slot).is_empty();
            let (own, others): (Vec<_>, Vec<_>) = stated.iter().copied().partition(is_about);
            let seen = self.seen_letters(slot);
            let is_stated = own.into_iter().chain(others).any(|clause| self.try_letters(slot, &seen, clause));
            // A list may give each character a sentence of its own.
            let shown: BTreeSet<_> =
                stated.iter().flat_map(|clause| shown_letters(self.clauses[*clause].sentence, false)).collect();
            if !is_stated && seen.is_subset(&shown) && shown.len() > 1 {
                let source =
                    stated.iter().copied().find(|clause| self.clauses[*clause].sentence.quoted().next().is_some());
                self.try_rule(slot, Demand::Alphabet(spell(&shown)), source);
            } else if !is_stated {
                (stated.len()..self.clauses.len()).any(|clause| self.try_letters(slot, &seen, clause));
            }
        }
    }

    fn try_letters(&mut self, slot: usize, seen: &BTreeSet<char>, clause: usize) -> bool {
        let sentence = self.clauses[clause].sentence;
        let mut words: Vec<_> =
            sentence.quoted().filter(|word| word.chars().all(|c| c.is_ascii_graphic())).cloned().collect();
        words.sort();
        words.dedup();
        let are_words =
            words.len() > 1 && self.observed[slot].tokens.iter().all(|token| words.iter().any(|word| word == token));
        let is_plain_choice = [Meaning::OneOf, Meaning::Permutation].into_iter().any(|meaning| sentence.says(meaning))
            || sentence.text.contains('∈')
            || words.iter().any(|word| word.len() > 1);
        if are_words
            && is_plain_choice
            && !self.has_high(slot)
            && !self.observed[slot].is_glued
            && self.try_rule(slot, Demand::Words(words), Some(clause))
        {
            return true;
        }
        let fitting = alphabets(sentence).into_iter().find(|letters| seen.is_subset(letters));
        fitting.is_some_and(|letters| self.try_rule(slot, Demand::Alphabet(spell(&letters)), Some(clause)))
    }

    /// The characters of the samples, or their whole classes if they vary much.
    pub(super) fn guessed_alphabet(&self, slot: usize) -> String {
        let mut letters = self.seen_letters(slot);
        let total: usize = self.observed[slot].tokens.iter().map(|token| token.len()).sum();
        let is_small_set =
            if self.has_statement() { letters.len() <= 5 && total >= 2 * letters.len() } else { letters.len() <= 20 };
        let has_pattern = self.demands(slot).any(|demand| matches!(demand, Demand::Matches(_)));
        let is_small_set = is_small_set && !letters.is_empty() && !has_pattern;
        for (first, last) in CLASSES {
            if letters.is_empty() || !is_small_set && letters.range(first..=last).count() > 0 {
                // A table of digits may have bounds such as `1 ≤ a_i ≤ 9`.
                let lacks_zero = first == '0' && !letters.contains(&'0') && self.observed[slot].is_glued;
                letters.extend(if lacks_zero { '1' } else { first }..=last);
            }
        }
        spell(&letters)
    }
}

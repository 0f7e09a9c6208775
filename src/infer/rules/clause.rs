//! The statement's sentences, and whether the description accounts for each.

use super::RuleBook;
use crate::infer::phrases::{self, Meaning};
use crate::infer::text::{Piece, PieceKind, Sentence};

#[derive(Clone, Copy, PartialEq)]
pub enum SectionName {
    Constraints,
    Input,
    Legend,
}

/// A sentence, and what became of it.
pub struct Clause<'a> {
    pub sentence: &'a Sentence,
    pub section: SectionName,
    pub is_applied: bool,
    pub has_failed: bool,
}

impl Clause<'_> {
    /// Whether it states a rule that the description may lack.
    pub fn is_left_out(&self) -> bool {
        use Meaning::*;
        let sentence = self.sentence;
        let is_idle = |meaning| {
            matches!(meaning, Filler | Counted | Promise | Text | Tests | Graph | Length | Conditional | Cue(_))
        };
        let is_loose_sign =
            |piece: &Piece| matches!(piece.kind, PieceKind::Relation(_)) && !sentence.is_in_chain(piece);
        let says_more = !sentence.has_only_known_words()
            || sentence.says(Cue(phrases::Cue::Some))
            || sentence.counts_marks()
            || !self.is_applied && sentence.says(Cue(phrases::Cue::Not))
            || !self.is_applied && sentence.pieces.iter().any(is_loose_sign)
            || !self.is_applied && !sentence.phrases.iter().all(|phrase| is_idle(phrase.meaning));
        let names_rule = || {
            [AtMost, AtLeast, Distinct, Permutation, Ascending, Descending]
                .into_iter()
                .any(|meaning| sentence.says(meaning))
        };
        match self.section {
            SectionName::Constraints => self.has_failed || says_more,
            SectionName::Input => {
                self.has_failed
                    || sentence.says(Promise) && says_more
                    || !self.is_applied && names_rule()
                    || sentence.says(Cue(phrases::Cue::Same)) && sentence.says(Length)
            }
            SectionName::Legend => sentence.says(Cue(phrases::Cue::Guarantee)) && !self.is_applied,
        }
    }
}

impl RuleBook<'_> {
    pub(super) fn has_statement(&self) -> bool {
        !self.clauses.is_empty()
    }

    /// Those outside the story. They come first.
    pub(super) fn stated_clauses(&self) -> Vec<usize> {
        (0..self.clauses.len()).filter(|clause| self.clauses[*clause].section != SectionName::Legend).collect()
    }
}

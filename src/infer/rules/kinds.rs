//! Decides which values are numbers. The samples alone cannot tell, since `101` may be a string.

use super::{RuleBook, SectionName};
use crate::infer::phrases::Meaning;
use crate::infer::term::{Function, Op, Term};
use crate::infer::text::{PhraseMatch, Sentence};

#[derive(Clone, Copy, PartialEq)]
pub enum ValueKind {
    Integer,
    /// With this many digits after the point.
    Decimal(u32),
    Text,
}

const MAX_DECIMALS: usize = 9;

fn kind_of(token: &str) -> ValueKind {
    let (whole, fraction) = token.split_once('.').unwrap_or((token, ""));
    let is_plain = whole == "-0" || whole.parse::<i64>().is_ok_and(|value| value.to_string() == whole);
    match fraction.len() {
        0 if is_plain && whole == token => ValueKind::Integer,
        digits @ 1..=MAX_DECIMALS if is_plain && fraction.bytes().all(|c| c.is_ascii_digit()) => {
            ValueKind::Decimal(digits as u32)
        }
        _ => ValueKind::Text,
    }
}

impl RuleBook<'_> {
    pub(super) fn kinds(&self) -> Vec<ValueKind> {
        let seen = self.observed.iter().map(|seen| {
            seen.tokens.iter().map(|token| kind_of(token)).fold(ValueKind::Integer, |kind, next| match (kind, next) {
                (ValueKind::Decimal(a), ValueKind::Decimal(b)) => ValueKind::Decimal(a.max(b)),
                (ValueKind::Text, _) | (_, ValueKind::Integer) => kind,
                _ => next,
            })
        });
        let seen: Vec<_> = seen.collect();
        let has_text = seen.contains(&ValueKind::Text);
        let kind = |slot: usize| match seen[slot] {
            _ if self.observed[slot].is_glued => ValueKind::Text,
            ValueKind::Integer if self.sites[slot].body.is_none() && self.is_string_of_digits(slot, has_text) => {
                ValueKind::Text
            }
            kind => kind,
        };
        (0..seen.len()).map(kind).collect()
    }

    fn is_string_of_digits(&self, slot: usize, has_other_text: bool) -> bool {
        let tokens = &self.observed[slot].tokens;
        if self.is_count(slot) || tokens.iter().any(|token| token.starts_with('-')) {
            return false;
        }
        let is_it = |term: &Term| term.symbol().is_some_and(|symbol| self.slots_called(symbol).contains(&slot));
        let stated =
            || self.clauses.iter().filter(|clause| clause.section != SectionName::Legend).map(|clause| clause.sentence);
        let is_textual =
            |phrase: &PhraseMatch| matches!(phrase.meaning, Meaning::Text | Meaning::Alphabet(_) | Meaning::Length);
        let names_text = self.clauses.iter().flat_map(|clause| &clause.sentence.phrases).any(is_textual);
        for chain in stated().flat_map(|sentence| &sentence.chains) {
            for (at, group) in chain.groups.iter().enumerate() {
                let is_measured =
                    group.iter().any(|term| matches!(term, Term::Call(Function::Abs, inner) if is_it(&inner[0])));
                if is_measured && names_text && (at > 0 || chain.relations[0] == Op::Equal) {
                    return true;
                }
                if group.iter().any(is_it) && matches!(chain.relations[0], Op::AtMost | Op::Less) {
                    return false;
                }
            }
        }
        let is_named = self.sketch.labels[slot].symbol.is_some();
        let is_called_text = stated().any(|sentence| {
            let is_near = |at: usize| {
                let nearest = sentence
                    .free_terms()
                    .filter(|(_, term)| term.symbol().is_some())
                    .min_by_key(|(piece, _)| piece.at.start.abs_diff(at));
                let first = sentence.pieces.first().and_then(|piece| piece.term());
                nearest.is_some_and(|(_, term)| is_it(term)) || first.is_some_and(is_it)
            };
            let mut phrases = sentence
                .phrases
                .iter()
                .filter(|phrase| matches!(phrase.meaning, Meaning::Text | Meaning::Alphabet("01")));
            phrases.any(|phrase| {
                if is_named {
                    is_near(phrase.at.end) && !has_other_text
                } else {
                    !has_other_text && tokens.iter().any(|token| token.len() > 2)
                }
            })
        });
        let shows_bits = |sentence: &Sentence| {
            sentence.says(Meaning::Alphabet("01"))
                || ["0", "1"].iter().all(|bit| sentence.quoted().any(|text| text == bit))
        };
        let is_binary = tokens.iter().all(|token| token.bytes().all(|digit| digit <= b'1'))
            && tokens.iter().any(|token| token.len() > 2)
            && stated().any(shows_bits);
        is_called_text || is_binary || self.has_stated_length(slot)
    }

    /// Whether the tokens are long, and as long as an earlier value says.
    fn has_stated_length(&self, slot: usize) -> bool {
        let mut lengths: Vec<_> = self.observed[slot].tokens.iter().map(|token| token.len()).collect();
        lengths.dedup();
        let states = |other: usize| {
            let mut values = self.observed[other].tokens.clone();
            values.dedup();
            self.sees(slot, other)
                && values.iter().map(|value| value.parse().ok()).eq(lengths.iter().copied().map(Some))
        };
        let is_long =
            |length: &usize| *length > 3 || *length > 2 && self.observed[slot].tokens.len() > self.samples.len();
        // Beside other numbers, `1000` is a number even if an earlier value is 4.
        let is_alone = self.sketch.has_own_row(slot) || lengths.iter().any(|length| *length > 10);
        is_alone && lengths.iter().any(is_long) && (0..slot).any(states)
    }
}

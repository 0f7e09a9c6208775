//! Finds the values that a symbol or a phrase is about.

use std::ops::Range;

use super::RuleBook;
use crate::infer::phrases::Meaning;
use crate::infer::term::{Function, Op, Symbol, Term};
use crate::infer::text::{PieceKind, Sentence};

/// Values that a sentence lists together, as in "a, b and c".
pub struct Subject {
    pub at: Range<usize>,
    pub slots: Vec<usize>,
}

impl RuleBook<'_> {
    /// `m_i` is each of `m_1` and `m_2`, and `a_1` is a part of `a_i`.
    pub(super) fn slots_called(&self, symbol: &Symbol) -> Vec<usize> {
        let matches = |label: &Symbol| label.may_be(symbol);
        let called = |wanted: &dyn Fn(&Symbol) -> bool| -> Vec<usize> {
            let labels = self.sketch.labels.iter().enumerate();
            labels.filter(|(_, label)| label.symbol.as_ref().is_some_and(wanted)).map(|(slot, _)| slot).collect()
        };
        // `t` and `t_i` may be different variables.
        let alike = called(&|label| matches(label) && label.subscripts.is_empty() == symbol.subscripts.is_empty());
        let is_own_name = |label: &Symbol| label == symbol && !label.is_general() && !label.subscripts.is_empty();
        [called(&is_own_name), alike].into_iter().find(|slots| !slots.is_empty()).unwrap_or_else(|| called(&matches))
    }

    pub(super) fn slots_named_in(&self, sentence: &Sentence) -> Vec<usize> {
        sentence.symbols().flat_map(|symbol| self.slots_called(symbol)).collect()
    }

    /// `i`, or any other letter that is no value and serves as a subscript in the sentence.
    pub(super) fn is_index_in(&self, sentence: &Sentence, symbol: &Symbol) -> bool {
        let is_subscript =
            || sentence.symbols().any(|other| other.subscripts.iter().any(|index| index.symbol() == Some(symbol)));
        let is_value = self.sketch.labels.iter().any(|label| label.symbol.as_ref() == Some(symbol));
        if symbol.is_index() { !is_value || is_subscript() } else { !is_value && is_subscript() }
    }

    /// Whether the symbol is one particular element of the slot's list, such as `a_1` or `a_n`.
    pub(super) fn is_one_element(&self, symbol: &Symbol, slot: usize) -> bool {
        let is_list = self.sketch.labels[slot].symbol.as_ref().is_some_and(Symbol::is_general);
        let is_free = |index: &Term| {
            index
                .symbol()
                .is_some_and(|index| self.slots_called(index).is_empty() && index.base != "n" && index.base != "N")
        };
        is_list && !symbol.subscripts.is_empty() && !symbol.is_general() && !symbol.subscripts.iter().any(is_free)
    }

    /// The term as the rules of `anchor` would write it. `own` is how the statement writes the anchor there.
    pub(super) fn resolve(&self, term: &Term, anchor: usize, own: &Symbol) -> Option<Term> {
        let mut lists = self.sites[anchor].scope.clone();
        lists.extend(self.is_array(anchor).then_some(anchor));
        let depth_of = |index: &Term| {
            let from_end = own
                .subscripts
                .iter()
                .rev()
                .filter(|subscript| subscript.symbol().is_some())
                .position(|subscript| subscript == index)?;
            lists.len().checked_sub(from_end + 1)
        };
        let value = |symbol: &Symbol| {
            let slots = self.slots_called(symbol);
            if let ([slot], [index]) = (&slots[..], &symbol.subscripts[..])
                && self.is_array(*slot)
                && self.is_one_element(symbol, *slot)
                && (*slot == anchor || self.sees(anchor, *slot))
            {
                let place = self.resolve(index, anchor, own)?.plus(-self.sketch.labels[*slot].offset);
                return Some(Term::Call(Function::At, vec![Term::Slot(*slot), place]));
            }
            if slots.contains(&anchor) && (symbol == own || slots.len() == 1) {
                return (symbol == own).then_some(Term::Slot(anchor));
            }
            let slot =
                slots.into_iter().rfind(|slot| self.sees(anchor, *slot) && !self.is_one_element(symbol, *slot))?;
            match &symbol.subscripts[..] {
                [index] if self.is_array(slot) => Some(Term::Element { slot, depth: depth_of(index)? }),
                indices
                    if symbol.is_general()
                        && self.is_list(slot)
                        && !indices.iter().any(|index| depth_of(index).is_some()) =>
                {
                    None
                }
                _ => Some(Term::Slot(slot)),
            }
        };
        term.rewrite(&|part| match part {
            Term::Call(Function::Abs, inner) => match value(inner[0].symbol()?)? {
                Term::Slot(slot) if self.is_text(slot) => Some(Term::length_of(slot)),
                _ => None,
            },
            Term::Call(Function::Sum, inner) => {
                let slot = *self.slots_called(inner[0].symbol()?).first()?;
                (slot == anchor || self.sees(anchor, slot)).then(|| Term::Call(Function::Sum, vec![Term::Slot(slot)]))
            }
            Term::Symbol(symbol) => value(symbol)
                .or_else(|| {
                    depth_of(part).map(|depth| Term::Place(depth).plus(self.sketch.labels[lists[depth]].offset))
                })
                .or_else(|| symbol.as_product(|letter| value(&Symbol::bare(letter))))
                .or_else(|| self.length_called(symbol, anchor)),
            _ => None,
        })
    }

    /// The `n` of "a string s of length n", where the input does not state it.
    fn length_called(&self, symbol: &Symbol, anchor: usize) -> Option<Term> {
        let is_free_string =
            |slot: &usize| self.is_text(*slot) && !self.is_list(*slot) && (*slot == anchor || self.sees(anchor, *slot));
        let slot = self.values().into_iter().find(is_free_string).filter(|_| self.names_length(symbol))?;
        Some(Term::length_of(slot))
    }

    pub(super) fn names_length(&self, symbol: &Symbol) -> bool {
        let introduces = |sentence: &Sentence| {
            sentence
                .find(Meaning::OfLength)
                .any(|phrase| sentence.term_beside(phrase).is_some_and(|(_, term)| term.symbol() == Some(symbol)))
        };
        self.slots_called(symbol).is_empty() && self.clauses.iter().any(|clause| introduces(clause.sentence))
    }

    /// The subjects of a sentence that have values which are `wanted`. Counts such as the n of "n lines" are none.
    pub(super) fn subjects(&self, sentence: &Sentence, wanted: impl Fn(usize) -> bool) -> Vec<Subject> {
        let mut subjects: Vec<Subject> = Vec::new();
        let mut is_open = false;
        for piece in &sentence.pieces {
            match &piece.kind {
                PieceKind::Term(Term::Binary(Op::Add | Op::Subtract, _)) => is_open = false,
                PieceKind::Term(term) if !term.is_constant() && !sentence.is_followed_by(piece, Meaning::Counted) => {
                    if !std::mem::replace(&mut is_open, true) {
                        subjects.push(Subject { at: piece.at.clone(), slots: Vec::new() });
                    }
                    let Some(subject) = subjects.last_mut() else { continue };
                    subject.at.end = piece.at.end;
                    subject.slots.extend(
                        term.symbols()
                            .into_iter()
                            .flat_map(|symbol| self.slots_called(symbol))
                            .filter(|slot| wanted(*slot)),
                    );
                    subject.slots.sort_unstable();
                    subject.slots.dedup();
                }
                PieceKind::Sign(',') => {}
                PieceKind::Word(word) if matches!(&**word, "and" | "と" | "와" | "과") => {}
                _ => is_open = false,
            }
        }
        subjects.retain(|subject| !subject.slots.is_empty());
        subjects
    }
}

impl Subject {
    pub fn distance(&self, phrase: &Range<usize>) -> usize {
        phrase.start.saturating_sub(self.at.end).max(self.at.start.saturating_sub(phrase.end))
    }
}

//! Finds inequalities such as `1 ≤ a, b < n`.

use std::ops::Range;

use super::{Piece, PieceKind};
use crate::infer::term::{Op, Term};

/// `groups[k]` stands in `relations[k]` to `groups[k + 1]`. A chain of `>` is turned round.
pub struct Chain {
    pub at: Range<usize>,
    pub groups: Vec<Vec<Term>>,
    pub relations: Vec<Op>,
}

pub fn chains(pieces: &[Piece]) -> Vec<Chain> {
    let (mut chains, mut at) = (Vec::new(), 0);
    while at < pieces.len() {
        let first = list(pieces, at);
        let mut end = at + (2 * first.len()).saturating_sub(1);
        let mut chain = Chain { at: pieces[at].at.clone(), groups: vec![first], relations: Vec::new() };
        while let Some(op) = relation(pieces, end).filter(|_| end > at) {
            let mut group = list(pieces, end + 1);
            if group.is_empty() {
                break;
            }
            let after = end + 2 * group.len();
            let is_last = group.len() > 1
                && (!chain.goes_on_through(op, &group, relation(pieces, after))
                    || chain.is_first_of_two(&group, pieces.get(after + 1).and_then(Piece::term), &chains));
            group.truncate(if is_last { 1 } else { group.len() });
            end += 2 * group.len();
            chain.groups.push(group);
            chain.relations.push(op);
        }
        if !chain.relations.is_empty() {
            chain.at.end = pieces[end - 1].at.end;
            chains.push(chain.tidied());
        }
        at = end.max(at + 1);
    }
    chains
}

fn relation(pieces: &[Piece], at: usize) -> Option<Op> {
    if let PieceKind::Relation(op) = pieces.get(at)?.kind { Some(op) } else { None }
}

/// The formulas from `at` on that commas join.
fn list(pieces: &[Piece], mut at: usize) -> Vec<Term> {
    let mut terms = Vec::new();
    while let Some(term) = pieces.get(at).and_then(Piece::term) {
        terms.push(term.clone());
        if pieces.get(at + 1).is_none_or(|piece| piece.kind != PieceKind::Sign(',')) {
            break;
        }
        at += 2;
    }
    terms
}

impl Chain {
    /// Whether it has only `<` and `≤`.
    pub fn is_rising(&self) -> bool {
        self.relations.iter().all(|op| matches!(op, Op::AtMost | Op::Less))
    }

    /// Whether the commas of `group` list values, as in `1 ≤ a, b ≤ 9`, or part two chains, as in `a ≤ 9, 1 ≤ b`.
    fn goes_on_through(&self, before: Op, group: &[Term], after: Option<Op>) -> bool {
        let rises = |op| matches!(op, Op::AtMost | Op::Less);
        let is_new = |term: &Term| !term.is_constant() && !self.groups.iter().flatten().any(|known| known == term);
        group.iter().all(is_new) && after.map_or(self.relations.is_empty(), |after| rises(before) && rises(after))
    }

    /// `a ≤ b, c ≤ d` is two chains if all four have subscripts, or if an earlier chain has bounded `b` and `c`.
    fn is_first_of_two(&self, middle: &[Term], last: Option<&Term>, earlier: &[Chain]) -> bool {
        let ([first], [b, c], Some(d)) = (&self.groups[..], middle, last) else { return false };
        let Some(a) = first.last().filter(|a| !a.is_constant() && !d.is_constant()) else { return false };
        let is_bounded = |term| earlier.iter().any(|chain| chain.groups.iter().flatten().any(|known| known == term));
        [a, b, c, d].iter().all(|term| term.symbol().is_some_and(|symbol| !symbol.subscripts.is_empty()))
            || is_bounded(b) && is_bounded(c)
    }

    fn tidied(mut self) -> Chain {
        // In "a, b, 1 ≤ a" the first names belong to the sentence.
        if let Some(constant) = self.groups[0].iter().rposition(Term::is_constant) {
            self.groups[0].drain(..constant);
        }
        if self.relations.iter().all(|op| matches!(op, Op::AtLeast | Op::Greater)) {
            self.groups.reverse();
            self.relations =
                self.relations.iter().rev().map(|op| if *op == Op::AtLeast { Op::AtMost } else { Op::Less }).collect();
        }
        self
    }
}

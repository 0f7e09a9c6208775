//! The range of each value under the rules so far.

use super::{Demand, RuleBook};
use crate::infer::term::{Function, Op, Term};

/// Whether the ranges of the values make an inequality true.
pub(super) fn always_holds(condition: &Term, spans: &[Option<[i128; 2]>]) -> bool {
    let sides = match condition {
        Term::Binary(Op::AtMost, sides) => sides,
        Term::Binary(Op::Or, sides) => return always_holds(&sides[1], spans),
        _ => return false,
    };
    let [left, right] = sides.each_ref().map(|side| side.span(&|slot| spans[slot]));
    sides[0] == sides[1] || left.zip(right).is_some_and(|(left, right)| left[1] <= right[0])
}

impl RuleBook<'_> {
    /// The lower and the upper bounds of a value. A side that has none is guessed.
    pub(super) fn bounds(&self, slot: usize) -> [Vec<Term>; 2] {
        if let Some(length) = self.stated_count(slot).filter(|_| self.observed[slot].is_glued) {
            return [vec![length.clone()], vec![length.clone()]];
        }
        let (mut lows, mut highs) = (Vec::new(), Vec::new());
        for demand in self.demands(slot) {
            let flat = |term: &Term, function| match term {
                Term::Call(called, terms) if *called == function && terms.len() > 1 => terms.clone(),
                _ => vec![term.clone()],
            };
            match demand {
                Demand::AtLeast(term) => lows.extend(flat(term, Function::Max)),
                Demand::AtMost(term) => highs.extend(flat(term, Function::Min)),
                _ => {}
            }
        }
        let has_low = self.has_stated_low(slot);
        if !has_low || highs.is_empty() {
            let [low, high] = self.guessed_span(slot).map(Term::Number);
            lows.extend((!has_low).then_some(low));
            highs.extend(highs.is_empty().then_some(high));
        }
        [lows, highs]
    }

    /// The length of a string, if it has only one.
    pub(super) fn exact_length(&self, slot: usize) -> Option<Term> {
        let [lows, highs] = self.bounds(slot);
        let is_given = self.has_high(slot) || self.observed[slot].is_glued;
        lows.into_iter().find(|low| is_given && highs.contains(low))
    }

    /// The least and greatest value that each slot can have.
    pub(super) fn spans(&self) -> Vec<Option<[i128; 2]>> {
        let mut spans = vec![None; self.sites.len()];
        for slot in self.values() {
            let [lows, highs] = self
                .bounds(slot)
                .map(|terms| terms.iter().filter_map(|term| term.span(&|other| spans[other])).collect::<Vec<_>>());
            spans[slot] =
                lows.iter().map(|span| span[0]).max().zip(highs.iter().map(|span| span[1]).min()).map(Into::into);
        }
        spans
    }
}

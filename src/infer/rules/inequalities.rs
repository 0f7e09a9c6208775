//! Turns one inequality into a bound, a sum or a condition of the values in it.

use super::kinds::ValueKind;
use super::{Demand, RuleBook, SlotRule};
use crate::infer::phrases::Meaning;
use crate::infer::term::{Function, Op, Symbol, Term};

/// Larger bounds are cut to this, which leaves room to add to a value.
const LARGEST: i128 = 10i128.pow(18);

/// `left op right`, where `op` is `AtMost`, `Equal`, `Unequal` or `Or`; `gap` counts the `<` signs between the sides.
#[derive(Clone)]
pub struct Inequality {
    pub left: Term,
    pub op: Op,
    pub right: Term,
    pub gap: i128,
}

impl Inequality {
    pub fn new(left: Term, op: Op, right: Term) -> Self {
        Self { left, op, right, gap: 0 }
    }
}

/// How far to trust a rule.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Full,
    /// Only to give a bound to a value that has none on that side.
    FillsGaps,
}

impl RuleBook<'_> {
    /// Gives the rule to each value in it that sees all the others.
    pub(super) fn try_inequality(&mut self, inequality: &Inequality, source: Option<usize>, trust: Trust) -> bool {
        let Inequality { left, op, right, .. } = inequality;
        if let (Term::Call(Function::Sum, term), Op::AtMost) = (left, op) {
            return trust == Trust::Full && self.try_total(&term[0], &right.clone().plus(-inequality.gap), source);
        }
        if let (Term::Binary(Op::Add, sides), Op::AtMost) = (left, op)
            && let [rest, total @ Term::Call(Function::Sum, _)] | [total @ Term::Call(Function::Sum, _), rest] =
                &**sides
        {
            let right = Term::binary(Op::Subtract, right.clone(), rest.clone());
            return self.try_inequality(&Inequality { left: total.clone(), right, ..*inequality }, source, trust);
        }
        let (mut is_applied, mut has_failed) = (false, false);
        for symbol in [left, right].into_iter().flat_map(Term::symbols) {
            for anchor in self.slots_behind(symbol) {
                let letter = self.sketch.labels[anchor].symbol.clone().filter(|label| label.base != symbol.base);
                let own = letter.as_ref().unwrap_or(symbol);
                let (Some(left), Some(right)) = (self.resolve(left, anchor, own), self.resolve(right, anchor, own))
                else {
                    continue;
                };
                let is_one_round = self.is_one_element(symbol, anchor) && !self.is_array(anchor);
                if is_one_round || !left.uses(anchor) && !right.uses(anchor) {
                    continue;
                }
                let holds = self.try_inequality_on(anchor, Inequality { left, right, ..*inequality }, source, trust);
                is_applied |= holds;
                has_failed |= !holds && self.sites[anchor].branch.is_none();
            }
        }
        is_applied && !has_failed
    }

    /// The values that a symbol names, the string whose length it is, or the last factor of a product such as `HW`.
    fn slots_behind(&self, symbol: &Symbol) -> Vec<usize> {
        let mut slots = self.slots_called(symbol);
        if self.names_length(symbol) {
            slots.extend(self.strings().first());
        } else if slots.is_empty() {
            let factor = |letter: char| self.slots_called(&Symbol::bare(&letter.to_string())).pop();
            slots.extend(symbol.base.chars().filter_map(factor).max());
        }
        slots
    }

    pub(super) fn try_total(&mut self, term: &Term, limit: &Term, source: Option<usize>) -> bool {
        let slot = |symbol: &Symbol| self.slots_called(symbol).pop().map(|slot| self.bounded_term(slot));
        let term = term.rewrite(&|part| match part {
            Term::Call(Function::Abs, inner) => slot(inner[0].symbol()?),
            _ => slot(part.symbol()?).or_else(|| part.symbol()?.as_product(|letter| slot(&Symbol::bare(letter)))),
        });
        let (Some(term), Some(limit)) = (term, limit.rewrite(&|part| slot(part.symbol()?))) else { return false };
        let last = self.values().into_iter().rfind(|slot| term.uses(*slot));
        match last {
            Some(slot) if self.sites[slot].scope.is_empty() && !self.is_array(slot) => {
                self.try_inequality_on(slot, Inequality::new(term, Op::AtMost, limit), source, Trust::Full)
            }
            Some(slot) => self.try_rule(slot, Demand::Total { term, limit }, source),
            None => false,
        }
    }

    /// The sides are resolved for `slot`.
    pub(super) fn try_inequality_on(
        &mut self,
        slot: usize,
        inequality: Inequality,
        source: Option<usize>,
        trust: Trust,
    ) -> bool {
        let Inequality { mut left, op, mut right, gap } = inequality;
        let own = self.bounded_term(slot);
        // In "a word of n (1 ≤ n ≤ 9) letters", the only name for the word is that of its length.
        let counts_letters = source.is_some_and(|clause| self.clauses[clause].sentence.says(Meaning::Characters));
        if self.is_text(slot)
            && op == Op::AtMost
            && counts_letters
            && self.observed[slot].tokens.iter().any(|token| token.starts_with(char::is_alphabetic))
        {
            for side in [&mut left, &mut right].into_iter().filter(|side| **side == Term::Slot(slot)) {
                *side = own.clone();
            }
        }
        if let ValueKind::Decimal(digits) = self.kinds[slot] {
            (left, right) = (scaled(left, digits), scaled(right, digits));
        }
        if left.uses(slot) {
            right = right.plus(-gap)
        } else {
            left = left.plus(gap)
        }
        let mut bounds = match op {
            Op::Unequal | Op::Or => None,
            Op::Equal => {
                self.solve(&own, &left, &right).zip(self.solve(&own, &right, &left)).map(|(a, b)| [a, b].concat())
            }
            _ => self.solve(&own, &left, &right),
        };
        let mut is_whole = true;
        for bound in bounds.iter_mut().flatten() {
            if let Demand::AtLeast(Term::Number(value)) | Demand::AtMost(Term::Number(value)) = bound
                && i64::try_from(*value).is_err()
            {
                is_whole = value.abs() <= 1 << 63;
                *value = if is_whole { value.signum() * i128::from(i64::MAX) } else { value.signum() * LARGEST };
            }
        }
        match bounds {
            Some(bounds) => bounds.into_iter().all(|bound| self.try_bound(slot, bound, source, trust)) && is_whole,
            // The language would compare a string's characters, where the statement means its value.
            None if self.is_text(slot) && op == Op::AtMost => false,
            None => trust == Trust::Full && self.try_rule(slot, Demand::relation(left, op, right), source),
        }
    }

    pub(super) fn try_bound(&mut self, slot: usize, bound: Demand, source: Option<usize>, trust: Trust) -> bool {
        let is_rival = |rule: &&SlotRule| rule.slot == slot && rule.source != source && rule.demand.is_like(&bound);
        let mut rivals = self.rules.iter().filter(is_rival).peekable();
        let is_needed = trust == Trust::Full || rivals.peek().is_none() || rivals.any(|rule| rule.demand == bound);
        is_needed && self.try_rule(slot, bound, source)
    }

    /// `left ≤ right` as bounds on `own`, if that stands once and can be set apart.
    fn solve(&self, own: &Term, left: &Term, right: &Term) -> Option<Vec<Demand>> {
        let has = |term: &Term| term.parts().contains(&own);
        let is_upper = has(left);
        let (side, other) = if is_upper { (left, right.clone()) } else { (right, left.clone()) };
        if has(&other) {
            return None;
        }
        let again = |side: &Term, other: Term, is_upper: bool| {
            if is_upper { self.solve(own, side, &other) } else { self.solve(own, &other, side) }
        };
        match side {
            _ if side == own => Some(vec![if is_upper { Demand::AtMost(other) } else { Demand::AtLeast(other) }]),
            Term::Call(Function::Abs, inner) if is_upper => {
                Some([again(&inner[0], other.clone().negated(), false)?, again(&inner[0], other, true)?].concat())
            }
            Term::Binary(op, sides) => {
                let is_first = has(&sides[0]);
                let (inner, rest) = (&sides[usize::from(!is_first)], sides[usize::from(is_first)].clone());
                let spans = self.spans();
                match op {
                    Op::Add => again(inner, Term::binary(Op::Subtract, other, rest), is_upper),
                    Op::Subtract if is_first => again(inner, Term::binary(Op::Add, other, rest), is_upper),
                    Op::Subtract => again(inner, Term::binary(Op::Subtract, rest, other), !is_upper),
                    Op::Multiply if is_upper && rest.span(&|slot| spans[slot])?[0] > 0 => {
                        again(inner, Term::binary(Op::Divide, other, rest), true)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// The bounds of a decimal are kept in units of its last digit.
fn scaled(term: Term, digits: u32) -> Term {
    match term {
        Term::Number(value) => Term::binary(Op::Multiply, Term::Number(value), Term::Number(10i128.pow(digits))),
        Term::Decimal { scaled, digits: own } => {
            Term::Number(scaled.saturating_mul(10i128.pow(digits)) / 10i128.pow(own))
        }
        _ => term,
    }
}

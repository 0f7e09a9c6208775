//! What the integers of all samples share: bounds by other values, order and divisors.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::MIN_EVIDENCE;
use super::doubt::Doubt;
use crate::infer::phrases::Meaning;
use crate::infer::rules::bounds::always_holds;
use crate::infer::rules::{Demand, RuleBook};
use crate::infer::term::{Op, Term};

impl RuleBook<'_> {
    /// Bounds by earlier values, for an integer that has no upper bound.
    pub(super) fn guess_bounds(&mut self, slot: usize, doubt: &Doubt) {
        let ([least, most], is_varied) = (self.seen_spans[slot], self.observed[slot].tokens.len() >= MIN_EVIDENCE);
        if self.has_high(slot) || most <= 1 || self.is_count(slot) {
            return;
        }
        if self.is_array(slot) && is_varied && self.try_permutation(slot, None) {
            return;
        }
        let is_size = |other: &usize| {
            let is_outside = self.is_array(slot) || self.sites[*other].scope != self.sites[slot].scope;
            !self.counts_tests(*other) && if self.has_statement() { self.is_count(*other) } else { is_outside }
        };
        let mut sizes: Vec<_> = self.integers_before(slot).into_iter().filter(is_size).collect();
        sizes.sort_by_key(|other| self.seen_spans[*other][1]);
        let (mut follows_size, mut room) = (false, if self.has_statement() { 1 } else { 2 });
        // Indices count from 0 if one of those in the block is 0.
        let scope = &self.sites[slot].scope;
        let is_zero = |other: &usize| self.sites[*other].scope == *scope && self.seen_spans[*other][0] == 0;
        let is_among_zeros = !self.has_statement() && !scope.is_empty() && self.values().iter().any(is_zero);
        for size in sizes {
            let is_size = self.is_count(size) || self.counts_vertices(size);
            let gaps = if least == 0 || is_among_zeros || !is_size { &[-1, 0][..] } else { &[0] };
            let is_near = most + 1 >= self.seen_spans[size][1];
            let is_reached = is_near && is_size;
            let is_needed = room > 0 && (is_near || follows_size || most - gaps[0] > self.guessed_span(size)[0]);
            if is_needed && self.guess(slot, gaps.iter().map(|gap| Demand::AtMost(Term::Slot(size).plus(*gap)))) {
                (follows_size, room) = (follows_size || is_reached, room - 1);
            }
        }
        if self.is_list(slot) && is_varied && doubt.exists() {
            self.guess_links(slot);
        }
        if !follows_size && self.has_high(slot) {
            self.guess(slot, [Demand::AtMost(Term::Number(self.guessed_span(slot)[1]))]);
        }
    }

    /// Links to other elements, such as parents, point backwards, or at least not to themselves.
    fn guess_links(&mut self, slot: usize) {
        let list = self.list_of(slot);
        let place = Term::Place(self.sites[list].scope.len());

        let has_one_less = matches!(self.stated_count(list), Some(Term::Binary(Op::Subtract, _)));
        if has_one_less {
            self.guess(slot, [Demand::AtMost(place)]);
        } else if !self.has_statement()
            && self.columns(list).len() <= 2
            && self.sole_repeat(slot).is_none_or(|repeat| repeat == list)
        {
            let is_link = self.stated_count(list).is_some_and(|count| self.has(slot, &Demand::AtMost(count.clone())));
            if is_link {
                let backwards = Demand::AtMost(place.clone().plus(-1));
                self.guess(slot, [backwards, Demand::relation(Term::Slot(slot), Op::Unequal, place)]);
            }
        }
    }

    /// A few values that recur and leave gaps, such as -1 and 1.
    pub(super) fn guess_values(&mut self, slot: usize) -> bool {
        let values: BTreeSet<_> = self.seen_values(slot).collect();
        let [least, most] = self.seen_spans[slot];
        let recur = values.len() <= 4 && self.observed[slot].tokens.len() >= MIN_EVIDENCE * values.len();
        let words = Demand::Words(values.iter().map(i128::to_string).collect());
        recur && most - least >= values.len() as i128 && !self.is_count(slot) && self.guess(slot, [words])
    }

    /// Keeps a single integer between the nearest earlier ones of its block, as in `l <= r`.
    pub(super) fn guess_order_of_values(&mut self, slot: usize, doubt: &Doubt) {
        let values: Vec<_> = self.seen_values(slot).collect();
        let site = &self.sites[slot];
        let is_column = !site.scope.is_empty();
        let is_open = |slot: usize| !self.has_stated_high(slot);
        let needs_evidence = is_column || !doubt.exists();
        if self.is_array(slot) || !is_open(slot) || needs_evidence && values.len() < MIN_EVIDENCE {
            return;
        }
        let is_peer = |other: &usize| {
            let theirs = &self.sites[*other];
            (&site.scope, site.branch) == (&theirs.scope, theirs.branch)
                && is_open(*other)
                && (!is_column || other + 2 >= slot)
        };
        let mut peers: Vec<_> = self.integers_before(slot).into_iter().filter(is_peer).collect();
        peers.sort_by_key(|other| self.seen_spans[*other][1]);
        let signs = |other: usize| -> BTreeSet<_> {
            values.iter().zip(self.seen_values(other)).map(|(a, b)| a.cmp(&b)).collect()
        };
        let gap = |other: usize| i128::from(!signs(other).contains(&Ordering::Equal));
        let low = peers.iter().rfind(|other| !signs(**other).contains(&Ordering::Less));
        let high = peers.iter().find(|other| !signs(**other).contains(&Ordering::Greater));
        let (own, spans) = (Term::Slot(slot), self.spans());
        let is_new =
            |low: &Term, high: &Term| !always_holds(&Term::relation(low.clone(), Op::AtMost, high.clone()), &spans);
        let low = low.map(|other| Term::Slot(*other).plus(gap(*other))).filter(|low| is_new(low, &own));
        let high = high.map(|other| Term::Slot(*other).plus(-gap(*other))).filter(|high| is_new(&own, high));
        let mut demands = Vec::from_iter(low.map(Demand::AtLeast));
        if let Some(high) = high {
            demands.extend((!self.has_high(slot)).then(|| Demand::AtMost(Term::Number(self.guessed_span(slot)[1]))));
            demands.push(Demand::AtMost(high));
        }
        if is_column
            && let Some(&previous) = peers.iter().max()
            && signs(previous) == BTreeSet::from([Ordering::Less, Ordering::Greater])
        {
            demands.push(Demand::relation(Term::Slot(previous), Op::Unequal, own));
        }
        self.try_all(demands.into_iter().map(|demand| (slot, demand)), None);
    }

    /// "Between 1 and n, or -1", and steps in either direction.
    pub(super) fn guess_lack_of_zero(&mut self, slot: usize, doubt: &Doubt) {
        let is_open = doubt.exists() && self.is_list(slot) && !self.has_stated_low(slot);
        if is_open && self.seen_values(slot).any(|value| value == -1) && self.seen_spans[slot][1] > 0 {
            self.guess(slot, [Demand::relation(Term::Slot(slot), Op::Unequal, Term::Number(0))]);
        }
    }

    /// Primes and parity.
    pub(super) fn guess_divisors(&mut self, slot: usize, doubt: &Doubt) {
        let values: BTreeSet<_> = self.seen_values(slot).collect();
        let most = self.seen_spans[slot][1];
        let is_striking = values.len() > MIN_EVIDENCE || values.len() > 1 && most > 10 || most > 100;
        let looks_for_primes = if self.has_statement() { doubt.suggests(&[Meaning::Prime]) } else { is_striking };
        if looks_for_primes && values.iter().all(|value| Op::Prime.apply(*value, 0) == Some(1)) {
            self.guess(slot, [Demand::prime(slot)]);
            return;
        }
        // Problems often ask for an even or an odd size, and seldom for such values.
        let is_size = self.is_count(slot) || slot == 0;
        let is_striking = if is_size {
            values.range(2..).count() > 1 || most % 2 == 0 && most > 2 && self.observed[slot].tokens.len() > 1
        } else {
            values.len() >= MIN_EVIDENCE + usize::from(most % 2 != 0)
        };
        if !self.has_statement() && is_striking && most % 100 != 0 && values.iter().all(|value| (value - most) % 2 == 0)
        {
            let op = if most % 2 == 0 { Op::Equal } else { Op::Unequal };
            self.guess(slot, [Demand::relation(Term::Slot(slot).modulo(Term::Number(2)), op, Term::Number(0))]);
        }
    }
}

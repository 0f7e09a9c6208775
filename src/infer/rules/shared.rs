//! Keeps what all samples share, for values that the statement leaves open.
//!
//! A description that is too narrow still gives valid inputs, so a pattern that holds by chance costs only variety.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::kinds::ValueKind;
use super::print::always_holds;
use super::{Demand, RuleBook};
use crate::infer::phrases::{Cue, Meaning};
use crate::infer::term::{Function, Op, Symbol, Term};
use crate::infer::text::{Chain, Sentence};

/// Fewer values than this share a pattern by chance.
pub const MIN_EVIDENCE: usize = 3;

/// Why a value may have rules that the description lacks.
pub enum Doubt<'a> {
    NoStatement,
    /// These sentences may be about it, and were not applied.
    LeftOut(Vec<&'a Sentence>),
}

impl<'a> Doubt<'a> {
    pub fn sentences(&self) -> &[&'a Sentence] {
        if let Doubt::LeftOut(sentences) = self { sentences } else { &[] }
    }

    pub fn exists(&self) -> bool {
        matches!(self, Doubt::NoStatement) || !self.sentences().is_empty()
    }

    /// Whether to look for a pattern that samples often show by chance.
    pub fn suggests(&self, meanings: &[Meaning]) -> bool {
        let says_one = |sentence: &&Sentence| meanings.iter().any(|meaning| sentence.says(*meaning));
        matches!(self, Doubt::NoStatement) || self.sentences().iter().any(says_one)
    }

    fn suggests_distinctness(&self) -> bool {
        let mut chains = self.sentences().iter().flat_map(|sentence| &sentence.chains);
        let compares_indices = |chain: &Chain| {
            chain.relations == [Op::Unequal] && chain.groups[1][0].symbol().is_some_and(Symbol::is_index)
        };
        self.suggests(&[Meaning::Distinct, Meaning::Simple, Meaning::Cue(Cue::Same)]) || chains.any(compares_indices)
    }
}

impl<'a> RuleBook<'a> {
    pub(super) fn apply_shared(&mut self) {
        let doubts: Vec<_> = (0..self.sites.len()).map(|slot| self.doubt(slot)).collect();
        for slot in self.values() {
            let doubt = &doubts[slot];
            if self.observed[slot].tokens.is_empty() {
                continue;
            }
            if self.is_text(slot) {
                self.guess_string_rules(slot, doubt);
            } else if let Some(repeat) = self.edges_of(slot) {
                self.share_graph(repeat, doubt);
                continue;
            } else if self.kinds[slot] == ValueKind::Integer
                && (self.has_statement() || !self.is_list(slot) || !self.share_values(slot))
            {
                self.share_bounds(slot, doubt);
                self.share_order_of_values(slot, doubt);
                self.share_divisors(slot, doubt);
                self.share_lack_of_zero(slot, doubt);
            }
            if doubt.exists() {
                self.share_table(slot, doubt);
                self.share_list(slot, doubt);
            }
        }
    }

    /// A sentence is about the values that it names. If it names no list or string, it may be about any of those.
    fn doubt(&self, slot: usize) -> Doubt<'a> {
        if !self.has_statement() {
            return Doubt::NoStatement;
        }
        let is_many = |slot: usize| self.is_list(slot) || self.is_text(slot);
        // Most such sentences are about queries, if there are any.
        let is_likely = self.sites[slot].branch.is_some() || self.sites.iter().all(|site| site.branch.is_none());
        let left_out = self.clauses.iter().filter(|clause| clause.is_left_out());
        let concerning = left_out.filter(|clause| {
            let named = self.slots_named_in(clause.sentence);
            named.contains(&slot) || is_many(slot) && is_likely && !named.into_iter().any(is_many)
        });
        Doubt::LeftOut(concerning.map(|clause| clause.sentence).collect())
    }

    /// Bounds by earlier values, for an integer that has no upper bound.
    fn share_bounds(&mut self, slot: usize, doubt: &Doubt) {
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
            self.share_links(slot);
        }
        if !follows_size && self.has_high(slot) {
            self.guess(slot, [Demand::AtMost(Term::Number(self.guessed_span(slot)[1]))]);
        }
    }

    /// Links to other elements, such as parents, point backwards, or at least not to themselves.
    fn share_links(&mut self, slot: usize) {
        let list = self.list_of(slot);
        let place = Term::Place(self.sites[list].scope.len());
        let backwards = [-1, 0].map(|gap| Demand::AtMost(place.clone().plus(gap)));
        let has_one_less = matches!(self.stated_count(list), Some(Term::Binary(Op::Subtract, _)));
        if has_one_less {
            self.guess(slot, backwards.into_iter().skip(1));
        } else if !self.has_statement()
            && self.columns(list).len() <= 2
            && self.sole_repeat(slot).is_none_or(|repeat| repeat == list)
        {
            let is_link = self
                .stated_count(list)
                .is_some_and(|count| self.demands(slot).any(|demand| *demand == Demand::AtMost(count.clone())));
            let elsewhere = Demand::Where(Term::relation(Term::Slot(slot), Op::Unequal, place));
            self.guess(slot, backwards.into_iter().take(1).chain([elsewhere]).filter(|_| is_link));
        }
    }

    /// A few values that recur and leave gaps, such as -1 and 1.
    fn share_values(&mut self, slot: usize) -> bool {
        let values: BTreeSet<_> = self.seen_values(slot).collect();
        let [least, most] = self.seen_spans[slot];
        let recur = values.len() <= 4 && self.observed[slot].tokens.len() >= MIN_EVIDENCE * values.len();
        let words = Demand::Words(values.iter().map(i128::to_string).collect());
        recur && most - least >= values.len() as i128 && !self.is_count(slot) && self.guess(slot, [words])
    }

    /// Keeps a single integer between the nearest earlier ones of its block, as in `l <= r`.
    fn share_order_of_values(&mut self, slot: usize, doubt: &Doubt) {
        let values: Vec<_> = self.seen_values(slot).collect();
        let site = &self.sites[slot];
        let is_column = !site.scope.is_empty();
        let is_open = |slot: usize| !self.is_stated(slot, &Demand::AtMost(Term::Dots));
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
            demands.push(Demand::Where(Term::relation(Term::Slot(previous), Op::Unequal, own)));
        }
        self.try_all(demands.into_iter().map(|demand| (slot, demand)), None);
    }

    /// "Between 1 and n, or -1", and steps in either direction.
    fn share_lack_of_zero(&mut self, slot: usize, doubt: &Doubt) {
        let is_open = doubt.exists() && self.is_list(slot) && !self.is_stated(slot, &Demand::AtLeast(Term::Dots));
        if is_open && self.seen_values(slot).any(|value| value == -1) && self.seen_spans[slot][1] > 0 {
            self.guess(slot, [Demand::Where(Term::relation(Term::Slot(slot), Op::Unequal, Term::Number(0)))]);
        }
    }

    /// Primes and parity.
    fn share_divisors(&mut self, slot: usize, doubt: &Doubt) {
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
            self.guess(
                slot,
                [Demand::Where(Term::relation(Term::Slot(slot).modulo(Term::Number(2)), op, Term::Number(0)))],
            );
        }
    }

    pub(super) fn longest_list(&self, list: usize) -> usize {
        self.observed[list].lengths.iter().copied().max().unwrap_or(0)
    }

    fn share_list(&mut self, slot: usize, doubt: &Doubt) {
        let list = self.list_of(slot);
        let is_picture = self.is_grid(slot) && self.seen_letters(slot).len() <= 8;
        if !self.is_list(slot) || is_picture || self.is_array(slot) && self.is_table(slot) {
            return;
        }
        let (columns, is_long) = (self.columns(list), self.longest_list(list) >= MIN_EVIDENCE);
        let pairs = self.observed[list].lengths.iter().filter(|length| **length > 1).count();
        if (is_long || pairs > 1) && columns.first().is_none_or(|first| *first == slot) {
            let is_distinct = doubt.suggests_distinctness()
                && (!self.has_statement() || columns.len() <= 1)
                && self.guess(slot, [Demand::Distinct]);
            let [least, most] = self.seen_spans[slot];
            self.guess(
                slot,
                (is_long && least < most && doubt.suggests(&[Meaning::Ascending])).then_some(Demand::Sorted),
            );
            if !is_distinct && columns.len() > 1 && doubt.suggests_distinctness() && self.edges_of(slot + 1).is_none() {
                // The place of a thing may follow its name.
                let skipped = usize::from(columns.len() > 2 && self.is_text(slot));
                if !self.try_distinct(&columns[skipped..skipped + 2], None) {
                    self.try_distinct(&columns[..2], None);
                }
            }
        }
        let is_later_column = columns.len() <= 3 && columns.first().is_some_and(|first| *first != slot);
        let has_distinct_rows = self.has(list, &Demand::Distinct) || self.has(list, &Demand::DistinctIn(Vec::new()));
        let is_vertex = self.demands(slot).any(|demand| matches!(demand, Demand::AtMost(Term::Slot(_))));
        if !self.has_statement()
            && is_later_column
            && self.longest_list(list) > MIN_EVIDENCE
            && !(has_distinct_rows && is_vertex)
        {
            self.guess(slot, [Demand::Distinct]);
        }
        if self.kinds[slot] == ValueKind::Integer && self.has_statement() {
            self.share_elements(slot, doubt);
        } else if self.kinds[slot] == ValueKind::Integer && self.is_array(slot) {
            self.share_totals(slot);
            self.share_contents(slot);
            self.share_start(slot);
        }
    }

    /// An array's sum is an earlier value or sum, or its elements stay on one side of those of the array before it.
    fn share_totals(&mut self, slot: usize) {
        let sum = |array| Term::Call(Function::Sum, vec![Term::Slot(array)]);
        let is_like = |other: &usize| self.is_array(*other) && self.sees(slot, *other) && !self.is_text(*other);
        let earlier = self.values().into_iter().rfind(is_like);
        let totals = self.integers_before(slot).into_iter().filter(|other| !self.is_count(*other)).map(Term::Slot);
        let totals =
            totals.chain(earlier.map(sum)).map(|total| Demand::Where(Term::relation(sum(slot), Op::Equal, total)));
        let mut readings: Vec<_> = totals.collect();
        if let Some(other) = earlier.filter(|other| self.stated_count(*other) == self.stated_count(slot)) {
            let (element, own) = (Term::Element { slot: other, depth: self.sites[slot].scope.len() }, Term::Slot(slot));
            let pairs = [(element.clone(), own.clone()), (own, element)];
            readings.extend(pairs.map(|(low, high)| Demand::Where(Term::relation(low, Op::AtMost, high))));
        }
        if self.longest_list(slot) >= MIN_EVIDENCE {
            self.guess(slot, readings);
        }
    }

    /// An array that starts with its least value, if that is 0 or -1: an origin, or the root of a tree.
    fn share_start(&mut self, slot: usize) {
        let [least, most] = self.seen_spans[slot];
        if (-1..=0).contains(&least) && most > 1 && self.sole_repeat(slot).is_none() {
            let first = Term::Call(Function::At, vec![Term::Slot(slot), Term::Number(1)]);
            self.guess(slot, [Demand::Where(Term::relation(first, Op::Equal, Term::Number(least)))]);
        }
    }

    /// What each of several arrays holds: the root of a tree, something other than 0, or every value up to a bound.
    fn share_contents(&mut self, slot: usize) {
        let [least, most] = self.seen_spans[slot];
        let bounds = self.demands(slot).filter_map(|demand| match demand {
            Demand::AtMost(bound @ (Term::Slot(_) | Term::Binary(..))) => Some(bound.clone()),
            _ => None,
        });
        let bounds: Vec<_> = bounds.collect();
        if self.observed[slot].lengths.len() < 2
            || self.has(slot, &Demand::Distinct)
            || self.sole_repeat(slot).is_some()
        {
            return;
        }
        if [least, most] == [0, 1] {
            self.guess(slot, [Demand::Holds { value: 1, times: None }]);
        } else if least <= 0 && !bounds.is_empty() {
            self.guess(slot, [Demand::Holds { value: least, times: Some(1) }]);
        } else {
            self.guess(slot, bounds.into_iter().map(|last| Demand::Covers { last, times: None }));
        }
    }

    /// Which values a list of integers must hold, and where.
    fn share_elements(&mut self, slot: usize, doubt: &Doubt) {
        let named: Vec<_> = doubt.sentences().iter().flat_map(|sentence| self.slots_named_in(sentence)).collect();
        let last = self.demands(slot).find_map(|demand| match demand {
            Demand::AtMost(Term::Slot(last)) if named.contains(last) => Some(*last),
            _ => None,
        });
        if let Some(last) = last.filter(|_| !self.has(slot, &Demand::Distinct)) {
            let values: i128 = self.seen_values(last).sum();
            let times = self.observed[slot].tokens.len().checked_div(values.try_into().unwrap_or(0));
            self.guess(slot, [times, None].map(|times| Demand::Covers { last: Term::Slot(last), times }));
        }
        if !self.is_array(slot) {
            return;
        }
        let names_element = |sentence: &&Sentence| {
            let mut symbols = sentence
                .chains
                .iter()
                .filter(|chain| chain.relations.contains(&Op::Equal))
                .flat_map(|chain| chain.groups.iter().flatten())
                .flat_map(Term::symbols);
            symbols.any(|symbol| self.slots_called(symbol).contains(&slot) && self.is_one_element(symbol, slot))
        };
        if doubt.sentences().iter().any(names_element) {
            let ends = [
                (Term::Number(1), self.seen_values(slot).next()),
                (Term::length_of(slot), self.seen_values(slot).last()),
            ];
            for (index, value) in ends {
                let element = Term::Call(Function::At, vec![Term::Slot(slot), index]);
                self.guess(
                    slot,
                    value.map(|value| Demand::Where(Term::relation(element, Op::Equal, Term::Number(value)))),
                );
            }
        }
        if doubt.suggests(&[Meaning::Cue(Cue::Some)])
            && self.demands(slot).any(|demand| *demand == Demand::AtLeast(Term::Number(0)))
            && !self.is_stated(slot, &Demand::Where(Term::Dots))
        {
            let total = Term::Call(Function::Sum, vec![Term::Slot(slot)]);
            self.guess(slot, [Demand::Where(Term::relation(total, Op::AtLeast, Term::Number(1)))]);
        }
    }

    fn share_graph(&mut self, repeat: usize, doubt: &Doubt) {
        let is_tree = self.demands(repeat).any(|demand| matches!(demand, Demand::Edges { is_tree: true, .. }));
        if !is_tree && doubt.suggests_distinctness() {
            self.guess(repeat, [Demand::EdgeOption("simple")]);
        }
    }
}

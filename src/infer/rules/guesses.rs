//! What the samples suggest where the statement is silent, and the list of all such guesses.

use super::kinds::ValueKind;
use super::{Demand, RuleBook};
use crate::infer::layout::Count;
use crate::infer::term::{Op, Term};

/// Fewer values than this share an order by chance.
const MIN_EVIDENCE: usize = 3;
/// A guessed size may always reach this.
const USUAL_SIZE: i128 = 8;

impl RuleBook<'_> {
    pub(super) fn has_statement(&self) -> bool {
        !self.clauses.is_empty()
    }

    pub(super) fn apply_guesses(&mut self) {
        for slot in self.values() {
            if self.is_text(slot) {
                self.guess_string_rules(slot);
            }
            if self.has_high(slot) && self.has_statement()
                || self.edges_of(slot).is_some()
                || self.observed[slot].tokens.is_empty()
            {
                continue;
            }
            if self.kinds[slot] == ValueKind::Integer {
                self.guess_relations(slot);
            }
            let longest =
                self.observed[self.column_of(slot).unwrap_or(slot)].lengths.iter().copied().max().unwrap_or(0);
            let is_alone = self.column_of(slot).is_none_or(|repeat| self.columns(repeat).len() == 1);
            if self.is_list(slot) && longest >= MIN_EVIDENCE && is_alone && !self.has_statement() {
                self.try_rule(slot, Demand::Distinct, None);
                self.try_rule(slot, Demand::Sorted, None);
            }
        }
        for repeat in 0..self.sites.len() {
            if !self.has_statement() && self.columns(repeat).len() == 2 && self.edges_of(repeat + 1).is_none() {
                self.try_rule(repeat, Demand::Distinct, None);
            }
        }
    }

    fn guess_relations(&mut self, slot: usize) {
        let is_varied = self.observed[slot].tokens.len() >= MIN_EVIDENCE;
        if self.is_list(slot) && is_varied && self.try_permutation(slot, None) {
            return;
        }
        let earlier = self.integers_before(slot);
        if let Some(&previous) = earlier.last().filter(|previous| {
            **previous + 1 == slot && !self.is_array(slot) && self.sites[**previous].scope == self.sites[slot].scope
        }) && !self.has_statement()
            && !self.is_count(previous)
            && !self.is_count(slot)
        {
            let unequal = Term::Binary(Op::Unequal, Box::new([Term::Slot(previous), Term::Slot(slot)]));
            if !self.try_ordered(previous, slot)
                && is_varied
                && self.column_of(slot).is_some()
                && self.observed[slot].tokens.len() > 4
            {
                self.try_rule(slot, Demand::Where(unequal), None);
            }
        }
        let [_, most] = self.seen_span(slot);
        // With samples alone, the first value is often a size even if it counts nothing.
        let is_size = |other: &usize| {
            !self.counts_tests(*other) && (self.is_count(*other) || *other == 0 && !self.has_statement())
        };
        let mut sizes: Vec<_> = earlier.into_iter().filter(is_size).collect();
        sizes.sort_by_key(|other| self.seen_span(*other)[1]);
        if most > 1 && !self.is_count(slot) {
            sizes.into_iter().any(|size| self.try_rule(slot, Demand::AtMost(Term::Slot(size)), None));
        }
    }

    fn counts_tests(&self, slot: usize) -> bool {
        let is_alone = self.sites.get(1).is_some_and(|site| site.body.is_some_and(|body| body.len() > 1));
        slot == 0 && is_alone
    }

    /// `first < second`, or else `first <= second`.
    pub(super) fn try_ordered(&mut self, first: usize, second: usize) -> bool {
        [1, 0].into_iter().any(|gap| self.try_rule(second, Demand::AtLeast(Term::Slot(first).plus(gap)), None))
    }

    /// The least and greatest value in the samples: a string's length, or a decimal in units of its last digit.
    fn seen_span(&self, slot: usize) -> [i128; 2] {
        let value = |token: &&str| match self.kinds[slot] {
            ValueKind::Text => Some(token.len() as i128),
            ValueKind::Integer => token.parse().ok(),
            ValueKind::Decimal(digits) => {
                let (whole, fraction) = token.split_once('.').unwrap_or((token, ""));
                format!("{whole}{fraction:0<0$}", digits as usize).parse().ok()
            }
        };
        let values = || self.observed[slot].tokens.iter().filter_map(value);
        [values().min().unwrap_or(1), values().max().unwrap_or(USUAL_SIZE)]
    }

    /// Bounds for a value that has none. They stay close to the samples, which are known to be valid.
    pub(super) fn guessed_span(&self, slot: usize) -> [i128; 2] {
        let [least, most] = self.seen_span(slot);
        let is_constant = least == most && self.observed[slot].tokens.len() > 1;
        match self.kinds[slot] {
            ValueKind::Text if is_constant => [least, most],
            ValueKind::Text => [least.min(if self.has_statement() { 1 } else { 3 }), most.max(USUAL_SIZE)],
            ValueKind::Decimal(_) => [least, most],
            ValueKind::Integer if self.is_count(slot) || self.sites[slot].scope.is_empty() && !self.is_array(slot) => {
                [least.min(if self.has_statement() { 1 } else { 3 }), most.max(USUAL_SIZE)]
            }
            ValueKind::Integer => [least.min(1), most.max(1)],
        }
    }

    pub(super) fn guessed_length(&self, slot: usize) -> [usize; 2] {
        let lengths = || self.observed[slot].lengths.iter().copied();
        [lengths().min().unwrap_or(1).min(1), lengths().max().unwrap_or(0).max(USUAL_SIZE as usize)]
    }

    /// One phrase for each thing in the description that the statement does not say.
    pub(super) fn guesses(&self) -> Vec<String> {
        let mut guesses = Vec::new();
        for (slot, name) in self.names.iter().enumerate() {
            if self.sites[slot].count == Some(&Count::Unstated) {
                guesses.push(format!("the number of {name}"));
            }
            if self.sites[slot].body.is_none()
                && self.edges_of(slot).is_none()
                && !self.has(slot, &Demand::Words(Vec::new()))
            {
                let of = if self.is_text(slot) { "the length of " } else { "" };
                match (self.has_low(slot) || self.is_text(slot), self.has_high(slot)) {
                    _ if self.observed[slot].is_glued => {}
                    (true, true) => {}
                    (false, true) => guesses.push(format!("the lower bound of {name}")),
                    (true, false) => guesses.push(format!("the upper bound of {of}{name}")),
                    (false, false) => guesses.push(format!("the range of {name}")),
                }
                if self.is_text(slot) && !self.has_letters(slot) {
                    guesses.push(format!("the characters of {name}"));
                }
            }
        }
        for rule in self.rules.iter().filter(|rule| rule.source.is_none()) {
            let name = &self.names[rule.slot];
            let value = if self.is_text(rule.slot) { format!("len({name})") } else { name.clone() };
            let has = |demand: Demand| self.demands(rule.slot).any(|known| *known == demand);
            let shared = match &rule.demand {
                Demand::AtLeast(term) if has(Demand::AtMost(term.clone())) => format!("{value} == {}", self.show(term)),
                Demand::AtMost(term) if has(Demand::AtLeast(term.clone())) => continue,
                Demand::AtLeast(term) => format!("{value} >= {}", self.show(term)),
                Demand::AtMost(term) => format!("{value} <= {}", self.show(term)),
                Demand::Where(term) => self.show(term),
                Demand::Distinct => format!("{name}: distinct"),
                Demand::Sorted => format!("{name}: sorted"),
                Demand::Once(letter) => format!("{name} has one {letter}"),
                Demand::Edges { is_tree, .. } => format!("{name} form a {}", if *is_tree { "tree" } else { "graph" }),
                Demand::EdgeOption(option) => format!("the graph is {option}"),
                _ => format!("the form of {name}"),
            };
            guesses.push(format!("{shared}, as in the samples"));
        }
        guesses
    }
}

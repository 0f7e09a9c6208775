//! Bounds where the statement gives none, and the list of all guesses.

use std::collections::BTreeMap;

use super::kinds::ValueKind;
use super::{Demand, RuleBook};
use crate::infer::layout::Count;
use crate::infer::term::Term;

/// A guessed size may always reach this.
const USUAL_SIZE: i128 = 8;
/// A guessed range is at least this wide, so that inputs vary.
const LEAST_WIDTH: i128 = 4;
/// A value that is never greater is likely to be a choice among a few.
const FEW: i128 = 3;
/// More strings than this show how long they may be.
const MANY: usize = 6;
/// A line with no more values than this may be a record, even if an earlier value equals its length.
const RECORD_WIDTH: usize = 5;

impl RuleBook<'_> {
    /// The values in the samples: a string's length, or a decimal in units of its last digit.
    pub(super) fn seen_values(&self, slot: usize) -> impl Iterator<Item = i128> {
        self.observed[slot].tokens.iter().filter_map(move |token| match self.kinds[slot] {
            ValueKind::Text => Some(token.len() as i128),
            ValueKind::Integer => token.parse().ok(),
            ValueKind::Decimal(digits) => {
                let (whole, fraction) = token.split_once('.').unwrap_or((token, ""));
                format!("{whole}{fraction:0<0$}", digits as usize).parse().ok()
            }
        })
    }

    /// Bounds for a value that has none. Samples are valid, and a limit is likelier below them than just above.
    pub(super) fn guessed_span(&self, slot: usize) -> [i128; 2] {
        let [least, most] = self.seen_spans[slot];
        let low = if self.has_statement() || self.counts_tests(slot) { least.min(1) } else { least };
        let wider = most.max(low + LEAST_WIDTH);
        match self.kinds[slot] {
            ValueKind::Text if least == most && (most == 1 || self.observed[slot].tokens.len() > 1) => [least, most],
            ValueKind::Text if !self.has_statement() && self.observed[slot].tokens.len() > MANY => [low, most],
            ValueKind::Text => [low, wider.max(USUAL_SIZE)],
            ValueKind::Decimal(_) => [least, most],
            ValueKind::Integer if least == most && self.may_count_by_chance(slot) => [low, most],
            ValueKind::Integer if self.is_count(slot) => [low, wider.max(USUAL_SIZE)],
            ValueKind::Integer
                if most > FEW && self.observed[slot].tokens.len() == 1
                    || self.has_statement() && self.observed[slot].tokens.len() <= self.samples.len() =>
            {
                [low, wider]
            }
            ValueKind::Integer => [low, most],
        }
    }

    /// For a number with one value in the samples. Keeping that value gives their shape, whatever the true layout is.
    fn may_count_by_chance(&self, slot: usize) -> bool {
        let is_doubtful = |list: usize| {
            let (lengths, width) = (&self.observed[list].lengths, self.columns(list).len());
            let widest = if self.sites[list].scope.len() > self.sites[slot].scope.len() { RECORD_WIDTH } else { 2 };
            let is_record = self.is_array(list) && lengths.iter().all(|length| (2..=widest).contains(length));
            // Edges and parents are one fewer than the vertices.
            let gaps = if self.is_array(list) || width > 0 { &[0, -1][..] } else { &[0] };
            let is_plain = |count: &Term| gaps.iter().any(|gap| *count == Term::Slot(slot).plus(*gap));
            let may_be_width = list > slot && width > 2 && width as i128 == self.seen_spans[slot][0];
            self.stated_count(list).is_some_and(|count| count.uses(slot) && (!is_plain(count) || is_record))
                || may_be_width && (!self.is_count(slot) || lengths.iter().all(|length| *length == width))
        };
        !self.has_statement() && (0..self.sites.len()).any(is_doubtful)
    }

    pub(super) fn guessed_length(&self, slot: usize) -> [usize; 2] {
        let lengths = || self.observed[slot].lengths.iter().copied();
        match (lengths().min(), lengths().max()) {
            (Some(least), Some(most)) if least == most && lengths().count() > 1 => [least, most],
            (least, most) => [least.unwrap_or(1).min(1), most.unwrap_or(0).max(USUAL_SIZE as usize)],
        }
    }

    /// Phrases for all that the description says and the statement does not.
    pub(super) fn guesses(&self) -> Vec<String> {
        let mut unstated: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (slot, name) in self.names.iter().enumerate() {
            for what in self.unstated(slot) {
                unstated.entry(what).or_default().push(name);
            }
        }
        let mut guesses: Vec<_> =
            unstated.into_iter().map(|(what, names)| format!("the {what} of {}", names.join(", "))).collect();
        let guessed = self.rules.iter().filter(|rule| rule.source.is_none());
        let shared: Vec<_> = guessed.filter_map(|rule| self.describe(rule.slot, &rule.demand)).collect();
        guesses.extend(shared.chunks(6).map(|some| format!("as in the samples, {}", some.join("; "))));
        guesses
    }

    fn unstated(&self, slot: usize) -> Vec<&'static str> {
        let mut unstated = Vec::from_iter((self.sites[slot].count == Some(&Count::Unstated)).then_some("number"));
        if self.sites[slot].body.is_some() || self.edges_of(slot).is_some() || self.has_words(slot) {
            return unstated;
        }

        if self.is_text(slot) {
            unstated.extend((!self.has_high(slot) && !self.observed[slot].is_glued).then_some("length"));
            unstated.extend((!self.has_letters(slot)).then_some("characters"));
        } else {
            match (self.has_stated_low(slot), self.has_stated_high(slot)) {
                (true, true) => {}
                (true, false) => unstated.push("upper bound"),
                (false, true) => unstated.push("lower bound"),
                (false, false) => unstated.push("range"),
            }
        }
        unstated
    }

    /// `None` if another phrase covers the rule.
    fn describe(&self, slot: usize, demand: &Demand) -> Option<String> {
        let name = &self.names[slot];
        let value = self.show(&self.bounded_term(slot));
        let has = |demand: Demand| self.has(slot, &demand);
        Some(match demand {
            Demand::AtLeast(term) | Demand::AtMost(term) if term.is_constant() => return None,
            Demand::AtLeast(term) if has(Demand::AtMost(term.clone())) => format!("{value} == {}", self.show(term)),
            Demand::AtMost(term) if has(Demand::AtLeast(term.clone())) => return None,
            Demand::AtLeast(term) => format!("{value} >= {}", self.show(term)),
            Demand::AtMost(term) => format!("{value} <= {}", self.show(term)),
            Demand::Where(term) | Demand::OfGrid(term) => self.show(term),
            Demand::Distinct | Demand::DistinctIn(_) => format!("no two {name} are equal"),
            Demand::Sorted => format!("{name} is sorted"),
            Demand::Symmetric => format!("{name} is symmetric"),
            Demand::Once(letter) => format!("{name} has one {letter}"),
            Demand::Matrix => return None,
            Demand::Holds { value, times: Some(1) } => format!("{name} has one {value}"),
            Demand::Holds { value, .. } => format!("{name} has some {value}"),
            Demand::DistinctLetters => format!("no two characters of {name} are equal"),
            Demand::Contains(letter) => format!("{name} has some {letter}"),
            Demand::Covers { last, .. } => format!("{name} has each of 1..{}", self.show(last)),
            Demand::Edges { is_tree, .. } => format!("{name} form a {}", if *is_tree { "tree" } else { "graph" }),
            Demand::EdgeOption(option) => format!("the graph is {option}"),
            _ => format!("the form of {name}"),
        })
    }
}

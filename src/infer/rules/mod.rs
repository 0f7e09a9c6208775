//! Turns a layout into a description, one rule at a time. A rule is kept only if the samples still fit.

mod alphabets;
mod bounds;
mod chains;
mod clause;
mod demand;
mod formulas;
mod graphs;
mod guesses;
mod inequalities;
mod kinds;
mod names;
mod print;
mod shared;
mod slots;
mod subjects;
mod wording;

use super::layout::{Observed, Sketch, SlotSite};
use super::term::Term;
use super::{Caveat, ParsedStatement, SamplePair};
use crate::format::Format;
use clause::{Clause, SectionName};
use demand::Demand;
use kinds::ValueKind;

/// Bounds the work on a statement with very many rules. Later ones are not applied.
const MAX_TRIALS: usize = 600;
/// The same, in bytes of samples read.
const MAX_BYTES_READ: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq)]
struct SlotRule {
    slot: usize,
    demand: Demand,
    /// The clause that states it; `None` for a guess.
    source: Option<usize>,
}

pub struct RuleBook<'a> {
    sketch: &'a Sketch,
    sites: Vec<SlotSite<'a>>,
    observed: Vec<Observed<'a>>,
    samples: &'a [SamplePair],
    clauses: Vec<Clause<'a>>,
    names: Vec<String>,
    kinds: Vec<ValueKind>,
    /// The least and greatest value of each slot in the samples.
    seen_spans: Vec<[i128; 2]>,
    rules: Vec<SlotRule>,
    trials_left: usize,
}

impl<'a> RuleBook<'a> {
    pub fn new(
        sketch: &'a Sketch,
        observed: Vec<Observed<'a>>,
        samples: &'a [SamplePair],
        statement: &'a ParsedStatement,
    ) -> Self {
        let sections = [
            (SectionName::Constraints, &statement.constraints),
            (SectionName::Input, &statement.input),
            (SectionName::Legend, &statement.legend),
        ];
        let clauses = sections.into_iter().flat_map(|(section, sentences)| {
            sentences.iter().map(move |sentence| Clause { sentence, section, is_applied: false, has_failed: false })
        });
        let bytes: usize = samples.iter().map(|sample| sample.input.len()).sum();
        let mut book = RuleBook {
            sketch,
            sites: sketch.sites(),
            observed,
            samples,
            clauses: clauses.collect(),
            names: names::names(sketch),
            kinds: Vec::new(),
            seen_spans: Vec::new(),
            rules: Vec::new(),
            trials_left: MAX_TRIALS.min(MAX_BYTES_READ / bytes.max(1)),
        };
        book.kinds = book.kinds();
        let span = |slot| [book.seen_values(slot).min().unwrap_or(1), book.seen_values(slot).max().unwrap_or(1)];
        book.seen_spans = (0..book.sites.len()).map(span).collect();
        book
    }

    /// The description and its caveats, if one reads the samples and generates inputs.
    pub fn finish(mut self) -> Option<(String, Vec<Caveat>)> {
        self.checked()?;
        self.apply_inequalities();
        self.apply_wording();
        self.fill_missing_bounds();
        self.apply_alphabets();
        self.apply_graphs();
        self.keep_what_samples_share();
        self.drop_rules_until_it_generates()?;
        let mut caveats: Vec<_> = self
            .clauses
            .iter()
            .filter(|clause| clause.is_left_out())
            .map(|clause| Caveat::not_applied(&clause.sentence.text))
            .collect();
        caveats.extend(self.guesses().into_iter().map(Caveat::Guessed));
        Some((self.text(), caveats))
    }

    /// The description so far, if it parses and reads every sample.
    fn checked(&self) -> Option<Format> {
        let format = Format::parse(&self.text()).ok()?;
        self.samples.iter().all(|sample| format.normalize(&sample.input).is_ok()).then_some(format)
    }

    /// Adds all of the rules or none.
    fn try_all(&mut self, demands: impl IntoIterator<Item = (usize, Demand)>, source: Option<usize>) -> bool {
        let known = self.rules.len();
        for (slot, demand) in demands {
            if !self.has(slot, &demand) {
                self.rules.push(SlotRule { slot, demand, source });
            }
        }
        let is_new = self.rules.len() > known;
        self.trials_left = self.trials_left.saturating_sub(is_new.into());
        let holds = !is_new || self.trials_left > 0 && self.checked().is_some();
        if !holds {
            self.rules.truncate(known);
        } else if let Some(clause) = source {
            self.clauses[clause].is_applied = true;
        }
        holds
    }

    fn try_rule(&mut self, slot: usize, demand: Demand, source: Option<usize>) -> bool {
        self.try_all([(slot, demand)], source)
    }

    /// One list has distinct elements, or several columns have distinct rows.
    fn try_distinct(&mut self, slots: &[usize], source: Option<usize>) -> bool {
        match (slots, self.column_of(slots[0])) {
            ([_, _, ..], Some(repeat)) => {
                let are_all = self.columns(repeat) == slots;
                self.try_rule(
                    repeat,
                    if are_all { Demand::Distinct } else { Demand::DistinctIn(slots.to_vec()) },
                    source,
                )
            }
            _ => slots.iter().all(|slot| self.try_rule(*slot, Demand::Distinct, source)),
        }
    }

    fn try_permutation(&mut self, slot: usize, source: Option<usize>) -> bool {
        let Some(length) = self.stated_count(self.list_of(slot)).filter(|_| !self.is_text(slot)) else {
            return false;
        };
        [1, 0].into_iter().any(|low| {
            let demands =
                [Demand::AtLeast(Term::Number(low)), Demand::AtMost(length.clone().plus(low - 1)), Demand::Distinct];
            self.try_all(demands.map(|demand| (slot, demand)), source)
        })
    }

    /// Keeps the first of the rules that the samples obey, as a guess.
    fn guess(&mut self, slot: usize, demands: impl IntoIterator<Item = Demand>) -> bool {
        demands.into_iter().any(|demand| self.try_rule(slot, demand, None))
    }

    fn generates(&self) -> bool {
        // Small levels show a contradiction as well as large ones, and cost less.
        let inputs = [(0, 0), (40, 2), (90, 4)];
        self.checked()
            .is_some_and(|format| inputs.iter().all(|(index, level)| format.generate(0, *index, *level).is_ok()))
    }

    /// Drops one rule if that is enough, and else the guesses or the latest rules.
    fn drop_rules_until_it_generates(&mut self) -> Option<()> {
        const MAX_SUSPECTS: usize = 8;
        if self.generates() {
            return Some(());
        }
        let all = self.rules.clone();
        let is_plain = |rule: &SlotRule| {
            matches!(&rule.demand, Demand::AtLeast(term) | Demand::AtMost(term) if term.is_constant())
                || matches!(rule.demand, Demand::Alphabet(_) | Demand::Words(_))
        };
        let suspects: Vec<_> = (0..all.len()).rev().filter(|at| !is_plain(&all[*at])).collect();
        let guesses = suspects.iter().copied().filter(|at| all[*at].source.is_none()).collect();
        let singles = suspects.iter().take(MAX_SUSPECTS).map(|at| vec![*at]);
        for dropped in singles.chain([
            guesses,
            suspects[..suspects.len() / 2].to_vec(),
            suspects.clone(),
            (0..all.len()).collect(),
        ]) {
            self.rules = (0..all.len()).filter(|at| !dropped.contains(at)).map(|at| all[at].clone()).collect();
            if self.generates() {
                for clause in dropped.iter().filter_map(|at| all[*at].source) {
                    self.clauses[clause].has_failed = true;
                }
                return Some(());
            }
        }
        None
    }

    fn demands(&self, slot: usize) -> impl Iterator<Item = &Demand> {
        self.rules.iter().filter(move |rule| rule.slot == slot).map(|rule| &rule.demand)
    }

    /// Those that come from the statement, and are no guesses.
    fn stated_demands(&self, slot: usize) -> impl Iterator<Item = &Demand> {
        self.rules.iter().filter(move |rule| rule.slot == slot && rule.source.is_some()).map(|rule| &rule.demand)
    }

    fn has(&self, slot: usize, wanted: &Demand) -> bool {
        self.demands(slot).any(|demand| demand == wanted)
    }

    fn has_low(&self, slot: usize) -> bool {
        self.demands(slot).any(|demand| matches!(demand, Demand::AtLeast(_)))
    }

    fn has_high(&self, slot: usize) -> bool {
        self.demands(slot).any(|demand| matches!(demand, Demand::AtMost(_)))
    }

    fn has_stated_low(&self, slot: usize) -> bool {
        self.stated_demands(slot).any(|demand| matches!(demand, Demand::AtLeast(_)))
    }

    fn has_stated_high(&self, slot: usize) -> bool {
        self.stated_demands(slot).any(|demand| matches!(demand, Demand::AtMost(_)))
    }

    fn has_words(&self, slot: usize) -> bool {
        self.demands(slot).any(|demand| matches!(demand, Demand::Words(_)))
    }
}

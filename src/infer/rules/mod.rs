//! Turns a layout into a description, one rule at a time. A rule is kept only if the samples still fit.

mod graphs;
mod guesses;
mod inequalities;
mod kinds;
mod marks;
mod print;
mod shared;
mod strings;
mod subjects;
mod tables;
mod wording;

use super::layout::{Count, Observed, Sketch, SlotSite};
use super::phrases::{self, Meaning};
use super::term::{Function, Op, Term};
use super::text::{Piece, PieceKind, Sentence};
use super::{Caveat, SamplePair};
use crate::format::Format;
use kinds::ValueKind;

/// Bounds the work on a statement with very many rules. Later ones are not applied.
const MAX_TRIALS: usize = 600;
/// The same, in bytes of samples read.
const MAX_BYTES_READ: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq)]
enum Demand {
    /// Of a number, or of the length of a string.
    AtLeast(Term),
    AtMost(Term),
    Where(Term),
    /// Of an array, a column, or the rounds of a repeat.
    Distinct,
    /// Of a repeat: no two rounds agree in all of these columns.
    DistinctIn(Vec<usize>),
    Sorted,
    /// How each element stands to the one before it.
    AfterPrevious(Op),
    Alphabet(String),
    Words(Vec<String>),
    Once(char),
    Contains(char),
    /// Each value from 1 to `last` occurs.
    Covers {
        last: Term,
        times: Option<usize>,
    },
    Symmetric,
    /// The rows of an array are one matrix, to which its other rules apply.
    Matrix,
    /// Of a list or a matrix of integers.
    Holds {
        value: i128,
        times: Option<usize>,
    },
    DistinctLetters,
    /// A condition on a grid, or on each of its cells.
    OfGrid(Term),
    Matches(String),
    Balanced,
    Total {
        term: Term,
        limit: Term,
    },
    /// Of a repeat. The ends are the slots `first_end` and the next.
    Edges {
        vertices: Term,
        first_end: usize,
        is_tree: bool,
        from_zero: bool,
    },
    EdgeOption(&'static str),
}

impl Demand {
    /// Whether both have one form, whatever their terms.
    fn is_like(&self, other: &Demand) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    fn prime(slot: usize) -> Demand {
        Demand::Where(Term::Call(Function::Prime, vec![Term::Slot(slot)]))
    }
}

#[derive(Clone, Debug, PartialEq)]
struct SlotRule {
    slot: usize,
    demand: Demand,
    /// The clause that states it; `None` for a guess.
    source: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SectionName {
    Constraints,
    Input,
    Legend,
}

/// A sentence, and what became of it.
struct Clause<'a> {
    sentence: &'a Sentence,
    section: SectionName,
    is_applied: bool,
    has_failed: bool,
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
        sections: [(SectionName, &'a [Sentence]); 3],
    ) -> Self {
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
            names: print::names(sketch),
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
        self.apply_hints_of_bounds();
        self.apply_alphabets();
        self.apply_graphs();
        self.apply_shared();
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

    fn checked(&self) -> Option<Format> {
        let format = Format::parse(&self.text()).ok()?;
        self.samples.iter().all(|sample| format.normalize(&sample.input).is_ok()).then_some(format)
    }

    /// Adds all of the rules or none.
    fn try_all(&mut self, demands: impl IntoIterator<Item = (usize, Demand)>, source: Option<usize>) -> bool {
        let known = self.rules.len();
        for (slot, demand) in demands {
            if !self.demands(slot).any(|old| *old == demand) {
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

    /// Whether the slot has a rule of the same form as `like`.
    fn has(&self, slot: usize, like: &Demand) -> bool {
        self.demands(slot).any(|demand| demand.is_like(like))
    }

    fn has_low(&self, slot: usize) -> bool {
        self.has(slot, &Demand::AtLeast(Term::Dots))
    }

    fn has_high(&self, slot: usize) -> bool {
        self.has(slot, &Demand::AtMost(Term::Dots))
    }

    /// The same, by the statement and not by a guess.
    fn is_stated(&self, slot: usize, like: &Demand) -> bool {
        self.rules.iter().any(|rule| rule.slot == slot && rule.source.is_some() && rule.demand.is_like(like))
    }

    /// The slots that are values, not repeats.
    fn values(&self) -> Vec<usize> {
        (0..self.sites.len()).filter(|slot| self.sites[*slot].body.is_none()).collect()
    }

    fn is_text(&self, slot: usize) -> bool {
        self.kinds[slot] == ValueKind::Text
    }

    fn is_array(&self, slot: usize) -> bool {
        self.sites[slot].body.is_none() && self.sites[slot].count.is_some() && !self.observed[slot].is_glued
    }

    /// The repeat whose rounds are one line, of which this single value is a part.
    fn column_of(&self, slot: usize) -> Option<usize> {
        let repeat = *self.sites[slot].scope.last()?;
        (!self.is_array(slot) && self.sites[slot].branch.is_none() && self.sites[repeat].body?.len() == 1)
            .then_some(repeat)
    }

    /// The array or repeat that holds the values of a list.
    fn list_of(&self, slot: usize) -> usize {
        self.column_of(slot).unwrap_or(slot)
    }

    fn is_list(&self, slot: usize) -> bool {
        self.is_array(slot) || self.column_of(slot).is_some()
    }

    fn columns(&self, repeat: usize) -> Vec<usize> {
        self.values().into_iter().filter(|slot| self.column_of(*slot) == Some(repeat)).collect()
    }

    fn stated_count(&self, slot: usize) -> Option<&'a Term> {
        if let Count::Stated(term) = self.sites[slot].count? { Some(term) } else { None }
    }

    fn is_count(&self, slot: usize) -> bool {
        (0..self.sites.len()).filter_map(|list| self.stated_count(list)).any(|count| count.uses(slot))
    }

    /// Whether the rules of `slot` can use `other`.
    fn sees(&self, slot: usize, other: usize) -> bool {
        let (site, theirs) = (&self.sites[slot], &self.sites[other]);
        other < slot
            && site.scope.starts_with(&theirs.scope)
            && (theirs.branch.is_none() || theirs.branch == site.branch)
    }

    /// The single integers that the rules of `slot` can use.
    fn integers_before(&self, slot: usize) -> Vec<usize> {
        let is_integer = |other: &usize| self.kinds[*other] == ValueKind::Integer && !self.is_array(*other);
        self.values().into_iter().filter(|other| self.sees(slot, *other)).filter(is_integer).collect()
    }
}

impl Clause<'_> {
    /// Whether it states a rule that the description may lack.
    fn is_left_out(&self) -> bool {
        use Meaning::*;
        let sentence = self.sentence;
        let is_idle = |meaning| {
            matches!(meaning, Filler | Counted | Promise | Text | Tests | Graph | Length | Conditional | Cue(_))
        };
        let is_loose_sign =
            |piece: &Piece| matches!(piece.kind, PieceKind::Relation(_)) && !sentence.is_in_chain(piece);
        let says_more = !sentence.has_only_known_words()
            || sentence.says(Cue(phrases::Cue::Some))
            || sentence.counts_marks()
            || !self.is_applied && sentence.says(Cue(phrases::Cue::Not))
            || !self.is_applied && sentence.pieces.iter().any(is_loose_sign)
            || !self.is_applied && !sentence.phrases.iter().all(|phrase| is_idle(phrase.meaning));
        let names_rule = || {
            [AtMost, AtLeast, Distinct, Permutation, Ascending, Descending]
                .into_iter()
                .any(|meaning| sentence.says(meaning))
        };
        match self.section {
            SectionName::Constraints => self.has_failed || says_more,
            SectionName::Input => {
                self.has_failed
                    || sentence.says(Promise) && says_more
                    || !self.is_applied && names_rule()
                    || sentence.says(Cue(phrases::Cue::Same)) && sentence.says(Length)
            }
            SectionName::Legend => sentence.says(Cue(phrases::Cue::Guarantee)) && !self.is_applied,
        }
    }
}

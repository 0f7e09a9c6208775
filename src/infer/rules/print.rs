//! Writes the description.

use super::bounds::always_holds;
use super::formulas::{quoted, sign};
use super::kinds::ValueKind;
use super::names::index_name;
use super::{Demand, RuleBook};
use crate::infer::layout::{RowEntry, SketchPart};
use crate::infer::term::{Function, Term};

impl RuleBook<'_> {
    pub(super) fn text(&self) -> String {
        let mut text = self.block(&self.sketch.parts, &self.spans());
        for rule in &self.rules {
            if let Demand::Total { term, limit } = &rule.demand {
                text += &format!("sum {} <= {}\n", self.show(term), self.show(limit));
            }
        }
        text
    }

    /// `low..high` without the bounds that others imply, or one term for both.
    fn range(&self, slot: usize, spans: &[Option<[i128; 2]>]) -> [String; 2] {
        let [lows, highs] = self.bounds(slot);
        if let Some(exact) = lows.iter().find(|low| self.is_text(slot) && highs.contains(low)) {
            return [self.show(exact), self.show(exact)];
        }
        [(lows, Function::Max), (highs, Function::Min)].map(|(mut terms, function)| {
            let span = |term: &Term| term.span(&|other| spans[other]);
            let implies = |tight: &Term, loose: &Term| {
                let (small, large) = if function == Function::Min { (tight, loose) } else { (loose, tight) };
                (0..4).any(|gap| small.clone().plus(gap) == *large)
                    || span(small).zip(span(large)).is_some_and(|(small, large)| small[1] <= large[0])
            };
            for at in (0..terms.len()).rev() {
                if (0..terms.len()).any(|other| other != at && implies(&terms[other], &terms[at])) {
                    terms.remove(at);
                }
            }
            match (&terms[..], self.kinds[slot]) {
                ([Term::Number(value)], ValueKind::Decimal(digits)) => {
                    let (size, unit) = (value.abs(), 10i128.pow(digits));
                    format!(
                        "{}{}.{:0>3$}",
                        if *value < 0 { "-" } else { "" },
                        size / unit,
                        size % unit,
                        digits as usize
                    )
                }
                ([term], _) => self.show(term),
                _ => self.show(&Term::Call(function, terms)),
            }
        })
    }

    /// The length of an array or repeat, with `as` if a rule inside uses the place.
    fn extent(&self, list: usize) -> String {
        let depth = self.sites[list].scope.len();
        let is_inside = |slot: usize| slot == list || self.sites[slot].scope.contains(&list);
        let rules = self.rules.iter().filter(|rule| is_inside(rule.slot)).filter_map(|rule| match &rule.demand {
            Demand::AtLeast(term) | Demand::AtMost(term) | Demand::Where(term) | Demand::OfGrid(term) => Some(term),
            _ => None,
        });
        let counts = (0..self.sites.len()).filter(|slot| is_inside(*slot)).filter_map(|slot| self.stated_count(slot));
        let uses_place = rules
            .chain(counts)
            .flat_map(Term::parts)
            .any(|part| matches!(part, Term::Place(at) | Term::Element { depth: at, .. } if *at == depth));
        let length = self
            .stated_count(list)
            .map_or_else(|| self.guessed_length(list).map(|end| end.to_string()).join(".."), |count| self.show(count));
        let compares_neighbors = self
            .rules
            .iter()
            .any(|rule| matches!(rule.demand, Demand::AfterPrevious(_)) && self.list_of(rule.slot) == list);
        if uses_place || compares_neighbors { format!("{length} as {}", index_name(depth)) } else { length }
    }

    fn order(&self, slot: usize) -> String {
        let options = [(Demand::Distinct, " distinct"), (Demand::Sorted, " sorted")];
        options.into_iter().filter(|(demand, _)| self.has(slot, demand)).map(|(_, option)| option).collect()
    }

    pub(super) fn is_grid(&self, slot: usize) -> bool {
        let [lows, highs] = self.bounds(slot);
        let has_rule_of_rows = self.demands(slot).any(|demand| {
            use Demand::*;
            matches!(demand, Distinct | DistinctLetters | Sorted | Words(_) | Where(_) | Total { .. })
        });
        self.is_text(slot)
            && self.is_sole_column(slot)
            && !has_rule_of_rows
            && lows.iter().any(|low| highs.contains(low) && *low != Term::Number(1))
            && !lows.iter().flat_map(Term::parts).any(|part| matches!(part, Term::Place(_) | Term::Element { .. }))
    }

    /// Whether the slot is written as one item with its repeat.
    pub(super) fn is_table(&self, slot: usize) -> bool {
        self.is_grid(slot) || self.has(slot, &Demand::Symmetric) || self.has(slot, &Demand::Matrix)
    }

    fn block(&self, parts: &[SketchPart], spans: &[Option<[i128; 2]>]) -> String {
        let mut text = String::new();
        for part in parts {
            text += &match part {
                SketchPart::Row(entries) => {
                    entries.iter().map(|entry| self.entry(entry, spans)).collect::<Vec<_>>().join(", ") + "\n"
                }
                SketchPart::Repeat { slot, body, .. }
                    if self.values().contains(&(slot + 1))
                        && self.is_table(slot + 1)
                        && self.sole_repeat(slot + 1) == Some(*slot) =>
                {
                    self.block(body, spans)
                }
                SketchPart::Repeat { slot, choose, body, .. } => {
                    let (head, body) = (self.head(*slot, *choose), self.block(body, spans));
                    if body.lines().count() == 1 {
                        format!("{head} {{ {} }}\n", body.trim_end())
                    } else {
                        format!("{head} {{\n  {}\n}}\n", body.trim_end().replace('\n', "\n  "))
                    }
                }
            };
        }
        text
    }

    fn head(&self, repeat: usize, choose: bool) -> String {
        let options = self.demands(repeat).filter_map(|demand| {
            if let Demand::EdgeOption(option) = demand { Some(format!(" {option}")) } else { None }
        });
        let options: String = options.collect();
        let edges = self.demands(repeat).find_map(|demand| {
            let Demand::Edges { vertices, is_tree, from_zero, .. } = demand else { return None };
            let (vertices, start) = (self.show(vertices), if *from_zero { " from 0" } else { "" });
            Some(if *is_tree {
                format!("tree({vertices}){start}")
            } else {
                format!("graph({vertices}, {}){options}{start}", self.extent(repeat))
            })
        });
        let ordered =
            if self.columns(repeat) == [repeat + 1] && self.is_sole_column(repeat + 1) { repeat + 1 } else { repeat };
        let columns = self.demands(repeat).find_map(|demand| {
            let Demand::DistinctIn(columns) = demand else { return None };
            let names: Vec<_> = columns.iter().map(|column| &*self.names[*column]).collect();
            Some(format!(" distinct({})", names.join(", ")))
        });
        edges.unwrap_or_else(|| {
            let order = columns.unwrap_or_else(|| self.order(ordered));
            format!("repeat {}{order}{}", self.extent(repeat), if choose { " choose" } else { "" })
        })
    }

    fn entry(&self, entry: &RowEntry, spans: &[Option<[i128; 2]>]) -> String {
        let slot = match entry {
            RowEntry::Word(word) => return quoted(word),
            RowEntry::Value { slot, .. } => *slot,
        };
        let name = &self.names[slot];
        let mut conditions: Vec<_> = self
            .demands(slot)
            .filter_map(|demand| match demand {
                Demand::Where(term) if !always_holds(term, spans) => Some(self.operand(term, 1)),
                Demand::OfGrid(term) => Some(self.operand(term, 1)),
                _ => None,
            })
            .collect();
        for demand in self.demands(slot) {
            if let Demand::AfterPrevious(op) = demand {
                let index = index_name(self.sites[self.list_of(slot)].scope.len());
                conditions.push(format!("({index} == 1 or {name}{}{name}[{index}-1])", sign(*op).0));
            }
        }
        let mut text = name.clone();
        if let Some(repeat) = self.edges_of(slot) {
            // The graph bounds its ends, but does not order them.
            let lows = self.bounds(slot)[0].clone();
            let orders = [(Term::Slot(slot - 1).plus(1), "<"), (Term::Slot(slot - 1), "<=")];
            conditions.extend(
                orders
                    .iter()
                    .find(|(low, _)| lows.contains(low))
                    .map(|(_, sign)| format!("{} {sign} {name}", self.names[slot - 1])),
            );
            let has_no_loops = self.demands(repeat).any(|demand| {
                matches!(demand, Demand::Edges { is_tree: true, .. } | Demand::EdgeOption("simple" | "dag"))
            });
            conditions.retain(|condition| !has_no_loops || *condition != format!("{} != {name}", self.names[slot - 1]));
        } else {
            if self.is_array(slot) {
                text.extend(self.is_table(slot).then(|| format!("[{}]", self.extent(slot - 1))));
                text += &format!("[{}]", self.extent(slot));
            }
            text += &format!(": {}", self.domain(slot, spans));
            if !self.is_sole_column(slot) {
                text += &self.order(slot);
            }
            for demand in self.demands(slot) {
                let (values, times) = match demand {
                    Demand::Covers { last, times } => (format!("1..{}", self.show(last)), times),
                    Demand::Holds { value, times } => (value.to_string(), times),
                    _ => continue,
                };
                text += &format!(" contains {values}");
                text.extend(times.map(|times| format!(" times {times}")));
            }
            text.extend(self.has(slot, &Demand::Symmetric).then_some(" symmetric"));
        }
        if conditions.is_empty() { text } else { format!("{text} where {}", conditions.join(" and ")) }
    }

    fn domain(&self, slot: usize, spans: &[Option<[i128; 2]>]) -> String {
        let [low, high] = self.range(slot, spans);
        let (mut alphabet, mut once, mut contained, mut form) = (None, String::new(), String::new(), String::new());
        for demand in self.demands(slot) {
            match demand {
                Demand::Words(words) => return words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" | "),
                Demand::Alphabet(letters) => alphabet = Some(letters.clone()),
                Demand::Once(letter) => once.push(*letter),
                Demand::Contains(letter) => contained.push(*letter),
                Demand::Matches(pattern) => form = format!(" matches {}", quoted(pattern)),
                Demand::Balanced => form = " balanced \"()\"".to_owned(),
                _ => {}
            }
        }
        if !self.is_text(slot) {
            return format!("{low}..{high}");
        }
        let length = if low == high { low } else { format!("{low}..{high}") };
        let alphabet = quoted(&alphabet.unwrap_or_else(|| self.guessed_alphabet(slot)));
        let options = [("once", once), ("contains", contained)].into_iter().filter(|(_, letters)| !letters.is_empty());
        let options: String = options.map(|(option, letters)| format!(" {option} {}", quoted(&letters))).collect();
        if !self.is_grid(slot) {
            let order = if self.has(slot, &Demand::DistinctLetters) { " distinct" } else { "" };
            return format!("string({length}, {alphabet}{order}){options}{form}");
        }
        let depth = self.sites[slot].scope.len();
        let uses_column =
            |demand: &Demand| matches!(demand, Demand::OfGrid(term) if term.parts().contains(&&Term::Place(depth)));
        let index =
            if self.demands(slot).any(uses_column) { format!(" as {}", index_name(depth)) } else { String::new() };
        format!("grid({}, {length}{index}, {alphabet}){options}{form}", self.extent(slot - 1))
    }
}

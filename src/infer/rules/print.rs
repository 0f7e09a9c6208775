//! Writes the description.

use super::kinds::ValueKind;
use super::{Demand, RuleBook};
use crate::infer::layout::{Count, RowEntry, Sketch, SketchPart};
use crate::infer::term::{Function, Op, Term};

const RESERVED: &str = "repeat tree graph sum min max abs len string grid where distinct sorted once contains as and or \
    choose from let count gcd prime times degree matches";

/// A name for each slot: the statement's if it has one, and else one that fits its use.
pub fn names(sketch: &Sketch) -> Vec<String> {
    let sites = sketch.sites();
    let written = sketch.labels.iter().map(|label| {
        let symbol = label.symbol.as_ref()?;
        let fixed = symbol.subscripts.iter().map(|subscript| match subscript {
            Term::Number(index) => index.to_string(),
            Term::Symbol(index) if !matches!(&*index.base, "i" | "j") => format!("_{}", index.base),
            _ => String::new(),
        });
        let name = symbol.base.clone() + &fixed.collect::<String>();
        Some(name.replace(['\'', '-'], "_").chars().take(30).collect::<String>())
    });
    let written: Vec<_> = written.collect();
    let mut names: Vec<String> = Vec::new();
    for (slot, site) in sites.iter().enumerate() {
        let is_count = sites.iter().any(|list| matches!(list.count, Some(Count::Stated(term)) if term.uses(slot)));
        let letters = if is_count {
            "nmqkt"
        } else if site.count.is_some() {
            "abcd"
        } else {
            "xyzwuv"
        };
        let is_free = |name: &String| {
            !names.contains(name)
                && !RESERVED.split(' ').any(|word| word == name)
                && !(0..8).any(|depth| index_name(depth) == *name)
        };
        let mut choices: Vec<_> = match &written[slot] {
            _ if site.body.is_some() => vec!["rows".to_owned()],
            Some(name) => vec![name.clone()],
            None => letters.chars().map(String::from).filter(|name| !written.contains(&Some(name.clone()))).collect(),
        };
        let stem = choices.first().map_or("x".to_owned(), String::clone);
        let joint = if stem.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
        choices.extend(
            (2..=slot + 2)
                .map(|number| format!("{stem}{joint}{number}"))
                .filter(|name| !written.contains(&Some(name.clone()))),
        );
        let last = format!("value_{slot}");
        names.push(choices.into_iter().find(is_free).unwrap_or(last));
    }
    names
}

fn index_name(depth: usize) -> String {
    ["i", "j"].get(depth).map_or(format!("i_{}", depth + 1), |name| (*name).to_owned())
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// `200000` as `2e5`.
fn number(value: i128) -> String {
    let text = value.to_string();
    let digits = text.trim_end_matches('0');
    if text.len() - digits.len() >= 4 && value != 0 { format!("{digits}e{}", text.len() - digits.len()) } else { text }
}

/// The sign of an operator, and how tightly it binds.
fn sign(op: Op) -> (&'static str, u8) {
    match op {
        Op::Power => ("^", 4),
        Op::Multiply => ("*", 3),
        Op::Divide => ("/", 3),
        Op::Remainder => (" % ", 3),
        Op::Add => ("+", 2),
        Op::Subtract => ("-", 2),
        Op::Equal => (" == ", 1),
        Op::Unequal => (" != ", 1),
        Op::Less => (" < ", 1),
        Op::And => (" and ", 0),
        Op::Or => (" or ", 0),
        _ => (" <= ", 1),
    }
}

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
    pub(super) fn text(&self) -> String {
        let mut text = self.block(&self.sketch.parts, &self.spans());
        for rule in &self.rules {
            if let Demand::Total { term, limit } = &rule.demand {
                text += &format!("sum {} <= {}\n", self.show(term), self.show(limit));
            }
        }
        text
    }

    /// A term that the language cannot say comes out as text that does not parse, so its rule is refused.
    pub(super) fn show(&self, term: &Term) -> String {
        match term {
            Term::Number(value) => number(*value),
            Term::Slot(slot) => self.names[*slot].clone(),
            Term::Element { slot, depth } => format!("{}[{}]", self.names[*slot], index_name(*depth)),
            Term::Place(depth) => index_name(*depth),
            Term::Letter(letter) => quoted(&letter.to_string()),
            Term::Call(Function::At, parts) => {
                parts[1..].iter().fold(self.show(&parts[0]), |list, index| format!("{list}[{}]", self.show(index)))
            }
            Term::Binary(Op::Multiply, sides) if sides[0] == Term::Number(-1) => {
                format!("-{}", self.operand(&sides[1], 5))
            }
            Term::Binary(op @ (Op::Equal | Op::Unequal), sides)
                if let [Term::Call(Function::Tuple, ours), Term::Call(Function::Tuple, theirs)] = &**sides =>
            {
                let pairs: Vec<_> = ours
                    .iter()
                    .zip(theirs)
                    .map(|(a, b)| format!("{}{}{}", self.show(a), sign(*op).0, self.show(b)))
                    .collect();
                format!("({})", pairs.join(if *op == Op::Equal { " and " } else { " or " }))
            }
            Term::Binary(op, sides) => {
                let (sign, level) = sign(*op);
                format!(
                    "{}{sign}{}",
                    self.operand(&sides[0], level + u8::from(*op == Op::Power || level == 1)),
                    self.operand(&sides[1], level + 1)
                )
            }
            Term::Call(function, arguments) => {
                let name = format!("{function:?}").to_lowercase();
                let mut shown = arguments.iter().map(|argument| self.show(argument));
                let first = shown.next().unwrap_or_default();
                if arguments.len() == 1 {
                    format!("{name}({first})")
                } else {
                    shown.fold(first, |a, b| format!("{name}({a}, {b})"))
                }
            }
            Term::Decimal { .. } | Term::Symbol(_) | Term::Dots => "?".to_owned(),
        }
    }

    fn operand(&self, term: &Term, level: u8) -> String {
        let is_loose = matches!(term, Term::Binary(op, _) if sign(*op).1 < level)
            || matches!(term, Term::Number(..0) if level > 2);
        if is_loose { format!("({})", self.show(term)) } else { self.show(term) }
    }

    /// The lower and the upper bounds of a value. A side that has none is guessed.
    fn bounds(&self, slot: usize) -> [Vec<Term>; 2] {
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
        let has_low = self.is_stated(slot, &Demand::AtLeast(Term::Dots));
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

    fn is_sole_column(&self, slot: usize) -> bool {
        !self.is_array(slot) && self.sole_repeat(slot).is_some()
    }

    /// The repeat that holds nothing but this slot.
    pub(super) fn sole_repeat(&self, slot: usize) -> Option<usize> {
        let is_sole =
            |repeat: &usize| matches!(self.sites[*repeat].body, Some([SketchPart::Row(row)]) if row.len() == 1);
        self.sites[slot].scope.last().copied().filter(is_sole)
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
                if let Demand::Covers { last, times } = demand {
                    text += &format!(" contains 1..{}", self.show(last));
                    text.extend(times.map(|times| format!(" times {times}")));
                } else if let Demand::Holds { value, times } = demand {
                    text += &format!(" contains {value}");
                    text.extend(times.map(|times| format!(" times {times}")));
                }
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

//! Searches for the simplest layouts that read the samples, cheapest first, one line or repeat at a time.

use std::collections::BTreeMap;

use super::read::SketchReader;
use super::{Count, MAX_SLOTS, RowEntry, SampleLines, Sketch, SketchPart, SlotLabel};
use crate::infer::term::{Op, Term};

/// The search ends after about this many tokens have been looked at.
const MAX_WORK: usize = 3_000_000;
const MAX_STEPS: usize = 800;
const MAX_LAYOUTS: usize = 150;
/// Layouts that cost this much more than the simplest are not worth naming.
const MARGIN: u32 = 14;
const MAX_SCALARS: usize = 12;
const MAX_QUERY_KINDS: usize = 8;
const END_MARKS: [&str; 7] = ["0", "-1", "#", ".", "*", "END", "end"];

/// Costs of the forms, beside 1 for each value.
const ROW: u32 = 2;
const REPEAT: u32 = 1;
const TESTS: u32 = 2;
const CHOOSE: u32 = 2;
const CONSTANT_COUNT: u32 = 4;
const UNSTATED_COUNT: u32 = 10;

/// The start of a layout. If it has `tests`, the parts from that index on are the first round of a repeat.
#[derive(Clone, Default)]
struct Prefix {
    cost: u32,
    parts: Vec<SketchPart>,
    slots: usize,
    tests: Option<OpenRepeat>,
}

#[derive(Clone)]
struct OpenRepeat {
    start: usize,
    slot: usize,
    count: Count,
}

/// A count that earlier values give, with its value in each sample.
struct KnownCount {
    term: Term,
    cost: u32,
    values: Vec<usize>,
}

/// A line, and the sample that it is in.
type SampleLine<'a> = (usize, &'a [&'a str]);

#[derive(Clone, Default)]
struct RowOption {
    cost: u32,
    entries: Vec<RowEntry>,
}

/// Each layout with its cost.
pub fn layouts(samples: &[SampleLines]) -> Vec<(u32, Sketch)> {
    let size: usize = samples.iter().flatten().map(Vec::len).sum();
    let mut found: Vec<(u32, Sketch)> = Vec::new();
    let mut queue = BTreeMap::from([((0, 0), Prefix::default())]);
    let mut serial = 0;
    for _ in 0..MAX_STEPS.min(MAX_WORK / size.max(1)).max(50) {
        let Some((_, prefix)) = queue.pop_first().filter(|_| size > 0) else { break };
        if found.len() == MAX_LAYOUTS || found.first().is_some_and(|(best, _)| prefix.cost > best + MARGIN) {
            break;
        }
        found.extend(prefix.completed(samples).map(|sketch| (prefix.cost, sketch)));
        for longer in prefix.extensions(samples).into_iter().filter(|longer| longer.slots <= MAX_SLOTS) {
            serial += 1;
            queue.insert((longer.cost, serial), longer);
            if queue.len() > MAX_STEPS {
                queue.pop_last();
            }
        }
    }
    found
}

/// A last line such as `0 0` that all samples share.
fn end_mark(samples: &[SampleLines]) -> Option<SketchPart> {
    let last = samples.first()?.last()?;
    let is_shared = samples.iter().all(|lines| lines.len() > 1 && lines.last() == Some(last));
    let is_mark = is_shared && last.iter().all(|token| END_MARKS.contains(token));
    is_mark.then(|| SketchPart::Row(last.iter().map(|token| RowEntry::Word((*token).to_owned())).collect()))
}

impl Prefix {
    fn completed(&self, samples: &[SampleLines]) -> Option<Sketch> {
        let mut parts = self.parts.clone();
        if let Some(OpenRepeat { start, slot, count }) = self.tests.clone() {
            let (body, is_unstated) = (parts.split_off(start), count == Count::Unstated);
            if body.len() < if is_unstated { 1 } else { 2 } {
                return None;
            }
            parts.push(SketchPart::Repeat { slot, count, choose: false, body });
            parts.extend(end_mark(samples).filter(|_| is_unstated));
        }
        let reads = |lines: &SampleLines| {
            let mut reader = SketchReader::new(lines, &mut []);
            reader.parts(&parts).is_some() && reader.rest.is_empty()
        };
        samples.iter().all(reads).then(|| Sketch { parts, labels: vec![SlotLabel::default(); self.slots] })
    }

    fn with(&self, cost: u32, part: SketchPart) -> Prefix {
        let mut longer = self.clone();
        longer.cost += cost;
        longer.slots += Sketch { parts: vec![part.clone()], labels: Vec::new() }.sites().len();
        longer.parts.push(part);
        longer
    }

    fn extensions(&self, samples: &[SampleLines]) -> Vec<Prefix> {
        let mut readers: Vec<_> = samples.iter().map(|lines| SketchReader::new(lines, &mut [])).collect();
        if readers.iter_mut().any(|reader| reader.parts(&self.parts).is_none())
            || readers.iter().all(|reader| reader.rest.is_empty())
        {
            return Vec::new();
        }
        let counts = self.counts(&readers);
        let next: Vec<_> =
            readers.iter().map(|reader| reader.rest.first().map_or(&[][..], |line| line)).enumerate().collect();
        let rows = row_options(&next, &counts, self.slots).into_iter();
        let mut longer: Vec<_> = rows.map(|row| self.with(row.cost, SketchPart::Row(row.entries))).collect();

        let left = readers[0].rest.len();
        let is_constant = left >= 3 && self.tests.is_none() && readers.iter().all(|reader| reader.rest.len() == left);
        let constant = KnownCount {
            term: Term::Number(left as i128),
            cost: CONSTANT_COUNT + 1,
            values: vec![left; readers.len()],
        };
        for count in counts.iter().chain(is_constant.then_some(&constant)) {
            if readers.iter().zip(&count.values).any(|(reader, rounds)| reader.rest.len() < *rounds) {
                continue;
            }
            let taken = readers.iter().zip(&count.values).enumerate();
            let lines: Vec<_> = taken
                .flat_map(|(sample, (reader, rounds))| {
                    reader.rest[..*rounds].iter().map(move |line| (sample, &line[..]))
                })
                .collect();
            let (slot, stated) = (self.slots, Count::Stated(count.term.clone()));
            let mut push = |cost, choose, body| {
                longer.push(self.with(
                    REPEAT + count.cost + cost,
                    SketchPart::Repeat { slot, count: stated.clone(), choose, body },
                ));
            };
            for row in row_options(&lines, &counts, slot + 1) {
                push(row.cost, false, vec![SketchPart::Row(row.entries)]);
            }
            if let Some((cost, body)) = queries(&lines, &counts, slot + 1) {
                push(cost, true, body);
            }
            if self.tests.is_none() && matches!(count.term, Term::Slot(_)) {
                longer.push(self.with_tests(TESTS + count.cost, stated));
            }
        }
        if self.tests.is_none() && self.parts.len() <= 1 {
            let cost = if end_mark(samples).is_some() { CONSTANT_COUNT } else { UNSTATED_COUNT + 2 };
            longer.push(self.with_tests(cost, Count::Unstated));
        }
        longer
    }

    fn with_tests(&self, cost: u32, count: Count) -> Prefix {
        let tests = Some(OpenRepeat { start: self.parts.len(), slot: self.slots, count });
        Prefix { cost: self.cost + cost, parts: self.parts.clone(), slots: self.slots + 1, tests }
    }

    fn counts(&self, readers: &[SketchReader]) -> Vec<KnownCount> {
        let sketch = Sketch { parts: self.parts.clone(), labels: Vec::new() };
        let sites = sketch.sites();
        let is_used =
            |slot| sites.iter().any(|site| matches!(site.count, Some(Count::Stated(term)) if term.uses(slot)));
        let counts_tests =
            |slot| self.tests.as_ref().is_some_and(|tests| tests.count == Count::Stated(Term::Slot(slot)));
        let rows = self.parts.iter().filter_map(|part| if let SketchPart::Row(row) = part { Some(row) } else { None });
        let scalars = rows.flatten().filter_map(|entry| match entry {
            RowEntry::Value { slot, length: None } if !counts_tests(*slot) => Some(*slot),
            _ => None,
        });
        let mut terms = Vec::new();
        for slot in scalars.take(MAX_SCALARS) {
            let (value, used) = (Term::Slot(slot), u32::from(is_used(slot)));
            terms.extend([
                (value.clone(), used),
                (value.clone().plus(-1), 2),
                (value.clone().plus(1), 4),
                (Term::binary(Op::Multiply, Term::Number(2), value.clone()), 4),
                (Term::binary(Op::Multiply, Term::Number(3), value.clone()), 6),
                (Term::binary(Op::Power, Term::Number(2), value.clone()), 6),
                (Term::binary(Op::Multiply, value.clone(), value.clone()), 6),
            ]);
            if slot > 0 {
                terms.extend(
                    [Op::Add, Op::Multiply].map(|op| (Term::binary(op, Term::Slot(slot - 1), value.clone()), 6)),
                );
            }
        }
        let known = terms.into_iter().filter_map(|(term, cost)| {
            let values: Vec<_> = readers.iter().map(|reader| reader.eval(&term)).collect::<Option<_>>()?;
            // Anything can be read as a list of one.
            let most = *values.iter().max().filter(|most| **most > 0)?;
            Some(KnownCount { term, cost: cost + if most == 1 { 2 } else { 0 }, values })
        });
        known.collect()
    }
}

/// The rows that read all of `lines`: some single values, and then perhaps an array.
fn row_options(lines: &[SampleLine], counts: &[KnownCount], slot: usize) -> Vec<RowOption> {
    let Some(shortest) = lines.iter().map(|(_, tokens)| tokens.len()).min() else { return Vec::new() };
    let row = |scalars: usize, array: Option<(Count, u32)>| {
        let singles = (0..scalars).map(|at| RowEntry::Value { slot: slot + at, length: None });
        let cost = ROW + scalars.min(3 + scalars / 3) as u32 + array.as_ref().map_or(0, |(_, cost)| 1 + cost);
        let array = array.map(|(count, _)| RowEntry::Value { slot: slot + scalars, length: Some(count) });
        RowOption { cost, entries: singles.chain(array).collect() }
    };
    let mut options = Vec::new();
    let is_even = lines.iter().all(|(_, tokens)| tokens.len() == shortest);
    if is_even && (1..=MAX_SCALARS).contains(&shortest) {
        options.push(row(shortest, None));
    }
    if is_even && shortest >= 3 {
        options.push(row(0, Some((Count::Stated(Term::Number(shortest as i128)), CONSTANT_COUNT))));
    }
    for scalars in 0..=shortest.min(3) {
        // Values and an array on one line are rare, and fit by chance.
        let rarity = if scalars == 0 { 0 } else { 3 };
        for count in counts {
            let fits = |(sample, tokens): &SampleLine| {
                tokens.len() - scalars == count.values[*sample] || scalars + count.values[*sample] == 0
            };
            if lines.iter().all(fits) {
                options.push(row(scalars, Some((Count::Stated(count.term.clone()), count.cost + rarity))));
            }
        }
        for (at, factor) in (0..scalars).flat_map(|at| [(at, 1), (at, 2)]) {
            if lines.iter().all(|(_, tokens)| {
                tokens[at].parse::<u32>().is_ok_and(|count| count as usize * factor == tokens.len() - scalars)
            }) {
                let length = if factor == 1 {
                    Term::Slot(slot + at)
                } else {
                    Term::binary(Op::Multiply, Term::Number(2), Term::Slot(slot + at))
                };
                options.push(row(scalars, Some((Count::Stated(length), rarity * factor as u32))));
            }
        }
    }
    if !is_even && shortest > 0 {
        options.push(row(0, Some((Count::Unstated, UNSTATED_COUNT))));
    }
    options
}

/// One row for each first word, if the lines differ in length or the words are commands.
fn queries(lines: &[SampleLine], counts: &[KnownCount], mut slot: usize) -> Option<(u32, Vec<SketchPart>)> {
    let mut kinds: BTreeMap<&str, Vec<SampleLine>> = BTreeMap::new();
    for (sample, tokens) in lines {
        kinds.entry(tokens[0]).or_default().push((*sample, &tokens[1..]));
    }
    let is_keyword =
        |word: &&str| word.parse::<i64>().map_or(true, |kind| (0..=MAX_QUERY_KINDS as i64).contains(&kind));
    let is_even = lines.iter().all(|(_, tokens)| tokens.len() == lines[0].1.len());
    if is_even || !(2..=MAX_QUERY_KINDS).contains(&kinds.len()) || !kinds.keys().all(is_keyword) {
        return None;
    }
    let (mut cost, mut body) = (CHOOSE + ROW, Vec::new());
    for (word, rests) in kinds {
        let row = if rests.iter().all(|(_, tokens)| tokens.is_empty()) {
            RowOption { cost: ROW, entries: Vec::new() }
        } else {
            row_options(&rests, counts, slot).into_iter().min_by_key(|row| row.cost)?
        };
        (cost, slot) = (
            cost + (row.cost - ROW).div_ceil(2).max(1) + (row.cost / UNSTATED_COUNT) * UNSTATED_COUNT,
            slot + row.entries.len(),
        );
        body.push(SketchPart::Row([RowEntry::Word(word.to_owned())].into_iter().chain(row.entries).collect()));
    }
    Some((cost, body))
}

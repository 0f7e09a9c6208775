//! Searches for the simplest layouts that read the samples, cheapest first, one line or repeat at a time.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::read::SketchReader;
use super::{Count, MAX_SLOTS, RowEntry, SampleLines, Sketch, SketchPart, SlotLabel, sites};
use crate::infer::term::{Op, Term};

/// The search ends after about this many tokens have been looked at.
const MAX_WORK: usize = 3_000_000;
const MAX_STEPS: usize = 400;
const MAX_LAYOUTS: usize = 100;
/// Of the prefixes that end at one place in the samples, only this many of the cheapest go on.
const MAX_RIVALS: usize = 12;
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
/// For a form that only one sample or one value speaks for, since that fits by chance.
const UNCONFIRMED: u32 = 4;
/// Lines of any length, repeated, read almost everything.
const RAGGED: u32 = 16;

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

/// What makes a prefix longer.
enum Step {
    Part(SketchPart),
    OpenTests(Count),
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
    let mut queue = BTreeMap::new();
    let mut rivals: BTreeMap<_, usize> = BTreeMap::new();
    let (mut serial, mut steps_left) = (0, MAX_STEPS.min(MAX_WORK / size.max(1)).max(50));
    let mut next = (size > 0).then(Prefix::default);
    while let Some(prefix) = next.map(Rc::new) {
        found.extend(prefix.completed(samples).map(|sketch| (prefix.cost, sketch)));
        let most = found.first().map_or(u32::MAX, |(best, _)| best + MARGIN);
        if let Some(readers) = prefix.readers(samples) {
            let lines_left: usize = readers.iter().map(|reader| reader.rest.len()).sum();
            let tests = prefix.tests.as_ref().map(|tests| (tests.start, tests.count == Count::Unstated));
            let earlier = rivals.entry((lines_left, tests)).or_default();
            *earlier += 1;
            if *earlier <= MAX_RIVALS && steps_left > 0 {
                steps_left -= 1;
                for (cost, step) in prefix.steps(samples, &readers, most - prefix.cost) {
                    serial += 1;
                    queue.insert((prefix.cost + cost, serial), (Rc::clone(&prefix), step));
                }
            }
        }
        while queue.len() > 4 * MAX_STEPS {
            queue.pop_last();
        }
        let cheapest = queue.pop_first().filter(|((cost, _), _)| *cost <= most && found.len() < MAX_LAYOUTS);
        next = cheapest.map(|((cost, _), (prefix, step))| prefix.with(cost, step));
    }
    found
}

/// A last line such as `0 0` that all samples share.
fn end_mark(samples: &[SampleLines]) -> Option<SketchPart> {
    let last = samples.first()?.last()?;
    let is_shared = samples
        .iter()
        .all(|lines| lines.len() > 1 && lines.iter().position(|line| line == last) == Some(lines.len() - 1));
    let is_mark = is_shared && last.iter().all(|token| END_MARKS.contains(token));
    is_mark.then(|| SketchPart::Row(last.iter().map(|token| RowEntry::Word((*token).to_owned())).collect()))
}

impl Prefix {
    fn completed(&self, samples: &[SampleLines]) -> Option<Sketch> {
        if self.slots > MAX_SLOTS {
            return None;
        }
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

    fn with(&self, cost: u32, step: Step) -> Prefix {
        let mut longer = Prefix { cost, ..self.clone() };
        match step {
            Step::Part(part) => {
                longer.slots += sites(std::slice::from_ref(&part)).len();
                longer.parts.push(part);
            }
            Step::OpenTests(count) => {
                longer.tests = Some(OpenRepeat { start: self.parts.len(), slot: self.slots, count });
                longer.slots += 1;
            }
        }
        longer
    }

    /// A reader for each sample, at the end of the prefix. `None` if nothing more can follow.
    fn readers<'a, 'text>(&self, samples: &'a [SampleLines<'text>]) -> Option<Vec<SketchReader<'a, 'text>>> {
        if self.slots >= MAX_SLOTS {
            return None;
        }
        let mut readers: Vec<_> = samples.iter().map(|lines| SketchReader::new(lines, &mut [])).collect();
        for reader in &mut readers {
            reader.parts(&self.parts)?;
            if let Some(OpenRepeat { start, count: Count::Stated(tests), .. }) = &self.tests {
                let rows = self.parts[*start..].iter().filter_map(SketchPart::row).count();
                let later_lines = reader.eval(tests)?.saturating_sub(1).saturating_mul(rows);
                if later_lines > reader.rest.len() {
                    return None;
                }
            }
        }
        readers.iter().any(|reader| !reader.rest.is_empty()).then_some(readers)
    }

    /// Each with its cost. Counts that cost too much for `room` are not tried.
    fn steps(&self, samples: &[SampleLines], readers: &[SketchReader], room: u32) -> Vec<(u32, Step)> {
        let mut counts = self.counts(readers);
        counts.retain(|count| ROW + count.cost < room);
        let next: Vec<_> =
            readers.iter().map(|reader| reader.rest.first().map_or(&[][..], |line| line)).enumerate().collect();
        let rows = row_options(&next, &counts, self.slots).into_iter();
        let mut steps: Vec<_> = rows.map(|row| (row.cost, Step::Part(SketchPart::Row(row.entries)))).collect();

        for count in counts.iter().chain(&self.constant_count(readers)) {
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
                let repeat = SketchPart::Repeat { slot, count: stated.clone(), choose, body };
                steps.push((REPEAT + count.cost + cost, Step::Part(repeat)));
            };
            for row in row_options(&lines, &counts, slot + 1) {
                push(row.cost + if row.is_ragged() { RAGGED } else { 0 }, false, vec![SketchPart::Row(row.entries)]);
            }
            if !count.term.is_constant()
                && let Some((cost, body)) = queries(&lines, slot + 1)
            {
                push(cost, true, body);
            }
            if self.tests.is_none() && matches!(count.term, Term::Slot(_)) {
                steps.push((TESTS + count.cost, Step::OpenTests(stated)));
            }
        }
        if self.tests.is_none() && self.parts.len() <= 1 {
            let cost = if end_mark(samples).is_some() { CONSTANT_COUNT } else { UNSTATED_COUNT + RAGGED / 2 };
            steps.push((cost, Step::OpenTests(Count::Unstated)));
        }
        steps
    }

    /// The number of lines ahead that are alike, if all samples agree on it.
    fn constant_count(&self, readers: &[SketchReader]) -> Option<KnownCount> {
        let alike =
            |reader: &SketchReader| reader.rest.chunk_by(|a, b| a.len() == b.len()).next().map_or(0, <[_]>::len);
        let rounds = alike(&readers[0]);
        let is_confirmed = readers.len() > 1 && self.tests.is_none();
        (rounds >= 3 && readers.iter().all(|reader| alike(reader) == rounds)).then(|| KnownCount {
            term: Term::Number(rounds as i128),
            cost: CONSTANT_COUNT + 1 + if is_confirmed { 0 } else { UNCONFIRMED },
            values: vec![rounds; readers.len()],
        })
    }

    fn counts(&self, readers: &[SketchReader]) -> Vec<KnownCount> {
        let sites = sites(&self.parts);
        let is_used = |slot| sites.iter().any(|site| site.is_counted_by(slot));
        let counts_tests =
            |slot| self.tests.as_ref().is_some_and(|tests| tests.count == Count::Stated(Term::Slot(slot)));
        let rows = self.parts.iter().filter_map(SketchPart::row);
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
                (Term::binary(Op::Multiply, Term::Number(4), value.clone()), 6),
                (Term::binary(Op::Power, Term::Number(2), value.clone()), 6),
                (Term::binary(Op::Multiply, value.clone(), value.clone()), 6),
                (Term::binary(Op::Multiply, Term::Number(2), value.clone()).plus(1), 8),
                (Term::binary(Op::Divide, value.clone(), Term::Number(2)), 8),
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

impl RowOption {
    fn is_ragged(&self) -> bool {
        matches!(self.entries[..], [RowEntry::Value { length: Some(Count::Unstated), .. }])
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
                // Short lines of one length, one after another, are likelier to be records than rows of a matrix.
                let is_record = is_even && shortest <= 5 && lines.windows(2).any(|pair| pair[0].0 == pair[1].0);
                let doubt = if is_record && !matches!(count.term, Term::Slot(_)) { UNCONFIRMED } else { 0 };
                options.push(row(scalars, Some((Count::Stated(count.term.clone()), count.cost + rarity + doubt))));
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

/// One row for each first word.
fn queries(lines: &[SampleLine], mut slot: usize) -> Option<(u32, Vec<SketchPart>)> {
    let mut kinds: BTreeMap<&str, Vec<SampleLine>> = BTreeMap::new();
    for (sample, tokens) in lines {
        kinds.entry(tokens[0]).or_default().push((*sample, &tokens[1..]));
    }
    let is_number = |word: &&str| word.parse().is_ok_and(|kind: usize| kind <= MAX_QUERY_KINDS);
    let is_command = |word: &&str| word.starts_with(char::is_alphabetic) || word.len() == 1 && !is_number(word);
    let is_even = lines.iter().all(|(_, tokens)| tokens.len() == lines[0].1.len());
    let are_keywords = kinds.keys().all(is_number) || kinds.keys().all(is_command);
    if !(2..=MAX_QUERY_KINDS).contains(&kinds.len()) || !are_keywords {
        return None;
    }
    let is_doubtful = is_even || kinds.len() > 2 && lines.len() < 2 * kinds.len();
    let (mut cost, mut body) = (CHOOSE + ROW + if is_doubtful { UNCONFIRMED } else { 0 }, Vec::new());
    for (word, rests) in kinds {
        let row = if rests.iter().all(|(_, tokens)| tokens.is_empty()) {
            RowOption { cost: ROW, entries: Vec::new() }
        } else {
            row_options(&rests, &[], slot).into_iter().filter(|row| !row.is_ragged()).min_by_key(|row| row.cost)?
        };
        (cost, slot) = (cost + (row.cost - ROW).div_ceil(2).max(1), slot + row.entries.len());
        body.push(SketchPart::Row([RowEntry::Word(word.to_owned())].into_iter().chain(row.entries).collect()));
    }
    Some((cost, body))
}

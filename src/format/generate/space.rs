//! Every input of a description that has few.
//!
//! The sizes of an input are its outline, and outlines are listed. Within one, the other values are
//! the digits of a number, each in a base that is at least the count of its choices.

use crate::format::error::{FormatError, Position, Result};
use crate::format::expr::{Expr, ValueSpan, saturate};
use crate::format::layout::{InputBuilder, Walker};
use crate::format::model::{Action, FieldId, FieldKind, Format, ListId};

/// Listing outlines gives up after this many values and elements.
const MAX_STEPS: usize = 300_000;

/// Numbered slots, the shortest inputs first. Each valid input is in exactly one slot; a slot is
/// empty where its values break a rule, such as a condition, an order or the shape of a graph.
#[derive(Clone, Debug)]
pub struct Enumeration<'a> {
    format: &'a Format,
    outlines: Vec<Outline>,
    /// For each outline, the slot after its last.
    ends: Vec<u64>,
}

#[derive(Clone, Debug)]
struct Outline {
    sizes: Vec<SizeChoice>,
    steps: usize,
    slots: u64,
}

#[derive(Clone, Copy, Debug)]
struct SizeChoice {
    value: i64,
    greatest: i64,
}

impl Format {
    /// All inputs within the wanted ranges, unless they need more than `most` slots or have many
    /// thousands of combinations of sizes.
    pub fn space(&self, most: u64) -> Option<Enumeration<'_>> {
        let (mut outlines, mut sizes, mut steps, mut total) = (Vec::new(), Vec::new(), 0, 0u64);
        loop {
            let mut walker = SpaceWalker::new(self, sizes, None, MAX_STEPS - steps);
            let is_possible = walker.node(&self.root).is_ok();
            steps += walker.steps + 1;
            if is_possible {
                total = total.checked_add(walker.slots).filter(|&total| total <= most && total < u64::MAX)?;
                outlines.push(Outline { sizes: walker.sizes.clone(), steps: walker.steps, slots: walker.slots });
            }
            if steps >= MAX_STEPS {
                return None;
            }
            sizes = walker.sizes;
            let Some(last) = sizes.iter().rposition(|size| size.value < size.greatest) else { break };
            sizes.truncate(last + 1);
            sizes[last].value += 1;
        }
        outlines.sort_by_key(|outline| outline.steps);
        let mut end = 0;
        let ends = outlines.iter().map(|outline| {
            end += outline.slots;
            end
        });
        Some(Enumeration { format: self, ends: ends.collect(), outlines })
    }
}

impl Enumeration<'_> {
    /// The number of slots: the number of inputs if none is empty, and never less.
    pub fn slots(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The input in a slot, unless the slot is empty or past the last.
    pub fn input(&self, slot: u64) -> Option<Vec<u8>> {
        let place = self.ends.partition_point(|&end| end <= slot);
        let outline = self.outlines.get(place)?;
        let digits = slot - (self.ends[place] - outline.slots);
        let mut walker = SpaceWalker::new(self.format, outline.sizes.clone(), Some(digits), usize::MAX);
        walker.node(&self.format.root).ok()?;
        self.format.validate(&walker.input.bytes).is_ok().then_some(walker.input.bytes)
    }
}

struct SpaceWalker<'a> {
    input: InputBuilder<'a>,
    /// The sizes to take, in reading order. Any further one starts at its least.
    sizes: Vec<SizeChoice>,
    sizes_taken: usize,
    /// What is left of the slot's number, or `None` if slots are only being counted.
    digits: Option<u64>,
    slots: u64,
    /// For each field, where its latest value lies whatever the digits are.
    spans: Vec<ValueSpan>,
    /// The earlier elements of the distinct array that is being written.
    distinct_before: usize,
    steps: usize,
    most_steps: usize,
}

impl<'a> SpaceWalker<'a> {
    fn new(format: &'a Format, sizes: Vec<SizeChoice>, digits: Option<u64>, most_steps: usize) -> Self {
        let (input, spans) = (InputBuilder::new(format, false), vec![(0, 0); format.fields.len()]);
        SpaceWalker { input, sizes, sizes_taken: 0, digits, slots: 1, spans, distinct_before: 0, steps: 0, most_steps }
    }

    fn wanted_range(&self, id: FieldId) -> Result<(i64, i64)> {
        let field = &self.input.format.fields[id];
        let (low, high) = self.input.range(field)?;
        let (low, high) = (low.max(field.wanted.0), high.min(field.wanted.1));
        if low <= high { Ok((low, high)) } else { Err(no_input()) }
    }

    fn take_size(&mut self, id: FieldId) -> Result<()> {
        let (mut value, greatest) = self.wanted_range(id)?;
        if value < greatest {
            if self.sizes_taken == self.sizes.len() {
                self.sizes.push(SizeChoice { value, greatest });
            }
            value = self.sizes[self.sizes_taken].value;
            self.sizes_taken += 1;
        }
        self.input.latest[id] = value;
        // A rule that reads other values has to wait for the finished input.
        let format = self.input.format;
        let sums = format.fields[id].sums.iter().flat_map(|&sum| [&format.sums[sum].term, &format.sums[sum].limit]);
        let is_known =
            |rule: &Expr| !rule.reads_let() && rule.variables().iter().all(|&other| format.fields[other].is_size);
        if sums.chain(&format.fields[id].condition).all(is_known) { self.input.admit(id, value) } else { Ok(()) }
    }

    fn take_digit(&mut self, id: FieldId) -> Result<()> {
        let field = &self.input.format.fields[id];
        let low = saturate(self.span(&field.low).0).max(field.wanted.0);
        let high = saturate(self.span(&field.high).1).min(field.wanted.1);
        self.spans[id] = (low.into(), high.into());
        let choices = i128::from(high) - i128::from(low) + 1 - self.distinct_before as i128;
        if choices < 1 {
            return Err(no_input());
        }
        let base = u64::try_from(choices).unwrap_or(u64::MAX);
        self.slots = self.slots.saturating_mul(base);
        let Some(digits) = self.digits else { return Ok(()) };
        self.digits = Some(digits / base);
        let (low, high) = self.wanted_range(id)?;
        let mut value = i128::from(low) + i128::from(digits % base);
        let mut taken = self.input.tree.last(id, self.distinct_before).to_vec();
        taken.sort_unstable();
        for taken in taken {
            value += i128::from(i128::from(taken) <= value);
        }
        self.input.latest[id] = i64::try_from(value).ok().filter(|&value| value <= high).ok_or_else(no_input)?;
        Ok(())
    }

    fn span(&self, expr: &Expr) -> ValueSpan {
        let fields = &self.input.format.fields;
        match expr {
            &Expr::Constant(value) => (value, value),
            &Expr::Variable(id) if fields[id].is_size || fields[id].kind == FieldKind::Index => {
                (self.input.latest[id].into(), self.input.latest[id].into())
            }
            &Expr::Variable(id) => self.spans[id],
            Expr::Binary(op, operands) => op.span(self.span(&operands[0]), self.span(&operands[1])),
            _ => (i128::MIN, i128::MAX),
        }
    }

    fn step(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps < self.most_steps { Ok(()) } else { Err(no_input()) }
    }
}

impl<'a> Walker<'a> for SpaceWalker<'a> {
    fn input(&mut self) -> &mut InputBuilder<'a> {
        &mut self.input
    }

    fn value(&mut self, id: FieldId) -> Result<()> {
        self.step()?;
        let is_size = self.input.format.fields[id].is_size;
        if is_size { self.take_size(id) } else { self.take_digit(id) }?;
        if is_size || self.digits.is_some() {
            self.input.write(id);
        }
        Ok(())
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        let acted = self.input.act(action);
        if self.digits.is_some() { acted } else { Ok(()) }
    }

    /// Its shapes are checked with the finished input.
    fn shaped_list(&mut self, id: ListId) -> Result<()> {
        self.list(id)
    }

    fn list(&mut self, id: ListId) -> Result<()> {
        let list = &self.input.format.lists[id];
        self.input.open(list)?;
        self.take_size(list.length)?;
        let is_distinct = list.distinct && list.sole_field().is_some_and(|id| self.input.format.fields[id].is_ordered);
        let start = self.input.bytes.len();
        for done in 0..self.input.latest[list.length] {
            self.step()?;
            self.distinct_before = if is_distinct { done as usize } else { 0 };
            self.element(list, done)?;
        }
        self.distinct_before = 0;
        // While slots are counted, a list lacks the values that its rules ask for.
        self.input.close(list, start).or_else(|error| if self.digits.is_some() { Err(error) } else { Ok(()) })
    }
}

/// Ends a walk. Nobody reads it.
fn no_input() -> FormatError {
    Position::default().error("")
}

//! Rules about all the values of a list at once.
//!
//! A walk that makes inputs writes such a list as it likes. If that breaks a shape, the values are
//! mended and become a plan, and the list is written again with each value taken from the plan. So
//! every source of values meets every shape, at any size, and an edit is mended where it has to be.

mod brackets;
mod check;
mod counts;
mod edges;
mod mend;
mod order;
mod pattern;
mod rows;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

pub(super) use brackets::Brackets;
pub(super) use counts::Occurrences;
pub(super) use edges::EdgeRules;
pub(super) use pattern::Automaton;

use super::error::Result;
use super::expr::Expr;
use super::layout::{InputBuilder, Walker};
use super::model::{FieldId, List, ListId};
use super::syntax::ElementOrder;

/// Mending one shape may break another, or a rule on single values.
const MAX_ROUNDS: usize = 8;

/// Most name the field whose values they are about.
#[derive(Clone, Debug)]
pub(super) enum Shape {
    Counts(FieldId, Vec<Occurrences>),
    /// The least and greatest sum.
    Total(FieldId, [Expr; 2]),
    Order(FieldId, ElementOrder),
    /// The fields of the letters and of the lengths.
    DistinctStrings(FieldId, FieldId),
    DistinctRows(Vec<FieldId>),
    /// A palindrome, or a symmetric matrix.
    Mirrored(FieldId),
    Balanced(FieldId, Brackets),
    Matches(FieldId, Automaton),
    /// Any other condition, with its text.
    Holds(FieldId, Expr, String),
    Edges(EdgeRules),
}

impl Shape {
    /// Shapes that move many values are mended before those that move few.
    pub fn stage(&self) -> u8 {
        match self {
            Shape::Counts(..) | Shape::Total(..) => 0,
            Shape::Holds(..) => 2,
            _ => 1,
        }
    }
}

/// Where the values of one occurrence of a list begin in the columns of its length and its fields.
pub(super) struct ColumnStarts {
    first: FieldId,
    rows: Vec<usize>,
}

impl ColumnStarts {
    pub fn new(input: &InputBuilder, list: &List) -> Self {
        ColumnStarts {
            first: list.length,
            rows: input.tree.columns[list.length..list.inner.end].iter().map(Vec::len).collect(),
        }
    }

    fn of(&self, field: FieldId) -> usize {
        self.rows[field - self.first]
    }
}

/// The values that a field is to have, from a row of its column on.
#[derive(Clone, Default)]
struct ColumnPlan {
    start: usize,
    values: Vec<i64>,
}

pub(super) struct Mending {
    /// Without it, mending takes the simplest values, and changes the last ones first.
    random: Option<Xoshiro256PlusPlus>,
    plans: Vec<ColumnPlan>,
    /// Long searches that found no value. Few are allowed, so that a hopeless rule fails quickly.
    pub vain_searches: usize,
}

impl Mending {
    /// 0 if there is no chance.
    fn below(&mut self, count: usize) -> usize {
        self.random.as_mut().map_or(0, |random| (random.next_u64() % count as u64) as usize)
    }

    /// The places of a list, in the order in which to change them.
    fn places(&mut self, count: usize) -> Vec<usize> {
        let mut places = Vec::from_iter((0..count).rev());
        for at in 0..count {
            places.swap(at, at + self.below(count - at));
        }
        places
    }
}

impl InputBuilder<'_> {
    /// Turns mending on: by chance if there is a `seed`, and else toward the simplest values.
    pub fn start_mending(&mut self, seed: Option<u64>) {
        if self.format.fields.iter().any(|field| field.is_shaped || field.condition.is_some()) {
            let plans = vec![ColumnPlan::default(); self.format.fields.len()];
            let random = seed.map(Xoshiro256PlusPlus::seed_from_u64);
            self.mending = Some(Box::new(Mending { random, plans, vain_searches: 0 }));
        }
    }

    /// Replaces the value on trial by the planned one, unless its range has moved away from that.
    pub fn follow_plan(&mut self, id: FieldId) {
        let Some(plan) = self.mending.as_ref().map(|mending| &mending.plans[id]) else { return };
        if let Some(&value) = plan.values.get(self.tree.columns[id].len().wrapping_sub(plan.start))
            && self.range(&self.format.fields[id]).is_ok_and(|(low, high)| (low..=high).contains(&value))
        {
            self.latest[id] = value;
        }
    }

    /// Exchanges the plans for the fields of `list`.
    fn swap_plans(&mut self, list: &List, plans: &mut [ColumnPlan]) {
        if let Some(mending) = &mut self.mending {
            mending.plans[list.length..list.inner.end].swap_with_slice(plans);
        }
    }
}

pub(super) fn write_shaped<'a>(walker: &mut (impl Walker<'a> + ?Sized), id: ListId) -> Result<()> {
    let list = &walker.input().format.lists[id];
    let (point, starts) = (walker.input().checkpoint(), ColumnStarts::new(walker.input(), list));
    walker.list(id)?;
    let mut rounds = 0;
    loop {
        let input = walker.input();
        let mut broken = input.broken_shape(list, &starts);
        if rounds > 0 && list.graph.is_some() {
            broken = broken.or_else(|| input.broken_relation(list, &[]));
        }
        let Some((_, message)) = broken else { return Ok(()) };
        let error = input.format.fields[list.length].at.error(message);
        if input.mending.is_none() || rounds == MAX_ROUNDS {
            return Err(error);
        }
        // Mending may change the length of a string, so the columns cannot be rewound value by value.
        let is_mended = input.mend(list, &starts).is_some();
        let plan = |field| ColumnPlan {
            start: starts.of(field),
            values: input.tree.columns[field].split_off(starts.of(field)),
        };
        let mut plans = Vec::from_iter((list.length..list.inner.end).map(plan));
        input.tree.order.truncate(point.values);
        input.rewind(point);
        if !is_mended {
            return Err(error);
        }
        input.swap_plans(list, &mut plans);
        let written = walker.list(id);
        walker.input().swap_plans(list, &mut plans);
        written?;
        rounds += 1;
    }
}

//! The rules that a slot can have.

use crate::infer::term::{Function, Op, Term};

#[derive(Clone, Debug, PartialEq)]
pub enum Demand {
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
    pub fn is_like(&self, other: &Demand) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub fn relation(left: Term, op: Op, right: Term) -> Demand {
        Demand::Where(Term::relation(left, op, right))
    }

    pub fn unequal(one: usize, other: usize) -> Demand {
        Demand::relation(Term::Slot(one), Op::Unequal, Term::Slot(other))
    }

    pub fn prime(slot: usize) -> Demand {
        Demand::Where(Term::Call(Function::Prime, vec![Term::Slot(slot)]))
    }
}

//! A description as plain data. Its `Display` is the canonical text, which parses back to an equal tree.
//!
//! Names are only text here: [`Format::parse`](super::Format::parse) finds what they refer to.

mod expression;
mod lex;
mod parse;
mod print;

use std::collections::BTreeSet;

pub use super::error::Position;
pub use super::expr::{Aggregate, Op};
pub(super) use parse::narrowing;

/// An expression over names. Parsing folds constants, so `2*10^5` is one constant.
pub type Formula = super::expr::Expr<Lexeme>;

/// Parse one with [`str::parse`].
#[derive(Clone, Debug, PartialEq)]
pub struct Description(pub Vec<Statement>);

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Line(Vec<LineItem>),
    Repeat(Repeat),
    Edges(EdgeList),
    Sum { at: Position, term: Formula, limit: Formula },
    Let(Lexeme, Formula),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repeat {
    pub at: Position,
    pub rounds: Extent,
    pub order: ElementOrder,
    /// No two rounds are equal in all of these columns.
    pub distinct_columns: Vec<Lexeme>,
    /// Each round is one line of the body, not all of it.
    pub choose: bool,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EdgeList {
    pub at: Position,
    pub vertices: Formula,
    /// `None` for a tree.
    pub edges: Option<Formula>,
    pub options: BTreeSet<GraphOption>,
    pub max_degree: Option<Formula>,
    pub from_zero: bool,
    pub line: Vec<LineItem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GraphOption {
    Simple,
    Loopless,
    Connected,
    Directed,
    Dag,
}

/// In the order of `GraphOption`.
const GRAPH_OPTIONS: [(&str, GraphOption); 5] = [
    ("simple", GraphOption::Simple),
    ("loopless", GraphOption::Loopless),
    ("connected", GraphOption::Connected),
    ("directed", GraphOption::Directed),
    ("dag", GraphOption::Dag),
];

#[derive(Clone, Debug, PartialEq)]
pub enum LineItem {
    /// One fixed word.
    Literal(Lexeme),
    /// An end of an edge.
    Vertex(Lexeme),
    Declaration(Box<Declaration>),
    /// A `where` that is not part of a declaration.
    Condition(Position, Formula),
    /// A new value for a name that `let` declared.
    Update(Lexeme, Formula),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: Lexeme,
    /// One for an array, and two for a matrix.
    pub extents: Vec<Extent>,
    pub domain: Domain,
    pub order: ElementOrder,
    pub contains: Vec<Containment>,
    /// A palindrome, or a symmetric matrix or grid.
    pub mirrored: bool,
    pub condition: Option<Formula>,
}

impl Declaration {
    /// One with no options.
    pub fn new(name: Lexeme, extents: Vec<Extent>, domain: Domain) -> Declaration {
        let order = ElementOrder::default();
        Declaration { name, extents, domain, order, contains: Vec::new(), mirrored: false, condition: None }
    }

    /// A matrix or a grid.
    pub fn has_rows(&self) -> bool {
        match &self.domain {
            Domain::Letters(letters) => letters.rows.is_some(),
            _ => self.extents.len() == 2,
        }
    }
}

/// Each of the `values` occurs this many `times`, or else at least once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Containment {
    pub values: Interval,
    pub times: Option<Interval>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    Numbers(Interval),
    Words(Vec<String>),
    Letters(Box<Letters>),
}

/// A string, or a grid if it has rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Letters {
    pub rows: Option<Interval>,
    pub length: Interval,
    /// The names after `as`.
    pub row_index: Option<Lexeme>,
    pub index: Option<Lexeme>,
    pub alphabet: Lexeme,
    /// Of the characters in the string, or in each row.
    pub order: ElementOrder,
    pub once: Option<String>,
    pub contains: Option<String>,
    pub matches: Option<Lexeme>,
    pub balanced: Option<Lexeme>,
}

/// The length of an array or a repeat, and the name after `as`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extent {
    pub length: Interval,
    pub index: Option<Lexeme>,
}

/// `low..high`, or just `low`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interval {
    pub at: Position,
    pub low: Formula,
    pub high: Option<Formula>,
    /// A constant bound is scaled by `10^decimals`. Any other bound is a whole number.
    pub decimals: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ElementOrder {
    pub distinct: bool,
    pub sorted: bool,
}

/// A name, or the text between quotes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lexeme {
    pub at: Position,
    pub text: String,
}

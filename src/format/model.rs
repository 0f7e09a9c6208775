//! A resolved description.
//!
//! Every leaf of an input is an integer in a range: a word or a letter is its place in a list of
//! choices, and a decimal is scaled. Arrays, strings, grids, repeats and edges are all `List`s.

use std::ops::Range;
use std::sync::OnceLock;

use super::error::{Position, quote};
use super::expr::Expr;
use super::shape::Shape;
use super::syntax::Description;

pub(super) type FieldId = usize;
pub(super) type ListId = usize;

/// Sums take the first of this many totals, and `let`s the last.
pub(super) const MAX_SUMS: usize = 8;

/// A description of a problem's input: a generator, a validator and a shrinker in one.
#[derive(Clone, Debug)]
pub struct Format {
    pub(super) description: Description,
    pub(super) root: Node,
    /// In order of declaration, so bounds only refer to lower ids.
    pub(super) fields: Vec<Field>,
    pub(super) lists: Vec<List>,
    pub(super) sums: Vec<SumLimit>,
    pub(super) should_give_up: OnceLock<fn() -> bool>,
}

impl Format {
    /// The written fields of `list` that have a value for each one of `id`, and `id` itself.
    pub(super) fn columns_beside(&self, list: &List, id: FieldId) -> impl Iterator<Item = FieldId> + Clone + use<'_> {
        let owner = self.fields[id].owner;
        list.inner.clone().filter(move |&other| self.fields[other].owner == owner && self.fields[other].is_written())
    }
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Literal(String),
    Value(FieldId),
    List(ListId),
    Line(Vec<Node>),
    Block(Vec<Node>),
    /// A word, and for each word the rest of its line: a list of one element if chosen, else of none.
    Choice(FieldId, Vec<ListId>),
    Action(Box<Action>),
}

/// An item that is not in the input: it gives a `let` a value, or else is a condition.
#[derive(Clone, Debug)]
pub(super) struct Action {
    pub at: Position,
    pub value: Expr,
    pub total: Option<usize>,
}

impl Default for Node {
    fn default() -> Node {
        Node::Block(Vec::new())
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Field {
    pub name: String,
    pub at: Position,
    pub kind: FieldKind,
    /// The innermost list around it. Its column has one value for each element of that list.
    pub owner: Option<ListId>,
    pub low: Expr,
    pub high: Expr,
    pub condition: Option<Expr>,
    /// Holds every value that the field can take, whatever the earlier values are.
    pub span: (i64, i64),
    /// The part of `span` that the user wants generated.
    pub wanted: (i64, i64),
    /// `(n, k)` if the upper bound is `n + k`: the field counts or names the things that `n` counts.
    pub anchor: Option<(FieldId, i64)>,
    /// The length of some list depends on this field.
    pub is_size: bool,
    /// Some rule reads more of its column than the latest value.
    pub is_kept: bool,
    /// `count` is taken of its column.
    pub is_counted: bool,
    /// It lies in a list that has shapes, so a plan may decide its value.
    pub is_shaped: bool,
    /// The length of the rows, if it fills a matrix or grid.
    pub row_length: Option<FieldId>,
    /// It fills a sorted or distinct list, with the same range for every element.
    pub is_ordered: bool,
    /// It is the number of test cases in an input.
    pub counts_tests: bool,
    /// The sums that this field appears in.
    pub sums: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum FieldKind {
    /// An integer, or a decimal with this many digits after the point.
    Number {
        digits: u32,
    },
    Word(Vec<String>),
    Letter(Box<Alphabet>),
    Vertex,
    /// A count that is not written. A free one is known only once its list has ended.
    Length {
        free: bool,
    },
    /// The place of the current element in its list, from 1.
    #[default]
    Index,
}

pub(super) const INTEGER: FieldKind = FieldKind::Number { digits: 0 };
pub(super) const FREE_LENGTH: FieldKind = FieldKind::Length { free: true };

impl Field {
    /// The field's name in a message.
    pub fn title(&self) -> String {
        match self.kind {
            FieldKind::Length { .. } => format!("the length of {}", self.name),
            _ => self.name.clone(),
        }
    }

    /// What the input may hold for this field, in a message about text that starts with `found`.
    pub fn expectation(&self, found: Option<&u8>) -> String {
        let what = match &self.kind {
            FieldKind::Word(words) => format!("one of {}", quote(words.join(" "))),
            FieldKind::Letter(alphabet) if found == Some(&b'-') && alphabet.source.contains('-') => {
                format!("one of {} (a dash between letters or digits makes a range)", quote(&alphabet.source))
            }
            FieldKind::Letter(alphabet) => format!("one of {}", quote(&alphabet.source)),
            FieldKind::Number { digits: digits @ 1.. } => format!("a number with {digits} decimals"),
            _ => "an integer".to_owned(),
        };
        format!("{what} for {}", self.name)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, FieldKind::Number { .. })
    }

    /// What a value counts as in an expression.
    #[inline]
    pub fn code(&self, value: i64) -> i64 {
        match &self.kind {
            FieldKind::Letter(alphabet) => alphabet.letters[value as usize].into(),
            FieldKind::Word(words) => word_code(&words[value as usize]),
            _ => value,
        }
    }

    /// A value in a message.
    pub fn spell(&self, value: i64) -> String {
        match &self.kind {
            FieldKind::Letter(alphabet) => quote([alphabet.letters[value as usize]]),
            FieldKind::Word(words) => quote(&words[value as usize]),
            _ => self.show(value),
        }
    }

    /// The digits after the point.
    pub fn decimals(&self) -> u32 {
        if let FieldKind::Number { digits } = self.kind { digits } else { 0 }
    }

    /// A number as an input spells it.
    pub fn show(&self, value: i64) -> String {
        super::token::spell_number(value.into(), self.decimals())
    }

    /// How far the greatest wanted value is from the least.
    pub fn width(&self) -> u64 {
        self.wanted.1.abs_diff(self.wanted.0)
    }

    pub fn show_wanted(&self) -> String {
        format!("{}..{}", self.show(self.wanted.0), self.show(self.wanted.1))
    }

    /// An input spells its value out.
    pub fn is_written(&self) -> bool {
        !matches!(self.kind, FieldKind::Length { .. } | FieldKind::Index)
    }

    /// It is a size that an input is free to choose.
    pub fn sets_size(&self) -> bool {
        self.is_size && matches!(self.kind, INTEGER | FREE_LENGTH | FieldKind::Vertex) && self.wanted.0 < self.wanted.1
    }
}

pub(super) fn word_code(word: &str) -> i64 {
    match word.as_bytes() {
        &[letter] => letter.into(),
        bytes => super::token::fingerprint(bytes) as i64,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Alphabet {
    pub source: String,
    /// The simplest first. Those from `common` on occur exactly once.
    pub letters: Vec<u8>,
    pub common: usize,
    /// For each byte, the place in `letters` of the letter that it stands for.
    pub places: [Option<u8>; 256],
}

#[derive(Clone, Debug, Default)]
pub(super) struct List {
    pub layout: ListLayout,
    pub length: FieldId,
    /// `(n, k)` if the length is `n + k`. A free length is its own `n`.
    pub counter: Option<(FieldId, i64)>,
    pub index: Option<FieldId>,
    pub body: Node,
    /// The fields that the body declares.
    pub inner: Range<FieldId>,
    /// Its elements or columns, if rules index them or take an aggregate of them.
    pub read_fields: Vec<FieldId>,
    /// Rules about all of its values at once, in the order in which they are mended.
    pub shapes: Vec<Shape>,
    pub distinct: bool,
    pub sorted: bool,
    /// Letters that occur exactly once in the list.
    pub once: Vec<u8>,
    /// Tokens, or letters if `has_letters`, that occur at least once in the list.
    pub contains: Vec<String>,
    pub has_letters: bool,
    pub graph: Option<Graph>,
    /// The words of the line that ends a repeat of free length.
    pub sentinel: Vec<String>,
    /// Each element chooses sizes of its own.
    pub uneven: bool,
}

impl List {
    /// The field of an array, or of a column: a repeat of lines with a single value.
    pub fn sole_field(&self) -> Option<FieldId> {
        let items = if let Node::Line(items) = &self.body { items } else { std::slice::from_ref(&self.body) };
        if let [Node::Value(id)] = items { Some(*id) } else { None }
    }

    pub fn holds_tests(&self) -> bool {
        self.uneven && matches!(self.body, Node::Block(_))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum ListLayout {
    /// An array, with spaces between its elements.
    Words,
    /// A string.
    Letters,
    /// A row of a grid: a string that people also type with spaces.
    Cells,
    #[default]
    Lines,
}

impl ListLayout {
    pub fn is_text(self) -> bool {
        matches!(self, ListLayout::Letters | ListLayout::Cells)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Graph {
    pub vertices: FieldId,
    pub ends: [FieldId; 2],
    /// The label of the first vertex.
    pub first: i64,
    pub loopless: bool,
    pub simple: bool,
    pub connected: bool,
    pub directed: bool,
    pub acyclic: bool,
}

/// `sum term <= limit`. The term is added each time its last variable gets a value.
#[derive(Clone, Debug)]
pub(super) struct SumLimit {
    pub at: Position,
    pub term: Expr,
    pub limit: Expr,
    /// The term's variables, ascending.
    pub variables: Vec<FieldId>,
    /// The term is never below this.
    pub least: i64,
}

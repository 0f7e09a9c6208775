//! The one walk over a description, and the one clean layout of an input: single spaces, and a
//! line feed after every line.
//!
//! Reading, generating and editing are `Walker`s. They differ only in where values come from.

use super::error::Result;
use super::eval::ArraySummary;
use super::model::{Action, FieldId, FieldKind, Format, List, ListId, MAX_SUMS, Node};
use super::shape::{Mending, write_shaped};
use super::token::write_number;
use super::tree::ValueTree;

pub(super) const MAX_INPUT_BYTES: usize = 64 << 20;
/// Elements that take no input, such as rows of no columns, would otherwise let a count stall us.
pub(super) const MAX_EMPTY_ELEMENTS: usize = 1 << 20;

pub(super) trait Walker<'a> {
    fn input(&mut self) -> &mut InputBuilder<'a>;

    /// Finds a value, has the input `admit` it, and has it written.
    fn value(&mut self, id: FieldId) -> Result<()>;

    /// Calls `element` for each element, between the input's `open` and `close`.
    fn list(&mut self, id: ListId) -> Result<()>;

    fn before_literal(&mut self, _word: &str) -> Result<()> {
        Ok(())
    }

    fn before_line_end(&mut self) -> Result<()> {
        Ok(())
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        self.input().act(action)
    }

    fn shaped_list(&mut self, id: ListId) -> Result<()> {
        write_shaped(self, id)
    }

    fn statement(&mut self, node: &Node) -> Result<()> {
        self.node(node)
    }

    fn chosen_line(&mut self, id: ListId) -> Result<()> {
        let format = self.input().format;
        self.node(&format.lists[id].body)
    }

    /// The element of `list` that has `done` others before it.
    #[inline]
    fn element(&mut self, list: &List, done: i64) -> Result<()> {
        if let Some(index) = list.index {
            self.input().latest[index] = done + 1;
        }
        if done == 0 && list.layout.is_text() {
            self.input().word("");
        }
        if let Node::Value(id) = list.body { self.value(id) } else { self.node(&list.body) }
    }

    fn node(&mut self, node: &Node) -> Result<()> {
        match node {
            Node::Value(id) => self.value(*id),
            Node::List(id) if self.input().format.lists[*id].shapes.is_empty() => self.list(*id),
            Node::List(id) => self.shaped_list(*id),
            Node::Action(action) => self.act(action),
            Node::Block(nodes) => nodes.iter().try_for_each(|node| self.statement(node)),
            Node::Literal(word) => self.before_literal(word).map(|()| self.input().word(word)),
            Node::Line(items) => {
                items.iter().try_for_each(|item| self.node(item))?;
                self.before_line_end().map(|()| self.input().bytes.push(b'\n'))
            }
            Node::Choice(word, lines) => {
                self.value(*word)?;
                let input = self.input();
                let chosen = lines[input.latest[*word] as usize];
                for &line in lines {
                    input.record(input.format.lists[line].length, (line == chosen).into());
                }
                self.chosen_line(chosen)
            }
        }
    }
}

/// An input as far as a walk has come.
pub(super) struct InputBuilder<'a> {
    pub format: &'a Format,
    pub bytes: Vec<u8>,
    pub tree: ValueTree,
    /// If only the bytes are wanted, the tree has just the columns that rules read.
    pub keeps_all: bool,
    /// For each field, the value that is in scope or is being tried.
    pub latest: Vec<i64>,
    /// For the field of each array that rules read, the occurrence that is in scope.
    pub arrays: Vec<ArraySummary>,
    pub totals: [i64; MAX_SUMS],
    /// The field whose condition is being tested, so that its array ends with the value on trial.
    pub on_trial: Option<FieldId>,
    /// If set, a value or list that breaks a rule is changed to meet it, where that can be done.
    pub mending: Option<Box<Mending>>,
}

/// A point that an `InputBuilder` can go back to.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    pub bytes: usize,
    pub values: usize,
    totals: [i64; MAX_SUMS],
}

impl<'a> InputBuilder<'a> {
    pub fn new(format: &'a Format, keeps_all: bool) -> Self {
        let (latest, arrays) = (vec![0; format.fields.len()], vec![ArraySummary::default(); format.fields.len()]);
        let tree = ValueTree { columns: vec![Vec::new(); format.fields.len()], order: Vec::new() };
        let totals = [0; MAX_SUMS];
        InputBuilder {
            format,
            bytes: Vec::new(),
            tree,
            keeps_all,
            latest,
            arrays,
            totals,
            on_trial: None,
            mending: None,
        }
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { bytes: self.bytes.len(), values: self.tree.order.len(), totals: self.totals }
    }

    pub fn rewind(&mut self, point: Checkpoint) {
        self.bytes.truncate(point.bytes);
        self.totals = point.totals;
        for field in self.tree.order.drain(point.values..) {
            self.tree.columns[usize::from(field)].pop();
        }
    }

    #[inline]
    pub fn record(&mut self, id: FieldId, value: i64) {
        if self.keeps_all || self.format.fields[id].is_kept {
            self.tree.columns[id].push(value);
            self.tree.order.push(id as u16);
        }
    }

    /// Adds the value that was last admitted for a field to the tree and to the bytes.
    #[inline]
    pub fn write(&mut self, id: FieldId) {
        let (field, value) = (&self.format.fields[id], self.latest[id]);
        self.record(id, value);
        match &field.kind {
            FieldKind::Letter(alphabet) => self.bytes.push(alphabet.letters[value as usize]),
            FieldKind::Word(words) => self.word(&words[value as usize]),
            FieldKind::Number { digits: digits @ 1.. } => {
                self.word("");
                write_number(&mut self.bytes, value, *digits);
            }
            _ => self.word(itoa::Buffer::new().format(value)),
        }
    }

    #[inline]
    fn word(&mut self, word: &str) {
        if self.bytes.last().is_some_and(|&last| last != b'\n') {
            self.bytes.push(b' ');
        }
        self.bytes.extend_from_slice(word.as_bytes());
    }

    /// What was written from `start` on, without the space before it.
    pub fn since(&self, start: usize) -> &[u8] {
        let written = &self.bytes[start..];
        written.strip_prefix(b" ").unwrap_or(written)
    }
}

//! Takes an input of several tests apart.

use crate::format::model::{FREE_LENGTH, Field, Format, ListId, ListLayout, Node};
use crate::format::syntax::Statement;
use crate::format::tree::{ParsedInput, ValueId};

/// How sure it is that the rounds of a description's repeat are independent tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MultiTest {
    /// Each round has several lines, or an array whose length it chooses.
    Plainly,
    /// Each round is one row, such as `x, y`. Only a solution can tell tests from a list of points.
    Possibly,
}

impl Format {
    /// `None` unless an input is just a repeat of self-contained rounds, with their count or sentinel.
    pub fn multi_test(&self) -> Option<MultiTest> {
        let list = &self.lists[self.test_list()?];
        let is_own_array = |item: &Node| match *item {
            Node::List(id) if self.lists[id].layout == ListLayout::Words => {
                let (least, most) = self.fields[self.lists[id].length].span;
                least < most
            }
            _ => false,
        };
        match &list.body {
            Node::Line(items) if !items.iter().any(is_own_array) => Some(MultiTest::Possibly),
            _ => Some(MultiTest::Plainly),
        }
    }

    pub(in crate::format) fn test_list(&self) -> Option<ListId> {
        // Grids, matrices, edges and queries are lists of lines too.
        self.description.0.iter().find(|statement| matches!(statement, Statement::Repeat(repeat) if !repeat.choose))?;
        let nodes = if let Node::Block(nodes) = &self.root { nodes } else { std::slice::from_ref(&self.root) };
        let id = nodes.iter().find_map(|node| if let Node::List(id) = *node { Some(id) } else { None })?;
        let (list, length) = (&self.lists[id], &self.fields[self.lists[id].length]);
        let (count, 0) = list.counter? else { return None };
        let has_header = (0..self.fields.len()).any(|id| id != count && id != list.length && !list.inner.contains(&id));
        let looks_outside = |field: &Field| {
            let mut used =
                [&field.low, &field.high].into_iter().chain(&field.condition).flat_map(|rule| rule.variables());
            used.any(|id| !list.inner.contains(&id) || Some(id) == list.index)
        };
        let mut inner = list.inner.clone().filter(|&id| Some(id) != list.index);
        let is_related = list.distinct || list.sorted || inner.any(|id| looks_outside(&self.fields[id]));
        // A `let` outside the repeat carries state from round to round, and so does a rule on a column.
        let shares_state = nodes.iter().any(has_action) || !list.shapes.is_empty() || !list.read_fields.is_empty();
        let is_counted = length.kind == FREE_LENGTH || self.fields[count].is_written();
        let can_be_alone = length.span.0 <= 1 && length.span.1 > 1;
        (is_counted && can_be_alone && !has_header && !is_related && !shares_state).then_some(id)
    }
}

fn has_action(node: &Node) -> bool {
    match node {
        Node::Line(items) => items.iter().any(has_action),
        _ => matches!(node, Node::Action(_)),
    }
}

impl<'a> ParsedInput<'a> {
    /// How many tests it holds, if the description is multi-test in either way.
    pub fn test_count(&self) -> Option<usize> {
        Some(self.elements(self.format.test_list()?, 0).len())
    }

    /// The input that holds only the test at `index`, from 0.
    pub fn only_test(&self, index: usize) -> Option<ParsedInput<'a>> {
        let id = self.format.test_list()?;
        let mut draft = self.edit();
        draft.room = 0;
        draft.copies[id].fill(0);
        *draft.copies[id].get_mut(index)? = 1;
        draft.set(ValueId { field: self.format.lists[id].counter?.0, row: 0 }, 1);
        draft.finish()
    }
}

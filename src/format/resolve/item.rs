//! One line of a description and the items on it.

use super::Resolver;
use crate::format::error::{Position, Result};
use crate::format::expr::{Aggregate, Expr};
use crate::format::model::{Action, FREE_LENGTH, FieldKind, List, ListLayout, Node};
use crate::format::shape::Shape;
use crate::format::syntax::{Containment, Declaration, Domain, ElementOrder, Formula, Interval, LineItem};

pub(super) const OWN_LINE: &str = "a grid or a matrix needs a line of its own";

pub(super) fn position(item: &LineItem) -> Position {
    match item {
        LineItem::Literal(lexeme) | LineItem::Vertex(lexeme) | LineItem::Update(lexeme, _) => lexeme.at,
        LineItem::Declaration(declaration) => declaration.name.at,
        LineItem::Condition(at, _) => *at,
    }
}

pub(super) fn is_written(item: &LineItem) -> bool {
    !matches!(item, LineItem::Condition(..) | LineItem::Update(..))
}

impl Resolver {
    /// The line of an edge has the range of its `vertices`.
    pub(super) fn line(&mut self, items: &[LineItem], vertices: Option<&[Expr; 2]>) -> Result<Node> {
        let mut nodes = Vec::new();
        for (place, item) in items.iter().enumerate() {
            let node = match item {
                LineItem::Literal(word) => Node::Literal(word.text.clone()),
                LineItem::Vertex(name) => {
                    let range = vertices.cloned().unwrap_or_default();
                    let id = self.add_field(&name.text, name.at, FieldKind::Vertex, range)?;
                    self.declare(name, Node::Value(id))?
                }
                LineItem::Condition(at, holds) => {
                    Node::Action(Box::new(Action { at: *at, value: self.expr(holds)?, total: None }))
                }
                LineItem::Update(name, value) => self.update(name.at, self.running_total(name)?, value)?,
                LineItem::Declaration(item) => {
                    let node = self.scoped(|this| this.declaration(item))?;
                    self.declare(&item.name, node)?
                }
            };
            if self.has_lines(&node) {
                return position(item).require(items.len() == 1, OWN_LINE).map(|()| node);
            }
            let message = "nothing shows where this ends, so it must be last on its line";
            position(item)
                .require(!self.is_open_ended(&node) || !items[place + 1..].iter().any(is_written), message)?;
            nodes.push(node);
        }
        Ok(Node::Line(nodes))
    }

    pub(super) fn has_lines(&self, item: &Node) -> bool {
        matches!(*item, Node::List(id) if self.lists[id].layout == ListLayout::Lines)
    }

    /// Only the end of the line shows how long the item is.
    pub(super) fn is_open_ended(&self, item: &Node) -> bool {
        let Node::List(id) = *item else { return false };
        let length = &self.fields[self.lists[id].length];
        length.kind == FREE_LENGTH && (self.lists[id].layout == ListLayout::Words || length.span.0 == 0)
    }

    fn declaration(&mut self, item: &Declaration) -> Result<Node> {
        let (at, name, first) = (item.name.at, format!("{}[]", item.name.text), self.fields.len());
        let mut lists = item.extents.iter().map(|extent| self.extent(&name, extent)).collect::<Result<Vec<_>>>()?;
        let element = self.domain(&item.name.text, at, &item.domain)?;
        let (field, is_text) = (self.fields.len() - 1, matches!(element, Node::List(_)));
        if let ([_, row], false) = (&lists[..], is_text) {
            self.fields[field].row_length = Some(row.length);
        }
        let (of_each, of_whole) = self.split_condition(item, first);
        if let Some(condition) = of_each {
            let is_own_extreme = |part: &&Formula| matches!(part, Expr::Aggregate(Aggregate::Min | Aggregate::Max, name) if name.text == item.name.text);
            let message = format!("a condition on each element cannot use min or max of all of {}", item.name.text);
            at.require(field == first || !condition.parts().iter().any(is_own_extreme), &message)?;
            self.scoped(|this| {
                this.visible.push((item.name.text.clone(), Node::Value(field)));
                this.fields[field].condition = Some(this.expr(&condition)?);
                Ok(Node::default())
            })?;
        }
        // The options of a string are about its own characters, also in an array.
        if is_text {
            self.shape_whole(item, field, &of_whole)?;
        }
        let Some(list) = lists.pop() else {
            at.require(is_text || !item.mirrored, "\"palindrome\" needs a string or an array")?;
            return self.shape_column(item, field, &element).map(|()| element);
        };
        let is_word = !self.is_open_ended(&element) && !self.has_lines(&element);
        at.require(is_word, "an array cannot hold grids, or strings that may be empty")?;
        let mut list = List { layout: ListLayout::Words, body: element, ..list };
        if let Some(rows) = lists.pop() {
            at.require(item.order == ElementOrder::default(), "a matrix cannot be distinct or sorted")?;
            list = self.stack(rows, list, at)?;
        }
        for each in &item.contains {
            match (self.tally(field, each)?, each) {
                (_, Containment { values: Interval { low: Expr::Constant(number), high: None, .. }, times: None }) => {
                    list.contains.push(number.to_string())
                }
                (tally, _) => list.shapes.push(Shape::Counts(field, vec![tally])),
            }
        }
        let node = self.add_ordered(list, item.order, at)?;
        self.claim(self.lists.len() - 1);
        if !is_text {
            self.shape_whole(item, field, &of_whole)?;
        }
        Ok(node)
    }

    /// Makes `row` the body of `rows`.
    pub(super) fn stack(&mut self, rows: List, row: List, at: Position) -> Result<List> {
        let is_exact = |list: &List| self.fields[list.length].kind != FREE_LENGTH;
        at.require(is_exact(&rows) && is_exact(&row), "a grid or a matrix has exact sizes")?;
        Ok(List { body: Node::Line(vec![Node::List(self.add_list(row))]), ..rows })
    }

    fn domain(&mut self, name: &str, at: Position, domain: &Domain) -> Result<Node> {
        match domain {
            Domain::Numbers(range) => {
                let bounds = self.bounds(range)?;
                self.add_field(name, at, FieldKind::Number { digits: range.decimals }, bounds).map(Node::Value)
            }
            Domain::Words(words) => {
                let are_apart =
                    (0..words.len()).all(|at| !words[at].contains(' ') && !words[..at].contains(&words[at]));
                at.require(are_apart, "each choice must be a single word, different from the others")?;
                self.add_symbol(name, at, FieldKind::Word(words.clone()), words.len()).map(Node::Value)
            }
            Domain::Letters(letters) => self.letters(name, at, letters),
        }
    }
}

//! One line of a description and the items on it.

use super::Resolver;
use crate::format::error::{Position, Result, quote};
use crate::format::expr::Expr;
use crate::format::model::{Alphabet, FREE_LENGTH, FieldKind, INTEGER, List, ListLayout, Node};
use crate::format::syntax::{Declaration, Domain, ElementOrder, Letters, LineItem};

pub(super) const OWN_LINE: &str = "a grid or a matrix needs a line of its own";

pub(super) fn position(item: &LineItem) -> Position {
    match item {
        LineItem::Literal(lexeme) | LineItem::Vertex(lexeme) => lexeme.at,
        LineItem::Declaration(declaration) => declaration.name.at,
    }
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
                LineItem::Declaration(item) => {
                    let node = self.scoped(|this| this.declaration(item))?;
                    self.declare(&item.name, node)?
                }
            };
            if self.has_lines(&node) {
                return position(item).require(items.len() == 1, OWN_LINE).map(|()| node);
            }
            let message = "nothing shows where this ends, so it must be last on its line";
            position(item).require(place + 1 == items.len() || !self.is_open_ended(&node), message)?;
            nodes.push(node);
        }
        Ok(Node::Line(nodes))
    }

    pub(super) fn has_lines(&self, item: &Node) -> bool {
        matches!(*item, Node::List(id) if self.lists[id].layout == ListLayout::Lines)
    }

    /// Only the end of the line shows how long the item is.
    fn is_open_ended(&self, item: &Node) -> bool {
        let Node::List(id) = *item else { return false };
        let length = &self.fields[self.lists[id].length];
        length.kind == FREE_LENGTH && (self.lists[id].layout == ListLayout::Words || length.span.0 == 0)
    }

    fn declaration(&mut self, item: &Declaration) -> Result<Node> {
        let (at, name) = (item.name.at, format!("{}[]", item.name.text));
        let mut lists = item.extents.iter().map(|extent| self.extent(&name, extent)).collect::<Result<Vec<_>>>()?;
        let element = self.domain(&item.name.text, at, &item.domain)?;
        let field = self.fields.len() - 1;
        if let Some(condition) = &item.condition {
            at.require(self.fields[field].is_number(), "\"where\" needs a number before it")?;
            self.visible.push((item.name.text.clone(), element.clone()));
            self.fields[field].condition = Some(self.expr(condition)?);
        }
        let is_unordered = item.order == ElementOrder::default();
        let Some(list) = lists.pop() else {
            let message = "\"distinct\", \"sorted\" and \"contains\" with a number need an array";
            return at.require(is_unordered && item.contains.is_empty(), message).map(|()| element);
        };
        let is_word = !self.is_open_ended(&element) && !self.has_lines(&element);
        at.require(is_word, "an array cannot hold grids, or strings that may be empty")?;
        let mut list = List { layout: ListLayout::Words, body: element, ..list };
        if let Some(rows) = lists.pop() {
            at.require(is_unordered, "a matrix cannot be distinct or sorted")?;
            list = self.stack(rows, list, at)?;
        }
        for number in &item.contains {
            match number {
                Expr::Constant(number) if self.fields[field].kind == INTEGER => list.contains.push(number.to_string()),
                _ => return Err(at.error("\"contains\" needs a constant, and an array of integers")),
            }
        }
        self.add_ordered(list, item.order, at)
    }

    /// Makes `row` the body of `rows`.
    fn stack(&mut self, rows: List, row: List, at: Position) -> Result<List> {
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

    fn letters(&mut self, name: &str, at: Position, text: &Letters) -> Result<Node> {
        let counted = if text.rows.is_some() { format!("{name}[]") } else { name.to_owned() };
        let rows = text.rows.as_ref().map(|rows| self.length(&counted, rows)).transpose()?;
        let length = self.length(&counted, &text.length)?;
        let fault = |message: String| text.alphabet.at.error(message);
        let alphabet = alphabet(&text.alphabet.text, text.once.as_deref().unwrap_or_default()).map_err(fault)?;
        let contains = expand(text.contains.as_deref().unwrap_or_default()).map_err(fault)?;
        let contains = contains.into_iter().map(|letter| char::from(letter).into()).collect();
        let (once, count) = (alphabet.letters[alphabet.common..].to_vec(), alphabet.letters.len());
        let body = Node::Value(self.add_symbol(name, at, FieldKind::Letter(Box::new(alphabet)), count)?);
        let mut list = List { layout: ListLayout::Letters, length, body, ..List::default() };
        if let Some(length) = rows {
            list = self.stack(List { length, ..List::default() }, List { layout: ListLayout::Cells, ..list }, at)?;
        }
        Ok(Node::List(self.add_list(List { once, contains, has_letters: true, ..list })))
    }
}

fn alphabet(common: &str, once: &str) -> Result<Alphabet, String> {
    let once_letters = expand(once)?;
    let mut letters = expand(common)?;
    letters.retain(|letter| !once_letters.contains(letter));
    if letters.is_empty() {
        return Err("the alphabet needs a character that may occur more than once".to_owned());
    }
    let (source, common) = (format!("{common}{once}"), letters.len());
    letters.extend(once_letters);
    let one_case = !(letters.iter().any(u8::is_ascii_lowercase) && letters.iter().any(u8::is_ascii_uppercase));
    let mut places = [None; 256];
    for (place, &letter) in (0..=u8::MAX).zip(&letters) {
        places[usize::from(letter)] = Some(place);
        if one_case && letter.is_ascii_alphabetic() {
            places[usize::from(letter ^ b'a' ^ b'A')] = Some(place);
        }
    }
    Ok(Alphabet { source, letters, common, places })
}

/// A dash makes a range only between two digits or two letters of one case, so `"+-*/"` is four signs.
fn expand(text: &str) -> Result<Vec<u8>, String> {
    let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    let mut letters = Vec::new();
    let mut rest = text.as_bytes();
    while let Some(&first) = rest.first() {
        let (last, used) = match *rest {
            [_, b'-', last, ..] if classes.iter().any(|class| class(&first) && class(&last)) => (last, 3),
            _ => (first, 1),
        };
        if first == b' ' {
            return Err("an alphabet cannot hold a space: describe a sentence as an array of strings".to_owned());
        }
        if first > last {
            return Err(format!("the range {} runs backwards", quote(&rest[..used])));
        }
        for letter in first..=last {
            if !letters.contains(&letter) {
                letters.push(letter);
            }
        }
        rest = &rest[used..];
    }
    Ok(letters)
}

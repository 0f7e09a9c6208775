//! One line of a description and the items on it.

use super::Parser;
use super::lex::Token;
use crate::format::error::{Position, Result, quote};
use crate::format::expr::Expr;
use crate::format::model::{Alphabet, FREE_LENGTH, FieldId, INTEGER, Kind, Layout, ListId, Node};

impl<'a> Parser<'a> {
    /// With `vertices`, the line is an edge: a name alone is a vertex in that range.
    pub(super) fn line(&mut self, vertices: Option<&[Expr; 2]>) -> Result<Node> {
        let mut items = Vec::new();
        loop {
            self.rewrite_inequality()?;
            let at = self.here();
            if let Token::Text(_) = self.peek() {
                items.extend(self.text()?.split_whitespace().map(|word| Node::Literal(word.to_owned())));
            } else {
                let item = self.named_item(vertices)?;
                let more = self.sees(",");
                if matches!(item, Node::List(id) if self.lists[id].layout == Layout::Lines) {
                    if more || !items.is_empty() {
                        return Err(at.error("a grid or a matrix needs a line of its own"));
                    }
                    return Ok(item);
                }
                if more && self.is_open_ended(&item) {
                    return Err(at.error("nothing shows where this ends, so it must be last on its line"));
                }
                items.push(item);
            }
            if !self.eat(",") {
                return Ok(Node::Line(items));
            }
        }
    }

    /// The first of `symbols` from token `start` on that is outside brackets, or the end of the line.
    fn find(&self, start: usize, symbols: &[&str]) -> usize {
        let mut depth = 0;
        let is_found = |(token, _): &(Token, Position)| {
            match token {
                Token::Symbol("(" | "[") => depth += 1,
                Token::Symbol(")" | "]") => depth -= 1,
                Token::Symbol(symbol) | Token::Name(symbol) => return depth == 0 && symbols.contains(symbol),
                Token::LineEnd | Token::End => return true,
                _ => {}
            }
            false
        };
        start + self.tokens[start..].iter().position(is_found).unwrap_or(0)
    }

    /// Turns `1 <= n, m < 9` into `n: 1..9-1, m: 1..9-1`.
    fn rewrite_inequality(&mut self) -> Result<()> {
        let is_less = |at: usize| matches!(self.tokens[at].0, Token::Symbol("<" | "<="));
        let first = self.find(self.next, &["<", "<=", ":", ",", "}"]);
        if !is_less(first) {
            return Ok(());
        }
        let second = self.find(first + 1, &["<", "<=", ":", "}"]);
        if !is_less(second) {
            return Err(self.here().error("a value needs both bounds, as in 1 <= n <= 100"));
        }
        let end = self.find(second + 1, &["<", "<=", ",", "}", "distinct", "sorted", "contains", "where"]);
        if is_less(end) {
            let message = "a chain does not show the order of the input: write 1 <= n <= 100, 1 <= k <= n";
            return Err(self.tokens[end].1.error(message));
        }
        let mut range = Vec::new();
        for (bound, sign, step) in [(self.next..first, first, "+"), (second + 1..end, second, "-")] {
            let (sign, at) = &self.tokens[sign];
            range.push((Token::Symbol(if step == "+" { ":" } else { ".." }), *at));
            range.extend_from_slice(&self.tokens[bound]);
            if *sign == Token::Symbol("<") {
                range.extend([(Token::Symbol(step), *at), (Token::Number { value: 1, digits: 0 }, *at)]);
            }
        }
        let (mut items, mut start) = (Vec::new(), first + 1);
        while start <= second {
            let stop = self.find(start, &[",", "<", "<="]);
            items.extend_from_slice(&self.tokens[start..stop]);
            items.extend_from_slice(&range);
            if stop < second {
                items.push(self.tokens[stop].clone());
            }
            start = stop + 1;
        }
        self.tokens.splice(self.next..end, items);
        Ok(())
    }

    /// Only the end of the line shows how long the item is.
    fn is_open_ended(&self, item: &Node) -> bool {
        let Node::List(id) = *item else { return false };
        let list = &self.lists[id];
        let length = &self.fields[list.length];
        length.kind == FREE_LENGTH && (list.layout == Layout::Words || length.span.0 == 0)
    }

    fn named_item(&mut self, vertices: Option<&[Expr; 2]>) -> Result<Node> {
        let (at, name) = (self.here(), self.new_name()?);
        if self.sees("[") {
            let array = self.scoped(|parser| parser.array(name, at))?;
            self.visible.push((name, None));
            return Ok(Node::List(array));
        }
        if let Some([low, high]) = vertices.filter(|_| !self.sees(":")) {
            let id = self.add_field(name, at, Kind::Vertex, low.clone(), high.clone())?;
            self.visible.push((name, Some(id)));
            return Ok(Node::Value(id));
        }
        let item = self.domain(name, at)?;
        self.optional_condition(&item)?;
        Ok(item)
    }

    /// `[n]: domain` or `[n][m]: domain`.
    fn array(&mut self, name: &'a str, at: Position) -> Result<ListId> {
        let outer = self.dimension(name)?;
        let inner = if self.sees("[") { Some(self.dimension(name)?) } else { None };
        let element = self.domain(name, at)?;
        if self.is_open_ended(&element) || matches!(element, Node::List(id) if self.lists[id].layout == Layout::Lines) {
            return Err(at.error("an array cannot hold grids, or strings that may be empty"));
        }
        let order = self.order();
        let contains = self.required_numbers(&element)?;
        self.optional_condition(&element)?;
        let id = if let Some((length, index)) = inner {
            if order != (false, false) || [outer.0, length].iter().any(|&id| self.fields[id].kind == FREE_LENGTH) {
                return Err(at.error("a matrix has exact sizes, and cannot be distinct or sorted"));
            }
            let row = Node::List(self.add_list(Layout::Words, length, index, element));
            self.add_list(Layout::Lines, outer.0, outer.1, Node::Line(vec![row]))
        } else {
            self.add_list(Layout::Words, outer.0, outer.1, element)
        };
        self.lists[id].contains = contains;
        self.set_order(id, at, order).map(|()| id)
    }

    /// Any number of `contains 1`.
    fn required_numbers(&mut self, element: &Node) -> Result<Vec<String>> {
        let mut numbers = Vec::new();
        while self.eat("contains") {
            match (self.here(), self.arithmetic()?, element) {
                (_, Expr::Constant(number), Node::Value(id)) if self.fields[*id].kind == INTEGER => {
                    numbers.push(number.to_string())
                }
                (at, ..) => {
                    return Err(at.error("\"contains\" needs a constant, and an array of integers"));
                }
            }
        }
        Ok(numbers)
    }

    fn dimension(&mut self, name: &str) -> Result<(FieldId, Option<FieldId>)> {
        self.expect("[")?;
        let length = self.length(&format!("{name}[]"))?;
        let index = self.index(length)?;
        self.expect("]").map(|()| (length, index))
    }

    fn optional_condition(&mut self, item: &Node) -> Result<()> {
        let at = self.here();
        if !self.eat("where") {
            return Ok(());
        }
        match *item {
            Node::Value(id) if matches!(self.fields[id].kind, Kind::Number { .. }) => {
                self.fields[id].condition = Some(self.condition()?);
                Ok(())
            }
            _ => Err(at.error("\"where\" needs a number before it")),
        }
    }

    /// A colon and what follows it. Brings `name` into scope.
    fn domain(&mut self, name: &'a str, at: Position) -> Result<Node> {
        self.expect(":")?;
        let is_call = *self.ahead(1) == Token::Symbol("(");
        let (node, field) = if is_call && (self.sees("string") || self.sees("grid")) {
            let (id, length) = self.letters(name, at)?;
            (Node::List(id), length)
        } else {
            let (kind, low, high) = if let Token::Text(_) = self.peek() {
                let words = self.words()?;
                let last = words.len() as i128 - 1;
                (Kind::Word(words), Expr::Constant(0), Expr::Constant(last))
            } else {
                let (low, high, digits) = self.range()?;
                (Kind::Number { digits }, low, high)
            };
            let id = self.add_field(name, at, kind, low, high)?;
            (Node::Value(id), Some(id))
        };
        self.visible.push((name, field));
        Ok(node)
    }

    /// `"L" | "R"`.
    fn words(&mut self) -> Result<Vec<String>> {
        let mut words = Vec::new();
        while words.is_empty() || self.eat("|") {
            let (at, word) = (self.here(), self.text()?);
            if word.contains(' ') || words.contains(&word) {
                return Err(at.error("each choice must be a single word, different from the others"));
            }
            words.push(word);
        }
        Ok(words)
    }

    /// `string(length, alphabet)` with its length, or `grid(rows, columns, alphabet)`.
    fn letters(&mut self, name: &str, at: Position) -> Result<(ListId, Option<FieldId>)> {
        let is_grid = self.name()? == "grid";
        self.expect("(")?;
        let side = |parser: &mut Self| {
            let (at, length) = (parser.here(), parser.arithmetic()?);
            parser.fixed_length(&format!("{name}[]"), at, length)
        };
        let (rows, length) = if is_grid {
            let rows = side(self)?;
            self.expect(",")?;
            (Some(rows), side(self)?)
        } else {
            (None, self.length(name)?)
        };
        self.expect(",")?;
        let (alphabet_at, common) = (self.here(), self.text()?);
        self.expect(")")?;
        let once = if self.eat("once") { self.text()? } else { String::new() };
        let contains = if self.eat("contains") { self.text()? } else { String::new() };
        let fault = |message: String| alphabet_at.error(message);
        let (alphabet, contains) = (alphabet(&common, &once).map_err(fault)?, expand(&contains).map_err(fault)?);
        let once = alphabet.letters[alphabet.common..].to_vec();
        let last = Expr::Constant(alphabet.letters.len() as i128 - 1);
        let letter = self.add_field(name, at, Kind::Letter(Box::new(alphabet)), Expr::Constant(0), last)?;
        let layout = if is_grid { Layout::Cells } else { Layout::Letters };
        let mut id = self.add_list(layout, length, None, Node::Value(letter));
        if let Some(rows) = rows {
            id = self.add_list(Layout::Lines, rows, None, Node::Line(vec![Node::List(id)]));
        }
        let list = &mut self.lists[id];
        (list.once, list.has_letters) = (once, true);
        list.contains = contains.into_iter().map(|letter| char::from(letter).into()).collect();
        Ok((id, (!is_grid).then_some(length)))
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

//! Parses statements and the items on a line.

use super::expression::{ARITHMETIC, RangeEnd, combine, interval};
use super::lex::{Token, tokens};
use super::*;
use crate::format::error::{FormatError, Result, quote};

const MAX_DEPTH: usize = 8;

impl std::str::FromStr for Description {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Description> {
        let mut parser = Parser { tokens: tokens(text)?, next: 0, operands: 0 };
        let statements = parser.statements(|parser| parser.statement(0))?;
        if parser.sees("}") {
            return Err(parser.here().error("this \"}\" closes nothing"));
        }
        Ok(Description(statements))
    }
}

/// `name=low..high` or `name=value`.
pub(in crate::format) fn narrowing(text: &str) -> Result<(String, Interval)> {
    let mut parser = Parser { tokens: tokens(text)?, next: 0, operands: 0 };
    let name = parser.name()?;
    parser.expect("=")?;
    let range = parser.interval()?;
    if *parser.ahead(0) == Token::End { Ok((name.text, range)) } else { Err(parser.unexpected("the end of the range")) }
}

pub(super) struct Parser<'a> {
    tokens: Vec<(Token<'a>, Position)>,
    pub next: usize,
    /// How many operands the current expression has.
    pub operands: usize,
}

impl<'a> Parser<'a> {
    pub fn ahead(&self, steps: usize) -> &Token<'a> {
        self.tokens.get(self.next + steps).map_or(&Token::End, |(token, _)| token)
    }

    pub fn here(&self) -> Position {
        self.tokens[self.next].1
    }

    pub fn sees(&self, text: &str) -> bool {
        matches!(self.ahead(0), Token::Name(next) | Token::Symbol(next) if *next == text)
    }

    /// Steps over the keyword or symbol `text` if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&quote(text))) }
    }

    pub fn unexpected(&self, wanted: &str) -> FormatError {
        self.here().error(format!("expected {wanted}, found {}", self.ahead(0).describe()))
    }

    /// What follows `keyword`, if that comes next.
    pub fn after<T>(&mut self, keyword: &str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat(keyword).then(|| parse(self)).transpose()
    }

    fn separated<T>(&mut self, separator: &str, mut parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut parts = vec![parse(self)?];
        while self.eat(separator) {
            parts.push(parse(self)?);
        }
        Ok(parts)
    }

    /// Only braces may have line ends around them.
    pub fn enclosed<T>(&mut self, open: &str, close: &str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let skip_line_ends = |parser: &mut Self| while open == "{" && parser.eat("\n") {};
        skip_line_ends(self);
        self.expect(open)?;
        skip_line_ends(self);
        let parsed = parse(self)?;
        skip_line_ends(self);
        self.expect(close).map(|()| parsed)
    }

    /// Up to two things in square brackets.
    pub fn subscripts<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..2).map_while(|_| self.sees("[").then(|| self.enclosed("[", "]", parse))).collect()
    }

    pub fn name(&mut self) -> Result<Lexeme> {
        let (at, &Token::Name(name)) = (self.here(), self.ahead(0)) else {
            return Err(self.unexpected("a name"));
        };
        self.next += 1;
        Ok(Lexeme { at, text: name.to_owned() })
    }

    fn text(&mut self) -> Result<String> {
        match self.ahead(0).clone() {
            Token::Text(text) if !text.trim().is_empty() => {
                self.next += 1;
                Ok(text)
            }
            _ => Err(self.unexpected("some characters in quotes")),
        }
    }

    fn placed_text(&mut self) -> Result<Lexeme> {
        Ok(Lexeme { at: self.here(), text: self.text()? })
    }

    fn at_block_end(&self) -> bool {
        matches!(self.ahead(0), Token::End | Token::Symbol("}"))
    }

    /// The statements up to a closing brace or the end of the description.
    fn statements(&mut self, parse: impl Fn(&mut Self) -> Result<Statement>) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.at_block_end() {
            if !self.eat("\n") {
                statements.push(parse(self)?);
                if !self.sees("\n") && !self.at_block_end() {
                    return Err(self.unexpected("a comma or the end of the line"));
                }
            }
        }
        if statements.is_empty() { Err(self.unexpected("a line such as \"n: 1..100\"")) } else { Ok(statements) }
    }

    fn statement(&mut self, depth: usize) -> Result<Statement> {
        // A value may be called `tree` or `sum`.
        let (at, is_keyword) = (self.here(), !matches!(self.ahead(1), Token::Symbol(":" | "[")));
        if is_keyword && self.eat("sum") {
            if depth > 0 {
                return Err(at.error("a sum stands outside all blocks"));
            }
            let term = self.formula(ARITHMETIC)?;
            self.expect("<=")?;
            Ok(Statement::Sum { at, term, limit: self.formula(ARITHMETIC)? })
        } else if matches!(self.ahead(1), Token::Name(_)) && self.eat("let") {
            let name = self.name()?;
            self.expect("=")?;
            Ok(Statement::Let(name, self.formula(ARITHMETIC)?))
        } else if is_keyword && self.eat("repeat") {
            if depth == MAX_DEPTH {
                return Err(at.error(format!("blocks may nest at most {MAX_DEPTH} deep")));
            }
            let (rounds, mut distinct_columns) = (self.extent()?, Vec::new());
            if *self.ahead(1) == Token::Symbol("(") && self.eat("distinct") {
                distinct_columns = self.enclosed("(", ")", |parser| parser.separated(",", Self::name))?;
            }
            let (order, choose) = (self.order(), self.eat("choose"));
            let inner = |parser: &mut Self| parser.statement(depth + 1);
            let body = self.enclosed("{", "}", |parser| parser.statements(inner))?;
            Ok(Statement::Repeat(Repeat { at, rounds, order, distinct_columns, choose, body }))
        } else if is_keyword && (self.sees("tree") || self.sees("graph")) {
            self.edges().map(Statement::Edges)
        } else {
            self.line(false).map(Statement::Line)
        }
    }

    fn edges(&mut self) -> Result<EdgeList> {
        let (at, is_tree) = (self.here(), self.name()?.text == "tree");
        self.expect("(")?;
        let mut list = EdgeList { at, vertices: self.formula(ARITHMETIC)?, ..EdgeList::default() };
        if !is_tree {
            self.expect(",")?;
            list.edges = Some(self.formula(ARITHMETIC)?);
        }
        self.expect(")")?;
        while let Token::Name(word) = *self.ahead(0) {
            if self.eat("degree") {
                self.expect("<=")?;
                list.max_degree = Some(self.formula(ARITHMETIC)?);
                continue;
            }
            match GRAPH_OPTIONS.iter().find(|(name, _)| *name == word) {
                None if self.eat("from") => match *self.ahead(0) {
                    Token::Number { value: first @ 0..=1, digits: 0 } => list.from_zero = first == 0,
                    _ => return Err(self.unexpected("0 or 1")),
                },
                _ if is_tree => return Err(self.unexpected("degree, from or \"{\"")),
                Some((_, option)) => list.options.extend([option]),
                None => {
                    return Err(self.unexpected("simple, loopless, connected, directed, dag, degree, from or \"{\""));
                }
            }
            self.next += 1;
        }
        Ok(EdgeList { line: self.enclosed("{", "}", |parser| parser.line(true))?, ..list })
    }

    fn extent(&mut self) -> Result<Extent> {
        Ok(Extent { length: self.interval()?, index: self.after("as", Self::name)? })
    }

    /// `distinct` and `sorted`, in any order.
    fn order(&mut self) -> ElementOrder {
        let sorted = self.eat("sorted");
        ElementOrder { distinct: self.eat("distinct"), sorted: sorted || self.eat("sorted") }
    }

    fn line(&mut self, is_edge: bool) -> Result<Vec<LineItem>> {
        Ok(self.separated(",", |parser| parser.items(is_edge))?.concat())
    }

    /// A text may hold several words, and an inequality several names.
    fn items(&mut self, is_edge: bool) -> Result<Vec<LineItem>> {
        let at = self.here();
        if let Token::Text(_) = self.ahead(0) {
            let literal = |word: &str| LineItem::Literal(Lexeme { at, text: word.to_owned() });
            let words = Vec::from_iter(self.text()?.split_whitespace().map(literal));
            return self.with_condition(words);
        }
        // A value may be called `where`.
        if self.sees("where")
            && matches!(self.ahead(1), Token::Name(_) | Token::Number { .. } | Token::Text(_) | Token::Symbol("("))
        {
            return self.with_condition(Vec::new());
        }
        if let Some(update) = self.update()? {
            return Ok(vec![update]);
        }
        let mut values = self.inequality()?;
        if values.is_empty() {
            let (name, extents) = (self.name()?, self.subscripts(Self::extent)?);
            if is_edge && extents.is_empty() && !self.sees(":") {
                return self.with_condition(vec![LineItem::Vertex(name)]);
            }
            self.expect(":")?;
            let domain = match &self.inequality()?[..] {
                [] => self.domain()?,
                // As in `a[n]: 1 <= a_i <= 9`.
                [inner] if inner.name.text.starts_with(&name.text) => inner.domain.clone(),
                _ => return Err(at.error(format!("this inequality must be about {}", name.text))),
            };
            values.push(Declaration::new(name, extents, domain));
        }
        let is_alone = values.len() == 1;
        if let Some(last) = values.last_mut() {
            // After several names, these could be meant for each or for the last.
            if is_alone {
                last.order = self.order();
                while self.eat("contains") {
                    last.contains
                        .push(Containment { values: self.interval()?, times: self.after("times", Self::interval)? });
                }
                last.mirrored = self.eat(if last.has_rows() { "symmetric" } else { "palindrome" });
            }
            last.condition = self.after("where", |parser| parser.formula(0))?;
        }
        Ok(values.into_iter().map(|value| LineItem::Declaration(Box::new(value))).collect())
    }

    fn with_condition(&mut self, mut items: Vec<LineItem>) -> Result<Vec<LineItem>> {
        let at = self.here();
        items.extend(self.after("where", |parser| parser.formula(0))?.map(|holds| LineItem::Condition(at, holds)));
        Ok(items)
    }

    /// `x = e`, `x += e` or `x -= e`, if one comes next.
    fn update(&mut self) -> Result<Option<LineItem>> {
        let op = match (self.ahead(1), self.ahead(2)) {
            (Token::Symbol("="), _) => None,
            (Token::Symbol("+"), Token::Symbol("=")) => Some(Op::Add),
            (Token::Symbol("-"), Token::Symbol("=")) => Some(Op::Subtract),
            _ => return Ok(None),
        };
        let (name, at) = (self.name()?, self.here());
        self.next += 1 + usize::from(op.is_some());
        let mut value = self.formula(ARITHMETIC)?;
        at.require(!self.sees(".."), "expected \":\" before a range, found \"=\"")?;
        if let Some(op) = op {
            value = combine(at, op, Formula::Variable(name.clone()), value)?;
        }
        Ok(Some(LineItem::Update(name, value)))
    }

    /// The values of `1 <= n, m < 9`, or none if no inequality comes next.
    fn inequality(&mut self) -> Result<Vec<Declaration>> {
        let sign = |parser: &mut Self| ["<", "<=", ">", ">="].into_iter().find(|sign| parser.eat(sign));
        let (at, start) = (self.here(), self.next);
        let (Ok(left), Some(first)) = (self.range_end(), sign(self)) else {
            self.next = start;
            return Ok(Vec::new());
        };
        let names = self.separated(",", |parser| Ok((parser.name()?, parser.subscripts(Self::extent)?)));
        let (Ok(names), Some(second)) = (names, sign(self).filter(|second| second[..1] == first[..1])) else {
            return Err(at.error("a value needs both bounds, as in 1 <= n <= 100"));
        };
        let ends = [(left, first), (self.range_end()?, second)];
        let message = "a chain does not show the order of the input: write 1 <= n <= 100, 1 <= k <= n";
        at.require(sign(self).is_none(), message)?;
        let has_decimals = ends.iter().any(|((_, decimals), _)| *decimals > 0);
        let inward = |((end, decimals), sign): (RangeEnd, &str), op| match sign {
            "<=" | ">=" => Ok((end, decimals)),
            _ if has_decimals => Err(at.error("a decimal needs bounds that it may reach: use \"<=\"")),
            _ => combine(at, op, end, Formula::Constant(1)).map(|end| (end, 0)),
        };
        let [left, right] = ends;
        let (low, high) = if first.starts_with('<') { (left, right) } else { (right, left) };
        let domain = Domain::Numbers(interval(at, inward(low, Op::Add)?, Some(inward(high, Op::Subtract)?))?);
        Ok(names.into_iter().map(|(name, extents)| Declaration::new(name, extents, domain.clone())).collect())
    }

    fn domain(&mut self) -> Result<Domain> {
        let is_grid = match (self.ahead(0), self.ahead(1)) {
            (Token::Name(name @ ("string" | "grid")), Token::Symbol("(")) => *name == "grid",
            (Token::Text(_), _) => return self.separated("|", Self::text).map(Domain::Words),
            _ => return self.interval().map(Domain::Numbers),
        };
        self.next += 2;
        let mut size = || self.extent().and_then(|size| self.expect(",").map(|()| size));
        let (rows, Extent { length, index }) = (is_grid.then(&mut size).transpose()?, size()?);
        let (alphabet, order) = (self.placed_text()?, self.order());
        self.expect(")")?;
        Ok(Domain::Letters(Box::new(Letters {
            row_index: rows.as_ref().and_then(|rows| rows.index.clone()),
            rows: rows.map(|rows| rows.length),
            length,
            index,
            alphabet,
            order,
            once: self.after("once", Self::text)?,
            contains: self.after("contains", Self::text)?,
            matches: self.after("matches", Self::placed_text)?,
            balanced: self.after("balanced", Self::placed_text)?,
        })))
    }
}

//! A syntax tree to the fields and lists that it stands for.

mod item;
mod letters;
mod names;
mod shapes;

use std::collections::BTreeMap;

use super::error::{Position, Result};
use super::expr::{Expr, saturate};
use super::model::*;
use super::shape::{EdgeRules, Shape};
use super::syntax::*;

pub(super) fn resolve(description: Description) -> Result<Format> {
    let mut resolver = Resolver::default();
    let root = resolver.block(&description.0, true)?;
    if let Some((at, _)) = resolver.column_shapes.first() {
        return Err(at.error("this option needs an array, or a column of a repeat; for the characters of a string, put it inside the parentheses"));
    }
    resolver.finish_reads()?;
    resolver.finish_shapes();
    let Resolver { mut fields, mut lists, sums, let_inputs, .. } = resolver;
    let reads_let = |field: &Field| [&field.low, &field.high].iter().any(|bound| bound.reads_let());
    mark_sizes(&mut fields);
    if fields.iter().any(|field| field.is_size && reads_let(field)) {
        let_inputs.into_iter().for_each(|id| fields[id].is_size = true);
        mark_sizes(&mut fields);
    }
    for list in &mut lists {
        list.uneven = fields[list.inner.clone()].iter().any(Field::sets_size);
        if list.holds_tests() {
            fields[list.counter.map_or(list.length, |(id, _)| id)].counts_tests = true;
        }
    }
    Ok(Format { description, root, fields, lists, sums, should_give_up: Default::default() })
}

/// What a size depends on is a size too.
fn mark_sizes(fields: &mut [Field]) {
    for id in (0..fields.len()).rev() {
        if fields[id].is_size {
            for used in [fields[id].low.variables(), fields[id].high.variables()].concat() {
                fields[used].is_size = true;
            }
        }
    }
}

#[derive(Default)]
struct Resolver {
    fields: Vec<Field>,
    lists: Vec<List>,
    sums: Vec<SumLimit>,
    /// The names in scope, each with its value or list.
    visible: Vec<(String, Node)>,
    /// The term of a `sum` sees into the blocks and arrays that have ended.
    in_sum: bool,
    /// For each field, the array, string, grid, repeat or list of edges whose values it holds.
    homes: BTreeMap<FieldId, ListId>,
    /// The single values of the repeats and edges that have ended, by name.
    columns: Vec<(String, FieldId)>,
    /// The fields that rules use as arrays, each with one such use.
    reads: Vec<(FieldId, Lexeme)>,
    /// The shapes of columns, until their repeat ends.
    column_shapes: Vec<(Position, Shape)>,
    lets: usize,
    patterns: usize,
    /// The fields that the values of `let`s come from.
    let_inputs: Vec<FieldId>,
}

impl Resolver {
    fn block(&mut self, statements: &[Statement], is_root: bool) -> Result<Node> {
        let mut nodes = Vec::new();
        for statement in statements {
            match statement {
                Statement::Line(items) => match self.line(items, None)? {
                    Node::Line(actions) if !items.iter().any(item::is_written) => nodes.extend(actions),
                    line => nodes.push(line),
                },
                Statement::Repeat(repeat) => nodes.push(self.with_columns(|this| this.repeat(repeat))?),
                Statement::Edges(edges) => nodes.push(self.with_columns(|this| this.edges(edges))?),
                Statement::Let(name, value) => nodes.push(self.running_value(name, value)?),
                Statement::Sum { at, term, limit } => self.sum(*at, term, limit)?,
            }
        }
        // A repeat of free length ends with the input, or at the fixed line that follows it.
        for (place, node) in nodes.iter().enumerate() {
            let Node::List(id) = *node else { continue };
            let length = &self.fields[self.lists[id].length];
            let sentinel = match nodes[place + 1..].iter().find(|node| !matches!(node, Node::Action(_))) {
                _ if length.kind != FREE_LENGTH => continue,
                None if is_root => Some(Vec::new()),
                Some(Node::Line(items)) => items.iter().map(literal).collect(),
                _ => None,
            };
            let message = "a repeat with a range must end the input, or be followed by a fixed line such as \"0 0\"";
            self.lists[id].sentinel = sentinel.ok_or_else(|| length.at.error(message))?;
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Block(nodes) })
    }

    /// Resolves a repeat or a list of edges, whose single values become its columns.
    fn with_columns(&mut self, resolve: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Node> {
        let (outer_shapes, outer_columns) = (std::mem::take(&mut self.column_shapes), self.columns.len());
        let (node, id) = (self.scoped(resolve)?, self.lists.len() - 1);
        let shapes = std::mem::replace(&mut self.column_shapes, outer_shapes);
        self.lists[id].shapes.extend(shapes.into_iter().map(|(_, shape)| shape));
        self.columns.truncate(outer_columns);
        let is_column = |field: &FieldId| !self.homes.contains_key(field) && self.fields[*field].is_written();
        let columns = self.lists[id].inner.clone().filter(is_column);
        self.columns.extend(columns.map(|field| (self.fields[field].name.clone(), field)));
        self.claim(id);
        Ok(node)
    }

    /// Makes a list the home of the fields in it that have none yet.
    fn claim(&mut self, id: ListId) {
        for field in self.lists[id].inner.clone() {
            self.homes.entry(field).or_insert(id);
        }
    }

    fn running_value(&mut self, name: &Lexeme, value: &Formula) -> Result<Node> {
        self.require_total(name.at)?;
        self.lets += 1;
        let update = self.update(name.at, MAX_SUMS - self.lets, value)?;
        self.declare(name, update)
    }

    fn update(&mut self, at: Position, total: usize, value: &Formula) -> Result<Node> {
        let value = self.expr(value)?;
        self.let_inputs.extend(value.variables());
        Ok(Node::Action(Box::new(Action { at, value, total: Some(total) })))
    }

    fn require_total(&self, at: Position) -> Result<()> {
        let message = format!("a description may have at most {MAX_SUMS} sums and lets together");
        at.require(self.sums.len() + self.lets < MAX_SUMS, &message)
    }

    fn repeat(&mut self, repeat: &Repeat) -> Result<Node> {
        let mut list = self.extent("the repeat", &repeat.rounds)?;
        let body = if repeat.choose { self.choice(repeat)? } else { self.block(&repeat.body, false)? };
        if !repeat.distinct_columns.is_empty() {
            let column = |name: &Lexeme| {
                let is_it = |id: &FieldId| {
                    self.fields[*id].name == name.text
                        && self.fields[*id].owner.is_none()
                        && self.fields[*id].is_written()
                };
                (list.length..self.fields.len())
                    .find(is_it)
                    .ok_or_else(|| name.at.error(format!("{} is not a single value of each round", name.text)))
            };
            list.shapes.push(Shape::DistinctRows(repeat.distinct_columns.iter().map(column).collect::<Result<_>>()?));
        }
        self.add_ordered(List { body, ..list }, repeat.order, repeat.at)
    }

    fn choice(&mut self, &Repeat { at, ref body, .. }: &Repeat) -> Result<Node> {
        let chooser = self.add_symbol("the choice", at, FieldKind::Word(Vec::new()), body.len())?;
        let (mut words, mut lines) = (Vec::new(), Vec::new());
        for statement in body {
            let fault = |at: Position| at.error("each choice must start with its own fixed word, such as \"1\"");
            let Statement::Line(items) = statement else { return Err(fault(at)) };
            match &items[0] {
                LineItem::Literal(word) if !words.contains(&word.text) => words.push(word.text.clone()),
                other => return Err(fault(item::position(other))),
            }
            let length = self.exact_length("the choice", at, Expr::Constant(1))?;
            let body = self.scoped(|this| this.line(&items[1..], None))?;
            at.require(!self.has_lines(&body), item::OWN_LINE)?;
            lines.push(self.add_list(List { layout: ListLayout::Words, length, body, ..List::default() }));
        }
        (self.fields[chooser].kind, self.fields[chooser].is_size) = (FieldKind::Word(words), true);
        Ok(Node::Choice(chooser, lines))
    }

    fn edges(&mut self, edges: &EdgeList) -> Result<Node> {
        let (at, is_tree, first) = (edges.at, edges.edges.is_none(), i64::from(!edges.from_zero));
        let count = self.expr(&edges.vertices)?;
        let vertices = self.exact_length("the list of vertices", at, count)?;
        let count = edges.edges.as_ref().map_or(Ok(Expr::Variable(vertices).plus(-1)), |count| self.expr(count))?;
        let length = self.exact_length("the list of edges", at, count)?;
        let labels = [Expr::Constant(first.into()), Expr::Variable(vertices).plus((first - 1).into())];
        let max_degree = edges.max_degree.as_ref().map(|most| self.expr(most)).transpose()?;
        let mut body = self.line(&edges.line, Some(&labels))?;
        let ends = Vec::from_iter((length..self.fields.len()).filter(|&id| self.fields[id].kind == FieldKind::Vertex));
        let has = |option| edges.options.contains(&option);
        let mut graph = Graph {
            vertices,
            ends: ends.try_into().map_err(|_| at.error("an edge needs exactly two bare names, as in { u, v }; to count vertices from 0, write \"from 0\" before it"))?,
            first,
            loopless: is_tree || has(GraphOption::Loopless) || has(GraphOption::Simple) || has(GraphOption::Dag),
            simple: has(GraphOption::Simple),
            connected: is_tree || has(GraphOption::Connected),
            directed: has(GraphOption::Directed) || has(GraphOption::Dag),
            acyclic: has(GraphOption::Dag),
        };
        let condition = self.edge_condition(&mut body, length, &mut graph);
        let shapes = Vec::from_iter(
            (condition.is_some() || max_degree.is_some()).then_some(Shape::Edges(EdgeRules { condition, max_degree })),
        );
        Ok(Node::List(self.add_list(List { length, body, graph: Some(graph), shapes, ..List::default() })))
    }

    fn sum(&mut self, at: Position, term: &Formula, limit: &Formula) -> Result<()> {
        self.in_sum = true;
        let term = self.expr(term)?;
        self.in_sum = false;
        let (limit, least, mut variables) = (self.expr(limit)?, saturate(self.span(&term).0), term.variables());
        variables.sort_unstable();
        variables.dedup();
        let (Some(&first), Some(last)) = (variables.first(), variables.last()) else {
            return Err(at.error("a sum needs a name to add up"));
        };
        let mut owners = variables.iter().filter_map(|&id| self.fields[id].owner);
        at.require(
            owners.all(|id| self.lists[id].inner.contains(last)),
            "the values in a sum must be in scope together",
        )?;
        let is_earlier = limit.variables().iter().all(|&id| id < first);
        at.require(is_earlier, "the limit of a sum may only use values that come before those it adds")?;
        at.require(least >= 0, "a sum cannot add values that may be negative")?;
        self.require_total(at)?;
        for &id in &variables {
            self.fields[id].sums.push(self.sums.len());
        }
        self.sums.push(SumLimit { at, term, limit, variables, least });
        Ok(())
    }

    fn add_field(&mut self, name: &str, at: Position, kind: FieldKind, [low, high]: [Expr; 2]) -> Result<FieldId> {
        let fits = |bound: &Expr| !matches!(bound, Expr::Constant(value) if i64::try_from(*value).is_err());
        at.require(
            fits(&low) && fits(&high),
            &format!("the bounds of {name} do not fit in 64 bits with sign; a larger number is a string of digits"),
        )?;
        let (is_size, is_kept) = (matches!(kind, FieldKind::Length { .. }), kind == FieldKind::Vertex);
        let span = (saturate(self.span(&low).0).max(if is_size { 0 } else { i64::MIN }), saturate(self.span(&high).1));
        let (name, anchor) = (name.to_owned(), self.anchor(&high));
        let field =
            Field { name, at, kind, low, high, span, wanted: span, anchor, is_size, is_kept, ..Field::default() };
        at.require(span.0 <= span.1, &format!("{} has no possible value: its range is empty", field.title()))?;
        self.fields.push(field);
        Ok(self.fields.len() - 1)
    }

    /// A field that picks one of `count` words or letters.
    fn add_symbol(&mut self, name: &str, at: Position, kind: FieldKind, count: usize) -> Result<FieldId> {
        self.add_field(name, at, kind, [Expr::Constant(0), Expr::Constant(count as i128 - 1)])
    }

    /// Follows `high` through indices and fixed lengths to the count that an input chooses.
    fn anchor(&self, high: &Expr) -> Option<(FieldId, i64)> {
        let (id, offset) = high.as_offset()?;
        let base = &self.fields[id];
        match base.kind {
            FieldKind::Index => base.anchor.map(|(count, _)| (count, offset)),
            FieldKind::Length { free: false } => base.anchor.map(|(count, more)| (count, offset + more)),
            _ => Some((id, offset)),
        }
    }

    fn exact_length(&mut self, name: &str, at: Position, length: Expr) -> Result<FieldId> {
        self.add_field(name, at, FieldKind::Length { free: false }, [length.clone(), length])
    }

    fn length(&mut self, name: &str, length: &Interval) -> Result<FieldId> {
        length.at.require(length.decimals == 0, "a length must be an integer")?;
        let bounds = self.bounds(length)?;
        self.add_field(name, length.at, FieldKind::Length { free: length.high.is_some() }, bounds)
    }

    /// A list of lines that has no body yet.
    fn extent(&mut self, name: &str, extent: &Extent) -> Result<List> {
        let mut list = List { length: self.length(name, &extent.length)?, ..List::default() };
        if let Some(name) = &extent.index {
            let bounds = [Expr::Constant(1), Expr::Variable(list.length)];
            let index = self.add_field(&name.text, name.at, FieldKind::Index, bounds)?;
            self.declare(name, Node::Value(index))?;
            list.index = Some(index);
        }
        Ok(list)
    }

    fn add_ordered(&mut self, mut list: List, order: ElementOrder, at: Position) -> Result<Node> {
        let ElementOrder { distinct, sorted } = order;
        let number = list.sole_field().filter(|&id| self.fields[id].is_number());
        at.require(number.is_some() || !sorted, "\"sorted\" needs single numbers")?;
        if let Some(id) = list.sole_field().filter(|_| distinct || sorted) {
            let reads_itself = self.reads.iter().any(|&(field, _)| field == id);
            let field = &mut self.fields[id];
            field.is_kept = true;
            field.is_ordered =
                number.is_some() && list.index.is_none() && !reads_itself && !(distinct && field.condition.is_some());
            // Values with rules of their own are put in order afterwards. That would break a rule between
            // neighbours, so there a repeated value is drawn again instead.
            if number.is_some() && !field.is_ordered && (sorted || !reads_itself) {
                list.shapes.push(Shape::Order(id, order));
                return Ok(Node::List(self.add_list(list)));
            }
        }
        Ok(Node::List(self.add_list(List { distinct, sorted, ..list })))
    }

    /// Adds a list whose body has just been resolved.
    fn add_list(&mut self, list: List) -> ListId {
        let (id, inner, length) = (self.lists.len(), list.length + 1..self.fields.len(), &self.fields[list.length]);
        let counter = if length.kind == FREE_LENGTH { Some((list.length, 0)) } else { length.anchor };
        for field in &mut self.fields[inner.clone()] {
            field.owner.get_or_insert(id);
        }
        self.lists.push(List { inner, counter, ..list });
        id
    }
}

fn literal(node: &Node) -> Option<String> {
    if let Node::Literal(word) = node { Some(word.clone()) } else { None }
}

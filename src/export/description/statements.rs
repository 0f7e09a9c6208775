//! Blocks, repeats, edges and sums as Python.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::expressions::{Binding, NamesInScope, parts, quoted};
use crate::format::syntax::{
    Aggregate, Description, EdgeList, Extent, Formula, GraphOption, Lexeme, LineItem, Position, Repeat, Statement,
};

#[derive(Default)]
pub(super) struct PythonValidator {
    pub scope: NamesInScope,
    lines: Vec<String>,
    depth: usize,
    /// Every name so far, in order.
    pub declared: Vec<Declared>,
    /// Of the innermost repeat or list of edges.
    pub rounds: RoundColumns,
    skipped_lines: BTreeSet<usize>,
}

pub(super) struct Declared {
    pub binding: Binding,
    /// Where each of its numbers, or else each of its strings, has been read.
    pub read_at: Option<ReadPoint>,
}

#[derive(Clone, Copy)]
pub(super) struct ReadPoint {
    line: usize,
    depth: usize,
    pub is_string: bool,
}

#[derive(Default)]
pub(super) struct RoundColumns {
    pub columns: Vec<Binding>,
    /// The lines that check whole columns, once the rounds have ended.
    pub checks: Vec<String>,
}

impl PythonValidator {
    /// The program, and the lines of the description that have a rule which it does not check.
    pub fn write(Description(statements): &Description) -> Result<(String, BTreeSet<usize>)> {
        let mut this = Self { depth: 1, ..Self::default() };
        this.block(statements)?;
        let mut text = String::new();
        for Declared { binding, .. } in &this.declared {
            text += &format!("{} = Name({})\n", binding.variable, quoted(&binding.name));
        }
        let body = this.lines.join("\n");
        Ok((format!("{text}\n\ndef read():\n{body}\n\n\nvalidate(read)\n"), this.skipped_lines))
    }

    pub fn emit(&mut self, line: impl AsRef<str>) {
        self.lines.push("    ".repeat(self.depth) + line.as_ref());
    }

    pub fn check(at: Position, holds: &str, rule: &str) -> String {
        format!("need({holds}, {})", quoted(&format!("{rule}, as line {} of the description says", at.line)))
    }

    pub fn need(&mut self, at: Position, holds: &str, rule: &str) {
        self.emit(Self::check(at, holds, rule));
    }

    pub fn skip(&mut self, at: Position) {
        self.skipped_lines.insert(at.line);
    }

    /// Lines below `head`. The names that they declare go out of scope.
    pub fn nested(&mut self, head: String, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.emit(head + ":");
        let (names, lines) = (self.scope.visible.len(), self.lines.len());
        self.depth += 1;
        fill(self)?;
        if self.lines.len() == lines {
            self.emit("pass");
        }
        self.depth -= 1;
        self.scope.visible.truncate(names);
        Ok(())
    }

    /// It is not in scope yet.
    pub fn new_name(&mut self, name: &str) -> Binding {
        let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
        let binding =
            Binding { name: name.into(), variable: format!("{letters}_{}", self.declared.len()), is_single: true };
        self.declared.push(Declared { binding: binding.clone(), read_at: None });
        binding
    }

    pub fn note_read(&mut self, binding: &Binding, is_string: bool) {
        let point = ReadPoint { line: self.lines.len() - 1, depth: self.depth, is_string };
        for declared in self.declared.iter_mut().filter(|declared| declared.binding.variable == binding.variable) {
            declared.read_at = Some(point);
        }
    }

    /// A loop over the `places` that a Python expression gives.
    pub fn each(
        &mut self,
        index: Option<&Lexeme>,
        places: &str,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let index = index.map(|index| self.new_name(&index.text));
        let target = index.as_ref().map_or("_".into(), |index| format!("{}.value", index.variable));
        self.nested(format!("for {target} in {places}"), |this| {
            this.scope.visible.extend(index);
            fill(this)
        })
    }

    /// `goes_on` tells whether one of unstated length has another element.
    pub fn places(&self, extent: &Extent, goes_on: &str) -> Result<String> {
        Ok(match extent.length.high {
            Some(_) => format!("between({}, {goes_on})", self.scope.bounds(&extent.length)?),
            None => format!("exactly({})", self.scope.python(&extent.length.low)?),
        })
    }

    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        for (place, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Line(items) => self.line(items, "")?,
                Statement::Repeat(repeat) => self.repeat(repeat, &fixed_line(&statements[place + 1..]))?,
                Statement::Edges(edges) => self.edges(edges)?,
                Statement::Sum { at, term, limit } => self.sum(*at, term, limit)?,
                Statement::Let(name, value) => {
                    let binding = self.new_name(&name.text);
                    self.emit(format!("{}.value = {}", binding.variable, self.scope.python(value)?));
                    self.scope.visible.push(binding);
                }
            }
        }
        Ok(())
    }

    /// Writes a loop whose single values become columns, and gives those.
    fn with_columns(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Binding>> {
        self.emit("");
        let (start, outer, outer_columns) =
            (self.lines.len() - 1, std::mem::take(&mut self.rounds), self.scope.columns.len());
        write(self)?;
        let RoundColumns { columns, checks } = std::mem::replace(&mut self.rounds, outer);
        let starts = Vec::from_iter(columns.iter().map(|column| format!("{}.start()", column.variable)));
        self.lines[start] += &starts.join("; ");
        checks.iter().for_each(|check| self.emit(check));
        self.scope.columns.truncate(outer_columns);
        self.scope.columns.extend(columns.iter().map(|column| Binding { is_single: false, ..column.clone() }));
        Ok(columns)
    }

    fn repeat(&mut self, repeat: &Repeat, last_line: &str) -> Result<()> {
        let mut places = self.places(&repeat.rounds, &format!("lambda: lines_go_on({})", quoted(last_line)))?;
        if repeat.order.distinct {
            places = format!("distinct_rounds({places})");
        }
        let body = |this: &mut Self| if repeat.choose { this.choice(&repeat.body) } else { this.block(&repeat.body) };
        let columns = self.with_columns(|this| this.each(repeat.rounds.index.as_ref(), &places, body))?;
        if let Some(only) = columns.first().filter(|_| repeat.order.sorted) {
            self.need(repeat.at, &format!("are_sorted({}.values)", only.variable), "the rounds must be sorted");
        }
        let column = |name: &Lexeme| columns.iter().find(|column| column.name == name.text);
        match repeat.distinct_columns.iter().map(column).collect::<Option<Vec<_>>>() {
            Some(named) if named.is_empty() => {}
            Some(named) => {
                let values = Vec::from_iter(named.iter().map(|column| format!("{}.values", column.variable)));
                let holds = format!("are_distinct(list(zip({})))", values.join(", "));
                self.need(repeat.at, &holds, "the rounds must be distinct");
            }
            None => self.skip(repeat.at),
        }
        Ok(())
    }

    fn choice(&mut self, lines: &[Statement]) -> Result<()> {
        self.emit("chosen = token().decode()");
        for (place, line) in lines.iter().enumerate() {
            let Statement::Line(items) = line else { bail!("a choice is no line") };
            let [LineItem::Literal(word), rest @ ..] = &items[..] else { bail!("a choice has no fixed word") };
            let head = format!("{} chosen == {}", if place == 0 { "if" } else { "elif" }, quoted(&word.text));
            self.nested(head, |this| this.items(rest, "").map(|()| this.emit("end_line()")))?;
        }
        self.nested("else".into(), |this| {
            this.emit("need(False, f\"no line starts with {chosen}\")");
            Ok(())
        })
    }

    fn edges(&mut self, edges: &EdgeList) -> Result<()> {
        let (at, vertices) = (edges.at, self.scope.python(&edges.vertices)?);
        self.emit(format!("vertices = len(exactly({vertices}))"));
        let count = edges.edges.as_ref().map_or(Ok("vertices - 1".into()), |count| self.scope.python(count))?;
        let labels = if edges.from_zero { "0, vertices - 1" } else { "1, vertices" };
        self.with_columns(|this| this.each(None, &format!("exactly({count})"), |this| this.line(&edges.line, labels)))?;
        let mut ends = Vec::new();
        for item in &edges.line {
            if let LineItem::Vertex(name) = item {
                ends.push(self.scope.find(&name.text)?.variable.clone());
            }
        }
        self.emit(format!("edges = Edges(vertices, {})", ends.join(", ")));

        let (has, is_tree) = (|option| edges.options.contains(&option), edges.edges.is_none());
        let is_directed = if has(GraphOption::Directed) || has(GraphOption::Dag) { "True" } else { "False" };
        let rules = [
            (has(GraphOption::Loopless) || has(GraphOption::Simple), "are_loopless()".into(), "no edge may be a loop"),
            (has(GraphOption::Simple), format!("are_simple({is_directed})"), "no edge may repeat"),
            (is_tree || has(GraphOption::Connected), "are_connected()".into(), "the edges must connect all vertices"),
            (has(GraphOption::Dag), "are_acyclic()".into(), "the edges must form no cycle"),
        ];
        for (_, holds, rule) in rules.iter().filter(|(applies, ..)| *applies) {
            self.need(at, &format!("edges.{holds}"), rule);
        }
        if let Some(most) = &edges.max_degree {
            self.need(
                at,
                &format!("edges.greatest_degree() <= {}", self.scope.python(most)?),
                "the degrees are bounded",
            );
        }
        Ok(())
    }

    /// The term is added wherever the last of its names has been read.
    fn sum(&mut self, at: Position, term: &Formula, limit: &Formula) -> Result<()> {
        let (mut scope, mut points) = (NamesInScope::default(), Vec::new());
        for part in parts(term) {
            let (name, is_length) = match part {
                Formula::Variable(name) | Formula::Aggregate(Aggregate::Min | Aggregate::Max, name) => (name, false),
                Formula::Aggregate(_, name) => (name, true),
                _ => continue,
            };
            let fits = |declared: &&Declared| {
                declared.binding.name == name.text && declared.read_at.is_some_and(|point| point.is_string == is_length)
            };
            let [only] = Vec::from_iter(self.declared.iter().filter(fits))[..] else {
                self.skip(at);
                return Ok(());
            };
            scope.visible.push(only.binding.clone());
            points.extend(only.read_at);
        }
        let Some(last) = points.into_iter().max_by_key(|point| point.line) else { bail!("a sum adds no name") };
        let total = self.new_name("sum").variable;
        self.lines[last.line] += &format!("\n{}{total}.value += {}", "    ".repeat(last.depth), scope.python(term)?);
        self.need(at, &format!("{total}.value <= {}", self.scope.python(limit)?), "the sum is bounded");
        Ok(())
    }
}

/// The text of the first line that these statements write, if it is fixed. It ends a repeat of unstated length.
fn fixed_line(following: &[Statement]) -> String {
    let words = |statement: &Statement| {
        let Statement::Line(items) = statement else { return None };
        let fixed =
            items.iter().filter_map(|item| if let LineItem::Literal(word) = item { Some(&*word.text) } else { None });
        Some(Vec::from_iter(fixed).join(" ")).filter(|line| !line.is_empty())
    };
    following.iter().find_map(words).unwrap_or_default()
}

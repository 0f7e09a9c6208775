//! A syntax tree to its canonical text.

use std::fmt::{Display, Formatter, Result};

use super::expression::{ARITHMETIC, COMPARISON, FUNCTIONS, NEGATION, OPERATORS, POWER};
use super::*;
use crate::format::token::spell_number;

impl Display for Description {
    fn fmt(&self, f: &mut Formatter) -> Result {
        self.0.iter().try_for_each(|statement| writeln!(f, "{statement}"))
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Statement::Line(items) => f.write_str(&spell_line(items)),
            Statement::Let(name, value) => write!(f, "let {} = {value}", name.text),
            Statement::Sum { term, limit, .. } => write!(f, "sum {term} <= {limit}"),
            Statement::Repeat(Repeat { rounds, order, distinct_columns, choose, body, .. }) => {
                write!(f, "repeat {rounds}")?;
                if !distinct_columns.is_empty() {
                    write!(f, " distinct({})", join(distinct_columns.iter().map(|name| &name.text), ", "))?;
                }
                write!(f, "{order}{}", if *choose { " choose" } else { "" })?;
                match &body[..] {
                    [line @ Statement::Line(_)] => write!(f, " {{ {line} }}"),
                    _ => write!(f, " {{\n  {}\n}}", join(body, "\n").replace('\n', "\n  ")),
                }
            }
            Statement::Edges(EdgeList { vertices, edges, options, max_degree, from_zero, line, .. }) => {
                match edges {
                    Some(edges) => write!(f, "graph({vertices}, {edges})")?,
                    None => write!(f, "tree({vertices})")?,
                }
                options.iter().try_for_each(|&option| write!(f, " {}", GRAPH_OPTIONS[option as usize].0))?;
                f.write_str(&after(" degree <= ", max_degree.as_ref()))?;
                write!(f, "{} {{ {} }}", if *from_zero { " from 0" } else { "" }, spell_line(line))
            }
        }
    }
}

fn spell_line(items: &[LineItem]) -> String {
    let mut text = items[0].to_string();
    for pair in items.windows(2) {
        let is_attached = matches!(pair, [LineItem::Literal(_) | LineItem::Vertex(_), LineItem::Condition(..)]);
        text += &format!("{} {}", if is_attached { "" } else { "," }, pair[1]);
    }
    text
}

impl Display for LineItem {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let item @ Declaration { name, extents, domain, order, contains, mirrored, condition } = match self {
            LineItem::Condition(_, holds) => return write!(f, "where {}", spell_condition(holds)),
            LineItem::Update(name, value) => return write!(f, "{} = {value}", name.text),
            LineItem::Literal(word) => return f.write_str(&quoted(&word.text)),
            LineItem::Vertex(name) => return f.write_str(&name.text),
            LineItem::Declaration(declaration) => &**declaration,
        };
        let extents = join(extents.iter().map(|extent| format!("[{extent}]")), "");
        let contains = join(
            contains.iter().map(|each| format!(" contains {}{}", each.values, after(" times ", each.times.as_ref()))),
            "",
        );
        let mirrored = after(" ", mirrored.then(|| if item.has_rows() { "symmetric" } else { "palindrome" }));
        let condition = after(" where ", condition.as_ref().map(|condition| spell(condition, 0)));
        write!(f, "{}{extents}: {domain}{order}{contains}{mirrored}{condition}", name.text)
    }
}

impl Display for Domain {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Domain::Numbers(range) => range.fmt(f),
            Domain::Words(words) => f.write_str(&join(words.iter().map(|word| quoted(word)), " | ")),
            Domain::Letters(letters) => letters.fmt(f),
        }
    }
}

impl Display for Letters {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let [row_index, index] =
            [&self.row_index, &self.index].map(|name| after(" as ", name.as_ref().map(|name| &name.text)));
        match &self.rows {
            Some(rows) => write!(f, "grid({rows}{row_index}, ")?,
            None => f.write_str("string(")?,
        }
        write!(f, "{}{index}, {}{})", self.length, quoted(&self.alphabet.text), self.order)?;
        let [matches, balanced] =
            [&self.matches, &self.balanced].map(|option| option.as_ref().map(|lexeme| &lexeme.text));
        let options = [
            (" once ", self.once.as_ref()),
            (" contains ", self.contains.as_ref()),
            (" matches ", matches),
            (" balanced ", balanced),
        ];
        options.into_iter().try_for_each(|(word, text)| f.write_str(&after(word, text.map(|text| quoted(text)))))
    }
}

impl Display for Extent {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}{}", self.length, after(" as ", self.index.as_ref().map(|name| &name.text)))
    }
}

impl Display for ElementOrder {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}{}", if self.distinct { " distinct" } else { "" }, if self.sorted { " sorted" } else { "" })
    }
}

impl Display for Interval {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let bound = |bound: &Formula| match bound {
            Formula::Constant(value) if self.decimals > 0 => spell_number(*value, self.decimals),
            _ => bound.to_string(),
        };
        write!(f, "{}{}", bound(&self.low), after("..", self.high.as_ref().map(bound)))
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&spell(self, ARITHMETIC))
    }
}

/// A leading minus would make `where` read as the name of a value.
fn spell_condition(holds: &Formula) -> String {
    let text = spell(holds, 0);
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// In parentheses, if it binds less tightly than `weakest`.
fn spell(formula: &Formula, weakest: u8) -> String {
    let (text, strength) = match formula {
        Formula::Constant(value) => (constant(*value), if *value < 0 { NEGATION } else { u8::MAX }),
        Formula::Variable(name) | Formula::Running(name) | Formula::Symbol(name, _) => return name.text.clone(),
        Formula::Text(symbol) => return quoted(&symbol.text),
        Formula::Count(name, value) => return format!("count({}, {value})", name.text),
        Formula::Element(name, indices) => {
            return name.text.clone() + &join(indices.iter().map(|index| format!("[{index}]")), "");
        }
        Formula::Aggregate(aggregate, name) => return format!("{}({})", FUNCTIONS[*aggregate as usize].0, name.text),
        Formula::Binary(Op::Subtract, operands) if operands[0] == Formula::Constant(0) => {
            (format!("-{}", spell(&operands[1], POWER)), NEGATION)
        }
        Formula::Binary(Op::Absolute, operands) => return format!("abs({})", spell(&operands[0], 0)),
        Formula::Binary(Op::Prime, operands) => return format!("prime({})", spell(&operands[0], 0)),
        Formula::Binary(op, operands) => {
            let [left, right] = &**operands;
            let Some(&(sign, _, strength)) = OPERATORS.iter().find(|(_, other, _)| other == op) else {
                let name = match op {
                    Op::Min => "min",
                    Op::Max => "max",
                    _ => "gcd",
                };
                return format!("{name}({}, {})", spell(left, 0), spell(right, 0));
            };
            let left = spell(left, strength + u8::from(matches!(strength, COMPARISON | POWER)));
            let space = if strength < ARITHMETIC { " " } else { "" };
            (format!("{left}{space}{sign}{space}{}", spell(right, POWER.min(strength + 1))), strength)
        }
    };
    if strength < weakest { format!("({text})") } else { text }
}

/// `2e5` for a large round number.
fn constant(value: i128) -> String {
    let short = format!("{value:e}");
    if value.unsigned_abs() >= 10_000 && !short.contains('.') { short } else { value.to_string() }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn after(prefix: &str, part: Option<impl Display>) -> String {
    part.map(|part| format!("{prefix}{part}")).unwrap_or_default()
}

fn join(parts: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(separator)
}

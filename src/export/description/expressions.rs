//! The names in scope, and expressions over them.

use anyhow::{Context, Result};

use crate::export::yaml;
use crate::format::syntax::{Aggregate, Formula, Interval, Op};

/// A name of the description, and the `Name` of `reader.py` that holds it.
#[derive(Clone)]
pub(super) struct Binding {
    pub name: String,
    pub variable: String,
    /// It is one value here, and not an array, a string or an ended column.
    pub is_single: bool,
}

#[derive(Default)]
pub(super) struct NamesInScope {
    pub visible: Vec<Binding>,
    /// The single values of the repeats and edges that have ended.
    pub columns: Vec<Binding>,
}

/// A string of Python.
pub(super) fn quoted(text: &str) -> String {
    yaml(text)
}

/// The expression and everything in it.
pub(super) fn parts(formula: &Formula) -> Vec<&Formula> {
    let operands = match formula {
        Formula::Element(_, indices) => &indices[..],
        Formula::Binary(_, operands) => &operands[..],
        Formula::Count(_, operand) => std::slice::from_ref(&**operand),
        _ => &[],
    };
    [formula].into_iter().chain(operands.iter().flat_map(parts)).collect()
}

impl NamesInScope {
    pub fn find(&self, name: &str) -> Result<&Binding> {
        let mut all = self.visible.iter().rev().chain(self.columns.iter().rev());
        all.find(|binding| binding.name == name).with_context(|| format!("the description has no {name} here"))
    }

    pub fn python(&self, formula: &Formula) -> Result<String> {
        Ok(match formula {
            Formula::Constant(value) => value.to_string(),
            Formula::Text(word) => format!("code({})", quoted(&word.text)),
            Formula::Variable(name) | Formula::Running(name) | Formula::Symbol(name, _) => {
                format!("{}.value", self.find(&name.text)?.variable)
            }
            Formula::Element(name, indices) => {
                let indices: Vec<_> = indices.iter().map(|index| self.python(index)).collect::<Result<_>>()?;
                format!("{}.at({})", self.find(&name.text)?.variable, indices.join(", "))
            }
            Formula::Count(name, value) => {
                format!("{}.count({})", self.find(&name.text)?.variable, self.python(value)?)
            }
            Formula::Aggregate(aggregate, name) => {
                let Binding { variable, is_single, .. } = self.find(&name.text)?;
                match aggregate {
                    Aggregate::Length if self.visible.iter().any(|seen| seen.name == name.text) => {
                        format!("{variable}.length")
                    }
                    Aggregate::Length => format!("len({variable}.values)"),
                    Aggregate::Min | Aggregate::Max if *is_single => format!("{variable}.value"),
                    Aggregate::Min => format!("{variable}.all(min)"),
                    Aggregate::Max => format!("{variable}.all(max)"),
                    Aggregate::Sum => format!("{variable}.all(sum)"),
                }
            }
            Formula::Binary(op, operands) => applied(*op, &self.python(&operands[0])?, &self.python(&operands[1])?),
        })
    }

    /// Both ends, scaled as its decimals say.
    pub fn bounds(&self, range: &Interval) -> Result<String> {
        let bound = |formula: &Formula| match formula {
            Formula::Constant(_) => self.python(formula),
            _ if range.decimals == 0 => self.python(formula),
            _ => Ok(format!("{} * 10**{}", self.python(formula)?, range.decimals)),
        };
        Ok(format!("{}, {}", bound(&range.low)?, bound(range.high.as_ref().unwrap_or(&range.low))?))
    }
}

fn applied(op: Op, a: &str, b: &str) -> String {
    let between = |sign: &str| format!("({a} {sign} {b})");
    let call = |function: &str| format!("{function}({a}, {b})");
    match op {
        Op::Add => between("+"),
        Op::Subtract => between("-"),
        Op::Multiply => between("*"),
        Op::Less => between("<"),
        Op::AtMost => between("<="),
        Op::Greater => between(">"),
        Op::AtLeast => between(">="),
        Op::Equal => between("=="),
        Op::Unequal => between("!="),
        Op::And => format!("bool{}", between("and")),
        Op::Or => format!("bool{}", between("or")),
        Op::Divide => call("divide"),
        Op::Remainder => call("remainder"),
        Op::Power => call("power"),
        Op::Min => call("min"),
        Op::Max => call("max"),
        Op::Gcd => call("gcd"),
        Op::Absolute => format!("abs({a})"),
        Op::Prime => format!("prime({a})"),
    }
}

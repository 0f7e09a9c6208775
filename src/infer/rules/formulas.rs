//! Terms as the description writes them.

use super::RuleBook;
use super::names::index_name;
use crate::infer::term::{Function, Op, Term};

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// `200000` as `2e5`.
fn number(value: i128) -> String {
    let text = value.to_string();
    let digits = text.trim_end_matches('0');
    if text.len() - digits.len() >= 4 && value != 0 { format!("{digits}e{}", text.len() - digits.len()) } else { text }
}

/// The sign of an operator, and how tightly it binds.
pub fn sign(op: Op) -> (&'static str, u8) {
    match op {
        Op::Power => ("^", 4),
        Op::Multiply => ("*", 3),
        Op::Divide => ("/", 3),
        Op::Remainder => (" % ", 3),
        Op::Add => ("+", 2),
        Op::Subtract => ("-", 2),
        Op::Equal => (" == ", 1),
        Op::Unequal => (" != ", 1),
        Op::Less => (" < ", 1),
        Op::And => (" and ", 0),
        Op::Or => (" or ", 0),
        _ => (" <= ", 1),
    }
}

impl RuleBook<'_> {
    /// A term that the language cannot say comes out as text that does not parse, so its rule is refused.
    pub(super) fn show(&self, term: &Term) -> String {
        match term {
            Term::Number(value) => number(*value),
            Term::Slot(slot) => self.names[*slot].clone(),
            Term::Element { slot, depth } => format!("{}[{}]", self.names[*slot], index_name(*depth)),
            Term::Place(depth) => index_name(*depth),
            Term::Letter(letter) => quoted(&letter.to_string()),
            Term::Call(Function::At, parts) => {
                parts[1..].iter().fold(self.show(&parts[0]), |list, index| format!("{list}[{}]", self.show(index)))
            }
            Term::Binary(Op::Multiply, sides) if sides[0] == Term::Number(-1) => {
                format!("-{}", self.operand(&sides[1], 5))
            }
            Term::Binary(op @ (Op::Equal | Op::Unequal), sides)
                if let [Term::Call(Function::Tuple, ours), Term::Call(Function::Tuple, theirs)] = &**sides =>
            {
                let pairs: Vec<_> = ours
                    .iter()
                    .zip(theirs)
                    .map(|(a, b)| format!("{}{}{}", self.show(a), sign(*op).0, self.show(b)))
                    .collect();
                format!("({})", pairs.join(if *op == Op::Equal { " and " } else { " or " }))
            }
            Term::Binary(op, sides) => {
                let (sign, level) = sign(*op);
                format!(
                    "{}{sign}{}",
                    self.operand(&sides[0], level + u8::from(*op == Op::Power || level == 1)),
                    self.operand(&sides[1], level + 1)
                )
            }
            Term::Call(function, arguments) => {
                let name = format!("{function:?}").to_lowercase();
                let mut shown = arguments.iter().map(|argument| self.show(argument));
                let first = shown.next().unwrap_or_default();
                if arguments.len() == 1 {
                    format!("{name}({first})")
                } else {
                    shown.fold(first, |a, b| format!("{name}({a}, {b})"))
                }
            }
            Term::Decimal { .. } | Term::Symbol(_) | Term::Dots => "?".to_owned(),
        }
    }

    pub(super) fn operand(&self, term: &Term, level: u8) -> String {
        let is_loose = matches!(term, Term::Binary(op, _) if sign(*op).1 < level)
            || matches!(term, Term::Number(..0) if level > 2);
        if is_loose { format!("({})", self.show(term)) } else { self.show(term) }
    }
}

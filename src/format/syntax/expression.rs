//! Parses expressions and ranges.

use super::lex::Token;
use super::parse::Parser;
use super::{Aggregate, Formula, Interval, Lexeme, Op, Position};
use crate::format::error::Result;

/// Also bounds how deep an expression can be.
const MAX_OPERANDS: usize = 64;

pub(super) const COMPARISON: u8 = 3;
pub(super) const ARITHMETIC: u8 = 4;
pub(super) const NEGATION: u8 = 6;
pub(super) const POWER: u8 = 7;

/// Each operator, with how tightly it binds.
pub(super) const OPERATORS: [(&str, Op, u8); 14] = [
    ("or", Op::Or, 1),
    ("and", Op::And, 2),
    ("<", Op::Less, COMPARISON),
    ("<=", Op::AtMost, COMPARISON),
    (">", Op::Greater, COMPARISON),
    (">=", Op::AtLeast, COMPARISON),
    ("==", Op::Equal, COMPARISON),
    ("!=", Op::Unequal, COMPARISON),
    ("+", Op::Add, ARITHMETIC),
    ("-", Op::Subtract, ARITHMETIC),
    ("*", Op::Multiply, 5),
    ("/", Op::Divide, 5),
    ("%", Op::Remainder, 5),
    ("^", Op::Power, POWER),
];

/// In the order of `Aggregate`.
pub(super) const FUNCTIONS: [(&str, Aggregate); 4] =
    [("sum", Aggregate::Sum), ("min", Aggregate::Min), ("max", Aggregate::Max), ("len", Aggregate::Length)];

/// One end of a range, and its number of decimals.
pub(super) type RangeEnd = (Formula, u32);

impl Parser<'_> {
    /// An expression whose operators bind at least as tightly as `weakest`.
    pub(super) fn formula(&mut self, weakest: u8) -> Result<Formula> {
        self.operands = 0;
        self.expression(weakest)
    }

    pub(super) fn interval(&mut self) -> Result<Interval> {
        let (at, low) = (self.here(), self.range_end()?);
        interval(at, low, self.after("..", Self::range_end)?)
    }

    pub(super) fn range_end(&mut self) -> Result<RangeEnd> {
        let signs = usize::from(self.sees("-"));
        if let Token::Number { value, digits: digits @ 1.. } = *self.ahead(signs) {
            self.next += signs + 1;
            return Ok((Formula::Constant(if signs == 1 { -value } else { value }), digits));
        }
        Ok((self.formula(ARITHMETIC)?, 0))
    }

    fn expression(&mut self, weakest: u8) -> Result<Formula> {
        let mut left = self.operand()?;
        let mut compared = false;
        while let Some(&(_, op, strength)) =
            OPERATORS.iter().find(|(text, _, strength)| *strength >= weakest && self.sees(text))
        {
            let at = self.here();
            if strength == COMPARISON && std::mem::replace(&mut compared, true) {
                return Err(at.error("join comparisons with \"and\""));
            }
            self.next += 1;
            left = combine(at, op, left, self.expression(POWER.min(strength + 1))?)?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Formula> {
        let at = self.here();
        self.operands += 1;
        if self.operands > MAX_OPERANDS {
            return Err(at.error(format!("an expression may have at most {MAX_OPERANDS} operands and brackets")));
        }
        match *self.ahead(0) {
            Token::Symbol("-") => {
                self.next += 1;
                combine(at, Op::Subtract, Formula::Constant(0), self.expression(POWER)?)
            }
            Token::Symbol("(") => self.enclosed("(", ")", |parser| parser.expression(0)),
            Token::Number { value, digits: 0 } => {
                self.next += 1;
                Ok(Formula::Constant(value))
            }
            Token::Text(ref text) => {
                let symbol = Formula::Text(Lexeme { at, text: text.clone() });
                self.next += 1;
                Ok(symbol)
            }
            Token::Name(name) if *self.ahead(1) == Token::Symbol("(") => {
                self.next += 1;
                self.enclosed("(", ")", |parser| parser.arguments(name, at))
            }
            Token::Name(_) => {
                let (name, indices) = (self.name()?, self.subscripts(|parser| parser.expression(ARITHMETIC))?);
                Ok(if indices.is_empty() { Formula::Variable(name) } else { Formula::Element(name, indices) })
            }
            _ => Err(self.unexpected("an integer or a name")),
        }
    }

    fn arguments(&mut self, function: &str, at: Position) -> Result<Formula> {
        let is_one_name = matches!((self.ahead(0), self.ahead(1)), (Token::Name(_), Token::Symbol(")")));
        let op = match FUNCTIONS.iter().find(|(name, _)| *name == function).map(|&(_, aggregate)| aggregate) {
            Some(Aggregate::Min) if !is_one_name => Op::Min,
            Some(Aggregate::Max) if !is_one_name => Op::Max,
            Some(aggregate) => return Ok(Formula::Aggregate(aggregate, self.name()?)),
            None if function == "abs" => return combine(at, Op::Absolute, self.expression(0)?, Formula::Constant(0)),
            None if function == "prime" => return combine(at, Op::Prime, self.expression(0)?, Formula::Constant(0)),
            None if function == "gcd" => Op::Gcd,
            None if function == "count" => {
                let name = self.name()?;
                self.expect(",")?;
                return Ok(Formula::Count(name, Box::new(self.expression(ARITHMETIC)?)));
            }
            None => {
                let known = "min, max, abs, gcd, prime, sum, len or count";
                return Err(at.error(format!("unknown function {function}: use {known}")));
            }
        };
        let mut result = self.expression(0)?;
        while self.eat(",") {
            result = combine(at, op, result, self.expression(0)?)?;
        }
        Ok(result)
    }
}

/// Gives both ends the decimals of the longer one.
pub(super) fn interval(at: Position, low: RangeEnd, high: Option<RangeEnd>) -> Result<Interval> {
    let decimals = high.as_ref().map_or(low.1, |high| high.1.max(low.1));
    let scale = |(end, own): RangeEnd| match end {
        Formula::Constant(_) => combine(at, Op::Multiply, end, Formula::Constant(10i128.pow(decimals - own))),
        _ => Ok(end),
    };
    Ok(Interval { at, low: scale(low)?, high: high.map(scale).transpose()?, decimals })
}

/// Folds constants, so that their spelling does not matter and most bounds cost nothing to evaluate.
pub(super) fn combine(at: Position, op: Op, left: Formula, right: Formula) -> Result<Formula> {
    let (&Formula::Constant(a), &Formula::Constant(b)) = (&left, &right) else {
        return Ok(Formula::Binary(op, Box::new([left, right])));
    };
    op.apply(a, b).map(Formula::Constant).ok_or_else(|| at.error("this overflows or divides by zero"))
}

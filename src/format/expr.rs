//! Integer expressions, over names in a syntax tree and over fields once resolved.

use super::model::FieldId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    /// Of the first operand; the second is 0.
    Absolute,
    /// Of the first operand, like `Absolute`.
    Prime,
    Gcd,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

impl Op {
    /// `None` on overflow or division by zero. Truth is 1 and falsehood 0.
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Op::Add => a.checked_add(b),
            Op::Subtract => a.checked_sub(b),
            Op::Multiply => a.checked_mul(b),
            Op::Divide => a.checked_div(b),
            Op::Remainder => a.checked_rem(b),
            Op::Power => a.checked_pow(b.try_into().ok()?),
            Op::Min => Some(a.min(b)),
            Op::Max => Some(a.max(b)),
            Op::Absolute => a.checked_abs(),
            Op::Prime => Some((a > 1 && primal_check::miller_rabin(a.try_into().ok()?)).into()),
            Op::Gcd => num_integer::gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().ok(),
            Op::Less => Some((a < b).into()),
            Op::AtMost => Some((a <= b).into()),
            Op::Greater => Some((a > b).into()),
            Op::AtLeast => Some((a >= b).into()),
            Op::Equal => Some((a == b).into()),
            Op::Unequal => Some((a != b).into()),
            Op::And => Some((a != 0 && b != 0).into()),
            Op::Or => Some((a != 0 || b != 0).into()),
        }
    }

    pub(super) fn compares(self) -> bool {
        matches!(self, Op::Less | Op::AtMost | Op::Greater | Op::AtLeast | Op::Equal | Op::Unequal)
    }

    /// An interval that holds every result for operands in `a` and `b`.
    pub(super) fn span(self, a: ValueSpan, b: ValueSpan) -> ValueSpan {
        let corners = || {
            let at = |x, y| self.apply(x, y);
            let all = [at(a.0, b.0)?, at(a.0, b.1)?, at(a.1, b.0)?, at(a.1, b.1)?];
            Some((all.into_iter().min()?, all.into_iter().max()?))
        };
        let span = match self {
            Op::Add | Op::Subtract | Op::Multiply | Op::Min | Op::Max => corners(),
            Op::Divide if b.0 > 0 || b.1 < 0 => corners(),
            Op::Power if a.0 > 0 => corners(),
            Op::Divide | Op::Remainder if a.0 >= 0 && b.0 >= 0 => Some((0, a.1)),
            Op::Divide | Op::Remainder | Op::Power => None,
            Op::Absolute => corners().map(|(_, most)| (0, most)),
            Op::Gcd => [a.0, a.1, b.0, b.1].map(i128::saturating_abs).into_iter().max().map(|most| (0, most)),
            _ => Some((0, 1)),
        };
        span.unwrap_or((i128::MIN, i128::MAX))
    }
}

pub(super) type ValueSpan = (i128, i128);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregate {
    Sum,
    Min,
    Max,
    Length,
}

/// Once resolved, an array is known by the field of its elements, and a length is a variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr<Name = FieldId> {
    Constant(i128),
    Variable(Name),
    /// `a[i]` or `a[i][j]`, counted from 1.
    Element(Name, Vec<Expr<Name>>),
    Aggregate(Aggregate, Name),
    /// How many elements have this value.
    Count(Name, Box<Expr<Name>>),
    Binary(Op, Box<[Expr<Name>; 2]>),
    /// A character or a word in quotes. Resolving makes it a constant.
    Text(Name),
    /// Once resolved: what the letter or word at this place among a field's choices counts as.
    Symbol(Name, Box<Expr<Name>>),
    /// Once resolved: the value of a `let`, by its place among the totals.
    Running(Name),
}

impl<Name> Default for Expr<Name> {
    fn default() -> Self {
        Expr::Constant(0)
    }
}

impl<Name> Expr<Name> {
    /// The expression and everything in it, outermost first.
    pub(super) fn parts(&self) -> Vec<&Self> {
        let operands = match self {
            Expr::Element(_, indices) => &indices[..],
            Expr::Binary(_, operands) => &operands[..],
            Expr::Count(_, operand) | Expr::Symbol(_, operand) => std::slice::from_ref(&**operand),
            _ => &[],
        };
        std::iter::once(self).chain(operands.iter().flat_map(Expr::parts)).collect()
    }

    /// The conditions that `and` joins.
    pub(super) fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Expr::Binary(Op::And, operands) => operands.iter().flat_map(Expr::conjuncts).collect(),
            _ => vec![self],
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Expr::Binary(Op::And, Box::new([self, other]))
    }
}

impl Expr {
    /// `self + offset`.
    pub fn plus(self, offset: i128) -> Expr {
        Expr::Binary(Op::Add, Box::new([self, Expr::Constant(offset)]))
    }

    pub fn variables(&self) -> Vec<FieldId> {
        let field = |part: &Expr| match *part {
            Expr::Variable(id) | Expr::Aggregate(_, id) | Expr::Element(id, _) | Expr::Count(id, _) => Some(id),
            _ => None,
        };
        self.parts().into_iter().filter_map(field).collect()
    }

    pub(super) fn reads_let(&self) -> bool {
        self.parts().iter().any(|part| matches!(part, Expr::Running(_)))
    }

    /// `(n, k)` if the expression is `n + k` for a small constant `k`.
    pub fn as_offset(&self) -> Option<(FieldId, i64)> {
        let (op, operands) = match self {
            Expr::Variable(id) => return Some((*id, 0)),
            Expr::Binary(op, operands) => (op, &**operands),
            _ => return None,
        };
        let (rest, step) = match (op, operands) {
            (Op::Add, [rest, Expr::Constant(k)] | [Expr::Constant(k), rest]) => (rest, *k),
            (Op::Subtract, [rest, Expr::Constant(k)]) => (rest, k.checked_neg()?),
            _ => return None,
        };
        let (id, offset) = rest.as_offset()?;
        Some((id, offset + i64::from(i16::try_from(step).ok()?)))
    }
}

/// The 64-bit integer nearest to `value`.
pub(super) fn saturate(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

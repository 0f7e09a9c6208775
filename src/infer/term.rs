//! Formulas, first in a statement's symbols and then in a description's values.

pub use crate::format::syntax::Op;

/// Stands for any number that is too large to compute with.
pub const HUGE: i128 = 10i128.pow(30);

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub base: String,
    pub subscripts: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Min,
    Max,
    Abs,
    Sum,
    Len,
    Count,
    Prime,
    /// `a[i][j]`: a list, and then its indices.
    At,
    /// `(a, b)`
    Tuple,
    /// `{a, b}`
    Set,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Number(i128),
    /// `scaled / 10^digits`.
    Decimal {
        scaled: i128,
        digits: u32,
    },
    Symbol(Symbol),
    Dots,
    Letter(char),
    Binary(Op, Box<[Term; 2]>),
    Call(Function, Vec<Term>),
    /// A value of the input, by its number in the layout.
    Slot(usize),
    /// The element of an array at the current place of a list.
    Element {
        slot: usize,
        depth: usize,
    },
    /// The current place, from 1, in the list at this depth.
    Place(usize),
}

impl Symbol {
    pub fn bare(base: &str) -> Symbol {
        Symbol { base: base.to_owned(), subscripts: Vec::new() }
    }

    pub fn is_index(&self) -> bool {
        self.subscripts.is_empty() && matches!(&*self.base, "i" | "j")
    }

    /// `HW` as `H * W`.
    pub fn as_product(&self, letter: impl Fn(&str) -> Option<Term>) -> Option<Term> {
        let (first, second) = self.base.split_at_checked(1).filter(|_| self.base.len() == 2)?;
        Some(Term::binary(Op::Multiply, letter(first)?, letter(second)?))
    }

    /// `m_i` may be `m_1`, but `c_{1,i}` is never `c_{2,i}`.
    pub fn may_be(&self, other: &Symbol) -> bool {
        let agree = |(ours, theirs): (&Term, &Term)| ours == theirs || ours.has_index() || theirs.has_index();
        self.base == other.base && self.subscripts.iter().zip(&other.subscripts).all(agree)
    }

    /// Whether it stands for any element, as `a_i` does and `a_1` does not.
    pub fn is_general(&self) -> bool {
        self.subscripts.iter().any(Term::has_index)
    }
}

impl Term {
    /// Folds constants, so that `n - 1 + 1` is `n`.
    pub fn binary(op: Op, left: Term, right: Term) -> Term {
        match (op, left, right) {
            (Op::Power, Term::Number(10), Term::Number(power @ -18..0)) => {
                Term::Decimal { scaled: 1, digits: power.unsigned_abs() as u32 }
            }
            (_, Term::Number(a), Term::Number(b)) => Term::Number(op.apply(a, b).unwrap_or(HUGE).clamp(-HUGE, HUGE)),
            (Op::Multiply, Term::Decimal { scaled, digits }, Term::Number(factor))
            | (Op::Multiply, Term::Number(factor), Term::Decimal { scaled, digits }) => {
                let (scaled, unit) = (scaled.saturating_mul(factor).clamp(-HUGE, HUGE), 10i128.pow(digits));
                if scaled % unit == 0 { Term::Number(scaled / unit) } else { Term::Decimal { scaled, digits } }
            }
            (Op::Add, left, Term::Number(offset)) => left.plus(offset),
            (Op::Add, Term::Number(0), right) => right,
            (Op::Subtract, left, Term::Number(offset)) => left.plus(-offset),
            (op, left, right) => Term::Binary(op, Box::new([left, right])),
        }
    }

    /// A comparison or a condition, as it stands.
    pub fn relation(left: Term, op: Op, right: Term) -> Term {
        match op {
            Op::AtLeast => Term::relation(right, Op::AtMost, left),
            Op::Greater => Term::relation(right, Op::Less, left),
            _ => Term::Binary(op, Box::new([left, right])),
        }
    }

    pub fn modulo(self, divisor: Term) -> Term {
        Term::binary(Op::Remainder, self, divisor)
    }

    pub fn length_of(slot: usize) -> Term {
        Term::Call(Function::Len, vec![Term::Slot(slot)])
    }

    pub fn plus(self, offset: i128) -> Term {
        match self {
            _ if offset == 0 => self,
            Term::Number(value) => Term::Number(value + offset),
            Term::Binary(op @ (Op::Add | Op::Subtract), sides) if let Term::Number(inner) = sides[1] => {
                sides[0].clone().plus(if op == Op::Add { offset + inner } else { offset - inner })
            }
            _ => Term::Binary(
                if offset > 0 { Op::Add } else { Op::Subtract },
                Box::new([self, Term::Number(offset.abs())]),
            ),
        }
    }

    pub fn negated(self) -> Term {
        Term::binary(Op::Multiply, Term::Number(-1), self)
    }

    pub fn operands(&self) -> &[Term] {
        match self {
            Term::Binary(_, sides) => &sides[..],
            Term::Call(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// The term and all its operands, left to right.
    pub fn parts(&self) -> Vec<&Term> {
        std::iter::once(self).chain(self.operands().iter().flat_map(Term::parts)).collect()
    }

    pub fn symbol(&self) -> Option<&Symbol> {
        if let Term::Symbol(symbol) = self { Some(symbol) } else { None }
    }

    pub fn symbols(&self) -> Vec<&Symbol> {
        self.parts().into_iter().filter_map(Term::symbol).collect()
    }

    fn has_index(&self) -> bool {
        match self {
            Term::Symbol(symbol) => matches!(&*symbol.base, "i" | "j" | "k"),
            _ => self.operands().iter().any(Term::has_index),
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Term::Number(_) | Term::Decimal { .. })
    }

    pub fn uses(&self, slot: usize) -> bool {
        self.parts().contains(&&Term::Slot(slot))
    }

    /// Rewrites from the top. Where `replace` gives `None`, the operands are rewritten; a symbol must be replaced.
    pub fn rewrite(&self, replace: &impl Fn(&Term) -> Option<Term>) -> Option<Term> {
        replace(self).or_else(|| match self {
            Term::Symbol(_) | Term::Dots => None,
            Term::Binary(op, sides) => Some(Term::binary(*op, sides[0].rewrite(replace)?, sides[1].rewrite(replace)?)),
            Term::Call(function, arguments) => {
                Some(Term::Call(*function, arguments.iter().map(|term| term.rewrite(replace)).collect::<Option<_>>()?))
            }
            _ => Some(self.clone()),
        })
    }

    /// The least and greatest value, given those of each slot.
    pub fn span(&self, of_slot: &impl Fn(usize) -> Option<[i128; 2]>) -> Option<[i128; 2]> {
        match self {
            Term::Number(value) => Some([*value; 2]),
            Term::Slot(slot) | Term::Element { slot, .. } => of_slot(*slot),
            Term::Call(Function::Len, arguments) => arguments[0].span(of_slot),
            Term::Binary(op, sides) => {
                let ([a, b], [c, d]) = (sides[0].span(of_slot)?, sides[1].span(of_slot)?);
                let corners = [op.apply(a, c)?, op.apply(a, d)?, op.apply(b, c)?, op.apply(b, d)?];
                Some([corners.into_iter().min()?, corners.into_iter().max()?])
            }
            Term::Call(function @ (Function::Min | Function::Max), arguments) => {
                let pick = if *function == Function::Min { i128::min } else { i128::max };
                let spans: Vec<_> = arguments.iter().map(|term| term.span(of_slot)).collect::<Option<_>>()?;
                spans.into_iter().reduce(|[a, b], [c, d]| [pick(a, c), pick(b, d)])
            }
            _ => None,
        }
    }
}

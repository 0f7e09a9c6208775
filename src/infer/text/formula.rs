//! Joins numbers, names and signs into formulas.

use super::{Piece, PieceKind};
use crate::infer::term::{Function, Op, Symbol, Term};

/// Bounds the size, and so the depth, of a formula.
const MAX_OPERANDS: usize = 48;

pub fn pieces(atoms: &[Piece]) -> Vec<Piece> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while at < atoms.len() {
        let mut parser = FormulaParser { atoms, at, operands: 0 };
        let (kind, end) = match parser.sum() {
            Some(term) => (PieceKind::Term(term), parser.at),
            None => (atoms[at].kind.clone(), at + 1),
        };
        pieces.push(Piece { at: atoms[at].at.start..atoms[end - 1].at.end, kind });
        at = end;
    }
    pieces
}

struct FormulaParser<'a> {
    atoms: &'a [Piece],
    at: usize,
    operands: usize,
}

impl FormulaParser<'_> {
    fn peek(&self) -> Option<&PieceKind> {
        self.atoms.get(self.at).map(|atom| &atom.kind)
    }

    fn take(&mut self, signs: &str) -> Option<char> {
        let &PieceKind::Sign(sign) = self.peek()? else { return None };
        self.at += usize::from(signs.contains(sign));
        signs.contains(sign).then_some(sign)
    }

    fn touches_previous(&self) -> bool {
        self.atoms.get(self.at).is_some_and(|atom| atom.at.start == self.atoms[self.at - 1].at.end)
    }

    /// Takes nothing if `parse` fails.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let parsed = parse(self);
        if parsed.is_none() {
            self.at = start;
        }
        parsed
    }

    fn sum(&mut self) -> Option<Term> {
        let mut sum = self.product()?;
        while let Some((sign, term)) = self.attempt(|parser| Some((parser.take("+-")?, parser.product()?))) {
            sum = Term::binary(if sign == '+' { Op::Add } else { Op::Subtract }, sum, term);
        }
        if sum.parts().contains(&&Term::Dots)
            && let [first, .., last] = sum.symbols()[..]
            && first.base == last.base
        {
            return Some(Term::Call(Function::Sum, vec![Term::Symbol(Symbol::bare(&first.base))]));
        }
        Some(sum)
    }

    fn product(&mut self) -> Option<Term> {
        let mut product = self.power()?;
        while let Some((op, factor)) = self.attempt(|parser| {
            let is_factor = matches!(parser.peek()?, PieceKind::Term(Term::Symbol(_)) | PieceKind::Sign('('));
            let is_implied = is_factor && parser.touches_previous() && product != Term::Dots;
            let op = if is_implied || parser.take("×*/")? != '/' { Op::Multiply } else { Op::Divide };
            Some((op, parser.power().filter(|factor| !matches!(factor, Term::Call(Function::Tuple, _)))?))
        }) {
            product = Term::binary(op, product, factor);
        }
        Some(product)
    }

    fn power(&mut self) -> Option<Term> {
        self.operands += 1;
        if self.operands > MAX_OPERANDS {
            return None;
        }
        if self.take("-").is_some() {
            return Some(self.power()?.negated());
        }
        let base = self.operand()?;
        Some(match self.attempt(|parser| parser.take("^").and_then(|_| parser.power())) {
            Some(exponent) => Term::binary(Op::Power, base, exponent),
            None => base,
        })
    }

    fn operand(&mut self) -> Option<Term> {
        let kind = self.peek()?.clone();
        self.at += 1;
        match kind {
            PieceKind::Term(term) => Some(self.with_subscripts(term)),
            PieceKind::Sign(open @ ('(' | '{')) => match self.list(")}")? {
                mut terms if terms.len() == 1 => Some(self.with_subscripts(terms.pop()?)),
                terms => Some(Term::Call(if open == '(' { Function::Tuple } else { Function::Set }, terms)),
            },
            PieceKind::Sign('|') => Some(Term::Call(Function::Abs, self.list("|")?)),
            PieceKind::Sign('∑') => {
                while self.take("_^").is_some() {
                    let rest = &self.atoms[self.at..];
                    let is_group = self.take("{").is_some();
                    self.at +=
                        if is_group { rest.iter().position(|atom| atom.kind == PieceKind::Sign('}'))? } else { 1 };
                    self.at = self.at.min(self.atoms.len());
                }
                Some(Term::Call(Function::Sum, vec![self.product()?]))
            }
            PieceKind::Word(word) => {
                let functions = [("min", Function::Min), ("max", Function::Max), ("abs", Function::Abs)];
                let (_, function) = functions.into_iter().find(|(name, _)| *name == word)?;
                self.take("({")?;
                let arguments = self.list(")}")?;
                Some(match &arguments[..] {
                    [Term::Call(Function::Tuple | Function::Set, inner)] => Term::Call(function, inner.clone()),
                    _ => Term::Call(function, arguments),
                })
            }
            _ => None,
        }
    }

    fn with_subscripts(&mut self, term: Term) -> Term {
        let Term::Symbol(mut symbol) = term else { return term };
        while let Some(subscripts) = self.attempt(Self::subscripts) {
            symbol.subscripts.extend(subscripts.into_iter().flat_map(split_indices));
        }
        Term::Symbol(symbol)
    }

    fn subscripts(&mut self) -> Option<Vec<Term>> {
        if self.touches_previous() && self.take("[").is_some() {
            return self.list("]");
        }
        self.take("_")?;
        if self.take("{").is_some() {
            return self.list("}");
        }
        let term = self.atoms.get(self.at)?.term()?.clone();
        self.at += 1;
        Some(vec![term])
    }

    fn list(&mut self, closers: &str) -> Option<Vec<Term>> {
        let mut terms = vec![self.sum()?];
        while self.take(",").is_some() {
            terms.push(self.sum()?);
        }
        self.take(closers).map(|_| terms)
    }
}

/// `a_{ij}` has two subscripts.
fn split_indices(subscript: Term) -> Vec<Term> {
    match subscript.symbol() {
        Some(symbol) if symbol.base == "ij" => ["i", "j"].map(|index| Term::Symbol(Symbol::bare(index))).to_vec(),
        _ => vec![subscript],
    }
}

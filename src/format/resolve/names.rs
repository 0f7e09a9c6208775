//! What the names in an expression refer to, and the values that it may take.

use super::Resolver;
use crate::format::error::Result;
use crate::format::expr::{Aggregate, Expr, Op, ValueSpan};
use crate::format::model::{FieldId, FieldKind, INTEGER, ListId, ListLayout, Node};
use crate::format::syntax::{Formula, Interval, Lexeme};

impl Resolver {
    /// Brings `name` into scope.
    pub(super) fn declare(&mut self, name: &Lexeme, node: Node) -> Result<Node> {
        name.at.require(self.lookup(name).is_err(), &format!("the name {} is already in use", name.text))?;
        self.visible.push((name.text.clone(), node.clone()));
        Ok(node)
    }

    /// Runs `resolve`, and takes the names that it declares out of scope afterwards.
    pub(super) fn scoped(&mut self, resolve: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Node> {
        let names = self.visible.len();
        resolve(self).inspect(|_| self.visible.truncate(names))
    }

    fn lookup(&self, Lexeme { at, text }: &Lexeme) -> Result<&Node> {
        let found = self.visible.iter().find(|(seen, _)| seen == text).map(|(_, node)| node);
        found.ok_or_else(|| {
            at.error(format!("unknown name {text}: it must come earlier, in this block or one around it"))
        })
    }

    pub(super) fn bounds(&mut self, range: &Interval) -> Result<[Expr; 2]> {
        let unit = Expr::Constant(10i128.pow(range.decimals));
        let mut bound = |formula| match self.expr(formula)? {
            whole if range.decimals > 0 && !matches!(whole, Expr::Constant(_)) => {
                Ok(Expr::Binary(Op::Multiply, Box::new([whole, unit.clone()])))
            }
            scaled => Ok(scaled),
        };
        Ok([bound(&range.low)?, bound(range.high.as_ref().unwrap_or(&range.low))?])
    }

    pub(super) fn expr(&mut self, formula: &Formula) -> Result<Expr> {
        Ok(match formula {
            Expr::Constant(value) => Expr::Constant(*value),
            Expr::Binary(op, pair) => Expr::Binary(*op, Box::new([self.expr(&pair[0])?, self.expr(&pair[1])?])),
            Expr::Variable(name) => Expr::Variable(self.variable(name, false)?),
            Expr::Aggregate(Aggregate::Length, name) => Expr::Variable(self.variable(name, true)?),
            Expr::Aggregate(Aggregate::Min | Aggregate::Max, name) if let Ok(id) = self.variable(name, false) => {
                Expr::Variable(id)
            }
            Expr::Aggregate(aggregate, name) => Expr::Aggregate(*aggregate, self.array_of(name)?.1),
            Expr::Element(name, indices) => {
                let (id, field) = self.array_of(name)?;
                // The rows of a matrix are the list before it.
                let is_matrix = self.lists[id].layout == ListLayout::Lines;
                let width = if is_matrix { self.fields[self.lists[id - 1].length].low.variables() } else { Vec::new() };
                let is_even = self.lists[id].index.is_none_or(|index| !width.contains(&index));
                let message = "an array takes one index, and a matrix with rows of one length takes two";
                name.at.require(is_even && indices.len() == 1 + usize::from(is_matrix), message)?;
                Expr::Element(field, indices.iter().map(|index| self.expr(index)).collect::<Result<_>>()?)
            }
        })
    }

    /// The field of a single integer, or of a length.
    fn variable(&self, name: &Lexeme, wants_length: bool) -> Result<FieldId> {
        let fits = |id: &FieldId| match self.fields[*id].kind {
            FieldKind::Length { .. } => wants_length,
            INTEGER | FieldKind::Vertex => !wants_length,
            FieldKind::Index => !wants_length && !self.in_sum,
            _ => false,
        };
        let mut named = Vec::from_iter((0..self.fields.len()).filter(|&id| self.fields[id].name == name.text));
        if !self.in_sum || named.is_empty() {
            named = match *self.lookup(name)? {
                Node::List(id) => vec![self.lists[id].length],
                Node::Value(id) => vec![id],
                _ => Vec::new(),
            };
        }
        named.retain(fits);
        Err(name.at.error(match named[..] {
            [id] => return Ok(id),
            [] if wants_length => format!("{} has no length here", name.text),
            [] => format!("{} is not a single integer", name.text),
            _ => format!("several values are called {}: rename one", name.text),
        }))
    }

    /// The list of an array or matrix of integers, and the field of its elements, which rules may now read.
    fn array_of(&mut self, name: &Lexeme) -> Result<(ListId, FieldId)> {
        name.at.require(!self.in_sum, "a sum adds the elements of an array by its bare name, as in sum a <= 100")?;
        if let Node::List(id) = *self.lookup(name)?
            && let field = self.lists[id].inner.end - 1
            && self.fields[field].kind == INTEGER
        {
            (self.lists[id].read_field, self.fields[field].is_kept) = (Some(field), true);
            return Ok((id, field));
        }
        Err(name.at.error(format!("{} is not an earlier array of integers", name.text)))
    }

    /// An interval that holds every value of `expr`.
    pub(super) fn span(&self, expr: &Expr) -> ValueSpan {
        let of = |id: FieldId| (self.fields[id].span.0.into(), self.fields[id].span.1.into());
        match expr {
            Expr::Constant(value) => (*value, *value),
            Expr::Binary(op, pair) => op.span(self.span(&pair[0]), self.span(&pair[1])),
            Expr::Aggregate(Aggregate::Sum, id) => {
                // An array comes after its rows, and before the repeats around it.
                let array = self.lists.iter().position(|list| list.read_field == Some(*id)).unwrap_or(0);
                let lists = self.lists[..=array].iter().filter(|list| list.inner.contains(id));
                lists.fold(of(*id), |span, list| Op::Multiply.span(span, of(list.length)))
            }
            Expr::Variable(id) | Expr::Element(id, _) | Expr::Aggregate(_, id) => of(*id),
        }
    }
}

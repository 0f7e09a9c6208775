//! What the names in an expression refer to, and the values that it may take.

use super::Resolver;
use crate::format::error::{FormatError, Result, quote};
use crate::format::expr::{Aggregate, Expr, Op, ValueSpan};
use crate::format::model::{FieldId, FieldKind, INTEGER, Node, word_code};
use crate::format::syntax::{Formula, Interval, Lexeme};

const ANY: ValueSpan = (i64::MIN as i128, i64::MAX as i128);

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
            Expr::Text(symbol) => Expr::Constant(self.known_symbol(symbol)?.into()),
            Expr::Variable(name) | Expr::Running(name) | Expr::Symbol(name, _) => match self.lookup(name) {
                Ok(Node::Action(_)) if !self.in_sum => Expr::Running(self.running_total(name)?),
                Ok(&Node::Value(id)) if self.is_symbol(id) && !self.in_sum => self.coded(id, Expr::Variable(id)),
                _ => Expr::Variable(self.variable(name, false)?),
            },
            Expr::Aggregate(Aggregate::Length, name) if self.in_sum || self.lookup(name).is_ok() => {
                Expr::Variable(self.variable(name, true)?)
            }
            Expr::Aggregate(Aggregate::Min | Aggregate::Max, name) if let Ok(id) = self.variable(name, false) => {
                Expr::Variable(id)
            }
            Expr::Aggregate(aggregate, name) => Expr::Aggregate(*aggregate, self.ended_array(name)?),
            Expr::Count(name, value) => {
                let id = self.ended_array(name)?;
                self.fields[id].is_counted = true;
                Expr::Count(id, Box::new(self.expr(value)?))
            }
            Expr::Element(name, indices) => {
                let id = self.array(name)?;
                let row_length = self.fields[id].row_length;
                let message = "an array takes one index, and a matrix with rows of one length takes two";
                name.at.require(
                    self.has_even_rows(id) && indices.len() == 1 + usize::from(row_length.is_some()),
                    message,
                )?;
                let indices = indices.iter().map(|index| self.expr(index)).collect::<Result<_>>()?;
                self.coded(id, Expr::Element(id, indices))
            }
        })
    }

    pub(super) fn has_even_rows(&self, id: FieldId) -> bool {
        // The index of a row comes just before its length.
        self.fields[id].row_length.is_none_or(|length| !self.fields[length].low.variables().contains(&(length - 1)))
    }

    fn is_symbol(&self, id: FieldId) -> bool {
        matches!(self.fields[id].kind, FieldKind::Letter(_) | FieldKind::Word(_))
    }

    /// What `value` of field `id` counts as.
    fn coded(&self, id: FieldId, value: Expr) -> Expr {
        if self.is_symbol(id) { Expr::Symbol(id, Box::new(value)) } else { value }
    }

    fn known_symbol(&self, Lexeme { at, text }: &Lexeme) -> Result<i64> {
        let code = word_code(text);
        let mut fields = (0..self.fields.len()).filter(|&id| self.is_symbol(id)).map(|id| &self.fields[id]);
        let is_known = fields.any(|field| match &field.kind {
            FieldKind::Letter(alphabet) => alphabet.letters.iter().any(|&letter| i64::from(letter) == code),
            kind => matches!(kind, FieldKind::Word(words) if words.contains(text)),
        });
        at.require(is_known, &format!("{} is not a word or a single character of an earlier value", quote(text)))?;
        Ok(code)
    }

    /// Where the value of a `let` is kept.
    pub(super) fn running_total(&self, name: &Lexeme) -> Result<usize> {
        let total = if let Ok(Node::Action(action)) = self.lookup(name) { action.total } else { None };
        total.ok_or_else(|| {
            name.at.error(format!("only a \"let\" can be changed; declare a value of the input as {}: 1..9", name.text))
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
            [] if matches!(self.lookup(name), Ok(Node::List(_))) => format!(
                "{0} is not a single integer: use an element such as {0}[1], or len, sum, min, max or count of it. \
                 Only a validator can compare whole lists or strings",
                name.text
            ),
            [] => format!("{} is not a single integer", name.text),
            _ => format!("several values are called {}: rename one", name.text),
        }))
    }

    /// The field of the elements of an array, string, matrix, grid or column, which rules may now read.
    fn array(&mut self, name: &Lexeme) -> Result<FieldId> {
        name.at.require(!self.in_sum, "a sum adds the elements of an array by its bare name, as in sum a <= 100")?;
        let field = match self.lookup(name) {
            Ok(&Node::List(id)) => Some(self.lists[id].inner.end - 1).filter(|field| self.homes[field] == id),
            Ok(&Node::Value(id)) => Some(id),
            Ok(_) => {
                return Err(name.at.error(format!("{} is a running value, which keeps only its latest", name.text)));
            }
            Err(unknown) => Some(self.columns.iter().rfind(|(column, _)| *column == name.text).ok_or(unknown)?.1),
        };
        let field = field.filter(|&id| self.fields[id].is_written() && self.fields[id].decimals() == 0);
        let id = field.ok_or_else(|| not_an_array(name))?;
        self.reads.push((id, name.clone()));
        Ok(id)
    }

    /// As `array`, for rules that need all of it.
    fn ended_array(&mut self, name: &Lexeme) -> Result<FieldId> {
        let id = self.array(name)?;
        let message =
            format!("{} is not an earlier array that has ended here: keep a running value with \"let\"", name.text);
        name.at.require(!matches!(self.lookup(name), Ok(Node::Value(_))), &message).map(|()| id)
    }

    /// Has each list keep what rules read of it.
    pub(super) fn finish_reads(&mut self) -> Result<()> {
        for (id, name) in &self.reads {
            let read_fields = &mut self.lists[*self.homes.get(id).ok_or_else(|| not_an_array(name))?].read_fields;
            if !read_fields.contains(id) {
                read_fields.push(*id);
            }
            self.fields[*id].is_kept = true;
        }
        Ok(())
    }

    /// An interval that holds every value of `expr`.
    pub(super) fn span(&self, expr: &Expr) -> ValueSpan {
        let of = |id: FieldId| (self.fields[id].span.0.into(), self.fields[id].span.1.into());
        match expr {
            Expr::Constant(value) => (*value, *value),
            Expr::Binary(op, pair) => op.span(self.span(&pair[0]), self.span(&pair[1])),
            Expr::Symbol(..) | Expr::Running(_) | Expr::Text(_) => ANY,
            Expr::Count(id, _) | Expr::Aggregate(Aggregate::Length, id) => (0, self.times_length(*id, (1, 1)).1),
            Expr::Aggregate(_, id) if self.is_symbol(*id) => ANY,
            Expr::Aggregate(Aggregate::Sum, id) => self.times_length(*id, of(*id)),
            Expr::Variable(id) | Expr::Element(id, _) | Expr::Aggregate(_, id) => of(*id),
        }
    }

    /// `span` times the number of values in the array or column of field `id`.
    fn times_length(&self, id: FieldId, span: ValueSpan) -> ValueSpan {
        // An array comes after its rows, and before the repeats around it.
        let lists = self.lists[..=self.homes[&id]].iter().filter(|list| list.inner.contains(&id));
        lists.fold(span, |span, list| {
            // A line of a `choose` is not in every round.
            let least = if matches!(list.body, Node::Choice(..)) { 0 } else { self.fields[list.length].span.0 };
            Op::Multiply.span(span, (least.into(), self.fields[list.length].span.1.into()))
        })
    }
}

fn not_an_array(name: &Lexeme) -> FormatError {
    name.at.error(format!("{} is not an earlier array of integers, words or characters", name.text))
}

//! Options and conditions that are about all the values of a list at once.

use super::Resolver;
use crate::format::error::Result;
use crate::format::expr::{Aggregate, Expr, Op};
use crate::format::model::{FieldId, FieldKind, Graph, INTEGER, ListId, Node};
use crate::format::shape::{Occurrences, Shape};
use crate::format::syntax::{Containment, Declaration, ElementOrder, Formula};

const UNBOUNDED: [Expr; 2] = [Expr::Constant(i64::MIN as i128), Expr::Constant(i64::MAX as i128)];

impl Resolver {
    /// The condition on each element of `item`, whose fields begin at `first`, and those on the whole.
    pub(super) fn split_condition(&self, item: &Declaration, first: FieldId) -> (Option<Formula>, Vec<Formula>) {
        let own = &self.fields[first..];
        let is_index = |name: &str| own.iter().any(|field| field.kind == FieldKind::Index && field.name == name);
        let names_one = |part: &Formula| matches!(part, Expr::Variable(name) if name.text == item.name.text || is_index(&name.text));
        let names_all = |part: &Formula| matches!(part, Expr::Element(name, _) | Expr::Aggregate(_, name) | Expr::Count(name, _) if name.text == item.name.text);
        let is_of_whole = |holds: &Formula| {
            own.len() > 1 && holds.parts().into_iter().any(names_all) && !holds.parts().into_iter().any(names_one)
        };
        let conjuncts = item.condition.iter().flat_map(Formula::conjuncts).cloned();
        let (of_whole, of_each): (Vec<_>, Vec<_>) = conjuncts.partition(is_of_whole);
        (of_each.into_iter().reduce(Formula::and), of_whole)
    }

    /// Gives the last list, which `field` fills, its symmetry and the conditions on the whole of it.
    pub(super) fn shape_whole(&mut self, item: &Declaration, field: FieldId, conditions: &[Formula]) -> Result<()> {
        let id = self.lists.len() - 1;
        if item.mirrored {
            item.name.at.require(self.has_even_rows(field), "a symmetric matrix has rows of one length")?;
            self.lists[id].shapes.push(Shape::Mirrored(field));
        }
        self.scoped(|this| {
            this.visible.push((item.name.text.clone(), Node::List(id)));
            for condition in conditions {
                let holds = this.expr(condition)?;
                let shape = this.bounded_aggregate(field, &holds);
                let text = Expr::to_string(condition);
                this.lists[id].shapes.push(shape.unwrap_or(Shape::Holds(field, holds, text)));
            }
            Ok(Node::List(id))
        })?;
        Ok(())
    }

    /// The shape for a comparison of the sum of `field`, or of a count of it, with something else.
    fn bounded_aggregate(&self, field: FieldId, holds: &Expr) -> Option<Shape> {
        let Expr::Binary(op, sides) = holds else { return None };
        let limit = sides.iter().position(|side| !side.variables().contains(&field))?;
        let (value, [least, most]) = (sides[limit].clone(), UNBOUNDED);
        let bounds = match (op, limit) {
            (Op::Equal, _) => [value.clone(), value],
            (Op::AtMost, 1) | (Op::AtLeast, 0) => [least, value],
            (Op::Less, 1) | (Op::Greater, 0) => [least, value.plus(-1)],
            (Op::AtLeast, 1) | (Op::AtMost, 0) => [value, most],
            (Op::Greater, 1) | (Op::Less, 0) => [value.plus(1), most],
            _ => return None,
        };
        match &sides[1 - limit] {
            Expr::Aggregate(Aggregate::Sum, _) if self.fields[field].kind == INTEGER => {
                Some(Shape::Total(field, bounds))
            }
            Expr::Count(id, value) if *id == field && !value.variables().contains(id) => {
                let value = self.value_of(field, value)?;
                Some(Shape::Counts(field, vec![Occurrences { values: [value.clone(), value], times: bounds }]))
            }
            _ => None,
        }
    }

    /// The value of `field` that counts as `code`.
    fn value_of(&self, field: FieldId, code: &Expr) -> Option<Expr> {
        let field = &self.fields[field];
        if field.is_number() {
            return Some(code.clone());
        }
        let place = (0..=field.span.1).find(|&place| Expr::Constant(field.code(place).into()) == *code)?;
        Some(Expr::Constant(place.into()))
    }

    pub(super) fn tally(&mut self, field: FieldId, Containment { values, times }: &Containment) -> Result<Occurrences> {
        let is_whole = self.fields[field].kind == INTEGER
            && values.decimals == 0
            && times.as_ref().is_none_or(|times| times.decimals == 0);
        values.at.require(is_whole, "\"contains\" needs integers, and an array of integers")?;
        let [_, most] = UNBOUNDED;
        let times = times.as_ref().map_or(Ok([Expr::Constant(1), most]), |times| self.bounds(times))?;
        Ok(Occurrences { values: self.bounds(values)?, times })
    }

    /// The options of a single value or string are about its column in the repeat around it.
    pub(super) fn shape_column(&mut self, item: &Declaration, field: FieldId, element: &Node) -> Result<()> {
        let at = item.name.at;
        for each in &item.contains {
            let tally = self.tally(field, each)?;
            self.column_shapes.push((at, Shape::Counts(field, vec![tally])));
        }
        if item.order != ElementOrder::default() {
            at.require(
                self.fields[field].is_number() || !item.order.sorted,
                "\"sorted\" needs numbers; for the characters of a string, put it inside the parentheses",
            )?;
            at.require(!self.has_lines(element), "a column cannot hold grids")?;
            self.fields[field].is_kept = true;
            self.column_shapes.push(match *element {
                Node::List(id) => (at, Shape::DistinctStrings(field, self.lists[id].length)),
                _ => (at, Shape::Order(field, item.order)),
            });
        }
        Ok(())
    }

    /// Takes the conditions that are about the ends alone off the `line` of an edge.
    pub(super) fn edge_condition(&mut self, line: &mut Node, length: FieldId, graph: &mut Graph) -> Option<Expr> {
        let Node::Line(items) = line else { return None };
        let is_of_ends = |holds: &Expr| {
            let is_steady = |part: &Expr| match *part {
                Expr::Variable(id) => id < length || graph.ends.contains(&id),
                Expr::Element(id, _) => id < length,
                Expr::Running(_) => false,
                _ => true,
            };
            holds.parts().into_iter().all(is_steady) && holds.variables().iter().any(|id| graph.ends.contains(id))
        };
        let mut conditions = Vec::new();
        items.retain(|item| match item {
            Node::Action(action) if action.total.is_none() && is_of_ends(&action.value) => {
                conditions.push(action.value.clone());
                false
            }
            _ => true,
        });
        for item in items {
            if let Node::Value(id) = *item {
                conditions.extend(self.fields[id].condition.take_if(|holds| is_of_ends(holds)));
            }
        }
        let condition = conditions.into_iter().reduce(Expr::and)?;
        // Where the ends have one order, edges are drawn without a direction and turned afterwards.
        for holds in condition.conjuncts() {
            if let Expr::Binary(op, sides) = holds
                && op.compares()
                && graph.ends.iter().all(|&end| sides.contains(&Expr::Variable(end)))
            {
                graph.loopless |= matches!(op, Op::Less | Op::Greater | Op::Unequal);
                if *op != Op::Unequal {
                    (graph.directed, graph.acyclic) = (false, false);
                }
            }
        }
        Some(condition)
    }

    pub(super) fn finish_shapes(&mut self) {
        for id in 0..self.lists.len() {
            self.gather_tallies(id);
            let list = &mut self.lists[id];
            if list.shapes.is_empty() {
                continue;
            }
            // Mending the other shapes must not undo the order.
            if let Some(field) = list.sole_field().filter(|_| list.distinct || list.sorted) {
                list.shapes.push(Shape::Order(field, ElementOrder { distinct: list.distinct, sorted: list.sorted }));
            }
            list.shapes.sort_by_key(Shape::stage);
            for field in &mut self.fields[list.length..list.inner.end] {
                (field.is_shaped, field.is_kept) = (true, true);
            }
        }
    }

    /// Joins the tallies of each field. `once` and `contains` become tallies too, unless drawing alone meets them.
    fn gather_tallies(&mut self, id: ListId) {
        let (list, field) = (&self.lists[id], self.lists[id].inner.end.saturating_sub(1));
        let own = &self.fields[field];
        let is_permutation =
            matches!(&own.kind, FieldKind::Letter(alphabet) if alphabet.letters.len() == list.once.len());
        let has_rules = !list.shapes.is_empty() || list.has_letters && (own.is_kept || own.condition.is_some());
        let once = list.once.iter().map(|&letter| (Some(letter.into()), 1));
        let contains = list
            .contains
            .iter()
            .map(|text| (if list.has_letters { Some(text.as_bytes()[0].into()) } else { text.parse().ok() }, i64::MAX));
        let tallies = once.chain(contains).map(|(code, most)| {
            let value = self.value_of(field, &Expr::Constant(code?))?;
            Some(Occurrences {
                values: [value.clone(), value],
                times: [Expr::Constant(1), Expr::Constant(most.into())],
            })
        });
        let tallies = tallies.collect::<Option<Vec<_>>>().filter(|tallies| !tallies.is_empty());
        let is_hard = has_rules || is_permutation || list.contains.len() > 2;
        let list = &mut self.lists[id];
        if let Some(tallies) = tallies.filter(|_| is_hard) {
            (list.once, list.contains) = (Vec::new(), Vec::new());
            list.shapes.push(Shape::Counts(field, tallies));
        }
        let mut joined: Vec<Shape> = Vec::new();
        for shape in std::mem::take(&mut list.shapes) {
            let earlier = joined
                .iter_mut()
                .find(|other| matches!((other, &shape), (Shape::Counts(a, _), Shape::Counts(b, _)) if a == b));
            match (earlier, shape) {
                (Some(Shape::Counts(_, all)), Shape::Counts(_, more)) => all.extend(more),
                (_, shape) => joined.push(shape),
            }
        }
        list.shapes = joined;
    }
}

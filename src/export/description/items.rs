//! The items of one line as Python.

use anyhow::Result;

use super::expressions::{Binding, parts, quoted};
use super::statements::PythonValidator;
use crate::format::syntax::{Declaration, Domain, Extent, Formula, Letters, LineItem, Op, Position};
use crate::util::regex;

/// A declaration that is being written, with its condition in two parts.
struct OpenItem<'a> {
    item: &'a Declaration,
    own: Binding,
    of_each: Vec<&'a Formula>,
    of_whole: Vec<&'a Formula>,
}

impl PythonValidator {
    /// The line of an edge has the bounds of its `labels`.
    pub(super) fn line(&mut self, items: &[LineItem], labels: &str) -> Result<()> {
        self.items(items, labels)?;
        let is_on_the_line = |item: &LineItem| match item {
            LineItem::Declaration(item) => !item.has_rows() && item.extents.len() < 2,
            LineItem::Literal(_) | LineItem::Vertex(_) => true,
            LineItem::Condition(..) | LineItem::Update(..) => false,
        };
        if items.iter().any(is_on_the_line) {
            self.emit("end_line()");
        }
        Ok(())
    }

    pub(super) fn items(&mut self, items: &[LineItem], labels: &str) -> Result<()> {
        for item in items {
            match item {
                LineItem::Literal(word) => self.emit(format!("literal({})", quoted(&word.text))),
                LineItem::Condition(at, holds) => self.conditions(*at, &[holds])?,
                LineItem::Declaration(item) => self.declaration(item)?,
                LineItem::Update(name, value) => {
                    self.emit(format!(
                        "{}.value = {}",
                        self.scope.find(&name.text)?.variable,
                        self.scope.python(value)?
                    ));
                }
                LineItem::Vertex(name) => {
                    let own = self.new_name(&name.text);
                    self.emit(format!("{}.number({labels})", own.variable));
                    self.note_read(&own, false);
                    self.rounds.columns.push(own.clone());
                    self.scope.visible.push(own);
                }
            }
        }
        Ok(())
    }

    fn conditions(&mut self, at: Position, all: &[&Formula]) -> Result<()> {
        for holds in all {
            self.need(at, &self.scope.python(holds)?, "a condition must hold");
        }
        Ok(())
    }

    /// Runs `write` with the name in scope, as one value or as all of them.
    fn seeing(&mut self, own: &Binding, is_single: bool, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.scope.visible.push(Binding { is_single, ..own.clone() });
        write(self)?;
        self.scope.visible.pop();
        Ok(())
    }

    fn declaration(&mut self, item: &Declaration) -> Result<()> {
        let is_text = matches!(item.domain, Domain::Letters(_));
        let is_single = item.extents.is_empty() && !is_text;
        let conditions = item.condition.iter().flat_map(conjuncts);
        let (of_whole, of_each) = conditions.partition(|holds| !is_single && is_of_whole(item, holds));
        let open = OpenItem { item, own: self.new_name(&item.name.text), of_each, of_whole };
        let (variable, at) = (&open.own.variable, item.name.at);

        if is_single {
            self.rounds.columns.push(open.own.clone());
        } else if !is_text {
            self.emit(format!("{variable}.start()"));
        }
        // The strings of an array or a column, each of which starts its own name anew.
        let strings = (is_text && item.order.distinct).then(|| self.new_name("strings"));
        match &strings {
            Some(strings) if item.extents.is_empty() => self.rounds.columns.push(strings.clone()),
            Some(strings) => self.emit(format!("{}.start()", strings.variable)),
            None => {}
        }
        self.elements(&open, &item.extents, strings.as_ref())?;

        let mut checks = Vec::new();
        if item.order.distinct {
            let all = strings.map_or(format!("{variable}.values"), |strings| format!("{}.texts", strings.variable));
            checks.push(Self::check(
                at,
                &format!("are_distinct({all})"),
                &format!("{} must be distinct", item.name.text),
            ));
        }
        if item.order.sorted {
            checks.push(Self::check(
                at,
                &format!("are_sorted({variable}.values)"),
                &format!("{} must be sorted", item.name.text),
            ));
        }
        for each in &item.contains {
            let times = each.times.as_ref().map_or(Ok("1, math.inf".into()), |times| self.scope.bounds(times))?;
            let holds = format!("{variable}.contains({}, {times})", self.scope.bounds(&each.values)?);
            checks.push(Self::check(at, &holds, "some values must occur"));
        }
        if item.extents.is_empty() {
            self.rounds.checks.extend(checks);
        } else {
            checks.iter().for_each(|check| self.emit(check));
        }
        if !is_single && !is_text {
            self.whole(&open)?;
        }
        self.scope.visible.push(Binding { is_single, ..open.own });
        Ok(())
    }

    /// One loop for each of the `extents`.
    fn elements(&mut self, open: &OpenItem, extents: &[Extent], strings: Option<&Binding>) -> Result<()> {
        let [extent, inner @ ..] = extents else { return self.element(open, strings) };
        let count = self.new_name("count").variable;
        self.emit(format!("{count}.value = 0"));
        self.each(extent.index.as_ref(), &self.places(extent, "line_goes_on")?, |this| {
            this.emit(format!("{count}.value += 1"));
            let [row] = inner else { return this.element(open, strings) };
            this.emit(format!("{}.width = {}", open.own.variable, this.scope.python(&row.length.low)?));
            this.each(row.index.as_ref(), &this.places(row, "line_goes_on")?, |this| this.element(open, strings))?;
            this.emit("end_line()");
            Ok(())
        })?;
        self.emit(format!("{}.length = {count}.value", open.own.variable));
        Ok(())
    }

    fn element(&mut self, open: &OpenItem, strings: Option<&Binding>) -> Result<()> {
        let variable = &open.own.variable;
        match &open.item.domain {
            Domain::Letters(letters) => {
                self.text(open, letters)?;
                if let Some(strings) = strings {
                    self.emit(format!("{}.texts.append(b\" \".join({variable}.texts))", strings.variable));
                }
                return Ok(());
            }
            Domain::Words(words) => {
                self.emit(format!(
                    "{variable}.word({})",
                    Vec::from_iter(words.iter().map(|word| quoted(word))).join(", ")
                ));
            }
            Domain::Numbers(range) => {
                let decimals = if range.decimals > 0 { format!(", {}", range.decimals) } else { String::new() };
                self.emit(format!("{variable}.number({}{decimals})", self.scope.bounds(range)?));
                self.note_read(&open.own, false);
            }
        }
        self.seeing(&open.own, true, |this| this.conditions(open.item.name.at, &open.of_each))
    }

    /// A string or a grid.
    fn text(&mut self, open: &OpenItem, letters: &Letters) -> Result<()> {
        let (variable, at) = (&open.own.variable, open.item.name.at);
        self.emit(format!("{variable}.start()"));
        if let Some(rows) = &letters.rows {
            self.each(letters.row_index.as_ref(), &format!("exactly({})", self.scope.python(&rows.low)?), |this| {
                this.string(open, letters).map(|()| this.emit("end_line()"))
            })?;
            self.emit(format!("{variable}.length = len({variable}.texts)"));
        } else {
            self.string(open, letters)?;
            self.emit(format!("{variable}.length = len({variable}.text)"));
            self.note_read(&open.own, true);
        }
        for (wanted, times) in [(&letters.once, "== 1"), (&letters.contains, ">= 1")] {
            if let Some(wanted) = wanted {
                let holds = format!("all({variable}.count(letter) {times} for letter in letters({}))", quoted(wanted));
                self.need(at, &holds, &format!("{wanted} must occur"));
            }
        }
        self.whole(open)
    }

    /// A string, or a row of a grid.
    fn string(&mut self, open: &OpenItem, letters: &Letters) -> Result<()> {
        let (variable, at) = (&open.own.variable, open.item.name.at);
        let length = match &letters.length.high {
            Some(_) => self.scope.bounds(&letters.length)?,
            None => format!("{}, None", self.scope.python(&letters.length.low)?),
        };
        let alphabets = [Some(&letters.alphabet.text), letters.once.as_ref()].into_iter().flatten();
        let alphabets = Vec::from_iter(alphabets.map(|alphabet| quoted(alphabet))).join(", ");
        self.each(letters.index.as_ref(), &format!("{variable}.string({length}, {alphabets})"), |this| {
            this.seeing(&open.own, true, |this| this.conditions(at, &open.of_each))
        })?;
        if letters.order.distinct {
            self.need(at, &format!("are_distinct({variable}.text)"), "the characters must be distinct");
        }
        if letters.order.sorted {
            self.need(at, &format!("are_sorted({variable}.text)"), "the characters must be sorted");
        }
        if let Some(pairs) = &letters.balanced {
            self.need(at, &format!("is_balanced({variable}.text, {})", quoted(&pairs.text)), "the brackets must nest");
        }
        match &letters.matches {
            Some(pattern) if differs_in_python(&pattern.text) => self.skip(at),
            Some(pattern) => {
                self.need(at, &format!("matches({variable}.text, {})", quoted(&pattern.text)), "the pattern must match")
            }
            None => {}
        }
        Ok(())
    }

    /// The rules about all of an array, a matrix, a string or a grid.
    fn whole(&mut self, open: &OpenItem) -> Result<()> {
        let (variable, item) = (&open.own.variable, open.item);
        if item.mirrored && item.has_rows() {
            self.need(item.name.at, &format!("{variable}.is_symmetric()"), "it must be symmetric");
        } else if item.mirrored {
            self.need(
                item.name.at,
                &format!("{variable}.values == {variable}.values[::-1]"),
                "it must be a palindrome",
            );
        }
        self.seeing(&open.own, false, |this| this.conditions(item.name.at, &open.of_whole))
    }
}

/// The conditions that `and` joins.
fn conjuncts(formula: &Formula) -> Vec<&Formula> {
    if let Formula::Binary(Op::And, both) = formula { both.iter().flat_map(conjuncts).collect() } else { vec![formula] }
}

/// Whether it uses all of the item, and neither its bare name nor one of its indices.
fn is_of_whole(item: &Declaration, holds: &Formula) -> bool {
    let mut of_one = Vec::from_iter(item.extents.iter().map(|extent| extent.index.as_ref()));
    if let Domain::Letters(letters) = &item.domain {
        of_one.extend([letters.row_index.as_ref(), letters.index.as_ref()]);
    }
    of_one.push(Some(&item.name));
    let names_one = |part: &&Formula| match part {
        Formula::Variable(name) => of_one.iter().flatten().any(|one| one.text == name.text),
        _ => false,
    };
    let names_all = |part: &&Formula| match part {
        Formula::Element(name, _) | Formula::Aggregate(_, name) | Formula::Count(name, _) => {
            name.text == item.name.text
        }
        _ => false,
    };
    parts(holds).iter().any(names_all) && !parts(holds).iter().any(names_one)
}

/// Nested classes and their operators, flags, most escapes, and a repetition of a repetition.
fn differs_in_python(pattern: &str) -> bool {
    regex!(r"\[\^?\]?[^\]]*(\[|&&|--|~~)|\(\?[^:]|\\[^dDwWsS\W]|\\[<>]|[*+?}][*+{]").is_match(pattern)
}

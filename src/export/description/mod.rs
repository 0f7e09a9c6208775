//! A description as an input validator in Python. A rule that it cannot state exactly is left out and listed.

mod expressions;
mod items;
mod statements;

use anyhow::Result;

use super::PackageWriter;
use crate::format::syntax::{Description, Domain, Formula, LineItem, Statement};
use crate::model::results::package::Loss;
use statements::PythonValidator;

/// The validator's name in the package.
pub(super) const NAME: &str = "description";
const READER: &str = include_str!("reader.py");

impl PackageWriter<'_> {
    /// Tells whether the problem has one.
    pub(super) fn write_description(&mut self) -> Result<bool> {
        let Some(format) = &self.problem.inputs.format else { return Ok(false) };
        let text = format.to_string();
        let (program, skipped_lines) = PythonValidator::write(&text.parse::<Description>()?)?;
        self.result.not_carried.extend(skipped_lines.into_iter().map(|line| Loss::Rule { line }));
        let quoted: String = text.lines().zip(1..).map(|(line, number)| format!("# {number:>3}  {line}\n")).collect();
        let whole = format!("{READER}\n\n# The description:\n{quoted}\n{program}");
        // Tools disagree on whether a file's ending is part of a validator's name, so it gets a folder.
        self.draft.write(&format!("input_validators/{NAME}/validator.py"), whole)?;
        Ok(true)
    }
}

/// A group's range such as `n=1..1e3`, as `reader.py` takes it.
pub(super) fn argument(range: &str) -> Option<String> {
    let Description(statements) = range.replacen('=', ":", 1).parse().ok()?;
    let [Statement::Line(items)] = &statements[..] else { return None };
    let [LineItem::Declaration(item)] = &items[..] else { return None };
    let Domain::Numbers(range) = &item.domain else { return None };
    let bound = |formula: &Formula| match (formula, range.decimals) {
        (Formula::Constant(whole), 0) => Some(whole.to_string()),
        (Formula::Constant(scaled), decimals) => Some(format!("{scaled}/{}", 10i128.pow(decimals))),
        _ => None,
    };
    Some(format!("{}={}..{}", item.name.text, bound(&range.low)?, bound(range.high.as_ref().unwrap_or(&range.low))?))
}

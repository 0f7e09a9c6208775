//! Follows the `#if`s of C and C++, as far as each asks about one macro or number.

use std::collections::HashMap;

use super::Define;
use crate::util::regex;

/// An `#if` that has not met its `#endif`.
struct OpenIf {
    /// Whether the branch at hand may be compiled.
    is_live: bool,
    /// Whether it, or one before it, surely is.
    is_settled: bool,
}

impl OpenIf {
    const NEW: Self = Self { is_live: true, is_settled: false };

    /// `holds` is `None` for a condition that is not understood.
    fn enter_branch(&mut self, holds: Option<bool>) {
        self.is_live = !self.is_settled && holds != Some(false);
        self.is_settled |= holds == Some(true);
    }
}

/// Empties the lines that are not compiled. A branch that may be compiled is taken to be.
pub(super) fn blank_disabled(lines: &mut [String], defines: &[Define]) {
    let mut macros: HashMap<String, String> =
        defines.iter().map(|define| (define.name.clone(), define.value_or_one().into())).collect();
    let mut open: Vec<OpenIf> = Vec::new();
    for line in lines {
        let is_live = open.iter().all(|outer| outer.is_live);
        if let Some(directive) = regex!(r"^\s*#\s*(\w+)\s*(.*?)\s*$").captures(line) {
            let (_, [word, rest]) = directive.extract();
            if matches!(word, "if" | "ifdef" | "ifndef") {
                open.push(OpenIf::NEW);
            }
            match (word, open.last_mut()) {
                ("if" | "elif", Some(inner)) => inner.enter_branch(holds(rest, &macros)),
                ("ifdef", Some(inner)) => inner.enter_branch(holds(&format!("defined {rest}"), &macros)),
                ("ifndef", Some(inner)) => inner.enter_branch(holds(&format!("!defined {rest}"), &macros)),
                ("else", Some(inner)) => inner.enter_branch(Some(true)),
                ("endif", _) => drop(open.pop()),
                ("define", _) if is_live => {
                    let (name, value) = rest.split_once([' ', '\t', '(']).unwrap_or((rest, ""));
                    macros.insert(name.into(), value.trim().into());
                }
                ("undef", _) if is_live => drop(macros.remove(rest)),
                _ => {}
            }
        }
        if !is_live {
            line.clear();
        }
    }
}

fn holds(condition: &str, macros: &HashMap<String, String>) -> Option<bool> {
    let test = regex!(r"^(?<not>!)?\s*(?<defined>defined\b)?[\s(]*(?<name>\w+)[\s)]*$").captures(condition)?;
    let name = &test["name"];
    let is_true = match macros.get(name) {
        // The compiler has macros of its own.
        None if name.starts_with("__") => return None,
        value if test.name("defined").is_some() => value.is_some(),
        Some(value) => value.parse::<i64>().ok()? != 0,
        None => name == "true" || name.parse::<i64>().is_ok_and(|number| number != 0),
    };
    Some(is_true != test.name("not").is_some())
}

//! The names that the description gives its values and indices.

use crate::infer::layout::Sketch;
use crate::infer::term::Term;

const RESERVED: &str = "repeat tree graph sum min max abs len string grid where distinct sorted once contains as and or \
    choose from let count gcd prime times degree matches";

/// A name for each slot: the statement's if it has one, and else one that fits its use.
pub fn names(sketch: &Sketch) -> Vec<String> {
    let sites = sketch.sites();
    let written = sketch.labels.iter().map(|label| {
        let symbol = label.symbol.as_ref()?;
        let fixed = symbol.subscripts.iter().map(|subscript| match subscript {
            Term::Number(index) => index.to_string(),
            Term::Symbol(index) if !matches!(&*index.base, "i" | "j") => format!("_{}", index.base),
            _ => String::new(),
        });
        let name = symbol.base.clone() + &fixed.collect::<String>();
        Some(name.replace(['\'', '-'], "_").chars().take(30).collect::<String>())
    });
    let written: Vec<_> = written.collect();
    let mut names: Vec<String> = Vec::new();
    for (slot, site) in sites.iter().enumerate() {
        let is_count = sites.iter().any(|list| list.is_counted_by(slot));
        let letters = if is_count {
            "nmqkt"
        } else if site.count.is_some() {
            "abcd"
        } else {
            "xyzwuv"
        };
        let is_free = |name: &String| {
            !names.contains(name)
                && !RESERVED.split(' ').any(|word| word == name)
                && !(0..8).any(|depth| index_name(depth) == *name)
        };
        let mut choices: Vec<_> = match &written[slot] {
            _ if site.body.is_some() => vec!["rows".to_owned()],
            Some(name) => vec![name.clone()],
            None => letters.chars().map(String::from).filter(|name| !written.contains(&Some(name.clone()))).collect(),
        };
        let stem = choices.first().map_or("x".to_owned(), String::clone);
        let joint = if stem.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
        choices.extend(
            (2..=slot + 2)
                .map(|number| format!("{stem}{joint}{number}"))
                .filter(|name| !written.contains(&Some(name.clone()))),
        );
        let last = format!("value_{slot}");
        names.push(choices.into_iter().find(is_free).unwrap_or(last));
    }
    names
}

pub fn index_name(depth: usize) -> String {
    ["i", "j"].get(depth).map_or(format!("i_{}", depth + 1), |name| (*name).to_owned())
}

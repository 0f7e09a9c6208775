//! Names that the format allows.

use std::collections::HashSet;
use std::path::Path;

/// Leaves room for a number and an ending.
const LONGEST: usize = 200;

pub(super) fn legal(name: &str) -> String {
    let allowed = |letter: char| if letter.is_ascii_alphanumeric() || "_.-".contains(letter) { letter } else { '_' };
    let name: String = name.chars().take(LONGEST).map(allowed).collect();
    if name.is_empty() || name.starts_with(['.', '-']) { format!("_{name}") } else { name }
}

/// A legal name that is not yet `taken`, and now is.
pub(super) fn unused(name: &str, taken: &mut HashSet<String>) -> String {
    let name = legal(name);
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or(name)
}

/// The format takes cases and groups in the order of their names. These stay if they are legal and in that order,
/// and are numbered if not.
pub(super) fn in_order(names: &[&str]) -> Vec<String> {
    let all: HashSet<_> = names.iter().map(Path::new).collect();
    // A dot would be read as the start of an ending.
    let is_legal = |part: &str| legal(part) == part && !part.contains('.') && part != "test_group";
    let can_stay = |name: &&str| {
        name.split('/').all(is_legal) && !Path::new(name).ancestors().skip(1).any(|above| all.contains(above))
    };
    if names.is_sorted_by(|one, other| one < other) && names.iter().all(can_stay) {
        return names.iter().map(|&name| name.into()).collect();
    }
    let width = names.len().to_string().len();
    let numbered =
        |(name, number): (&&str, usize)| format!("{number:0width$}-{}", legal(&name.replace(['/', '.'], "-")));
    names.iter().zip(1..).map(numbered).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_numbered_only_if_they_must_be() {
        assert_eq!(in_order(&["a/1", "a/2", "b"]), ["a/1", "a/2", "b"]);
        assert_eq!(in_order(&["9", "10"]), ["1-9", "2-10"]);
        assert_eq!(in_order(&["a", "a/1"]), ["1-a", "2-a-1"]);
        assert_eq!(in_order(&["../x", "큰 수"]), ["1-_---x", "2-___"]);
    }
}

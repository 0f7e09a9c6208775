//! Tells which of the sources in a folder a case is for, by their names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::util::regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    ThisSource,
    Another,
    /// Its name points to no source.
    Anyone,
    /// Its name fits this source and another alike.
    Unclear,
}

/// All names are in small letters.
pub struct Owners {
    stem: String,
    /// Of the other solutions.
    others: BTreeSet<String>,
}

impl Owners {
    pub fn new(source: &Path, neighbours: &[PathBuf]) -> Self {
        let helper = regex!(r"^(?:gen|brute|naive|slow|check|valid|interact|stress|test|random|sample|template|ref)");
        let stem = stem_of(source);
        let others = neighbours.iter().map(|path| stem_of(path));
        Self { others: others.filter(|other| *other != stem && !helper.is_match(other)).collect(), stem }
    }

    /// Whether the sources are named as those of different problems are.
    pub fn is_contest(&self) -> bool {
        let labels: BTreeSet<_> = self.others.iter().chain([&self.stem]).filter_map(|stem| label(stem)).collect();
        labels.len() > 1
    }

    /// The longest name that starts the case's decides: `c1_2` is for `c1.cpp`, not for `c.cpp`.
    pub fn of(&self, case: &str) -> Owner {
        let case = case.to_lowercase();
        let unprefixed = regex!(r"^(?:sample|example|test|case)s?[-_. /]").replace(&case, "");
        let fit = |stem: &str| {
            let names = [Some(stem), label(stem)].into_iter().flatten();
            names.filter(|name| starts(&case, name) || starts(&unprefixed, name)).map(str::len).max()
        };
        let (own, other) = (fit(&self.stem), self.others.iter().filter_map(|other| fit(other)).max());
        // `c1` may be the only case of `c1.cpp`, or the first of `c.cpp`.
        let unnumbered = case.trim_end_matches(|last: char| last.is_ascii_digit());
        let is_source = |name: &str| self.stem == name || self.others.contains(name);
        match (own, other) {
            (Some(_), _) if unnumbered != case && is_source(&case) && is_source(unnumbered) => Owner::Unclear,
            (Some(_), _) if own >= other => Owner::ThisSource,
            (_, Some(_)) => Owner::Another,
            _ if self.is_for_a_missing_source(&unprefixed) => Owner::Another,
            _ => Owner::Anyone,
        }
    }

    /// Such as `b1` beside `a.cpp`, before `b.cpp` is written.
    fn is_for_a_missing_source(&self, case: &str) -> bool {
        let Some((own, other)) = label(&self.stem).zip(label(case)) else { return false };
        [regex!(r"^[a-h]\d*$"), regex!(r"^\d{4,5}$")].iter().any(|kind| kind.is_match(own) && kind.is_match(other))
    }
}

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The problem's letter or number in a name such as `a`, `c2_slow`, `boj1941` or `abc300_d`.
fn label(name: &str) -> Option<&str> {
    const PREFIX: &str = r"(?:(?:problem|prob|task|boj|cf)[-_ ]?|a[brg]c\d+[-_]?)?";
    let found = regex!(&format!(r"^{PREFIX}([a-z]\d*|\d+(?:[a-z]\d?)?)(?:$|[-_. /])")).captures(name)?;
    Some(found.get(1)?.as_str())
}

/// Whether `name` starts `case`, and no word or number goes on past it.
fn starts(case: &str, name: &str) -> bool {
    let ends_in_digit = name.ends_with(|last: char| last.is_ascii_digit());
    let goes_on = |next: char| next.is_alphabetic() || ends_in_digit && next.is_ascii_digit();
    case.strip_prefix(name).is_some_and(|rest| !rest.starts_with(goes_on))
}

#[cfg(test)]
mod tests {
    use super::Owner::*;
    use super::*;

    #[test]
    fn a_case_is_for_the_source_whose_name_starts_it() {
        for (sources, case, owner) in [
            ("a b", "A1", ThisSource),
            ("a b", "sample-a-2", ThisSource),
            ("a b", "b/1", Another),
            ("a b", "all-zero", Anyone),
            ("a_watermelon b_way", "a-1", ThisSource),
            ("a_slow a", "a1", ThisSource),
            ("a_plus_b a_times_b", "a_times_b1", Another),
            ("sum sum_pairs", "sum_pairs.1", Another),
            ("sum_pairs sum", "sum_pairs", ThisSource),
            ("c1 c2", "c1_0", ThisSource),
            ("c c1", "c1_0", Another),
            ("c c1", "c1", Unclear),
            ("100 1000", "1000-1", Another),
            ("a", "b1", Another),
            ("a", "t1", Anyone),
            ("1941", "2", Anyone),
            ("main brute gen", "gen-1", Anyone),
        ] {
            let paths: Vec<PathBuf> = sources.split(' ').map(|stem| format!("{stem}.cpp").into()).collect();
            assert_eq!(Owners::new(&paths[0], &paths).of(case), owner, "{case} among {sources}");
        }
    }
}

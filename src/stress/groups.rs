//! The groups that new cases can join, and the names by which they do.

use std::path::{Component, Path};

use anyhow::{Context, Result};
use globset::{Glob, GlobMatcher};

use crate::format::Format;
use crate::model::scoring::Group;
use crate::problem::Problem;
use crate::problem::expectations::matches_or_holds;
use crate::util::regex;

/// Those that choose their cases by name.
pub struct CaseGroups<'p>(Vec<CaseGroup<'p>>);

pub struct CaseGroup<'p> {
    group: &'p Group,
    globs: Vec<GlobMatcher>,
    /// The description within the group's range, if it has one.
    pub narrowed: Option<Format>,
    /// Solvers see its cases, so a setter chooses them by hand.
    is_for_samples: bool,
}

impl<'p> CaseGroups<'p> {
    pub fn of(problem: &'p Problem) -> Result<Self> {
        let groups = problem.scoring.iter().flat_map(|scoring| scoring.groups());
        let by_name = groups.filter(|group| !group.case_globs.is_empty());
        Ok(Self(by_name.map(|group| CaseGroup::new(group, problem)).collect::<Result<_>>()?))
    }

    /// Those that generated cases are for.
    pub fn open(&self) -> Vec<&CaseGroup<'p>> {
        self.0.iter().filter(|group| !group.is_for_samples).collect()
    }

    /// Those, or else one `None` for the whole problem.
    pub fn open_or_whole(&self) -> Vec<Option<&CaseGroup<'p>>> {
        let open = self.open();
        if open.is_empty() { vec![None] } else { open.into_iter().map(Some).collect() }
    }

    /// Those that a generated case with this input must not join.
    pub(super) fn barred_to(&self, input: &[u8]) -> Vec<&CaseGroup<'p>> {
        self.0.iter().filter(|group| group.is_for_samples || !group.allows(input)).collect()
    }

    /// A name that puts a case into `group`, into as few others as it can, and into none of the
    /// `barred`. It is made of the first of the `stems` that allows that.
    pub(super) fn name_in(&self, group: &CaseGroup, stems: &[&str], barred: &[&CaseGroup]) -> Result<String> {
        let takers = |name: &String| self.0.iter().filter(|other| other.takes(name)).count();
        let fits = |name: &String| group.takes(name) && is_plain(name) && !barred.iter().any(|other| other.takes(name));
        let names = stems.iter().flat_map(|stem| group.group.case_globs.iter().map(|glob| instance(glob, stem)));
        names.filter(fits).min_by_key(takers).with_context(|| {
            format!(
                "no new name fits the cases of the group {0} without joining a group that it does not belong to; \
                 add \"{0}/*\" to its cases",
                group.name()
            )
        })
    }
}

impl<'p> CaseGroup<'p> {
    fn new(group: &'p Group, problem: &Problem) -> Result<Self> {
        let globs =
            group.case_globs.iter().map(|glob| Ok(Glob::new(glob)?.compile_matcher())).collect::<Result<_>>()?;
        let mut narrowed = problem.inputs.format.clone().filter(|_| !group.range.is_empty());
        if let Some(format) = &mut narrowed {
            group
                .range
                .iter()
                .try_for_each(|range| format.narrow(range))
                .with_context(|| format!("the group {}", group.name))?;
        }
        let cases = group.case_names();
        let holds_samples = !cases.is_empty() && cases.iter().all(|case| problem.is_sample(case));
        let is_for_samples = holds_samples && group.points.is_some_and(|points| points.0 == 0.0)
            || group.case_globs.iter().all(|glob| problem.is_sample(&instance(glob, "1")));
        Ok(Self { group, globs, narrowed, is_for_samples })
    }

    pub fn name(&self) -> &'p str {
        &self.group.name
    }

    pub fn allows(&self, input: &[u8]) -> bool {
        self.narrowed.as_ref().is_none_or(|format| is_within_ranges(format, input))
    }

    fn takes(&self, name: &str) -> bool {
        self.globs.iter().any(|glob| matches_or_holds(glob, name))
    }
}

/// Whatever its spacing.
pub(super) fn is_within_ranges(format: &Format, input: &[u8]) -> bool {
    format.normalize(input).is_ok_and(|input| format.is_within_ranges(&input))
}

/// A name that `glob` is likely to take: `stem` stands for its last `*`, or else lies in a folder that it matches.
fn instance(glob: &str, stem: &str) -> String {
    let first_choice = regex!(r"\{([^,}]*)[^}]*\}").replace_all(glob, "$1");
    let first_letter = regex!(r"\[([^!^])[^\]]*\]").replace_all(&first_choice, "$1");
    let literal = regex!(r"\[[^\]]*\]|\?").replace_all(&first_letter, "0").replace("**/", "");
    let name = match literal.rsplit_once('*') {
        Some((before, after)) => {
            let before = before.trim_end_matches('*');
            let gap = if before.ends_with(char::is_alphanumeric) { "-" } else { "" };
            format!("{before}{gap}{stem}{after}")
        }
        None => format!("{literal}/{stem}"),
    };
    name.replace("*/", "cases/").replace('*', "")
}

/// It leads nowhere else, and is not hidden.
fn is_plain(name: &str) -> bool {
    Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(part) if !part.as_encoded_bytes().starts_with(b".")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_takes_its_instance() {
        for (glob, name) in [
            ("small", "small/07-max"),
            ("small/*", "small/07-max"),
            ("small/**", "small/07-max"),
            ("**/sub1_*", "sub1_07-max"),
            ("sub1*", "sub1-07-max"),
            ("*-small", "07-max-small"),
            ("*/a/*", "cases/a/07-max"),
            ("{b,c}[2-4]?/*", "b20/07-max"),
            ("0[!1]", "00/07-max"),
        ] {
            assert_eq!(instance(glob, "07-max"), name);
            assert!(matches_or_holds(&Glob::new(glob).unwrap().compile_matcher(), name), "{glob}");
        }
    }
}

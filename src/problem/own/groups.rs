//! The `[[groups]]` of a `problem.toml`.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::{ProblemReader, Spelled};
use crate::model::scoring::{Group, GroupMember, GroupRule, Score, Scoring};
use crate::problem::Problem;

const MOST_POINTS: f64 = 1e9;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GroupKeys {
    name: Spelled,
    points: Spanned<f64>,
    /// By default, the cases in the folder of its name.
    cases: Option<Vec<Spelled>>,
    #[serde(default)]
    scoring: Sharing,
    #[serde(default)]
    requires: Vec<Spelled>,
    #[serde(default)]
    range: Vec<Spelled>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sharing {
    #[default]
    All,
    Each,
}

impl ProblemReader<'_> {
    pub(super) fn scoring(&self, listed: &[GroupKeys], problem: &Problem) -> Result<Scoring> {
        let mut names = HashSet::new();
        for GroupKeys { name, .. } in listed {
            ensure!(!name.get_ref().trim().is_empty(), "{}: the group's name is empty", self.place(name.span()));
            ensure!(names.insert(name.get_ref()), "{}: two groups are named {name}", self.place(name.span()));
        }
        for required in listed.iter().flat_map(|group| &group.requires) {
            ensure!(
                names.contains(required.get_ref()),
                "{}: no group is named {required}",
                self.place(required.span())
            );
        }
        Ok(Scoring::of_groups(listed.iter().map(|keys| self.group(keys, problem)).collect::<Result<_>>()?))
    }

    fn group(&self, keys: &GroupKeys, problem: &Problem) -> Result<Group> {
        let points = *keys.points.get_ref();
        ensure!(
            (0.0..=MOST_POINTS).contains(&points),
            "{}: points must be between 0 and {MOST_POINTS}",
            self.place(keys.points.span())
        );
        let mut format = problem.inputs.format.clone();
        for range in &keys.range {
            let format = format.as_mut().context("a range needs an input description; name one with `format`");
            format.and_then(|format| format.narrow(range.get_ref())).with_context(|| self.place(range.span()))?;
        }
        let globs = keys.cases.clone().unwrap_or_else(|| vec![keys.name.clone()]);
        Ok(Group {
            name: keys.name.get_ref().clone(),
            rule: match keys.scoring {
                Sharing::All => GroupRule::All,
                Sharing::Each => GroupRule::Each,
            },
            points: Some(Score(points)),
            members: self.cases_matching(&globs, problem)?.into_iter().map(GroupMember::case).collect(),
            requires: keys.requires.iter().map(|name| name.get_ref().clone()).collect(),
            range: keys.range.iter().map(|range| range.get_ref().clone()).collect(),
            case_globs: globs.iter().map(|glob| Ok(self.glob(glob)?.glob().into())).collect::<Result<_>>()?,
            is_listed: true,
        })
    }
}

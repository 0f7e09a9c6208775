//! How a problem's cases make a score.

mod legacy;
mod score;
mod tally;

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use legacy::LegacyGrading;
pub use score::{Credit, GroupResult, Score, Scored};
pub use tally::Standing;

/// What a problem without groups is worth, where it must be worth something.
pub const USUAL_POINTS: Score = Score(100.0);
const MOST_GROUPS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    pub root: Group,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub rule: GroupRule,
    /// `None` where there is no bound.
    pub points: Option<Score>,
    pub members: Vec<GroupMember>,
    /// The groups that must pass for this one to score.
    pub requires: Vec<String>,
    /// Each narrows the description, as `--range` does.
    pub range: Vec<String>,
    /// What chose its cases in a `problem.toml`. A new case joins it by a name that fits one.
    #[serde(skip)]
    pub case_globs: Vec<String>,
    /// Whether reports give it a line.
    pub is_listed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GroupMember {
    /// Without `points` of its own, it has what the group's rule gives it.
    Case {
        name: String,
        points: Option<Score>,
    },
    Group(Group),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GroupRule {
    /// Each case plays for all the points, and the worst decides.
    #[default]
    All,
    /// The cases share the points, and the members' scores add up.
    Each,
    /// All the points or none, and a checker may give no others.
    PassFail,
    Legacy(LegacyGrading),
}

impl Scoring {
    /// The sum of these groups, which reports list.
    pub fn of_groups(groups: Vec<Group>) -> Self {
        let points = groups.iter().map(|group| group.points).sum();
        let members = groups.into_iter().map(|group| GroupMember::Group(Group { is_listed: true, ..group })).collect();
        Self { root: Group { rule: GroupRule::Each, points, members, ..Group::default() } }
    }

    /// For a problem without groups.
    pub fn shared_among(cases: impl IntoIterator<Item = String>) -> Self {
        let members = cases.into_iter().map(GroupMember::case).collect();
        Self { root: Group { rule: GroupRule::Each, points: Some(USUAL_POINTS), members, ..Group::default() } }
    }

    /// Those that reports list, in order.
    pub fn groups(&self) -> Vec<&Group> {
        self.root.with_subgroups().into_iter().filter(|group| group.is_listed).collect()
    }

    /// Every group that is required must exist, and none may require itself.
    pub fn check_requirements(&self) -> Result<()> {
        let all = self.root.with_subgroups();
        ensure!(all.len() <= MOST_GROUPS, "there are more than {MOST_GROUPS} groups");
        for group in &all {
            for name in &group.requires {
                ensure!(
                    all.iter().any(|other| other.name == *name),
                    "{} requires {name}, which is no group",
                    group.name
                );
            }
            let is_circular = self.required_by(group).iter().any(|required| required.name == group.name);
            ensure!(!is_circular, "the group {} requires itself, directly or through others", group.name);
        }
        Ok(())
    }

    /// A group without cases is an error only here, so that `generate` can fill it.
    pub fn ensure_filled(&self) -> Result<()> {
        for group in self.groups() {
            ensure!(
                !group.members.is_empty(),
                "the group {} has no case: none matches {}",
                group.name,
                group.case_globs.join(" or ")
            );
        }
        Ok(())
    }

    pub fn has_custom_grader(&self) -> bool {
        let is_custom = |group: &&Group| matches!(&group.rule, GroupRule::Legacy(grading) if grading.is_custom);
        self.root.with_subgroups().iter().any(is_custom)
    }

    /// Directly or through others, the nearest first.
    fn required_by<'s>(&'s self, group: &'s Group) -> Vec<&'s Group> {
        if group.requires.is_empty() {
            return Vec::new();
        }
        let by_name: HashMap<_, _> = self.root.with_subgroups().into_iter().map(|one| (&one.name, one)).collect();
        let (mut required, mut seen, mut next) = (vec![group], HashSet::new(), 0);
        while let Some(&one) = required.get(next) {
            required.extend(one.requires.iter().filter(|&name| seen.insert(name)).filter_map(|name| by_name.get(name)));
            next += 1;
        }
        required.split_off(1)
    }
}

impl Group {
    /// It comes first.
    pub fn with_subgroups(&self) -> Vec<&Self> {
        let below = self.members.iter().flat_map(|member| match member {
            GroupMember::Group(group) => group.with_subgroups(),
            GroupMember::Case { .. } => Vec::new(),
        });
        [self].into_iter().chain(below).collect()
    }

    /// Those of its subgroups too.
    pub fn case_names(&self) -> Vec<&str> {
        let names = self.members.iter().flat_map(|member| match member {
            GroupMember::Case { name, .. } => vec![name.as_str()],
            GroupMember::Group(group) => group.case_names(),
        });
        names.collect()
    }

    /// Those that are no subgroup's, each with the most that it can earn here.
    pub fn own_cases(&self) -> impl Iterator<Item = (&str, Option<Score>)> {
        self.members.iter().filter_map(|member| match member {
            GroupMember::Case { name, points } => Some((name.as_str(), points.or(self.points_per_case()))),
            GroupMember::Group(_) => None,
        })
    }

    /// Whether its later cases cannot change its score, once one has failed with no credit.
    pub fn ends_at_failure(&self) -> bool {
        match &self.rule {
            GroupRule::All | GroupRule::PassFail => true,
            GroupRule::Each => false,
            GroupRule::Legacy(grading) => grading.stops_at_failure,
        }
    }

    /// What one of its cases can earn, if it has no points of its own.
    fn points_per_case(&self) -> Option<Score> {
        match self.rule {
            GroupRule::All | GroupRule::PassFail => self.points,
            GroupRule::Legacy(_) => None,
            GroupRule::Each => self.points.map(|points| Score(points.0 / self.members.len() as f64)),
        }
    }
}

impl GroupMember {
    pub fn case(name: String) -> Self {
        Self::Case { name, points: None }
    }
}

//! How a problem's cases make a score.

mod score;
mod tally;

use serde::{Deserialize, Serialize};

pub use score::{Credit, GroupResult, Score, Scored};

/// What a problem without groups is worth, where it must be worth something.
const USUAL_POINTS: Score = Score(100.0);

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

    /// What one of its cases can earn, if it has no points of its own.
    fn points_per_case(&self) -> Option<Score> {
        match self.rule {
            GroupRule::All => self.points,
            GroupRule::Each => self.points.map(|points| Score(points.0 / self.members.len() as f64)),
        }
    }
}

impl GroupMember {
    pub fn case(name: String) -> Self {
        Self::Case { name, points: None }
    }
}

//! The source's groups as the format's, so that each submission keeps its score.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::cases::ReadyCase;
use super::folders::{SAMPLE, SECRET};
use super::{PackageWriter, legacy, names};
use crate::model::results::package::Loss;
use crate::model::scoring::{Group, GroupMember, GroupRule, Score, Scoring};

/// A group as the format has them: without subgroups, and with cases of equal worth.
#[derive(Clone, Default)]
pub(super) struct FlatGroup {
    pub name: String,
    /// The source's group that it is, or is a part of.
    pub origin: String,
    pub cases: Vec<usize>,
    pub aggregation: ScoreAggregation,
    /// `None` where there is no bound.
    pub points: Option<Score>,
    /// What an accepted case earns if the checker names no points.
    pub case_points: Option<Score>,
    /// By `name` at first, and then by path.
    pub requires: Vec<String>,
    pub range: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ScoreAggregation {
    #[default]
    PassFail,
    Sum,
    Min,
}

/// `secret`, with the groups in it or else with cases of its own.
pub(super) struct SecretGroups {
    pub secret: FlatGroup,
    pub groups: Vec<FlatGroup>,
}

/// What the source's groups are translated with.
pub(super) struct GroupTranslator<'a> {
    pub scoring: &'a Scoring,
    cases: &'a [ReadyCase],
    positions: HashMap<&'a str, usize>,
    /// Whether a checker may give other points than all or none.
    pub has_partial_credit: bool,
    pub losses: &'a mut Vec<Loss>,
}

impl PackageWriter<'_> {
    pub(super) fn translate_groups(&mut self, scoring: &Scoring, cases: &[ReadyCase]) -> Result<SecretGroups> {
        let has_partial_credit = self.programs.may_give_partial_credit()?;
        let positions = cases.iter().map(|case| case.name.as_str()).zip(0..).collect();
        let losses = &mut self.result.not_carried;
        if has_partial_credit && !self.problem.rules.accepts_partial_credit {
            losses.push(Loss::PartialVerdict);
        }
        let mut translator = GroupTranslator { scoring, cases, positions, has_partial_credit, losses };
        let mut plan = match &scoring.root.rule {
            GroupRule::Legacy(_) => legacy::groups(&mut translator),
            _ if self.problem.rules.accepts_partial_credit => translator.of_package(),
            _ => translator.of_sum(),
        };
        translator.round(&mut plan);
        Ok(plan)
    }
}

impl SecretGroups {
    pub fn sum_of(groups: Vec<FlatGroup>) -> Self {
        let points = groups.iter().map(|group| group.points).sum();
        Self { secret: FlatGroup { aggregation: ScoreAggregation::Sum, points, ..FlatGroup::default() }, groups }
    }
}

pub(super) fn subgroups(group: &Group) -> Vec<&Group> {
    let inner = group.members.iter().filter_map(|member| match member {
        GroupMember::Group(inner) => Some(inner),
        GroupMember::Case { .. } => None,
    });
    inner.collect()
}

impl GroupTranslator<'_> {
    /// With the cases of its subgroups as its own.
    pub fn flat(&self, group: &Group) -> FlatGroup {
        let aggregation = match group.rule {
            GroupRule::Each => ScoreAggregation::Sum,
            GroupRule::All if self.has_partial_credit || group.points.is_none() => ScoreAggregation::Min,
            _ => ScoreAggregation::PassFail,
        };
        FlatGroup {
            name: group.name.clone(),
            origin: group.name.clone(),
            cases: group.case_names().iter().filter_map(|name| self.positions.get(name).copied()).collect(),
            aggregation,
            points: group.points,
            case_points: group.own_cases().next().and_then(|(_, points)| points),
            requires: group.requires.clone(),
            range: group.range.clone(),
        }
    }

    /// The groups of a package that is in this format already, or in a draft of it.
    fn of_package(&mut self) -> SecretGroups {
        let root = &self.scoring.root;
        let secret = subgroups(root).into_iter().find(|group| group.name == SECRET).unwrap_or(root);
        let mut plan = SecretGroups { secret: self.flat(secret), groups: Vec::new() };
        for group in subgroups(secret) {
            if !subgroups(group).is_empty() {
                self.losses.push(Loss::Grading { group: group.name.clone() });
            }
            plan.groups.push(self.flat(group));
            plan.secret.cases.clear();
        }
        if secret.rule == GroupRule::All {
            plan.secret.aggregation = ScoreAggregation::Min;
        }
        plan
    }

    /// Groups whose points add up. They may overlap, require any other, and give each case its own points.
    fn of_sum(&self) -> SecretGroups {
        let sources = after_their_requirements(self.scoring.groups());
        let mut taken: HashSet<_> = [SAMPLE.into(), SECRET.into()].into();
        // For each of the source's groups, the pass-fail group that shows whether it has passed.
        let mut gates = HashMap::<&String, String>::new();
        let mut groups = Vec::new();
        for &source in &sources {
            let requires = source.requires.iter().filter_map(|required| gates.get(required).cloned()).collect();
            let whole = FlatGroup { requires, ..self.flat(source) };
            if whole.points == Some(Score(0.0)) && whole.requires.is_empty() && self.is_all_samples(&whole.cases) {
                gates.insert(&source.name, SAMPLE.into());
                continue;
            }
            let mut parts = self.parts_of(source, &whole);
            let is_required = sources.iter().any(|other| other.requires.contains(&source.name));
            if is_required && !matches!(&parts[..], [only] if only.aggregation == ScoreAggregation::PassFail) {
                parts.push(FlatGroup { name: format!("{}-passed", source.name), ..worthless(whole) });
            }
            for mut part in parts {
                part.name = names::unused(&part.name, &mut taken);
                gates.insert(&source.name, part.name.clone());
                groups.push(part);
            }
        }

        let grouped: HashSet<_> = groups.iter().flat_map(|group| group.cases.clone()).collect();
        let is_loose = |at: &usize| !grouped.contains(at) && (groups.is_empty() || !self.cases[*at].is_sample);
        let cases = Vec::from_iter((0..self.cases.len()).filter(is_loose));
        if !cases.is_empty() {
            let name = names::unused("unscored", &mut taken);
            groups.push(worthless(FlatGroup { name, cases, ..FlatGroup::default() }));
        }
        SecretGroups::sum_of(groups)
    }

    fn is_all_samples(&self, positions: &[usize]) -> bool {
        let samples = (0..self.cases.len()).filter(|&at| self.cases[at].is_sample);
        samples.collect::<HashSet<_>>() == positions.iter().copied().collect()
    }

    /// One for each number of points that its cases have.
    fn parts_of(&self, source: &Group, whole: &FlatGroup) -> Vec<FlatGroup> {
        if whole.points == Some(Score(0.0)) {
            return vec![worthless(whole.clone())];
        }
        let mut parts: Vec<FlatGroup> = Vec::new();
        for (name, case_points) in source.own_cases() {
            let place = parts.iter().position(|part| part.case_points == case_points).unwrap_or_else(|| {
                parts.push(FlatGroup { case_points, cases: Vec::new(), ..whole.clone() });
                parts.len() - 1
            });
            parts[place].cases.extend(self.positions.get(name));
        }
        if parts.len() == 1 || whole.aggregation != ScoreAggregation::Sum {
            return vec![whole.clone()];
        }
        let with_points = |part: FlatGroup| match part.case_points {
            Some(Score(0.0)) => worthless(part),
            each => FlatGroup { points: each.map(|each| Score(each.0 * part.cases.len() as f64).rounded()), ..part },
        };
        parts.into_iter().map(with_points).collect()
    }

    /// Each rounding makes up for the earlier ones, so that three thirds of 100 stay 100.
    fn round(&mut self, plan: &mut SecretGroups) {
        let (mut exact_total, mut whole_total) = (0.0, 0.0);
        for group in &mut plan.groups {
            let Some(points) = group.points.map(Score::rounded).filter(|points| points.0.fract() != 0.0) else {
                continue;
            };
            self.losses.push(Loss::RoundedPoints { group: group.name.clone(), points });
            exact_total += points.0;
            group.points = Some(Score(exact_total.round() - whole_total));
            whole_total = exact_total.round();
        }
        if let Some(points) = plan.secret.points.map(Score::rounded).filter(|points| points.0.fract() != 0.0) {
            self.losses.push(Loss::RoundedPoints { group: SECRET.into(), points });
            plan.secret.points = Some(Score(points.0.round()));
        }
    }
}

/// The format lets a group require only earlier ones.
fn after_their_requirements(mut left: Vec<&Group>) -> Vec<&Group> {
    let (mut ordered, mut placed) = (Vec::new(), HashSet::new());
    while let Some(ready) = left.iter().position(|group| group.requires.iter().all(|name| placed.contains(name))) {
        placed.insert(&left[ready].name);
        ordered.push(left.remove(ready));
    }
    ordered
}

/// It earns nothing, but can fail.
fn worthless(group: FlatGroup) -> FlatGroup {
    FlatGroup { aggregation: ScoreAggregation::PassFail, points: Some(Score(0.0)), case_points: None, ..group }
}

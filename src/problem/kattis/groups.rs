//! The folders of `data/` as the groups of a scoring problem.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::Package;
use super::settings::{Aggregation, GROUP_FILES, Grading, GroupSettings, OnReject};
use super::yaml::Loose;
use crate::model::scoring::{Group, GroupMember, GroupRule, LegacyGrading, Score, Scoring, USUAL_POINTS};

const SECRET: &str = "secret";
/// They make a verdict of failures, which only a score can show.
const FLAGS_FOR_SCORING: [&str; 3] = ["always_accept", "accept_if_any_accepted", "ignore_sample"];

/// A folder of `data/` with all that it holds, by its name from there.
pub(super) struct DataFolder<'a> {
    pub path: &'a Path,
    pub name: &'a str,
    pub settings: &'a GroupSettings,
    pub members: Vec<GroupMember>,
}

impl Package<'_> {
    /// What the folder is to the group above it: a group, or only its cases.
    pub(super) fn members_of(&self, folder: DataFolder) -> Result<Vec<GroupMember>> {
        let path = folder.path;
        let is_group = ["sample", SECRET].contains(&folder.name)
            || self.has_legacy_grading
            || GROUP_FILES.iter().any(|file| path.join(file).exists());
        if !is_group || folder.members.is_empty() {
            return Ok(folder.members);
        }
        let group = self.group(folder).with_context(|| format!("the settings of {}", path.display()))?;
        Ok(vec![GroupMember::Group(group)])
    }

    pub(super) fn set_scoring(&mut self, top: DataFolder) -> Result<()> {
        let path = top.path;
        let mut root = self.group(top).with_context(|| format!("the settings of {}", path.display()))?;
        if !self.metadata.is_scoring() {
            return Ok(());
        }
        if !self.has_legacy_grading {
            let secret = root.with_subgroups().into_iter().find(|group| group.name == SECRET);
            root.points = secret.with_context(|| format!("{} has no secret cases", path.display()))?.points;
        }
        let scoring = Scoring { root };
        if scoring.has_custom_grader() {
            let mut graders = self.helpers_in("graders")?;
            ensure!(
                graders.len() == 1,
                "{}: `grading: custom` needs one program in graders/",
                self.folder.root.display()
            );
            self.problem.grader = Some(graders.remove(0).source);
        }
        self.problem.rules.accepts_partial_credit = true;
        self.problem.set_scoring(scoring).with_context(|| path.display().to_string())
    }

    fn group(&self, DataFolder { name, settings, members, .. }: DataFolder) -> Result<Group> {
        let is_listed = Path::new(name).parent() == Some(Path::new(SECRET));
        let group = Group { name: name.into(), members, is_listed, ..Group::default() };
        if !self.metadata.is_scoring() {
            ensure!(settings.grading != Some(Grading::Custom), "only a scoring problem may have a custom grader");
            if let Some(flag) = flags_of(settings).iter().find(|flag| FLAGS_FOR_SCORING.contains(&flag.as_str())) {
                bail!("the grader flag {flag} is supported only in a scoring problem");
            }
            return Ok(group);
        }
        ensure!(
            settings.scoring.is_none(),
            "the draft key `scoring` is not supported; write max_score, score_aggregation and require_pass"
        );
        if self.has_legacy_grading { legacy_group(group, settings) } else { current_group(group, settings) }
    }

    /// The score that a `partially_accepted` solution must not reach.
    pub(super) fn best_score(&self) -> Result<Option<Score>> {
        let range = range_of(&self.group_settings(&self.folder.root.join("data"), GroupSettings::default())?)?;
        Ok(if self.metadata.minimises() { range.least } else { range.most })
    }
}

fn legacy_group(group: Group, settings: &GroupSettings) -> Result<Group> {
    let grading = LegacyGrading {
        stops_at_failure: settings.on_reject != Some(OnReject::Continue),
        accept_score: number(&settings.accept_score).context("accept_score")?.unwrap_or(1.0),
        reject_score: number(&settings.reject_score).context("reject_score")?.unwrap_or(0.0),
        is_custom: settings.grading == Some(Grading::Custom),
        flags: flags_of(settings),
    };
    if let Some(flag) = grading.unknown_flag() {
        bail!("the default grader has no flag {flag:?}");
    }
    Ok(Group { rule: GroupRule::Legacy(grading), points: range_of(settings)?.most, ..group })
}

fn current_group(group: Group, settings: &GroupSettings) -> Result<Group> {
    let is_secret = group.name == SECRET;
    match group.name.as_str() {
        "" => return Ok(Group { rule: GroupRule::Each, ..group }),
        "sample" => return Ok(Group { points: Some(Score(0.0)), ..group }),
        _ => {}
    }
    let points = match settings.max_score.as_ref().and_then(Loose::text) {
        Some("unbounded") => None,
        _ => number(&settings.max_score).context("max_score")?.map(Score).or(is_secret.then_some(USUAL_POINTS)),
    };
    ensure!(points.is_none_or(|points| points.0 >= 0.0), "max_score is negative");
    let rule = match settings.score_aggregation {
        Some(Aggregation::Sum) => GroupRule::Each,
        None if is_secret => GroupRule::Each,
        Some(Aggregation::Min) => GroupRule::All,
        Some(Aggregation::PassFail) | None => GroupRule::PassFail,
    };
    ensure!(points.is_some() || rule != GroupRule::PassFail, "a pass-fail group needs a max_score");
    let subgroups = &group.with_subgroups()[1..];
    ensure!(subgroups.is_empty() || group.own_cases().next().is_none(), "it holds both groups and cases");
    if let Some(unbounded) = subgroups.iter().find(|inner| points.is_some() && inner.points.is_none()) {
        bail!("{} needs a max_score, since {} has one", unbounded.name, group.name);
    }
    let requires = settings.require_pass.as_ref().and_then(Loose::words).unwrap_or_default();
    Ok(Group { rule, points, requires, ..group })
}

fn flags_of(settings: &GroupSettings) -> Vec<String> {
    settings.grader_flags.iter().flat_map(|flags| flags.split_whitespace()).map(Into::into).collect()
}

fn number(value: &Option<Loose>) -> Result<Option<f64>> {
    let parse = |value: &Loose| value.text()?.parse().ok().filter(|number: &f64| number.is_finite());
    value.as_ref().map(|value| parse(value).context("it is no number")).transpose()
}

/// An end that is infinite is `None`.
#[derive(Default)]
struct PossibleScores {
    least: Option<Score>,
    most: Option<Score>,
}

fn range_of(settings: &GroupSettings) -> Result<PossibleScores> {
    let Some(range) = &settings.range else { return Ok(PossibleScores::default()) };
    let ends: Option<Vec<f64>> = range.words().unwrap_or_default().iter().map(|end| end.parse().ok()).collect();
    let finite = |end: f64| end.is_finite().then_some(Score(end));
    match ends.as_deref() {
        Some(&[least, most]) if least <= most => Ok(PossibleScores { least: finite(least), most: finite(most) }),
        _ => bail!("range must be two numbers, the lesser first"),
    }
}

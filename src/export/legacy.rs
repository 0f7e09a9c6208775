//! The groups of a legacy package, as far as the newer format can state how they are graded.

use super::folders::{SAMPLE, SECRET};
use super::groups::{FlatGroup, GroupTranslator, ScoreAggregation, SecretGroups, subgroups};
use crate::model::results::package::Loss;
use crate::model::scoring::{Group, GroupMember, GroupRule, LegacyGrading, Score};

pub(super) fn groups(translator: &mut GroupTranslator) -> SecretGroups {
    let root = &translator.scoring.root;
    let below = |name: &str| subgroups(root).into_iter().find(|group| group.name == name);
    let secret = below(SECRET).unwrap_or(root);
    let (top, own) = (grading_of(root), grading_of(secret));

    let inner = subgroups(secret);
    let mut plan = if inner.is_empty() {
        SecretGroups { secret: of_cases(translator, secret), groups: Vec::new() }
    } else {
        of_groups(translator, secret, &inner)
    };
    let sample = below(SAMPLE).filter(|_| !top.has("ignore_sample"));
    let scores_sample = sample.is_some_and(|sample| grading_of(sample).accept_score != 0.0);
    if top.is_custom || scores_sample || (sample.is_some() && top.score_mode() != "sum") {
        translator.losses.push(Loss::Grading { group: "data".into() });
    }
    if below(SAMPLE).is_some_and(|sample| !forgives(grading_of(sample)))
        && (top.stops_at_failure || (sample.is_some() && !forgives(top)))
    {
        plan.secret.requires.push(SAMPLE.into());
    }
    // A submission that the top grader rejects scores 0.
    let survives_failure = forgives(own) || top.has("always_accept") || (sample.is_some() && forgives(top));
    if !survives_failure {
        let is_plain = |group: &FlatGroup| !translator.has_partial_credit && group.points.is_some();
        if is_plain(&plan.secret) {
            let all = [&mut plan.secret].into_iter().chain(&mut plan.groups);
            all.for_each(|group| group.aggregation = ScoreAggregation::PassFail);
        } else if plan.secret.aggregation != ScoreAggregation::Min {
            translator.losses.push(Loss::Grading { group: SECRET.into() });
        }
    }
    plan
}

fn of_groups(translator: &mut GroupTranslator, secret: &Group, inner: &[&Group]) -> SecretGroups {
    let grading = grading_of(secret);
    let mut groups = Vec::from_iter(inner.iter().map(|group| of_cases(translator, group)));
    let mut is_exact = !grading.is_custom && grading.score_mode() == "sum";
    if grading.stops_at_failure {
        is_exact &= groups.iter().all(|group| group.aggregation == ScoreAggregation::PassFail);
        for at in (1..groups.len()).filter(|_| is_exact) {
            groups[at].requires = vec![groups[at - 1].name.clone()];
        }
    }
    let loose =
        Vec::from_iter(secret.members.iter().filter(|member| matches!(member, GroupMember::Case { .. })).cloned());
    if !loose.is_empty() {
        groups
            .push(of_cases(translator, &Group { name: format!("{SECRET}/_other"), members: loose, ..secret.clone() }));
    }
    if !is_exact {
        translator.losses.push(Loss::Grading { group: secret.name.clone() });
    }
    SecretGroups::sum_of(groups)
}

fn of_cases(translator: &mut GroupTranslator, group: &Group) -> FlatGroup {
    let (grading, flat) = (grading_of(group), translator.flat(group));
    let (mode, count, accepted) = (grading.score_mode(), flat.cases.len() as f64, grading.accept_score);
    let (aggregation, points, case_points) = match mode {
        "sum" => (ScoreAggregation::Sum, accepted * count, accepted),
        "avg" => (ScoreAggregation::Sum, accepted, accepted / count),
        _ if translator.has_partial_credit => (ScoreAggregation::Min, accepted, accepted),
        _ => (ScoreAggregation::PassFail, accepted, accepted),
    };
    let is_exact = match mode {
        "min" => true,
        "sum" => !grading.stops_at_failure || count == 1.0,
        "avg" => !grading.stops_at_failure && !translator.has_partial_credit,
        _ => false,
    };
    let is_nested = subgroups(group).iter().any(|inner| mode != "min" || grading_of(inner) != grading);
    if !is_exact || is_nested || grading.is_custom || grading.reject_score != 0.0 {
        translator.losses.push(Loss::Grading { group: group.name.clone() });
    }
    // Only the group's range says that a checker gives no more than that.
    let points =
        Some(Score(points).rounded()).filter(|&all| !translator.has_partial_credit || group.points == Some(all));
    FlatGroup { aggregation, points, case_points: Some(Score(case_points)), ..flat }
}

fn grading_of(group: &Group) -> &LegacyGrading {
    let GroupRule::Legacy(grading) = &group.rule else { unreachable!("every group of a legacy package is legacy") };
    grading
}

/// Whether it may be accepted with a failure in it.
fn forgives(grading: &LegacyGrading) -> bool {
    grading.is_custom || grading.has("always_accept") || grading.has("accept_if_any_accepted")
}

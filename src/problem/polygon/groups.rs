//! A Polygon test set's groups and points.

use std::collections::HashMap;

use anyhow::Result;

use super::MAIN_TESTSET;
use super::xml::Element;
use crate::model::scoring::{Group, GroupMember, GroupRule, Score, Scoring};
use crate::problem::Case;

/// `None` if nothing has points. `cases` are those of the `tests`.
pub(super) fn scoring(testset: Element, tests: &[Element], cases: &[Case]) -> Result<Option<Scoring>> {
    let declared: HashMap<_, _> =
        testset.all("groups/group").into_iter().map(|group| Ok((group.need("name")?, group))).collect::<Result<_>>()?;
    let mut order = Vec::new();
    let mut members = HashMap::<_, Vec<(&Case, Score)>>::new();
    for (test, case) in tests.iter().zip(cases) {
        let name = test.get("group");
        if !members.contains_key(&name) {
            order.push(name);
        }
        members.entry(name).or_default().push((case, points_of(*test)?.unwrap_or_default()));
    }

    let mut groups = Vec::new();
    for name in order {
        let mut group = summed(name.unwrap_or(MAIN_TESTSET), &members[&name]);
        if let Some(&settings) = name.and_then(|name| declared.get(name)) {
            apply_policy(settings, &mut group)?;
            for dependency in settings.all("dependencies/dependency") {
                let required = dependency.need("group")?;
                // A group without tests cannot fail.
                if members.contains_key(&Some(required)) {
                    group.requires.push(required.into());
                } else if !declared.contains_key(required) {
                    return Err(dependency.error(format!("names {required}, which is no group")));
                }
            }
        }
        if name.is_some() || group.points > Some(Score(0.0)) {
            groups.push(group);
        }
    }
    Ok(groups.iter().any(|group| group.points > Some(Score(0.0))).then(|| Scoring::of_groups(groups)))
}

/// Each test earns its own points.
fn summed(name: &str, tests: &[(&Case, Score)]) -> Group {
    let member = |&(case, points): &(&Case, Score)| GroupMember::Case { name: case.name.clone(), points: Some(points) };
    Group {
        name: name.into(),
        rule: GroupRule::Each,
        points: Some(tests.iter().map(|(_, points)| *points).sum()),
        members: tests.iter().map(member).collect(),
        ..Group::default()
    }
}

fn apply_policy(settings: Element, group: &mut Group) -> Result<()> {
    let stated = points_of(settings)?;
    let is_each = match settings.get("points-policy") {
        Some("each-test") | None => true,
        Some("complete-group") => false,
        Some(other) => return Err(settings.error(format!("has the unknown points-policy {other}"))),
    };
    // Points that only the group has are shared among its tests.
    if !is_each || (group.points == Some(Score(0.0)) && stated.is_some()) {
        group.rule = if is_each { GroupRule::Each } else { GroupRule::All };
        group.points = stated.or(group.points);
        group.members = group.case_names().into_iter().map(|name| GroupMember::case(name.into())).collect();
    }
    Ok(())
}

fn points_of(element: Element) -> Result<Option<Score>> {
    const MOST_POINTS: f64 = 1e12;
    let Some(text) = element.get("points") else { return Ok(None) };
    let points = text.parse().ok().filter(|points| (0.0..=MOST_POINTS).contains(points));
    points.map(|points| Some(Score(points))).ok_or_else(|| element.error(format!("has {text:?} for its points")))
}

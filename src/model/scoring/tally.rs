//! Results + groups → a score. Every command that shows a score gets it from here.

use std::collections::HashMap;

use super::{Credit, Group, GroupMember, GroupResult, GroupRule, Score, Scored, Scoring};
use crate::model::Verdict;
use crate::model::results::SubmissionResult;

impl Scoring {
    /// A case that has not run earns nothing.
    pub fn score(&self, submission: &SubmissionResult) -> Scored {
        let cases = submission.cases.iter().map(|case| (case.name.as_str(), (case.verdict, case.credit))).collect();
        let mut groups = Vec::new();
        let root = tally(&self.root, &cases, &mut groups);
        Scored { score: root.score, max_score: root.max_score, groups }
    }
}

fn tally(
    group: &Group,
    cases: &HashMap<&str, (Verdict, Option<Credit>)>,
    listed: &mut Vec<GroupResult>,
) -> GroupResult {
    let mut parts = Vec::new();
    for member in &group.members {
        parts.push(match member {
            GroupMember::Group(group) => {
                let result = tally(group, cases, listed);
                (result.verdict, result.score.0)
            }
            GroupMember::Case { name, points } => {
                let points = points.or(group.points_per_case()).unwrap_or_default().0;
                let verdict = cases.get(name.as_str()).map(|case| case.0);
                (verdict, if verdict == Some(Verdict::AC) { points } else { 0.0 })
            }
        });
    }
    let scores = parts.iter().map(|part| part.1);
    let score = match group.rule {
        GroupRule::All => scores.reduce(f64::min).unwrap_or_default(),
        GroupRule::Each => scores.sum(),
    };
    let result = GroupResult {
        name: group.name.clone(),
        verdict: Some(Verdict::overall(parts.iter().filter_map(|part| part.0))),
        score: Score(score).rounded(),
        max_score: group.points,
        failed_requirement: None,
    };
    listed.extend(group.is_listed.then(|| result.clone()));
    result
}

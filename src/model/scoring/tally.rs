//! Results + groups → a score. Every command that shows a score gets it from here.

use std::collections::HashMap;

use super::{Credit, Group, GroupMember, GroupResult, GroupRule, LegacyGrading, Score, Scored, Scoring};
use crate::model::Verdict;
use crate::model::results::{CaseResult, SubmissionResult};

/// How a case or a group went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// `None` while nothing has failed and something has not run.
    pub verdict: Option<Verdict>,
    pub score: f64,
}

/// Runs a package's own grader with these arguments, or says why it could not.
pub type CustomGrader<'a> = &'a dyn Fn(&[String], &[Standing]) -> Result<Standing, String>;

const NOT_RUN: Standing = Standing { verdict: None, score: 0.0 };

struct Tally<'a> {
    scoring: &'a Scoring,
    cases: HashMap<&'a str, &'a CaseResult>,
    /// The verdict of a submission that was not built, which every group gets.
    unbuilt: Option<Verdict>,
    grader: CustomGrader<'a>,
    scored: Scored,
}

impl Scoring {
    /// A case that has not run earns nothing.
    pub fn score(&self, submission: &SubmissionResult) -> Scored {
        self.score_with(submission, &|_, _| Err("the package's grader was not run".into()))
    }

    pub fn score_with(&self, submission: &SubmissionResult, grader: CustomGrader) -> Scored {
        let cases = submission.cases.iter().map(|case| (case.name.as_str(), case)).collect();
        let unbuilt = submission.message.as_ref().map(|_| submission.verdict);
        let mut tally = Tally { scoring: self, cases, unbuilt, grader, scored: Scored::default() };
        let Standing { verdict, score } = tally.group(&self.root);
        // A legacy package gives no score to a submission that its grader rejects.
        let is_void = matches!(self.root.rule, GroupRule::Legacy(_)) && verdict != Some(Verdict::AC);
        let score = if is_void { Score(0.0) } else { Score(score).rounded() };
        Scored { score, max_score: self.root.points, overall: verdict, ..tally.scored }
    }
}

impl Tally<'_> {
    fn group(&mut self, group: &Group) -> Standing {
        let mut standing = match (&group.rule, self.unbuilt) {
            (GroupRule::Legacy(grading), None) => self.legacy_group(group, grading),
            _ => self.plain_group(group),
        };
        let failed = self.scoring.required_by(group).into_iter().find_map(|required| {
            let verdict = joint_verdict(required.case_names().into_iter().map(|name| self.verdict_of(name)));
            (verdict != Some(Verdict::AC)).then_some((required, verdict))
        });
        if let Some((_, verdict)) = failed {
            standing = Standing { verdict: joint_verdict([standing.verdict, verdict].into_iter()), score: 0.0 };
        }
        let score = Score(standing.score).rounded();
        if let Some(most) = group.points.filter(|most| standing.verdict == Some(Verdict::AC) && score > most.rounded())
        {
            standing = self.error(format!("{} scores {score}, which is more than its {most}", group.name));
        }
        if group.is_listed {
            self.scored.groups.push(GroupResult {
                name: group.name.clone(),
                verdict: standing.verdict,
                score: Score(standing.score).rounded(),
                max_score: group.points,
                failed_requirement: failed.filter(|_| self.unbuilt.is_none()).map(|(group, _)| group.name.clone()),
            });
        }
        standing
    }

    fn plain_group(&mut self, group: &Group) -> Standing {
        let mut members = Vec::new();
        for member in &group.members {
            members.push(match member {
                GroupMember::Group(group) => self.group(group),
                GroupMember::Case { name, points } => self.case(name, points.or(group.points_per_case()), group),
            });
        }
        let verdict = joint_verdict(members.iter().map(|member| member.verdict));
        let scores = members.iter().map(|member| member.score);
        let score = match group.rule {
            GroupRule::PassFail if verdict == Some(Verdict::AC) => group.points.unwrap_or_default().0,
            GroupRule::All => scores.reduce(f64::min).unwrap_or_default(),
            GroupRule::Each => scores.sum(),
            GroupRule::PassFail | GroupRule::Legacy(_) => 0.0,
        };
        Standing { verdict, score }
    }

    fn case(&mut self, name: &str, worth: Option<Score>, group: &Group) -> Standing {
        let (verdict, credit) = (self.verdict_of(name), self.cases.get(name).and_then(|case| case.credit));
        let score = match (credit, worth) {
            (Some(_), _) if group.rule == GroupRule::PassFail => {
                return self.error(format!("the checker gave a score on {name}, in a pass-fail group"));
            }
            (Some(Credit::Points(points)), _) => worth.map_or(points, |worth| points.min(worth.0)),
            (Some(Credit::Share(share)), Some(worth)) => share * worth.0,
            _ if verdict != Some(Verdict::AC) => 0.0,
            (None, Some(worth)) => worth.0,
            (_, None) => return self.error(format!("the checker gave no points on {name}, which has no maximum")),
        };
        Standing { verdict, score }
    }

    fn legacy_group(&mut self, group: &Group, grading: &LegacyGrading) -> Standing {
        let (mut members, mut has_stopped) = (Vec::new(), false);
        for member in &group.members {
            let listed_before = self.scored.groups.len();
            let standing = match member {
                GroupMember::Group(group) => self.group(group),
                GroupMember::Case { name, .. } => grading.standing_of(self.cases.get(name.as_str()).copied()),
            };
            if has_stopped {
                // The groups after a stop count for nothing, whatever their cases got.
                self.scored.groups[listed_before..].iter_mut().for_each(|later| later.score = Score(0.0));
                continue;
            }
            members.push(standing);
            has_stopped = grading.stops_at_failure && standing.verdict != Some(Verdict::AC);
        }
        if members.iter().any(|member| member.verdict == Some(Verdict::JE)) {
            return Standing { verdict: Some(Verdict::JE), score: 0.0 };
        }
        if members.iter().any(|member| member.verdict.is_none()) {
            let verdict = joint_verdict(members.iter().map(|member| member.verdict));
            return Standing { verdict, ..NOT_RUN };
        }
        match grading.is_custom {
            true => (self.grader)(&grading.flags, &members).unwrap_or_else(|error| self.error(error)),
            false => grading.by_default_grader(&members),
        }
    }

    fn verdict_of(&self, case: &str) -> Option<Verdict> {
        self.unbuilt.or(self.cases.get(case).map(|case| case.verdict))
    }

    fn error(&mut self, error: String) -> Standing {
        self.scored.score_error.get_or_insert(error);
        Standing { verdict: Some(Verdict::JE), score: 0.0 }
    }
}

/// A failure decides. A pass needs every part.
fn joint_verdict(parts: impl Iterator<Item = Option<Verdict>> + Clone) -> Option<Verdict> {
    let verdict = Verdict::overall(parts.clone().flatten());
    (verdict != Verdict::AC || parts.into_iter().all(|part| part.is_some())).then_some(verdict)
}

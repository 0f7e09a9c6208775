//! Holds a solution to its expected score, and each group's inputs to its range.

use anyhow::Result;

use crate::judge::{self, ProblemPrograms};
use crate::model::Verdict;
use crate::model::results::{CheckFault, FaultId, SubmissionResult};
use crate::model::scoring::{Group, Score, Scored};
use crate::problem::expectations::{Expectation, ExpectedScore, Labelled};
use crate::util::{files, parallel};

pub fn score_fault(labelled: &Labelled, submission: &SubmissionResult) -> Option<CheckFault> {
    let (name, scored) = (&labelled.name, submission.scored.as_ref()?);
    if let Some(error) = &scored.score_error {
        return Some(FaultId::JudgeError.saying(format!("{name} could not be scored: {error}")));
    }
    let text = labelled.expectations.iter().find_map(|rule| unexpected_score(rule, scored))?;
    let is_whole_failed = scored.overall != Some(Verdict::AC);
    let case = submission.first_failure().filter(|_| is_whole_failed && scored.score == Score(0.0)).cloned();
    Some(CheckFault { case, ..FaultId::WrongScore.saying(format!("{name} {text}")) })
}

fn unexpected_score(rule: &Expectation, scored: &Scored) -> Option<String> {
    match rule.score? {
        ExpectedScore::ShortOf(_) if scored.overall != Some(Verdict::AC) => {
            Some("is labelled partially_accepted, but the package's grader rejects it".into())
        }
        ExpectedScore::ShortOf(best) => (best.map(Score::rounded) == Some(scored.score))
            .then(|| format!("is labelled partially_accepted, but gets the best score, {}", scored.score)),
        ExpectedScore::Within(range) => {
            let Some(glob) = rule.cases.as_ref().filter(|glob| !glob.is_match("secret")) else {
                return (!range.contains(scored.score)).then(|| format!("scores {}, and not {range}", scored.score));
            };
            let group =
                scored.groups.iter().find(|group| glob.is_match(&group.name) && !range.contains(group.score))?;
            Some(format!("scores {} in {}, and not {range}", group.score, group.name))
        }
    }
}

/// At most one for each group.
pub fn group_faults(programs: &ProblemPrograms, jobs: usize) -> Result<Vec<CheckFault>> {
    let Some(scoring) = &programs.problem.scoring else { return Ok(Vec::new()) };
    let empty = scoring.ensure_filled().err().map(|error| FaultId::NoCases.saying(error.to_string()));
    let ranges = parallel::map(&scoring.groups(), jobs, |group| range_fault(programs, group))?;
    Ok(empty.into_iter().chain(ranges.into_iter().flatten()).collect())
}

fn range_fault(programs: &ProblemPrograms, group: &Group) -> Result<Option<CheckFault>> {
    let Some(whole) = programs.problem.inputs.format.as_ref().filter(|_| !group.range.is_empty()) else {
        return Ok(None);
    };
    let mut narrowed = whole.clone();
    group.range.iter().try_for_each(|range| narrowed.narrow(range))?;
    let (members, mut outside) = (group.case_names(), Vec::new());
    for case in programs.problem.cases.iter().filter(|case| members.contains(&case.name.as_str())) {
        // An input that cannot be read, or is invalid in any group, is a fault of its own.
        let Ok(Ok(input)) = judge::read_content(programs, &case.input) else { continue };
        if whole.normalize(&files::clean_input(input)).is_ok_and(|input| !narrowed.is_within_ranges(&input)) {
            outside.push(case.name.as_str());
        }
    }
    let Some((name, others)) = outside.split_first() else { return Ok(None) };
    let (group, range, likewise) = (&group.name, group.range.join(", "), super::inputs::likewise(others));
    let text = format!("the input {name} is outside the range of the group {group}, {range}{likewise}");
    Ok(Some(FaultId::InvalidInput.saying(text)))
}

//! Puts the shards of `validate` back together.

use std::collections::BTreeMap;

use super::JointHead;
use crate::model::results::{SubmissionResult, ValidationResult};
use crate::model::{Note, Shard, Verdict};

/// A shard's result for a submission, with the positions of the cases that it was dealt.
type Share = (Vec<usize>, SubmissionResult);

/// Whether it has a result for all that its shard was dealt.
pub fn is_whole(report: &ValidationResult) -> bool {
    let dealt = report.dealt();
    let is_covered = |(result, (_, cases)): (&SubmissionResult, &(usize, Vec<usize>))| {
        result.cases.len() == cases.len() || (result.verdict != Verdict::AC && result.cases.len() < cases.len())
    };
    report.submissions.len() == dealt.len() && report.submissions.iter().zip(&dealt).all(is_covered)
}

/// There is at least one shard.
pub fn join(mut shards: Vec<ValidationResult>, head: JointHead) -> ValidationResult {
    let mut shares = BTreeMap::<usize, Vec<Share>>::new();
    for report in &mut shards {
        let dealt = report.dealt().into_iter();
        for ((position, cases), result) in dealt.zip(report.submissions.drain(..)) {
            shares.entry(position).or_default().push((cases, result));
        }
    }
    let notes = Note::distinct(shards.iter().flat_map(|report| report.notes.clone()).chain(head.notes));
    let first = shards.swap_remove(0);
    let submissions = shares.into_values().map(|shares| join_shares(shares, &first)).collect();
    let JointHead { heading, origin, .. } = head;
    ValidationResult { heading, origin, shard: Shard::WHOLE, submissions, kept: 0, notes, scoring: None, ..first }
}

fn join_shares(mut shares: Vec<Share>, run: &ValidationResult) -> SubmissionResult {
    // The share that decides the verdict also has the hints that go with it.
    shares.sort_by_key(|(dealt, result)| {
        let failed = dealt.iter().zip(&result.cases).find(|(_, case)| case.verdict != Verdict::AC);
        (result.message.is_none(), result.verdict != Verdict::JE, failed.map_or(usize::MAX, |(&case, _)| case))
    });
    let mut cases = BTreeMap::new();
    for (dealt, result) in &mut shares {
        cases.extend(dealt.iter().copied().zip(result.cases.drain(..)));
    }
    let mut cases: Vec<_> = cases.into_values().collect();
    if let Some(failure) = cases.iter().position(|case| case.verdict != Verdict::AC).filter(|_| run.fail_fast) {
        cases.truncate(failure + 1);
    }
    let was_split = shares.len() > 1;
    let mut joint = SubmissionResult { case_count: run.case_names.len(), ..shares.swap_remove(0).1 };
    if joint.message.is_none() {
        joint.set_cases(cases);
        joint.trim_evidence(run.submission_count);
    }
    let rescored = run.scoring.as_ref().filter(|_| was_split).map(|scoring| scoring.score(&joint));
    if let Some(scored) = rescored.or(joint.scored.take()) {
        joint.set_score(scored);
    }
    joint
}

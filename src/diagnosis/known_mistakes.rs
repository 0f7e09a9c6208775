//! Lets a problem that knows its solutions' mistakes try the submission on more inputs.

use std::time::{Duration, Instant};

use super::Diagnosis;
use crate::judge::{Failure, Judge, Test};
use crate::model::{Depth, Hint, Verdict};
use crate::problem::WrongOutput;
use crate::stress::FailureShrinker;

/// With time for fewer runs than this, shrinking is not begun.
const FEWEST_SHRINKING_RUNS: u32 = 8;

pub fn explain(diagnosis: &Diagnosis, failure: &Failure, is_shrunk: bool) -> Vec<Hint> {
    let Diagnosis { programs, submission, effort, .. } = *diagnosis;
    let Some(knowledge) = &programs.problem.knowledge else { return Vec::new() };
    let can_explain = |failure: &Failure| {
        failure.verdict() != Verdict::OLE
            && knowledge.can_explain(&failure.test.input, &failure.judgement.outcome.output)
    };
    if !can_explain(failure) {
        return Vec::new();
    }
    let [shrinking, trying] = match effort.depth {
        Depth::Brief => [0, 5],
        Depth::Short => [5, 30],
        Depth::Full => [30, 120],
    }
    .map(Duration::from_secs);
    let shrinker = FailureShrinker { programs, submission, warm: effort.warm, time: shrinking, others: None };
    let shrinks = !is_shrunk && failure.judgement.outcome.usage.cpu * FEWEST_SHRINKING_RUNS < shrinking;
    let smaller = shrinks.then(|| shrinker.shrink(failure, &mut Vec::new()).ok()?).flatten().filter(can_explain);
    let Failure { test, judgement } = smaller.as_ref().unwrap_or(failure);

    // Warm outputs stand for cold ones only if they agree where both are known.
    let mut judge = Judge::new(programs, effort.warm);
    if effort.warm
        && judge.judge_one(submission, test).is_ok_and(|warm| *warm.outcome.output != *judgement.outcome.output)
    {
        judge.runners.keep_cold(submission);
    }
    let (deadline, mut ran_out) = (Instant::now() + trying, false);
    let mut run = |input: &[u8]| {
        ran_out = Instant::now() >= deadline;
        let judgement = (!ran_out).then(|| judge.judge_one(submission, &Test::of(input.into())).ok())??;
        matches!(judgement.ruling.verdict, Verdict::AC | Verdict::WA | Verdict::PE).then_some(judgement.outcome.output)
    };
    let wrong = WrongOutput { input: &test.input, output: &judgement.outcome.output, is_shown: smaller.is_none() };
    let mut hints = knowledge.explain(wrong, effort.depth, &mut run);
    if ran_out && effort.depth == Depth::Short {
        let text = "It is too slow to try on enough inputs here. `tribunal explain` tries for longer.";
        hints.push(Hint::new("too-slow-to-diagnose", text));
    }
    hints
}

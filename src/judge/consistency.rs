//! With no answer to compare with, a solution can still disagree with itself.

use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use super::{Judge, Judgement, Prepared, Ruling, Test, compare};
use crate::model::{Comparison, Verdict};
use crate::problem::{Checker, Mode};
use crate::run::Blob;

/// Running a slower one again would cost more than another input would find.
const SLOWEST_REPEATED: Duration = Duration::from_millis(200);
const MOST_TESTS_APART: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inconsistency {
    /// The same input gave two outputs.
    Unstable,
    /// This test of a multi-test input, counted from 1, has another output when it is alone.
    DependsOnEarlierTests { test: usize },
}

/// Fails `run`, which has passed so far, if other runs of the solution contradict it.
pub fn check<'a>(judge: &mut Judge<'a>, solution: &'a Prepared, test: &Test, run: &mut Judgement) -> Result<()> {
    let problem = judge.programs.problem;
    let comparison = match problem.mode {
        _ if run.outcome.usage.cpu > SLOWEST_REPEATED => return Ok(()),
        Mode::Batch { checker: Checker::BuiltIn(comparison), .. } => comparison,
        Mode::Batch { checker: Checker::PerCase, .. } => test.options(problem).comparison,
        // Several outputs may be right.
        _ => return Ok(()),
    };
    let mut output_on = |input: Blob| {
        let again = judge.run_solution(solution, &[Test { input, ..test.clone() }])?.remove(0);
        anyhow::Ok(again.passed().then_some(again.outcome.output))
    };
    let mut found = None;
    if let Some(again) = output_on(test.input.clone())? {
        let ruling = compare(comparison, &run.outcome.output, &again);
        if ruling.verdict != Verdict::AC {
            found = Some((Inconsistency::Unstable, format!("a second run differs from the first: {}", ruling.detail)));
        }
    }
    let format = problem.inputs.format.as_ref().filter(|format| found.is_none() && format.states_tests());
    if let Some(whole) = format.and_then(|format| format.read(&test.input).ok())
        && let Some(count @ 2..=MOST_TESTS_APART) = whole.test_count()
    {
        let mut alone = Vec::new();
        for part in (0..count).map_while(|index| whole.only_test(index)) {
            let Some(output) = output_on(part.bytes().into())? else { break };
            alone.push(output);
        }
        found = first_changed(comparison, &alone, &run.outcome.output);
    }
    if let Some((inconsistency, detail)) = found {
        (run.ruling, run.inconsistency) = (Ruling::new(Verdict::WA, detail), Some(inconsistency));
    }
    Ok(())
}

/// Finds the first test whose output `alone` is not its part of the output `together`.
fn first_changed(comparison: Comparison, alone: &[Blob], together: &[u8]) -> Option<(Inconsistency, String)> {
    let mut printed = together.fields().peekable();
    for (number, output) in (1..).zip(alone) {
        // Such as the `#1:` of `Case #1:`.
        let is_renumbered = |wanted: &[u8], got: &[u8]| wanted.replacen("1", number.to_string(), 1) == got;
        let length = output.fields().count();
        for (place, wanted) in output.fields().enumerate() {
            let is_separator = |got: &&[u8]| *got != wanted && !got.iter().any(u8::is_ascii_alphanumeric);
            while place == 0 && printed.next_if(is_separator).is_some() {}
            let got = printed.next().unwrap_or(b"nothing");
            let is_label = place + 1 < length;
            if is_label && is_renumbered(wanted, got) || compare(comparison, wanted, got).verdict == Verdict::AC {
                continue;
            }
            // If the first test has another output too, these are no separate tests.
            let [wanted, got] = [wanted, got].map(|token| format!("{:.24}", token.to_str_lossy()));
            let detail = format!("test {number} gives {got} after the earlier tests, and {wanted} alone");
            return (number > 1).then_some((Inconsistency::DependsOnEarlierTests { test: number }, detail));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_changed_answer_counts() {
        for (alone, together, changed) in [
            (["3\n", "4\n"], "3\n4\n", None),
            (["3\n", "4\n"], "3\n7\n", Some(2)),
            (["3\n", "4\n"], "3\n", Some(2)),
            (["Case #1: 3\n", "Case #1: 4\n"], "Case #1: 3\nCase #2: 4\n", None),
            (["Case #1: 3\n", "Case #1: 4\n"], "Case #1: 3\nCase #2: 7\n", Some(2)),
            (["1\n", "1\n"], "1\n2\n", Some(2)),
            (["3\n", "4\n"], "3\n---\n4\n", None),
            (["3\nEnd\n", "4\nEnd\n"], "3\n4\nEnd\n", None),
            (["3\n", "4\n"], "7\n", None),
        ] {
            let alone = alone.map(|output| output.as_bytes().into());
            let found = first_changed(Comparison::Lines, &alone, together.as_bytes()).map(|(found, _)| found);
            assert_eq!(found, changed.map(|test| Inconsistency::DependsOnEarlierTests { test }), "{together:?}");
        }
    }
}

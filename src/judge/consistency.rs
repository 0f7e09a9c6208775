//! With no answer to compare with, a solution can still disagree with itself.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use super::{Judge, Judgement, Prepared, ProblemPrograms, Ruling, Test, compare};
use crate::format::Format;
use crate::model::{Comparison, Verdict};
use crate::problem::Problem;
use crate::run::Blob;

/// Running a slower one again would cost more than another input would find.
const SLOWEST_REPEATED: Duration = Duration::from_millis(200);
const MOST_TESTS_APART: usize = 8;
/// Fewer rounds may agree by chance, and more take too long.
const LEAST_ROUNDS_SHOWN: usize = 3;
const MOST_ROUNDS_OF_CASE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inconsistency {
    /// The same input gave two outputs.
    Unstable,
    /// This test of a multi-test input, counted from 1, has another output when it is alone.
    DependsOnEarlierTests { test: usize },
}

/// `None` where several outputs may be right.
fn comparison_of(problem: &Problem, test: &Test) -> Option<Comparison> {
    problem.mode.comparison(test.options(problem))
}

/// What the solution prints when `input` takes the place of the test's, if the run ends well.
fn output_on<'a>(judge: &mut Judge<'a>, solution: &'a Prepared, test: &Test, input: Blob) -> Result<Option<Blob>> {
    let run = judge.run_solution(solution, &[Test { input, ..test.clone() }])?.remove(0);
    Ok(run.passed().then_some(run.outcome.output))
}

/// The description, if its inputs are known to hold tests that do not depend on each other.
pub fn format_of_tests<'a>(programs: &ProblemPrograms<'a>) -> Option<&'a Format> {
    let format = programs.problem.inputs.format.as_ref();
    format.filter(|format| format.states_tests() || programs.has_shown_tests.load(Relaxed))
}

/// Queries that share a state look like tests, and their count may have any name. They are taken for
/// tests if the answer of every case is just what the solution prints for its rounds one by one.
pub fn look_for_tests<'a>(judge: &mut Judge<'a>, solution: &'a Prepared, cases: &[Test]) -> Result<()> {
    let (programs, problem, mut rounds) = (judge.programs, judge.programs.problem, 0);
    let is_unclear = |format: &&Format| format.multi_test().is_some() && !format.states_tests();
    let Some(format) = problem.inputs.format.as_ref().filter(is_unclear) else { return Ok(()) };
    for case in cases {
        let Some(comparison) = comparison_of(problem, case) else { return Ok(()) };
        let Ok(whole) = format.read(&case.input) else { continue };
        let Some(count @ 2..=MOST_ROUNDS_OF_CASE) = whole.test_count() else { continue };
        let mut printed = Vec::new();
        for index in 0..count {
            let Some(part) = whole.only_test(index) else { return Ok(()) };
            match output_on(judge, solution, case, part.bytes().into())? {
                Some(alone) if !alone.trim_ascii().is_empty() => {
                    printed.extend([alone.trim_ascii_end(), b"\n"].concat())
                }
                _ => return Ok(()),
            }
        }
        if compare(comparison, &case.answer, &printed).verdict != Verdict::AC {
            return Ok(());
        }
        rounds += count;
        if rounds >= MOST_ROUNDS_OF_CASE {
            break;
        }
    }
    if rounds >= LEAST_ROUNDS_SHOWN {
        programs.has_shown_tests.store(true, Relaxed);
    }
    Ok(())
}

/// Fails `run`, which has passed so far, if other runs of the solution contradict it.
pub fn check<'a>(judge: &mut Judge<'a>, solution: &'a Prepared, test: &Test, run: &mut Judgement) -> Result<()> {
    let (programs, is_quick) = (judge.programs, run.outcome.usage.cpu <= SLOWEST_REPEATED);
    let Some(comparison) = comparison_of(programs.problem, test).filter(|_| is_quick) else { return Ok(()) };

    let mut found = None;
    if let Some(again) = output_on(judge, solution, test, test.input.clone())? {
        let ruling = compare(comparison, &run.outcome.output, &again);
        if ruling.verdict != Verdict::AC {
            found = Some((Inconsistency::Unstable, format!("a second run differs from the first: {}", ruling.detail)));
        }
    }
    let format = format_of_tests(programs).filter(|_| found.is_none());
    if let Some(whole) = format.and_then(|format| format.read(&test.input).ok())
        && let Some(count @ 2..=MOST_TESTS_APART) = whole.test_count()
    {
        let mut alone = Vec::new();
        for part in (0..count).map_while(|index| whole.only_test(index)) {
            let Some(output) = output_on(judge, solution, test, part.bytes().into())? else { break };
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

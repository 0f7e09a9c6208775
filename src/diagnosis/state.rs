//! Outputs that depend on more than the test: on the tests before it, or on chance.

use std::time::{Duration, Instant};

use bstr::ByteSlice;

use super::Diagnosis;
use super::trials::Trials;
use crate::judge::{Failure, Inconsistency, Judge};
use crate::model::{Depth, Hint};

/// No test is begun later than this.
const LONGEST: Duration = Duration::from_secs(1);
const LARGEST_INPUT: usize = 1 << 20;

pub fn explain(diagnosis: &Diagnosis, failure: &Failure) -> Option<Hint> {
    let seen = match failure.judgement.inconsistency {
        Some(Inconsistency::Unstable) => {
            let text = "Two runs on this input gave different outputs. Look for an uninitialised variable, \
                        random numbers, the clock, or the order of a hash table.";
            return Some(Hint::new("unstable-output", text));
        }
        Some(Inconsistency::DependsOnEarlierTests { test }) => {
            format!("Test {test} gives one output alone, and another after the earlier tests")
        }
        None => {
            format!("Test {} passes alone, but not after the earlier tests", first_changed(diagnosis, failure)?)
        }
    };
    let advice = "Look for a variable or container that is not reset, or for input that a test leaves unread.";
    Some(Hint::new("state-not-reset", format!("{seen}. {advice}")))
}

/// The first test, from 1, that has another output alone, if it and all before it pass alone.
fn first_changed(diagnosis: &Diagnosis, failure: &Failure) -> Option<usize> {
    let (programs, Failure { test, judgement }) = (diagnosis.programs, failure);
    let format = programs.problem.inputs.format.as_ref().filter(|format| format.multi_test().is_some())?;
    if diagnosis.effort.depth == Depth::Brief || test.input.len() > LARGEST_INPUT {
        return None;
    }
    let whole = format.read(&test.input).ok()?;
    // Each test has at least a line of the answer.
    let count = whole.test_count().filter(|&count| count > 1 && count <= lines(&test.answer).count())?;
    let trials = Trials::like(diagnosis, failure)?;
    let (began, mut judge) = (Instant::now(), Judge::cold(programs));
    let (mut expected, mut printed) = (lines(&test.answer), lines(&judgement.outcome.output));
    for number in (1..=count).take_while(|_| began.elapsed() < LONGEST) {
        let alone = trials.run(&mut judge, whole.only_test(number - 1)?.bytes())?;
        // Where the reference's answers depend on each other too, these are no separate tests.
        if !alone.judgement.passed() || !comes_next(&mut expected, &alone.test.answer, number) {
            return None;
        }
        if !comes_next(&mut printed, &alone.judgement.outcome.output, number) {
            return (number > 1).then_some(number);
        }
    }
    None
}

fn lines(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}

/// Whether `together` goes on with the lines of `alone`, where `Case #1:` may have become `Case #2:`.
fn comes_next<'t>(together: &mut impl Iterator<Item = &'t [u8]>, alone: &[u8], number: usize) -> bool {
    lines(alone).all(|line| {
        let is_numbered = line.first().is_some_and(|first| first.is_ascii_alphabetic() || *first == b'#');
        together
            .next()
            .is_some_and(|got| got == line || (is_numbered && got == line.replacen("1", number.to_string(), 1)))
    })
}

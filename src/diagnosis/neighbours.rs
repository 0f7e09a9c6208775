//! What the inputs around a shrunk wrong answer show: one that passes, and values that do not matter.

use std::time::{Duration, Instant};

use bstr::ByteSlice;

use super::trials::{Trials, Tried};
use super::{Diagnosis, THREADS};
use crate::format::{InputChange, IrrelevantValue, NamedValue, Trial};
use crate::judge::{Failure, Judge, Test};
use crate::model::{Figure, Hint, Verdict};
use crate::util::parallel::beside;

/// For each of the two questions, from the end of its first trial, which may have started a host.
const TIME_EACH: Duration = Duration::from_millis(25);
const MOST_TRIALS: usize = 100;
/// So many are made for a passing input, however long each takes, within `LONGEST`.
const FEWEST_TRIALS: usize = 6;
/// No trial begins later than this.
const LONGEST: Duration = Duration::from_millis(500);
/// Nobody compares longer inputs value by value.
const LARGEST_INPUT: usize = 4096;
const MOST_NAMED: usize = 6;
const SHOWN_LINES: usize = 10;
const SHOWN_WIDTH: usize = 70;

#[derive(Default)]
pub struct Neighbours {
    pub hints: Vec<Hint>,
    /// It passed cold.
    pub passing: Option<Test>,
}

pub fn explore(diagnosis: &Diagnosis, failure: &Failure) -> Option<Neighbours> {
    let programs = diagnosis.programs;
    let format = programs.problem.inputs.format.as_ref().filter(|_| failure.test.input.len() <= LARGEST_INPUT)?;
    let input = format.read(&failure.test.input).ok()?;
    let trials = &Trials::like(diagnosis, failure)?;
    // Most often its first trial passes, since shrinking has ended there. That is not worth a host.
    let nearest = || {
        let mut asker = Asker::new(trials, Judge::cold(programs), FEWEST_TRIALS);
        let nearest = input.nearest_passing(MOST_TRIALS, &mut |input| asker.ask(input))?;
        Some((nearest.change, asker.last?.test))
    };
    let irrelevant = || {
        let mut asker = Asker::new(trials, Judge::new(programs, diagnosis.effort.warm), 1);
        input.irrelevant_values(if trials.needs_jvm() { 0 } else { MOST_TRIALS }, &mut |input| asker.ask(input))
    };
    let (nearest, mut irrelevant) = beside(THREADS, nearest, irrelevant);
    // One other value shows little.
    irrelevant.retain(|value| value.tried.len() > 1);
    let hints = nearest.iter().map(|(change, test)| nearest_passing(change, test));
    let hints = hints.chain(irrelevant_values(&irrelevant)).collect();
    Some(Neighbours { hints, passing: nearest.map(|(_, test)| test) })
}

/// Makes the trials of one question, while its time lasts.
struct Asker<'a> {
    trials: &'a Trials,
    judge: Judge<'a>,
    owed_trials: usize,
    began: Instant,
    end: Option<Instant>,
    last: Option<Tried>,
}

impl<'a> Asker<'a> {
    fn new(trials: &'a Trials, judge: Judge<'a>, owed_trials: usize) -> Self {
        Self { trials, judge, owed_trials, began: Instant::now(), end: None, last: None }
    }

    fn ask(&mut self, input: &[u8]) -> Trial {
        let is_spent = self.owed_trials == 0 && self.end.is_some_and(|end| Instant::now() >= end);
        if is_spent || self.began.elapsed() > LONGEST {
            return Trial::Stop;
        }
        self.last = self.trials.run(&mut self.judge, input);
        self.owed_trials = self.owed_trials.saturating_sub(1);
        self.end.get_or_insert_with(|| Instant::now() + TIME_EACH);
        match self.last.as_ref().map(|tried| tried.judgement.ruling.verdict) {
            Some(Verdict::AC) => Trial::Passes,
            Some(Verdict::WA) => Trial::Fails,
            _ => Trial::Rejected,
        }
    }
}

fn nearest_passing(change: &InputChange, test: &Test) -> Hint {
    let text = match change {
        InputChange::Stepped { old, new } => format!("It passes when {} is {new} instead of {}.", name(old), old.text),
        InputChange::Removed(values) => {
            format!("It passes without {}.", listed(values.iter().map(|it| format!("{} = {}", name(it), it.text))))
        }
    };
    let hint = Hint::new("nearest-passing", text);
    let lines: Vec<_> = test.input.lines().map(|line| line.to_str_lossy().into_owned()).collect();
    // The text has said all about an input of one value.
    let is_shown = test.input.fields().nth(1).is_some()
        && lines.len() <= SHOWN_LINES
        && lines.iter().all(|line| line.len() <= SHOWN_WIDTH);
    if is_shown { hint.with_figure(Figure { caption: String::new(), panels: vec![lines] }) } else { hint }
}

fn irrelevant_values(values: &[IrrelevantValue]) -> Option<Hint> {
    let text = match values {
        [] => return None,
        [IrrelevantValue { value, tried }] => {
            format!("It still fails with each other value tried for {}: {}.", name(value), tried.join(", "))
        }
        _ => format!(
            "It still fails when one of {} changes, to its least, its greatest or any other value tried.",
            listed(values.iter().map(|it| name(&it.value)))
        ),
    };
    Some(Hint::new("irrelevant-values", text))
}

fn name(value: &NamedValue) -> String {
    match value.test {
        Some(test) => format!("{} of test {test}", value.name),
        None => value.name.clone(),
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_NAMED);
    let named = items.take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

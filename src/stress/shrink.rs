//! Makes a failing input as small as it can be while it still fails in the same way.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::GeneratedInputs;
use crate::format::{self, shrink_text};
use crate::judge::{Failure, Judge, Prepared, ProblemPrograms, Spelling, Test, validate_input};
use crate::model::{Note, Verdict};

/// So many other inputs are tried, or for this long.
const OTHER_INPUTS: u64 = 500;
const OTHER_INPUTS_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub struct FailureShrinker<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub submission: &'a Prepared,
    pub warm: bool,
    pub time: Duration,
    /// Where nothing tells which edits are valid, the candidates are these inputs from this index on.
    pub others: Option<(&'a GeneratedInputs<'a>, u64)>,
}

impl<'a> FailureShrinker<'a> {
    /// A smaller failure, confirmed cold, if there is one. What the user should know goes to `notes`.
    pub fn shrink(&self, failure: &Failure, notes: &mut Vec<Note>) -> Result<Option<Failure>> {
        let (began, start) = (Instant::now(), &failure.test.input);
        let mut judge = Judge::new(self.programs, self.warm);
        // Without stderr a warm run cannot tell all failures apart, so it is compared with itself.
        let model = if self.warm { self.attempt(&mut judge, start)? } else { Some(failure.clone()) };
        let Some(model) = model else {
            notes.push(Note::ShrunkCold);
            return Self { warm: false, ..*self }.shrink(failure, notes);
        };

        let mut error = None;
        let mut fails = |candidate: &[u8]| {
            if began.elapsed() >= self.time {
                notes.push(Note::ShrinkingStopped(self.time));
                return format::Trial::Stop;
            }
            match self.attempt(&mut judge, candidate) {
                Ok(Some(found)) if are_alike(&found, &model) => format::Trial::Fails,
                Ok(_) => format::Trial::Passes,
                Err(cause) => {
                    error = Some(cause);
                    format::Trial::Stop
                }
            }
        };
        let smallest = match (self.others, &self.programs.problem.inputs.format) {
            (Some((inputs, from)), _) => self.shortest_other(inputs, from, start, &mut fails)?,
            (None, Some(format)) => format.shrink(start, &mut fails),
            (None, None) => shrink_text(start, &mut fails),
        };
        error.map_or(Ok(()), Err)?;
        if smallest == **start {
            return Ok(None);
        }
        match self.attempt(&mut Judge::cold(self.programs), &smallest)?.filter(|found| are_alike(found, failure)) {
            None if self.warm => Self { warm: false, ..*self }.shrink(failure, notes),
            confirmed => Ok(confirmed),
        }
    }

    fn shortest_other(
        &self,
        inputs: &GeneratedInputs,
        from: u64,
        start: &[u8],
        fails: &mut dyn FnMut(&[u8]) -> format::Trial,
    ) -> Result<Vec<u8>> {
        let (began, mut judge, mut shortest) = (Instant::now(), Judge::new(self.programs, self.warm), start.to_vec());
        for index in (from..from + OTHER_INPUTS).take_while(|_| began.elapsed() < OTHER_INPUTS_TIME) {
            let Some(Ok(printed)) = inputs.printed(&mut judge, &[index])?.pop() else { break };
            let other = crate::util::files::clean_input(printed.to_vec());
            if other.len() < shortest.len() && matches!(fails(&other), format::Trial::Fails) {
                shortest = other;
            }
        }
        Ok(shortest)
    }

    /// `None` if the input is invalid, the reference has no answer, or the submission passes.
    fn attempt(&self, judge: &mut Judge<'a>, input: &[u8]) -> Result<Option<Failure>> {
        let test = Test::of(input.into());
        if validate_input(judge, &test, Spelling::Forgiving)?.is_some() {
            return Ok(None);
        }
        let Ok(test) = judge.answer_one(test)? else { return Ok(None) };
        let judgement = judge.judge_one(self.submission, &test)?;
        Ok((!judgement.passed()).then_some(Failure { test, judgement }))
    }
}

/// Only crashes differ by their ending. A solution that an interactor rejects may exit or be
/// stopped, whichever comes first.
fn are_alike(one: &Failure, other: &Failure) -> bool {
    let crash = |failure: &Failure| (failure.verdict() == Verdict::RE).then_some(failure.judgement.outcome.ending);
    one.verdict() == other.verdict() && crash(one) == crash(other)
}

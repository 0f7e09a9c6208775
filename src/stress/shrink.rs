//! Makes a failing input as small as it can be while it still fails in the same way.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::GeneratedInputs;
use crate::format::{Trial, shrink_text};
use crate::judge::{Failure, Judge, Prepared, ProblemPrograms, Test, run_validators};
use crate::model::{Note, Verdict};
use crate::run::{Blob, interrupt};

/// So many other inputs are tried, or for this long.
const OTHER_INPUTS: u64 = 500;
const OTHER_INPUTS_TIME: Duration = Duration::from_secs(3);

/// Checkpoints take at most one part in so many of the time.
const CHECKPOINT_SHARE: u32 = 5;
/// Most failures are shrunk within this, and then need no checkpoint.
const CHECKPOINT_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct FailureShrinker<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub submission: &'a Prepared,
    pub warm: bool,
    pub time: Duration,
    /// Where nothing tells which edits are valid, the candidates are these inputs from this index on.
    pub others: Option<(&'a GeneratedInputs<'a>, u64)>,
}

/// What became of one input.
enum Attempt {
    Fails(Box<Failure>),
    Passes,
    /// It is invalid, or the reference has no answer.
    Rejected,
}

/// The best input so far. It is confirmed cold now and then, so that an interrupt loses little.
struct BestSoFar {
    confirmed: Option<Failure>,
    unconfirmed: Option<Blob>,
    due: Instant,
}

impl<'a> FailureShrinker<'a> {
    /// A smaller failure, confirmed cold, if there is one. What the user should know goes to `notes`.
    pub fn shrink(&self, failure: &Failure, notes: &mut Vec<Note>) -> Result<Option<Failure>> {
        self.shrink_while(&|| true, failure, notes)
    }

    /// As `shrink`, but it gives up once its result is no longer wanted.
    pub(super) fn shrink_while(
        &self,
        is_wanted: &dyn Fn() -> bool,
        failure: &Failure,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Failure>> {
        let (began, start) = (Instant::now(), &failure.test.input);
        let mut judge = Judge::new(self.programs, self.warm);
        let (mut model, mut fails_only_cold) = ((!self.warm).then(|| failure.clone()), false);
        let mut best = BestSoFar { confirmed: None, unconfirmed: None, due: began + CHECKPOINT_PAUSE };
        let mut try_one = |candidate: &[u8]| {
            if !is_wanted() {
                return Ok(Trial::Stop);
            }
            // Without stderr a warm run cannot tell all failures apart, so it is compared with itself.
            // That waits for the first candidate, since the least input needs no host.
            let model = match &mut model {
                Some(model) => model,
                None => {
                    let judgement = judge.judge_one(self.submission, &failure.test)?;
                    if judgement.passed() {
                        fails_only_cold = true;
                        return Ok(Trial::Stop);
                    }
                    model.insert(Failure { test: failure.test.clone(), judgement })
                }
            };
            if Instant::now() >= best.due {
                self.confirm(&mut best, failure)?;
            }
            if began.elapsed() >= self.time {
                notes.push(Note::ShrinkingStopped(self.time));
                return Ok(Trial::Stop);
            }
            anyhow::Ok(match self.attempt(&mut judge, candidate, failure)? {
                Attempt::Fails(found) if are_alike(&found, model) => {
                    best.unconfirmed = self.warm.then(|| found.test.input.clone());
                    best.confirmed = if self.warm { best.confirmed.take() } else { Some(*found) };
                    Trial::Fails
                }
                Attempt::Rejected => Trial::Rejected,
                _ => Trial::Passes,
            })
        };
        let mut error = None;
        let mut fails =
            |candidate: &[u8]| try_one(candidate).map_err(|cause| error = Some(cause)).unwrap_or(Trial::Stop);
        match (self.others, &self.programs.problem.inputs.format) {
            (Some((inputs, from)), _) => self.shortest_other(inputs, from, start, &mut fails)?,
            (None, Some(format)) => format.shrink(start, &mut fails),
            (None, None) => shrink_text(start, &mut fails),
        };
        notes.extend(fails_only_cold.then_some(Note::ShrunkCold));
        match error.map_or_else(|| Ok(!fails_only_cold && self.confirm(&mut best, failure)?), Err) {
            Ok(false) => {
                let from = best.confirmed.as_ref().unwrap_or(failure);
                Ok(Self { warm: false, ..*self }.shrink_while(is_wanted, from, notes)?.or(best.confirmed))
            }
            Err(error) if !interrupt::raised() => Err(error),
            _ => Ok(best.confirmed),
        }
    }

    /// False if the latest input that failed warm does not fail like that cold.
    fn confirm(&self, best: &mut BestSoFar, original: &Failure) -> Result<bool> {
        let (Some(input), began) = (&best.unconfirmed, Instant::now()) else { return Ok(true) };
        let attempt = self.attempt(&mut Judge::cold(self.programs), input, original)?;
        best.due = Instant::now() + CHECKPOINT_PAUSE.max(began.elapsed() * CHECKPOINT_SHARE);
        match attempt {
            Attempt::Fails(found) if are_alike(&found, original) => {
                (best.confirmed, best.unconfirmed) = (Some(*found), None)
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn shortest_other(
        &self,
        inputs: &GeneratedInputs,
        from: u64,
        start: &[u8],
        fails: &mut dyn FnMut(&[u8]) -> Trial,
    ) -> Result<Vec<u8>> {
        let (began, mut judge, mut shortest) = (Instant::now(), Judge::new(self.programs, self.warm), start.to_vec());
        for index in (from..from + OTHER_INPUTS).take_while(|_| began.elapsed() < OTHER_INPUTS_TIME) {
            let Some(Ok(printed)) = inputs.printed(&mut judge, &[index])?.pop() else { break };
            let other = crate::util::files::clean_input(printed.to_vec());
            match (other.len() < shortest.len()).then(|| fails(&other)) {
                Some(Trial::Fails) => shortest = other,
                Some(Trial::Stop) => break,
                _ => {}
            }
        }
        Ok(shortest)
    }

    /// The reference is asked only if it answered `original`.
    fn attempt(&self, judge: &mut Judge<'a>, input: &[u8], original: &Failure) -> Result<Attempt> {
        let test = Test { lacks_answer: original.test.lacks_answer, ..Test::of(input.into()) };
        if run_validators(judge, std::slice::from_ref(&test))?[0].is_some() {
            return Ok(Attempt::Rejected);
        }
        let Ok(test) = judge.answer_one(test)? else { return Ok(Attempt::Rejected) };
        if test.has_empty_answer() && self.programs.problem.doubts_empty_answers() {
            return Ok(Attempt::Rejected);
        }
        let judgement = judge.judge_one(self.submission, &test)?;
        Ok(if judgement.passed() { Attempt::Passes } else { Attempt::Fails(Failure { test, judgement }.into()) })
    }
}

/// Only crashes differ by their ending. A solution that an interactor rejects may exit or be
/// stopped, whichever comes first.
fn are_alike(one: &Failure, other: &Failure) -> bool {
    let crash = |failure: &Failure| (failure.verdict() == Verdict::RE).then_some(failure.judgement.outcome.ending);
    one.verdict() == other.verdict() && crash(one) == crash(other)
}

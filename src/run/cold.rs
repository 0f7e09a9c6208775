//! A fresh process for each call, as on a judge.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Call, Ending, Machine, Outcome, Program, Runner, Timeouts, Usage};

/// After this long, the caller gets a chance to stop.
const LONGEST_BATCH: Duration = Duration::from_millis(50);

/// A program that goes by the clock has a margin of more than this.
const HARMLESS_WAIT: Duration = Duration::from_millis(50);
/// With this many, a program is plainly wrong, and its further failures are taken as they come.
const ENOUGH_PROVEN_FAILURES: u32 = 3;

#[derive(Clone, Copy)]
pub struct ColdRunner<'a> {
    pub machine: &'a Machine,
    pub program: &'a Program,
}

impl ColdRunner<'_> {
    /// Runs one call, and again alone if a busy machine may have caused its timeout.
    pub fn run_one(&self, call: &Call) -> Result<Outcome> {
        let Self { machine, program } = *self;
        let attempt = || machine.lease()?.run(program, call);
        let (result, overlapped) = machine.beside_others(attempt);
        let outcome = result?;
        if outcome.ending == Ending::Exited(0) && outcome.usage.cpu <= program.limits.time {
            program.quickest.note(outcome.cost());
        }
        let is_slow = |outcome: &Outcome| outcome.ending == Ending::Idle || outcome.usage.cpu > program.limits.time;
        let is_near_miss = matches!(outcome.ending, Ending::Exited(_)) && program.timeouts != Timeouts::Probed;
        let was_crowded =
            outcome.usage.starved > outcome.usage.wall / 10 || (overlapped && outcome.ending != Ending::Idle);
        let is_known_slow = || program.timeouts != Timeouts::Judged || program.proven_slow.load(Ordering::Relaxed);
        let is_doubtful = || is_near_miss || (was_crowded && !is_known_slow());
        if !is_slow(&outcome) || !is_doubtful() {
            return Ok(outcome);
        }
        machine.alone(|| {
            // Another thread may have settled it while this one waited.
            if !is_doubtful() {
                return Ok(outcome);
            }
            let outcome = attempt()?;
            program.proven_slow.fetch_or(is_slow(&outcome), Ordering::Relaxed);
            Ok(outcome)
        })
    }

    /// For a run that failed with this `usage`. A program that stops work by the clock does worse
    /// when it is short of CPU, so such a run is repeated alone. `None` leaves the failure standing.
    pub fn retry_if_starved<T>(&self, usage: Usage, retry: impl FnOnce() -> T) -> Option<T> {
        let was_starved = usage.starved > HARMLESS_WAIT.max(usage.wall / 20);
        let is_open = || self.program.proven_failures.load(Ordering::Relaxed) < ENOUGH_PROVEN_FAILURES;
        if !was_starved || !is_open() {
            return None;
        }
        // Other threads may settle it while this one waits.
        self.machine.alone(|| is_open().then(retry))
    }

    /// A run that was retried has failed again.
    pub fn note_proven_failure(&self) {
        self.program.proven_failures.fetch_add(1, Ordering::Relaxed);
    }
}

impl Runner for ColdRunner<'_> {
    fn run(&mut self, calls: &[Call]) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::with_capacity(calls.len());
        let began = Instant::now();
        for call in calls {
            let outcome = self.run_one(call)?;
            let killed = !matches!(outcome.ending, Ending::Exited(_));
            outcomes.push(outcome);
            if killed || began.elapsed() > LONGEST_BATCH {
                break;
            }
        }
        Ok(outcomes)
    }
}

//! Short runs of the reference, which show where it gives out without a wait for its time limit.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use super::reach::Levels;
use crate::format::{Format, MAX_LEVEL, Vocabulary};
use crate::judge::{ProblemPrograms, Test};
use crate::problem::Reference;
use crate::run::Ending;
use crate::util::parallel::lock;

/// A level is quick if its probes end within an eighth of the reference's time.
const PROBE_SHARE: u32 = 8;
/// The reference's usual time is the upper quartile over so many of its first answers.
const TIMED_ANSWERS: usize = 9;
/// The place among the extremes at which single values are greatest, and lists hold only their least.
const EQUAL_ELEMENTS: u64 = 4;
/// Any reference can do these.
pub const LOW: u32 = 2;
/// A crash on an input this long may only mean that it is too much.
pub const LONG_INPUT: usize = 1024;

#[derive(Clone, Copy)]
pub enum Dimension {
    Size,
    Value,
}

pub struct Probes<'a> {
    programs: &'a ProblemPrograms<'a>,
    format: &'a Format,
    /// Ascending.
    first_times: Mutex<Vec<Duration>>,
    /// The least time of a probe. Unlike the answers it includes a cold start, which is long on the JVM.
    start_up: Mutex<Option<Duration>>,
}

pub fn ran_out_of_room(stderr: &[u8]) -> bool {
    let signs = ["RecursionError", "StackOverflowError", "OverflowError", "Maximum call stack"];
    signs.iter().any(|sign| stderr.contains_str(sign))
}

impl<'a> Probes<'a> {
    pub fn new(programs: &'a ProblemPrograms<'a>, format: &'a Format) -> Self {
        Self { programs, format, first_times: Mutex::default(), start_up: Mutex::default() }
    }

    pub fn note_answer(&self, time: Duration) {
        let times = &mut *lock(&self.first_times);
        if times.len() < TIMED_ANSWERS {
            times.push(time);
            times.sort();
        }
    }

    /// What the reference often takes on the shortest inputs, such as to fill its tables.
    pub fn usual_time(&self) -> Option<Duration> {
        let times = lock(&self.first_times);
        times.get(times.len() * 3 / 4).copied()
    }

    /// They would take longer than the timeouts that they are to spare.
    pub fn are_too_slow(&self) -> bool {
        let limit = self.programs.reference().ok().map(|reference| reference.program.limits.time);
        self.usual_time().zip(limit).is_some_and(|(usual, limit)| usual * PROBE_SHARE > limit)
    }

    /// The highest quick level from `quick` up to `slow`.
    pub fn highest_quick(
        &self,
        dimension: Dimension,
        Range { start: mut quick, end: mut slow }: Range<u32>,
    ) -> Result<u32> {
        while slow - quick > 1 {
            let middle = quick.midpoint(slow);
            *if self.is_quick_in(dimension, middle)? { &mut quick } else { &mut slow } = middle;
        }
        Ok(quick)
    }

    pub fn is_quick_in(&self, dimension: Dimension, level: u32) -> Result<bool> {
        let levels = match dimension {
            Dimension::Size => Levels { size: level, value: LOW },
            Dimension::Value => Levels { size: LOW, value: level },
        };
        self.end_within(PROBE_SHARE, levels, &[])
    }

    /// Whether it does other inputs of these levels, though it failed on this one.
    pub fn does_others_than(&self, input: &[u8], levels: Levels) -> Result<bool> {
        // Past the greatest size there is nothing to leave room for.
        self.end_within(if levels.size == MAX_LEVEL { 2 } else { PROBE_SHARE }, levels, input)
    }

    /// Tries two inputs of the greatest sizes at these levels, with mixed values and with equal ones, for one part
    /// in `parts` of the reference's time. Neither is `except`.
    fn end_within(&self, parts: u32, levels: Levels, except: &[u8]) -> Result<bool> {
        let (programs, problem) = (self.programs, self.programs.problem);
        let Some(Reference::Program(source)) = &problem.reference else { return Ok(true) };
        if !problem.mode.is_batch() {
            return Ok(except.is_empty());
        }
        let mut hurried = programs.build_reference(source)?;
        let limit = &mut hurried.program.limits.time;
        let on_any_input = self.usual_time().max(*lock(&self.start_up)).unwrap_or(*limit / PROBE_SHARE);
        *limit = (*limit).min(*limit / parts + on_any_input * 2);
        let plan = self.format.plan_at(0, 0, levels.size);
        for mut plan in [plan.at_greatest_sizes(), plan.at_extremes(EQUAL_ELEMENTS)] {
            plan.value_level = levels.value;
            let input = self.format.generate_planned(&plan, &Vocabulary::default())?;
            if input == except {
                continue;
            }
            let is_long = input.len() >= LONG_INPUT;
            let outcome = programs.cold_runner(&hurried).run_one(&Test::of(input.into()).call(problem))?;
            // These inputs have passed no filter, so an ordinary crash says nothing.
            let lacked_room = is_long && !problem.inputs.may_be_loose() || ran_out_of_room(&outcome.stderr);
            match outcome.ending {
                Ending::Exited(0) => {
                    let least = &mut *lock(&self.start_up);
                    *least = Some(outcome.cost().min(least.unwrap_or(Duration::MAX)));
                }
                Ending::Exited(_) | Ending::Signaled(_) if !lacked_room => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

//! Short runs of the reference, which show where it gives out without a wait for its time limit.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use crate::format::{FieldSet, Format, MAX_LEVEL, ValueCap, Vocabulary};
use crate::judge::{ProblemPrograms, Test};
use crate::problem::Reference;
use crate::run::Ending;
use crate::util::parallel::lock;

/// A level is quick if its probes end within an eighth of the reference's time.
const PROBE_SHARE: u32 = 8;
const SLOW_START_SHARE: u32 = 3;
const SLOW_ANSWER: Duration = Duration::from_millis(200);
/// The reference's usual time is the upper quartile over so many of its first answers.
const TIMED_ANSWERS: usize = 9;
/// The place among the extremes at which single values are greatest, and lists hold only their least.
const EQUAL_ELEMENTS: u64 = 4;
/// Any reference can do these.
pub const LOW: u32 = 2;
/// A crash on an input this long may only mean that it is too much.
pub const LONG_INPUT: usize = 1024;

/// A description with more numbers has all of them held back alike, since each costs a probe.
const MOST_PROBED_FIELDS: usize = 8;

pub struct Probes<'a> {
    programs: &'a ProblemPrograms<'a>,
    format: &'a Format,
    /// Ascending.
    first_times: Mutex<Vec<Duration>>,
    latest_warm_time: Mutex<Option<Duration>>,
}

pub fn ran_out_of_room(stderr: &[u8]) -> bool {
    let signs = ["RecursionError", "StackOverflowError", "OverflowError", "Maximum call stack"];
    signs.iter().any(|sign| stderr.contains_str(sign))
}

/// The highest quick level, given that the start of the range is quick and its end is not.
pub fn highest_quick(levels: Range<u32>, is_quick: impl Fn(u32) -> Result<bool>) -> Result<u32> {
    let Range { start: mut quick, end: mut slow } = levels;
    while slow - quick > 1 {
        let middle = quick.midpoint(slow);
        *if is_quick(middle)? { &mut quick } else { &mut slow } = middle;
    }
    Ok(quick)
}

impl<'a> Probes<'a> {
    pub fn new(programs: &'a ProblemPrograms<'a>, format: &'a Format) -> Self {
        Self { programs, format, first_times: Mutex::default(), latest_warm_time: Mutex::default() }
    }

    pub fn limit(&self) -> Duration {
        self.programs.reference().map_or(Duration::MAX, |reference| reference.program.limits.time)
    }

    /// Whether that is too much of its time for the least input.
    pub fn is_slow_start(&self, time: Duration) -> bool {
        time > self.limit() / SLOW_START_SHARE
    }

    pub fn note_answer(&self, test: &Test) {
        let time = test.reference_time;
        if !test.has_cold_answer {
            *lock(&self.latest_warm_time) = Some(time);
        }
        let times = &mut *lock(&self.first_times);
        if times.len() < TIMED_ANSWERS {
            times.push(time);
            times.sort();
        }
    }

    /// The least time of a cold run. Unlike a warm answer it includes the start, which is long on the JVM.
    fn start_up(&self) -> Option<Duration> {
        self.programs.reference().ok()?.program.quickest.time()
    }

    /// What the reference often takes on the shortest inputs, such as to fill its tables.
    pub fn usual_time(&self) -> Option<Duration> {
        let times = lock(&self.first_times);
        times.get(times.len() * 3 / 4).copied()
    }

    /// What a cold run may need on any input.
    pub fn time_to_start(&self) -> Duration {
        let on_any_input = self.usual_time().max(self.start_up());
        on_any_input.unwrap_or(self.limit() / PROBE_SHARE) * 2
    }

    /// They would take longer than the timeouts that they are to spare.
    pub fn are_too_slow(&self) -> bool {
        let starts_slowly = self.start_up() > Some(self.limit() / PROBE_SHARE * 2);
        starts_slowly
            || self.programs.is_patient_with_reference()
            || self.usual_time() > Some(self.limit() / PROBE_SHARE)
    }

    /// Unlike one that is only slow to start, which a warm host makes quick.
    pub fn is_slow_lately(&self) -> bool {
        self.are_too_slow() && lock(&self.latest_warm_time).is_none_or(|time| time > SLOW_ANSWER)
    }

    /// Whether it is quick on inputs of this size with small values.
    pub fn is_quick_at(&self, size: u32) -> Result<bool> {
        self.is_quick(size, ValueCap::on_all(LOW))
    }

    pub fn is_slowed_by_size(&self, size: u32) -> Result<bool> {
        Ok(self.format.has_sizes() && !self.is_quick_at(size)?)
    }

    pub fn is_quick(&self, size: u32, cap: ValueCap) -> Result<bool> {
        self.end_within(PROBE_SHARE, size, cap, &[])
    }

    /// The numbers that make it slow at this size, beside those that are `known` to. The others may have any value.
    pub fn costly_fields(&self, size: u32, known: FieldSet) -> Result<FieldSet> {
        let suspects = self.format.fields_beyond(LOW);
        if !(2..=MOST_PROBED_FIELDS).contains(&suspects.len()) {
            return Ok(FieldSet::ALL);
        }
        let mut costly = known;
        // Each joins those found harmless so far, since two may be slow only together.
        let mut harmless = FieldSet::default();
        for one in suspects.into_iter().filter(|&one| one | known != known) {
            let is_harmless = self.is_quick(size, ValueCap { level: LOW, fields: !(harmless | one) })?;
            let set = if is_harmless { &mut harmless } else { &mut costly };
            *set = *set | one;
        }
        Ok(if costly == FieldSet::default() { FieldSet::ALL } else { costly })
    }

    /// Whether it does other inputs of these levels, though it failed on this one.
    pub fn does_others_than(&self, input: &[u8], size: u32, cap: ValueCap) -> Result<bool> {
        // Past the greatest size there is nothing to leave room for.
        self.end_within(if size == MAX_LEVEL { 2 } else { PROBE_SHARE }, size, cap, input)
    }

    /// Tries two inputs of the greatest sizes at these levels, with mixed values and with equal ones, for one part
    /// in `parts` of the reference's time. Neither is `except`.
    fn end_within(&self, parts: u32, size: u32, cap: ValueCap, except: &[u8]) -> Result<bool> {
        let (programs, problem) = (self.programs, self.programs.problem);
        let Some(Reference::Program(_)) = &problem.reference else { return Ok(true) };
        if !problem.mode.is_batch() {
            return Ok(except.is_empty());
        }
        let hurried = programs.reference_within(self.limit().min(self.limit() / parts + self.time_to_start()))?;
        let plan = self.format.plan_at(0, 0, size);
        for mut plan in [plan.at_greatest_sizes(), plan.at_extremes(EQUAL_ELEMENTS)] {
            (plan.value_level, plan.value_cap) = (MAX_LEVEL, cap);
            let input = self.format.generate_planned(&plan, &Vocabulary::default())?;
            if input == except {
                continue;
            }
            let is_long = input.len() >= LONG_INPUT;
            let outcome = programs.cold_runner(&hurried).run_one(&Test::of(input.into()).call(problem))?;
            // These inputs have passed no filter, so an ordinary crash says nothing.
            let lacked_room = is_long && !problem.inputs.may_be_loose() || ran_out_of_room(&outcome.stderr);
            match outcome.ending {
                // It may end by itself just past the limit.
                _ if outcome.usage.cpu > self.limit() => return Ok(false),
                Ending::Exited(0) => {}
                Ending::Exited(_) | Ending::Signaled(_) if !lacked_room => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

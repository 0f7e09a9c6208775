//! Time for a reference that is slow on any input, which its short limit would otherwise take for a brute force.

use std::time::Duration;

use anyhow::Result;

use super::Reach;
use super::probes::LOW;
use crate::format::ValueCap;
use crate::judge::{Judge, JudgeErrorKind, Loaded, Test};
use crate::stress::described::levels::Levels;

impl Reach<'_> {
    /// Until a hurried reference has answered, a tiny input gets its language's allowance. It may be slow to start.
    pub fn time_for_first_answer(&self, levels: Levels) -> Option<Duration> {
        let is_first = levels.size <= LOW && self.programs.hurries_reference() && self.probes.usual_time().is_none();
        if !is_first || !self.programs.asks_reference() {
            return None;
        }
        let allowed = self.programs.limits_for(&self.programs.reference().ok()?.built).time;
        (allowed > self.probes.limit()).then_some(allowed)
    }

    /// A reference may fill its tables for much of its time or more, whatever the input. It then gets as long
    /// as with a generator, also for this input if that `was_hurried` and ran out.
    pub(super) fn given_time_to_start(
        &self,
        test: &Test,
        answer: Loaded,
        levels: Levels,
        was_hurried: bool,
    ) -> Result<Loaded> {
        if !was_hurried {
            return Ok(answer);
        }
        let ran_out = answer.as_ref().is_err_and(|error| error.kind == JudgeErrorKind::TooHeavy);
        let is_slow_to_start = match &answer {
            Ok(answered) => levels.size == 0 && self.probes.is_slow_start(answered.reference_time),
            Err(_) if ran_out && levels.size <= LOW && self.probes.usual_time().is_none() => {
                self.programs.hurries_reference()
                    && !self.probes.does_others_than(&test.input, LOW, ValueCap::on_all(LOW))?
            }
            Err(_) => false,
        };
        if is_slow_to_start {
            self.programs.be_patient_with_reference();
        }
        if ran_out && !self.programs.hurries_reference() {
            return Judge::cold(self.programs).answer_one(test.clone());
        }
        Ok(answer)
    }
}

//! Answers that wait for the submission's run. A reference that keeps pace with it is no brute force, so it needs
//! no probes, and may take as long as the input calls for. Trying a brute force costs little.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use super::{LONG_LEVEL, Reach};
use crate::engine::JudgedTest;
use crate::judge::{Judge, Loaded, ProblemPrograms, Test};
use crate::stress::coverage::fingerprint;
use crate::stress::described::levels::Levels;
use crate::util::parallel::lock;

/// A reference keeps pace if it takes at most this many times as long as the submission, beside its start-up.
const PACE_FACTOR: u32 = 3;
const NOISE: Duration = Duration::from_millis(50);
/// It may fall behind once for so many inputs on which it has not.
const KEPT_FOR_EACH_LOST: u32 = 2;

pub(super) struct Pace {
    /// Not for several submissions, which share each answer, so that none of them can set its time.
    applies: bool,
    kept: u32,
    lost: u32,
    /// By the fingerprints of the inputs that wait.
    waiting: HashMap<u64, Levels>,
}

impl Pace {
    pub fn new(programs: &ProblemPrograms, submissions: usize) -> Self {
        let applies = submissions == 1 && programs.problem.mode.is_batch() && programs.asks_reference();
        Self { applies, kept: 0, lost: 0, waiting: HashMap::new() }
    }

    fn may_be_kept(&self) -> bool {
        self.applies && self.lost * KEPT_FOR_EACH_LOST <= self.kept
    }
}

impl Reach<'_> {
    /// Nothing has shown that the reference is much slower than the submission.
    pub fn may_keep_pace(&self) -> bool {
        lock(&self.pace).may_be_kept()
    }

    pub fn has_kept_pace(&self) -> bool {
        let pace = lock(&self.pace);
        pace.may_be_kept() && pace.kept > 0
    }

    /// Lets the answer wait for the submission's run, if the reference is not known to be quick on such an input.
    pub fn defers_answer(&self, input: &[u8], levels: Levels) -> bool {
        let is_unprobed = || levels.value > LONG_LEVEL && self.probes.is_slow_lately();
        let is_doubtful = !self.includes(input, levels) || self.may_time_out(levels) || is_unprobed();
        if !is_doubtful || !self.may_keep_pace() || self.hangs_on(input) {
            return false;
        }
        let key = fingerprint(input);
        lock(&self.pace).waiting.insert(key, levels);
        true
    }

    /// The test of this run, if its answer was deferred. A failed run sets no pace.
    pub fn answer_deferred(&self, trial: &JudgedTest) -> Result<Option<Loaded>> {
        let key = fingerprint(&trial.test.input);
        let Some(levels) = lock(&self.pace).waiting.remove(&key) else { return Ok(None) };
        let (test, programs) =
            (Test { lacks_answer: false, awaits_answer: false, ..trial.test.clone() }, self.programs);
        if trial.judgement.passed() {
            let time = trial.judgement.outcome.usage.cpu * PACE_FACTOR + self.probes.time_to_start() + NOISE;
            if let Ok(answered) = Judge::answer_within(programs, test.clone(), time)? {
                lock(&self.pace).kept += 1;
                // Only a quick answer lets others of its levels be asked for at once.
                let is_quick = !self.probes.is_slow_start(answered.reference_time);
                let levels = if is_quick { levels } else { self.known().answered };
                return self.settle(test, Ok(answered), levels, false).map(Some);
            }
            lock(&self.pace).lost += 1;
        }
        self.prepare_for(test.kind, u64::MAX)?;
        if !self.includes(&test.input, levels) {
            return Ok(Some(Ok(trial.test.clone())));
        }
        let was_hurried = programs.hurries_reference();
        let answer = Judge::cold(programs).answer_one(test.clone())?;
        self.settle(test, answer, levels, was_hurried).map(Some)
    }
}

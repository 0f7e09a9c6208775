//! The reference's crashes that a search goes on after. It may still answer an input that the submission fails.

use std::sync::Mutex;

use crate::judge::{JudgeError, JudgeErrorKind, Loaded};
use crate::util::parallel::lock;

/// A reference that crashes so often, and on one input in so many, is broken, and not just wrong in a corner.
const MOST_PUT_OFF: u64 = 200;
const BROKEN_PERIOD: u64 = 4;

#[derive(Clone)]
pub struct Crashes {
    pub count: u64,
    /// The first one, and the index of its input.
    pub first: JudgeError,
    pub index: u64,
}

#[derive(Default)]
pub struct PutOffCrashes(Mutex<Option<Crashes>>);

impl PutOffCrashes {
    /// Skips the test if the reference crashed on it, unless it has done so too often.
    pub fn put_off(&self, test: &mut Loaded, index: u64) {
        let Some(first) = test.as_ref().err().filter(|error| error.kind == JudgeErrorKind::Reference).cloned() else {
            return;
        };
        let crashes = &mut *lock(&self.0);
        let crashes = crashes.get_or_insert(Crashes { count: 0, first, index });
        if crashes.count < MOST_PUT_OFF.max(index / BROKEN_PERIOD) {
            crashes.count += 1;
            *test = Err(JudgeError::skipped());
        }
    }

    pub fn count(&self) -> u64 {
        lock(&self.0).as_ref().map_or(0, |crashes| crashes.count)
    }

    pub fn all(&self) -> Option<Crashes> {
        lock(&self.0).clone()
    }
}

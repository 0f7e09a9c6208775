//! How more submissions than a thread can keep warm share one stream of tests.
//!
//! A few of them lead: they run as the tests are loaded. When a stretch of tests is complete, the
//! others run through it one by one, so that each needs one host at a time.

use std::time::{Duration, Instant};

use crate::judge::Loaded;
use crate::model::MIB;

/// Each takes a host process on every thread.
pub const MOST_WARM_SUBMISSIONS: usize = 8;
const MOST_BYTES: usize = 32 * MIB as usize;

pub struct TestStretch {
    pub leaders: Vec<usize>,
    has_followers: bool,
    bytes: usize,
    ends: Option<Instant>,
}

impl TestStretch {
    /// All lead, so no test is held for later.
    pub fn endless(leaders: Vec<usize>) -> Self {
        Self { leaders, has_followers: false, bytes: 0, ends: None }
    }

    /// The first of the `running` submissions lead. `budget` is that of the whole job.
    pub fn begin(mut running: Vec<usize>, budget: Option<Duration>) -> Self {
        let count = running.len();
        if count <= MOST_WARM_SUBMISSIONS {
            return Self::endless(running);
        }
        running.truncate(MOST_WARM_SUBMISSIONS);
        // Half of the leaders' part of the budget, which leaves the others time to catch up.
        let time = budget.map(|budget| budget.mul_f64(MOST_WARM_SUBMISSIONS as f64 / count as f64 / 2.0));
        Self { leaders: running, has_followers: true, bytes: 0, ends: time.map(|time| Instant::now() + time) }
    }

    pub fn add(&mut self, tests: &[Loaded]) {
        if self.has_followers {
            let texts = tests.iter().flatten().map(|test| test.input.len() + test.answer.len());
            self.bytes += size_of_val(tests) + texts.sum::<usize>();
        }
    }

    pub fn is_complete(&self, is_active: impl Fn(usize) -> bool) -> bool {
        self.has_followers
            && (self.bytes >= MOST_BYTES
                || self.ends.is_some_and(|ends| Instant::now() >= ends)
                || !self.leaders.iter().copied().any(is_active))
    }
}

//! What a run may use.

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub const MIB: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// CPU time of all threads and children together.
    pub time: Duration,
    /// Peak resident bytes.
    pub memory: u64,
    /// Bytes of output.
    pub output: u64,
}

impl Limits {
    /// How long a program may take by the clock, not counting waits for a busy CPU.
    pub fn wall_guard(&self) -> Duration {
        self.time * 2 + Duration::from_millis(500)
    }
}

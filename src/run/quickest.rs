//! What a program needs on any input, such as to start and to fill its tables.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::util::parallel::lock;

/// Of a program's cold runs that ended well and in time. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct QuickestRun(Arc<Mutex<Option<Duration>>>);

impl QuickestRun {
    pub fn time(&self) -> Option<Duration> {
        *lock(&self.0)
    }

    pub(super) fn note(&self, time: Duration) {
        let least = &mut *lock(&self.0);
        *least = Some(time.min(least.unwrap_or(Duration::MAX)));
    }
}

//! What a program needs on any input, such as to start and to fill its tables.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Ending, Outcome};
use crate::util::parallel::lock;

/// Of a program's cold runs that ended well. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct QuickestRun(Arc<Mutex<Option<Duration>>>);

impl QuickestRun {
    pub fn time(&self) -> Option<Duration> {
        *lock(&self.0)
    }

    pub(super) fn note(&self, outcome: &Outcome) {
        if outcome.ending == Ending::Exited(0) {
            let least = &mut *lock(&self.0);
            *least = Some(outcome.cost().min(least.unwrap_or(Duration::MAX)));
        }
    }
}

//! What a run is doing at this moment, as the harness sees it from outside the supervisor.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::processes;
use crate::run::confine::syscalls::{SELECT, WAIT_FOR_PIPE};

const MOST_PROCESSES: usize = 256;

#[derive(Clone, Copy, Default)]
pub(in crate::run) struct Activity {
    pub is_alive: bool,
    /// A thread is running, or waiting for a CPU or a disk.
    pub is_working: bool,
    /// A thread is blocked on reading or writing, and not on a timer or a lock.
    pub waits_for_pipe: bool,
    pub cpu: Duration,
}

impl Activity {
    pub fn under(supervisor: i32) -> Self {
        let family = processes::descendants_of(supervisor, MOST_PROCESSES);
        let threads: Vec<_> = family.iter().flat_map(|process| processes::tasks(process.id)).collect();
        // With no process, the supervisor has yet to start the run or to report on it.
        let is_working = threads.is_empty() || threads.iter().any(|thread| processes::is_active(thread));
        Self {
            is_alive: true,
            is_working,
            waits_for_pipe: !is_working && threads.iter().any(|thread| waits_for_pipe(thread)),
            cpu: family.iter().map(|process| process.cpu).sum(),
        }
    }
}

/// Assumed where the kernel will not say.
fn waits_for_pipe(thread: &Path) -> bool {
    let Ok(call) = fs::read_to_string(thread.join("syscall")) else { return thread.exists() };
    let mut words = call.split(' ');
    let Some(number) = words.next().and_then(|number| number.parse().ok()) else { return false };
    // Before 3.11, Python sleeps by selecting on no descriptor.
    WAIT_FOR_PIPE.contains(&number) || (SELECT.contains(&number) && words.next() != Some("0x0"))
}

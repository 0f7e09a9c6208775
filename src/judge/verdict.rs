//! Reads a verdict off how a run ended.

use bstr::ByteSlice;

use super::Ruling;
use crate::model::units::{show_size, show_time};
use crate::model::{Limits, Verdict};
use crate::run::{Ending, Outcome, signal_name};

/// What runtimes say as they die of a refused allocation.
const OUT_OF_MEMORY: [&str; 8] = [
    "an instance of 'std::bad_alloc'",
    "java.lang.OutOfMemoryError",
    "\nMemoryError",
    "using too much memory, aborting",
    "memory allocation of ",
    "fatal error: runtime: out of memory",
    "JavaScript heap out of memory",
    "RangeError: Array buffer allocation failed",
];
/// Java also throws `OutOfMemoryError` when it is refused a thread.
const OUT_OF_THREADS: &str = "unable to create native thread";

/// `None` if the run kept its limits and exited with status 0, so that its output decides.
pub fn limit_or_exit_verdict(outcome: &Outcome, limits: &Limits) -> Option<Ruling> {
    let usage = &outcome.usage;
    let over_memory = || (Verdict::MLE, format!("used more than {}", show_size(limits.memory)));
    let over_time = || (Verdict::TLE, format!("used more than {} of CPU time", show_time(limits.time)));
    let said = |words: &str| outcome.stderr.contains_str(words);
    let (verdict, detail) = match outcome.ending {
        Ending::OutOfOutput => (Verdict::OLE, format!("printed more than {}", show_size(limits.output))),
        Ending::OutOfDisk => (Verdict::OLE, "wrote too much to files".into()),
        Ending::OutOfMemory => over_memory(),
        Ending::OutOfTime => over_time(),
        _ if usage.memory > limits.memory => over_memory(),
        _ if usage.cpu > limits.time => over_time(),
        Ending::Idle => (Verdict::TLE, format!("idle: still waiting after {}", show_time(usage.wall))),
        Ending::Exited(0) => return None,
        _ if OUT_OF_MEMORY.into_iter().any(said) && !said(OUT_OF_THREADS) => {
            (Verdict::MLE, "was refused an allocation".into())
        }
        Ending::Exited(status) => (Verdict::RE, format!("exit status {status}")),
        Ending::Signaled(signal) => (Verdict::RE, format!("killed by {}", signal_name(signal))),
    };
    Some(Ruling::new(verdict, detail))
}

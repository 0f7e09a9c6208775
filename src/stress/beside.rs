//! Two pieces of work that need not wait for each other.

use std::panic::resume_unwind;

/// Does `other` on a thread of its own, or first if there is only one job.
pub fn beside<A: Send, B>(jobs: usize, other: impl FnOnce() -> A + Send, own: impl FnOnce() -> B) -> (A, B) {
    if jobs < 2 {
        return (other(), own());
    }
    std::thread::scope(|scope| {
        let (other, own) = (scope.spawn(other), own());
        (other.join().unwrap_or_else(|panic| resume_unwind(panic)), own)
    })
}

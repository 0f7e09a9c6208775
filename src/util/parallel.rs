//! Work on several threads, with the results in order.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

/// Applies `work` to each item on up to `jobs` threads. After an error or a panic no further item
/// starts, and the earliest item's error is returned.
pub fn map<T: Sync, R: Send>(items: &[T], jobs: usize, work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let results: Vec<Mutex<Option<Result<R>>>> = items.iter().map(|_| Mutex::default()).collect();
    on_threads(jobs.min(items.len()), || {
        let _stops_the_others = OnPanic(|| failed.store(true, Ordering::Relaxed));
        while !failed.load(Ordering::Relaxed) {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(position) else { break };
            let result = work(item);
            failed.fetch_or(result.is_err(), Ordering::Relaxed);
            *lock(&results[position]) = Some(result);
        }
    });
    results.iter().filter_map(|result| lock(result).take()).collect()
}

/// Runs `work` on `count` threads, this one among them.
pub fn on_threads<R: Send>(count: usize, work: impl Fn() -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..count).map(|_| scope.spawn(&work)).collect();
        let mut results = vec![work()];
        results.extend(others.into_iter().map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic))));
        results
    })
}

/// Acts if its thread panics while it is held, so that no other thread waits for that one.
pub struct OnPanic<F: Fn()>(pub F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}

/// Ignores poisoning, since the panic behind it reaches the caller through `on_threads`.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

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

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::OnceLock;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_panic_stops_the_others_and_frees_what_they_wait_for() {
        let (items, started) = ([(); 10_000], AtomicUsize::new(0));
        let (shared, built, is_first) = (Mutex::new(()), OnceLock::new(), AtomicBool::new(true));
        let work = |_: &()| {
            started.fetch_add(1, Ordering::Relaxed);
            built.get_or_init(|| {
                let _held = lock(&shared);
                assert!(!is_first.swap(false, Ordering::Relaxed), "the first build panics");
            });
            std::thread::sleep(Duration::from_millis(5));
            Ok(())
        };
        assert!(catch_unwind(AssertUnwindSafe(|| map(&items, 3, work))).is_err());
        assert!(started.into_inner() < items.len());
    }
}

//! Runs share the machine, until one must be repeated with nothing else running.

use std::cell::Cell;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::util::parallel::lock;

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    None,
    Shared,
    Alone,
}

thread_local! {
    static TURN: Cell<Turn> = const { Cell::new(Turn::None) };
}

#[derive(Default)]
pub(super) struct Turns {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    sharing: usize,
    /// The threads that are alone or wait to be. No shared turn starts while there is one.
    lone: usize,
    is_taken: bool,
    shared_turns_begun: u64,
}

/// Gives the thread its earlier turn back, after a panic too.
struct Restore<'t>(&'t Turns, Turn);

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        drop(self.0.switch(self.1));
    }
}

impl Turns {
    /// Also says whether other work overlapped. Within `alone`, the thread stays alone.
    pub fn shared<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        if TURN.get() != Turn::None {
            return (work(), !self.is_alone());
        }
        let _restore = Restore(self, Turn::None);
        let (had_company, begun) = {
            let state = self.switch(Turn::Shared);
            (state.sharing > 1, state.shared_turns_begun)
        };
        let result = work();
        (result, had_company || lock(&self.state).shared_turns_begun > begun)
    }

    /// Within `shared`, the thread gives up its share for the while.
    pub fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.is_alone() {
            return work();
        }
        let _restore = Restore(self, TURN.get());
        drop(self.switch(Turn::Alone));
        work()
    }

    fn is_alone(&self) -> bool {
        TURN.get() == Turn::Alone
    }

    fn switch(&self, turn: Turn) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        let is_awaited = state.lone > 0;
        match TURN.replace(turn) {
            Turn::None => {}
            Turn::Shared => state.sharing -= 1,
            Turn::Alone => (state.lone, state.is_taken) = (state.lone - 1, false),
        }
        if is_awaited {
            self.changed.notify_all();
        }
        match turn {
            Turn::None => {}
            Turn::Shared => {
                state = self.wait_while(state, |state| state.lone > 0);
                state.sharing += 1;
                state.shared_turns_begun += 1;
            }
            Turn::Alone => {
                state.lone += 1;
                state = self.wait_while(state, |state| state.sharing > 0 || state.is_taken);
                state.is_taken = true;
            }
        }
        state
    }

    fn wait_while<'s>(
        &self,
        state: MutexGuard<'s, State>,
        is_blocked: fn(&mut State) -> bool,
    ) -> MutexGuard<'s, State> {
        self.changed.wait_while(state, is_blocked).unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[test]
    fn threads_that_all_step_out_of_company_each_get_to_be_alone() {
        let (turns, working) = (Turns::default(), AtomicUsize::new(0));
        let count_others = || {
            let others = working.fetch_add(1, SeqCst);
            std::thread::yield_now();
            others.max(working.fetch_sub(1, SeqCst) - 1)
        };
        crate::util::parallel::on_threads(4, || {
            for _ in 0..50 {
                turns.shared(|| {
                    count_others();
                    assert_eq!(turns.alone(|| turns.shared(count_others)), (0, false));
                });
            }
        });
    }
}

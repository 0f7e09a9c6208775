//! The schedule, driven by threads that run no programs.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;

use super::schedule::{Batch, Done, Schedule, Work};
use super::{Event, Job, JobSize};
use crate::judge::{Judge, Loaded, Test};
use crate::util::parallel::{lock, on_threads};

struct Idle;

impl Job for Idle {
    fn load(&self, _: &mut Judge, _: Range<u64>) -> Result<Vec<Loaded>> {
        unreachable!("the test does the loading")
    }

    fn observe(&self, _: Event) -> Result<()> {
        Ok(())
    }
}

#[test]
fn each_test_is_loaded_once_and_run_up_to_each_stop_on_any_number_of_threads() {
    const SUBMISSIONS: usize = 12;
    let stop_of = |submission: usize| (submission > 0).then_some(submission as u64 * 150);
    // So large that the tests make several stretches.
    let test = Test::of(vec![0; 100_000].into());
    for threads in [1, 2, 7] {
        let schedule = Schedule::new(&Idle, JobSize::new(SUBMISSIONS, 0..2000), threads, true, true);
        let (loads, runs, warm) = (Mutex::new(Vec::new()), Mutex::new(vec![Vec::new(); SUBMISSIONS]), Mutex::new(0));
        on_threads(threads, || {
            schedule.work(|task| {
                Ok(match &task.work {
                    // Both kinds of task get through only a part of what they are given.
                    Work::Load { positions, is_warm } => {
                        let loaded = positions.start..positions.end.min(positions.start + 40);
                        lock(&loads).extend(loaded.clone());
                        let tests = loaded.map(|_| Ok(test.clone())).collect();
                        Done::Loaded(Batch { first: positions.start, tests, is_warm: *is_warm, pace: Duration::ZERO })
                    }
                    &Work::Run { submission, ref positions, is_warm, .. } => {
                        let ran = positions.start..positions.end.min(positions.start + 7);
                        lock(&runs)[submission].extend(ran.clone());
                        *lock(&warm) |= u32::from(is_warm) << submission;
                        Done::Ran { until: ran.end, stopped_at: stop_of(submission).filter(|stop| ran.contains(stop)) }
                    }
                    &Work::Finish { submission, stopped_at } => {
                        assert_eq!(stopped_at, stop_of(submission));
                        let mut ran = std::mem::take(&mut lock(&runs)[submission]);
                        ran.sort();
                        ran.retain(|&position| stopped_at.is_none_or(|stop| position <= stop));
                        assert_eq!(ran, Vec::from_iter(0..=stopped_at.unwrap_or(1999)));
                        Done::Nothing
                    }
                    Work::Build { .. } | Work::PassOver { .. } => unreachable!("they are ready, and have no budget"),
                })
            })
        });
        lock(&loads).sort();
        assert_eq!(*lock(&loads), Vec::from_iter(0..2000));
        assert!(lock(&runs).iter().all(Vec::is_empty) && lock(&warm).count_ones() > 8);
    }
}

#[test]
fn a_slow_submission_passes_over_tests_once_it_has_had_its_share_of_the_time() {
    const TIME: Duration = Duration::from_secs(3);
    // So many that a share is over with the first slow run.
    const SUBMISSIONS: usize = 300;
    let schedule =
        Schedule::new(&Idle, JobSize { time: Some(TIME), ..JobSize::new(SUBMISSIONS, 0..5) }, 1, false, true);
    let mut slow_runs = 0;
    let work = schedule.work(|task| {
        Ok(match &task.work {
            Work::Load { positions, .. } => {
                let tests = vec![Ok(Test::default())];
                Done::Loaded(Batch { first: positions.start, tests, is_warm: false, pace: Duration::ZERO })
            }
            &Work::Run { submission, ref positions, .. } => {
                if submission == 0 {
                    slow_runs += 1;
                    std::thread::sleep(TIME / 100);
                }
                Done::Ran { until: positions.end, stopped_at: None }
            }
            _ => Done::Nothing,
        })
    });
    assert_eq!((work.is_ok(), slow_runs), (true, 1));
}

#[test]
fn a_panic_in_one_build_leaves_no_thread_waiting() {
    let schedule = Schedule::new(&Idle, JobSize::new(1, 0..1), 3, false, false);
    let build_slowly = |_: &_| {
        std::thread::sleep(Duration::from_millis(50));
        panic!("the build panics")
    };
    assert!(catch_unwind(AssertUnwindSafe(|| on_threads(3, || schedule.work(build_slowly)))).is_err());
}

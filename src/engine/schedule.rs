//! Which task comes next. Runs come before loads and loads before builds, which keeps few of each open.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Job, JobSize};
use crate::judge::{Loaded, Prepared};
use crate::util::parallel::{OnPanic, lock};

const BATCH_TIME: Duration = Duration::from_millis(10);
const LARGEST_BATCH: u64 = 512;
/// One part in this many of a warm job's time goes to cold runs.
const COLD_SHARE: u32 = 40;
/// Each takes a host process on every thread. Further ones run cold.
const MOST_WARM_SUBMISSIONS: usize = 8;

/// Submissions that share their loaded tests, named by the number of the first.
struct Group {
    members: Range<usize>,
    /// Of a submission that the engine built.
    built: Option<Arc<Prepared>>,
    /// By their starts.
    unloaded: BTreeMap<u64, u64>,
    /// By position, then submission.
    runs: BTreeMap<(u64, usize), Arc<Batch>>,
    busy: usize,
    /// Those that have had their `Finish`.
    finished: usize,
}

/// Tests at consecutive positions.
pub struct Batch {
    pub first: u64,
    pub tests: Vec<Loaded>,
    pub is_warm: bool,
    /// What it took to load each.
    pub pace: Duration,
}

pub enum Work {
    Build { submission: usize },
    Load { positions: Range<u64>, is_warm: bool },
    Run { submission: usize, batch: Arc<Batch>, positions: Range<u64>, is_warm: bool },
    Finish { submission: usize, stopped_at: Option<u64> },
}

pub struct Task {
    pub work: Work,
    pub built: Option<Arc<Prepared>>,
    group: usize,
    began: Instant,
}

/// What a task leaves for the schedule.
pub enum Done {
    Built(Arc<Prepared>),
    Loaded(Batch),
    /// The positions before `until` are settled.
    Ran {
        until: u64,
        stopped_at: Option<u64>,
    },
    Nothing,
}

struct Queues {
    groups: BTreeMap<usize, Group>,
    next_unbuilt: usize,
    stopped_at: Vec<Option<u64>>,
    busy: usize,
    is_abandoned: bool,
    is_warm: bool,
    batch_size: u64,
    time_spent: Duration,
    time_cold: Duration,
}

pub struct Schedule<'a> {
    job: &'a dyn Job,
    size: JobSize,
    began: Instant,
    state: Mutex<Queues>,
    changed: Condvar,
}

impl Group {
    fn new(members: Range<usize>, built: Option<Arc<Prepared>>, positions: &Range<u64>) -> Self {
        let unloaded = [(positions.start, positions.end)].into();
        Self { members, built, unloaded, runs: BTreeMap::new(), busy: 0, finished: 0 }
    }
}

impl<'a> Schedule<'a> {
    pub fn new(job: &'a dyn Job, size: JobSize, is_warm: bool, are_ready: bool) -> Self {
        let mut state = Queues {
            groups: BTreeMap::new(),
            next_unbuilt: 0,
            stopped_at: vec![None; size.submissions],
            busy: 0,
            is_abandoned: false,
            is_warm,
            batch_size: 1,
            time_spent: Duration::ZERO,
            time_cold: Duration::ZERO,
        };
        if are_ready {
            state.groups.insert(0, Group::new(0..size.submissions, None, &size.positions));
            state.next_unbuilt = size.submissions;
        }
        Self { job, size, began: Instant::now(), state: state.into(), changed: Condvar::new() }
    }

    /// Does tasks until there are none left. After an error or a panic on any thread, no further one starts.
    pub fn work(&self, mut perform: impl FnMut(&Task) -> Result<Done>) -> Result<()> {
        let _wakes_the_others = OnPanic(|| self.abandon());
        while let Some(task) = self.next() {
            let done = perform(&task).inspect_err(|_| self.abandon())?;
            self.complete(task, done);
        }
        Ok(())
    }

    /// Waits while the tasks under way may leave more.
    fn next(&self) -> Option<Task> {
        let mut state = lock(&self.state);
        while !state.is_abandoned {
            if let Some((group, work)) = self.choose(&mut state) {
                state.busy += 1;
                let built = state.groups.get_mut(&group).and_then(|group| {
                    group.busy += 1;
                    group.built.clone()
                });
                return Some(Task { work, built, group, began: Instant::now() });
            }
            if state.busy == 0 {
                break;
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn abandon(&self) {
        lock(&self.state).is_abandoned = true;
        self.changed.notify_all();
    }

    pub fn go_cold(&self) {
        lock(&self.state).is_warm = false;
    }

    fn choose(&self, state: &mut Queues) -> Option<(usize, Work)> {
        let Queues { groups, stopped_at, is_warm, batch_size, time_spent, time_cold, .. } = state;
        let is_late = self.size.time.is_some_and(|time| self.began.elapsed() >= time);
        // A late job still runs its first test, and all that come before a stop.
        let end_of = |submission: usize| match stopped_at[submission] {
            Some(last) => last,
            None if is_late => self.size.positions.start + 1,
            None => u64::MAX,
        };
        for (&name, group) in groups.iter_mut() {
            while let Some(((first, submission), batch)) = group.runs.pop_first() {
                let end = (batch.first + batch.tests.len() as u64).min(end_of(submission));
                let Some(first) = (first..end).find(|&position| self.job.wants(submission, position)) else { continue };
                let is_warm = *is_warm && batch.is_warm && submission < MOST_WARM_SUBMISSIONS;
                let most = if is_warm { end.min(first + *batch_size) } else { first + 1 };
                let until = (first + 1..most).find(|&position| !self.job.wants(submission, position)).unwrap_or(most);
                if until < end {
                    group.runs.insert((until, submission), batch.clone());
                }
                return Some((name, Work::Run { submission, batch, positions: first..until, is_warm }));
            }
            while let Some((first, end)) = group.unloaded.pop_first() {
                let wanted_until = group.members.clone().map(end_of).max().filter(|_| !self.size.loads_all);
                let end = end.min(wanted_until.unwrap_or(end));
                let is_wanted = |&position: &u64| {
                    self.size.loads_all || group.members.clone().any(|member| self.job.wants(member, position))
                };
                let Some(first) = (first..end).find(is_wanted) else { continue };
                let is_warm = *is_warm && *time_cold * COLD_SHARE > *time_spent;
                let until = if is_warm { end.min(first + *batch_size) } else { first + 1 };
                if until < end {
                    group.unloaded.insert(until, end);
                }
                return Some((name, Work::Load { positions: first..until, is_warm }));
            }
            // Once one member is being finished, the tasks under way are all of that kind.
            if (group.busy == 0 || group.finished > 0) && group.finished < group.members.len() {
                let submission = group.members.start + group.finished;
                group.finished += 1;
                return Some((name, Work::Finish { submission, stopped_at: stopped_at[submission] }));
            }
        }
        let submission = state.next_unbuilt;
        (submission < self.size.submissions).then(|| {
            state.next_unbuilt += 1;
            (submission, Work::Build { submission })
        })
    }

    fn complete(&self, task: Task, done: Done) {
        let elapsed = task.began.elapsed();
        let state = &mut *lock(&self.state);
        state.busy -= 1;
        state.time_spent += elapsed;
        if matches!(task.work, Work::Load { is_warm: false, .. })
            || matches!(&task.work, Work::Run { batch, .. } if !batch.is_warm)
        {
            state.time_cold += elapsed;
        }
        self.changed.notify_all();
        let Some(group) = state.groups.get_mut(&task.group) else {
            if let Done::Built(built) = done {
                let group = Group::new(task.group..task.group + 1, Some(built), &self.size.positions);
                state.groups.insert(task.group, group);
            }
            return;
        };
        group.busy -= 1;
        match (task.work, done) {
            (Work::Load { positions, .. }, Done::Loaded(batch)) => {
                let until = batch.first + batch.tests.len() as u64;
                if until < positions.end {
                    group.unloaded.insert(until, positions.end);
                }
                let batch = Arc::new(batch);
                group.runs.extend(group.members.clone().map(|member| ((batch.first, member), batch.clone())));
            }
            (Work::Run { submission, batch, positions, is_warm }, Done::Ran { until, stopped_at }) => {
                let earliest = &mut state.stopped_at[submission];
                *earliest = stopped_at.into_iter().chain(*earliest).min();
                if is_warm {
                    let pace = batch.pace + elapsed.div_f64((until - positions.start) as f64);
                    let fitting = BATCH_TIME.div_duration_f64(pace) as u64;
                    state.batch_size = fitting.clamp(1, LARGEST_BATCH.min(state.batch_size * 2));
                }
                if until < positions.end {
                    group.runs.insert((until, submission), Arc::new(batch.part(until..positions.end)));
                }
            }
            _ if group.busy == 0 && group.finished == group.members.len() => drop(state.groups.remove(&task.group)),
            _ => {}
        }
    }
}

impl Batch {
    pub fn at(&self, positions: Range<u64>) -> &[Loaded] {
        &self.tests[(positions.start - self.first) as usize..(positions.end - self.first) as usize]
    }

    fn part(&self, positions: Range<u64>) -> Self {
        Self { first: positions.start, tests: self.at(positions).to_vec(), ..*self }
    }
}

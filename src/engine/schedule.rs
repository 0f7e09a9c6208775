//! Which task comes next. Runs come before loads and loads before builds, which keeps few of each open.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::group::{MemberState, Quota, RunGroup};
use super::stretch::TestStretch;
use super::{Job, JobSize};
use crate::judge::{Loaded, Prepared};
use crate::util::parallel::{OnPanic, lock};

const BATCH_TIME: Duration = Duration::from_millis(10);
const LARGEST_BATCH: u64 = 512;
/// One part in this many of a warm job's time goes to cold runs.
const COLD_SHARE: u32 = 40;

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
    PassOver { submission: usize, positions: Range<u64> },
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
    groups: BTreeMap<usize, RunGroup>,
    next_unbuilt: usize,
    members: Vec<MemberState>,
    busy: usize,
    is_abandoned: bool,
    time_spent: Duration,
    time_cold: Duration,
}

pub struct Schedule<'a> {
    job: &'a dyn Job,
    size: JobSize,
    threads: usize,
    began: Instant,
    state: Mutex<Queues>,
    changed: Condvar,
}

impl<'a> Schedule<'a> {
    pub fn new(job: &'a dyn Job, size: JobSize, threads: usize, is_warm: bool, are_ready: bool) -> Self {
        let member = MemberState {
            stopped_at: None,
            is_warm,
            batch_size: 1,
            time_spent: Duration::ZERO,
            time_to_stop: Duration::ZERO,
            busy: 0,
        };
        let mut state = Queues {
            groups: BTreeMap::new(),
            next_unbuilt: 0,
            members: vec![member; size.submissions],
            busy: 0,
            is_abandoned: false,
            time_spent: Duration::ZERO,
            time_cold: Duration::ZERO,
        };
        if are_ready {
            let mut group = RunGroup::new(0..size.submissions, None, &size.positions);
            if is_warm {
                group.stretch = TestStretch::begin(group.members.clone().collect(), size.time);
            }
            state.groups.insert(0, group);
            state.next_unbuilt = size.submissions;
        }
        Self { job, size, threads, began: Instant::now(), state: state.into(), changed: Condvar::new() }
    }

    /// Does tasks until there are none left. After an error or a panic on any thread, no further one starts.
    pub fn work(&self, mut perform: impl FnMut(&Task) -> Result<Done>) -> Result<()> {
        let _wakes_the_others = OnPanic(|| self.abandon());
        let mut latest = None;
        while let Some(task) = self.next(latest) {
            if let Work::Run { submission, .. } = task.work {
                latest = Some(submission);
            }
            let done = perform(&task).inspect_err(|_| self.abandon())?;
            self.complete(task, done);
        }
        Ok(())
    }

    /// Waits while the tasks under way may leave more. `latest` is the submission that this thread ran last.
    fn next(&self, latest: Option<usize>) -> Option<Task> {
        let mut state = lock(&self.state);
        while !state.is_abandoned {
            if let Some((group, work)) = self.choose(&mut state, latest) {
                if let Work::Run { submission, .. } = work {
                    state.members[submission].busy += 1;
                }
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

    /// One submission, or all.
    pub fn go_cold(&self, submission: Option<usize>) {
        for (number, member) in lock(&self.state).members.iter_mut().enumerate() {
            member.is_warm &= submission.is_some_and(|submission| submission != number);
        }
    }

    fn quota(&self, members: &[MemberState]) -> Quota {
        let Some(time) = self.size.time else { return Quota { end: u64::MAX, time_each: Duration::MAX } };
        let running = members.iter().filter(|member| member.stopped_at.is_none()).count();
        // A few timeouts would otherwise use up the time of all the rest.
        let time = time.saturating_add(members.iter().map(|member| member.time_to_stop).sum());
        if self.began.elapsed() >= time {
            // A late job still runs its first test.
            return Quota { end: self.size.positions.start + 1, time_each: Duration::MAX };
        }
        Quota { end: u64::MAX, time_each: time.saturating_mul(self.threads as u32) / running.max(1) as u32 }
    }

    fn choose(&self, state: &mut Queues, latest: Option<usize>) -> Option<(usize, Work)> {
        let Queues { groups, members, time_spent, time_cold, .. } = state;
        let (quota, may_load_warm) = (self.quota(members), *time_cold * COLD_SHARE > *time_spent);
        let is_active = |number: usize| members[number].is_active(quota);
        for (&name, group) in groups.iter_mut() {
            while let Some(run) = group.runs.pop_first() {
                if let Some(work) = self.start_run(group, run, members, quota) {
                    return Some((name, work));
                }
            }
            let is_complete = group.stretch.is_complete(is_active);
            if !is_complete && let Some(work) = self.start_load(group, members, quota, may_load_warm) {
                return Some((name, work));
            }
            while let Some(run) = group.pop_later_run(members, latest) {
                if let Some(work) = self.start_run(group, run, members, quota) {
                    return Some((name, work));
                }
            }
            if is_complete {
                let mut running: Vec<_> =
                    group.members.clone().filter(|&number| members[number].stopped_at.is_none()).collect();
                running.sort_by_key(|&number| !is_active(number));
                group.stretch = TestStretch::begin(running, self.size.time);
                if let Some(work) = self.start_load(group, members, quota, may_load_warm) {
                    return Some((name, work));
                }
            }
            // Once one member is being finished, the tasks under way are all of that kind.
            if (group.busy == 0 || group.finished > 0) && group.finished < group.members.len() {
                let submission = group.members.start + group.finished;
                group.finished += 1;
                return Some((name, Work::Finish { submission, stopped_at: members[submission].stopped_at }));
            }
        }
        let submission = state.next_unbuilt;
        (submission < self.size.submissions).then(|| {
            state.next_unbuilt += 1;
            (submission, Work::Build { submission })
        })
    }

    /// The first part of what a submission wants of a batch. The rest goes back into the queue.
    fn start_run(
        &self,
        group: &mut RunGroup,
        ((first, submission), batch): ((u64, usize), Arc<Batch>),
        members: &[MemberState],
        quota: Quota,
    ) -> Option<Work> {
        let member = &members[submission];
        let end = (batch.first + batch.tests.len() as u64).min(member.end(quota));
        let first = (first..end).find(|&position| self.job.wants(submission, position))?;
        if member.stopped_at.is_none() && !member.is_active(quota) {
            return Some(Work::PassOver { submission, positions: first..end });
        }
        let is_warm = member.is_warm && batch.is_warm;
        let most = if is_warm { end.min(first + member.batch_size) } else { first + 1 };
        let until = (first + 1..most).find(|&position| !self.job.wants(submission, position)).unwrap_or(most);
        if until < end {
            group.add_run(submission, until, batch.clone());
        }
        Some(Work::Run { submission, batch, positions: first..until, is_warm })
    }

    fn start_load(
        &self,
        group: &mut RunGroup,
        members: &[MemberState],
        quota: Quota,
        may_be_warm: bool,
    ) -> Option<Work> {
        let own = &members[group.members.clone()];
        while let Some((first, end)) = group.unloaded.pop_first() {
            let ends = own.iter().map(|member| member.end(quota));
            let end = end.min(ends.max().filter(|_| !self.size.loads_all).unwrap_or(end));
            let is_wanted = |&position: &u64| {
                self.size.loads_all || group.members.clone().any(|member| self.job.wants(member, position))
            };
            let Some(first) = (first..end).find(is_wanted) else { continue };
            let is_warm = may_be_warm && own.iter().any(|member| member.is_warm && first < member.end(quota));
            // The quickest decides, since a run takes of a batch only what suits its submission.
            let leaders = group.stretch.leaders.iter().map(|&number| &members[number]);
            let size = leaders.filter(|leader| leader.is_active(quota)).map(|leader| leader.batch_size).max();
            let until = if is_warm { end.min(first + size.unwrap_or(1)) } else { first + 1 };
            if until < end {
                group.unloaded.insert(until, end);
            }
            return Some(Work::Load { positions: first..until, is_warm });
        }
        None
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
                let group = RunGroup::new(task.group..task.group + 1, Some(built), &self.size.positions);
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
                group.stretch.add(&batch.tests);
                let batch = Arc::new(batch);
                for member in group.members.clone() {
                    if state.members[member].stopped_at.is_none_or(|last| batch.first < last) {
                        group.add_run(member, batch.first, batch.clone());
                    }
                }
            }
            (Work::Run { submission, batch, positions, is_warm }, Done::Ran { until, stopped_at }) => {
                let member = &mut state.members[submission];
                member.stopped_at = stopped_at.into_iter().chain(member.stopped_at).min();
                member.busy -= 1;
                member.time_spent += elapsed;
                if member.stopped_at.is_some() {
                    member.time_to_stop = member.time_to_stop.max(elapsed);
                }
                if is_warm {
                    let pace = batch.pace + elapsed.div_f64((until - positions.start) as f64);
                    let fitting = BATCH_TIME.div_duration_f64(pace) as u64;
                    member.batch_size = fitting.clamp(1, LARGEST_BATCH.min(member.batch_size * 2));
                }
                if until < positions.end {
                    group.add_run(submission, until, Arc::new(batch.part(until..positions.end)));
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

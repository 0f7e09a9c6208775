//! The submissions of a job, and the runs that each still has to make.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::schedule::Batch;
use super::stretch::TestStretch;
use crate::judge::Prepared;

/// Submissions that share their loaded tests, named by the number of the first.
pub struct RunGroup {
    pub members: Range<usize>,
    /// Of a submission that the engine built.
    pub built: Option<Arc<Prepared>>,
    /// By their starts.
    pub unloaded: BTreeMap<u64, u64>,
    pub stretch: TestStretch,
    /// Of the stretch's leaders: by position, then submission.
    pub runs: BTreeMap<(u64, usize), Arc<Batch>>,
    /// Of the others: by submission, then position.
    later_runs: BTreeMap<usize, BTreeMap<u64, Arc<Batch>>>,
    pub busy: usize,
    /// Those that have had their `Finish`.
    pub finished: usize,
}

/// How one submission is getting on.
#[derive(Clone)]
pub struct MemberState {
    pub stopped_at: Option<u64>,
    pub is_warm: bool,
    pub batch_size: u64,
    pub time_spent: Duration,
    /// Its longest task from the one that stopped it on, such as confirming a timeout.
    pub time_to_stop: Duration,
    /// The threads that are running it.
    pub busy: usize,
}

/// What the clock allows just now.
#[derive(Clone, Copy)]
pub struct Quota {
    /// Only the tests before this are still run, and all that come before a stop.
    pub end: u64,
    /// A submission that has used more passes over its tests, so that a slow one holds up no other.
    pub time_each: Duration,
}

impl RunGroup {
    pub fn new(members: Range<usize>, built: Option<Arc<Prepared>>, positions: &Range<u64>) -> Self {
        Self {
            stretch: TestStretch::endless(members.clone().collect()),
            members,
            built,
            unloaded: [(positions.start, positions.end)].into(),
            runs: BTreeMap::new(),
            later_runs: BTreeMap::new(),
            busy: 0,
            finished: 0,
        }
    }

    pub fn add_run(&mut self, submission: usize, first: u64, batch: Arc<Batch>) {
        if self.stretch.leaders.contains(&submission) {
            self.runs.insert((first, submission), batch);
        } else {
            self.later_runs.entry(submission).or_default().insert(first, batch);
        }
    }

    /// A thread stays with the submission whose host it has, and else takes one that no other has.
    pub fn pop_later_run(
        &mut self,
        members: &[MemberState],
        latest: Option<usize>,
    ) -> Option<((u64, usize), Arc<Batch>)> {
        let submission = latest
            .filter(|latest| self.later_runs.contains_key(latest))
            .or_else(|| self.later_runs.keys().copied().min_by_key(|&number| members[number].busy))?;
        let runs = self.later_runs.get_mut(&submission)?;
        let (first, batch) = runs.pop_first()?;
        if runs.is_empty() {
            self.later_runs.remove(&submission);
        }
        Some(((first, submission), batch))
    }
}

impl MemberState {
    pub fn is_active(&self, quota: Quota) -> bool {
        self.stopped_at.is_none() && self.time_spent <= quota.time_each
    }

    pub fn end(&self, quota: Quota) -> u64 {
        self.stopped_at.unwrap_or(quota.end)
    }
}

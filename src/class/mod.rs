//! Grades a roster of submissions, or one shard of it, and keeps what is finished.

mod journal;
mod roster;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};

use anyhow::Result;

pub use journal::Journal;
pub use roster::{Census, Roster};

use crate::judge::diagnosis::Effort;
use crate::judge::suite::{Entrant, Event, Suite};
use crate::judge::{Jury, Verdict};
use crate::language::Key;
use crate::parallel::lock;
use crate::report::{Progress, SubmissionReport, ValidationReport};
use crate::run::interrupt;

pub struct Grading<'a> {
    pub jury: &'a Jury<'a>,
    pub roster: &'a Roster,
    pub journal: Option<Journal<'a>>,
    pub resume: bool,
    pub fail_fast: bool,
    pub effort: Effort,
    pub jobs: usize,
}

/// One submission's part in this shard.
struct Seat {
    entrant: Entrant,
    /// Names it in the journal, and changes with its content and its share of the cases.
    stamp: String,
    result: Option<SubmissionReport>,
}

fn stamp_of(name: &str, digest: &str, cases: &[usize]) -> String {
    Key::new(name).with(digest).with(format!("{cases:?}")).name()
}

impl Grading<'_> {
    /// Fills in the report of a run in which nothing has happened yet.
    pub fn run(&self, report: &mut ValidationReport) -> Result<()> {
        let seat = |(position, cases): (usize, Vec<usize>)| {
            let member = &self.roster.members[position];
            let stamp = stamp_of(&member.name, &member.digest, &cases);
            let entrant = Entrant { name: member.name.clone(), source: member.source.clone(), cases };
            Seat { entrant, stamp, result: None }
        };
        let mut seats: Vec<_> = report.shard.deal(report.submission_count, report.case_names.len()).map(seat).collect();
        if let Some(journal) = self.journal.as_ref().filter(|_| self.resume) {
            self.recall(journal, &mut seats);
        }
        report.kept = seats.iter().filter(|seat| seat.result.is_some()).count();
        let unsaved = self.judge(seats.iter_mut().filter(|seat| seat.result.is_none()).collect())?;
        let unsaved = unsaved.or_else(|| self.journal.as_ref()?.compact().err());
        report.notes.extend(unsaved.map(|error| format!("progress could not be saved for --resume: {error:#}")));
        report.interrupted = interrupt::raised();
        for seat in seats {
            match seat.result {
                Some(result) => report.submissions.push(result),
                None => report.pending.push(seat.entrant.name),
            }
        }
        Ok(())
    }

    fn recall(&self, journal: &Journal, seats: &mut [Seat]) {
        let mut wanted: HashMap<_, _> = seats.iter_mut().map(|seat| (&seat.stamp, &mut seat.result)).collect();
        for (stamp, mut result) in journal.entries() {
            if let Some(slot) = wanted.get_mut(&stamp) {
                result.trim_evidence(self.roster.members.len());
                **slot = Some(result);
            }
        }
    }

    /// Returns what kept the journal from being written, if anything did.
    fn judge(&self, seats: Vec<&mut Seat>) -> Result<Option<anyhow::Error>> {
        let entrants: Vec<_> = seats.iter().map(|seat| seat.entrant.clone()).collect();
        let is_alone = self.roster.members.len() == 1;
        let progress = Progress::counting("cases", entrants.iter().map(|entrant| entrant.cases.len() as u64).sum());
        let (seats, failures, unsaved) = (Mutex::new(seats), AtomicU64::new(0), OnceLock::new());
        let settle = |position: usize, mut result: SubmissionReport| {
            let seat = &mut lock(&seats)[position];
            result.case_count = seat.entrant.cases.len();
            result.trim_evidence(self.roster.members.len());
            progress.advance((result.case_count - result.cases.len()) as u64);
            // The file may have changed since the roster read it.
            let stamp = stamp_of(&result.name, &result.digest, &seat.entrant.cases);
            // What caused a JE, such as a missing compiler, may be mended by the next run.
            let journal = self.journal.as_ref().filter(|_| result.verdict != Verdict::JE);
            if let Some(Err(error)) = journal.map(|journal| journal.add(&stamp, &result)) {
                unsaved.get_or_init(|| error);
            }
            seat.result = Some(result);
        };
        let suite = Suite {
            jury: self.jury,
            cases: &self.jury.problem.cases,
            entrants: &entrants,
            jobs: self.jobs,
            fail_fast: self.fail_fast,
            diagnosis: Some(self.effort),
        };
        interrupt::tolerated(suite.run(&|event| {
            match event {
                Event::Judged(case) => {
                    progress.advance(1);
                    if case.verdict != Verdict::AC {
                        progress.remark(&format!("{} failed", failures.fetch_add(1, Ordering::Relaxed) + 1));
                    }
                    if progress.is_complete() && failures.load(Ordering::Relaxed) > 0 {
                        progress.remark("diagnosing");
                    }
                }
                Event::CutShort(..) if !is_alone => {}
                Event::Finished(position, result) | Event::CutShort(position, result) => settle(position, result),
                Event::Unusable(_, error) if is_alone => return Err(error),
                // It has changed since the roster was taken.
                Event::Unusable(position, error) => {
                    settle(position, SubmissionReport::unbuilt(&entrants[position].name, &error));
                }
            }
            Ok(())
        }))?;
        Ok(unsaved.into_inner())
    }
}

//! Tests × submissions on all cores. This is the only code that decides what runs next.
//!
//! Each submission is judged on every test that it wants, up to the one that stops it, however many
//! threads there are. It may have been judged on a few later ones too, which a job leaves out. Only
//! where several share a budget of time may a slow one pass over some.

mod group;
mod kept;
mod records;
mod run;
mod schedule;
mod stretch;
#[cfg(test)]
mod tests;
mod worker;

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;

pub use kept::KeptTests;
pub use records::{Record, Records};

use crate::judge::{Judge, JudgeError, Judgement, Loaded, Prepared, ProblemPrograms, Test};
use crate::language::{BuildError, Source};
use crate::model::{Note, Verdict};
use crate::util::parallel;
use worker::Shared;

/// What a command tells the engine. Tests are known by their position, and submissions by their number.
pub trait Job: Sync {
    /// The tests at a non-empty prefix of `positions`. Each is asked for once.
    fn load(&self, judge: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>>;

    /// Asked before each run.
    fn submission(&self, number: usize) -> Submission<'_> {
        unreachable!("a job without submissions has no number {number}")
    }

    fn wants(&self, _submission: usize, _position: u64) -> bool {
        true
    }

    /// Asked after a run on a test that lacks an answer, in case that has waited for the run.
    fn answer_late(&self, _trial: &JudgedTest) -> Result<Option<Loaded>> {
        Ok(None)
    }

    /// What users call the test at this position.
    fn number_of(&self, position: u64) -> u64 {
        position + 1
    }

    /// The stop rule: whether a submission's later tests are of no interest after this verdict.
    fn stops(&self, _submission: usize, verdict: Verdict) -> bool {
        verdict != Verdict::AC
    }

    /// Called on the thread that did the work, in no fixed order. An error ends the job.
    fn observe(&self, event: Event) -> Result<()>;
}

/// All the submissions of a job are of one kind.
#[derive(Clone, Copy)]
pub enum Submission<'a> {
    /// These run side by side, test by test, so that each test is soon dropped.
    Ready(&'a Prepared),
    /// These are built and finished one after another, so that few builds are open. They run cold.
    Unbuilt(&'a Source),
}

pub enum Event<'e> {
    Built {
        submission: usize,
        program: &'e Prepared,
    },
    NotBuilt {
        submission: usize,
        error: BuildError,
    },
    /// Before any submission runs on it.
    Loaded {
        position: u64,
        test: &'e Loaded,
    },
    /// Either passes, with the skipped tests among `positions` left out, or one failure of a cold run.
    Judged {
        submission: usize,
        program: &'e Prepared,
        positions: Range<u64>,
        trials: &'e [JudgedTest],
    },
    /// It has used its share of the job's time, so it does not run on these.
    PassedOver {
        submission: usize,
        positions: Range<u64>,
    },
    /// The test could not be made, or the machine failed.
    NotJudged {
        submission: usize,
        position: u64,
        error: &'e JudgeError,
    },
    /// A cold run of a test that has passed warm. It has the last word.
    Rechecked {
        submission: usize,
        trial: &'e JudgedTest,
    },
    /// `stopped_at` is the position of the last test that counts.
    Finished {
        submission: usize,
        program: &'e Prepared,
        stopped_at: Option<u64>,
    },
    /// On one submission, or on the tests of all.
    Note {
        submission: Option<usize>,
        note: Note,
    },
}

pub struct JudgedTest {
    pub position: u64,
    pub test: Test,
    pub judgement: Judgement,
}

pub struct Engine<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub jobs: usize,
    pub warm: bool,
}

/// The size of a job.
#[derive(Clone)]
pub struct JobSize {
    pub submissions: usize,
    pub positions: Range<u64>,
    /// Even the tests that no submission wants are loaded.
    pub loads_all: bool,
    /// After this long, only the tests before a stop are still run.
    pub time: Option<Duration>,
}

impl JobSize {
    pub fn new(submissions: usize, positions: Range<u64>) -> Self {
        Self { submissions, positions, loads_all: false, time: None }
    }
}

impl<'a> Engine<'a> {
    pub fn cold(programs: &'a ProblemPrograms<'a>, jobs: usize) -> Self {
        Self { programs, jobs, warm: false }
    }

    pub fn run(&self, job: &dyn Job, size: JobSize) -> Result<()> {
        let shared = Shared::new(self, job, size);
        parallel::on_threads(self.jobs, || shared.work()).into_iter().collect()
    }
}

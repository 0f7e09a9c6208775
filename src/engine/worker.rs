//! The threads of a job, which build, load and hand on their runs.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;

use super::kept::KeptTests;
use super::run::{CONFIRMATIONS, Run};
use super::schedule::{Batch, Done, Schedule, Task, Work};
use super::stretch::MOST_WARM_SUBMISSIONS;
use super::{Engine, Event, Job, JobSize, Records, Submission};
use crate::judge::{Judge, JudgeError, JudgeErrorKind, Loaded, ProblemPrograms, Test};
use crate::model::{Note, Verdict};
use crate::run::interrupt;

pub struct Shared<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub job: &'a dyn Job,
    schedule: Schedule<'a>,
    /// For submissions that run one after another.
    kept: Option<KeptTests<'a>>,
    /// Each submission's heaviest warm passes, where a limit that a warm start hid would show first.
    pub to_recheck: Vec<Mutex<Records>>,
}

struct Worker<'s, 'a> {
    shared: &'s Shared<'a>,
    warm: Judge<'a>,
    /// The submissions that `warm` may hold hosts for.
    hosted: Vec<usize>,
}

impl<'a> Shared<'a> {
    pub fn new(engine: &Engine<'a>, job: &'a dyn Job, size: JobSize) -> Self {
        let are_ready = size.submissions == 0 || matches!(job.submission(0), Submission::Ready(_));
        Self {
            programs: engine.programs,
            job,
            kept: (!are_ready && size.submissions > 1).then(|| KeptTests::new(&engine.programs.workspace.cache)),
            to_recheck: (0..size.submissions).map(|_| Mutex::default()).collect(),
            schedule: Schedule::new(job, size, engine.jobs, engine.warm, are_ready),
        }
    }

    pub fn work(&self) -> Result<()> {
        let mut worker = Worker { shared: self, warm: Judge::new(self.programs, true), hosted: Vec::new() };
        self.schedule.work(|task| worker.perform(task))
    }
}

impl<'a> Worker<'_, 'a> {
    fn perform(&mut self, task: &Task) -> Result<Done> {
        interrupt::check()?;
        let job = self.shared.job;
        let program_of = |submission| match (job.submission(submission), &task.built) {
            (_, Some(built)) => &**built,
            (Submission::Ready(program), None) => program,
            (Submission::Unbuilt(_), None) => unreachable!("a group starts with its build"),
        };
        match &task.work {
            &Work::Build { submission } => self.build(submission),
            Work::Load { positions, is_warm } => {
                let batch = self.load(positions.clone(), *is_warm)?;
                self.hand_on_notes(None).map(|()| Done::Loaded(batch))
            }
            &Work::Run { submission, ref batch, ref positions, is_warm } => {
                let run = Run { shared: self.shared, submission, program: program_of(submission) };
                match (&batch.at(positions.clone())[0], job.submission(submission)) {
                    (Err(error), _) if !(is_warm && error.is_skip()) => run.report_error(positions.start, error),
                    (_, Submission::Ready(program)) if is_warm => {
                        self.make_room_for(submission);
                        let done = Run { program, ..run }.warm(
                            &mut self.warm,
                            positions.start,
                            batch.at(positions.clone()),
                        )?;
                        self.hand_on_notes(Some(submission)).map(|()| done)
                    }
                    (Err(error), _) => run.report_error(positions.start, error),
                    (Ok(test), _) => run.cold(positions.start, test.clone(), batch.is_warm),
                }
            }
            &Work::PassOver { submission, ref positions } => {
                job.observe(Event::PassedOver { submission, positions: positions.clone() }).map(|()| Done::Nothing)
            }
            &Work::Finish { submission, stopped_at } => {
                Run { shared: self.shared, submission, program: program_of(submission) }.finish(stopped_at)
            }
        }
    }

    fn make_room_for(&mut self, submission: usize) {
        if self.hosted.contains(&submission) {
            return;
        }
        if self.hosted.len() == MOST_WARM_SUBMISSIONS {
            self.warm = Judge::new(self.shared.programs, true);
            self.hosted.clear();
        }
        self.hosted.push(submission);
    }

    fn hand_on_notes(&mut self, submission: Option<usize>) -> Result<()> {
        let mut notes = self.warm.runners.take_notes().into_iter();
        notes.try_for_each(|note| self.shared.job.observe(Event::Note { submission, note }))
    }

    fn build(&self, submission: usize) -> Result<Done> {
        let Shared { programs, job, .. } = *self.shared;
        let Submission::Unbuilt(source) = job.submission(submission) else { return Ok(Done::Nothing) };
        let built = programs.build_submission(source);
        interrupt::check()?;
        match built {
            Ok(program) => {
                job.observe(Event::Built { submission, program: &program }).map(|()| Done::Built(program.into()))
            }
            Err(error) => job.observe(Event::NotBuilt { submission, error }).map(|()| Done::Nothing),
        }
    }

    fn load(&mut self, positions: Range<u64>, is_warm: bool) -> Result<Batch> {
        let Shared { programs, job, ref kept, .. } = *self.shared;
        let (first, began) = (positions.start, Instant::now());
        let mut load = || {
            let mut tests = match is_warm {
                true => job.load(&mut self.warm, positions.clone())?,
                false => job.load(&mut Judge::cold(programs), positions.clone())?,
            };
            if let Some(at) =
                tests.iter().position(|test| test.as_ref().is_err_and(|error| !error.is_skip())).filter(|_| is_warm)
            {
                tests.truncate(at + 1);
                tests[at] = self.shared.reload_cold(first + at as u64, &tests[at])?;
            }
            (first..).zip(&tests).try_for_each(|(position, test)| job.observe(Event::Loaded { position, test }))?;
            anyhow::Ok(tests)
        };
        let tests = match kept {
            Some(kept) => vec![kept.get_or_load(first, || Ok(load()?.remove(0)))?],
            None => load()?,
        };
        Ok(Batch { first, pace: began.elapsed() / tests.len() as u32, tests, is_warm })
    }
}

impl Shared<'_> {
    /// After a generator or the reference has failed warm.
    fn reload_cold(&self, position: u64, failed: &Loaded) -> Result<Loaded> {
        let mut cold = Judge::cold(self.programs);
        let loaded = match failed {
            Err(JudgeError {
                input: Some(input), kind: JudgeErrorKind::Reference | JudgeErrorKind::TooHeavy, ..
            }) => cold.answer_one(Test::of(input.clone()))?,
            _ => self.job.load(&mut cold, position..position + 1)?.remove(0),
        };
        if loaded.is_ok() {
            self.distrust_warm_runs(None, position, Verdict::JE)?;
        }
        Ok(loaded)
    }

    /// Those of one submission, or of all programs.
    pub fn distrust_warm_runs(&self, submission: Option<usize>, position: u64, verdict: Verdict) -> Result<()> {
        self.schedule.go_cold(submission);
        let number = self.job.number_of(position);
        let note = Note::WarmFailureNotRepeated { number, verdict, cold_runs: CONFIRMATIONS };
        self.job.observe(Event::Note { submission, note })
    }
}

//! Two programs, each reading what the other writes.

mod idleness;
mod transcript;

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::PollFlags;

use super::pipe::Pipe;
use super::supervisor::{Activity, Report};
use super::{Blob, Call, Ending, Lease, Machine, Outcome, Program, interrupt};
use crate::model::Speaker;
use crate::util::parallel::lock;
use idleness::{Idleness, Look};
pub use transcript::{Line, Transcript};

const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// One look can fall between two threads that hand work over.
const LOOKS_TO_BE_SURE: u32 = 2;

#[derive(Clone, Copy)]
pub struct Conversation<'a> {
    pub machine: &'a Machine,
    pub solution: (&'a Program, &'a Call),
    pub interactor: (&'a Program, &'a Call),
    /// The solution is stopped if the interactor decides first, and in any other way.
    pub accepting_status: i32,
    /// How long the solution may keep the dialogue waiting, in all.
    pub patience: Duration,
}

pub struct Dialogue {
    pub solution: Outcome,
    pub interactor: Outcome,
    /// The interactor ended on what the solution wrote, without seeing the end of that.
    pub interactor_decided_first: bool,
}

impl Conversation<'_> {
    /// Holds it, and again alone if other runs may have cost it time or disk space.
    pub fn hold(&self) -> Result<Dialogue> {
        let attempt = || self.attempt(Pipe::new()?, Pipe::new()?);
        let shortages = self.machine.shortages();
        let (dialogue, overlapped) = self.machine.beside_others(attempt);
        let is_near_miss = dialogue.as_ref().is_ok_and(|Dialogue { solution, .. }| {
            matches!(solution.ending, Ending::Exited(_)) && solution.usage.cpu > self.solution.0.limits.time
        });
        let is_doubtful = is_near_miss || self.machine.shortages() > shortages;
        if overlapped && is_doubtful { self.machine.alone(attempt) } else { dialogue }
    }

    /// Holds it with every byte passed through this process, which is slower.
    pub fn record(&self) -> Result<(Dialogue, Transcript)> {
        let transcript = Mutex::default();
        let dialogue = std::thread::scope(|scope| {
            let tapped = |speaker| {
                let (before, after, transcript) = (Pipe::new()?, Pipe::new()?, &transcript);
                // A relay fails only when its reader has gone, and then the dialogue is over.
                scope.spawn(move || transcript::relay(speaker, before.reader, after.writer, transcript));
                io::Result::Ok(Pipe { reader: after.reader, writer: before.writer })
            };
            self.machine.beside_others(|| self.attempt(tapped(Speaker::Submission)?, tapped(Speaker::Interactor)?)).0
        })?;
        Ok((dialogue, std::mem::take(&mut lock(&transcript))))
    }

    fn attempt(&self, questions: Pipe, replies: Pipe) -> Result<Dialogue> {
        // Both sides take turns, so the interactor waits out the solution's time as well as its own.
        let wall = self.interactor.0.limits.wall_guard() + self.solution.0.limits.time * 2 + self.patience;
        let interactor = Side::start(self.machine, self.interactor, questions.reader, &replies.writer, wall)?;
        drop(replies.writer);
        let solution = Side::start(self.machine, self.solution, replies.reader, &questions.writer, wall * 2)?;
        let mut exchange =
            Exchange { terms: self, solution, interactor, held_open: Some(questions.writer.into()), was_idle: false };
        let interactor_decided_first = exchange.follow()?;

        let mut solution = exchange.solution.outcome(self.solution.0)?;
        if exchange.was_idle {
            solution.ending = Ending::Idle;
        }
        Ok(Dialogue { solution, interactor: exchange.interactor.outcome(self.interactor.0)?, interactor_decided_first })
    }
}

struct Side<'m> {
    lease: Lease<'m>,
    /// Held to the end, so that the other side never gets SIGPIPE.
    inbox: PipeReader,
    /// Whether the inbox has been read to its end, once this side is gone.
    is_drained: bool,
    report: Option<Report>,
}

impl<'m> Side<'m> {
    fn start(
        machine: &'m Machine,
        (program, call): (&Program, &Call),
        inbox: PipeReader,
        outbox: &PipeWriter,
        wall: Duration,
    ) -> Result<Self> {
        let mut lease = machine.lease()?;
        let mut request = lease.prepare(program, call)?;
        request.wall = wall;
        lease.start(request, &[inbox.as_fd(), outbox.as_fd()])?;
        Ok(Self { lease, inbox, is_drained: false, report: None })
    }

    /// Its end, or after that, more that the other side writes to it.
    fn awaited(&self) -> Option<(BorrowedFd<'_>, PollFlags)> {
        match self.report {
            None => Some(self.lease.ended()),
            Some(_) => (!self.is_drained).then(|| (self.inbox.as_fd(), PollFlags::IN)),
        }
    }

    /// Takes what `awaited` has announced, and gives the report if that is new.
    fn attend(&mut self) -> Result<Option<&Report>> {
        if self.report.is_none() {
            return Ok(Some(self.report.insert(self.lease.finish()?)));
        }
        self.is_drained = self.inbox.read(&mut [0; 1 << 16])? == 0;
        Ok(None)
    }

    fn stop(&self) -> Result<()> {
        if self.report.is_none() { self.lease.stop() } else { Ok(()) }
    }

    fn activity(&self) -> Activity {
        if self.report.is_none() { self.lease.activity() } else { Activity::default() }
    }

    fn unread(&self) -> io::Result<u64> {
        Ok(rustix::io::ioctl_fionread(&self.inbox)?)
    }

    fn outcome(mut self, program: &Program) -> Result<Outcome> {
        let report = self.report.take().context("a side of the dialogue has not ended")?;
        self.lease.outcome(program, report, Blob::default())
    }
}

struct Exchange<'a> {
    terms: &'a Conversation<'a>,
    solution: Side<'a>,
    interactor: Side<'a>,
    /// Keeps a failed solution's end from the interactor until that has dealt with all that the
    /// solution wrote. Which of them ends first is down to chance, and this is not.
    held_open: Option<OwnedFd>,
    was_idle: bool,
}

impl Exchange<'_> {
    /// Waits for both sides to end, and says whether the interactor decided first.
    fn follow(&mut self) -> Result<bool> {
        let (mut idleness, mut stalled_looks) = (Idleness::new(), 0);
        let mut next_look = Instant::now() + BETWEEN_LOOKS;
        let mut interactor_decided_first = false;
        while self.solution.report.is_none() || self.interactor.report.is_none() {
            match self.wait(next_look)? {
                Some(Speaker::Interactor) => {
                    if let Some(ending) = self.interactor.attend()?.map(|report| report.ending) {
                        interactor_decided_first = self.held_open.is_some() && !self.was_idle;
                        if interactor_decided_first && ending != Ending::Exited(self.terms.accepting_status) {
                            self.solution.stop()?;
                        }
                    }
                }
                Some(Speaker::Submission) => {
                    let limits = self.terms.solution.0.limits;
                    let ended_well = |report: &Report| report.ending == Ending::Exited(0) && !report.breaks(&limits);
                    if self.solution.attend()?.is_some_and(ended_well) {
                        self.held_open = None;
                    }
                }
                None => {}
            }
            if Instant::now() < next_look {
                continue;
            }
            let look = self.look()?;
            let is_overdue = idleness.after(&look) > self.terms.patience;
            let is_stalled = look.interactor.waits_for_pipe && !look.interactor.is_working && !look.solution.is_working;
            stalled_looks = if is_stalled && self.interactor.unread()? == 0 { stalled_looks + 1 } else { 0 };
            if is_overdue && self.solution.report.is_none() {
                self.was_idle = true;
                self.solution.stop()?;
                self.interactor.stop()?;
            } else if is_overdue || stalled_looks >= LOOKS_TO_BE_SURE {
                self.pass_on_the_end()?;
            }
            next_look = Instant::now() + BETWEEN_LOOKS;
        }
        Ok(interactor_decided_first)
    }

    /// The side that needs attention before `deadline`.
    fn wait(&self, deadline: Instant) -> Result<Option<Speaker>> {
        let mut sides = [(Speaker::Interactor, &self.interactor), (Speaker::Submission, &self.solution)];
        // An ending comes before a flood of writes to a side that has gone.
        sides.sort_by_key(|(_, side)| side.report.is_some());
        let (speakers, waits): (Vec<_>, Vec<_>) =
            sides.into_iter().filter_map(|(speaker, side)| Some((speaker, side.awaited()?))).unzip();
        let ready = interrupt::wait(&waits, Some(deadline.saturating_duration_since(Instant::now())))?;
        Ok(ready.map(|position| speakers[position]))
    }

    fn look(&self) -> Result<Look> {
        let capacity = rustix::pipe::fcntl_getpipe_size(&self.interactor.inbox)? as u64;
        Ok(Look {
            solution: self.solution.activity(),
            interactor: self.interactor.activity(),
            has_backlog: self.interactor.unread()? >= capacity / 2,
            has_unread_replies: self.solution.unread()? > 0,
        })
    }

    /// Lets the interactor see the end of its input, if the solution has ended or closed its output.
    fn pass_on_the_end(&mut self) -> Result<()> {
        if self.held_open.take().is_none() {
            return Ok(());
        }
        let inbox = self.interactor.inbox.as_fd();
        match &self.solution.report {
            // Nothing that the interactor could say would change the verdict.
            Some(report) if report.breaks(&self.terms.solution.0.limits) => self.interactor.stop()?,
            Some(_) => {}
            None if interrupt::wait(&[(inbox, PollFlags::HUP)], Some(Duration::ZERO))?.is_some() => {}
            None => {
                let reopened = File::options().write(true).open(format!("/proc/self/fd/{}", inbox.as_raw_fd()))?;
                self.held_open = Some(reopened.into());
            }
        }
        Ok(())
    }
}

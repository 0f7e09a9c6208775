//! One run whose output is passed on as it comes, and whose input may come while it runs.
//!
//! Every byte goes through this process, so the program holds none of the user's files or terminals.

mod relay;
mod terminal;

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::supervisor::RunRequest;
use super::{Blob, Call, Ending, Lease, Machine, Outcome, Program, interrupt};
use relay::{Feed, Outlet};

const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// Takes the wall guard from the supervisor, which cannot tell who keeps a program waiting.
const NO_WALL_GUARD: Duration = Duration::from_secs(365 * 24 * 3600);

pub struct LiveRun<'a> {
    pub machine: &'a Machine,
    pub program: &'a Program,
    pub call: &'a Call,
    /// Takes the place of the call's stdin.
    pub stream: Option<Box<dyn Read + Send>>,
    pub stdout: Box<dyn Write + Send>,
    pub stderr: Box<dyn Write + Send>,
    /// The stream and stdout go through a terminal of the program's own, for which C's library
    /// shows each prompt and line at once.
    pub has_terminal: bool,
}

pub struct LiveOutcome {
    /// Its output is only that of an output file.
    pub outcome: Outcome,
    /// What the stream gave, unless that was too much to keep.
    pub streamed: Option<Blob>,
}

impl LiveRun<'_> {
    pub fn run(self) -> Result<LiveOutcome> {
        let Self { machine, program, call, .. } = self;
        let (mut stdin, mut stdout) = (Channel::pipe()?, Channel::pipe()?);
        let stderr = Channel::pipe()?;
        if self.has_terminal {
            (stdin, stdout) = terminal::open().context("cannot open a terminal for the program")?;
        }
        let feed = self.stream.map(|stream| Feed::start(stream, stdin.writer, self.has_terminal));
        let input = if feed.is_some() { stdin.reader } else { call.stdin.to_memory_file()? };

        let mut lease = machine.lease()?;
        let request = RunRequest { wall: NO_WALL_GUARD, captures_stderr: false, ..lease.prepare(program, call)? };
        lease.start(request, &[input.as_fd(), stdout.writer.as_fd(), stderr.writer.as_fd()])?;
        drop((input, stdout.writer, stderr.writer));
        let stdout = Outlet::start(stdout.reader, self.stdout, program.limits.output);
        let stderr = Outlet::start(stderr.reader, self.stderr, u64::MAX);

        let waits_for_user = || feed.as_ref().is_some_and(Feed::is_open) || stdout.is_held() || stderr.is_held();
        let was_idle = follow(&lease, program.limits.wall_guard(), waits_for_user, || stdout.has_overflowed())?;
        let mut report = lease.finish()?;
        let has_overflowed = stdout.finish().context("cannot write to stdout")?.has_overflowed;
        report.stderr = stderr.finish().context("cannot write to stderr")?.ends.into_bytes();
        if has_overflowed {
            report.ending = Ending::OutOfOutput;
        } else if was_idle {
            report.ending = Ending::Idle;
        }
        let outcome = lease.outcome(program, report, Blob::default())?;
        Ok(LiveOutcome { outcome, streamed: feed.and_then(|feed| feed.recorded()) })
    }
}

/// Until the run has ended or is told to. Says whether it was idle for longer than `patience`.
fn follow(
    lease: &Lease,
    patience: Duration,
    waits_for_user: impl Fn() -> bool,
    has_overflowed: impl Fn() -> bool,
) -> Result<bool> {
    let (mut idle, mut last_look) = (Duration::ZERO, Instant::now());
    while interrupt::wait(&[lease.ended()], Some(BETWEEN_LOOKS))?.is_none() {
        // After Ctrl-Z, the time until this process goes on is nobody's fault.
        let since = std::mem::replace(&mut last_look, Instant::now()).elapsed().min(BETWEEN_LOOKS * 10);
        let activity = lease.activity();
        let is_excused = activity.is_working || (activity.waits_for_pipe && waits_for_user());
        if !is_excused {
            idle += since;
        }
        if idle > patience || has_overflowed() {
            lease.stop()?;
            break;
        }
    }
    Ok(idle > patience)
}

/// A pipe, or one direction of a terminal.
struct Channel {
    reader: File,
    writer: File,
}

impl Channel {
    fn pipe() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader: OwnedFd::from(reader).into(), writer: OwnedFd::from(writer).into() })
    }
}

/// An interrupt leaves the thread behind, since it may be stuck on one of the user's files.
fn join_unless_interrupted<T>(thread: JoinHandle<T>) -> Result<T> {
    while !thread.is_finished() {
        interrupt::wait(&[], Some(Duration::from_millis(1)))?;
    }
    thread.join().map_err(|_| anyhow!("a thread has panicked"))
}

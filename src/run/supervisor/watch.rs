//! One run from start to end: enforces its limits, and leaves none of it alive.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, PidfdFlags, Resource};

use super::capture::{Capture, Ends};
use super::gate::Gate;
use super::processes::{self, Process};
use super::{Link, Report, RunRequest, Supervisor, space, spawn};
use crate::model::units::show_size;
use crate::run::{Ending, Usage};

const TICK: Duration = Duration::from_millis(10);
/// Reading how long each thread has waited for a CPU is too dear for every tick.
const BETWEEN_STARVATION_LOOKS: Duration = Duration::from_millis(40);
/// However busy the machine, a run ends after this many wall guards.
const MOST_GUARDS: u32 = 10;
const STACK_OVERFLOW: [&str; 2] = ["has overflowed its stack", "RecursionError: Stack overflow"];

struct Watch<'a> {
    supervisor: &'a Supervisor,
    request: &'a RunRequest,
    leader: Pid,
    began: Instant,
    gate: Gate<'a>,
    stdout: Option<Capture<File>>,
    stderr: Capture<Ends>,
    seen: Seen,
}

/// What the watch has learnt of the run so far.
#[derive(Default)]
struct Seen {
    /// The leader's ending, once it has been waited for.
    ending: Option<Ending>,
    /// Of the processes waited for so far.
    cpu: Duration,
    peak: u64,
    last_family_memory: u64,
    /// The wall time at the last look, and how much of it the run was seen active for.
    last_look: Duration,
    active: Duration,
    starved: Duration,
    last_starvation_look: Duration,
    disk_was_full: bool,
}

pub(super) fn run(
    supervisor: &Supervisor,
    request: &RunRequest,
    mut stdio: Vec<OwnedFd>,
    ruleset: Option<BorrowedFd>,
    link: &Link,
) -> Result<Report> {
    let mut stdout = None;
    if request.captures_stdout {
        let (capture, writer) = Capture::new(stdio.remove(1).into())?;
        stdio.insert(1, writer.into());
        stdout = Some(capture);
    }
    let (stderr, writer) = Capture::new(Ends::default())?;
    if request.captures_stderr {
        stdio.insert(2, writer.into());
    }
    let began = Instant::now();
    let leader = spawn::spawn(supervisor, request, &stdio.iter().map(AsFd::as_fd).collect::<Vec<_>>(), ruleset)?;
    drop(stdio);

    let gate = Gate::new(supervisor, leader, request.memory);
    let mut watch = Watch { supervisor, request, leader, began, gate, stdout, stderr, seen: Seen::default() };
    let stopped = watch.until_end(link);
    let wall = began.elapsed();
    watch.kill_all();
    watch.report(stopped?, wall)
}

impl Watch<'_> {
    /// Returns why the run must be stopped, or `None` when it ended or was called off.
    fn until_end(&mut self, link: &Link) -> io::Result<Option<Ending>> {
        let exit = rustix::process::pidfd_open(self.leader, PidfdFlags::empty())?;
        let listener = self.supervisor.listener.as_ref().map(AsFd::as_fd);
        let mut next_tick = self.began + TICK;
        loop {
            let now = Instant::now();
            let (stdout, stdout_wakes) = self.stdout.as_ref().map_or((None, None), |stdout| stdout.interest(now));
            let (stderr, stderr_wakes) = self.stderr.interest(now);
            let wake = [stdout_wakes, stderr_wakes].into_iter().flatten().fold(next_tick, Instant::min);
            let waits = [Some(exit.as_fd()), Some(link.as_fd()), listener, stdout, stderr];
            let [exited, called_off, asked, printed, complained] = ready(waits, wake.saturating_duration_since(now))?;
            if exited || called_off {
                return Ok(None);
            }
            if let Some(listener) = listener.filter(|_| asked) {
                self.gate.answer_one(listener);
            }
            if let Some(stdout) = self.stdout.as_mut().filter(|_| printed) {
                stdout.drain()?;
                if stdout.total > self.request.output {
                    return Ok(Some(Ending::OutOfOutput));
                }
            }
            if complained {
                self.stderr.drain()?;
            }
            if Instant::now() >= next_tick {
                if let Some(ending) = self.overrun() {
                    return Ok(Some(ending));
                }
                next_tick = Instant::now() + TICK;
            }
        }
    }

    fn overrun(&mut self) -> Option<Ending> {
        let (request, supervisor) = (self.request, self.supervisor);
        // A backstop behind the gate, which stops at half of this.
        let most_tasks = supervisor.confinement.map_or(usize::MAX, |_| 2 * supervisor.most_tasks);
        let family = if self.gate.has_forked || supervisor.listener.is_none() {
            self.reap_orphans();
            processes::descendants(most_tasks)
        } else {
            Vec::from_iter(Process::read(self.leader.as_raw_pid()))
        };
        self.sample_memory(&family);
        let cpu = self.seen.cpu + family.iter().map(|process| process.cpu).sum();
        let hidden = supervisor.folder.bytes_hidden_by(&family);
        let tasks: usize = family.iter().map(|process| process.threads).sum();
        let wall = self.began.elapsed();
        let since = wall - std::mem::replace(&mut self.seen.last_look, wall);
        if std::mem::take(&mut self.gate.was_asked) || family.iter().any(|process| process.is_active) {
            self.seen.active += since;
        }
        if cpu > request.cpu || wall > request.wall || wall >= self.seen.last_starvation_look + BETWEEN_STARVATION_LOOKS
        {
            self.seen.last_starvation_look = wall;
            // The kernel's figure misses the waits of processes that have ended, and waits for the supervisor.
            let waits = family.iter().map(Process::starved).chain([self.seen.active.saturating_sub(cpu)]);
            self.seen.starved = waits.fold(self.seen.starved, Duration::max);
        }
        self.seen.disk_was_full = self.seen.disk_was_full || space::is_full();
        if self.seen.peak > request.memory {
            Some(Ending::OutOfMemory)
        } else if cpu > request.cpu {
            Some(Ending::OutOfTime)
        } else if supervisor.folder.bytes_used().saturating_add(hidden) > request.disk {
            Some(Ending::OutOfDisk)
        } else if tasks > most_tasks {
            Some(Ending::Signaled(libc::SIGKILL))
        } else {
            (wall > (request.wall + self.seen.starved).min(request.wall * MOST_GUARDS)).then_some(Ending::Idle)
        }
    }

    fn sample_memory(&mut self, family: &[Process]) {
        let resident = family.iter().map(|process| process.resident);
        self.seen.peak = self.seen.peak.max(resident.clone().max().unwrap_or(0));
        let share = |(at, process): (usize, &Process)| {
            let is_counted = family[..at].iter().any(|earlier| process.shares_memory_with(earlier));
            if is_counted { 0 } else { process.proportional_share() }
        };
        let together =
            if resident.sum::<u64>() > self.seen.peak { family.iter().enumerate().map(share).sum() } else { 0 };
        // The processes are not read at one instant, so one look may count a page twice.
        self.seen.peak = self.seen.peak.max(together.min(self.seen.last_family_memory));
        self.seen.last_family_memory = together;
    }

    fn reap_orphans(&mut self) {
        for orphan in processes::adopted() {
            if orphan != self.leader.as_raw_pid() {
                self.reap(orphan, libc::WNOHANG);
            }
        }
    }

    /// As `wait4`: a process id, 0 if none has ended yet, or -1 if none is left.
    fn reap(&mut self, which: i32, flags: i32) -> i32 {
        let mut status = 0;
        // SAFETY: all zeroes is a valid rusage, and both pointers are to live locals.
        let (reaped, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(which, &mut status, flags | libc::__WALL, &mut usage), usage)
        };
        if reaped > 0 {
            let span = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            self.seen.cpu += span(usage.ru_utime) + span(usage.ru_stime);
            self.seen.peak = self.seen.peak.max(usage.ru_maxrss as u64 * 1024);
        }
        if reaped == self.leader.as_raw_pid() {
            self.seen.ending = Some(match libc::WIFEXITED(status) {
                true => Ending::Exited(libc::WEXITSTATUS(status)),
                false => Ending::Signaled(libc::WTERMSIG(status)),
            });
        }
        reaped
    }

    fn kill_all(&mut self) {
        let (pass, leader) = (self.supervisor.pass, self.leader.as_raw_pid());
        // SAFETY: kill takes no pointers. Each id is of a child that has not been waited for.
        let kill =
            |target: i32| drop(unsafe { pass.call(libc::SYS_kill, [target as usize, libc::SIGKILL as usize, 0]) });
        kill(-leader);
        kill(leader);
        self.reap(leader, 0);
        // Only an unconfined program can leave its group; its orphans come to the supervisor.
        loop {
            match self.reap(-1, libc::WNOHANG) {
                -1 => return,
                0 => {
                    processes::adopted().into_iter().for_each(kill);
                    std::thread::sleep(Duration::from_micros(100));
                }
                _ => {}
            }
        }
    }

    fn report(mut self, stopped: Option<Ending>, wall: Duration) -> Result<Report> {
        self.stderr.drain()?;
        if let Some(stdout) = &mut self.stdout {
            stdout.drain()?;
        }
        let written = self.supervisor.folder.bytes_used();
        let ending = match stopped.or(self.seen.ending).expect("the leader has been waited for") {
            _ if self.stdout.is_some_and(|stdout| stdout.total > self.request.output) => Ending::OutOfOutput,
            _ if written >= self.request.disk => Ending::OutOfDisk,
            Ending::Signaled(libc::SIGXFSZ) => Ending::OutOfDisk,
            ending => ending,
        };
        let stack = spawn::within_ours(Resource::Stack, self.request.stack);
        let stderr = self.stderr.sink.into_bytes();
        // Rust and Python notice the end of the stack themselves.
        let may_have_overflowed = ending == Ending::Signaled(libc::SIGSEGV)
            || (ending != Ending::Exited(0) && STACK_OVERFLOW.iter().any(|words| stderr.contains_str(words)));
        ensure!(
            !may_have_overflowed || stack == self.request.stack || self.seen.peak < stack,
            "a program crashed, perhaps because `ulimit -s` holds its stack to {}; use a shell without that limit",
            show_size(stack)
        );
        Ok(Report {
            ending,
            usage: Usage { cpu: self.seen.cpu, wall, starved: self.seen.starved, memory: self.seen.peak },
            disk_was_full: self.seen.disk_was_full || space::is_full(),
            was_refused_space: space::was_refused(ending, &stderr, self.request.disk),
            stderr,
            has_files: written > 0,
        })
    }
}

fn ready<const N: usize>(waits: [Option<BorrowedFd>; N], patience: Duration) -> io::Result<[bool; N]> {
    let mut polled: Vec<_> = waits.iter().flatten().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
    let timeout = Timespec::try_from(patience).map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, Some(&timeout)))?;
    let mut results = polled.iter().map(|fd| !fd.revents().is_empty());
    Ok(waits.map(|fd| fd.is_some() && results.next() == Some(true)))
}

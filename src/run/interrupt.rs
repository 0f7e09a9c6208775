//! Ctrl-C and its kin, turned into an error that unwinds every wait.

use std::io::{self, PipeReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

struct Signals {
    raised: Arc<AtomicBool>,
    /// Never read, so that it stays ready for every thread.
    alarm: PipeReader,
}

static SIGNALS: OnceLock<Signals> = OnceLock::new();

/// From here on, a request to stop is an `Interrupted` error instead of instant death.
pub fn watch() -> io::Result<()> {
    let (alarm, trigger) = io::pipe()?;
    let raised = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // Under nohup, a hang-up must stay harmless.
        if signal != SIGHUP || !is_ignored(signal) {
            signal_hook::flag::register(signal, raised.clone())?;
            signal_hook::low_level::pipe::register(signal, trigger.try_clone()?)?;
        }
    }
    SIGNALS.get_or_init(|| Signals { raised, alarm });
    Ok(())
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid sigaction, and a null new action only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

pub fn raised() -> bool {
    SIGNALS.get().is_some_and(|watch| watch.raised.load(Ordering::Relaxed))
}

pub fn check() -> Result<(), Interrupted> {
    if raised() { Err(Interrupted) } else { Ok(()) }
}

/// For work whose partial results are still reported.
pub fn tolerated(result: Result<()>) -> Result<()> {
    result.or_else(|error| if raised() { Ok(()) } else { Err(error) })
}

/// Interrupts a child that has not been waited for, and waits until it has cleaned up.
pub fn pass_on(child: &mut Child) -> io::Result<()> {
    rustix::process::kill_process(Pid::from_child(child), Signal::TERM)?;
    child.wait().map(drop)
}

/// Whether there is something to read before `patience` is over.
pub fn wait_to_read(source: impl AsFd, patience: Option<Duration>) -> Result<bool> {
    Ok(wait(&[(source.as_fd(), PollFlags::IN)], patience)?.is_some())
}

/// The position of the first descriptor that is ready, or `None` once `patience` is over.
pub(super) fn wait(waits: &[(BorrowedFd, PollFlags)], patience: Option<Duration>) -> Result<Option<usize>> {
    let mut polled: Vec<_> = waits.iter().map(|(fd, flags)| PollFd::new(fd, *flags)).collect();
    polled.extend(SIGNALS.get().map(|watch| PollFd::new(&watch.alarm, PollFlags::IN)));
    let timeout = patience.map(Timespec::try_from).transpose()?;
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, timeout.as_ref()))?;
    match polled.iter().position(|fd| !fd.revents().is_empty()) {
        Some(position) if position == waits.len() => Err(Interrupted.into()),
        ready => Ok(check().map(|()| ready)?),
    }
}

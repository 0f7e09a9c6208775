//! Answers the system calls that a filter cannot decide alone.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::FileExt;

use rustix::fs::{Mode, OFlags};
use rustix::process::Pid;

use super::{Warden, processes};
use crate::run::confine::filter::{CHANGE_MODE, NEW_TASK, SIGNAL, SYS_fchmodat2};

pub(super) struct Gate<'w> {
    warden: &'w Warden,
    group: Pid,
    /// Never below the true number, and counted afresh when it reaches the limit.
    tasks: usize,
    /// Shared memory can leave a process's resident set without being freed.
    shared_bytes_left: u64,
    pub has_forked: bool,
    /// Since the watch last reset it.
    pub was_asked: bool,
}

enum Answer {
    Proceed,
    Done,
    Fail(i32),
}

fn proceed_if(allowed: bool, errno: i32) -> Answer {
    if allowed { Answer::Proceed } else { Answer::Fail(errno) }
}

impl<'w> Gate<'w> {
    pub fn new(warden: &'w Warden, group: Pid, memory: u64) -> Self {
        Self { warden, group, tasks: 1, shared_bytes_left: memory, has_forked: false, was_asked: false }
    }

    pub fn answer_one(&mut self, listener: BorrowedFd) {
        self.was_asked = true;
        // SAFETY: the kernel wants this plain struct zeroed, and then fills it.
        let request = unsafe {
            let mut request: libc::seccomp_notif = std::mem::zeroed();
            if libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut request) != 0 {
                return; // The caller was killed or interrupted meanwhile.
            }
            request
        };
        let (error, flags) = match self.decide(request.pid, request.data.nr.into(), request.data.args) {
            Answer::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Done => (0, 0),
            Answer::Fail(errno) => (-errno, 0),
        };
        let response = libc::seccomp_notif_resp { id: request.id, val: 0, error, flags };
        // SAFETY: the kernel reads one live response.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const response) };
    }

    fn decide(&mut self, caller: u32, call: libc::c_long, args: [u64; 6]) -> Answer {
        if NEW_TASK.contains(&call) {
            self.has_forked |= call != libc::SYS_clone || args[0] & libc::CLONE_THREAD as u64 == 0;
            if self.tasks >= self.warden.most_tasks {
                self.tasks = processes::descendants(self.warden.most_tasks).iter().map(|process| process.threads).sum();
            }
            self.tasks += 1;
            proceed_if(self.tasks <= self.warden.most_tasks, libc::EAGAIN)
        } else if SIGNAL.contains(&call) {
            proceed_if(self.owns(args[0] as i32), libc::EPERM)
        } else if CHANGE_MODE.contains(&call) {
            let failed = |error: io::Error| Answer::Fail(error.raw_os_error().unwrap_or(libc::EPERM));
            self.change_mode(caller, call, args).map_or_else(failed, |()| Answer::Done)
        } else if call == libc::SYS_mmap {
            let left = self.shared_bytes_left.checked_sub(args[1]);
            self.shared_bytes_left = left.unwrap_or(self.shared_bytes_left);
            proceed_if(left.is_some(), libc::ENOMEM)
        } else {
            vet_child_handler(caller, args[1]).unwrap_or(Answer::Proceed)
        }
    }

    fn owns(&self, target: i32) -> bool {
        match Pid::from_raw(target.max(0)) {
            Some(task) => rustix::process::getpgid(Some(task)) == Ok(self.group),
            None => target == 0 || target == -self.group.as_raw_pid(),
        }
    }

    /// Landlock does not cover modes. The warden opens the file itself and changes that very
    /// file, so the caller cannot swap the path after the check.
    fn change_mode(&self, caller: u32, call: libc::c_long, args: [u64; 6]) -> io::Result<()> {
        let (base, path, mode) = match call {
            libc::SYS_fchmod => (args[0] as i32, None, args[1]),
            _ if [libc::SYS_fchmodat, SYS_fchmodat2].contains(&call) => (args[0] as i32, Some(args[1]), args[2]),
            _ => (libc::AT_FDCWD, Some(args[0]), args[1]),
        };
        let base = match base {
            libc::AT_FDCWD => format!("/proc/{caller}/cwd"),
            descriptor => format!("/proc/{caller}/fd/{descriptor}"),
        };
        let flags = OFlags::PATH | OFlags::CLOEXEC;
        let mut file = rustix::fs::open(base, flags, Mode::empty())?;
        if let Some(address) = path {
            let mut bytes = vec![0; libc::PATH_MAX as usize];
            memory_of(caller)?.read_at(&mut bytes, address)?;
            let path = CStr::from_bytes_until_nul(&bytes).map_err(io::Error::other)?;
            file = rustix::fs::openat(&file, path, flags, Mode::empty())?;
        }
        let folder = &self.warden.folder;
        if !folder.holds(file.as_fd())? {
            return Err(io::Error::from_raw_os_error(libc::EPERM));
        }
        folder.set_mode(file.as_fd(), mode as u32 & 0o777)
    }
}

fn memory_of(caller: u32) -> io::Result<File> {
    File::options().read(true).write(true).open(format!("/proc/{caller}/mem"))
}

/// Children that are reaped unseen take their CPU time with them, so that is refused.
/// A handler gets SA_RESTART: a child's exit could otherwise fail a `fork` that waits at this
/// gate with EINTR, which `fork` never gives and which dash does not retry.
fn vet_child_handler(caller: u32, address: u64) -> io::Result<Answer> {
    let memory = memory_of(caller)?;
    let mut words = [[0; 8]; 2];
    memory.read_exact_at(words.as_flattened_mut(), address)?;
    let [handler, flags] = words.map(u64::from_ne_bytes);
    if handler == libc::SIG_IGN as u64 || flags & libc::SA_NOCLDWAIT as u64 != 0 {
        return Ok(Answer::Fail(libc::EPERM));
    }
    memory.write_all_at(&(flags | libc::SA_RESTART as u64).to_ne_bytes(), address + 8)?;
    Ok(Answer::Proceed)
}

//! Answers the system calls that a filter cannot decide alone.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;

use rustix::process::Pid;

use super::caller::Caller;
use super::{Supervisor, processes};
use crate::run::confine::syscalls::{CHANGE_MODE, LINK_AND_UNLINK, NEW_TASK, SIGNAL, SYS_fchmodat2};

const SHARED_FOLDER: &[u8; 9] = b"/dev/shm/";
const PRIVATE_STAND_IN: &[u8; 9] = b"./.shared";

pub(super) struct Gate<'w> {
    supervisor: &'w Supervisor,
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

fn failed(error: io::Error) -> Answer {
    Answer::Fail(error.raw_os_error().unwrap_or(libc::EPERM))
}

impl<'w> Gate<'w> {
    pub fn new(supervisor: &'w Supervisor, group: Pid, memory: u64) -> Self {
        Self { supervisor, group, tasks: 1, shared_bytes_left: memory, has_forked: false, was_asked: false }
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
        let (error, flags) = match self.decide(Caller(request.pid), request.data.nr.into(), request.data.args) {
            Answer::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Done => (0, 0),
            Answer::Fail(errno) => (-errno, 0),
        };
        let response = libc::seccomp_notif_resp { id: request.id, val: 0, error, flags };
        // SAFETY: the kernel reads one live response.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const response) };
    }

    fn decide(&mut self, caller: Caller, call: libc::c_long, args: [u64; 6]) -> Answer {
        if NEW_TASK.contains(&call) {
            self.has_forked |= call != libc::SYS_clone || args[0] & libc::CLONE_THREAD as u64 == 0;
            if self.tasks >= self.supervisor.most_tasks {
                self.tasks =
                    processes::descendants(self.supervisor.most_tasks).iter().map(|process| process.threads).sum();
            }
            self.tasks += 1;
            proceed_if(self.tasks <= self.supervisor.most_tasks, libc::EAGAIN)
        } else if SIGNAL.contains(&call) || call == libc::SYS_prlimit64 {
            proceed_if(self.owns(args[0] as i32), libc::EPERM)
        } else if CHANGE_MODE.contains(&call) {
            self.change_mode(caller, call, args).map_or_else(failed, |()| Answer::Done)
        } else if call == libc::SYS_utimensat {
            self.change_times(caller, args).map_or_else(failed, |()| Answer::Done)
        } else if call == libc::SYS_fcntl {
            self.own_file(caller, args[0] as i32, 0, 0).map_or_else(failed, |_| Answer::Proceed)
        } else if call == libc::SYS_openat {
            keep_shared_files_private(caller, &[1], args)
        } else if let Some((_, paths)) = LINK_AND_UNLINK.iter().find(|(known, _)| *known == call) {
            keep_shared_files_private(caller, paths, args)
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

    /// Landlock does not cover modes and times. The supervisor opens the file itself and changes that
    /// very file, so the caller cannot swap the path after the check.
    fn own_file(&self, caller: Caller, descriptor: i32, path_address: u64, at_flags: u64) -> io::Result<OwnedFd> {
        let file = caller.file(descriptor, path_address, at_flags)?;
        if self.supervisor.folder.holds(file.as_fd())? {
            Ok(file)
        } else {
            Err(io::Error::from_raw_os_error(libc::EPERM))
        }
    }

    fn change_mode(&self, caller: Caller, call: libc::c_long, args: [u64; 6]) -> io::Result<()> {
        let (descriptor, path, mode) = match call {
            libc::SYS_fchmod => (args[0] as i32, 0, args[1]),
            _ if [libc::SYS_fchmodat, SYS_fchmodat2].contains(&call) => (args[0] as i32, args[1], args[2]),
            _ => (libc::AT_FDCWD, args[0], args[1]),
        };
        let file = self.own_file(caller, descriptor, path, 0)?;
        self.supervisor.folder.set_mode(file.as_fd(), mode as u32 & 0o777)
    }

    fn change_times(&self, caller: Caller, [descriptor, path, times, flags, ..]: [u64; 6]) -> io::Result<()> {
        let file = self.own_file(caller, descriptor as i32, path, flags)?;
        let times = (times != 0).then(|| caller.words(times)).transpose()?;
        self.supervisor.folder.set_times(file.as_fd(), times.as_ref())
    }
}

/// Named semaphores, which Python's `multiprocessing` needs, are files in a folder that the whole
/// machine shares. Their paths are rewritten in place to hidden files in the current folder.
/// Landlock checks whatever path the call then has.
fn keep_shared_files_private(caller: Caller, path_positions: &[usize], args: [u64; 6]) -> Answer {
    let rewrite = |address: u64| {
        let (memory, mut start) = (caller.memory()?, [0; SHARED_FOLDER.len()]);
        memory.read_exact_at(&mut start, address)?;
        if start == *SHARED_FOLDER { memory.write_all_at(PRIVATE_STAND_IN, address) } else { Ok(()) }
    };
    for &position in path_positions {
        // A path that cannot be rewritten is left to Landlock.
        let _ = rewrite(args[position]);
    }
    Answer::Proceed
}

/// Children that are reaped unseen take their CPU time with them, so that is refused.
/// A handler gets SA_RESTART: a child's exit could otherwise fail a `fork` that waits at this
/// gate with EINTR, which `fork` never gives and which dash does not retry.
fn vet_child_handler(caller: Caller, address: u64) -> io::Result<Answer> {
    let [handler, flags] = caller.words(address)?;
    if handler == libc::SIG_IGN as u64 || flags & libc::SA_NOCLDWAIT as u64 != 0 {
        return Ok(Answer::Fail(libc::EPERM));
    }
    caller.memory()?.write_all_at(&(flags | libc::SA_RESTART as u64).to_ne_bytes(), address + 8)?;
    Ok(Answer::Proceed)
}

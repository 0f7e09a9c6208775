//! Starts a run's first process, limited and confined before its first instruction.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Resource, WaitOptions};

use super::{RunRequest, Supervisor};
use crate::run::confine::files;
use crate::run::confine::filter::Pass;

const OPEN_FILES: u64 = 256;
const CHILD_STACK_BYTES: usize = 16 << 10;

/// Drops the descriptors and signal settings that came from the user's shell.
pub(super) fn shed_inheritance() {
    // SAFETY: nothing in this process owns a descriptor above 2 yet, or relies on a handler.
    unsafe {
        libc::syscall(libc::SYS_close_range, 3u32, u32::MAX, 0u32);
        // Blocked, so that only the harness's hang-up ends the supervisor.
        mask_signals(libc::sigfillset);
        for signal in 1..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
}

fn mask_signals(fill: unsafe extern "C" fn(*mut libc::sigset_t) -> c_int) {
    // SAFETY: `fill` initialises the set before it is read.
    unsafe {
        let mut set = std::mem::zeroed();
        fill(&mut set);
        libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
    }
}

struct Limit {
    resource: Resource,
    soft: u64,
    hard: u64,
}

/// All that the child needs, made beforehand because it shares the supervisor's memory.
struct Launch<'a> {
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    descriptors: &'a [BorrowedFd<'a>],
    limits: Vec<Limit>,
    ruleset: Option<c_int>,
    inspects_itself: bool,
    pass: Pass,
    errno: c_int,
}

/// `descriptors` become 0, 1, 2 and so on. The child leads a new process group.
pub(super) fn spawn(
    supervisor: &Supervisor,
    request: &RunRequest,
    descriptors: &[BorrowedFd],
    ruleset: Option<BorrowedFd>,
) -> Result<Pid> {
    let argv = request.argv.iter().map(|arg| CString::new(arg.as_bytes()));
    let env = request.env.iter().map(|(name, value)| CString::new([name.as_bytes(), value.as_bytes()].join(&b'=')));
    let (argv, env): (Vec<_>, Vec<_>) = (argv.collect::<Result<_, _>>()?, env.collect::<Result<_, _>>()?);
    let pointers =
        |strings: &[CString]| strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect();
    let mut launch = Launch {
        argv: pointers(&argv),
        env: pointers(&env),
        descriptors,
        limits: resource_limits(supervisor, request),
        ruleset: ruleset.map(|ruleset| ruleset.as_raw_fd()),
        inspects_itself: request.inspects_itself,
        pass: supervisor.pass,
        errno: 0,
    };
    let mut attempts = 0;
    loop {
        match launch.attempt() {
            // A process that the harness forked while writing the binary still holds it open.
            Err(error) if error.raw_os_error() == Some(libc::ETXTBSY) && attempts < 200 => attempts += 1,
            result => return result.with_context(|| format!("cannot start {}", request.argv[0].display())),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn resource_limits(supervisor: &Supervisor, request: &RunRequest) -> Vec<Limit> {
    let mut limits = vec![
        (Resource::Stack, request.stack),
        (Resource::Fsize, request.disk),
        (Resource::Nofile, OPEN_FILES),
        // Unlike 0, 1 also keeps the kernel from piping a core to a crash reporter.
        (Resource::Core, 1),
        // A backstop, should the supervisor itself be killed.
        (Resource::Cpu, request.cpu.as_secs() + 3),
    ];
    if supervisor.confinement.is_some() && supervisor.listener.is_none() {
        // It counts all of the user's tasks, of which the machine's total is an upper bound.
        limits.push((Resource::Nproc, super::processes::tasks_on_machine() + 4 * supervisor.most_tasks as u64));
    }
    let possible = |(resource, wanted)| {
        // A program may raise its stack limit: what it touches counts as memory all the same.
        let most = if resource == Resource::Stack { u64::MAX } else { wanted };
        Limit { resource, soft: within_ours(resource, wanted), hard: within_ours(resource, most) }
    };
    limits.into_iter().map(possible).collect()
}

/// A hard limit that came from the user's shell cannot be raised.
pub(super) fn within_ours(resource: Resource, wanted: u64) -> u64 {
    wanted.min(rustix::process::getrlimit(resource).maximum.unwrap_or(u64::MAX))
}

impl Launch<'_> {
    fn attempt(&mut self) -> io::Result<Pid> {
        extern "C" fn child(launch: *mut c_void) -> c_int {
            // SAFETY: the parent is suspended until this process execs or exits.
            let launch = unsafe { &mut *launch.cast::<Launch>() };
            let Err(error) = launch.exec();
            launch.errno = error.raw_os_error().unwrap_or(libc::EINVAL);
            127
        }
        self.errno = 0;
        let mut stack = Vec::<u128>::with_capacity(CHILD_STACK_BYTES / size_of::<u128>());
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let pass = self.pass.0;
        // SAFETY: the child gets a stack of its own, and `self` outlives its use of it.
        let pid = unsafe {
            let top = stack.as_mut_ptr().add(stack.capacity());
            libc::clone(child, top.cast(), flags, std::ptr::from_mut(self).cast(), pass)
        };
        let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
        if self.errno != 0 {
            rustix::process::waitpid(Some(pid), WaitOptions::empty())?;
            return Err(io::Error::from_raw_os_error(self.errno));
        }
        Ok(pid)
    }

    fn exec(&self) -> io::Result<std::convert::Infallible> {
        // SAFETY: only system calls on values that the suspended parent keeps alive.
        unsafe {
            self.pass.call(libc::SYS_setpgid, [0; 3])?;
            self.pass.call(libc::SYS_prctl, [libc::PR_SET_PDEATHSIG as usize, libc::SIGKILL as usize, 0])?;
            if self.ruleset.is_some_and(|ruleset| !files::enter(ruleset, self.inspects_itself)) {
                return Err(io::Error::last_os_error());
            }
            for (target, source) in (0..).zip(self.descriptors) {
                if libc::dup2(source.as_raw_fd(), target) < 0 {
                    return Err(io::Error::last_os_error());
                }
            }
            for limit in &self.limits {
                self.pass.set_limit(limit.resource, limit.soft, limit.hard)?;
            }
            mask_signals(libc::sigemptyset);
            libc::execve(self.argv[0], self.argv.as_ptr(), self.env.as_ptr());
        }
        Err(io::Error::last_os_error())
    }
}

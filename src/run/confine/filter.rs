//! The seccomp filters. A supervisor installs them once on itself, and its runs inherit them:
//! compiling a filter for each run would cost more than starting a small program.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use anyhow::{Context, Result};
use libc::c_long;
use rand::TryRng;
use rustix::process::Resource;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule};

use super::Confinement;
use super::syscalls::{
    ATTRIBUTES, CHANGE_MODE, FORBIDDEN, KNOWN, KNOWN_BY_NUMBER, LINK_AND_UNLINK, NEW_TASK, OPEN, SET_LIMIT, SIGNAL,
};

const PR_SET_SYSCALL_USER_DISPATCH: i32 = 59;
/// The `prctl` options by which runtimes on AArch64 ask about and set up their own thread: vector
/// lengths (50, 51, 63, 64), pointer authentication (54, 60, 61) and tagged addresses (55, 56).
const PROCESSOR_OPTIONS: [i32; 9] = [50, 51, 63, 64, 54, 60, 61, 55, 56];
const PR_GET_AUXV: i32 = 0x4155_5856;
const SET_LOCK: [i32; 4] = [libc::F_SETLK, libc::F_SETLKW, libc::F_OFD_SETLK, libc::F_OFD_SETLKW];
const NO_FILTER: &str = "cannot install a seccomp filter";

/// A random word that the supervisor puts in an unused argument to get past its own filters.
/// `exec` wipes it from a run's registers and memory.
#[derive(Clone, Copy)]
pub(in crate::run) struct Pass(pub u64);

impl Pass {
    pub fn new() -> Result<Self> {
        Ok(Self(rand::rngs::SysRng.try_next_u64()?))
    }

    /// Sets a limit of this process.
    pub fn set_limit(self, resource: Resource, soft: u64, hard: u64) -> io::Result<()> {
        let limit = [soft, hard];
        // SAFETY: the array has the layout of an rlimit.
        unsafe { self.call(SET_LIMIT, [resource as usize, limit.as_ptr() as usize, 0]) }.map(drop)
    }

    /// # Safety
    /// The arguments must be valid for the call.
    pub unsafe fn call(self, number: c_long, args: [usize; 3]) -> io::Result<c_long> {
        // SAFETY: the caller vouches for the arguments, and the call ignores the rest.
        match unsafe { libc::syscall(number, args[0], args[1], args[2], 0usize, 0usize, self.0) } {
            -1 => Err(io::Error::last_os_error()),
            result => Ok(result),
        }
    }

    fn is_absent(self, number: c_long) -> Condition {
        // libc's `clone` leaves only the parent's thread id pointer free for it.
        let position = if number == libc::SYS_clone { 2 } else { 5 };
        (position, SeccompCmpArgLen::Qword, Ne, self.0)
    }
}

type Condition = (u8, SeccompCmpArgLen, SeccompCmpOp, u64);

fn int(position: u8, test: SeccompCmpOp, value: impl Into<i64>) -> Condition {
    (position, SeccompCmpArgLen::Dword, test, (value.into() as u32).into())
}

fn has_flags(position: u8, flags: i32) -> Condition {
    int(position, MaskedEq(flags as u64), flags)
}

/// A pointer that is not null.
fn is_given(position: u8) -> Condition {
    (position, SeccompCmpArgLen::Qword, Ne, 0)
}

fn none_of(position: u8, values: &[i64]) -> Vec<Condition> {
    values.iter().map(|&value| int(position, Ne, value)).collect()
}

/// A call matches when all the conditions of any one of its entries hold.
type Matches = Vec<(c_long, Vec<Condition>)>;

fn always(calls: &[&[c_long]]) -> Matches {
    calls.concat().into_iter().map(|call| (call, Vec::new())).collect()
}

fn unless_passed(calls: &[&[c_long]], pass: Pass) -> Matches {
    calls.concat().into_iter().map(|call| (call, vec![pass.is_absent(call)])).collect()
}

/// Returns the listener on which the supervisor answers the gated calls. A chain of filters can
/// have only one, so there is none under a supervisor that uses its own, as WSL2 can.
pub(in crate::run) fn install(confinement: Confinement, pass: Pass) -> Result<Option<OwnedFd>> {
    let signals = if confinement.scopes_signals() { &[] } else { SIGNAL };
    let known = always(&[KNOWN, KNOWN_BY_NUMBER, NEW_TASK, CHANGE_MODE, SIGNAL]);
    let (allow, deny) = (libc::SECCOMP_RET_ALLOW, |errno: i32| libc::SECCOMP_RET_ERRNO | errno as u32);
    load(&compile(known, allow, deny(libc::ENOSYS))?, 0, pass).context(NO_FILTER)?;

    let listener = listen(gated(signals, pass), pass).ok();

    let mut forbidden = forbidden(pass);
    // A real lock would reach other processes, and Go cannot build where locking fails.
    let mut ignored = always(&[&[libc::SYS_flock]]);
    let on_stack = |position| int(position, Eq, libc::RLIMIT_STACK as i32);
    if listener.is_none() {
        forbidden.extend(unless_passed(&[signals], pass));
        forbidden.push((libc::SYS_prlimit64, none_of(0, &[0])));
        // Nobody can check whose file it is, and a build script must not fail for it.
        ignored.extend(on_own_files(pass));
        ignored.push((libc::SYS_prlimit64, vec![int(0, Ne, 0), on_stack(1), is_given(2)]));
    }
    // Raising the stack limit is a habit, which a hard limit from the user's shell must not fail.
    if rustix::process::getrlimit(Resource::Stack).maximum.is_some() {
        ignored.push((SET_LIMIT, vec![on_stack(0), pass.is_absent(SET_LIMIT)]));
        ignored.push((libc::SYS_prlimit64, vec![on_stack(1), is_given(2)]));
    }
    // Of two filters that both refuse a call, the later one picks the error.
    for (matches, errno) in [(forbidden, libc::EPERM), (always(&[ATTRIBUTES]), libc::EOPNOTSUPP), (ignored, 0)] {
        load(&compile(matches, deny(errno), allow)?, 0, pass).context(NO_FILTER)?;
    }
    Ok(listener)
}

/// What Landlock does not cover, and a program may do in its folder only.
fn on_own_files(pass: Pass) -> Matches {
    let mut matches = unless_passed(&[CHANGE_MODE, &[libc::SYS_utimensat]], pass);
    matches.extend(SET_LOCK.map(|command| (libc::SYS_fcntl, vec![int(1, Eq, command)])));
    matches
}

/// The supervisor itself must make none of these without its pass, as it would wait for its own answer.
fn gated(signals: &[c_long], pass: Pass) -> Matches {
    use libc::*;
    let mut matches = unless_passed(&[NEW_TASK, signals], pass);
    matches.extend(on_own_files(pass));
    matches.push((SYS_rt_sigaction, vec![int(0, Eq, SIGCHLD), is_given(1)]));
    matches.push((SYS_mmap, vec![has_flags(3, MAP_SHARED | MAP_ANONYMOUS)]));
    matches.push((SYS_prlimit64, none_of(0, &[0])));
    // The ways in which libc makes, opens and removes what lies in /dev/shm.
    matches.extend([O_EXCL, O_NOFOLLOW].map(|flag| (SYS_openat, vec![has_flags(2, O_RDWR | flag)])));
    for (call, _) in LINK_AND_UNLINK {
        let is_plain_unlink = vec![int(0, Eq, AT_FDCWD), int(2, Eq, 0)];
        matches.push((call, if call == SYS_unlinkat { is_plain_unlink } else { Vec::new() }));
    }
    matches
}

fn forbidden(pass: Pass) -> Matches {
    use libc::*;
    let mut matches = always(&[FORBIDDEN]);
    // A run stays in one process group, so that one signal ends all of it.
    matches.extend(unless_passed(&[&[SYS_setpgid, SYS_seccomp]], pass));
    matches.push((SYS_sched_setaffinity, none_of(0, &[0])));
    let namespaces =
        [CLONE_NEWUSER, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWNET, CLONE_NEWIPC, CLONE_NEWUTS, CLONE_NEWCGROUP];
    matches.extend(namespaces.map(|flag| (SYS_clone, vec![has_flags(0, flag)])));
    for &(call, flags) in OPEN {
        // Before ABI 3, Landlock lets O_TRUNC empty any file that may be read.
        matches.push((call, vec![int(flags, MaskedEq((O_TRUNC | O_ACCMODE) as u64), O_TRUNC | O_RDONLY)]));
        // This mode neither reads nor writes, so Landlock lets it open any file or device.
        matches.push((call, vec![has_flags(flags, O_WRONLY | O_RDWR)]));
    }
    // A datagram pair could send to any socket's address.
    matches.push((SYS_socketpair, none_of(0, &[AF_UNIX.into()])));
    matches.extend([SOCK_DGRAM, SOCK_RAW].map(|kind| (SYS_socketpair, vec![int(1, MaskedEq(0xf), kind)])));
    // No leases or signal owners, which reach other processes.
    let controls = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETPIPE_SZ, F_SETPIPE_SZ];
    let controls = controls.into_iter().chain(SET_LOCK).chain([F_GETLK, F_OFD_GETLK]);
    matches.push((SYS_fcntl, none_of(1, &controls.map(i64::from).collect::<Vec<_>>())));
    let requests = [
        TCGETS,
        TCGETS2,
        TIOCGWINSZ,
        TIOCGPGRP,
        FIONREAD,
        FIONBIO,
        FIOCLEX,
        FIONCLEX,
        SECCOMP_IOCTL_NOTIF_RECV,
        SECCOMP_IOCTL_NOTIF_SEND,
    ];
    matches.push((SYS_ioctl, none_of(1, &requests.map(|request| request as i64))));
    let options = [
        PR_SET_NAME,
        PR_GET_NAME,
        PR_SET_VMA,
        PR_GET_DUMPABLE,
        PR_CAPBSET_READ,
        PR_SET_TIMERSLACK,
        PR_GET_TIMERSLACK,
        PR_GET_THP_DISABLE,
        PR_GET_NO_NEW_PRIVS,
        PR_GET_SECCOMP,
        PR_GET_AUXV,
        PR_SET_THP_DISABLE,
        PR_SET_NO_NEW_PRIVS,
        PR_SET_SYSCALL_USER_DISPATCH,
    ];
    let mut other_option = none_of(0, &options.map(i64::from));
    other_option.extend(none_of(0, &PROCESSOR_OPTIONS.map(i64::from)));
    other_option.push(pass.is_absent(SYS_prctl));
    matches.push((SYS_prctl, other_option));
    matches
}

fn compile(matches: Matches, on_match: u32, otherwise: u32) -> Result<BpfProgram> {
    let mut rules = BTreeMap::<i64, Vec<SeccompRule>>::new();
    for (call, conditions) in matches {
        let chain = rules.entry(call).or_default();
        if !conditions.is_empty() {
            let built =
                conditions.into_iter().map(|(at, width, test, value)| SeccompCondition::new(at, width, test, value));
            chain.push(SeccompRule::new(built.collect::<Result<_, _>>()?)?);
        }
    }
    // seccompiler has no notifying action and kills on another ABI, so its returns are rewritten.
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Trap, architecture)?;
    let mut program = BpfProgram::try_from(filter)?;
    for step in program.iter_mut().filter(|step| u32::from(step.code) == libc::BPF_RET | libc::BPF_K) {
        step.k = match step.k {
            libc::SECCOMP_RET_TRAP => on_match,
            libc::SECCOMP_RET_ALLOW => otherwise,
            _ => libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32,
        };
    }
    Ok(program)
}

fn load(program: &BpfProgram, flags: libc::c_ulong, pass: Pass) -> io::Result<c_long> {
    rustix::thread::set_no_new_privs(true)?;
    let header = libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut().cast() };
    // Older kernels would otherwise slow every run with speculation barriers that no judge has.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    let args = [libc::SECCOMP_SET_MODE_FILTER as usize, flags as usize, &raw const header as usize];
    // SAFETY: the header points to the program, whose steps have the kernel's layout.
    unsafe { pass.call(libc::SYS_seccomp, args) }
}

fn listen(gated: Matches, pass: Pass) -> Result<OwnedFd> {
    let program = compile(gated, libc::SECCOMP_RET_USER_NOTIF, libc::SECCOMP_RET_ALLOW)?;
    let listener = load(&program, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER, pass)?;
    // SAFETY: with that flag the call returns a new descriptor that nothing else owns.
    Ok(unsafe { OwnedFd::from_raw_fd(listener as i32) })
}

pub(super) fn is_supported() -> bool {
    let action = libc::SECCOMP_RET_ERRNO;
    // SAFETY: the call reads one live u32.
    unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0u32, &raw const action) == 0 }
}

/// Tries it on a thread of its own, which takes the filter with it when it ends.
pub(super) fn can_listen() -> bool {
    let attempt = std::thread::spawn(|| listen(Vec::new(), Pass(0)).is_ok());
    attempt.join().unwrap_or(false)
}

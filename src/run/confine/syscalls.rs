//! The system calls, by what happens to them. Any call not named here fails with ENOSYS,
//! which covers io_uring, keyrings, BPF, mounts, IPC, the x32 ABI and whatever kernels add.

#![allow(non_upper_case_globals)]

use libc::*;

/// Numbered alike on every architecture, but missing from `libc` on some.
pub const SYS_fchmodat2: c_long = 452;

/// Calls that exist only where a path-based or older form was kept.
macro_rules! with_legacy {
    ($($common:expr),*; $($legacy:expr),*) => {
        &[$($common,)* $(#[cfg(target_arch = "x86_64")] $legacy,)*]
    };
}

/// Pass the first filter. The later filters narrow some of them by their arguments.
pub const KNOWN: &[c_long] = with_legacy![
    // Descriptors
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_preadv2, SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2,
    SYS_fcntl, SYS_ioctl, SYS_fstat, SYS_fstatfs, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_splice,
    SYS_tee, SYS_sendfile, SYS_copy_file_range, SYS_fadvise64, SYS_ppoll,
    SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2, SYS_signalfd4, SYS_timerfd_create,
    SYS_timerfd_settime, SYS_timerfd_gettime,
    // Socket pairs, which runtimes use as pipes
    SYS_socketpair, SYS_sendmsg, SYS_recvmsg, SYS_sendto, SYS_recvfrom, SYS_shutdown,
    SYS_getsockname, SYS_getpeername, SYS_getsockopt,
    // Paths, which Landlock checks
    SYS_openat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_unlinkat, SYS_renameat2, SYS_linkat,
    SYS_symlinkat, SYS_mkdirat, SYS_mknodat, SYS_umask, SYS_utimensat, SYS_execve, SYS_execveat,
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync,
    SYS_membarrier,
    // Own threads, children and signal handlers
    SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_set_tid_address,
    SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_rt_sigaction, SYS_rt_sigprocmask,
    SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sigaltstack,
    SYS_restart_syscall, SYS_prctl, SYS_prlimit64, SYS_sched_setaffinity, SYS_setpgid,
    // Time
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday,
    SYS_times, SYS_getrusage, SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime,
    SYS_timer_gettime, SYS_timer_getoverrun, SYS_timer_delete,
    // Questions
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget,
    SYS_getpriority, SYS_getcpu, SYS_getrandom, SYS_uname, SYS_sysinfo, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min,
    // Changes of identity, which gain nothing without capabilities
    SYS_setuid, SYS_setgid, SYS_setresuid, SYS_setresgid,
    // The supervisor's own needs
    SYS_pidfd_open, SYS_kcmp, SYS_seccomp, SYS_landlock_create_ruleset, SYS_landlock_add_rule,
    SYS_landlock_restrict_self;
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_unlink,
    SYS_rmdir, SYS_rename, SYS_link, SYS_symlink, SYS_pipe, SYS_dup2, SYS_poll, SYS_select,
    SYS_epoll_create, SYS_epoll_wait, SYS_eventfd, SYS_alarm, SYS_pause, SYS_time, SYS_getpgrp,
    SYS_mkdir, SYS_arch_prctl
];

/// Numbers that `libc` names on every architecture only through their newer forms.
pub const KNOWN_BY_NUMBER: &[c_long] = if cfg!(target_arch = "x86_64") {
    &[264, 97, SET_LIMIT] // renameat, getrlimit
} else {
    &[38, 163, SET_LIMIT]
};
pub const SET_LIMIT: c_long = if cfg!(target_arch = "x86_64") { 160 } else { 164 };

/// Fail with EPERM, which reads better than ENOSYS, and which Go's linker expects of `fallocate`.
pub const FORBIDDEN: &[c_long] = with_legacy![
    SYS_socket, SYS_connect, SYS_bind, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev,
    SYS_setsid, SYS_setpriority, SYS_unshare, SYS_truncate, SYS_fchown, SYS_fchownat, SYS_fallocate;
    SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat
];

/// Fail as on a file system without extended attributes, which whatever copies files expects.
#[rustfmt::skip]
pub const ATTRIBUTES: &[c_long] = &[
    SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
];

/// The calls by which libc links and unlinks, with the positions of their paths.
#[cfg(target_arch = "x86_64")]
pub const LINK_AND_UNLINK: [(c_long, &[usize]); 2] = [(SYS_link, &[0, 1]), (SYS_unlink, &[0])];
#[cfg(not(target_arch = "x86_64"))]
pub const LINK_AND_UNLINK: [(c_long, &[usize]); 2] = [(SYS_linkat, &[1, 3]), (SYS_unlinkat, &[1])];

pub const NEW_TASK: &[c_long] = with_legacy![SYS_clone; SYS_fork, SYS_vfork];
pub const CHANGE_MODE: &[c_long] = with_legacy![SYS_fchmod, SYS_fchmodat, SYS_fchmodat2; SYS_chmod];
/// Each takes its target as the first argument.
pub const SIGNAL: &[c_long] = &[SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

/// The calls that open a file, with the position of their flags.
pub const OPEN: &[(c_long, u8)] = with_legacy![(SYS_openat, 2); (SYS_open, 1)];

/// The calls in which a thread waits to read or to write.
pub const WAIT_FOR_PIPE: &[c_long] = with_legacy![
    SYS_read, SYS_readv, SYS_write, SYS_writev, SYS_splice, SYS_sendfile, SYS_ppoll, SYS_epoll_pwait,
    SYS_epoll_pwait2;
    SYS_poll, SYS_epoll_wait
];
/// Each takes its number of descriptors as the first argument.
pub const SELECT: &[c_long] = with_legacy![SYS_pselect6; SYS_select];

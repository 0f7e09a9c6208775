//! Compiles the native warm host, a freestanding program that the library embeds.

use std::env;
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const SOURCES: &str = "src/run/warm/native";

const FLAGS: &[&str] = &[
    "--edition=2024",
    "--crate-name=native_host",
    "-Copt-level=3",
    "-Ccodegen-units=1",
    "-Clto",
    "-Cpanic=abort",
    "-Cstrip=symbols",
    // A static PIE leaves the fixed addresses to the program that it loads.
    "-Crelocation-model=pie",
    "-Ctarget-feature=+crt-static",
    "-Clink-arg=-nostdlib",
    // The host relocates itself and reads only the plain table.
    "-Clink-arg=-Wl,-z,nopack-relative-relocs",
];

/// The name and value of each constant, from the modules of `linux_raw_sys`.
#[cfg(target_arch = "x86_64")]
macro_rules! constants {
    ($($module:ident: $($name:ident),+;)+) => {
        [$($((stringify!($name), linux_raw_sys::$module::$name as usize),)+)+]
    };
}

/// The host is compiled without Cargo and cannot link a crate, so it gets what it needs as source.
#[cfg(target_arch = "x86_64")]
fn kernel_constants() -> Option<String> {
    use linux_raw_sys::{general, system};

    let values = constants! {
        general: ARCH_SET_FS, AT_FDCWD, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_REALTIME,
            CLOCK_THREAD_CPUTIME_ID, CLONE_CHILD_CLEARTID, CLONE_PARENT_SETTID, CLONE_SETTLS, CLONE_THREAD,
            EFD_SEMAPHORE, EPOLLIN, EPOLL_CTL_ADD, EPOLL_CTL_DEL, FUTEX_CLOCK_REALTIME, FUTEX_CMD_MASK, FUTEX_WAIT,
            FUTEX_WAIT_BITSET, FUTEX_WAKE, FUTEX_WAKE_BITSET, F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_GETFL, F_GETPIPE_SZ,
            F_SETFD, F_SETFL, GRND_NONBLOCK, MADV_DODUMP, MADV_DOFORK, MADV_DONTDUMP, MADV_DONTFORK, MADV_DONTNEED,
            MADV_FREE, MADV_HUGEPAGE, MADV_NOHUGEPAGE, MADV_NORMAL, MADV_WILLNEED, MAP_32BIT, MAP_ANONYMOUS, MAP_FIXED,
            MAP_FIXED_NOREPLACE, MAP_GROWSDOWN, MAP_HUGETLB, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, MREMAP_FIXED,
            MREMAP_MAYMOVE, O_ACCMODE, O_APPEND, O_CLOEXEC, O_CREAT, O_DIRECTORY, O_LARGEFILE, O_NOFOLLOW, O_NONBLOCK,
            O_TRUNC, O_WRONLY, PATH_MAX, PROT_EXEC, PROT_NONE, PROT_READ, PROT_WRITE, RLIMIT_STACK, RUSAGE_SELF,
            SA_ONSTACK, SA_RESTORER, SA_SIGINFO, SEEK_CUR, SEEK_END, SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGSTOP,
            SIGSYS, SIGTRAP, SIGURG, SIG_BLOCK, SIG_SETMASK, SIG_UNBLOCK, SS_DISABLE, SYS_USER_DISPATCH, S_IFIFO,
            S_IFREG, TIMER_ABSTIME, UIO_MAXIOV;
        auxvec: AT_BASE, AT_ENTRY, AT_EXECFN, AT_PHDR, AT_PHNUM, AT_RANDOM, AT_SYSINFO_EHDR;
        ptrace: AUDIT_ARCH_X86_64;
        elf_uapi: EM_X86_64, ET_DYN, ET_EXEC, PT_INTERP, PT_LOAD;
        ioctl: FIOCLEX, FIONBIO, FIONREAD, TCGETS;
        prctl: PR_SET_NAME, PR_SET_SYSCALL_USER_DISPATCH, PR_SET_THP_DISABLE, PR_SET_VMA, PR_SYS_DISPATCH_ON;
    };
    let errors = constants! {
        errno: EACCES, EAGAIN, EBADF, EINTR, EINVAL, ENOENT, ENOMEM, ENOSYS, ENOTTY, EPERM, ESPIPE, ETIMEDOUT;
    };
    let calls = constants! {
        general: __NR_access, __NR_arch_prctl, __NR_brk, __NR_capget, __NR_clock_getres, __NR_clock_gettime,
            __NR_clock_nanosleep, __NR_clone, __NR_clone3, __NR_close, __NR_dup, __NR_dup2, __NR_dup3,
            __NR_epoll_create1, __NR_epoll_ctl, __NR_epoll_pwait, __NR_epoll_wait, __NR_eventfd2, __NR_exit,
            __NR_exit_group, __NR_fcntl, __NR_fork, __NR_fstat, __NR_futex, __NR_getcwd, __NR_getdents64, __NR_getegid,
            __NR_geteuid, __NR_getgid, __NR_getpgid, __NR_getpid, __NR_getrandom, __NR_getrlimit, __NR_getrusage,
            __NR_gettid, __NR_gettimeofday, __NR_getuid, __NR_io_uring_setup, __NR_ioctl, __NR_kill, __NR_lseek,
            __NR_lstat, __NR_madvise, __NR_membarrier, __NR_mincore, __NR_mmap, __NR_mprotect, __NR_mremap,
            __NR_munmap, __NR_nanosleep, __NR_newfstatat, __NR_open, __NR_openat, __NR_pipe2, __NR_pkey_alloc,
            __NR_poll, __NR_prctl, __NR_pread64, __NR_prlimit64, __NR_read, __NR_readlink, __NR_readlinkat, __NR_readv,
            __NR_rseq, __NR_rt_sigaction, __NR_rt_sigprocmask, __NR_rt_sigreturn, __NR_sched_getaffinity,
            __NR_sched_yield, __NR_set_robust_list, __NR_set_tid_address, __NR_sigaltstack, __NR_stat, __NR_statx,
            __NR_sysinfo, __NR_tgkill, __NR_time, __NR_tkill, __NR_uname, __NR_vfork, __NR_write, __NR_writev;
    };
    let sizes = [
        ("CAPABILITY_DATA", size_of::<general::__user_cap_data_struct>()),
        ("CAPABILITY_HEADER", size_of::<general::__user_cap_header_struct>()),
        ("NEW_UTSNAME", size_of::<system::new_utsname>()),
        ("RLIMIT", size_of::<general::rlimit>()),
        ("STAT", size_of::<general::stat>()),
        ("SYSINFO", size_of::<system::sysinfo>()),
        ("TIMESPEC", size_of::<general::timespec>()),
        ("TIMEVAL", size_of::<general::timeval>()),
        ("TIMEZONE", size_of::<general::timezone>()),
    ];

    let declare = |&(name, value): &(&str, usize)| {
        format!("pub const {}: usize = {value};\n", name.trim_start_matches("__NR_").to_uppercase())
    };
    let [values, calls, sizes] = [&values[..], &calls, &sizes].map(|list| list.iter().map(declare).collect::<String>());
    let errors = errors.map(|(name, value)| format!("pub const {name}: Errno = Errno({value});\n")).concat();
    Some(format!("{values}{errors}pub mod nr {{\n{calls}}}\npub mod size {{\n{sizes}}}\n"))
}

/// A build script sees the constants of the machine that it runs on.
#[cfg(not(target_arch = "x86_64"))]
fn kernel_constants() -> Option<String> {
    None
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCES}");
    let host = PathBuf::from(env::var("OUT_DIR")?).join("native-host");
    if env::var("CARGO_CFG_TARGET_ARCH")? != "x86_64" || env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(fs::write(host, [])?);
    }

    let Some(constants) = kernel_constants() else {
        println!("cargo::warning=not built on x86-64, so C, C++, Rust, Go and Node programs will always run cold");
        return Ok(fs::write(host, [])?);
    };
    let constants_file = host.with_file_name("kernel_constants.rs");
    fs::write(&constants_file, constants)?;

    let rustc = env::var("RUSTC")?;
    // `cargo clippy` sets the wrapper, and so lints the host too.
    let mut command = match env::var("RUSTC_WORKSPACE_WRAPPER") {
        Ok(wrapper) if !wrapper.is_empty() => {
            let mut command = Command::new(wrapper);
            command.arg(rustc);
            command
        }
        _ => Command::new(rustc),
    };
    command.env("KERNEL_CONSTANTS", constants_file);
    command.args(FLAGS).args(["--target", &env::var("TARGET")?]);
    if env::var("CARGO_CFG_TARGET_ENV")? == "musl" {
        // Otherwise rustc adds musl's own entry point.
        command.arg("-Clink-self-contained=no");
    }
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        command.arg(format!("-Clinker={linker}"));
    }
    command.arg(format!("{SOURCES}/main.rs")).arg("-o").arg(host);
    if !command.status()?.success() {
        return Err("the native warm host did not compile".into());
    }
    Ok(())
}

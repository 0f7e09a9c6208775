//! The host's own system calls.

use core::arch::asm;
use core::ops::Range;

pub mod nr {
    pub const READ: usize = 0;
    pub const WRITE: usize = 1;
    pub const OPEN: usize = 2;
    pub const CLOSE: usize = 3;
    pub const STAT: usize = 4;
    pub const FSTAT: usize = 5;
    pub const LSTAT: usize = 6;
    pub const POLL: usize = 7;
    pub const LSEEK: usize = 8;
    pub const MMAP: usize = 9;
    pub const MPROTECT: usize = 10;
    pub const MUNMAP: usize = 11;
    pub const BRK: usize = 12;
    pub const SIGACTION: usize = 13;
    pub const SIGPROCMASK: usize = 14;
    pub const SIGRETURN: usize = 15;
    pub const IOCTL: usize = 16;
    pub const PREAD: usize = 17;
    pub const READV: usize = 19;
    pub const WRITEV: usize = 20;
    pub const ACCESS: usize = 21;
    pub const MREMAP: usize = 25;
    pub const MINCORE: usize = 27;
    pub const MADVISE: usize = 28;
    pub const DUP: usize = 32;
    pub const DUP2: usize = 33;
    pub const NANOSLEEP: usize = 35;
    pub const GETPID: usize = 39;
    pub const CLONE: usize = 56;
    pub const FORK: usize = 57;
    pub const VFORK: usize = 58;
    pub const EXIT: usize = 60;
    pub const KILL: usize = 62;
    pub const UNAME: usize = 63;
    pub const FCNTL: usize = 72;
    pub const READLINK: usize = 89;
    pub const GETTIMEOFDAY: usize = 96;
    pub const GETRLIMIT: usize = 97;
    pub const GETRUSAGE: usize = 98;
    pub const SYSINFO: usize = 99;
    pub const GETUID: usize = 102;
    pub const GETGID: usize = 104;
    pub const GETEUID: usize = 107;
    pub const GETEGID: usize = 108;
    pub const SIGALTSTACK: usize = 131;
    pub const PRCTL: usize = 157;
    pub const ARCH_PRCTL: usize = 158;
    pub const GETTID: usize = 186;
    pub const TKILL: usize = 200;
    pub const TIME: usize = 201;
    pub const FUTEX: usize = 202;
    pub const SCHED_GETAFFINITY: usize = 204;
    pub const SET_TID_ADDRESS: usize = 218;
    pub const CLOCK_GETTIME: usize = 228;
    pub const CLOCK_GETRES: usize = 229;
    pub const CLOCK_NANOSLEEP: usize = 230;
    pub const EXIT_GROUP: usize = 231;
    pub const TGKILL: usize = 234;
    pub const OPENAT: usize = 257;
    pub const FSTATAT: usize = 262;
    pub const READLINKAT: usize = 267;
    pub const SET_ROBUST_LIST: usize = 273;
    pub const DUP3: usize = 292;
    pub const PRLIMIT: usize = 302;
    pub const GETRANDOM: usize = 318;
    pub const STATX: usize = 332;
    pub const RSEQ: usize = 334;
    pub const CLONE3: usize = 435;
}

#[derive(Clone, Copy)]
pub struct Errno(pub usize);

pub const EBADF: Errno = Errno(9);
pub const ENOMEM: Errno = Errno(12);
pub const EACCES: Errno = Errno(13);
pub const EINVAL: Errno = Errno(22);
pub const ENOTTY: Errno = Errno(25);
pub const ESPIPE: Errno = Errno(29);
pub const ENOSYS: Errno = Errno(38);

/// What a system call returns.
pub type Answer = Result<usize, Errno>;
/// A range of addresses.
pub type Span = Range<usize>;

pub const AT_FDCWD: usize = -100isize as usize;
pub const PAGE: usize = 4096;
pub const PROT_NONE: usize = 0;
pub const PROT_READ: usize = 1;
pub const PROT_WRITE: usize = 2;
pub const PROT_EXEC: usize = 4;
pub const READ_WRITE: usize = PROT_READ | PROT_WRITE;
pub const READ_EXEC: usize = PROT_READ | PROT_EXEC;
pub const MAP_SHARED: usize = 0x1;
pub const MAP_PRIVATE: usize = 0x2;
pub const MAP_FIXED: usize = 0x10;
pub const MAP_ANONYMOUS: usize = 0x20;
pub const MAP_NORESERVE: usize = 0x4000;
pub const MAP_FIXED_NOREPLACE: usize = 0x10_0000;
pub const MREMAP_MAYMOVE: usize = 1;
pub const MREMAP_FIXED: usize = 2;
pub const ARCH_SET_FS: usize = 0x1002;

pub const fn page_down(address: usize) -> usize {
    address & !(PAGE - 1)
}

pub const fn page_up(address: usize) -> usize {
    page_down(address.saturating_add(PAGE - 1))
}

/// # Safety
/// The call must leave alone all memory that the host has a reference to.
pub unsafe fn call<const N: usize>(number: usize, given: [usize; N]) -> Answer {
    let argument = |index: usize| given.get(index).copied().unwrap_or(0);
    let result: usize;
    // SAFETY: the caller vouches for the effects; the registers follow the kernel's ABI.
    unsafe {
        asm!(
            "syscall",
            inlateout("rax") number => result,
            in("rdi") argument(0), in("rsi") argument(1), in("rdx") argument(2),
            in("r10") argument(3), in("r8") argument(4), in("r9") argument(5),
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
    }
    match result.wrapping_neg() {
        errno @ 1..4096 => Err(Errno(errno)),
        _ => Ok(result),
    }
}

pub fn exit(code: usize) -> ! {
    loop {
        // SAFETY: it touches no memory.
        let _ = unsafe { call(nr::EXIT_GROUP, [code]) };
    }
}

pub fn close(fd: usize) {
    // SAFETY: it touches no memory.
    let _ = unsafe { call(nr::CLOSE, [fd]) };
}

pub fn open_read_only(path: &core::ffi::CStr) -> Answer {
    const O_NONBLOCK: usize = 0o4000;
    // SAFETY: the kernel only reads the path.
    unsafe { call(nr::OPEN, [path.as_ptr() as usize, O_NONBLOCK]) }
}

/// Maps fresh memory, and never over an existing mapping.
pub fn map_anonymous(hint: usize, length: usize, protection: usize, flags: usize) -> Answer {
    let flags = flags & !MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
    // SAFETY: without MAP_FIXED nothing is replaced.
    unsafe { call(nr::MMAP, [hint, length, protection, flags, usize::MAX]) }
}

pub fn random() -> usize {
    let mut word = 0;
    // SAFETY: the kernel writes only `word`.
    let answer = unsafe { call(nr::GETRANDOM, [&raw mut word as usize, size_of::<usize>()]) };
    assert!(answer.is_ok());
    word
}

/// This process's use of the machine so far.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub cpu_micros: u64,
    pub page_faults: u64,
    /// The page faults that read from a disk or from swap.
    pub major_faults: u64,
}

pub fn usage() -> Usage {
    let mut fields = [0u64; 18];
    // SAFETY: `fields` has the size of `struct rusage`.
    let answer = unsafe { call(nr::GETRUSAGE, [0, fields.as_mut_ptr() as usize]) };
    // Without the fault count, dirty pages would go unnoticed.
    assert!(answer.is_ok());
    Usage {
        cpu_micros: (fields[0] + fields[2]) * 1_000_000 + fields[1] + fields[3],
        page_faults: fields[8] + fields[9],
        major_faults: fields[9],
    }
}

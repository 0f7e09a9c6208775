//! The host's own system calls.

use core::arch::asm;
use core::ops::Range;

// What `build.rs` takes from the kernel's headers: constants, `nr::*` and `size::*`.
include!(env!("KERNEL_CONSTANTS"));

#[derive(Clone, Copy)]
pub struct Errno(pub usize);

/// What a system call returns.
pub type Answer = Result<usize, Errno>;
/// A range of addresses.
pub type Span = Range<usize>;

pub const PAGE: usize = 4096;
pub const READ_WRITE: usize = PROT_READ | PROT_WRITE;
pub const READ_EXEC: usize = PROT_READ | PROT_EXEC;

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

pub fn open_read_only(path: &core::ffi::CStr, flags: usize) -> Answer {
    // SAFETY: the kernel only reads the path.
    unsafe { call(nr::OPEN, [path.as_ptr() as usize, flags & (O_DIRECTORY | O_NOFOLLOW) | O_NONBLOCK]) }
}

pub fn read(fd: usize, buffer: &mut [u8]) -> Answer {
    // SAFETY: the kernel writes only the buffer.
    unsafe { call(nr::READ, [fd, buffer.as_mut_ptr() as usize, buffer.len()]) }
}

pub fn is_pipe(fd: usize) -> bool {
    // SAFETY: it touches no memory.
    unsafe { call(nr::FCNTL, [fd, F_GETPIPE_SZ]) }.is_ok()
}

pub fn thread_id() -> usize {
    // SAFETY: it touches no memory.
    unsafe { call(nr::GETTID, []) }.unwrap_or_default()
}

pub fn micros(clock: usize) -> u64 {
    let mut time = [0u64; 2];
    // SAFETY: `time` has the layout of `struct timespec`.
    let _ = unsafe { call(nr::CLOCK_GETTIME, [clock, time.as_mut_ptr() as usize]) };
    time[0] * 1_000_000 + time[1] / 1000
}

pub fn sleep(micros: u64) {
    let time = [micros / 1_000_000, micros % 1_000_000 * 1000];
    if micros > 0 {
        // SAFETY: the kernel only reads `time`, which has the layout of `struct timespec`.
        let _ = unsafe { call(nr::NANOSLEEP, [time.as_ptr() as usize]) };
    }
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

pub fn uses_swap() -> bool {
    let mut info = [0u64; size::SYSINFO / 8];
    // SAFETY: `info` has the size of `struct sysinfo`.
    let answer = unsafe { call(nr::SYSINFO, [info.as_mut_ptr() as usize]) };
    let [.., total_swap, free_swap] = *info.first_chunk::<10>().expect("ten fields");
    answer.is_err() || free_swap != total_swap
}

/// This process's use of the machine so far.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub cpu_micros: u64,
    pub peak_bytes: usize,
    pub page_faults: u64,
    /// The page faults that read from a disk or from swap.
    pub major_faults: u64,
}

pub fn usage() -> Usage {
    let mut fields = [0u64; 18];
    // SAFETY: `fields` has the size of `struct rusage`.
    let answer = unsafe { call(nr::GETRUSAGE, [RUSAGE_SELF, fields.as_mut_ptr() as usize]) };
    // Without the fault count, dirty pages would go unnoticed.
    assert!(answer.is_ok());
    Usage {
        cpu_micros: (fields[0] + fields[2]) * 1_000_000 + fields[1] + fields[3],
        peak_bytes: fields[4] as usize * 1024,
        page_faults: fields[8] + fields[9],
        major_faults: fields[9],
    }
}

//! Decides what each of the guest's system calls does. Whatever is not listed ends the warm run.

use crate::host::{Host, Phase};
use crate::sys::{self, Answer, nr};
use crate::{Result, Stop, guest};

/// Signal settings, which the guest can read back. No signal is ever delivered to it: a call
/// that raises one is run cold.
#[derive(Clone, Copy)]
pub struct Signals {
    actions: [[usize; 4]; 64],
    mask: usize,
    stack: [usize; 3],
}

impl Signals {
    pub const INITIAL: Self = Self { actions: [[0; 4]; 64], mask: 0, stack: [0, sys::SS_DISABLE, 0] };

    fn set_action(&mut self, signal: usize, new: usize, old: usize) -> Result<Answer> {
        const UNCATCHABLE: [usize; 2] = [sys::SIGKILL, sys::SIGSTOP];
        match self.actions.get_mut(signal.wrapping_sub(1)) {
            Some(action) if new == 0 || !UNCATCHABLE.contains(&signal) => exchange(action, new, old),
            _ => Ok(Err(sys::EINVAL)),
        }
    }

    fn set_mask(&mut self, how: usize, new: usize, old: usize) -> Result<Answer> {
        let mut given = [self.mask];
        let answer = exchange(&mut given, new, old)?;
        self.mask = match how {
            _ if new == 0 => self.mask,
            sys::SIG_BLOCK => self.mask | given[0],
            sys::SIG_UNBLOCK => self.mask & !given[0],
            sys::SIG_SETMASK => given[0],
            _ => return Ok(Err(sys::EINVAL)),
        };
        Ok(answer)
    }
}

/// Stores a setting at `old` and takes its new value from `new`. Either may be null.
fn exchange<const N: usize>(setting: &mut [usize; N], new: usize, old: usize) -> Result<Answer> {
    let value = if new == 0 { *setting } else { guest::load(new)? };
    if old != 0 {
        guest::store(old, setting)?;
    }
    *setting = value;
    Ok(Ok(0))
}

impl Host {
    /// Changes nothing before it returns [`Stop::Observes`], so that it can be tried again.
    pub fn emulate(&mut self, number: usize, arguments: [usize; 6]) -> Result<Answer> {
        // Some builds of glibc ask this, though it never came into the kernel.
        const ARCH_CET_STATUS: usize = 0x3001;
        let [a, b, c, ..] = arguments;
        let forward = || guest::forward(number, arguments);
        match number {
            nr::READ
            | nr::READV
            | nr::PREAD64
            | nr::WRITE
            | nr::WRITEV
            | nr::LSEEK
            | nr::FSTAT
            | nr::IOCTL
            | nr::FCNTL => self.use_descriptor(number, arguments),
            nr::STAT | nr::LSTAT | nr::NEWFSTATAT | nr::ACCESS | nr::READLINK | nr::READLINKAT => {
                self.inspect_path(number, arguments)
            }
            nr::OPEN => self.open(sys::AT_FDCWD, a, b),
            nr::OPENAT => self.open(a, b, c),
            nr::CLOSE => Ok(self.files.close(a)),
            nr::DUP => self.files.duplicate(a, None),
            nr::DUP3 if a == b => Ok(Err(sys::EINVAL)),
            nr::DUP2 | nr::DUP3 => self.files.duplicate(a, Some(b)),
            nr::POLL => self.poll(a, b, c),

            nr::BRK => self.memory.brk(a).map(Ok),
            nr::MMAP => self.map(arguments),
            nr::MUNMAP => self.memory.unmap(a, b),
            nr::MREMAP => self.memory.remap(arguments),
            nr::MPROTECT => self.memory.protect(a, b, c),
            // Hints on access patterns.
            nr::MADVISE if matches!(c, sys::MADV_NORMAL..=sys::MADV_WILLNEED) => Ok(Ok(0)),
            nr::MADVISE if c == sys::MADV_HUGEPAGE => {
                self.memory.count_huge_pages();
                Ok(Ok(0))
            }

            nr::RT_SIGACTION => self.signals.set_action(a, b, c),
            nr::RT_SIGPROCMASK => self.signals.set_mask(a, b, c),
            nr::SIGALTSTACK => exchange(&mut self.signals.stack, a, b),

            nr::CLOCK_GETTIME => self.read_clock(arguments),
            nr::GETRUSAGE if a == sys::RUSAGE_SELF => self.read_usage(b),
            // malloc's key against double frees, which no output depends on.
            nr::GETRANDOM if (b, c) == (8, sys::GRND_NONBLOCK) && !self.has_malloc_key => {
                guest::store(a, &self.malloc_key)?;
                self.has_malloc_key = true;
                Ok(Ok(b))
            }
            nr::GETRANDOM | nr::GETTIMEOFDAY | nr::TIME => self.observe().and_then(|()| forward()),
            // Some programs seed with it, so it differs between calls.
            nr::GETPID => self.observe().map(|()| Ok(2 + self.calls_made % 4_000_000)),

            nr::ARCH_PRCTL if a == sys::ARCH_SET_FS && self.phase == Phase::Loading => forward(),
            nr::ARCH_PRCTL if a == ARCH_CET_STATUS => Ok(Err(sys::EINVAL)),
            nr::PRLIMIT64
            | nr::GETRLIMIT
            | nr::SCHED_GETAFFINITY
            | nr::SYSINFO
            | nr::UNAME
            | nr::CLOCK_GETRES
            | nr::GETTID
            | nr::GETUID
            | nr::GETEUID
            | nr::GETGID
            | nr::GETEGID => forward(),
            nr::SET_TID_ADDRESS => guest::forward(nr::GETTID, arguments),
            nr::SET_ROBUST_LIST => Ok(Ok(0)),
            nr::FUTEX if b & sys::FUTEX_CMD_MASK == sys::FUTEX_WAKE => Ok(Ok(0)),
            // Their users fall back to older calls.
            nr::RSEQ | nr::STATX => Ok(Err(sys::ENOSYS)),

            // A generator that ignores its seed has only its addresses to vary by.
            nr::EXIT | nr::EXIT_GROUP if self.observe().is_err() && self.requests.arguments().len() > 0 => {
                Err(Stop::Unsupported("ignores its arguments"))
            }
            nr::EXIT | nr::EXIT_GROUP => self.observe().and(Err(Stop::Exited(a as u8))),
            nr::KILL | nr::TKILL | nr::TGKILL => Err(Stop::Failed),
            nr::CLONE | nr::CLONE3 | nr::FORK | nr::VFORK => Err(Stop::Unsupported("starts a thread or a process")),
            nr::FUTEX | nr::NANOSLEEP | nr::CLOCK_NANOSLEEP => Err(Stop::Unsupported("sleeps")),
            _ => Err(Stop::UnknownSyscall(number)),
        }
    }

    fn read_clock(&mut self, arguments: [usize; 6]) -> Result<Answer> {
        const CPU_CLOCKS: [usize; 2] = [sys::CLOCK_PROCESS_CPUTIME_ID, sys::CLOCK_THREAD_CPUTIME_ID];
        self.observe()?;
        match arguments[0] as i32 {
            // The CPU clocks of the process and the thread, which have negative aliases.
            clock if clock < 0 || CPU_CLOCKS.contains(&(clock as usize)) => {
                let micros = self.call_micros(sys::usage());
                guest::store(arguments[1], &[micros / 1_000_000, micros % 1_000_000 * 1000])?;
                Ok(Ok(0))
            }
            _ => guest::forward(nr::CLOCK_GETTIME, arguments),
        }
    }

    fn read_usage(&mut self, address: usize) -> Result<Answer> {
        self.observe()?;
        let micros = self.call_micros(sys::usage());
        let mut usage = [0; 18];
        (usage[0], usage[1]) = (micros / 1_000_000, micros % 1_000_000);
        guest::store(address, &usage)?;
        Ok(Ok(0))
    }
}

//! Decides what each of the guest's system calls does. Whatever is not listed ends the warm run.

use crate::files::Target;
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
            | nr::GETDENTS64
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
            nr::PIPE2 => self.make_pipe(a, b),
            nr::EVENTFD2 => self.make_counter(a, b),
            nr::EPOLL_CREATE1 => self.files.add(Target::EventSet).map(Ok),
            nr::EPOLL_CTL => self.watch(arguments),
            nr::EPOLL_WAIT | nr::EPOLL_PWAIT => self.wait_for_events(arguments),

            nr::BRK => self.memory.brk(a).map(Ok),
            nr::MMAP => self.map(arguments),
            nr::MUNMAP => self.memory.unmap(a, b),
            nr::MREMAP => self.memory.remap(arguments),
            nr::MPROTECT => self.memory.protect(a, b, c),
            nr::MADVISE => self.memory.advise(a, b, c),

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
            nr::GETRANDOM | nr::GETTIMEOFDAY | nr::TIME => self.observe_once_loaded().and_then(|()| forward()),
            // Some programs seed with it, so it differs between calls.
            nr::GETPID => self.observe_once_loaded().map(|()| Ok(2 + self.calls_made % 4_000_000)),

            nr::ARCH_PRCTL if a == sys::ARCH_SET_FS => self.threads.set_pointer(b).map(|()| Ok(0)),
            nr::ARCH_PRCTL if a == ARCH_CET_STATUS => Ok(Err(sys::EINVAL)),
            // Runtimes turn core dumps off, and ask for more descriptors.
            nr::PRLIMIT64 if c != 0 && self.phase == Phase::Loading && b != sys::RLIMIT_STACK => Ok(Ok(0)),
            // The kernel knows neither the guest's process id nor its threads.
            nr::CAPGET => guest::store(a + 4, &0u32).and_then(|()| forward()),
            nr::SCHED_GETAFFINITY => guest::forward(number, [0, b, c, 0, 0, 0]),
            nr::PRLIMIT64
            | nr::GETRLIMIT
            | nr::SYSINFO
            | nr::UNAME
            | nr::CLOCK_GETRES
            | nr::GETCWD
            | nr::GETPGID
            | nr::GETUID
            | nr::GETEUID
            | nr::GETGID
            | nr::GETEGID => forward(),
            nr::PRCTL if a == sys::PR_SET_NAME || a == sys::PR_SET_VMA => Ok(Ok(0)),
            // Their users do without, or fall back to older calls.
            nr::RSEQ | nr::STATX | nr::CLONE3 | nr::PKEY_ALLOC | nr::IO_URING_SETUP | nr::MEMBARRIER => {
                Ok(Err(sys::ENOSYS))
            }

            nr::CLONE => self.start_thread(arguments),
            nr::FORK | nr::VFORK => Err(Stop::Unsupported("starts a process")),
            nr::GETTID => Ok(Ok(self.threads.id())),
            nr::SET_TID_ADDRESS => {
                self.threads.set_id_address(a);
                Ok(Ok(self.threads.id()))
            }
            nr::SET_ROBUST_LIST => Ok(Ok(0)),
            nr::FUTEX => self.threads.futex(arguments),
            nr::NANOSLEEP => self.threads.sleep(a, None),
            nr::CLOCK_NANOSLEEP => self.threads.sleep(c, (b & sys::TIMER_ABSTIME != 0).then_some(a)),
            nr::SCHED_YIELD => {
                self.threads.yields = true;
                Ok(Ok(0))
            }
            // Go's request to make way, which a thread also sees at its next function call.
            nr::TGKILL if c == sys::SIGURG => Ok(Ok(0)),
            nr::EXIT if self.threads.end()? => Ok(Ok(0)),

            // A generator that ignores its seed has only its addresses to vary by.
            nr::EXIT | nr::EXIT_GROUP if self.observe().is_err() && self.arguments().len() > 0 => {
                Err(Stop::Unsupported("ignores its arguments"))
            }
            nr::EXIT | nr::EXIT_GROUP => self.observe().and(Err(Stop::Exited(a as u8))),
            nr::KILL | nr::TKILL | nr::TGKILL => Err(Stop::Failed),
            _ => Err(Stop::UnknownSyscall(number)),
        }
    }

    fn read_clock(&mut self, arguments: [usize; 6]) -> Result<Answer> {
        const CPU_CLOCKS: [usize; 2] = [sys::CLOCK_PROCESS_CPUTIME_ID, sys::CLOCK_THREAD_CPUTIME_ID];
        self.observe_once_loaded()?;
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
        self.observe_once_loaded()?;
        let micros = self.call_micros(sys::usage());
        let mut usage = [0; 18];
        (usage[0], usage[1]) = (micros / 1_000_000, micros % 1_000_000);
        guest::store(address, &usage)?;
        Ok(Ok(0))
    }
}

//! The main loop: run the guest up to its first observation, take a snapshot, and serve every
//! call from there.

use alloc::vec::Vec;
use core::convert::Infallible;
use core::ffi::CStr;

use crate::cpu::{self, Context, Event, FloatState};
use crate::files::Files;
use crate::memory::Memory;
use crate::protocol::{self, Kind, Replies, Reply, Requests};
use crate::runtime::Startup;
use crate::sys::{self, Span, Usage, nr};
use crate::syscalls::Signals;
use crate::{Result, Stop, arguments, elf, patch};

/// The harness learns of progress at least this often, in CPU microseconds.
const FLUSH_INTERVAL: u64 = 10_000;

/// About what the kernel takes for a small read or write, in microseconds. Each is charged this
/// much, so that a program which flushes every line is no faster than it is cold.
const DESCRIPTOR_USE_COST: u64 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The C library and the dynamic loader are setting up.
    Loading,
    /// The program runs, but has seen nothing of a call.
    Starting,
    Serving,
}

pub struct Host {
    pub phase: Phase,
    pub program: &'static CStr,
    pub output_limit: usize,
    /// The file that takes the place of stdout, or empty.
    pub output_file: &'static [u8],
    pub requests: Requests,
    pub calls_made: usize,
    pub memory: Memory,
    pub files: Files,
    pub signals: Signals,
    pub output: Vec<u8>,
    pub malloc_key: usize,
    pub has_malloc_key: bool,
    pub context: Context,
    pub loader: Span,
    pub entry: usize,
    replies: Replies,
    /// The CPU time that it took to reach the snapshot.
    pub startup_micros: u64,
    pub major_faults: u64,
    pub call_started: u64,
}

/// What is restored besides memory.
pub struct Snapshot {
    context: Context,
    floats: FloatState,
    files: Files,
    signals: Signals,
    output_length: usize,
    has_malloc_key: bool,
}

impl Host {
    pub fn new(output_limit: usize, output_file: &'static [u8], program: &'static CStr) -> Self {
        Self {
            phase: Phase::Loading,
            program,
            output_limit,
            output_file,
            requests: Requests::default(),
            calls_made: 0,
            memory: Memory::default(),
            files: Files::new(output_file.is_empty()),
            signals: Signals::INITIAL,
            output: Vec::new(),
            malloc_key: sys::random(),
            has_malloc_key: false,
            context: Context::new(0, 0),
            loader: 0..0,
            entry: 0,
            replies: Replies::default(),
            startup_micros: 0,
            major_faults: 0,
            call_started: 0,
        }
    }

    pub fn run(mut self, startup: &Startup) -> ! {
        let Err(stop) = self.serve(startup);
        self.replies.flush();
        match stop {
            Stop::Unsupported(reason) => protocol::refuse(reason),
            Stop::UnknownSyscall(number) => protocol::refuse(&alloc::format!("makes system call {number}")),
            _ => protocol::refuse("fails before it reads its input"),
        }
    }

    /// Must precede anything that shows the guest what differs between calls.
    pub fn observe(&self) -> Result<()> {
        if self.phase == Phase::Serving { Ok(()) } else { Err(Stop::Observes) }
    }

    /// Whether the current system call is the dynamic loader's, before the snapshot.
    pub fn is_loading(&self) -> bool {
        self.phase != Phase::Serving && self.loader.contains(&self.context.next_instruction)
    }

    /// The CPU time that the current call would have used in a process of its own.
    pub fn call_micros(&self, now: Usage) -> u64 {
        self.startup_micros + now.cpu_micros - self.call_started
    }

    fn serve(&mut self, startup: &Startup) -> Result<Infallible> {
        self.requests.advance();
        let argument_count = self.requests.arguments().len();
        let snapshot = self.start(startup)?;
        let mut flushed_at = self.call_started;
        loop {
            if self.requests.arguments().len() != argument_count {
                return Err(Stop::Unsupported("is called with varying numbers of arguments"));
            }
            self.set_arguments()?;
            self.rewind(&snapshot);
            let Err(stop) = self.run_guest();
            let now = self.finish_call(stop)?;

            let waits = self.requests.batch_is_done();
            let flushes = waits || now.cpu_micros - flushed_at >= FLUSH_INTERVAL;
            if flushes {
                self.replies.flush();
                flushed_at = now.cpu_micros;
            }
            self.requests.advance();
            // After a light call, the cost of restoring is too small to be worth a second reading.
            let heavy = flushes || now.cpu_micros - self.call_started > 100;
            self.call_started = if heavy { sys::usage() } else { now }.cpu_micros;
        }
    }

    pub fn set_arguments(&self) -> Result<()> {
        self.requests.arguments().enumerate().try_for_each(|(index, argument)| arguments::set(index, argument))
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.memory.save()?;
        Ok(Snapshot {
            context: self.context,
            floats: FloatState::save(),
            files: self.files,
            signals: self.signals,
            output_length: self.output.len(),
            has_malloc_key: self.has_malloc_key,
        })
    }

    /// Brings back all but memory.
    pub fn rewind(&mut self, snapshot: &Snapshot) {
        self.context = snapshot.context;
        self.files = snapshot.files;
        self.signals = snapshot.signals;
        self.output.truncate(snapshot.output_length);
        self.has_malloc_key = snapshot.has_malloc_key;
        snapshot.floats.restore();
    }

    /// Handles the pending event, and those that follow, until the guest has to stop.
    pub fn run_guest(&mut self) -> Result<Infallible> {
        loop {
            match self.context.event {
                Event::PatchedSyscall | Event::TrappedSyscall => {
                    self.patch_syscall()?;
                    let (number, arguments) = self.context.syscall();
                    let answer = self.emulate(number, arguments)?;
                    self.context.answer(answer);
                    // A static C library is ready once it has its thread pointer.
                    if self.loader.is_empty() && (number, arguments[0]) == (nr::ARCH_PRCTL, sys::ARCH_SET_FS) {
                        self.end_loading()?;
                    }
                }
                Event::Crashed if self.context.next_instruction == elf::END_OF_LOADING => {
                    self.context.next_instruction = self.entry;
                    self.end_loading()?;
                }
                Event::Paused => {}
                Event::TouchedArguments => self.observe()?,
                Event::Crashed => return Err(Stop::Failed),
            }
            cpu::resume(&mut self.context);
        }
    }

    fn end_loading(&mut self) -> Result<()> {
        self.context.event = Event::Paused;
        if self.phase == Phase::Loading { Err(Stop::Loaded) } else { Ok(()) }
    }

    /// Nothing is patched before the snapshot, since start-up runs only once.
    pub fn patch_syscall(&mut self) -> Result<()> {
        let next = self.context.next_instruction;
        if self.context.event == Event::TrappedSyscall
            && self.phase == Phase::Serving
            && let Some(text) = self.memory.text_at(next)
        {
            self.context.next_instruction = patch::redirect(next, text)?;
        }
        Ok(())
    }

    /// Queues the reply and restores memory. Returns the usage at the moment the guest stopped.
    fn finish_call(&mut self, stop: Stop) -> Result<Usage> {
        let (kind, exit_code, payload) = match stop {
            Stop::Exited(code) => (Kind::Exited, code, &self.output[..]),
            Stop::Failed => (Kind::Failed, 0, &[][..]),
            _ => return Err(stop),
        };
        let now = sys::usage();
        if now.major_faults != self.major_faults {
            // A page may have come back from swap, where no restore could find it.
            self.replies.flush();
            sys::exit(1);
        }
        let peak_bytes = self.memory.restore(now.page_faults)?;
        self.replies.push(&Reply {
            kind,
            exit_code,
            cpu_micros: self.call_micros(now) + self.files.uses * DESCRIPTOR_USE_COST,
            peak_kib: peak_bytes as u64 / 1024,
            payload,
        });
        self.calls_made += 1;
        Ok(now)
    }
}

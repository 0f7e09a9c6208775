//! The main loop: run the guest up to its first observation, take a snapshot, and serve every
//! call from there.

use alloc::vec::Vec;
use core::convert::Infallible;
use core::ffi::CStr;

use crate::cpu::{self, Context, Event, FloatState};
use crate::files::{Files, Target};
use crate::memory::Memory;
use crate::patch::Patches;
use crate::peer::Peer;
use crate::protocol::{self, Ending, Input, Replies, Reply, Requests};
use crate::runtime::Startup;
use crate::sys::{self, Usage, nr};
use crate::syscalls::Signals;
use crate::threads::Threads;
use crate::{Kind, Result, Stop, arguments, elf};

/// The harness learns of progress at least this often, in CPU microseconds.
const FLUSH_INTERVAL: u64 = 10_000;

/// About what the kernel takes for a small read or write, in microseconds. Each is charged this
/// much, so that a program which flushes every line is no faster than it is cold.
const DESCRIPTOR_USE_COST: u64 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The dynamic loader, the libraries and any interpreter are setting up.
    Loading,
    /// The program runs, but has seen nothing of a call.
    Starting,
    Serving,
}

pub struct Host {
    pub phase: Phase,
    pub kind: Kind,
    pub command: Vec<&'static CStr>,
    pub output_limit: usize,
    /// The file that takes the place of stdout, or empty.
    pub output_file: &'static [u8],
    pub requests: Requests,
    pub calls_made: usize,
    pub memory: Memory,
    pub files: Files,
    pub signals: Signals,
    pub threads: Threads,
    /// Present in a dialogue.
    pub peer: Option<Peer>,
    pub output: Vec<u8>,
    pub malloc_key: usize,
    pub has_malloc_key: bool,
    pub context: Context,
    pub is_static: bool,
    pub entry: usize,
    patches: Patches,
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
    threads: Threads,
    output_length: usize,
    has_malloc_key: bool,
}

impl Host {
    pub fn new(output_limit: usize, output_file: &'static [u8], kind: Kind, command: Vec<&'static CStr>) -> Self {
        let peer = sys::is_pipe(0).then(Peer::new);
        let (stdin, stdout) = match peer {
            Some(_) => (Target::FromPeer, Target::ToPeer),
            None => (Target::Input(Input::Stdin), Target::Output { kept: output_file.is_empty(), pipe: true }),
        };
        Self {
            phase: Phase::Loading,
            kind,
            command,
            output_limit,
            output_file,
            requests: Requests::default(),
            calls_made: 0,
            memory: Memory::default(),
            files: Files::new(stdin, stdout),
            signals: Signals::INITIAL,
            threads: Threads::new(),
            peer,
            output: Vec::new(),
            malloc_key: sys::random(),
            has_malloc_key: false,
            context: Context::new(0, 0),
            is_static: false,
            entry: 0,
            patches: Patches::default(),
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

    /// The same for clocks, seeds and the like, which libraries and interpreters read as they load.
    pub fn observe_once_loaded(&self) -> Result<()> {
        if self.phase == Phase::Loading { Ok(()) } else { self.observe() }
    }

    /// The call's arguments that are part of the guest's `argv`.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.requests.arguments().take(if self.kind == Kind::Interpreter { 0 } else { usize::MAX })
    }

    /// The CPU time that the current call would have used in a process of its own.
    pub fn call_micros(&self, now: Usage) -> u64 {
        self.startup_micros + now.cpu_micros - self.call_started
    }

    fn serve(&mut self, startup: &Startup) -> Result<Infallible> {
        self.requests.advance();
        let argument_count = self.requests.arguments().len();
        let snapshot = self.start(startup)?;
        if let Some(peer) = &mut self.peer {
            peer.is_linked = true;
        }
        let mut flushed_at = self.call_started;
        loop {
            if self.requests.arguments().len() != argument_count {
                return Err(Stop::Unsupported("is called with varying numbers of arguments"));
            }
            self.set_arguments()?;
            self.rewind(&snapshot)?;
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

    /// Puts them where the guest will look.
    pub fn set_arguments(&mut self) -> Result<()> {
        if self.kind == Kind::Interpreter {
            self.requests.join_arguments();
        }
        self.arguments().enumerate().try_for_each(|(index, argument)| arguments::set(index, argument))
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        if self.files.real_descriptors().next().is_some() {
            return Err(Stop::Unsupported("keeps a file open"));
        }
        self.memory.save()?;
        Ok(Snapshot {
            context: self.context,
            floats: FloatState::save(),
            files: self.files,
            signals: self.signals,
            threads: self.threads.clone(),
            output_length: self.output.len(),
            has_malloc_key: self.has_malloc_key,
        })
    }

    /// Brings back all but memory.
    pub fn rewind(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.context = snapshot.context;
        self.files.real_descriptors().for_each(sys::close);
        self.files = snapshot.files;
        self.signals = snapshot.signals;
        self.output.truncate(snapshot.output_length);
        self.has_malloc_key = snapshot.has_malloc_key;
        snapshot.floats.restore();
        self.threads.rewind(&snapshot.threads)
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
                    if self.threads.yields {
                        self.switch_threads()?;
                    }
                    // A static C library is ready once it has its thread pointer.
                    let sets_pointer = (number, arguments[0]) == (nr::ARCH_PRCTL, sys::ARCH_SET_FS);
                    if sets_pointer && self.is_static && self.kind != Kind::Interpreter {
                        self.end_loading()?;
                    }
                }
                Event::Paused => {}
                Event::TouchedArguments => self.observe()?,
                Event::Crashed => self.recover()?,
            }
            cpu::resume(&mut self.context);
        }
    }

    /// Fails unless the crash was of the host's own making.
    fn recover(&mut self) -> Result<()> {
        let Context { next_instruction: next, fault_address, .. } = self.context;
        if next == elf::END_OF_LOADING {
            self.context.next_instruction = self.entry;
            self.end_loading()
        } else if let Some(moved) = self.patches.moved_from(next.wrapping_sub(1)) {
            self.context.next_instruction = moved;
            Ok(())
        } else if next != fault_address && self.memory.open_sparse(fault_address)? {
            Ok(())
        } else {
            Err(Stop::Failed)
        }
    }

    fn end_loading(&mut self) -> Result<()> {
        self.context.event = Event::Paused;
        if self.phase == Phase::Loading { Err(Stop::Loaded) } else { Ok(()) }
    }

    /// Nothing is patched before the snapshot, since start-up runs only once.
    fn patch_syscall(&mut self) -> Result<()> {
        let next = self.context.next_instruction;
        if self.context.event == Event::TrappedSyscall
            && self.phase == Phase::Serving
            && let Some(text) = self.memory.text_at(next)
        {
            self.context.next_instruction = self.patches.redirect(self.context.syscall().0, next, text)?;
        }
        Ok(())
    }

    /// Queues the reply and restores memory. Returns the usage at the moment the guest stopped.
    fn finish_call(&mut self, stop: Stop) -> Result<Usage> {
        let (ending, exit_code, payload) = match stop {
            Stop::Exited(code) if self.threads.end_overlap().is_ok() => (Ending::Exited, code, &self.output[..]),
            Stop::Exited(_) | Stop::Failed => (Ending::Failed, 0, &[][..]),
            _ => return Err(stop),
        };
        if let Some(peer) = &mut self.peer {
            peer.end_call();
        }
        let now = sys::usage();
        if core::mem::replace(&mut self.major_faults, now.major_faults) != now.major_faults && sys::uses_swap() {
            // A page may have come back from swap, where no restore could find it.
            self.replies.flush();
            sys::exit(1);
        }
        let peak_bytes = self.memory.restore(now.page_faults)?;
        self.replies.push(&Reply {
            ending,
            exit_code,
            cpu_micros: now.cpu_micros - self.call_started + self.files.uses * DESCRIPTOR_USE_COST,
            startup_micros: self.startup_micros,
            peak_kib: peak_bytes as u64 / 1024,
            payload,
        });
        self.calls_made += 1;
        Ok(now)
    }
}

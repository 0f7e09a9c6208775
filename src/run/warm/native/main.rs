//! `native-host OUTPUT_LIMIT OUTPUT_FILE KIND COMMAND...` runs one x86-64 program on many inputs in a
//! single process, by rewinding it. `docs/internals/warm-native.md` has the design.
//!
//! It uses no libc, because the program that it loads (the guest) owns the thread pointer.

#![no_std]
#![no_main]
#![warn(clippy::undocumented_unsafe_blocks)]

extern crate alloc;

mod address_seeds;
mod arguments;
mod cpu;
mod elf;
mod files;
mod guest;
mod host;
mod io;
mod layout;
mod mappings;
mod memory;
mod pages;
mod patch;
mod paths;
mod peer;
mod protocol;
mod runtime;
mod start;
mod sys;
mod syscalls;
mod threads;
mod wakeups;

use host::Host;
use runtime::Startup;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Its threads are its author's, and so might race.
    Program,
    /// Its threads are its runtime's.
    Runtime,
    /// A runtime whose script reads each call's arguments from a file. It has loaded once it opens that.
    Interpreter,
}

/// Why the guest cannot simply carry on.
enum Stop {
    /// Its libraries are in place, and its own code has yet to run.
    Loaded,
    /// It is about to see something that differs between calls, and there is no snapshot yet.
    Observes,
    Exited(u8),
    /// It crashed, wrote too much or might have raced; a cold run has to tell which.
    Failed,
    /// It does something that the host cannot reproduce or undo.
    Unsupported(&'static str),
    UnknownSyscall(usize),
}

impl From<sys::Errno> for Stop {
    fn from(_: sys::Errno) -> Self {
        Self::Unsupported("needs something that the kernel refused")
    }
}

type Result<T> = core::result::Result<T, Stop>;

fn main(startup: &Startup) -> ! {
    let [_, limit, output_file, kind, ref command @ ..] = startup.arguments[..] else {
        protocol::refuse("usage: native-host OUTPUT_LIMIT OUTPUT_FILE KIND COMMAND...")
    };
    let kind = match kind.to_bytes() {
        b"runtime" => Kind::Runtime,
        b"interpreter" => Kind::Interpreter,
        _ => Kind::Program,
    };
    let Some(limit) = limit.to_str().ok().and_then(|text| text.parse().ok()) else {
        protocol::refuse("the output limit is not a number")
    };
    Host::new(limit, output_file.to_bytes(), kind, command.to_vec()).run(startup)
}

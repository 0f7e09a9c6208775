//! `native-host OUTPUT_LIMIT OUTPUT_FILE PROGRAM` runs one x86-64 program on many inputs in a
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
mod protocol;
mod runtime;
mod start;
mod sys;
mod syscalls;

use host::Host;
use runtime::Startup;

/// Why the guest cannot simply carry on.
enum Stop {
    /// Its libraries are in place, and its own code has yet to run.
    Loaded,
    /// It is about to see something that differs between calls, and there is no snapshot yet.
    Observes,
    Exited(u8),
    /// It crashed or wrote too much; a cold run has to tell which.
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
    let [_, limit, output_file, program] = startup.arguments[..] else {
        protocol::refuse("usage: native-host OUTPUT_LIMIT OUTPUT_FILE PROGRAM")
    };
    let Some(limit) = limit.to_str().ok().and_then(|text| text.parse().ok()) else {
        protocol::refuse("the output limit is not a number")
    };
    Host::new(limit, output_file.to_bytes(), program).run(startup)
}

//! Many calls in one long-lived host process. Whatever the host cannot vouch for runs cold.

mod dialogues;
mod hosting;
mod patience;
mod protocol;
mod runner;
mod session;

use std::time::Duration;

use include_dir::{Dir, include_dir};

use super::{Command, NamedFile, Program, Timeouts, Usage};
pub use dialogues::WarmDialogues;
pub use runner::WarmRunner;

/// Empty on architectures that the native host does not support.
pub const NATIVE_HOST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/native-host"));
pub const PYTHON_HOST: &[u8] = include_bytes!("python/host.py");
pub const NODE_HOST: &[u8] = include_bytes!("node/host.js");
pub static JAVA_HOST_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/run/warm/java");

/// How to start the host of one program.
#[derive(Clone, Debug)]
pub struct Host {
    /// Followed by the output limit, the output file and `target`.
    pub command: Command,
    pub target: Vec<std::ffi::OsString>,
    /// How many times slower than a warm call a cold one may plausibly be.
    pub cold_slowdown: u32,
    /// Whether it is replaced now and then, to draw new addresses and hash seeds.
    pub renews: bool,
    /// Whether it can be one side of a dialogue.
    pub converses: bool,
    /// Whether it empties the working folder after each call.
    pub empties_folder: bool,
}

/// A program, and the host that runs it.
#[derive(Clone, Copy)]
struct Hosted<'a> {
    program: &'a Program,
    host: &'a Host,
}

impl<'a> Hosted<'a> {
    /// The program's own files, where its host would lose them between calls.
    fn files_for_each_call(self) -> &'a [NamedFile] {
        if self.host.empties_folder { &self.program.files } else { &[] }
    }

    /// Whether a cold run would surely keep the limits too, as far as they decide a verdict.
    fn vouches_for(self, usage: Usage) -> bool {
        usage.cpu <= self.most_vouched_time() && usage.memory <= self.program.limits.memory / 2
    }

    fn most_vouched_time(self) -> Duration {
        self.program.limits.time / if self.program.timeouts == Timeouts::Judged { self.host.cold_slowdown } else { 1 }
    }
}

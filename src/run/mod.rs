//! Program + input + limits → outcome. Knows nothing of problems or answers.

mod blob;
mod cold;
mod confine;
mod detach;
mod dialogue;
mod elf;
pub mod interrupt;
mod lease;
mod live;
mod machine;
mod pipe;
mod quickest;
mod supervisor;
mod turns;
mod warm;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use blob::Blob;
pub use cold::ColdRunner;
pub use confine::{Confinement, Protection};
pub use detach::detach;
pub use dialogue::{Conversation, Dialogue, Line, Transcript};
pub use lease::Lease;
pub use live::LiveRun;
pub use machine::{Machine, cpu_model};
pub use quickest::QuickestRun;
pub use supervisor::{SUPERVISOR_NAME, serve as serve_as_supervisor};
pub use warm::{Host, JAVA_HOST_SOURCES, NATIVE_HOST, NODE_HOST, PYTHON_HOST, WarmDialogues, WarmRunner};

use crate::model::Limits;

/// What to start, and what it may read besides the system's libraries and its own folder.
#[derive(Clone, Debug, Default)]
pub struct Command {
    pub argv: Vec<OsString>,
    pub env: Vec<(String, OsString)>,
    pub readable: Vec<PathBuf>,
    /// Opens `/proc/self`, which sanitizers need.
    pub inspects_itself: bool,
    /// Bytes of stack, if less than the whole memory limit.
    pub stack: Option<u64>,
}

/// A file in the working folder. A name that ends in `/` is an empty folder.
pub type NamedFile = (String, Blob);

/// Everything about a run that is the same for each input.
#[derive(Debug)]
pub struct Program {
    pub command: Command,
    pub limits: Limits,
    pub files: Vec<NamedFile>,
    /// The file that takes the place of stdout.
    pub output_file: Option<String>,
    /// A file or folder to read back into `Outcome::kept`.
    pub kept: Option<String>,
    pub timeouts: Timeouts,
    pub quickest: QuickestRun,
    /// Set once a timeout has repeated with nothing else running.
    proven_slow: AtomicBool,
    /// How many failures of starved runs have repeated with nothing else running.
    proven_failures: AtomicU32,
}

impl Program {
    pub fn new(command: Command, limits: Limits) -> Self {
        Self {
            command,
            limits,
            files: Vec::new(),
            output_file: None,
            kept: None,
            timeouts: Timeouts::Judged,
            quickest: QuickestRun::default(),
            proven_slow: AtomicBool::new(false),
            proven_failures: AtomicU32::new(0),
        }
    }
}

/// What it means when a program runs out of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timeouts {
    /// It is a verdict, so one on a busy machine is confirmed alone.
    Judged,
    /// It is nobody's verdict. Only a narrow miss gets a second run.
    Expected,
    /// The limit is a guess, so not even a narrow miss does.
    Probed,
}

/// What varies from run to run.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub args: Vec<String>,
    pub stdin: Blob,
    pub files: Vec<NamedFile>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signaled(i32),
    /// Stopped for its CPU time.
    OutOfTime,
    /// Stopped by the wall guard.
    Idle,
    OutOfMemory,
    OutOfOutput,
    /// Stopped for what it wrote in its folder.
    OutOfDisk,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    /// How much of `wall` it spent waiting for a busy CPU. Sampled, and so zero for a short run.
    pub starved: Duration,
    /// Peak resident bytes.
    pub memory: u64,
}

impl Usage {
    pub fn max(self, other: Self) -> Self {
        let (cpu, wall, starved) =
            (self.cpu.max(other.cpu), self.wall.max(other.wall), self.starved.max(other.starved));
        Self { cpu, wall, starved, memory: self.memory.max(other.memory) }
    }
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    pub usage: Usage,
    pub output: Blob,
    /// The start and the end of stderr. Empty after a warm run.
    pub stderr: Vec<u8>,
    pub kept: Vec<NamedFile>,
    pub warm: bool,
}

impl Outcome {
    /// The CPU time that it took to get. A warm run's `usage.cpu` also counts a start-up that ran only once.
    pub fn cost(&self) -> Duration {
        if self.warm { self.usage.wall } else { self.usage.cpu }
    }

    pub fn kept_file(&self, name: &str) -> Option<&Blob> {
        self.kept.iter().find(|(kept, _)| kept == name).map(|(_, content)| content)
    }
}

pub trait Runner {
    /// Runs the calls in order. It may stop early, after a killed or a slow call,
    /// so the outcomes are those of a non-empty prefix.
    fn run(&mut self, calls: &[Call]) -> Result<Vec<Outcome>>;

    /// Why this runner gave up running warm, said once.
    fn take_notice(&mut self) -> Option<String> {
        None
    }
}

/// Such as `SIGSEGV`.
pub fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal).map_or_else(|| format!("signal {signal}"), Into::into)
}

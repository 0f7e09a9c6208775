//! What `run`, `listen` and `--watch` have to tell.

use std::path::PathBuf;
use std::time::Duration;

use super::{Hint, Verdict};

/// How one run ended. Its output was compared with nothing.
pub struct RunSummary {
    pub name: String,
    pub cpu: Duration,
    pub memory: u64,
    /// With its cause in a few words.
    pub failure: Option<(Verdict, String)>,
    pub hint: Option<Hint>,
}

pub enum WatchEvent {
    /// The first run has no save behind it.
    Started {
        saved: Option<PathBuf>,
    },
    Waiting,
}

pub enum ListenEvent {
    Ready { port: u16, is_usual_port: bool, folder: PathBuf },
    Received(ReceivedProblem),
    Refused(String),
}

pub struct ReceivedProblem {
    pub title: String,
    pub folder: PathBuf,
    pub samples: usize,
    pub is_interactive: bool,
    /// It had been received before.
    pub was_there: bool,
    /// What the user has where samples would have gone.
    pub kept: Vec<PathBuf>,
    /// The keys of `problem.toml` for which no usable value was sent.
    pub left_out: Vec<&'static str>,
}

//! Runs a command of this program again on every save of a file that it uses.
//!
//! The command is a child process, so that it can be abandoned at any point and starts afresh.

mod folders;
mod saves;

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::{Context, Result};

use crate::model::WatchEvent;
use crate::run::interrupt;
use saves::Saves;

pub struct WatchedCommand {
    /// With the program's name first.
    pub words: Vec<OsString>,
    /// The files and folders that it names as inputs. They need not exist.
    pub inputs: Vec<PathBuf>,
    /// The files and folders that it writes.
    pub outputs: Vec<PathBuf>,
    /// Nothing in these matters, whoever writes it.
    pub caches: Vec<PathBuf>,
    /// Opened afresh as the stdin of each run.
    pub stdin: Option<PathBuf>,
}

impl WatchedCommand {
    /// Returns on an interrupt, when no run is left.
    pub fn repeat(&self, listener: impl Fn(WatchEvent)) -> Result<()> {
        interrupt::watch()?;
        // Whatever an abandoned run leaves behind goes with this folder.
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let (mut saved, mut missing) = (None, Vec::new());
        loop {
            let mut saves = Saves::begin(self, scratch.path(), missing)?;
            listener(WatchEvent::Started { saved: saved.take() });
            let mut run = Some(self.start(scratch.path())?);
            while saved.is_none() {
                if interrupt::raised() {
                    return run.map_or(Ok(()), |mut child| Ok(interrupt::pass_on(&mut child)?));
                }
                if let Some(status) = run.as_mut().map(Child::try_wait).transpose()?.flatten() {
                    run = None;
                    saves.run_has_ended(status);
                    listener(WatchEvent::Waiting);
                }
                saved = saves.next();
            }
            if let Some(mut abandoned) = run {
                // An interrupt would make it write reports of its unfinished work.
                abandoned.kill()?;
                abandoned.wait()?;
            }
            missing = saves.into_missing();
        }
    }

    fn start(&self, scratch: &Path) -> Result<Child> {
        let mut command = Command::new("/proc/self/exe");
        command.arg0(&self.words[0]).args(&self.words[1..]).env("TMPDIR", scratch);
        // A file that is missing for the moment gives no input.
        if let Some(path) = &self.stdin {
            command.stdin(File::open(path).or_else(|_| File::open("/dev/null"))?);
        }
        command.spawn().context("cannot start the command")
    }
}

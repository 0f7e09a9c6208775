//! A small process that starts, watches and ends one run at a time.
//!
//! It is a process of its own for three reasons: a child's peak memory starts from its
//! parent's, orphans must be adopted by whoever owns the run, and somebody has to clean up
//! when the harness is killed.

mod activity;
mod caller;
mod capture;
mod folder;
mod footprint;
mod gate;
mod link;
mod processes;
mod space;
mod spawn;
mod watch;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::Resource;
use rustix::thread::{CapabilitySet, CapabilitySets};
use serde::{Deserialize, Serialize};

pub(super) use activity::Activity;
pub(super) use capture::Ends;
use folder::WorkingFolder;
use footprint::Footprint;
pub(super) use link::Link;

use super::confine::files::Rules;
use super::confine::filter::{self, Pass};
use super::{Confinement, Ending, Usage};
use crate::model::Limits;

/// The program name under which the binary acts as a supervisor.
pub const SUPERVISOR_NAME: &str = "supervisor";
/// Each run adds a rule to its ruleset, and each rule slows the start of a run.
const RUNS_PER_RULESET: u32 = 64;
const RULESETS_KEPT: usize = 8;
/// With fewer, looking at a run's processes and folder could fail, and its limits with it.
const LEAST_OPEN_FILES: u64 = 64;

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Run(RunRequest),
    /// Ends the run in progress, if there still is one.
    Stop,
    Clear,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RunRequest {
    pub argv: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub readable: Vec<OsString>,
    pub inspects_itself: bool,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    pub stack: u64,
    pub output: u64,
    pub disk: u64,
    /// The program writes to a pipe, which is copied to the second descriptor up to the limit.
    pub captures_stdout: bool,
    /// Otherwise the third descriptor is its stderr.
    pub captures_stderr: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub ending: Ending,
    pub usage: Usage,
    pub stderr: Vec<u8>,
    /// The run has left something in its folder.
    pub has_files: bool,
    /// At some time during the run, which matters only to a run that writes.
    pub disk_was_full: bool,
    pub was_refused_space: bool,
}

impl Report {
    pub fn breaks(&self, limits: &Limits) -> bool {
        let was_stopped = !matches!(self.ending, Ending::Exited(_) | Ending::Signaled(_));
        was_stopped || self.usage.cpu > limits.time || self.usage.memory > limits.memory
    }
}

struct KeptRules {
    rules: Rules,
    runs: u32,
}

struct Supervisor {
    confinement: Option<Confinement>,
    pass: Pass,
    listener: Option<OwnedFd>,
    folder: WorkingFolder,
    rulesets: HashMap<Vec<OsString>, KeptRules>,
    most_tasks: usize,
    footprint: Footprint,
    /// Keeps 3 and 4 taken, so that no descriptor is overwritten on its way to a run.
    _placeholders: [File; 2],
}

/// Tells the harness on stdin where its folder is, and serves it until it hangs up or dies.
pub fn serve() -> Result<()> {
    // SAFETY: the harness passes a socket as stdin, and nothing else here uses stdin.
    let link = Link(unsafe { UnixStream::from_raw_fd(0) });
    let (confinement, _) = link.receive()?;
    let mut supervisor = match Supervisor::new(confinement) {
        Ok(supervisor) => supervisor,
        Err(error) => return reply::<()>(&link, Err(error)),
    };
    reply(&link, Ok(supervisor.folder.path().as_os_str()))?;
    loop {
        match link.receive()? {
            (Request::Run(request), stdio) => reply(&link, supervisor.run(&request, stdio, &link))?,
            (Request::Stop, _) => {}
            (Request::Clear, _) => reply(&link, supervisor.folder.clear())?,
        }
    }
}

fn reply<T: Serialize>(link: &Link, result: Result<T>) -> Result<()> {
    Ok(link.send(&result.map_err(|error| format!("{error:#}")), &[])?)
}

fn most_open_files() -> u64 {
    rustix::process::getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

impl Supervisor {
    fn new(confinement: Option<Confinement>) -> Result<Self> {
        spawn::shed_inheritance();
        let open_files = most_open_files();
        ensure!(open_files >= LEAST_OPEN_FILES, "`ulimit -n` is {open_files}; it must be at least {LEAST_OPEN_FILES}");
        let _placeholders = [File::open("/dev/null")?, File::open("/dev/null")?];
        rustix::thread::set_name(c"supervisor")?;
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        let pass = Pass::new()?;
        let folder = WorkingFolder::new(pass)?;
        rustix::process::chdir(folder.path())?;
        // Runtimes start a thread or two for each core.
        let most_tasks = 64 + 2 * rustix::thread::sched_getaffinity(None)?.count() as usize;
        let mut listener = None;
        if let Some(confinement) = confinement {
            // With no new privileges, even root's programs cannot get these back.
            let none = CapabilitySet::empty();
            rustix::thread::set_capabilities(
                None,
                CapabilitySets { effective: none, permitted: none, inheritable: none },
            )
            .context("cannot drop capabilities")?;
            listener = filter::install(confinement, pass)?;
        }
        let footprint = Footprint::new();
        footprint.shrink();
        Ok(Self { footprint, confinement, pass, listener, folder, rulesets: HashMap::new(), most_tasks, _placeholders })
    }

    fn run(&mut self, request: &RunRequest, stdio: Vec<OwnedFd>, link: &Link) -> Result<Report> {
        let Some(confinement) = self.confinement else {
            return watch::run(self, request, stdio, None, link);
        };
        let mut kept = match self.rulesets.remove(&request.readable) {
            Some(kept) => kept,
            None => {
                let descriptors: usize = self.rulesets.values().map(|kept| kept.rules.descriptors()).sum();
                if self.rulesets.len() == RULESETS_KEPT || descriptors as u64 > most_open_files() / 4 {
                    self.rulesets.clear();
                }
                let rules = Rules::new(confinement, self.folder.path(), &request.readable)?;
                self.footprint.shrink();
                KeptRules { rules, runs: 0 }
            }
        };
        let report = watch::run(self, request, stdio, Some(kept.rules.ruleset.as_fd()), link);
        kept.runs += 1;
        if kept.runs < RUNS_PER_RULESET {
            self.rulesets.insert(request.readable.clone(), kept);
        }
        report
    }
}

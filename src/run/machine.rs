//! The harness's side of the supervisors: starts them and lends them out.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, anyhow};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::de::DeserializeOwned;

use super::supervisor::{Link, SUPERVISOR_NAME};
use super::turns::Turns;
use super::{Confinement, Lease, interrupt};
use crate::util::parallel::lock;

/// Runs programs, each under a supervisor of its own. Shared by all threads.
pub struct Machine {
    confinement: Option<Confinement>,
    idle: Mutex<Vec<SupervisorProcess>>,
    turns: Turns,
    /// How often a run has found the disk of the working folders full.
    shortages: AtomicU64,
}

impl Machine {
    /// With no confinement, programs are only limited.
    pub fn new(confinement: Option<Confinement>) -> Self {
        // Each open build and host takes descriptors. Runs have a limit of their own. If this fails, the old one stays.
        let most = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most });
        Self { confinement, idle: Mutex::default(), turns: Turns::default(), shortages: AtomicU64::new(0) }
    }

    pub fn is_confined(&self) -> bool {
        self.confinement.is_some()
    }

    /// A supervisor with an empty folder.
    pub fn lease(&self) -> Result<Lease<'_>> {
        interrupt::check()?;
        let idle = lock(&self.idle).pop();
        let supervisor = match idle {
            Some(supervisor) => supervisor,
            // Another run may have left no room for a new folder.
            None => SupervisorProcess::start(self.confinement)
                .or_else(|_| self.alone(|| SupervisorProcess::start(self.confinement)))?,
        };
        Ok(Lease::new(self, supervisor))
    }

    /// Its folder must be empty, and nothing may run under it.
    pub(super) fn take_back(&self, supervisor: SupervisorProcess) {
        lock(&self.idle).push(supervisor);
    }

    /// Does `work` beside other runs, and says whether any overlapped with it.
    pub fn beside_others<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        self.turns.shared(work)
    }

    pub(super) fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        self.turns.alone(work)
    }

    pub(super) fn note_shortage(&self) {
        self.shortages.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn shortages(&self) -> u64 {
        self.shortages.load(Ordering::Relaxed)
    }
}

pub(super) struct SupervisorProcess {
    pub link: Link,
    pub process: Child,
    pub folder: PathBuf,
}

impl SupervisorProcess {
    fn start(confinement: Option<Confinement>) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let process = std::process::Command::new("/proc/self/exe")
            .arg0(SUPERVISOR_NAME)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of reach of a signal to our group, so that it lives to clean up.
            .process_group(0)
            .spawn()
            .context("cannot start a supervising process")?;
        let mut supervisor = Self { link: Link(ours), process, folder: PathBuf::new() };
        supervisor.link.send(&confinement, &[])?;
        supervisor.folder = supervisor.receive::<OsString>()?.into();
        Ok(supervisor)
    }

    pub fn receive<T: DeserializeOwned>(&self) -> Result<T> {
        let (reply, _): (Result<T, String>, _) = self.link.receive().context("the supervising process died")?;
        reply.map_err(|cause| anyhow!(cause))
    }
}

impl Drop for SupervisorProcess {
    fn drop(&mut self) {
        self.link.hang_up();
        // It exits only when its run is dead and its folder gone. A failed wait changes nothing.
        let _ = self.process.wait();
    }
}

/// Arm kernels give a part number instead of a name.
pub fn cpu_model() -> Option<String> {
    let mut lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines().map_while(Result::ok);
    let line = lines.find(|line| line.starts_with("model name") || line.starts_with("CPU part"))?;
    Some(line.split_once(':')?.1.trim().into())
}

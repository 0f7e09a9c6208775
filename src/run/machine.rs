//! The harness's side of the supervisors: starts them, lends them out and hands them jobs.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind::{QuotaExceeded, StorageFull};
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, anyhow, ensure};
use rustix::event::PollFlags;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::de::DeserializeOwned;

use super::blob::memory_file;
use super::supervisor::{Activity, Link, Report, Request, RunRequest, SUPERVISOR_NAME};
use super::turns::Turns;
use super::{Blob, Call, Command, Confinement, Ending, NamedFile, Outcome, Program, elf, interrupt};
use crate::model::{Limits, MIB};
use crate::util::parallel::lock;

/// What a run may write in its folder, unless its output limit is higher.
const FOLDER_BYTES: u64 = 64 * MIB;
const MOST_KEPT_FILES: usize = 1000;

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
        Ok(Lease { machine: self, supervisor: Some(supervisor), staged: 0, littered: false, busy: false })
    }

    /// Does `work` beside other runs, and says whether any overlapped with it.
    pub fn in_company<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        self.turns.shared(work)
    }

    pub(super) fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        self.turns.alone(work)
    }

    pub(super) fn shortages(&self) -> u64 {
        self.shortages.load(Ordering::Relaxed)
    }
}

struct SupervisorProcess {
    link: Link,
    process: Child,
    folder: PathBuf,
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

    fn receive<T: DeserializeOwned>(&self) -> Result<T> {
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

/// One supervisor and its private folder, which is emptied when the lease ends.
pub struct Lease<'m> {
    machine: &'m Machine,
    supervisor: Option<SupervisorProcess>,
    staged: u64,
    littered: bool,
    busy: bool,
}

impl Lease<'_> {
    fn supervisor(&self) -> &SupervisorProcess {
        self.supervisor.as_ref().expect("held until drop")
    }

    pub fn folder(&self) -> &Path {
        &self.supervisor().folder
    }

    fn stage(&mut self, files: &[NamedFile]) -> Result<()> {
        for (name, content) in files {
            self.littered = true;
            self.staged += (content.len() as u64).next_multiple_of(4096) + 4096;
            let write = || -> io::Result<()> {
                if let Some((folder, _)) = name.rsplit_once('/') {
                    fs::create_dir_all(self.folder().join(folder))?;
                }
                if name.ends_with('/') {
                    return Ok(());
                }
                // Executable, as a wrapper script may start it.
                let mut options = File::options();
                options.write(true).create(true).truncate(true).mode(0o700);
                options.open(self.folder().join(name))?.write_all(content)
            };
            let written = write();
            if written.as_ref().is_err_and(|error| matches!(error.kind(), StorageFull | QuotaExceeded)) {
                self.machine.shortages.fetch_add(1, Ordering::Relaxed);
            }
            written.with_context(|| format!("cannot write {name} in {}", self.folder().display()))?;
        }
        Ok(())
    }

    /// One cold run in this folder. If the disk filled meanwhile, that may be another run's doing,
    /// so it is repeated alone. A disk that is too small for it even then is an error.
    pub fn run(&mut self, program: &Program, call: &Call) -> Result<Outcome> {
        let machine = self.machine;
        let shortages = machine.shortages();
        let outcome = self.run_once(program, call);
        if machine.shortages() == shortages || self.busy {
            return outcome;
        }
        self.clear()?;
        machine.alone(|| {
            let shortages = machine.shortages();
            let outcome = self.run_once(program, call);
            // The next run to be alone must find the room.
            if machine.shortages() > shortages && !self.busy {
                self.clear()?;
            }
            outcome
        })
    }

    fn run_once(&mut self, program: &Program, call: &Call) -> Result<Outcome> {
        let (stdin, stdout) = (call.stdin.to_memory_file()?, memory_file()?);
        let job = RunRequest { captures_stdout: true, ..self.prepare(program, call)? };
        self.start(job, &[stdin.as_fd(), stdout.as_fd()])?;
        let report = self.finish()?;
        self.outcome(program, report, Blob::from_memory_file(&stdout)?)
    }

    pub(super) fn prepare(&mut self, program: &Program, call: &Call) -> Result<RunRequest> {
        self.stage(&program.files)?;
        self.stage(&call.files)?;
        let mut job = self.job(&program.command, &program.limits);
        job.argv.extend(call.args.iter().map(OsString::from));
        Ok(job)
    }

    pub(super) fn job(&self, command: &Command, limits: &Limits) -> RunRequest {
        let mut env = std::collections::BTreeMap::<OsString, OsString>::new();
        if !self.machine.is_confined() {
            env.extend(std::env::vars_os());
        }
        env.entry("HOME".into()).or_insert_with(|| self.folder().into());
        env.insert("TMPDIR".into(), self.folder().into());
        env.insert("LANG".into(), "C.UTF-8".into());
        env.extend(command.env.iter().map(|(name, value)| (name.into(), value.clone())));
        RunRequest {
            argv: command.argv.clone(),
            env: env.into_iter().collect(),
            readable: command.readable.iter().map(OsString::from).collect(),
            inspects_itself: command.inspects_itself,
            // A little past the limit, to tell a near miss from an endless loop.
            cpu: limits.time.mul_f64(1.2),
            wall: limits.wall_guard(),
            memory: limits.memory,
            stack: command.stack.unwrap_or(limits.memory),
            output: limits.output,
            disk: self.staged + FOLDER_BYTES.max(limits.output + MIB),
            captures_stdout: false,
            captures_stderr: true,
        }
    }

    /// `stdio` becomes the descriptors 0, 1, 3 and 4, or 0, 1 and 2 if the job does not capture stderr.
    pub(super) fn start(&mut self, job: RunRequest, stdio: &[BorrowedFd]) -> Result<()> {
        self.busy = true;
        Ok(self.supervisor().link.send(&Request::Run(job), stdio)?)
    }

    pub(super) fn stop(&self) -> Result<()> {
        Ok(self.supervisor().link.send(&Request::Stop, &[])?)
    }

    /// Readable once the run has ended.
    pub(super) fn ended(&self) -> (BorrowedFd<'_>, PollFlags) {
        (self.supervisor().link.as_fd(), PollFlags::IN)
    }

    pub(super) fn activity(&self) -> Activity {
        Activity::under(self.supervisor().process.id() as i32)
    }

    pub(super) fn finish(&mut self) -> Result<Report> {
        interrupt::wait(&[self.ended()], None)?;
        let report: Report = self.supervisor().receive()?;
        self.busy = false;
        self.littered |= report.littered;
        Ok(report)
    }

    pub(super) fn outcome(&self, program: &Program, report: Report, stdout: Blob) -> Result<Outcome> {
        let limits = &program.limits;
        if report.was_refused_space || (report.disk_was_full && (report.littered || program.output_file.is_some())) {
            self.machine.shortages.fetch_add(1, Ordering::Relaxed);
            let disk = self.folder().parent().unwrap_or(self.folder()).display();
            ensure!(
                report.ending == Ending::OutOfDisk,
                "{disk} ran out of space; free some, or set TMPDIR to another folder"
            );
        }
        let read_back = |name: &String| self.read_back(name, limits.output + 1);
        let output = program.output_file.as_ref().map_or(Ok(stdout), read_back)?;
        let kept = program.kept.as_ref().map_or(Ok(Vec::new()), |name| self.read_back_all(name, limits.output))?;
        let executable = Path::new(&program.command.argv[0]);
        let ending = match report.ending {
            Ending::Signaled(libc::SIGSEGV) if elf::cannot_be_loaded(executable, limits.memory) => Ending::OutOfMemory,
            _ if output.len() as u64 > limits.output => Ending::OutOfOutput,
            ending => ending,
        };
        Ok(Outcome { ending, usage: report.usage, output, stderr: report.stderr, kept, warm: false })
    }

    /// Where a name leads once the run has ended, if that is a regular file in the folder.
    /// The harness is not confined, so it must follow no link that leads out.
    pub fn file(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        let path = self.folder().join(name).canonicalize().ok()?;
        (path.starts_with(self.folder()) && path.is_file()).then_some(path)
    }

    /// A file that the program left. Anything else reads as empty.
    fn read_back(&self, name: &str, most: u64) -> Result<Blob> {
        let Some(file) = self.file(name).and_then(|path| File::open(path).ok()) else {
            return Ok(Blob::default());
        };
        let mut copy = memory_file()?;
        io::copy(&mut io::Read::take(file, most), &mut copy)?;
        Ok(Blob::from_memory_file(&copy)?)
    }

    /// The file, or those in the folder, with at most this many bytes in all.
    fn read_back_all(&self, name: &str, mut most: u64) -> Result<Vec<NamedFile>> {
        let mut files = Vec::new();
        let walk = walkdir::WalkDir::new(self.folder().join(name)).follow_root_links(false).into_iter().flatten();
        for entry in walk.filter(|entry| !entry.file_type().is_dir()).take(MOST_KEPT_FILES) {
            let name = entry.path().strip_prefix(self.folder())?.to_string_lossy().into_owned();
            let content = self.read_back(&name, most)?;
            most -= content.len() as u64;
            files.push((name, content));
        }
        Ok(files)
    }

    fn clear(&mut self) -> Result<()> {
        (self.staged, self.littered) = (0, false);
        self.supervisor().link.send(&Request::Clear, &[])?;
        self.supervisor().receive()
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // Dropping the supervisor instead kills whatever still runs, and removes the folder.
        if !self.busy && (!self.littered || self.clear().is_ok()) {
            let mut idle = lock(&self.machine.idle);
            idle.extend(self.supervisor.take());
        }
    }
}

/// Arm kernels give a part number instead of a name.
pub fn cpu_model() -> Option<String> {
    let mut lines = io::BufRead::lines(io::BufReader::new(File::open("/proc/cpuinfo").ok()?)).map_while(Result::ok);
    let line = lines.find(|line| line.starts_with("model name") || line.starts_with("CPU part"))?;
    Some(line.split_once(':')?.1.trim().into())
}

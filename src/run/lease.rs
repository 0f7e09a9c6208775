//! A supervisor on loan: puts files in its folder, hands it runs, and reads back what they left.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind::{QuotaExceeded, StorageFull};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::event::PollFlags;

use super::blob::memory_file;
use super::machine::SupervisorProcess;
use super::supervisor::{Activity, Report, Request, RunRequest};
use super::{Blob, Call, Command, Ending, Machine, NamedFile, Outcome, Program, elf, interrupt};
use crate::model::{Limits, MIB};

/// What a run may write in its folder, unless its output limit is higher.
const FOLDER_BYTES: u64 = 64 * MIB;
const MOST_KEPT_FILES: usize = 1000;

/// One supervisor and its private folder, which is emptied when the lease ends.
pub struct Lease<'m> {
    machine: &'m Machine,
    supervisor: Option<SupervisorProcess>,
    staged_bytes: u64,
    has_files: bool,
    busy: bool,
}

impl<'m> Lease<'m> {
    pub(super) fn new(machine: &'m Machine, supervisor: SupervisorProcess) -> Self {
        Self { machine, supervisor: Some(supervisor), staged_bytes: 0, has_files: false, busy: false }
    }

    fn supervisor(&self) -> &SupervisorProcess {
        self.supervisor.as_ref().expect("held until drop")
    }

    pub fn folder(&self) -> &Path {
        &self.supervisor().folder
    }

    pub(super) fn stage(&mut self, files: &[NamedFile]) -> Result<()> {
        for (name, content) in files {
            self.has_files = true;
            self.staged_bytes += (content.len() as u64).next_multiple_of(4096) + 4096;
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
                self.machine.note_shortage();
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
        let request = RunRequest { captures_stdout: true, ..self.prepare(program, call)? };
        self.start(request, &[stdin.as_fd(), stdout.as_fd()])?;
        let report = self.finish()?;
        self.outcome(program, report, Blob::from_memory_file(&stdout)?)
    }

    pub(super) fn prepare(&mut self, program: &Program, call: &Call) -> Result<RunRequest> {
        self.stage(&program.files)?;
        self.stage(&call.files)?;
        let mut request = self.request(&program.command, &program.limits);
        request.argv.extend(call.args.iter().map(OsString::from));
        Ok(request)
    }

    pub(super) fn request(&self, command: &Command, limits: &Limits) -> RunRequest {
        let mut env = BTreeMap::<OsString, OsString>::new();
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
            disk: self.staged_bytes + FOLDER_BYTES.max(limits.output + MIB),
            captures_stdout: false,
            captures_stderr: true,
        }
    }

    /// `stdio` becomes the descriptors 0, 1, 3 and 4, or 0, 1 and 2 if the request does not capture stderr.
    pub(super) fn start(&mut self, request: RunRequest, stdio: &[BorrowedFd]) -> Result<()> {
        self.busy = true;
        Ok(self.supervisor().link.send(&Request::Run(request), stdio)?)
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
        self.has_files |= report.has_files;
        Ok(report)
    }

    pub(super) fn outcome(&self, program: &Program, report: Report, stdout: Blob) -> Result<Outcome> {
        let limits = &program.limits;
        if report.was_refused_space || (report.disk_was_full && (report.has_files || program.output_file.is_some())) {
            self.machine.note_shortage();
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
        io::copy(&mut file.take(most), &mut copy)?;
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
        (self.staged_bytes, self.has_files) = (0, false);
        self.supervisor().link.send(&Request::Clear, &[])?;
        self.supervisor().receive()
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // Dropping the supervisor instead kills whatever still runs, and removes the folder.
        if !self.busy
            && (!self.has_files || self.clear().is_ok())
            && let Some(supervisor) = self.supervisor.take()
        {
            self.machine.take_back(supervisor);
        }
    }
}

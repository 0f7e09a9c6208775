//! Emulates the system calls that take a path.

use core::ffi::CStr;

use crate::files::Target;
use crate::guest::PathBuffer;
use crate::host::{Host, Phase};
use crate::io::{ODD_FILE_USE, write_stat};
use crate::protocol::Input;
use crate::sys::{self, Answer, O_ACCMODE, O_CREAT, nr};
use crate::{Kind, Result, Stop, guest};

/// Where an interpreter's script finds the call's arguments, each followed by a NUL.
const ARGUMENTS_FILE: &[u8] = b"/dev/tribunal-arguments";
/// Opening it is an exit with status 0, for an interpreter that has no quick way of its own.
const EXIT_FILE: &[u8] = b"/dev/tribunal-exit";

const HARMLESS_WHEN_READING: usize =
    sys::O_LARGEFILE | sys::O_CLOEXEC | sys::O_NONBLOCK | sys::O_DIRECTORY | sys::O_NOFOLLOW;
/// These change nothing for a new file.
const HARMLESS_WHEN_CREATING: usize = sys::O_LARGEFILE | sys::O_CLOEXEC | sys::O_TRUNC | sys::O_APPEND;

fn without_dot(path: &CStr) -> &[u8] {
    path.to_bytes().strip_prefix(b"./").unwrap_or(path.to_bytes())
}

fn is_feedback(name: &[u8]) -> bool {
    let mut parts = name.split(|&byte| byte == b'/').filter(|part| !part.is_empty());
    name.starts_with(b"feedback/") && parts.nth(1).is_some() && parts.next().is_none()
}

impl Host {
    /// A relative path may name one of the call's files.
    fn path<'b>(&self, directory: usize, address: usize, buffer: &'b mut PathBuffer) -> Result<&'b CStr> {
        let path = guest::path(address, buffer)?;
        if !path.to_bytes().starts_with(b"/") {
            if directory as i32 != sys::AT_FDCWD as i32 {
                return Err(ODD_FILE_USE);
            }
            self.observe_once_loaded()?;
        }
        Ok(path)
    }

    fn is_output_file(&self, name: &[u8]) -> bool {
        !name.is_empty() && name == self.output_file
    }

    /// Whether the real file system would give a wrong answer about this name.
    fn is_emulated(&self, name: &[u8]) -> bool {
        let last = name.rsplit(|&byte| byte == b'/').next().unwrap_or(name);
        let prefixes: [&[u8]; 4] = [b"feedback", b"/dev/std", b"/dev/fd", b"/proc/self"];
        prefixes.iter().any(|prefix| name.starts_with(prefix))
            || self.is_output_file(last)
            || [name, last].iter().any(|name| self.requests.find_file(name).is_some())
    }

    pub fn open(&mut self, directory: usize, path: usize, flags: usize) -> Result<Answer> {
        let mut text = [0; _];
        let path = self.path(directory, path, &mut text)?;
        let flags = flags as u32 as usize;
        let target = match flags & !HARMLESS_WHEN_READING {
            0 => self.open_to_read(path, flags)?,
            _ => Ok(self.open_to_write(without_dot(path), flags)?),
        };
        Ok(match target {
            Ok(target) => Ok(self.files.add(target)?),
            Err(errno) => Err(errno),
        })
    }

    fn open_to_write(&mut self, name: &[u8], flags: usize) -> Result<Target> {
        let creates = flags & O_ACCMODE != 0 && flags & !(O_ACCMODE | HARMLESS_WHEN_CREATING) == O_CREAT;
        let kept = self.is_output_file(name) && !self.files.opened_output_file;
        match self.files.get(1).map(|file| file.target) {
            Ok(stdout @ Target::Output { pipe: true, .. }) if creates && name == b"/dev/stdout" => Ok(stdout),
            _ if creates && (kept || is_feedback(name)) => {
                self.files.opened_output_file |= kept;
                Ok(Target::Output { kept, pipe: false })
            }
            _ => Err(Stop::Unsupported("writes a file")),
        }
    }

    fn open_to_read(&mut self, path: &CStr, flags: usize) -> Result<core::result::Result<Target, sys::Errno>> {
        let (name, is_loading) = (without_dot(path), self.phase == Phase::Loading);
        if let Some(input) = self.requests.find_file(name) {
            return Ok(Ok(Target::Input(input)));
        }
        Ok(match name {
            ARGUMENTS_FILE if self.kind == Kind::Interpreter && is_loading => return Err(Stop::Loaded),
            ARGUMENTS_FILE if self.kind == Kind::Interpreter => Ok(Target::Input(Input::Arguments)),
            EXIT_FILE if self.kind == Kind::Interpreter => return self.observe().and(Err(Stop::Exited(0))),
            b"/dev/null" => Ok(Target::Input(Input::Nothing)),
            b"/dev/stdin" => match self.files.get(0).map(|file| file.target) {
                Ok(target @ (Target::Input(_) | Target::FromPeer)) => Ok(target),
                _ => return Err(ODD_FILE_USE),
            },
            // These show the host. Rust's start-up and a sanitizer's report can do without them.
            b"/proc/self/maps" | b"/proc/self/cmdline" | b"/proc/self/environ" if !is_loading => Err(sys::EACCES),
            _ if self.is_emulated(name) && !is_loading => return Err(ODD_FILE_USE),
            _ => {
                if name.starts_with(b"/dev/") {
                    self.observe_once_loaded()?;
                }
                match sys::open_read_only(path, flags) {
                    // The working folder lacks the call's files.
                    Ok(_) if !name.starts_with(b"/") => return Err(ODD_FILE_USE),
                    opened => opened.map(Target::Real),
                }
            }
        })
    }

    /// Emulates a system call that only asks about a path.
    pub fn inspect_path(&mut self, number: usize, arguments: [usize; 6]) -> Result<Answer> {
        let [directory, path, buffer, size] = match (number, arguments) {
            (nr::NEWFSTATAT | nr::READLINKAT, [a, b, c, d, ..]) => [a, b, c, d],
            (_, [a, b, c, ..]) => [sys::AT_FDCWD, a, b, c],
        };
        let mut first = [0];
        guest::read(path, &mut first)?;
        if number == nr::NEWFSTATAT && first == [0] {
            return self.use_descriptor(nr::FSTAT, [directory, buffer, 0, 0, 0, 0]);
        }
        let mut text = [0; _];
        let name = without_dot(self.path(directory, path, &mut text)?);
        if matches!(number, nr::READLINK | nr::READLINKAT) && name == b"/proc/self/exe" {
            let program = self.command[0].to_bytes();
            if !program.starts_with(b"/") {
                return Ok(Err(sys::EACCES));
            }
            let count = program.len().min(size);
            guest::store(buffer, &program[..count])?;
            return Ok(Ok(count));
        }
        if let Some(input) =
            self.requests.find_file(name).filter(|_| number != nr::READLINK && number != nr::READLINKAT)
        {
            self.observe()?;
            let size = self.requests.content(input).len();
            return if number == nr::ACCESS { Ok(Ok(0)) } else { write_stat(buffer, false, size) };
        }
        if self.is_emulated(name) {
            return Err(ODD_FILE_USE);
        }
        guest::forward(number, arguments)
    }
}

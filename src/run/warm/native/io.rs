//! Emulates the system calls that take a path or a file descriptor.

use core::ffi::CStr;

use crate::files::Target;
use crate::guest::PathBuffer;
use crate::host::Host;
use crate::protocol::Input;
use crate::sys::{self, Answer, O_ACCMODE, O_CREAT, PAGE, nr};
use crate::{Result, Stop, guest};

const HARMLESS_WHEN_READING: usize = sys::O_LARGEFILE | sys::O_CLOEXEC;
/// These change nothing for a new file.
const HARMLESS_WHEN_CREATING: usize = HARMLESS_WHEN_READING | sys::O_TRUNC | sys::O_APPEND;

const ODD_FILE_USE: Stop = Stop::Unsupported("uses a file in an unusual way");

fn without_dot(path: &CStr) -> &[u8] {
    path.to_bytes().strip_prefix(b"./").unwrap_or(path.to_bytes())
}

fn is_feedback(name: &[u8]) -> bool {
    let mut parts = name.split(|&byte| byte == b'/').filter(|part| !part.is_empty());
    name.starts_with(b"feedback/") && parts.nth(1).is_some() && parts.next().is_none()
}

fn write_stat(address: usize, pipe: bool, size: usize) -> Result<Answer> {
    let mut stat = [0usize; 18];
    let mode = if pipe { sys::S_IFIFO | 0o600 } else { sys::S_IFREG | 0o644 };
    // st_nlink, st_mode, st_size, st_blksize and st_blocks.
    (stat[2], stat[3], stat[6], stat[7], stat[8]) = (1, mode, size, PAGE, size.div_ceil(512));
    guest::store(address, &stat)?;
    Ok(Ok(0))
}

impl Host {
    /// Emulates a system call whose first argument is a file descriptor.
    pub fn use_descriptor(&mut self, number: usize, mut arguments: [usize; 6]) -> Result<Answer> {
        let [fd, command, ..] = arguments;
        self.files.uses += 1;
        let Ok(file) = self.files.get(fd) else {
            return Ok(Err(sys::EBADF));
        };
        match (number, file.target) {
            (nr::READ | nr::PREAD64 | nr::FSTAT, Target::Library(real)) => {
                arguments[0] = real;
                guest::forward(number, arguments)
            }
            (_, Target::Library(_)) => Err(ODD_FILE_USE),
            (nr::IOCTL, _) if command == sys::TCGETS => Ok(Err(sys::ENOTTY)),
            (nr::FCNTL, Target::Input(_)) if command == sys::F_GETFL => Ok(Ok(0)),
            (nr::FCNTL, _) if command == sys::F_GETFL => Ok(Ok(sys::O_WRONLY)),
            (_, Target::Input(input)) => self.use_input(input, number, arguments),
            (_, Target::Output { kept, pipe }) => self.use_output(kept, pipe, number, arguments),
        }
    }

    fn use_input(&mut self, input: Input, number: usize, arguments: [usize; 6]) -> Result<Answer> {
        self.observe()?;
        let [fd, a, b, c, ..] = arguments;
        let content = self.requests.content(input);
        let offset = &mut self.files.get(fd)?.offset;
        let read = |offset: &mut usize, [address, length]: [usize; 2]| -> Result<usize> {
            let rest = content.get(*offset..).unwrap_or_default();
            let count = rest.len().min(length);
            guest::store(address, &rest[..count])?;
            *offset += count;
            Ok(count)
        };
        Ok(match number {
            nr::READ => Ok(read(offset, [a, b])?),
            nr::PREAD64 if c.cast_signed() >= 0 => Ok(read(&mut { c }, [a, b])?),
            nr::READV => Ok(buffers(a, b)?.map(|it| read(offset, it?)).sum::<Result<_>>()?),
            nr::LSEEK => {
                let origins = [0, *offset, content.len()];
                let origin = origins.get(b).ok_or(ODD_FILE_USE)?;
                let moved = origin.checked_add_signed(a.cast_signed());
                moved.inspect(|&moved| *offset = moved).ok_or(sys::EINVAL)
            }
            nr::FSTAT => write_stat(a, false, content.len())?,
            nr::IOCTL if a == sys::FIONREAD => {
                guest::store(b, &(content.len().wrapping_sub(*offset) as i32))?;
                Ok(0)
            }
            _ => return Err(ODD_FILE_USE),
        })
    }

    fn use_output(&mut self, kept: bool, pipe: bool, number: usize, [fd, a, b, ..]: [usize; 6]) -> Result<Answer> {
        let written = self.files.get(fd)?.offset;
        let mut write = |[address, length]: [usize; 2]| {
            guest::check(address, length)?;
            self.files.bytes_written += length;
            if self.files.bytes_written > self.output_limit {
                return Err(Stop::Failed);
            }
            self.files.get(fd)?.offset += length;
            if kept {
                guest::append(address, length, &mut self.output)?;
            }
            Ok(length)
        };
        Ok(match number {
            nr::WRITE => Ok(write([a, b])?),
            nr::WRITEV => {
                // The snapshot must not fall between two of the buffers.
                for buffer in buffers(a, b)? {
                    let [address, length] = buffer?;
                    guest::check(address, length)?;
                }
                Ok(buffers(a, b)?.map(|it| write(it?)).sum::<Result<_>>()?)
            }
            nr::FSTAT => write_stat(a, pipe, if pipe { 0 } else { written })?,
            nr::LSEEK if pipe => Err(sys::ESPIPE),
            // Asks for the position, or for the end, which is the same place.
            nr::LSEEK if a == 0 && matches!(b, sys::SEEK_CUR | sys::SEEK_END) => Ok(written),
            _ => return Err(ODD_FILE_USE),
        })
    }

    pub fn map(&mut self, mut arguments: [usize; 6]) -> Result<Answer> {
        if arguments[3] & sys::MAP_ANONYMOUS == 0 {
            match self.files.get(arguments[4]).map(|file| file.target) {
                Ok(Target::Library(real)) => arguments[4] = real,
                Ok(Target::Input(input)) => {
                    self.observe()?;
                    return self.memory.map_content(arguments, self.requests.content(input));
                }
                _ => return Err(ODD_FILE_USE),
            }
        }
        self.memory.map(arguments)
    }

    /// A relative path may name one of the call's files.
    fn path<'b>(&self, directory: usize, address: usize, buffer: &'b mut PathBuffer) -> Result<&'b CStr> {
        let path = guest::path(address, buffer)?;
        if !path.to_bytes().starts_with(b"/") {
            if directory as i32 != sys::AT_FDCWD as i32 {
                return Err(ODD_FILE_USE);
            }
            self.observe()?;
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
        let name = without_dot(path);
        let flags = flags as u32 as usize;
        let target = if flags & !HARMLESS_WHEN_READING != 0 {
            let creates = flags & O_ACCMODE != 0 && flags & !(O_ACCMODE | HARMLESS_WHEN_CREATING) == O_CREAT;
            let kept = self.is_output_file(name) && !self.files.opened_output_file;
            if !creates || !(kept || is_feedback(name)) {
                return Err(Stop::Unsupported("writes a file"));
            }
            self.files.opened_output_file |= kept;
            Target::Output { kept, pipe: false }
        } else if let Some(input) = self.requests.find_file(name) {
            Target::Input(input)
        } else if name == b"/dev/stdin" {
            match self.files.get(0).map(|file| file.target) {
                Ok(target @ Target::Input(_)) => target,
                _ => return Err(ODD_FILE_USE),
            }
        } else if name == b"/proc/self/maps" {
            // Rust's start-up asks for it and can do without. The real one shows the host.
            return Ok(Err(sys::EACCES));
        } else if self.is_emulated(name) {
            return Err(ODD_FILE_USE);
        } else {
            match sys::open_read_only(path) {
                Ok(real) if self.is_loading() => Target::Library(real),
                Ok(_) => return Err(Stop::Unsupported("reads a file")),
                refusal => return Ok(refusal),
            }
        };
        self.files.add(target).map(Ok)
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
            let program = self.program.to_bytes();
            if !program.starts_with(b"/") {
                return Ok(Err(sys::EACCES));
            }
            let count = program.len().min(size);
            guest::store(buffer, &program[..count])?;
            return Ok(Ok(count));
        }
        if self.is_emulated(name) {
            return Err(ODD_FILE_USE);
        }
        guest::forward(number, arguments)
    }

    /// Supports only the check that descriptors are open, which Rust's start-up makes.
    pub fn poll(&mut self, address: usize, count: usize, timeout: usize) -> Result<Answer> {
        for entry in (address..).step_by(8).take(count) {
            let [word] = guest::load(entry)?;
            let (fd, events) = (word as u32, (word >> 32) as u16);
            if events != 0 || self.files.get(fd as usize).is_err() {
                return Err(ODD_FILE_USE);
            }
            guest::store(entry + 6, &0u16)?;
        }
        if timeout as i32 == 0 { Ok(Ok(0)) } else { Err(ODD_FILE_USE) }
    }
}

/// The address and length of each `struct iovec` in an array.
fn buffers(address: usize, count: usize) -> Result<impl Iterator<Item = Result<[usize; 2]>>> {
    if count > sys::UIO_MAXIOV {
        return Err(ODD_FILE_USE);
    }
    Ok((address..).step_by(16).take(count).map(guest::load))
}

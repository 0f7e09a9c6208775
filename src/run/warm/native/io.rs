//! Emulates the system calls that take a file descriptor.

use crate::files::{OpenFile, Target};
use crate::host::Host;
use crate::protocol::Input;
use crate::sys::{self, Answer, PAGE, nr};
use crate::{Result, Stop, guest};

/// A write that does not wait may find a pipe full from here on.
const PIPE_CAPACITY: usize = 64 << 10;

pub const ODD_FILE_USE: Stop = Stop::Unsupported("uses a file in an unusual way");

pub fn write_stat(address: usize, pipe: bool, size: usize) -> Result<Answer> {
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
        let [fd, command, value, ..] = arguments;
        self.files.uses += 1;
        let Ok(file) = self.files.get(fd) else {
            return Ok(Err(sys::EBADF));
        };
        match (number, file.target) {
            (nr::IOCTL, _) if command == sys::TCGETS => Ok(Err(sys::ENOTTY)),
            (nr::IOCTL, _) if command == sys::FIOCLEX => Ok(Ok(0)),
            (nr::IOCTL, _) if command == sys::FIONBIO => {
                let mut flag = [0; 4];
                guest::read(value, &mut flag)?;
                file.is_nonblocking = flag != [0; 4];
                Ok(Ok(0))
            }
            (nr::FCNTL, _) => self.control(fd, command, value),
            (_, Target::Input(input)) => self.use_input(input, number, arguments),
            (_, Target::Output { kept, pipe }) => self.use_output(kept, pipe, number, arguments),
            (_, Target::ToPeer) => self.use_output(false, true, number, arguments),
            (_, Target::FromPeer) => self.use_peer_input(number, arguments),
            (nr::READ | nr::PREAD64 | nr::LSEEK | nr::FSTAT | nr::GETDENTS64, Target::Real(real)) => {
                arguments[0] = real;
                guest::forward(number, arguments)
            }
            (_, Target::Counter | Target::Pipe { .. }) => self.use_wakeup(number, arguments),
            (_, Target::Real(_) | Target::EventSet) => Err(ODD_FILE_USE),
        }
    }

    fn control(&mut self, fd: usize, command: usize, value: usize) -> Result<Answer> {
        let file = self.files.get(fd)?;
        let mode = if matches!(file.target, Target::Output { .. } | Target::ToPeer) { sys::O_WRONLY } else { 0 };
        Ok(Ok(match command {
            sys::F_GETFL => mode | if file.is_nonblocking { sys::O_NONBLOCK } else { 0 },
            sys::F_SETFL => {
                file.is_nonblocking = value & sys::O_NONBLOCK != 0;
                0
            }
            // Closing on `exec` means nothing where there is no `exec`.
            sys::F_GETFD => usize::from(fd > 2),
            sys::F_SETFD => 0,
            sys::F_DUPFD | sys::F_DUPFD_CLOEXEC if value <= self.files.lowest_free()? => {
                return self.files.duplicate(fd, None);
            }
            _ => return Err(ODD_FILE_USE),
        }))
    }

    fn use_peer_input(&mut self, number: usize, [fd, a, b, ..]: [usize; 6]) -> Result<Answer> {
        match number {
            nr::READ if !self.files.get(fd)?.is_nonblocking => {
                self.observe()?;
                Ok(Ok(self.peer.as_mut().ok_or(ODD_FILE_USE)?.read(a, b)?))
            }
            nr::FSTAT => write_stat(a, true, 0),
            nr::LSEEK => Ok(Err(sys::ESPIPE)),
            _ => Err(ODD_FILE_USE),
        }
    }

    fn use_input(&mut self, input: Input, number: usize, arguments: [usize; 6]) -> Result<Answer> {
        match (input, number) {
            // Every call has as many.
            (Input::Arguments, _) if self.requests.arguments().len() == 0 => {}
            // An interpreter asks what its stdin is, and keeps no size.
            (_, nr::FSTAT | nr::LSEEK) => self.observe_once_loaded()?,
            _ => self.observe()?,
        }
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
        let OpenFile { target, offset: written, is_nonblocking, .. } = *self.files.get(fd)?;
        let is_to_peer = matches!(target, Target::ToPeer);
        if is_to_peer && matches!(number, nr::WRITE | nr::WRITEV) {
            self.observe()?;
        }
        let limit = if pipe && is_nonblocking { self.output_limit.min(PIPE_CAPACITY) } else { self.output_limit };
        let mut write = |[address, length]: [usize; 2]| {
            guest::check(address, length)?;
            self.files.bytes_written += length;
            if self.files.bytes_written > limit {
                return Err(Stop::Failed);
            }
            self.files.get(fd)?.offset += length;
            if kept {
                guest::append(address, length, &mut self.output)?;
            } else if let Some(peer) = self.peer.as_mut().filter(|_| is_to_peer) {
                peer.write(address, length)?;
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
                // No file that can be opened ever changes, so there is nothing to share.
                Ok(Target::Real(real)) if arguments[2] & sys::PROT_WRITE == 0 => {
                    (arguments[3], arguments[4]) = (arguments[3] & !sys::MAP_SHARED | sys::MAP_PRIVATE, real);
                }
                Ok(Target::Real(real)) => arguments[4] = real,
                Ok(Target::Input(input)) => {
                    self.observe()?;
                    return self.memory.map_content(arguments, self.requests.content(input));
                }
                _ => return Err(ODD_FILE_USE),
            }
        }
        self.memory.map(arguments)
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

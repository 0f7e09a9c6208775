//! Drains a run's stdout and stderr, within bounds.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::fs::OFlags;

use crate::run::pipe::PIPE_BYTES;

const CHUNK_BYTES: usize = 32 << 10;
/// Kept from each end of stderr: compilers and Java put the cause first, Python last.
const STDERR_END_BYTES: usize = 16 << 10;
/// Waking the reader for each small write would be charged to the writer's CPU time.
const NAP: Duration = Duration::from_millis(1);

pub(super) struct Capture<W> {
    pipe: Option<PipeReader>,
    pub sink: W,
    pub total: u64,
    naps_until: Instant,
}

impl<W: Write> Capture<W> {
    pub fn new(sink: W) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        rustix::fs::fcntl_setfl(&reader, OFlags::NONBLOCK)?;
        Ok((Self { pipe: Some(reader), sink, total: 0, naps_until: Instant::now() }, writer))
    }

    /// The pipe, if it is worth waiting on now, or else when it next is.
    pub fn interest(&self, now: Instant) -> (Option<BorrowedFd<'_>>, Option<Instant>) {
        match &self.pipe {
            Some(_) if now < self.naps_until => (None, Some(self.naps_until)),
            pipe => (pipe.as_ref().map(AsFd::as_fd), None),
        }
    }

    /// Takes at most a pipe's worth, so that a flood cannot keep the supervisor from its checks.
    pub fn drain(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let mut chunk = [0; CHUNK_BYTES];
        let mut taken = 0;
        while taken < PIPE_BYTES {
            match pipe.read(&mut chunk) {
                Ok(0) => {
                    self.pipe = None;
                    break;
                }
                Ok(count) => {
                    self.sink.write_all(&chunk[..count])?;
                    taken += count;
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    // A nap is free only while the pipe has room for all that comes during it.
                    let roomy = rustix::pipe::fcntl_setpipe_size(&*pipe, PIPE_BYTES).is_ok();
                    if taken < if roomy { PIPE_BYTES / 2 } else { CHUNK_BYTES } {
                        self.naps_until = Instant::now() + NAP;
                    }
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        self.total += taken as u64;
        Ok(())
    }
}

/// Keeps the start and the end of what is written to it.
#[derive(Default)]
pub(in crate::run) struct Ends {
    start: Vec<u8>,
    end: VecDeque<u8>,
    cut: bool,
}

impl Ends {
    pub fn into_bytes(mut self) -> Vec<u8> {
        if self.cut {
            self.start.extend(b"\n[...]\n");
        }
        self.start.extend(self.end);
        self.start
    }
}

impl Write for Ends {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (first, rest) = bytes.split_at(bytes.len().min(STDERR_END_BYTES - self.start.len()));
        self.start.extend(first);
        self.end.extend(rest);
        let excess = self.end.len().saturating_sub(STDERR_END_BYTES);
        self.end.drain(..excess);
        self.cut |= excess > 0;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Running hosts, and the exchange of calls and replies with them.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::PollFlags;
use rustix::fs::OFlags;

use super::Hosted;
use super::protocol::{Reply, decode, encode};
use crate::model::MIB;
use crate::run::blob::memory_file;
use crate::run::pipe::Pipe;
use crate::run::{Call, Lease, Machine, NamedFile, interrupt};

const START_UP: Duration = Duration::from_secs(2);
/// A host is limited by the patience for each reply, not by its total time.
const LIFETIME: Duration = Duration::from_secs(10 * 365 * 86_400);
/// A host that renews serves for this many times as long as it took to start.
const LIFE_IN_STARTS: u32 = 40;
const HOST_MEMORY: u64 = 128 * MIB;
/// Replies past this many bytes in one batch wait for a cold run, which needs no copy of them.
const BATCH_OUTPUT_BYTES: usize = 2 << 20;

/// The host of one program, or the two of a dialogue, which serve the same calls in step.
pub(super) struct Session<'m, const SIDES: usize> {
    hosts: Vec<Connection<'m>>,
    began: Instant,
    /// The time up to the first reply, once that has come.
    start_up: Option<Duration>,
    served: Duration,
    renews: bool,
}

pub(super) struct Exchanged<const SIDES: usize> {
    /// Those that came before each host died or stalled.
    pub replies: [Vec<Reply>; SIDES],
    /// It ended because a host took too long or said too much.
    pub hung: bool,
}

impl<const SIDES: usize> Exchanged<SIDES> {
    /// How many calls have a reply from every side.
    pub fn answered(&self) -> usize {
        self.replies.iter().map(Vec::len).min().unwrap_or(0)
    }
}

impl<'m, const SIDES: usize> Session<'m, SIDES> {
    pub fn start(machine: &'m Machine, sides: [Hosted<'m>; SIDES]) -> Result<Self> {
        let began = Instant::now();
        let hosts = match sides[..] {
            [solution, interactor] => Connection::linked(machine, solution, interactor)?.into(),
            _ => vec![Connection::alone(machine, sides[0])?],
        };
        let renews = sides.iter().all(|side| side.host.renews);
        Ok(Self { hosts, began, start_up: None, served: Duration::ZERO, renews })
    }

    /// Ends it if it is due to be replaced.
    pub fn keep(mut self) -> Result<Option<Self>> {
        if !self.renews || self.start_up.is_none_or(|start_up| self.served < start_up * LIFE_IN_STARTS) {
            return Ok(Some(self));
        }
        // Unlike dropping them, this leaves their supervisors for the next runs.
        for host in &mut self.hosts {
            host.lease.stop()?;
            host.lease.finish()?;
        }
        Ok(None)
    }

    pub fn exchange(&mut self, calls: [&[Call]; SIDES], patience: Duration) -> Result<Exchanged<SIDES>> {
        let mut exchanged = Exchanged { replies: [const { Vec::new() }; SIDES], hung: false };
        let mut asked = 0;
        if self.start_up.is_none() {
            asked = 1;
            self.ask(calls.map(|calls| &calls[..asked]), patience + START_UP, &mut exchanged)?;
            self.start_up = Some(self.began.elapsed());
        }
        if asked < calls[0].len() && exchanged.answered() == asked {
            let began = Instant::now();
            self.ask(calls.map(|calls| &calls[asked..]), patience, &mut exchanged)?;
            self.served += began.elapsed();
        }
        Ok(exchanged)
    }

    fn ask(&mut self, calls: [&[Call]; SIDES], patience: Duration, exchanged: &mut Exchanged<SIDES>) -> Result<()> {
        let mut hung = false;
        for (host, calls) in self.hosts.iter_mut().zip(calls) {
            hung |= !host.send(&encode(calls, host.files_for_each_call), Instant::now() + patience)?;
        }
        for (host, replies) in self.hosts.iter_mut().zip(&mut exchanged.replies) {
            let patience = if hung { Duration::ZERO } else { patience };
            hung |= !host.receive(calls[0].len(), patience, replies)?;
        }
        exchanged.hung = hung;
        Ok(())
    }
}

struct Connection<'m> {
    requests: PipeWriter,
    replies: PipeReader,
    buffer: Vec<u8>,
    /// Of a host that reads its own stdout. This end only keeps the pipe whole until it does.
    _stdout: Option<PipeReader>,
    files_for_each_call: &'m [NamedFile],
    lease: Lease<'m>,
}

impl<'m> Connection<'m> {
    fn alone(machine: &'m Machine, side: Hosted<'m>) -> Result<Self> {
        let (stdin, stdout) = (memory_file()?, Pipe::new()?);
        let connection = Self::start(machine, side, &side.program.output_file, [stdin.as_fd(), stdout.writer.as_fd()])?;
        Ok(Self { _stdout: Some(stdout.reader), ..connection })
    }

    /// Each side's output is the file that it keeps.
    fn linked(machine: &'m Machine, solution: Hosted<'m>, interactor: Hosted<'m>) -> Result<[Self; 2]> {
        let start = |side: Hosted<'m>, inbox: &Pipe, outbox: &Pipe| {
            Self::start(machine, side, &side.program.kept, [inbox.reader.as_fd(), outbox.writer.as_fd()])
        };
        let (questions, replies) = (Pipe::new()?, Pipe::new()?);
        Ok([start(solution, &replies, &questions)?, start(interactor, &questions, &replies)?])
    }

    fn start(
        machine: &'m Machine,
        side: Hosted<'m>,
        output_file: &Option<String>,
        [stdin, stdout]: [BorrowedFd; 2],
    ) -> Result<Self> {
        let Hosted { program, host } = side;
        let mut lease = machine.lease()?;
        lease.stage(&program.files)?;
        let mut request = lease.request(&host.command, &program.limits);
        request.argv.push(program.limits.output.min(BATCH_OUTPUT_BYTES as u64).to_string().into());
        request.argv.push(output_file.clone().unwrap_or_default().into());
        request.argv.extend(host.target.iter().cloned());
        (request.cpu, request.wall) = (LIFETIME, LIFETIME);
        request.memory += HOST_MEMORY;
        let (requests, replies) = (Pipe::new()?, Pipe::new()?);
        rustix::fs::fcntl_setfl(&requests.writer, OFlags::NONBLOCK)?;
        rustix::fs::fcntl_setfl(&replies.reader, OFlags::NONBLOCK)?;
        lease.start(request, &[stdin, stdout, requests.reader.as_fd(), replies.writer.as_fd()])?;
        Ok(Self {
            requests: requests.writer,
            replies: replies.reader,
            buffer: vec![0; 64 << 10],
            _stdout: None,
            files_for_each_call: side.files_for_each_call(),
            lease,
        })
    }

    /// False if the host hung. One that has died may still have said why.
    fn send(&mut self, mut bytes: &[u8], deadline: Instant) -> Result<bool> {
        while !bytes.is_empty() {
            match self.requests.write(bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    let left = deadline.saturating_duration_since(Instant::now());
                    if interrupt::wait(&[(self.requests.as_fd(), PollFlags::OUT)], Some(left))?.is_none() {
                        return Ok(false);
                    }
                }
                Err(_) => break,
            }
        }
        Ok(true)
    }

    /// Adds up to `count` replies. False if the host hung.
    fn receive(&mut self, count: usize, patience: Duration, replies: &mut Vec<Reply>) -> Result<bool> {
        let (wanted, mut deadline) = (replies.len() + count, Instant::now() + patience);
        let (mut received, mut parsed) = (Vec::new(), 0);
        replies.reserve(count);
        while replies.len() < wanted {
            let left = deadline.saturating_duration_since(Instant::now());
            if received.len() > 2 * BATCH_OUTPUT_BYTES
                || interrupt::wait(&[(self.replies.as_fd(), PollFlags::IN)], Some(left))?.is_none()
            {
                return Ok(false);
            }
            let length = self.replies.read(&mut self.buffer)?;
            if length == 0 {
                break;
            }
            received.extend_from_slice(&self.buffer[..length]);
            let answered = replies.len();
            while replies.len() < wanted
                && let Some((reply, length)) = decode(&received[parsed..])
            {
                replies.push(reply);
                parsed += length;
            }
            if replies.len() > answered {
                deadline = Instant::now() + patience;
            }
        }
        Ok(true)
    }
}

//! One running host, and the protocol that all hosts speak (see docs/internals/warm.md).
//!
//! The program shares the host's process, so a reply is checked like any untrusted input.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::PollFlags;
use rustix::fs::OFlags;

use super::Host;
use crate::model::MIB;
use crate::run::blob::memory_file;
use crate::run::pipe::Pipe;
use crate::run::{Call, Ending, Lease, Machine, Outcome, Program, Usage, interrupt};

const START_UP: Duration = Duration::from_secs(2);
/// A host is limited by the patience for each reply, not by its total time.
const LIFETIME: Duration = Duration::from_secs(10 * 365 * 86_400);
const HOST_MEMORY: u64 = 128 * MIB;
/// Replies past this many bytes in one batch wait for a cold run, which needs no copy of them.
const BATCH_OUTPUT_BYTES: usize = 2 << 20;

pub(super) enum Reply {
    Exited(Outcome),
    Killed,
    Unsupported(String),
}

pub(super) struct Session<'m> {
    requests: PipeWriter,
    replies: PipeReader,
    buffer: Vec<u8>,
    began: Instant,
    /// The time up to the first reply, once that has come.
    start_up: Option<Duration>,
    served: Duration,
    /// The last exchange ended because the host took too long or said too much.
    pub hung: bool,
    /// The host reads its own stdout. This end only keeps the pipe whole until it does.
    _stdout: PipeReader,
    lease: Lease<'m>,
}

impl<'m> Session<'m> {
    pub fn start(machine: &'m Machine, program: &Program, host: &Host) -> Result<Self> {
        let began = Instant::now();
        let mut lease = machine.lease()?;
        let mut job = lease.job(&host.command, &program.limits);
        job.argv.push(program.limits.output.min(BATCH_OUTPUT_BYTES as u64).to_string().into());
        job.argv.push(program.output_file.clone().unwrap_or_default().into());
        job.argv.extend(host.target.iter().cloned());
        (job.cpu, job.wall) = (LIFETIME, LIFETIME);
        job.memory += HOST_MEMORY;
        let (stdin, stdout, requests, replies) = (memory_file()?, Pipe::new()?, Pipe::new()?, Pipe::new()?);
        rustix::fs::fcntl_setfl(&requests.writer, OFlags::NONBLOCK)?;
        rustix::fs::fcntl_setfl(&replies.reader, OFlags::NONBLOCK)?;
        lease.start(job, &[stdin.as_fd(), stdout.writer.as_fd(), requests.reader.as_fd(), replies.writer.as_fd()])?;
        Ok(Self {
            requests: requests.writer,
            replies: replies.reader,
            buffer: vec![0; 64 << 10],
            began,
            start_up: None,
            served: Duration::ZERO,
            hung: false,
            _stdout: stdout.reader,
            lease,
        })
    }

    /// Whether it has worked for this many times as long as it took to start.
    pub fn has_served(&self, starts: u32) -> bool {
        self.start_up.is_some_and(|start_up| self.served >= start_up * starts)
    }

    /// Unlike dropping it, this leaves its supervising process for the next run.
    pub fn end(mut self) -> Result<()> {
        self.lease.stop()?;
        self.lease.finish().map(drop)
    }

    /// The replies that came before the host died or stalled. After a short list it is useless.
    pub fn exchange(&mut self, calls: &[Call], patience: Duration) -> Result<Vec<Reply>> {
        let mut replies = Vec::new();
        if self.start_up.is_none() {
            replies = self.ask(&calls[..1], patience + START_UP)?;
            self.start_up = Some(self.began.elapsed());
            if replies.is_empty() || calls.len() == 1 {
                return Ok(replies);
            }
        }
        let began = Instant::now();
        replies.extend(self.ask(&calls[replies.len()..], patience)?);
        self.served += began.elapsed();
        Ok(replies)
    }

    fn ask(&mut self, calls: &[Call], patience: Duration) -> Result<Vec<Reply>> {
        let mut replies = Vec::with_capacity(calls.len());
        let mut deadline = Instant::now() + patience;
        if !self.send(&encode(calls), deadline)? {
            return Ok(replies);
        }
        let (mut received, mut parsed) = (Vec::new(), 0);
        while replies.len() < calls.len() {
            let left = deadline.saturating_duration_since(Instant::now());
            self.hung = received.len() > 2 * BATCH_OUTPUT_BYTES
                || interrupt::wait(&[(self.replies.as_fd(), PollFlags::IN)], Some(left))?.is_none();
            let count = if self.hung { 0 } else { self.replies.read(&mut self.buffer)? };
            if count == 0 {
                break;
            }
            received.extend_from_slice(&self.buffer[..count]);
            let answered = replies.len();
            while replies.len() < calls.len()
                && let Some((reply, length)) = decode(&received[parsed..])
            {
                replies.push(reply);
                parsed += length;
            }
            if replies.len() > answered {
                deadline = Instant::now() + patience;
            }
        }
        Ok(replies)
    }

    fn send(&mut self, mut bytes: &[u8], deadline: Instant) -> Result<bool> {
        while !bytes.is_empty() {
            match self.requests.write(bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    let left = deadline.saturating_duration_since(Instant::now());
                    self.hung = interrupt::wait(&[(self.requests.as_fd(), PollFlags::OUT)], Some(left))?.is_none();
                    if self.hung {
                        return Ok(false);
                    }
                }
                Err(_) => return Ok(false),
            }
        }
        Ok(true)
    }
}

fn encode(calls: &[Call]) -> Vec<u8> {
    fn count(batch: &mut Vec<u8>, count: usize) {
        batch.extend((count as u32).to_le_bytes());
    }
    fn bytes(batch: &mut Vec<u8>, bytes: &[u8]) {
        count(batch, bytes.len());
        batch.extend(bytes);
    }
    let mut batch = Vec::new();
    count(&mut batch, calls.len());
    count(&mut batch, 0);
    for call in calls {
        count(&mut batch, call.args.len());
        for arg in &call.args {
            bytes(&mut batch, arg.as_bytes());
        }
        count(&mut batch, call.files.len());
        for (name, content) in &call.files {
            bytes(&mut batch, name.as_bytes());
            bytes(&mut batch, content);
        }
        bytes(&mut batch, &call.stdin);
    }
    let length = (batch.len() - 8) as u32;
    batch[4..8].copy_from_slice(&length.to_le_bytes());
    batch
}

/// The first reply and its length, if it has come whole.
fn decode(bytes: &[u8]) -> Option<(Reply, usize)> {
    let (kind, rest) = bytes.split_first_chunk()?;
    let (status, rest) = rest.split_first_chunk()?;
    let (micros, rest) = rest.split_first_chunk()?;
    let (kib, rest) = rest.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (payload, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let cpu = Duration::from_micros(u64::from_le_bytes(*micros));
    let memory = u64::from_le_bytes(*kib).saturating_mul(1024);
    let reply = match u32::from_le_bytes(*kind) {
        0 => Reply::Exited(Outcome {
            ending: Ending::Exited(i32::from_le_bytes(*status)),
            usage: Usage { cpu, wall: cpu, memory, ..Usage::default() },
            output: payload.into(),
            stderr: Vec::new(),
            kept: Vec::new(),
            warm: true,
        }),
        1 => Reply::Unsupported(String::from_utf8_lossy(&payload[..payload.len().min(100)]).into_owned()),
        _ => Reply::Killed,
    };
    Some((reply, bytes.len() - rest.len()))
}

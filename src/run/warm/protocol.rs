//! The messages that all hosts speak (see docs/internals/warm.md).
//!
//! The program shares the host's process, so a reply is checked like any untrusted input.

use std::time::Duration;

use crate::run::{Call, Ending, NamedFile, Outcome, Usage};

pub(super) enum Reply {
    Exited(Outcome),
    NeedsColdRun,
    Unsupported(String),
}

/// Each call gets the `shared` files before its own.
pub(super) fn encode(calls: &[Call], shared: &[NamedFile]) -> Vec<u8> {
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
        count(&mut batch, shared.len() + call.files.len());
        for (name, content) in shared.iter().chain(&call.files) {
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
pub(super) fn decode(bytes: &[u8]) -> Option<(Reply, usize)> {
    let (kind, rest) = bytes.split_first_chunk()?;
    let (status, rest) = rest.split_first_chunk()?;
    let (micros, rest) = rest.split_first_chunk()?;
    let (start_up_micros, rest) = rest.split_first_chunk()?;
    let (kib, rest) = rest.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (payload, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let [wall, start_up] =
        [micros, start_up_micros].map(|micros| Duration::from_micros(u32::from_le_bytes(*micros).into()));
    let memory = u64::from_le_bytes(*kib).saturating_mul(1024);
    let reply = match u32::from_le_bytes(*kind) {
        0 => Reply::Exited(Outcome {
            ending: Ending::Exited(i32::from_le_bytes(*status)),
            usage: Usage { cpu: start_up + wall, wall, memory, ..Usage::default() },
            output: payload.into(),
            stderr: Vec::new(),
            kept: Vec::new(),
            warm: true,
        }),
        1 => Reply::Unsupported(String::from_utf8_lossy(&payload[..payload.len().min(100)]).into_owned()),
        _ => Reply::NeedsColdRun,
    };
    Some((reply, bytes.len() - rest.len()))
}

//! An input that may still be on its way.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use bstr::ByteSlice;

use crate::run::interrupt;
use crate::util::files::{self, LARGEST_CASE};

const CHUNK_BYTES: usize = 64 << 10;
const CHUNKS_AHEAD: usize = 16;
/// Past either, a pipe is passed on as it comes, since it may be endless.
const MOST_GATHERED: usize = 128 << 20;
const LONGEST_GATHERING: Duration = Duration::from_secs(2);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub enum GivenInput {
    Whole(Vec<u8>),
    Stdin,
}

pub enum Arrival {
    Whole(Vec<u8>),
    Ongoing(Incoming),
}

/// Reading it gives the text without a byte-order mark or CRLF, and with its last newline.
pub struct Incoming {
    chunks: Receiver<io::Result<Vec<u8>>>,
    /// Received, and yet to be cleaned.
    raw: Vec<u8>,
    clean: io::Cursor<Vec<u8>>,
    last_byte: Option<u8>,
}

impl Incoming {
    /// The thread is never joined, since the source may never end.
    pub fn start(mut source: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        std::thread::spawn(move || {
            let mut chunk = vec![0; CHUNK_BYTES];
            loop {
                let read = source.read(&mut chunk);
                let goes_on = matches!(read, Ok(1..));
                if sender.send(read.map(|count| chunk[..count].to_vec())).is_err() || !goes_on {
                    break;
                }
            }
        });
        Self { chunks, raw: Vec::new(), clean: io::Cursor::default(), last_byte: None }
    }

    /// Waits for the end, unless the source pauses for longer than `pause`.
    pub fn gather(mut self, pause: Option<Duration>) -> Result<Arrival> {
        let (began, mut last_heard) = (Instant::now(), Instant::now());
        let is_plenty = |raw: &[u8]| raw.len() > MOST_GATHERED || began.elapsed() > LONGEST_GATHERING;
        while !pause.is_some_and(|pause| last_heard.elapsed() >= pause || is_plenty(&self.raw)) {
            interrupt::check()?;
            match self.chunks.recv_timeout(BETWEEN_LOOKS) {
                Ok(chunk) => {
                    self.raw.extend(chunk?);
                    last_heard = Instant::now();
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(Arrival::Whole(self.raw)),
            }
            files::ensure_within(self.raw.len() as u64, LARGEST_CASE)?;
        }
        Ok(Arrival::Ongoing(self))
    }

    /// Until the source ends, at the latest.
    fn receive_while(&mut self, is_undecided: fn(&[u8]) -> bool) -> io::Result<()> {
        while is_undecided(&self.raw)
            && let Ok(chunk) = self.chunks.recv()
        {
            self.raw.extend(chunk?);
        }
        Ok(())
    }

    /// Empty at the end.
    fn next_clean(&mut self) -> io::Result<Vec<u8>> {
        if self.last_byte.is_none() {
            self.receive_while(|raw| BYTE_ORDER_MARK.starts_with(raw))?;
            if self.raw.starts_with(BYTE_ORDER_MARK) {
                self.raw.drain(..BYTE_ORDER_MARK.len());
            }
        }
        // A CR waits for the byte after it.
        self.receive_while(|raw| matches!(raw, [] | [b'\r']))?;
        let held = usize::from(self.raw.len() > 1 && self.raw.ends_with(b"\r"));
        let taken: Vec<_> = self.raw.drain(..self.raw.len() - held).collect();
        let mut clean = taken.replace("\r\n", "\n");
        if clean.is_empty() && self.last_byte.is_some_and(|last| last != b'\n') {
            clean.push(b'\n');
        }
        self.last_byte = clean.last().copied().or(self.last_byte);
        Ok(clean)
    }
}

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.clean.position() == self.clean.get_ref().len() as u64 {
            self.clean = io::Cursor::new(self.next_clean()?);
        }
        self.clean.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_cleaned_wherever_it_pauses() {
        let saved = b"\xef\xbb\xbf\r\n1 2\r\n\r\n3";
        for cut in 0..saved.len() {
            let (start, rest) = saved.split_at(cut);
            let clean = io::read_to_string(Incoming::start(start.chain(rest))).unwrap();
            assert_eq!(clean, "\n1 2\n\n3\n", "cut at {cut}");
        }
    }
}

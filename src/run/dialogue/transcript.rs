//! What two programs said to each other, within bounds.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::Mutex;

use crate::model::Speaker;

use crate::util::parallel::lock;

const FIRST_LINES: usize = 10;
const LAST_LINES: usize = 20;
const LINE_BYTES: usize = 160;

#[derive(Clone, Debug)]
pub struct Line {
    pub speaker: Speaker,
    /// Without the newline.
    pub start: Vec<u8>,
    pub is_cut: bool,
}

/// Lines in the order in which they were written.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    pub first: Vec<Line>,
    /// How many lie between `first` and `last`.
    pub omitted: u64,
    pub last: VecDeque<Line>,
    /// Whose line, the latest, has no newline yet.
    unfinished: Option<Speaker>,
}

impl Transcript {
    fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.unfinished != Some(speaker) {
                self.push(Line { speaker, start: Vec::new(), is_cut: false });
            }
            let text = piece.strip_suffix(b"\n");
            self.unfinished = text.is_none().then_some(speaker);
            let text = text.unwrap_or(piece);
            let line = self.last.back_mut().or(self.first.last_mut()).expect("a line has been begun");
            let room = LINE_BYTES - line.start.len();
            line.start.extend(&text[..text.len().min(room)]);
            line.is_cut |= text.len() > room;
        }
    }

    fn push(&mut self, line: Line) {
        if self.first.len() < FIRST_LINES {
            return self.first.push(line);
        }
        if self.last.len() == LAST_LINES {
            self.last.pop_front();
            self.omitted += 1;
        }
        self.last.push_back(line);
    }
}

/// Records before it passes on, so that no reply comes before its question.
pub(super) fn relay(
    speaker: Speaker,
    mut from: PipeReader,
    mut to: PipeWriter,
    transcript: &Mutex<Transcript>,
) -> io::Result<()> {
    let mut chunk = vec![0; 1 << 16];
    loop {
        let count = from.read(&mut chunk)?;
        if count == 0 {
            return Ok(());
        }
        lock(transcript).record(speaker, &chunk[..count]);
        to.write_all(&chunk[..count])?;
    }
}

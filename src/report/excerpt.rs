//! Bounded, harmless views of what users' programs read and wrote.

use std::fmt::Write;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::transcript::{self, TranscriptLine};
use crate::judge::{Fault, Judgement, Test};
use crate::language::Built;

const MOST_LINES: usize = 12;
const LINE_BYTES: usize = 160;
/// An input this small is shown whole, so that it can be copied.
const SMALL_INPUT_BYTES: usize = 256;
const LINES_BEFORE: usize = 3;
const BYTES_BEFORE: usize = 30;

/// What went in and what came out of a failed run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub input: Option<Excerpt>,
    pub expected: Option<Excerpt>,
    pub actual: Option<Excerpt>,
    pub stderr: Option<Excerpt>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Vec<TranscriptLine>>,
}

/// A few lines of a text. `…` marks where a line is cut.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub lines: Vec<String>,
    /// Counted from 1.
    pub first_line: usize,
    /// The line of the first difference.
    pub marked_line: Option<usize>,
    pub bytes_after: usize,
}

impl Evidence {
    pub(crate) fn new(test: &Test, judgement: &Judgement, built: &Built) -> Self {
        let (mismatch, outcome) = (judgement.ruling.mismatch, &judgement.outcome);
        let stderr = built.restore_names(&outcome.stderr);
        Self {
            input: Some(Excerpt::of_input(&test.input)),
            expected: Some(Excerpt::new(&test.answer, mismatch.map(|at| at.expected))),
            actual: Some(Excerpt::new(&outcome.output, mismatch.map(|at| at.actual))),
            stderr: Excerpt::of_stderr(if built.sanitized { before_sanitizer_dump(&stderr) } else { &stderr }),
            transcript: judgement.transcript.as_deref().map(transcript::lines_of),
        }
    }

    pub(crate) fn of_fault(fault: &Fault) -> Self {
        let input = fault.input.as_ref().map(|input| Excerpt::of_input(input));
        Self { input, stderr: Excerpt::of_stderr(&fault.stderr), ..Self::default() }
    }
}

impl Excerpt {
    /// The lines around the byte at `focus`, or else the first ones.
    pub fn new(text: &[u8], focus: Option<usize>) -> Self {
        let at = focus.unwrap_or(0);
        let line_start = |at: usize| text[..at].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let focus_line = memchr::memchr_iter(b'\n', &text[..at]).count() + 1;
        let before = LINES_BEFORE.min(focus_line - 1);
        let mut offset = (0..before).fold(line_start(at), |start, _| line_start(start - 1));
        let mut lines = Vec::new();
        while offset < text.len() && lines.len() < MOST_LINES {
            let skipped =
                if lines.len() == before && at - offset > 2 * BYTES_BEFORE { at - offset - BYTES_BEFORE } else { 0 };
            let rest = &text[offset + skipped..];
            let length = rest.find_byte(b'\n').unwrap_or(rest.len());
            let dots = |cut: bool| if cut { "…" } else { "" };
            lines.push(format!(
                "{}{}{}",
                dots(skipped > 0),
                as_text(&rest[..length.min(LINE_BYTES)]),
                dots(length > LINE_BYTES)
            ));
            offset += skipped + length + 1;
        }
        Self {
            lines,
            first_line: focus_line - before,
            marked_line: focus.map(|_| focus_line),
            bytes_after: text.len().saturating_sub(offset),
        }
    }

    pub fn whole(text: &str) -> Self {
        Self { lines: text.split_terminator('\n').map(Into::into).collect(), first_line: 1, ..Self::default() }
    }

    fn of_input(input: &[u8]) -> Self {
        if input.len() <= SMALL_INPUT_BYTES { Self::whole(&as_text(input)) } else { Self::new(input, None) }
    }

    /// Both ends of a long one, since runtimes put the cause at either.
    fn of_stderr(text: &str) -> Option<Self> {
        let lines: Vec<_> = text.trim_end().lines().collect();
        let half = MOST_LINES / 2;
        let kept = if lines.len() > MOST_LINES {
            [&lines[..half], &["…"], &lines[lines.len() + 1 - half..]].concat()
        } else {
            lines
        };
        (!kept.is_empty()).then(|| Self::new(kept.join("\n").as_bytes(), None))
    }
}

/// A sanitizer's addresses and frames fill pages. The diagnosis gives their gist.
fn before_sanitizer_dump(stderr: &str) -> &str {
    let starts = [
        "AddressSanitizer:DEADLYSIGNAL",
        "=================================================================",
        "    #0 0x",
    ];
    &stderr[..starts.iter().filter_map(|start| stderr.find(start)).min().unwrap_or(stderr.len())]
}

/// Bytes that are not UTF-8 become `\xNN`.
pub(super) fn as_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in <[u8]>::utf8_chunks(bytes) {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// Spells out whatever could drive a terminal, reorder text or hide. Newlines and tabs stay.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        // Writing to a String cannot fail.
        let _ = match letter {
            '\n' | '\t' => shown.write_char(letter),
            '\0'..='\x1f' | '\x7f' => write!(shown, "{}", (letter as u8).escape_ascii()),
            '\u{80}'..='\u{9f}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                write!(shown, "{}", letter.escape_unicode())
            }
            _ => shown.write_char(letter),
        };
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_finds_a_difference_deep_in_a_huge_text() {
        let text = format!("{}{}X{}\nlast\n", "0\n".repeat(100_000), "a".repeat(9000), "b".repeat(9000));
        let excerpt = Excerpt::new(text.as_bytes(), text.find('X'));
        assert_eq!((excerpt.first_line, excerpt.marked_line), (99_998, Some(100_001)));
        assert_eq!(excerpt.lines[3], format!("…{}X{}…", "a".repeat(30), "b".repeat(129)));
        assert_eq!(excerpt.lines[4], "last");
    }

    #[test]
    fn control_bytes_are_spelled_out() {
        assert_eq!(printable(&as_text(b"\x1b[2J\r\xff\xe2\x80\xae\xed\x95\x9c")), "\\x1b[2J\\r\\xff\\u{202e}한");
    }
}

//! Bounded views of what users' programs read and wrote.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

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
    /// How many characters of that line, as it is shown, come before the difference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marked_column: Option<usize>,
    pub bytes_after: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TranscriptLine {
    /// Counted from 1, over both sides. A long dialogue skips its middle.
    pub number: u64,
    pub from: Speaker,
    /// `…` marks where it is cut.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Submission,
    Interactor,
}

impl Excerpt {
    /// The lines around the byte at `focus`, or else the first ones.
    pub fn new(text: &[u8], focus: Option<usize>) -> Self {
        let at = focus.unwrap_or(0);
        let line_start = |at: usize| text[..at].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let focus_line = memchr::memchr_iter(b'\n', &text[..at]).count() + 1;
        let before = LINES_BEFORE.min(focus_line - 1);
        let mut offset = (0..before).fold(line_start(at), |start, _| line_start(start - 1));
        let (mut lines, mut marked_column) = (Vec::new(), None);
        while offset < text.len() && lines.len() < MOST_LINES {
            let skipped =
                if lines.len() == before && at - offset > 2 * BYTES_BEFORE { at - offset - BYTES_BEFORE } else { 0 };
            let rest = &text[offset + skipped..];
            let length = rest.find_byte(b'\n').unwrap_or(rest.len());
            let dots = |cut: bool| if cut { "…" } else { "" };
            let shown = as_text(&rest[..length.min(LINE_BYTES)]);
            if lines.len() == before && focus.is_some() {
                marked_column = Some(usize::from(skipped > 0) + as_text(&text[offset + skipped..at]).chars().count());
            }
            lines.push(format!("{}{shown}{}", dots(skipped > 0), dots(length > LINE_BYTES)));
            offset += skipped + length + 1;
        }
        Self {
            lines,
            first_line: focus_line - before,
            marked_line: focus.map(|_| focus_line),
            marked_column,
            bytes_after: text.len().saturating_sub(offset),
        }
    }

    pub fn marked_text(&self) -> Option<&str> {
        Some(self.lines.get(self.marked_line?.checked_sub(self.first_line)?)?)
    }

    pub fn whole(text: &str) -> Self {
        Self { lines: text.split_terminator('\n').map(Into::into).collect(), first_line: 1, ..Self::default() }
    }

    pub fn of_input(input: &[u8]) -> Self {
        if input.len() <= SMALL_INPUT_BYTES { Self::whole(&as_text(input)) } else { Self::new(input, None) }
    }

    /// Both ends of a long one, since runtimes put the cause at either.
    pub fn of_stderr(text: &str) -> Option<Self> {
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

/// Bytes that are not UTF-8 become `\xNN`.
pub fn as_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in <[u8]>::utf8_chunks(bytes) {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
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
        assert_eq!(excerpt.marked_column, Some(31));
        assert_eq!(excerpt.lines[4], "last");
    }
}

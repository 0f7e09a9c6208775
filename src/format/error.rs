//! Errors that point into a description or an input.

use bstr::ByteSlice;

/// A fault in a description or an input. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct FormatError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

pub(super) type Result<T, E = FormatError> = std::result::Result<T, E>;

/// Where something was written. All positions are equal, so that syntax trees compare by what they say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl PartialEq for Position {
    fn eq(&self, _: &Position) -> bool {
        true
    }
}

impl Position {
    /// Where byte `offset` of `text` is. LF, CRLF and CR each end a line.
    pub(super) fn of(text: &[u8], offset: usize) -> Position {
        let (mut line, mut start) = (1, 0);
        for at in memchr::memchr2_iter(b'\n', b'\r', &text[..offset]) {
            if !text[at..].starts_with(b"\r\n") {
                (line, start) = (line + 1, at + 1);
            }
        }
        let column = text[start..offset].chars().count() + 1;
        Position { line, column }
    }

    pub(super) fn require(self, holds: bool, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    #[cold]
    pub(super) fn error(self, message: impl Into<String>) -> FormatError {
        FormatError { line: self.line, column: self.column, message: message.into() }
    }
}

/// A user's text, cut and escaped so that it is safe in a message.
pub(super) fn quote(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 24;
    let mut chars = text.as_ref().chars();
    let shown: String = chars.by_ref().take(SHOWN).collect();
    let more = if chars.next().is_some() { "..." } else { "" };
    format!("{shown:?}{more}")
}

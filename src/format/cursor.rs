//! A place in an input, moved over its blanks, line ends and tokens.

use bstr::ByteSlice;

use super::error::{FormatError, Position, quote};

/// White space within a line, with the invisible characters that pasted text brings along.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() && c != '\n' && c != '\r' || matches!(c, '\u{200b}' | '\u{feff}')
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// The line that is being read has had a token, so the next one cannot be on a later line.
    pub in_line: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Cursor { text, at, in_line: false }
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    #[inline]
    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some(b'\n' | b'\r'))
    }

    pub fn in_token(&self) -> bool {
        !self.at_line_end() && self.blank_width() == 0
    }

    #[inline]
    fn blank_width(&self) -> usize {
        match self.peek() {
            Some(b' ') => 1,
            None | Some(b'\n' | b'!'..=b'~') => 0,
            Some(_) => match bstr::decode_utf8(&self.text[self.at..]) {
                (Some(c), width) if is_blank(c) => width,
                _ => 0,
            },
        }
    }

    #[inline]
    pub fn skip_blanks(&mut self) {
        while let width @ 1.. = self.blank_width() {
            self.at += width;
        }
    }

    /// Steps over a line end, and tells whether there was one.
    pub fn skip_line_end(&mut self) -> bool {
        let width = match self.text[self.at..] {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => 0,
        };
        self.at += width;
        width > 0
    }

    /// Moves to where the next token should be: past empty lines, if it is the first of its line.
    #[inline]
    pub fn seek(&mut self) {
        self.skip_blanks();
        while !self.in_line && self.skip_line_end() {
            self.skip_blanks();
        }
        self.in_line = true;
    }

    /// The next token, which is empty if the line has no more.
    #[inline]
    pub fn token(&mut self) -> &'a [u8] {
        self.seek();
        let rest = &self.text[self.at..];
        let length = rest.iter().position(|byte| !byte.is_ascii_graphic()).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Whether a repeat of free length ends here: at its sentinel, or where no token is left.
    pub fn ends_repeat(mut self, sentinel: &[String]) -> bool {
        self.seek();
        let is_over = self.peek().is_none();
        let matches = sentinel.iter().all(|word| self.token().eq_ignore_ascii_case(word.as_bytes()));
        self.skip_blanks();
        is_over || matches && self.at_line_end()
    }

    pub fn last_token_end(&self) -> usize {
        self.text[..self.at].trim_ascii_end().len()
    }

    #[cold]
    pub fn error(&self, at: usize, message: impl Into<String>) -> FormatError {
        Position::of(self.text, at).error(message)
    }

    /// An error at the next token. Seeking waits until now, since many empty lists may precede many empty lines.
    #[cold]
    pub fn error_at_token(mut self, message: String) -> FormatError {
        self.seek();
        self.error(self.at, message)
    }

    #[cold]
    pub fn unexpected(&self, at: usize, wanted: &str) -> FormatError {
        self.error(at, format!("expected {wanted}, found {}", describe(&self.text[at..])))
    }
}

/// What `rest` starts with, in a message.
pub(super) fn describe(rest: &[u8]) -> String {
    match rest.first() {
        None => "the end of the input".to_owned(),
        Some(b'\n' | b'\r') => "the end of the line".to_owned(),
        Some(b' ') => "a space".to_owned(),
        Some(_) => quote(&rest[..rest[1..].find_byteset(b" \r\n").map_or(rest.len(), |at| at + 1)]),
    }
}

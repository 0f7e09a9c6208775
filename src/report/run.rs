//! A program's own output, and the line that `run` adds to it.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;

use super::terminal::blocks::milliseconds;
use super::terminal::{FAINT, NOTICE, PLAIN, Page, verdict_style};
use crate::model::results::SubmissionResult;
use crate::model::units::show_size;
use crate::model::{RunSummary, Verdict};
use crate::util::regex;

const ESCAPE: u8 = 0x1b;
/// The first byte of the controls U+0080 to U+009F.
const WIDE_CONTROL: u8 = 0xc2;
const LONGEST_COLOUR: usize = 64;
/// A program may leave its colour on.
const RESET: &str = "\x1b[0m";

/// Whether the last thing that a program wrote where our line goes lacks its newline.
static LINE_IS_OPEN: AtomicBool = AtomicBool::new(false);

/// Our stdout or stderr, for a program to write through. A file or a pipe gets every byte as it is.
pub struct PassThrough {
    out: Box<dyn Write + Send>,
    is_terminal: bool,
    precedes_our_line: bool,
    /// For a terminal: the start of what may be a colour or a control.
    undecided: Vec<u8>,
}

impl PassThrough {
    pub fn stdout() -> Self {
        let is_terminal = io::stdout().is_terminal();
        let precedes_our_line = is_terminal && io::stderr().is_terminal();
        Self { out: Box::new(io::stdout()), is_terminal, precedes_our_line, undecided: Vec::new() }
    }

    pub fn stderr() -> Self {
        let is_terminal = io::stderr().is_terminal();
        Self { out: Box::new(io::stderr()), is_terminal, precedes_our_line: true, undecided: Vec::new() }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }
}

impl Write for PassThrough {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(&last) = bytes.last().filter(|_| self.precedes_our_line) {
            LINE_IS_OPEN.store(last != b'\n', Ordering::Relaxed);
        }
        let written = if self.is_terminal {
            self.undecided.extend(bytes);
            self.out.write_all(&take_harmless(&mut self.undecided))
        } else {
            self.out.write_all(bytes)
        };
        match written.and_then(|()| self.out.flush()) {
            // A reader that has left, such as `head`, is no error.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Spells out the controls, apart from colours and plain movements, since a terminal can be made
/// to answer questions or fill the clipboard. It leaves in `bytes` what it cannot tell yet.
fn take_harmless(bytes: &mut Vec<u8>) -> Vec<u8> {
    let colour_code = regex!(r"^\x1b(?:$|\[[0-9;:]*(?:m|$))");
    let (mut shown, mut rest) = (Vec::with_capacity(bytes.len()), &bytes[..]);
    while let [byte, after @ ..] = rest {
        let mut taken = 1;
        match (*byte, after.first()) {
            (ESCAPE, _) => match colour_code.find(&rest[..rest.len().min(LONGEST_COLOUR)].to_str_lossy()) {
                Some(colour) if colour.as_str().ends_with('m') => shown.push(ESCAPE),
                Some(_) if rest.len() < LONGEST_COLOUR => break,
                _ => shown.extend(byte.escape_ascii()),
            },
            (WIDE_CONTROL, None) => break,
            (WIDE_CONTROL, Some(0x80..=0x9f)) => {
                taken = 2;
                shown.extend(rest[..taken].escape_ascii());
            }
            (b'\n' | b'\r' | b'\t' | b'\x08' | b' '.., _) => shown.push(*byte),
            _ => shown.extend(byte.escape_ascii()),
        }
        rest = &rest[taken..];
    }
    *bytes = rest.into();
    shown
}

/// Without it, a program that waits for its input would seem to hang.
pub fn print_typing_prompt() {
    if io::stderr().is_terminal() {
        let mut page = Page::for_terminal();
        page.line(&[(FAINT, "Type the input; Ctrl-D ends it")]);
        to_stderr(&page);
    }
}

/// Ends the program's last line, and its colour.
pub fn end_passed_output() {
    let reset = if io::stderr().is_terminal() { RESET } else { "" };
    let newline = if LINE_IS_OPEN.swap(false, Ordering::Relaxed) { "\n" } else { "" };
    let _ = write!(io::stderr(), "{reset}{newline}");
}

pub fn print_run(summary: &RunSummary) {
    let used = format!("{}, {}", milliseconds(summary.cpu.as_millis() as u64), show_size(summary.memory));
    let mut page = Page::for_terminal();
    match &summary.failure {
        None => page.line(&[(FAINT, &format!("{} ran in {used}", summary.name))]),
        Some((verdict, detail)) => {
            let (lead, advice) = match &summary.hint {
                Some(hint) => (" · hint: ", hint.text.as_str()),
                None if *verdict == Verdict::RE => (" · ", "`tribunal explain` with a saved input may say why"),
                None => ("", ""),
            };
            page.line(&[
                (verdict_style(*verdict), &format!("{verdict:<4}")),
                (PLAIN, &format!("{}: {detail} ({used})", summary.name)),
                (NOTICE, lead),
                (PLAIN, advice),
            ]);
        }
    }
    to_stderr(&page);
}

pub fn print_compile_error(result: &SubmissionResult) {
    let mut page = Page::for_terminal();
    result.message.iter().for_each(|message| page.verbatim(message));
    page.hints(&result.hints);
    page.verdict(Verdict::CE, &format!("{} does not compile", result.name));
    to_stderr(&page);
}

fn to_stderr(page: &Page) {
    // With stderr closed there is nowhere left to complain.
    let _ = anstream::stderr().write_all(page.text().as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_colours_and_no_other_control_however_the_text_is_cut() {
        let text = "\x1b[1;31m한\x1b[0m é£\r\n\x1b]52;c;eA==\x07\x1b[6n\u{9b}c".as_bytes();
        for size in 1..=text.len() {
            let (mut undecided, mut shown) = (Vec::new(), Vec::new());
            for chunk in text.chunks(size) {
                undecided.extend(chunk);
                shown.extend(take_harmless(&mut undecided));
            }
            assert_eq!(shown.as_bstr(), "\x1b[1;31m한\x1b[0m é£\r\n\\x1b]52;c;eA==\\x07\\x1b[6n\\xc2\\x9bc");
        }
    }
}

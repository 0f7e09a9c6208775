//! The lines between the runs of `--watch`.

use std::io::{self, IsTerminal, Write};

use super::terminal::{FAINT, one_line};
use crate::model::WatchEvent;

/// Of an abandoned run's progress bar.
const ERASE_LINE: &str = "\r\x1b[K";

pub fn print_watch_event(event: WatchEvent) {
    let mut out = anstream::stderr();
    // With stderr closed there is nowhere left to complain.
    let _ = match event {
        WatchEvent::Started { saved: None } => Ok(()),
        WatchEvent::Started { saved: Some(path) } => {
            let here = std::env::current_dir().unwrap_or_default();
            let name = one_line(&path.strip_prefix(here).unwrap_or(&path).to_string_lossy());
            let erase = if io::stderr().is_terminal() { ERASE_LINE } else { "" };
            write!(io::stderr(), "{erase}").and_then(|()| writeln!(out, "\n{FAINT}──── {name} changed ────{FAINT:#}"))
        }
        WatchEvent::Waiting => writeln!(out, "{FAINT}Waiting for a save; Ctrl-C ends this{FAINT:#}"),
    };
}

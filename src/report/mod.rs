//! Events and results → terminal, JSON, JUnit, CSV and HTML. Only this module prints.

mod doctor;
mod documents;
mod explanation;
mod generation;
mod grades;
mod init;
mod listen;
mod notes;
mod package;
mod progress;
mod run;
mod searches;
mod submission;
mod terminal;
mod text;
mod watch;

use std::io::{self, Write};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::model::results::StressResult;
pub use doctor::{DoctorReport, Health, ToolchainReport};
pub use documents::{Feedback, Publishable, ReportFile};
pub use explanation::ExplanationReport;
pub use generation::GenerationReport;
pub use init::InitReport;
pub use listen::print_listen_event;
pub use progress::with_progress;
pub use run::{PassThrough, end_passed_output, print_compile_error, print_run, print_typing_prompt};
use terminal::{Page, Show};
use text::printable;
pub use watch::print_watch_event;

/// The start of a report that has been printed ahead of the rest.
#[derive(Default)]
pub struct ReportStart(String);

/// As JSON, or for a person.
pub fn print(report: &(impl Serialize + Show), json: bool) -> Result<()> {
    print_after(&ReportStart::default(), report, json)
}

/// Shows a counterexample without the wait for its hints, which may need another build.
pub fn print_finding(result: &StressResult) -> Result<ReportStart> {
    let mut page = Page::for_terminal();
    result.show_finding(&mut page);
    print_text(page.text()).map(|()| ReportStart(page.text().into()))
}

pub fn print_after(start: &ReportStart, report: &(impl Serialize + Show), json: bool) -> Result<()> {
    if json {
        return to_stdout(|out| write_json(report, out));
    }
    let mut page = Page::for_terminal();
    report.show(&mut page);
    print_text(page.text().strip_prefix(&start.0).unwrap_or(page.text()))
}

fn print_text(text: &str) -> Result<()> {
    quiet_if_closed(anstream::stdout().lock().write_all(text.as_bytes()))
}

fn write_json(report: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    out.write_all(b"\n")
}

/// For output that is data, and so is not escaped.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    quiet_if_closed(write(&mut out).and_then(|()| out.flush()))
}

/// A reader that has left, such as `head`, is no error.
fn quiet_if_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to stdout"),
    }
}

pub fn print_error(error: &anyhow::Error) {
    to_stderr(terminal::FAILED, "error:", &format!("{error:#}"));
}

pub fn print_remark(remark: &str) {
    to_stderr(terminal::NOTICE, "note:", remark);
}

fn to_stderr(style: anstyle::Style, lead: &str, text: &str) {
    // With stderr closed there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{style}{lead}{style:#} {}", printable(text.trim_end()));
}

//! Results as plain values, and every way of showing them. Only this module prints.

mod check;
mod doctor;
mod excerpt;
mod explanation;
mod export;
mod generation;
mod init;
mod origin;
mod progress;
mod stress;
mod terminal;
mod transcript;
mod validation;

use std::io::{self, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use check::{CheckReport, Finding, LabelReport};
pub use doctor::{DoctorReport, Health, ToolchainReport};
pub use excerpt::{Evidence, Excerpt, printable};
pub use explanation::ExplanationReport;
pub use export::{Export, Target};
pub use generation::GenerationReport;
pub use init::InitReport;
pub use origin::Origin;
pub use progress::Progress;
pub use stress::{CounterexampleReport, RecordReport, StressReport};
pub use terminal::{Page, Show};
pub use validation::{CaseReport, Skipped, SubmissionReport, ValidationReport, name_of, unused_files_note};

use crate::problem::Problem;
use crate::run::Limits;

pub const JSON_VERSION: u32 = 1;

/// What every report starts with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub version: u32,
    pub problem: String,
    pub title: Option<String>,
    /// Before any language's allowance.
    pub limits: LimitsReport,
    pub confined: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LimitsReport {
    pub time_ms: u64,
    pub memory_kib: u64,
    pub output_bytes: u64,
}

impl Heading {
    pub(crate) fn new(problem: &Problem, confined: bool) -> Self {
        Self {
            version: JSON_VERSION,
            problem: problem.name.clone(),
            title: problem.title.clone(),
            limits: problem.limits.into(),
            confined,
        }
    }
}

impl From<Limits> for LimitsReport {
    fn from(limits: Limits) -> Self {
        Self { time_ms: limits.time.as_millis() as u64, memory_kib: limits.memory / 1024, output_bytes: limits.output }
    }
}

/// As JSON, or for a person.
pub fn print(report: &(impl Serialize + Show), json: bool) -> Result<()> {
    if json {
        return to_stdout(|out| write_json(report, out));
    }
    let mut page = Page::for_terminal();
    report.show(&mut page);
    quiet_if_closed(anstream::stdout().lock().write_all(page.text().as_bytes()))
}

pub fn write_json(report: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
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

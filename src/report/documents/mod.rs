//! Report files. JUnit, CSV and HTML show a class's grades, or else one `Sheet`, which the other results can give.

mod csv;
mod feedback;
mod html;
mod junit;
mod marks;
mod plots;
mod sheet;

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::{Show, write_json};
use crate::model::results::grades::GradesResult;
use crate::util::files;
pub use feedback::Feedback;
pub(super) use sheet::Sheet;

/// A result whose report files are made from a `Sheet`.
pub trait ToSheet: Serialize + Show {
    fn sheet(&self) -> Sheet<'_>;
}

/// A result that has every format.
pub trait Publishable: Serialize + Show {
    fn was_interrupted(&self) -> bool;
    fn write_as(&self, kind: FileKind, out: &mut dyn Write) -> Result<()>;
}

impl<T: ToSheet> Publishable for T {
    fn was_interrupted(&self) -> bool {
        self.sheet().interrupted
    }

    fn write_as(&self, kind: FileKind, out: &mut dyn Write) -> Result<()> {
        match kind {
            FileKind::Json => Ok(write_json(self, out)?),
            FileKind::Junit => junit::write(&self.sheet(), out),
            FileKind::Csv => csv::write(&self.sheet(), out),
            FileKind::Html => html::write(&self.sheet(), html::nonce(self)?, out),
        }
    }
}

impl Publishable for GradesResult {
    fn was_interrupted(&self) -> bool {
        self.interrupted
    }

    fn write_as(&self, kind: FileKind, out: &mut dyn Write) -> Result<()> {
        match kind {
            FileKind::Json => Ok(write_json(self, out)?),
            FileKind::Junit => junit::write_grades(self, out),
            FileKind::Csv => csv::write_grades(self, out),
            FileKind::Html => html::write_grades(self, html::nonce(self)?, out),
        }
    }
}

#[derive(Clone, Copy)]
pub enum FileKind {
    Json,
    Junit,
    Csv,
    Html,
}

/// A file to write a report to, in the format that its name asks for.
pub struct ReportFile<'p> {
    path: &'p Path,
    kind: FileKind,
}

impl<'p> ReportFile<'p> {
    pub fn new(path: &'p Path) -> Result<Self> {
        let kind = match path.extension().unwrap_or_default().to_ascii_lowercase().as_encoded_bytes() {
            b"json" => FileKind::Json,
            b"xml" => FileKind::Junit,
            b"csv" => FileKind::Csv,
            b"html" | b"htm" => FileKind::Html,
            _ => bail!("the report {} must end in .json, .xml, .csv or .html", path.display()),
        };
        Ok(Self { path, kind })
    }

    pub fn check_writable(&self) -> Result<()> {
        let attempt = || {
            ensure!(!self.path.as_os_str().as_encoded_bytes().ends_with(b"/"), "it names a folder");
            match self.path.metadata() {
                Ok(found) => {
                    ensure!(found.is_file(), "it is not a plain file");
                    ensure!(!found.permissions().readonly(), "it is read-only");
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => bail!(error),
            }
            let folder = files::folder_of(self.path);
            ensure!(folder.is_dir(), "there is no folder {}", folder.display());
            Ok(tempfile::tempfile_in(folder).map(drop)?)
        };
        attempt().with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn write(&self, report: &impl Publishable) -> Result<()> {
        files::write_atomically(self.path, |out| report.write_as(self.kind, out))
    }
}

//! Report files. JUnit, CSV and HTML all show one `Sheet`, which both kinds of result can give.

mod csv;
mod html;
mod junit;
mod sheet;

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::{Show, write_json};
use crate::util::files;
pub(super) use sheet::Sheet;

pub trait Export: Serialize + Show {
    fn sheet(&self) -> Sheet<'_>;
}

enum FileKind {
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

    pub fn write(&self, report: &impl Export) -> Result<()> {
        files::write_atomically(self.path, |out| match self.kind {
            FileKind::Json => Ok(write_json(report, out)?),
            FileKind::Junit => junit::write(&report.sheet(), out),
            FileKind::Csv => csv::write(&report.sheet(), out),
            FileKind::Html => html::write(&report.sheet(), out),
        })
    }
}

//! Options for where a result goes.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::replay;
use crate::report::{self, Publishable, ReportFile, ReportStart};

/// The one file of a problem folder that has a report's ending.
const POLYGON_FILE: &str = "problem.xml";

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// Also write the report to a .json, .xml (JUnit), .csv or .html file; may be repeated
    #[arg(long, value_name = "FILE")]
    report: Vec<PathBuf>,
}

impl ReportArgs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.report.iter().map(PathBuf::as_path)
    }

    pub fn are_stored(&self) -> bool {
        self.json || !self.report.is_empty()
    }

    /// Refuses a report that cannot be written, or would replace one of `inputs` or a file that
    /// the command names. Call it before the work.
    pub fn check<'i>(&self, inputs: impl Iterator<Item = &'i Path>) -> Result<()> {
        self.paths().try_for_each(|path| ReportFile::new(path)?.check_writable())?;
        let identity = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
        let existing: Vec<_> = self.paths().filter_map(|path| Some((identity(path)?, path))).collect();
        if existing.is_empty() {
            return Ok(());
        }
        let named = replay::paths_except("report").into_iter().chain([".".into()]);
        let inputs = named.flat_map(|path| [path.join(POLYGON_FILE), path]).chain(inputs.map(Path::to_owned));
        for input in inputs.filter_map(|input| identity(&input)) {
            if let Some((_, path)) = existing.iter().find(|(report, _)| *report == input) {
                bail!("{} is an input of this command; give the report another name", path.display());
            }
        }
        Ok(())
    }

    /// Names for the reports of a run that carries on from input `next`, since `merge` needs both.
    pub fn continued(&self, next: u64) -> impl Iterator<Item = String> {
        self.paths().map(move |path| {
            let ending = path.extension().unwrap_or_default().display();
            path.with_extension(format!("from-{next}.{ending}")).display().to_string()
        })
    }

    pub fn publish(&self, report: &impl Publishable) -> Result<()> {
        self.publish_after(&ReportStart::default(), report)
    }

    /// A file that cannot be written costs none of the others.
    pub fn publish_after(&self, start: &ReportStart, report: &impl Publishable) -> Result<()> {
        let paths: Vec<_> = self.paths().map(|path| destination(path, report.was_interrupted())).collect();
        let written: Vec<_> = paths.iter().map(|path| ReportFile::new(path)?.write(report)).collect();
        report::print_after(start, report, self.json)?;
        for (named, path) in self.paths().zip(&paths).filter(|(named, path)| named != path) {
            let (named, path) = (named.display(), path.display());
            report::print_remark(&format!("{named} is as it was; this unfinished run is in {path}"));
        }
        written.into_iter().collect()
    }
}

/// An unfinished run never replaces a report, which may hold finished results.
fn destination(named: &Path, is_interrupted: bool) -> PathBuf {
    if !is_interrupted || !named.exists() {
        return named.into();
    }
    named.with_extension(format!("unfinished.{}", named.extension().unwrap_or_default().display()))
}

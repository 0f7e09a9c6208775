use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::report_args::ReportArgs;
use crate::merge::{self, Stored};

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The JSON reports of all the shards of one `validate`, `stress` or `grade`
    #[arg(required = true, value_name = "RESULT.json")]
    results: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportArgs,
}

impl MergeArgs {
    pub fn run(self) -> Result<Status> {
        self.reports.check(self.results.iter().map(PathBuf::as_path))?;
        match merge::merge(&self.results)? {
            Stored::Validation(report) => self.reports.publish(&*report).map(|()| Status::from(&*report)),
            Stored::Stress(report) => self.reports.publish(&*report).map(|()| report.verdict.into()),
            Stored::Grades(result) => self.reports.publish(&*result).map(|()| Status::from(&*result)),
        }
    }
}

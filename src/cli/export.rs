use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::limit_args::LimitArgs;
use super::machine_args::MachineArgs;
use crate::export::PackageExport;
use crate::problem::Problem;
use crate::report;

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A problem folder of any layout, or a zip of one
    #[arg(value_name = "PROBLEM_DIR", default_value = ".")]
    folder: PathBuf,
    /// The package's folder, which must be new or empty
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// How many new cases to take from each generator [default: 0; 20 if none is stored; 100 for testcase.ac]
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=100_000))]
    generated: Option<u64>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl ExportArgs {
    pub fn run(self) -> Result<Status> {
        let mut problem = Problem::from_folder(&self.folder)?;
        self.limits.apply(&mut problem);
        let (out, generated, jobs) = (&self.out, self.generated, self.machine.jobs());
        let result = self.machine.with_workspace(|workspace| {
            report::with_progress(|listener| PackageExport { workspace, out, generated, jobs, listener }.run(&problem))
        })?;
        report::print(&result, self.json)?;
        Ok(Status::Passed)
    }
}

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::Status;
use super::limit_args::LimitArgs;
use super::machine_args::MachineArgs;
use crate::check::{ProblemCheck, SearchOptions};
use crate::model::units::parse_time;
use crate::problem::Problem;
use crate::report;

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A folder with a problem.toml, or one from ICPC/Kattis, Polygon, Library Checker or testcase.ac; or a zip of one
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// How many inputs to take from each generator [default: 20; 100 for testcase.ac]
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=100_000))]
    generated: Option<u64>,
    /// Search this long for a wrong solution that the cases miss [default: 10s, and 1s more for each further one]
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    /// Store the inputs that catch such solutions among the problem's cases
    #[arg(long)]
    save: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl CheckArgs {
    pub fn run(self) -> Result<Status> {
        let mut problem = Problem::from_folder(&self.folder)?;
        self.limits.apply(&mut problem);
        let generated = self.generated.unwrap_or(problem.expectations.usual_generated());
        let (jobs, search) = (self.machine.jobs(), SearchOptions { time: self.time, saves: self.save });
        let result = self.machine.with_workspace(|workspace| {
            report::with_progress(|listener| ProblemCheck { workspace, jobs, listener }.run(problem, generated, search))
        })?;
        report::print(&result, self.json)?;
        Ok(if result.faults.is_empty() { Status::Passed } else { Status::Failed })
    }
}

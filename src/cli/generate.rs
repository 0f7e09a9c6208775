use std::path::PathBuf;

use anyhow::Result;

use super::machine_args::MachineArgs;
use super::problem_args::{ProblemArgs, StoredCases};
use super::{Status, seed_or_random};
use crate::judge::ProblemPrograms;
use crate::model::Shard;
use crate::report::{self, GenerationReport};
use crate::stress::CaseWriter;

const MOST_CASES: u64 = 100_000_000;

#[derive(clap::Args)]
pub struct GenerateArgs {
    /// How many cases to write
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_CASES))]
    count: u64,
    /// The same seed gives the same cases, the ones that `stress` tries [default: random]
    #[arg(short, long, value_name = "S")]
    seed: Option<u64>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Overwrite files that hold something else
    #[arg(long)]
    force: bool,
    /// Write only the Ith of N equal shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl GenerateArgs {
    pub fn run(self) -> Result<Status> {
        let problem = self.problem.load_for_generating(StoredCases::default())?;
        let (seed, shard) = (seed_or_random(self.seed)?, self.shard.unwrap_or_default());
        let confinement = if problem.needs_no_program() { None } else { self.machine.confinement()? };
        let (mut heading, notes) = self.machine.with_workspace_under(confinement, |workspace| {
            let programs = ProblemPrograms::for_generated_inputs(&problem, workspace);
            let notes = report::with_progress(|listener| {
                let writer = CaseWriter { folder: &self.out, count: self.count, shard, force: self.force, listener };
                writer.write(&programs, seed, self.machine.jobs())
            })?;
            Ok((programs.heading(), notes))
        })?;
        heading.confined |= problem.needs_no_program();
        let (count, out) = (shard.share_of(self.count), self.out.display().to_string());
        report::print(&GenerationReport { heading, seed, count, out, notes }, self.json)?;
        Ok(Status::Passed)
    }
}

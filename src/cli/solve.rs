use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::Status;
use super::machine_args::MachineArgs;
use super::problem_args::ProblemArgs;
use crate::judge::{Judge, ProblemPrograms, Test};
use crate::problem::Reference;
use crate::report;
use crate::util::files::{self, LARGEST_CASE};

/// A typed board is 30 bytes; this leaves room for any amount of spacing.
const LARGEST_FUNCTION_INPUT: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct SolveArgs {
    /// The input [default: stdin]
    file: Option<PathBuf>,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl SolveArgs {
    pub fn run(self) -> Result<Status> {
        let problem = self.problem.load()?;
        let most = if problem.needs_no_program() { LARGEST_FUNCTION_INPUT } else { LARGEST_CASE };
        let (origin, input) = match self.file.filter(|file| file.as_os_str() != "-") {
            Some(file) => (file.display().to_string(), files::read(&file, most)?),
            None => ("stdin".into(), files::read_stream(std::io::stdin(), 0, most).context("cannot read stdin")?),
        };
        let input = problem.typed(input).with_context(|| origin.clone())?;
        let answer = match problem.reference {
            // It runs no program, so it needs neither confinement nor a cache.
            Some(Reference::Function(solve)) => solve(&input).context(origin)?.into(),
            _ => self.machine.with_workspace(|workspace| {
                let programs = ProblemPrograms::new(&problem, workspace);
                let answered = Judge::cold(&programs).answer_one(Test::of(input.into()))?;
                Ok(answered.map_err(|fault| anyhow!("{fault}"))?.answer)
            })?,
        };
        report::to_stdout(|out| out.write_all(&answer))?;
        Ok(Status::Passed)
    }
}

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use super::Status;
use super::machine_args::MachineArgs;
use super::problem_args::ProblemArgs;
use crate::files::{self, LARGEST_CASE};
use crate::judge::{Jury, Panel};
use crate::problem::{Reference, princesses};
use crate::report;

/// A typed board is 30 bytes; this leaves room for any amount of spacing.
const LARGEST_BUILT_IN_INPUT: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The input [default: stdin]
    file: Option<PathBuf>,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let problem = self.problem.load(None)?;
        let most = if matches!(problem.reference, Some(Reference::BuiltIn(_))) {
            LARGEST_BUILT_IN_INPUT
        } else {
            LARGEST_CASE
        };
        let (origin, input) = match self.file.filter(|file| file.as_os_str() != "-") {
            Some(file) => (file.display().to_string(), files::read(&file, most)?),
            None => ("stdin".into(), files::read_stream(std::io::stdin(), 0, most).context("cannot read stdin")?),
        };
        let is_for_another = !input.is_empty() && !princesses::resembles_board(&input);
        ensure!(!(problem.is_assumed && is_for_another), "{origin}: {}", princesses::NO_BOARD);
        let test = problem.typed(input).with_context(|| origin.clone())?;
        let answer = match problem.reference {
            // It runs no program, so it needs neither confinement nor a cache.
            Some(Reference::BuiltIn(solve)) => solve(&test.input).context(origin)?.into(),
            _ => self.machine.with_builder(|builder| {
                let jury = Jury::new(&problem, builder);
                Ok(Panel::cold(&jury).answer_one(test)?.map_err(|fault| anyhow!("{fault}"))?.answer)
            })?,
        };
        report::to_stdout(|out| out.write_all(&answer))?;
        Ok(Status::Passed)
    }
}

//! Shell completions and man pages, made from the command line's own definition.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::{Cli, Status};
use crate::report;
use crate::util::files;

#[derive(clap::Args)]
pub struct CompletionArgs {
    shell: clap_complete::Shell,
}

impl CompletionArgs {
    pub fn run(self) -> Result<Status> {
        // Gathered first, because clap_complete panics on a closed stdout.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tribunal", &mut script);
        report::to_stdout(|out| out.write_all(&script))?;
        Ok(Status::Passed)
    }
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write a page for each command to this folder [default: the main page on stdout]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl ManArgs {
    pub fn run(self) -> Result<Status> {
        match &self.out {
            Some(folder) => {
                files::make_folder(folder)?;
                clap_mangen::generate_to(Cli::command(), folder)
                    .with_context(|| format!("cannot write to {}", folder.display()))?;
            }
            None => report::to_stdout(|out| clap_mangen::Man::new(Cli::command()).render(out))?,
        }
        Ok(Status::Passed)
    }
}

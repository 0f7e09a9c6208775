//! The hidden command that the background process runs.

use anyhow::Result;

use super::Status;
use super::machine_args::MachineArgs;
use crate::language::Workspace;

pub const NAME: &str = "precompile";

#[derive(clap::Args)]
pub struct PrecompileArgs {
    language: String,
    #[command(flatten)]
    machine: MachineArgs,
}

impl PrecompileArgs {
    pub fn run(self) -> Result<Status> {
        self.machine.with_workspace(|Workspace { builder, .. }| {
            let language = builder.table.by_id(&self.language)?;
            builder.compiler.precompile(language, builder.toolchains(language)?)
        })?;
        Ok(Status::Passed)
    }
}

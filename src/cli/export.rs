use anyhow::{Result, bail};

use super::Status;

#[derive(clap::Args)]
pub struct ExportArgs {}

impl ExportArgs {
    pub fn run(self) -> Result<Status> {
        bail!("not built yet")
    }
}

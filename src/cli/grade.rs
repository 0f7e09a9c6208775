use anyhow::{Result, bail};

use super::Status;

#[derive(clap::Args)]
pub struct GradeArgs {}

impl GradeArgs {
    pub fn run(self) -> Result<Status> {
        bail!("not built yet")
    }
}

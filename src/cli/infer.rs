use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use crate::problem::cases::{self, Found};
use crate::problem::statement::{self, StatementFile};
use crate::report;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true).multiple(true))]
pub struct InferArgs {
    /// A saved page, Markdown, TeX, or text pasted from a browser
    #[arg(group = "source")]
    statement: Option<PathBuf>,
    /// A folder or zip of sample cases, or one input file; may be repeated
    #[arg(short, long, value_name = "DIR", group = "source")]
    cases: Vec<PathBuf>,
}

impl InferArgs {
    pub fn run(self) -> Result<Status> {
        let statement = self.statement.as_deref().map(StatementFile::read).transpose()?;
        let found = if self.cases.is_empty() { Found::default() } else { cases::discover(&self.cases, &[])? };
        let inferred = statement::describe(statement.as_ref(), &found.cases)?;
        report::to_stdout(|out| out.write_all(inferred.text.as_bytes()))?;
        Ok(Status::Passed)
    }
}

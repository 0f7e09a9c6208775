use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Status;
use super::machine_args::MachineArgs;
use super::problem_args::{ProblemArgs, StoredCases};
use super::submission_args::SubmissionArgs;
use crate::class::{GradingOptions, Roster, RosterJudge};
use crate::judge::ProblemPrograms;
use crate::model::Depth;
use crate::report::{self, ExplanationReport};
use crate::run::interrupt;

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// A source, an executable or a jar
    #[arg(value_name = "SUBMISSION")]
    path: PathBuf,
    /// The input. Its answer is the .out or .ans file beside it, or else the reference's
    #[arg(value_name = "INPUT_FILE")]
    input: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    submission: SubmissionArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl ExplainArgs {
    pub fn run(self) -> Result<Status> {
        ensure!(!self.path.is_dir(), "{} is a folder; explain takes one submission", self.path.display());
        let input = self.input.metadata().with_context(|| format!("cannot read {}", self.input.display()))?;
        ensure!(input.is_file(), "{} is not a file; explain takes one input", self.input.display());
        let stored = StoredCases { paths: std::slice::from_ref(&self.input), submissions: &[] };
        let problem = self.problem.load_for_judging(stored, &self.machine)?;
        ensure!(problem.cases.len() == 1, "{} holds several cases; explain takes one input", self.input.display());
        problem.ensure_answers()?;
        let result = self.machine.with_workspace(|workspace| {
            let programs = &ProblemPrograms::new(&problem, workspace);
            let roster = &Roster::of_one(self.submission.source(&self.path, programs));
            let (effort, jobs) = (self.submission.effort(Depth::Full), self.machine.jobs());
            let options = GradingOptions::default();
            report::with_progress(|listener| RosterJudge { programs, roster, options, effort, jobs, listener }.run())
        })?;
        interrupt::check()?;
        let judged = result.submissions.into_iter().next().context("the submission gave no result")?;
        let report = ExplanationReport::new(result.heading, self.input.display().to_string(), judged);
        report::print(&report, self.json)?;
        Ok(report.verdict.into())
    }
}

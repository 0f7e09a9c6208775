use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::machine_args::MachineArgs;
use super::problem_args::{ProblemArgs, StoredCases};
use super::report_args::ReportArgs;
use super::submission_args::SubmissionArgs;
use super::watch_args::{self, WatchArgs};
use super::{Status, replay};
use crate::class::{GradingOptions, RosterJudge};
use crate::judge::ProblemPrograms;
use crate::model::Shard;
use crate::model::results::ValidationResult;
use crate::report;

#[derive(clap::Args)]
pub struct ValidateArgs {
    /// Sources, executables or jars, or folders of them
    #[arg(required = true, value_name = "SUBMISSION")]
    submissions: Vec<PathBuf>,
    /// A folder or zip of cases, or one input file; may be repeated [default: the problem's, or those beside the source]
    #[arg(short, long, value_name = "DIR")]
    cases: Vec<PathBuf>,
    /// Stop judging a submission at its first failed case
    #[arg(long)]
    fail_fast: bool,
    /// Keep the last run's results, and judge only what is unfinished or has changed
    #[arg(long)]
    resume: bool,
    /// Judge only the Ith of N equal shares of the work
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Show what each case wrote to stderr, also if it passed
    #[arg(long)]
    show_stderr: bool,
    #[command(flatten)]
    watch: WatchArgs,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    submission: SubmissionArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl ValidateArgs {
    pub fn run(self) -> Result<Status> {
        if self.watch.watch {
            return watch_args::repeat(&watch_args::current_command());
        }
        let stored = StoredCases { paths: &self.cases, submissions: &self.submissions };
        let problem = self.problem.load_for_judging(stored, &self.machine)?;
        ensure!(!problem.cases.is_empty(), "this problem has no cases; pass --cases");
        problem.ensure_answers()?;
        let mut result =
            self.machine.with_workspace(|workspace| self.grade(&ProblemPrograms::new(&problem, workspace)))?;
        if result.interrupted && result.submission_count > 1 {
            result.resume = Some(replay::resumed("validate", self.resume));
        }
        self.reports.publish(&result)?;
        Ok(Status::from(&result))
    }

    fn grade(&self, programs: &ProblemPrograms) -> Result<ValidationResult> {
        let unlisted = self.reports.paths().chain(self.cases.iter().map(PathBuf::as_path));
        let roster = &self.submission.find(&self.submissions, programs, unlisted)?;
        self.reports.check(programs.files())?;
        let options = GradingOptions {
            shard: self.shard.unwrap_or_default(),
            resume: self.resume,
            fail_fast: self.fail_fast,
            shows_stderr: self.show_stderr,
            is_stored: self.reports.are_stored(),
        };
        let (effort, jobs) = (self.submission.effort_for(roster), self.machine.jobs());
        report::with_progress(|listener| RosterJudge { programs, roster, options, effort, jobs, listener }.run())
    }
}

impl From<&ValidationResult> for Status {
    fn from(report: &ValidationResult) -> Self {
        let worst = report.submissions.iter().map(|submission| Self::from(submission.verdict)).max();
        if report.interrupted { Self::Interrupted } else { worst.unwrap_or(Self::Passed) }
    }
}

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::machine_args::{MachineArgs, SubmissionArgs};
use super::problem_args::{ProblemArgs, StoredCases, ensure_answers};
use super::report_args::ReportArgs;
use super::{Status, replay};
use crate::class::{Census, Grading, Journal, Roster};
use crate::judge::Jury;
use crate::judge::diagnosis::Depth;
use crate::language::Key;
use crate::report::{Heading, Origin, ValidationReport, unused_files_note};
use crate::shard::Shard;

#[derive(clap::Args)]
pub struct Args {
    /// Sources, executables or jars, or folders of them
    #[arg(required = true, value_name = "SUBMISSION")]
    submissions: Vec<PathBuf>,
    /// A folder or zip of cases, or one input file; may be repeated [default: the problem's own]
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
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    submission: SubmissionArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let stored =
            (!self.cases.is_empty()).then_some(StoredCases { paths: &self.cases, submissions: &self.submissions });
        let problem = self.problem.load_for_judging(stored, &self.machine)?;
        ensure!(!problem.cases.is_empty(), "this problem has no cases; pass --cases");
        ensure_answers(&problem)?;
        self.machine.with_builder(|builder| {
            let jury = Jury::new(&problem, builder);
            let unlisted = self.reports.paths().chain(self.cases.iter().map(PathBuf::as_path)).collect();
            let roster =
                Census { jury: &jury, pattern: self.submission.source("", &jury), unlisted }.take(&self.submissions)?;
            self.reports.check(jury.files())?;
            let is_class = roster.members.len() > 1;
            let mut report = self.empty_report(&jury, &roster)?;
            let grading = Grading {
                jury: &jury,
                roster: &roster,
                journal: is_class.then(|| Journal { builder, key: self.journal_key(&report) }),
                resume: self.resume,
                fail_fast: self.fail_fast,
                effort: self.submission.effort(if is_class { Depth::Brief } else { Depth::Short }),
                jobs: self.machine.jobs(),
            };
            let digests = roster.members.iter().map(|member| &member.digest);
            report.origin.digests.insert("submissions".into(), Key::new("submissions").with_all(digests).name());
            grading.run(&mut report)?;
            report.resume = (report.interrupted && is_class)
                .then(|| replay::command("validate", &[]) + if self.resume { "" } else { " --resume" });
            self.reports.publish(&report)?;
            Ok(Status::from(&report))
        })
    }

    fn empty_report(&self, jury: &Jury, roster: &Roster) -> Result<ValidationReport> {
        let mut origin = Origin::new(jury.digests());
        // Reading every case twice is of use only to a result that is stored.
        if roster.members.len() > 1 || self.reports.are_stored() {
            origin = origin.with("cases", jury.digest_of_cases(self.machine.jobs())?);
        }
        Ok(ValidationReport {
            heading: Heading::new(jury.problem, jury.builder.machine.is_confined()),
            origin,
            fail_fast: self.fail_fast,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            case_names: jury.problem.cases.iter().map(|case| case.name.clone()).collect(),
            submission_count: roster.members.len(),
            submissions: Vec::new(),
            skipped: roster.skipped.clone(),
            kept: 0,
            unused_files: jury.problem.unused_files.clone(),
            notes: Vec::from_iter(unused_files_note(&jury.problem.unused_files)),
            interrupted: false,
            pending: Vec::new(),
            resume: None,
        })
    }

    /// Names the submissions by the folder that holds them all, so that a late one changes nothing.
    fn journal_key(&self, report: &ValidationReport) -> Key {
        let places = self.submissions.iter().filter_map(|path| path.canonicalize().ok());
        let common = places.reduce(|one, other| {
            one.components().zip(other.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
        });
        let Heading { limits, confined, .. } = report.heading;
        let run = (common, limits, confined, report.fail_fast, report.shard, &report.origin.digests);
        Key::new("journal").with(format!("{run:?}"))
    }
}

impl From<&ValidationReport> for Status {
    fn from(report: &ValidationReport) -> Self {
        let worst = report.submissions.iter().map(|submission| Self::from(submission.verdict)).max();
        if report.interrupted { Self::Interrupted } else { worst.unwrap_or(Self::Passed) }
    }
}

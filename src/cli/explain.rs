use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Status;
use super::machine_args::{MachineArgs, SubmissionArgs};
use super::problem_args::{ProblemArgs, StoredCases, ensure_answers};
use crate::judge::diagnosis::{self, Depth, Diagnosis, Symptom};
use crate::judge::{Failure, Jury, Panel, Verdict};
use crate::language::Unusable;
use crate::report::{self, CaseReport, ExplanationReport, Heading, Progress, SubmissionReport};
use crate::run::interrupt;

#[derive(clap::Args)]
pub struct Args {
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

impl Args {
    pub fn run(self) -> Result<Status> {
        ensure!(!self.path.is_dir(), "{} is a folder; explain takes one submission", self.path.display());
        let input = self.input.metadata().with_context(|| format!("cannot read {}", self.input.display()))?;
        ensure!(input.is_file(), "{} is not a file; explain takes one input", self.input.display());
        let stored = StoredCases { paths: std::slice::from_ref(&self.input), submissions: &[] };
        let problem = self.problem.load_for_judging(Some(stored), &self.machine)?;
        ensure!(problem.cases.len() == 1, "{} holds several cases; explain takes one input", self.input.display());
        ensure_answers(&problem)?;
        self.machine.with_builder(|builder| {
            let judged = self.explain(&Jury::new(&problem, builder))?;
            interrupt::check()?;
            let heading = Heading::new(&problem, builder.machine.is_confined());
            let report = ExplanationReport::new(heading, self.input.display().to_string(), judged);
            report::print(&report, self.json)?;
            Ok(report.verdict.into())
        })
    }

    fn explain(&self, jury: &Jury) -> Result<SubmissionReport> {
        let (name, source) = (self.path.display().to_string(), self.submission.source(&self.path, jury));
        let (case, effort) = (&jury.problem.cases[0], self.submission.effort(Depth::Full));
        let progress = Progress::waiting("judging");
        let test = Panel::cold(jury).load(case)?;
        let submission = match jury.admit(&source) {
            Ok(submission) => submission,
            Err(error) if error.is::<Unusable>() => return Err(error),
            Err(error) => {
                let hints = diagnosis::of_build_error(jury, &source, &error, effort);
                return Ok(SubmissionReport { hints, ..SubmissionReport::unbuilt(&name, &error) });
            }
        };
        let report = |case| SubmissionReport::new(&name, &submission, vec![case]);
        let test = match test {
            Ok(test) => test,
            Err(fault) => return Ok(report(CaseReport::of_fault(&case.name, &fault))),
        };
        let judgement = Panel::cold(jury).judge_for_report(&submission, &test)?;
        let report = report(CaseReport::new(&case.name, &test, &judgement, &submission.built));
        drop(progress);

        let _progress = Progress::waiting("diagnosing");
        let diagnosis = Diagnosis { jury, source: &source, submission: &submission, effort };
        let hints = match report.verdict {
            Verdict::JE => Vec::new(),
            Verdict::AC => diagnosis.hints(Symptom::Passed(Some(&test))),
            _ => diagnosis.hints(Symptom::Failed(&Failure { test, judgement })),
        };
        Ok(SubmissionReport { hints, ..report })
    }
}

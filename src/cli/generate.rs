use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::machine_args::MachineArgs;
use super::problem_args::{ProblemArgs, StoredCases};
use super::stress::MOST_RUNS;
use super::submission_args::SubmissionArgs;
use super::{Status, seed_or_random};
use crate::judge::ProblemPrograms;
use crate::model::results::{Skipped, Survival};
use crate::model::units::parse_time;
use crate::model::{Listener, Note, Shard};
use crate::report::{self, GenerationReport};
use crate::stress::{Budget, CaseGroups, CaseWriter, KillSearch, LateAnswers, SetWriter, WrongSolution, must_fail};

const MOST_CASES: u64 = 100_000_000;

#[derive(clap::Args)]
pub struct GenerateArgs {
    /// How many cases to write
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_CASES))]
    count: u64,
    /// The same seed gives the same inputs [default: random]
    #[arg(short, long, value_name = "S")]
    seed: Option<u64>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Choose cases that span the sizes and fail these wrong solutions, or folders of them [default: the problem's own]
    #[arg(short, long, value_name = "SUBMISSION", num_args = 0..)]
    kill: Option<Vec<PathBuf>>,
    /// Search this long for such cases, in each group [default: 10s, and 1s more for each further solution]
    #[arg(long = "for", value_name = "TIME", requires = "kill", value_parser = parse_time)]
    time: Option<Duration>,
    /// Search this many inputs instead, which gives the same set on any machine
    #[arg(long, value_name = "N", requires = "kill", conflicts_with = "time", value_parser = clap::value_parser!(u64).range(1..=MOST_RUNS))]
    runs: Option<u64>,
    /// Samples to infer a description from; may be repeated [default: the problem's]
    #[arg(short, long, value_name = "DIR")]
    cases: Vec<PathBuf>,
    /// Overwrite files that hold something else
    #[arg(long)]
    force: bool,
    /// Write only the Ith of N equal shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    submission: SubmissionArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl GenerateArgs {
    pub fn run(self) -> Result<Status> {
        let stored = StoredCases { paths: &self.cases, submissions: self.kill.as_deref().unwrap_or_default() };
        let problem = match self.kill {
            Some(_) => self.problem.load_for_search(stored, &self.machine)?,
            None => self.problem.load_for_generating(stored)?,
        };
        let runs_nothing = problem.needs_no_program() && self.kill.is_none();
        let confinement = if runs_nothing { None } else { self.machine.confinement()? };
        let mut report = self.machine.with_workspace_under(confinement, |workspace| {
            report::with_progress(|listener| {
                self.write(&ProblemPrograms::for_generated_inputs(&problem, workspace), listener)
            })
        })?;
        report.heading.confined |= runs_nothing;
        report::print(&report, self.json)?;
        let mut survivors = report.set.iter().flat_map(|set| &set.survivors);
        Ok(if survivors.any(|survivor| matches!(survivor.reason, Survival::NotJudged(_))) {
            Status::Fault
        } else {
            Status::Passed
        })
    }

    fn write(&self, programs: &ProblemPrograms, listener: Listener) -> Result<GenerationReport> {
        let (problem, seed, jobs) = (programs.problem, seed_or_random(self.seed)?, self.machine.jobs());
        let shard = self.shard.unwrap_or_default();
        let writer = &CaseWriter { folder: &self.out, count: self.count, shard, force: self.force, listener };
        let mut report = GenerationReport {
            heading: programs.heading(),
            seed,
            count: shard.share_of(self.count),
            out: self.out.display().to_string(),
            set: None,
            skipped: Vec::new(),
            inferred: problem.inputs.inferred.clone(),
            notes: Vec::new(),
        };
        let groups = &CaseGroups::of(problem)?;
        if self.kill.is_none() && groups.open().is_empty() {
            report.notes = writer.write(programs, seed, jobs)?;
        } else {
            let wrong = self.wrong_solutions(programs, &mut report.skipped)?;
            let patient = ProblemPrograms::new(problem, programs.workspace);
            let budget = self.runs.map_or(Budget::of_time(self.time, wrong.len()), Budget::Runs);
            let search = &KillSearch {
                answers: &LateAnswers::new(&patient),
                budget,
                jobs,
                warm: !self.submission.cold,
                listener,
            };
            let (set, notes) = SetWriter { programs, writer, search, groups, seed }.write(&wrong)?;
            (report.count, report.set, report.notes) = (set.cases.len() as u64, Some(set), notes);
        }
        if self.kill.is_none() && !labelled_wrong(programs).is_empty() {
            report.notes.push(Note::KillNotAsked);
        }
        if self.kill.is_some() && problem.lacks_checker() {
            report.notes.push(Note::CheckerNeeded);
        }
        Ok(report)
    }

    fn wrong_solutions(&self, programs: &ProblemPrograms, skipped: &mut Vec<Skipped>) -> Result<Vec<WrongSolution>> {
        let Some(paths) = &self.kill else { return Ok(Vec::new()) };
        if paths.is_empty() {
            let labelled = labelled_wrong(programs);
            ensure!(!labelled.is_empty(), "this problem labels no solution as wrong; name some after --kill");
            return Ok(labelled);
        }
        let unlisted = self.cases.iter().chain([&self.out]).map(PathBuf::as_path);
        let roster = self.submission.find(paths, programs, unlisted)?;
        *skipped = roster.skipped;
        Ok(roster
            .members
            .into_iter()
            .map(|member| WrongSolution { name: member.name, source: member.source })
            .collect())
    }
}

/// Those in a language that is not in the table are left to `check`, which lists them.
fn labelled_wrong(programs: &ProblemPrograms) -> Vec<WrongSolution> {
    let labelled = programs.problem.expectations.submissions.iter();
    let wrong =
        labelled.filter(|one| must_fail(one, programs.problem) && programs.workspace.builder.table.knows(&one.source));
    wrong.map(|one| WrongSolution { name: one.name.clone(), source: one.source.clone() }).collect()
}

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::machine_args::{MachineArgs, SubmissionArgs};
use super::problem_args::{ProblemArgs, StoredCases};
use super::report_args::ReportArgs;
use super::watch_args::{self, WatchArgs};
use super::{Status, replay, seed_or_random};
use crate::diagnosis;
use crate::judge::ProblemPrograms;
use crate::model::results::StressResult;
use crate::model::units::parse_time;
use crate::model::{Depth, Hint, Note, Progress, Shard, Stage, Verdict};
use crate::problem::Problem;
use crate::problem::cases::regressions::{self, USUAL_FOLDER};
use crate::report;
use crate::run::interrupt;
use crate::stress::{Budget, GeneratedInputs, Plan, Stress};

const USUAL_TIME: Duration = Duration::from_secs(10);
const MOST_RUNS: u64 = 1 << 53;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("budget"))]
pub struct StressArgs {
    /// A source, an executable or a jar
    #[arg(value_name = "SUBMISSION")]
    path: PathBuf,
    /// Samples to vary, and to infer a description from; may be repeated [default: the problem's, or those beside the source]
    #[arg(short, long, value_name = "DIR")]
    cases: Vec<PathBuf>,
    /// Try this many inputs
    #[arg(short = 'n', long, value_name = "N", group = "budget", value_parser = clap::value_parser!(u64).range(1..=MOST_RUNS))]
    runs: Option<u64>,
    /// Search for this long [default: 10s]
    #[arg(long = "for", value_name = "TIME", group = "budget", value_parser = parse_time)]
    time: Option<Duration>,
    /// Try every possible input, of the built-in problem or of a description
    #[arg(long, group = "budget")]
    exhaustive: bool,
    /// The same seed gives the same inputs [default: random; 0 with --exhaustive or --shard]
    #[arg(short, long, value_name = "S")]
    seed: Option<u64>,
    /// Skip the first N inputs, to carry on an interrupted run
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = clap::value_parser!(u64).range(..=MOST_RUNS))]
    from: u64,
    /// Try only the Ith of N equal shares of the inputs
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Stop shrinking a counterexample after this long
    #[arg(long, value_name = "TIME", default_value = "15s", value_parser = parse_time)]
    shrink_for: Duration,
    /// Where to save a counterexample [default: counterexamples]
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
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

impl StressArgs {
    pub fn run(self) -> Result<Status> {
        if self.watch.watch {
            return watch_args::repeat_writing_to(USUAL_FOLDER);
        }
        let problem = self.load_problem()?;
        // Shards must agree on the order without talking to each other.
        let seed = seed_or_random(self.seed.or((self.exhaustive || self.shard.is_some()).then_some(0)))?;
        let budget = match self.runs {
            Some(runs) => Budget::Runs(runs),
            None if self.exhaustive => Budget::Exhaustive,
            None => Budget::Time(self.time.unwrap_or(USUAL_TIME)),
        };
        let plan = Plan::new(&problem, budget, seed, self.from, self.shard.unwrap_or_default())?;
        ensure!(!self.path.is_dir(), "{} is a folder; stress takes one submission", self.path.display());
        self.save.as_deref().map(check_writable).transpose()?;
        let mut result = self.machine.with_workspace(|workspace| {
            let programs = &ProblemPrograms::for_generated_inputs(&problem, workspace);
            self.reports.check(programs.files())?;
            report::with_progress(|listener| {
                self.search(&Stress {
                    programs,
                    plan,
                    jobs: self.machine.jobs(),
                    warm: !self.submission.cold,
                    shrink_time: self.shrink_for,
                    listener,
                })
            })
        })?;
        result.interrupted = interrupt::raised();
        self.add_commands(&problem, &mut result);
        self.reports.publish(&result)?;
        Ok(if result.interrupted { Status::Interrupted } else { result.verdict.into() })
    }

    /// A generator whose inputs are not those of the assumed problem brings another.
    fn load_problem(&self) -> Result<Problem> {
        let stored = StoredCases { paths: &self.cases, submissions: std::slice::from_ref(&self.path) };
        let problem = self.problem.load_for_search(stored, &self.machine)?;
        if problem.knowledge.is_none() || problem.inputs.generators.is_empty() {
            return Ok(problem);
        }
        let is_another = self.machine.with_workspace(|workspace| {
            Ok(GeneratedInputs::new(&ProblemPrograms::new(&problem, workspace), 0, None)?.foreign_input().is_some())
        })?;
        if is_another { self.problem.of_another_problem().load_for_search(stored, &self.machine) } else { Ok(problem) }
    }

    fn search(&self, stress: &Stress) -> Result<StressResult> {
        let source = self.submission.source(&self.path, stress.programs);
        let mut search = stress.run(&source)?;
        let problem = stress.programs.problem;
        search.result.inferred = problem.inputs.inferred.clone();
        if problem.lacks_checker() && search.submission.is_ok() {
            search.result.notes.push(Note::CheckerNeeded);
        }
        (stress.listener)(Progress::Began(Stage::Diagnosing));
        search.result.hints =
            diagnosis::of_search(stress.programs, &source, &search, self.submission.effort(Depth::Short));
        if search.result.hints.iter().all(|hint| hint.id != Hint::ANOTHER_PROBLEM) {
            search.save(self.save.as_deref().unwrap_or(Path::new(USUAL_FOLDER)));
        }
        if let Some(saved) = search.result.counterexample.as_ref().and_then(|found| found.saved.as_ref())
            && let Err(error) = regressions::record(Path::new(saved), &self.path, problem)
        {
            search.result.notes.push(Note::InputNotSaved(format!("not as a regression case: {error:#}")));
        }
        Ok(search.result)
    }

    /// Those that replay a counterexample, and that carry on an interrupted search.
    fn add_commands(&self, problem: &Problem, result: &mut StressResult) {
        if let Some(found) = &mut result.counterexample {
            let sanitize = if found.sanitized && !self.submission.sanitize { " --sanitize" } else { "" };
            let description = result.inferred.as_ref().and_then(|inferred| inferred.saved.clone());
            let mut changes: Vec<_> = description.into_iter().map(|path| ("format", path)).collect();
            found.replay = found.saved.clone().map(|saved| {
                if found.lacks_answer || problem.lacks_checker() {
                    return format!("{}{sanitize} {}", replay::command("run", &changes), replay::quote(&saved));
                }
                changes.push(("cases", saved));
                replay::command("validate", &changes) + sanitize
            });
        }
        if result.interrupted && result.verdict == Verdict::AC && result.until.is_none_or(|until| result.next < until) {
            let mut changes = vec![("seed", result.seed.to_string()), ("from", result.next.to_string())];
            changes.extend(self.reports.continued(result.next).map(|path| ("report", path)));
            result.resume = Some(replay::command("stress", &changes));
        }
    }
}

/// Before the search, and without making the folder, which a pass does not need.
fn check_writable(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|above| above.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(existing).map(drop).with_context(|| format!("cannot write to {}", folder.display()))
}

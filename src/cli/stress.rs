use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::machine_args::MachineArgs;
use super::problem_args::{ProblemArgs, StoredCases};
use super::report_args::ReportArgs;
use super::submission_args::SubmissionArgs;
use super::watch_args::{self, WatchArgs};
use super::{Status, replay, seed_or_random};
use crate::class::{Member, Roster};
use crate::diagnosis;
use crate::judge::ProblemPrograms;
use crate::language::Source;
use crate::model::results::{StressReport, StressResult};
use crate::model::units::parse_time;
use crate::model::{Hint, Listener, Note, Progress, Shard, Stage, Verdict};
use crate::problem::Problem;
use crate::problem::cases::regressions::{self, USUAL_FOLDER};
use crate::report::{self, ReportStart};
use crate::run::interrupt;
use crate::stress::{Budget, Conclusion, GeneratedInputs, Plan, Stress};
use crate::util::{parallel, shell};

pub const MOST_RUNS: u64 = 1 << 53;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("budget"))]
pub struct StressArgs {
    /// Sources, executables or jars, or folders of them
    #[arg(required = true, value_name = "SUBMISSION")]
    submissions: Vec<PathBuf>,
    /// Samples to vary, and to infer a description from; may be repeated [default: the problem's, or those beside the source]
    #[arg(short, long, value_name = "DIR")]
    cases: Vec<PathBuf>,
    /// Try this many inputs
    #[arg(short = 'n', long, value_name = "N", group = "budget", value_parser = clap::value_parser!(u64).range(1..=MOST_RUNS))]
    runs: Option<u64>,
    /// Search for this long [default: 10s, and 1s more for each further submission]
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
        self.save.as_deref().map(check_writable).transpose()?;
        let (start, report) = self.machine.with_workspace(|workspace| {
            let programs = &ProblemPrograms::for_generated_inputs(&problem, workspace);
            let roster = self.roster(programs)?;
            let sources = roster.members.iter().map(|member| member.source.path.as_path());
            self.reports.check(programs.files().chain(sources))?;
            let searches = report::with_progress(|listener| self.search(programs, &roster, seed, listener))?;
            let start = match &searches[..] {
                // The hints of a built-in problem may say that the program is not for it at all.
                [only] if roster.skipped.is_empty() && !self.reports.json && problem.knowledge.is_none() => {
                    // A failure to print shows again after the counterexample has been saved.
                    report::print_finding(&only.result).unwrap_or_default()
                }
                _ => ReportStart::default(),
            };
            let mut results = report::with_progress(|listener| self.diagnose(programs, &roster, searches, listener))?;
            self.add_resume(&mut results);
            Ok((start, StressReport::new(results, roster.skipped)))
        })?;
        self.reports.publish_after(&start, &report)?;
        Ok(if report.is_interrupted() { Status::Interrupted } else { report.verdict.into() })
    }

    fn save_folder(&self) -> &Path {
        self.save.as_deref().unwrap_or(Path::new(USUAL_FOLDER))
    }

    fn roster(&self, programs: &ProblemPrograms) -> Result<Roster> {
        if let [only] = &self.submissions[..]
            && !only.is_dir()
        {
            return Ok(Roster::of_one(self.submission.source(only, programs)));
        }
        let unlisted = self.reports.paths().chain(self.cases.iter().map(PathBuf::as_path)).chain([self.save_folder()]);
        self.submission.find(&self.submissions, programs, unlisted)
    }

    /// A generator whose inputs are not those of the assumed problem brings another.
    fn load_problem(&self) -> Result<Problem> {
        let stored = StoredCases { paths: &self.cases, submissions: &self.submissions };
        let problem = self.problem.load_for_search(stored, &self.machine)?;
        if problem.knowledge.is_none() || problem.inputs.generators.is_empty() {
            return Ok(problem);
        }
        let is_another = self.machine.with_workspace(|workspace| {
            Ok(GeneratedInputs::new(&ProblemPrograms::new(&problem, workspace), 0, None)?.foreign_input().is_some())
        })?;
        if is_another { self.problem.of_another_problem().load_for_search(stored, &self.machine) } else { Ok(problem) }
    }

    fn search(
        &self,
        programs: &ProblemPrograms,
        roster: &Roster,
        seed: u64,
        listener: Listener,
    ) -> Result<Vec<Conclusion>> {
        let (problem, jobs) = (programs.problem, self.machine.jobs());
        let budget = match self.runs {
            Some(runs) => Budget::Runs(runs),
            None if self.exhaustive => Budget::Exhaustive,
            None => Budget::of_time(self.time, roster.members.len()),
        };
        let plan = &Plan::new(problem.inputs.generator()?, budget, seed, self.from, self.shard.unwrap_or_default())?;
        let stress =
            Stress { programs, plan, jobs, warm: !self.submission.cold, shrink_time: self.shrink_for, listener };
        let mut searches = stress.run(&Vec::from_iter(roster.members.iter().map(|member| member.source.clone())))?;
        for search in &mut searches {
            if search.found.as_ref().is_none_or(|found| found.stored_case.is_none()) {
                search.result.inferred = problem.inputs.inferred.clone();
            }
        }
        Ok(searches)
    }

    fn diagnose(
        &self,
        programs: &ProblemPrograms,
        roster: &Roster,
        searches: Vec<Conclusion>,
        listener: Listener,
    ) -> Result<Vec<StressResult>> {
        let (problem, jobs) = (programs.problem, self.machine.jobs());
        listener(Progress::Began(Stage::Diagnosing));
        let effort = self.submission.effort_for(roster);
        let hints = parallel::map(&searches, jobs, |one| Ok(diagnosis::of_search(programs, &one.source, one, effort)))?;
        let each = searches.into_iter().zip(&roster.members).zip(hints);
        Ok(each.map(|((search, member), hints)| self.finish(problem, member, search, hints)).collect())
    }

    /// Saves its counterexample.
    fn finish(&self, problem: &Problem, member: &Member, mut search: Conclusion, hints: Vec<Hint>) -> StressResult {
        if problem.lacks_checker() && search.submission.is_ok() {
            search.result.notes.push(Note::CheckerNeeded);
        }
        if hints.iter().all(|hint| hint.id != Hint::ANOTHER_PROBLEM) {
            search.save(self.save_folder());
        }
        let mut result =
            StressResult { submission: member.name.clone(), hints, interrupted: interrupt::raised(), ..search.result };
        if let Some(saved) = result.counterexample.as_ref().and_then(|found| found.saved.as_ref())
            && let Err(error) = regressions::record(Path::new(saved), &member.source.path, problem)
        {
            result.notes.push(Note::InputNotSaved(format!("not as a regression case: {error:#}")));
        }
        self.add_replay(problem, &member.source, &mut result);
        result
    }

    fn add_replay(&self, problem: &Problem, source: &Source, result: &mut StressResult) {
        let Some(found) = &mut result.counterexample else { return };
        let Some(saved) = found.saved.clone() else { return };
        let sanitize = if found.sanitized && !self.submission.sanitize { " --sanitize" } else { "" };
        let description = result.inferred.as_ref().and_then(|inferred| inferred.saved.clone());
        let mut changes: Vec<_> = description.into_iter().map(|path| ("format", path)).collect();
        found.replay = Some(if found.lacks_answer || problem.lacks_checker() {
            format!("{}{sanitize} {}", replay::command_for("run", Some(source), &changes), shell::quote_path(&saved))
        } else {
            changes.push(("cases", saved));
            replay::command_for("validate", Some(source), &changes) + sanitize
        });
    }

    /// An interrupted search carries on from the earliest input that some submission still lacks.
    fn add_resume(&self, results: &mut [StressResult]) {
        // `merge` could not join the parts.
        if results.len() > 1 && self.shard.is_some() {
            return;
        }
        let is_unfinished = |result: &&mut StressResult| {
            result.interrupted && result.verdict == Verdict::AC && result.until.is_none_or(|until| result.next < until)
        };
        let unfinished: Vec<_> = results.iter_mut().filter(is_unfinished).collect();
        let next = unfinished.iter().map(|result| result.next).min().unwrap_or_default();
        for result in unfinished {
            let mut changes = vec![("seed", result.seed.to_string()), ("from", next.to_string())];
            changes.extend(self.reports.continued(next).map(|path| ("report", path)));
            result.resume = Some(replay::command("stress", &changes));
        }
    }
}

/// Before the search, and without making the folder, which a pass does not need.
fn check_writable(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|above| above.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(existing).map(drop).with_context(|| format!("cannot write to {}", folder.display()))
}

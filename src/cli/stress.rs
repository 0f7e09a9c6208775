use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::machine_args::{MachineArgs, SubmissionArgs};
use super::problem_args::ProblemArgs;
use super::report_args::ReportArgs;
use super::{Status, replay, seed_or_random};
use crate::judge::diagnosis::{self, Depth, Diagnosis, Symptom};
use crate::judge::{Failure, Jury, Verdict};
use crate::language::{Source, Unusable};
use crate::problem::Generator;
use crate::report::{Heading, Origin, Progress, StressReport};
use crate::run::interrupt;
use crate::shard::Shard;
use crate::stress::{Counterexample, Finding, Inputs, Plan, Stress, Summary, save_case};
use crate::units::parse_time;

const USUAL_TIME: Duration = Duration::from_secs(10);
const USUAL_FOLDER: &str = "counterexamples";
const MOST_RUNS: u64 = 1 << 53;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("budget"))]
pub struct Args {
    /// A source, an executable or a jar
    #[arg(value_name = "SUBMISSION")]
    path: PathBuf,
    /// Try this many inputs
    #[arg(short = 'n', long, value_name = "N", group = "budget", value_parser = clap::value_parser!(u64).range(1..=MOST_RUNS))]
    runs: Option<u64>,
    /// Search for this long [default: 10s]
    #[arg(long = "for", value_name = "TIME", group = "budget", value_parser = parse_time)]
    time: Option<Duration>,
    /// Try every possible board of the built-in problem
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
    /// Where to save a counterexample [default: counterexamples]
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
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
        let problem = self.problem.load_for_judging(None, &self.machine)?;
        // Shards must agree on the order without talking to each other.
        let seed = seed_or_random(self.seed.or((self.exhaustive || self.shard.is_some()).then_some(0)))?;
        let size = if let Generator::Space(space) = problem.generator()? { Some(space(seed).size()) } else { None };
        ensure!(
            size.is_some() || !self.exhaustive,
            "--exhaustive needs a problem whose inputs can all be listed, as the built-in one's can"
        );
        ensure!(
            problem.reference.is_some() || problem.interactor.is_some(),
            "this problem has no reference; pass --reference"
        );
        self.save.as_deref().map(check_writable).transpose()?;
        let plan = Plan {
            from: self.from,
            until: [self.runs, size].into_iter().flatten().min(),
            shard: self.shard.unwrap_or(Shard::WHOLE),
            time: (self.runs.is_none() && !self.exhaustive).then(|| self.time.unwrap_or(USUAL_TIME)),
            jobs: self.machine.jobs(),
            warm: !self.submission.cold,
        };
        ensure!(plan.until.is_none_or(|until| plan.from < until), "--from {} leaves no inputs to try", plan.from);
        self.machine.with_builder(|builder| {
            let heading = Heading::new(&problem, builder.machine.is_confined());
            let jury = Jury::for_generated_inputs(&problem, builder);
            self.reports.check(jury.files())?;
            let source = self.submission.source(&self.path, &jury);
            ensure!(!self.path.is_dir(), "{} is a folder; stress takes one submission", self.path.display());
            let origin = Origin::new(jury.digests()).with("submission", builder.digest(&source)?);
            let mut report = StressReport::new(heading, origin, self.path.display().to_string(), seed, &plan);
            report.possible_inputs = size;
            self.stress(&jury, &source, plan, &mut report)?;
            report.interrupted = interrupt::raised();
            report.exhaustive = report.verdict == Verdict::AC && Some(report.runs) == size;
            if report.interrupted && report.verdict == Verdict::AC && plan.until.is_none_or(|until| report.next < until)
            {
                let mut changes = vec![("seed", seed.to_string()), ("from", report.next.to_string())];
                changes.extend(self.reports.continued(report.next).map(|path| ("report", path)));
                report.resume = Some(replay::command("stress", &changes));
            }
            self.reports.publish(&report)?;
            Ok(if report.interrupted { Status::Interrupted } else { report.verdict.into() })
        })
    }

    fn stress(&self, jury: &Jury, source: &Source, plan: Plan, report: &mut StressReport) -> Result<()> {
        let effort = self.submission.effort(Depth::Short);
        let waiting = Progress::waiting("building");
        let submission = match jury.admit_for_search(source, plan.warm, plan.jobs) {
            Ok(submission) => submission,
            Err(error) if error.is::<Unusable>() || interrupt::raised() => return Err(error),
            Err(error) => {
                report.record_unbuilt(&error);
                report.hints = diagnosis::of_build_error(jury, source, &error, effort);
                return Ok(());
            }
        };
        drop(waiting);

        let mut inputs = Inputs::new(jury, report.seed)?;
        if let Some(fault) = inputs.vet_generators(plan.until, plan.jobs)? {
            let summary = Summary { next_index: plan.from, ..Summary::default() };
            report.record(&submission, summary, Some(&Counterexample::new(plan.from, Finding::Fault(fault))));
            return Ok(());
        }
        let inputs = if plan.time.is_some() { inputs.rationed() } else { inputs };
        let progress = match plan.time {
            Some(time) => Progress::timed("inputs", time),
            None => Progress::counting(
                "inputs",
                plan.shard.share_of(plan.until.unwrap_or(0)) - plan.shard.share_of(plan.from),
            ),
        };
        let stress = Stress { inputs: &inputs, submission: &submission, plan };
        let (mut summary, mut found) = stress.search(&|count| progress.advance(count))?;
        drop(progress);

        let waiting = Progress::waiting("shrinking");
        found.iter_mut().try_for_each(|found| stress.refine(found, &mut summary.notes))?;
        report.record(&submission, summary, found.as_ref());
        let failure = match found.as_ref().map(|found| &found.finding) {
            Some(Finding::Failure(failure)) => Some(failure),
            _ => None,
        };
        if report.verdict != Verdict::JE {
            drop(waiting);
            let _waiting = Progress::waiting("diagnosing");
            let diagnosis = Diagnosis { jury, source, submission: &submission, effort };
            report.hints = diagnosis.hints(failure.map_or(Symptom::Passed(None), Symptom::Shrunk));
        }
        let is_misdirected = report.hints.iter().any(|hint| hint.id == diagnosis::ANOTHER_PROBLEM);
        if let Some(found) = found.as_ref().filter(|_| !is_misdirected) {
            self.save_counterexample(jury, found, report);
        }
        Ok(())
    }

    /// A counterexample that cannot be saved is still shown.
    fn save(&self, input: &[u8], answer: Option<&[u8]>, report: &mut StressReport) -> Option<String> {
        match save_case(self.save.as_deref().unwrap_or(Path::new(USUAL_FOLDER)), input, answer) {
            Ok(path) => Some(path.display().to_string()),
            Err(error) => {
                report.notes.push(format!("the input was not saved: {error:#}"));
                None
            }
        }
    }

    fn save_counterexample(&self, jury: &Jury, found: &Counterexample, report: &mut StressReport) {
        let saved = match &found.finding {
            Finding::Failure(Failure { test, .. }) => self.save(&test.input, Some(&test.answer), report),
            Finding::Fault(fault) => fault.input.as_ref().and_then(|input| self.save(input, None, report)),
        };
        let original = found.original.as_ref().and_then(|test| self.save(&test.input, Some(&test.answer), report));
        let Some(shown) = &mut report.counterexample else { return };
        shown.replay = saved.as_ref().map(|saved| replay::command("validate", &[("cases", saved.clone())]));
        (shown.saved, shown.original_saved) = (saved, original);
        if found.original.is_some() {
            shown.held_to.extend(jury.problem.format.as_ref().map(|_| "the description".into()));
            shown.held_to.extend(jury.problem.validators.iter().map(|validator| validator.source.file_name()));
        }
    }
}

/// Before the search, and without making the folder, which a pass does not need.
fn check_writable(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|above| above.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(existing).map(drop).with_context(|| format!("cannot write to {}", folder.display()))
}

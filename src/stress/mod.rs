//! Searches generated inputs for a failure, and makes it small.

mod counterexample;
mod coverage;
mod described;
mod generated;
mod generators;
mod sanitizers;
mod save;
mod search;
mod shrink;
mod stored;
mod write;

use std::time::Duration;
use std::time::Instant;

use anyhow::{Result, ensure};

pub use counterexample::{Counterexample, Finding};
pub use described::Order;
pub use generated::GeneratedInputs;
pub use shrink::FailureShrinker;
pub use write::CaseWriter;

use crate::engine::Record;
use crate::format::Format;
use crate::judge::{JudgeError, Prepared, ProblemPrograms, Role, result_of_build};
use crate::language::{BuildError, Source};
use crate::model::results::{CheckedFor, StressResult};
use crate::model::{Listener, Progress, Shard, Stage, Verdict};
use crate::problem::{Checker, Generator, Mode, Problem};
use crate::run::interrupt;

use described::ListedInputs;
use sanitizers::SanitizerResult;
use search::SearchState;

/// No search lists more inputs than this.
const MOST_LISTED: u64 = 1 << 40;
/// More than this cannot be tried within an everyday budget of time.
const MOST_LISTED_IN_TIME: u64 = 1 << 26;
/// How long a timed search runs before it knows whether there is time for every input.
const PACE_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub enum Budget {
    Runs(u64),
    Time(Duration),
    Exhaustive,
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub seed: u64,
    /// The inputs `from..until` are tried, or this shard's share of them.
    pub from: u64,
    pub until: Option<u64>,
    pub shard: Shard,
    pub time: Option<Duration>,
    /// How many inputs there are, where they are listed.
    size: Option<u64>,
}

impl Plan {
    pub fn new(problem: &Problem, budget: Budget, seed: u64, from: u64, shard: Shard) -> Result<Self> {
        let (until, time) = match budget {
            Budget::Runs(runs) => (Some(runs), None),
            Budget::Time(time) => (None, Some(time)),
            Budget::Exhaustive => (None, None),
        };
        let plan = Self { seed, from, until, shard, time, size: None };
        let size = match problem.inputs.generator()? {
            Generator::Space(space) => Some(space(seed).size()),
            _ => plan.listing(problem).map(|listing| listing.size()),
        };
        let until = until.into_iter().chain(size).min();
        ensure!(
            until.is_some() || time.is_some(),
            "--exhaustive needs inputs that can all be listed: a description with at most 10^12, which --range may narrow it to"
        );
        ensure!(until.is_none_or(|until| from < until), "--from {from} leaves no inputs to try");
        Ok(Self { until, size, ..plan })
    }

    /// Of a description whose inputs are very few, or no more than the budget asks for.
    fn listing<'p>(&self, problem: &'p Problem) -> Option<ListedInputs<'p>> {
        let Ok(Generator::Format(format)) = problem.inputs.generator() else { return None };
        ListedInputs::new(format, if self.time.is_some() { 0 } else { self.until.unwrap_or(MOST_LISTED) })
    }

    fn is_whole(&self) -> bool {
        self.shard == Shard::WHOLE && self.from == 0
    }
}

pub struct Stress<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub plan: Plan,
    pub jobs: usize,
    pub warm: bool,
    pub shrink_time: Duration,
    pub listener: Listener<'a>,
}

/// A finished search. Its result has no hints yet, and nothing has been saved.
pub struct Conclusion {
    pub result: StressResult,
    pub submission: Result<Prepared, BuildError>,
    pub found: Option<Counterexample>,
    /// A build with sanitizers, and what they said on an input whose answer was right.
    pub harmless_finding: Option<(Prepared, Vec<u8>)>,
}

impl Stress<'_> {
    /// An interrupt during the search ends it with what is known.
    pub fn run(&self, source: &Source) -> Result<Conclusion> {
        let mut origin = self.programs.origin();
        origin.digests.insert("submission".into(), self.programs.workspace.builder.digest(source)?);
        (self.listener)(Progress::Began(Stage::Building));
        let submission = match self.build(source)? {
            Err(BuildError::Unusable(cause)) => return Err(cause),
            built => built,
        };
        let Plan { seed, from, until, shard, time, size } = self.plan;
        let build = result_of_build(&source.path.display().to_string(), submission.as_ref());
        let result = StressResult {
            heading: self.programs.heading(),
            origin,
            submission: build.name,
            language: build.language,
            toolchain: build.toolchain,
            submission_limits: build.limits,
            verdict: build.verdict,
            message: build.message,
            message_cause: build.message_cause,
            budget_ms: time.map(|time| time.as_millis() as u64),
            next: from,
            seed,
            from,
            until,
            shard,
            possible_inputs: size,
            ..StressResult::default()
        };
        let mut conclusion = Conclusion { result, submission, found: None, harmless_finding: None };
        self.conclude(source, &mut conclusion)?;
        Ok(conclusion)
    }

    /// Side by side with what the search needs, warm hosts included.
    fn build(&self, source: &Source) -> Result<Result<Prepared, BuildError>> {
        let programs = self.programs;
        let needed: Vec<_> = programs.all.iter().filter(|own| own.role != Role::Validator).collect();
        let build = |source: &&Source| {
            let submission = programs.build_submission(source)?;
            if self.warm {
                submission.host(&programs.workspace.builder)?;
            }
            Ok(submission)
        };
        let submission: Result<_, BuildError> =
            programs.build_beside(&needed, self.warm, &[source], self.jobs, build)?.remove(0);
        let broken = needed.iter().find_map(|own| programs.prepared(own).err());
        Ok(submission.and_then(|submission| broken.map_or(Ok(submission), |error| Err(error.into()))))
    }

    fn conclude(&self, source: &Source, conclusion: &mut Conclusion) -> Result<()> {
        let (Conclusion { result, submission, found, harmless_finding }, problem) = (conclusion, self.programs.problem);
        let Ok(program) = submission else { return Ok(()) };
        let mut inputs = GeneratedInputs::new(self.programs, self.plan.seed, Some((source, program)))?;
        let mut unanswered = Vec::new();
        let stored_failure = self.try_stored_cases(program, result)?;
        let is_generated = stored_failure.is_none();
        *found = match inputs.vet_generators(self.plan.until, self.jobs)? {
            Some(error) => Some(Counterexample::new(self.plan.from, Finding::JudgeError(error))),
            None if is_generated => self.search(&inputs, program, result, &mut unanswered)?,
            None => stored_failure,
        };
        if let Some(found) = found.as_mut().filter(|_| is_generated) {
            (self.listener)(Progress::Began(Stage::Shrinking));
            interrupt::tolerated(found.refine(&inputs, program, self, &mut result.notes))?;
        } else if found.is_none() && result.compared < result.runs {
            (self.listener)(Progress::Began(Stage::Sanitizing));
            result.checked_for = self.checks_without_answers();
            let mut said = SanitizerResult::NotRun;
            interrupt::tolerated(self.run_sanitizers(source, program, &unanswered).map(|result| said = result))?;
            result
                .checked_for
                .extend((!matches!(said, SanitizerResult::NotRun)).then_some(CheckedFor::SanitizerFindings));
            match said {
                SanitizerResult::NotRun | SanitizerResult::Silent => {}
                SanitizerResult::Harmless { build, stderr } => *harmless_finding = Some((*build, stderr)),
                SanitizerResult::Fails { position, failure, only_with } => {
                    *found = Some(Counterexample::new(self.plan.shard.item(position), Finding::Failure(*failure)));
                    if let Some(build) = only_with {
                        *program = *build;
                    }
                }
            }
        }
        result.counterexample = found.as_ref().map(|found| found.result(problem, program));
        result.verdict = result.counterexample.as_ref().map_or(Verdict::AC, |found| found.run.verdict);
        result.exhaustive = found.is_none() && Some(result.runs + result.skipped) == result.possible_inputs;
        Ok(())
    }

    fn search(
        &self,
        inputs: &GeneratedInputs,
        program: &Prepared,
        result: &mut StressResult,
        unanswered: &mut Vec<Record>,
    ) -> Result<Option<Counterexample>> {
        let (plan, problem, began) = (self.plan, self.programs.problem, Instant::now());
        let first = plan.shard.share_of(plan.from);
        let count = plan.shard.share_of(plan.until.unwrap_or(0)).saturating_sub(first);
        (self.listener)(Progress::Began(plan.time.map_or(Stage::Inputs(count), Stage::InputsFor)));
        let mut tally = SearchState::starting_at(first);
        let mut listing = plan.size.and_then(|_| plan.listing(problem));
        let is_described = matches!(problem.inputs.generator(), Ok(Generator::Format(_)));
        let usual = if is_described && plan.time.is_some() && plan.is_whole() { Order::Timed } else { Order::Seeded };

        if let (Order::Timed, None, Ok(Generator::Format(format)), Some(time)) =
            (usual, &listing, problem.inputs.generator(), plan.time)
            && let Some(all) = ListedInputs::new(format, MOST_LISTED_IN_TIME)
        {
            tally = search::run(self, inputs, usual, program, tally, None, Some(PACE_TIME.min(time / 10)))?;
            let needed = began.elapsed().as_secs_f64() * all.size() as f64 / tally.coverage.next.max(1) as f64;
            if tally.found.is_none() && needed < time.as_secs_f64() * 0.7 {
                (result.possible_inputs, result.until) = (Some(all.size()), Some(all.size()));
                (tally, listing) = (SearchState::default(), Some(all));
            }
        }
        let order = listing.as_ref().map_or(usual, Order::Listed);
        if tally.found.is_none() && !interrupt::raised() {
            let time = plan.time.map(|time| time.saturating_sub(began.elapsed()));
            tally = search::run(self, inputs, order, program, tally, result.until, time)?;
        }
        if matches!(order, Order::Timed) && tally.found.is_none() {
            tally.coverage.close_gaps();
        }
        result.elapsed_ms = began.elapsed().as_millis() as u64;
        *unanswered = std::mem::take(&mut tally.unanswered);
        let found = tally.conclude(problem, &plan, inputs.may_repeat(order), result);
        result.notes.extend(inputs.notes());
        // Of a run in parts, `merge` says it.
        if !plan.is_whole() || interrupt::raised() {
            return Ok(found);
        }
        result.notes.extend(inputs.note_of_repeats(result.distinct, result.runs).filter(|_| !result.distinct_is_floor));
        let lack = match (result.runs, result.compared) {
            _ if found.is_some() => return Ok(found),
            (0, _) if problem.inputs.validators.is_empty() => {
                "the reference failed on every input, so nothing was tried"
            }
            (0, _) => "the validator rejected every input, so nothing was tried",
            (_, 0) if problem.reference.is_some() && problem.ensure_checker().is_ok() => {
                "the reference answered no input in time"
            }
            _ => return Ok(None),
        };
        Ok(Some(Counterexample::new(0, Finding::JudgeError(JudgeError::new(lack.into(), None)))))
    }

    fn checks_without_answers(&self) -> Vec<CheckedFor> {
        let Problem { mode, inputs, .. } = self.programs.problem;
        let mut checks = vec![CheckedFor::Crashes, CheckedFor::Limits];
        if matches!(mode, Mode::Batch { checker: Checker::BuiltIn(_) | Checker::PerCase, .. }) {
            checks.push(CheckedFor::UnstableOutput);
            checks.extend(
                inputs.format.as_ref().is_some_and(Format::states_tests).then_some(CheckedFor::StateBetweenTests),
            );
        }
        checks
    }
}

//! Searches generated inputs for a failure, and makes it small.

mod counterexample;
mod generated;
mod generators;
mod hangs;
mod save;
mod search;
mod shrink;
mod sizes;
mod write;

use std::time::Duration;

use anyhow::{Result, ensure};

pub use counterexample::{Counterexample, Finding};
pub use generated::GeneratedInputs;
pub use shrink::FailureShrinker;
pub use write::CaseWriter;

use crate::judge::{Prepared, ProblemPrograms, Role, result_of_build};
use crate::language::{BuildError, Source};
use crate::model::results::StressResult;
use crate::model::{Listener, Progress, Shard, Stage, Verdict};
use crate::problem::{Generator, Problem};
use crate::run::interrupt;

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
    /// How many inputs there are, where they can be listed.
    pub possible_inputs: Option<u64>,
}

impl Plan {
    pub fn new(problem: &Problem, budget: Budget, seed: u64, from: u64, shard: Shard) -> Result<Self> {
        let possible_inputs = match problem.inputs.generator()? {
            Generator::Space(space) => Some(space(seed).size()),
            _ => None,
        };
        let (runs, time) = match budget {
            Budget::Runs(runs) => (Some(runs), None),
            Budget::Time(time) => (None, Some(time)),
            Budget::Exhaustive => (None, None),
        };
        let until = runs.into_iter().chain(possible_inputs).min();
        ensure!(
            until.is_some() || time.is_some(),
            "--exhaustive needs a problem whose inputs can all be listed, as the built-in one's can"
        );
        ensure!(problem.can_answer(), "this problem has no reference; pass --reference");
        ensure!(until.is_none_or(|until| from < until), "--from {from} leaves no inputs to try");
        Ok(Self { seed, from, until, shard, time, possible_inputs })
    }
}

pub struct Stress<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub plan: Plan,
    pub jobs: usize,
    pub warm: bool,
    pub listener: Listener<'a>,
}

/// A finished search. Its result has no hints yet, and nothing has been saved.
pub struct Conclusion {
    pub result: StressResult,
    pub submission: Result<Prepared, BuildError>,
    pub found: Option<Counterexample>,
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
        let Plan { seed, from, until, shard, time, possible_inputs } = self.plan;
        let build = result_of_build(&source.path.display().to_string(), submission.as_ref());
        let mut result = StressResult {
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
            possible_inputs,
            ..StressResult::default()
        };
        let found = submission.as_ref().ok().map(|program| self.search(program, &mut result)).transpose()?.flatten();
        result.exhaustive = result.verdict == Verdict::AC && Some(result.runs) == possible_inputs;
        Ok(Conclusion { result, submission, found })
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

    fn search(&self, submission: &Prepared, result: &mut StressResult) -> Result<Option<Counterexample>> {
        let mut inputs = GeneratedInputs::new(self.programs, self.plan.seed, self.plan.time.is_some())?;
        let mut found = match inputs.vet_generators(self.plan.until, self.jobs)? {
            Some(error) => Some(Counterexample::new(self.plan.from, Finding::JudgeError(error))),
            None => search::run(self, &inputs, submission, result)?,
        };
        if let Some(found) = &mut found {
            (self.listener)(Progress::Began(Stage::Shrinking));
            interrupt::tolerated(found.refine(&inputs, submission, self.warm, &mut result.notes))?;
        }
        result.counterexample = found.as_ref().map(|found| found.result(self.programs.problem, submission));
        result.verdict = result.counterexample.as_ref().map_or(Verdict::AC, |found| found.run.verdict);
        Ok(found)
    }
}

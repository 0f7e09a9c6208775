//! Searches generated inputs for a failure, and makes it small.

mod build;
mod counterexample;
mod coverage;
mod described;
mod generated;
mod generators;
mod groups;
mod kills;
mod plan;
mod reference;
mod sanitizers;
mod save;
mod search;
mod shrink;
mod stored;
mod tally;
mod test_set;
mod write;

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;

pub use counterexample::{Counterexample, Finding};
pub use described::Order;
pub use generated::GeneratedInputs;
pub use groups::{CaseGroup, CaseGroups};
pub use kills::{KillSearch, LateAnswers, Target, is_above, must_fail};
pub use plan::{Budget, Plan};
pub use save::save_kill;
pub use shrink::FailureShrinker;
pub use test_set::{SetWriter, WrongSolution};
pub use write::CaseWriter;

use crate::engine::Record;
use crate::judge::{Prepared, ProblemPrograms, result_of_build};
use crate::language::{BuildError, Source};
use crate::model::results::{StressResult, SubmissionResult};
use crate::model::{Listener, Note, Progress, Stage, Verdict};
use crate::run::interrupt;
use crate::util::parallel::{self, lock};
use search::Search;

/// A pass on fewer inputs says little.
const FEW_RUNS: u64 = 100;

#[derive(Clone, Copy)]
pub struct Stress<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub plan: &'a Plan<'a>,
    pub jobs: usize,
    pub warm: bool,
    pub shrink_time: Duration,
    pub listener: Listener<'a>,
}

/// A finished search. Its result has no hints yet, and nothing has been saved.
pub struct Conclusion {
    pub source: Source,
    pub result: StressResult,
    pub submission: Result<Prepared, BuildError>,
    pub found: Option<Counterexample>,
    /// A build with sanitizers, and what they said on an input whose answer was right.
    pub harmless_finding: Option<(Prepared, Vec<u8>)>,
    /// Inputs that it passed with no answer to compare with, in order of length.
    unanswered: Vec<Record>,
}

impl Stress<'_> {
    /// One conclusion for each source. An interrupt during the search ends it with what is known.
    pub fn run(&self, sources: &[Source]) -> Result<Vec<Conclusion>> {
        (self.listener)(Progress::Began(Stage::Building));
        let digests = sources.iter().map(|source| self.programs.workspace.builder.digest(source));
        let digests = digests.collect::<Result<Vec<_>>>()?;
        let mut built = build::build_all(self.programs, sources, self.warm, self.jobs)?;
        if let [Err(BuildError::Unusable(_))] = built[..] {
            built.remove(0)?;
        }
        let result_of = |(source, built): (&Source, &Result<_, _>)| {
            result_of_build(&source.path.display().to_string(), built.as_ref())
        };
        let builds: Vec<_> = sources.iter().zip(&built).map(result_of).collect();
        let conclusion = |(source, submission): (&Source, _)| Conclusion {
            source: source.clone(),
            result: self.plan.empty_result(),
            submission,
            found: None,
            harmless_finding: None,
            unanswered: Vec::new(),
        };
        let mut conclusions: Vec<_> = sources.iter().zip(built).map(conclusion).collect();
        self.search(&mut conclusions)?;
        let origin = self.programs.origin();
        for ((conclusion, build), digest) in conclusions.iter_mut().zip(builds).zip(digests) {
            self.complete(conclusion, build);
            conclusion.result.origin = origin.clone();
            conclusion.result.origin.digests.insert("submission".into(), digest);
        }
        Ok(conclusions)
    }

    fn search(&self, conclusions: &mut [Conclusion]) -> Result<()> {
        let Self { programs, plan, jobs, warm, listener, .. } = *self;
        let mut open: Vec<_> = conclusions.iter_mut().filter(|one| one.submission.is_ok()).collect();
        if open.is_empty() {
            return Ok(());
        }
        let built: Vec<_> = open.iter().filter_map(|one| Some((&one.source, one.submission.as_ref().ok()?))).collect();
        let mut inputs =
            GeneratedInputs::within(programs, programs.problem.inputs.generator()?, None, plan.seed, &built);
        if let Some(fault) = self.fault_of_problem(&mut inputs)? {
            open.iter_mut().for_each(|one| one.found = Some(fault.clone()));
            return Ok(());
        }
        self.side_by_side(&mut open, |stress, one| {
            if let Ok(program) = &one.submission {
                one.found = stress.try_stored_cases(program, &mut one.result)?;
            }
            Ok(())
        })?;
        open.retain(|one| one.found.is_none());

        let submissions: Vec<_> = open.iter().flat_map(|one| &one.submission).collect();
        let all_searched = Search { inputs: &inputs, plan, jobs, warm, listener }.run(&submissions)?;
        for (one, mut searched) in open.iter_mut().zip(all_searched) {
            searched.result.notes.splice(..0, one.result.notes.drain(..));
            (one.result, one.found, one.unanswered) = (searched.result, searched.found, searched.unanswered);
        }
        let (mut failed, mut passed): (Vec<_>, Vec<_>) = open.into_iter().partition(|one| one.found.is_some());
        listener(Progress::Began(Stage::Shrinking));
        self.side_by_side(&mut failed, |stress, one| {
            let (Some(found), Ok(program)) = (&mut one.found, &one.submission) else { return Ok(()) };
            interrupt::tolerated(found.refine(&inputs, program, stress, &mut one.result.notes))
        })?;
        passed.retain(|one| one.result.compared < one.result.runs);
        listener(Progress::Began(Stage::Sanitizing));
        self.side_by_side(&mut passed, |stress, one| interrupt::tolerated(stress.examine_unanswered(one)))
    }

    /// What would make any search meaningless.
    fn fault_of_problem(&self, inputs: &mut GeneratedInputs) -> Result<Option<Counterexample>> {
        let at_start = |error| Counterexample::new(self.plan.from, Finding::JudgeError(error));
        if let Some(error) = inputs.vet_generators(self.plan.until, self.jobs)? {
            return Ok(Some(at_start(error)));
        }
        let wrong = reference::check_reference(self.programs, self.jobs, None)?;
        Ok(wrong.map(|wrong| at_start(wrong.error).in_stored_case(wrong.case)))
    }

    /// `work` is given each conclusion's share of the threads.
    fn side_by_side(
        &self,
        conclusions: &mut [&mut Conclusion],
        work: impl Fn(&Self, &mut Conclusion) -> Result<()> + Sync,
    ) -> Result<()> {
        let share = Self { jobs: (self.jobs / conclusions.len().max(1)).max(1), ..*self };
        let each: Vec<_> = conclusions.iter_mut().map(Mutex::new).collect();
        parallel::map(&each, self.jobs, |one| work(&share, &mut lock(one))).map(drop)
    }

    fn complete(&self, Conclusion { result, submission, found, .. }: &mut Conclusion, build: SubmissionResult) {
        *result = StressResult {
            heading: self.programs.heading(),
            submission: build.name,
            language: build.language,
            toolchain: build.toolchain,
            submission_limits: build.limits,
            verdict: build.verdict,
            message: build.message,
            message_cause: build.message_cause,
            ..std::mem::take(result)
        };
        let Ok(program) = submission else { return };
        result.counterexample = found.as_ref().map(|found| found.result(self.programs.problem, program));
        result.verdict = result.counterexample.as_ref().map_or(Verdict::AC, |found| found.run.verdict);
        result.exhaustive = found.is_none() && Some(result.runs + result.skipped) == result.possible_inputs;
        let was_out_of_time = self.plan.time.is_some() && self.plan.until.is_none() && !interrupt::raised();
        if was_out_of_time && found.is_none() && !result.exhaustive && result.runs < FEW_RUNS {
            result.notes.push(Note::FewRuns { runs: result.runs, is_cpython: program.built.language.id == "python" });
        }
    }
}

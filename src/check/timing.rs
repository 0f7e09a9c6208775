//! Time limits that a package leaves to be measured.

use std::time::Duration;

use anyhow::{Context, Result};

use super::inputs::CheckInputs;
use super::runs::{self, Purpose, Solution};
use super::{ProblemCheck, build_solution};
use crate::judge::ProblemPrograms;
use crate::language::Key;
use crate::model::{Note, Verdict};
use crate::problem::Problem;
use crate::problem::expectations::{Bound, Timing};

/// What a solution gets while there is no limit yet.
const MEASURING_TIME: Duration = Duration::from_secs(30);

impl ProblemCheck<'_> {
    /// The limit as last measured on this machine, unless the package has changed since.
    pub fn derived_time_limit(&self, problem: &Problem, timing: &Timing) -> Result<Duration> {
        if let Some(millis) = self.workspace.cache.recall(&self.key(timing)).and_then(|millis| millis.parse().ok()) {
            return Ok(Duration::from_millis(millis));
        }
        let programs = ProblemPrograms::new(problem, self.workspace);
        let mut bounding: Vec<_> = problem.expectations.submissions.iter().collect();
        bounding.retain(|labelled| problem.cases.iter().any(|case| labelled.bounds(Bound::Lower, &case.name)));
        let built = programs.build_beside(&[], false, &bounding, self.jobs, |&labelled| {
            Some(Solution::new(labelled, build_solution(&programs, labelled).ok()?))
        })?;
        let mut solutions: Vec<_> = built.into_iter().flatten().collect();
        let (limit, reason) = self.derive_limit(timing, &CheckInputs::stored(&programs), &mut solutions)?;
        reason.map(|_| limit).context("no accepted solution runs here, so the time limit is unknown; pass --time-limit")
    }

    /// Makes the runs that bound the limit from below, and gives the solutions the result.
    /// Also says what decided it, unless none of those runs was of use.
    pub(super) fn derive_limit(
        &self,
        timing: &Timing,
        inputs: &CheckInputs,
        solutions: &mut [Solution],
    ) -> Result<(Duration, Option<Note>)> {
        solutions.iter_mut().for_each(|solution| solution.set_limit(MEASURING_TIME));
        runs::run(inputs, solutions, Purpose::Timing, self.jobs, self.listener)?;
        let problem = inputs.programs.problem;
        let slowest_of = |solution: &Solution| {
            let cases = solution.runs(inputs).into_iter().map(|run| run.case);
            let slowest = cases
                .filter(|case| !matches!(case.verdict, Verdict::TLE | Verdict::JE))
                .map(|case| case.cpu_ms)
                .max()?;
            Some((Duration::from_millis(slowest), solution.labelled.name.clone()))
        };
        let slowest = solutions.iter().filter_map(slowest_of).max();
        let limit = slowest.as_ref().map_or(problem.limits.time, |(time, _)| timing.limit_for(*time));
        solutions.iter_mut().for_each(|solution| solution.set_limit(limit));
        let Some((slowest, solution)) = slowest else { return Ok((limit, None)) };
        self.workspace.cache.remember(&self.key(timing), &limit.as_millis().to_string())?;
        Ok((limit, Some(Note::LimitDerived { margin: timing.lower_margin, slowest, solution })))
    }

    fn key(&self, timing: &Timing) -> Key {
        Key::new("time limit").with(&timing.stamp).with(format!("{:?}", self.workspace.builder.table))
    }
}

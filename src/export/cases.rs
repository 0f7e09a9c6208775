//! Makes each case's input and answer, and sets them aside until their place is known.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use super::PackageExport;
use super::draft::PackageDraft;
use crate::judge::{self, Judge, JudgeErrorKind, ProblemPrograms, Test};
use crate::model::{Progress, Stage};
use crate::problem::{Problem, SharedOptions};
use crate::stress::{GeneratedInputs, Order};
use crate::util::parallel;

/// The stored cases come first, in their order.
pub(super) struct ReadyCase {
    pub name: String,
    pub input: PathBuf,
    pub answer: PathBuf,
    pub digest: blake3::Hash,
    pub is_sample: bool,
    pub is_generated: bool,
    pub options: SharedOptions,
}

impl ReadyCase {
    fn new(name: &str, position: usize, test: Test, draft: &PackageDraft) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            input: draft.set_aside(&format!("{position}.in"), &test.input)?,
            answer: draft.set_aside(&format!("{position}.ans"), &test.answer)?,
            digest: blake3::hash(&test.input),
            is_sample: false,
            is_generated: false,
            options: test.options,
        })
    }
}

impl PackageExport<'_> {
    pub(super) fn make_cases(&self, programs: &ProblemPrograms, draft: &PackageDraft) -> Result<Vec<ReadyCase>> {
        let problem = programs.problem;
        problem.ensure_answers()?;
        let count = self.count_to_generate(problem)?;
        (self.listener)(Progress::Began(Stage::Cases(problem.cases.len() as u64 + count)));
        let numbered = Vec::from_iter(problem.cases.iter().enumerate());
        let mut cases = parallel::map(&numbered, self.jobs, |&(position, case)| {
            let loaded = judge::load_case(programs, case)?;
            let test = loaded.map_err(|error| anyhow!("the case {} cannot be used: {error}", case.name))?;
            (self.listener)(Progress::Advanced(1));
            Ok(ReadyCase {
                is_sample: problem.is_sample(&case.name),
                ..ReadyCase::new(&case.name, position, test, draft)?
            })
        })?;
        if count > 0 {
            let mut seen: HashSet<_> = cases.iter().map(|case| case.digest).collect();
            cases.extend(self.generate(problem, count, draft)?.into_iter().filter(|case| seen.insert(case.digest)));
        }
        ensure!(!cases.is_empty(), "{} has no cases, and a package needs one", problem.name);
        Ok(cases)
    }

    /// Unless the user says otherwise, only where the stored cases are not all that the problem is judged on.
    fn count_to_generate(&self, problem: &Problem) -> Result<u64> {
        let can_generate = problem.inputs.generator().is_ok() && problem.can_answer();
        let is_usual = can_generate && (problem.expectations.generators_are_cases || problem.cases.is_empty());
        let each = self.generated.unwrap_or(if is_usual { problem.expectations.usual_generated() } else { 0 });
        ensure!(each == 0 || can_generate, "--generated needs a reference, and a generator or a description");
        ensure!(each == 0 || problem.scoring.is_none(), "new cases would be in no group; make them with `generate`");
        Ok(each * problem.inputs.generators.len().max(1) as u64)
    }

    /// The inputs that `check` tries.
    fn generate(&self, problem: &Problem, count: u64, draft: &PackageDraft) -> Result<Vec<ReadyCase>> {
        let programs = ProblemPrograms::for_generated_inputs(problem, self.workspace);
        let inputs = GeneratedInputs::new(&programs, 0, Default::default())?;
        let width = count.to_string().len();
        let made = parallel::map(&Vec::from_iter(0..count), self.jobs, |&index| {
            let name = format!("generated-{:0width$}", index + 1);
            let loaded = inputs.tests(&mut Judge::cold(&programs), &[index], Order::Answered).context(name.clone());
            (self.listener)(Progress::Advanced(1));
            match loaded?.remove(0) {
                Ok(test) if test.lacks_answer => Ok(None),
                Ok(test) => ReadyCase::new(&name, problem.cases.len() + index as usize, test, draft).map(Some),
                Err(error) if error.is_skip() || error.kind == JudgeErrorKind::TooHeavy => Ok(None),
                Err(error) => Err(anyhow!("the case {name} cannot be used: {error}")),
            }
        })?;
        Ok(made.into_iter().flatten().map(|case| ReadyCase { is_generated: true, ..case }).collect())
    }
}

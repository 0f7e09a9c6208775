//! Is a problem sound? Tests its inputs, its answers and what its labels claim.

mod inputs;
mod labels;
mod missing_cases;
mod needs;
mod probes;
mod runs;
mod scores;
mod timing;

use anyhow::Result;

pub use missing_cases::SearchOptions;

use crate::judge::{Prepared, ProblemPrograms, Role, result_of_build};
use crate::language::{BuildError, Workspace};
use crate::model::results::{CheckResult, FaultId, LabelResult, Skipped};
use crate::model::{Label, Listener, Note, Progress, Stage};
use crate::problem::expectations::{Labelled, UNKNOWN_LANGUAGE};
use crate::problem::{Problem, Reference};
use crate::util::parallel;
use inputs::CheckInputs;
use missing_cases::Judged;
use runs::{Purpose, Solution};

#[derive(Clone, Copy)]
pub struct ProblemCheck<'a> {
    pub workspace: &'a Workspace,
    pub jobs: usize,
    pub listener: Listener<'a>,
}

impl ProblemCheck<'_> {
    /// Takes `generated` inputs from each generator.
    pub fn run(&self, mut problem: Problem, generated: u64, search: SearchOptions) -> Result<CheckResult> {
        if search.saves {
            missing_cases::home_of(&problem)?;
        }
        let mut result = CheckResult { stored_cases: problem.cases.len(), ..CheckResult::default() };
        result.skipped = [problem.expectations.skipped.clone(), problem.case_files.unused.clone()].concat();
        for unknown in problem.inputs.validators.extract_if(.., |own| !self.workspace.builder.table.knows(&own.source))
        {
            result.skipped.push(Skipped { name: unknown.source.file_name(), reason: UNKNOWN_LANGUAGE.into() });
        }
        if problem.inputs.validators.is_empty() && problem.inputs.format.is_none() {
            result.notes.push(Note::NoInputValidated);
        }
        result.faults.extend(problem.ensure_checker().err().map(|error| FaultId::NoChecker.saying(error.to_string())));
        let derived = problem.expectations.timing.as_ref().filter(|timing| timing.is_derived);
        let programs = ProblemPrograms::new(&problem, self.workspace);
        (result.heading, result.time_limit_derived) = (programs.heading(), derived.is_some());

        let labelled: Vec<_> =
            unlabelled_reference(&problem).into_iter().chain(problem.expectations.submissions.clone()).collect();
        let mut solutions = self.build(&programs, &labelled, &mut result)?;
        if result.faults.iter().any(|fault| fault.id != FaultId::CompileError) {
            return Ok(result);
        }
        let generating = ProblemPrograms::for_generated_inputs(&problem, self.workspace);
        let inputs = CheckInputs::new(&programs, &generating, generated, self.jobs)?;
        result.generated_cases = inputs.names.len() - problem.cases.len();
        if inputs.names.is_empty() {
            result.faults.push(FaultId::NoCases.saying("the problem has no cases and no way to make inputs"));
        }
        if labelled.iter().any(Labelled::must_pass) && !solutions.iter().any(|solution| solution.labelled.must_pass()) {
            result.faults.push(FaultId::NoSolution.saying("no accepted solution could be run"));
        } else if labelled.is_empty() {
            result.notes.push(Note::AnswersNotTested);
        }

        if let Some(timing) = derived {
            let (limit, reason) = self.derive_limit(timing, &inputs, &mut solutions)?;
            result.heading.limits.time_ms = limit.as_millis() as u64;
            result.notes.extend(reason);
        }
        solutions.iter_mut().try_for_each(|solution| solution.allow_margin(&programs))?;
        let inspections = runs::run(&inputs, &solutions, Purpose::Everything, self.jobs, self.listener)?;
        inputs.report(&inspections, &mut result);
        result.faults.extend(scores::group_faults(&programs, self.jobs)?);
        let probed =
            parallel::map(&problem.expectations.probes, self.jobs, |probe| probes::fault_of(&programs, probe))?;
        result.faults.extend(probed.into_iter().flatten());
        let is_every_input_usable = inspections.iter().all(|inspection| inspection.is_usable);
        let mut judged = Vec::new();
        for solution in &solutions {
            let next_fault = result.faults.len();
            labels::report(solution, &inputs, is_every_input_usable, &mut result)?;
            judged.push(Judged { solution, fault: (result.faults.len() > next_fault).then_some(next_fault) });
        }
        if generated > 0 || search.saves {
            self.find_missing_cases(&inputs, &generating, &judged, search, &mut result)?;
        }
        result.submissions.sort_by_key(|done| labelled.iter().position(|one| one.name == done.submission.name));
        Ok(result)
    }

    /// Builds the problem's own programs and its solutions side by side.
    fn build<'l>(
        &self,
        programs: &ProblemPrograms,
        labelled: &'l [Labelled],
        result: &mut CheckResult,
    ) -> Result<Vec<Solution<'l>>> {
        (self.listener)(Progress::Began(Stage::Building));
        let helpers: Vec<_> = programs.all.iter().filter(|own| own.role != Role::Reference).collect();
        let built = programs.build_beside(&helpers, false, labelled, self.jobs, |one| build_solution(programs, one))?;
        for error in helpers.iter().filter_map(|own| programs.prepared(own).err()) {
            let message = result_of_build("", Err(&error.into())).message;
            result.faults.push(FaultId::BrokenHelper.saying(message.unwrap_or_default()));
        }
        let mut solutions = Vec::new();
        for (labelled @ Labelled { name, label, .. }, built) in labelled.iter().zip(built) {
            match built {
                Ok(prepared) => solutions.push(Solution::new(labelled, prepared)),
                Err(error @ BuildError::Compile(_)) => {
                    let submission = result_of_build(name, Err(&error));
                    let said = submission.message.as_deref().unwrap_or_default();
                    result.faults.push(FaultId::CompileError.saying(format!("{name} does not compile:\n{said}")));
                    result.submissions.push(LabelResult {
                        label: label.to_string(),
                        as_labelled: false,
                        time_percent: None,
                        submission,
                    });
                }
                Err(error) => result.skipped.push(Skipped { name: name.clone(), reason: error.to_string() }),
            }
        }
        Ok(solutions)
    }
}

/// A reference must agree with the stored answers even if it is too slow to be `accepted`.
fn unlabelled_reference(problem: &Problem) -> Option<Labelled> {
    let Some(Reference::Program(source)) = &problem.reference else { return None };
    let mut labelled = problem.expectations.submissions.iter();
    let is_labelled = labelled.any(|other| other.source.path == source.path && other.must_pass());
    (!is_labelled)
        .then(|| Labelled { label: Label::Reference, ..Labelled::new(&source.file_name(), "", source.clone(), &[]) })
}

fn build_solution(
    programs: &ProblemPrograms,
    Labelled { source, label, .. }: &Labelled,
) -> Result<Prepared, BuildError> {
    if !programs.workspace.builder.table.knows(source) {
        let language = source.language.as_ref().map(|language| format!(" ({language})")).unwrap_or_default();
        return Err(BuildError::Unusable(anyhow::anyhow!("{UNKNOWN_LANGUAGE}{language}")));
    }
    if *label == Label::Reference { programs.build_reference(source) } else { programs.build_submission(source) }
}

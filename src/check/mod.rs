//! Is a problem sound? Tests its inputs, its answers and what its labels claim.

mod inputs;
mod labels;
mod runs;
mod timing;

use anyhow::Result;

pub use timing::derived_time_limit;

use crate::judge::{Jury, Panel, Prepared};
use crate::language::{Builder, CompileError};
use crate::parallel;
use crate::problem::claims::Labelled;
use crate::problem::{Problem, Reference};
use crate::report::{CheckReport, Finding, Heading, LabelReport, Progress, Skipped, SubmissionReport};
use crate::run::interrupt;
use inputs::Inputs;
use runs::{Candidate, Trials};

const REFERENCE: &str = "reference";
const UNKNOWN_LANGUAGE: &str = "its language is not in the language table";

/// Takes `generated` inputs from each generator.
pub fn check(mut problem: Problem, builder: &Builder, generated: u64, jobs: usize) -> Result<CheckReport> {
    let mut report = CheckReport {
        heading: Heading::new(&problem, builder.machine.is_confined()),
        time_limit_derived: problem.claims.timing.as_ref().is_some_and(|timing| timing.is_derived),
        stored_cases: problem.cases.len(),
        generated_cases: 0,
        submissions: Vec::new(),
        faults: Vec::new(),
        notes: Vec::new(),
        skipped: std::mem::take(&mut problem.claims.skipped),
    };
    report.skipped.append(&mut problem.unused_files);
    for unknown in problem.validators.extract_if(.., |validator| !builder.table.knows(&validator.source)) {
        report.skipped.push(Skipped { name: unknown.source.file_name(), reason: UNKNOWN_LANGUAGE.into() });
    }
    if problem.validators.is_empty() && problem.format.is_none() {
        report
            .notes
            .push("no input was validated: the problem has no description, and no validator that can run".into());
    }
    report.faults.extend(problem.ensure_checker().err().map(|error| Finding::new("no-checker", error.to_string())));

    let (jury, generating) = (Jury::new(&problem, builder), Jury::for_generated_inputs(&problem, builder));
    let labelled: Vec<_> =
        unlabelled_reference(&problem).into_iter().chain(problem.claims.submissions.clone()).collect();
    let mut candidates = build(&jury, &labelled, jobs, &mut report)?;
    if report.faults.iter().any(|fault| fault.id != labels::COMPILE_ERROR) {
        return Ok(report);
    }
    let inputs = Inputs::new(&jury, &generating, generated)?;
    report.generated_cases = inputs.names.len() - problem.cases.len();
    if inputs.names.is_empty() {
        report.faults.push(Finding::new("no-cases", "the problem has no cases and no way to make inputs"));
    }
    if labelled.iter().any(Labelled::must_pass) && !candidates.iter().any(|candidate| candidate.labelled.must_pass()) {
        report.faults.push(Finding::new("no-solution", "no accepted solution could be run"));
    } else if labelled.is_empty() {
        report.notes.push("the answers were not tested: the problem has no reference and no labelled solution".into());
    }

    let trials = Trials { inputs: &inputs, jobs };
    if let Some(timing) = problem.claims.timing.as_ref().filter(|timing| timing.is_derived) {
        let (limit, reason) = timing::derive(timing, &trials, &mut candidates)?;
        report.heading.limits.time_ms = limit.as_millis() as u64;
        report.notes.extend(reason);
    }
    candidates.iter_mut().try_for_each(|candidate| candidate.allow_margin(&jury))?;
    let inspections = trials.run(&candidates, true, |_, _| true)?;
    let is_every_input_judged = inspections.iter().all(|inspection| inspection.was_judged);
    inputs.report(inspections, &mut report)?;
    let probed = parallel::map(&problem.claims.probes, jobs, |probe| inputs::probe(&mut Panel::cold(&jury), probe))?;
    report.faults.extend(probed.into_iter().flatten());
    for candidate in &candidates {
        labels::report(candidate, &inputs, is_every_input_judged, &mut report);
    }
    report.submissions.sort_by_key(|done| labelled.iter().position(|one| one.name == done.submission.name));
    Ok(report)
}

/// A reference must agree with the stored answers even if it is too slow to be `accepted`.
fn unlabelled_reference(problem: &Problem) -> Option<Labelled> {
    let Some(Reference::Program(source)) = &problem.reference else { return None };
    let is_labelled =
        problem.claims.submissions.iter().any(|other| other.source.path == source.path && other.must_pass());
    (!is_labelled).then(|| Labelled::new(&source.file_name(), REFERENCE, source.clone(), &[]))
}

/// Builds the problem's own programs and its solutions side by side.
fn build<'a>(
    jury: &Jury,
    labelled: &'a [Labelled],
    jobs: usize,
    report: &mut CheckReport,
) -> Result<Vec<Candidate<'a>>> {
    let _waiting = Progress::waiting("building");
    let positions: Vec<_> = (0..jury.helper_count() + labelled.len()).collect();
    let built = parallel::map(&positions, jobs, |&position| {
        let built = match position.checked_sub(jury.helper_count()) {
            None => jury.prepare_helper(position).map(|()| None),
            Some(position) => admit(jury, &labelled[position]).map(Some),
        };
        interrupt::check()?;
        Ok(built)
    })?;
    let mut built = built.into_iter();
    for error in built.by_ref().take(jury.helper_count()).filter_map(Result::err) {
        report
            .faults
            .push(Finding::new("broken-helper", SubmissionReport::unbuilt("", &error).message.unwrap_or_default()));
    }
    let mut candidates = Vec::new();
    for (labelled, built) in labelled.iter().zip(built) {
        match built {
            Ok(prepared) => candidates.extend(prepared.map(|prepared| Candidate::new(labelled, prepared))),
            Err(error) if error.is::<CompileError>() => {
                let submission = SubmissionReport::unbuilt(&labelled.name, &error);
                let text =
                    format!("{} does not compile:\n{}", labelled.name, submission.message.clone().unwrap_or_default());
                report.faults.push(Finding::new(labels::COMPILE_ERROR, text));
                let label = labelled.label.clone();
                report.submissions.push(LabelReport { label, as_labelled: false, time_percent: None, submission });
            }
            Err(error) => report.skipped.push(Skipped { name: labelled.name.clone(), reason: format!("{error:#}") }),
        }
    }
    Ok(candidates)
}

fn admit(jury: &Jury, labelled: &Labelled) -> Result<Prepared> {
    let source = &labelled.source;
    if !jury.builder.table.knows(source) {
        let language = source.language.as_ref().map(|language| format!(" ({language})"));
        anyhow::bail!("{UNKNOWN_LANGUAGE}{}", language.unwrap_or_default());
    }
    if labelled.label == REFERENCE { Ok(jury.as_reference(jury.builder.build(source)?)) } else { jury.admit(source) }
}

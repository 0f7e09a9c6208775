//! Holds a solution's verdicts to its label.

use std::time::Duration;

use anyhow::Result;

use super::inputs::CheckInputs;
use super::runs::{Solution, SolutionRun};
use super::scores::score_fault;
use crate::judge::result_of_build;
use crate::model::results::{CaseResult, CheckFault, CheckResult, FaultId, LabelResult, Skipped};
use crate::model::{Label, Note, Verdict};
use crate::problem::expectations::{Bound, Expectation, Labelled, Timing};

/// Where a problem asks for no margin, an accepted solution past this share of its limit gets a note.
const CLOSE_PERCENT: u64 = 50;

pub fn report(
    solution: &Solution,
    inputs: &CheckInputs,
    is_every_input_judged: bool,
    result: &mut CheckResult,
) -> Result<()> {
    let (labelled, expected) = (solution.labelled, &inputs.programs.problem.expectations);
    let runs = solution.runs(inputs);
    let mut fault = first_fault(labelled, inputs, &runs);
    let lacks_evidence = fault.as_ref().map_or(runs.is_empty(), |fault| fault.id == FaultId::Uncaught);
    if !is_every_input_judged && lacks_evidence {
        let reason = "an input that could not be judged may be the one that catches it".into();
        result.skipped.push(Skipped { name: labelled.name.clone(), reason });
        return Ok(());
    }
    let mut submission = result_of_build(&labelled.name, Ok(&solution.prepared));
    submission.set_cases(runs.iter().map(|run| run.case.clone()).collect());
    submission.case_count = runs.len();
    let deciding = match &fault {
        Some(fault) => fault.case.as_ref(),
        None => runs.iter().map(|run| &run.case).find(|case| is_required_failure(labelled, case)),
    };
    if let Some(case) = deciding {
        submission.verdict = case.verdict;
    }
    inputs.programs.score(&mut submission)?;
    if is_every_input_judged {
        fault = fault.or_else(|| score_fault(labelled, &submission));
    }
    let limit_ms = solution.limit().as_millis() as u64;
    let time_percent =
        submission.most_cpu_ms().filter(|_| labelled.label != Label::Reference).map(|cpu| cpu * 100 / limit_ms);

    if fault.is_none() {
        if let Some(timing) = &expected.timing {
            match labelled.expectations.iter().find_map(|rule| missed_margin(solution, rule, timing, &runs)) {
                Some(missed) if timing.is_strict => fault = Some(FaultId::TimeMargin.saying(missed.to_string())),
                missed => result.notes.extend(missed),
            }
        } else if let Some(percent @ CLOSE_PERCENT..) = time_percent
            && labelled.must_pass()
        {
            result.notes.push(Note::NearLimit { solution: labelled.name.clone(), percent });
        }
    }
    let label = labelled.label.to_string();
    result.submissions.push(LabelResult { label, as_labelled: fault.is_none(), time_percent, submission });
    result.faults.extend(fault);
    Ok(())
}

fn is_required_failure(labelled: &Labelled, case: &CaseResult) -> bool {
    let mut rules = labelled.expectations.iter().filter(|rule| rule.covers(&case.name));
    case.verdict != Verdict::AC
        && rules.any(|rule| rule.required.as_ref().is_some_and(|required| required.contains(&case.verdict)))
}

fn first_fault(labelled: &Labelled, inputs: &CheckInputs, mut runs: &[SolutionRun]) -> Option<CheckFault> {
    if let Some(run) = runs.iter().find(|run| run.case.verdict == Verdict::JE) {
        return Some(FaultId::JudgeError.shown_by(&run.case, format!("{} could not be judged", labelled.name)));
    }
    // Runs after the one that settles it only measured the margin.
    if !inputs.programs.problem.expectations.cover_every_case
        && let Some(settling) = runs.iter().position(|run| labelled.is_settled_by(run.case.verdict))
    {
        runs = &runs[..=settling];
    }
    labelled.expectations.iter().find_map(|rule| broken_rule(labelled, rule, inputs, &covered_by(rule, runs)))
}

fn covered_by<'r>(rule: &Expectation, runs: &'r [SolutionRun]) -> Vec<&'r SolutionRun> {
    runs.iter().filter(|run| rule.covers(&run.case.name)).collect()
}

fn broken_rule(
    labelled: &Labelled,
    rule: &Expectation,
    inputs: &CheckInputs,
    runs: &[&SolutionRun],
) -> Option<CheckFault> {
    let Labelled { name, label, .. } = labelled;
    if let Some(permitted) = &rule.permitted
        && let Some(run) = runs.iter().find(|run| !permitted.contains(&run.case.verdict))
    {
        let (case, verdict) = (&run.case, run.case.verdict);
        return Some(match label {
            Label::Reference => {
                FaultId::ReferenceDisagrees.shown_by(case, format!("the reference {name} gets {verdict}"))
            }
            _ => FaultId::WrongLabel.shown_by(case, format!("{name} is labelled {label}, but gets {verdict}")),
        });
    }
    let scope = rule.cases.as_ref().map(|glob| format!(" in {}", glob.glob())).unwrap_or_default();
    if let Some(required) = &rule.required {
        let Some(catching) = runs.iter().find(|run| required.contains(&run.case.verdict)) else {
            if runs.iter().all(|run| run.case.verdict == Verdict::AC) {
                return Some(FaultId::Uncaught.saying(format!("the cases{scope} fail to catch {name} ({label})")));
            }
            let wanted = required.iter().map(Verdict::to_string).collect::<Vec<_>>().join(" or ");
            return Some(FaultId::WrongLabel.saying(format!("{name} gets {wanted} on no case{scope}")));
        };
        let counts_generated = inputs.programs.problem.expectations.generators_are_cases || !inputs.is_stored(0);
        if !counts_generated && !inputs.is_stored(catching.position) {
            let text = format!("the stored cases fail to catch {name} ({label}); --save stores this generated input");
            return Some(FaultId::Uncaught.shown_by(&catching.case, text));
        }
    }
    let message = rule.message.as_ref()?;
    let is_said = runs.iter().any(|run| run.messages.contains(message));
    (!is_said).then(|| FaultId::WrongLabel.saying(format!("the checker never says {message:?} of {name}{scope}")))
}

fn missed_margin(solution: &Solution, rule: &Expectation, timing: &Timing, runs: &[SolutionRun]) -> Option<Note> {
    let (runs, limit) = (covered_by(rule, runs), solution.limit());
    let slowest = Duration::from_millis(runs.iter().map(|run| run.case.cpu_ms).max()?);
    let timed_out = runs.iter().any(|run| run.timed_out());
    let (margin, must_pass) = match rule.bound? {
        Bound::Lower if slowest.mul_f64(timing.lower_margin) > limit => (timing.lower_margin, true),
        Bound::Upper if slowest < limit.mul_f64(timing.upper_margin) && !timed_out => (timing.upper_margin, false),
        _ => return None,
    };
    Some(Note::MarginMissed { solution: solution.labelled.name.clone(), slowest, limit, margin, must_pass })
}

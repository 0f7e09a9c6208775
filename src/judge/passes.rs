//! Multi-pass problems: the solution runs again on each input that the checker or interactor leaves for it.

use anyhow::{Context, Result};

use super::interaction::Interactor;
use super::{Judgement, Prepared, ProblemPrograms, Role, Ruling, Test};
use crate::model::Verdict;
use crate::run::{NamedFile, Usage};

const NEXT_INPUT: &str = "feedback/nextpass.in";

/// The last pass's judgement, with the most that any pass used. A dialogue has a transcript if it is `recorded`.
pub(super) fn run(
    programs: &ProblemPrograms,
    solution: &Prepared,
    test: &Test,
    most_passes: u32,
    recorded: bool,
) -> Result<Judgement> {
    let (mut test, mut feedback, mut most_used) = (test.clone(), Vec::new(), Usage::default());
    let mut pass = 1;
    loop {
        let mut judgement = match Interactor::of(programs)? {
            Some(interactor) if recorded => interactor.with_feedback(feedback).record(solution, &test, None)?,
            Some(interactor) => interactor.with_feedback(feedback).run(solution, &test)?,
            None => checked_run(programs, solution, &test, feedback)?,
        };
        most_used = most_used.max(judgement.outcome.usage);
        judgement.outcome.usage = most_used;
        let next = judgement.outcome.kept_file(NEXT_INPUT).cloned();
        let fault = match (judgement.ruling.verdict, next) {
            (Verdict::AC, Some(next)) if pass < most_passes => {
                test.input = next;
                feedback = judgement.outcome.kept.into_iter().filter(|(name, _)| name != NEXT_INPUT).collect();
                pass += 1;
                continue;
            }
            (Verdict::AC, Some(_)) => Some(format!("the output validator asks for more than {most_passes} passes")),
            (Verdict::WA, Some(_)) => Some("the output validator wrote nextpass.in, and then rejected".into()),
            _ => None,
        };
        if let Some(fault) = fault {
            judgement.ruling = Ruling::new(Verdict::JE, fault);
        }
        if !judgement.passed() {
            judgement.ruling.detail.insert_str(0, &format!("in pass {pass}: "));
        }
        return Ok(judgement);
    }
}

fn checked_run(
    programs: &ProblemPrograms,
    solution: &Prepared,
    test: &Test,
    feedback: Vec<NamedFile>,
) -> Result<Judgement> {
    let outcome = programs.cold_runner(solution).run_one(&test.call(programs.problem))?;
    let mut run = Judgement::of_run(outcome, solution);
    if run.passed() {
        let own = programs.with_role(Role::Checker).next().context("a multi-pass problem needs a checker")?;
        let mut call = own.convention.call(programs.problem, test, Some(&run.outcome.output));
        call.files.extend(feedback);
        let said = programs.cold_runner(programs.prepared(own)?).run_one(&call)?;
        run.ruling = own.ruling(programs, test, &said)?;
        run.outcome.kept = said.kept;
    }
    Ok(run)
}

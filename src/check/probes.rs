//! A problem's own tests of its validators and its checker.

use anyhow::Result;

use super::inputs::describe;
use crate::judge::{Judge, ProblemPrograms, Spelling, Test, validate_input};
use crate::model::Verdict;
use crate::model::results::{CheckFault, FaultId};
use crate::problem::Content;
use crate::problem::expectations::Probe;
use crate::util::files::{self, LARGEST_CASE};

/// The files are taken as they are stored, since their layout may be the point.
pub fn fault_of(programs: &ProblemPrograms, probe: &Probe) -> Result<Option<CheckFault>> {
    let judge = &mut Judge::cold(programs);
    let raw = |content: Option<&Content>| match content {
        Some(Content::File(path)) => files::read(path, LARGEST_CASE).map(Into::into),
        _ => Ok(Default::default()),
    };
    let (name, options) = (&probe.case.name, probe.case.options.clone());
    let test = Test {
        input: raw(Some(&probe.case.input))?,
        answer: raw(probe.case.answer.as_ref())?,
        options,
        ..Test::default()
    };
    let Some(output) = &probe.output else {
        return Ok(match (validate_input(judge, &test, Spelling::Strict)?, probe.is_valid) {
            (Some(objection), true) => {
                let (id, text) = describe(objection);
                Some(id.saying(format!("the input {name} {text}")))
            }
            (None, false) if !programs.problem.inputs.validators.is_empty() => {
                Some(FaultId::LaxValidator.saying(format!("no validator rejects the input {name}")))
            }
            _ => None,
        });
    };
    let ruling = judge.judge_output(&test, files::read(output, LARGEST_CASE)?.into())?;
    let shown = output.display();
    Ok(match (ruling.verdict, probe.is_valid) {
        (Verdict::AC, true) | (Verdict::WA | Verdict::PE, false) => None,
        (Verdict::AC, false) => Some(FaultId::LaxChecker.saying(format!("the checker accepts {shown}"))),
        (Verdict::JE, _) => Some(FaultId::JudgeError.saying(format!("on {shown}, {}", ruling.detail))),
        _ => Some(FaultId::RejectedAnswer.saying(format!("the checker rejects {shown}: {}", ruling.detail))),
    })
}

//! The stored and generated inputs of a check, and what is wrong with them.

use std::collections::HashSet;

use anyhow::{Context, Result};

use super::needs::CaseNeeds;
use crate::judge::{
    self, Judge, JudgeError, JudgeErrorKind, Loaded, Objection, ProblemPrograms, Spelling, Test, validate_input,
};
use crate::model::Verdict;
use crate::model::results::{CheckFault, CheckResult, FaultId};
use crate::model::units::counted;
use crate::problem::Content;
use crate::problem::expectations::Probe;
use crate::run::{Blob, interrupt};
use crate::stress::{GeneratedInputs, Order};
use crate::util::files::{self, LARGEST_CASE};

const NO_REFERENCE: &str = "the problem has no reference solution to give one";

/// Numbered: the stored cases, then the generated inputs of seed 0.
pub struct CheckInputs<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub names: Vec<String>,
    pub needs: CaseNeeds,
    generated: Option<GeneratedInputs<'a>>,
    unusable_generator: Option<JudgeError>,
}

/// What became of one input before any solution saw it.
pub struct Inspection {
    pub fault: Option<(FaultId, String)>,
    digest: Option<blake3::Hash>,
    pub is_usable: bool,
}

impl<'a> CheckInputs<'a> {
    pub fn stored(programs: &'a ProblemPrograms<'a>) -> Self {
        let names = programs.problem.cases.iter().map(|case| case.name.clone()).collect();
        Self { programs, names, needs: CaseNeeds::new(programs.problem), generated: None, unusable_generator: None }
    }

    /// With `count` inputs from each generator.
    pub fn new(
        programs: &'a ProblemPrograms<'a>,
        generating: &'a ProblemPrograms<'a>,
        count: u64,
        jobs: usize,
    ) -> Result<Self> {
        let (mut inputs, problem) = (Self::stored(programs), programs.problem);
        let generators = &problem.inputs.generators;
        // A description's own inputs are valid, and without answers they show nothing more.
        if count == 0 || (generators.is_empty() && (problem.inputs.format.is_none() || !problem.can_answer())) {
            return Ok(inputs);
        }
        let mut generated = GeneratedInputs::new(generating, 0, None)?;
        inputs.unusable_generator = generated.vet_generators(Some(count), jobs)?;
        let name = |index| generated.call(index).unwrap_or_else(|| format!("random-{:04}", index + 1));
        inputs.names.extend((0..count * generators.len().max(1) as u64).map(name));
        Ok(Self { generated: Some(generated), ..inputs })
    }

    pub fn is_stored(&self, position: usize) -> bool {
        position < self.programs.problem.cases.len()
    }

    /// What cannot be read or answered is the problem's fault, and the check goes on.
    pub fn load(&self, position: usize, validates: bool) -> Result<(Loaded, Inspection)> {
        let mut raw = None;
        let test = self.try_load(position, &mut raw).unwrap_or_else(|error| Err(error.into()));
        interrupt::check()?;
        let options = self.programs.problem.cases.get(position).and_then(|case| case.options.clone());
        let objection = match raw.clone().filter(|_| validates) {
            Some(raw) => {
                validate_input(&mut Judge::cold(self.programs), &Test { options, ..Test::of(raw) }, Spelling::Strict)?
            }
            None => None,
        };
        // A reference may fail only because the input is invalid.
        let fault = objection.map(describe).or(test.as_ref().err().map(|error| match error.kind {
            JudgeErrorKind::LaxChecker => (FaultId::LaxChecker, format!("cannot be judged: {error}")),
            _ if error.input.is_some() => (FaultId::NoAnswer, format!("has no answer: {error}")),
            _ => (FaultId::UnusableInput, format!("cannot be used: {error}")),
        }));
        let fault = fault.or_else(|| {
            let case = self.programs.problem.cases.get(position).filter(|_| validates)?;
            let text = judge::unlike_its_hash(self.programs.problem, case, raw.as_ref()?, &test.as_ref().ok()?.answer)?;
            Some((FaultId::WrongHash, text))
        });
        let digest = raw.filter(|_| !self.is_stored(position)).map(|raw| blake3::hash(&raw));
        let is_usable = test.is_ok();
        Ok((test, Inspection { fault, digest, is_usable }))
    }

    /// `raw` becomes the input as it is stored or printed, which is what a judge would get.
    fn try_load(&self, position: usize, raw: &mut Option<Blob>) -> Result<Loaded> {
        let (programs, problem) = (self.programs, self.programs.problem);
        let (case, index) = (problem.cases.get(position), position.saturating_sub(problem.cases.len()) as u64);
        let generated = self.generated.as_ref().filter(|_| case.is_none());
        let read = match (case, generated) {
            (Some(case), _) => judge::read_content(programs, &case.input)?.map(Blob::from),
            (_, Some(generated)) if !problem.inputs.generators.is_empty() => {
                generated.printed(&mut Judge::cold(programs), &[index])?.remove(0)
            }
            (_, generated) => {
                let generated = generated.context("there is no such input")?;
                let test = generated.tests(&mut Judge::cold(generated.programs), &[index], Order::Answered)?.remove(0);
                *raw = test.as_ref().map_or_else(|error| error.input.clone(), |test| Some(test.input.clone()));
                return Ok(test);
            }
        };
        let input = match read {
            Ok(input) => raw.insert(input),
            Err(error) => return Ok(Err(error)),
        };
        match (case, generated) {
            (Some(case), _) if case.answer.is_some() || problem.can_answer() => {
                judge::load_with_input(programs, case, input.to_vec())
            }
            (_, Some(generated)) if problem.can_answer() => {
                generated.vetted(Judge::cold(programs).answer_one(Test::of(files::clean_input(input.to_vec()).into()))?)
            }
            _ => Ok(Err(JudgeError::new(NO_REFERENCE.into(), Some(input.clone())))),
        }
    }

    /// One fault for each kind among the stored inputs, and one among the generated.
    pub fn report(&self, inspections: &[Inspection], result: &mut CheckResult) {
        let mut kinds: Vec<(_, &String, Vec<&str>)> = Vec::new();
        for (position, inspection) in inspections.iter().enumerate() {
            let Some((id, text)) = &inspection.fault else { continue };
            let kind = (*id, self.is_stored(position));
            match kinds.iter_mut().find(|(known, ..)| *known == kind) {
                Some((.., names)) => names.push(&self.names[position]),
                None => kinds.push((kind, text, vec![&self.names[position]])),
            }
        }
        for ((id, _), text, names) in kinds {
            let text = format!("the input {} {}{}", names[0], text.trim_end(), likewise(&names[1..]));
            result.faults.push(id.saying(text));
        }
        let Some(generated) = &self.generated else { return };
        let digests: Vec<_> = inspections.iter().filter_map(|inspection| inspection.digest).collect();
        let distinct = digests.iter().collect::<HashSet<_>>().len();
        result.notes.extend(generated.note_of_repeats(distinct as u64, digests.len() as u64));
        result.notes.extend(generated.notes());
        result.faults.extend(self.unusable_generator.iter().map(|error| FaultId::UnusableInput.saying(&error.detail)));
    }
}

/// The fault's id, and what to say after the input's name.
fn describe(objection: Objection) -> (FaultId, String) {
    match objection {
        Objection::Invalid(cause) => (FaultId::InvalidInput, format!("is invalid: {cause}")),
        Objection::ValidatorFailed(cause) => (FaultId::JudgeError, format!("could not be validated: {cause}")),
    }
}

pub fn likewise(names: &[&str]) -> String {
    const NAMED: usize = 5;
    match names.len() {
        0 => String::new(),
        1..=NAMED => format!("\nlikewise {}", names.join(", ")),
        count => format!("\nlikewise {} and {}", names[..NAMED].join(", "), counted((count - NAMED) as u64, "other")),
    }
}

/// The files are taken as they are stored, since their layout may be the point.
pub fn probe(programs: &ProblemPrograms, probe: &Probe) -> Result<Option<CheckFault>> {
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

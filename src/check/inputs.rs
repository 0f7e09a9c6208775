//! The stored and generated inputs of a check, and what is wrong with them.

use std::collections::HashSet;

use anyhow::{Context, Result};

use super::needs::CaseNeeds;
use crate::judge::{
    self, Judge, JudgeError, JudgeErrorKind, Loaded, Objection, ProblemPrograms, Spelling, Test, validate_input,
};
use crate::model::results::{CheckResult, FaultId};
use crate::model::units::counted;
use crate::problem::Case;
use crate::run::{Blob, interrupt};
use crate::stress::{GeneratedInputs, Order};
use crate::util::files;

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
        let cases = &self.programs.problem.cases;
        match cases.get(position) {
            Some(case) => self.load_stored(case, raw),
            None => self.load_generated((position - cases.len()) as u64, raw),
        }
    }

    fn load_stored(&self, case: &Case, raw: &mut Option<Blob>) -> Result<Loaded> {
        let input = match judge::read_content(self.programs, &case.input)? {
            Ok(input) => raw.insert(input.into()),
            Err(error) => return Ok(Err(error)),
        };
        if case.answer.is_none() && !self.programs.problem.can_answer() {
            return Ok(Err(unanswerable(input)));
        }
        judge::load_with_input(self.programs, case, input.to_vec())
    }

    fn load_generated(&self, index: u64, raw: &mut Option<Blob>) -> Result<Loaded> {
        let (programs, generated) = (self.programs, self.generated.as_ref().context("there is no such input")?);
        if programs.problem.inputs.generators.is_empty() {
            let test = generated.tests(&mut Judge::cold(generated.programs), &[index], Order::Answered)?.remove(0);
            *raw = test.as_ref().map_or_else(|error| error.input.clone(), |test| Some(test.input.clone()));
            return Ok(test);
        }
        let input = match generated.printed(&mut Judge::cold(programs), &[index])?.remove(0) {
            Ok(input) => raw.insert(input),
            Err(error) => return Ok(Err(error)),
        };
        if !programs.problem.can_answer() {
            return Ok(Err(unanswerable(input)));
        }
        generated.vetted(Judge::cold(programs).answer_one(Test::of(files::clean_input(input.to_vec()).into()))?)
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

fn unanswerable(input: &Blob) -> JudgeError {
    JudgeError::new("the problem has no reference solution to give one".into(), Some(input.clone()))
}

/// The fault's id, and what to say after the input's name.
pub fn describe(objection: Objection) -> (FaultId, String) {
    match objection {
        Objection::Invalid(cause) => (FaultId::InvalidInput, format!("is invalid: {cause}")),
        Objection::ValidatorFailed(cause) => (FaultId::JudgeError, format!("could not be validated: {cause}")),
    }
}

/// A further line, for the inputs that have the same fault.
pub fn likewise(names: &[&str]) -> String {
    const NAMED: usize = 5;
    match names.len() {
        0 => String::new(),
        1..=NAMED => format!("\nlikewise {}", names.join(", ")),
        count => format!("\nlikewise {} and {}", names[..NAMED].join(", "), counted((count - NAMED) as u64, "other")),
    }
}

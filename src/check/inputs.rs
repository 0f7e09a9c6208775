//! The stored and generated inputs of a check, and what is wrong with them.

use std::collections::HashSet;

use anyhow::Result;

use crate::files::{self, LARGEST_CASE};
use crate::judge::{AnswerOrigin, Fault, FaultKind, Jury, Objection, Panel, Prepared, Test, Verdict};
use crate::problem::claims::Probe;
use crate::problem::{Content, Generator};
use crate::report::{CheckReport, Finding};
use crate::run::{Blob, Call, interrupt};
use crate::stress::{self, repetition_note};
use crate::units::counted;

/// Numbered: the stored cases, then each generator's inputs.
pub struct Inputs<'a> {
    pub jury: &'a Jury<'a>,
    pub names: Vec<String>,
    programs: Vec<&'a Prepared>,
    drawn: Option<stress::Inputs<'a>>,
    per_generator: usize,
    unusable_generator: Option<Fault>,
}

#[derive(Clone)]
pub struct Loaded {
    /// As it is stored or printed, which is what a judge would get.
    raw: Option<Blob>,
    pub test: Result<Test, Fault>,
}

/// What became of one input before any solution saw it.
pub struct Inspection {
    fault: Option<(&'static str, String)>,
    digest: Option<blake3::Hash>,
    pub was_judged: bool,
}

impl<'a> Inputs<'a> {
    pub fn stored(jury: &'a Jury<'a>) -> Self {
        let names = jury.problem.cases.iter().map(|case| case.name.clone()).collect();
        Self { jury, names, programs: Vec::new(), drawn: None, per_generator: 0, unusable_generator: None }
    }

    /// Generator programs get the seeds from 0 up, as on testcase.ac.
    pub fn new(jury: &'a Jury<'a>, generating: &'a Jury<'a>, count: u64) -> Result<Self> {
        let mut inputs = Self { programs: jury.generators()?, per_generator: count as usize, ..Self::stored(jury) };
        for generator in &inputs.programs {
            inputs.names.extend((0..count).map(|seed| format!("{} {seed}", generator.built.file_name())));
        }
        match jury.problem.generator {
            // A description's own inputs are valid, and without answers they show nothing more.
            Some(Generator::Format) if !jury.problem.can_answer() => {}
            Some(Generator::Format) => {
                inputs.names.extend((1..=count).map(|number| format!("random-{number:04}")));
                inputs.drawn = Some(stress::Inputs::new(generating, 0)?);
            }
            Some(_) if count > 0 => {
                let drawn = inputs.drawn.insert(stress::Inputs::new(jury, 0)?);
                inputs.unusable_generator = drawn.vet_generators(Some(count), 1)?;
            }
            _ => {}
        }
        Ok(inputs)
    }

    pub fn is_stored(&self, position: usize) -> bool {
        position < self.jury.problem.cases.len()
    }

    pub fn load(&self, position: usize) -> Result<Loaded> {
        // What cannot be read or answered is the problem's fault, and the check goes on.
        let loaded = self.try_load(position);
        interrupt::check()?;
        Ok(loaded.unwrap_or_else(|error| Loaded { raw: None, test: Err(fault_of(&error)) }))
    }

    fn try_load(&self, position: usize) -> Result<Loaded> {
        let (problem, mut panel) = (self.jury.problem, Panel::cold(self.jury));
        let (case, index) = (problem.cases.get(position), position.saturating_sub(problem.cases.len()));
        let raw = match (case, &self.drawn) {
            (Some(case), _) => panel.content(&case.input)?.map(Blob::from),
            (None, Some(drawn)) if self.programs.is_empty() => {
                let test = drawn.tests(&mut Panel::cold(drawn.jury), &[index as u64])?.remove(0);
                let raw = test.as_ref().map_or_else(|fault| fault.input.clone(), |test| Some(test.input.clone()));
                return Ok(Loaded { raw, test });
            }
            (None, _) => self.printed(index)?,
        };
        let raw = match raw {
            Ok(raw) => raw,
            Err(fault) => return Ok(Loaded { raw: None, test: Err(fault) }),
        };
        let test = match case {
            _ if case.is_none_or(|case| case.answer.is_none()) && !problem.can_answer() => {
                Ok(Err(Fault::new("the problem has no reference solution to give one".into(), Some(raw.clone()))))
            }
            Some(case) => panel.load_with_input(case, raw.to_vec()),
            None => self.vetted(&raw),
        };
        Ok(Loaded { raw: Some(raw), test: test.unwrap_or_else(|error| Err(fault_of(&error))) })
    }

    fn printed(&self, index: usize) -> Result<Result<Blob, Fault>> {
        let call = Call { args: vec![(index % self.per_generator).to_string()], ..Call::default() };
        Ok(Panel::cold(self.jury).generate_raw(self.programs[index / self.per_generator], &[call])?.remove(0))
    }

    /// The test of a generated input.
    fn vetted(&self, raw: &Blob) -> Result<Result<Test, Fault>> {
        let answer = |raw: &Blob| Panel::cold(self.jury).answer_one(Test::of(files::clean_input(raw.to_vec()).into()));
        let load = |index| match self.printed(index)? {
            Ok(raw) => answer(&raw),
            Err(fault) => Ok(Err(fault)),
        };
        let count = self.names.len() - self.jury.problem.cases.len();
        let nth = |index| (index < count).then(|| load(index)).transpose();
        match answer(raw)? {
            Ok(test) => Panel::cold(self.jury).vetted(test, AnswerOrigin::Reference, nth),
            fault => Ok(fault),
        }
    }

    pub fn inspect(&self, position: usize, loaded: &Loaded) -> Result<Inspection> {
        let extras = self.jury.problem.cases.get(position).and_then(|case| case.extras.clone());
        let raw = loaded.raw.clone().map(|input| Test { input, extras, ..Test::default() });
        let objection = raw.as_ref().map(|raw| Panel::cold(self.jury).objection_to(raw)).transpose()?.flatten();
        // A reference may fail only because the input is invalid.
        let fault = match (objection, &loaded.test) {
            (Some(objection), _) => Some(describe(objection)),
            (None, Err(fault)) if fault.kind == FaultKind::LaxChecker => {
                Some(("lax-checker", format!("cannot be judged: {fault}")))
            }
            (None, Err(fault)) if fault.input.is_some() => Some(("no-answer", format!("has no answer: {fault}"))),
            (None, Err(fault)) => Some(("unusable-input", format!("cannot be used: {fault}"))),
            (None, Ok(_)) => None,
        };
        let digest = raw.filter(|_| !self.is_stored(position)).map(|test| blake3::hash(&test.input));
        Ok(Inspection { fault, digest, was_judged: loaded.test.is_ok() })
    }

    /// One finding for each kind of fault among the stored inputs, and one among the generated.
    pub fn report(&self, inspections: Vec<Inspection>, report: &mut CheckReport) -> Result<()> {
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
            report.faults.push(Finding::new(id, text));
        }

        let digests: Vec<_> = inspections.iter().filter_map(|inspection| inspection.digest).collect();
        let distinct = digests.iter().collect::<HashSet<_>>().len();
        report.notes.extend(repetition_note(self.jury.problem, distinct as u64, digests.len() as u64));
        report.notes.extend(self.drawn.iter().flat_map(stress::Inputs::notes));
        report.faults.extend(self.unusable_generator.iter().map(|fault| Finding::new("unusable-input", &fault.detail)));
        Ok(())
    }
}

fn fault_of(error: &anyhow::Error) -> Fault {
    Fault::new(format!("{error:#}"), None)
}

/// The fault's id, and what to say after the input's name.
fn describe(objection: Objection) -> (&'static str, String) {
    match objection {
        Objection::Invalid(cause) => ("invalid-input", format!("is invalid: {cause}")),
        Objection::ValidatorFailed(cause) => ("judge-error", format!("could not be validated: {cause}")),
    }
}

fn likewise(names: &[&str]) -> String {
    const NAMED: usize = 5;
    match names.len() {
        0 => String::new(),
        1..=NAMED => format!("\nlikewise {}", names.join(", ")),
        count => format!("\nlikewise {} and {}", names[..NAMED].join(", "), counted((count - NAMED) as u64, "other")),
    }
}

/// The files are taken as they are stored, since their layout may be the point.
pub fn probe(panel: &mut Panel, probe: &Probe) -> Result<Option<Finding>> {
    let raw = |content: Option<&Content>| match content {
        Some(Content::File(path)) => files::read(path, LARGEST_CASE).map(Into::into),
        _ => Ok(Default::default()),
    };
    let (name, extras) = (&probe.case.name, probe.case.extras.clone());
    let test = Test {
        input: raw(Some(&probe.case.input))?,
        answer: raw(probe.case.answer.as_ref())?,
        extras,
        ..Test::default()
    };
    let Some(output) = &probe.output else {
        return Ok(match (panel.objection_to(&test)?, probe.is_valid) {
            (Some(objection), true) => {
                let (id, text) = describe(objection);
                Some(Finding::new(id, format!("the input {name} {text}")))
            }
            (None, false) if !panel.jury.problem.validators.is_empty() => {
                Some(Finding::new("lax-validator", format!("no validator rejects the input {name}")))
            }
            _ => None,
        });
    };
    let ruling = panel.judge_output(&test, files::read(output, LARGEST_CASE)?.into())?;
    let shown = output.display();
    Ok(match (ruling.verdict, probe.is_valid) {
        (Verdict::AC, true) | (Verdict::WA | Verdict::PE, false) => None,
        (Verdict::AC, false) => Some(Finding::new("lax-checker", format!("the checker accepts {shown}"))),
        (Verdict::JE, _) => Some(Finding::new("judge-error", format!("on {shown}, {}", ruling.detail))),
        _ => Some(Finding::new("rejected-answer", format!("the checker rejects {shown}: {}", ruling.detail))),
    })
}

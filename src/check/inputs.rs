//! The stored and generated inputs of a check, and what is wrong with them.

use std::collections::HashSet;

use anyhow::Result;

use crate::files::{self, LARGEST_CASE};
use crate::judge::{AnswerOrigin, Fault, FaultKind, Jury, Panel, Prepared, Test, Verdict};
use crate::problem::claims::Probe;
use crate::problem::{Content, Generator};
use crate::report::{CheckReport, Finding};
use crate::run::{Call, interrupt};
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

/// What became of one input before any solution saw it.
pub struct Inspection {
    fault: Option<(&'static str, String)>,
    digest: Option<blake3::Hash>,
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

    pub fn load(&self, position: usize) -> Result<Result<Test, Fault>> {
        // What cannot be read or answered is the problem's fault, and the check goes on.
        let loaded = self.try_load(position);
        interrupt::check()?;
        Ok(loaded.unwrap_or_else(|error| Err(Fault::new(format!("{error:#}"), None))))
    }

    fn try_load(&self, position: usize) -> Result<Result<Test, Fault>> {
        let (cases, mut panel) = (&self.jury.problem.cases, Panel::cold(self.jury));
        let Some(index) = position.checked_sub(cases.len()) else { return panel.load(&cases[position]) };
        if let Some(drawn) = self.drawn.as_ref().filter(|_| self.programs.is_empty()) {
            return Ok(drawn.tests(&mut Panel::cold(drawn.jury), &[index as u64])?.remove(0));
        }
        let count = self.names.len() - cases.len();
        let nth = |index| (index < count).then(|| self.printed(index)).transpose();
        match self.printed(index)? {
            Ok(test) => panel.vetted(test, AnswerOrigin::Reference, nth),
            fault => Ok(fault),
        }
    }

    fn printed(&self, index: usize) -> Result<Result<Test, Fault>> {
        let mut panel = Panel::cold(self.jury);
        let call = Call { args: vec![(index % self.per_generator).to_string()], ..Call::default() };
        match panel.generate(self.programs[index / self.per_generator], &[call])?.remove(0) {
            Ok(input) => panel.answer_one(Test { input, ..Test::default() }),
            Err(fault) => Ok(Err(fault)),
        }
    }

    pub fn inspect(&self, position: usize, loaded: &Result<Test, Fault>) -> Result<Inspection> {
        let test = match loaded {
            Ok(test) => Some(test.clone()),
            // A reference may fail only because the input is invalid.
            Err(fault) => fault.input.clone().map(Test::of),
        };
        let objection = test.as_ref().map(|test| Panel::cold(self.jury).objection_to(test)).transpose()?.flatten();
        let fault = match (objection, loaded) {
            (Some(objection), _) => Some(("invalid-input", format!("is invalid: {objection}"))),
            (None, Err(fault)) if fault.kind == FaultKind::LaxChecker => {
                Some(("lax-checker", format!("cannot be judged: {fault}")))
            }
            (None, Err(fault)) if fault.input.is_some() => Some(("no-answer", format!("has no answer: {fault}"))),
            (None, Err(fault)) => Some(("unusable-input", format!("cannot be used: {fault}"))),
            (None, Ok(_)) => None,
        };
        let digest = test.filter(|_| !self.is_stored(position)).map(|test| blake3::hash(&test.input));
        Ok(Inspection { fault, digest })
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
                Some(Finding::new("invalid-input", format!("the input {name} is invalid: {objection}")))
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

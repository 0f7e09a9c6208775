//! One thread's way to run programs: each warm, where that is wanted and possible, or else cold.

use std::ptr;

use anyhow::Result;

use super::{Prepared, ProblemPrograms};
use crate::model::Note;
use crate::run::{Call, Outcome, Runner, WarmRunner};

pub struct Runners<'a> {
    programs: &'a ProblemPrograms<'a>,
    pub is_warm: bool,
    known: Vec<(&'a Prepared, Box<dyn Runner + 'a>)>,
}

impl<'a> Runners<'a> {
    pub fn new(programs: &'a ProblemPrograms<'a>, is_warm: bool) -> Self {
        Self { programs, is_warm, known: Vec::new() }
    }

    /// The outcomes of a non-empty prefix of the calls.
    pub fn run(&mut self, prepared: &'a Prepared, calls: &[Call]) -> Result<Vec<Outcome>> {
        if let Some((_, runner)) = self.known.iter_mut().find(|(known, _)| ptr::eq(*known, prepared)) {
            return runner.run(calls);
        }
        let mut cold = self.programs.cold_runner(prepared);
        let host = if self.is_warm { prepared.host(&self.programs.workspace.builder)? } else { None };
        let Some(held) = host else { return cold.run(calls) };
        self.known.push((prepared, Box::new(WarmRunner::new(cold, &held.host))));
        self.run(prepared, calls)
    }

    pub fn run_all(&mut self, prepared: &'a Prepared, calls: &[Call]) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::with_capacity(calls.len());
        while outcomes.len() < calls.len() {
            outcomes.extend(self.run(prepared, &calls[outcomes.len()..])?);
        }
        Ok(outcomes)
    }

    pub fn keep_cold(&mut self, prepared: &'a Prepared) {
        self.known.retain(|(known, _)| !ptr::eq(*known, prepared));
        self.known.push((prepared, Box::new(self.programs.cold_runner(prepared))));
    }

    /// Which programs have stopped running warm, and why.
    pub fn take_notes(&mut self) -> Vec<Note> {
        let note = |(prepared, runner): &mut (&Prepared, Box<dyn Runner + 'a>)| {
            Some(Note::RanCold { program: prepared.built.file_name().into(), reason: runner.take_notice()? })
        };
        self.known.iter_mut().filter_map(note).collect()
    }
}

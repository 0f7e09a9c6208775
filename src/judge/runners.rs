//! One thread's way to run programs: each warm, where that is wanted and possible, or else cold.

use std::ptr;

use anyhow::Result;

use super::{Prepared, ProblemPrograms};
use crate::model::Note;
use crate::run::{Call, Dialogue, Outcome, Runner, WarmDialogues, WarmRunner};

pub struct Runners<'a> {
    programs: &'a ProblemPrograms<'a>,
    pub is_warm: bool,
    known: Vec<(&'a Prepared, Box<dyn Runner + 'a>)>,
    /// Each solution's dialogues with the interactor.
    dialogues: Vec<(&'a Prepared, WarmDialogues<'a>)>,
}

impl<'a> Runners<'a> {
    pub fn new(programs: &'a ProblemPrograms<'a>, is_warm: bool) -> Self {
        Self { programs, is_warm, known: Vec::new(), dialogues: Vec::new() }
    }

    /// The outcomes of a non-empty prefix of the calls.
    pub fn run(&mut self, prepared: &'a Prepared, calls: &[Call]) -> Result<Vec<Outcome>> {
        if let Some((_, runner)) = self.known.iter_mut().find(|(known, _)| ptr::eq(*known, prepared)) {
            return runner.run(calls);
        }
        let mut cold = self.programs.cold_runner(prepared);
        let hosts = if self.is_warm { prepared.hosts(&self.programs.workspace.builder)? } else { &[] };
        if hosts.is_empty() {
            return cold.run(calls);
        }
        self.known.push((prepared, Box::new(WarmRunner::new(cold, hosts))));
        self.run(prepared, calls)
    }

    pub fn run_all(&mut self, prepared: &'a Prepared, calls: &[Call]) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::with_capacity(calls.len());
        while outcomes.len() < calls.len() {
            outcomes.extend(self.run(prepared, &calls[outcomes.len()..])?);
        }
        Ok(outcomes)
    }

    /// The first few dialogues between a solution and the interactor, or none if the first must be held cold.
    pub fn converse_warm(&mut self, sides: [&'a Prepared; 2], calls: [&[Call]; 2]) -> Result<Vec<Dialogue>> {
        if let Some((_, dialogues)) = self.dialogues.iter_mut().find(|(known, _)| ptr::eq(*known, sides[0])) {
            return dialogues.hold(calls);
        }
        let workspace = self.programs.workspace;
        let side = |side: &'a Prepared| side.hosts(&workspace.builder).map(|hosts| (&side.program, hosts));
        self.dialogues.push((sides[0], WarmDialogues::new(&workspace.machine, [side(sides[0])?, side(sides[1])?])));
        self.converse_warm(sides, calls)
    }

    pub fn keep_cold(&mut self, prepared: &'a Prepared) {
        self.known.retain(|(known, _)| !ptr::eq(*known, prepared));
        self.known.push((prepared, Box::new(self.programs.cold_runner(prepared))));
    }

    /// Which programs have stopped running warm, and why.
    pub fn take_notes(&mut self) -> Vec<Note> {
        let alone = self.known.iter_mut().map(|(prepared, runner)| (*prepared, runner.take_notice()));
        let in_dialogue = self.dialogues.iter_mut().map(|(prepared, dialogues)| (*prepared, dialogues.notice.take()));
        let note = |(prepared, reason): (&Prepared, Option<String>)| {
            reason.map(|reason| Note::RanCold { program: prepared.built.file_name().into(), reason })
        };
        alone.chain(in_dialogue).filter_map(note).collect()
    }
}

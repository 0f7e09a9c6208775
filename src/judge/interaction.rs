//! Rules on a solution that talks to an interactor.

use std::time::Duration;

use anyhow::Result;

use super::conventions::INTERACTOR_OUTPUT;
use super::{
    Failure, Judge, Judgement, OwnProgram, Prepared, ProblemPrograms, Role, Runners, Test, limit_or_exit_verdict,
    passes,
};
use crate::model::Verdict;
use crate::problem::Mode;
use crate::run::{Conversation, Dialogue, Ending, NamedFile, Outcome};

/// A deadlock that is already known need not be waited out again.
const PATIENCE_WITH_A_DEADLOCK: Duration = Duration::from_millis(300);

pub(super) struct Interactor<'a> {
    programs: &'a ProblemPrograms<'a>,
    pub own: &'a OwnProgram<'a>,
    pub prepared: &'a Prepared,
    /// What it left in an earlier pass.
    feedback: Vec<NamedFile>,
}

/// Gives a failed interactive run its transcript. Recording slows a dialogue, so it is done in a
/// second run, and kept only if that fails in the same way.
pub fn transcribe(programs: &ProblemPrograms, solution: &Prepared, failure: &mut Failure) -> Result<()> {
    let Some(interactor) = Interactor::of(programs)? else { return Ok(()) };
    let Failure { test, judgement } = failure;
    let patience = (judgement.outcome.ending == Ending::Idle).then_some(PATIENCE_WITH_A_DEADLOCK);
    let recorded = match programs.problem.mode {
        Mode::MultiPass { most_passes, .. } => passes::run(programs, solution, test, most_passes, true)?,
        _ => interactor.record(solution, test, patience)?,
    };
    let again = Judge::cold(programs).check_output(recorded, test)?;
    if again.ruling.verdict != judgement.ruling.verdict {
        return Ok(());
    }
    // A program may be random, and the message must be about the dialogue that is shown.
    if again.ruling.verdict != Verdict::TLE {
        judgement.ruling = again.ruling;
        judgement.outcome = Outcome { usage: judgement.outcome.usage, ..again.outcome };
    }
    judgement.transcript = again.transcript;
    Ok(())
}

impl<'a> Interactor<'a> {
    pub fn of(programs: &'a ProblemPrograms<'a>) -> Result<Option<Self>> {
        let Some(own) = programs.with_role(Role::Interactor).next() else { return Ok(None) };
        Ok(Some(Self { programs, own, prepared: programs.prepared(own)?, feedback: Vec::new() }))
    }

    pub fn with_feedback(self, feedback: Vec<NamedFile>) -> Self {
        Self { feedback, ..self }
    }

    pub fn run(&self, solution: &Prepared, test: &Test) -> Result<Judgement> {
        self.rule(solution, test, self.converse(solution, test, |conversation| conversation.hold())?)
    }

    /// A non-empty prefix of the tests, warm where it can be.
    pub fn run_some(
        &self,
        runners: &mut Runners<'a>,
        solution: &'a Prepared,
        tests: &[Test],
    ) -> Result<Vec<Judgement>> {
        let problem = self.programs.problem;
        let mut judgements = Vec::new();
        if runners.is_warm {
            let (ours, theirs): (Vec<_>, Vec<_>) =
                tests.iter().map(|test| (test.call(problem), self.own.convention.call(problem, test, None))).unzip();
            let dialogues = runners.converse_warm([solution, self.prepared], [&ours, &theirs])?;
            for (dialogue, test) in dialogues.into_iter().zip(tests) {
                judgements.push(self.rule(solution, test, dialogue)?);
            }
        }
        if let Some(test) = tests.get(judgements.len()) {
            judgements.push(self.run(solution, test)?);
        }
        Ok(judgements)
    }

    /// As `run`, with a transcript. A deadlock is waited out for as long as usual, or for this `patience`.
    pub fn record(&self, solution: &Prepared, test: &Test, patience: Option<Duration>) -> Result<Judgement> {
        let (dialogue, transcript) = self.converse(solution, test, |conversation| {
            Conversation { patience: patience.unwrap_or(conversation.patience), ..conversation }.record()
        })?;
        Ok(Judgement { transcript: Some(Box::new(transcript)), ..self.rule(solution, test, dialogue)? })
    }

    fn converse<T>(&self, solution: &Prepared, test: &Test, hold: impl FnOnce(Conversation) -> T) -> T {
        let problem = self.programs.problem;
        let mut call = self.own.convention.call(problem, test, None);
        call.files.extend(self.feedback.clone());
        hold(Conversation {
            machine: &self.programs.workspace.machine,
            solution: (&solution.program, &test.call(problem)),
            interactor: (&self.prepared.program, &call),
            accepting_status: self.own.convention.accepting_status(),
            patience: solution.program.limits.wall_guard(),
        })
    }

    /// In the order of precedence that docs/reference/checkers.md gives.
    fn rule(&self, solution: &Prepared, test: &Test, dialogue: Dialogue) -> Result<Judgement> {
        let said = self.own.ruling(self.programs, test, &dialogue.interactor)?;
        // testlib's points end a dialogue as a rejection does, even if they are full.
        let has_accepted = dialogue.interactor.ending == Ending::Exited(self.own.convention.accepting_status());
        let is_final = dialogue.interactor_decided_first && (said.verdict != Verdict::AC || !has_accepted);
        let ruling = match limit_or_exit_verdict(&dialogue.solution, &solution.program.limits) {
            _ if is_final => said,
            Some(ending) if said.verdict != Verdict::JE || ending.verdict != Verdict::RE => ending,
            _ => said,
        };
        let output = dialogue.interactor.kept_file(INTERACTOR_OUTPUT).cloned().unwrap_or_default();
        Ok(Judgement::new(Some(ruling), Outcome { output, kept: dialogue.interactor.kept, ..dialogue.solution }))
    }
}

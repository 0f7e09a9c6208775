//! Rules on a solution that talks to an interactor.

use std::time::Duration;

use anyhow::Result;

use super::{Failure, Judge, Judgement, Prepared, ProblemPrograms, Role, Test, limit_or_exit_verdict};
use crate::model::Verdict;
use crate::problem::Convention;
use crate::run::{Blob, Conversation, Dialogue, Ending, Outcome};

/// A deadlock that is already known need not be waited out again.
const PATIENCE_WITH_A_DEADLOCK: Duration = Duration::from_millis(300);

pub(super) struct Interactor<'a> {
    programs: &'a ProblemPrograms<'a>,
    pub prepared: &'a Prepared,
    pub convention: Convention,
}

/// Gives a failed interactive run its transcript. Recording slows a dialogue, so it is done in a
/// second run, and kept only if that fails in the same way.
pub fn transcribe(programs: &ProblemPrograms, solution: &Prepared, failure: &mut Failure) -> Result<()> {
    let Some(interactor) = Interactor::of(programs)? else { return Ok(()) };
    let Failure { test, judgement } = failure;
    let was_idle = judgement.outcome.ending == Ending::Idle;
    let (dialogue, transcript) = interactor.converse(solution, test, |conversation| {
        let patience = if was_idle { PATIENCE_WITH_A_DEADLOCK } else { conversation.patience };
        Conversation { patience, ..conversation }.record()
    })?;
    let again = Judge::cold(programs).check_output(interactor.rule(solution, dialogue), test)?;
    if again.ruling.verdict != judgement.ruling.verdict {
        return Ok(());
    }
    // A program may be random, and the message must be about the dialogue that is shown.
    if again.ruling.verdict != Verdict::TLE {
        judgement.ruling = again.ruling;
        judgement.outcome = Outcome { usage: judgement.outcome.usage, ..again.outcome };
    }
    judgement.transcript = Some(Box::new(transcript));
    Ok(())
}

impl<'a> Interactor<'a> {
    pub fn of(programs: &'a ProblemPrograms<'a>) -> Result<Option<Self>> {
        let Some(own) = programs.with_role(Role::Interactor).next() else { return Ok(None) };
        Ok(Some(Self { programs, prepared: programs.prepared(own)?, convention: own.convention }))
    }

    pub fn run(&self, solution: &Prepared, test: &Test) -> Result<Judgement> {
        Ok(self.rule(solution, self.converse(solution, test, |conversation| conversation.hold())?))
    }

    fn converse<T>(&self, solution: &Prepared, test: &Test, hold: impl FnOnce(Conversation) -> T) -> T {
        let problem = self.programs.problem;
        hold(Conversation {
            machine: &self.programs.workspace.machine,
            solution: (&solution.program, &test.call(problem)),
            interactor: (&self.prepared.program, &self.convention.call(problem, test, None)),
            accepting_status: self.convention.accepting_status(),
            patience: solution.program.limits.wall_guard(),
        })
    }

    /// In the order of precedence that docs/checkers.md gives.
    fn rule(&self, solution: &Prepared, dialogue: Dialogue) -> Judgement {
        let said = Some(self.convention.ruling(self.prepared, Role::Interactor, &dialogue.interactor))
            .filter(|ruling| ruling.verdict != Verdict::AC);
        let ending = limit_or_exit_verdict(&dialogue.solution, &solution.program.limits);
        let ruling = match (said, ending) {
            (Some(said), _) if dialogue.interactor_decided_first => Some(said),
            (Some(said), Some(ending)) if said.verdict == Verdict::JE && ending.verdict == Verdict::RE => Some(said),
            (said, ending) => ending.or(said),
        };
        let (output, kept) = match self.convention {
            Convention::Testlib => (dialogue.interactor.kept, Blob::default()),
            Convention::Kattis => (Blob::default(), dialogue.interactor.kept),
        };
        Judgement::new(ruling, Outcome { output, kept, ..dialogue.solution })
    }
}

//! Rules on a solution that talks to an interactor.

use std::time::Duration;

use anyhow::Result;

use super::jury::Role;
use super::verdict::misconduct;
use super::{Judgement, Panel, Prepared, Ruling, Test, Verdict};
use crate::problem::Convention;
use crate::run::{Blob, Conversation, Dialogue, Ending, Outcome};

/// A deadlock that is already known need not be waited out again.
const PATIENCE_WITH_A_DEADLOCK: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
pub(super) struct Interactor<'a> {
    prepared: &'a Prepared,
    convention: Convention,
}

impl<'a> Panel<'a> {
    pub(super) fn interactor(&self) -> Result<Option<Interactor<'a>>> {
        for member in &self.jury.members {
            if let Role::Interactor(convention) = member.role {
                return Ok(Some(Interactor { prepared: self.jury.prepared(member)?, convention }));
            }
        }
        Ok(None)
    }

    pub(super) fn interact(
        &self,
        solution: &Prepared,
        interactor: Interactor,
        test: &Test,
    ) -> Result<(Option<Ruling>, Outcome)> {
        let dialogue = self.converse(solution, interactor, test, |conversation| conversation.hold())?;
        Ok(interactor.rule(solution, dialogue))
    }

    /// Gives a failed interactive run its transcript. Recording slows a dialogue, so it is done in
    /// a second run, and kept only if that fails in the same way.
    pub fn transcribe(&mut self, solution: &Prepared, test: &Test, judgement: &mut Judgement) -> Result<()> {
        let Some(interactor) = self.interactor()?.filter(|_| !judgement.passed()) else { return Ok(()) };
        let was_idle = judgement.outcome.ending == Ending::Idle;
        let (dialogue, transcript) = self.converse(solution, interactor, test, |conversation| {
            let patience = if was_idle { PATIENCE_WITH_A_DEADLOCK } else { conversation.patience };
            Conversation { patience, ..conversation }.record()
        })?;
        let again = self.rule(vec![interactor.rule(solution, dialogue)], std::slice::from_ref(test))?.remove(0);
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

    fn converse<T>(
        &self,
        solution: &Prepared,
        Interactor { prepared, convention }: Interactor,
        test: &Test,
        hold: impl FnOnce(Conversation) -> T,
    ) -> T {
        hold(Conversation {
            machine: &self.jury.builder.machine,
            solution: (&solution.program, &self.call(test)),
            interactor: (&prepared.program, &convention.call(self.jury.problem, test, None)),
            accepting_status: convention.accepting_status(),
            patience: solution.program.limits.wall_guard(),
        })
    }
}

impl Interactor<'_> {
    /// In the order of precedence that docs/checkers.md gives.
    fn rule(self, solution: &Prepared, dialogue: Dialogue) -> (Option<Ruling>, Outcome) {
        let said = Some(self.convention.ruling(self.prepared, "interactor", &dialogue.interactor))
            .filter(|ruling| ruling.verdict != Verdict::AC);
        let conduct = misconduct(&dialogue.solution, &solution.program.limits);
        let ruling = match (said, conduct) {
            (Some(said), _) if dialogue.interactor_decided_first => Some(said),
            (Some(said), Some(conduct)) if said.verdict == Verdict::JE && conduct.verdict == Verdict::RE => Some(said),
            (said, conduct) => conduct.or(said),
        };
        let (output, kept) = match self.convention {
            Convention::Testlib => (dialogue.interactor.kept, Blob::default()),
            Convention::Kattis => (Blob::default(), dialogue.interactor.kept),
        };
        (ruling, Outcome { output, kept, ..dialogue.solution })
    }
}

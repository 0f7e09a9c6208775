//! Rules on a solution that talks to an interactor.

use anyhow::Result;

use super::verdict::misconduct;
use super::{Panel, Prepared, Ruling, Test, Verdict};
use crate::problem::Convention;
use crate::run::{Blob, Outcome, converse};

impl Panel<'_> {
    /// The interactor's own failure comes first, then its rejection if it ended first,
    /// then the solution's conduct, and last whatever else the interactor says.
    pub(super) fn interact(
        &self,
        solution: &Prepared,
        interactor: &Prepared,
        convention: Convention,
        test: &Test,
    ) -> Result<(Option<Ruling>, Outcome)> {
        let dialogue = converse(
            &self.jury.builder.machine,
            (&solution.program, &self.call(test)),
            (&interactor.program, &convention.call(self.jury.problem, test, None)),
            convention.accepting_status(),
        )?;
        let said = Some(convention.ruling(interactor, "interactor", &dialogue.interactor))
            .filter(|ruling| ruling.verdict != Verdict::AC);
        let ruling = match said {
            Some(said) if said.verdict == Verdict::JE || dialogue.interactor_ended_first => Some(said),
            said => misconduct(&dialogue.solution, &solution.program.limits).or(said),
        };
        let (output, kept) = match convention {
            Convention::Testlib => (dialogue.interactor.kept, Blob::default()),
            Convention::Kattis => (Blob::default(), dialogue.interactor.kept),
        };
        Ok((ruling, Outcome { output, kept, ..dialogue.solution }))
    }
}

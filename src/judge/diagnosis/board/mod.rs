//! Explains a wrong answer to the built-in problem by trying the submission on more boards.

mod another_problem;
mod drawing;
mod known_bugs;
mod observations;
mod probe;
#[cfg(test)]
mod tests;
mod trials;

use std::time::Duration;

use tribunal_reference::Board;

use super::{Depth, Diagnosis};
use crate::judge::{Failure, Hint};
use crate::problem::Reference;
use crate::stress::shrink;
pub use another_problem::{ANOTHER_PROBLEM, another_problem};
use drawing::View;
use probe::{Probe, printed_number};
use trials::{Trial, Trials};

/// With time for fewer runs than this, shrinking is not begun.
const FEWEST_SHRINKING_RUNS: u32 = 8;

/// The time for shrinking, and the time for naming the bug.
fn budget(depth: Depth) -> (Duration, Duration) {
    let (shrinking, naming) = match depth {
        Depth::Brief => (0, 5),
        Depth::Short => (5, 30),
        Depth::Full => (30, 120),
    };
    (Duration::from_secs(shrinking), Duration::from_secs(naming))
}

/// Nothing, unless the submission printed a wrong number for a board of the built-in problem.
pub fn explain(diagnosis: &Diagnosis, failure: &Failure, is_shrunk: bool) -> Vec<Hint> {
    let Diagnosis { jury, submission, effort, .. } = *diagnosis;
    let is_built_in = matches!(jury.problem.reference, Some(Reference::BuiltIn(_)));
    let Some(found) = trial(failure).filter(|_| is_built_in) else { return Vec::new() };
    let (shrinking, naming) = budget(effort.depth);
    let shrinks = !is_shrunk && failure.judgement.outcome.usage.cpu * FEWEST_SHRINKING_RUNS < shrinking;
    let shrunk = shrinks.then(|| shrink(jury, submission, failure, effort.warm, shrinking, &mut Vec::new()).ok()?);
    let smaller = shrunk.flatten().as_ref().and_then(trial);

    let failure = smaller.unwrap_or(found);
    let view = View { depth: effort.depth, is_input: smaller.is_none() };
    let mut probe = Probe::new(diagnosis, failure, naming);
    let mut hints = diagnose(failure, view, &mut |boards| boards.iter().map(|&board| probe.ask(board)).collect());
    if probe.ran_out && effort.depth == Depth::Short {
        let text = "It is too slow to try on enough boards here. `tribunal explain` tries for longer.";
        hints.push(Hint::new("too-slow-to-diagnose", text));
    }
    hints
}

fn trial(failure: &Failure) -> Option<Trial> {
    let board = Board::from_bytes(&failure.test.input)?;
    Some(Trial { board, actual: printed_number(&failure.judgement)? }).filter(Trial::is_wrong)
}

/// First the bug, or else what was observed, and last the groups that count on the board.
///
/// `ask` runs the submission and gives its answer to each board, or `None` where there is none. It
/// is called with a few boards at a time.
fn diagnose(failure: Trial, view: View, ask: &mut dyn FnMut(&[Board]) -> Vec<Option<i64>>) -> Vec<Hint> {
    let mut trials = Trials::new(failure, ask);
    let mut hints = match known_bugs::identify(&mut trials, view) {
        Some(hint) => vec![hint],
        None => observations::observe(&mut trials),
    };
    if view.depth > Depth::Brief {
        let mut groups = drawing::groups_hint(failure, view);
        let drawn: Vec<_> = hints.iter().flat_map(|hint| &hint.figures).collect();
        groups.figures.retain(|figure| !drawn.iter().any(|other| drawing::are_alike(figure, other)));
        hints.push(groups);
    }
    hints
}

//! Names the bug when the submission answers exactly like a known wrong algorithm.

use std::collections::HashSet;
use std::mem::discriminant;

use tribunal_reference::solve;
use tribunal_reference::wrong::{Algorithm, Bug, algorithms};

use super::drawing::{self, View};
use super::trials::{Answered, BoardTrials, POOL, survey};
use crate::model::{Depth, Figure, Hint};

/// Matching so many different wrong numbers is no coincidence.
const DISTINCT_WRONG_ANSWERS: usize = 6;
/// An algorithm that errs with 0 or 1 is easy to match. It must fit the whole survey, and so many
/// boards on which it is wrong.
const WRONG_BOARDS: usize = 10;

type Suspect = (&'static Bug, &'static Algorithm);

/// Runs the whole survey, unless a bug is certain before its end.
pub fn identify(trials: &mut BoardTrials, view: View) -> Option<Hint> {
    let thorough = view.depth == Depth::Full;
    let mut suspects: Vec<Suspect> = algorithms().collect();
    let survey = survey(thorough);
    let mut checked = 0;
    loop {
        let unchecked = &trials.answered()[checked..];
        suspects.retain(|(_, algorithm)| unchecked.iter().all(|trial| algorithm.answer(trial.board) == trial.actual));
        checked = trials.answered().len();

        let wrong_answers: Vec<i64> =
            trials.answered().iter().filter(|trial| trial.is_wrong()).map(|trial| trial.actual).collect();
        let is_striking = wrong_answers.iter().collect::<HashSet<_>>().len() >= DISTINCT_WRONG_ANSWERS;
        let is_settled = is_striking && suspects.len() == 1 && !thorough;
        if !is_settled && trials.run_next(survey.iter().copied()) {
            continue;
        }

        let &(bug, algorithm) = suspects.first()?;
        let is_beyond_chance = is_striking || wrong_answers.len() >= WRONG_BOARDS;
        if is_beyond_chance && suspects.len() == 1 {
            return Some(hint(bug, algorithm, trials.answered(), wrong_answers.len(), view));
        }
        let telling = POOL.iter().copied().filter(|&board| {
            let rival = suspects.get(1).map_or(solve(board).into(), |(_, rival)| rival.answer(board));
            algorithm.answer(board) != rival
        });
        if !trials.run_next(telling) {
            return None;
        }
    }
}

fn hint(bug: &Bug, algorithm: &Algorithm, trials: &[Answered], wrong: usize, view: View) -> Hint {
    let evidence = format!(
        "A solution with this bug gives the same answers on all {} boards tried, \
         {wrong} of them wrong.",
        trials.len()
    );
    let sentences = [Some(bug.fault), algorithm.detail, Some(bug.fix), Some(&evidence)];
    let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let shown = if view.depth == Depth::Full { usize::MAX } else { 1 };
    mistakes(algorithm, trials, view).into_iter().take(shown).fold(Hint::new(bug.id, text), Hint::with_figure)
}

/// Each kind of mistake once: on the failing board, or else on the sparsest board that shows it.
fn mistakes(algorithm: &Algorithm, trials: &[Answered], view: View) -> Vec<Figure> {
    let mut boards: Vec<_> = trials.iter().map(|trial| trial.board).collect();
    let failing = boards[0];
    boards[1..].sort_by_key(|board| board.s_count());
    let mut drawn = HashSet::new();
    boards
        .into_iter()
        .flat_map(|board| algorithm.mistakes(board).into_iter().map(move |mistake| (board, mistake)))
        .filter(|(_, mistake)| drawn.insert(discriminant(mistake)))
        .map(|(board, mistake)| drawing::mistake(board, mistake, board == failing, view))
        .collect()
}

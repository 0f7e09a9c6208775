//! Explains a wrong answer to the built-in problem by trying the submission on more boards.

mod another_problem;
mod drawing;
mod known_bugs;
mod observations;
#[cfg(test)]
mod tests;
mod trials;

use bstr::ByteSlice;
use tribunal_reference::Board;

use super::{BOARD, Chosen, resembles_board};
use crate::language::Code;
use crate::model::{Depth, Hint};
use crate::problem::{Knowledge, WrongOutput};
use crate::run::Blob;
use drawing::View;
use trials::{Answered, BoardTrials};

pub struct BoardKnowledge(pub Chosen);

impl Knowledge for BoardKnowledge {
    fn disowns_input(&self, input: &[u8]) -> Option<&'static str> {
        (self.0 != Chosen::Named && !input.is_empty() && !resembles_board(input)).then_some(BOARD)
    }

    fn disowns_program(&self, code: &Code, wrong_output: &[u8]) -> Option<Hint> {
        another_problem::another_problem(code, wrong_output).filter(|_| self.0 == Chosen::ByDefault)
    }

    fn can_explain(&self, input: &[u8], output: &[u8]) -> bool {
        wrong_number(input, output).is_some()
    }

    fn explain(&self, wrong: WrongOutput, depth: Depth, run: &mut dyn FnMut(&[u8]) -> Option<Blob>) -> Vec<Hint> {
        let Some(failure) = wrong_number(wrong.input, wrong.output) else { return Vec::new() };
        diagnose(failure, View { depth, is_input: wrong.is_shown }, &mut |board| number(&run(&board.to_bytes())?))
    }
}

fn wrong_number(input: &[u8], output: &[u8]) -> Option<Answered> {
    Some(Answered { board: Board::from_bytes(input)?, actual: number(output)? }).filter(Answered::is_wrong)
}

fn number(output: &[u8]) -> Option<i64> {
    output.trim().to_str().ok()?.parse().ok()
}

/// First the bug, or else what was observed, and last the groups that count on the board.
///
/// `ask` runs the submission and gives its answer to a board, or `None` where there is none.
fn diagnose(failure: Answered, view: View, ask: &mut dyn FnMut(Board) -> Option<i64>) -> Vec<Hint> {
    let mut trials = BoardTrials::new(failure, ask);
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

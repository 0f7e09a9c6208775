//! The boards to try, and what the submission answered.

use std::sync::LazyLock;

use tribunal_reference::{Board, solve};

use crate::problem::princesses::boards::Boards;

/// A run can take a second, so little is asked before the answers are looked at.
const BATCH: usize = 3;
/// After so many boards without an answer, the time is up or the submission is past diagnosing.
const MAX_UNANSWERED: usize = 3;
const POOL_SIZE: u64 = 2000;

/// Numbers of `S`, ordered so that the first few already span sparse to full.
const SURVEY_DENSITIES: [u32; 9] = [12, 25, 5, 18, 7, 0, 4, 9, 6];
const THOROUGH_DENSITIES: [u32; 12] = [3, 8, 10, 11, 13, 14, 15, 16, 20, 21, 23, 24];

/// Varied boards to choose from, the same for every diagnosis.
pub static POOL: LazyLock<Vec<Board>> = LazyLock::new(|| {
    let boards = Boards::new(0);
    (0..POOL_SIZE).filter_map(|index| boards.get(index)).collect()
});

/// One board for each of a range of densities, with as many groups as the pool offers.
pub fn survey(thorough: bool) -> Vec<Board> {
    let more = THOROUGH_DENSITIES.iter().filter(|_| thorough);
    let richest =
        |&s_count| POOL.iter().copied().filter(|board| board.s_count() == s_count).max_by_key(|&board| solve(board));
    SURVEY_DENSITIES.iter().chain(more).filter_map(richest).collect()
}

/// A board and the submission's answer to it.
#[derive(Clone, Copy)]
pub struct Answered {
    pub board: Board,
    pub actual: i64,
}

impl Answered {
    pub fn expected(&self) -> i64 {
        solve(self.board).into()
    }

    pub fn is_wrong(&self) -> bool {
        self.actual != self.expected()
    }
}

/// Runs the submission and keeps its answers.
pub struct BoardTrials<'a> {
    ask: &'a mut dyn FnMut(Board) -> Option<i64>,
    answered: Vec<Answered>,
    unanswered: Vec<Board>,
}

impl<'a> BoardTrials<'a> {
    pub fn new(failure: Answered, ask: &'a mut dyn FnMut(Board) -> Option<i64>) -> Self {
        Self { ask, answered: vec![failure], unanswered: Vec::new() }
    }

    /// The wrong answer that is being explained.
    pub fn failure(&self) -> Answered {
        self.answered[0]
    }

    /// One trial per board, the failure first.
    pub fn answered(&self) -> &[Answered] {
        &self.answered
    }

    pub fn answer_to(&self, board: Board) -> Option<i64> {
        self.answered.iter().find(|trial| trial.board == board).map(|trial| trial.actual)
    }

    /// Runs one batch of those `boards` not tried before. False if there is no more to run.
    pub fn run_next(&mut self, boards: impl IntoIterator<Item = Board>) -> bool {
        if self.has_given_up() {
            return false;
        }
        let mut tried = 0;
        for board in boards {
            if self.answer_to(board).is_some() || self.unanswered.contains(&board) {
                continue;
            }
            match (self.ask)(board) {
                Some(actual) => self.answered.push(Answered { board, actual }),
                None => self.unanswered.push(board),
            }
            tried += 1;
            if tried == BATCH {
                break;
            }
        }
        tried > 0
    }

    /// A second answer to a board that was tried before.
    pub fn run_again(&mut self, board: Board) -> Option<i64> {
        if self.has_given_up() { None } else { (self.ask)(board) }
    }

    fn has_given_up(&self) -> bool {
        self.unanswered.len() >= MAX_UNANSWERED
    }
}

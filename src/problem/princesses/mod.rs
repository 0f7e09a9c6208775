//! The built-in problem: Baekjoon 1941, Seven Princesses.

mod boards;
mod mistakes;

use std::sync::LazyLock;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use tribunal_reference::{Board, solve};

use super::{Case, Content, InputSpace, Problem, Reference};
use crate::format::Format;
use crate::model::MIB;
use crate::util::files;
use boards::Boards;

pub const NAMES: [&str; 2] = ["princesses", "1941"];
const BOARD: &str = "board of the built-in problem";
const FORMAT: &str = r#"board: grid(5, 5, "YS")"#;
/// With any likely amount of spacing.
const LARGEST_BOARD: u64 = 4096;
const OUTPUT_LIMIT: u64 = 8 * MIB;
static CASES: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// How this problem came to be the one that is judged.
#[derive(Clone, Copy, PartialEq)]
pub enum Chosen {
    Named,
    ByInputs,
    /// The user named no problem and brought no part of one.
    ByDefault,
}

pub fn problem(choice: Chosen) -> Result<Problem> {
    let mut problem = Problem::new(NAMES[0]);
    problem.title = Some("Seven Princesses, Baekjoon 1941".into());
    problem.limits.output = OUTPUT_LIMIT;
    problem.cases = stored_cases();
    problem.inputs.format = Some(Format::parse(FORMAT)?);
    problem.reference = Some(Reference::Function(answer));
    problem.inputs.space = Some(|seed| Box::new(Boards::new(seed)));
    problem.rules.is_settled = true;
    problem.knowledge = Some(Box::new(mistakes::BoardKnowledge(choice)));
    Ok(problem)
}

/// Whether it is meant as a board, perhaps with a slip: most of what it holds is S and Y.
fn resembles_board(input: &[u8]) -> bool {
    let input = files::clean(input[..input.len().min(LARGEST_BOARD as usize)].to_vec());
    let visible = input.iter().filter(|byte| !byte.is_ascii_whitespace());
    let cells = visible.clone().filter(|byte| b"SYsy".contains(byte)).count();
    cells * 2 > visible.count()
}

/// Whether the first inputs that a description gives are boards.
pub fn describes_boards(format: &Format) -> bool {
    // A description that can give no input is reported when one is needed.
    (0..8).all(|index| format.generate(0, index, 0).ok().is_none_or(|input| Board::from_bytes(&input).is_some()))
}

/// Whether it is a board, and its stored answer, if it has one, is this problem's.
pub fn includes(case: &Case) -> bool {
    static BOARDS: LazyLock<Option<Format>> = LazyLock::new(|| Format::parse(FORMAT).ok());
    let small = |content: &Content| match content {
        Content::File(path) => files::read(path, LARGEST_BOARD).ok().map(files::clean),
        Content::Held(bytes) => Some(files::clean(bytes.to_vec())),
        Content::Printed(_) => None,
    };
    let has_our_answer = |stored: &Content| {
        let board = BOARDS.as_ref()?.normalize(&small(&case.input)?).ok()?;
        Some(answer(&board).ok()?.trim_ascii() == small(stored)?.trim_ascii())
    };
    match (&case.input, &case.answer) {
        (_, Some(stored)) => has_our_answer(stored) == Some(true),
        // A pipe can be read only once.
        (Content::File(path), None) if files::is_special(path) => true,
        (input, None) => small(input).is_some_and(|input| resembles_board(&input)),
    }
}

fn answer(input: &[u8]) -> Result<Vec<u8>> {
    let board = Board::from_bytes(input).with_context(|| format!("this is not a {BOARD}"))?;
    Ok(format!("{}\n", solve(board)).into_bytes())
}

fn stored_cases() -> Vec<Case> {
    let held = |file: &include_dir::File| Content::Held(file.contents().into());
    let mut cases = Vec::new();
    for input in CASES.files().filter(|file| files::has_ending(file.path(), &["in"])) {
        let name = input.path().with_extension("").display().to_string();
        let answer = CASES.get_file(format!("{name}.out")).map(held);
        cases.push(Case { name, input: held(input), answer, options: None });
    }
    cases.sort_by_cached_key(|case| (case.name != "sample", case.name.clone()));
    cases
}

impl InputSpace for Boards {
    fn size(&self) -> u64 {
        Board::COUNT
    }

    fn input(&self, index: u64) -> Option<Vec<u8>> {
        self.get(index).map(|board| board.to_bytes().into())
    }
}

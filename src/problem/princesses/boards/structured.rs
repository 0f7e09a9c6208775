//! Lines, crosses, rings and other boards with a pattern.

use rand::RngExt;
use rand::seq::SliceRandom;
use tribunal_reference::{Board, CELLS, MIN_S, SIDE, solve};

use super::Generator;
use super::density::{BINOMIAL, unrank};

/// A board that random cells would rarely make.
pub fn structured(rng: &mut Generator) -> Board {
    match rng.random_range(0..6) {
        0 => scattered(rng),
        1 => sparse_with_answer(0, rng),
        2 => sparse_with_answer(1, rng),
        _ => {
            let shape = shape(rng);
            let board = if rng.random_ratio(1, 3) { shape.inverted() } else { shape };
            let flaw = u32::from(rng.random_ratio(1, 3)) << rng.random_range(0..CELLS);
            Board::from_bits(board.bits() ^ flaw)
        }
    }
}

#[derive(Clone, Copy)]
enum BoardShape {
    Line,
    Stripes,
    Cross,
    Diagonals,
    Ring,
    Block,
    Border,
    SideBorders,
    Checkerboard,
}

/// A pattern of `S` around a random cell, turned at random.
fn shape(rng: &mut Generator) -> Board {
    use BoardShape::*;
    let shapes = [Line, Stripes, Cross, Diagonals, Ring, Block, Border, SideBorders, Checkerboard];
    let shape = shapes[rng.random_range(0..shapes.len())];
    let centre = [(); 2].map(|()| rng.random_range(0..SIDE));
    let reach = rng.random_range(1..=SIDE / 2);
    let at_edge = |line| line == 0 || line == SIDE - 1;
    let board = Board::from_fn(|row, column| {
        let (down, across) = (row.abs_diff(centre[0]), column.abs_diff(centre[1]));
        let distance = down.max(across);
        match shape {
            Line => down == 0,
            Stripes => down % 2 == 0,
            Cross => down.min(across) == 0 && distance <= reach,
            Diagonals => down == across,
            Ring => distance == reach,
            Block => distance <= reach,
            Border => at_edge(row) || at_edge(column),
            SideBorders => at_edge(column) && down <= reach,
            Checkerboard => (down + across) % 2 == 0,
        }
    });
    (0..rng.random_range(0..4)).fold(board, |board, _| board.rotated())
}

/// No two `S` share a side.
fn scattered(rng: &mut Generator) -> Board {
    let mut cells: [_; CELLS] = std::array::from_fn(|cell| (cell / SIDE, cell % SIDE));
    cells.shuffle(rng);
    let mut placed: Vec<(usize, usize)> = Vec::new();
    for &(row, column) in &cells[..rng.random_range(SIDE..=CELLS)] {
        if placed.iter().all(|other| row.abs_diff(other.0) + column.abs_diff(other.1) > 1) {
            placed.push((row, column));
        }
    }
    Board::from_fn(|row, column| placed.contains(&(row, column)))
}

/// Has enough `S` for a group, but placed so that the answer is `answer`.
fn sparse_with_answer(answer: u32, rng: &mut Generator) -> Board {
    loop {
        let s_count = rng.random_range(MIN_S..=MIN_S + 1) as usize;
        let board = unrank(rng.random_range(0..BINOMIAL[CELLS][s_count]), s_count);
        if solve(board) == answer {
            return board;
        }
    }
}

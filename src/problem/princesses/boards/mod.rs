//! The order in which boards are tried: a seeded bijection from `0..2^25` onto all boards.
//!
//! [`DensityOrder`] is such a bijection already. [`Boards`] overwrites its first few thousand
//! places with a head that also holds boundary and structured boards, and moves the boards that
//! lost their place to where the newcomers would have stood.

mod density;
mod structured;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, SeedableRng};
use tribunal_reference::{Board, CELLS};

use density::DensityOrder;
use structured::structured;

const HEAD_LENGTH: usize = 3000;
/// One board of so many in the head is structured.
const STRUCTURED_EVERY: usize = 3;

/// The extremes, and both sides of the least number of `S` that can count.
const BOUNDARY: [u32; 6] = [0, u32::MAX, 0b111, 0b1111, 0b1111 << (CELLS - 4), !(1 << (CELLS / 2))];

/// Every board once, in an order of which any prefix is well mixed.
pub struct Boards {
    head: Vec<Board>,
    tail: DensityOrder,
    /// Sorted pairs: a board that the head took from the tail, and the one that stands in for it.
    stand_ins: Vec<(Board, Board)>,
}

impl Boards {
    /// The same seed gives the same order on any machine.
    pub fn new(seed: u64) -> Self {
        let mut rng = Generator::seed_from_u64(seed);
        let tail = DensityOrder { key: rng.random() };
        let overwritten: Vec<Board> = (0..HEAD_LENGTH as u32).map(|index| tail.get(index)).collect();

        let mut head = BOUNDARY.map(Board::from_bits).to_vec();
        let mut in_head: HashSet<Board> = head.iter().copied().collect();
        let mut unplaced = overwritten.iter().copied();
        while head.len() < HEAD_LENGTH {
            let next = head
                .len()
                .is_multiple_of(STRUCTURED_EVERY)
                .then(|| structured(&mut rng))
                .filter(|&board| in_head.insert(board))
                .or_else(|| unplaced.find(|&board| in_head.insert(board)));
            head.push(next.expect("the head is shorter than the list that fills it"));
        }

        let was_early: HashSet<Board> = overwritten.iter().copied().collect();
        let newcomers = head.iter().copied().filter(|board| !was_early.contains(board));
        let mut stand_ins: Vec<_> = newcomers.zip(unplaced.filter(|board| !in_head.contains(board))).collect();
        stand_ins.sort_unstable();
        Self { head, tail, stand_ins }
    }

    /// The board at `index`, or `None` from [`Board::COUNT`] on.
    pub fn get(&self, index: u64) -> Option<Board> {
        if index >= Board::COUNT {
            return None;
        }
        if let Some(&board) = self.head.get(index as usize) {
            return Some(board);
        }
        let board = self.tail.get(index as u32);
        let taken = self.stand_ins.binary_search_by_key(&board, |&(taken, _)| taken);
        Some(taken.map_or(board, |at| self.stand_ins[at].1))
    }
}

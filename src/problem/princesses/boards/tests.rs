use tribunal_reference::wrong::algorithms;
use tribunal_reference::{MIN_S, solve};

use super::density::{BINOMIAL, mix, permute, unrank};
use super::*;

fn prefix(seed: u64, length: u64) -> Vec<Board> {
    let boards = Boards::new(seed);
    (0..length).map(|index| boards.get(index).unwrap()).collect()
}

fn assert_distinct(boards: &Boards, indices: impl Iterator<Item = u64>) {
    let mut seen = vec![false; Board::COUNT as usize];
    for index in indices {
        let bits = boards.get(index).unwrap().bits() as usize;
        assert!(!std::mem::replace(&mut seen[bits], true), "index {index} repeats a board");
    }
}

#[test]
fn a_seed_gives_the_same_boards_everywhere() {
    let boards = Boards::new(7);
    let bits = [0, 1, 6, 7, 9, 2997, 3000, 1_000_000, Board::COUNT - 1].map(|index| boards.get(index).unwrap().bits());
    assert_eq!(bits, [0, 33554431, 34312, 33292287, 1058864, 561409, 2098212, 524858, 23244557]);
    let digest = prefix(7, 5000).iter().fold(0, |digest, board| mix(digest ^ u64::from(board.bits())));
    assert_eq!(digest, 14464115948887710028);
}

#[test]
fn ends_after_the_last_board() {
    let boards = Boards::new(0);
    assert_eq!(boards.get(Board::COUNT), None);
    assert_eq!(boards.get(u64::MAX), None);
}

#[test]
fn no_board_comes_twice_early_or_late() {
    for seed in [0, u64::MAX] {
        assert_distinct(&Boards::new(seed), (0..70_000).chain((70_000..Board::COUNT).step_by(997)));
    }
}

#[test]
#[ignore = "visits all 2^25 boards"]
fn every_board_comes_exactly_once() {
    assert_distinct(&Boards::new(1941), 0..Board::COUNT);
}

#[test]
fn each_density_is_shuffled_whole() {
    for s_count in [0, 1, 2, 3, 24, 25] {
        let size = BINOMIAL[CELLS][s_count];
        let boards: HashSet<_> = (0..size).map(|round| unrank(permute(round, size, 7), s_count)).collect();
        assert_eq!(boards.len(), size as usize);
        assert!(boards.iter().all(|board| board.s_count() as usize == s_count));
    }
}

#[test]
fn a_short_prefix_and_each_of_its_shards_hold_every_density() {
    let boards = prefix(3, 8000);
    let densities =
        |boards: &[Board], step| boards.iter().step_by(step).map(|board| board.s_count()).collect::<HashSet<_>>().len();
    assert_eq!(densities(&boards[..60], 1), CELLS + 1);
    // By then the boards with 0, 1, 24 and 25 S are used up.
    for shards in [2, 11, 22] {
        assert!(densities(&boards[HEAD_LENGTH..], shards) >= CELLS - 3, "{shards} shards");
    }
}

#[test]
fn the_head_holds_structured_boards() {
    let head = prefix(5, HEAD_LENGTH as u64);
    for (name, board) in [
        ("line", Board::from_fn(|row, _| row == 2)),
        ("border", Board::from_fn(|row, column| row % 4 == 0 || column % 4 == 0)),
        ("checkerboard", Board::from_fn(|row, column| (row + column) % 2 == 0)),
    ] {
        assert!(head.contains(&board), "{name}");
    }
    for answer in [0, 1] {
        assert!(head[..200].iter().any(|&board| board.s_count() >= MIN_S && solve(board) == answer));
    }
}

#[test]
fn seeds_differ_right_after_the_boundary_boards() {
    let (one, other) = (prefix(1, 106), prefix(2, 106));
    assert_eq!(one[..BOUNDARY.len()], other[..BOUNDARY.len()]);
    let shared = one[BOUNDARY.len()..].iter().filter(|board| other.contains(board));
    assert!(shared.count() < 10);
}

#[test]
fn the_first_boards_catch_every_known_wrong_algorithm() {
    for seed in 0..20 {
        let boards = prefix(seed, 20);
        for (bug, algorithm) in algorithms() {
            let caught = boards.iter().any(|&board| algorithm.answer(board) != i64::from(solve(board)));
            assert!(caught, "seed {seed} lets {} pass", bug.id);
        }
    }
}

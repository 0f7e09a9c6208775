//! One straight line of cells in a grid, in any of eight directions. Chance seldom writes a word or a long
//! run along a diagonal, and programs that look for one tend to go wrong in a single direction.

use super::random::{mix, scale};
use super::style::ListPlace;

const DIRECTIONS: [(i64, i64); 8] = [(0, 1), (1, 0), (1, 1), (1, -1), (0, -1), (-1, 0), (-1, -1), (-1, 1)];

/// How far along the line this cell is, if it is on it. The `key` decides where the line lies.
pub(super) fn place_on_stroke(key: u64, length: i64, ListPlace { at, count, row, rows }: ListPlace) -> Option<usize> {
    let (down, right) = DIRECTIONS[key as usize % DIRECTIONS.len()];
    let start = |step: i64, cells: i64, fraction: u64| {
        let span = (step.abs() * (length - 1)).min(cells - 1);
        scale(fraction, 0, cells - 1 - span) + if step < 0 { span } else { 0 }
    };
    let (rows_on, columns_on) = (row - start(down, rows, mix(key)), at - start(right, count, mix(!key)));
    let place = if down == 0 { columns_on * right } else { rows_on * down };
    ((0..length).contains(&place) && (rows_on, columns_on) == (place * down, place * right)).then_some(place as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stroke_that_fits_is_whole_in_every_direction() {
        let mut steps = std::collections::HashSet::new();
        for key in (0..200).map(mix) {
            let cells = (0..5).flat_map(|row| (0..7).map(move |at| ListPlace { at, count: 7, row, rows: 5 }));
            let mut line = Vec::from_iter(cells.filter_map(|it| Some((place_on_stroke(key, 5, it)?, it.row, it.at))));
            line.sort_unstable();
            assert_eq!(Vec::from_iter(line.iter().map(|cell| cell.0)), [0, 1, 2, 3, 4]);
            steps.insert((line[4].1 - line[0].1, line[4].2 - line[0].2));
        }
        assert_eq!(steps, DIRECTIONS.map(|(down, right)| (4 * down, 4 * right)).into());
    }
}

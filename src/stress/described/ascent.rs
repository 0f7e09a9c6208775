//! Seeks the corner with the greatest answer among short inputs, one field at a time. Written again at the
//! greatest size, that corner overflows a sum or passes a program's "infinity".

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::finds::greatest_number;
use crate::format::{Corner, CornerChange, Format};
use crate::judge::Test;
use crate::stress::coverage::fingerprint;

/// The ascent ends once the reference has spent this long on it.
const MOST_TIME: Duration = Duration::from_millis(1500);
/// Where answers are not numbers, only so many corners are tried.
const UNGUIDED_CHANGES: usize = 2;
/// A smaller difference in time is noise.
const NOTABLE_TIME: Duration = Duration::from_millis(5);

pub(super) struct Ascent {
    changes: Vec<CornerChange>,
    /// How many changes have been made, in all and up to the latest gain.
    made: usize,
    made_at_gain: usize,
    tried: HashSet<Corner>,
    /// By the fingerprints of their inputs.
    written: HashMap<u64, Corner>,
    best: Option<Measured>,
    /// One for each answer, the best last.
    to_enlarge: Vec<Measured>,
    latest_enlarged: Option<Measured>,
    spent: Duration,
}

#[derive(Clone, Copy)]
struct Measured {
    corner: Corner,
    answer: f64,
    time: Duration,
}

impl Measured {
    /// Of two with one answer, the cheaper is likelier to be answered at the greatest size.
    fn beats(self, other: Measured) -> bool {
        self.answer.abs() > other.answer.abs()
            || self.answer == other.answer && self.time * 2 + NOTABLE_TIME < other.time
    }
}

impl Ascent {
    pub fn new(format: &Format) -> Self {
        Self {
            changes: format.corner_changes(),
            made: 0,
            made_at_gain: 0,
            tried: HashSet::new(),
            written: HashMap::new(),
            best: None,
            to_enlarge: Vec::new(),
            latest_enlarged: None,
            spent: Duration::ZERO,
        }
    }

    pub fn is_under_way(&self) -> bool {
        let most = if self.best.is_some() { self.changes.len() } else { UNGUIDED_CHANGES };
        self.made - self.made_at_gain < most && self.spent < MOST_TIME
    }

    /// One that is a change away from the best, and has not been tried.
    pub fn next_corner(&mut self) -> Option<Corner> {
        while self.is_under_way() {
            let from = self.best.map_or(Corner::default(), |best| best.corner);
            let corner = from.with(&self.changes[self.made % self.changes.len()]);
            self.made += 1;
            if self.tried.insert(corner) {
                return Some(corner);
            }
        }
        None
    }

    /// False if another corner has had the same input.
    pub fn note_input(&mut self, corner: Corner, input: &[u8]) -> bool {
        *self.written.entry(fingerprint(input)).or_insert(corner) == corner
    }

    pub fn note_answer(&mut self, test: &Test) {
        let Some(&corner) = self.written.get(&fingerprint(&test.input)) else { return };
        self.spent += if test.lacks_answer { MOST_TIME } else { test.reference_time };
        let Some(answer) = greatest_number(&test.answer) else { return };
        let measured = Measured { corner, answer, time: test.reference_time };
        if self.best.is_none_or(|best| measured.beats(best)) {
            (self.best, self.made_at_gain) = (Some(measured), self.made);
        }
        match self.to_enlarge.iter_mut().find(|other| other.answer == answer) {
            Some(other) if measured.beats(*other) => *other = measured,
            None if answer.abs() > 1.0 => self.to_enlarge.push(measured),
            _ => {}
        }
        // Of an answer and its negation, the positive one comes first.
        let rank = |measured: &Measured| (measured.answer.abs(), measured.answer);
        self.to_enlarge.sort_by(|one, other| rank(one).partial_cmp(&rank(other)).unwrap_or(Ordering::Equal));
    }

    /// Whether any corner has been, or will be, written at the greatest size.
    pub fn enlarges_any(&self) -> bool {
        self.latest_enlarged.is_some() || !self.to_enlarge.is_empty()
    }

    pub fn has_corner_to_enlarge(&self) -> bool {
        !self.is_under_way() && !self.to_enlarge.is_empty()
    }

    /// Those with the greatest answers come first.
    pub fn corner_to_enlarge(&mut self) -> Corner {
        self.latest_enlarged = self.to_enlarge.pop();
        self.latest_enlarged.map_or(Corner::default(), |measured| measured.corner)
    }

    /// For one that has turned out too large for the reference.
    pub fn enlarge_latest_again(&mut self) {
        self.to_enlarge.extend(self.latest_enlarged.take());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{InputPlan, Vocabulary};

    /// The inputs that it would enlarge, in order, after an ascent on the answers of `solve`.
    fn enlarged(description: &str, solve: impl Fn(&[i64]) -> String) -> Vec<String> {
        let format = Format::parse(description).unwrap();
        let write = |corner| format.generate_planned(&InputPlan::at_corner(1, 6, corner), &Vocabulary::default());
        let text = |corner| String::from_utf8(write(corner).unwrap()).unwrap();
        let mut ascent = Ascent::new(&format);
        while let Some(corner) = ascent.next_corner() {
            let input = text(corner);
            let answer = solve(&Vec::from_iter(input.split_whitespace().map(|token| token.parse().unwrap())));
            if ascent.note_input(corner, input.as_bytes()) {
                ascent.note_answer(&Test { answer: answer.as_bytes().into(), ..Test::of(input.into_bytes().into()) });
            }
        }
        std::iter::from_fn(|| ascent.has_corner_to_enlarge().then(|| text(ascent.corner_to_enlarge()))).collect()
    }

    #[test]
    fn each_field_goes_to_the_extreme_that_raises_the_answer() {
        let found =
            enlarged("a: 1..99, b: 0..99, c: 1..99, d: -99..99", |v| (v[0] * 9 / v[2] + 200 - v[1] - v[3]).to_string());
        assert_eq!(found[0], "99 0 1 -99\n");
    }

    #[test]
    fn rounds_that_must_differ_stay_close_to_their_extreme() {
        let found = enlarged("repeat 50 distinct { x: 0..1e9, y: 0..1e9 }", |v| v.iter().sum::<i64>().to_string());
        assert!(found[0].split_whitespace().all(|value| value.parse::<i64>().unwrap() > 999_990_000), "{}", found[0]);
    }

    #[test]
    fn a_short_corner_has_the_parity_of_the_greatest_size() {
        for (most, parity) in [(200_000, 0), (199_999, 1)] {
            let found = enlarged(&format!("n: 1..{most}\na[n]: 1..9"), |v| v[0].to_string());
            assert_eq!(found[0].lines().next().unwrap().parse::<u32>().unwrap() % 2, parity);
        }
    }

    #[test]
    fn a_corner_that_was_too_large_comes_once_more() {
        let mut ascent = Ascent::new(&Format::parse("n: 1..9").unwrap());
        assert!(!ascent.enlarges_any());
        while let Some(corner) = ascent.next_corner() {
            ascent.note_input(corner, b"9\n");
            ascent.note_answer(&Test { answer: b"81"[..].into(), ..Test::of(b"9\n"[..].into()) });
        }
        let first = ascent.corner_to_enlarge();
        assert!(ascent.enlarges_any() && !ascent.has_corner_to_enlarge());
        ascent.enlarge_latest_again();
        assert!(ascent.has_corner_to_enlarge() && ascent.corner_to_enlarge() == first);
    }

    #[test]
    fn the_least_answer_is_enlarged_too() {
        assert_eq!(enlarged("a[2]: -9..9", |v| (v[0] + v[1]).to_string())[..2], ["9 9\n", "-9 -9\n"]);
    }

    #[test]
    fn answers_that_are_no_numbers_or_all_trivial_leave_nothing_to_enlarge() {
        for answer in ["Yes", "-1", "0"] {
            assert!(enlarged("n: 1..9\na[n]: 0..9", |_| answer.into()).is_empty());
        }
    }
}

//! The distribution that one field follows for one test.

use super::pattern::Pattern;
use super::random::{Random, mix, scale};
use super::stroke::place_on_stroke;

/// The one element that breaks a pattern.
#[derive(Clone, Copy)]
pub(super) enum Outlier {
    None,
    /// This fraction of the way through all rows.
    At(u64),
    /// The last of each row.
    Last,
}

impl Outlier {
    pub fn sometimes(is_wanted: bool, random: &mut Random) -> Outlier {
        if !is_wanted {
            return Outlier::None;
        }
        let anywhere = random.fraction();
        Outlier::At(random.pick(&[0, u64::MAX, anywhere, anywhere]))
    }

    #[inline]
    fn is_at(self, ListPlace { at, count, row, rows }: ListPlace) -> bool {
        match self {
            Outlier::None => false,
            Outlier::At(fraction) => row * count + at == scale(fraction, 0, rows * count - 1),
            Outlier::Last => at == count - 1,
        }
    }
}

/// Where an element is in its list, and where that list is among the rows of one test.
#[derive(Clone, Copy)]
pub(super) struct ListPlace {
    pub at: i64,
    pub count: i64,
    pub row: i64,
    pub rows: i64,
}

impl ListPlace {
    pub const ALONE: ListPlace = ListPlace { at: 0, count: 1, row: 0, rows: 1 };
}

#[derive(Clone)]
pub(super) struct Style {
    pub pattern: Pattern,
    /// How far from the simplest value it may go.
    pub reach: u64,
    /// The test that it was chosen for.
    pub test: u64,
    /// Values that were costly to find, or the letters left of a word.
    pub kept: Vec<i64>,
    outlier: Outlier,
    /// How far from its target a value may land.
    spread: u64,
    /// The share of unusual values.
    share: u64,
    /// Decides a few places in the range, as fractions, since the range may differ from one value to the next.
    key: u64,
    pooled: usize,
    drawn: usize,
}

impl Style {
    pub fn new(pattern: Pattern, outlier: Outlier, reach: u64, test: u64, random: &mut Random) -> Style {
        Style {
            pattern,
            reach,
            test,
            kept: Vec::new(),
            outlier,
            spread: random.pick(&[0, 0, 1, 2, 4, 9]),
            share: random.fraction() >> random.pick(&[0, 0, 0, 0, 2, 6]),
            key: random.fraction(),
            pooled: 1 + random.below(6),
            drawn: 0,
        }
    }

    /// A value in `low..=high`.
    #[inline]
    pub fn draw(&mut self, random: &mut Random, (low, high): (i64, i64), place: ListPlace) -> i64 {
        let value = match self.pattern {
            Pattern::Uniform => random.between(low, high),
            _ => self.follow_pattern(random, (low, high), place),
        };
        match self.outlier.is_at(place) {
            false => value,
            true if value == low => high,
            true if value == high => low,
            true => random.pick(&[low, high, value - 1, value + 1]),
        }
    }

    /// A place among `letters`, for [`Pattern::Classes`]. Rules about classes single out the ends of a
    /// string, and go wrong at the ends of a class.
    pub fn draw_in_class(
        &mut self,
        random: &mut Random,
        letters: &[u8],
        ListPlace { at, count, .. }: ListPlace,
    ) -> i64 {
        if at == 0 || random.one_in(if at == 1 || at == count - 1 { 2 } else { 2 * count as usize }) {
            let class = letter_class(random.pick(letters));
            self.kept.clear();
            self.kept
                .extend((0..).zip(letters).filter(|&(_, &letter)| letter_class(letter) == class).map(|(at, _)| at));
        }
        match self.kept[..] {
            [] => 0,
            [first, .., last] if random.one_in(3) => random.pick(&[first, first + 1, last]),
            _ => random.pick(&self.kept),
        }
    }

    /// For [`Pattern::Stroke`], whose cells are `kept`. A word hides among any letters, and a run stands out.
    pub fn draw_stroke(&mut self, random: &mut Random, (low, high): (i64, i64), place: ListPlace) -> i64 {
        let simplest = 0.clamp(low, high);
        if self.kept.is_empty() {
            let length = random.between(1, place.count.min(place.rows).max(1));
            self.kept = vec![random.between(simplest.saturating_add(1).min(high), high); length as usize];
        }
        match place_on_stroke(self.key, self.kept.len() as i64, place) {
            Some(place) => self.kept[place].clamp(low, high),
            None if self.pattern == Pattern::Stroke(true) => random.between(low, high),
            None if random.fraction() < self.share / 4 => random.between(low, high),
            None => simplest,
        }
    }

    fn follow_pattern(&mut self, random: &mut Random, (low, high): (i64, i64), place: ListPlace) -> i64 {
        let (ListPlace { at, count, row, rows }, key) = (place, self.key);
        let simplest = 0.clamp(low, high);
        let mut near = |target: i64, spread| {
            let (low, high) = around(target, spread, (low, high));
            random.between(low, high)
        };
        let hashed = |a: i64, b: i64| mix(key ^ (a as u64) << 32 ^ b as u64);
        let pooled = |number: usize| scale(hashed(0, number as i64), low, high);
        // The middle of one of `count` even parts of the range.
        let ranked = |rank: i64| scale(u64::MAX / count as u64 * rank as u64 + u64::MAX / count as u64 / 2, low, high);
        let either = |is_second: bool| if is_second { high } else { low };
        // The letter after the first is likelier to be a wall than the last is.
        let wall = |is_wall: bool| {
            if high.abs_diff(low) < 8 { low + i64::from(is_wall && low < high) } else { either(is_wall) }
        };
        let mut next = || {
            self.drawn += 1;
            self.drawn - 1
        };
        let counted = |step: usize| {
            let first = 1.clamp(low, high);
            first + (step as u64 % high.abs_diff(first).saturating_add(1)) as i64
        };
        match self.pattern {
            Pattern::Uniform
            | Pattern::Boundary
            | Pattern::Related
            | Pattern::Words
            | Pattern::Classes
            | Pattern::Stroke(_) => random.between(low, high),
            Pattern::Small => near(simplest, self.spread + 1),
            Pattern::Low => near(low, self.spread),
            Pattern::High => near(high, self.spread),
            Pattern::LowTenth => near(low, high.abs_diff(low) / 10),
            Pattern::HighTenth => near(high, high.abs_diff(low) / 10),
            Pattern::Simplest => simplest,
            Pattern::Nearest(value) => i64::from(value).clamp(low, high),
            Pattern::Least => low,
            Pattern::Middle => low.midpoint(high),
            Pattern::Greatest => high,
            Pattern::Extremes => {
                let (low, high) = around(random.pick(&[low, high, high, simplest]), self.spread.min(1), (low, high));
                random.between(low, high)
            }
            Pattern::Magnitudes => {
                let (low, high) = around(simplest, random.magnitude(high.abs_diff(low)), (low, high));
                random.between(low, high)
            }
            Pattern::Smooth => random.smooth(high, self.pooled).clamp(low, high),
            Pattern::TwoDigits => {
                let base: i64 = if key % 3 == 0 { 2 } else { 10 };
                let digits = [random.pick(&[0, base - 1, (key >> 8) as u8 as i64 % base]), random.between(0, base - 1)];
                let (length, mut number) = (random.between(0, high.max(1).ilog(base).into()), digits[1].max(1));
                for _ in 0..length {
                    let digit = digits[usize::from(random.fraction() < self.share)];
                    number = number.saturating_mul(base).saturating_add(digit);
                }
                if number > high { number / base } else { number }.clamp(low, high)
            }
            Pattern::Constant => pooled(0),
            Pattern::Pool => pooled(random.below(self.pooled)),
            Pattern::Periodic => pooled(next() % (self.pooled + 1)),
            Pattern::Runs => {
                self.drawn += usize::from(random.fraction() < self.share);
                pooled(self.drawn)
            }
            Pattern::Stretched => {
                let letters = high.abs_diff(low).saturating_add(1);
                let place = self.drawn % if letters <= 4 { letters as usize } else { self.pooled + 1 };
                let may_repeat = hashed(1, place as i64) % 3 > 0;
                self.drawn += usize::from(!may_repeat || random.one_in(2));
                if letters <= 4 { low + place as i64 } else { pooled(place) }
            }
            Pattern::Density if random.fraction() >= self.share => simplest,
            Pattern::Density => random.between(low + i64::from(low == simplest && low < high), high),
            Pattern::Rising | Pattern::Falling => {
                let rank = if self.pattern == Pattern::Rising { at } else { count - 1 - at };
                let (low, high) = around(ranked(rank), high.abs_diff(low) / count as u64 / 2, (low, high));
                random.between(low, high)
            }
            Pattern::Blocks(blocks) => either(at * i64::from(blocks) / count % 2 == 0),
            Pattern::Doubling => 2i64.saturating_pow(at.min(63) as u32).clamp(low, high),
            Pattern::OrganPipe => ranked((2 * at).min(2 * (count - at) - 1)),
            Pattern::Zigzag => ranked(if at % 2 == 0 { at / 2 } else { count - 1 - at / 2 }),
            Pattern::Consecutive => counted(next()),
            Pattern::Counting => simplest + (next() as u64 % high.abs_diff(simplest).saturating_add(1)) as i64,
            Pattern::Successor => counted(next() + 1),
            Pattern::Countdown => high - ((next() as u64 + 1) % high.abs_diff(low).saturating_add(1)) as i64,
            Pattern::Progression => {
                let step = [1, 1, 1, -1, 2, 3 + (key >> 8) as i64 % 8][key as usize % 6];
                let offset = i128::from(step) * i128::from(at + row * (count + self.spread as i64));
                let width = i128::from(high.abs_diff(low)) + 1;
                low.wrapping_add_unsigned((i128::from(pooled(0).abs_diff(low)) + offset).rem_euclid(width) as u64)
            }
            Pattern::Palindrome => {
                let top = if self.spread == 1 { high.min(low.saturating_add(1)) } else { high };
                scale(hashed(row, at.min(count - 1 - at)), low, top)
            }
            Pattern::ThueMorse(swapped) => wall(((i64::from(at.count_ones()) + row) % 2 == 1) != swapped),
            // The fractional parts of the multiples of 1 - 1/phi.
            Pattern::Fibonacci => {
                const STEP: u64 = 0x61c8_8646_80b5_83eb;
                wall(STEP.wrapping_mul(at as u64 + 2) < STEP)
            }
            Pattern::Checkerboard => wall((at + row) % 2 == 1),
            Pattern::Border(swapped) => wall((at == 0 || row == 0 || at == count - 1 || row == rows - 1) != swapped),
            Pattern::Snake(swapped) => {
                let gap = if row % 4 == 1 { count - 1 } else { 0 };
                wall((row % 2 == 1 && at != gap) != swapped)
            }
            // Each room, at an even row and column, opens either upward or to the left.
            Pattern::Maze(swapped) => {
                let opens_up = |row: i64, at: i64| at == 0 || row > 0 && hashed(row, at) % 2 == 0;
                let is_wall = match (row % 2, at % 2) {
                    (0, 0) => false,
                    (0, _) => opens_up(row, at + 1),
                    (_, 0) => !opens_up(row + 1, at),
                    _ => true,
                };
                wall(is_wall != swapped)
            }
            Pattern::Symmetric => scale(hashed(row.min(at), row.max(at)), low, high),
            Pattern::Latin(has_blocks) => {
                let side = if has_blocks { count.isqrt() } else { 1 };
                // Turning the columns of each block keeps the rule, and hides the regularity.
                let column = at - at % side + (at + (hashed(0, at / side) % side as u64) as i64) % side;
                let place = (column + row % side * side + row / side + (key % count as u64) as i64) % count;
                low.saturating_add(place).min(high)
            }
            Pattern::Keys(keys) => {
                let drawn = next();
                if self.kept.is_empty() {
                    self.kept = keys.values((low, high), (count * rows).min(1 << 22));
                }
                self.kept[drawn % self.kept.len()].clamp(low, high)
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum LetterClass {
    Digit,
    Capital,
    Small,
    Sign,
}

pub(super) fn has_classes(letters: &[u8]) -> bool {
    letters.windows(2).any(|pair| letter_class(pair[0]) != letter_class(pair[1]))
}

fn letter_class(letter: u8) -> LetterClass {
    match letter {
        b'0'..=b'9' => LetterClass::Digit,
        b'A'..=b'Z' => LetterClass::Capital,
        b'a'..=b'z' => LetterClass::Small,
        _ => LetterClass::Sign,
    }
}

/// The part of `low..=high` within `distance` of `target`.
#[inline]
pub(super) fn around(target: i64, distance: u64, (low, high): (i64, i64)) -> (i64, i64) {
    (low.max(target.saturating_sub_unsigned(distance)), high.min(target.saturating_add_unsigned(distance)))
}

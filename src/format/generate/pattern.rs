//! The patterns that a field may follow, and how often each is chosen.

use super::keys::SlowKeys;
use super::random::Random;

/// A flag swaps the two values of a pattern.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pattern {
    Uniform,
    /// Near zero, or near the bound that is closest to it.
    Small,
    Low,
    High,
    LowTenth,
    HighTenth,
    /// Zero, or the bound that is closest to it.
    Simplest,
    /// This value, or the bound that is closest to it.
    Nearest(i8),
    Least,
    Middle,
    Greatest,
    /// The bounds, zero, and their neighbours.
    Extremes,
    /// Every number of digits is about as likely.
    Magnitudes,
    /// Products of a few small primes, which often divide each other.
    Smooth,
    /// Written with only two different digits, in base 2 or 10: `9909`, `100001`.
    TwoDigits,
    Constant,
    /// A few values, over and over.
    Pool,
    Periodic,
    Runs,
    /// A short cycle of values, in which some are repeated a few times: `aaabcc abc aabccc`.
    Stretched,
    /// The simplest value, with some share of others.
    Density,
    Rising,
    Falling,
    /// So many runs of one length, of the greatest and the least value in turn.
    Blocks(u8),
    /// 1, 2, 4 and so on, up to the greatest value.
    Doubling,
    /// Rising to the middle, then falling.
    OrganPipe,
    /// The least, the greatest, the second least, and so on.
    Zigzag,
    /// 1, 2, 3 and so on, starting again past the greatest value.
    Consecutive,
    /// The same from the least value, or from zero, so that none is missing.
    Counting,
    /// One ahead of `Consecutive`.
    Successor,
    /// Down by one from the value below the greatest.
    Countdown,
    /// Even steps from any start, along each row and from row to row.
    Progression,
    Palindrome,
    ThueMorse(bool),
    Fibonacci,
    Checkerboard,
    Border(bool),
    /// One corridor that winds through every other row.
    Snake(bool),
    Maze(bool),
    Symmetric,
    /// No value twice in a row or a column, and with the flag not in a square block either.
    Latin(bool),
    Keys(SlowKeys),
    /// Runs of digits, of capitals, of small letters or of signs.
    Classes,
    /// A straight line through a grid: with the flag a word of the vocabulary, and otherwise a run.
    Stroke(bool),
    /// These three need the rest of the input, so the generator draws them.
    Boundary,
    Related,
    Words,
}

impl Pattern {
    pub fn for_number(random: &mut Random) -> Pattern {
        use Pattern::*;
        if random.one_in(8) {
            return random.pick(&[
                Constant,
                OrganPipe,
                Zigzag,
                Consecutive,
                Successor,
                Palindrome,
                Checkerboard,
                Blocks(2),
                Blocks(3),
                Doubling,
                Middle,
            ]);
        }
        random.pick(&[
            Uniform,
            Uniform,
            Uniform,
            Uniform,
            Small,
            Small,
            Small,
            Low,
            High,
            High,
            Extremes,
            Extremes,
            Magnitudes,
            Magnitudes,
            Pool,
            Periodic,
            Runs,
            Density,
            Rising,
            Falling,
            Boundary,
            Boundary,
            Related,
            Related,
            Smooth,
            Smooth,
            TwoDigits,
            Progression,
        ])
    }

    pub fn for_symbol(random: &mut Random) -> Pattern {
        use Pattern::*;
        if random.one_in(10) {
            return random.pick(&[Constant, OrganPipe, ThueMorse(false), Fibonacci, Checkerboard, Extremes]);
        }
        random.pick(&[
            Uniform, Uniform, Density, Density, Density, Density, Density, Density, Small, Small, Pool, Periodic, Runs,
            Runs, Rising, Falling, Palindrome, Palindrome, Stretched, Stretched,
        ])
    }

    pub fn for_grid(random: &mut Random) -> Pattern {
        use Pattern::*;
        let swapped = random.one_in(2);
        random.pick(&[
            Checkerboard,
            Border(swapped),
            Snake(swapped),
            Maze(swapped),
            Symmetric,
            Latin(swapped),
            Progression,
            Stroke(false),
            Stroke(false),
        ])
    }
}

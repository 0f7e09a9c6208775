//! Random choices that are the same on every machine and with every release of `rand`: they use
//! only the raw output of a named generator, and no floating point.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

pub(super) struct Random(Xoshiro256PlusPlus);

impl Random {
    /// An independent sequence for each `(seed, index, stream)`.
    pub fn new(seed: u64, index: u64, stream: u64) -> Random {
        let start = |state| Random(Xoshiro256PlusPlus::seed_from_u64(state));
        start(start(start(seed).fraction() ^ index).fraction() ^ stream)
    }

    /// A share of the whole, in 2^-64ths.
    #[inline]
    pub fn fraction(&mut self) -> u64 {
        self.0.next_u64()
    }

    #[inline]
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        scale(self.fraction(), low, high)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.between(0, count as i64 - 1) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// At most `most`, with every number of binary digits about as likely.
    pub fn magnitude(&mut self, most: u64) -> u64 {
        let bits = self.between(0, (u64::BITS - most.leading_zeros()).into()) as u32;
        self.fraction().unbounded_shr(u64::BITS - bits).min(most)
    }

    /// A product of the first few `primes`, at most `most` unless that is below 1, of any magnitude.
    pub fn smooth(&mut self, most: i64, primes: usize) -> i64 {
        let limit = if self.one_in(3) { most } else { self.magnitude(most.max(0) as u64) as i64 };
        let mut product = 1i64;
        while let Some(next) = product.checked_mul(self.pick(&[2, 3, 5, 7, 11, 13][..primes]))
            && next <= limit
        {
            product = next;
        }
        product
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// The value that lies `fraction` of the way through `low..=high`.
#[inline]
pub(super) fn scale(fraction: u64, low: i64, high: i64) -> i64 {
    let count = u128::from(high.abs_diff(low)) + 1;
    low.wrapping_add_unsigned(((count * u128::from(fraction)) >> 64) as u64)
}

/// A fraction that looks random but depends only on `key`: SplitMix64's output function.
#[inline]
pub(super) fn mix(key: u64) -> u64 {
    let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    key ^ key >> 31
}

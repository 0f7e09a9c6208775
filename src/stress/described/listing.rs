//! Every input of a description once, in an order that needs no seed.

use super::Drawn;
use super::levels::Levels;
use crate::format::{Enumeration, Format, MAX_LEVEL};
use crate::model::InputKind;

/// Up to here the empty slots are left out beforehand, so that the size is exact.
const MOST_SIFTED: u64 = 4096;
/// So many of the least inputs take every other one of the first places.
const LEAST_FIRST: u64 = 64;

pub struct ListedInputs<'a> {
    space: Enumeration<'a>,
    filled: Option<Vec<u64>>,
    /// Steps through the rest from the greatest down, and spreads even a few steps over all sizes.
    stride: u64,
}

impl<'a> ListedInputs<'a> {
    /// `None` if the inputs need more than `most` places, unless they are very few anyway.
    pub fn new(format: &'a Format, most: u64) -> Option<Self> {
        let space = format.space(most.max(MOST_SIFTED))?;
        let slots = space.slots();
        let filled = (slots <= MOST_SIFTED).then(|| (0..slots).filter(|&slot| space.input(slot).is_some()).collect());
        let mut listing = Self { space, filled, stride: 1 };
        let rest = listing.size() - listing.least();
        listing.stride = (rest * 5 / 13..).find(|&stride| num_integer::gcd(stride, rest) == 1)?;
        Some(listing).filter(|listing| listing.size() > 0)
    }

    /// The number of places, of which some may be empty.
    pub fn size(&self) -> u64 {
        self.filled.as_ref().map_or(self.space.slots(), |filled| filled.len() as u64)
    }

    fn least(&self) -> u64 {
        LEAST_FIRST.min(self.size() / 2)
    }

    /// Its rank among all, the shortest first.
    fn rank(&self, index: u64) -> u64 {
        let (size, least) = (self.size(), self.least());
        if index < 2 * least && index.is_multiple_of(2) {
            return index / 2;
        }
        let step = if index < 2 * least { index / 2 } else { index - least };
        size - 1 - (u128::from(step) * u128::from(self.stride) % u128::from(size - least)) as u64
    }

    pub(super) fn drawn(&self, index: u64) -> Drawn {
        let rank = self.rank(index);
        let input = self.space.input(self.filled.as_ref().map_or(rank, |filled| filled[rank as usize]));
        // As with drawn inputs, the level grows with the logarithm.
        let level = (f64::from(MAX_LEVEL) * ((rank + 1) as f64).log((self.size() + 1) as f64)).ceil() as u32;
        Drawn { input, levels: Levels { size: level, value: level }, kind: InputKind::Other }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_input_comes_once_with_the_least_and_the_greatest_first() {
        for most in [1, 2, 3, 7, 128, 129, 1000, 5000] {
            let format = Format::parse(&format!("n: 1..{most}")).unwrap();
            let listing = ListedInputs::new(&format, 5000).unwrap();
            let mut ranks: Vec<_> = (0..listing.size()).map(|index| listing.rank(index)).collect();
            assert!(ranks[0] == 0 && ranks.get(1).is_none_or(|&second| second == most - 1));
            ranks.sort();
            assert_eq!(ranks, Vec::from_iter(0..most));
        }
    }
}

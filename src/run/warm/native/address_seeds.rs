//! Finds a program that seeds its random numbers from an address, as `mt19937 rng((size_t) new
//! char)` does. Every cold run gives it a new seed, and a host would give it only one.
//!
//! When the heap and the stack move, each word that a program leaves in memory stays as it was or
//! moves with them. Only here and there is one scrambled, as malloc's links are. A long row of
//! scrambled words is the state of a generator.

use alloc::vec::Vec;

use crate::pages::Pages;
use crate::sys::PAGE;

/// How far the heap and the stack are moved.
pub const SHIFT: usize = 0x2345_6000;
/// Half the state of `rand`, the smallest of the usual generators, since a page may end in it.
const SCRAMBLED_ROW: usize = 7;

type Page = [[u8; 8]; PAGE / 8];

/// What one run left in memory, in order of address.
pub struct Remains<'a>(Vec<(usize, &'a Page)>);

impl<'a> Remains<'a> {
    pub fn new(pages: &'a Pages) -> Self {
        let (addresses, content) = pages.content();
        let mut pages: Vec<_> = addresses.zip(content.as_chunks().0.as_chunks().0).collect();
        pages.sort_unstable_by_key(|&(address, _)| address);
        Self(pages)
    }

    fn page(&self, address: usize) -> Option<&Page> {
        let index = self.0.binary_search_by_key(&address, |&(address, _)| address).ok()?;
        Some(self.0[index].1)
    }

    /// `moved` ran with the shift. `again` ran without, and rules out what a clock has scrambled.
    pub fn shows_address_seed(&self, moved: &Self, again: &Self) -> bool {
        self.0.iter().any(|&(address, page)| {
            match (moved.page(address + SHIFT).or(moved.page(address)), again.page(address)) {
                (Some(moved), Some(again)) => has_scrambled_row(page, moved, again),
                _ => false,
            }
        })
    }
}

fn has_scrambled_row(first: &Page, moved: &Page, again: &Page) -> bool {
    let mut row = 0;
    for ((first, moved), again) in first.iter().zip(moved).zip(again) {
        let change = usize::from_ne_bytes(*moved).wrapping_sub(usize::from_ne_bytes(*first));
        row = if change != 0 && change != SHIFT && first == again { row + 1 } else { 0 };
        if row == SCRAMBLED_ROW {
            return true;
        }
    }
    false
}

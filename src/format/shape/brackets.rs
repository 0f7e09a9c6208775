//! Strings whose brackets nest properly. Letters are known by their places in the alphabet.

use std::ops::RangeInclusive;

use crate::format::error::quote;

#[derive(Clone, Debug)]
pub(in crate::format) struct Brackets {
    /// Each opening bracket, and its closing one.
    pairs: Vec<[i64; 2]>,
    /// The simplest letter that is no bracket.
    filler: Option<i64>,
}

impl Brackets {
    pub fn new(pairs: &str, alphabet: &[u8]) -> Result<Brackets, String> {
        let mut places = Vec::new();
        for letter in pairs.bytes() {
            let place = alphabet.iter().position(|&other| other == letter).map(|place| place as i64);
            let place = place.filter(|place| !places.contains(place));
            places.push(
                place.ok_or_else(|| format!("{} must be in the alphabet, and in one pair only", quote([letter])))?,
            );
        }
        let (pairs, []) = places.as_chunks() else {
            return Err("brackets come in pairs, as in \"()[]\"".to_owned());
        };
        Ok(Brackets { pairs: pairs.to_vec(), filler: (0..alphabet.len() as i64).find(|place| !places.contains(place)) })
    }

    fn pair(&self, letter: i64) -> Option<[i64; 2]> {
        self.pairs.iter().copied().find(|pair| pair.contains(&letter))
    }

    /// The place of a bracket that has no partner.
    pub(super) fn unmatched(&self, letters: &[i64]) -> Option<usize> {
        let mut open = Vec::new();
        for (at, &letter) in letters.iter().enumerate() {
            match self.pair(letter) {
                Some([opening, closing]) if letter == opening => open.push((at, closing)),
                Some(_) if open.pop().is_none_or(|(_, closing)| closing != letter) => return Some(at),
                _ => {}
            }
        }
        open.pop().map(|(at, _)| at)
    }

    /// Keeps each letter that leaves room to close what is open.
    pub(super) fn mend(&self, letters: &mut Vec<i64>, lengths: RangeInclusive<usize>) -> Option<()> {
        if self.filler.is_none() && letters.len() % 2 == 1 {
            letters
                .resize([letters.len() - 1, letters.len() + 1].into_iter().find(|length| lengths.contains(length))?, 0);
        }
        let mut closers = Vec::new();
        for (left, letter) in (0..letters.len()).rev().zip(letters) {
            *letter = match self.pair(*letter) {
                None if closers.len() <= left => *letter,
                Some([opening, closing]) if (*letter == opening || closers.is_empty()) && closers.len() < left => {
                    closers.push(closing);
                    opening
                }
                _ => closers.pop().or(self.filler)?,
            };
        }
        Some(())
    }
}

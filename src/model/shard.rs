//! One of N equal shares of a numbered job.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

const MOST_SHARDS: u32 = 100_000;

/// Takes every `count`th item, starting with item `index`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// How many of the items `0..end` are this shard's.
    pub fn share_of(self, end: u64) -> u64 {
        end.saturating_sub(u64::from(self.index) - 1).div_ceil(self.count.into())
    }

    /// This shard's item at `position`, both counted from 0.
    pub fn item(self, position: u64) -> u64 {
        position * u64::from(self.count) + u64::from(self.index) - 1
    }

    /// This shard's submissions, each with its cases. Submissions are dealt whole, so that each is
    /// built once. Those left over after the last full round are dealt case by case.
    pub fn deal(self, submissions: usize, cases: usize) -> impl Iterator<Item = (usize, Vec<usize>)> {
        let (own, count) = (self.index as usize - 1, self.count as usize);
        let whole = submissions - submissions % count;
        let split = (whole..submissions).map(move |position| {
            let dealt = (position - whole) * cases;
            (position, (0..cases).filter(|case| (dealt + case) % count == own).collect::<Vec<_>>())
        });
        let whole = (own..whole).step_by(count).map(move |position| (position, (0..cases).collect()));
        whole.chain(split.filter(|(_, cases)| !cases.is_empty()))
    }

    pub fn checked(self) -> anyhow::Result<Self> {
        ensure!((1..=self.count).contains(&self.index), "I counts from 1 and cannot pass N");
        ensure!(self.count <= MOST_SHARDS, "N cannot pass {MOST_SHARDS}");
        Ok(self)
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.trim().parse().ok()?, count.trim().parse().ok()?)));
        let (index, count) = numbers.context("expected I/N, such as 1/4")?;
        Self { index, count }.checked()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::Shard;

    #[test]
    fn shards_cover_every_item_once() {
        for (count, end) in [(1, 5), (3, 10), (4, 2), (7, 0)] {
            let shards = (1..=count).map(|index| Shard { index, count });
            let mut items: Vec<_> =
                shards.flat_map(|shard| (0..shard.share_of(end)).map(move |at| shard.item(at))).collect();
            items.sort();
            assert_eq!(items, Vec::from_iter(0..end));
        }
    }

    #[test]
    fn a_deal_covers_every_run_once_and_evenly() {
        for (count, submissions, cases) in [(1, 3, 2), (4, 1, 41), (3, 7, 5), (4, 8, 3), (9, 2, 3), (5, 4, 2)] {
            let runs_of = |index| {
                let dealt = Shard { index, count }.deal(submissions, cases);
                dealt.flat_map(|(position, own)| own.into_iter().map(move |case| position * cases + case)).collect()
            };
            let shares: Vec<Vec<_>> = (1..=count).map(runs_of).collect();
            let mut runs = shares.concat();
            runs.sort();
            assert_eq!(runs, Vec::from_iter(0..submissions * cases));
            assert!(shares.iter().all(|share| share.len() <= runs.len().div_ceil(count as usize)), "{shares:?}");
        }
    }
}

//! Which inputs a search is to try.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::described::ListedInputs;
use crate::model::Shard;
use crate::model::results::StressResult;
use crate::problem::Generator;

/// No search lists more inputs than this.
const MOST_LISTED: u64 = 1 << 40;
/// More than this cannot be tried within an everyday budget of time.
const MOST_LISTED_IN_TIME: u64 = 1 << 26;
/// So few are listed under any budget.
const FEW: u64 = 4096;

const USUAL_TIME: Duration = Duration::from_secs(10);
const USUAL_TIME_OF_FURTHER: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub enum Budget {
    Runs(u64),
    Time(Duration),
    Exhaustive,
}

impl Budget {
    /// The time that was given, or else the usual time for so many submissions.
    pub fn of_time(given: Option<Duration>, submissions: usize) -> Self {
        Self::Time(given.unwrap_or(USUAL_TIME + USUAL_TIME_OF_FURTHER * submissions.saturating_sub(1) as u32))
    }
}

pub struct Plan<'p> {
    pub seed: u64,
    /// The inputs `from..until` are tried, or this shard's share of them.
    pub from: u64,
    pub until: Option<u64>,
    pub shard: Shard,
    pub time: Option<Duration>,
    /// How many inputs there are, where they are sure to be listed.
    pub(super) size: Option<u64>,
    /// Of a description. Without a `size`, it is used only if the time turns out to be enough.
    pub(super) listing: Option<ListedInputs<'p>>,
}

impl<'p> Plan<'p> {
    pub fn new(generator: Generator<'p>, budget: Budget, seed: u64, from: u64, shard: Shard) -> Result<Self> {
        let (until, time) = match budget {
            Budget::Runs(runs) => (Some(runs), None),
            Budget::Time(time) => (None, Some(time)),
            Budget::Exhaustive => (None, None),
        };
        let mut plan = Self { seed, from, until, shard, time, size: None, listing: None };
        match generator {
            Generator::Programs => {}
            Generator::Space(space) => plan.size = Some(space(seed).size()),
            Generator::Format(format) => {
                let most = match time {
                    None => until.unwrap_or(MOST_LISTED),
                    Some(_) if plan.is_whole() => MOST_LISTED_IN_TIME,
                    Some(_) => FEW,
                };
                plan.listing = ListedInputs::new(format, most);
                plan.size = plan.listing.as_ref().map(ListedInputs::size).filter(|&size| time.is_none() || size <= FEW);
            }
        }
        plan.until = until.into_iter().chain(plan.size).min();
        ensure!(
            plan.until.is_some() || time.is_some(),
            "--exhaustive needs inputs that can all be listed: a description with at most 10^12, which --range may narrow it to"
        );
        ensure!(plan.until.is_none_or(|until| from < until), "--from {from} leaves no inputs to try");
        Ok(plan)
    }

    /// Of a search that has not begun.
    pub(super) fn empty_result(&self) -> StressResult {
        StressResult {
            seed: self.seed,
            from: self.from,
            next: self.from,
            until: self.until,
            shard: self.shard,
            budget_ms: self.time.map(|time| time.as_millis() as u64),
            possible_inputs: self.size,
            ..StressResult::default()
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.shard == Shard::WHOLE && self.from == 0
    }
}

//! Search for a failing input, confirm it cold, and make it small.

mod generators;
mod hangs;
mod inputs;
mod records;
mod save;
mod search;
mod shrink;
mod sizes;
mod worker;

use std::time::{Duration, Instant};

use anyhow::Result;

pub use inputs::{Inputs, REPEATS_ITSELF, repetition, repetition_note};
pub use records::Record;
pub use save::save_case;
pub use search::Summary;
pub use shrink::shrink;

use crate::judge::{Failure, Fault, Objection, Panel, Prepared, Test, Verdict};
use crate::run::interrupt;
use crate::shard::Shard;
use search::Search;

/// With no way to shrink, the search goes on for this many inputs or this long.
const FURTHER_INPUTS: u64 = 500;
const FURTHER_TIME: Duration = Duration::from_secs(3);
const SHRINK_TIME: Duration = Duration::from_secs(120);
const REPEATS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The inputs `from..until` are tried, or this shard's share of them.
    pub from: u64,
    pub until: Option<u64>,
    pub shard: Shard,
    pub time: Option<Duration>,
    pub jobs: usize,
    pub warm: bool,
}

#[derive(Clone, Debug)]
pub enum Finding {
    Failure(Failure),
    Fault(Fault),
}

pub struct Counterexample {
    /// Of the generated input that it came from, counted from 0.
    pub index: u64,
    pub finding: Finding,
    /// False if it passed when it was run again.
    pub repeats: bool,
    /// Its size before shrinking, if that changed it.
    pub shrunk_from: Option<usize>,
    /// What a generator printed, where the smaller input was made by editing it.
    pub original: Option<Test>,
}

impl Counterexample {
    pub fn new(index: u64, finding: Finding) -> Self {
        Self { index, finding, repeats: true, shrunk_from: None, original: None }
    }
}

pub struct Stress<'a> {
    pub inputs: &'a Inputs<'a>,
    pub submission: &'a Prepared,
    pub plan: Plan,
}

impl Stress<'_> {
    /// `advance` hears how many more inputs are done. An interrupt ends it with what is known.
    pub fn search(&self, advance: &(dyn Fn(u64) + Sync)) -> Result<(Summary, Option<Counterexample>)> {
        let (summary, found) = Search::new(self, advance).run()?;
        Ok((summary, found.map(|(index, finding)| Counterexample::new(index, finding))))
    }

    /// Checks that a counterexample is valid and repeats, and makes it small. An interrupt
    /// leaves it as it is.
    pub fn refine(&self, found: &mut Counterexample, notes: &mut Vec<String>) -> Result<()> {
        interrupt::tolerated(self.try_refine(found, notes))?;
        let Finding::Failure(Failure { test, judgement }) = &mut found.finding else { return Ok(()) };
        interrupt::tolerated(Panel::cold(self.inputs.jury).transcribe(self.submission, test, judgement))
    }

    fn try_refine(&self, found: &mut Counterexample, notes: &mut Vec<String>) -> Result<()> {
        let jury = self.inputs.jury;
        let mut cold = Panel::cold(jury);
        let input = match &found.finding {
            Finding::Failure(failure) => Some(&failure.test.input),
            Finding::Fault(fault) => fault.input.as_ref(),
        };
        if let Some(input) = input
            && let Some(objection) = cold.objection(input)?
        {
            let detail = match objection {
                Objection::Invalid(cause) => format!("the generator made an invalid input: {cause}"),
                Objection::ValidatorFailed(cause) => cause,
            };
            found.finding = Finding::Fault(Fault::new(detail, Some(input.clone())));
        }
        let Finding::Failure(failure) = &found.finding else { return Ok(()) };
        // A smaller input would only hide a lack of time or memory.
        if !matches!(failure.verdict(), Verdict::WA | Verdict::PE | Verdict::RE) {
            return Ok(());
        }
        for _ in 0..REPEATS {
            found.repeats = !cold.judge_one(self.submission, &failure.test)?.passed();
            if !found.repeats {
                return Ok(());
            }
        }
        let can_edit = jury.problem.format.is_some() || !jury.problem.validators.is_empty();
        let smaller = if can_edit {
            shrink(jury, self.submission, failure, self.plan.warm, SHRINK_TIME, notes)?
        } else {
            self.search_further(found.index, failure)?
        };
        if let Some(smaller) = smaller {
            found.shrunk_from = Some(failure.test.input.len());
            found.original = (can_edit && self.inputs.are_printed()).then(|| failure.test.clone());
            found.finding = Finding::Failure(smaller);
        }
        Ok(())
    }

    /// The shortest of the next inputs that fails in the same way.
    fn search_further(&self, index: u64, failure: &Failure) -> Result<Option<Failure>> {
        let jury = self.inputs.jury;
        let (mut cold, mut panel) = (Panel::cold(jury), Panel::searching(jury, self.plan.warm));
        let (began, mut best) = (Instant::now(), None::<Failure>);
        for index in (index + 1..=index + FURTHER_INPUTS).take_while(|_| began.elapsed() < FURTHER_TIME) {
            let shortest = best.as_ref().unwrap_or(failure).test.input.len();
            let Some(Ok(input)) = self.inputs.printed(&mut panel, &[index])?.pop() else { break };
            if input.len() < shortest && shrink::attempt(&mut panel, self.submission, &input)?.is_some() {
                best = shrink::attempt(&mut cold, self.submission, &input)?
                    .filter(|found| shrink::are_alike(found, failure))
                    .or(best);
            }
        }
        Ok(best)
    }
}

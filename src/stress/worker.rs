//! One thread of a search. It runs warm for speed, and cold for everything that counts.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Finding;
use super::records::Records;
use super::search::Search;
use crate::judge::{Failure, Panel, Test, Verdict};

const BATCH_TIME: Duration = Duration::from_millis(10);
const LARGEST_BATCH: u64 = 512;
/// One part in this many of a worker's time goes to cold runs.
const AUDIT_SHARE: u32 = 40;
const CONFIRMATIONS: usize = 3;

pub(super) struct Worker<'s, 'a> {
    search: &'s Search<'a>,
    cold: Panel<'a>,
    warm: Panel<'a>,
    claimed: Range<u64>,
    batch: u64,
    began: Instant,
    audit_time: Duration,
    /// To be rerun cold at the end.
    warm_records: Records,
}

impl<'s, 'a> Worker<'s, 'a> {
    pub fn new(search: &'s Search<'a>) -> Self {
        let jury = search.stress.inputs.jury;
        Self {
            search,
            cold: Panel::cold(jury),
            warm: Panel::searching(jury, search.stress.plan.warm),
            claimed: 0..0,
            batch: 1,
            began: Instant::now(),
            audit_time: Duration::ZERO,
            warm_records: Records::default(),
        }
    }

    /// The first position that this worker took and did not finish.
    pub fn unfinished(&self) -> Option<u64> {
        self.claimed.clone().next()
    }

    pub fn run(&mut self) -> Result<()> {
        let search = self.search;
        search.stress.inputs.keep_generators_random(&mut self.warm)?;
        loop {
            if self.claimed.is_empty() {
                self.claimed = search.claim(self.batch);
            }
            let wanted = search.still_wanted(&self.claimed);
            if wanted.is_empty() {
                break;
            }
            let began = Instant::now();
            // An audit takes the place of a warm run, so a slow solution pays nothing for it.
            if !search.warm.load(Relaxed) || self.audit_time * AUDIT_SHARE <= began - self.began {
                self.try_cold(wanted.start)?;
                self.audit_time += began.elapsed();
            } else {
                self.try_warm(wanted.start..wanted.end.min(wanted.start + self.batch))?;
                let pace = began.elapsed().div_f64((self.claimed.start - wanted.start).max(1) as f64);
                self.batch = (BATCH_TIME.div_duration_f64(pace) as u64).clamp(1, LARGEST_BATCH.min(self.batch * 2));
            }
        }
        search.note(self.warm.take_notices());
        self.rerun_records()
    }

    fn index(&self, position: u64) -> u64 {
        self.search.stress.plan.shard.item(position)
    }

    fn try_cold(&mut self, position: u64) -> Result<()> {
        let index = self.index(position);
        match self.search.stress.inputs.tests(&mut self.cold, &[index])?.remove(0) {
            Ok(test) if self.passes_cold(position, &test)? => self.search.count_passes(position, &[test]),
            Ok(_) => {}
            Err(fault) => self.search.report(position, Finding::Fault(fault)),
        }
        self.claimed.start += 1;
        Ok(())
    }

    /// Reports the failure if it does not.
    fn passes_cold(&mut self, position: u64, test: &Test) -> Result<bool> {
        let judgement = self.cold.judge_one(self.search.stress.submission, test)?;
        let passed = judgement.passed();
        if passed {
            self.search.results().records.consider(self.index(position), test, judgement.outcome.usage);
        } else {
            self.search.report(position, Finding::Failure(Failure { test: test.clone(), judgement }));
        }
        Ok(passed)
    }

    fn try_warm(&mut self, positions: Range<u64>) -> Result<()> {
        let stress = self.search.stress;
        let indices: Vec<_> = positions.clone().map(|position| self.index(position)).collect();
        let mut made = stress.inputs.tests(&mut self.warm, &indices)?;
        if let Err(fault) = &mut made[0] {
            let input = fault.input.take();
            return self.confirm(input.map(Test::of), Verdict::JE);
        }
        let mut tests: Vec<_> = made.into_iter().map_while(Result::ok).collect();
        let mut judgements = self.warm.judge(stress.submission, &tests)?;
        let passes = judgements.iter().take_while(|judgement| judgement.passed()).count();
        for ((judgement, test), &index) in judgements[..passes].iter().zip(&tests).zip(&indices) {
            match judgement.outcome.warm {
                true => self.warm_records.consider(index, test, judgement.outcome.usage),
                false => self.search.results().records.consider(index, test, judgement.outcome.usage),
            }
        }
        self.search.count_passes(positions.start, &tests[..passes]);
        self.claimed.start += passes as u64;
        if passes == judgements.len() {
            return Ok(());
        }
        let (test, judgement) = (tests.swap_remove(passes), judgements.swap_remove(passes));
        let verdict = judgement.ruling.verdict;
        if judgement.outcome.warm || matches!(verdict, Verdict::WA | Verdict::PE | Verdict::JE) && self.has_warm_jury()
        {
            return self.confirm(Some(test), verdict);
        }
        self.search.report(self.claimed.start, Finding::Failure(Failure { test, judgement }));
        self.claimed.start += 1;
        Ok(())
    }

    fn has_warm_jury(&self) -> bool {
        self.warm.runs_jury_programs(self.search.stress.submission)
    }

    /// Settles the next position cold, after a warm run gave `verdict` on its input.
    fn confirm(&mut self, suspect: Option<Test>, verdict: Verdict) -> Result<()> {
        let position = self.claimed.start;
        match suspect.map(|test| self.cold.answer_one(test)).transpose()? {
            // The generator failed, so there is only its seed to go by.
            None => return self.try_cold(position),
            Some(Err(fault)) => self.search.report(position, Finding::Fault(fault)),
            Some(Ok(test)) => {
                let mut passes = 0;
                while passes < CONFIRMATIONS && self.passes_cold(position, &test)? {
                    passes += 1;
                }
                if passes == CONFIRMATIONS {
                    self.search.count_passes(position, &[test]);
                    self.search.warm.store(false, Relaxed);
                    self.search.note([format!(
                        "input #{} got {verdict} warm, but that did not repeat in {CONFIRMATIONS} cold runs, so the rest ran cold; \
                         the program may depend on chance, the clock or uninitialised memory",
                        self.index(position) + 1,
                    )]);
                }
            }
        }
        self.claimed.start += 1;
        Ok(())
    }

    /// A limit that a warm start hid would show on these inputs first.
    fn rerun_records(&mut self) -> Result<()> {
        let shard = self.search.stress.plan.shard;
        for record in std::mem::take(&mut self.warm_records).into_holders() {
            if !self.search.has_found() && !self.passes_cold(shard.share_of(record.index), &record.test)? {
                self.search
                    .note([format!("input #{} passed warm but failed cold; the cold run counts", record.index + 1)]);
            }
        }
        Ok(())
    }
}

//! Tries submissions on one stream of generated inputs, each up to its earliest failure.
//! `stress`, `generate --kill` and `check` all search with this.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::coverage::{Counts, SeenInputs};
use super::described::{ListedInputs, Order};
use super::tally::{SearchTally, Searched};
use super::{Counterexample, Finding, GeneratedInputs, Plan};
use crate::engine::{Engine, Event, Job, JobSize, JudgedTest, Submission};
use crate::judge::{Failure, Judge, JudgeError, Loaded, Prepared};
use crate::model::results::StressResult;
use crate::model::{Listener, Note, Progress, Stage};
use crate::problem::Generator;
use crate::run::interrupt;
use crate::util::parallel::lock;

/// How long a timed search runs before it knows whether there is time for every input.
const PACE_TIME: Duration = Duration::from_secs(1);

pub struct Search<'a> {
    pub inputs: &'a GeneratedInputs<'a>,
    pub plan: &'a Plan<'a>,
    pub jobs: usize,
    pub warm: bool,
    pub listener: Listener<'a>,
}

struct SearchedSubmission<'a> {
    program: &'a Prepared,
    tally: Mutex<SearchTally>,
}

/// Its positions count the inputs of its shard.
struct SearchJob<'a> {
    search: &'a Search<'a>,
    order: Order<'a>,
    /// Those that have not failed yet.
    submissions: Vec<&'a SearchedSubmission<'a>>,
    seen: &'a SeenInputs,
}

impl Search<'_> {
    /// One result for each submission. An interrupt ends the search with what is known.
    pub fn run(&self, submissions: &[&Prepared]) -> Result<Vec<Searched>> {
        let (plan, began, seen) = (self.plan, Instant::now(), SeenInputs::default());
        let first = plan.shard.share_of(plan.from);
        let count = plan.shard.share_of(plan.until.unwrap_or(0)).saturating_sub(first);
        (self.listener)(Progress::Began(plan.time.map_or(Stage::Inputs(count), Stage::InputsFor)));
        let submissions: Vec<_> = submissions
            .iter()
            .map(|&program| SearchedSubmission { program, tally: SearchTally::starting_at(first).into() })
            .collect();
        let job = |order| {
            let submissions = submissions.iter().filter(|one| lock(&one.tally).found.is_none()).collect();
            SearchJob { search: self, order, submissions, seen: &seen }
        };

        let is_timed = plan.time.is_some() && plan.is_whole() && matches!(self.inputs.generator, Generator::Format(_));
        let mut order = if is_timed { Order::Timed { threads: self.jobs } } else { Order::Seeded };
        let mut until = plan.until;
        if let Some(listing) = &plan.listing
            && (plan.size.is_some() || job(order).has_time_for(listing)?)
        {
            (order, until) = (Order::Listed(listing), plan.until.or(Some(listing.size())));
            for one in job(order).submissions {
                *lock(&one.tally) = SearchTally::of_listing(listing.size(), first);
            }
        }
        job(order).run(until, plan.time.map(|time| time.saturating_sub(began.elapsed())))?;

        let elapsed_ms = began.elapsed().as_millis() as u64;
        let conclude = |one: &SearchedSubmission| {
            let mut searched = std::mem::take(&mut *lock(&one.tally)).conclude(self.inputs, plan, &seen);
            searched.result.elapsed_ms = elapsed_ms;
            self.add_remarks(&mut searched);
            interrupt::tolerated(self.vet_empty_answers(&mut searched))?;
            Ok(searched)
        };
        submissions.iter().map(conclude).collect()
    }

    /// Neither a pass nor a failure rests on a reference that never prints.
    fn vet_empty_answers(&self, Searched { result, found, .. }: &mut Searched) -> Result<()> {
        let is_in_doubt =
            |found: &Counterexample| found.finding.failure().is_some_and(|failure| failure.test.has_empty_answer());
        if found.as_ref().is_none_or(is_in_doubt)
            && let Some(error) = self.inputs.objection_to_empty_answers()?
        {
            result.compared = 0;
            *found = Some(Counterexample::new(self.plan.from, Finding::JudgeError(error)));
        }
        Ok(())
    }

    /// What the inputs were like, and JE if they could show nothing.
    fn add_remarks(&self, Searched { result, found, .. }: &mut Searched) {
        result.notes.extend(self.inputs.notes());
        if let Some(crashes) = self.inputs.crashes_put_off() {
            if found.as_ref().is_some_and(|found| found.finding.failure().is_some()) {
                result.notes.push(Note::ReferenceCrashesSkipped { count: crashes.count, first: crashes.first.detail });
            } else {
                *found = Some(Counterexample::new(crashes.index, Finding::JudgeError(crashes.first)));
            }
        }
        // Of a run in parts, `merge` says it.
        if !self.plan.is_whole() || interrupt::raised() {
            return;
        }
        if !result.distinct_is_floor {
            result.notes.extend(self.inputs.note_of_repeats(result.distinct, result.runs));
        }
        if found.is_none()
            && let Some(lack) = self.lack_of_evidence(result)
        {
            *found = Some(Counterexample::new(0, Finding::JudgeError(JudgeError::new(lack.into(), None))));
        }
    }

    fn lack_of_evidence(&self, result: &StressResult) -> Option<&'static str> {
        let problem = self.inputs.programs.problem;
        match (result.runs, result.compared) {
            (0, _) if problem.inputs.validators.is_empty() => {
                Some("the reference failed on every input, so nothing was tried")
            }
            (0, _) => Some("the validator rejected every input, so nothing was tried"),
            (_, 0) if problem.reference.is_some() && !problem.lacks_checker() => {
                Some("the reference answered no input in time")
            }
            _ => None,
        }
    }
}

impl SearchJob<'_> {
    /// Carries on from where the tallies have come, up to the input `until` or for this `time`.
    fn run(&self, until: Option<u64>, time: Option<Duration>) -> Result<()> {
        let Search { inputs, plan, jobs, warm, .. } = *self.search;
        let tallies = || self.submissions.iter().map(|one| lock(&one.tally));
        let Some(start) = tallies().map(|tally| tally.coverage.next).max().filter(|_| !interrupt::raised()) else {
            return Ok(());
        };
        tallies().for_each(|mut tally| tally.coverage.pass_over_to(start));
        let positions = start..plan.shard.share_of(until.unwrap_or(u64::MAX / 2));
        let size = JobSize { time, ..JobSize::new(self.submissions.len(), positions) };
        interrupt::tolerated(Engine { programs: inputs.programs, jobs, warm }.run(self, size))?;
        if matches!(self.order, Order::Timed { .. }) {
            inputs.forget_pending();
            tallies().filter(|tally| tally.found.is_none()).for_each(|mut tally| tally.coverage.close_gaps());
        }
        Ok(())
    }

    /// Searches for a moment, to learn the pace.
    fn has_time_for(&self, listing: &ListedInputs) -> Result<bool> {
        let (time, began) = (self.search.plan.time.unwrap_or_default(), Instant::now());
        self.run(None, Some(PACE_TIME.min(time / 10)))?;
        let tallies = self.submissions.iter().map(|one| lock(&one.tally)).filter(|tally| tally.found.is_none());
        let done = tallies.map(|tally| tally.coverage.counts.runs + tally.coverage.counts.skipped).min().unwrap_or(0);
        let needed = began.elapsed().as_secs_f64() * listing.size() as f64 / done.max(1) as f64;
        Ok(needed < time.as_secs_f64() * 0.7 && !interrupt::raised())
    }

    fn find(&self, submission: usize, position: u64, finding: Finding) {
        let found = &mut lock(&self.submissions[submission].tally).found;
        if found.is_none() {
            (self.search.listener)(Progress::CaseFailed);
        }
        self.search.inputs.forget_pending();
        // A timed order promises none, and a short input says more than a large one that was begun before it.
        let length = |finding: &Finding| finding.failure().map_or(usize::MAX, |failure| failure.test.input.len());
        let rank = |position, finding| (matches!(self.order, Order::Timed { .. }).then(|| length(finding)), position);
        if found.as_ref().is_none_or(|(earlier, held)| rank(position, &finding) < rank(*earlier, held)) {
            *found = Some((position, finding));
        }
    }
}

impl Job for SearchJob<'_> {
    fn load(&self, judge: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>> {
        let Search { inputs, plan, listener, .. } = self.search;
        let indices: Vec<_> = positions.clone().map(|position| plan.shard.item(position)).collect();
        let tests = inputs.tests_to_search(judge, &indices, self.order)?;
        if inputs.may_repeat() && !matches!(self.order, Order::Listed(_)) {
            self.seen.add(positions.start, &tests);
        }
        listener(Progress::Advanced(tests.len() as u64));
        Ok(tests)
    }

    fn submission(&self, number: usize) -> Submission<'_> {
        Submission::Ready(self.submissions[number].program)
    }

    fn answer_late(&self, trial: &JudgedTest) -> Result<Option<Loaded>> {
        self.search.inputs.answer_late(trial)
    }

    fn number_of(&self, position: u64) -> u64 {
        self.search.plan.shard.item(position) + 1
    }

    fn observe(&self, event: Event) -> Result<()> {
        let (inputs, tally) = (self.search.inputs, |submission: usize| lock(&self.submissions[submission].tally));
        match event {
            Event::Judged { submission, trials: [trial], .. } | Event::Rechecked { submission, trial }
                if !trial.judgement.passed() =>
            {
                let failure = Failure { test: trial.test.clone(), judgement: trial.judgement.clone() };
                self.find(submission, trial.position, Finding::Failure(failure));
            }
            Event::Judged { submission, positions, trials, .. } => {
                let counts = Counts::of(inputs.programs.problem, &positions, trials);
                inputs.observe(trials);
                tally(submission).add(inputs.programs.problem, positions, counts, trials);
            }
            Event::Rechecked { submission, trial } => tally(submission).records.consider(trial),
            Event::PassedOver { submission, positions } => tally(submission).coverage.pass_over(positions),
            Event::NotJudged { submission, position, error } => {
                self.find(submission, position, Finding::JudgeError(error.clone()))
            }
            Event::Note { submission: Some(submission), note } => tally(submission).note(note),
            Event::Note { submission: None, note } => {
                (0..self.submissions.len()).for_each(|any| tally(any).note(note.clone()))
            }
            _ => {}
        }
        Ok(())
    }
}

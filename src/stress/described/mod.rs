//! The tests of a description: drawn, filtered by the validators, and answered as far as the reference reaches.

mod ascent;
mod clues;
mod finds;
mod levels;
mod listing;
mod reach;
mod seeded;
mod shares;
mod spanning;
mod thresholds;
mod timed;
mod varied;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

pub use listing::ListedInputs;
pub use reach::Crashes;

use crate::engine::JudgedTest;
use crate::format::{Clues, Format, InputPlan, MAX_LEVEL, Vocabulary};
use crate::judge::{self, Judge, JudgeError, Loaded, Objection, Prepared, ProblemPrograms, Test};
use crate::language::Source;
use crate::model::{InputKind, Note};
use crate::run::interrupt;
use crate::util::parallel::lock;
use ascent::Ascent;
use levels::{Ceiling, Levels};
use reach::Reach;
use shares::TimeShares;
use thresholds::Thresholds;

/// A batch ends once it holds this much, so that large inputs come one at a time.
const BATCH_BYTES: usize = 256 << 10;
/// How often an input is drawn again where it must be valid and have an answer.
const REDRAWS: u64 = 400;

/// Which input an index stands for.
#[derive(Clone, Copy)]
pub enum Order<'l> {
    /// The same on any machine.
    Seeded,
    /// As `Seeded`, but an input that is rejected or has no answer gives way to another.
    Answered,
    /// For a test set, which takes only the first few.
    Spanning,
    /// Whatever has had the least of its share of the time.
    Timed {
        threads: usize,
    },
    Listed(&'l ListedInputs<'l>),
}

pub struct DescribedInputs<'a> {
    programs: &'a ProblemPrograms<'a>,
    format: &'a Format,
    seed: u64,
    vocabulary: Vocabulary,
    clues: Clues,
    reach: Reach<'a>,
    shares: TimeShares,
    ascent: Mutex<Ascent>,
    thresholds: Mutex<Thresholds>,
    filtered: AtomicU64,
    rejected: AtomicU64,
    first_objection: OnceLock<String>,
}

struct Drawn {
    /// `None` for an empty place in a listing.
    input: Option<Vec<u8>>,
    levels: Levels,
    kind: InputKind,
}

impl<'a> DescribedInputs<'a> {
    pub fn new(
        programs: &'a ProblemPrograms<'a>,
        format: &'a Format,
        seed: u64,
        submissions: &[(&Source, &Prepared)],
    ) -> Self {
        format.give_up_when(interrupt::raised);
        let (vocabulary, clues) = clues::read(programs, submissions);
        let shares = TimeShares::new(programs, format);
        Self {
            programs,
            format,
            seed,
            vocabulary,
            clues,
            reach: Reach::new(programs, format, submissions.len()),
            shares,
            ascent: Ascent::new(format).into(),
            thresholds: Mutex::default(),
            filtered: 0.into(),
            rejected: 0.into(),
            first_objection: OnceLock::new(),
        }
    }

    /// Tests for a non-empty prefix of `indices`.
    pub fn tests(&self, judge: &mut Judge, indices: &[u64], order: Order) -> Result<Vec<Loaded>> {
        match order {
            Order::Seeded => {
                self.batch(judge, indices.iter().map(|&index| self.seeded(self.seed, index, Ceiling::NONE)))
            }
            Order::Listed(listing) => self.batch(judge, indices.iter().map(|&index| Ok(listing.drawn(index)))),
            Order::Answered => Ok(vec![self.answered(judge, indices[0])?]),
            Order::Spanning => self.batch(judge, indices.iter().map(|&index| self.spanning(index))),
            Order::Timed { threads } => {
                let (kind, turns) = self.shares.take_turns(indices.len() as u64, threads, |kind| self.offers(kind));
                let asked = Instant::now();
                self.reach.prepare_for(kind, turns.end)?;
                let (began, ceiling) = (Instant::now(), self.reach.ceiling());
                let mut tests = self.batch_deferring(judge, turns.map(|turn| self.untried(kind, turn)), true)?;
                tests.iter_mut().zip(indices).for_each(|(test, &index)| self.reach.crashes.put_off(test, index));
                self.note_answers(kind, tests.iter().flatten().filter(|test| !test.awaits_answer));
                // Finding where the reference gives out is no cost of the kind that happened to meet it.
                let time = if self.reach.ceiling() == ceiling { began.elapsed() } else { Duration::ZERO };
                self.shares.charge_loading(kind, &tests, time, asked.elapsed() - time);
                Ok(tests)
            }
        }
    }

    /// Tells a timed order what its inputs have cost.
    pub fn observe(&self, trials: &[JudgedTest]) {
        self.shares.charge_runs(trials);
    }

    /// The test of this run, if its answer has waited for it.
    pub fn answer_late(&self, trial: &JudgedTest) -> Result<Option<Loaded>> {
        let began = Instant::now();
        let Some(mut loaded) = self.reach.answer_deferred(trial)? else { return Ok(None) };
        self.reach.crashes.put_off(&mut loaded, trial.position);
        self.note_answers(trial.test.kind, loaded.iter());
        let is_unanswered = loaded.as_ref().is_ok_and(|test| test.lacks_answer);
        if trial.test.kind == InputKind::LargeCorner && is_unanswered && !self.reach.may_keep_pace() {
            lock(&self.ascent).enlarge_latest_again();
        }
        self.shares.charge_late_answer(trial.test.kind, &loaded, began.elapsed());
        Ok(Some(loaded))
    }

    pub fn forget_pending(&self) {
        self.shares.forget_pending();
    }

    pub fn crashes_put_off(&self) -> Option<Crashes> {
        self.reach.crashes.all()
    }

    pub fn notes(&self) -> Vec<Note> {
        let (drawn, rejected) = (self.filtered.load(Relaxed), self.rejected.load(Relaxed));
        let is_wasteful = rejected == drawn || drawn >= 20 && rejected * 10 >= drawn * 9;
        let first = self.first_objection.get().filter(|_| is_wasteful).cloned();
        let waste = first.map(|first| Note::MostInputsRejected { rejected, drawn, first });
        self.reach.notes().into_iter().chain(waste).collect()
    }

    fn planned(&self, plan: InputPlan, vocabulary: &Vocabulary, kind: InputKind) -> Result<Drawn> {
        let input = self.format.generate_planned(&plan, vocabulary).context("the input description")?;
        Ok(Drawn { input: Some(input), levels: Levels::of(&plan), kind })
    }

    fn hostile(&self, seed: u64, turn: u64, clues: Clues) -> Result<Drawn> {
        let input = self.format.hostile(seed, turn, clues).context("the input description")?;
        Ok(Drawn { input: Some(input), levels: Levels::ALL, kind: InputKind::Worst })
    }

    fn answered(&self, judge: &mut Judge, index: u64) -> Result<Loaded> {
        for redraw in 0..REDRAWS {
            // A filter may pass small inputs only.
            let size = if redraw < 4 { MAX_LEVEL } else { MAX_LEVEL.saturating_sub(redraw as u32).max(2) };
            let mut ceiling = self.reach.ceiling();
            ceiling.levels.size = ceiling.levels.size.min(size);
            let drawn = self.seeded(self.seed.wrapping_add(redraw << 32), index + redraw / 32, ceiling);
            match self.batch(judge, [drawn].into_iter())?.remove(0) {
                Ok(test) if test.lacks_answer && self.programs.problem.reference.is_some() => {}
                Err(error) if error.is_skip() => {}
                loaded => return Ok(loaded),
            }
        }
        let detail = format!("none of {REDRAWS} inputs in a row was valid and had an answer");
        Ok(Err(JudgeError::new(detail, None)))
    }

    fn batch(&self, judge: &mut Judge, draws: impl Iterator<Item = Result<Drawn>>) -> Result<Vec<Loaded>> {
        self.batch_deferring(judge, draws, false)
    }

    /// If it `may_defer`, some answers are left to [`Self::answer_late`].
    fn batch_deferring(
        &self,
        judge: &mut Judge,
        draws: impl Iterator<Item = Result<Drawn>>,
        may_defer: bool,
    ) -> Result<Vec<Loaded>> {
        let (mut tests, mut levels, mut bytes) = (Vec::new(), Vec::new(), 0);
        for drawn in draws {
            let drawn = drawn?;
            bytes += drawn.input.as_ref().map_or(0, Vec::len);
            tests.push(
                drawn
                    .input
                    .map(|input| Test { kind: drawn.kind, ..Test::of(input.into()) })
                    .ok_or_else(JudgeError::skipped),
            );
            levels.push(drawn.levels);
            if bytes >= BATCH_BYTES {
                break;
            }
        }
        self.filter(judge, &mut tests)?;

        let mut open = Vec::new();
        for (at, test) in tests.iter_mut().enumerate() {
            let Ok(test) = test else { continue };
            test.awaits_answer = may_defer && self.reach.defers_answer(&test.input, levels[at]);
            test.lacks_answer = test.awaits_answer || !self.reach.includes(&test.input, levels[at]);
            open.extend((!test.lacks_answer).then_some(at));
        }
        let asked: Vec<_> = open.iter().filter_map(|&at| tests[at].clone().ok()).collect();
        let was_hurried = self.programs.hurries_reference();
        let answers = match open[..] {
            [] => Vec::new(),
            [only] if let Some(time) = self.reach.time_for_first_answer(levels[only]) => {
                vec![Judge::answer_within(self.programs, asked[0].clone(), time)?]
            }
            [only] if self.reach.may_time_out(levels[only]) => Judge::cold(self.programs).answer(asked.clone())?,
            _ => judge.answer(asked.clone())?,
        };
        // The reference may have stopped early.
        tests.truncate(open.get(answers.len()).copied().unwrap_or(tests.len()));
        for ((answer, test), at) in answers.into_iter().zip(asked).zip(open) {
            tests[at] = self.reach.settle(test, answer, levels[at], was_hurried)?;
        }
        Ok(tests)
    }

    /// Skips the inputs that a validator rejects.
    fn filter(&self, judge: &mut Judge, tests: &mut [Loaded]) -> Result<()> {
        if judge.programs.problem.inputs.validators.is_empty() {
            return Ok(());
        }
        let drawn: Vec<_> = tests.iter().flatten().cloned().collect();
        let objections = judge::run_validators(judge, &drawn)?;
        self.filtered.fetch_add(drawn.len() as u64, Relaxed);
        self.rejected.fetch_add(objections.iter().flatten().count() as u64, Relaxed);
        for ((test, drawn), objection) in tests.iter_mut().filter(|test| test.is_ok()).zip(drawn).zip(objections) {
            match objection {
                Some(Objection::Invalid(cause)) => {
                    self.first_objection.get_or_init(|| cause);
                    *test = Err(JudgeError::skipped());
                }
                Some(Objection::ValidatorFailed(cause)) => *test = Err(JudgeError::new(cause, Some(drawn.input))),
                None => {}
            }
        }
        Ok(())
    }
}

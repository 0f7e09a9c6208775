//! Which inputs the reference can answer. It is often a brute force, which gives out at some size or value.

mod crashes;
mod learning;
mod pace;
mod probes;
mod start;

use std::collections::HashSet;
use std::sync::{Mutex, RwLock};

use anyhow::Result;
use bstr::ByteSlice;

pub use crashes::Crashes;

use super::levels::{Ceiling, Levels, SHORT};
use crate::format::{FieldSet, Format};
use crate::judge::{Judge, JudgeError, JudgeErrorKind, Loaded, ProblemPrograms, Test};
use crate::model::{InputKind, Note};
use crate::run::Blob;
use crate::util::parallel::lock;
use crashes::PutOffCrashes;
use learning::FIRST_PROBES;
use pace::Pace;
use probes::{LONG_INPUT, Probes, ran_out_of_room};

/// Past this size level, a warm start gains little.
const LONG_LEVEL: u32 = 13;
/// After so many crashes that meant an invalid input, the rest are taken for the same.
const MOST_EXAMINED: u64 = 10;
const SHOWN_BYTES: usize = 60;

pub(super) struct Reach<'a> {
    programs: &'a ProblemPrograms<'a>,
    probes: Probes<'a>,
    known: RwLock<Known>,
    /// For each of the first probes. These are held while probing, so that no two threads look for the same ceiling.
    is_probed: [Mutex<bool>; FIRST_PROBES.len()],
    learning: Mutex<()>,
    doubts_empty_answers: bool,
    pace: Mutex<Pace>,
    pub crashes: PutOffCrashes,
}

struct Known {
    quick: Levels,
    /// Short inputs may have larger values than the others.
    quick_when_short: Levels,
    /// Beyond it the reference is not asked.
    ceiling: Levels,
    /// The numbers that slow it down, once any have.
    costly: Option<FieldSet>,
    /// The highest of each that it has answered.
    answered: Levels,
    hangs: HashSet<blake3::Hash>,
    first_hang: Option<Blob>,
    first_crash: Option<String>,
    probably_invalid: u64,
}

impl<'a> Reach<'a> {
    pub fn new(programs: &'a ProblemPrograms<'a>, format: &'a Format, submissions: usize) -> Self {
        let known = Known {
            quick: Levels::ALL,
            quick_when_short: Levels { size: SHORT, ..Levels::ALL },
            ceiling: Levels::ALL,
            costly: None,
            answered: Levels { size: 0, value: 0 },
            hangs: HashSet::new(),
            first_hang: None,
            first_crash: None,
            probably_invalid: 0,
        };
        Self {
            programs,
            probes: Probes::new(programs, format),
            known: known.into(),
            is_probed: Default::default(),
            learning: Mutex::default(),
            doubts_empty_answers: programs.problem.doubts_empty_answers(),
            pace: Pace::new(programs, submissions).into(),
            crashes: PutOffCrashes::default(),
        }
    }

    fn known(&self) -> std::sync::RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut Known)) {
        change(&mut self.known.write().unwrap_or_else(std::sync::PoisonError::into_inner));
    }

    pub fn ceiling(&self) -> Ceiling {
        self.ceiling_at(|known| known.ceiling)
    }

    /// For inputs that come often, and are of this size level at most.
    pub fn quick_ceiling(&self, size: u32) -> Ceiling {
        self.ceiling_at(|known| if size <= SHORT { known.quick_when_short } else { known.quick })
    }

    fn ceiling_at(&self, levels: impl FnOnce(&Known) -> Levels) -> Ceiling {
        let known = self.known();
        Ceiling { levels: levels(&known), costly: known.costly.unwrap_or(FieldSet::ALL) }
    }

    pub fn includes(&self, input: &[u8], levels: Levels) -> bool {
        let Known { ceiling, quick_when_short, .. } = *self.known();
        (levels.is_within(ceiling) || levels.is_within(quick_when_short)) && !self.hangs_on(input)
    }

    fn hangs_on(&self, input: &[u8]) -> bool {
        let hangs = &self.known().hangs;
        !hangs.is_empty() && hangs.contains(&blake3::hash(input))
    }

    /// Whether the reference should run cold. After a warm timeout it would be waited for again.
    pub fn may_time_out(&self, levels: Levels) -> bool {
        levels.size > LONG_LEVEL && levels.size > self.known().answered.size
    }

    /// The test as it is to be run, given what the reference made of it, in less than its usual time if `was_hurried`.
    pub fn settle(&self, test: Test, answer: Loaded, levels: Levels, was_hurried: bool) -> Result<Loaded> {
        let mut error = match self.given_time_to_start(&test, answer, levels, was_hurried)? {
            Ok(answered) if self.doubts_empty_answers && answered.has_empty_answer() => {
                self.update(|known| known.probably_invalid += 1);
                return Ok(Err(JudgeError::skipped()));
            }
            Ok(answered) => {
                self.probes.note_answer(&answered);
                self.update(|known| known.answered = known.answered.max(levels));
                return Ok(Ok(answered));
            }
            Err(error) if error.input.is_none() => return Ok(Err(error)),
            Err(error) => error,
        };
        let is_crash = error.kind != JudgeErrorKind::TooHeavy;
        // A warm run has no stderr.
        if is_crash && self.known().probably_invalid + self.crashes.count() < MOST_EXAMINED {
            match Judge::cold(self.programs).answer_one(test.clone())? {
                Err(cold) => error = cold,
                answered => return Ok(answered),
            }
        }
        let may_be_too_much = !is_crash || test.input.len() >= LONG_INPUT || ran_out_of_room(error.stderr.as_bytes());
        // An edit has no levels to learn from, and a corner is unlike the other inputs of its levels.
        if may_be_too_much && matches!(test.kind, InputKind::NearCase | InputKind::Threshold | InputKind::Corner) {
            return Ok(Ok(Test { lacks_answer: true, ..test }));
        }
        if may_be_too_much {
            let _learning = lock(&self.learning);
            if self.includes(&test.input, levels) {
                self.learn_from(&test.input, levels, &error)?;
            }
        }
        Ok(if may_be_too_much && !self.includes(&test.input, levels) {
            Ok(Test { lacks_answer: true, ..test })
        } else if self.programs.problem.inputs.is_guessed() {
            self.update(|known| known.probably_invalid += 1);
            Err(JudgeError::skipped())
        } else {
            Err(error)
        })
    }

    pub fn notes(&self) -> Vec<Note> {
        let (known, mut notes) = (self.known(), Vec::new());
        if let Some(cause) = &known.first_crash {
            notes.push(Note::ReferenceFailsWhenLarge(cause.clone()));
        } else if known.ceiling != Levels::ALL
            && !self.has_kept_pace()
            && let Ok(reference) = self.programs.reference()
        {
            notes.push(Note::ReferenceIsTooSlow { limit: reference.program.limits.time });
        }
        if let Some(first) = &known.first_hang {
            let start = first[..first.len().min(SHOWN_BYTES)].trim_ascii_end().to_str_lossy().replace('\n', " / ");
            let dots = if first.len() > SHOWN_BYTES { "…" } else { "" };
            notes.push(Note::ReferenceHangs { count: known.hangs.len() as u64, first: format!("{start}{dots}") });
        }
        notes.extend((known.probably_invalid > 0).then_some(Note::InputsProbablyInvalid(known.probably_invalid)));
        notes
    }
}

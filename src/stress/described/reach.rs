//! Which inputs the reference can answer. It is often a brute force, which gives out at some size or value.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock, RwLock};
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use crate::format::{Format, InputPlan, MAX_LEVEL, Vocabulary};
use crate::judge::{Judge, JudgeError, JudgeErrorKind, Loaded, ProblemPrograms, Test};
use crate::model::{InputKind, Note};
use crate::problem::Reference;
use crate::run::{Blob, Ending};
use crate::util::parallel::lock;

/// A level is quick if so many of its inputs end within an eighth of the reference's time.
const PROBES: u64 = 3;
const PROBE_SHARE: u32 = 8;
/// Sizes nearly double with each level, so the reference's whole time reaches this much further.
const MARGIN: u32 = 2;
/// Any reference can do these.
const LOW: u32 = 2;
/// A crash on an input this long, or with these words, may only mean that it is too much.
const LONG_INPUT: usize = 1024;
const OUT_OF_ROOM: [&str; 4] = ["RecursionError", "StackOverflowError", "OverflowError", "Maximum call stack"];
/// After so many crashes that meant an invalid input, the rest are taken for the same.
const MOST_EXAMINED: u64 = 10;
/// A reference that crashes more often than this is broken, and not just wrong in a corner.
const MOST_PUT_OFF: u64 = 200;
const SHOWN_BYTES: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    pub size: u32,
    pub value: u32,
}

impl Levels {
    pub const ALL: Self = Self { size: MAX_LEVEL, value: MAX_LEVEL };

    pub fn min(self, other: Self) -> Self {
        Self { size: self.size.min(other.size), value: self.value.min(other.value) }
    }

    pub fn cap(self, mut plan: InputPlan) -> InputPlan {
        plan.size_level = plan.size_level.min(self.size);
        plan.value_level = plan.value_level.min(self.value);
        plan
    }
}

#[derive(Clone, Copy)]
enum Dimension {
    Size,
    Value,
}

pub(super) struct Reach<'a> {
    programs: &'a ProblemPrograms<'a>,
    format: &'a Format,
    known: RwLock<Known>,
    /// For each dimension. These are held while probing, so that no two threads look for the same ceiling.
    is_probed: [Mutex<bool>; 2],
    learning: Mutex<()>,
    start_up: OnceLock<Duration>,
    doubts_empty_answers: bool,
}

struct Known {
    quick: Levels,
    /// Beyond it the reference is not asked.
    ceiling: Levels,
    hangs: HashSet<blake3::Hash>,
    first_hang: Option<Blob>,
    first_crash: Option<String>,
    probably_invalid: u64,
    put_off: Option<Crashes>,
}

/// The reference's crashes that a search went on after.
#[derive(Clone)]
pub struct Crashes {
    pub count: u64,
    /// The first one, and the index of its input.
    pub first: JudgeError,
    pub index: u64,
}

impl<'a> Reach<'a> {
    pub fn new(programs: &'a ProblemPrograms<'a>, format: &'a Format) -> Self {
        let known = Known {
            quick: Levels::ALL,
            ceiling: Levels::ALL,
            hangs: HashSet::new(),
            first_hang: None,
            first_crash: None,
            probably_invalid: 0,
            put_off: None,
        };
        Self {
            programs,
            format,
            known: known.into(),
            is_probed: Default::default(),
            learning: Mutex::default(),
            start_up: OnceLock::new(),
            doubts_empty_answers: programs.problem.doubts_empty_answers(),
        }
    }

    fn known(&self) -> std::sync::RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut Known)) {
        change(&mut self.known.write().unwrap_or_else(std::sync::PoisonError::into_inner));
    }

    pub fn ceiling(&self) -> Levels {
        self.known().ceiling
    }

    pub fn quick_ceiling(&self) -> Levels {
        self.known().quick
    }

    pub fn includes(&self, input: &[u8], levels: Levels) -> bool {
        let known = self.known();
        levels.min(known.ceiling) == levels && (known.hangs.is_empty() || !known.hangs.contains(&blake3::hash(input)))
    }

    /// Before the first input with large values or sizes, a few short runs spare a brute force a long one.
    pub fn prepare_for(&self, kind: InputKind) -> Result<()> {
        let (dimension, tried) = match kind {
            InputKind::Tiny | InputKind::Small | InputKind::NearCase => return Ok(()),
            InputKind::Wide => (Dimension::Value, MAX_LEVEL),
            _ => (Dimension::Size, 12),
        };
        // The probes would take longer than the timeout that they are to spare.
        if let (Some(&start_up), Ok(reference)) = (self.start_up.get(), self.programs.reference())
            && start_up * PROBES as u32 * 2 > reference.program.limits.time
        {
            return Ok(());
        }
        let mut is_probed = lock(&self.is_probed[dimension as usize]);
        if !std::mem::replace(&mut *is_probed, true) && !self.is_quick_in(dimension, tried)? {
            self.lower(dimension, tried, MARGIN)?;
        }
        Ok(())
    }

    /// The test as it is to be run, given what the reference made of it.
    pub fn settle(&self, test: Test, answer: Loaded, levels: Levels) -> Result<Loaded> {
        let mut error = match self.given_time_to_start(&test, answer, levels)? {
            Ok(answered) if self.doubts_empty_answers && answered.answer.trim_ascii().is_empty() => {
                self.update(|known| known.probably_invalid += 1);
                return Ok(Err(JudgeError::skipped()));
            }
            Ok(answered) => {
                self.start_up.get_or_init(|| answered.reference_time);
                return Ok(Ok(answered));
            }
            Err(error) if error.input.is_none() => return Ok(Err(error)),
            Err(error) => error,
        };
        let is_crash = error.kind != JudgeErrorKind::TooHeavy;
        let crashes =
            |known: &Known| known.probably_invalid + known.put_off.as_ref().map_or(0, |crashes| crashes.count);
        // A warm run has no stderr.
        if is_crash && crashes(&self.known()) < MOST_EXAMINED {
            match Judge::cold(self.programs).answer_one(test.clone())? {
                Err(cold) => error = cold,
                answered => return Ok(answered),
            }
        }
        let may_be_too_much =
            !is_crash || test.input.len() >= LONG_INPUT || OUT_OF_ROOM.iter().any(|words| error.stderr.contains(words));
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

    /// Skips an input on which the reference crashed. It may still answer one that the submission fails.
    pub fn put_off_crash(&self, test: &mut Loaded, index: u64) {
        let Some(first) = test.as_ref().err().filter(|error| error.kind == JudgeErrorKind::Reference).cloned() else {
            return;
        };
        self.update(|known| {
            let crashes = known.put_off.get_or_insert(Crashes { count: 0, first, index });
            if crashes.count < MOST_PUT_OFF {
                crashes.count += 1;
                *test = Err(JudgeError::skipped());
            }
        });
    }

    pub fn crashes_put_off(&self) -> Option<Crashes> {
        self.known().put_off.clone()
    }

    /// A reference may fill its tables for longer than the time limit, whatever the input.
    fn given_time_to_start(&self, test: &Test, answer: Loaded, levels: Levels) -> Result<Loaded> {
        let is_slow_to_start = answer.as_ref().is_err_and(|error| error.kind == JudgeErrorKind::TooHeavy)
            && levels.size <= LOW
            && self.start_up.get().is_none()
            && !self.is_quick(Levels { size: LOW, value: LOW }, &test.input)?;
        if is_slow_to_start && self.programs.be_patient_with_reference()? {
            return Judge::cold(self.programs).answer_one(test.clone());
        }
        Ok(answer)
    }

    /// Tells a failure on this one input from one on all that are so large.
    fn learn_from(&self, input: &Blob, levels: Levels, error: &JudgeError) -> Result<()> {
        let raised = |level: u32| (level + MARGIN).clamp(LOW + MARGIN, MAX_LEVEL);
        if self.is_quick(Levels { size: raised(levels.size), value: raised(levels.value) }, input)? {
            if error.kind == JudgeErrorKind::TooHeavy {
                self.update(|known| {
                    known.hangs.insert(blake3::hash(input));
                    known.first_hang.get_or_insert_with(|| input.clone());
                });
            }
            return Ok(());
        }
        if error.kind != JudgeErrorKind::TooHeavy {
            self.update(|known| known.first_crash = known.first_crash.take().or(Some(error.detail.clone())));
        }
        match self.is_quick_in(Dimension::Size, levels.size)? {
            true if levels.value > LOW => self.lower(Dimension::Value, levels.value, 0),
            _ if levels.size > 0 => self.lower(Dimension::Size, levels.size, 0),
            _ => Ok(()),
        }
    }

    /// Finds the highest quick level below `slow`, and lets the reference go `margin` levels past it.
    fn lower(&self, dimension: Dimension, mut slow: u32, margin: u32) -> Result<()> {
        let mut quick = 0;
        while slow - quick > 1 {
            let middle = quick.midpoint(slow);
            *if self.is_quick_in(dimension, middle)? { &mut quick } else { &mut slow } = middle;
        }
        let only = |level| match dimension {
            Dimension::Size => Levels { size: level, ..Levels::ALL },
            Dimension::Value => Levels { value: level, ..Levels::ALL },
        };
        self.update(|known| {
            known.quick = known.quick.min(only(quick));
            known.ceiling = known.ceiling.min(only(quick + margin));
        });
        Ok(())
    }

    fn is_quick_in(&self, dimension: Dimension, level: u32) -> Result<bool> {
        let levels = match dimension {
            Dimension::Size => Levels { size: level, value: LOW },
            Dimension::Value => Levels { size: LOW, value: level },
        };
        self.is_quick(levels, &[])
    }

    /// Tries the longest of some draws, since a level only bounds an input. None is `except`.
    fn is_quick(&self, levels: Levels, except: &[u8]) -> Result<bool> {
        let (programs, problem) = (self.programs, self.programs.problem);
        let Some(Reference::Program(source)) = &problem.reference else { return Ok(true) };
        if !problem.mode.is_batch() {
            return Ok(except.is_empty());
        }
        let mut hurried = programs.build_reference(source)?;
        let limit = &mut hurried.program.limits.time;
        *limit = (*limit).min(*limit / PROBE_SHARE + self.start_up.get().copied().unwrap_or(*limit / PROBE_SHARE) * 2);
        let draw = |index| {
            let mut plan = self.format.plan_at(0, index, levels.size);
            plan.value_level = levels.value;
            self.format.generate_planned(&plan, &Vocabulary::default())
        };
        // Large inputs are slow to write, and the first often settles it.
        let choices = if levels.size > 14 { 1 } else { 4 };
        for probe in 0..PROBES {
            let inputs = (probe * choices..(probe + 1) * choices).map(draw).collect::<Result<Vec<_>, _>>()?;
            let Some(input) = inputs.into_iter().filter(|input| input != except).max_by_key(Vec::len) else { continue };
            let is_long = input.len() >= LONG_INPUT;
            let outcome = programs.cold_runner(&hurried).run_one(&Test::of(input.into()).call(problem))?;
            // These inputs have passed no filter, so an ordinary crash says nothing.
            let lacked_room = is_long && !problem.inputs.may_be_loose()
                || OUT_OF_ROOM.iter().any(|words| outcome.stderr.contains_str(words));
            match outcome.ending {
                Ending::Exited(0) => {}
                Ending::Exited(_) | Ending::Signaled(_) if !lacked_room => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    pub fn notes(&self) -> Vec<Note> {
        let (known, mut notes) = (self.known(), Vec::new());
        if let Some(cause) = &known.first_crash {
            notes.push(Note::ReferenceFailsWhenLarge(cause.clone()));
        } else if known.ceiling != Levels::ALL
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

//! Which inputs the reference can answer. It is often a brute force, which gives out at some size or value.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Mutex, RwLock};

use anyhow::Result;
use bstr::ByteSlice;

use super::levels::{Ceiling, Levels, SHORT};
use super::probes::{LONG_INPUT, LOW, Probes, highest_quick, ran_out_of_room};
use crate::engine::JudgedTest;
use crate::format::{FieldSet, Format, MAX_LEVEL, ValueCap};
use crate::judge::{Judge, JudgeError, JudgeErrorKind, Loaded, ProblemPrograms, Test};
use crate::model::{InputKind, Note};
use crate::run::Blob;
use crate::util::parallel::lock;

/// A failure on one input is told from a lack of time by trying this many levels more.
const LEVELS_BEYOND: u32 = 2;
/// The levels that are probed before the first small, wide, medium and large input. If the end of a range is slow,
/// the reference may go so many levels past the highest quick one. An exponential one cannot take another step.
const FIRST_PROBES: [(Dimension, Range<u32>, u32); 4] = [
    (Dimension::Size, 0..SHORT, 0),
    (Dimension::Value, 0..MAX_LEVEL, 1),
    (Dimension::Size, SHORT..12, 0),
    (Dimension::Size, 12..17, 1),
];
/// The first small inputs are tiny, and most bugs show on them.
const UNPROBED_TURNS: u64 = 2;
/// Past this size level, a warm start gains little.
const LONG_LEVEL: u32 = 13;
/// After so many crashes that meant an invalid input, the rest are taken for the same.
const MOST_EXAMINED: u64 = 10;
/// A reference that crashes so often, and on one input in so many, is broken, and not just wrong in a corner.
const MOST_PUT_OFF: u64 = 200;
const BROKEN_PERIOD: u64 = 4;
/// A reference keeps pace with a submission if it takes at most this many times as long.
const PACE_FACTOR: u32 = 2;
const SHOWN_BYTES: usize = 60;

#[derive(Clone, Copy)]
enum Dimension {
    Size,
    Value,
}

pub(super) struct Reach<'a> {
    programs: &'a ProblemPrograms<'a>,
    probes: Probes<'a>,
    known: RwLock<Known>,
    /// For each of the first probes. These are held while probing, so that no two threads look for the same ceiling.
    is_probed: [Mutex<bool>; FIRST_PROBES.len()],
    learning: Mutex<()>,
    doubts_empty_answers: bool,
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
    /// The length of the longest input that both programs did, and whether they took about as long on it.
    longest_answered: usize,
    keeps_pace: bool,
    /// It has given out on an input, and not just on a probe.
    has_failed: bool,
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

/// How many of [`FIRST_PROBES`] an input of this kind waits for.
fn first_probes_before(kind: InputKind) -> usize {
    match kind {
        InputKind::Tiny | InputKind::NearCase => 0,
        InputKind::Small => 1,
        InputKind::Wide | InputKind::Corner | InputKind::Threshold => 2,
        InputKind::Medium | InputKind::Varied => 3,
        _ => 4,
    }
}

impl<'a> Reach<'a> {
    pub fn new(programs: &'a ProblemPrograms<'a>, format: &'a Format) -> Self {
        let known = Known {
            quick: Levels::ALL,
            quick_when_short: Levels { size: SHORT, ..Levels::ALL },
            ceiling: Levels::ALL,
            costly: None,
            answered: Levels { size: 0, value: 0 },
            longest_answered: 0,
            keeps_pace: false,
            has_failed: false,
            hangs: HashSet::new(),
            first_hang: None,
            first_crash: None,
            probably_invalid: 0,
            put_off: None,
        };
        Self {
            programs,
            probes: Probes::new(programs, format),
            known: known.into(),
            is_probed: Default::default(),
            learning: Mutex::default(),
            doubts_empty_answers: programs.problem.doubts_empty_answers(),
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
        let known = self.known();
        (levels.is_within(known.ceiling) || levels.is_within(known.quick_when_short))
            && (known.hangs.is_empty() || !known.hangs.contains(&blake3::hash(input)))
    }

    /// Before the first input with large values or sizes, a few short runs spare a brute force a long one.
    pub fn prepare_for(&self, kind: InputKind, turns: u64) -> Result<()> {
        let steps = if kind == InputKind::Small && turns <= UNPROBED_TURNS { 0 } else { first_probes_before(kind) };
        for ((dimension, levels, margin), is_probed) in FIRST_PROBES.into_iter().zip(&self.is_probed).take(steps) {
            let mut is_probed = lock(is_probed);
            if std::mem::replace(&mut *is_probed, true) || self.probes.are_too_slow() {
                continue;
            }
            let quick = self.known().quick;
            match dimension {
                Dimension::Size if quick.size >= levels.end && self.probes.is_slowed_by_size(levels.end)? => {
                    self.lower_size(levels, margin)?;
                }
                Dimension::Value if quick.value >= levels.end && !self.probes.is_quick(LOW, ValueCap::NONE)? => {
                    self.lower_values(LOW, levels, margin)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether an input of this kind would have to wait for another thread's probes.
    pub fn is_being_probed_for(&self, kind: InputKind) -> bool {
        self.is_probed[..first_probes_before(kind)].iter().any(|is_probed| is_probed.try_lock().is_err())
    }

    /// A reference that keeps pace with the submission is no brute force, whatever the probes suggested. It is
    /// asked at the greatest size once the submission has shown that it is likely to end there.
    pub fn compare_pace(&self, trial: &JudgedTest) {
        let (test, time) = (&trial.test, trial.judgement.outcome.cost());
        if test.input.len() < LONG_INPUT || self.known().has_failed || self.known().ceiling.size == MAX_LEVEL {
            return;
        }
        let limit = self.probes.limit();
        self.update(|known| {
            if !test.lacks_answer && test.input.len() >= known.longest_answered {
                known.longest_answered = test.input.len();
                known.keeps_pace = test.reference_time <= time * PACE_FACTOR;
            } else if test.lacks_answer && known.keeps_pace && time * PACE_FACTOR <= limit {
                known.ceiling.size = MAX_LEVEL;
            }
        });
    }

    /// Whether the reference should run cold. After a warm timeout it would be waited for again.
    pub fn may_time_out(&self, levels: Levels) -> bool {
        levels.size > LONG_LEVEL && levels.size > self.known().answered.size
    }

    /// The test as it is to be run, given what the reference made of it.
    pub fn settle(&self, test: Test, answer: Loaded, levels: Levels) -> Result<Loaded> {
        let mut error = match answer {
            Ok(answered) if self.doubts_empty_answers && answered.answer.trim_ascii().is_empty() => {
                self.update(|known| known.probably_invalid += 1);
                return Ok(Err(JudgeError::skipped()));
            }
            Ok(answered) => {
                self.probes.note_answer(answered.reference_time);
                self.update(|known| known.answered = known.answered.max(levels));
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

    /// Skips an input on which the reference crashed. It may still answer one that the submission fails.
    pub fn put_off_crash(&self, test: &mut Loaded, index: u64) {
        let Some(first) = test.as_ref().err().filter(|error| error.kind == JudgeErrorKind::Reference).cloned() else {
            return;
        };
        self.update(|known| {
            let crashes = known.put_off.get_or_insert(Crashes { count: 0, first, index });
            if crashes.count < MOST_PUT_OFF.max(index / BROKEN_PERIOD) {
                crashes.count += 1;
                *test = Err(JudgeError::skipped());
            }
        });
    }

    pub fn crashes_put_off(&self) -> Option<Crashes> {
        self.known().put_off.clone()
    }

    /// A reference may fill its tables for much of its time or more, whatever the input. It then gets as long
    /// as with a generator, also for this input if that `was_hurried` and ran out.
    pub fn given_time_to_start(
        &self,
        test: &Test,
        answer: Loaded,
        levels: Levels,
        was_hurried: bool,
    ) -> Result<Loaded> {
        if !was_hurried {
            return Ok(answer);
        }
        let ran_out = answer.as_ref().is_err_and(|error| error.kind == JudgeErrorKind::TooHeavy);
        let is_slow_to_start = match &answer {
            Ok(answered) => levels.size == 0 && self.probes.is_slow_start(answered.reference_time),
            Err(_) if ran_out && levels.size <= LOW && self.probes.usual_time().is_none() => {
                self.programs.hurries_reference()
                    && !self.probes.does_others_than(&test.input, LOW, ValueCap::on_all(LOW))?
            }
            Err(_) => false,
        };
        if is_slow_to_start {
            self.programs.be_patient_with_reference()?;
        }
        if ran_out && !self.programs.hurries_reference() {
            return Judge::cold(self.programs).answer_one(test.clone());
        }
        Ok(answer)
    }

    /// Tells a failure on this one input from one on all that are so large.
    fn learn_from(&self, input: &Blob, levels: Levels, error: &JudgeError) -> Result<()> {
        self.update(|known| known.has_failed = true);
        let raised = |level: u32| (level.max(LOW) + LEVELS_BEYOND).min(MAX_LEVEL);
        let (answered, may_probe) = (self.known().answered, !self.probes.are_too_slow());
        let cap = ValueCap { level: raised(levels.value), ..self.ceiling().value_cap() };
        let does_larger_ones = match may_probe {
            true => self.probes.does_others_than(input, raised(levels.size), cap)?,
            false => levels.is_within(answered),
        };
        if does_larger_ones {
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
        if !may_probe {
            let halfway = |answered: u32, failed| if failed > answered { answered.midpoint(failed) } else { MAX_LEVEL };
            let lower =
                Levels { size: halfway(answered.size, levels.size), value: halfway(answered.value, levels.value) };
            self.limit_to(lower, lower, true);
            return Ok(());
        }
        match self.probes.is_quick_at(levels.size)? {
            true if levels.value > LOW => self.lower_values(levels.size, 0..levels.value, 0),
            _ if levels.size > 0 => self.lower_size(0..levels.size, 0),
            _ => Ok(()),
        }
    }

    /// Lets the reference go `margin` levels past the highest quick one of `levels`.
    fn lower_size(&self, levels: Range<u32>, margin: u32) -> Result<()> {
        let quick = highest_quick(levels, |size| self.probes.is_quick_at(size))?;
        let only = |size| Levels { size, ..Levels::ALL };
        self.limit_to(only(quick), only(quick + margin), true);
        Ok(())
    }

    /// The same for the numbers that slow it down on inputs of this size.
    fn lower_values(&self, size: u32, levels: Range<u32>, margin: u32) -> Result<()> {
        let known = self.known().costly.unwrap_or_default();
        let fields = self.probes.costly_fields(size, known)?;
        let quick = highest_quick(levels, |level| self.probes.is_quick(size, ValueCap { level, fields }))?;
        let only = |value| Levels { value, ..Levels::ALL };
        self.update(|known| known.costly = Some(known.costly.unwrap_or_default() | fields));
        self.limit_to(only(quick), only(quick + margin), size <= SHORT);
        Ok(())
    }

    fn limit_to(&self, quick: Levels, ceiling: Levels, holds_when_short: bool) {
        self.update(|known| {
            (known.quick, known.ceiling) = (known.quick.min(quick), known.ceiling.min(ceiling));
            if holds_when_short {
                known.quick_when_short = known.quick_when_short.min(quick);
            }
        });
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

//! Lowers the reference's ceilings, by probes before the first costly input and after a failure.

use std::ops::Range;

use anyhow::Result;

use super::Reach;
use super::probes::{LOW, highest_quick};
use crate::format::{MAX_LEVEL, ValueCap};
use crate::judge::{JudgeError, JudgeErrorKind};
use crate::model::InputKind;
use crate::run::Blob;
use crate::stress::described::levels::{Levels, SHORT};
use crate::util::parallel::lock;

/// A failure on one input is told from a lack of time by trying this many levels more.
const LEVELS_BEYOND: u32 = 2;
/// The levels that are probed before the first small, wide, medium and large input. If the end of a range is slow,
/// the reference may go so many levels past the highest quick one. An exponential one cannot take another step.
pub(super) const FIRST_PROBES: [(Dimension, Range<u32>, u32); 4] = [
    (Dimension::Size, 0..SHORT, 0),
    (Dimension::Value, 0..MAX_LEVEL, 1),
    (Dimension::Size, SHORT..12, 0),
    (Dimension::Size, 12..17, 1),
];
/// The first small inputs are tiny, and most bugs show on them.
const UNPROBED_TURNS: u64 = 2;

#[derive(Clone, Copy)]
pub(super) enum Dimension {
    Size,
    Value,
}

impl Reach<'_> {
    /// How many of [`FIRST_PROBES`] an input of this kind waits for.
    fn first_probes_before(&self, kind: InputKind) -> usize {
        match kind {
            InputKind::Tiny | InputKind::NearCase => 0,
            InputKind::Small => 1,
            InputKind::Wide | InputKind::Corner | InputKind::Threshold => 2,
            InputKind::Medium | InputKind::Varied => 3,
            _ if self.may_keep_pace() => 3,
            _ => 4,
        }
    }

    /// Before the first input with large values or sizes, a few short runs spare a brute force a long one.
    pub fn prepare_for(&self, kind: InputKind, turns: u64) -> Result<()> {
        let steps =
            if kind == InputKind::Small && turns <= UNPROBED_TURNS { 0 } else { self.first_probes_before(kind) };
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
        self.is_probed[..self.first_probes_before(kind)].iter().any(|is_probed| is_probed.try_lock().is_err())
    }

    /// Tells a failure on this one input from one on all that are so large.
    pub(super) fn learn_from(&self, input: &Blob, levels: Levels, error: &JudgeError) -> Result<()> {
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
}

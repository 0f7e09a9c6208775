//! Tells a reference that hangs on one input from one that is too slow for that size.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use crate::format::{Format, MAX_LEVEL};
use crate::judge::{ProblemPrograms, Test};
use crate::model::Note;
use crate::problem::Reference;
use crate::run::{Blob, Ending};
use crate::util::parallel::lock;

/// Sizes nearly double with each level.
const LEVELS_UP: u32 = 2;
const DRAWS_PER_LEVEL: u32 = 4;
const DRAWS: u32 = 100;
/// It is a hang if this many inputs that are no smaller end quickly, before two do not.
const QUICK_RUNS: usize = 4;
const SHOWN_BYTES: usize = 60;

#[derive(Default)]
pub(super) struct Hangs {
    inputs: Mutex<HashSet<blake3::Hash>>,
    first: Mutex<Option<Blob>>,
}

impl Hangs {
    pub fn includes(&self, input: &[u8]) -> bool {
        let known = lock(&self.inputs);
        !known.is_empty() && known.contains(&blake3::hash(input))
    }

    /// Keeps `input`, of that `level`, if the reference ends on larger ones within `quick`.
    pub fn add_if_hang(
        &self,
        programs: &ProblemPrograms,
        format: &Format,
        input: &Blob,
        level: u32,
        quick: Duration,
    ) -> Result<bool> {
        if self.includes(input) {
            return Ok(true);
        }
        let Some(Reference::Program(source)) = &programs.problem.reference else { return Ok(false) };
        let mut hurried = programs.build_reference(source)?;
        hurried.program.limits.time = hurried.program.limits.time.min(quick);
        let (mut ended, mut stopped) = (0, 0);
        for draw in 0..DRAWS {
            let level = (level + LEVELS_UP + draw / DRAWS_PER_LEVEL).min(MAX_LEVEL);
            let seed = u64::from(draw);
            let index = (0..).find(|&index| format.level(seed, index, MAX_LEVEL) >= level).unwrap_or(0);
            let larger = format.generate(seed, index, level)?;
            let is_larger = larger.len() > input.len() || (level == MAX_LEVEL && larger.len() == input.len());
            if !is_larger || larger == **input {
                continue;
            }
            match programs.cold_runner(&hurried).run_one(&Test::of(larger.into()).call(programs.problem))?.ending {
                Ending::Exited(0) => ended += 1,
                _ => stopped += 1,
            }
            if stopped == 2 || ended == QUICK_RUNS {
                break;
            }
        }
        if ended == QUICK_RUNS {
            lock(&self.inputs).insert(blake3::hash(input));
            lock(&self.first).get_or_insert_with(|| input.clone());
        }
        Ok(ended == QUICK_RUNS)
    }

    pub fn note(&self) -> Option<Note> {
        let first = lock(&self.first).clone()?;
        let start = first[..first.len().min(SHOWN_BYTES)].trim_ascii_end().to_str_lossy().replace('\n', " / ");
        let dots = if first.len() > SHOWN_BYTES { "…" } else { "" };
        Some(Note::ReferenceHangs { count: lock(&self.inputs).len() as u64, first: format!("{start}{dots}") })
    }
}

//! Which inputs are valid, and where new ones come from.

use anyhow::{Context, Result};

use super::Helper;
use crate::format::Format;
use crate::language::Source;
use crate::model::results::InferredDescription;

#[derive(Default)]
pub struct InputRules {
    pub format: Option<Format>,
    /// The description as a report shows it, if it was inferred.
    pub inferred: Option<InferredDescription>,
    pub validators: Vec<Helper>,
    pub generators: Vec<Source>,
    /// Every possible input, in an order that depends on the seed.
    pub space: Option<fn(u64) -> Box<dyn InputSpace>>,
}

#[derive(Clone, Copy)]
pub enum Generator<'a> {
    Programs,
    Space(fn(u64) -> Box<dyn InputSpace>),
    Format(&'a Format),
}

pub trait InputSpace: Sync {
    fn size(&self) -> u64;
    /// A different input for each index below `size`.
    fn input(&self, index: u64) -> Option<Vec<u8>>;
}

impl InputRules {
    /// An input that the reference fails on is then probably invalid.
    pub fn is_guessed(&self) -> bool {
        self.inferred.is_some()
    }

    /// Whether the description may allow inputs that the problem does not.
    pub fn may_be_loose(&self) -> bool {
        self.is_guessed() || !self.validators.is_empty()
    }

    pub fn generator(&self) -> Result<Generator<'_>> {
        let programs = (!self.generators.is_empty()).then_some(Generator::Programs);
        let first = programs.or(self.space.map(Generator::Space)).or(self.format.as_ref().map(Generator::Format));
        first.context("this problem has no way to make inputs; pass --generator or --format")
    }
}

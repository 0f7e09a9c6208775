//! A statement, read once. It gives samples and limits even where its layout cannot be found.

use std::collections::{BTreeMap, HashSet};

use super::text::{Sentence, sentences};
use super::{InferError, Judging, MAX_STATEMENT_BYTES, SamplePair, page};

#[derive(Default)]
pub struct ParsedStatement {
    /// An interactive problem has none, since its examples are dialogues.
    pub samples: Vec<SamplePair>,
    pub judging: Judging,
    pub(super) legend: Vec<Sentence>,
    pub(super) constraints: Vec<Sentence>,
    pub(super) input: Vec<Sentence>,
    pub(super) output: Vec<Sentence>,
    /// Numbers such as `105`, and the powers that they were taken for.
    pub(super) restored_powers: BTreeMap<String, String>,
}

impl ParsedStatement {
    pub fn new(text: &str) -> Result<Self, InferError> {
        if text.len() > MAX_STATEMENT_BYTES {
            return Err(InferError::StatementTooLarge);
        }
        let sections = page::read(text)?;
        let [mut legend, constraints, input, output] =
            [&sections.legend, &sections.constraints, &sections.input, &sections.output].map(|text| sentences(text));
        let judging = Judging::of(text, &sections, &legend, &output);
        // The story may repeat the input's section, and stands for it where there are no headings.
        let stated: HashSet<_> = input.iter().map(|sentence| &sentence.text).collect();
        legend.retain(|sentence| !stated.contains(&sentence.text));
        let samples = if judging.interactive { Vec::new() } else { sections.samples };
        Ok(Self { samples, judging, legend, constraints, input, output, restored_powers: sections.restored_powers })
    }
}

//! Infers an input description from a problem's statement, its samples, or both.
//!
//! `page` turns the statement into sections, and `text` those into sentences. `layout` finds which values stand
//! where, and `rules` bounds them. `docs/reference/infer.md` is the manual. Nothing here does I/O.

mod judging;
mod layout;
mod page;
mod phrases;
mod rules;
mod statement;
mod term;
mod text;

use std::collections::HashSet;
use std::fmt;

pub use judging::{JudgeSite, Judging};
pub use statement::ParsedStatement;

use layout::SampleLines;
use phrases::{Cue, Meaning};
use rules::RuleBook;

pub const MAX_STATEMENT_BYTES: usize = 4 << 20;
/// For the inputs of all samples together.
pub const MAX_SAMPLE_BYTES: usize = 256 << 10;
/// For the statement's text, without markup and samples.
const MAX_TEXT_BYTES: usize = 128 << 10;
const MAX_NESTING: usize = 256;
/// How many layouts are tried before giving up.
const MAX_LAYOUTS_TRIED: usize = 6;
const MAX_CAVEAT_CHARS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SamplePair {
    pub input: Vec<u8>,
    /// Empty if the statement shows none.
    pub output: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Inference {
    /// Ready for `Format::parse`, with the caveats as comments. It reads every sample and generates inputs.
    pub description: String,
    pub caveats: Vec<Caveat>,
}

/// Where a description may differ from the real constraints. The text is one line with no control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// A sentence of the statement.
    NotApplied(String),
    Guessed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InferError {
    #[error("the statement is too large: it may have {} MiB, with {} KiB of text", MAX_STATEMENT_BYTES >> 20, MAX_TEXT_BYTES >> 10)]
    StatementTooLarge,
    #[error("the statement's elements nest more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("the samples are too large: their inputs may have {} KiB together", MAX_SAMPLE_BYTES >> 10)]
    SamplesTooLarge,
    #[error("sample {0} has a character that is not printable ASCII, which a description cannot state")]
    NotAscii(usize),
    #[error("found no sample input, and no block that shows the input's format")]
    NoSamples,
    #[error("found no layout that reads all of the samples")]
    NoLayout,
    #[error("the problem is interactive, so its samples are not inputs")]
    Interactive,
}

impl Caveat {
    fn not_applied(sentence: &str) -> Caveat {
        let mut shown = sentence
            .chars()
            .filter(|c| *c != '$' && (c.is_ascii_graphic() || *c == ' ' || c.escape_debug().len() == 1));
        let text: String = shown.by_ref().take(MAX_CAVEAT_CHARS).collect();
        Caveat::NotApplied(if shown.next().is_some() { text + "…" } else { text })
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Caveat::NotApplied(sentence) => write!(f, "not applied: {sentence}"),
            Caveat::Guessed(what) => write!(f, "guessed: {what}"),
        }
    }
}

/// The description reads both the statement's samples and the given ones.
pub fn infer(statement: Option<&ParsedStatement>, given: &[SamplePair]) -> Result<Inference, InferError> {
    let empty = ParsedStatement::default();
    let statement = statement.unwrap_or(&empty);
    if statement.judging.interactive && given.is_empty() {
        return Err(InferError::Interactive);
    }
    let samples = [&statement.samples, given].concat();
    let lines = tokenize(&samples)?;
    let Some((body, caveats_of_rules)) = layout::candidates(&statement.input, &statement.legend, &lines)
        .take(MAX_LAYOUTS_TRIED)
        .find_map(|sketch| RuleBook::new(&sketch, sketch.observe(&lines)?, &samples, statement).finish())
    else {
        return Err(if samples.is_empty() { InferError::NoSamples } else { InferError::NoLayout });
    };
    let promised = statement.output.iter().filter(|sentence| sentence.says(Meaning::Cue(Cue::Guarantee)));
    let mut caveats: Vec<_> = promised.map(|sentence| Caveat::not_applied(&sentence.text)).collect();
    caveats.extend(caveats_of_rules);
    for (flat, power) in &statement.restored_powers {
        caveats.push(Caveat::Guessed(format!("{flat} stands for {power}")));
    }
    if samples.is_empty() {
        caveats.push(Caveat::Guessed("the layout, which no sample confirms".to_owned()));
    }
    let mut shown = HashSet::new();
    caveats.retain(|caveat| shown.insert(caveat.to_string()));
    Ok(Inference { description: body + &comments(&caveats), caveats })
}

/// As many as leave the description within its limit of size.
fn comments(caveats: &[Caveat]) -> String {
    const MAX_BYTES: usize = 32 << 10;
    let mut text = String::new();
    for (shown, caveat) in caveats.iter().enumerate() {
        if text.len() > MAX_BYTES {
            return text + &format!("# not applied: {} more rules and guesses\n", caveats.len() - shown);
        }
        text += &format!("# {caveat}\n");
    }
    text
}

fn tokenize(samples: &[SamplePair]) -> Result<Vec<SampleLines<'_>>, InferError> {
    if samples.iter().map(|sample| sample.input.len()).sum::<usize>() > MAX_SAMPLE_BYTES {
        return Err(InferError::SamplesTooLarge);
    }
    let tokenized = samples.iter().enumerate().map(|(number, sample)| {
        let text =
            str::from_utf8(&sample.input).map_err(|_| InferError::NotAscii(number + 1))?.trim_start_matches('\u{feff}');
        if !text.chars().all(|c| c.is_ascii_graphic() || c.is_whitespace()) {
            return Err(InferError::NotAscii(number + 1));
        }
        Ok(text
            .split(['\r', '\n'])
            .map(|line| line.split_whitespace().collect::<Vec<_>>())
            .filter(|line| !line.is_empty())
            .collect())
    });
    tokenized.collect()
}

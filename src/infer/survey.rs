//! What a statement gives even where its layout cannot be found.

use super::{InferError, Judging, MAX_STATEMENT_BYTES, SamplePair, page, text};

#[derive(Clone, Debug)]
pub struct Survey {
    /// An interactive problem has none, since its examples are dialogues.
    pub samples: Vec<SamplePair>,
    pub judging: Judging,
}

pub fn survey(statement: &str) -> Result<Survey, InferError> {
    if statement.len() > MAX_STATEMENT_BYTES {
        return Err(InferError::StatementTooLarge);
    }
    let sections = page::read(statement)?;
    let judging =
        Judging::of(statement, &sections, &text::sentences(&sections.legend), &text::sentences(&sections.output));
    Ok(Survey { samples: if judging.interactive { Vec::new() } else { sections.samples }, judging })
}

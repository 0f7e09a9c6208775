//! Keeps a counterexample as a case.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Conclusion;
use crate::model::Note;
use crate::util::files;

impl Conclusion {
    /// A counterexample that cannot be saved is still shown.
    pub fn save(&mut self, folder: &Path) {
        let (Some(found), Some(shown)) = (&self.found, &mut self.result.counterexample) else { return };
        let mut save = |input: &[u8], answer: Option<&[u8]>| match save_case(folder, input, answer) {
            Ok(path) => Some(path.display().to_string()),
            Err(error) => {
                self.result.notes.push(Note::InputNotSaved(format!("{error:#}")));
                None
            }
        };
        let answer = found.finding.failure().filter(|_| !shown.lacks_answer).map(|failure| &*failure.test.answer);
        shown.saved = found.input().and_then(|input| save(input, answer));
        shown.original_saved =
            found.original.as_ref().and_then(|test| save(&test.input, (!test.lacks_answer).then_some(&test.answer)));
        if let Some(inferred) = self.result.inferred.as_mut().filter(|_| shown.saved.is_some()) {
            match save_description(folder, inferred.text.as_bytes()) {
                Ok(path) => inferred.saved = Some(path.display().to_string()),
                Err(error) => self.result.notes.push(Note::InputNotSaved(format!("its description: {error:#}"))),
            }
        }
    }
}

/// Never in place of one that the user has edited.
fn save_description(folder: &Path, text: &[u8]) -> Result<PathBuf> {
    let digest = blake3::hash(text).to_hex();
    let mut paths = (8..digest.len()).map(|length| folder.join(format!("inferred-{}.format", &digest[..length])));
    let path = paths.find(|path| !files::holds_something_else(path, text)).context("every name for it is taken")?;
    files::write(&path, text)?;
    Ok(path)
}

/// Names the case by its content, so that it never replaces another. Gives the input's path.
fn save_case(folder: &Path, input: &[u8], answer: Option<&[u8]>) -> Result<PathBuf> {
    let digest =
        blake3::Hasher::new().update(input).update(b"\0").update(answer.unwrap_or_default()).finalize().to_hex();
    files::make_folder(folder)?;
    let texts = [("in", Some(input)), ("out", answer)];
    let path = |length: usize, ending: &str| folder.join(format!("case-{}.{ending}", &digest[..length]));
    let is_free = |&length: &usize| {
        texts.iter().all(|(ending, text)| !files::holds_something_else(&path(length, ending), text.unwrap_or_default()))
    };
    let length = (8..digest.len()).find(is_free).context("every name for it is taken")?;
    for (ending, text) in texts {
        if let Some(text) = text {
            files::write(&path(length, ending), text)?;
        }
    }
    Ok(path(length, "in"))
}

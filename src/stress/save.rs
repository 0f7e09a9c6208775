//! Keeps a counterexample as a case.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::test_set::names;
use super::{CaseGroup, CaseGroups, Conclusion};
use crate::judge::Test;
use crate::language::Source;
use crate::model::Note;
use crate::problem::CaseHome;
use crate::util::files;

impl Conclusion {
    /// A counterexample that cannot be saved is still shown.
    pub fn save(&mut self, folder: &Path) {
        let (Some(found), Some(shown)) = (&self.found, &mut self.result.counterexample) else { return };
        if found.stored_case.is_some() {
            return;
        }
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
    write_under_free_name(names_by_digest(folder, "inferred", blake3::hash(text)), &[("format", Some(text))])
}

/// Names the case by its content, so that it never replaces another. Gives the input's path.
fn save_case(folder: &Path, input: &[u8], answer: Option<&[u8]>) -> Result<PathBuf> {
    let digest = blake3::Hasher::new().update(input).update(b"\0").update(answer.unwrap_or_default()).finalize();
    write_under_free_name(names_by_digest(folder, "case", digest), &[("in", Some(input)), ("out", answer)])
}

/// Adds a case that fails `solution` to a problem's own, and to a group. Gives the input's path.
pub fn save_kill(
    home: &CaseHome,
    group: Option<(&CaseGroups, &CaseGroup)>,
    solution: &Source,
    test: &Test,
) -> Result<PathBuf> {
    const MOST_NAMESAKES: usize = 100;
    let stem = format!("{}{}", home.prefix, names::of_kill(&solution.path));
    let barred = group.map(|(groups, _)| groups.barred_to(&test.input)).unwrap_or_default();
    let name = |number: usize| {
        let stem = if number == 1 { stem.clone() } else { format!("{stem}-{number}") };
        let name = group.map(|(groups, group)| groups.name_in(group, &[&stem, &number.to_string()], &barred));
        Ok(home.folder.join(name.unwrap_or(Ok(stem))?))
    };
    let names = (1..=MOST_NAMESAKES).map(name).collect::<Result<Vec<_>>>()?;
    write_under_free_name(names.into_iter(), &[("in", Some(&test.input)), (home.answer_ending, Some(&test.answer))])
}

fn names_by_digest(folder: &Path, start: &str, digest: blake3::Hash) -> impl Iterator<Item = PathBuf> {
    let digest = digest.to_hex();
    (8..digest.len()).map(move |length| folder.join(format!("{start}-{}", &digest[..length])))
}

/// Writes each text, by its ending, under the first of `names` where that loses nothing. An ending
/// without a text must be free too. Gives the path of the first.
fn write_under_free_name(mut names: impl Iterator<Item = PathBuf>, texts: &[(&str, Option<&[u8]>)]) -> Result<PathBuf> {
    let is_free = |name: &PathBuf| {
        texts.iter().all(|(ending, text)| {
            !files::holds_something_else(&name.with_added_extension(ending), text.unwrap_or_default())
        })
    };
    let name = names.find(is_free).context("every name for it is taken")?;
    files::make_folder(files::folder_of(&name))?;
    for (ending, text) in texts {
        if let Some(text) = text {
            files::write(&name.with_added_extension(ending), text)?;
        }
    }
    Ok(name.with_added_extension(texts[0].0))
}

/// For `generate`, unless it is forced.
pub(super) fn ensure_nothing_is_lost(path: &Path, content: &[u8]) -> Result<()> {
    ensure!(
        !files::holds_something_else(path, content),
        "{} holds something else; choose another --out, or pass --force to overwrite it",
        path.display()
    );
    Ok(())
}

//! What a problem package adds to a program before it is built.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::{Language, Table};
use crate::model::units::show_size;
use crate::util::files::{self, LARGEST_SOURCE};

pub(super) type Files = BTreeMap<String, Vec<u8>>;

/// The values of `{{name}}`.
#[derive(Debug, Default)]
pub struct Constants(pub BTreeMap<String, String>);

/// Files that are laid over a submission's own, by language ID or `default`.
#[derive(Debug, Default)]
pub struct Included(pub BTreeMap<String, Files>);

/// What a package's own C and C++ programs are built with.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// Headers that the package's tools would write, by file name.
    pub made: Files,
    /// Searched for headers, before those of `--include`.
    pub folders: Vec<PathBuf>,
    /// Headers that the package counts on and does not bring, each with where to get it.
    pub lacking: BTreeMap<String, String>,
    /// Compiled along with the program.
    pub driver: Option<PathBuf>,
    /// Its programs may write `%I64d` for `%lld`.
    pub is_for_windows: bool,
}

impl Constants {
    pub fn fill_in(&self, text: Vec<u8>) -> Result<Vec<u8>> {
        if self.0.is_empty() || files::is_binary(&text) {
            return Ok(text);
        }
        let (mut filled, mut copied) = (Vec::new(), 0);
        // Taken from the end, so that the last two of three braces open a name.
        let mut openings: Vec<_> = text.rfind_iter("{{").collect();
        while let Some(at) = openings.pop() {
            let rest = &text[at + 2..];
            let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte)).count();
            if let Some(value) =
                self.0.get(&*rest[..length].to_str_lossy()).filter(|_| rest[length..].starts_with(b"}}"))
            {
                filled.extend_from_slice(&text[copied..at]);
                filled.extend_from_slice(value.as_bytes());
                copied = at + length + 4;
                let fits = filled.len() as u64 <= LARGEST_SOURCE;
                ensure!(fits, "constants make a file larger than {}", show_size(LARGEST_SOURCE));
            }
        }
        filled.extend_from_slice(&text[copied..]);
        Ok(filled)
    }
}

impl Included {
    pub(super) fn files_for(&self, language: &Language, table: &Table) -> Option<&Files> {
        // The versions of a language share its file ending.
        let ending = language.usual_extensions.first();
        let is_kin = |id: &str| table.by_id(id).is_ok_and(|other| other.usual_extensions.first() == ending);
        self.0.iter().find(|(id, _)| is_kin(id)).map(|(_, files)| files).or(self.0.get("default"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_are_filled_in_and_only_once() {
        let constants = Constants([("n".into(), "{{m}}".into()), ("m".into(), "7".into())].into());
        let filled = constants.fill_in(b"{{n}} {{{m}}} {{1, 2}} {{k}} {{m}".to_vec()).unwrap();
        assert_eq!(filled.as_bstr(), "{{m}} {7} {{1, 2}} {{k}} {{m}");
    }
}

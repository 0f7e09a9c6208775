//! The files that a source opens by a name that is written out.

use std::path::{Component, Path};

use super::Code;
use crate::util::regex;

/// The calls that open a file.
const CALLS: &str = r"f?(?:re)?open(?:_s)?|[io]?fstream(?:\s+\w+)?|File(?:Reader|Writer|(?:In|Out)putStream)?|Print(?:Writer|Stream)|Paths\.get|Path\.of|(?:read|write)FileSync|createReadStream|read_to_string|create|Open|Create|ReadFile";
/// Their arguments, where the file's name is written out.
const ARGUMENTS: &str = r#"[({]\s*(?:&\w+\s*,\s*|r)?["'](?<name>[^"']+)["'](?:\s*,\s*["'](?<mode>\w+))?"#;
/// Code that chooses between the file and the standard stream.
const GUARD: &str = r#"["'](?:ONLINE_JUDGE|BOJ|/dev/stdin)|\.platform|[eE]xists|isfile|if\s*\(\s*fopen"#;
const GUARDED_LINES: usize = 4;

pub struct Opening {
    pub line: usize,
    pub name: String,
    pub writes: bool,
}

impl Opening {
    /// Whether it lies in the working folder.
    pub fn is_inside(&self) -> bool {
        Path::new(&self.name).components().all(|part| matches!(part, Component::Normal(_))) && !self.name.contains('\\')
    }
}

impl Code {
    /// Those that it opens on a judge too.
    pub fn opened_files(&self) -> Vec<Opening> {
        let guards: Vec<_> = self.lines().filter(|(_, text)| regex!(GUARD).is_match(text)).collect();
        let is_guarded = |line| guards.iter().any(|&(guard, _)| (guard..=guard + GUARDED_LINES).contains(&line));
        openings(self).filter(|opening| !opening.name.starts_with("/dev/") && !is_guarded(opening.line)).collect()
    }
}

fn openings(code: &Code) -> impl Iterator<Item = Opening> {
    code.lines().flat_map(|(line, text)| {
        regex!(&format!(r"\b(?<call>{CALLS})\s*{ARGUMENTS}")).captures_iter(text).map(move |found| {
            let call = found["call"].to_lowercase();
            let writes = ["ofstream", "write", "output", "print"].iter().any(|word| call.contains(word))
                || call == "create"
                || found.name("mode").is_some_and(|mode| mode.as_str().starts_with(['w', 'a']));
            Opening { line, name: found["name"].trim_start_matches("./").into(), writes }
        })
    })
}

//! The files that a source opens by a name that is written out.

use std::path::{Component, Path};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Code;

/// A call that opens a file whose name is written out.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let calls = r"f?(?:re)?open(?:_s)?|[io]?fstream(?:\s+\w+)?|File(?:Reader|Writer|(?:In|Out)putStream)?|Print(?:Writer|Stream)|Paths\.get|Path\.of|(?:read|write)FileSync|createReadStream|read_to_string|create|Open|Create|ReadFile";
    Regex::new(&format!(
        r#"\b(?<call>{calls})\s*[({{]\s*(?:&\w+\s*,\s*|r)?["'](?<name>[^"']+)["'](?:\s*,\s*["'](?<mode>\w+))?"#
    ))
    .unwrap()
});
/// Code that chooses between the file and the standard stream.
static GUARD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["'](?:ONLINE_JUDGE|BOJ|/dev/stdin)|\.platform|[eE]xists|isfile|if\s*\(\s*fopen"#).unwrap()
});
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
        let guards: Vec<_> = self.lines().filter(|(_, text)| GUARD.is_match(text)).map(|(line, _)| line).collect();
        let is_guarded = |line| guards.iter().any(|&guard| (guard..=guard + GUARDED_LINES).contains(&line));
        openings(self).filter(|opening| !opening.name.starts_with("/dev/") && !is_guarded(opening.line)).collect()
    }
}

fn openings(code: &Code) -> impl Iterator<Item = Opening> {
    code.lines().flat_map(|(line, text)| {
        OPENING.captures_iter(text).map(move |found| {
            let call = found["call"].to_lowercase();
            let writes = ["ofstream", "write", "output", "print"].iter().any(|word| call.contains(word))
                || call == "create"
                || found.name("mode").is_some_and(|mode| mode.as_str().starts_with(['w', 'a']));
            Opening { line, name: found["name"].trim_start_matches("./").into(), writes }
        })
    })
}

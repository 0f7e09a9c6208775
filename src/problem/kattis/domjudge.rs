//! What DOMjudge adds to a package.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::model::units::parse_time;
use crate::problem::folder::Folder;
use crate::util::files;

pub const FILE: &str = "domjudge-problem.ini";
/// Holds only the seconds, and wins over `FILE`.
const TIME_LIMIT_FILE: &str = ".timelimit";

pub fn time_limit(folder: &Folder) -> Result<Option<Duration>> {
    if folder.has(TIME_LIMIT_FILE) {
        let path = folder.root.join(TIME_LIMIT_FILE);
        ensure!(path.symlink_metadata()?.is_file(), "{TIME_LIMIT_FILE} is not a plain file");
        return parse_time(&files::read_settings(&path)?).map(Some).context(TIME_LIMIT_FILE);
    }
    let seconds = setting(folder, "timelimit")?;
    seconds.map(|seconds| parse_time(&seconds)).transpose().with_context(|| format!("timelimit in {FILE}"))
}

/// A line is `key = value`. The value may be in quotes, and `;` starts a comment.
pub fn setting(folder: &Folder, key: &str) -> Result<Option<String>> {
    let Some(path) = folder.optional(FILE)? else { return Ok(None) };
    let text = files::read_settings(&path)?;
    let line = text.lines().filter_map(|line| line.split_once('=')).rfind(|(name, _)| name.trim() == key);
    let Some(value) = line.map(|(_, value)| value.trim()) else { return Ok(None) };
    let value = match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..].split(quote).next(),
        _ => value.split(';').next(),
    };
    Ok(value.map(str::trim).filter(|value| !value.is_empty()).map(Into::into))
}

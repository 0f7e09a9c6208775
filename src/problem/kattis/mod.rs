//! An ICPC/Kattis package, in the legacy format or that of 2025-09.

mod data;
mod documents;
mod domjudge;
mod groups;
mod metadata;
mod programs;
mod settings;
mod submissions;
mod yaml;

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::Problem;
use super::folder::{self, Folder};
use crate::language::Constants;
use crate::util::files;
pub(super) use documents::documents;
use metadata::Metadata;

pub const FILE: &str = "problem.yaml";
/// In `submissions.yaml`.
pub const LONGEST_PATTERN: usize = 1000;
/// The second is a legacy name.
const VALIDATOR_FOLDERS: [&str; 2] = ["input_validators", "input_format_validators"];
/// All that a verdict or the time limit can depend on.
const JUDGED_PARTS: [&str; 7] =
    [FILE, "data", "graders", "submissions", "include", "output_validator", "output_validators"];

struct Package<'a> {
    folder: &'a Folder,
    metadata: Metadata,
    constants: Arc<Constants>,
    /// Whether its groups are scored by `accept_score` and graders, and not by `max_score`.
    has_legacy_grading: bool,
    problem: Problem,
}

/// DOMjudge does without a `problem.yaml`.
pub(super) fn recognises(folder: &Folder) -> bool {
    folder.has(FILE) || folder.has(domjudge::FILE)
}

pub(super) fn load(folder: &Folder) -> Result<Problem> {
    let metadata = Metadata::read(folder)?;
    let origin = || folder.root.join(FILE).display().to_string();
    let problem = metadata.problem(folder, stamp(folder)?).with_context(origin)?;
    ensure!(!folder.has("static_validator"), "{}: static validators are not supported", folder.root.display());
    let constants = Arc::new(metadata.constants().with_context(origin)?);
    let mut package = Package { folder, has_legacy_grading: metadata.is_legacy(), metadata, constants, problem };
    package.read_included()?;
    package.read_validators()?;
    package.read_checkers()?;
    package.read_data()?;
    package.read_submissions()?;
    Ok(package.problem)
}

/// Changes when one of the `JUDGED_PARTS` does.
fn stamp(folder: &Folder) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    // Its files are made anew for each command.
    if let Some(zip) = &folder.zip {
        return Ok(hasher.update_reader(File::open(zip)?)?.finalize().to_string());
    }
    for part in JUDGED_PARTS {
        let Some(top) = folder.optional(part)? else { continue };
        let below = files::walk(&top).map(|entry| anyhow::Ok(entry?.path().metadata()?));
        for file in [Ok(top.metadata()?)].into_iter().chain(below) {
            let file = file?;
            hasher.update(format!("{}:{}:{}.{};", file.ino(), file.len(), file.ctime(), file.ctime_nsec()).as_bytes());
        }
    }
    Ok(hasher.finalize().to_string())
}

/// The format has tools ignore names that start with a dash.
fn list(path: &std::path::Path) -> Result<Vec<String>> {
    Ok(folder::list(path)?.into_iter().filter(|name| !name.starts_with('-')).collect())
}

//! A stored case, and the files that a problem's cases lie in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::language::Source;
use crate::model::Comparison;
use crate::model::results::Skipped;
use crate::model::scoring::Score;
use crate::run::{Blob, NamedFile};
use crate::util::archive::Unpacked;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: Content,
    /// Without one, the reference answers.
    pub answer: Option<Content>,
    pub options: SharedOptions,
}

#[derive(Clone, Debug)]
pub enum Content {
    Held(Blob),
    File(PathBuf),
    Printed(Box<Printing>),
}

/// What a program prints.
#[derive(Clone, Debug)]
pub struct Printing {
    pub source: Source,
    /// The one to take of the files that it writes instead.
    pub file: Option<String>,
}

/// Settings that a problem package gives one case.
#[derive(Clone, Debug, Default)]
pub struct CaseOptions {
    pub args: Vec<String>,
    pub files: Vec<NamedFile>,
    /// For a Kattis checker.
    pub checker_args: Vec<String>,
    /// For a testlib checker that asks for its test set or group.
    pub group_args: Vec<String>,
    /// By the validator's path.
    pub validator_args: BTreeMap<PathBuf, Vec<String>>,
    pub comparison: Comparison,
    /// No answer can be had, as for a saved crash that was past the reference's reach.
    pub lacks_answer: bool,
    /// The most that the case can earn in any of its groups.
    pub worth: Option<Score>,
}

pub type SharedOptions = Option<Arc<CaseOptions>>;

impl Case {
    /// Whether the reference is to answer it.
    pub fn needs_reference(&self) -> bool {
        self.answer.is_none() && self.options.as_ref().is_none_or(|options| !options.lacks_answer)
    }

    /// For messages.
    pub fn origin(&self) -> String {
        if let Content::File(path) = &self.input { path.display().to_string() } else { self.name.clone() }
    }

    pub(super) fn of_files(name: String, input: &Path, answer: Option<&PathBuf>) -> Self {
        let name = if name.is_empty() { "input".into() } else { name };
        Self { name, input: Content::File(input.into()), answer: answer.cloned().map(Content::File), options: None }
    }
}

#[derive(Default)]
pub struct CaseFiles {
    /// Those among the cases that are part of none.
    pub unused: Vec<Skipped>,
    /// The zips that the problem's files lie in.
    pub unpacked: Vec<Unpacked>,
    /// Whether what programs print for the cases, inputs and answers, is kept in the cache.
    pub are_cached: bool,
    /// The SHA-256 that each `NAME.in` and `NAME.out` should have, if the problem records them.
    pub hashes: Option<BTreeMap<String, String>>,
    /// `None` in a layout whose cases must be listed somewhere.
    pub home: Option<CaseHome>,
}

/// Where a new case must lie to become one of the problem's.
#[derive(Clone)]
pub struct CaseHome {
    pub folder: PathBuf,
    /// What its files' names start with.
    pub prefix: &'static str,
    pub answer_ending: &'static str,
}

impl CaseHome {
    /// For `NAME.in` and `NAME.out`.
    pub fn plain(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), prefix: "", answer_ending: "out" }
    }
}

//! The results of `validate`.

use serde::{Deserialize, Serialize};

use super::{Heading, Origin, Skipped, SubmissionResult};
use crate::model::scoring::Scoring;
use crate::model::{Note, Shard};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ValidationResult {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(flatten)]
    pub origin: Origin,
    pub fail_fast: bool,
    /// Each case has its stderr, also if it passed.
    #[serde(skip)]
    pub shows_stderr: bool,
    pub shard: Shard,
    /// Those of all shards.
    pub case_names: Vec<String>,
    /// In a shard, for `merge` to score the submissions that were dealt case by case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scoring: Option<Scoring>,
    pub submission_count: usize,
    pub submissions: Vec<SubmissionResult>,
    pub skipped: Vec<Skipped>,
    /// The files among the cases that are part of none.
    #[serde(default)]
    pub unused_files: Vec<Skipped>,
    /// How many results were taken over from an earlier run.
    pub kept: usize,
    pub notes: Vec<Note>,
    pub interrupted: bool,
    /// The submissions that an interrupt left without a result.
    pub pending: Vec<String>,
    /// The command that carries on where this run stopped.
    pub resume: Option<String>,
}

impl ValidationResult {
    /// This shard's submissions, each with its cases. Only a shard can run a package's own grader,
    /// so with one they are dealt whole.
    pub fn dealt(&self) -> Vec<(usize, Vec<usize>)> {
        let (submissions, cases) = (self.submission_count, self.case_names.len());
        if self.scoring.as_ref().is_some_and(Scoring::has_custom_grader) {
            return self.shard.deal(submissions, 1).map(|(position, _)| (position, (0..cases).collect())).collect();
        }
        self.shard.deal(submissions, cases).collect()
    }
}

//! The results of the commands, in the shape of their JSON.

mod check;
mod excerpt;
pub mod grades;
pub mod package;
mod stress;
mod submission;
mod validation;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use check::*;
pub use excerpt::{Evidence, Excerpt, Speaker, TranscriptLine, as_text};
pub use stress::*;
pub use submission::{CaseResult, SubmissionResult};
pub use validation::ValidationResult;

use super::Limits;

pub const JSON_VERSION: u32 = 1;

/// What every report starts with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub version: u32,
    pub problem: String,
    pub title: Option<String>,
    /// Before any language's allowance.
    pub limits: LimitsResult,
    pub confined: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LimitsResult {
    pub time_ms: u64,
    pub memory_kib: u64,
    pub output_bytes: u64,
}

impl From<Limits> for LimitsResult {
    fn from(limits: Limits) -> Self {
        Self { time_ms: limits.time.as_millis() as u64, memory_kib: limits.memory / 1024, output_bytes: limits.output }
    }
}

/// What a result was made from, and where.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The release that judged.
    pub tribunal: String,
    /// Of the content of each thing that has a say in the verdicts, by what it is.
    pub digests: BTreeMap<String, String>,
    pub cpus: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

//! The result of `export`.

use std::fmt::Display;

use serde::{Serialize, Serializer};

use super::{Heading, Skipped};
use crate::model::scoring::Score;

#[derive(Default, Serialize)]
pub struct PackageResult {
    #[serde(flatten)]
    pub heading: Heading,
    pub out: String,
    pub samples: usize,
    /// A case counts once for each group that holds it.
    pub secret_cases: usize,
    /// How many of the cases are new, from the generators or the description.
    pub generated_cases: usize,
    pub groups: usize,
    pub submissions: usize,
    #[serde(serialize_with = "with_texts")]
    pub to_add: Vec<Addition>,
    #[serde(serialize_with = "with_texts")]
    pub not_carried: Vec<Loss>,
}

/// What the setter must still add or do.
#[derive(PartialEq, Serialize)]
#[serde(tag = "id", rename_all = "kebab-case")]
pub enum Addition {
    Statement,
    License,
    Sample,
    Interaction,
    InputValidator,
    AcceptedSubmission,
    /// The reference stands in for an accepted submission.
    TimedReference {
        name: String,
    },
    FolderName,
    Toolchain {
        program: String,
        language: String,
    },
}

/// What the package does not say as its source does.
#[derive(Serialize)]
#[serde(tag = "id", rename_all = "kebab-case")]
pub enum Loss {
    /// It is not used in the source either.
    Unused(Skipped),
    Generators,
    Allowances,
    OutputFile {
        name: String,
    },
    /// A rule of the description, by its line in the validator's copy of it.
    Rule {
        line: usize,
    },
    RoundedPoints {
        group: String,
        points: Score,
    },
    Grading {
        group: String,
    },
    PartialVerdict,
    /// A test of the checker or the validators.
    Probe {
        name: String,
    },
    Submission {
        name: String,
        cause: String,
    },
    /// What a submission's label says of some of the cases.
    Claim {
        name: String,
        cases: String,
    },
}

fn with_texts<T: Serialize + Display, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Worded<'a, T> {
        #[serde(flatten)]
        item: &'a T,
        text: String,
    }
    serializer.collect_seq(items.iter().map(|item| Worded { item, text: item.to_string() }))
}

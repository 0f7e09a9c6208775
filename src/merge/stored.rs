//! A result as it was read back from its JSON.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::language::CompileError;
use crate::model::results::{Heading, JSON_VERSION, Origin, StressResult, ValidationResult};
use crate::model::{MIB, Shard, Verdict};
use crate::util::files;

const LARGEST_RESULT: u64 = 1024 * MIB;

pub enum Stored {
    Validation(Box<ValidationResult>),
    Stress(Box<StressResult>),
}

/// Read first, since another version may have another shape.
#[derive(Deserialize)]
struct Cover {
    version: u64,
    submissions: Option<IgnoredAny>,
    compared: Option<IgnoredAny>,
}

impl Stored {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, LARGEST_RESULT)?;
        let (text, name) = (files::decode(&bytes), path.display());
        let Cover { version, submissions, compared } = parse(&text, path)?;
        ensure!(
            version == u64::from(JSON_VERSION),
            "{name} is a result of version {version}, and this tribunal reads version {JSON_VERSION}"
        );
        let mut stored = match submissions {
            Some(_) => Self::Validation(parse(&text, path)?),
            None => Self::Stress(parse(&text, path)?),
        };
        stored.shard().checked().with_context(|| format!("{name} names no real shard"))?;
        stored.add_missing_causes();
        // Release 0.1.0 compared every run, and did not count them.
        if let (Self::Stress(result), None) = (&mut stored, compared) {
            result.compared = result.runs;
        }
        Ok(stored)
    }

    /// Release 0.1.0 stored a compiler's message without the line that matters.
    fn add_missing_causes(&mut self) {
        let add = |verdict, message: &Option<String>, cause: &mut Option<String>| {
            if verdict == Verdict::CE && cause.is_none() {
                *cause = message.clone().map(|message| CompileError::from_compiler(message).cause);
            }
        };
        match self {
            Self::Validation(result) => {
                result.submissions.iter_mut().for_each(|one| add(one.verdict, &one.message, &mut one.message_cause))
            }
            Self::Stress(result) => add(result.verdict, &result.message, &mut result.message_cause),
        }
    }

    pub fn shard(&self) -> Shard {
        match self {
            Self::Validation(report) => report.shard,
            Self::Stress(report) => report.shard,
        }
    }

    pub fn head(&self) -> (&Heading, &Origin) {
        match self {
            Self::Validation(report) => (&report.heading, &report.origin),
            Self::Stress(report) => (&report.heading, &report.origin),
        }
    }

    /// Each language with the toolchain that it had.
    pub fn toolchains(&self) -> Vec<(&String, &String)> {
        match self {
            Self::Validation(report) => {
                report.submissions.iter().filter_map(|one| one.language.as_ref().zip(one.toolchain.as_ref())).collect()
            }
            Self::Stress(report) => report.language.iter().zip(&report.toolchain).collect(),
        }
    }

    /// What all the shards of a run have in common, by what it is.
    pub fn facts(&self) -> BTreeMap<String, String> {
        let (Heading { problem, limits, .. }, origin) = self.head();
        let mut facts = vec![
            ("tribunal release", origin.tribunal.clone()),
            ("number of shards", self.shard().count.to_string()),
            ("problem", problem.clone()),
            ("time limit", limits.time_ms.to_string()),
            ("memory limit", limits.memory_kib.to_string()),
            ("output limit", limits.output_bytes.to_string()),
        ];
        facts.extend(match self {
            Self::Validation(report) => vec![
                ("command", "validate".into()),
                ("--fail-fast", report.fail_fast.to_string()),
                ("number of submissions", report.submission_count.to_string()),
                ("number of cases", report.case_names.len().to_string()),
            ],
            Self::Stress(report) => vec![
                ("command", "stress".into()),
                ("seed", report.seed.to_string()),
                ("budget", format!("{:?}", (report.until, report.budget_ms))),
            ],
        });
        facts.into_iter().map(|(what, value)| (what.into(), value)).chain(origin.digests.clone()).collect()
    }

    /// The first of its shard's inputs that it tried, counted within the shard.
    pub fn start(&self) -> u64 {
        if let Self::Stress(report) = self { report.shard.share_of(report.from) } else { 0 }
    }

    /// Whether this run carries on exactly where `earlier` was interrupted.
    pub fn continues(&self, earlier: &Self) -> bool {
        let Self::Stress(earlier) = earlier else { return false };
        earlier.interrupted && earlier.verdict == Verdict::AC && earlier.shard.share_of(earlier.next) == self.start()
    }

    pub fn check_finished(&self) -> Result<()> {
        let (interrupted, resume) = match self {
            Self::Validation(report) => (report.interrupted, &report.resume),
            Self::Stress(report) => (report.interrupted, &report.resume),
        };
        match (resume, self) {
            (Some(resume), _) if interrupted => bail!("was interrupted; to carry on: {resume}"),
            _ if interrupted => bail!("was interrupted"),
            (_, Self::Validation(report)) if !super::validation::is_whole(report) => bail!("lacks some of its results"),
            _ => Ok(()),
        }
    }
}

fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => anyhow!("{} is cut off", path.display()),
        false => anyhow!("{} is not a result of validate or stress: {error}", path.display()),
    })
}

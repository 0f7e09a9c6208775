//! A result as it was read back from its JSON.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::language::CompileError;
use crate::model::results::grades::GradesResult;
use crate::model::results::{Heading, JSON_VERSION, Origin, StressReport, StressResult, ValidationResult};
use crate::model::{MIB, Shard, Verdict};
use crate::util::files;

const LARGEST_RESULT: u64 = 1024 * MIB;

pub enum Stored {
    Validation(Box<ValidationResult>),
    Stress(Box<StressReport>),
    Grades(Box<GradesResult>),
}

/// They say what kind of result it is, and are read first, since another version may have another shape.
#[derive(Deserialize)]
struct TellingKeys {
    version: u64,
    submissions: Option<IgnoredAny>,
    students: Option<IgnoredAny>,
    seed: Option<IgnoredAny>,
    compared: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct SeveralSearches(#[serde(with = "StressReport")] StressReport);

impl Stored {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, LARGEST_RESULT)?;
        let (text, name) = (files::decode(&bytes), path.display());
        let TellingKeys { version, submissions, students, seed, compared } = parse(&text, path)?;
        ensure!(
            version == u64::from(JSON_VERSION),
            "{name} is a result of version {version}, and this tribunal reads version {JSON_VERSION}"
        );
        let mut stored = match (submissions, seed) {
            _ if students.is_some() => {
                let result: GradesResult = parse(&text, path)?;
                ensure!(!result.problems.is_empty(), "{name} holds no problem");
                Self::Grades(result.into())
            }
            (Some(_), None) => Self::Validation(parse(&text, path)?),
            (Some(_), Some(_)) => {
                let SeveralSearches(report) = parse(&text, path)?;
                ensure!(!report.submissions.is_empty(), "{name} holds no submission");
                // Each has come to an input of its own, so no other run carries on exactly from there.
                ensure!(!report.is_interrupted(), "{name} was interrupted, and has several submissions; run it again");
                Self::Stress(report.into())
            }
            (None, _) => {
                let mut result: StressResult = parse(&text, path)?;
                // Release 0.1.0 compared every run, and did not count them.
                if compared.is_none() {
                    result.compared = result.runs;
                }
                Self::Stress(StressReport::new(vec![result], Vec::new()).into())
            }
        };
        stored.shard().checked().with_context(|| format!("{name} names no real shard"))?;
        stored.add_missing_causes();
        Ok(stored)
    }

    /// The result of a search's first submission. Its plan is that of all.
    pub fn search(&self) -> Option<&StressResult> {
        if let Self::Stress(report) = self { report.submissions.first() } else { None }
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
            Self::Stress(report) => {
                report.submissions.iter_mut().for_each(|one| add(one.verdict, &one.message, &mut one.message_cause))
            }
            Self::Grades(_) => {}
        }
    }

    pub fn shard(&self) -> Shard {
        match self {
            Self::Validation(report) => report.shard,
            Self::Stress(report) => report.submissions[0].shard,
            Self::Grades(result) => result.shard,
        }
    }

    pub fn head(&self) -> (&Heading, &Origin) {
        match self {
            Self::Validation(report) => (&report.heading, &report.origin),
            Self::Stress(report) => (&report.heading, &report.submissions[0].origin),
            Self::Grades(result) => (&result.problems[0].heading, &result.origin),
        }
    }

    /// Each language with the toolchain that it had.
    pub fn toolchains(&self) -> Vec<(&String, &String)> {
        match self {
            Self::Validation(report) => {
                report.submissions.iter().filter_map(|one| one.language.as_ref().zip(one.toolchain.as_ref())).collect()
            }
            Self::Stress(report) => {
                report.submissions.iter().filter_map(|one| one.language.as_ref().zip(one.toolchain.as_ref())).collect()
            }
            Self::Grades(result) => {
                let grades = result.students.iter().flat_map(|student| &student.problems);
                grades
                    .flat_map(|grade| &grade.result)
                    .filter_map(|one| one.language.as_ref().zip(one.toolchain.as_ref()))
                    .collect()
            }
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
            Self::Stress(report) => {
                let (first, others) = (&report.submissions[0], &report.submissions[1..]);
                let others: Vec<_> = others.iter().map(|other| other.origin.digests.get("submission")).collect();
                vec![
                    ("command", "stress".into()),
                    ("seed", report.seed.to_string()),
                    ("budget", format!("{:?}", (first.until, first.budget_ms))),
                    ("submissions", format!("{others:?}")),
                ]
            }
            Self::Grades(result) => {
                let order: Vec<_> = result.problems.iter().map(|one| &one.heading.problem).collect();
                vec![("command", "grade".into()), ("problems", format!("{order:?}"))]
            }
        });
        facts.into_iter().map(|(what, value)| (what.into(), value)).chain(origin.digests.clone()).collect()
    }

    /// The first of its shard's inputs that it tried, counted within the shard.
    pub fn start(&self) -> u64 {
        self.search().map_or(0, |result| result.shard.share_of(result.from))
    }

    /// Whether this run carries on exactly where `earlier` was interrupted.
    pub fn continues(&self, earlier: &Self) -> bool {
        let Some(earlier) = earlier.search() else { return false };
        earlier.interrupted && earlier.verdict == Verdict::AC && earlier.shard.share_of(earlier.next) == self.start()
    }

    pub fn check_finished(&self) -> Result<()> {
        let (interrupted, resume) = match self {
            Self::Validation(report) => (report.interrupted, report.resume.as_ref()),
            Self::Stress(report) => (report.is_interrupted(), report.resume()),
            Self::Grades(result) => (result.interrupted, result.resume.as_ref()),
        };
        match (resume, self) {
            (Some(resume), _) if interrupted => bail!("was interrupted; to carry on: {resume}"),
            _ if interrupted => bail!("was interrupted"),
            (_, Self::Validation(report)) if !super::validation::is_whole(report) => bail!("lacks some of its results"),
            (_, Self::Grades(result)) if !super::grades::is_whole(result) => bail!("lacks some of its results"),
            _ => Ok(()),
        }
    }
}

fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => anyhow!("{} is cut off", path.display()),
        false => anyhow!("{} is not a result of validate, stress or grade: {error}", path.display()),
    })
}

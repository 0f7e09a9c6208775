//! Files that hold all the cases of one problem: cph's `.prob` and cargo-compete's `.yml`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Case, Content};
use crate::language::OnlineJudge;
use crate::model::units::{parse_memory, parse_time};
use crate::model::{Comparison, TokenRules};
use crate::problem::folder::parse_yaml;
use crate::util::files::{self, LARGEST_SOURCE};

/// Where cph keeps its files.
pub const CPH_FOLDER: &str = ".cph";

pub struct Bundle {
    pub path: PathBuf,
    /// Where cph last saw its source.
    pub source: Option<PathBuf>,
    pub cases: Vec<Case>,
    pub settings: BundleSettings,
}

/// What such a file says of its problem.
#[derive(Clone, Copy, Default)]
pub struct BundleSettings {
    pub time: Option<Duration>,
    pub memory: Option<u64>,
    pub comparison: Option<Comparison>,
    pub needs_checker: bool,
    pub judge: Option<OnlineJudge>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cph {
    tests: Vec<BundleEntry>,
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    url: Option<String>,
    src_path: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
struct SuiteKind {
    r#type: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Suite {
    cases: Vec<BundleEntry>,
    timelimit: Option<String>,
    r#match: Option<Match>,
}

#[derive(Deserialize)]
enum Match {
    Exact,
    Lines,
    SplitWhitespace,
    Float { relative_error: Option<f64>, absolute_error: Option<f64> },
    Checker(IgnoredAny),
}

#[derive(Deserialize)]
struct BundleEntry {
    name: Option<String>,
    #[serde(alias = "in")]
    input: String,
    #[serde(alias = "out")]
    output: Option<String>,
}

impl Bundle {
    /// `None` for any other file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let text = || anyhow::Ok(files::decode(&files::clean(files::read(path, LARGEST_SOURCE)?)).into_owned());
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("prob") => read_cph(&text()?, path).map(Some).with_context(|| path.display().to_string()),
            Some("yml" | "yaml") => read_suite(&text()?, path),
            _ => Ok(None),
        }
    }

    fn new(path: &Path, entries: Vec<BundleEntry>, settings: BundleSettings) -> Self {
        let held = |text: String| Content::Held(text.into_bytes().into());
        let case = |(number, entry): (usize, BundleEntry)| Case {
            name: entry.name.unwrap_or_else(|| number.to_string()),
            input: held(entry.input),
            answer: entry.output.map(held),
            options: None,
        };
        Self { path: path.into(), source: None, cases: (1..).zip(entries).map(case).collect(), settings }
    }

    /// cph names it `.a.cpp_DIGEST.prob`, and cargo-compete `a.yml`.
    pub fn is_named_for(path: &Path, submission: &Path) -> bool {
        let stem = path.file_stem().unwrap_or_default();
        match stem.to_string_lossy().strip_prefix('.').and_then(|rest| rest.rsplit_once('_')) {
            Some((source, _)) => submission.file_name() == Some(source.as_ref()),
            None => submission.file_stem() == Some(stem),
        }
    }

    /// Where cargo-compete downloads the problem's other cases to.
    pub fn folder(&self) -> PathBuf {
        self.path.with_extension("")
    }
}

fn read_cph(text: &str, path: &Path) -> Result<Bundle> {
    let mut cph: Cph = serde_json::from_str(text)?;
    // A box that was left blank is stored as an empty text.
    for entry in &mut cph.tests {
        entry.output.take_if(|output| output.is_empty());
    }
    cph.tests.retain(|entry| !entry.input.is_empty() || entry.output.is_some());
    let time = cph.time_limit.filter(|&millis| millis > 0.0).map(|millis| parse_time(&format!("{millis}ms")));
    let memory = cph.memory_limit.filter(|&mib| mib > 0.0).map(|mib| parse_memory(&mib.to_string()));
    let judge = cph.url.as_deref().and_then(OnlineJudge::recognise);
    let settings =
        BundleSettings { time: time.transpose()?, memory: memory.transpose()?, judge, ..BundleSettings::default() };
    Ok(Bundle { source: cph.src_path, ..Bundle::new(path, cph.tests, settings) })
}

fn read_suite(text: &str, path: &Path) -> Result<Option<Bundle>> {
    let has_batch_line = || text.lines().any(|line| line.trim_end() == "type: Batch");
    let is_suite = match parse_yaml::<SuiteKind>(text, path) {
        Ok(kind) => kind.r#type.as_deref() == Some("Batch"),
        Err(_) => has_batch_line(),
    };
    if !is_suite {
        return Ok(None);
    }
    let suite: Suite = parse_yaml(text, path)?;
    let comparison = match suite.r#match {
        Some(Match::Exact) => Some(Comparison::Exact),
        Some(Match::SplitWhitespace) => Some(Comparison::Tokens(TokenRules::default())),
        Some(Match::Float { relative_error: relative, absolute_error: absolute }) => {
            let rules = TokenRules { absolute, relative, forgives_rounding: true, ..TokenRules::default() };
            Some(Comparison::Tokens(rules))
        }
        Some(Match::Lines | Match::Checker(_)) | None => None,
    };
    let needs_checker = matches!(suite.r#match, Some(Match::Checker(_)));
    let origin = || format!("{}: timelimit", path.display());
    let time = suite.timelimit.as_deref().map(parse_time).transpose().with_context(origin)?;
    let settings = BundleSettings { time, comparison, needs_checker, ..BundleSettings::default() };
    Ok(Some(Bundle::new(path, suite.cases, settings)))
}

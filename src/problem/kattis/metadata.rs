//! `problem.yaml`. The keys of either version are honoured in both; the version sets the defaults.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::yaml::Loose;
use super::{FILE, domjudge};
use crate::language::{Constants, OnlineJudge};
use crate::model::Limits;
use crate::model::units::{parse_memory, parse_time};
use crate::problem::Problem;
use crate::problem::expectations::Timing;
use crate::problem::folder::{self, Folder};
use crate::util::files;

const LEGACY_VERSIONS: [&str; 2] = ["legacy", "legacy-icpc"];
const CURRENT_VERSIONS: [&str; 4] = ["2025-09", "2025-09-draft", "2023-07", "2023-07-draft"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Metadata {
    problem_format_version: Option<String>,
    r#type: Option<Loose>,
    name: Option<Loose>,
    limits: Option<LimitKeys>,
    validation: Option<Loose>,
    pub validator_flags: Option<String>,
    constants: Option<BTreeMap<String, Loose>>,
    languages: Option<Loose>,
    allow_file_writing: IgnoredAny,
    uuid: IgnoredAny,
    version: IgnoredAny,
    author: IgnoredAny,
    credits: IgnoredAny,
    source: IgnoredAny,
    source_url: IgnoredAny,
    license: IgnoredAny,
    rights_owner: IgnoredAny,
    embargo_until: IgnoredAny,
    keywords: IgnoredAny,
    #[serde(alias = "grading")]
    scoring: Option<Loose>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LimitKeys {
    time_limit: Option<f64>,
    time_resolution: Option<f64>,
    time_multipliers: Multipliers,
    time_multiplier: Option<f64>,
    time_safety_margin: Option<f64>,
    memory: Option<f64>,
    output: Option<f64>,
    code: Option<f64>,
    validation_time: Option<f64>,
    validation_memory: Option<f64>,
    validation_output: Option<f64>,
    validation_passes: Option<u32>,
    compilation_time: Option<f64>,
    compilation_memory: Option<f64>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
    time_limit_to_tle: Option<f64>,
}

impl Metadata {
    pub fn read(folder: &Folder) -> Result<Self> {
        let Some(path) = folder.optional(FILE)? else { return Ok(Self::default()) };
        let text = files::read_settings(&path)?;
        let mut metadata: Self = folder::parse_yaml(&text, &path)?;
        for value in metadata.constants.iter_mut().flat_map(BTreeMap::values_mut).chain(&mut metadata.name) {
            value.restore_spelling(&text);
        }
        Ok(metadata)
    }

    pub fn is_legacy(&self) -> bool {
        self.problem_format_version.as_deref().is_none_or(|version| LEGACY_VERSIONS.contains(&version))
    }

    /// The words of `type` and `validation`.
    fn traits(&self) -> impl Iterator<Item = String> {
        [&self.r#type, &self.validation].into_iter().flatten().flat_map(|value| match value {
            Loose::Map(switches) => {
                switches.iter().filter(|(_, on)| on.text() != Some("false")).map(|(name, _)| name.clone()).collect()
            }
            words => words.words().unwrap_or_default(),
        })
    }

    pub fn has_trait(&self, wanted: &str) -> bool {
        self.traits().any(|word| word == wanted)
    }

    pub fn is_scoring(&self) -> bool {
        self.has_trait("scoring")
    }

    /// Whether a lower score is a better one.
    pub fn minimises(&self) -> bool {
        matches!(&self.scoring, Some(Loose::Map(keys)) if keys.get("objective").and_then(Loose::text) == Some("min"))
    }

    pub fn most_passes(&self) -> u32 {
        self.limits.and_then(|limits| limits.validation_passes).unwrap_or(2)
    }

    /// The problem with its name and limits, unless it is of a kind that cannot be judged.
    pub fn problem(&self, folder: &Folder, stamp: String) -> Result<Problem> {
        if let Some(version) = self.problem_format_version.as_deref().filter(|_| !self.is_legacy()) {
            ensure!(CURRENT_VERSIONS.contains(&version), "version {version} is not supported, only legacy and 2025-09");
        }
        for word in self.traits() {
            match word.as_str() {
                "pass-fail" | "interactive" | "default" | "custom" | "scoring" | "score" | "multi-pass" => {}
                "submit-answer" => bail!("{word} problems are not supported"),
                _ => bail!("{word:?} is no known type of problem or validation"),
            }
        }
        let mut problem = Problem::new(folder.name());
        let name = match &self.name {
            Some(Loose::Map(names)) => names.get("en").or(names.values().next()),
            name => name.as_ref(),
        };
        problem.title = name.and_then(Loose::text).map(Into::into).or(domjudge::setting(folder, "name")?);
        problem.set_judge(OnlineJudge::Icpc);
        problem.expectations.cover_every_case = !self.is_legacy();
        self.set_limits(&mut problem, folder, stamp)?;
        Ok(problem)
    }

    fn set_limits(&self, problem: &mut Problem, folder: &Folder, stamp: String) -> Result<()> {
        let keys = self.limits.unwrap_or_default();
        let time = |key: &'static str, seconds: f64| parse_time(&seconds.to_string()).context(key);
        let size = |key: &'static str, mib: f64| parse_memory(&mib.to_string()).context(key);
        let stated = match keys.time_limit {
            Some(seconds) => Some(time("time_limit", seconds)?),
            None => domjudge::time_limit(folder)?,
        };
        let usual_memory = if self.is_legacy() { 1024.0 } else { 2048.0 };
        problem.limits = Limits {
            time: stated.unwrap_or(problem.limits.time),
            memory: size("memory", keys.memory.unwrap_or(usual_memory))?,
            output: size("output", keys.output.unwrap_or(8.0))?,
        };
        // These are guarantees, so a helper may get more.
        let usual = problem.rules.helper_limits;
        problem.rules.helper_limits = Limits {
            time: time("validation_time", keys.validation_time.unwrap_or(60.0))?,
            memory: size("validation_memory", keys.validation_memory.unwrap_or(2048.0))?.max(usual.memory),
            output: size("validation_output", keys.validation_output.unwrap_or(8.0))?.max(usual.output),
        };

        let (lower, upper) = if self.is_legacy() { (5.0, 2.0) } else { (2.0, 1.5) };
        let lower_margin = keys.time_multipliers.ac_to_time_limit.or(keys.time_multiplier).unwrap_or(lower);
        let upper_margin = keys.time_multipliers.time_limit_to_tle.or(keys.time_safety_margin).unwrap_or(upper);
        let is_sane = |margin| (1.0..=1000.0).contains(&margin);
        ensure!(is_sane(lower_margin) && is_sane(upper_margin), "a time multiplier must be between 1 and 1000");
        problem.expectations.timing = Some(Timing {
            is_derived: stated.is_none(),
            lower_margin,
            upper_margin,
            resolution: time("time_resolution", keys.time_resolution.unwrap_or(1.0))?,
            is_strict: !self.is_legacy(),
            stamp,
        });

        let unenforced = [
            ("languages", self.languages.as_ref().is_some_and(|languages| languages.text() != Some("all"))),
            ("limits.code", keys.code.is_some()),
            ("limits.compilation_time", keys.compilation_time.is_some()),
            ("limits.compilation_memory", keys.compilation_memory.is_some()),
        ];
        for (key, _) in unenforced.into_iter().filter(|(_, is_set)| *is_set) {
            problem.expectations.skip(key, "this key is not enforced");
        }
        Ok(())
    }

    pub fn constants(&self) -> Result<Constants> {
        let mut values = BTreeMap::new();
        for (name, constant) in self.constants.iter().flatten() {
            let variants = match constant {
                Loose::Map(variants) => variants.clone(),
                plain => BTreeMap::from([("value".into(), plain.clone())]),
            };
            let value = variants.get("value").and_then(Loose::text);
            values.insert(name.clone(), value.with_context(|| format!("the constant {name} has no value"))?.into());
            values.extend(
                variants.iter().filter_map(|(key, value)| Some((format!("{name}.{key}"), value.text()?.into()))),
            );
        }
        Ok(Constants(values))
    }
}

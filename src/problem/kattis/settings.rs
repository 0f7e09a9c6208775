//! The settings of a group or of one case, with what it inherits from the groups above it.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Package;
use super::yaml::Loose;
use crate::problem::folder;
use crate::util::files;

pub(super) const GROUP_FILES: [&str; 2] = ["testdata.yaml", "test_group.yaml"];

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct GroupSettings {
    pub args: Option<Vec<String>>,
    #[serde(alias = "input_validator_flags")]
    pub input_validator_args: Option<Loose>,
    #[serde(alias = "output_validator_flags")]
    pub output_validator_args: Option<Loose>,
    pub grading: Option<Grading>,
    pub grader_flags: Option<String>,
    pub on_reject: Option<OnReject>,
    pub accept_score: Option<Loose>,
    pub reject_score: Option<Loose>,
    pub range: Option<Loose>,
    // The keys from here on are not inherited.
    pub max_score: Option<Loose>,
    pub score_aggregation: Option<Aggregation>,
    pub require_pass: Option<Loose>,
    /// Where the drafts of 2023-07 had those three.
    pub scoring: Option<IgnoredAny>,
    static_validation_score: IgnoredAny,
    static_validator_args: IgnoredAny,
    input_visualizer_args: IgnoredAny,
    output_visualizer_args: IgnoredAny,
    full_feedback: IgnoredAny,
    hint: IgnoredAny,
    description: IgnoredAny,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Grading {
    Default,
    Custom,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum OnReject {
    Break,
    Continue,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Aggregation {
    PassFail,
    Sum,
    Min,
}

impl GroupSettings {
    /// These, with the inherited ones where they say nothing.
    fn over(self, above: Self) -> Self {
        Self {
            args: self.args.or(above.args),
            input_validator_args: self.input_validator_args.or(above.input_validator_args),
            output_validator_args: self.output_validator_args.or(above.output_validator_args),
            grading: self.grading.or(above.grading),
            grader_flags: self.grader_flags.or(above.grader_flags),
            on_reject: self.on_reject.or(above.on_reject),
            accept_score: self.accept_score.or(above.accept_score),
            reject_score: self.reject_score.or(above.reject_score),
            range: self.range.or(above.range),
            ..self
        }
    }
}

impl Package<'_> {
    /// problemtools grades by those keys under any version, so packages that name a newer one have them.
    pub(super) fn has_only_legacy_score_keys(&self, data: &Path) -> Result<bool> {
        let mut has_legacy = false;
        for entry in files::walk(data) {
            let entry = entry?;
            let is_attached =
                entry.path().strip_prefix(data)?.iter().any(|part| files::has_ending(part.as_ref(), &["files"]));
            if is_attached || !GROUP_FILES.iter().any(|file| entry.file_name() == *file) {
                continue;
            }
            let own = self.settings(entry.path(), GroupSettings::default())?;
            if own.max_score.is_some() || own.score_aggregation.is_some() || own.require_pass.is_some() {
                return Ok(false);
            }
            has_legacy |= own.accept_score.is_some()
                || own.range.is_some()
                || own.grader_flags.is_some()
                || own.grading.is_some();
        }
        Ok(has_legacy)
    }

    pub(super) fn group_settings(&self, group: &Path, inherited: GroupSettings) -> Result<GroupSettings> {
        let inherited = GroupSettings::default().over(inherited);
        GROUP_FILES.iter().try_fold(inherited, |settings, file| self.settings(&group.join(file), settings))
    }

    pub(super) fn settings(&self, path: &Path, inherited: GroupSettings) -> Result<GroupSettings> {
        if !path.exists() {
            return Ok(inherited);
        }
        let text = self.constants.fill_in(files::read_settings(path)?.into_bytes())?;
        let text = files::decode(&text);
        let mut own: GroupSettings = folder::parse_yaml(&text, path)?;
        for args in [&mut own.input_validator_args, &mut own.output_validator_args].into_iter().flatten() {
            args.restore_spelling(&text);
        }
        Ok(own.over(inherited))
    }
}

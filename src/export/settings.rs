//! The keys of `test_group.yaml`, and of the file beside a case.

use std::collections::BTreeMap;

use super::groups::{FlatGroup, ScoreAggregation};
use super::programs::WrittenHelpers;
use super::{PackageWriter, description, yaml};
use crate::model::{Comparison, Spacing};
use crate::problem::CaseOptions;

impl PackageWriter<'_> {
    pub(super) fn case_settings(
        &self,
        options: &CaseOptions,
        group: Option<&FlatGroup>,
        helpers: &WrittenHelpers,
    ) -> String {
        let mut by_validator = BTreeMap::new();
        for (path, name) in &helpers.validators {
            let args = options.validator_args.get(path).map_or(&[][..], Vec::as_slice);
            // The judge adds the submission's arguments by itself.
            by_validator.insert(name.as_str(), args.strip_suffix(&options.args[..]).unwrap_or(args).to_vec());
        }
        if let Some(group) = group.filter(|_| helpers.has_description) {
            by_validator.insert(
                description::NAME,
                group.range.iter().filter_map(|range| description::argument(range)).collect(),
            );
        }
        by_validator.retain(|_, args| !args.is_empty());

        let mut for_output =
            if helpers.is_output_validator_adapted { self.adapter_args(options, group) } else { Vec::new() };
        for_output.extend(match self.problem.mode.comparison(options) {
            Some(_) if helpers.is_output_validator_adapted => Vec::new(),
            Some(comparison) => flags_of(comparison),
            None => [&options.checker_args[..], &options.group_args].concat(),
        });

        let settings = [
            ("args", options.args.is_empty(), yaml(&options.args)),
            ("input_validator_args", by_validator.is_empty(), yaml(&by_validator)),
            ("output_validator_args", for_output.is_empty(), yaml(&for_output)),
        ];
        settings
            .iter()
            .filter(|(_, is_empty, _)| !is_empty)
            .map(|(key, _, value)| format!("{key}: {value}\n"))
            .collect()
    }

    /// As `adapter.py` describes them.
    fn adapter_args(&self, options: &CaseOptions, group: Option<&FlatGroup>) -> Vec<String> {
        let has_programs = !self.problem.mode.is_batch() || !self.problem.mode.checker_programs().is_empty();
        let scored = group.filter(|group| group.aggregation != ScoreAggregation::PassFail && has_programs);
        let worth =
            scored.map_or(options.worth, |group| group.case_points).filter(|worth| worth.0 > 0.0 && has_programs);
        let score = scored.map(|group| if group.points.is_some() { "--score=share" } else { "--score=points" });
        worth.map(|worth| format!("--worth={}", worth.0)).into_iter().chain(score.map(Into::into)).collect()
    }
}

pub(super) fn group_settings(group: &FlatGroup) -> String {
    let points = group.points.map_or("unbounded".into(), |points| format!("{:.0}", points.0));
    let mut text = format!("max_score: {points}\nscore_aggregation: {}\n", yaml(&group.aggregation));
    if !group.requires.is_empty() {
        text += &format!("require_pass: {}\n", yaml(&group.requires));
    }
    text
}

/// For the default output validator.
pub(super) fn flags_of(comparison: Comparison) -> Vec<String> {
    let Comparison::Tokens(rules) = comparison else {
        return vec!["case_sensitive".into(), "space_change_sensitive".into()];
    };
    let mut flags = Vec::new();
    if !rules.ignore_case {
        flags.push("case_sensitive".into());
    }
    if rules.spacing == Spacing::Same {
        flags.push("space_change_sensitive".into());
    }
    for (flag, tolerance) in
        [("float_absolute_tolerance", rules.absolute), ("float_relative_tolerance", rules.relative)]
    {
        if let Some(tolerance) = tolerance {
            flags.extend([flag.into(), format!("{tolerance:e}")]);
        }
    }
    flags
}

//! `data/`: the cases, with the settings that each inherits from the groups above it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::groups::DataFolder;
use super::settings::GroupSettings;
use super::yaml::Loose;
use super::{Package, list};
use crate::model::results::Skipped;
use crate::model::scoring::GroupMember;
use crate::model::{Comparison, Spacing, TokenRules};
use crate::problem::expectations::Probe;
use crate::problem::{Case, CaseHome, CaseOptions, Checker, Content, Mode, folder};
use crate::util::files::LARGEST_CASE;

impl Package<'_> {
    pub(super) fn read_data(&mut self) -> Result<()> {
        let missing = || format!("{} has no data folder (expected data/secret/NAME.in)", self.folder.root.display());
        let top = self.folder.optional("data")?.filter(|top| top.is_dir()).with_context(missing)?;
        self.has_legacy_grading |= self.metadata.is_scoring() && self.has_only_legacy_score_keys(&top)?;
        let settings = self.group_settings(&top, GroupSettings::default())?;
        let mut members = Vec::new();
        for group in list(&top)?.into_iter().filter(|group| top.join(group).is_dir()) {
            match group.as_str() {
                "sample" | "secret" => members.extend(self.read_group(&top.join(&group), &group, settings.clone())?),
                "invalid_input" | "invalid_output" | "valid_output" => {
                    self.read_group(&top.join(&group), &group, settings.clone())?;
                }
                _ => self.leave_out(&group, "the format has no such group"),
            }
        }
        for name in list(&top)?.into_iter().filter(|name| name.ends_with(".in") && top.join(name).is_file()) {
            self.leave_out(&name, "cases belong in data/sample or data/secret");
        }
        ensure!(!self.problem.cases.is_empty(), "no cases in {} (expected secret/NAME.in)", top.display());
        self.problem.case_files.home = Some(CaseHome { answer_ending: "ans", ..CaseHome::plain(top.join("secret")) });
        let secret = self.group_settings(&top.join("secret"), settings.clone())?;
        self.problem.rules.usual_options = self.options(&secret).with_context(|| top.display().to_string())?;
        self.set_scoring(DataFolder { path: &top, name: "", settings: &settings, members })
    }

    fn read_group(&mut self, path: &Path, group: &str, inherited: GroupSettings) -> Result<Vec<GroupMember>> {
        let (settings, mut members) = (self.group_settings(path, inherited)?, Vec::new());
        let mut names = list(path)?;
        names.sort_by_cached_key(|name| name.strip_suffix(".in").unwrap_or(name).to_owned());
        for name in names {
            let (inner, full_name) = (path.join(&name), format!("{group}/{name}"));
            match name.rsplit_once('.') {
                Some((_, "files")) => {}
                _ if inner.is_dir() => members.extend(self.read_group(&inner, &full_name, settings.clone())?),
                Some((_, "in")) if !is_legal_name(&name) && !inner.with_extension("ans").exists() => {
                    self.leave_out(&full_name, "it has no answer, and the format does not allow its name");
                }
                Some((stem, "in")) => {
                    let name = format!("{group}/{stem}");
                    self.read_case(inner, name.clone(), settings.clone())?;
                    members.push(GroupMember::case(name));
                }
                Some((_, "ans")) if !inner.with_extension("in").exists() => {
                    self.leave_out(&full_name, "it has no input file beside it");
                }
                _ => {}
            }
        }
        self.members_of(DataFolder { path, name: group, settings: &settings, members })
    }

    fn leave_out(&mut self, name: &str, reason: &str) {
        self.problem.case_files.unused.push(Skipped { name: format!("data/{name}"), reason: reason.into() });
    }

    fn read_case(&mut self, input: PathBuf, name: String, inherited: GroupSettings) -> Result<()> {
        let beside = |ending: &str| Some(input.with_extension(ending)).filter(|path| path.exists());
        let needed = |ending: &str| {
            beside(ending).with_context(|| format!("{} has no .{ending} file beside it", input.display()))
        };
        let settings = self.settings(&input.with_extension("yaml"), inherited)?;
        let mut options = self.options(&settings).with_context(|| input.display().to_string())?;
        if let Some(tree) = beside("files") {
            let tree = folder::read_tree(&tree, LARGEST_CASE)?;
            options.files = tree.into_iter().map(|(name, content)| (name, content.into())).collect();
        }
        let group = name.split('/').next().unwrap_or_default().to_owned();
        let is_batch = self.problem.mode.is_batch();
        let answer = if !is_batch || group == "invalid_input" { beside("ans") } else { Some(needed("ans")?) };
        let case = Case {
            name,
            input: Content::File(input.clone()),
            answer: answer.clone().map(Content::File),
            options: Some(Arc::new(options)),
        };
        // What a statement shows as the output must pass.
        let shown = beside("out").or(answer.filter(|_| group == "sample" && beside("ans.statement").is_none()));
        let probe = |output, is_valid| Probe { case: case.clone(), output, is_valid };
        let probes = &mut self.problem.expectations.probes;
        match group.as_str() {
            "invalid_input" => probes.push(probe(None, false)),
            "invalid_output" | "valid_output" if !is_batch => {
                self.problem
                    .expectations
                    .skip(&case.name, "an interactive or multi-pass problem has no output to test");
            }
            "invalid_output" | "valid_output" => {
                probes.extend([probe(None, true), probe(Some(needed("out")?), group == "valid_output")]);
            }
            _ => {
                probes.extend(shown.filter(|_| is_batch).map(|shown| probe(Some(shown), true)));
                self.problem.cases.push(case);
            }
        }
        Ok(())
    }

    fn options(&self, settings: &GroupSettings) -> Result<CaseOptions> {
        let flags = self.metadata.validator_flags.as_deref().unwrap_or_default();
        let mut checker_args: Vec<String> = flags.split_whitespace().map(Into::into).collect();
        if let Some(args) = &settings.output_validator_args {
            checker_args.extend(args.words().context("flags for one named output validator are not supported")?);
        }
        let args = settings.args.clone().unwrap_or_default();
        let mut options = CaseOptions { args, checker_args, ..CaseOptions::default() };
        if matches!(self.problem.mode, Mode::Batch { checker: Checker::PerCase, .. }) {
            options.comparison = default_validator(&options.checker_args)?;
        }
        for validator in &self.problem.inputs.validators {
            let path = &validator.source.path;
            let own = settings.input_validator_args.as_ref().and_then(|args| args_for(path, args));
            options.validator_args.insert(path.clone(), [own.unwrap_or_default(), options.args.clone()].concat());
        }
        Ok(options)
    }
}

fn is_legal_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

/// The arguments are for all validators, or a map by name, or a legacy `name` with its `flags`.
fn args_for(validator: &Path, args: &Loose) -> Option<Vec<String>> {
    let Loose::Map(map) = args else { return args.words() };
    let is_named = |name: &str| [validator.file_name(), validator.file_stem()].contains(&Some(name.as_ref()));
    match map.get("name").and_then(Loose::text).zip(map.get("flags")) {
        Some((name, flags)) => flags.words().filter(|_| is_named(name)),
        None => map.iter().find(|(name, _)| is_named(name))?.1.words(),
    }
}

/// A later tolerance replaces an earlier one, so that a legacy group can override the problem's.
fn default_validator(flags: &[String]) -> Result<Comparison> {
    let mut rules = TokenRules { ignore_case: true, ..TokenRules::default() };
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let mut tolerance = || {
            let value =
                flags.next().and_then(|value| value.parse().ok()).filter(|value| (0.0..f64::MAX).contains(value));
            value.map(Some).with_context(|| format!("{flag} needs a tolerance such as 1e-6"))
        };
        match flag.as_str() {
            "case_sensitive" => rules.ignore_case = false,
            "space_change_sensitive" => rules.spacing = Spacing::Same,
            "float_absolute_tolerance" => rules.absolute = tolerance()?,
            "float_relative_tolerance" => rules.relative = tolerance()?,
            "float_tolerance" => [rules.absolute, rules.relative] = [tolerance()?; 2],
            _ => bail!("the default output validator has no flag {flag:?}"),
        }
    }
    Ok(Comparison::Tokens(rules))
}

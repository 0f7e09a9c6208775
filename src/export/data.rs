//! `data/`: the cases with their settings, and the tests of the validators.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::cases::ReadyCase;
use super::groups::{CaseFolder, FlatGroup, SAMPLE, ScoreAggregation};
use super::programs::WrittenHelpers;
use super::{PackageWriter, description, names, yaml};
use crate::judge::{Judge, Spelling, Test, validate_input};
use crate::model::results::package::{Addition, Loss};
use crate::model::{Comparison, Spacing};
use crate::problem::expectations::Probe;
use crate::problem::{CaseOptions, Checker, Content, Convention, Mode};
use crate::util::files::{self, LARGEST_CASE};

/// What an ICPC package may have beside a sample, for its statement.
const SHOWN_ENDINGS: [&str; 5] = ["interaction", "in.statement", "ans.statement", "in.download", "ans.download"];

impl PackageWriter<'_> {
    pub(super) fn write_data(
        &mut self,
        cases: &[ReadyCase],
        folders: &[CaseFolder],
        helpers: &WrittenHelpers,
    ) -> Result<()> {
        for folder in folders {
            self.write_folder(cases, folder, helpers)?;
            let count = if folder.path == SAMPLE { &mut self.result.samples } else { &mut self.result.secret_cases };
            *count += folder.cases.len();
        }
        self.result.groups = folders.iter().filter(|folder| folder.path.contains('/')).count();
        if self.result.samples == 0 {
            self.result.to_add.push(Addition::Sample);
        }
        // Unless it is told this, BAPCtools demands that an output validator forgive spacing and letter case.
        let takes_flags = self.problem.mode.checker_programs().iter().any(|own| own.convention == Convention::Kattis);
        if helpers.is_output_validator_adapted && self.problem.mode.interactor().is_none() && !takes_flags {
            let settings = format!("output_validator_args: {}\n", yaml(&flags_of(Comparison::Exact)));
            self.draft.write("data/valid_output/test_group.yaml", settings)?;
        }
        let mut taken = HashSet::new();
        self.problem.expectations.probes.iter().try_for_each(|probe| self.write_probe(probe, helpers, &mut taken))
    }

    fn write_folder(&mut self, cases: &[ReadyCase], folder: &CaseFolder, helpers: &WrittenHelpers) -> Result<()> {
        let group = folder.group.as_ref();
        let settings_of =
            |&(at, _): &(usize, String)| self.case_settings(cases[at].options(self.problem), group, helpers);
        let settings = Vec::from_iter(folder.cases.iter().map(settings_of));
        let shared = settings.first().filter(|first| settings.iter().all(|other| other == *first));
        let own = group.map(group_settings).unwrap_or_default() + shared.map_or("", String::as_str);
        if !own.is_empty() {
            self.draft.write(&format!("data/{}/test_group.yaml", folder.path), own)?;
        }
        for ((at, name), settings) in folder.cases.iter().zip(&settings) {
            let (case, stem) = (&cases[*at], format!("data/{}/{name}", folder.path));
            self.draft.link(&format!("{stem}.in"), &case.input)?;
            self.draft.link(&format!("{stem}.ans"), &case.answer)?;
            self.write_beside(&stem, if shared.is_some() { "" } else { settings }, case.options(self.problem))?;
            if let Some(file) = &self.problem.mode.files().input {
                self.draft.link(&format!("{stem}.files/{file}"), &case.input)?;
            }
            if folder.path == SAMPLE {
                self.write_shown(&stem, &self.problem.cases[*at].input)?;
            }
        }
        Ok(())
    }

    fn write_beside(&self, stem: &str, settings: &str, options: &CaseOptions) -> Result<()> {
        if !settings.is_empty() {
            self.draft.write(&format!("{stem}.yaml"), settings)?;
        }
        options
            .files
            .iter()
            .try_for_each(|(name, content)| self.draft.write(&format!("{stem}.files/{name}"), &**content))
    }

    fn write_shown(&mut self, stem: &str, input: &Content) -> Result<()> {
        let mut is_shown = self.problem.mode.is_batch();
        if let (Content::File(input), true) = (input, self.problem.is_icpc_package()) {
            for ending in SHOWN_ENDINGS.into_iter().filter(|ending| input.with_extension(ending).is_file()) {
                self.draft
                    .write(&format!("{stem}.{ending}"), files::read(&input.with_extension(ending), LARGEST_CASE)?)?;
                is_shown = true;
            }
        }
        if !is_shown && !self.result.to_add.contains(&Addition::Interaction) {
            self.result.to_add.push(Addition::Interaction);
        }
        Ok(())
    }

    fn case_settings(&self, options: &CaseOptions, group: Option<&FlatGroup>, helpers: &WrittenHelpers) -> String {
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
        for_output.extend(match self.problem.mode {
            Mode::Batch { checker: Checker::BuiltIn(_), .. } if helpers.is_output_validator_adapted => Vec::new(),
            Mode::Batch { checker: Checker::BuiltIn(comparison), .. } => flags_of(comparison),
            Mode::Batch { checker: Checker::PerCase, .. } => flags_of(options.comparison),
            _ => [&options.checker_args[..], &options.group_args].concat(),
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

    fn write_probe(&mut self, probe: &Probe, helpers: &WrittenHelpers, taken: &mut HashSet<String>) -> Result<()> {
        let Probe { case, output, is_valid } = probe;
        let read = |path: &Path| files::read(path, LARGEST_CASE).map(|text| self.as_judged(text));
        let (Content::File(input), problem) = (&case.input, self.problem) else { return Ok(()) };
        let answer = if let Some(Content::File(answer)) = &case.answer { Some(answer) } else { None };
        let folder = match (output, is_valid) {
            (None, false) => "invalid_input",
            // The package's own cases, and the inputs of the other tests, show that valid inputs pass.
            (None, true) => return Ok(()),
            (Some(output), true) if Some(output) == answer => return Ok(()),
            (Some(_), true) => "valid_output",
            (Some(_), false) => "invalid_output",
        };
        let input = read(input)?;
        if output.is_some() {
            let test = Test { options: case.options.clone(), ..Test::of(input.clone().into()) };
            let objection = || validate_input(&mut Judge::cold(self.programs), &test, Spelling::Strict);
            if !problem.mode.is_batch() || (!problem.is_icpc_package() && objection()?.is_some()) {
                self.result.not_carried.push(Loss::Probe { name: case.name.clone() });
                return Ok(());
            }
        }
        let own_name = case.name.rsplit('/').next().unwrap_or_default().replace('.', "-");
        let stem = format!("data/{folder}/{}", names::unused(&own_name, taken));
        self.draft.write(&format!("{stem}.in"), input)?;
        if let Some((output, answer)) = output.as_ref().zip(answer) {
            self.draft.write(&format!("{stem}.out"), read(output)?)?;
            self.draft.write(&format!("{stem}.ans"), read(answer)?)?;
        }
        let options = case.options.as_deref().unwrap_or(&problem.rules.usual_options);
        self.write_beside(&stem, &self.case_settings(options, None, helpers), options)
    }

    /// A probe's layout may be its point, so it stays, but for what the source does not see.
    fn as_judged(&self, text: Vec<u8>) -> Vec<u8> {
        if self.problem.rules.forgives_crlf { files::clean(text) } else { text }
    }
}

fn group_settings(group: &FlatGroup) -> String {
    let points = group.points.map_or("unbounded".into(), |points| format!("{:.0}", points.0));
    let mut text = format!("max_score: {points}\nscore_aggregation: {}\n", yaml(&group.aggregation));
    if !group.requires.is_empty() {
        text += &format!("require_pass: {}\n", yaml(&group.requires));
    }
    text
}

/// For the default output validator.
fn flags_of(comparison: Comparison) -> Vec<String> {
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

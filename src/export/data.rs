//! `data/`: the cases with their settings, and the tests of the validators.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::cases::ReadyCase;
use super::folders::{CaseFolder, SAMPLE};
use super::programs::WrittenHelpers;
use super::settings::{flags_of, group_settings};
use super::{PackageWriter, names, yaml};
use crate::judge::{Judge, Spelling, Test, validate_input};
use crate::model::Comparison;
use crate::model::results::package::{Addition, Loss};
use crate::problem::expectations::Probe;
use crate::problem::{CaseOptions, Content, Convention};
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
        let settings_of = |&(at, _): &(usize, String)| {
            self.case_settings(self.problem.options_of(&cases[at].options), group, helpers)
        };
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
            self.write_beside(
                &stem,
                if shared.is_some() { "" } else { settings },
                self.problem.options_of(&case.options),
            )?;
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
        if let Content::File(input) = input
            && self.problem.is_icpc_package()
        {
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
        let options = problem.options_of(&case.options);
        self.write_beside(&stem, &self.case_settings(options, None, helpers), options)
    }

    /// A probe's layout may be its point, so it stays, but for what the source does not see.
    fn as_judged(&self, text: Vec<u8>) -> Vec<u8> {
        if self.problem.rules.forgives_crlf { files::clean(text) } else { text }
    }
}

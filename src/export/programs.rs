//! The input validators and the output validator. A program of another convention gets an adapter.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use serde::Serialize;

use super::{PackageWriter, description, names};
use crate::judge::{OwnProgram, Role};
use crate::language::{PROGRAM_FOLDER, Packed};
use crate::model::results::Skipped;
use crate::model::results::package::{Addition, Loss};
use crate::model::scoring::GroupRule;
use crate::model::{Comparison, MIB, Spacing};
use crate::problem::expectations::UNKNOWN_LANGUAGE;
use crate::problem::{Checker, Convention, Mode};

const OUTPUT_VALIDATOR: &str = "output_validator";
const ADAPTER: &str = include_str!("adapter.py");
const RUN: &str = "#!/bin/sh\nexec python3 -I \"$(dirname \"$0\")/adapter.py\" \"$@\"\n";

type ProgramFiles = BTreeMap<String, Vec<u8>>;

/// What the cases' settings must know of the validators.
#[derive(Default)]
pub(super) struct WrittenHelpers {
    /// Each one's name in the package, by its source's path.
    pub validators: BTreeMap<std::path::PathBuf, String>,
    pub has_description: bool,
    pub is_output_validator_adapted: bool,
}

/// The `adapter.json` that `adapter.py` reads.
#[derive(Default, Serialize)]
struct AdapterSettings {
    programs: Vec<AdaptedProgram>,
    comparison: Option<AdaptedComparison>,
    trims: bool,
    points_are_percent: bool,
    accepts_partial_credit: bool,
}

#[derive(Serialize)]
struct AdaptedProgram {
    role: String,
    convention: String,
    command: Vec<String>,
}

/// Those that the default output validator cannot make.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum AdaptedComparison {
    Lines,
    SameWidth,
}

impl PackageWriter<'_> {
    pub(super) fn write_helpers(&mut self) -> Result<WrittenHelpers> {
        let mut helpers = WrittenHelpers::default();
        let mut taken = HashSet::from([description::NAME.to_owned()]);
        for own in self.programs.with_role(Role::Validator) {
            if !self.programs.workspace.builder.table.knows(own.source) {
                let reason = UNKNOWN_LANGUAGE.into();
                self.result.not_carried.push(Loss::Unused(Skipped { name: own.source.file_name(), reason }));
                continue;
            }
            let stem = own.source.path.file_stem().unwrap_or_default().to_string_lossy().replace('.', "_");
            let name = names::unused(&stem, &mut taken);
            self.write_helper(&format!("input_validators/{name}"), &[own], None)?;
            helpers.validators.insert(own.source.path.clone(), name);
        }
        helpers.has_description = self.write_description()?;
        let is_copied = self.documents.files.keys().any(|name| name.starts_with("input_validators/"));
        if helpers.validators.is_empty() && !helpers.has_description && !is_copied {
            self.result.to_add.push(Addition::InputValidator);
        }

        let judging =
            Vec::from_iter(self.programs.with_role(Role::Interactor).chain(self.programs.with_role(Role::Checker)));
        let comparison = match self.problem.mode {
            Mode::Batch { checker: Checker::BuiltIn(Comparison::Lines), .. } => Some(AdaptedComparison::Lines),
            Mode::Batch { checker: Checker::BuiltIn(Comparison::Tokens(rules)), .. } => {
                (rules.spacing == Spacing::SameWidth).then_some(AdaptedComparison::SameWidth)
            }
            _ => None,
        };
        if comparison.is_some() || !judging.is_empty() {
            helpers.is_output_validator_adapted = self.write_helper(OUTPUT_VALIDATOR, &judging, comparison)?;
        }
        Ok(helpers)
    }

    /// Writes one program of the package, which does the work of all these. Tells whether it has the adapter.
    fn write_helper(
        &mut self,
        folder: &str,
        all: &[&OwnProgram],
        comparison: Option<AdaptedComparison>,
    ) -> Result<bool> {
        let builder = &self.programs.workspace.builder;
        let pack = |own: &&OwnProgram| builder.pack(own.source).with_context(|| own.source.path.display().to_string());
        let mut packed: Vec<_> = all.iter().map(pack).collect::<Result<_>>()?;
        let is_adapted = !matches!((all, &packed[..]), ([own], [only]) if self.fits_as_it_is(own, only));
        let files =
            if is_adapted { self.adapted(all, packed, comparison)? } else { as_it_is(all[0], packed.remove(0)) };
        files.iter().try_for_each(|(name, content)| self.draft.write_program(&format!("{folder}/{name}"), content))?;
        Ok(is_adapted)
    }

    fn fits_as_it_is(&self, own: &OwnProgram, packed: &Packed) -> bool {
        // The format allows a score only in some groups, and only with an accepted output.
        let gives_lawful_scores = self.problem.scoring.as_ref().is_none_or(|scoring| {
            self.problem.rules.accepts_partial_credit && !matches!(scoring.root.rule, GroupRule::Legacy(_))
        });
        // Tools disagree on where a folder of Python files starts.
        own.convention == Convention::Kattis
            && (packed.has_headers() || packed.is_scripted() || (is_python(packed) && packed.files.len() == 1))
            && (own.role == Role::Validator || gives_lawful_scores)
    }

    fn adapted(
        &mut self,
        all: &[&OwnProgram],
        packed: Vec<Packed>,
        comparison: Option<AdaptedComparison>,
    ) -> Result<ProgramFiles> {
        let rules = &self.problem.rules;
        let mut settings = AdapterSettings {
            programs: Vec::new(),
            comparison,
            trims: rules.trims_for_checker,
            points_are_percent: rules.points_are_percent,
            accepts_partial_credit: rules.accepts_partial_credit,
        };
        let own_files = [("adapter.py", ADAPTER), ("run", RUN), ("adapter.json", ""), ("build", "")];
        let mut files = ProgramFiles::from(own_files.map(|(name, text)| (name.into(), text.into())));
        let (mut build, mut taken) = ("#!/bin/sh\nset -e\n".to_owned(), HashSet::new());
        for (own, mut packed) in all.iter().zip(packed) {
            let name = names::unused(&own.role.name(), &mut taken);
            if is_promised(&packed) {
                packed.rename_main(&name);
            } else if !packed.is_scripted() {
                let (program, language) = (own.source.file_name(), packed.language.name.clone());
                self.result.to_add.push(Addition::Toolchain { program, language });
            }
            // Some tools take no subfolders, so there is one only where files could collide.
            let collides = |(name, content): (&String, &Vec<u8>)| files.get(name).is_some_and(|other| other != content);
            let is_flat = is_promised(&packed) && !packed.files.iter().any(collides);
            let inside = if is_flat { String::new() } else { format!("/{name}-files") };

            let (building, running) = self.commands(own, &packed, &name)?;
            if !building.is_empty() {
                let command = shlex::try_join(building.iter().map(String::as_str))?;
                build += &if is_flat { format!("{command}\n") } else { format!("(cd .{inside} && {command})\n") };
            }
            let command = running.iter().map(|word| word.replace(PROGRAM_FOLDER, &format!("{PROGRAM_FOLDER}{inside}")));
            let convention = format!("{:?}", own.convention).to_lowercase();
            settings.programs.push(AdaptedProgram { role: own.role.name(), convention, command: command.collect() });
            for (file, content) in packed.files {
                files.insert(format!("{inside}/{file}")[1..].into(), content);
            }
        }
        files.insert("build".into(), build.into_bytes());
        files.insert("adapter.json".into(), (serde_json::to_string_pretty(&settings)? + "\n").into_bytes());
        Ok(files)
    }

    /// Those that build and run it. Where the format promises a tool, they use its name for that.
    fn commands(&self, own: &OwnProgram, packed: &Packed, name: &str) -> Result<(Vec<String>, Vec<String>)> {
        if packed.has_headers() {
            let standard = &packed.language.standard;
            let compiler = if standard.contains("++") { "c++" } else { "cc" };
            let start = [compiler, "-O2", &format!("-std={standard}"), "-o", name].map(String::from);
            let building = [&start[..], &packed.units, &["-lm".into()]].concat();
            return Ok((building, vec![format!("{PROGRAM_FOLDER}/{name}")]));
        }
        if is_promised(packed) {
            return Ok((Vec::new(), vec!["python3".into(), format!("{PROGRAM_FOLDER}/{}", packed.main)]));
        }
        let main_class = &self.programs.prepared(own)?.built.entry;
        Ok((packed.build_command(), packed.run_command(main_class, self.problem.rules.helper_limits.memory / MIB)))
    }
}

/// Whether every judge has its language.
fn is_promised(packed: &Packed) -> bool {
    packed.has_headers() || is_python(packed)
}

pub(super) fn is_python(packed: &Packed) -> bool {
    packed.language.tool().starts_with("py")
}

fn as_it_is(own: &OwnProgram, mut packed: Packed) -> ProgramFiles {
    if !own.source.path.is_dir() {
        packed.rename_main(&own.role.name());
    }
    packed.files
}

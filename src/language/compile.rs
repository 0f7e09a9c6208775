//! Runs a compiler, confined and limited.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use super::products::Products;
use super::source_files::SourceFiles;
use super::{BuildError, Cache, CompileError, Key, Language, Settings, Toolchain, built, defines, template};
use crate::model::units::{show_size, show_time};
use crate::model::{Limits, MIB};
use crate::run::{Blob, Call, Command, Ending, Machine, Program, signal_name};
use crate::util::parallel::lock;

const BUILD_SECONDS: u32 = 30;
const BUILD_MEMORY: u64 = 2048 * MIB;
const BUILD_OUTPUT: u64 = 512 * MIB;

/// How sources are built.
pub(super) struct Recipe {
    pub language: Arc<Language>,
    pub toolchains: Vec<Toolchain>,
    pub sanitized: bool,
    /// Without the defines. One precompiled header serves them all, since the compiler passes it
    /// over if a define would change it.
    pub key: Key,
}

impl Recipe {
    /// Those that the build sees.
    pub fn defines(&self) -> Vec<String> {
        let has_place = self.language.build.iter().any(|word| word == defines::PLACEHOLDER);
        if has_place { self.language.define_words() } else { Vec::new() }
    }

    pub fn command(&self, sources: &SourceFiles) -> Command {
        let language = &self.language;
        let as_path = |name: &str| if name.starts_with(['-', '@']) { format!("./{name}") } else { name.to_owned() };
        let units: Vec<_> = sources.units.iter().map(|unit| as_path(unit)).collect();
        let flags = if self.sanitized { &language.sanitizer_flags } else { &language.flags };
        let lists = [("{flags}", &flags[..]), ("{sources}", &units)];
        let values = [("{standard}", language.standard.as_str()), ("{main}", &as_path(&sources.main))];
        let mut words = template::expand(&language.build, &lists, &values, language);
        if let Some(compiler) = self.toolchains.iter().find(|toolchain| toolchain.is_named(&words[0])) {
            words.splice(1..1, compiler.flags.iter().cloned());
        }
        template::command(words, &self.toolchains)
    }
}

pub struct Compiler {
    pub(super) machine: Arc<Machine>,
    pub(super) cache: Arc<Cache>,
    pub(super) settings: Settings,
    /// The languages whose precompiled header would have helped.
    pub(super) missed_headers: Mutex<BTreeSet<String>>,
    /// The keys of the recipes that were seen to link statically.
    static_recipes: Mutex<BTreeSet<String>>,
}

impl Compiler {
    pub(super) fn new(machine: Arc<Machine>, cache: Arc<Cache>, settings: Settings) -> Self {
        Self { machine, cache, settings, missed_headers: Mutex::default(), static_recipes: Mutex::default() }
    }

    pub(super) fn recipe(
        &self,
        language: &Arc<Language>,
        toolchains: Vec<Toolchain>,
        sanitize: bool,
    ) -> Result<Recipe> {
        let sanitized = sanitize && !language.sanitizer_flags.is_empty();
        // An unconfined compiler may have read what a confined one cannot.
        let how = (&language.build, &language.flags, &language.standard, language.entry, self.machine.is_confined());
        let sanitizer_flags = sanitized.then_some(&language.sanitizer_flags);
        let mut key = Key::new("recipe").with(serde_json::to_vec(&(how, sanitizer_flags))?);
        for compiler in toolchains.iter().filter(|_| !language.build.is_empty()) {
            key = key.with(&compiler.stamp).with(&compiler.version).with_all(&compiler.flags);
        }
        Ok(Recipe { language: language.clone(), toolchains, sanitized, key })
    }

    /// Links dynamically where the compiler has no static libraries.
    pub(super) fn compile(&self, recipe: &Recipe, sources: &SourceFiles) -> Result<Products, BuildError> {
        let command = recipe.command(sources);
        let Some(dynamic) = without_static_linking(&command) else {
            return self.compile_with_header(recipe, command, sources);
        };
        let lacks_libraries = recipe.key.clone().with("has no static libraries");
        if self.cache.get(&lacks_libraries).is_some() {
            return self.compile_with_header(recipe, dynamic, sources);
        }
        match self.compile_with_header(recipe, command, sources) {
            Err(BuildError::Compile(_)) if !self.links_statically(recipe)? => {
                let products = self.compile_with_header(recipe, dynamic, sources)?;
                self.cache.get_or_make(&lacks_libraries, || anyhow::Ok(Products::default()))?;
                Ok(products)
            }
            result => result,
        }
    }

    /// Not cached, since the libraries come and go apart from the compiler.
    fn links_statically(&self, recipe: &Recipe) -> Result<bool, BuildError> {
        let Some(sources) = SourceFiles::self_test(&recipe.language) else { return Ok(true) };
        if lock(&self.static_recipes).contains(&recipe.key.name()) {
            return Ok(true);
        }
        match self.run_compiler(recipe.command(&sources), &sources) {
            Ok(_) => {
                lock(&self.static_recipes).insert(recipe.key.name());
                Ok(true)
            }
            Err(BuildError::Compile(_)) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Gives all that the compiler leaves in its private folder.
    pub(super) fn run_compiler(&self, command: Command, sources: &SourceFiles) -> Result<Products, BuildError> {
        let usual = Duration::from_secs(sources.language.build_seconds.unwrap_or(BUILD_SECONDS).into());
        let limits =
            Limits { time: self.settings.build_time.unwrap_or(usual), memory: BUILD_MEMORY, output: BUILD_OUTPUT };
        let files = sources.files.iter().map(|(name, content)| (name.clone(), content.clone().into())).collect();
        let call = Call { files, stdin: Blob::default(), args: Vec::new() };
        let program = Program::new(command, limits);
        let mut lease = self.machine.lease()?;
        let outcome = self.machine.beside_others(|| lease.run(&program, &call)).0?;
        let printed = [&outcome.output[..outcome.output.len().min(1 << 16)], &outcome.stderr].concat();
        let said = built::restore_names(&printed, lease.folder(), &sources.main, &sources.real_name);
        let cause = match outcome.ending {
            Ending::Exited(0) => return Products::read(lease.folder(), &program.command.readable),
            Ending::Exited(_) if !said.trim().is_empty() => return Err(CompileError::from_compiler(said).into()),
            Ending::Exited(status) => format!("the compiler failed with exit status {status}"),
            Ending::Signaled(signal) => format!("the compiler died of {}", signal_name(signal)),
            Ending::OutOfTime | Ending::Idle => {
                format!("the compiler ran past its time limit of {}", show_time(limits.time))
            }
            Ending::OutOfMemory => format!("the compiler ran past its memory limit of {}", show_size(limits.memory)),
            Ending::OutOfOutput | Ending::OutOfDisk => {
                format!("the compiler wrote more than {}", show_size(limits.output))
            }
        };
        Err(CompileError::cut_short(cause, &said).into())
    }
}

/// `None` if it asks for none.
fn without_static_linking(command: &Command) -> Option<Command> {
    let mut dynamic = command.clone();
    dynamic.argv.retain(|word| !word.as_encoded_bytes().starts_with(b"-static"));
    (dynamic.argv.len() < command.argv.len()).then_some(dynamic)
}

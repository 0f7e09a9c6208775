//! Builds a source once, and keeps the result in the cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::built::Built;
use super::cache::Cache;
use super::compile::{Compiler, Recipe};
use super::definition::EntryKind;
use super::products::Products;
use super::source_files::SourceFiles;
use super::{BuildError, CompileError, Language, Source, Table, Toolchain, jvm};
use crate::util::parallel::lock;

const ENTRY_FILE: &str = ".entry";

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub languages: Option<PathBuf>,
    pub cache: Option<PathBuf>,
    pub cache_bytes: u64,
    pub build_time: Option<Duration>,
    /// Folders of header libraries.
    pub include: Vec<PathBuf>,
    /// The folders of `CPATH` and its like.
    pub include_path: Vec<PathBuf>,
    /// What programs may read besides their own files.
    pub readable: Vec<PathBuf>,
}

pub struct Builder {
    pub table: Table,
    pub compiler: Compiler,
    pub(super) cache: Arc<Cache>,
    pub(super) toolchains: Mutex<HashMap<(String, Option<PathBuf>), Toolchain>>,
}

impl Builder {
    pub fn build(&self, source: &Source) -> Result<Built, BuildError> {
        let mut sources = self.read(source).map_err(BuildError::Unusable)?;
        if let Some(language) = &source.stand_in {
            sources.language = language.clone();
        }
        if source.checked {
            sources.language = sources.language.checked().map_or(sources.language, Arc::new);
        }
        let (language, digest) = (sources.language.clone(), sources.digest.clone());
        match self.build_sources(sources, source) {
            Err(BuildError::Compile(error)) => {
                if language.self_test.is_some() {
                    self.build_self_test(&language, source.sanitize)?;
                }
                Err(CompileError { digest, ..error }.into())
            }
            built => built,
        }
    }

    pub(super) fn read(&self, source: &Source) -> Result<SourceFiles> {
        SourceFiles::read(source, &self.table, &self.compiler.settings, self.compiler.machine.is_confined())
    }

    /// Of a program's files and of how it would be built and run, and so the same on every machine.
    /// What the problem includes is no part of it. It builds nothing.
    /// A pipe, which can be read only once, has an empty digest.
    pub fn digest(&self, source: &Source) -> Result<String> {
        if crate::util::files::is_special(&source.path) {
            return Ok(String::new());
        }
        Ok(self.read(source)?.digest)
    }

    /// Builds the language's `self_test`, which only a broken toolchain cannot.
    pub fn build_self_test(&self, language: &Arc<Language>, sanitize: bool) -> Result<Built> {
        let sources =
            SourceFiles::self_test(language).with_context(|| format!("{} has no self-test", language.name))?;
        match self.build_sources(sources, &Source { sanitize, ..Source::default() }) {
            Err(BuildError::Compile(cause)) => {
                bail!("the {} toolchain cannot build even a trivial program: {}", language.name, cause.message.trim())
            }
            built => Ok(built?),
        }
    }

    pub(super) fn build_sources(&self, mut sources: SourceFiles, source: &Source) -> Result<Built, BuildError> {
        for (name, text) in &sources.language.files {
            sources.files.entry(name.clone()).or_insert_with(|| text.clone().into_bytes());
        }
        sources.language = self.table.set_up(&sources.language, source)?;
        let recipe = self.compiler.recipe(&sources.language, self.toolchains_of(&sources)?, source.sanitize)?;
        let key = recipe.key.clone().with(sources.contents().name()).with(&sources.main).with_all(recipe.defines());
        let key = key.with_all(sources.chosen_units());
        let folder = self.cache.get_or_make(&key, || self.make(&recipe, &sources))?;

        let Recipe { language, toolchains, sanitized, .. } = recipe;
        let entry = match &source.entry {
            Some(entry) => entry.clone(),
            None if language.entry.is_some() => folder.read(ENTRY_FILE)?,
            None => String::new(),
        };
        let is_staged = |name: &String| (language.is_script() || sources.data.contains(name)) && *name != sources.main;
        let staged = sources.files.into_iter().filter(|(name, _)| is_staged(name));
        Ok(Built {
            files: staged.map(|(name, content)| (name, content.into())).collect(),
            also_readable: [sources.in_place, self.compiler.settings.readable.clone()].concat(),
            digest: sources.digest,
            main: sources.main,
            real_name: sources.real_name,
            entry,
            language,
            sanitized,
            toolchains,
            folder,
        })
    }

    fn make(&self, recipe: &Recipe, sources: &SourceFiles) -> Result<Products, BuildError> {
        let mut products = Products::default();
        if recipe.language.build.is_empty() {
            for (name, content) in &sources.files {
                products.add(name, content.clone());
            }
        } else {
            products = self.compiler.compile(recipe, sources)?;
        }
        let entry = match recipe.language.entry {
            Some(EntryKind::Classes) => jvm::entry_among_classes(&products, sources),
            Some(EntryKind::Jar) => jvm::entry_of_jar(&products)?,
            None => return Ok(products),
        };
        let no_main = || CompileError::new(format!("{} compiles to no class with a `main` method", sources.real_name));
        products.add(ENTRY_FILE, entry.ok_or_else(no_main)?.into_bytes());
        Ok(products)
    }

    /// The compiler and the runtime, in that order.
    pub fn toolchains(&self, language: &Language) -> Result<Vec<Toolchain>> {
        let mut names: Vec<_> = [language.build.first(), language.run.first()]
            .into_iter()
            .flatten()
            .filter(|name| !name.contains('{'))
            .collect();
        names.dedup();
        let mut found: Vec<Toolchain> = Vec::new();
        for name in names {
            found.push(self.toolchain(name, found.first().map(Toolchain::folder))?);
        }
        Ok(found)
    }

    fn toolchains_of(&self, sources: &SourceFiles) -> Result<Vec<Toolchain>> {
        let mut toolchains = self.toolchains(&sources.language)?;
        if sources.language.is_script() {
            // A script also gets the toolchains that it mentions.
            let scripts = [sources.main.as_str(), "build", "Makefile"].map(|name| sources.files.get(name));
            let is_mentioned =
                |name: &&String| scripts.iter().flatten().any(|script| script.contains_str(name.trim_end_matches('3')));
            let mentioned = self.table.tools.keys().filter(is_mentioned);
            toolchains.extend(mentioned.filter_map(|name| self.toolchain(name, None).ok()));
        }
        Ok(toolchains)
    }

    fn toolchain(&self, name: &str, beside: Option<&Path>) -> Result<Toolchain> {
        let mut known = lock(&self.toolchains);
        let key = (name.to_owned(), beside.map(Path::to_owned));
        if !known.contains_key(&key) {
            let tool = self.table.tools.get(name).cloned().unwrap_or_default();
            known.insert(key.clone(), Toolchain::find(name, &tool, beside, &self.cache)?);
        }
        Ok(known[&key].clone())
    }
}

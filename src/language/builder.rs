//! Builds a source once, and keeps the result in the cache.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::built::{Built, Names};
use super::cache::{Cache, Key};
use super::compile::Recipe;
use super::products::Products;
pub(super) use super::products::store;
use super::source::{Reading, Sources};
use super::table::{EntryKind, Language, Table};
use super::{CompileError, Source, Toolchain, Unusable, jvm};
use crate::parallel::lock;
use crate::run::Machine;

const NOTE_FILE: &str = "note";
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
    pub machine: Machine,
    pub table: Table,
    pub(super) settings: Settings,
    pub(super) cache: Cache,
    toolchains: Mutex<HashMap<(String, Option<PathBuf>), Toolchain>>,
    /// The languages whose precompiled header would have helped.
    pub(super) missed_headers: Mutex<BTreeSet<String>>,
    /// The keys of those that were seen to link statically.
    pub(super) static_recipes: Mutex<BTreeSet<String>>,
}

impl Builder {
    pub fn new(machine: Machine, settings: Settings) -> Result<Self> {
        Ok(Self {
            machine,
            table: Table::load(settings.languages.as_deref())?,
            cache: Cache::open(settings.cache.as_deref())?,
            settings,
            toolchains: Mutex::default(),
            missed_headers: Mutex::default(),
            static_recipes: Mutex::default(),
        })
    }

    /// A source that does not compile gives an error that is a `CompileError`.
    pub fn build(&self, source: &Source) -> Result<Built> {
        let Reading { mut sources, digest } = self.read(source).map_err(Unusable)?;
        if let Some(language) = &source.stand_in {
            sources.language = language.clone();
        }
        let language = sources.language.clone();
        let mut error = match self.build_sources(sources, source) {
            Ok(built) => return Ok(Built { digest, ..built }),
            Err(error) => error,
        };
        if let Some(refusal) = error.downcast_mut::<CompileError>() {
            refusal.digest = digest;
            if language.self_test.is_some() {
                self.build_self_test(&language, source.sanitize)?;
            }
        }
        Err(error)
    }

    fn read(&self, source: &Source) -> Result<Reading> {
        Sources::read(source, &self.table, &self.settings, self.machine.is_confined())
    }

    /// Of a program's files and of how it would be built and run, and so the same on every machine.
    /// What the problem includes is no part of it. It builds nothing.
    /// A pipe, which can be read only once, has an empty digest.
    pub fn digest(&self, source: &Source) -> Result<String> {
        if crate::files::is_special(&source.path) {
            return Ok(String::new());
        }
        Ok(self.read(source)?.digest)
    }

    /// A folder in the cache, which lasts for as long as a build that was used just now.
    pub fn folder_for(&self, key: &Key) -> Result<PathBuf> {
        self.cache.lasting_folder().context("there is no cache folder that can be written; pass --cache")?;
        self.cache.open_folder(key)
    }

    /// Builds the language's `self_test`, which only a broken toolchain cannot.
    pub fn build_self_test(&self, language: &Arc<Language>, sanitize: bool) -> Result<Built> {
        let text = language.self_test.clone().with_context(|| format!("{} has no self-test", language.name))?;
        let sources = Sources::single(language, None, text.into_bytes());
        let source = Source { sanitize, ..Source::new(&sources.main) };
        self.build_sources(sources, &source).or_else(|error| match error.downcast::<CompileError>() {
            Ok(cause) => {
                bail!("the {} toolchain cannot build even a trivial program: {}", language.name, cause.message.trim())
            }
            Err(other) => Err(other),
        })
    }

    pub(super) fn build_sources(&self, mut sources: Sources, source: &Source) -> Result<Built> {
        for (name, text) in &sources.language.files {
            sources.files.entry(name.clone()).or_insert_with(|| text.clone().into_bytes());
        }
        let recipe = self.recipe(&sources.language, self.toolchains_of(&sources)?, source.sanitize)?;
        let real = if source.path.is_dir() { sources.main.clone() } else { source.file_name() };
        let names = Names { built: sources.main.clone(), real };
        let key = recipe.key.clone().with(sources.contents().name()).with(&sources.main);
        let folder = self.cache.get_or_make(&key, || self.make(&recipe, &sources, &names))?;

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
            also_readable: [sources.in_place, self.settings.readable.clone()].concat(),
            digest: String::new(),
            entry,
            language,
            sanitized,
            toolchains,
            names,
            folder,
        })
    }

    fn make(&self, recipe: &Recipe, sources: &Sources, names: &Names) -> Result<Products> {
        let mut products = Products::default();
        if recipe.language.build.is_empty() {
            for (name, content) in &sources.files {
                products.add(name, content.clone());
            }
        } else {
            products = self.compile(recipe, sources, names)?;
        }
        let entry = match recipe.language.entry {
            Some(EntryKind::Classes) => jvm::entry_among_classes(&products, &sources.main),
            Some(EntryKind::Jar) => jvm::entry_of_jar(&products).with_context(|| names.real.clone())?,
            None => return Ok(products),
        };
        let no_main = || CompileError::new(format!("{} compiles to no class with a `main` method", names.real));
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

    fn toolchains_of(&self, sources: &Sources) -> Result<Vec<Toolchain>> {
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

    /// What `remember` last kept under this name, with the same language table.
    pub fn recall(&self, name: &str) -> Option<String> {
        self.cache.get(&self.note_key(name))?.read(NOTE_FILE).ok()
    }

    pub fn remember(&self, name: &str, note: &str) -> Result<()> {
        let key = self.note_key(name);
        self.cache.forget(&key);
        self.cache.get_or_make(&key, || Ok(Products::of_file(NOTE_FILE, note.into()))).map(drop)
    }

    fn note_key(&self, name: &str) -> Key {
        Key::new("note").with(name).with(format!("{:?}", self.table))
    }

    /// Keeps the cache in bounds. Call it once, when the command is done.
    pub fn trim_cache(&self) {
        self.cache.trim(self.settings.cache_bytes);
    }
}

//! The precompiled header that makes an edited `bits/stdc++.h` source quick to build.

use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::compile::{Compiler, Recipe};
use super::products::Products;
use super::source_files::SourceFiles;
use super::{BuildError, Key, Language, Toolchain};
use crate::run::{self, Command};
use crate::util::parallel::lock;
use crate::util::regex;

const COMMENTS: &str = r"(?s)^(?:\s|//[^\n]*\n|/\*.*?\*/)*";

/// Only when the header comes first: an earlier macro or pragma would change its meaning.
fn starts_with_header(sources: &SourceFiles) -> Option<bool> {
    let header = sources.language.precompile.as_ref().filter(|_| sources.units.len() == 1)?;
    let text = sources.files[&sources.main].to_str_lossy();
    let code = &text[regex!(COMMENTS).find(&text)?.end()..];
    let named = code.strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start().strip_prefix(['<', '"'])?;
    Some(named.starts_with(header) && !sources.files.contains_key(header))
}

fn header_key(recipe: &Recipe) -> Key {
    recipe.key.clone().with("header").with_all(&recipe.language.precompile)
}

impl Compiler {
    /// Uses the precompiled header, if the source can and the cache has it whole.
    pub(super) fn compile_with_header(
        &self,
        recipe: &Recipe,
        command: Command,
        sources: &SourceFiles,
    ) -> Result<Products, BuildError> {
        if !recipe.sanitized && starts_with_header(sources) == Some(true) {
            let key = header_key(recipe);
            if let Some(entry) = self.cache.get(&key) {
                let mut command = command.clone();
                command.argv.extend(["-I".into(), entry.path.clone().into()]);
                command.readable.push(entry.path.clone());
                let result = self.run_compiler(command, sources);
                if entry.is_unchanged() && (result.is_ok() || self.cache.is_whole(&key)) {
                    return result;
                }
            }
            lock(&self.missed_headers).insert(recipe.language.id.clone());
        }
        self.run_compiler(command, sources)
    }

    /// Hands the headers that were missed to a background process, so that nobody waits for them
    /// and they disturb no measurement. `command` is the subcommand that calls `precompile`.
    pub fn precompile_later(&self, command: &str) {
        let Some(cache) = self.cache.lasting_folder() else { return };
        for id in lock(&self.missed_headers).iter() {
            let size = format!("{}B", self.settings.cache_bytes);
            let mut args: Vec<&OsStr> = [command, id, "--cache-size", &size, "--cache"].map(OsStr::new).into();
            args.push(cache.as_os_str());
            args.extend(self.settings.languages.iter().flat_map(|table| ["--languages".as_ref(), table.as_os_str()]));
            args.extend((!self.machine.is_confined()).then_some(OsStr::new("--unconfined")));
            // Without the header, builds are only slower.
            let _ = run::detach(&args, cache);
        }
    }

    pub fn precompile(&self, language: &Arc<Language>, toolchains: Vec<Toolchain>) -> Result<()> {
        let (Some(header), Some(cache)) = (&language.precompile, self.cache.lasting_folder()) else { return Ok(()) };
        let turn = File::create(cache.join(format!("{}.lock", Key::new("turn").with(&language.id).name())))?;
        if turn.try_lock().is_err() {
            return Ok(());
        }
        let recipe = self.recipe(language, toolchains, false)?;
        self.cache.get_or_make(&header_key(&recipe), || {
            let mut sources = SourceFiles::of_file(language, "all.hpp".into(), format!("#include <{header}>\n").into());
            sources.real_name = header.clone();
            let mut command = recipe.command(&sources);
            command.argv.push("-c".into());
            let mut made = self.run_compiler(command, &sources)?;
            // The compiler takes NAME.gch for NAME when it can, and this stand-in when it cannot.
            let mut products = Products::of_file(header, format!("#include_next <{header}>\n").into_bytes());
            products.add(format!("{header}.gch"), made.files.remove(Path::new("main")).context("no header was made")?);
            anyhow::Ok(products)
        })?;
        Ok(())
    }
}

//! Options for the machine: its cores, confinement, toolchains and cache.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::precompile;
use crate::language::{Settings, Table, Workspace};
use crate::model::units::{parse_size, parse_time};
use crate::run::{Confinement, interrupt};

#[derive(clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct MachineArgs {
    /// How many programs run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Let programs reach your files and the network; only for code that you trust
    #[arg(long)]
    unconfined: bool,
    /// A folder of C or C++ headers, such as testlib.h or your own library
    #[arg(short = 'I', long, value_name = "DIR", env = "TRIBUNAL_INCLUDE", value_delimiter = ':')]
    include: Vec<PathBuf>,
    /// Let programs read this file or folder too
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// CPU time for a compiler [default: 30s; 90s for Kotlin and Go]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    compile_time_limit: Option<Duration>,
    /// Changes to the language table [default: ~/.config/tribunal/languages.toml]
    #[arg(long, value_name = "FILE", env = "TRIBUNAL_LANGUAGES")]
    languages: Option<PathBuf>,
    /// Where builds are kept [default: ~/.cache/tribunal]
    #[arg(long, value_name = "DIR", env = "TRIBUNAL_CACHE")]
    cache: Option<PathBuf>,
    /// The size that the cache is trimmed to
    #[arg(long, value_name = "SIZE", env = "TRIBUNAL_CACHE_SIZE", default_value = "2GiB", value_parser = parse_size)]
    cache_size: u64,
    /// Start no background process to precompile bits/stdc++.h
    #[arg(long, env = "TRIBUNAL_NO_PRECOMPILE", value_parser = clap::builder::FalseyValueParser::new())]
    no_precompile: bool,
}

impl MachineArgs {
    pub fn jobs(&self) -> usize {
        self.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
    }

    pub fn table(&self) -> Result<Table> {
        Table::load(self.languages.as_deref())
    }

    /// `None` only when the user has turned it off.
    pub fn confinement(&self) -> Result<Option<Confinement>> {
        let refusal = |cause| anyhow!("cannot confine programs: {cause}. For code that you trust, pass --unconfined");
        (!self.unconfined).then(Confinement::detect).transpose().map_err(refusal)
    }

    /// Runs `work` in a workspace, and tends the cache afterwards.
    pub fn with_workspace<T>(&self, work: impl FnOnce(&Workspace) -> Result<T>) -> Result<T> {
        self.with_workspace_under(self.confinement()?, work)
    }

    pub fn with_workspace_under<T>(
        &self,
        confinement: Option<Confinement>,
        work: impl FnOnce(&Workspace) -> Result<T>,
    ) -> Result<T> {
        let workspace = self.workspace(confinement)?;
        let result = work(&workspace);
        workspace.cache.trim(self.cache_size);
        if !self.no_precompile && !interrupt::raised() {
            workspace.builder.compiler.precompile_later(precompile::NAME);
        }
        result
    }

    fn workspace(&self, confinement: Option<Confinement>) -> Result<Workspace> {
        let resolve = |paths: &[PathBuf]| -> Result<Vec<_>> {
            paths
                .iter()
                .map(|path| path.canonicalize().with_context(|| format!("cannot read {}", path.display())))
                .collect()
        };
        let settings = Settings {
            languages: self.languages.clone(),
            cache: self.cache.clone(),
            cache_bytes: self.cache_size,
            build_time: self.compile_time_limit,
            include: resolve(&self.include)?,
            include_path: include_path(),
            readable: resolve(&self.allow_read)?,
        };
        interrupt::watch()?;
        Workspace::open(confinement, settings)
    }
}

/// An empty entry is left out. It is what `CPATH=$CPATH:DIR` leaves, and would open the current folder.
fn include_path() -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for list in ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"].into_iter().filter_map(std::env::var_os) {
        folders.extend(std::env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty()));
    }
    folders
}

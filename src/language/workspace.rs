//! All that one command needs to build and run programs.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::compile::Compiler;
use super::{Builder, Cache, Settings, Table};
use crate::run::{Confinement, Machine};

pub struct Workspace {
    pub machine: Arc<Machine>,
    pub cache: Arc<Cache>,
    pub builder: Builder,
}

impl Workspace {
    /// With no confinement, programs are only limited.
    pub fn open(confinement: Option<Confinement>, settings: Settings) -> Result<Self> {
        let machine = Arc::new(Machine::new(confinement));
        let cache = Arc::new(Cache::open(settings.cache.as_deref())?);
        let table = Table::load(settings.languages.as_deref())?;
        let compiler = Compiler::new(machine.clone(), cache.clone(), settings);
        let builder = Builder { table, compiler, cache: cache.clone(), toolchains: Mutex::default() };
        Ok(Self { machine, cache, builder })
    }
}

//! All that one command needs to build and run programs.

use std::sync::Arc;

use anyhow::Result;

use super::compile::Compiler;
use super::{Builder, Cache, Settings};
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
        let builder = Builder::new(Compiler::new(machine.clone(), cache.clone(), settings), cache.clone())?;
        Ok(Self { machine, cache, builder })
    }
}

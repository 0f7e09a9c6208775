//! A built program with its limits.

use std::sync::OnceLock;

use anyhow::Result;

use crate::language::{Builder, Built, Hosts, Source};
use crate::model::Limits;
use crate::run::{Host, Program};

#[derive(Debug)]
pub struct Prepared {
    pub built: Built,
    pub program: Program,
    pub(super) hosts: OnceLock<Hosts>,
    /// Of a submission that was built with sanitizers.
    pub(super) unsanitized: Option<Box<Unsanitized>>,
}

/// The same program without sanitizers, built when it is first needed.
#[derive(Debug)]
pub(super) struct Unsanitized {
    pub source: Source,
    pub limits: Limits,
    pub prepared: OnceLock<Prepared>,
}

impl Prepared {
    pub fn new(built: Built, limits: Limits) -> Self {
        Self { program: built.program(limits), built, hosts: OnceLock::new(), unsanitized: None }
    }

    /// Its own runs decide, even where sanitizers have cost it too much.
    pub fn without_fallback(self) -> Self {
        Self { unsanitized: None, ..self }
    }

    /// Its limits without the room that its runtime gets on top of them.
    pub fn stated_limits(&self) -> Limits {
        let limits = self.program.limits;
        Limits { memory: limits.memory - self.built.language.runtime_memory(), ..limits }
    }

    pub fn hosts(&self, builder: &Builder) -> Result<&[Host]> {
        let hosts = match self.hosts.get() {
            Some(hosts) => hosts,
            None => builder.hosts(&self.built, self.program.limits).map(|hosts| self.hosts.get_or_init(|| hosts))?,
        };
        Ok(&hosts.each)
    }
}

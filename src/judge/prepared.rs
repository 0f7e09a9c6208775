//! A built program with its limits.

use std::sync::OnceLock;

use anyhow::Result;

use crate::language::{Builder, Built, HeldHost, Source};
use crate::model::Limits;
use crate::run::Program;

#[derive(Debug)]
pub struct Prepared {
    pub built: Built,
    pub program: Program,
    pub(super) host: OnceLock<Option<HeldHost>>,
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
        Self { program: built.program(limits), built, host: OnceLock::new(), unsanitized: None }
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

    pub fn host(&self, builder: &Builder) -> Result<Option<&HeldHost>> {
        if self.host.get().is_none() {
            let host = builder.host(&self.built, self.program.limits)?;
            self.host.get_or_init(|| host);
        }
        Ok(self.host.get().and_then(Option::as_ref))
    }
}

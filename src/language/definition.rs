//! One entry of the language table. docs/reference/languages.md explains its keys.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::defines::DefineSyntax;
use super::judges::Setup;
use crate::model::{Limits, MIB};
use crate::util::files;

/// The language of a problem's program that brings its own `build` or `run` script.
pub(super) const SCRIPTED: &str = "scripted";
/// The language of a `.sh` file, unless a shebang names another.
pub(super) const BASH: &str = "bash";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    pub id: String,
    pub name: String,
    /// The language whose keys fill in the ones not given here.
    pub like: Option<String>,
    pub aliases: Vec<String>,
    pub extensions: Vec<String>,
    pub(super) interpreters: Vec<String>,
    /// The extension to save a source under when its own is not one of this language's.
    pub(super) usual_extensions: Vec<String>,
    pub(super) utf8: bool,
    pub standard: String,
    pub(super) build: Vec<String>,
    pub(super) build_seconds: Option<u32>,
    pub(super) run: Vec<String>,
    pub(super) flags: Vec<String>,
    pub sanitizer_flags: Vec<String>,
    pub(super) define: Option<DefineSyntax>,
    /// Laid beside the sources, unless they bring their own.
    pub(super) files: BTreeMap<String, String>,
    /// Environment variables of a run.
    pub(super) env: BTreeMap<String, String>,
    /// The memory that its runtime needs for itself, which is not counted against a program.
    runtime_mib: u32,
    pub(super) entry: Option<EntryKind>,
    pub(super) companions: Option<CompanionKind>,
    pub(super) precompile: Option<String>,
    pub(super) warm: Option<HostKind>,
    pub allowance: Allowance,
    /// A program that prints `ok`.
    pub self_test: Option<String>,
    /// Only once it is set up for a source.
    #[serde(skip)]
    pub(super) setup: Option<Setup>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum EntryKind {
    Classes,
    Jar,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum CompanionKind {
    Headers,
    Modules,
    Programs,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum HostKind {
    Native,
    Go,
    Jvm,
    Node,
    Python,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Allowance {
    time_factor: f64,
    extra_seconds: f64,
    memory_factor: f64,
    extra_mib: f64,
}

impl Language {
    /// Whether the file's extension is this language's, or that of one that it is like.
    pub fn takes(&self, path: &Path) -> bool {
        files::has_ending(path, &self.usual_extensions)
    }

    /// The program that builds it, or else the one that runs it.
    pub fn tool(&self) -> &str {
        self.build.first().unwrap_or(&self.run[0])
    }

    /// Whether its programs come already built, as a jar does.
    pub fn is_prebuilt(&self) -> bool {
        self.build.is_empty() && self.entry.is_some()
    }

    /// Whether its programs start other programs.
    pub fn is_script(&self) -> bool {
        self.companions == Some(CompanionKind::Programs) || self.id == SCRIPTED
    }

    pub fn runtime_memory(&self) -> u64 {
        u64::from(self.runtime_mib) * MIB
    }

    /// The limits of the whole process, for a program that has these to itself.
    pub fn with_runtime(&self, limits: Limits) -> Limits {
        Limits { memory: limits.memory + self.runtime_memory(), ..limits }
    }
}

impl Default for Allowance {
    fn default() -> Self {
        Self { time_factor: 1.0, extra_seconds: 0.0, memory_factor: 1.0, extra_mib: 0.0 }
    }
}

impl Allowance {
    pub fn added_to(&self, base: Limits) -> Limits {
        Limits {
            time: base.time.mul_f64(self.time_factor) + Duration::from_secs_f64(self.extra_seconds),
            memory: (base.memory as f64 * self.memory_factor + self.extra_mib * MIB as f64) as u64,
            ..base
        }
    }

    pub(super) fn is_sane(&self) -> bool {
        [self.time_factor, self.memory_factor].iter().all(|factor| (0.01..=100.0).contains(factor))
            && [self.extra_seconds, self.extra_mib].iter().all(|extra| (0.0..=1e6).contains(extra))
    }
}

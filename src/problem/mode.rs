//! How a solution gets its input, and what rules on its output.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use super::CaseOptions;
use crate::language::Source;
use crate::model::Comparison;

const NO_FILES: &str = "an interactive or multi-pass problem has no files";
const MOST_PASSES: u32 = 1000;

pub enum Mode {
    Batch {
        checker: Checker,
        files: IoFiles,
    },
    /// The checkers rule afterwards on what the interactor wrote.
    Interactive {
        interactor: Helper,
        checkers: Vec<Helper>,
    },
    /// The validator is a Kattis checker or interactor that may leave the input of another run.
    MultiPass {
        validator: Helper,
        is_interactive: bool,
        most_passes: u32,
    },
}

/// The files that take the place of stdin and stdout.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IoFiles {
    pub input: Option<String>,
    pub output: Option<String>,
}

impl Mode {
    pub fn interactor(&self) -> Option<&Helper> {
        match self {
            Self::Interactive { interactor, .. } => Some(interactor),
            Self::MultiPass { validator, is_interactive: true, .. } => Some(validator),
            _ => None,
        }
    }

    /// Whether a solution reads one input, and its output is then compared with an answer.
    pub fn is_batch(&self) -> bool {
        matches!(self, Self::Batch { .. })
    }

    pub fn checker_programs(&self) -> &[Helper] {
        match self {
            Self::Batch { checker: Checker::Programs(checkers), .. } | Self::Interactive { checkers, .. } => checkers,
            Self::MultiPass { validator, is_interactive: false, .. } => std::slice::from_ref(validator),
            _ => &[],
        }
    }

    /// The built-in one that rules on a case with these options, if one does.
    pub fn comparison(&self, options: &CaseOptions) -> Option<Comparison> {
        match self {
            Self::Batch { checker: Checker::BuiltIn(comparison), .. } => Some(*comparison),
            Self::Batch { checker: Checker::PerCase, .. } => Some(options.comparison),
            _ => None,
        }
    }

    pub fn files(&self) -> &IoFiles {
        if let Self::Batch { files, .. } = self { files } else { &IoFiles { input: None, output: None } }
    }

    /// An interactor rules by itself, unless a checker compares its notes with the reference's.
    pub fn needs_answers(&self) -> bool {
        match self {
            Self::Batch { .. } => true,
            Self::Interactive { checkers, .. } => !checkers.is_empty(),
            Self::MultiPass { .. } => false,
        }
    }

    /// A multi-pass problem keeps its validator.
    pub fn set_checker(&mut self, new: Checker) {
        match (self, new) {
            (Self::Batch { checker, .. }, new) => *checker = new,
            (Self::Interactive { checkers, .. }, Checker::Programs(new)) => *checkers = new,
            (Self::Interactive { checkers, .. }, _) => checkers.clear(),
            (Self::MultiPass { .. }, _) => {}
        }
    }

    /// Lets the interactor, or else the checker, ask for further runs.
    pub fn set_passes(&mut self, most_passes: u32) -> Result<()> {
        ensure!((2..=MOST_PASSES).contains(&most_passes), "the number of passes must be from 2 to {MOST_PASSES}");
        ensure!(*self.files() == IoFiles::default(), NO_FILES);
        let validator = match (self.interactor(), self.checker_programs()) {
            (Some(only), []) | (None, [only]) if only.convention == Convention::Kattis => only.clone(),
            _ => bail!("a multi-pass problem needs one checker or interactor, of the kattis convention"),
        };
        *self = Self::MultiPass { validator, is_interactive: self.interactor().is_some(), most_passes };
        Ok(())
    }

    pub fn set_interactor(&mut self, interactor: Helper) -> Result<()> {
        ensure!(*self.files() == IoFiles::default(), NO_FILES);
        ensure!(interactor.convention != Convention::Cms, "the cms convention has checkers, but no interactors");
        *self = Self::Interactive { interactor, checkers: self.checker_programs().into() };
        Ok(())
    }

    /// Replaces those that are given.
    pub fn set_files(&mut self, new: IoFiles) -> Result<()> {
        match self {
            Self::Batch { files, .. } => {
                *files = IoFiles { input: new.input.or(files.input.take()), output: new.output.or(files.output.take()) }
            }
            _ => ensure!(new == IoFiles::default(), NO_FILES),
        }
        Ok(())
    }
}

pub enum Checker {
    BuiltIn(Comparison),
    /// All must accept.
    Programs(Vec<Helper>),
    /// The comparison in each case's options.
    PerCase,
    /// Several answers are right, and nothing tells which.
    Missing,
}

/// A checker, validator or interactor.
#[derive(Clone, Debug)]
pub struct Helper {
    pub source: Source,
    pub convention: Convention,
}

/// How a helper takes its arguments and gives its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Convention {
    /// `input output answer`; exit status 0 accepts
    #[default]
    Testlib,
    /// `input answer feedback/` and the output on stdin; exit status 42 accepts
    Kattis,
    /// `input answer output`; it prints a score from 0 to 1
    Cms,
}

impl Checker {
    /// A built-in comparison by name, or else a program, whose path is relative to `folder`.
    pub fn named(name: &Path, folder: &Path, convention: Convention) -> Result<Self> {
        if let Some(comparison) = name.to_str().and_then(Comparison::named) {
            return Ok(Self::BuiltIn(comparison?));
        }
        let path = folder.join(name);
        if !path.exists() {
            bail!(
                "the checker {} is neither a program nor one of lines, tokens, exact, ignore-case and float[:TOLERANCE]",
                name.display()
            );
        }
        Ok(Self::Programs(vec![Helper { source: Source::of_problem(path), convention }]))
    }
}

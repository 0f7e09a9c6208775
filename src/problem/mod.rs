//! What is judged: limits, cases, reference, generator and checker.

pub mod cases;
pub mod claims;
mod folder;
mod kattis;
pub mod own;
pub mod princesses;
mod testcase_ac;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

pub use cases::{Case, Content, Extras};

use crate::archive::{self, Unpacked};
use crate::files;
use crate::format::Format;
use crate::judge::{Comparison, Test};
use crate::language::{Included, Source};
use crate::report::Skipped;
use crate::run::{Limits, MIB};
use claims::Claims;
use folder::Folder;

pub const DEFAULT_LIMITS: Limits = Limits { time: Duration::from_secs(2), memory: 256 * MIB, output: 256 * MIB };
const HELPER_LIMITS: Limits = Limits { time: Duration::from_secs(10), memory: 2048 * MIB, output: 1024 * MIB };

pub struct Problem {
    pub name: String,
    /// Follows the name in the first line of a report.
    pub title: Option<String>,
    pub limits: Limits,
    /// Whether each language's allowance is added to the limits.
    pub allowance: bool,
    /// Whether its judge starts Java only from a class `Main` in no package.
    pub wants_main_class: bool,
    /// The languages that its judge takes for a submission's usual one, where they are installed.
    pub dialects: &'static [Dialect],
    /// The user named no problem and brought no part of one, so this is the built-in one.
    pub is_assumed: bool,
    /// For generators, checkers and validators, and the least that a reference gets.
    pub helper_limits: Limits,
    /// Replaces the reference's usual time limit.
    pub reference_time: Option<Duration>,
    pub cases: Vec<Case>,
    /// The files among the cases that are part of none.
    pub unused_files: Vec<Skipped>,
    /// The zips that its files lie in.
    pub unpacked: Vec<Unpacked>,
    pub reference: Option<Reference>,
    pub generator: Option<Generator>,
    pub format: Option<Format>,
    pub validators: Vec<Helper>,
    pub checker: Checker,
    /// Checkers see outputs and answers, and validators inputs, without the blanks that end a line or the text.
    pub trims_for_checker: bool,
    /// Printing nothing may be right on every test.
    pub allows_empty_answers: bool,
    pub interactor: Option<Helper>,
    /// The files that take the place of stdin and stdout.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// For inputs that bring none of their own.
    pub extras: SharedExtras,
    pub included: Arc<Included>,
    pub claims: Claims,
}

/// Both are ids in the language table.
pub struct Dialect {
    pub usual: &'static str,
    pub preferred: &'static str,
}

pub enum Reference {
    BuiltIn(fn(&[u8]) -> Result<Vec<u8>>),
    Program(Source),
}

pub enum Generator {
    /// Every possible input, in an order that depends on the seed.
    Space(fn(u64) -> Box<dyn InputSpace>),
    /// The problem's `format`.
    Format,
    Programs(Vec<Source>),
}

pub trait InputSpace: Sync {
    fn size(&self) -> u64;
    /// A different input for each index below `size`.
    fn input(&self, index: u64) -> Option<Vec<u8>>;
}

pub enum Checker {
    BuiltIn(Comparison),
    /// All must accept.
    Programs(Vec<Helper>),
    /// The comparison in each case's extras.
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
}

impl Problem {
    /// A problem with the default limits and checker, and nothing else yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            title: None,
            limits: DEFAULT_LIMITS,
            allowance: true,
            dialects: &[],
            is_assumed: false,
            wants_main_class: true,
            helper_limits: HELPER_LIMITS,
            reference_time: None,
            cases: Vec::new(),
            unused_files: Vec::new(),
            unpacked: Vec::new(),
            reference: None,
            generator: None,
            format: None,
            validators: Vec::new(),
            checker: Checker::BuiltIn(Comparison::Lines),
            trims_for_checker: false,
            allows_empty_answers: false,
            interactor: None,
            input_file: None,
            output_file: None,
            extras: None,
            included: Arc::default(),
            claims: Claims::default(),
        }
    }

    pub fn generator(&self) -> Result<&Generator> {
        self.generator.as_ref().context("this problem has no way to make inputs; pass --generator or --format")
    }

    /// A test with no answer yet, from an input as a person saved it.
    pub fn typed(&self, input: Vec<u8>) -> Result<Test> {
        let mut input = files::clean_input(input);
        if let Some(format) = &self.format {
            input = format.normalize(&input)?;
        }
        Ok(Test::of(input.into()))
    }

    /// The built-in problem by name, or a problem folder.
    pub fn load(name: &Path) -> Result<Self> {
        if princesses::NAMES.iter().any(|known| name == Path::new(known)) {
            return princesses::problem();
        }
        Self::from_folder(name)
    }

    /// A folder, its settings file, or a zip of it.
    pub fn from_folder(path: &Path) -> Result<Self> {
        if archive::is_zip(path) {
            let unpacked = folder::unpack(path)?;
            let folder = Folder { zip: Some(path.into()), ..Folder::open(&unpacked.root)? };
            let mut problem = Self::read(&folder).map_err(|error| unpacked.restore_names(&error))?;
            problem.unpacked.push(unpacked);
            return Ok(problem);
        }
        let is_settings = [own::FILE, kattis::FILE].iter().any(|file| path.ends_with(file));
        Self::read(&Folder::open(if is_settings { files::folder_of(path) } else { path })?)
    }

    fn read(folder: &Folder) -> Result<Self> {
        if folder.has(own::FILE) {
            own::load(folder)
        } else if kattis::recognises(folder) {
            kattis::load(folder)
        } else if testcase_ac::recognises(folder)? {
            testcase_ac::load(folder)
        } else {
            bail!(
                "{} is no problem folder: it has no problem.toml, problem.yaml or correct* file",
                folder.root.display()
            )
        }
    }

    /// Whether an input without a stored answer can be judged.
    pub fn can_answer(&self) -> bool {
        self.reference.is_some() || self.interactor.is_some() && !matches!(self.checker, Checker::Programs(_))
    }

    pub fn extras_of<'a>(&'a self, test: &'a Test) -> Option<&'a Extras> {
        test.extras.as_deref().or(self.extras.as_deref())
    }

    pub fn ensure_checker(&self) -> Result<()> {
        let is_missing = matches!(self.checker, Checker::Missing);
        ensure!(
            !is_missing,
            "{} is special-judged but has no checker; pass --checker, or add checker.cpp to a testcase.ac folder",
            self.name
        );
        Ok(())
    }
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

pub type SharedExtras = Option<Arc<Extras>>;

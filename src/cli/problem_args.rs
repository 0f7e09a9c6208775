//! Options that choose the problem, or make one up on the spot.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::machine_args::MachineArgs;
use crate::check::ProblemCheck;
use crate::format::Format;
use crate::language::Source;
use crate::model::units::{parse_memory, parse_size, parse_time};
use crate::problem::cases::{self, Found};
use crate::problem::{Checker, Convention, Helper, InputRules, IoFiles, Parts, Problem, Reference, own};
use crate::report;
use crate::util::files;

const UNNAMED: &str = "custom";

#[derive(clap::Args)]
#[command(next_help_heading = "Problem")]
pub struct ProblemArgs {
    /// `princesses`, or a problem folder or zip [default: ./problem.toml, else princesses]
    #[arg(short, long, value_name = "NAME|DIR")]
    problem: Option<PathBuf>,
    /// A program whose answers are trusted
    #[arg(short, long, value_name = "PROGRAM")]
    reference: Option<PathBuf>,
    /// A program that prints an input, given a seed as its first argument
    #[arg(short, long, value_name = "PROGRAM")]
    generator: Vec<PathBuf>,
    /// A description of the input, which generates, validates and shrinks
    #[arg(short, long, value_name = "FILE")]
    format: Option<PathBuf>,
    /// Narrow a variable of the description, as in n=1..8
    #[arg(long, value_name = "NAME=RANGE")]
    range: Vec<String>,
    /// lines, tokens, exact, ignore-case, float[:TOLERANCE], or a program [default: lines]
    #[arg(long, value_name = "NAME|PROGRAM")]
    checker: Option<PathBuf>,
    /// A program that accepts only valid inputs
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<PathBuf>,
    /// A program that the submission talks to
    #[arg(long, value_name = "PROGRAM")]
    interactor: Option<PathBuf>,
    /// How the checker, validator and interactor given here are called
    #[arg(long, value_enum, default_value_t, value_name = "NAME")]
    convention: Convention,
    /// The file that solutions read in place of stdin
    #[arg(long, value_name = "NAME", value_parser = own::parse_file_name, conflicts_with = "interactor")]
    input_file: Option<String>,
    /// The file that solutions write in place of stdout
    #[arg(long, value_name = "NAME", value_parser = own::parse_file_name, conflicts_with = "interactor")]
    output_file: Option<String>,
    /// Printing nothing may be right on every input
    #[arg(long)]
    empty_answers: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// CPU time per run, such as 2s or 500ms
    #[arg(short, long, value_name = "TIME", value_parser = parse_time, allow_hyphen_values = true)]
    pub time_limit: Option<Duration>,
    /// Peak resident memory, such as 256MiB
    #[arg(short, long, value_name = "SIZE", value_parser = parse_memory, allow_hyphen_values = true)]
    memory_limit: Option<u64>,
    /// Output per run [default: 256MiB; 8MiB for princesses]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    output_limit: Option<u64>,
    /// Give slower languages no extra time or memory
    #[arg(long)]
    no_allowance: bool,
    /// CPU time per run of the reference
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    reference_time_limit: Option<Duration>,
}

/// The cases that a command was given.
#[derive(Clone, Copy)]
pub struct StoredCases<'a> {
    pub paths: &'a [PathBuf],
    /// Their names choose, where a folder holds the cases of several problems.
    pub submissions: &'a [PathBuf],
}

impl LimitArgs {
    pub fn apply(&self, problem: &mut Problem) {
        let limits = &mut problem.limits;
        limits.time = self.time_limit.unwrap_or(limits.time);
        limits.memory = self.memory_limit.unwrap_or(limits.memory);
        limits.output = self.output_limit.unwrap_or(limits.output);
        problem.expectations.timing.take_if(|_| self.time_limit.is_some());
        problem.rules.allowance &= !self.no_allowance;
        problem.rules.reference_time = self.reference_time_limit.or(problem.rules.reference_time);
    }
}

impl ProblemArgs {
    /// With `stored`, those cases replace the problem's own.
    pub fn load(&self, stored: Option<StoredCases>) -> Result<Problem> {
        self.load_with(stored, |_| Ok(()))
    }

    /// As `load`, with the time limit of a package that leaves it to be measured.
    pub fn load_for_judging(&self, stored: Option<StoredCases>, machine: &MachineArgs) -> Result<Problem> {
        let problem = self.load_with(stored, |problem| {
            let Some(timing) = problem.expectations.timing.as_ref().filter(|timing| timing.is_derived) else {
                return Ok(());
            };
            let jobs = machine.jobs();
            problem.limits.time = machine.with_workspace(|workspace| {
                report::with_progress(|listener| {
                    ProblemCheck { workspace, jobs, listener }.derived_time_limit(problem, timing)
                })
            })?;
            Ok(())
        })?;
        problem.ensure_checker()?;
        Ok(problem)
    }

    /// `measure` sees the problem with its own cases and programs.
    fn load_with(
        &self,
        stored: Option<StoredCases>,
        measure: impl FnOnce(&mut Problem) -> Result<()>,
    ) -> Result<Problem> {
        let found = stored.map(|stored| cases::discover(stored.paths, stored.submissions)).transpose()?;
        let format = self.format.as_deref().map(read_format).transpose()?;
        let checker =
            self.checker.as_ref().map(|name| Checker::named(name, Path::new(""), self.convention)).transpose()?;
        let mut problem = match &self.problem {
            Some(name) => Problem::load(name)?,
            None if Path::new(own::FILE).exists() => Problem::load(Path::new("."))?,
            None => {
                let parts = Parts {
                    cases: found.as_ref().map(|found| &found.cases[..]),
                    format: format.as_ref(),
                    has_generator: !self.generator.is_empty(),
                    has_checker_program: matches!(checker, Some(Checker::Programs(_))),
                    has_reference_or_interactor: self.reference.is_some() || self.interactor.is_some(),
                };
                Problem::assumed_from(&parts)?.unwrap_or_else(|| self.unnamed(stored, found.as_ref()))
            }
        };
        if self.limits.time_limit.is_none() {
            measure(&mut problem)?;
        }
        if let Some(found) = found {
            found.give_to(&mut problem);
        }
        if format.is_some() {
            let validators = std::mem::take(&mut problem.inputs.validators);
            problem.inputs = InputRules { format, validators, ..InputRules::default() };
        }
        if let Some(checker) = checker {
            problem.mode.set_checker(checker);
        }
        self.limits.apply(&mut problem);
        self.apply(&mut problem)?;
        Ok(problem)
    }

    /// A problem that is no more than the options.
    fn unnamed(&self, stored: Option<StoredCases>, found: Option<&Found>) -> Problem {
        let mut problem = Problem::new(UNNAMED);
        problem.title = self.reference.as_ref().map(|reference| format!("reference {}", reference.display()));
        if let Some((stored, found)) = stored.zip(found) {
            let places: Vec<_> = stored.paths.iter().map(|path| path.display().to_string()).collect();
            problem.title = Some(format!("cases in {}", places.join(", ")));
            found.apply_settings(&mut problem);
        }
        problem
    }

    fn apply(&self, problem: &mut Problem) -> Result<()> {
        let helper = |path: &PathBuf| Helper { source: Source::of_problem(path), convention: self.convention };
        if let Some(path) = &self.reference {
            problem.reference = Some(Reference::Program(Source::of_problem(path)));
            problem.knowledge = None;
        }
        for range in &self.range {
            let format = problem.inputs.format.as_mut().context("--range needs an input description; pass --format")?;
            format.narrow(range).with_context(|| format!("--range {range}"))?;
        }
        if !self.generator.is_empty() {
            problem.inputs.generators = self.generator.iter().map(Source::of_problem).collect();
        }
        problem.mode.set_files(IoFiles { input: self.input_file.clone(), output: self.output_file.clone() })?;
        problem.rules.allows_empty_answers |= self.empty_answers;
        problem.inputs.validators.extend(self.validator.iter().map(helper));
        self.interactor.iter().try_for_each(|path| problem.mode.set_interactor(helper(path)))
    }
}

fn read_format(path: &Path) -> Result<Format> {
    Format::parse(&files::read_settings(path)?).with_context(|| path.display().to_string())
}

//! Options that choose the problem, or make one up on the spot.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::machine_args::MachineArgs;
use crate::format::Format;
use crate::judge::{Jury, Panel};
use crate::language::Source;
use crate::problem::cases::Found;
use crate::problem::{Checker, Convention, Generator, Helper, Problem, Reference, cases, own, princesses};
use crate::report::Progress;
use crate::run::Call;
use crate::units::{parse_memory, parse_size, parse_time};
use crate::{check, files};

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
        problem.claims.timing.take_if(|_| self.time_limit.is_some());
        problem.allowance &= !self.no_allowance;
        problem.reference_time = self.reference_time_limit.or(problem.reference_time);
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
            if problem.claims.timing.as_ref().is_some_and(|timing| timing.is_derived) {
                let _waiting = Progress::waiting("deriving the time limit");
                problem.limits.time =
                    machine.with_builder(|builder| check::derived_time_limit(problem, builder, machine.jobs()))?;
            }
            Ok(())
        })?;
        problem.ensure_checker()?;
        if stored.is_none() && matches!(problem.reference, Some(Reference::BuiltIn(_))) && !self.generator.is_empty() {
            machine.with_builder(|builder| ensure_generators_print_boards(&Jury::new(&problem, builder)))?;
        }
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
        let mut problem = match &self.problem {
            Some(name) => Problem::load(name)?,
            None if Path::new(own::FILE).exists() => Problem::load(Path::new("."))?,
            None if self.brings_another_problem(found.as_ref(), format.as_ref()) => {
                let mut problem = Problem { title: self.title(stored), ..Problem::new(UNNAMED) };
                if let Some(found) = &found {
                    found.apply_settings(&mut problem);
                }
                problem
            }
            None => {
                let is_assumed = found.is_none() && format.is_none() && self.generator.is_empty();
                Problem { is_assumed, ..princesses::problem()? }
            }
        };
        if self.limits.time_limit.is_none() {
            measure(&mut problem)?;
        }
        if let Some(found) = found {
            found.give_to(&mut problem);
        }
        if format.is_some() {
            (problem.format, problem.generator) = (format, Some(Generator::Format));
        }
        self.limits.apply(&mut problem);
        self.apply(&mut problem)?;
        ensure!(
            !(problem.is_assumed && matches!(problem.checker, Checker::Programs(_))),
            "--checker needs inputs and answers: pass --cases, or --reference with --generator or --format \
             (or --problem princesses for the built-in problem)"
        );
        Ok(problem)
    }

    fn brings_another_problem(&self, found: Option<&Found>, format: Option<&Format>) -> bool {
        self.reference.is_some()
            || self.interactor.is_some()
            || found.is_some_and(|found| !found.cases.iter().all(princesses::includes))
            || format.is_some_and(|format| !princesses::describes_boards(format))
    }

    fn title(&self, stored: Option<StoredCases>) -> Option<String> {
        let Some(stored) = stored else {
            return self.reference.as_ref().map(|reference| format!("reference {}", reference.display()));
        };
        let places: Vec<_> = stored.paths.iter().map(|path| path.display().to_string()).collect();
        Some(format!("cases in {}", places.join(", ")))
    }

    fn apply(&self, problem: &mut Problem) -> Result<()> {
        let helper = |path: &PathBuf| Helper { source: Source::of_problem(path), convention: self.convention };
        if let Some(path) = &self.reference {
            problem.reference = Some(Reference::Program(Source::of_problem(path)));
        }
        for range in &self.range {
            let format = problem.format.as_mut().context("--range needs an input description; pass --format")?;
            format.narrow(range).with_context(|| format!("--range {range}"))?;
        }
        if !self.generator.is_empty() {
            problem.generator = Some(Generator::Programs(self.generator.iter().map(Source::of_problem).collect()));
        }
        if let Some(name) = &self.checker {
            problem.checker = Checker::named(name, Path::new(""), self.convention)?;
        }
        problem.input_file = self.input_file.clone().or(problem.input_file.take());
        problem.output_file = self.output_file.clone().or(problem.output_file.take());
        problem.allows_empty_answers |= self.empty_answers;
        problem.validators.extend(self.validator.iter().map(helper));
        problem.interactor = self.interactor.as_ref().map(helper).or(problem.interactor.take());
        Ok(())
    }
}

fn read_format(path: &Path) -> Result<Format> {
    Format::parse(&files::read_settings(path)?).with_context(|| path.display().to_string())
}

/// Before any case is judged.
pub fn ensure_answers(problem: &Problem) -> Result<()> {
    let unanswered = problem.cases.iter().filter(|case| case.answer.is_none() && !problem.can_answer());
    // A board among them would have had an answer but for the others.
    if let Some(case) = unanswered.min_by_key(|case| princesses::includes(case)) {
        bail!("{} has no answer; save one beside it, as NAME.out for NAME.in, or pass --reference", case.origin());
    }
    Ok(())
}

/// A generator that does not build or run is reported by the search.
fn ensure_generators_print_boards(jury: &Jury) -> Result<()> {
    let _waiting = Progress::waiting("building");
    for generator in jury.generators().unwrap_or_default() {
        let call = Call { args: vec!["1".into()], ..Call::default() };
        let printed = Panel::cold(jury).generate(generator, &[call])?;
        ensure!(
            printed.iter().flatten().all(|input| princesses::resembles_board(input)),
            "{} prints no board of the built-in problem; for another problem, pass --reference",
            generator.built.file_name()
        );
    }
    Ok(())
}

//! Options that choose the problem, or make one up on the spot.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::machine_args::MachineArgs;
use crate::check::ProblemCheck;
use crate::format::Format;
use crate::language::{OnlineJudge, Source, Table};
use crate::model::units::{parse_memory, parse_size, parse_time};
use crate::problem::cases::nearby::{self, Nearby};
use crate::problem::cases::regressions::Regressions;
use crate::problem::cases::{self, Found};
use crate::problem::own::ProgramCall;
use crate::problem::statement::{self, StatementFile};
use crate::problem::{Checker, Convention, Helper, InputRules, IoFiles, Mode, Parts, Problem, Reference, own};
use crate::report;
use crate::util::files;

const UNNAMED: &str = "custom";

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Problem")]
pub struct ProblemArgs {
    /// `princesses`, or a problem folder or zip [default: what lies beside the submission, else princesses]
    #[arg(short, long, value_name = "NAME|DIR")]
    problem: Option<PathBuf>,
    /// A program whose answers are trusted
    #[arg(short, long, value_name = "PROGRAM")]
    reference: Option<PathBuf>,
    /// A program that prints an input, with any arguments, as in "gen.py 20"; a seed follows them
    #[arg(short, long, value_name = "PROGRAM")]
    generator: Vec<String>,
    /// A description of the input, which generates, validates and shrinks
    #[arg(short, long, value_name = "FILE")]
    format: Option<PathBuf>,
    /// The problem's statement, for its samples and limits; `stress` and `generate` also infer a description from it
    #[arg(long, value_name = "FILE")]
    statement: Option<PathBuf>,
    /// Narrow a variable of the description, as in n=1..8
    #[arg(long, value_name = "NAME=RANGE")]
    range: Vec<String>,
    /// lines, tokens, exact, ignore-case, float[:TOLERANCE], or a program [default: the judge's; lines on boj]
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
    #[arg(skip)]
    is_another_problem: bool,
}

#[derive(Clone, Default, clap::Args)]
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
    /// Whose flags, allowances and comparison apply [default: by the problem's URL, else boj]
    #[arg(long, value_enum, value_name = "NAME", ignore_case = true)]
    judge: Option<OnlineJudge>,
    /// Give slower languages no extra time or memory
    #[arg(long)]
    no_allowance: bool,
    /// CPU time per run of the reference
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    reference_time_limit: Option<Duration>,
}

/// The cases that a command was given.
#[derive(Clone, Copy, Default)]
pub struct StoredCases<'a> {
    /// With none, the cases beside the submissions serve.
    pub paths: &'a [PathBuf],
    /// Their names choose, where a folder holds the cases of several problems.
    pub submissions: &'a [PathBuf],
}

/// What a command does with cases that it was not given.
#[derive(Clone, Copy, PartialEq)]
enum CaseUse {
    Judging,
    /// They are only samples.
    Searching,
    /// They only bring limits.
    Running,
}

impl LimitArgs {
    pub fn apply(&self, problem: &mut Problem) {
        if let Some(judge) = self.judge {
            problem.set_judge(judge);
        }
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
    /// As if only `--problem` and the limits were given.
    pub fn of_named(problem: &Path, limits: &LimitArgs) -> Self {
        Self { problem: Some(problem.into()), limits: limits.clone(), ..Self::default() }
    }

    /// The same options, where the built-in problem is known not to be meant.
    pub fn of_another_problem(&self) -> Self {
        Self { is_another_problem: true, ..self.clone() }
    }

    /// With `stored`, those cases replace the problem's own.
    pub fn load(&self, stored: Option<StoredCases>) -> Result<Problem> {
        self.load_with(stored.unwrap_or_default(), CaseUse::Judging, Table::built_in(), |_| Ok(()))
    }

    /// As `load`, with the time limit of a package that leaves it to be measured.
    pub fn load_for_judging(&self, stored: Option<StoredCases>, machine: &MachineArgs) -> Result<Problem> {
        self.load_measured(stored.unwrap_or_default(), CaseUse::Judging, machine)
    }

    /// As `load_for_judging`, but saved counterexamples are no part of its cases.
    pub fn load_for_run(&self, stored: StoredCases, machine: &MachineArgs) -> Result<Problem> {
        self.load_measured(stored, CaseUse::Running, machine)
    }

    /// As `load_for_run`. A problem with no way to make inputs gets a description by inference.
    pub fn load_for_search(&self, stored: StoredCases, machine: &MachineArgs) -> Result<Problem> {
        self.load_measured(stored, CaseUse::Searching, machine)
    }

    /// As `load_for_search`, for a command that judges nothing.
    pub fn load_for_generating(&self, stored: StoredCases) -> Result<Problem> {
        self.load_with(stored, CaseUse::Searching, Table::built_in(), |_| Ok(()))
    }

    fn load_measured(&self, stored: StoredCases, purpose: CaseUse, machine: &MachineArgs) -> Result<Problem> {
        let mut problem = self.load_with(stored, purpose, &machine.table()?, |problem| {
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
        if self.statement.is_some() && purpose != CaseUse::Judging {
            problem.rules.runs_without_checker = true;
        } else {
            problem.ensure_checker()?;
        }
        Ok(problem)
    }

    /// `measure` sees the problem with its own cases and programs.
    fn load_with(
        &self,
        stored: StoredCases,
        purpose: CaseUse,
        table: &Table,
        measure: impl FnOnce(&mut Problem) -> Result<()>,
    ) -> Result<Problem> {
        let folder = if self.problem.is_some() { None } else { nearby::problem_folder(stored.submissions)? };
        let is_open = self.problem.is_none() && stored.paths.is_empty();
        let saved = match stored.submissions {
            [source] if is_open && purpose == CaseUse::Judging => Regressions::of(source),
            _ => Regressions::default(),
        };
        let saved_alone = Some(saved.standing_alone()).filter(|cases| !cases.is_empty());
        let found = if !stored.paths.is_empty() {
            let mut found = cases::discover(stored.paths, stored.submissions)?;
            found.add_settings_beside(stored.submissions);
            Some(found)
        } else if is_open && folder.is_none() {
            self.cases_beside(stored.submissions, purpose, saved_alone.is_some())?
        } else {
            None
        };
        let format = self.format.as_deref().map(read_format).transpose()?;
        let statement = self.statement.as_deref().map(StatementFile::read).transpose()?;
        let checker =
            self.checker.as_ref().map(|name| Checker::named(name, Path::new(""), self.convention)).transpose()?;
        let mut problem = match (&self.problem, &folder) {
            (Some(name), _) => Problem::load(name)?,
            (None, Some(folder)) => read_unnamed_folder(folder)?,
            (None, None) => {
                let parts = Parts {
                    cases: found.as_ref().map(|found| &found.cases[..]).or(saved_alone.as_deref()),
                    format: format.as_ref(),
                    has_generator: !self.generator.is_empty(),
                    has_checker_program: matches!(checker, Some(Checker::Programs(_))),
                    is_another_problem: self.is_another_problem
                        || statement.is_some()
                        || self.reference.is_some()
                        || self.interactor.is_some(),
                };
                Problem::assumed_from(&parts)?.unwrap_or_else(|| self.unnamed(found.as_ref(), statement.as_ref()))
            }
        };
        if self.limits.time_limit.is_none() {
            measure(&mut problem)?;
        }
        if let Some(found) = found {
            if is_open && problem.name != UNNAMED {
                problem.mention(&found.place);
            }
            found.give_to(&mut problem);
        }
        if format.is_some() {
            let validators = std::mem::take(&mut problem.inputs.validators);
            problem.inputs = InputRules { format, validators, ..InputRules::default() };
        }
        if purpose == CaseUse::Searching && self.generator.is_empty() && problem.inputs.generator().is_err() {
            self.infer_description(&mut problem, statement.as_ref(), stored)?;
        }
        if let Some(statement) = &statement {
            statement.apply_checker(&mut problem);
            if stored.paths.is_empty() || purpose == CaseUse::Searching {
                statement.add_samples(&mut problem);
            }
        }
        ensure!(
            !matches!(problem.mode, Mode::MultiPass { .. }) || (checker.is_none() && self.interactor.is_none()),
            "a multi-pass problem takes no --checker or --interactor"
        );
        if let Some(checker) = checker {
            problem.name_checker(checker);
        }
        self.limits.apply(&mut problem);
        self.apply(&mut problem)?;
        problem.follow_judge(table);
        saved.add_to(&mut problem);
        Ok(problem)
    }

    fn infer_description(
        &self,
        problem: &mut Problem,
        statement: Option<&StatementFile>,
        stored: StoredCases,
    ) -> Result<()> {
        ensure!(
            statement.is_some() || !problem.cases.is_empty(),
            "this problem has no way to make inputs; pass --generator or --format, or infer them with --statement or --cases"
        );
        let has_interactor = self.interactor.is_some() || problem.mode.interactor().is_some();
        if let Some(statement) = statement.filter(|statement| statement.is_interactive() && !has_interactor) {
            bail!("{} is of an interactive problem; pass --interactor, with --format or --generator", statement.name());
        }
        // Cases that nobody named may be hand-made ones that break the statement's rules.
        let is_enough = statement.is_some_and(StatementFile::has_samples) && stored.paths.is_empty();
        let inferred = statement::describe(statement, if is_enough { &[] } else { &problem.cases });
        problem.adopt(inferred.map_err(|error| anyhow::anyhow!("{error:#}; pass --generator or --format"))?)
    }

    fn cases_beside(&self, submissions: &[PathBuf], purpose: CaseUse, has_saved_cases: bool) -> Result<Option<Found>> {
        let makes_inputs = self.format.is_some() || !self.generator.is_empty();
        let can_do_without = self.statement.is_some() || (purpose != CaseUse::Judging && makes_inputs);
        match nearby::cases(submissions) {
            Ok(Nearby::Cases(found)) => Ok(Some(found)),
            Ok(Nearby::OnlyOthers) if !can_do_without && !has_saved_cases => bail!(
                "the cases beside {} are for other sources; pass --cases, or --problem princesses for the built-in problem",
                submissions[0].display()
            ),
            Err(error) if !can_do_without => {
                Err(error.context(format!("looking for cases beside {}", submissions[0].display())))
            }
            _ => Ok(None),
        }
    }

    /// A problem that is no more than the options.
    fn unnamed(&self, found: Option<&Found>, statement: Option<&StatementFile>) -> Problem {
        let mut problem = Problem::new(UNNAMED);
        problem.title = self.reference.as_ref().map(|reference| format!("reference {}", reference.display()));
        if let Some(found) = found {
            problem.title = Some(found.place.clone());
            found.apply_settings(&mut problem);
        }
        if let Some(statement) = statement {
            problem.mention(&format!("statement {}", statement.name()));
            statement.apply_limits(&mut problem);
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
            let calls = self.generator.iter().map(|call| own::split_call(call, Path::new("")));
            let source = |call: ProgramCall| Source { args: call.args, ..Source::of_problem(call.program) };
            problem.inputs.generators = calls.map(|call| call.map(source)).collect::<Result<_>>()?;
        }
        problem.mode.set_files(IoFiles { input: self.input_file.clone(), output: self.output_file.clone() })?;
        problem.rules.allows_empty_answers |= self.empty_answers;
        problem.inputs.validators.extend(self.validator.iter().map(helper));
        self.interactor.iter().try_for_each(|path| problem.mode.set_interactor(helper(path)))
    }
}

/// One that was found, and not named. A report says so unless it is the current folder.
fn read_unnamed_folder(folder: &Path) -> Result<Problem> {
    let mut problem = Problem::from_folder(folder)?;
    if folder != Path::new(".") {
        problem.mention(&format!("from {}", folder.join(own::FILE).display()));
    }
    Ok(problem)
}

fn read_format(path: &Path) -> Result<Format> {
    Format::parse(&files::read_settings(path)?).with_context(|| path.display().to_string())
}

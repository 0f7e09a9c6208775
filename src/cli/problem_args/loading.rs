//! Makes the problem from the options, and from what lies beside the submissions.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::ProblemArgs;
use crate::check::ProblemCheck;
use crate::cli::machine_args::MachineArgs;
use crate::format::Format;
use crate::language::{Source, Table};
use crate::problem::cases::nearby::{self, Nearby};
use crate::problem::cases::regressions::Regressions;
use crate::problem::cases::{self, Found};
use crate::problem::own::ProgramCall;
use crate::problem::statement::{self, StatementFile};
use crate::problem::{Checker, Helper, InputRules, IoFiles, Mode, Parts, Problem, Reference, own};
use crate::report;
use crate::util::files;

const UNNAMED: &str = "custom";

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

impl ProblemArgs {
    /// With the problem's own cases, and without running any program.
    pub fn load(&self) -> Result<Problem> {
        self.load_with(StoredCases::default(), CaseUse::Judging, Table::built_in(), |_| Ok(()))
    }

    /// The `stored` cases replace the problem's own. A time limit that a package leaves open is measured.
    pub fn load_for_judging(&self, stored: StoredCases, machine: &MachineArgs) -> Result<Problem> {
        self.load_measured(stored, CaseUse::Judging, machine)
    }

    /// For one run of `source`. Nothing is compared, so the built-in problem applies only when it is named.
    pub fn load_for_run(&self, source: &PathBuf, machine: &MachineArgs) -> Result<Problem> {
        let beside = StoredCases { paths: &[], submissions: std::slice::from_ref(source) };
        let problem = match self.load_measured(beside, CaseUse::Running, machine) {
            // Cases beside the source may bring limits, but it runs whatever is wrong with them.
            Err(_) if nearby::problem_folder(beside.submissions)?.is_none() => self.load()?,
            loaded => loaded?,
        };
        let is_built_in = matches!(problem.reference, Some(Reference::Function(_)));
        if !is_built_in || self.problem.is_some() {
            return Ok(problem);
        }
        let mut plain = Problem { mode: problem.mode, ..Problem::new("") };
        self.limits.apply(&mut plain);
        plain.follow_judge(&machine.table()?);
        Ok(plain)
    }

    /// As `load_for_judging`, but saved counterexamples are no part of its cases, and a problem with no
    /// way to make inputs gets a description by inference.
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
        let names_no_cases = self.problem.is_none() && stored.paths.is_empty();
        let saved = match stored.submissions {
            [source] if names_no_cases && purpose == CaseUse::Judging => Regressions::of(source),
            _ => Regressions::default(),
        };
        let saved_alone = Some(saved.standing_alone()).filter(|cases| !cases.is_empty());
        let found = if !stored.paths.is_empty() {
            let mut found = cases::discover(stored.paths, stored.submissions)?;
            found.add_settings_beside(stored.submissions);
            Some(found)
        } else if names_no_cases && folder.is_none() {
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
            if names_no_cases && problem.name != UNNAMED {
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
        self.apply_programs_and_files(&mut problem)?;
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
        problem.adopt(inferred.map_err(|error| anyhow!("{error:#}; pass --generator or --format"))?)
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

    fn apply_programs_and_files(&self, problem: &mut Problem) -> Result<()> {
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
        if let Some(path) = &self.interactor {
            problem.mode.set_interactor(helper(path))?;
        }
        Ok(())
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

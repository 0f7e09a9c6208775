//! A problem with its programs, each built when it is first needed. Shared by all threads.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::Prepared;
use super::made::CaseGenerators;
use super::prepared::Unsanitized;
use super::soundness::Soundness;
use crate::language::{BuildError, Built, Hosts, JudgeSettings, Language, Source, Workspace};
use crate::model::{Limits, MIB};
use crate::problem::{Convention, Generator, Helper, Problem, Reference};
use crate::run::{ColdRunner, Timeouts, interrupt};
use crate::util::parallel;

const SANITIZER_SLOWDOWN: u32 = 5;
/// A reference that probes for the sizes it can do gets at least this long.
const SHORTEST_PROBE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Reference,
    Generator,
    Validator,
    Checker,
    Interactor,
    Grader,
}

impl Role {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(super) fn build_failure(self, source: &Source, error: &BuildError) -> anyhow::Error {
        match error {
            BuildError::Compile(error) => {
                anyhow!("the {} {} does not compile:\n{error}", self.name(), source.path.display())
            }
            _ => anyhow!("the {}: {error}", self.name()),
        }
    }
}

/// One of the problem's own programs.
pub struct OwnProgram<'a> {
    pub role: Role,
    pub source: &'a Source,
    pub convention: Convention,
    prepared: OnceLock<Result<Prepared, BuildError>>,
}

pub struct ProblemPrograms<'a> {
    pub problem: &'a Problem,
    pub workspace: &'a Workspace,
    pub all: Vec<OwnProgram<'a>>,
    /// The reference's timeouts only show which generated sizes are too large for it.
    probes_sizes: bool,
    /// Set if it needs longer than that even to start.
    is_patient: AtomicBool,
    unhurried_reference: OnceLock<Prepared>,
    pub(super) soundness: Soundness,
    pub(super) case_generators: CaseGenerators,
    /// Set once the stored answers have shown that the rounds of an input are separate tests.
    pub(super) has_shown_tests: AtomicBool,
    case_files: OnceLock<Arc<Vec<PathBuf>>>,
}

impl<'a> ProblemPrograms<'a> {
    /// For stored cases.
    pub fn new(problem: &'a Problem, workspace: &'a Workspace) -> Self {
        let own = |role, source, convention| OwnProgram { role, source, convention, prepared: OnceLock::new() };
        let helpers =
            |role, helpers: &'a [Helper]| helpers.iter().map(move |one| own(role, &one.source, one.convention));
        let mut all = Vec::new();
        if let Some(Reference::Program(source)) = &problem.reference {
            all.push(own(Role::Reference, source, Convention::Testlib));
        }
        all.extend(problem.inputs.generators.iter().map(|source| own(Role::Generator, source, Convention::Testlib)));
        all.extend(helpers(Role::Checker, problem.mode.checker_programs()));
        all.extend(problem.mode.interactor().map(|one| own(Role::Interactor, &one.source, one.convention)));
        all.extend(helpers(Role::Validator, &problem.inputs.validators));
        all.extend(problem.grader.iter().map(|source| own(Role::Grader, source, Convention::Kattis)));
        Self {
            problem,
            workspace,
            all,
            probes_sizes: false,
            is_patient: AtomicBool::new(false),
            unhurried_reference: OnceLock::new(),
            soundness: Soundness::default(),
            case_generators: CaseGenerators::default(),
            has_shown_tests: AtomicBool::new(false),
            case_files: OnceLock::new(),
        }
    }

    pub fn for_generated_inputs(problem: &'a Problem, workspace: &'a Workspace) -> Self {
        let probes_sizes = matches!(problem.inputs.generator(), Ok(Generator::Format(_)));
        Self { probes_sizes, ..Self::new(problem, workspace) }
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &OwnProgram<'a>> {
        self.all.iter().filter(move |own| own.role == role)
    }

    pub(super) fn checkers_and_interactor(&self) -> impl Iterator<Item = &OwnProgram<'a>> {
        self.with_role(Role::Checker).chain(self.with_role(Role::Interactor))
    }

    /// Builds a submission and gives it the problem's limits.
    pub fn build_submission(&self, source: &Source) -> Result<Prepared, BuildError> {
        let case_files = self.case_files.get_or_init(|| Arc::new(self.files().map(Into::into).collect()));
        let built = self.workspace.builder.build(&Source {
            stand_in: self.preferred_language(source),
            judge: self.problem.rules.judge,
            included: self.problem.rules.included.clone(),
            case_files: case_files.clone(),
            ..source.clone()
        })?;
        let limits = self.limits_for(&built);
        if !built.sanitized {
            return Ok(self.as_solution(built, limits));
        }
        let roomy = Limits { time: limits.time * SANITIZER_SLOWDOWN, memory: limits.memory * 3 + 128 * MIB, ..limits };
        let plain =
            Unsanitized { source: Source { sanitize: false, ..source.clone() }, limits, prepared: OnceLock::new() };
        Ok(Prepared { unsanitized: Some(plain.into()), ..self.as_solution(built, roomy) })
    }

    /// A reference is often a brute force, so it is not held to the problem's limits.
    pub fn build_reference(&self, source: &Source) -> Result<Prepared, BuildError> {
        self.reference_with(source, self.hurries_reference())
    }

    /// Whether the reference has less than its usual time, so that a search soon learns where it gives out.
    pub fn hurries_reference(&self) -> bool {
        self.probes_sizes && self.problem.rules.reference_time.is_none() && !self.is_patient_with_reference()
    }

    pub fn is_patient_with_reference(&self) -> bool {
        self.is_patient.load(Relaxed)
    }

    /// Gives a hurried reference its usual time from now on.
    pub fn be_patient_with_reference(&self) {
        self.is_patient.store(self.own_reference().is_ok(), Relaxed);
    }

    /// The reference, to learn whether it ends in this time.
    pub fn reference_within(&self, time: Duration) -> Result<Prepared> {
        let Prepared { built, program, .. } = self.reference()?;
        let mut reference = self.as_reference(built.clone(), Limits { time, ..program.limits }, Timeouts::Probed);
        reference.program.quickest = program.quickest.clone();
        Ok(reference)
    }

    pub(super) fn unhurried_reference(&self) -> Result<&Prepared> {
        if let Some(reference) = self.unhurried_reference.get() {
            return Ok(reference);
        }
        let own = self.own_reference()?;
        let mut reference =
            self.reference_with(own.source, false).map_err(|error| own.role.build_failure(own.source, &error))?;
        reference.program.quickest = self.prepared(own)?.program.quickest.clone();
        Ok(self.unhurried_reference.get_or_init(|| reference))
    }

    /// Whether answers come from a program.
    pub fn asks_reference(&self) -> bool {
        self.problem.mode.needs_answers() && self.own_reference().is_ok()
    }

    fn reference_with(&self, source: &Source, is_hurried: bool) -> Result<Prepared, BuildError> {
        let (builder, rules) = (&self.workspace.builder, &self.problem.rules);
        // It gets the judge's newer standard, but not another runtime, which could lack its packages.
        let usual_tool = builder.table.by_extension(&source.path).map(|usual| usual.tool());
        let stand_in = self.preferred_language(source).filter(|preferred| Some(preferred.tool()) == usual_tool);
        let built = builder.build(&Source { stand_in, judge: rules.judge, ..source.clone() })?;
        let (own, helper) = (self.limits_for(&built), rules.helper_limits);
        let usual =
            if is_hurried { self.problem.limits.time.max(SHORTEST_PROBE) } else { helper.time.max(own.time * 2) };
        let limits =
            Limits { time: rules.reference_time.unwrap_or(usual), memory: own.memory.max(helper.memory), ..own };
        Ok(self.as_reference(built, limits, if is_hurried { Timeouts::Probed } else { Timeouts::Expected }))
    }

    fn as_reference(&self, built: Built, limits: Limits, timeouts: Timeouts) -> Prepared {
        let mut prepared = self.as_solution(built, limits);
        prepared.program.timeouts = timeouts;
        prepared
    }

    fn build_helper(&self, helper: &OwnProgram) -> Result<Prepared, BuildError> {
        let mut prepared =
            Prepared::new(self.workspace.builder.build(helper.source)?, self.problem.rules.helper_limits);
        if helper.role != Role::Generator {
            prepared.built.give_whole_paths(&mut prepared.program.command);
        }
        prepared.program.kept = helper.convention.kept(helper.role);
        if matches!(helper.role, Role::Checker | Role::Interactor)
            && helper.convention.may_hide_credit(&prepared, self.problem)
        {
            prepared.hosts = Hosts::default().into();
        }
        Ok(prepared)
    }

    pub(super) fn judge_settings(&self) -> &JudgeSettings {
        self.workspace.builder.table.judge(self.problem.rules.judge)
    }

    fn preferred_language(&self, source: &Source) -> Option<Arc<Language>> {
        let builder = &self.workspace.builder;
        let usual = builder.table.by_extension(&source.path).filter(|_| source.language.is_none())?;
        let preferred = builder.table.by_id(self.judge_settings().prefers.get(&usual.id)?).ok()?;
        builder.toolchains(preferred).is_ok().then(|| preferred.clone())
    }

    /// Whether slower languages get more than the limits.
    pub fn has_allowances(&self) -> bool {
        self.problem.rules.allowance && self.judge_settings().allowances
    }

    pub fn limits_for(&self, built: &Built) -> Limits {
        let base = self.problem.limits;
        let own = if self.has_allowances() { built.language.allowance.added_to(base) } else { base };
        built.language.with_runtime(own)
    }

    fn as_solution(&self, built: Built, limits: Limits) -> Prepared {
        let mut prepared = Prepared::new(built, limits);
        prepared.program.output_file = self.problem.mode.files().output.clone();
        prepared
    }

    pub fn prepared<'p>(&self, own: &'p OwnProgram) -> Result<&'p Prepared> {
        let prepared = own.prepared.get_or_init(|| match own.role {
            Role::Reference => self.build_reference(own.source),
            _ => self.build_helper(own),
        });
        interrupt::check()?;
        prepared.as_ref().map_err(|error| own.role.build_failure(own.source, error))
    }

    /// Builds `own`, with their hosts if `warm`, side by side with `others`. What went wrong with
    /// one of `own` shows when it is asked for.
    pub fn build_beside<T: Sync, R: Send>(
        &self,
        own: &[&OwnProgram],
        warm: bool,
        others: &[T],
        jobs: usize,
        build: impl Fn(&T) -> R + Sync,
    ) -> Result<Vec<R>> {
        let positions: Vec<_> = (0..others.len() + own.len()).collect();
        let built = parallel::map(&positions, jobs, |&position| {
            let other = others.get(position).map(&build);
            if other.is_none()
                && let Ok(prepared) = self.prepared(own[position - others.len()])
                && warm
            {
                prepared.hosts(&self.workspace.builder)?;
            }
            interrupt::check()?;
            Ok(other)
        })?;
        Ok(built.into_iter().flatten().collect())
    }

    pub fn prepare_checkers(&self) -> Result<()> {
        self.checkers_and_interactor().try_for_each(|own| self.prepared(own).map(drop))
    }

    pub fn reference(&self) -> Result<&Prepared> {
        if self.is_patient_with_reference() {
            return self.unhurried_reference();
        }
        self.prepared(self.own_reference()?)
    }

    fn own_reference(&self) -> Result<&OwnProgram<'a>> {
        let own = self.with_role(Role::Reference).next();
        own.context("an answer is needed, but this problem has no reference; pass --reference")
    }

    /// Fails if the cache was damaged under the submission or under a program of the problem, so that
    /// no verdict since their builds can be trusted. A checker cut to nothing may even accept all.
    pub fn ensure_whole(&self, submission: &Prepared) -> Result<()> {
        let own = self.all.iter().filter_map(|own| own.prepared.get()?.as_ref().ok());
        own.chain([submission]).try_for_each(|prepared| prepared.built.ensure_whole())
    }

    pub fn cold_runner<'p>(&'p self, prepared: &'p Prepared) -> ColdRunner<'p> {
        ColdRunner { machine: &self.workspace.machine, program: &prepared.program }
    }
}

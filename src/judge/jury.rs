//! A problem with its programs, each built when it is first needed. Shared by all threads.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::conventions;
use super::soundness::Soundness;
use crate::language::{Builder, Built, CompileError, HeldHost, Language, Source};
use crate::parallel;
use crate::problem::{Checker, Convention, Generator, Helper, Problem, Reference};
use crate::run::{Limits, MIB, Program, interrupt};

const SANITIZER_SLOWDOWN: u32 = 5;
/// A reference that probes for the sizes it can do gets at least this long.
const SHORTEST_PROBE: Duration = Duration::from_secs(1);

/// A program that is ready to run.
#[derive(Debug)]
pub struct Prepared {
    pub built: Built,
    pub program: Program,
    host: OnceLock<Option<HeldHost>>,
    /// Of a submission that was built with sanitizers.
    unsanitized: Option<Box<Unsanitized>>,
}

#[derive(Debug)]
struct Unsanitized {
    source: Source,
    limits: Limits,
    prepared: OnceLock<Prepared>,
}

impl Prepared {
    pub fn new(built: Built, limits: Limits) -> Self {
        Self { program: built.program(limits), built, host: OnceLock::new(), unsanitized: None }
    }

    /// What a sanitized submission would be held to without its sanitizers.
    pub(super) fn plain_limits(&self) -> Option<Limits> {
        self.unsanitized.as_ref().map(|plain| plain.limits)
    }

    /// The same program without sanitizers, built when it is first needed.
    pub(super) fn plain(&self, jury: &Jury) -> Result<&Self> {
        let Some(plain) = &self.unsanitized else { return Ok(self) };
        if let Some(prepared) = plain.prepared.get() {
            return Ok(prepared);
        }
        let prepared = jury.admit(&plain.source)?;
        Ok(plain.prepared.get_or_init(|| prepared))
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Reference,
    Generator,
    Validator(Convention),
    Checker(Convention),
    Interactor(Convention),
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Generator => "generator",
            Self::Validator(_) => "validator",
            Self::Checker(_) => "checker",
            Self::Interactor(_) => "interactor",
        }
    }
}

/// One of the problem's own programs.
pub(super) struct Member<'a> {
    pub role: Role,
    pub source: &'a Source,
    prepared: OnceLock<Result<Prepared, String>>,
}

pub struct Jury<'a> {
    pub problem: &'a Problem,
    pub builder: &'a Builder,
    pub(super) members: Vec<Member<'a>>,
    /// The reference's timeouts only show which generated sizes are too large for it.
    probes_sizes: bool,
    pub(super) soundness: Soundness,
    case_files: OnceLock<Arc<Vec<PathBuf>>>,
}

impl<'a> Jury<'a> {
    /// For stored cases.
    pub fn new(problem: &'a Problem, builder: &'a Builder) -> Self {
        let mut members = Vec::new();
        if let Some(Reference::Program(source)) = &problem.reference {
            members.push((Role::Reference, source));
        }
        if let Some(Generator::Programs(sources)) = &problem.generator {
            members.extend(sources.iter().map(|source| (Role::Generator, source)));
        }
        let checkers = if let Checker::Programs(checkers) = &problem.checker { &checkers[..] } else { &[] };
        let mut seat = |helpers: &'a [Helper], role: fn(Convention) -> Role| {
            members.extend(helpers.iter().map(|helper| (role(helper.convention), &helper.source)));
        };
        seat(checkers, Role::Checker);
        seat(problem.interactor.as_slice(), Role::Interactor);
        seat(&problem.validators, Role::Validator);
        let members =
            members.into_iter().map(|(role, source)| Member { role, source, prepared: OnceLock::new() }).collect();
        Self {
            problem,
            builder,
            members,
            probes_sizes: false,
            soundness: Soundness::default(),
            case_files: OnceLock::new(),
        }
    }

    pub fn for_generated_inputs(problem: &'a Problem, builder: &'a Builder) -> Self {
        Self { probes_sizes: matches!(problem.generator, Some(Generator::Format)), ..Self::new(problem, builder) }
    }

    /// Builds a submission and gives it the problem's limits. See `Builder::build` for errors.
    pub fn admit(&self, source: &Source) -> Result<Prepared> {
        let case_files = self.case_files.get_or_init(|| Arc::new(self.files().map(Into::into).collect()));
        let built = self.builder.build(&Source {
            stand_in: self.preferred_language(source),
            included: self.problem.included.clone(),
            case_files: case_files.clone(),
            ..source.clone()
        })?;
        let limits = self.limits_for(&built);
        let mut prepared = self.as_solution(built, limits);
        if prepared.built.sanitized {
            let (source, limits) = (Source { sanitize: false, ..source.clone() }, self.plain_limits(&prepared.built));
            prepared.unsanitized = Some(Unsanitized { source, limits, prepared: OnceLock::new() }.into());
        }
        Ok(prepared)
    }

    fn preferred_language(&self, source: &Source) -> Option<Arc<Language>> {
        if source.language.is_some() {
            return None;
        }
        let table = &self.builder.table;
        let usual = table.by_extension(&source.path)?;
        let dialect = self.problem.dialects.iter().find(|dialect| dialect.usual == usual.id)?;
        let preferred = table.by_id(dialect.preferred).ok()?;
        self.builder.toolchains(preferred).is_ok().then(|| preferred.clone())
    }

    /// Fails if the cache was damaged under the submission or under a program of the problem, so that
    /// no verdict since their builds can be trusted. A checker cut to nothing may even accept all.
    pub fn ensure_whole(&self, submission: &Prepared) -> Result<()> {
        let own = self.members.iter().filter_map(|member| member.prepared.get()?.as_ref().ok());
        own.chain([submission]).try_for_each(|prepared| prepared.built.ensure_whole())
    }

    fn plain_limits(&self, built: &Built) -> Limits {
        let base = self.problem.limits;
        let own = if self.problem.allowance { built.language.allowance.added_to(base) } else { base };
        built.language.with_runtime(own)
    }

    pub fn limits_for(&self, built: &Built) -> Limits {
        let limits = self.plain_limits(built);
        match built.sanitized {
            true => Limits { time: limits.time * SANITIZER_SLOWDOWN, memory: limits.memory * 3 + 128 * MIB, ..limits },
            false => limits,
        }
    }

    pub fn as_solution(&self, built: Built, limits: Limits) -> Prepared {
        let mut prepared = Prepared::new(built, limits);
        prepared.program.output_file = self.problem.output_file.clone();
        prepared
    }

    /// Builds what a search needs side by side with the submission, warm hosts included.
    pub fn admit_for_search(&self, source: &Source, warm: bool, jobs: usize) -> Result<Prepared> {
        let needed = self.members.iter().filter(|member| !matches!(member.role, Role::Validator(_)));
        let builds: Vec<_> = [None].into_iter().chain(needed.map(Some)).collect();
        let warm_up = |prepared: &Prepared| if warm { prepared.host(self.builder).map(drop) } else { Ok(()) };
        let mut built = parallel::map(&builds, jobs, |member| match member {
            Some(member) => warm_up(self.prepared(member)?).map(|()| None),
            None => self.admit(source).and_then(|submission| warm_up(&submission).map(|()| Some(submission))),
        })?;
        built.swap_remove(0).context("the submission was not built")
    }

    /// Generators, checkers, interactors and validators.
    pub fn helper_count(&self) -> usize {
        self.helpers().count()
    }

    pub fn prepare_helper(&self, position: usize) -> Result<()> {
        self.helpers().nth(position).map_or(Ok(()), |helper| self.prepared(helper).map(drop))
    }

    fn helpers(&self) -> impl Iterator<Item = &Member<'a>> {
        self.members.iter().filter(|member| member.role != Role::Reference)
    }

    pub(super) fn prepared<'m>(&self, member: &'m Member) -> Result<&'m Prepared> {
        let attempt = || {
            self.prepare(member.source, member.role).map_err(|error| match error.is::<CompileError>() {
                true => {
                    format!("the {} {} does not compile:\n{error}", member.role.name(), member.source.path.display())
                }
                false => format!("the {}: {error:#}", member.role.name()),
            })
        };
        let prepared = member.prepared.get_or_init(attempt);
        interrupt::check()?;
        prepared.as_ref().map_err(|cause| anyhow!("{cause}"))
    }

    fn prepare(&self, source: &Source, role: Role) -> Result<Prepared> {
        let built = self.builder.build(source)?;
        if role == Role::Reference {
            return Ok(self.as_reference(built));
        }
        let mut prepared = Prepared::new(built, self.problem.helper_limits);
        if role != Role::Generator {
            prepared.built.give_whole_paths(&mut prepared.program.command);
        }
        prepared.program.kept_file = match role {
            Role::Checker(convention) => convention.kept_file(false),
            Role::Interactor(convention) => convention.kept_file(true),
            _ => None,
        };
        if role == Role::Checker(Convention::Testlib) && conventions::may_give_partial_credit(&prepared) {
            prepared.host = None.into();
        }
        Ok(prepared)
    }

    /// A reference is often a brute force, so it is not held to the problem's limits.
    pub fn as_reference(&self, built: Built) -> Prepared {
        let (own, helper) = (self.limits_for(&built), self.problem.helper_limits);
        let usual = if self.probes_sizes {
            self.problem.limits.time.max(SHORTEST_PROBE)
        } else {
            helper.time.max(own.time * 2)
        };
        let time = self.problem.reference_time.unwrap_or(usual);
        let mut prepared =
            self.as_solution(built, Limits { time, memory: own.memory.max(helper.memory), output: own.output });
        prepared.program.expect_timeouts();
        prepared
    }

    /// The reference with only this much time.
    pub fn hurried_reference(&self, time: Duration) -> Result<Prepared> {
        let Some(Reference::Program(source)) = &self.problem.reference else { anyhow::bail!("there is no reference") };
        let mut hurried = self.as_reference(self.builder.build(source)?);
        hurried.program.limits.time = hurried.program.limits.time.min(time);
        Ok(hurried)
    }

    pub fn prepare_checkers(&self) -> Result<()> {
        let mut checkers =
            self.members.iter().filter(|member| matches!(member.role, Role::Checker(_) | Role::Interactor(_)));
        checkers.try_for_each(|member| self.prepared(member).map(drop))
    }

    pub fn reference(&self) -> Result<&Prepared> {
        let member = self.members.iter().find(|member| member.role == Role::Reference);
        self.prepared(member.context("an answer is needed, but this problem has no reference; pass --reference")?)
    }

    pub fn generators(&self) -> Result<Vec<&Prepared>> {
        self.members
            .iter()
            .filter(|member| member.role == Role::Generator)
            .map(|member| self.prepared(member))
            .collect()
    }
}

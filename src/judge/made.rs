//! The inputs and answers that a problem leaves to its programs. A package's are kept in the cache.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;

use super::{
    Judge, JudgeError, Judgement, Loaded, Prepared, ProblemPrograms, Role, Runners, Test, limit_or_exit_verdict,
};
use crate::language::{BuildError, Key, Source};
use crate::problem::{Content, Printing, Reference};
use crate::run::{Blob, Call, NamedFile, Outcome, interrupt};
use crate::util::files::{self, LARGEST_CASE};
use crate::util::parallel::lock;

const STDOUT: &str = "stdout";

type OneBuild = Arc<OnceLock<Result<Prepared, BuildError>>>;

/// Each is built once, and none if the cache has every input.
#[derive(Default)]
pub(super) struct CaseGenerators(Mutex<HashMap<PathBuf, OneBuild>>);

/// Why there is nothing to keep.
enum NotMade {
    RunFailed(JudgeError),
    Error(anyhow::Error),
}

impl From<anyhow::Error> for NotMade {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

impl NotMade {
    fn into_result<T>(self) -> Result<Result<T, JudgeError>> {
        match self {
            Self::RunFailed(error) => Ok(Err(error)),
            Self::Error(error) => Err(error),
        }
    }
}

pub(super) fn input(programs: &ProblemPrograms, printing: &Printing) -> Result<Result<Vec<u8>, JudgeError>> {
    let (workspace, Printing { source, file }) = (programs.workspace, printing);
    let wanted = file.as_deref().map_or(STDOUT, without_padding);
    let found = if programs.problem.case_files.are_cached {
        let key = Key::new(if file.is_some() { "written inputs" } else { "printed input" });
        let key = key.with(workspace.builder.digest(source)?).with_all(&source.args);
        workspace.cache.file(&key, wanted, || run_generator(programs, printing))
    } else {
        let pick = |made: Vec<NamedFile>| made.iter().find(|(name, _)| name == wanted).map(|(_, input)| input.to_vec());
        run_generator(programs, printing).map(pick)
    };
    let missing = || JudgeError::new(format!("the generator {} wrote no file {wanted}", source.call_name()), None);
    found.map_or_else(NotMade::into_result, |input| Ok(input.ok_or_else(missing)))
}

/// What a generator prints for a non-empty prefix of the calls.
pub fn print_inputs<'a>(
    runners: &mut Runners<'a>,
    generator: &'a Prepared,
    calls: &[Call],
) -> Result<Vec<Result<Blob, JudgeError>>> {
    let printed = |(outcome, call): (Outcome, &Call)| {
        let Some(mut ruling) = limit_or_exit_verdict(&outcome, &generator.program.limits) else {
            return Ok(outcome.output);
        };
        match &call.args[..] {
            [] => {}
            [seed] => ruling.detail += &format!(", with seed {seed}"),
            all => ruling.detail += &format!(", with the arguments {}", all.join(" ")),
        }
        Err(JudgeError::of_run(Role::Generator, generator, &Judgement::new(Some(ruling), outcome)))
    };
    Ok(runners.run(generator, calls)?.into_iter().zip(calls).map(printed).collect())
}

/// A generator may write test 7 to `7`, `07` or `007`.
fn without_padding(name: &str) -> &str {
    if name.parse::<u32>().is_ok_and(|number| number > 0) { name.trim_start_matches('0') } else { name }
}

/// What it printed, or else all that it wrote.
fn run_generator(programs: &ProblemPrograms, Printing { source, file }: &Printing) -> Result<Vec<NamedFile>, NotMade> {
    let build = finished_build(programs, source);
    interrupt::check().map_err(anyhow::Error::from)?;
    let generator = build.wait().as_ref().map_err(|error| Role::Generator.build_failure(source, error))?;
    let machine = &programs.workspace.machine;
    let mut lease = machine.lease()?;
    let call = Call { args: source.args.clone(), ..Call::default() };
    let outcome = machine.beside_others(|| lease.run(&generator.program, &call)).0?;
    generator.built.ensure_whole()?;
    if let Some(mut ruling) = limit_or_exit_verdict(&outcome, &generator.program.limits) {
        if !source.args.is_empty() {
            ruling.detail += &format!(", with the arguments {}", source.args.join(" "));
        }
        let run = Judgement::new(Some(ruling), outcome);
        return Err(NotMade::RunFailed(JudgeError::of_run(Role::Generator, generator, &run)));
    }
    if file.is_none() {
        return Ok(vec![(STDOUT.into(), outcome.output)]);
    }
    let (mut written, mut room) = (Vec::new(), LARGEST_CASE);
    for entry in lease.folder().read_dir().map_err(anyhow::Error::from)?.flatten() {
        if let Some(path) = lease.file(entry.file_name()).filter(|_| !files::is_clutter(&entry.file_name())) {
            let content = files::read(&path, room)?;
            room -= content.len() as u64;
            written.push((without_padding(&entry.file_name().to_string_lossy()).into(), content.into()));
        }
    }
    Ok(written)
}

impl CaseGenerators {
    /// Also tells whether it is the first to ask.
    fn claim(&self, source: &Source) -> (OneBuild, bool) {
        let mut builds = lock(&self.0);
        let is_first = !builds.contains_key(&source.path);
        (builds.entry(source.path.clone()).or_default().clone(), is_first)
    }
}

/// Cases in a row share a generator, so a thread that would wait for its build starts on the next ones.
fn finished_build(programs: &ProblemPrograms, source: &Source) -> OneBuild {
    let build = |source: &Source, slot: &OneBuild| {
        let limits = programs.problem.rules.helper_limits;
        slot.get_or_init(|| Ok(Prepared::new(programs.workspace.builder.build(source)?, limits)));
    };
    let (own, is_first) = programs.case_generators.claim(source);
    for case in programs.problem.cases.iter().take_while(|_| !is_first && own.get().is_none()) {
        if let Content::Printed(other) = &case.input
            && let (slot, true) = programs.case_generators.claim(&other.source)
        {
            build(&other.source, &slot);
        }
    }
    build(source, &own);
    own
}

/// With the reference's answer.
pub(super) fn answered(programs: &ProblemPrograms, test: Test) -> Result<Loaded> {
    let Some(key) = key_of_answer(programs, &test)? else { return Judge::cold(programs).answer_one(test) };
    let answer = programs.workspace.cache.file(&key, STDOUT, || {
        let answered = Judge::cold(programs).answer_one(test.clone())?.map_err(NotMade::RunFailed)?;
        Ok(vec![(STDOUT.into(), answered.answer)])
    });
    answer
        .map_or_else(NotMade::into_result, |answer| Ok(Ok(Test { answer: answer.unwrap_or_default().into(), ..test })))
}

/// `None` if the answer is not to be kept.
fn key_of_answer(programs: &ProblemPrograms, test: &Test) -> Result<Option<Key>> {
    let problem = programs.problem;
    let Some(Reference::Program(reference)) = &problem.reference else { return Ok(None) };
    if !problem.case_files.are_cached || !problem.mode.needs_answers() || test.lacks_answer {
        return Ok(None);
    }
    let mut key = Key::new("answer").with(&*test.input);
    key = key.with(format!("{:?} {:?}", programs.judge_settings(), problem.mode.files()));
    for source in [reference].into_iter().chain(problem.mode.interactor().map(|own| &own.source)) {
        if files::is_special(&source.path) {
            return Ok(None);
        }
        let included = source.included.0.values().flat_map(|files| files.values());
        key = key.with(programs.workspace.builder.digest(source)?).with_all(included);
    }
    Ok(Some(key))
}

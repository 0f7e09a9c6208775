//! Says what to fix. It never changes a verdict, and its own errors only cost a hint.

mod compilation;
mod crash;
mod known_mistakes;
mod local_files;
mod neighbours;
mod output;
mod overflow;
mod state;
mod timeout;
mod trials;

use anyhow::Result;

use crate::judge::{Failure, Judge, Judgement, Prepared, ProblemPrograms, Test};
use crate::language::{BuildError, Code, Source};
use crate::model::{Depth, Hint, Verdict};
use crate::run::interrupt;
use crate::stress::Conclusion;
use crate::util::parallel::beside;

/// The report waits for its hints, so questions that are independent are asked side by side.
const THREADS: usize = 2;

/// What a diagnosis may spend.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub depth: Depth,
    /// Whether it may try inputs in a warm process.
    pub warm: bool,
}

/// A submission that was built, and how hard to look at it.
pub struct Diagnosis<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub source: &'a Source,
    pub submission: &'a Prepared,
    pub effort: Effort,
}

/// What the submission was seen to do.
#[derive(Clone, Copy)]
pub enum Symptom<'a> {
    /// Everything passed. The test is one that a full diagnosis may run again.
    Passed(Option<&'a Test>),
    Failed(&'a Failure),
    /// A failure that is already as small as it gets.
    Shrunk(&'a Failure),
}

/// Nothing, unless the source is at fault.
pub fn of_build_error(programs: &ProblemPrograms, source: &Source, error: &BuildError, effort: Effort) -> Vec<Hint> {
    let BuildError::Compile(error) = error else { return Vec::new() };
    let table = &programs.workspace.builder.table;
    let language = source.language.as_ref().map_or_else(|| table.by_extension(&source.path), |id| table.by_id(id).ok());
    let Some(code) = language.and_then(|language| Code::read(source, language, table)) else { return Vec::new() };
    let cause = compilation::cpp_as_c(&code)
        .or_else(|| code.stray_bytes())
        .or_else(|| compilation::missing_library(&code, error));
    let newer = || compilation::newer_standard(&programs.workspace.builder, source, &code, error);
    cause.or_else(|| (effort.depth > Depth::Brief).then(newer)?).into_iter().collect()
}

pub fn of_search(programs: &ProblemPrograms, source: &Source, search: &Conclusion, effort: Effort) -> Vec<Hint> {
    match &search.submission {
        Err(error) => of_build_error(programs, source, error, effort),
        Ok(_) if search.result.verdict == Verdict::JE => Vec::new(),
        Ok(submission) => {
            let failure = search.found.as_ref().and_then(|found| found.finding.failure());
            let diagnosis = Diagnosis { programs, source, submission, effort };
            let harmless =
                search.harmless_finding.iter().filter_map(|(build, stderr)| crash::harmless(&build.built, stderr));
            harmless.chain(diagnosis.hints(failure.map_or(Symptom::Passed(None), Symptom::Shrunk))).collect()
        }
    }
}

impl Diagnosis<'_> {
    pub fn hints(&self, symptom: Symptom) -> Vec<Hint> {
        let mut hints = match symptom {
            _ if interrupt::raised() => return Vec::new(),
            Symptom::Passed(Some(test)) if self.effort.depth == Depth::Full => {
                crash::second_opinion(self, test).into_iter().collect()
            }
            Symptom::Passed(_) => Vec::new(),
            Symptom::Failed(failure) => self.of_failure(failure, false),
            Symptom::Shrunk(failure) => self.of_failure(failure, true),
        };
        hints.extend(compilation::java_entry(self));
        // What was observed while runs were being cut off cannot be trusted.
        if interrupt::raised() { Vec::new() } else { hints }
    }

    fn of_failure(&self, failure: &Failure, is_shrunk: bool) -> Vec<Hint> {
        let code = Code::read(self.source, &self.submission.built.language, &self.programs.workspace.builder.table);
        let mut hints = Vec::new();
        let wrong_output = if failure.verdict() == Verdict::WA { &failure.judgement.outcome.output[..] } else { &[] };
        let known = self.programs.problem.knowledge.as_ref().zip(code.as_ref());
        if let Some(hint) = known.and_then(|(knowledge, code)| knowledge.disowns_program(code, wrong_output)) {
            return vec![hint];
        }
        if let Some(code) = &code {
            let (hint, explains_all) = local_files::examine(self, code, failure).unzip();
            hints.extend(hint);
            if explains_all == Some(true) {
                return hints;
            }
            hints.extend(code.stray_bytes());
        }
        let crash = crash::explain(self, failure);
        match failure.verdict() {
            Verdict::TLE => hints.extend(timeout::explain(self, failure)),
            Verdict::WA | Verdict::PE | Verdict::OLE if self.programs.problem.mode.is_batch() => {
                hints.extend(self.of_wrong_output(failure, is_shrunk));
            }
            Verdict::WA => {
                let checked = overflow::rebuild(self, failure, is_shrunk);
                hints.extend(checked.and_then(|checked| overflow::explain(self, &checked, &failure.test, None)));
            }
            _ => {}
        }
        let mut hints: Vec<_> = crash.into_iter().chain(hints).collect();
        hints.dedup_by(|one, other| one.id == other.id);
        hints
    }

    fn of_wrong_output(&self, failure: &Failure, is_shrunk: bool) -> Vec<Hint> {
        let problem = self.programs.problem;
        let near_miss = output::near_miss(problem, failure);
        let is_unexplained = near_miss.is_none() && failure.verdict() == Verdict::WA;
        let state = is_unexplained.then(|| state::explain(self, failure)).flatten();
        let explores = is_unexplained && is_shrunk && state.is_none() && problem.knowledge.is_none();
        let may_overflow = is_unexplained || self.effort.depth == Depth::Full;
        let (checked, neighbours) = beside(
            if explores { THREADS } else { 1 },
            || may_overflow.then(|| overflow::rebuild(self, failure, is_shrunk))?,
            || explores.then(|| neighbours::explore(self, failure)).flatten().unwrap_or_default(),
        );
        let overflow =
            checked.and_then(|checked| overflow::explain(self, &checked, &failure.test, neighbours.passing.as_ref()));

        let mut hints: Vec<_> = [overflow, state, near_miss].into_iter().flatten().collect();
        if hints.is_empty() {
            hints.extend(output::another_answer(problem, failure));
        }
        hints.extend(neighbours.hints);
        if !failure.test.lacks_answer {
            hints.extend(known_mistakes::explain(self, failure, is_shrunk));
        }
        hints
    }

    /// One cold run of the submission, or of another build of it.
    fn run(&self, program: &Prepared, test: &Test) -> Result<Judgement> {
        Judge::cold(self.programs).judge_one(program, test)
    }
}

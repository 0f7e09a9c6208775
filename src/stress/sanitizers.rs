//! Where no answer could be had, sanitizers may still see a fault, such as an overflow past a brute force's reach.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;

use super::{Conclusion, Counterexample, FailureShrinker, Finding, Stress};
use crate::engine::{Engine, Event, Job, JobSize, Record, Submission};
use crate::judge::{self, Failure, Judge, Loaded, Prepared, Test};
use crate::language::Source;
use crate::model::Verdict;
use crate::model::results::CheckedFor;
use crate::problem::{Checker, Mode};
use crate::run::Timeouts;
use crate::util::parallel::lock;

const SEARCH_TIME: Duration = Duration::from_secs(2);
const MOST_CASES: usize = 20;

enum SanitizerResult {
    /// The language has none, or they are on already.
    NotRun,
    Silent,
    /// They object, but the answer is right. People overflow hashes on purpose.
    Harmless {
        build: Box<Prepared>,
        stderr: Vec<u8>,
    },
    /// Without `only_with`, the shrunk input has an answer after all, which the submission misses.
    Fails {
        position: u64,
        failure: Box<Failure>,
        only_with: Option<Box<Prepared>>,
    },
}

struct SanitizerJob<'a> {
    build: &'a Prepared,
    /// Long and short ones in turn, since time may run out.
    records: Vec<&'a Record>,
    found: Mutex<Option<(u64, Failure)>>,
}

impl Stress<'_> {
    /// For a pass in which some runs had no answer to compare with.
    pub(super) fn examine_unanswered(&self, conclusion: &mut Conclusion) -> Result<()> {
        let Conclusion { source, result, submission: Ok(program), found, harmless_finding, unanswered } = conclusion
        else {
            return Ok(());
        };
        result.checked_for = self.checks_without_answers();
        match self.run_sanitizers(source, program, unanswered)? {
            SanitizerResult::NotRun => return Ok(()),
            SanitizerResult::Silent => {}
            SanitizerResult::Harmless { build, stderr } => *harmless_finding = Some((*build, stderr)),
            SanitizerResult::Fails { position, failure, only_with } => {
                *found = Some(Counterexample::new(self.plan.shard.item(position), Finding::Failure(*failure)));
                if let Some(build) = only_with {
                    *program = *build;
                }
            }
        }
        result.checked_for.push(CheckedFor::SanitizerFindings);
        Ok(())
    }

    fn checks_without_answers(&self) -> Vec<CheckedFor> {
        let mode = &self.programs.problem.mode;
        let mut checks = vec![CheckedFor::Crashes, CheckedFor::Limits];
        if matches!(mode, Mode::Batch { checker: Checker::BuiltIn(_) | Checker::PerCase, .. }) {
            checks.push(CheckedFor::UnstableOutput);
            if judge::format_of_tests(self.programs).is_some() {
                checks.push(CheckedFor::StateBetweenTests);
            }
        }
        checks
    }

    /// `unanswered` is in order of length.
    fn run_sanitizers(&self, source: &Source, plain: &Prepared, unanswered: &[Record]) -> Result<SanitizerResult> {
        if unanswered.is_empty() || plain.built.sanitized || plain.built.language.sanitizer_flags.is_empty() {
            return Ok(SanitizerResult::NotRun);
        }
        // Not every toolchain has their libraries.
        let Ok(build) = self.programs.build_submission(&Source { sanitize: true, ..source.clone() }) else {
            return Ok(SanitizerResult::NotRun);
        };
        let mut build = build.without_fallback();
        build.program.limits.time = plain.program.limits.time;
        build.program.timeouts = Timeouts::Expected;
        let in_turn = unanswered.iter().rev().zip(unanswered).flat_map(|(long, short)| [long, short]);
        let job =
            SanitizerJob { build: &build, records: in_turn.take(unanswered.len()).collect(), found: Mutex::default() };
        let size = JobSize { time: Some(SEARCH_TIME), ..JobSize::new(1, 0..unanswered.len() as u64) };
        Engine::cold(self.programs, self.jobs).run(&job, size)?;
        let Some((turn, found)) = lock(&job.found).take() else { return Ok(SanitizerResult::Silent) };
        let position = job.records[turn as usize].position;

        let shrinker = FailureShrinker {
            programs: self.programs,
            submission: &build,
            warm: false,
            time: self.shrink_time,
            others: None,
        };
        let failure = shrinker.shrink(&found, &mut Vec::new())?.unwrap_or(found);
        let run = |program, test: &Test| Judge::cold(self.programs).judge_one(program, test);
        let stderr = failure.judgement.outcome.stderr.clone();
        if let Some(test) = self.answered(&failure.test)? {
            let judgement = run(plain, &test)?;
            return Ok(match judgement.passed() {
                true => SanitizerResult::Harmless { build: build.into(), stderr },
                false => {
                    SanitizerResult::Fails { position, failure: Failure { test, judgement }.into(), only_with: None }
                }
            });
        }
        for case in self.programs.problem.cases.iter().filter(|case| case.answer.is_some()).take(MOST_CASES) {
            let Ok(test) = judge::load_case(self.programs, case)? else { continue };
            let there = run(&build, &test)?.outcome.stderr;
            if judge::sanitizer_place(&there) == judge::sanitizer_place(&stderr) && run(plain, &test)?.passed() {
                return Ok(SanitizerResult::Harmless { build: build.into(), stderr });
            }
        }
        Ok(SanitizerResult::Fails { position, failure: failure.into(), only_with: Some(build.into()) })
    }

    /// With the reference's answer, if it has one in time.
    pub(super) fn answered(&self, test: &Test) -> Result<Option<Test>> {
        let answered = Judge::cold(self.programs).answer_one(Test { lacks_answer: false, ..test.clone() })?;
        Ok(answered.ok().filter(|test| test.is_compared(self.programs.problem)))
    }
}

impl Job for SanitizerJob<'_> {
    fn load(&self, _: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>> {
        Ok(vec![Ok(self.records[positions.start as usize].test.clone())])
    }

    fn submission(&self, _: usize) -> Submission<'_> {
        Submission::Ready(self.build)
    }

    fn stops(&self, _: usize, _: Verdict) -> bool {
        lock(&self.found).is_some()
    }

    fn observe(&self, event: Event) -> Result<()> {
        if let Event::Judged { trials: [trial], .. } = event
            && trial.judgement.ruling.verdict == Verdict::RE
            && judge::sanitizer_place(&trial.judgement.outcome.stderr).is_some()
        {
            let found = &mut *lock(&self.found);
            if found.as_ref().is_none_or(|&(earlier, _)| trial.position < earlier) {
                *found =
                    Some((trial.position, Failure { test: trial.test.clone(), judgement: trial.judgement.clone() }));
            }
        }
        Ok(())
    }
}

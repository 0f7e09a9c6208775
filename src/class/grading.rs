//! Judges submissions on the stored cases, and diagnoses each as it finishes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use anyhow::Result;

use super::journal::Journal;
use super::{Member, RosterJudge};
use crate::diagnosis::{self, Diagnosis, Effort, Symptom};
use crate::engine::{Engine, Event, Job, JobSize, JudgedTest, Submission};
use crate::judge::{self, Failure, Judge, Judgement, Loaded, Prepared, Test, result_of_build};
use crate::language::{BuildError, Key};
use crate::model::results::{CaseResult, Excerpt, SubmissionResult};
use crate::model::{Depth, Progress, Stage, Verdict};
use crate::run::interrupt;
use crate::util::parallel::lock;

/// One submission's part in this shard.
pub struct Assignment<'a> {
    pub member: &'a Member,
    /// Their positions, in order.
    cases: Vec<usize>,
    so_far: Mutex<SoFar>,
    pub result: OnceLock<SubmissionResult>,
}

#[derive(Default)]
struct SoFar {
    build: Option<SubmissionResult>,
    cases: BTreeMap<u64, CaseResult>,
    /// Of the cases that the submission itself failed, the one to diagnose.
    failure: Option<(Precedence, Failure)>,
    /// A student also learns the cause of a crash that is not that failure.
    crash: Option<(Precedence, Failure)>,
    /// For a full diagnosis to run again.
    passed: Option<Test>,
}

/// The least is diagnosed.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Precedence {
    /// Students may read hints about the samples alone.
    is_hidden: bool,
    position: u64,
}

impl<'a> Assignment<'a> {
    pub fn new(member: &'a Member, cases: Vec<usize>) -> Self {
        Self { member, cases, so_far: Mutex::default(), result: OnceLock::new() }
    }

    /// Names it in the journal, and changes with its content and its share of the cases.
    pub fn stamp(&self, digest: &str) -> String {
        Key::new(&self.member.name).with(digest).with(format!("{:?}", self.cases)).name()
    }

    /// Later cases that were already under way would make the result depend on timing.
    fn result_up_to(&self, last: Option<u64>) -> Option<SubmissionResult> {
        let so_far = lock(&self.so_far);
        let mut result = SubmissionResult { case_count: self.cases.len(), ..so_far.build.clone()? };
        result.set_cases(so_far.cases.range(..=last.unwrap_or(u64::MAX)).map(|(_, case)| case.clone()).collect());
        Some(result)
    }
}

struct GradingJob<'a> {
    roster_judge: &'a RosterJudge<'a>,
    assignments: &'a [&'a Assignment<'a>],
    journal: Option<&'a Journal<'a>>,
}

pub fn run(roster_judge: &RosterJudge, assignments: &[&Assignment], journal: Option<&Journal>) -> Result<()> {
    let runs = assignments.iter().map(|assignment| assignment.cases.len() as u64).sum();
    (roster_judge.listener)(Progress::Began(Stage::Cases(runs)));
    let size = JobSize::new(assignments.len(), 0..roster_judge.programs.problem.cases.len() as u64);
    let job = GradingJob { roster_judge, assignments, journal };
    let ended = Engine::cold(roster_judge.programs, roster_judge.jobs).run(&job, size);
    // What an interrupt left of a lone submission is still worth showing.
    if !roster_judge.roster.is_class()
        && let [alone] = assignments
        && let Some(cut_short) = alone.result_up_to(None)
    {
        alone.result.get_or_init(|| cut_short);
    }
    ended
}

impl Job for GradingJob<'_> {
    fn load(&self, judge: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>> {
        Ok(vec![judge::load_case(judge.programs, &judge.programs.problem.cases[positions.start as usize])?])
    }

    fn submission(&self, number: usize) -> Submission<'_> {
        Submission::Unbuilt(&self.assignments[number].member.source)
    }

    fn wants(&self, submission: usize, position: u64) -> bool {
        self.assignments[submission].cases.binary_search(&(position as usize)).is_ok()
    }

    fn stops(&self, _: usize, verdict: Verdict) -> bool {
        self.roster_judge.options.fail_fast && verdict != Verdict::AC
    }

    fn observe(&self, event: Event) -> Result<()> {
        match event {
            Event::Built { submission, program } => {
                let assignment = self.assignments[submission];
                lock(&assignment.so_far).build = Some(result_of_build(&assignment.member.name, Ok(program)));
            }
            Event::NotBuilt { error: BuildError::Unusable(cause), .. } if !self.roster_judge.roster.is_class() => {
                return Err(cause);
            }
            Event::NotBuilt { submission, error } => {
                let (RosterJudge { programs, effort, .. }, assignment) =
                    (self.roster_judge, self.assignments[submission]);
                let hints = diagnosis::of_build_error(programs, &assignment.member.source, &error, *effort);
                let result = result_of_build(&assignment.member.name, Err(&error));
                self.settle(assignment, SubmissionResult { hints, case_count: assignment.cases.len(), ..result })?;
            }
            Event::Judged { submission, program, trials, .. } => {
                trials.iter().try_for_each(|trial| self.record(self.assignments[submission], program, trial))?;
            }
            Event::NotJudged { submission, position, error } => {
                self.add_case(self.assignments[submission], position, error.result(self.name_of(position)));
            }
            Event::Finished { submission, program, stopped_at } => {
                self.finish(self.assignments[submission], program, stopped_at)?
            }
            _ => {}
        }
        Ok(())
    }
}

impl GradingJob<'_> {
    fn name_of(&self, position: u64) -> &str {
        &self.roster_judge.programs.problem.cases[position as usize].name
    }

    fn record(&self, assignment: &Assignment, program: &Prepared, trial: &JudgedTest) -> Result<()> {
        let JudgedTest { position, test, judgement } = trial;
        if judgement.passed() {
            lock(&assignment.so_far).passed = (self.roster_judge.effort.depth == Depth::Full).then(|| test.clone());
            self.add_case(assignment, *position, self.case_result(trial, judgement, program));
            return Ok(());
        }
        let mut failure = Failure { test: test.clone(), judgement: judgement.clone() };
        judge::transcribe(self.roster_judge.programs, program, &mut failure)?;
        self.add_case(assignment, *position, self.case_result(trial, &failure.judgement, program));
        let has_students = self.roster_judge.roster.has_students();
        let is_hidden = has_students && !self.roster_judge.programs.problem.is_sample(self.name_of(*position));
        let own = Precedence { is_hidden, position: *position };
        let offer = |least: &mut Option<(Precedence, Failure)>| {
            if least.as_ref().is_none_or(|(other, _)| own < *other) {
                *least = Some((own, failure.clone()));
            }
        };
        let so_far = &mut *lock(&assignment.so_far);
        offer(&mut so_far.failure);
        if has_students && failure.verdict() == Verdict::RE {
            offer(&mut so_far.crash);
        }
        Ok(())
    }

    fn case_result(&self, trial: &JudgedTest, judgement: &Judgement, program: &Prepared) -> CaseResult {
        let mut case = judgement.result(self.name_of(trial.position), &trial.test, program);
        if self.roster_judge.options.shows_stderr && !judgement.outcome.stderr.is_empty() {
            let stderr = program.built.restore_names(&judgement.outcome.stderr);
            case.evidence.get_or_insert_default().stderr = Some(Excerpt::whole(&stderr));
        }
        case
    }

    fn add_case(&self, assignment: &Assignment, position: u64, case: CaseResult) {
        (self.roster_judge.listener)(Progress::Advanced(1));
        if case.verdict != Verdict::AC {
            (self.roster_judge.listener)(Progress::CaseFailed);
        }
        lock(&assignment.so_far).cases.insert(position, case);
    }

    fn finish(&self, assignment: &Assignment, submission: &Prepared, stopped_at: Option<u64>) -> Result<()> {
        let Some(mut result) = assignment.result_up_to(stopped_at) else { return Ok(()) };
        let RosterJudge { programs, effort, roster, listener, .. } = *self.roster_judge;
        if result.verdict != Verdict::JE {
            if !roster.is_class() {
                listener(Progress::Began(Stage::Diagnosing));
            }
            let so_far = lock(&assignment.so_far);
            let hints = |symptom, effort| {
                Diagnosis { programs, source: &assignment.member.source, submission, effort }.hints(symptom)
            };
            // The line of a crash in C or C++ takes a rebuild with sanitizers.
            let for_crash = Effort { depth: effort.depth.max(Depth::Short), ..effort };
            result.hints = match (&so_far.failure, &so_far.crash) {
                (None, _) => hints(Symptom::Passed(so_far.passed.as_ref()), effort),
                (Some((_, failure)), None) => hints(Symptom::Failed(failure), effort),
                (Some((first, _)), Some((own, crash))) if first == own => hints(Symptom::Failed(crash), for_crash),
                (Some((_, failure)), Some((_, crash))) => {
                    let causes = hints(Symptom::Failed(crash), for_crash).into_iter();
                    let causes = causes.filter(|hint| hint.discreet_text.is_some());
                    hints(Symptom::Failed(failure), effort).into_iter().chain(causes).collect()
                }
            };
        }
        self.settle(assignment, result)
    }

    fn settle(&self, assignment: &Assignment, mut result: SubmissionResult) -> Result<()> {
        // An interrupt may have cost it a hint.
        interrupt::check()?;
        *lock(&assignment.so_far) = SoFar::default();
        self.roster_judge.programs.score(&mut result)?;
        self.roster_judge.roster.trim_evidence(&mut result, self.roster_judge.programs.problem);
        (self.roster_judge.listener)(Progress::Advanced((result.case_count - result.cases.len()) as u64));
        // What caused a JE, such as a missing compiler, may be mended by the next run.
        if let Some(journal) = self.journal.filter(|_| result.verdict != Verdict::JE) {
            // The file may have changed since the roster read it.
            journal.add(&assignment.stamp(&result.digest), &result);
        }
        assignment.result.get_or_init(|| result);
        Ok(())
    }
}

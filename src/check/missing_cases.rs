//! Searches for the cases that a problem lacks: those that fail a wrong solution which its own let through.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::ProblemCheck;
use super::inputs::CheckInputs;
use super::runs::Solution;
use crate::format::Format;
use crate::judge::{Judge, ProblemPrograms, Test};
use crate::language::Source;
use crate::model::results::{CheckResult, FaultId, Survival};
use crate::model::scoring::Scored;
use crate::model::{Note, Verdict};
use crate::problem::expectations::ExpectedScore;
use crate::problem::{CaseHome, Generator, Problem, statement};
use crate::run::interrupt;
use crate::stress::{
    Budget, CaseGroup, CaseGroups, GeneratedInputs, KillSearch, LateAnswers, Target, is_above, must_fail, save_kill,
};

#[derive(Clone, Copy)]
pub struct SearchOptions {
    /// For each group.
    pub time: Option<Duration>,
    pub saves: bool,
}

/// A solution after its runs.
pub struct Judged<'a> {
    pub solution: &'a Solution<'a>,
    /// Its place among the result's faults.
    pub fault: Option<usize>,
}

/// A wrong solution that does better on the stored cases than its label says.
struct Missed<'a> {
    judged: &'a Judged<'a>,
    /// The groups that it fails already.
    failed_groups: Vec<String>,
    found: Option<FoundKill<'a>>,
    survival: Option<Survival>,
}

struct FoundKill<'a> {
    test: Test,
    group: Option<&'a CaseGroup<'a>>,
}

/// What `--save` has stored.
struct CaseStore<'a> {
    programs: &'a ProblemPrograms<'a>,
    groups: &'a CaseGroups<'a>,
    /// By the input's digest.
    paths: HashMap<blake3::Hash, String>,
}

/// Where `--save` puts cases.
pub fn home_of(problem: &Problem) -> Result<&CaseHome> {
    ensure!(problem.case_files.unpacked.is_empty(), "--save cannot add cases to a zip; unpack it first");
    let has_own_groups = problem.scoring.is_none() || !CaseGroups::of(problem)?.open().is_empty();
    let home = problem.case_files.home.as_ref().filter(|_| has_own_groups);
    home.context("--save cannot tell where a new case belongs in this layout; write cases with `generate --kill`")
}

impl ProblemCheck<'_> {
    /// It runs nothing unless some solution is missed.
    pub(super) fn find_missing_cases(
        &self,
        inputs: &CheckInputs,
        generating: &ProblemPrograms,
        solutions: &[Judged],
        options: SearchOptions,
        result: &mut CheckResult,
    ) -> Result<()> {
        let (programs, groups) = (inputs.programs, CaseGroups::of(inputs.programs.problem)?);
        // The last group is most often the one without further limits.
        let scopes: Vec<_> = groups.open_or_whole().into_iter().rev().collect();
        let mut missed = Vec::new();
        for judged in solutions {
            missed.extend(Missed::of(judged, inputs, &scopes, options, result)?);
        }
        if missed.is_empty() || !programs.problem.can_answer() {
            return Ok(());
        }
        if solutions.iter().any(|judged| judged.disputes_answers(result)) {
            result.notes.push(Note::AnswersInDoubt);
            return Ok(());
        }
        let (answers, inferred) = (LateAnswers::new(programs), inferred_description(programs.problem));
        for scope in scopes {
            let mut open: Vec<_> = missed.iter_mut().filter(|one| one.is_open_in(scope)).collect();
            let budget = Budget::of_time(options.time, open.len());
            let search = KillSearch { answers: &answers, budget, jobs: self.jobs, warm: true, listener: self.listener };
            // What the check has found so far is still worth reporting.
            if let Err(error) = search_in(scope, inferred.as_ref(), generating, &search, &mut open) {
                interrupt::check()?;
                open.iter_mut().for_each(|one| one.survival = Some(Survival::NotJudged(format!("{error:#}"))));
            }
        }
        let mut store = options.saves.then(|| CaseStore { programs, groups: &groups, paths: HashMap::new() });
        missed.iter().try_for_each(|one| one.report(programs, store.as_mut(), result))?;
        result.notes.extend(answers.note());
        Ok(())
    }
}

impl Judged<'_> {
    /// Whether it should be right, and yet gives another answer than the reference or a stored one.
    fn disputes_answers(&self, result: &CheckResult) -> bool {
        let case = self.fault.and_then(|at| result.faults[at].case.as_ref());
        self.solution.labelled.must_pass() && case.is_some_and(|case| matches!(case.verdict, Verdict::WA | Verdict::PE))
    }
}

impl CaseStore<'_> {
    /// Gives the input's path. An input that fails several solutions is stored once.
    fn save(
        &mut self,
        FoundKill { test, group }: &FoundKill,
        solution: &Source,
        result: &mut CheckResult,
    ) -> Result<String> {
        let digest = blake3::hash(&test.input);
        if let Some(path) = self.paths.get(&digest) {
            return Ok(path.clone());
        }
        let place = group.map(|group| (self.groups, group));
        let path = save_kill(home_of(self.programs.problem)?, place, solution, test)?.display().to_string();
        self.paths.insert(digest, path.clone());
        result.saved.push(path.clone());
        Ok(path)
    }
}

/// For a problem that cannot make inputs, but whose validator can tell a bad guess.
fn inferred_description(problem: &Problem) -> Option<Format> {
    if problem.inputs.generator().is_ok() || problem.inputs.validators.is_empty() {
        return None;
    }
    Format::parse(&statement::describe(None, &problem.cases).ok()?.text).ok()
}

fn search_in<'g>(
    group: Option<&'g CaseGroup<'g>>,
    inferred: Option<&Format>,
    programs: &ProblemPrograms,
    search: &KillSearch,
    open: &mut [&mut Missed<'g>],
) -> Result<()> {
    let generator = inferred.map(Generator::Format).or(programs.problem.inputs.generator().ok());
    let Some(generator) = generator.filter(|_| !open.is_empty()) else { return Ok(()) };
    let solutions = open.iter().map(|one| one.judged.solution);
    let targets = solutions.map(|solution| Target::new(programs, &solution.labelled.source, &solution.prepared));
    let targets = targets.collect::<Result<Vec<_>, _>>()?;
    let code: Vec<_> = targets.iter().map(Target::code).collect();
    let inputs =
        GeneratedInputs::within(programs, generator, group.and_then(|group| group.narrowed.as_ref()), 0, &code);
    for (one, outcome) in open.iter_mut().zip(search.run(&inputs, &Vec::from_iter(&targets))?) {
        match outcome {
            Ok(test) => one.found = Some(FoundKill { test, group }),
            Err(survival) => one.survival = one.survival.take().or(Some(survival)),
        }
    }
    Ok(())
}

impl<'a> Missed<'a> {
    fn of(
        judged: &'a Judged<'a>,
        inputs: &CheckInputs,
        scopes: &[Option<&'a CaseGroup<'a>>],
        options: SearchOptions,
        result: &CheckResult,
    ) -> Result<Option<Self>> {
        let (labelled, fault) = (judged.solution.labelled, judged.fault.map(|at| result.faults[at].id));
        let mut missed = Self { judged, failed_groups: Vec::new(), found: None, survival: None };
        if fault == Some(FaultId::WrongScore) {
            let own = result.submissions.iter().find(|own| own.submission.name == labelled.name);
            let Some(scored) = own.and_then(|own| own.submission.scored.as_ref()) else { return Ok(None) };
            let failed = scored.groups.iter().filter(|group| group.verdict != Some(Verdict::AC));
            missed.failed_groups = failed.map(|group| group.name.clone()).collect();
            return Ok(missed.scores_too_much(scored).then_some(missed));
        }
        match judged.solution.runs(inputs).iter().find(|run| run.case.verdict != Verdict::AC) {
            None => Ok((fault == Some(FaultId::Uncaught)).then_some(missed)),
            // The report shows such an input already.
            Some(run) if options.saves && !inputs.is_stored(run.position) && run.case.verdict != Verdict::JE => {
                if let (Ok(test), inspection) = inputs.load(run.position, true)?
                    && inspection.fault.is_none()
                {
                    let scope = scopes.iter().find(|scope| scope.is_none_or(|group| group.allows(&test.input)));
                    missed.found = scope.map(|&group| FoundKill { test, group });
                }
                Ok(must_fail(labelled, inputs.programs.problem).then_some(missed))
            }
            Some(_) => Ok(None),
        }
    }

    fn scores_too_much(&self, scored: &Scored) -> bool {
        let mut rules = self.judged.solution.labelled.expectations.iter().filter(|rule| rule.cases.is_none());
        rules.any(|rule| matches!(rule.score, Some(ExpectedScore::Within(range)) if is_above(scored.score, range)))
    }

    fn is_open_in(&self, group: Option<&CaseGroup>) -> bool {
        let has_failed = match group {
            Some(group) => self.failed_groups.iter().any(|failed| failed == group.name()),
            // Nothing tells which of a package's groups an input belongs to.
            None => !self.failed_groups.is_empty(),
        };
        self.found.is_none() && !has_failed
    }

    fn report(
        &self,
        programs: &ProblemPrograms,
        store: Option<&mut CaseStore>,
        result: &mut CheckResult,
    ) -> Result<()> {
        let Solution { labelled, prepared, .. } = self.judged.solution;
        let not_caught = |reason| Note::NotCaught { solution: labelled.name.clone(), reason };
        let Some(found) = &self.found else {
            result.notes.extend(self.survival.clone().map(not_caught));
            return Ok(());
        };
        let case =
            Judge::cold(programs).judge_one(prepared, &found.test)?.result("a generated input", &found.test, prepared);
        if let Verdict::AC | Verdict::JE = case.verdict {
            let reason =
                if case.verdict == Verdict::AC { Survival::DoesNotRepeat } else { Survival::NotJudged(case.detail) };
            result.notes.push(not_caught(reason));
            return Ok(());
        }
        let saved = store.map(|store| store.save(found, &labelled.source, result)).transpose()?;
        let Some(fault) = self.judged.fault.map(|at| &mut result.faults[at]) else {
            result.notes.extend(saved.map(|path| Note::KillSaved { solution: labelled.name.clone(), path }));
            return Ok(());
        };
        if fault.id == FaultId::Uncaught {
            fault.text = format!("the stored cases fail to catch {} ({})", labelled.name, labelled.label);
        }
        let place = found.group.map(|group| format!(" for the group {}", group.name())).unwrap_or_default();
        let advice = saved.map_or("--save stores it".into(), |path| format!("it is now stored as {path}"));
        fault.text += &format!(". This input{place} fails it; {advice}");
        fault.case = Some(case);
        Ok(())
    }
}

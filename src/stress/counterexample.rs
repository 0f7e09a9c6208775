//! What a search has found, and how it is checked and made small.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;

use super::{FailureShrinker, GeneratedInputs, Stress};
use crate::judge::{self, Failure, Judge, JudgeError, Prepared, Test};
use crate::model::results::{CounterexampleResult, as_text};
use crate::model::{Note, Verdict};
use crate::problem::Problem;
use crate::run::interrupt;
use crate::util::parallel::beside;

const REPEATS: usize = 3;
/// Of each text in a result. The saved files are whole.
const TEXT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub enum Finding {
    Failure(Failure),
    JudgeError(JudgeError),
}

impl Finding {
    pub fn failure(&self) -> Option<&Failure> {
        if let Self::Failure(failure) = self { Some(failure) } else { None }
    }
}

#[derive(Clone)]
pub struct Counterexample {
    /// Of the generated input that it came from, counted from 0.
    pub index: u64,
    pub finding: Finding,
    /// The stored case that it is, which needs no saving.
    pub stored_case: Option<String>,
    /// See `CounterexampleResult`.
    printed_by: Option<String>,
    /// False if it passed when it was run again.
    repeats: bool,
    /// Its size before shrinking, if that changed it.
    shrunk_from: Option<usize>,
    /// What a generator printed, where the smaller input was made by editing it. A description
    /// knows no rule that only the generator keeps.
    pub(super) original: Option<Test>,
}

impl Counterexample {
    pub(super) fn new(index: u64, finding: Finding) -> Self {
        Self { index, finding, stored_case: None, printed_by: None, repeats: true, shrunk_from: None, original: None }
    }

    pub(super) fn in_stored_case(self, name: String) -> Self {
        Self { stored_case: Some(name), ..self }
    }

    pub(super) fn input(&self) -> Option<&[u8]> {
        match &self.finding {
            Finding::Failure(failure) => Some(&failure.test.input),
            Finding::JudgeError(error) => error.input.as_deref(),
        }
    }

    /// Checks that it is valid and repeats, and makes it small.
    pub(super) fn refine(
        &mut self,
        inputs: &GeneratedInputs,
        submission: &Prepared,
        stress: &Stress,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        let (programs, mut cold) = (inputs.programs, Judge::cold(inputs.programs));
        let Some(test) = self.input().map(|input| Test::of(input.into())) else { return Ok(()) };
        self.printed_by = inputs.call(self.index);
        if let Some(error) = inputs.objection_to(&test)? {
            self.finding = Finding::JudgeError(error);
        }
        let Finding::Failure(failure) = &mut self.finding else { return Ok(()) };
        // A smaller input would only hide a lack of time or memory.
        let may_shrink = matches!(failure.verdict(), Verdict::WA | Verdict::PE | Verdict::RE);
        let rules = &programs.problem.inputs;
        let can_edit = rules.format.is_some() || !rules.validators.is_empty();
        let others = (!can_edit).then_some((inputs, self.index + 1));
        let shrinker = FailureShrinker { programs, submission, warm: stress.warm, time: stress.shrink_time, others };
        if may_shrink {
            let (repeats, mut remarks) = (AtomicBool::new(true), Vec::new());
            let repeat = || {
                for _ in (0..REPEATS).take_while(|_| repeats.load(Relaxed)) {
                    repeats.store(!Judge::cold(programs).judge_one(submission, &failure.test)?.passed(), Relaxed);
                }
                Ok(())
            };
            let shrink = || shrinker.shrink_while(&|| repeats.load(Relaxed), failure, &mut remarks);
            let (repeated, smaller) = beside(stress.jobs, repeat, shrink);
            interrupt::tolerated(repeated)?;
            self.repeats = repeats.into_inner();
            notes.extend(remarks.into_iter().filter(|_| self.repeats));
            if let Some(smaller) = smaller?.filter(|_| self.repeats) {
                let original = std::mem::replace(failure, smaller).test;
                self.shrunk_from = Some(original.input.len());
                self.original = (can_edit && !rules.generators.is_empty()).then_some(original);
            }
        }
        // The smaller input may be within the reference's reach.
        if failure.test.lacks_answer
            && self.shrunk_from.is_some()
            && let Some(test) = stress.answered(&failure.test)?
        {
            let judgement = cold.judge_one(submission, &test)?;
            if !judgement.passed() {
                *failure = Failure { test, judgement };
            }
        }
        judge::transcribe(programs, submission, failure)
    }

    pub(super) fn result(&self, problem: &Problem, submission: &Prepared) -> CounterexampleResult {
        let name =
            self.stored_case.as_ref().map_or(format!("input #{}", self.index + 1), |case| format!("case {case}"));
        let (run, expected, actual): (_, &[u8], &[u8]) = match &self.finding {
            Finding::Failure(Failure { test, judgement }) => {
                (judgement.result(&name, test, submission), &test.answer, &judgement.outcome.output)
            }
            Finding::JudgeError(error) => (error.result(&name), &[], &[]),
        };
        let texts = [self.input().unwrap_or_default(), expected, actual];
        let [input, expected, actual] = texts.map(|text| as_text(&text[..text.len().min(TEXT_BYTES)]));
        let description = problem.inputs.format.iter().map(|_| "the description".into());
        let rules = description.chain(problem.inputs.validators.iter().map(|validator| validator.source.file_name()));
        CounterexampleResult {
            input,
            expected,
            actual,
            run,
            truncated: texts.iter().any(|text| text.len() > TEXT_BYTES),
            index: self.index,
            printed_by: self.printed_by.clone(),
            repeats: self.repeats,
            lacks_answer: self.finding.failure().is_some_and(|failure| !failure.test.is_compared(problem)),
            sanitized: submission.built.sanitized,
            input_bytes: texts[0].len(),
            shrunk_from_bytes: self.shrunk_from,
            held_to: rules.filter(|_| self.original.is_some()).collect(),
            ..CounterexampleResult::default()
        }
    }
}

//! Without a reference, the stored cases hold the only answers there are.

use anyhow::Result;

use super::{Counterexample, Finding, Stress};
use crate::judge::{self, Failure, Judge, Prepared};
use crate::model::Note;
use crate::model::results::StressResult;

/// Enough for any samples. A full set of tests is work for `validate`.
const MOST_CASES: usize = 20;

impl Stress<'_> {
    /// The first one that the submission fails.
    pub(super) fn try_stored_cases(
        &self,
        submission: &Prepared,
        result: &mut StressResult,
    ) -> Result<Option<Counterexample>> {
        let problem = self.programs.problem;
        if problem.reference.is_some() || problem.lacks_checker() || !self.plan.is_whole() {
            return Ok(None);
        }
        let (mut judge, mut passed) = (Judge::cold(self.programs), Vec::new());
        for case in problem.cases.iter().filter(|case| case.answer.is_some()).take(MOST_CASES) {
            let Ok(test) = judge::load_case(self.programs, case)? else { continue };
            let judgement = judge.judge_one(submission, &test)?;
            if !judgement.passed() {
                let position = passed.len() as u64;
                (result.runs, result.compared) = (position + 1, position + 1);
                result.notes.push(Note::StoredCaseFails(case.name.clone()));
                return Ok(Some(Counterexample::new(position, Finding::Failure(Failure { test, judgement }))));
            }
            passed.push(test);
        }
        result.notes.extend((!passed.is_empty()).then_some(Note::StoredCasesPass(passed.len() as u64)));
        judge::look_for_tests(&mut judge, submission, &passed)?;
        Ok(None)
    }
}

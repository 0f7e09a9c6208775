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
        let (mut judge, mut passed) = (Judge::cold(self.programs), 0);
        for case in problem.cases.iter().filter(|case| case.answer.is_some()).take(MOST_CASES) {
            let Ok(test) = judge::load_case(self.programs, case)? else { continue };
            let judgement = judge.judge_one(submission, &test)?;
            if !judgement.passed() {
                (result.runs, result.compared) = (passed + 1, passed + 1);
                result.notes.push(Note::StoredCaseFails(case.name.clone()));
                return Ok(Some(Counterexample::new(passed, Finding::Failure(Failure { test, judgement }))));
            }
            passed += 1;
        }
        result.notes.extend((passed > 0).then_some(Note::StoredCasesPass(passed)));
        Ok(None)
    }
}

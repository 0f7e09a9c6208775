//! Grades a roster of submissions, or one shard of it, and keeps what is finished.

mod finder;
mod grading;
mod journal;
mod roster;

use std::collections::HashMap;

use anyhow::Result;

pub use finder::SubmissionFinder;
pub use roster::{Member, Roster};

use crate::diagnosis::Effort;
use crate::judge::ProblemPrograms;
use crate::language::Key;
use crate::model::results::ValidationResult;
use crate::model::scoring::Scoring;
use crate::model::{Listener, Note, Shard};
use crate::run::interrupt;
use grading::Assignment;
use journal::Journal;

pub struct RosterJudge<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub roster: &'a Roster,
    pub options: GradingOptions,
    pub effort: Effort,
    pub jobs: usize,
    pub listener: Listener<'a>,
}

#[derive(Default)]
pub struct GradingOptions {
    pub shard: Shard,
    pub resume: bool,
    pub fail_fast: bool,
    /// Every case keeps all that was captured of its stderr.
    pub shows_stderr: bool,
    /// Reading every case twice, for their digest, is of use only to a result that is stored.
    pub is_stored: bool,
}

impl RosterJudge<'_> {
    /// An interrupt ends it with what is finished.
    pub fn run(&self) -> Result<ValidationResult> {
        let mut result = self.empty_result()?;
        let journal = self.roster.is_class().then(|| Journal::new(self, &result));
        // After the journal has its key, which a late submission must not change.
        let digests = self.roster.members.iter().map(|member| &member.digest);
        result.origin.digests.insert("submissions".into(), Key::new("submissions").with_all(digests).name());

        let dealt = result.dealt().into_iter();
        let mut assignments: Vec<_> =
            dealt.map(|(position, cases)| Assignment::new(&self.roster.members[position], cases)).collect();
        if let Some(journal) = journal.as_ref().filter(|_| self.options.resume) {
            self.recall(journal, &mut assignments);
        }
        let open: Vec<_> = assignments.iter().filter(|assignment| assignment.result.get().is_none()).collect();
        result.kept = assignments.len() - open.len();
        interrupt::tolerated(grading::run(self, &open, journal.as_ref()))?;
        result.notes.extend(journal.and_then(Journal::close).map(|error| Note::ProgressNotSaved(format!("{error:#}"))));
        result.interrupted = interrupt::raised();
        for assignment in assignments {
            match assignment.result.into_inner() {
                Some(graded) => result.submissions.push(graded),
                None => result.pending.push(assignment.member.name.clone()),
            }
        }
        Ok(result)
    }

    fn empty_result(&self) -> Result<ValidationResult> {
        let (problem, mut origin) = (self.programs.problem, self.programs.origin());
        let GradingOptions { shard, fail_fast, shows_stderr, .. } = self.options;
        problem.scoring.as_ref().map_or(Ok(()), Scoring::ensure_filled)?;
        if self.roster.is_class() || self.options.is_stored {
            origin.digests.insert("cases".into(), self.programs.digest_of_cases(self.jobs)?);
        }
        let unused: Vec<_> = problem.case_files.unused.iter().map(|file| file.name.clone()).collect();
        Ok(ValidationResult {
            heading: self.programs.heading(),
            origin,
            fail_fast,
            shows_stderr,
            shard,
            case_names: problem.cases.iter().map(|case| case.name.clone()).collect(),
            scoring: problem.scoring.clone().filter(|_| shard != Shard::WHOLE),
            submission_count: self.roster.members.len(),
            skipped: self.roster.skipped.clone(),
            unused_files: problem.case_files.unused.clone(),
            notes: Vec::from_iter((!unused.is_empty()).then_some(Note::UnusedFiles(unused))),
            ..ValidationResult::default()
        })
    }

    fn recall(&self, journal: &Journal, assignments: &mut [Assignment]) {
        let mut wanted: HashMap<_, _> = assignments
            .iter_mut()
            .map(|assignment| (assignment.stamp(&assignment.member.digest), assignment))
            .collect();
        for (stamp, mut graded) in journal.entries() {
            if let Some(assignment) = wanted.get_mut(&stamp) {
                self.roster.trim_evidence(&mut graded, self.programs.problem);
                assignment.result = graded.into();
            }
        }
    }
}

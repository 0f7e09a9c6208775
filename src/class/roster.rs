//! The submissions that are judged together.

use std::path::PathBuf;

use crate::language::Source;
use crate::model::results::{CaseResult, Skipped, SubmissionResult};
use crate::problem::Problem;

pub struct Roster {
    pub members: Vec<Member>,
    pub skipped: Vec<Skipped>,
    /// The folder that holds them all.
    pub(super) place: PathBuf,
    /// Where the members are students: how many results the whole class has, over all problems and shards.
    pub(super) class_results: Option<usize>,
}

impl Roster {
    pub fn of_one(source: Source) -> Self {
        let member = Member { name: source.path.display().to_string(), source, digest: String::new() };
        Self { members: vec![member], skipped: Vec::new(), place: PathBuf::new(), class_results: None }
    }

    /// `place` tells its saved progress from that of other rosters.
    pub fn of_students(members: Vec<Member>, place: PathBuf, class_results: usize) -> Self {
        Self { members, skipped: Vec::new(), place, class_results: Some(class_results) }
    }

    pub fn is_class(&self) -> bool {
        self.members.len() > 1 || self.has_students()
    }

    pub(super) fn has_students(&self) -> bool {
        self.class_results.is_some()
    }

    /// Holds a result to its share of the memory for excerpts. Students keep those of the samples, for their feedback.
    pub(super) fn trim_evidence(&self, result: &mut SubmissionResult, problem: &Problem) {
        let is_kept =
            |case: &CaseResult| case.evidence.is_some() && self.has_students() && problem.is_sample(&case.name);
        let kept: Vec<_> = result.cases.iter().map(|case| is_kept(case).then(|| case.evidence.clone())).collect();
        result.trim_evidence(self.class_results.unwrap_or(self.members.len()));
        for (case, kept) in result.cases.iter_mut().zip(kept) {
            if let Some(evidence) = kept {
                case.evidence = evidence;
            }
        }
    }
}

pub struct Member {
    pub name: String,
    pub source: Source,
    pub digest: String,
}

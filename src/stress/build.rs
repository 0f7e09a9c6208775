//! Builds what a search runs.

use anyhow::Result;

use crate::judge::{Prepared, ProblemPrograms, Role};
use crate::language::{BuildError, Source};

/// The submissions, side by side with the problem's programs and all their warm hosts. If one of
/// the problem's does not build, that is the error of each submission.
pub fn build_all(
    programs: &ProblemPrograms,
    sources: &[Source],
    warm: bool,
    jobs: usize,
) -> Result<Vec<Result<Prepared, BuildError>>> {
    let needed: Vec<_> = programs.all.iter().filter(|own| own.role != Role::Validator).collect();
    let build = |source: &Source| {
        let submission = programs.build_submission(source)?;
        if warm {
            submission.hosts(&programs.workspace.builder)?;
        }
        Ok(submission)
    };
    let built: Vec<Result<_, BuildError>> = programs.build_beside(&needed, warm, sources, jobs, build)?;
    let unless_broken = |submission| match needed.iter().find_map(|own| programs.prepared(own).err()) {
        Some(error) => Err(error.into()),
        None => Ok(submission),
    };
    Ok(built.into_iter().map(|submission| submission.and_then(unless_broken)).collect())
}

//! Holds the reference to the stored answers, before a search trusts it.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;

use crate::engine::{Engine, Event, Job, JobSize, Submission};
use crate::judge::{self, Judge, JudgeError, Loaded, Prepared, ProblemPrograms, Test};
use crate::language::Key;
use crate::model::Verdict;
use crate::problem::{Case, Content, Reference};
use crate::util::parallel::lock;

/// Enough for any samples. A full set of tests is work for `check`.
const MOST_SAMPLES: usize = 20;
const LARGEST_CASE: u64 = 64 << 10;
/// For each case, and for beginning them all. A brute force need not reach the end.
const TIME: Duration = Duration::from_secs(1);

/// A stored case that the reference gets wrong.
pub struct WrongReference {
    pub case: String,
    pub error: JudgeError,
}

struct ReferenceJob<'a> {
    reference: Prepared,
    tests: Vec<(&'a Case, Test)>,
    /// The earliest wrong answer, and what is wrong with it.
    wrong: Mutex<Option<(u64, String)>>,
}

/// The cases in the folder `replaced` do not count.
pub fn check_reference(
    programs: &ProblemPrograms,
    jobs: usize,
    replaced: Option<&Path>,
) -> Result<Option<WrongReference>> {
    let problem = programs.problem;
    let Some(Reference::Program(source)) = &problem.reference else { return Ok(None) };
    // A reference that is given with a problem's own list of inputs asks another question of them.
    if problem.inputs.space.is_some() || problem.lacks_checker() || !problem.mode.is_batch() {
        return Ok(None);
    }
    let tests = samples(programs, replaced)?;
    let texts = tests.iter().flat_map(|(_, test)| [&test.input[..], &test.answer[..]]);
    let key = Key::new("reference agrees").with_all(programs.origin().digests.values()).with_all(texts);
    if tests.is_empty() || programs.workspace.cache.recall(&key).is_some() {
        return Ok(None);
    }
    // One that does not build is reported when it is first asked.
    let Ok(mut reference) = programs.build_reference(source) else { return Ok(None) };
    reference.program.limits.time = reference.program.limits.time.min(TIME);
    let size = JobSize { time: Some(TIME), ..JobSize::new(1, 0..tests.len() as u64) };
    let job = ReferenceJob { reference, tests, wrong: Mutex::default() };
    Engine::cold(programs, jobs).run(&job, size)?;
    let Some((position, mistake)) = lock(&job.wrong).take() else {
        return programs.workspace.cache.remember(&key, "").map(|()| None);
    };
    let (case, test) = &job.tests[position as usize];
    let several =
        if problem.mode.checker_programs().is_empty() { " If several answers are right, pass --checker." } else { "" };
    let detail = format!(
        "the reference {} gets the stored case {} wrong: {mistake}.{several} If it is meant only for smaller inputs, \
         leave this one out with --range or --cases",
        source.file_name(),
        case.name
    );
    Ok(Some(WrongReference { case: case.name.clone(), error: JudgeError::new(detail, Some(test.input.clone())) }))
}

/// The short stored cases that have an answer and lie within the description's ranges.
pub(super) fn samples<'p>(programs: &ProblemPrograms<'p>, replaced: Option<&Path>) -> Result<Vec<(&'p Case, Test)>> {
    let problem = programs.problem;
    let replaced = replaced.and_then(|folder| folder.canonicalize().ok());
    let is_replaced = |path: &Path| {
        replaced.as_ref().is_some_and(|folder| path.canonicalize().is_ok_and(|real| real.starts_with(folder)))
    };
    let is_kept = |content: &Content| !matches!(content, Content::File(path) if is_replaced(path));
    let short = problem.cases.iter().filter(|case| is_short_with_answer(case));
    let short = short.filter(|case| is_kept(&case.input) && case.answer.iter().all(is_kept));
    let mut tests = Vec::new();
    for case in short.take(MOST_SAMPLES) {
        if let Ok(test) = judge::load_case(programs, case)?
            && !test.answer.trim_ascii().is_empty()
            && problem.inputs.format.as_ref().is_none_or(|format| format.is_within_ranges(&test.input))
        {
            tests.push((case, test));
        }
    }
    Ok(tests)
}

fn is_short_with_answer(case: &Case) -> bool {
    let is_short = |content: &Content| match content {
        Content::Held(bytes) => bytes.len() as u64 <= LARGEST_CASE,
        Content::File(path) => path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_CASE),
        Content::Printed(_) => false,
    };
    is_short(&case.input) && case.answer.as_ref().is_some_and(is_short)
}

/// A brute force may lack the time, the memory or the room in its arrays.
fn is_wrong(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WA | Verdict::PE)
}

impl Job for ReferenceJob<'_> {
    fn load(&self, _: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>> {
        Ok(vec![Ok(self.tests[positions.start as usize].1.clone())])
    }

    fn submission(&self, _: usize) -> Submission<'_> {
        Submission::Ready(&self.reference)
    }

    fn stops(&self, _: usize, verdict: Verdict) -> bool {
        is_wrong(verdict)
    }

    fn observe(&self, event: Event) -> Result<()> {
        if let Event::Judged { trials: [trial], .. } = event
            && is_wrong(trial.judgement.ruling.verdict)
        {
            let wrong = &mut *lock(&self.wrong);
            *wrong = wrong.take().into_iter().chain([(trial.position, trial.judgement.ruling.detail.clone())]).min();
        }
        Ok(())
    }
}

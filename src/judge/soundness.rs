//! A pass must mean something. This finds problems on which any program, or none, would pass.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use bstr::ByteSlice;

use super::interaction::Interactor;
use super::programs::OwnProgram;
use super::{Judge, JudgeError, JudgeErrorKind, Loaded, ProblemPrograms, Role, Test};
use crate::language::{Code, Opening};
use crate::model::{Limits, MIB, Verdict};
use crate::problem::Convention;
use crate::run::{Blob, Call, ColdRunner, Ending, Outcome, Program, Timeouts};

/// How far to look for a test that can fail a program, once one has turned up that cannot.
const MOST_SCANNED: usize = 200;
const LONGEST_SCAN: Duration = Duration::from_secs(5);
/// A file that has changed none of this many answers is never read.
const FILE_TRIALS: u32 = 8;
/// An interactor that is still reading nonsense by then has not accepted it.
const INTERACTOR_TRIAL: Duration = Duration::from_millis(500);
const GIBBERISH: &[u8] = b"?nonsense?\n";

/// What has been learned about one problem's tests and programs.
#[derive(Default)]
pub(super) struct Soundness {
    stored: Proof,
    computed: Proof,
    file_trials: AtomicU32,
    reference_opens: OnceLock<Vec<Opening>>,
    interactor_is_lax: OnceLock<bool>,
}

/// Whether some test of one kind can fail a program.
#[derive(Default)]
struct Proof {
    found: AtomicBool,
    sought: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AnswerOrigin {
    Stored,
    Reference,
}

/// `loaded`, unless neither it nor any of the `others` of its kind can fail a program.
pub fn vetted(
    programs: &ProblemPrograms,
    loaded: Loaded,
    origin: AnswerOrigin,
    others: impl Iterator<Item = Result<Loaded>>,
) -> Result<Loaded> {
    let soundness = &programs.soundness;
    let proof = if origin == AnswerOrigin::Stored { &soundness.stored } else { &soundness.computed };
    let Some(test) =
        loaded.as_ref().ok().filter(|test| !proof.found.load(Relaxed) && test.is_compared(programs.problem))
    else {
        return Ok(loaded);
    };
    let Some(error) = weakness(programs, test, origin)? else {
        proof.found.store(true, Relaxed);
        return Ok(loaded);
    };
    if proof.sought.load(Relaxed) {
        return Ok(Err(error));
    }
    let began = Instant::now();
    for other in others.take(MOST_SCANNED) {
        if let Ok(other) = other?
            && other.is_compared(programs.problem)
            && weakness(programs, &other, origin)?.is_none()
        {
            proof.found.store(true, Relaxed);
            return Ok(loaded);
        }
        if began.elapsed() > LONGEST_SCAN {
            break;
        }
    }
    proof.sought.store(true, Relaxed);
    Ok(Err(error))
}

/// Why this test cannot fail a program.
fn weakness(programs: &ProblemPrograms, test: &Test, origin: AnswerOrigin) -> Result<Option<JudgeError>> {
    let problem = programs.problem;
    let is_empty = test.has_empty_answer();
    if !problem.mode.is_batch() || (is_empty && problem.rules.allows_empty_answers) {
        return Ok(None);
    }
    if !problem.mode.checker_programs().is_empty() && accepts_nonsense(programs, test)? {
        let mut error = lax(programs, Role::Checker);
        if test.lacks_answer {
            error.detail += ". If it needs the right answer, pass --reference";
        }
        return Ok(Some(error));
    }
    // One stored case, such as a saved counterexample, says what it says.
    let is_one_case = origin == AnswerOrigin::Stored && problem.cases.len() == 1;
    if !is_empty || is_one_case || Judge::cold(programs).judge_output(test, Blob::default())?.verdict != Verdict::AC {
        return Ok(None);
    }
    let cause = match origin {
        AnswerOrigin::Stored => "every stored answer is empty, so there is nothing to compare",
        AnswerOrigin::Reference => {
            "the reference prints nothing on any input tried, so there is nothing to compare. If it writes to a \
             file, name that with --output-file or output_file"
        }
    };
    let detail = format!("{cause}. If printing nothing is right, pass --empty-answers or set empty_answers = true");
    Ok(Some(JudgeError::new(detail, None)))
}

fn accepts_nonsense(programs: &ProblemPrograms, test: &Test) -> Result<bool> {
    let mut has_accepted = false;
    for nonsense in [distorted(&test.answer), GIBBERISH.to_vec(), Vec::new()] {
        match Judge::cold(programs).judge_output(test, nonsense.into())?.verdict {
            Verdict::AC => has_accepted = true,
            // A crash says nothing either way.
            Verdict::JE => {}
            _ => return Ok(false),
        }
    }
    Ok(has_accepted)
}

fn lax(programs: &ProblemPrograms, role: Role) -> JudgeError {
    let names: Vec<_> = programs.with_role(role).map(|own| own.source.file_name()).collect();
    let detail = format!(
        "the {} {} accepts nonsense, so its verdicts mean nothing. It must reject through its exit status: 1 under \
         the testlib convention, 43 under kattis. What it prints counts only under the cms convention",
        role.name(),
        names.join(", ")
    );
    JudgeError { kind: JudgeErrorKind::LaxChecker, ..JudgeError::new(detail, None) }
}

/// Exit status 0 is also what an interactor of any other convention gives, whatever it saw.
pub(super) fn lax_interactor(programs: &ProblemPrograms, test: &Test) -> Result<Option<JudgeError>> {
    let (problem, is_lax) = (programs.problem, &programs.soundness.interactor_is_lax);
    let interactor = Interactor::of(programs)?.filter(|interactor| interactor.own.convention == Convention::Testlib);
    let Some(interactor) = interactor.filter(|_| !problem.mode.needs_answers()) else { return Ok(None) };
    if is_lax.get().is_none() {
        let limits = Limits { time: INTERACTOR_TRIAL, output: MIB, ..problem.rules.helper_limits };
        let mut program = Program::new(interactor.prepared.program.command.clone(), limits);
        program.files = interactor.prepared.program.files.clone();
        program.timeouts = Timeouts::Expected;
        let call = Call { stdin: GIBBERISH.into(), ..Convention::Testlib.call(problem, test, None) };
        let outcome = ColdRunner { machine: &programs.workspace.machine, program: &program }.run_one(&call)?;
        is_lax.get_or_init(|| outcome.ending == Ending::Exited(0) && !super::conventions::is_partial(&outcome));
    }
    Ok((is_lax.get() == Some(&true)).then(|| lax(programs, Role::Interactor)))
}

/// A reference that reads a file of its own choosing has not answered the input.
pub(super) fn stray_file(programs: &ProblemPrograms, test: &Test, first: &Outcome) -> Result<Option<JudgeError>> {
    let (soundness, reference) = (&programs.soundness, programs.reference()?);
    let opens = soundness.reference_opens.get_or_init(|| {
        let read =
            |own: &OwnProgram| Code::read(own.source, &reference.built.language, &programs.workspace.builder.table);
        let mut opens =
            programs.with_role(Role::Reference).find_map(read).map(|code| code.opened_files()).unwrap_or_default();
        let is_given = |file: &Opening| reference.program.files.iter().any(|(name, _)| *name == file.name);
        opens.retain(|file| file.is_inside() && !test.provides(programs.problem, file) && !is_given(file));
        opens
    });
    let Some(Opening { line, name, .. }) = opens.iter().find(|opening| !opening.writes) else { return Ok(None) };
    if soundness.file_trials.load(Relaxed) >= FILE_TRIALS {
        return Ok(None);
    }
    let written = opens.iter().find(|opening| opening.writes).map(|opening| &opening.name);
    let mut call = test.call(programs.problem);
    call.files.push((name.clone(), test.input.clone()));
    let does_the_same = |call: &Call| {
        let again = programs.cold_runner(reference).run_one(call)?;
        anyhow::Ok(again.ending == first.ending && *again.output == *first.output)
    };
    // It may prefer a file that is there. The repeat rules out output that differs only by chance.
    let falls_back_on_input = || {
        let given = test.call(programs.problem);
        anyhow::Ok(!does_the_same(&Call { stdin: Blob::default(), ..given.clone() })? && does_the_same(&given)?)
    };
    let writes_instead = written.is_some() && first.output.is_empty();
    if !writes_instead && (does_the_same(&call)? || falls_back_on_input()?) {
        soundness.file_trials.fetch_add(1, Relaxed);
        return Ok(None);
    }
    let output = written.map(|name| format!(" --output-file {name}")).unwrap_or_default();
    let detail = format!(
        "the reference reads {name} ({}:{line}), not the input that it is given. If the problem uses files, pass \
         --input-file {name}{output}, or set input_file and output_file; if not, remove that line",
        reference.built.file_name(),
    );
    Ok(Some(JudgeError::new(detail, None)))
}

/// As many numbers and words as the start of `answer` has, on the same lines, and all of them absurd.
fn distorted(answer: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for line in answer[..answer.len().min(MIB as usize)].lines() {
        for token in line.fields() {
            let is_number = token.last().is_some_and(u8::is_ascii_digit);
            text.extend_from_slice(if is_number { b"-987654321 " } else { b"nonsense " });
        }
        text.push(b'\n');
    }
    if text.trim_ascii().is_empty() {
        text.extend_from_slice(b"-987654321\n");
    }
    text
}

//! Where in the user's own code a program crashed, and why.

mod causes;
mod trace;

use std::path::PathBuf;

use super::Diagnosis;
use crate::judge::{Failure, Judgement, Test};
use crate::language::{Built, Source, quote};
use crate::model::{Depth, Hint, Verdict};
use crate::run::{Ending, Timeouts};
use crate::util::files::{self, LARGEST_SOURCE};
use trace::{Frame, Trace};

/// The line that crashed, and the calls that led to it.
const FRAMES_SHOWN: usize = 3;

/// Also for other verdicts than RE: a thread can die unnoticed, and recursion can use up the memory.
pub fn explain(diagnosis: &Diagnosis, failure: &Failure) -> Option<Hint> {
    let (built, outcome) = (&diagnosis.submission.built, &failure.judgement.outcome);
    let exit_status = match outcome.ending {
        Ending::Exited(status) if failure.verdict() == Verdict::RE => Some(status),
        _ => None,
    };
    let has_crashed = matches!(failure.verdict(), Verdict::RE | Verdict::MLE) && exit_status.is_none();
    let deserves_rebuild = match diagnosis.effort.depth {
        Depth::Brief => false,
        Depth::Short => has_crashed,
        // A wrong answer gets the checked build.
        Depth::Full => failure.verdict() != Verdict::WA,
    };
    let rerun = deserves_rebuild.then(|| sanitize(diagnosis, &failure.test, failure.verdict())).flatten();
    let unexplained = || match (exit_status, &rerun) {
        (Some(status), _) => {
            let text = format!("It ended by itself with exit status {status}. A judge accepts only 0.");
            Some(Hint::new("exit-status", text))
        }
        (None, Some((_, again))) if failure.verdict() == Verdict::RE && again.outcome.ending == Ending::Exited(0) => {
            let text = "Rebuilt with sanitizers, it does not crash. They cannot see an uninitialised variable, \
                        so look for one.";
            Some(Hint::new("crash-not-repeated", text))
        }
        _ => None,
    };
    let objection = rerun.as_ref().and_then(|(finding, _)| finding.clone());
    objection.or_else(|| read_stderr(built, &outcome.stderr, "")).or_else(unexplained)
}

pub fn harmless(built: &Built, stderr: &[u8]) -> Option<Hint> {
    read_stderr(built, stderr, " Sanitizers say this on an input whose answer is right, so it may be meant.")
}

/// What sanitizers say about a run that passed.
pub fn second_opinion(diagnosis: &Diagnosis, test: &Test) -> Option<Hint> {
    let (finding, again) = sanitize(diagnosis, test, Verdict::AC)?;
    if finding.is_some() {
        return finding;
    }
    if again.passed() {
        return Some(Hint::new("sanitizers-silent", "Sanitizers find no undefined behaviour on this input."));
    }
    let (verdict, detail) = (again.ruling.verdict, &again.ruling.detail);
    let text = format!("Sanitizers name no fault, but with them it gets {verdict}: {detail}.");
    Some(Hint::new("sanitized-run-differs", text))
}

/// A run of a sanitized build, and what it found. `None` if there is no such build to be made.
fn sanitize(diagnosis: &Diagnosis, test: &Test, verdict: Verdict) -> Option<(Option<Hint>, Judgement)> {
    let Diagnosis { programs, source, submission, .. } = *diagnosis;
    if submission.built.sanitized || submission.built.language.sanitizer_flags.is_empty() {
        return None;
    }
    let mut sanitized =
        programs.build_submission(&Source { sanitize: true, ..source.clone() }).ok()?.without_fallback();
    if verdict == Verdict::TLE {
        // A program that is slow anyway would only be waited for.
        sanitized.program.limits.time = submission.program.limits.time;
    }
    sanitized.program.timeouts = Timeouts::Expected;
    if matches!(verdict, Verdict::RE | Verdict::MLE) {
        // With more stack than it had, an overflow would not repeat.
        sanitized.program.command.stack = Some(submission.program.limits.memory);
    }
    let again = diagnosis.run(&sanitized, test).ok()?;
    let origin = match verdict {
        Verdict::AC => " It passes without sanitizers, but may not on a judge.",
        _ => " Found by a rebuild with sanitizers.",
    };
    Some((read_stderr(&sanitized.built, &again.outcome.stderr, origin), again))
}

pub(super) fn read_stderr(built: &Built, stderr: &[u8], origin: &str) -> Option<Hint> {
    let Trace { message, frames } = Trace::parse(&String::from_utf8_lossy(stderr))?;
    let message = built.restore_names(message.as_bytes());
    let (id, cause) = causes::of(&message);
    let mut own: Vec<_> = frames.iter().filter_map(|frame| own_line(built, frame)).collect();
    own.dedup();
    own.truncate(FRAMES_SHOWN);
    let place = own.first().map_or_else(|| built.file_name().to_owned(), |(name, line, _)| format!("{name}:{line}"));
    let discreet_text = Some(format!("{place}: {}", causes::without_quoting(&message)));
    let hint = Hint { discreet_text, ..Hint::new(id, format!("{place}: {cause}{origin}")) };
    let texts: Vec<_> = own.iter().map(|(.., path)| files::read(path, LARGEST_SOURCE).unwrap_or_default()).collect();
    let texts: Vec<_> = texts.iter().map(|text| files::decode(text)).collect();
    let lines: Vec<_> = own.iter().zip(&texts).map(|((name, line, _), text)| (&**name, *line, &**text)).collect();
    Some(if lines.is_empty() { hint } else { hint.with_figure(quote(&lines)) })
}

/// The user's name for the frame's file, the line, and the build's copy of that file.
fn own_line(built: &Built, frame: &Frame) -> Option<(String, usize, PathBuf)> {
    // A compiler records the private folder that it worked in, so only the end of the path tells.
    let parts: Vec<_> = frame.path.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
    if frame.path.starts_with("/usr/") && !frame.path.starts_with(&*built.folder().to_string_lossy()) {
        return None;
    }
    let name = (0..parts.len()).map(|from| parts[from..].join("/")).find(|name| built.folder().join(name).is_file())?;
    Some((built.restore_names(name.as_bytes()), frame.line, built.folder().join(name)))
}

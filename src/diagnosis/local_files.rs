//! Files on the author's machine that take the place of stdin or stdout.

use std::sync::Arc;

use super::Diagnosis;
use crate::judge::{Failure, Test};
use crate::language::{Code, Opening};
use crate::model::{Depth, Hint, Verdict};
use crate::problem::IoFiles;

/// The hint, and whether it is certain to explain the whole failure.
pub(super) fn examine(diagnosis: &Diagnosis, code: &Code, failure: &Failure) -> Option<(Hint, bool)> {
    let problem = diagnosis.programs.problem;
    let (outputs, inputs): (Vec<_>, Vec<_>) = code
        .opened_files()
        .into_iter()
        .filter(|opening| !failure.test.provides(problem, opening))
        .partition(|opening| opening.writes);
    let files = problem.mode.files();
    let may_use_files = *files == IoFiles::default() && !problem.rules.is_settled;
    let named = [("--input-file", inputs.first()), ("--output-file", outputs.first())];
    let flags: Vec<_> =
        named.iter().filter_map(|(flag, opening)| Some(format!("{flag} {}", opening.as_ref()?.name))).collect();
    let otherwise = match may_use_files {
        true => format!(" If the problem does use files, pass {}, or set input_file and output_file.", flags.join(" ")),
        false => String::new(),
    };

    if let Some(input @ Opening { line, name, .. }) = inputs.first() {
        let instead = files.input.as_deref().unwrap_or("standard input");
        let text = format!("it reads {name}, which a judge does not have. Read {instead} instead.");
        let hint = |proof: &str| code.hint("local-input-file", *line, &format!("{text}{proof}{otherwise}"));
        match with_file(diagnosis, failure, input) {
            Some(Effect::Passes) => return Some((hint(" With that file, this input passes."), true)),
            Some(Effect::Differs) => return Some((hint(""), true)),
            None => return Some((hint(""), false)),
            Some(Effect::Nothing) => {}
        }
    }
    let Opening { line, name, .. } = outputs.first()?;
    let instead = files.output.as_deref().unwrap_or("standard output");
    let text = format!("it writes to {name}, which a judge does not read. Write to {instead} instead.{otherwise}");
    let is_silent = failure.verdict() == Verdict::WA && failure.judgement.outcome.output.is_empty();
    is_silent.then(|| (code.hint("local-output-file", *line, &text), false))
}

enum Effect {
    Passes,
    Differs,
    /// The line is never reached.
    Nothing,
}

/// Runs the failed test with its input in that file. `None` if that cannot be tried.
fn with_file(diagnosis: &Diagnosis, failure: &Failure, file: &Opening) -> Option<Effect> {
    let is_costly = failure.verdict() == Verdict::TLE && diagnosis.effort.depth == Depth::Brief;
    if !file.is_inside() || is_costly {
        return None;
    }
    let mut options = failure.test.options(diagnosis.programs.problem).clone();
    options.files.push((file.name.clone(), failure.test.input.clone()));
    let test = Test { options: Some(Arc::new(options)), ..failure.test.clone() };
    let again = diagnosis.run(diagnosis.submission, &test).ok()?;
    if again.passed() {
        return Some(Effect::Passes);
    }
    let (before, after) = (&failure.judgement.outcome, &again.outcome);
    let is_same = before.ending == after.ending && *before.output == *after.output;
    Some(if is_same { Effect::Nothing } else { Effect::Differs })
}

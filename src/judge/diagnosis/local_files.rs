//! Files on the author's machine that take the place of stdin or stdout.

use std::path::{Component, Path};
use std::sync::{Arc, LazyLock};

use regex_lite::Regex;

use super::code::Code;
use super::{Depth, Diagnosis};
use crate::judge::{Failure, Hint, Jury, Prepared, Test, Verdict};
use crate::language::Source;
use crate::problem::{Problem, Reference};

/// A call that opens a file whose name is written out.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let calls = r"f?(?:re)?open(?:_s)?|[io]?fstream(?:\s+\w+)?|File(?:Reader|Writer|(?:In|Out)putStream)?|Print(?:Writer|Stream)|Paths\.get|Path\.of|(?:read|write)FileSync|createReadStream|read_to_string|create|Open|Create|ReadFile";
    Regex::new(&format!(
        r#"\b(?<call>{calls})\s*[({{]\s*(?:&\w+\s*,\s*|r)?["'](?<name>[^"']+)["'](?:\s*,\s*["'](?<mode>\w+))?"#
    ))
    .unwrap()
});
/// Code that chooses between the file and the standard stream.
static GUARD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["'](?:ONLINE_JUDGE|BOJ|/dev/stdin)|\.platform|[eE]xists|isfile|if\s*\(\s*fopen"#).unwrap()
});
const GUARDED_LINES: usize = 4;

pub struct Opening {
    pub line: usize,
    pub name: String,
    pub writes: bool,
}

/// The files in its working folder that a program opens and is not given.
pub fn opened_by(jury: &Jury, source: &Source, program: &Prepared, test: &Test) -> Vec<Opening> {
    let code = Code::read(source, &program.built.language, &jury.builder.table);
    let mut openings = code.map(|code| local_openings(jury.problem, &code, test)).unwrap_or_default();
    openings.retain(|opening| {
        is_inside(&opening.name) && program.program.files.iter().all(|(name, _)| *name != opening.name)
    });
    openings
}

fn is_inside(name: &str) -> bool {
    let name = name.trim_start_matches("./");
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) && !name.contains('\\')
}

fn local_openings(problem: &Problem, code: &Code, test: &Test) -> Vec<Opening> {
    let given = test.extras.iter().flat_map(|extras| &extras.files).map(|(name, _)| name);
    let named: Vec<_> = problem.input_file.iter().chain(&problem.output_file).chain(given).collect();
    let is_local = |opening: &Opening| {
        !opening.name.starts_with("/dev/") && named.iter().all(|name| **name != opening.name.trim_start_matches("./"))
    };
    let guards: Vec<_> = code.lines().filter(|(_, text)| GUARD.is_match(text)).map(|(line, _)| line).collect();
    let is_unguarded =
        |opening: &Opening| guards.iter().all(|&guard| !(guard..=guard + GUARDED_LINES).contains(&opening.line));
    openings(code).filter(is_local).filter(is_unguarded).collect()
}

/// The hint, and whether it is certain to explain the whole failure.
pub(super) fn examine(diagnosis: &Diagnosis, code: &Code, failure: &Failure) -> Option<(Hint, bool)> {
    let problem = diagnosis.jury.problem;
    let (outputs, inputs): (Vec<_>, Vec<_>) =
        local_openings(problem, code, &failure.test).into_iter().partition(|opening| opening.writes);
    let instead = |file: &Option<String>, stream: &str| file.clone().unwrap_or(stream.into());
    let may_use_files = problem.input_file.is_none()
        && problem.output_file.is_none()
        && !matches!(problem.reference, Some(Reference::BuiltIn(_)));
    let named = [("--input-file", inputs.first()), ("--output-file", outputs.first())];
    let flags: Vec<_> =
        named.iter().filter_map(|(flag, opening)| Some(format!("{flag} {}", opening.as_ref()?.name))).collect();
    let otherwise = match may_use_files {
        true => format!(" If the problem does use files, pass {}, or set input_file and output_file.", flags.join(" ")),
        false => String::new(),
    };

    if let Some(Opening { line, name, .. }) = inputs.first() {
        let text = format!(
            "it reads {name}, which a judge does not have. Read {} instead.",
            instead(&problem.input_file, "standard input")
        );
        let hint = |proof: &str| code.hint("local-input-file", *line, &format!("{text}{proof}{otherwise}"));
        match with_file(diagnosis, failure, name) {
            Some(Effect::Passes) => return Some((hint(" With that file, this input passes."), true)),
            Some(Effect::Differs) => return Some((hint(""), true)),
            None => return Some((hint(""), false)),
            Some(Effect::Nothing) => {}
        }
    }
    let Opening { line, name, .. } = outputs.first()?;
    let text = format!(
        "it writes to {name}, which a judge does not read. Write to {} instead.{otherwise}",
        instead(&problem.output_file, "standard output")
    );
    let is_silent = failure.verdict() == Verdict::WA && failure.judgement.outcome.output.is_empty();
    is_silent.then(|| (code.hint("local-output-file", *line, &text), false))
}

fn openings(code: &Code) -> impl Iterator<Item = Opening> {
    code.lines().flat_map(|(line, text)| {
        OPENING.captures_iter(text).map(move |found| {
            let call = found["call"].to_lowercase();
            let writes = ["ofstream", "write", "output", "print"].iter().any(|word| call.contains(word))
                || call == "create"
                || found.name("mode").is_some_and(|mode| mode.as_str().starts_with(['w', 'a']));
            Opening { line, name: found["name"].into(), writes }
        })
    })
}

enum Effect {
    Passes,
    Differs,
    /// The line is never reached.
    Nothing,
}

/// Runs the failed test with its input in that file. `None` if that cannot be tried.
fn with_file(diagnosis: &Diagnosis, failure: &Failure, name: &str) -> Option<Effect> {
    let name = name.trim_start_matches("./");
    let is_costly = failure.verdict() == Verdict::TLE && diagnosis.effort.depth == Depth::Brief;
    if !is_inside(name) || is_costly {
        return None;
    }
    let mut extras = failure.test.extras.as_deref().cloned().unwrap_or_default();
    extras.files.push((name.into(), failure.test.input.clone()));
    let test = Test { extras: Some(Arc::new(extras)), ..failure.test.clone() };
    let again = diagnosis.run(diagnosis.submission, &test).ok()?;
    let (before, after) = (&failure.judgement.outcome, &again.outcome);
    match before.ending == after.ending && *before.output == *after.output {
        _ if again.passed() => Some(Effect::Passes),
        true => Some(Effect::Nothing),
        false => Some(Effect::Differs),
    }
}

//! Loads a problem's cases as tests.

use anyhow::{Context, Result};

use super::{AnswerOrigin, JudgeError, Loaded, ProblemPrograms, Test, made, vetted};
use crate::problem::{Case, Content, Problem, Reference};

use crate::util::files::{self, LARGEST_CASE};

pub fn load_case(programs: &ProblemPrograms, case: &Case) -> Result<Loaded> {
    match read_content(programs, &case.input)? {
        Ok(input) => load_with_input(programs, case, input),
        Err(error) => Ok(Err(error)),
    }
}

/// For an input that has been read or printed already.
pub fn load_with_input(programs: &ProblemPrograms, case: &Case, input: Vec<u8>) -> Result<Loaded> {
    let origin = if case.answer.is_some() { AnswerOrigin::Stored } else { AnswerOrigin::Reference };
    let alike = programs.problem.cases.iter().filter(|other| other.answer.is_some() == case.answer.is_some());
    let others = alike.map(|other| match read_content(programs, &other.input)? {
        Ok(input) => test_of(programs, other, input),
        Err(error) => Ok(Err(error)),
    });
    vetted(programs, test_of(programs, case, input)?, origin, others)
}

fn test_of(programs: &ProblemPrograms, case: &Case, input: Vec<u8>) -> Result<Loaded> {
    let (problem, options) = (programs.problem, case.options.clone());
    let Some(answer) = &case.answer else {
        let input = problem.typed(input).with_context(|| case.origin())?.into();
        let test = Test { options, lacks_answer: !case.needs_reference(), ..Test::of(input) };
        return made::answered(programs, test).with_context(|| case.origin());
    };
    Ok(read_content(programs, answer)?.map(|answer| {
        let answer = files::clean(answer);
        let input = tidy(problem, files::clean_input(input), &answer);
        Test { answer: answer.into(), options, ..Test::of(input.into()) }
    }))
}

/// The bytes as they are stored or printed.
pub fn read_content(programs: &ProblemPrograms, content: &Content) -> Result<Result<Vec<u8>, JudgeError>> {
    match content {
        Content::Held(bytes) => Ok(Ok(bytes.to_vec())),
        Content::File(path) => files::read(path, LARGEST_CASE).map(Ok),
        Content::Printed(printing) => made::input(programs, printing),
    }
}

/// The input with the description's spacing. Its tokens stay, since the answer may depend on them.
fn tidy(problem: &Problem, input: Vec<u8>, answer: &[u8]) -> Vec<u8> {
    let Some(Ok(normal)) = problem.inputs.format.as_ref().map(|format| format.normalize(&input)) else { return input };
    let keeps_its_answer = || match problem.reference {
        Some(Reference::Function(solve)) => solve(&normal).is_ok_and(|own| own.trim_ascii() == answer.trim_ascii()),
        _ => false,
    };
    if normal == input || keeps_its_answer() {
        return normal;
    }
    spaced_like(&normal, &input).unwrap_or(input)
}

/// The tokens of `text` with the blanks of `model`, if both have as many.
fn spaced_like(model: &[u8], text: &[u8]) -> Option<Vec<u8>> {
    let mut tokens = text.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty());
    let mut spaced = Vec::with_capacity(model.len());
    for run in model.chunk_by(|one, other| one.is_ascii_whitespace() == other.is_ascii_whitespace()) {
        spaced.extend_from_slice(if run[0].is_ascii_whitespace() { run } else { tokens.next()? });
    }
    tokens.next().is_none().then_some(spaced)
}

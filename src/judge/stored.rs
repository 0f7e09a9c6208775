//! Turns a stored case into a test.

use anyhow::{Context, Result};

use super::{AnswerOrigin, Fault, Panel, Prepared, Test};
use crate::files::{self, LARGEST_CASE};
use crate::problem::{Case, Content, Problem, Reference};
use crate::run::Call;

impl Panel<'_> {
    pub fn load(&mut self, case: &Case) -> Result<Result<Test, Fault>> {
        match self.content(&case.input)? {
            Ok(input) => self.load_with_input(case, input),
            Err(fault) => Ok(Err(fault)),
        }
    }

    /// For an input that has been read or printed already.
    pub fn load_with_input(&mut self, case: &Case, input: Vec<u8>) -> Result<Result<Test, Fault>> {
        let test = match self.test_of(case, input)? {
            Ok(test) => test,
            fault => return Ok(fault),
        };
        let origin = if case.answer.is_some() { AnswerOrigin::Stored } else { AnswerOrigin::Reference };
        let alike = self.jury.problem.cases.iter().filter(|other| other.answer.is_some() == case.answer.is_some());
        let nth = |position| alike.clone().nth(position).map(|other| Panel::cold(self.jury).load_unvetted(other));
        self.vetted(test, origin, |position| nth(position).transpose())
    }

    fn load_unvetted(&mut self, case: &Case) -> Result<Result<Test, Fault>> {
        match self.content(&case.input)? {
            Ok(input) => self.test_of(case, input),
            Err(fault) => Ok(Err(fault)),
        }
    }

    fn test_of(&mut self, case: &Case, input: Vec<u8>) -> Result<Result<Test, Fault>> {
        let (problem, extras) = (self.jury.problem, case.extras.clone());
        let Some(answer) = &case.answer else {
            let test = Test { extras, ..problem.typed(input).with_context(|| case.origin())? };
            return self.answer_one(test).with_context(|| case.origin());
        };
        Ok(self.content(answer)?.map(|answer| {
            let answer = files::clean(answer);
            let input = tidy(problem, files::clean_input(input), &answer);
            Test { input: input.into(), answer: answer.into(), extras, ..Test::default() }
        }))
    }

    /// The bytes as they are stored or printed.
    pub fn content(&self, content: &Content) -> Result<Result<Vec<u8>, Fault>> {
        match content {
            Content::Held(bytes) => Ok(Ok(bytes.to_vec())),
            Content::File(path) => files::read(path, LARGEST_CASE).map(Ok),
            Content::Printed(source) => {
                let built = self
                    .jury
                    .builder
                    .build(source)
                    .map_err(|error| anyhow::anyhow!("{}: {error:#}", source.path.display()));
                crate::run::interrupt::check()?;
                let generator = Prepared::new(built?, self.jury.problem.helper_limits);
                let printed = Panel::cold(self.jury).generate_raw(&generator, &[Call::default()])?.pop();
                Ok(printed.context("the generator gave no result")?.map(|input| input.to_vec()))
            }
        }
    }
}

/// The input with the description's spacing. Its tokens stay, since the answer may depend on them.
fn tidy(problem: &Problem, input: Vec<u8>, answer: &[u8]) -> Vec<u8> {
    let Some(Ok(normal)) = problem.format.as_ref().map(|format| format.normalize(&input)) else { return input };
    let keeps_its_answer = || match problem.reference {
        Some(Reference::BuiltIn(solve)) => solve(&normal).is_ok_and(|own| own.trim_ascii() == answer.trim_ascii()),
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

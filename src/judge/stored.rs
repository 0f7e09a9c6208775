//! Turns a stored case into a test.

use anyhow::{Context, Result};

use super::{AnswerOrigin, Fault, Panel, Prepared, Test};
use crate::files::{self, LARGEST_CASE};
use crate::problem::{Case, Content};
use crate::run::Call;

impl Panel<'_> {
    pub fn load(&mut self, case: &Case) -> Result<Result<Test, Fault>> {
        let test = match self.load_unvetted(case)? {
            Ok(test) => test,
            fault => return Ok(fault),
        };
        let origin = if case.answer.is_some() { AnswerOrigin::Stored } else { AnswerOrigin::Reference };
        let alike = self.jury.problem.cases.iter().filter(|other| other.answer.is_some() == case.answer.is_some());
        let nth = |position| alike.clone().nth(position).map(|other| Panel::cold(self.jury).load_unvetted(other));
        self.vetted(test, origin, |position| nth(position).transpose())
    }

    fn load_unvetted(&mut self, case: &Case) -> Result<Result<Test, Fault>> {
        let input = match self.content(&case.input)? {
            Ok(input) => input,
            Err(fault) => return Ok(Err(fault)),
        };
        let Some(answer) = &case.answer else {
            let origin =
                if let Content::File(path) = &case.input { path.display().to_string() } else { case.name.clone() };
            let test =
                Test { extras: case.extras.clone(), ..self.jury.problem.typed(input).with_context(|| origin.clone())? };
            return self.answer_one(test).with_context(|| origin);
        };
        // A case with an answer is judged as it stands, even if the description cannot read it.
        let input = files::clean_input(input);
        let tidy = self.jury.problem.format.as_ref().and_then(|format| format.normalize(&input).ok());
        let (input, extras) = (tidy.unwrap_or(input).into(), case.extras.clone());
        Ok(self.content(answer)?.map(|answer| Test {
            input,
            answer: files::clean(answer).into(),
            extras,
            ..Test::default()
        }))
    }

    /// The bytes as they are stored.
    pub fn content(&self, content: &Content) -> Result<Result<Vec<u8>, Fault>> {
        match content {
            Content::Embedded(bytes) => Ok(Ok(bytes.to_vec())),
            Content::File(path) => files::read(path, LARGEST_CASE).map(Ok),
            Content::Printed(source) => {
                let built = self
                    .jury
                    .builder
                    .build(source)
                    .map_err(|error| anyhow::anyhow!("{}: {error:#}", source.path.display()));
                crate::run::interrupt::check()?;
                let generator = Prepared::new(built?, self.jury.problem.helper_limits);
                let printed = Panel::cold(self.jury).generate(&generator, &[Call::default()])?.pop();
                Ok(printed.context("the generator gave no result")?.map(|input| input.to_vec()))
            }
        }
    }
}

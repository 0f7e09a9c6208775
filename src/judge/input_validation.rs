//! Holds an input to the description and the validators.

use anyhow::Result;

use super::conventions::complaint;
use super::jury::Role;
use super::{Panel, Test};
use crate::run::{Blob, Call, Ending};

impl Panel<'_> {
    /// Why the description or a validator rejects this input, if one does.
    pub fn objection(&mut self, input: &Blob) -> Result<Option<String>> {
        self.objection_to(&Test::of(input.clone()))
    }

    pub fn objection_to(&mut self, test: &Test) -> Result<Option<String>> {
        if let Some(Err(error)) = self.jury.problem.format.as_ref().map(|format| format.normalize(&test.input)) {
            return Ok(Some(error.to_string()));
        }
        for member in &self.jury.members {
            let Role::Validator(convention) = member.role else { continue };
            let validator = self.jury.prepared(member)?;
            let mut call = Call { stdin: test.input.clone(), ..Call::default() };
            if let Some(extras) = self.jury.problem.extras_of(test) {
                call.args = extras.validator_args.get(&member.source.path).cloned().unwrap_or_default();
                call.files = extras.files.clone();
            }
            let outcome = self.run(validator, &[call])?.remove(0);
            if outcome.ending != Ending::Exited(convention.accepting_status()) {
                let (name, complaint) = (validator.built.file_name(), complaint(validator, &outcome));
                return Ok(Some(format!("{name} rejects it: {complaint}")));
            }
        }
        Ok(None)
    }
}

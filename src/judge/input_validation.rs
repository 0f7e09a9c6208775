//! Holds an input to the description and the validators.

use anyhow::Result;
use bstr::ByteSlice;

use super::compare::trimmed;
use super::conventions::{UNCAUGHT, complaint};
use super::jury::Role;
use super::{Panel, Test, Verdict, misconduct};
use crate::run::{Blob, Call, Ending, Limits, Outcome};

/// What a failed `assert` prints: in Python, Java and JavaScript; with glibc; with musl; in Rust.
const FAILED_ASSERTION: [&str; 5] =
    ["AssertionError", ": Assertion `", "Assertion failed: ", "\nassertion failed: ", "\nassertion `"];
const RUST_PANIC: &str = " panicked at ";

/// Why an input is not known to be valid.
pub enum Objection {
    Invalid(String),
    /// A validator gave no ruling.
    ValidatorFailed(String),
}

impl Panel<'_> {
    /// For a search, where the description forgives a generator its spacing.
    pub fn objection(&mut self, input: &Blob) -> Result<Option<Objection>> {
        if let Some(Err(error)) = self.jury.problem.format.as_ref().map(|format| format.normalize(input)) {
            return Ok(Some(Objection::Invalid(error.to_string())));
        }
        self.validators_objection(&Test::of(input.clone()))
    }

    /// The input counts byte for byte: nothing in it is repaired.
    pub fn objection_to(&mut self, test: &Test) -> Result<Option<Objection>> {
        if let Some(Err(error)) = self.jury.problem.format.as_ref().map(|format| format.validate(&test.input)) {
            return Ok(Some(Objection::Invalid(error.to_string())));
        }
        self.validators_objection(test)
    }

    fn validators_objection(&mut self, test: &Test) -> Result<Option<Objection>> {
        for member in &self.jury.members {
            let Role::Validator(convention) = member.role else { continue };
            let validator = self.jury.prepared(member)?;
            let mut call = Call { stdin: test.input.clone(), ..Call::default() };
            if self.jury.problem.trims_for_checker {
                call.stdin = [&trimmed(&test.input)[..], b"\n"].concat().into();
            }
            if let Some(extras) = self.jury.problem.extras_of(test) {
                call.args = extras.validator_args.get(&member.source.path).cloned().unwrap_or_default();
                call.files = extras.files.clone();
            }
            let outcome = self.run(validator, &[call])?.remove(0);
            if outcome.ending != Ending::Exited(convention.accepting_status()) {
                let (name, complaint) = (validator.built.file_name(), complaint(validator, &outcome));
                return Ok(Some(match has_crashed(&outcome, &validator.program.limits) {
                    true => Objection::ValidatorFailed(format!("the validator {name} failed: {complaint}")),
                    false => Objection::Invalid(format!("{name} rejects it: {complaint}")),
                }));
            }
        }
        Ok(None)
    }
}

/// Many validators reject through `assert`, so a failed assertion is no crash.
fn has_crashed(outcome: &Outcome, limits: &Limits) -> bool {
    let said = |words: &str| outcome.stderr.contains_str(words);
    if misconduct(outcome, limits).is_some_and(|ruling| ruling.verdict != Verdict::RE) {
        return true;
    }
    if FAILED_ASSERTION.into_iter().any(said) {
        return false;
    }
    match outcome.ending {
        // A shell's statuses for a command that it cannot start, or that a signal killed.
        Ending::Exited(126 | 127 | 129..=159) => true,
        Ending::Exited(_) => UNCAUGHT.into_iter().any(said) || said(RUST_PANIC),
        _ => true,
    }
}

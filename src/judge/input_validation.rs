//! Holds an input to the description and the validators.

use anyhow::Result;
use bstr::ByteSlice;

use super::compare::trimmed;
use super::conventions::{UNCAUGHT, complaint};
use super::programs::Role;
use super::{Judge, Test, limit_or_exit_verdict};
use crate::model::{Limits, Verdict};
use crate::run::{Call, Ending, Outcome};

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

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// The input counts byte for byte.
    Strict,
    /// For a search, where the description forgives a generator its spacing.
    Forgiving,
}

pub fn validate_input(judge: &mut Judge, test: &Test, spelling: Spelling) -> Result<Option<Objection>> {
    let error = judge.programs.problem.inputs.format.as_ref().and_then(|format| match spelling {
        Spelling::Strict => format.validate(&test.input).err(),
        Spelling::Forgiving => format.normalize(&test.input).err(),
    });
    if let Some(error) = error {
        return Ok(Some(Objection::Invalid(error.to_string())));
    }
    Ok(run_validators(judge, std::slice::from_ref(test))?.remove(0))
}

/// For each test, the first objection.
pub fn run_validators(judge: &mut Judge, tests: &[Test]) -> Result<Vec<Option<Objection>>> {
    let (programs, problem) = (judge.programs, judge.programs.problem);
    let mut objections: Vec<_> = tests.iter().map(|_| None).collect();
    for own in programs.with_role(Role::Validator) {
        let call = |test: &Test| {
            let options = test.options(problem);
            let args = options.validator_args.get(&own.source.path).cloned().unwrap_or_default();
            let stdin = if problem.rules.trims_for_checker {
                [&trimmed(&test.input)[..], b"\n"].concat().into()
            } else if problem.rules.forgives_crlf {
                test.input.replace("\r\n", "\n").into()
            } else {
                test.input.clone()
            };
            Call { args, stdin, files: options.files.clone() }
        };
        let validator = programs.prepared(own)?;
        let outcomes = judge.runners.run_all(validator, &Vec::from_iter(tests.iter().map(call)))?;
        programs.ensure_whole(validator)?;
        for (objection, outcome) in objections.iter_mut().zip(outcomes) {
            if objection.is_none() && outcome.ending != Ending::Exited(own.convention.accepting_status()) {
                let (name, complaint) = (validator.built.file_name(), complaint(validator, &outcome));
                *objection = Some(if has_crashed(&outcome, &validator.program.limits) {
                    Objection::ValidatorFailed(format!("the validator {name} failed: {complaint}"))
                } else {
                    Objection::Invalid(format!("{name} rejects it: {complaint}"))
                });
            }
        }
    }
    Ok(objections)
}

/// Many validators reject through `assert`, so a failed assertion is no crash.
fn has_crashed(outcome: &Outcome, limits: &Limits) -> bool {
    let said = |words: &str| outcome.stderr.contains_str(words);
    if limit_or_exit_verdict(outcome, limits).is_some_and(|ruling| ruling.verdict != Verdict::RE) {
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

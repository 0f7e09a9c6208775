//! The one place where the built-in problem plugs in.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::princesses::{self, Chosen};
use super::{Case, Problem};
use crate::format::Format;

/// The parts of a problem that a user gave without naming one.
pub struct Parts<'a> {
    pub cases: Option<&'a [Case]>,
    pub format: Option<&'a Format>,
    pub has_generator: bool,
    pub has_checker_program: bool,
    pub is_another_problem: bool,
}

impl Problem {
    /// The built-in problem by name, or a problem folder.
    pub fn load(name: &Path) -> Result<Self> {
        if princesses::NAMES.iter().any(|known| name == Path::new(known)) {
            return princesses::problem(Chosen::Named);
        }
        Self::from_folder(name)
    }

    /// The built-in problem, unless the parts are those of another.
    pub fn assumed_from(parts: &Parts) -> Result<Option<Self>> {
        if parts.is_another_problem
            || !parts.cases.unwrap_or_default().iter().all(princesses::includes)
            || !parts.format.is_none_or(princesses::describes_boards)
        {
            return Ok(None);
        }
        let has_inputs = parts.cases.is_some() || parts.format.is_some() || parts.has_generator;
        ensure!(
            has_inputs || !parts.has_checker_program,
            "--checker needs inputs and answers: pass --cases, or --reference with --generator or --format \
             (or --problem princesses for the built-in problem)"
        );
        princesses::problem(if has_inputs { Chosen::ByInputs } else { Chosen::ByDefault }).map(Some)
    }

    /// Before any case is judged.
    pub fn ensure_answers(&self) -> Result<()> {
        let unanswered = self.cases.iter().filter(|case| case.needs_reference() && !self.can_answer());
        // A board among them would have had an answer but for the others.
        if let Some(case) = unanswered.min_by_key(|case| princesses::includes(case)) {
            bail!("{} has no answer; save one beside it, as NAME.out for NAME.in, or pass --reference", case.origin());
        }
        Ok(())
    }
}

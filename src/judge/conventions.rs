//! How testlib, Kattis and CMS helpers are called, and what their exit statuses mean.

use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;

use super::compare::trimmed;
use super::verdict::limit_or_exit_verdict;
use super::{OwnProgram, Prepared, ProblemPrograms, Role, Ruling, Test, credit};
use crate::model::Verdict;
use crate::problem::{Convention, Problem};
use crate::run::{Blob, Call, Ending, Outcome};

const FEEDBACK_FOLDER: &str = "feedback/";
pub const JUDGE_MESSAGE: &str = "feedback/judgemessage.txt";
pub(super) const INTERACTOR_OUTPUT: &str = "output";
const MESSAGE_CHARACTERS: usize = 300;
/// An uncaught exception exits with a status that testlib reads as a rejection.
pub(super) const UNCAUGHT: [&str; 4] =
    ["Traceback (most recent call last):", "Exception in thread \"", "\nNode.js v", "\ngoroutine "];

/// With which testlib finds fault with the answer file.
pub(super) const TESTLIB_FAILURE: i32 = 3;
const TESTLIB_POINTS: i32 = 7;
const KATTIS_ACCEPTED: i32 = 42;
const KATTIS_REJECTED: i32 = 43;

impl Convention {
    pub(super) fn accepting_status(self) -> i32 {
        match self {
            Self::Testlib | Self::Cms => 0,
            Self::Kattis => KATTIS_ACCEPTED,
        }
    }

    /// What to read back from a checker or an interactor.
    pub(super) fn kept(self, role: Role) -> Option<String> {
        match (self, role) {
            (Self::Testlib, Role::Interactor) => Some(INTERACTOR_OUTPUT.into()),
            (Self::Kattis, Role::Interactor | Role::Checker) => Some(FEEDBACK_FOLDER.trim_end_matches('/').into()),
            _ => None,
        }
    }

    /// A checker's call, or with no `output` an interactor's.
    pub(super) fn call(self, problem: &Problem, test: &Test, output: Option<&Blob>) -> Call {
        let shown = |text: &Blob| if problem.rules.trims_for_checker { trimmed(text).into() } else { text.clone() };
        let (is_checker, output) = (output.is_some(), output.map(shown));
        // With no reference, a checker that reads an answer finds the output there too.
        let answer = output.clone().filter(|_| test.lacks_answer).unwrap_or_else(|| shown(&test.answer));
        let mut files = vec![("input".into(), test.input.clone()), ("answer".into(), answer)];
        let (args, stdin) = match self {
            Self::Testlib => {
                files.extend(output.map(|output| (INTERACTOR_OUTPUT.into(), output)));
                (["input", INTERACTOR_OUTPUT, "answer"], None)
            }
            Self::Cms => {
                files.extend(output.map(|output| (INTERACTOR_OUTPUT.into(), output)));
                (["input", "answer", INTERACTOR_OUTPUT], None)
            }
            Self::Kattis => {
                files.push((FEEDBACK_FOLDER.into(), Blob::default()));
                (["input", "answer", FEEDBACK_FOLDER], output)
            }
        };
        let options = test.options(problem);
        let extra = match self {
            Self::Kattis => options.checker_args.clone(),
            Self::Testlib if is_checker => options.group_args.clone(),
            _ => Vec::new(),
        };
        Call { args: args.into_iter().map(Into::into).chain(extra).collect(), stdin: stdin.unwrap_or_default(), files }
    }

    /// Such a checker or interactor must run cold, since a warm run keeps neither its stderr nor its files.
    pub(super) fn may_hide_credit(self, checker: &Prepared, problem: &Problem) -> bool {
        const SIGNS: [&str; 7] = ["_pc", "_partially", "quitp", "_points", "\"points", "'points", credit::PARTIAL];
        // The header, and so every product of it, has these words whether or not they are used.
        let is_own = |path: &Path| path.extension().is_some() && !path.ends_with("testlib.h");
        match self {
            Self::Testlib => checker.built.sources(is_own).any(|text| SIGNS.iter().any(|sign| text.contains_str(sign))),
            Self::Kattis => problem.scoring.is_some(),
            Self::Cms => false,
        }
    }
}

impl OwnProgram<'_> {
    /// What this checker or interactor has said of a run.
    pub(super) fn ruling(&self, programs: &ProblemPrograms, test: &Test, outcome: &Outcome) -> Result<Ruling> {
        use Convention::{Cms, Kattis, Testlib};
        let helper = programs.prepared(self)?;
        let failed = |why: String| {
            Ruling::new(Verdict::JE, format!("the {} {} failed: {why}", self.role.name(), helper.built.file_name()))
        };
        let crashed = UNCAUGHT.iter().any(|words| outcome.stderr.contains_str(words));
        let kept_limits =
            limit_or_exit_verdict(outcome, &helper.program.limits).is_none_or(|ruling| ruling.verdict == Verdict::RE);
        let verdict = match (self.convention, outcome.ending) {
            _ if !kept_limits => return Ok(failed(complaint(helper, outcome))),
            (Testlib, Ending::Exited(status)) if status == TESTLIB_POINTS || is_partial(outcome) => Verdict::AC,
            (Testlib, Ending::Exited(0)) => return Ok(Ruling::ACCEPTED),
            (Kattis, Ending::Exited(KATTIS_ACCEPTED)) if programs.problem.scoring.is_none() => {
                return Ok(Ruling::ACCEPTED);
            }
            (Kattis, Ending::Exited(KATTIS_ACCEPTED)) | (Cms, Ending::Exited(0)) => Verdict::AC,
            (Testlib, Ending::Exited(1)) if !crashed => Verdict::WA,
            (Testlib, Ending::Exited(2 | 4 | 8)) if !crashed => Verdict::PE,
            (Kattis, Ending::Exited(KATTIS_REJECTED)) => Verdict::WA,
            (Testlib | Cms, Ending::Exited(KATTIS_ACCEPTED | KATTIS_REJECTED)) => {
                return Ok(failed(complaint(helper, outcome) + "; it seems to follow the kattis convention"));
            }
            _ => return Ok(failed(complaint(helper, outcome))),
        };
        let output = if self.convention == Cms { &[] } else { &outcome.output[..] };
        let said = [outcome.kept_file(JUDGE_MESSAGE).map_or(&[][..], |message| message), &outcome.stderr, output];
        let message = gist(helper, said.into_iter().find(|said| !said.is_empty()).unwrap_or_default());
        if verdict != Verdict::AC {
            let detail = if message.is_empty() { format!("rejected by the {}", self.role.name()) } else { message };
            return Ok(Ruling::new(verdict, detail));
        }
        let settled = match credit::read(self.convention, outcome) {
            Ok(Some(given)) => credit::settle(programs, self, test, given, &message)?,
            Ok(None) => Ok(Ruling::ACCEPTED),
            Err(why) => Err(why),
        };
        Ok(settled.unwrap_or_else(failed))
    }
}

/// testlib's `_pc(n)` exits with `n`, so zero points look like a pass.
pub(super) fn is_partial(outcome: &Outcome) -> bool {
    outcome.stderr.lines().any(|line| line.starts_with_str(credit::PARTIAL))
}

/// How a helper ended, and the gist of what it said.
pub(super) fn complaint(helper: &Prepared, outcome: &Outcome) -> String {
    let how = limit_or_exit_verdict(outcome, &helper.program.limits)
        .map_or_else(|| "exit status 0".into(), |ruling| ruling.detail);
    match gist(helper, &outcome.stderr) {
        said if said.is_empty() => how,
        said => format!("{how} ({said})"),
    }
}

/// One line: the first, or the last of a Python traceback.
fn gist(helper: &Prepared, said: &[u8]) -> String {
    let said = helper.built.restore_names(&said[..said.len().min(1 << 16)]);
    let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = if said.contains(UNCAUGHT[0]) { lines.next_back() } else { lines.next() };
    line.unwrap_or_default().chars().take(MESSAGE_CHARACTERS).collect()
}

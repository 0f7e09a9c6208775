//! How testlib and Kattis helpers are called, and what their exit statuses mean.

use bstr::ByteSlice;

use super::compare::trimmed;
use super::verdict::limit_or_exit_verdict;
use super::{Prepared, Role, Ruling, Test};
use crate::model::Verdict;
use crate::problem::{Convention, Problem};
use crate::run::{Blob, Call, Ending, Outcome};

const FEEDBACK_FOLDER: &str = "feedback/";
const INTERACTOR_OUTPUT: &str = "output";
const MESSAGE_CHARACTERS: usize = 300;
/// An uncaught exception exits with a status that testlib reads as a rejection.
pub(super) const UNCAUGHT: [&str; 4] =
    ["Traceback (most recent call last):", "Exception in thread \"", "\nNode.js v", "\ngoroutine "];

/// How testlib's `_pc(n)` starts its message. It exits with `n`, so zero points look like a pass.
const PARTIAL: &str = "partially correct (";

/// With which testlib finds fault with the answer file.
pub(super) const TESTLIB_FAILURE: i32 = 3;

impl Convention {
    pub(super) fn accepting_status(self) -> i32 {
        match self {
            Self::Testlib => 0,
            Self::Kattis => 42,
        }
    }

    /// What to read back from a checker or an interactor.
    pub(super) fn kept_file(self, role: Role) -> Option<String> {
        match (self, role) {
            (Self::Testlib, Role::Interactor) => Some(INTERACTOR_OUTPUT.into()),
            (Self::Kattis, Role::Interactor | Role::Checker) => Some(format!("{FEEDBACK_FOLDER}judgemessage.txt")),
            _ => None,
        }
    }

    /// A checker's call, or with no `output` an interactor's.
    pub(super) fn call(self, problem: &Problem, test: &Test, output: Option<&Blob>) -> Call {
        let shown = |text: &Blob| if problem.rules.trims_for_checker { trimmed(text).into() } else { text.clone() };
        let output = output.map(shown);
        // With no reference, a checker that reads an answer finds the output there too.
        let answer = output.clone().filter(|_| test.lacks_answer).unwrap_or_else(|| shown(&test.answer));
        let mut files = vec![("input".into(), test.input.clone()), ("answer".into(), answer)];
        let (args, stdin) = match self {
            Self::Testlib => {
                files.extend(output.map(|output| (INTERACTOR_OUTPUT.into(), output)));
                (["input", INTERACTOR_OUTPUT, "answer"], None)
            }
            Self::Kattis => {
                files.push((FEEDBACK_FOLDER.into(), Blob::default()));
                (["input", "answer", FEEDBACK_FOLDER], output)
            }
        };
        let extra = if self == Self::Kattis { test.options(problem).checker_args.clone() } else { Vec::new() };
        Call { args: args.into_iter().map(Into::into).chain(extra).collect(), stdin: stdin.unwrap_or_default(), files }
    }

    pub(super) fn ruling(self, helper: &Prepared, role: Role, outcome: &Outcome) -> Ruling {
        let crashed = UNCAUGHT.iter().any(|words| outcome.stderr.contains_str(words));
        let kept_limits =
            limit_or_exit_verdict(outcome, &helper.program.limits).is_none_or(|ruling| ruling.verdict == Verdict::RE);
        let (verdict, advice) = match (self, outcome.ending) {
            _ if !kept_limits => (Verdict::JE, ""),
            (Self::Testlib, Ending::Exited(_)) if is_partial(outcome) => (Verdict::WA, ""),
            (Self::Testlib, Ending::Exited(0)) | (Self::Kattis, Ending::Exited(42)) => return Ruling::ACCEPTED,
            (Self::Testlib, Ending::Exited(1)) if !crashed => (Verdict::WA, ""),
            (Self::Testlib, Ending::Exited(2 | 4 | 8)) if !crashed => (Verdict::PE, ""),
            (Self::Testlib, Ending::Exited(7)) => (Verdict::JE, "; partial scores are not supported"),
            (Self::Testlib, Ending::Exited(42 | 43)) => (Verdict::JE, "; it seems to follow the kattis convention"),
            (Self::Kattis, Ending::Exited(43)) => (Verdict::WA, ""),
            _ => (Verdict::JE, ""),
        };
        let feedback =
            if self == Self::Kattis && !outcome.kept.is_empty() { &outcome.kept[..] } else { &outcome.stderr };
        let message =
            gist(helper, [feedback, &outcome.output].into_iter().find(|said| !said.is_empty()).unwrap_or_default());
        Ruling::new(
            verdict,
            match (verdict, message.as_str()) {
                (Verdict::JE, _) => {
                    format!(
                        "the {} {} failed: {}{advice}",
                        role.name(),
                        helper.built.file_name(),
                        complaint(helper, outcome)
                    )
                }
                (_, "") => format!("rejected by the {}", role.name()),
                _ => message,
            },
        )
    }
}

pub(super) fn is_partial(outcome: &Outcome) -> bool {
    outcome.stderr.lines().any(|line| line.starts_with_str(PARTIAL))
}

/// Such a checker must run cold, since only its stderr tells zero points from a pass.
pub(super) fn may_give_partial_credit(checker: &Prepared) -> bool {
    let own = walkdir::WalkDir::new(checker.built.folder()).into_iter().flatten().map(|entry| entry.into_path());
    let main = checker.built.main_file();
    // The header, and so every product of it, has these words whether or not they are used.
    let written = own.filter(|path| *path == main || (path.extension().is_some() && !path.ends_with("testlib.h")));
    written
        .filter_map(|path| std::fs::read(path).ok())
        .any(|text| ["_pc", "_partially", PARTIAL].iter().any(|words| text.contains_str(words)))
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

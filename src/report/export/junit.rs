//! JUnit XML: a suite for each submission, and a test for each case.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::sheet::Sheet;
use crate::model::Verdict;
use crate::model::results::SubmissionResult;
use crate::report::Page;
use crate::report::submission::UNFINISHED;
use crate::report::terminal::one_line;

pub fn write(sheet: &Sheet, out: &mut dyn Write) -> Result<()> {
    let mut report = Report::new(one_line(&sheet.heading.problem));
    report.add_test_suites(sheet.submissions.iter().map(|submission| suite_of(sheet, submission)));
    let lone = |name: &str, test: &str, status| {
        let mut suite = TestSuite::new(one_line(name));
        add(&mut suite, TestCase::new(test, status));
        suite
    };
    report.add_test_suites(sheet.pending.iter().map(|name| lone(name, UNFINISHED, unfinished())));
    for skipped in sheet.skipped {
        let mut status = TestCaseStatus::skipped();
        status.set_message(one_line(&skipped.reason));
        report.add_test_suite(lone(&skipped.name, "skipped", status));
    }
    Ok(report.serialize(out)?)
}

fn suite_of(sheet: &Sheet, submission: &SubmissionResult) -> TestSuite {
    let mut suite = TestSuite::new(one_line(&submission.name));
    suite.add_property(("verdict", &*submission.standing()));
    suite.add_properties(sheet.facts.iter().map(|(name, value)| (*name, value.as_str())));
    suite.test_cases.reserve_exact(submission.cases.len());
    if let Some(message) = &submission.message {
        let status = failed(submission.verdict, &submission.cause().unwrap_or_default(), |page| page.verbatim(message));
        add(&mut suite, TestCase::new("build", status));
    }
    for case in &submission.cases {
        let status = match case.verdict {
            Verdict::AC => TestCaseStatus::success(),
            verdict => failed(verdict, &case.detail, |page| page.failure(&case.name, case)),
        };
        let mut test = TestCase::new(one_line(&case.name), status);
        test.set_time(Duration::from_millis(case.wall_ms));
        add(&mut suite, test);
    }
    if submission.is_unfinished() {
        add(&mut suite, TestCase::new(UNFINISHED, unfinished()));
    }
    let advice = Page::plain(|page| {
        page.hints(&submission.hints);
        page.notes(&sheet.notes);
    });
    if !advice.is_empty() {
        suite.set_system_out(advice);
    }
    suite
}

/// Many readers group by class, not by suite.
fn add(suite: &mut TestSuite, mut test: TestCase) {
    test.set_classname(suite.name.clone());
    suite.add_test_case(test);
}

fn failed(verdict: Verdict, cause: &str, describe: impl FnOnce(&mut Page)) -> TestCaseStatus {
    let kind = if verdict == Verdict::JE { NonSuccessKind::Error } else { NonSuccessKind::Failure };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(verdict.to_string()).set_message(one_line(cause)).set_description(Page::plain(describe));
    status
}

/// An error, so that no CI takes an interrupted run for a pass.
fn unfinished() -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message("the run was interrupted");
    status
}

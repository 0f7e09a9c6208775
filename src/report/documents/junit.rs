//! JUnit XML: a suite for each submission or student, and a test for each case.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::sheet::Sheet;
use crate::model::Verdict;
use crate::model::results::grades::{GradesResult, StudentResult};
use crate::model::results::{Skipped, SubmissionResult};
use crate::report::Page;
use crate::report::grades::MISSING;
use crate::report::submission::UNFINISHED;
use crate::report::terminal::one_line;

pub fn write(sheet: &Sheet, out: &mut dyn Write) -> Result<()> {
    let mut report = Report::new(one_line(&sheet.heading.problem));
    report.add_test_suites(sheet.submissions.iter().map(|submission| suite_of(sheet, submission)));
    report.add_test_suites(sheet.pending.iter().map(|name| suite_of_one_test(name, UNFINISHED, unfinished())));
    report.add_test_suites(sheet.skipped.iter().map(suite_of_skipped));
    Ok(report.serialize(out)?)
}

pub fn write_grades(grades: &GradesResult, out: &mut dyn Write) -> Result<()> {
    let mut report = Report::new(one_line(&grades.title()));
    report.add_test_suites(grades.students.iter().map(suite_of_student));
    report.add_test_suites(grades.skipped.iter().map(suite_of_skipped));
    Ok(report.serialize(out)?)
}

fn suite_of_one_test(name: &str, test: &str, status: TestCaseStatus) -> TestSuite {
    let mut suite = TestSuite::new(one_line(name));
    add(&mut suite, TestCase::new(test, status));
    suite
}

fn suite_of_skipped(skipped: &Skipped) -> TestSuite {
    let mut status = TestCaseStatus::skipped();
    status.set_message(one_line(&skipped.reason));
    suite_of_one_test(&skipped.name, "skipped", status)
}

fn suite_of_student(student: &StudentResult) -> TestSuite {
    let mut suite = TestSuite::new(one_line(&student.label()));
    suite.add_properties(student.id.iter().map(|id| ("id", id.as_str())));
    suite.add_properties(student.late.then_some(("late", "true")));
    suite.add_property(("total", &*student.total.to_string()));
    suite.test_cases.reserve_exact(
        student.problems.iter().map(|grade| grade.result.as_ref().map_or(1, |one| one.cases.len())).sum(),
    );
    for grade in &student.problems {
        let problem = one_line(&grade.problem);
        suite.add_property((&*problem, &*grade.score.to_string()));
        match &grade.result {
            Some(result) => add_results(&mut suite, &format!("{problem}/"), result),
            None if grade.pending => add(&mut suite, TestCase::new(format!("{problem}/{UNFINISHED}"), unfinished())),
            None => {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_message("no program was found for it");
                add(&mut suite, TestCase::new(format!("{problem}/{MISSING}"), status));
            }
        }
    }
    set_advice(&mut suite, |page| {
        student.problems.iter().flat_map(|grade| &grade.result).for_each(|result| page.hints(&result.hints));
        page.notes(&student.remark_lines());
    });
    suite
}

fn suite_of(sheet: &Sheet, submission: &SubmissionResult) -> TestSuite {
    let mut suite = TestSuite::new(one_line(&submission.name));
    suite.add_property(("verdict", &*submission.standing()));
    suite.add_properties(sheet.facts.iter().map(|(name, value)| (*name, value.as_str())));
    suite.test_cases.reserve_exact(submission.cases.len());
    add_results(&mut suite, "", submission);
    if submission.is_unfinished() {
        add(&mut suite, TestCase::new(UNFINISHED, unfinished()));
    }
    set_advice(&mut suite, |page| {
        page.hints(&submission.hints);
        page.notes(&sheet.notes);
    });
    suite
}

/// The names of its tests and properties start with `prefix`.
fn add_results(suite: &mut TestSuite, prefix: &str, submission: &SubmissionResult) {
    if let Some(scored) = &submission.scored {
        let whole = [("score".into(), Some(scored.score)), ("max_score".into(), scored.max_score)];
        let groups = scored.groups.iter().map(|group| (format!("group {}", one_line(&group.name)), Some(group.score)));
        for (name, score) in whole.into_iter().chain(groups).filter_map(|(name, score)| Some((name, score?))) {
            suite.add_property((&*format!("{prefix}{name}"), &*score.to_string()));
        }
        if let Some(error) = &scored.score_error {
            add(suite, TestCase::new(format!("{prefix}score"), failed(Verdict::JE, error, |_| {})));
        }
    }
    if let Some(message) = &submission.message {
        let status = failed(submission.verdict, &submission.cause().unwrap_or_default(), |page| page.verbatim(message));
        add(suite, TestCase::new(format!("{prefix}build"), status));
    }
    for case in &submission.cases {
        let status = match case.verdict {
            Verdict::AC => TestCaseStatus::success(),
            verdict => failed(verdict, &case.detail, |page| page.failure(&case.name, case)),
        };
        let mut test = TestCase::new(format!("{prefix}{}", one_line(&case.name)), status);
        test.set_time(Duration::from_millis(case.wall_ms));
        add(suite, test);
    }
}

fn set_advice(suite: &mut TestSuite, fill: impl FnOnce(&mut Page)) {
    let advice = Page::plain(fill);
    if !advice.is_empty() {
        suite.set_system_out(advice);
    }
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

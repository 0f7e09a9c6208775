//! Pages that need no other file. Their script only sorts, searches and handles the keyboard.
//! The markup is in `templates/` beside this file.

use std::collections::BTreeMap;
use std::{fmt, io};

use anyhow::Result;
use askama::Template;
use serde::Serialize;

use super::sheet::Sheet;
use crate::model::Verdict;
use crate::model::results::grades::{GradesResult, StudentResult};
use crate::model::results::{LimitsResult, SubmissionResult};
use crate::model::units::show_size;
use crate::report::printable;
use crate::report::submission::{FailureCounts, spell_blanks};
use crate::report::terminal::blocks::{kibibytes, limits, milliseconds};

const EXCERPTS_DROPPED: &str = "Judge this submission alone to see the input and output of more failures.";

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct SheetPage<'s> {
    sheet: &'s Sheet<'s>,
    nonce: String,
}

#[derive(Template)]
#[template(path = "grades.html", whitespace = "minimize")]
struct GradesPage<'a> {
    grades: &'a GradesResult,
    nonce: String,
}

/// Submissions by cases.
#[derive(Template)]
#[template(path = "grid.html", whitespace = "minimize")]
struct Grid<'a> {
    case_names: &'a [String],
    rows: Vec<GridRow<'a>>,
    failures: FailureCounts<'a>,
    /// Before any language's allowance.
    base: LimitsResult,
}

struct GridRow<'a> {
    anchor: String,
    label: String,
    result: &'a SubmissionResult,
}

/// One submission's times, groups, hints and failures.
#[derive(Template)]
#[template(path = "details.html", whitespace = "minimize")]
pub(super) struct Details<'a> {
    /// The start of its cases' anchors.
    pub anchor: String,
    pub result: &'a SubmissionResult,
    pub base: LimitsResult,
    /// What to say if a failure has no excerpts.
    pub lacking: &'static str,
}

/// The template escapes markup; this spells out what would hide or reorder text.
struct Printable<'w> {
    out: &'w mut dyn io::Write,
    failure: Option<io::Error>,
}

impl fmt::Write for Printable<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.failure = self.out.write_all(printable(text).as_bytes()).err();
        if self.failure.is_some() { Err(fmt::Error) } else { Ok(()) }
    }
}

/// It lets the page's own script run, and no other. No text in a report can hold that report's digest.
pub fn nonce(report: &impl Serialize) -> Result<String> {
    let mut digest = io::BufWriter::new(blake3::Hasher::new());
    serde_json::to_writer(&mut digest, report)?;
    Ok(digest.into_inner()?.finalize().to_string())
}

pub fn write(sheet: &Sheet, nonce: String, out: &mut dyn io::Write) -> Result<()> {
    render(&SheetPage { sheet, nonce }, out)
}

pub fn write_grades(grades: &GradesResult, nonce: String, out: &mut dyn io::Write) -> Result<()> {
    render(&GradesPage { grades, nonce }, out)
}

pub(super) fn render(template: &impl Template, out: &mut dyn io::Write) -> Result<()> {
    let mut page = Printable { out, failure: None };
    let rendered = template.render_into(&mut page);
    match page.failure {
        Some(error) => Err(error.into()),
        None => Ok(rendered?),
    }
}

// Templates pass arguments by reference.
fn time(millis: &u64) -> String {
    milliseconds(*millis)
}

fn memory(kib: &u64) -> String {
    kibibytes(*kib)
}

fn size(bytes: &usize) -> String {
    show_size(*bytes as u64)
}

fn both_limits(own: &LimitsResult) -> String {
    limits(*own)
}

impl SheetPage<'_> {
    /// How many submissions have each verdict.
    fn tally(&self) -> BTreeMap<Verdict, usize> {
        let mut tally = BTreeMap::new();
        for submission in self.sheet.submissions.iter().filter(|submission| !submission.is_unfinished()) {
            *tally.entry(submission.verdict).or_default() += 1;
        }
        tally
    }

    fn grid(&self) -> Grid<'_> {
        let rows = (1..).zip(self.sheet.submissions.iter());
        let rows = rows.map(|(row, result)| GridRow { anchor: format!("s{row}"), label: result.name.clone(), result });
        Grid::new(&self.sheet.case_names, rows.collect(), self.sheet.heading.limits)
    }

    fn details(&self, position: &usize) -> Details<'_> {
        let (result, base) = (&self.sheet.submissions[*position], self.sheet.heading.limits);
        Details { anchor: format!("s{}", position + 1), result, base, lacking: EXCERPTS_DROPPED }
    }
}

/// A kind of student that the page can show alone.
struct StudentFilter {
    class: &'static str,
    label: &'static str,
    holds: fn(&StudentResult) -> bool,
}

const STUDENT_FILTERS: [StudentFilter; 5] = [
    StudentFilter { class: "passed-all", label: "passed everything", holds: StudentResult::passed_all },
    StudentFilter { class: "failed-some", label: "failed something", holds: |student| !student.passed_all() },
    StudentFilter { class: "lacks-work", label: "work missing", holds: StudentResult::lacks_work },
    StudentFilter { class: "to-check", label: "files to check", holds: StudentResult::has_remarks },
    StudentFilter { class: "late", label: "late", holds: |student| student.late },
];

impl GradesPage<'_> {
    /// Those that hold for some student, each with for how many.
    fn filters(&self) -> Vec<(&StudentFilter, usize)> {
        let count =
            |filter: &StudentFilter| self.grades.students.iter().filter(|student| (filter.holds)(student)).count();
        STUDENT_FILTERS.iter().map(|filter| (filter, count(filter))).filter(|(_, count)| *count > 0).collect()
    }

    fn classes_of(&self, student: &StudentResult) -> String {
        STUDENT_FILTERS
            .iter()
            .filter(|filter| (filter.holds)(student))
            .map(|filter| filter.class)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn anchor(row: usize, problem: usize) -> String {
        format!("s{}p{}", row + 1, problem + 1)
    }

    fn grid(&self, position: &usize) -> Grid<'_> {
        let row = |(row, result)| GridRow {
            anchor: Self::anchor(row, *position),
            label: self.grades.students[row].label(),
            result,
        };
        let problem = &self.grades.problems[*position];
        Grid::new(&problem.case_names, self.grades.judged_on(*position).map(row).collect(), problem.heading.limits)
    }

    fn details(&self, row: &usize, position: &usize) -> Option<Details<'_>> {
        let result = self.grades.students[*row].problems[*position].result.as_ref()?;
        let base = self.grades.problems[*position].heading.limits;
        Some(Details { anchor: Self::anchor(*row, *position), result, base, lacking: EXCERPTS_DROPPED })
    }
}

impl<'a> Grid<'a> {
    fn new(case_names: &'a [String], rows: Vec<GridRow<'a>>, base: LimitsResult) -> Self {
        Self { failures: FailureCounts::new(case_names, rows.iter().map(|row| row.result)), case_names, rows, base }
    }

    fn has_scores(&self) -> bool {
        self.rows.iter().any(|row| row.result.scored.is_some())
    }

    /// The languages whose time limit is not the problem's, each with its own.
    fn allowances(&self) -> BTreeMap<&str, u64> {
        let own =
            self.rows.iter().filter_map(|row| Some((row.result.language.as_deref()?, row.result.limits?.time_ms)));
        own.filter(|(_, limit)| *limit != self.base.time_ms).collect()
    }
}

impl SubmissionResult {
    fn lacks_excerpts(&self) -> bool {
        self.cases.iter().any(|case| case.verdict != Verdict::AC && case.evidence.is_none())
    }
}

//! One page that needs no other file and no script. The markup is in `templates/` beside this file.

use std::collections::BTreeMap;
use std::{fmt, io};

use anyhow::Result;
use askama::Template;

use super::sheet::Sheet;
use crate::model::Verdict;
use crate::model::results::{CaseResult, LimitsResult, SubmissionResult};
use crate::model::units::show_size;
use crate::report::printable;
use crate::report::terminal::blocks::{kibibytes, limits, milliseconds};

/// Plots put the limit at 100, and end here.
const PLOT_END: f64 = 110.0;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Html<'s> {
    sheet: &'s Sheet<'s>,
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

pub fn write(sheet: &Sheet, out: &mut dyn io::Write) -> Result<()> {
    let mut page = Printable { out, failure: None };
    let rendered = Html { sheet }.render_into(&mut page);
    page.failure.map_or(Ok(rendered), Err)?.map_err(Into::into)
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

impl Html<'_> {
    /// How many submissions have each verdict.
    fn tally(&self) -> BTreeMap<Verdict, usize> {
        let mut tally = BTreeMap::new();
        for submission in self.sheet.submissions.iter().filter(|submission| !submission.is_unfinished()) {
            *tally.entry(submission.verdict).or_default() += 1;
        }
        tally
    }
}

impl SubmissionResult {
    fn lacks_excerpts(&self) -> bool {
        self.cases.iter().any(|case| case.verdict != Verdict::AC && case.evidence.is_none())
    }

    fn percent_of_limit(&self, case: &CaseResult) -> f64 {
        let limit = self.limits.map_or(1, |limits| limits.time_ms.max(1));
        (case.cpu_ms as f64 * 100.0 / limit as f64).min(PLOT_END)
    }

    /// An SVG path with a tick along the time axis for each passed, or each failed, case.
    fn ticks(&self, passed: bool) -> String {
        let cases = self.cases.iter().filter(|case| (case.verdict == Verdict::AC) == passed);
        let mut ticks: Vec<_> = cases.map(|case| format!("M{:.0} 2v8", self.percent_of_limit(case))).collect();
        ticks.sort();
        ticks.dedup();
        ticks.concat()
    }

    /// An SVG path with a bar for each passed, or each failed, case.
    fn bars(&self, passed: bool) -> String {
        let cases = self.cases.iter().enumerate().filter(|(_, case)| (case.verdict == Verdict::AC) == passed);
        cases.map(|(at, case)| format!("M{at}.5 {PLOT_END}v-{:.0}", self.percent_of_limit(case).max(2.0))).collect()
    }
}

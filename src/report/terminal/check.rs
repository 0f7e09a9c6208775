//! A problem's labelled submissions as a table, then what is wrong with it.

use std::collections::HashSet;

use super::Align::{Left, Right};
use super::blocks::{kibibytes, milliseconds};
use super::{FAILED, PASSED, PLAIN, Page, STRONG, Show};
use crate::model::Verdict;
use crate::model::results::{CaseResult, CheckResult, LabelResult};
use crate::model::units::counted;

impl Show for CheckResult {
    fn show(&self, page: &mut Page) {
        page.heading(&self.heading, None);
        self.show_submissions(page);
        if !self.skipped.is_empty() {
            page.gap();
            page.line(&[(STRONG, "Not checked")]);
            for skipped in &self.skipped {
                page.paragraph((PLAIN, "  "), &format!("{}: {}", skipped.name, skipped.reason));
            }
        }
        page.notes(&self.notes);
        let mut shown_errors = HashSet::new();
        for fault in &self.faults {
            let (first, rest) = fault.text.split_once('\n').unwrap_or((&fault.text, ""));
            page.gap();
            page.paragraph((FAILED, "fault: "), first);
            if !rest.trim().is_empty() {
                page.verbatim(rest);
            }
            // A broken checker fails every solution in the same way.
            let is_new = |case: &&CaseResult| case.verdict != Verdict::JE || shown_errors.insert(case.detail.clone());
            if let Some(case) = fault.case.as_ref().filter(is_new) {
                page.failure(&format!("On {}", case.name), case);
            }
        }

        let mut scope = vec![counted(self.stored_cases as u64, "stored case")];
        scope.extend((self.generated_cases > 0).then(|| counted(self.generated_cases as u64, "generated input")));
        scope.push(counted(self.submissions.len() as u64, "solution"));
        let left_out = match self.skipped.len() {
            0 => String::new(),
            count => format!("; {} not checked", counted(count as u64, "part")),
        };
        let (style, lead) = match self.faults.len() {
            0 => (PASSED, "No faults ".into()),
            count => (FAILED, counted(count as u64, "fault") + " "),
        };
        page.gap();
        page.paragraph((style, &lead), &format!("in {}{left_out}", scope.join(", ")));
    }
}

impl CheckResult {
    fn show_submissions(&self, page: &mut Page) {
        let row = |labelled: &LabelResult| {
            let submission = &labelled.submission;
            let (style, mark) = if labelled.as_labelled { (PASSED, "ok") } else { (FAILED, "fault") };
            let mut name = submission.name.clone();
            if !name.starts_with(&labelled.label) {
                name += &format!(" ({})", labelled.label);
            }
            vec![
                (style, mark.into()),
                (PLAIN, name),
                (PLAIN, submission.verdict_with_score()),
                (PLAIN, submission.most_cpu_ms().map(milliseconds).unwrap_or_default()),
                (PLAIN, labelled.time_percent.map(|percent| format!("{percent}%")).unwrap_or_default()),
                (PLAIN, submission.most_memory_kib().map(kibibytes).unwrap_or_default()),
            ]
        };
        if !self.submissions.is_empty() {
            let titles = ["", "solution", "", "time", "of limit", "memory"];
            page.titled_table(&[Left, Left, Left, Right, Right, Right], &titles, self.submissions.iter().map(row));
        }
    }
}

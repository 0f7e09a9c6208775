//! The result of `generate`.

use serde::Serialize;

use super::terminal::Align::{Left, Right};
use super::terminal::{FAINT, NOTICE, PLAIN, STRONG, verdict_style};
use super::{Page, Show};
use crate::model::Note;
use crate::model::results::{Heading, InferredDescription, Skipped, TestSet, WrittenCase};
use crate::model::units::{counted, show_count, show_size};

/// The files of a larger set speak for themselves.
const MOST_LISTED: usize = 100;

#[derive(Serialize)]
pub struct GenerationReport {
    #[serde(flatten)]
    pub heading: Heading,
    pub seed: u64,
    pub count: u64,
    pub out: String,
    #[serde(flatten)]
    pub set: Option<TestSet>,
    /// What was given to `--kill`, but is no submission.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Skipped>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred: Option<InferredDescription>,
    pub notes: Vec<Note>,
}

impl Show for GenerationReport {
    fn show(&self, page: &mut Page) {
        page.heading(&self.heading, None);
        if let Some(inferred) = &self.inferred {
            inferred.show_rules(page);
            inferred.show_caveats(page, false);
        }
        if let Some(set) = &self.set {
            set.show(page);
        }
        page.skipped(&self.skipped);
        page.notes(&self.notes);
        page.gap();
        let mut text = format!("Wrote {} with seed {} to {}", counted(self.count, "case"), self.seed, self.out);
        if let Some(TestSet { killed, survivors, .. }) = &self.set
            && let all @ 1.. = killed.len() + survivors.len()
        {
            text +=
                &format!("; {} of {} killed", show_count(killed.len() as u64), counted(all as u64, "wrong solution"));
        }
        page.line(&[(PLAIN, &text)]);
    }
}

impl Show for TestSet {
    fn show(&self, page: &mut Page) {
        if self.cases.len() <= MOST_LISTED {
            let row =
                |case: &WrittenCase| vec![(PLAIN, case.name.clone()), (FAINT, show_size(case.input_bytes as u64))];
            page.gap();
            page.table(&[Left, Right], &Vec::from_iter(self.cases.iter().map(row)));
        }
        if !self.killed.is_empty() {
            let mut rows = Vec::new();
            for solution in &self.killed {
                for kill in &solution.kills {
                    let verdict = (verdict_style(kill.verdict), kill.verdict.to_string());
                    rows.push(vec![verdict, (PLAIN, solution.name.clone()), (FAINT, kill.case.clone())]);
                }
            }
            page.gap();
            page.line(&[(STRONG, "Killed")]);
            page.table(&[Left, Left, Left], &rows);
        }
        if !self.survivors.is_empty() {
            page.gap();
            page.line(&[(NOTICE, "Survivors")]);
            for survivor in &self.survivors {
                page.paragraph((PLAIN, "  "), &format!("{}: {}", survivor.name, survivor.reason));
            }
        }
    }
}

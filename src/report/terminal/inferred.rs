//! A description that was inferred, and where it may be wrong.

use super::{FAINT, NOTICE, PLAIN, Page, STRONG};
use crate::model::results::InferredDescription;

/// Of each kind. The description's own comments and the JSON have the rest.
const MOST_CAVEATS: usize = 8;

impl InferredDescription {
    fn title(&self) -> String {
        format!("Inputs, as inferred from {}", self.from)
    }

    pub(in crate::report) fn as_note(&self) -> String {
        format!("{}:\n{}", self.title(), self.text)
    }

    pub(in crate::report) fn show_rules(&self, page: &mut Page) {
        page.line(&[(STRONG, &self.title())]);
        for line in self.text.lines().filter(|line| !line.starts_with('#')) {
            page.line(&[(PLAIN, "  "), (PLAIN, line)]);
        }
        page.gap();
    }

    pub(in crate::report) fn show_caveats(&self, page: &mut Page, has_counterexample: bool) {
        page.gap();
        if has_counterexample && !(self.not_applied.is_empty() && self.guessed.is_empty()) {
            page.paragraph((PLAIN, ""), "Check that the statement allows this input:");
        }
        for (lead, caveats) in [("  not applied: ", &self.not_applied), ("  guessed: ", &self.guessed)] {
            for caveat in caveats.iter().take(MOST_CAVEATS) {
                page.paragraph((NOTICE, lead), caveat);
            }
            if caveats.len() > MOST_CAVEATS {
                page.line(&[(FAINT, &format!("  … {} more, which --json lists", caveats.len() - MOST_CAVEATS))]);
            }
        }
        if let Some(saved) = &self.saved {
            page.gap();
            page.paragraph((PLAIN, ""), &format!("To change the description, edit {saved} and pass it with --format."));
        }
    }
}

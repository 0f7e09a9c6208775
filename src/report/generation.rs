//! The result of `generate`.

use serde::Serialize;

use super::terminal::PLAIN;
use super::{Page, Show};
use crate::model::Note;
use crate::model::results::Heading;
use crate::model::units::counted;

#[derive(Serialize)]
pub struct GenerationReport {
    #[serde(flatten)]
    pub heading: Heading,
    pub seed: u64,
    pub count: u64,
    pub out: String,
    pub notes: Vec<Note>,
}

impl Show for GenerationReport {
    fn show(&self, page: &mut Page) {
        page.heading(&self.heading, None);
        page.notes(&self.notes);
        page.gap();
        let text = format!("Wrote {} with seed {} to {}", counted(self.count, "case"), self.seed, self.out);
        page.line(&[(PLAIN, &text)]);
    }
}

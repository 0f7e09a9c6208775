//! The result of `init`.

use serde::Serialize;

use super::terminal::PLAIN;
use super::{Page, Show};
use crate::util::shell::quote_path;

#[derive(Serialize)]
pub struct InitReport {
    pub version: u32,
    pub folder: String,
    pub files: Vec<String>,
}

impl Show for InitReport {
    fn show(&self, page: &mut Page) {
        page.line(&[(PLAIN, "Wrote a small problem to "), (PLAIN, &self.folder)]);
        self.files.iter().for_each(|file| page.line(&[(PLAIN, "  "), (PLAIN, file)]));
        page.gap();
        page.line(&[(PLAIN, "Make it yours, then run: tribunal check "), (PLAIN, &quote_path(&self.folder))]);
    }
}

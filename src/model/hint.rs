//! Advice that goes with a verdict and never changes it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hint {
    pub id: String,
    pub text: String,
    /// Of a crash: the text without what the program wrote, which may quote its input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub discreet_text: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
}

/// Small blocks of plain text, shown side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub caption: String,
    pub panels: Vec<Vec<String>>,
}

/// How hard to look for hints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// For one submission among many: no rebuilds and no long runs.
    Brief,
    Short,
    Full,
}

impl Hint {
    /// The id of the hint that a program is for some other problem, which makes the rest moot.
    pub const ANOTHER_PROBLEM: &str = "another-problem";

    pub fn new(id: &str, text: impl Into<String>) -> Self {
        Self { id: id.into(), text: text.into(), discreet_text: None, figures: Vec::new() }
    }

    pub fn with_figure(mut self, figure: Figure) -> Self {
        self.figures.push(figure);
        self
    }
}

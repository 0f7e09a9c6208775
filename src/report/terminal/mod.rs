//! Reports for a person. Every piece of text is escaped as it is put on the page.

pub mod blocks;
mod check;
mod grades;
mod inferred;
mod stress;
mod table;
mod validation;

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

pub use table::Align;

use super::printable;
use crate::model::Verdict;
use crate::util::regex;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const PASSED: Style = AnsiColor::Green.on_default().bold();
pub const FAILED: Style = AnsiColor::Red.on_default().bold();
pub const NOTICE: Style = AnsiColor::Yellow.on_default().bold();
const USUAL_WIDTH: usize = 80;
const WIDEST_PROSE: usize = 100;
/// Stands for a space where no line may break. `printable` leaves none in a text.
const GLUE: &str = "\u{ffff}";

pub trait Show {
    fn show(&self, page: &mut Page);
}

pub struct Page {
    text: String,
    width: usize,
}

/// A piece of a line.
pub type Span<'t> = (Style, &'t str);

pub fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::AC => PASSED,
        Verdict::JE => NOTICE,
        _ => FAILED,
    }
}

impl Page {
    pub fn for_terminal() -> Self {
        let measured = terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into());
        Self { text: String::new(), width: measured.unwrap_or(USUAL_WIDTH).max(30) }
    }

    /// What `fill` shows, without styles, for a file.
    pub fn plain(fill: impl FnOnce(&mut Self)) -> String {
        let mut page = Self { text: String::new(), width: WIDEST_PROSE };
        fill(&mut page);
        anstream::adapter::strip_str(&page.text).to_string()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// One line, however long. A newline in a span is spelled out.
    pub fn line(&mut self, spans: &[Span]) {
        for (style, text) in spans.iter().filter(|(_, text)| !text.is_empty()) {
            // Writing to a String cannot fail.
            let _ = write!(self.text, "{style}{}{style:#}", one_line(text));
        }
        self.text.push('\n');
    }

    /// An empty line, unless there is one already.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Wrapped, with the later lines indented under the first.
    pub fn paragraph(&mut self, lead: Span, text: &str) {
        let inseparable = regex!(r"(\d) ((?:[mµ]?s|S|[KMGT]iB|B)\b)|\b(seed|shard|--\w+) (\w)");
        let text = inseparable.replace_all(&printable(text), format!("${{1}}${{3}}{GLUE}${{2}}${{4}}")).into_owned();
        let indent = " ".repeat(lead.1.width());
        let room = self.width.min(WIDEST_PROSE).saturating_sub(indent.len()).max(20);
        let options =
            textwrap::Options::new(room).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (number, line) in textwrap::wrap(&text, options).iter().enumerate() {
            self.line(&[if number == 0 { lead } else { (PLAIN, &indent) }, (PLAIN, &line.replace(GLUE, " "))]);
        }
    }
}

pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_stays_with_its_unit() {
        let mut page = Page { text: String::new(), width: 30 };
        page.paragraph((PLAIN, ""), "a.cpp passed in at most 128.5 MiB");
        assert_eq!(page.text(), "a.cpp passed in at most\n128.5 MiB\n");
    }
}

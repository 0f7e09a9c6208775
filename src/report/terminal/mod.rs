//! Reports for a person. Every piece of text is escaped as it is put on the page.

pub mod blocks;
mod check;
mod grades;
mod inferred;
mod stress;
mod validation;

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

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
const NARROWEST_NAME: usize = 12;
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

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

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

    /// Aligned columns. What does not fit of the last one moves to a line of its own.
    pub fn table(&mut self, aligns: &[Align], rows: &[Vec<(Style, String)>]) {
        let width_of =
            |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|(_, cell)| one_line(cell).width()).max();
        let mut widths: Vec<_> = (0..aligns.len()).map(|column| width_of(column).unwrap_or(0)).collect();
        let last = aligns.len() - 1;
        // On a narrow terminal the widest column gives way, or every row would wrap.
        let excess = widths[..last].iter().map(|width| width + 2).sum::<usize>().saturating_sub(self.width);
        if let Some(widest) = widths[..last].iter_mut().max().filter(|_| self.width < USUAL_WIDTH) {
            *widest = widest.saturating_sub(excess).max(NARROWEST_NAME.min(*widest));
        }
        let room = self.width.saturating_sub(widths[..last].iter().map(|width| width + 2).sum::<usize>() + 2);
        for row in rows {
            let shown = row.iter().rposition(|(_, cell)| !cell.is_empty()).map_or(0, |end| end + 1);
            let overflow =
                row.get(last).filter(|(_, cell)| aligns[last] == Align::Left && one_line(cell).width() > room);
            let shown = if overflow.is_some() { last } else { shown };
            let pad = |(column, (style, cell)): (usize, &(Style, String))| {
                let cell = shortened(one_line(cell), widths[column]);
                let blanks = " ".repeat(widths[column].saturating_sub(cell.width()));
                match aligns[column] {
                    Align::Right => (*style, format!("{blanks}{cell}")),
                    Align::Left if column + 1 == shown => (*style, cell),
                    Align::Left => (*style, format!("{cell}{blanks}")),
                }
            };
            let cells: Vec<_> = row[..shown].iter().enumerate().map(pad).collect();
            self.line(
                &cells.iter().flat_map(|(style, cell)| [(PLAIN, "  "), (*style, cell.as_str())]).collect::<Vec<_>>(),
            );
            if let Some((_, cell)) = overflow {
                self.paragraph((PLAIN, "       "), cell);
            }
        }
    }
}

/// Without its middle, if it is wider than `width`. Names tend to differ at their ends.
fn shortened(text: String, width: usize) -> String {
    if text.width() <= width {
        return text;
    }
    let fits = |mut room: usize| {
        move |letter: &char| room.checked_sub(letter.width().unwrap_or(1)).map(|left| room = left).is_some()
    };
    let start: String = text.chars().take_while(fits((width - 1) / 2)).collect();
    let end: Vec<_> = text.chars().rev().take_while(fits(width / 2)).collect();
    format!("{start}…{}", end.iter().rev().collect::<String>())
}

pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn narrow() -> Page {
        Page { text: String::new(), width: 30 }
    }

    #[test]
    fn a_number_stays_with_its_unit() {
        let mut page = narrow();
        page.paragraph((PLAIN, ""), "a.cpp passed in at most 128.5 MiB");
        assert_eq!(page.text(), "a.cpp passed in at most\n128.5 MiB\n");
    }

    #[test]
    fn a_long_name_gives_way_on_a_narrow_terminal() {
        let mut page = narrow();
        let row = |name: &str| ["WA", name, "12 ms", ""].map(|cell| (PLAIN, cell.to_owned())).into();
        page.table(
            &[Align::Left, Align::Left, Align::Right, Align::Left],
            &[row("a"), row("과제/일곱 공주의 풀이.cpp")],
        );
        assert_eq!(page.text(), "  WA  a                  12 ms\n  WA  과제/일…풀이.cpp   12 ms\n");
    }
}

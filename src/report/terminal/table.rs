//! Tables that fit the terminal.

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{PLAIN, Page, STRONG, USUAL_WIDTH, one_line};

const COLUMN_GAP: &str = "  ";
const NARROWEST_NAME: usize = 12;

type TableRow = Vec<(Style, String)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

impl Page {
    pub fn titled_table(&mut self, aligns: &[Align], titles: &[impl ToString], rows: impl Iterator<Item = TableRow>) {
        let header = titles.iter().map(|title| (STRONG, title.to_string())).collect();
        self.table(aligns, &Vec::from_iter([header].into_iter().chain(rows)));
    }

    /// Aligned columns. What does not fit of the last one moves to a line of its own.
    pub fn table(&mut self, aligns: &[Align], rows: &[TableRow]) {
        let width_of =
            |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|(_, cell)| one_line(cell).width()).max();
        let mut widths: Vec<_> = (0..aligns.len()).map(|column| width_of(column).unwrap_or(0)).collect();
        let last = aligns.len() - 1;
        // On a narrow terminal the widest column gives way, or every row would wrap.
        let excess = taken_by(&widths[..last]).saturating_sub(self.width);
        if let Some(widest) = widths[..last].iter_mut().max().filter(|_| self.width < USUAL_WIDTH) {
            *widest = widest.saturating_sub(excess).max(NARROWEST_NAME.min(*widest));
        }
        let room = self.width.saturating_sub(taken_by(&widths[..last]) + COLUMN_GAP.len());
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
                &cells
                    .iter()
                    .flat_map(|(style, cell)| [(PLAIN, COLUMN_GAP), (*style, cell.as_str())])
                    .collect::<Vec<_>>(),
            );
            if let Some((_, cell)) = overflow {
                self.paragraph((PLAIN, "       "), cell);
            }
        }
    }
}

fn taken_by(widths: &[usize]) -> usize {
    widths.iter().map(|width| COLUMN_GAP.len() + width).sum()
}

/// Without its middle, if it is wider than `width`. Names tend to differ at their ends.
fn shortened(text: String, width: usize) -> String {
    if text.width() <= width {
        return text;
    }
    let start = String::from_iter(fitting(text.chars(), (width - 1) / 2));
    let end = String::from_iter(fitting(text.chars().rev(), width / 2).into_iter().rev());
    format!("{start}…{end}")
}

/// The first of `letters` that fit in `room` columns.
fn fitting(letters: impl Iterator<Item = char>, room: usize) -> Vec<char> {
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(1);
        used <= room
    };
    letters.take_while(fits).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_gives_way_on_a_narrow_terminal() {
        let mut page = Page { text: String::new(), width: 30 };
        let row = |name: &str| ["WA", name, "12 ms", ""].map(|cell| (PLAIN, cell.to_owned())).into();
        page.table(
            &[Align::Left, Align::Left, Align::Right, Align::Left],
            &[row("a"), row("과제/일곱 공주의 풀이.cpp")],
        );
        assert_eq!(page.text(), "  WA  a                  12 ms\n  WA  과제/일…풀이.cpp   12 ms\n");
    }
}

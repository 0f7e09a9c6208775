//! Narrows the first difference of two outputs to the token, or the blanks, that differ.

use crate::model::results::{CaseResult, Excerpt};

pub struct MarkedExcerpt {
    pub label: &'static str,
    pub excerpt: Excerpt,
    pub mark: Option<MarkedLine>,
}

#[derive(Debug, PartialEq)]
pub struct MarkedLine {
    pub before: String,
    /// Empty where the line ends too soon.
    pub token: String,
    pub after: String,
}

impl CaseResult {
    pub(super) fn marked_excerpts(&self) -> Vec<MarkedExcerpt> {
        let excerpts = self.excerpts();
        let sides: Vec<_> = excerpts.iter().map(|(_, excerpt)| MarkedSide::of(excerpt)).collect();
        let mark = |own: usize| {
            let other = sides.iter().enumerate().find_map(|(at, side)| side.as_ref().filter(|_| at != own));
            Some(sides[own].as_ref()?.marked(other))
        };
        let marks: Vec<_> = (0..sides.len()).map(mark).collect();
        excerpts.into_iter().zip(marks).map(|((label, excerpt), mark)| MarkedExcerpt { label, excerpt, mark }).collect()
    }
}

/// A marked line, and where on it the checker saw the difference, or the start of the line that has it.
struct MarkedSide {
    line: Vec<char>,
    column: usize,
}

impl MarkedSide {
    fn of(excerpt: &Excerpt) -> Option<Self> {
        let line: Vec<_> = excerpt.marked_text()?.chars().collect();
        Some(Self { column: excerpt.marked_column.unwrap_or(0).min(line.len()), line })
    }

    fn rest(&self) -> &[char] {
        &self.line[self.column..]
    }

    fn marked(&self, other: Option<&Self>) -> MarkedLine {
        let is_blank = |letter: &char| letter.is_ascii_whitespace();
        let theirs = other.map_or(&[][..], Self::rest);
        let same = self.rest().iter().zip(theirs).take_while(|(own, other)| own == other).count();
        let (at, line) = (self.column + same, &self.line);
        let is_in_token = |next: Option<&char>| next.is_some_and(|next| !is_blank(next));
        let follows_token = line[..at].last().is_some_and(|last| !is_blank(last));
        let is_token = is_in_token(line.get(at)) || follows_token && is_in_token(theirs.get(same));
        let is_part = |letter: &&char| is_blank(letter) != is_token;
        let start = at - line[..at].iter().rev().take_while(is_part).count();
        let end = at + line[at..].iter().take_while(is_part).count();
        let [before, token, after] = [&line[..start], &line[start..end], &line[end..]].map(String::from_iter);
        MarkedLine { before, token, after }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_marked() {
        for (expected, actual, column, marks) in [
            ("1 23 4", "1 25 4", 2, ["1 [23] 4", "1 [25] 4"]),
            ("1 23 4", "1 2 4", 0, ["1 [23] 4", "1 [2] 4"]),
            ("1.0 2", "1.1 3", 4, ["1.0 [2]", "1.1 [3]"]),
            ("1 2", "1   2", 0, ["1 [2]", "1[   ]2"]),
            ("1 2", "1", 0, ["1[ ]2", "1[]"]),
            ("한 글", "한 굴", 2, ["한 [글]", "한 [굴]"]),
        ] {
            let [one, other] = [expected, actual].map(|line| MarkedSide { line: line.chars().collect(), column });
            let shown = |MarkedLine { before, token, after }| format!("{before}[{token}]{after}");
            assert_eq!([one.marked(Some(&other)), other.marked(Some(&one))].map(shown), marks);
        }
    }
}

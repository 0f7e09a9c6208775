//! The parts that several reports share.

use std::time::Duration;

use unicode_width::UnicodeWidthStr;

use super::{FAILED, FAINT, NOTICE, PLAIN, Page, STRONG, verdict_style};
use crate::model::results::{CaseResult, Excerpt, Heading, LimitsResult, Skipped};
use crate::model::units::{show_size, show_time};
use crate::model::{Figure, Hint, Verdict};

const PANEL_GAP: &str = "   ";

pub fn milliseconds(millis: u64) -> String {
    show_time(Duration::from_millis(millis.max(1)))
}

pub fn kibibytes(kib: u64) -> String {
    show_size(kib * 1024)
}

pub fn limits(limits: LimitsResult) -> String {
    format!("{}, {}", milliseconds(limits.time_ms), kibibytes(limits.memory_kib))
}

impl Page {
    /// `own` is a lone submission's language and limits, which are named where they differ.
    pub fn heading(&mut self, heading: &Heading, own: Option<(&String, LimitsResult)>) {
        let title = heading.title.as_ref().map(|title| format!(" ({title})")).unwrap_or_default();
        let own = own
            .filter(|(_, own)| *own != heading.limits)
            .map(|(language, own)| format!(" ({language}: {})", limits(own)));
        let unconfined = if heading.confined { "" } else { " · unconfined" };
        let rest = format!("{title} · {}{}", limits(heading.limits), own.unwrap_or_default());
        self.line(&[(STRONG, &heading.problem), (PLAIN, &rest), (NOTICE, unconfined)]);
        self.gap();
    }

    /// Closes a report of one submission.
    pub fn verdict(&mut self, verdict: Verdict, text: &str) {
        self.gap();
        self.paragraph((verdict_style(verdict), &format!("{verdict:<4}")), text);
    }

    /// Closes a report of several submissions. `resume` is the command that carries on.
    pub fn ending(&mut self, resume: Option<&str>, is_interrupted: bool, summary: &str) {
        self.resume(resume);
        self.gap();
        self.paragraph((NOTICE, if is_interrupted { "Interrupted: " } else { "" }), summary);
    }

    pub fn resume(&mut self, command: Option<&str>) {
        if let Some(command) = command {
            self.command("To carry on from here:", command);
        }
    }

    /// Never wrapped, so that it can be copied.
    pub fn command(&mut self, purpose: &str, command: &str) {
        self.gap();
        self.paragraph((PLAIN, ""), purpose);
        self.line(&[(PLAIN, "  "), (STRONG, command)]);
    }

    /// What was given or found, and is no submission.
    pub fn skipped(&mut self, all: &[Skipped]) {
        if !all.is_empty() {
            self.gap();
            self.line(&[(STRONG, "Skipped")]);
            all.iter().for_each(|skipped| self.paragraph((PLAIN, "  "), &skipped.reason));
        }
    }

    pub fn failure(&mut self, title: &str, case: &CaseResult) {
        self.gap();
        self.line(&[(STRONG, title)]);
        self.paragraph((PLAIN, "  "), &format!("{}: {}", case.verdict.meaning(), case.detail));
        case.excerpts().into_iter().for_each(|(label, excerpt)| self.excerpt(label, &excerpt));
    }

    pub fn excerpt(&mut self, label: &str, excerpt: &Excerpt) {
        let place = match (excerpt.lines.is_empty(), excerpt.first_line) {
            (true, _) => " (empty)".into(),
            (false, 1) => String::new(),
            (false, first) => format!(" (from line {first})"),
        };
        self.line(&[(PLAIN, "  "), (STRONG, label), (FAINT, &place)]);
        for (number, line) in (excerpt.first_line..).zip(&excerpt.lines) {
            let is_marked = excerpt.marked_line == Some(number) && excerpt.lines.len() > 1;
            self.line(&[if is_marked { (FAILED, "  > ") } else { (PLAIN, "    ") }, (PLAIN, line)]);
        }
        if excerpt.bytes_after > 0 {
            self.line(&[(FAINT, &format!("    … {} more", show_size(excerpt.bytes_after as u64)))]);
        }
    }

    /// Such as a compiler's message, whose layout matters.
    pub fn verbatim(&mut self, text: &str) {
        self.gap();
        text.lines().for_each(|line| self.line(&[(PLAIN, "  "), (PLAIN, line)]));
    }

    pub fn notes(&mut self, notes: &[impl ToString]) {
        for note in notes {
            self.gap();
            self.paragraph((NOTICE, "note: "), &note.to_string());
        }
    }

    pub fn hints(&mut self, hints: &[Hint]) {
        for hint in hints {
            self.gap();
            self.paragraph((NOTICE, "hint: "), &hint.text);
            hint.figures.iter().for_each(|figure| self.figure(figure));
        }
    }

    /// If the program is for another problem, its failures on this one are of no interest.
    pub fn shows_another_problem(&mut self, hints: &[Hint]) -> bool {
        let is_another = hints.iter().any(|hint| hint.id == Hint::ANOTHER_PROBLEM);
        if is_another {
            self.hints(hints);
        }
        is_another
    }

    fn figure(&mut self, figure: &Figure) {
        let indent = "      ";
        self.gap();
        if !figure.caption.is_empty() {
            self.paragraph((PLAIN, indent), &figure.caption);
        }
        let width = figure.panels.iter().flatten().map(|line| line.width()).max().unwrap_or(0);
        let across = ((self.width - indent.len() + PANEL_GAP.len()) / (width + PANEL_GAP.len())).max(1);
        for (number, panels) in figure.panels.chunks(across).enumerate() {
            if number > 0 {
                self.gap();
            }
            for row in 0..panels.iter().map(Vec::len).max().unwrap_or(0) {
                let cells = panels.iter().map(|panel| panel.get(row).map_or("", String::as_str));
                let padded: Vec<_> = cells.map(|cell| format!("{cell}{}", " ".repeat(width - cell.width()))).collect();
                self.line(&[(PLAIN, indent), (PLAIN, padded.join(PANEL_GAP).trim_end())]);
            }
        }
    }
}

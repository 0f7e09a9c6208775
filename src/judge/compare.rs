//! The built-in checkers. They compare bytes, in one pass and without copies.

use bstr::ByteSlice;

use super::Ruling;
use crate::model::{Comparison, Spacing, TokenRules, Verdict};

const SHOWN_TOKEN_BYTES: usize = 24;

/// Where the outputs first differ, as byte offsets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mismatch {
    pub expected: usize,
    pub actual: usize,
}

pub fn compare(comparison: Comparison, expected: &[u8], actual: &[u8]) -> Ruling {
    let (rules, layout) = match comparison {
        _ if expected == actual => return Ruling::ACCEPTED,
        Comparison::Lines => match first_different_line(expected, actual) {
            None => return Ruling::ACCEPTED,
            layout => (TokenRules::default(), layout),
        },
        Comparison::Exact => (TokenRules::default(), Some(first_different_byte(expected, actual))),
        Comparison::Tokens(rules) => (rules, None),
    };
    let (verdict, mismatch, detail) = match (compare_tokens(rules, expected, actual), layout) {
        (Err(at), _) => (Verdict::WA, at, describe(at, expected, actual)),
        (Ok(Some(at)), _) | (Ok(None), Some(at)) => {
            (Verdict::PE, at, format!("line {}: the right tokens, spaced differently", line_number(actual, at.actual)))
        }
        (Ok(None), None) => return Ruling::ACCEPTED,
    };
    Ruling { mismatch: Some(mismatch), ..Ruling::new(verdict, detail) }
}

/// The first wrong token as the error, or else the first spacing that breaks the rules.
fn compare_tokens(rules: TokenRules, expected: &[u8], actual: &[u8]) -> Result<Option<Mismatch>, Mismatch> {
    let (mut at, mut spacing) = (Mismatch { expected: 0, actual: 0 }, None);
    loop {
        let gaps = (run_of(&expected[at.expected..], true), run_of(&actual[at.actual..], true));
        let is_last = at.expected + gaps.0.len() == expected.len();
        let differ = match rules.spacing {
            Spacing::Any => false,
            Spacing::SameWidth => !is_last && !as_spaces(gaps.0).eq(as_spaces(gaps.1)),
            Spacing::Same => gaps.0 != gaps.1,
        };
        if differ {
            spacing.get_or_insert(at);
        }
        at = Mismatch { expected: at.expected + gaps.0.len(), actual: at.actual + gaps.1.len() };
        let (wanted, got) = (run_of(&expected[at.expected..], false), run_of(&actual[at.actual..], false));
        if !rules.accepts(wanted, got) {
            return Err(at);
        } else if wanted.is_empty() {
            return Ok(spacing);
        }
        at = Mismatch { expected: at.expected + wanted.len(), actual: at.actual + got.len() };
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The blanks, or the token, that `bytes` starts with.
fn run_of(bytes: &[u8], blanks: bool) -> &[u8] {
    &bytes[..bytes.iter().position(|&byte| is_blank(byte) != blanks).unwrap_or(bytes.len())]
}

/// A run of blanks, with one space for each end of a line.
fn as_spaces(gap: &[u8]) -> impl Iterator<Item = &u8> {
    gap.lines_with_terminator().flat_map(|line| if line.ends_with(b"\n") { b" " } else { line })
}

/// Without the blanks that end each line and the whole.
pub(super) fn trimmed(text: &[u8]) -> Vec<u8> {
    bstr::join("\n", trim_end(text).lines().map(trim_end))
}

fn trim_end(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1)]
}

fn first_different_line(expected: &[u8], actual: &[u8]) -> Option<Mismatch> {
    let (mut wanted, mut got) = (trim_end(expected).lines_with_terminator(), trim_end(actual).lines_with_terminator());
    let mut at = Mismatch { expected: 0, actual: 0 };
    loop {
        match (wanted.next(), got.next()) {
            (None, None) => return None,
            (Some(wanted), Some(got)) if trim_end(wanted) == trim_end(got) => {
                at = Mismatch { expected: at.expected + wanted.len(), actual: at.actual + got.len() };
            }
            _ => return Some(at),
        }
    }
}

fn first_different_byte(expected: &[u8], actual: &[u8]) -> Mismatch {
    let same = expected.iter().zip(actual).take_while(|(wanted, got)| wanted == got).count();
    Mismatch { expected: same, actual: same }
}

fn line_number(bytes: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1
}

fn describe(at: Mismatch, expected: &[u8], actual: &[u8]) -> String {
    let (wanted, got) = (run_of(&expected[at.expected..], false), run_of(&actual[at.actual..], false));
    // Two long tokens are shown from just before the place where they part.
    let skipped = if wanted.len().max(got.len()) > SHOWN_TOKEN_BYTES {
        first_different_byte(wanted, got).actual.saturating_sub(SHOWN_TOKEN_BYTES / 2)
    } else {
        0
    };
    let show = |token: &[u8]| {
        let end = token.len().min(skipped + SHOWN_TOKEN_BYTES);
        let dots = |cut: bool| if cut { "…" } else { "" };
        format!("{}{}{}", dots(skipped > 0), token[skipped..end].to_str_lossy(), dots(end < token.len()))
    };
    let (text, offset) = if got.is_empty() { (expected, at.expected) } else { (actual, at.actual) };
    let line_start = text[..offset].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
    let place = match text[line_start..offset].split(|&byte| is_blank(byte)).filter(|token| !token.is_empty()).count() {
        0 => format!("line {}", line_number(text, offset)),
        before => format!("line {}, token {}", line_number(text, offset), before + 1),
    };
    match (wanted, got) {
        (_, []) => format!("{place}: expected {}, but the output ended", show(wanted)),
        ([], _) => format!("{place}: expected no more output, got {}", show(got)),
        _ => format!("{place}: expected {}, got {}", show(wanted), show(got)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Verdict::{AC, PE, WA};

    fn rule(checker: &str, expected: &str, actual: &str) -> Ruling {
        compare(Comparison::named(checker).unwrap().unwrap(), expected.as_bytes(), actual.as_bytes())
    }

    #[test]
    fn each_checker_forgives_only_what_it_should() {
        for (actual, lines, tokens, exact) in [
            ("1 2\nab\n", AC, AC, AC),
            ("1 2\nab", AC, AC, PE),
            ("1 2 \r\nab\t\n\n\n", AC, AC, PE),
            ("1  2\nab\n", PE, AC, PE),
            ("\n1 2\nab\n", PE, AC, PE),
            ("1 2 ab\n", PE, AC, PE),
            ("1 2\nAB\n", WA, WA, WA),
            ("1 2.0\nab\n", WA, WA, WA),
            ("1 2\nab\n0\n", WA, WA, WA),
            ("", WA, WA, WA),
        ] {
            let verdicts = ["lines", "tokens", "exact"].map(|checker| rule(checker, "1 2\nab\n", actual).verdict);
            assert_eq!(verdicts, [lines, tokens, exact], "{actual:?}");
        }
    }

    #[test]
    fn only_decimals_are_numbers() {
        for (expected, actual, verdict) in [
            ("0", "1e-7", AC),
            ("1000000", "1000000.9", AC),
            (".5", "+0.50", AC),
            ("1", "1.00001", WA),
            ("0.100000000", "0.100001000", AC),
            ("0.100000000", "0.100001001", WA),
            ("0", "nan", WA),
            ("0", "inf", WA),
            ("1e308", "1e999", WA),
            ("16", "0x10", WA),
            ("inf", "0", WA),
            ("nan", "nan", AC),
        ] {
            assert_eq!(rule("float", expected, actual).verdict, verdict, "{expected} {actual}");
        }
    }

    #[test]
    fn the_first_difference_is_named() {
        assert_eq!(rule("lines", "1\n2 3 4\n", "1\n2 3 5\n").detail, "line 2, token 3: expected 4, got 5");
        assert_eq!(rule("lines", "1\n2\n", "1\n").detail, "line 2: expected 2, but the output ended");
        let long = "7".repeat(100);
        assert_eq!(
            rule("lines", &format!("{long}1"), &format!("{long}2")).detail,
            "line 1: expected …7777777777771, got …7777777777772"
        );
    }
}

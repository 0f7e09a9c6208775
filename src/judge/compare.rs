//! The built-in checkers. They compare bytes, in one pass and without copies.

use anyhow::{Result, anyhow};
use bstr::ByteSlice;

use super::{Ruling, Verdict};

const DEFAULT_TOLERANCE: f64 = 1e-6;
const SHOWN_TOKEN_BYTES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    /// Blanks at the end of a line and empty lines at the end do not matter.
    Lines,
    Exact,
    Tokens(TokenRules),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TokenRules {
    pub ignore_case: bool,
    pub spacing: Spacing,
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
    /// An error that equals the tolerance in decimal passes, however it rounds in binary.
    pub forgives_rounding: bool,
}

/// What the blanks between two tokens must have in common with the answer's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Spacing {
    #[default]
    Any,
    /// A newline is as good as a space, and blanks that end a line or the output do not count.
    SameWidth,
    Same,
}

/// Where the outputs first differ, as byte offsets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mismatch {
    pub expected: usize,
    pub actual: usize,
}

impl Comparison {
    /// `lines`, `tokens`, `exact`, `ignore-case`, `float` or `float:TOLERANCE`.
    pub fn named(name: &str) -> Option<Result<Self>> {
        let within = |tolerance| {
            Self::Tokens(TokenRules {
                absolute: Some(tolerance),
                relative: Some(tolerance),
                forgives_rounding: true,
                ..TokenRules::default()
            })
        };
        Some(match name {
            "lines" => Ok(Self::Lines),
            "exact" => Ok(Self::Exact),
            "tokens" => Ok(Self::Tokens(TokenRules::default())),
            "ignore-case" => Ok(Self::Tokens(TokenRules { ignore_case: true, ..TokenRules::default() })),
            "float" => Ok(within(DEFAULT_TOLERANCE)),
            _ => {
                // More would accept any number: 1e6 is a slip for 1e-6.
                let tolerance = number(name.strip_prefix("float:")?.trim().as_bytes());
                let tolerance = tolerance.filter(|tolerance| (0.0..=1.0).contains(tolerance));
                tolerance
                    .map(within)
                    .ok_or_else(|| anyhow!("{name:?} needs a tolerance of at most 1, such as float:1e-6"))
            }
        })
    }

    pub fn rule(&self, expected: &[u8], actual: &[u8]) -> Ruling {
        let (rules, layout) = match *self {
            _ if expected == actual => return Ruling::ACCEPTED,
            Self::Lines => match first_different_line(expected, actual) {
                None => return Ruling::ACCEPTED,
                layout => (TokenRules::default(), layout),
            },
            Self::Exact => (TokenRules::default(), Some(first_different_byte(expected, actual))),
            Self::Tokens(rules) => (rules, None),
        };
        let (verdict, mismatch, detail) = match (rules.compare(expected, actual), layout) {
            (Err(at), _) => (Verdict::WA, at, describe(at, expected, actual)),
            (Ok(Some(at)), _) | (Ok(None), Some(at)) => (
                Verdict::PE,
                at,
                format!("line {}: the right tokens, spaced differently", line_number(actual, at.actual)),
            ),
            (Ok(None), None) => return Ruling::ACCEPTED,
        };
        Ruling { verdict, detail, mismatch: Some(mismatch) }
    }
}

impl TokenRules {
    /// The first wrong token as the error, or else the first spacing that breaks the rules.
    fn compare(&self, expected: &[u8], actual: &[u8]) -> Result<Option<Mismatch>, Mismatch> {
        let (mut at, mut spacing) = (Mismatch { expected: 0, actual: 0 }, None);
        loop {
            let gaps = (run_of(&expected[at.expected..], true), run_of(&actual[at.actual..], true));
            let is_last = at.expected + gaps.0.len() == expected.len();
            let differ = match self.spacing {
                Spacing::Any => false,
                Spacing::SameWidth => !is_last && !as_spaces(gaps.0).eq(as_spaces(gaps.1)),
                Spacing::Same => gaps.0 != gaps.1,
            };
            if differ {
                spacing.get_or_insert(at);
            }
            at = Mismatch { expected: at.expected + gaps.0.len(), actual: at.actual + gaps.1.len() };
            let (wanted, got) = (run_of(&expected[at.expected..], false), run_of(&actual[at.actual..], false));
            if !self.accepts(wanted, got) {
                return Err(at);
            } else if wanted.is_empty() {
                return Ok(spacing);
            }
            at = Mismatch { expected: at.expected + wanted.len(), actual: at.actual + got.len() };
        }
    }

    fn accepts(&self, wanted: &[u8], got: &[u8]) -> bool {
        if wanted == got || (self.ignore_case && wanted.eq_ignore_ascii_case(got)) {
            return true;
        }
        let Some((wanted, got)) = number(wanted).zip(number(got)) else { return false };
        let has_tolerance = self.absolute.is_some_and(|most| most > 0.0);
        let rounding = if self.forgives_rounding && has_tolerance { 2.0 * f64::EPSILON } else { 0.0 };
        let error = (wanted - got).abs() - rounding * wanted.abs().max(got.abs());
        self.absolute.is_some_and(|most| error <= most)
            || self.relative.is_some_and(|most| error <= most * wanted.abs())
    }
}

/// Only the decimal grammar: `nan`, `inf` and what overflows to them are words.
fn number(token: &[u8]) -> Option<f64> {
    token.to_str().ok()?.parse().ok().filter(|value: &f64| value.is_finite())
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
    let skipped = match wanted.len().max(got.len()) > SHOWN_TOKEN_BYTES {
        true => first_different_byte(wanted, got).actual.saturating_sub(SHOWN_TOKEN_BYTES / 2),
        false => 0,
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
        Comparison::named(checker).unwrap().unwrap().rule(expected.as_bytes(), actual.as_bytes())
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

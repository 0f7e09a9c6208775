//! The settings of the built-in checkers.

use anyhow::{Result, anyhow};
use bstr::ByteSlice;

const DEFAULT_TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Comparison {
    /// Blanks at the end of a line and empty lines at the end do not matter.
    #[default]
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
}

impl TokenRules {
    pub fn accepts(&self, wanted: &[u8], got: &[u8]) -> bool {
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

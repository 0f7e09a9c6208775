//! Description text to tokens.

use crate::format::cursor::is_blank;
use crate::format::error::{Position, Result, quote};

const MAX_DESCRIPTION_BYTES: usize = 64 << 10;
const MAX_NAME: usize = 40;

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 23] = [
    "..", "<=", ">=", "==", "!=", "<", ">", "+", "-", "*", "/", "%", "^", "(", ")", "[", "]", "{", "}", ":", ",", "|",
    "=",
];

/// How statements and other languages spell some symbols. An en dash is not a minus: `1–9` is a range.
const SPELLINGS: [(&str, &str); 5] = [("≤≦⩽", "<="), ("≥≧⩾", ">="), ("≠", "!="), ("×·⋅∗", "*"), ("−", "-")];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
/// Editors curl quotes either way, so any quote of a family closes a text.
const QUOTES: [&str; 4] = ["\"", "'", "“”„\"", "‘’'"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    Symbol(&'a str),
    /// `value / 10^digits`.
    Number {
        value: i128,
        digits: u32,
    },
    Text(String),
    End,
}

impl Token<'_> {
    pub fn describe(&self) -> String {
        match self {
            Token::Symbol("\n") => "the end of the line".to_owned(),
            Token::Name(text) | Token::Symbol(text) => quote(text),
            Token::Number { digits: 0, .. } => "a number".to_owned(),
            Token::Number { .. } => "a decimal".to_owned(),
            Token::Text(text) => format!("the text {}", quote(text)),
            Token::End => "the end of the description".to_owned(),
        }
    }
}

/// The last token is `End`.
pub(super) fn tokens(mut rest: &str) -> Result<Vec<(Token<'_>, Position)>> {
    if rest.len() > MAX_DESCRIPTION_BYTES {
        let message = format!("a description may have at most {} KiB", MAX_DESCRIPTION_BYTES >> 10);
        return Err(Position::of(rest.as_bytes(), MAX_DESCRIPTION_BYTES).error(message));
    }
    let mut tokens = Vec::new();
    let mut at = Position { line: 1, column: 1 };
    while let Some(first) = rest.chars().next() {
        let (token, length) = match first {
            '\r' | '\n' => (Some(Token::Symbol("\n")), 1 + usize::from(rest.starts_with("\r\n"))),
            '#' => (None, run(rest, |c| c != '\r' && c != '\n')),
            _ if is_blank(first) => (None, first.len_utf8()),
            _ => {
                let (token, length) = token(rest, first).map_err(|message| at.error(message))?;
                (Some(token), length)
            }
        };
        if SUPERSCRIPTS.contains(first) {
            tokens.push((Token::Symbol("^"), at));
        }
        tokens.extend(token.map(|token| (token, at)));
        at = match first {
            '\r' | '\n' => Position { line: at.line + 1, column: 1 },
            _ => Position { column: at.column + rest[..length].chars().count(), ..at },
        };
        rest = &rest[length..];
    }
    tokens.push((Token::End, at));
    Ok(tokens)
}

/// The length in bytes of the longest prefix whose characters are all `wanted`.
fn run(text: &str, wanted: impl Fn(char) -> bool) -> usize {
    text.find(|c| !wanted(c)).unwrap_or(text.len())
}

fn token(rest: &str, first: char) -> Result<(Token<'_>, usize), String> {
    if let Some(quotes) = QUOTES.iter().find(|quotes| quotes.contains(first)) {
        return text(rest, quotes);
    }
    if let Some((_, symbol)) = SPELLINGS.iter().find(|(spellings, _)| spellings.contains(first)) {
        return Ok((Token::Symbol(symbol), first.len_utf8()));
    }
    match first {
        '<' if rest.starts_with("<<") => Err("there is no shift: write 2^n for 1 << n".to_owned()),
        '*' if rest.starts_with("**") => Ok((Token::Symbol("^"), 2)),
        _ if SUPERSCRIPTS.contains(first) => {
            let digits = rest.chars().map_while(|c| SUPERSCRIPTS.chars().position(|digit| digit == c));
            let value = digits.fold(0i128, |value, digit| value.saturating_mul(10).saturating_add(digit as i128));
            Ok((Token::Number { value, digits: 0 }, run(rest, |c| SUPERSCRIPTS.contains(c))))
        }
        '0'..='9' => number(rest).ok_or_else(|| "this number is malformed or too large".to_owned()),
        'a'..='z' | 'A'..='Z' | '_' => match run(rest, |c| c.is_ascii_alphanumeric() || c == '_') {
            length @ ..=MAX_NAME => Ok((Token::Name(&rest[..length]), length)),
            _ => Err(format!("a name may have at most {MAX_NAME} characters")),
        },
        _ => SYMBOLS
            .into_iter()
            .find(|symbol| rest.starts_with(symbol))
            .map(|symbol| (Token::Symbol(symbol), symbol.len()))
            .ok_or_else(|| format!("unexpected character {}", quote(first.to_string()))),
    }
}

fn text<'a>(rest: &str, quotes: &str) -> Result<(Token<'a>, usize), String> {
    let mut text = String::new();
    let mut chars = rest.char_indices().skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        match c {
            _ if quotes.contains(c) => return Ok((Token::Text(text), at + c.len_utf8())),
            '\\' => text
                .push(chars.next_if(|(_, c)| *c == '\\' || quotes.contains(*c) && c.is_ascii()).map_or(c, |(_, c)| c)),
            ' '..='~' => text.push(c),
            '\r' | '\n' => break,
            '\u{a0}' | '\u{202f}' => text.push(' '),
            _ => return Err(format!("{} is not printable ASCII", quote(c.to_string()))),
        }
    }
    Err("this text has no closing quote".to_owned())
}

/// `12`, `200_000`, `0.25` or `2.5e5`.
fn number(rest: &str) -> Option<(Token<'_>, usize)> {
    let part = |text| run(text, |c| c.is_ascii_alphanumeric() || c == '_');
    let mut length = part(rest);
    if let [b'.', b'0'..=b'9', ..] = rest.as_bytes()[length..] {
        length += 1 + part(&rest[length + 1..]);
    }
    let text = rest[..length].replace('_', "");
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (exponent, digits) = (exponent.parse::<u32>().ok()?, fraction.len() as u32);
    let scale = 10i128.checked_pow(exponent.saturating_sub(digits))?;
    let value = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(scale)?;
    let digits = digits.saturating_sub(exponent);
    (digits <= 18).then_some((Token::Number { value, digits }, length))
}

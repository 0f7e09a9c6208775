//! A sentence to its smallest pieces: numbers, names, words and signs.

use super::{Piece, PieceKind};
use crate::infer::phrases::AFTER_A_NAME;
use crate::infer::term::{HUGE, Op, Symbol, Term};

const RELATIONS: [(char, Op); 6] =
    [('≤', Op::AtMost), ('<', Op::Less), ('≥', Op::AtLeast), ('>', Op::Greater), ('=', Op::Equal), ('≠', Op::Unequal)];
const FUNCTIONS: [&str; 3] = ["min", "max", "abs"];
const MAX_QUOTED: usize = 40;

fn run(text: &str, wanted: impl Fn(char) -> bool) -> usize {
    text.find(|c| !wanted(c)).unwrap_or(text.len())
}

fn is_latin(c: char) -> bool {
    c.is_ascii_alphabetic() || ('À'..='ɏ').contains(&c) && c.is_alphabetic()
}

pub fn atoms(text: &str) -> Vec<Piece> {
    let (mut atoms, mut at, mut in_math) = (Vec::new(), 0, false);
    while let Some(first) = text[at..].chars().next() {
        let (before, rest) = text.split_at(at);
        let (kind, length) = match first {
            ' ' | '$' => {
                in_math ^= first == '$';
                at += 1;
                continue;
            }
            '0'..='9' => number(rest, before.ends_with(['_', '^', '{'])),
            // The "T" of "Tôru" is no variable.
            _ if let latin @ 1.. = run(rest, is_latin)
                && !rest[..latin].is_ascii() =>
            {
                (PieceKind::Word(rest[..latin].to_owned()), latin)
            }
            'a'..='z' | 'A'..='Z' => word(before, rest, in_math),
            '…' => (PieceKind::Term(Term::Dots), first.len_utf8()),
            '`' | '"' | '\'' if let Some(quoted) = quoted(before, rest) => quoted,
            _ if let Some((_, op)) = RELATIONS.iter().find(|(sign, _)| *sign == first) => {
                (PieceKind::Relation(*op), first.len_utf8())
            }
            _ if first.is_alphabetic() => (PieceKind::Word(first.to_string()), first.len_utf8()),
            _ => (PieceKind::Sign(first), first.len_utf8()),
        };
        atoms.push(Piece { at: at..at + length, kind });
        at += length;
    }
    atoms
}

/// `12`, `100 000`, `100,000`, `100'000`, `0.25` or `2e5`.
fn number(rest: &str, is_script: bool) -> (PieceKind, usize) {
    let digits_at = |at: usize| rest.get(at..).map_or(0, |text| run(text, |c| c.is_ascii_digit()));
    let mut length = digits_at(0);
    let has_groups = length <= 3 && !is_script;
    while has_groups && rest[length..].starts_with([' ', ',', '\'']) && digits_at(length + 1) == 3 {
        length += 4;
    }
    let mut digits = 0;
    if rest[length..].starts_with('.') && (1..=18).contains(&digits_at(length + 1)) {
        digits = digits_at(length + 1);
        length += 1 + digits;
    }
    let scaled = rest[..length].replace([' ', ',', '\'', '.'], "").parse().unwrap_or(HUGE).min(HUGE);
    let mut term = if digits == 0 { Term::Number(scaled) } else { Term::Decimal { scaled, digits: digits as u32 } };
    if rest[length..].starts_with('e') && digits_at(length + 1) > 0 {
        let end = length + 1 + digits_at(length + 1);
        let exponent = Term::Number(rest[length + 1..end].parse().unwrap_or(HUGE));
        (term, length) = (Term::binary(Op::Multiply, term, Term::binary(Op::Power, Term::Number(10), exponent)), end);
    }
    (PieceKind::Term(term), length)
}

fn word(before: &str, rest: &str, in_math: bool) -> (PieceKind, usize) {
    let mut length = run(rest, |c| c.is_ascii_alphabetic());
    // In `a_ib_i` the subscript is one letter.
    if before.ends_with('_') && rest[length..].starts_with('_') {
        length = 1;
    }
    let (word, after) = rest.split_at(length);
    let is_relation = |c| RELATIONS.iter().any(|(sign, _)| *sign == c);
    let next_word = after.strip_prefix(' ').map_or("", |text| &text[..run(text, |c| c.is_ascii_lowercase())]);
    let is_article = matches!(word, "a" | "A" | "I")
        && next_word.len() > 1
        && !AFTER_A_NAME.split(' ').any(|known| known == next_word);
    let is_ending =
        before.ends_with('\'') || matches!(word, "i" | "e") && (before.ends_with("i.") || after.starts_with(".e"));
    let is_name = in_math
        || length == 1 && !is_article && !is_ending
        || before.ends_with(['_', '{'])
        || after.starts_with('_')
        || before.trim_end().ends_with(is_relation)
        || after.trim_start().starts_with(is_relation);
    // A variable may be called `min` too.
    let is_call = FUNCTIONS.contains(&word) && after.trim_start().starts_with(['(', '{', '_']);
    if !is_name || is_call {
        return (PieceKind::Word(word.to_owned()), length);
    }
    let mut symbol = Symbol::bare(word);
    let digits = run(after, |c| c.is_ascii_digit());
    if let Ok(subscript) = after[..digits].parse::<u16>() {
        symbol.subscripts.push(Term::Number(subscript.into()));
        length += digits;
    }
    if in_math && rest[length..].starts_with('\'') {
        symbol.base.push('\'');
        length += 1;
    }
    (PieceKind::Term(Term::Symbol(symbol)), length)
}

fn quoted(before: &str, rest: &str) -> Option<(PieceKind, usize)> {
    let quote = &rest[..1];
    let inner = &rest[1..1 + rest[1..].find(quote)?];
    let is_apostrophe = quote == "'" && before.ends_with(|c: char| c.is_alphanumeric() || c == '$');
    if is_apostrophe || inner.is_empty() || inner.len() > MAX_QUOTED {
        return None;
    }
    let bare = inner.trim_matches(['`', '"', '\'', '$', ' ']);
    let text = if bare.is_empty() { inner.trim_matches('`') } else { bare };
    Some((PieceKind::Quoted(text.to_owned()), inner.len() + 2))
}

//! Shrinks an input that has no description.
//!
//! Many candidates are invalid; the caller's validator weeds them out.

mod counts;

use std::ops::Range;

use super::search::{FEW, Halt, ShrinkSearch, Shrinking, Trial, chunks, halvings, longest_step, toward_zero};
use crate::format::token::integer;

type ByteSpan = Range<usize>;
/// Spans of a text, each with its replacement.
type Edits = Vec<(ByteSpan, Vec<u8>)>;

/// Shrinks `input` by deleting lines and tokens, lowering counts and numbers, and simplifying
/// characters. `fails` must answer `Rejected` for a candidate that is not a valid input.
pub fn shrink_text(input: &[u8], fails: &mut dyn FnMut(&[u8]) -> Trial) -> Vec<u8> {
    let passes = [
        counts::delete_counted,
        delete_lines,
        delete_tokens,
        simplify_numbers,
        lower_numbers,
        delete_characters,
        simplify_characters,
    ];
    ShrinkSearch::new(input, count_values(input), fails).run(&passes)
}

/// A number is one value, and so is each character of any other token.
fn count_values(text: &[u8]) -> usize {
    text.split(u8::is_ascii_whitespace).map(|token| if integer(token).is_some() { 1 } else { token.len() }).sum()
}

/// Tries `text` with some spans replaced. Shorter is smaller, and then earlier in byte order.
fn attempt(search: &mut ShrinkSearch, text: &[u8], mut edits: Edits) -> Result<bool, Halt> {
    search.charge()?;
    edits.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    let (mut candidate, mut copied) = (Vec::with_capacity(text.len()), 0);
    for (span, new) in edits {
        // Of edits that overlap, the widest counts, and then the first.
        if span.start >= copied {
            candidate.extend_from_slice(&text[copied..span.start]);
            candidate.extend(new);
            copied = span.end;
        }
    }
    candidate.extend_from_slice(&text[copied..]);
    let is_smaller = (candidate.len(), &candidate) < (search.best.len(), &search.best);
    Ok(is_smaller && search.is_new(&candidate) && search.adopt(&candidate, count_values(&candidate))?)
}

/// Each line, with its line feed.
fn lines(text: &[u8]) -> Vec<ByteSpan> {
    let mut end = 0;
    let span = |line: &[u8]| {
        end += line.len();
        end - line.len()..end
    };
    text.split_inclusive(|&byte| byte == b'\n').map(span).collect()
}

fn tokens(text: &[u8], within: ByteSpan) -> Vec<ByteSpan> {
    let mut next = within.start;
    let span = |token: &[u8]| {
        next += token.len() + 1;
        next - token.len() - 1..next - 1
    };
    text[within].split(u8::is_ascii_whitespace).map(span).filter(|token| !token.is_empty()).collect()
}

/// The span of the tokens at `run`, with the blanks on one side.
fn token_run(tokens: &[ByteSpan], run: ByteSpan) -> ByteSpan {
    match (run.start.checked_sub(1), tokens.get(run.end)) {
        (Some(before), _) => tokens[before].end..tokens[run.end - 1].end,
        (None, Some(after)) => tokens[0].start..after.start,
        (None, None) => tokens[0].start..tokens[run.end - 1].end,
    }
}

fn spell(number: i64) -> Vec<u8> {
    number.to_string().into_bytes()
}

/// Replaces each unit by `new`, in ever shorter runs of the units that `units` finds in the text.
fn replace_runs(search: &mut ShrinkSearch, new: &[u8], units: impl Fn(&[u8]) -> Vec<ByteSpan>) -> Result<(), Halt> {
    let count = units(&search.best).len();
    for size in halvings(if new.is_empty() { count.div_ceil(2) } else { count }) {
        let found = units(&search.best);
        let sweep = |search: &mut ShrinkSearch| {
            for run in chunks(found.len(), size) {
                let edits = found[run].iter().map(|unit| (unit.clone(), new.to_vec())).collect();
                attempt(search, &search.best.clone(), edits)?;
            }
            Ok(())
        };
        search.gains(|search| units(&search.best).len(), sweep)?;
    }
    Ok(())
}

fn delete_runs(search: &mut ShrinkSearch, units: impl Fn(&[u8]) -> Vec<ByteSpan>) -> Result<(), Halt> {
    replace_runs(search, b"", units)
}

fn delete_lines(search: &mut ShrinkSearch) -> Result<(), Halt> {
    delete_runs(search, lines)
}

fn delete_tokens(search: &mut ShrinkSearch) -> Result<(), Halt> {
    let after_first =
        |text: &[u8], line| tokens(text, line).windows(2).map(|pair| pair[0].end..pair[1].end).collect::<Vec<_>>();
    let first = |text: &[u8], line| tokens(text, line).get(..2).map(|pair| token_run(pair, 0..1));
    delete_runs(search, |text| lines(text).into_iter().flat_map(|line| after_first(text, line)).collect())?;
    delete_runs(search, |text| lines(text).into_iter().filter_map(|line| first(text, line)).collect())
}

/// The bytes of the tokens that are not integers.
fn characters(text: &[u8]) -> impl Iterator<Item = usize> {
    tokens(text, 0..text.len()).into_iter().filter(|token| number(text, token).is_none()).flatten()
}

/// The token's value, if it is an integer as a program would print it.
fn number(text: &[u8], token: &ByteSpan) -> Option<i64> {
    let token = &text[token.clone()];
    integer(token).filter(|&value| itoa::Buffer::new().format(value).as_bytes() == token)
}

fn delete_characters(search: &mut ShrinkSearch) -> Result<(), Halt> {
    delete_runs(search, |text| characters(text).map(|at| at..at + 1).collect())
}

/// Turns runs of the numbers after the first line into 1, which most ranges hold, while they are many.
fn simplify_numbers(search: &mut ShrinkSearch) -> Result<(), Halt> {
    replace_runs(search, b"1", |text| {
        let mut numbers = tokens(text, memchr::memchr(b'\n', text).unwrap_or(0)..text.len());
        numbers.retain(|token| number(text, token).is_some_and(|value| !(0..=1).contains(&value)));
        if numbers.len() > FEW { numbers } else { Vec::new() }
    })
}

/// Moves numbers toward zero: equal ones together, and then each alone.
fn lower_numbers(search: &mut ShrinkSearch) -> Result<(), Halt> {
    for together in [true, false] {
        for place in 0.. {
            let text = search.best.clone();
            let all = tokens(&text, 0..text.len());
            let Some(token) = all.get(place) else { break };
            search.charge()?;
            let Some(value) = number(&text, token) else {
                continue;
            };
            let is_moved =
                |other: &&ByteSpan| *other == token || together && text[(*other).clone()] == text[token.clone()];
            let moved: Vec<_> = all[place..].iter().filter(is_moved).collect();
            // The first of them may be a count that only happens to be equal, so they also go without it.
            if together && (moved.len() == 1 || all[..place].iter().filter(is_moved).nth(1).is_some()) {
                continue;
            }
            let mut set =
                |value| attempt(search, &text, moved.iter().map(|&span| (span.clone(), spell(value))).collect());
            if value < 0 && set(value.saturating_neg())? {
                continue;
            }
            longest_step(value.unsigned_abs(), |step| set(toward_zero(value, step)))?;
        }
    }
    Ok(())
}

/// Turns runs of characters into the first of their class, or the lowest of it that the text has.
fn simplify_characters(search: &mut ShrinkSearch) -> Result<(), Halt> {
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit, u8::is_ascii_punctuation];
    for (in_class, firsts) in classes.into_iter().zip(["ab", "AB", "01", ""]) {
        let lowest = characters(&search.best).map(|at| search.best[at]).filter(in_class).min();
        for simple in firsts.bytes().chain(lowest) {
            replace_runs(search, &[simple], |text| {
                characters(text).filter(|&at| in_class(&text[at]) && text[at] > simple).map(|at| at..at + 1).collect()
            })?;
        }
    }
    Ok(())
}

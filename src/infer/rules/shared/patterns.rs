//! Regular expressions that fit all of some strings.

use std::collections::BTreeSet;

use regex_lite::escape;

use crate::infer::phrases::{Cue, Meaning};
use crate::infer::text::Sentence;

/// Tokens with inner structure, most special first.
pub const PATTERNS: [&str; 5] = [
    "20[12][0-9][-/.](0[1-9]|1[0-2])[-/.](0[1-9]|1[0-9]|2[0-8])",
    "([01][0-9]|2[0-3]):[0-5][0-9]",
    "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]",
    "[a-h][1-8]",
    "[A-H][1-8]",
];
const MAX_RUNS: usize = 12;

/// The pattern of tokens that all have the same runs of digits, letters and signs, such as `[A-Z][a-z]{2,5}`.
pub fn common_form(tokens: &BTreeSet<&str>) -> Option<String> {
    let class = |c: u8| match c {
        b'0'..=b'9' => "[0-9]".to_owned(),
        b'a'..=b'z' => "[a-z]".to_owned(),
        b'A'..=b'Z' => "[A-Z]".to_owned(),
        _ => escape(&char::from(c).to_string()),
    };
    let runs: Vec<Vec<_>> =
        tokens.iter().map(|token| token.as_bytes().chunk_by(|a, b| class(*a) == class(*b)).collect()).collect();
    let classes = |runs: &[&[u8]]| runs.iter().map(|run| class(run[0])).collect::<Vec<_>>();
    let first = runs.first()?;
    if !(2..=MAX_RUNS).contains(&first.len()) || runs.iter().any(|other| classes(other) != classes(first)) {
        return None;
    }
    let part = |(at, class): (usize, String)| {
        let lengths = || runs.iter().map(|token| token[at].len());
        let (least, most) = (lengths().min()?, lengths().max()?);
        Some(if runs.len() > 1 && most > 1 && runs.iter().all(|token| token[at] == first[at]) {
            escape(str::from_utf8(first[at]).ok()?)
        } else if class == "[0-9]" && least < most && runs.iter().all(|token| token[at][0] != b'0') {
            format!("[1-9][0-9]{{{},{}}}", least - 1, most - 1)
        } else if least < most {
            format!("{class}{{{least},{most}}}")
        } else if most > 1 {
            format!("{class}{{{most}}}")
        } else {
            class
        })
    };
    classes(first).into_iter().enumerate().map(part).collect()
}

/// For codes of one length that mix letters, digits or signs: the characters that each place has shown.
pub fn form_by_place(tokens: &BTreeSet<&str>) -> Option<String> {
    let first = tokens.first()?;
    let kinds: BTreeSet<_> = first.bytes().map(|c| (c.is_ascii_digit(), c.is_ascii_alphabetic())).collect();
    if tokens.len() < 2 || kinds.len() < 2 || tokens.iter().any(|token| token.len() != first.len().min(MAX_RUNS)) {
        return None;
    }
    let place = |at: usize| {
        let seen: BTreeSet<_> = tokens.iter().map(|token| &token[at..=at]).collect();
        Some(match (*seen.first()?, *seen.last()?) {
            (only, last) if only == last => escape(only),
            (low, high) if ("0"..="9").contains(&low) && high <= "9" => format!("[{low}-{high}]"),
            _ => format!("[{}]", seen.into_iter().map(escape).collect::<String>()),
        })
    };
    (0..first.len()).map(place).collect()
}

/// For lists such as `3+1+2` and `10,7`: items like those seen, with one sign between them.
pub fn form_of_list(tokens: &BTreeSet<&str>) -> Option<String> {
    let sign = tokens.iter().flat_map(|token| token.chars()).find(char::is_ascii_punctuation)?;
    let items: Vec<_> = tokens.iter().flat_map(|token| token.split(sign)).collect();
    let counts: BTreeSet<_> = tokens.iter().map(|token| token.matches(sign).count()).collect();
    let is_number = |item: &&str| item.parse::<u64>().is_ok_and(|value| value.to_string() == *item);
    if !items.iter().all(is_number) || counts.len() < 2 && counts.first() < Some(&3) {
        return None;
    }
    let item = match items.iter().map(|item| item.len()).max()? {
        1 => format!("[{}-{}]", items.iter().min()?, items.iter().max()?),
        longest => format!("[1-9][0-9]{{0,{}}}", longest - 1),
    };
    Some(format!("{item}({}{item})*", escape(&sign.to_string())))
}

/// Readings of "starts with `x`" and "does not end with `x`".
pub fn patterns_of_ends(sentence: &Sentence) -> Vec<String> {
    let is_negated = sentence.says(Meaning::Cue(Cue::Not));
    let words: Vec<_> =
        sentence.quoted().filter(|word| !is_negated || word.len() == 1).map(|word| escape(word)).collect();
    if words.is_empty() {
        return Vec::new();
    }
    let part = if is_negated { format!("[^{}]", words.concat()) } else { format!("({})", words.join("|")) };
    let [starts, ends] = [Cue::Start, Cue::End].map(|cue| sentence.says(Meaning::Cue(cue)));
    let readings =
        [(starts && ends, format!("{part}(.*{part})?")), (starts, format!("{part}.*")), (ends, format!(".*{part}"))];
    readings.into_iter().filter(|(is_said, _)| *is_said).map(|(_, pattern)| pattern).collect()
}

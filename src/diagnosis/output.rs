//! Wrong outputs that are nearly right. Each test is a pass or two over the bytes, without copies.

use bstr::ByteSlice;

use crate::judge::Failure;
use crate::model::{Comparison, Hint, Verdict};
use crate::problem::{Checker, Mode, Problem};

const LETTER_CASE: &str = "letter-case";
/// The tolerances that statements commonly give, the tightest first.
const FLOAT_CHECKERS: [&str; 3] = ["float", "float:1e-4", "float:1e-2"];

pub fn near_miss(problem: &Problem, failure: &Failure) -> Option<Hint> {
    if failure.verdict() == Verdict::OLE {
        let text = "Look for debug prints, and for a loop that prints and never ends.";
        return (!failure.judgement.outcome.output.is_empty()).then(|| Hint::new("too-much-output", text));
    }
    if failure.test.lacks_answer {
        return None;
    }
    let (expected, actual) = (&failure.test.answer, &failure.judgement.outcome.output);
    let hint = compare(expected, actual);
    if has_chosen_checker(problem) {
        return hint;
    }
    match hint {
        Some(Hint { id, text, .. }) if id == LETTER_CASE => {
            Some(Hint::new(&id, format!("{text} If the judge takes either, pass --checker ignore-case.")))
        }
        None => close_numbers(expected, actual),
        hint => hint,
    }
}

/// Another checker is advice only where the user has not chosen one.
fn has_chosen_checker(problem: &Problem) -> bool {
    let is_default = matches!(problem.mode, Mode::Batch { checker: Checker::BuiltIn(Comparison::Lines), .. });
    !is_default || problem.rules.is_settled
}

fn close_numbers(expected: &[u8], actual: &[u8]) -> Option<Hint> {
    // Large integers that differ by one are close too, and plainly wrong.
    let has_fractions = [expected, actual].iter().any(|text| text.contains(&b'.'));
    let accepts = |name: &&str| {
        Comparison::named(name)
            .and_then(Result::ok)
            .is_some_and(|float| crate::judge::compare(float, expected, actual).verdict == Verdict::AC)
    };
    let checker = FLOAT_CHECKERS.into_iter().find(accepts).filter(|_| has_fractions)?;
    let text =
        format!("The numbers are equal or close. If the problem allows such an error, pass --checker {checker}.");
    Some(Hint::new("close-numbers", text))
}

/// Many wrong answers look like this too, so it only names the possibility.
pub fn another_answer(problem: &Problem, failure: &Failure) -> Option<Hint> {
    if failure.test.lacks_answer || failure.verdict() == Verdict::OLE || has_chosen_checker(problem) {
        return None;
    }
    other_answer(&failure.test.answer, &failure.judgement.outcome.output)
}

fn other_answer(expected: &[u8], actual: &[u8]) -> Option<Hint> {
    let tally = |text| {
        let mut counts = [0usize; 256];
        visible(text).for_each(|&byte| counts[usize::from(byte)] += 1);
        counts
    };
    let widths = |text| <[u8]>::trim_ascii(text).lines().map(|line| tokens(line).count());
    let starts_alike = tokens(expected).next() == tokens(actual).next() && widths(expected).next() == Some(1);
    let differing = tokens(expected).zip(tokens(actual)).filter(|(wanted, got)| wanted != got).count();
    // A few wrong values among right ones are more likely wrong replies to queries.
    let mostly_differs = differing > 1 && differing * 2 >= tokens(expected).count();
    let has_list = widths(expected).any(|width| width > 1);
    let is_yes_or_no = |token: &[u8]| token.eq_ignore_ascii_case(b"yes") || token.eq_ignore_ascii_case(b"no");
    let has_order = tokens(expected).count() > 1 && !tokens(expected).all(is_yes_or_no);
    let seen = if has_order && tally(expected) == tally(actual) {
        "The output has what the answer has, in another order"
    } else if has_list && mostly_differs && (starts_alike || widths(expected).eq(widths(actual))) {
        "The output has the answer's form, with other values"
    } else {
        return None;
    };
    let advice = "If the problem allows several answers, this may be one: pass --checker PROGRAM to judge it.";
    Some(Hint::new("another-answer", format!("{seen}. {advice}")))
}

fn compare(expected: &[u8], actual: &[u8]) -> Option<Hint> {
    // With no answer to compare with, or with the very same, a checker had reasons of its own.
    if tokens(expected).next().is_none() || expected == actual {
        return None;
    }
    let (id, text) = if tokens(actual).next().is_none() {
        let advice = "Look for an early return, or for buffered output that is never flushed.";
        ("no-output", format!("Nothing was printed. {advice}"))
    } else if visible(expected).eq(visible(actual)) {
        let difference = match (expected.trim().lines().count(), actual.trim().lines().count()) {
            (wanted, got) if wanted == got => "check the spaces, and the start and end of each line".into(),
            (wanted, got) => format!("the answer takes {}, and it printed {}", lines(wanted), lines(got)),
        };
        ("whitespace", format!("Only whitespace differs: {difference}."))
    } else if lowered(expected).eq(lowered(actual)) {
        (LETTER_CASE, "Only upper and lower case differ.".into())
    } else {
        let place = if starts_with(tokens(actual).rev(), tokens(expected).rev()) {
            "after other output"
        } else if starts_with(tokens(actual), tokens(expected)) {
            "followed by other output"
        } else if ends_lines_in_order(expected, actual) {
            "among other output"
        } else {
            return None;
        };
        let advice = "Remove prompts and debug prints, or send them to stderr.";
        ("extra-output", format!("The right answer is there, {place}. {advice}"))
    };
    Some(Hint::new(id, text))
}

fn lines(count: usize) -> String {
    crate::model::units::counted(count as u64, "line")
}

fn tokens(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty())
}

fn visible(text: &[u8]) -> impl Iterator<Item = &u8> {
    tokens(text).flatten()
}

/// With one space after each token.
fn lowered(text: &[u8]) -> impl Iterator<Item = u8> {
    tokens(text).flat_map(|token| token.iter().map(u8::to_ascii_lowercase).chain([b' ']))
}

fn starts_with<'t>(mut whole: impl Iterator<Item = &'t [u8]>, mut start: impl Iterator<Item = &'t [u8]>) -> bool {
    start.all(|token| whole.next() == Some(token))
}

/// Whether each expected line is the end of a printed one.
fn ends_lines_in_order(expected: &[u8], actual: &[u8]) -> bool {
    let mut printed = actual.lines();
    let mut wanted = expected.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    wanted.all(|wanted| {
        printed.any(|line| {
            let before = line.trim_ascii_end().strip_suffix(wanted);
            before.is_some_and(|before| before.last().is_none_or(|last| b" \t:=".contains(last)))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::{compare, other_answer};

    #[test]
    fn wrong_replies_to_queries_are_not_another_answer() {
        for (expected, actual, is_named) in [
            ("1 2 3\n", "3 1 2\n", true),
            ("2\n1 4\n", "2\n2 3\n", true),
            ("Yes\nNo\n", "No\nYes\n", false),
            ("1 0\n2 0\n3 0\n", "1 0\n2 0\n4 1\n", false),
        ] {
            assert_eq!(other_answer(expected.as_bytes(), actual.as_bytes()).is_some(), is_named, "{actual:?}");
        }
    }

    #[test]
    fn only_near_misses_get_a_hint() {
        for (expected, actual, id) in [
            ("2\n", " \n", "no-output"),
            ("1 2\n", "1\n2\n", "whitespace"),
            ("1 2\n", "12\n", "whitespace"),
            ("Yes\nNo\n", "YES\nNO", "letter-case"),
            ("2\n", "Answer: 2\n", "extra-output"),
            ("2\n", "2 groups\n", "extra-output"),
            ("2\n3\n", "n=5\nsum=2\nn=6\nsum=3\nbye\n", "extra-output"),
            ("2\n", "12\n", ""),
            ("2\n", "-2\n", ""),
            ("2\n3\n", "3\n2\n", ""),
            ("2\n3\n", "2\n", ""),
            ("", "2\n", ""),
        ] {
            let hint = compare(expected.as_bytes(), actual.as_bytes());
            assert_eq!(hint.map(|hint| hint.id).unwrap_or_default(), id, "{actual:?}");
        }
    }
}

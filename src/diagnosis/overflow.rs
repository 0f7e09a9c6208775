//! Overflows and other undefined behaviour behind a wrong answer, from a build that reports them.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::{Diagnosis, crash};
use crate::judge::{self, Failure, Prepared, Test};
use crate::language::{Built, Source};
use crate::model::{Depth, Hint, Verdict};
use crate::run::Timeouts;
use crate::util::regex;

/// The sum of two squares of this size does not fit 32 bits.
const LARGE_IN_INPUT: u128 = 1 << 15;
/// Most residues of the usual primes are larger.
const LARGE_IN_OUTPUT: u128 = 1 << 20;
/// Most long tests hold a large number that has no part in their failure.
const SHORT_INPUT_BYTES: usize = 64;
const MOST_CASES_TRIED: usize = 3;
const MOST_OTHER_PLACES: usize = 3;

/// A build that reports overflows, if the failure deserves one.
pub fn rebuild(diagnosis: &Diagnosis, failure: &Failure, is_shrunk: bool) -> Option<Prepared> {
    let Diagnosis { programs, source, submission, effort } = *diagnosis;
    let Failure { test, judgement } = failure;
    let is_telling = is_shrunk || test.input.len() <= SHORT_INPUT_BYTES;
    let deserves_rebuild = match effort.depth {
        Depth::Brief => false,
        Depth::Short => {
            (is_telling && test.input.fields().filter_map(integer).any(|value| value.unsigned_abs() >= LARGE_IN_INPUT))
                || suggest_overflow(&test.answer, &judgement.outcome.output)
        }
        Depth::Full => true,
    };
    let can_rebuild = !submission.built.sanitized && submission.built.language.checked().is_some();
    if failure.verdict() != Verdict::WA || !deserves_rebuild || !can_rebuild {
        return None;
    }
    let source = Source { sanitize: true, checked: true, ..source.clone() };
    let mut checked = programs.build_submission(&source).ok()?.without_fallback();
    checked.program.timeouts = Timeouts::Expected;
    Some(checked)
}

/// `test` is the one that failed, and `passing` one that the submission is known to pass.
pub fn explain(diagnosis: &Diagnosis, checked: &Prepared, test: &Test, passing: Option<&Test>) -> Option<Hint> {
    let Diagnosis { programs, submission, .. } = *diagnosis;
    let reports_on = |test: &Test| Some(reports(&diagnosis.run(checked, test).ok()?.outcome.stderr));
    let found = reports_on(test).filter(|found| !found.is_empty())?;

    // People overflow hashes on purpose.
    let stored = programs.problem.cases.iter().filter(|case| case.answer.is_some()).take(MOST_CASES_TRIED);
    let passes =
        |other: &Test| *other.input != *test.input && diagnosis.run(submission, other).is_ok_and(|it| it.passed());
    let stored = stored.filter_map(|case| judge::load_case(programs, case).ok()?.ok()).filter(passes);
    let harmless = passing.cloned().into_iter().chain(stored).filter_map(|test| reports_on(&test)).flatten();
    let harmless: BTreeSet<_> = harmless.filter_map(|report| report.place).collect();
    let is_harmless = |report: &OverflowReport| report.place.as_ref().is_some_and(|place| harmless.contains(place));

    let origin = if checked.built.sanitized { "with sanitizers" } else { "with checked arithmetic" };
    let (everywhere, only_here): (Vec<_>, Vec<_>) = found.into_iter().partition(is_harmless);
    let hint = |report: &OverflowReport, caution: &str| {
        crash::read_stderr(&checked.built, report.text.as_bytes(), &format!(" Found by a rebuild {origin}.{caution}"))
    };
    let caution = " It also happens on an input that passes, so it may be meant.";
    let first = only_here.iter().find_map(|report| hint(report, &other_places(report, &only_here, &checked.built)));
    first.or_else(|| everywhere.iter().find_map(|report| hint(report, caution)))
}

/// The first overflow need not be the one that matters.
fn other_places(shown: &OverflowReport, all: &[OverflowReport], built: &Built) -> String {
    let mut places: Vec<_> = all.iter().filter_map(|report| report.place.as_deref()).collect();
    places.retain(|&place| Some(place) != shown.place.as_deref() && !place.starts_with('/'));
    places.dedup();
    places.truncate(MOST_OTHER_PLACES);
    if places.is_empty() {
        return String::new();
    }
    format!(" It also reports {}.", built.restore_names(places.join(", ").as_bytes()))
}

fn integer(token: &[u8]) -> Option<i128> {
    token.to_str().ok()?.parse().ok()
}

/// Whether a wrong number is large, should be large, or is negative where none of the answer's is.
fn suggest_overflow(expected: &[u8], actual: &[u8]) -> bool {
    // -1 usually means that there is no answer.
    let is_negative = |value: i128| value < -1;
    let expects_negatives = expected.fields().filter_map(integer).any(is_negative);
    let mut differing = expected.fields().zip(actual.fields()).filter(|(wanted, got)| wanted != got);
    differing.any(|(wanted, got)| {
        [wanted, got].into_iter().filter_map(integer).any(|value| value.unsigned_abs() >= LARGE_IN_OUTPUT)
            || (!expects_negatives && integer(got).is_some_and(is_negative))
    })
}

struct OverflowReport {
    /// Such as `Main.java:7`.
    place: Option<String>,
    text: String,
}

/// Each report after which the program carried on, and then the one that ended it.
fn reports(stderr: &[u8]) -> Vec<OverflowReport> {
    let report_form = regex!(r"([^\s:]+:\d+)(?::\d+)?: runtime error: .*\n(?: +#\d.*\n)*");
    let stderr = stderr.to_str_lossy();
    let report = |found: regex_lite::Captures| OverflowReport { place: Some(found[1].into()), text: found[0].into() };
    let mut reports: Vec<_> = report_form.captures_iter(&stderr).map(report).collect();
    let rest = report_form.replace_all(&stderr, "");
    if judge::sanitizer_place(rest.as_bytes()).is_some() {
        reports.push(OverflowReport { place: None, text: rest.into_owned() });
    }
    reports
}

#[cfg(test)]
mod tests {
    use super::suggest_overflow;

    #[test]
    fn small_wrong_numbers_cost_no_rebuild() {
        for (expected, actual, is_suspect) in [
            ("4294967296\n", "0\n", true),
            ("5\n", "998244350\n", true),
            ("5\n", "-7\n", true),
            ("5\n", "-1\n", false),
            ("-5\n", "-7\n", false),
            ("4294967296 5\n", "4294967296 6\n", false),
            ("Yes\n", "No\n", false),
        ] {
            assert_eq!(suggest_overflow(expected.as_bytes(), actual.as_bytes()), is_suspect, "{actual:?}");
        }
    }
}

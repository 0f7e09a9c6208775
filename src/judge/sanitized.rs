//! Sanitizers cost time, memory and stack. Where that could matter, the plain build decides.

use anyhow::Result;
use bstr::ByteSlice;

use super::{Judge, Judgement, Prepared, ProblemPrograms, Test};
use crate::model::Verdict;

const STACK_OVERFLOW: &str = "AddressSanitizer: stack-overflow";

pub fn discount_their_cost(
    programs: &ProblemPrograms,
    submission: &Prepared,
    test: &Test,
    judgement: &mut Judgement,
) -> Result<()> {
    let Some(plain) = &submission.unsanitized else { return Ok(()) };
    let (usage, verdict) = (judgement.outcome.usage, judgement.ruling.verdict);
    let is_doubtful = match verdict {
        Verdict::AC => usage.cpu > plain.limits.time || usage.memory > plain.limits.memory,
        Verdict::TLE | Verdict::MLE => true,
        Verdict::RE => judgement.outcome.stderr.contains_str(STACK_OVERFLOW),
        _ => false,
    };
    if !is_doubtful {
        return Ok(());
    }
    let prepared = match plain.prepared.get() {
        Some(prepared) => prepared,
        None => programs.build_submission(&plain.source).map(|built| plain.prepared.get_or_init(|| built))?,
    };
    let mut again = Judge::cold(programs).judge_one(prepared, test)?;
    if again.passed() && verdict != Verdict::AC {
        again.ruling.detail = format!("judged without sanitizers, with which it gets {verdict}");
    }
    // The sanitizers' report says where the stack ran out.
    if verdict != Verdict::RE || again.passed() {
        *judgement = again;
    }
    Ok(())
}

/// What a sanitizer's report is about: a place in the source, or else the kind of fault.
pub fn sanitizer_place(stderr: &[u8]) -> Option<&[u8]> {
    let undefined = stderr.lines().find_map(|line| Some(line.split_once_str(": runtime error: ")?.0));
    let after = |words: &str| stderr.split_once_str(words).and_then(|(_, rest)| rest.fields().next());
    // Their frames are larger than the program's own.
    let other = after("ERROR: AddressSanitizer: ")
        .or_else(|| after("\nError: "))
        .filter(|_| !stderr.contains_str(STACK_OVERFLOW));
    undefined.or(other)
}

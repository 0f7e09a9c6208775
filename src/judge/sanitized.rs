//! Sanitizers cost time, memory and stack. Where that could matter, the plain build decides.

use anyhow::Result;
use bstr::ByteSlice;

use super::{Judgement, Panel, Prepared, Test, Verdict};

const STACK_OVERFLOW: &str = "AddressSanitizer: stack-overflow";

impl Panel<'_> {
    /// `judgement` is that of the sanitized build of `submission` on `test`.
    pub(super) fn without_sanitizer_cost(
        &self,
        submission: &Prepared,
        test: &Test,
        judgement: Judgement,
    ) -> Result<Judgement> {
        let Some(plain_limits) = submission.plain_limits() else { return Ok(judgement) };
        let (usage, verdict) = (judgement.outcome.usage, judgement.ruling.verdict);
        let is_doubtful = match verdict {
            Verdict::AC => usage.cpu > plain_limits.time || usage.memory > plain_limits.memory,
            Verdict::TLE | Verdict::MLE => true,
            Verdict::RE => judgement.outcome.stderr.contains_str(STACK_OVERFLOW),
            _ => false,
        };
        if !is_doubtful {
            return Ok(judgement);
        }
        let mut plain = Panel::cold(self.jury).judge_one(submission.plain(self.jury)?, test)?;
        if plain.passed() && verdict != Verdict::AC {
            plain.ruling.detail = format!("judged without sanitizers, with which it gets {verdict}");
        }
        // The sanitizers' report says where the stack ran out.
        Ok(if verdict == Verdict::RE && !plain.passed() { judgement } else { plain })
    }
}

//! What became of one submission, case by case.

use serde::{Deserialize, Serialize};

use super::{Evidence, LimitsResult};
use crate::model::scoring::{Credit, Scored};
use crate::model::{Hint, Verdict};

/// The memory that the excerpts of all submissions share.
const EVIDENCE_BYTES: usize = 16 << 20;
/// What an excerpt, and each of its lines, costs besides its text.
const PIECE_BYTES: usize = 56;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SubmissionResult {
    pub name: String,
    pub verdict: Verdict,
    /// On a problem with scores.
    #[serde(flatten)]
    pub scored: Option<Scored>,
    pub language: Option<String>,
    pub toolchain: Option<String>,
    /// With the language's allowance.
    pub limits: Option<LimitsResult>,
    /// Why it could not be built.
    pub message: Option<String>,
    /// The line of that which says what is wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_cause: Option<String>,
    /// Of the source that was built.
    #[serde(skip)]
    pub digest: String,
    pub hints: Vec<Hint>,
    /// How many cases it was to be judged on.
    pub case_count: usize,
    pub cases: Vec<CaseResult>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    pub cpu_ms: u64,
    pub wall_ms: u64,
    pub memory_kib: u64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

impl SubmissionResult {
    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::AC).count()
    }

    pub fn set_cases(&mut self, cases: Vec<CaseResult>) {
        self.verdict = Verdict::overall(cases.iter().map(|case| case.verdict));
        self.cases = cases;
    }

    pub fn set_score(&mut self, scored: Scored) {
        if scored.score_error.is_some() {
            self.verdict = Verdict::JE;
        }
        self.scored = Some(scored);
    }

    /// An interrupt came before its last case, and before any failure.
    pub fn is_unfinished(&self) -> bool {
        self.verdict == Verdict::AC && self.cases.len() < self.case_count
    }

    /// How many cases an early stop left out.
    pub fn not_run(&self) -> usize {
        if self.message.is_some() { 0 } else { self.case_count.saturating_sub(self.cases.len()) }
    }

    /// The case that decided the verdict, if one failed.
    pub fn first_failure(&self) -> Option<&CaseResult> {
        self.cases.iter().find(|case| case.verdict == self.verdict && case.verdict != Verdict::AC)
    }

    pub fn most_cpu_ms(&self) -> Option<u64> {
        self.cases.iter().map(|case| case.cpu_ms).max()
    }

    pub fn most_memory_kib(&self) -> Option<u64> {
        self.cases.iter().map(|case| case.memory_kib).max()
    }

    /// Drops the excerpts of its later failures once it has used its share of memory. The failure
    /// that decided the verdict keeps its own.
    pub fn trim_evidence(&mut self, submission_count: usize) {
        let size = |evidence: &Evidence| -> usize {
            let excerpts = [&evidence.input, &evidence.expected, &evidence.actual, &evidence.stderr];
            let lines = excerpts.into_iter().flatten().flat_map(|excerpt| &excerpt.lines);
            let lines = lines.chain(evidence.transcript.iter().flatten().map(|line| &line.text));
            excerpts.len() * PIECE_BYTES + lines.map(|line| line.len() + PIECE_BYTES).sum::<usize>()
        };
        let deciding = self.first_failure().map(|case| case.name.clone());
        let mut left = Some(EVIDENCE_BYTES / submission_count.max(1));
        for case in self.cases.iter_mut().filter(|case| case.verdict != Verdict::AC || case.evidence.is_some()) {
            // Excerpts that a shard has dropped already were past the share.
            left = left.and_then(|left| left.checked_sub(size(case.evidence.as_ref()?)));
            if left.is_none() && deciding.as_ref() != Some(&case.name) {
                case.evidence = None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::model::results::Excerpt;

    #[test]
    fn later_failures_lose_their_excerpts_unless_they_decide_the_verdict() {
        let evidence =
            Some(Box::new(Evidence { input: Some(Excerpt::new(&[b'x'; 100], None)), ..Evidence::default() }));
        let case = |name: &str, verdict| CaseResult {
            name: name.into(),
            verdict,
            evidence: evidence.clone(),
            ..CaseResult::default()
        };
        let cases =
            vec![case("1", Verdict::WA), case("2", Verdict::WA), case("3", Verdict::WA), case("4", Verdict::JE)];
        let mut report = SubmissionResult { cases, verdict: Verdict::JE, ..SubmissionResult::default() };
        let mut shown_after_trim = |share: usize| {
            report.trim_evidence(EVIDENCE_BYTES / share);
            report.cases.iter().map(|case| case.evidence.is_some()).collect::<Vec<_>>()
        };
        assert_eq!(shown_after_trim(2000), [true; 4]);
        assert_eq!(shown_after_trim(1000), [true, true, false, true]);
        assert_eq!(shown_after_trim(1), [false, false, false, true]);
    }
}

//! The results of `validate`.

use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::excerpt::as_text;
use super::{Evidence, Excerpt, Heading, LimitsReport, Origin, transcript};
use crate::judge::{Fault, Hint, Judgement, Prepared, Test, Verdict};
use crate::language::{Built, CompileError};
use crate::run::Usage;
use crate::shard::Shard;
use crate::units::counted;

const MESSAGE_LINES: usize = 30;
const MESSAGE_LINE_CHARACTERS: usize = 300;
/// The memory that the excerpts of all submissions share.
const EVIDENCE_BYTES: usize = 16 << 20;
/// What an excerpt, and each of its lines, costs besides its text.
const PIECE_BYTES: usize = 56;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ValidationReport {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(flatten)]
    pub origin: Origin,
    pub fail_fast: bool,
    pub shard: Shard,
    /// Those of all shards.
    pub case_names: Vec<String>,
    pub submission_count: usize,
    pub submissions: Vec<SubmissionReport>,
    pub skipped: Vec<Skipped>,
    /// The files among the cases that are part of none.
    #[serde(default)]
    pub unused_files: Vec<Skipped>,
    /// How many results were taken over from an earlier run.
    pub kept: usize,
    pub notes: Vec<String>,
    pub interrupted: bool,
    /// The submissions that an interrupt left without a result.
    pub pending: Vec<String>,
    /// The command that carries on where this run stopped.
    pub resume: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubmissionReport {
    pub name: String,
    pub verdict: Verdict,
    pub language: Option<String>,
    pub toolchain: Option<String>,
    /// With the language's allowance.
    pub limits: Option<LimitsReport>,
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
    pub cases: Vec<CaseReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseReport {
    pub name: String,
    pub verdict: Verdict,
    pub cpu_ms: u64,
    pub wall_ms: u64,
    pub memory_kib: u64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

impl SubmissionReport {
    pub(crate) fn new(name: &str, submission: &Prepared, cases: Vec<CaseReport>) -> Self {
        Self {
            name: name.into(),
            verdict: Verdict::overall(cases.iter().map(|case| case.verdict)),
            language: Some(submission.built.language.name.clone()),
            toolchain: Some(submission.built.toolchain()),
            limits: Some(submission.program.limits.into()),
            case_count: cases.len(),
            message: None,
            message_cause: None,
            digest: submission.built.digest.clone(),
            hints: Vec::new(),
            cases,
        }
    }

    pub(crate) fn unbuilt(name: &str, error: &anyhow::Error) -> Self {
        let (verdict, message) = build_failure(error);
        let refusal = error.downcast_ref::<CompileError>();
        Self {
            name: name.into(),
            verdict,
            language: None,
            toolchain: None,
            limits: None,
            case_count: 0,
            message: Some(message),
            message_cause: refusal.map(|refusal| shortened(&refusal.cause)),
            digest: refusal.map(|refusal| refusal.digest.clone()).unwrap_or_default(),
            hints: Vec::new(),
            cases: Vec::new(),
        }
    }

    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::AC).count()
    }

    /// How many cases an early stop left out.
    pub fn not_run(&self) -> usize {
        if self.message.is_some() { 0 } else { self.case_count.saturating_sub(self.cases.len()) }
    }

    /// Such as `27/41`. Cases that did not run are not counted against it.
    pub fn tally(&self) -> String {
        format!("{}/{}", self.passed(), self.case_count - self.not_run())
    }

    /// The case that decided the verdict, if one failed.
    pub fn first_failure(&self) -> Option<&CaseReport> {
        self.cases.iter().find(|case| case.verdict == self.verdict && case.verdict != Verdict::AC)
    }

    pub fn most_cpu_ms(&self) -> Option<u64> {
        self.cases.iter().map(|case| case.cpu_ms).max()
    }

    pub fn most_memory_kib(&self) -> Option<u64> {
        self.cases.iter().map(|case| case.memory_kib).max()
    }

    /// Why it was not accepted, in one line.
    pub fn cause(&self) -> Option<String> {
        let said = || self.message_cause.clone().or_else(|| Some(self.message.as_ref()?.lines().next()?.into()));
        let rest = match self.not_run() {
            0 => String::new(),
            count => format!("; {} did not run", counted(count as u64, "later case")),
        };
        self.first_failure().map(|case| format!("case {}: {}{rest}", case.name, case.detail)).or_else(said)
    }

    /// Drops the excerpts of its later failures once it has used its share of memory. The failure
    /// that decided the verdict keeps its own.
    pub(crate) fn trim_evidence(&mut self, submission_count: usize) {
        let size = |evidence: &Evidence| -> usize {
            let excerpts = [&evidence.input, &evidence.expected, &evidence.actual, &evidence.stderr];
            let lines = excerpts.into_iter().flatten().flat_map(|excerpt| &excerpt.lines);
            let lines = lines.chain(evidence.transcript.iter().flatten().map(|line| &line.text));
            excerpts.len() * PIECE_BYTES + lines.map(|line| line.len() + PIECE_BYTES).sum::<usize>()
        };
        let deciding = self.first_failure().map(|case| case.name.clone());
        let mut left = Some(EVIDENCE_BYTES / submission_count.max(1));
        for case in self.cases.iter_mut().filter(|case| case.verdict != Verdict::AC) {
            // Excerpts that a shard has dropped already were past the share.
            left = left.and_then(|left| left.checked_sub(size(case.evidence.as_ref()?)));
            if left.is_none() && deciding.as_ref() != Some(&case.name) {
                case.evidence = None;
            }
        }
    }
}

/// Names the first few.
pub fn unused_files_note(unused: &[Skipped]) -> Option<String> {
    const NAMED: usize = 8;
    let mut names: Vec<_> = unused.iter().take(NAMED).map(|file| file.name.clone()).collect();
    if unused.len() > NAMED {
        names.push(format!("and {} more, which --json lists", unused.len() - NAMED));
    }
    (!names.is_empty()).then(|| format!("not used as cases: {}", names.join(", ")))
}

/// A path as text, and different for different paths.
pub fn name_of(path: &Path) -> String {
    as_text(&path.as_os_str().as_encoded_bytes().replace("\\", "\\\\"))
}

/// CE if the source is at fault and JE if not, with the start of what was said.
pub(super) fn build_failure(error: &anyhow::Error) -> (Verdict, String) {
    let verdict = if error.is::<CompileError>() { Verdict::CE } else { Verdict::JE };
    let whole = format!("{error:#}");
    let mut lines: Vec<_> = whole.trim_end().lines().take(MESSAGE_LINES + 1).map(shortened).collect();
    if let Some(last) = lines.get_mut(MESSAGE_LINES) {
        *last = "…".into();
    }
    (verdict, lines.join("\n"))
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MESSAGE_LINE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

impl CaseReport {
    pub(crate) fn new(name: &str, test: &Test, judgement: &Judgement, built: &Built) -> Self {
        let evidence = (!judgement.passed()).then(|| Evidence::new(test, judgement, built));
        Self::with(name, judgement.ruling.verdict, judgement.outcome.usage, &judgement.ruling.detail, evidence)
    }

    pub(crate) fn of_fault(name: &str, fault: &Fault) -> Self {
        Self::with(name, Verdict::JE, Usage::default(), &fault.detail, Some(Evidence::of_fault(fault)))
    }

    /// Those worth showing, each with its label.
    pub fn excerpts(&self) -> Vec<(&'static str, Excerpt)> {
        let Some(evidence) = &self.evidence else { return Vec::new() };
        // After a crash or a timeout, empty outputs say nothing.
        let compared = matches!(self.verdict, Verdict::WA | Verdict::PE)
            && evidence.expected.as_ref().is_some_and(|text| !text.lines.is_empty());
        let parts = [&evidence.input, &evidence.expected, &evidence.actual, &evidence.stderr];
        let labelled = ["input", "expected", "actual", "stderr"].into_iter().zip(parts);
        let present = labelled.filter_map(|(label, excerpt)| Some((label, excerpt.as_ref()?)));
        // What a submission said to an interactor is in the transcript, even if that was nothing.
        let compared = compared && evidence.transcript.is_none();
        let telling = present.filter(|(_, excerpt)| compared || !excerpt.lines.is_empty());
        let transcript = evidence.transcript.as_deref().map(|lines| ("transcript", transcript::as_excerpt(lines)));
        telling.map(|(label, excerpt)| (label, excerpt.clone())).chain(transcript).collect()
    }

    fn with(name: &str, verdict: Verdict, usage: Usage, detail: &str, evidence: Option<Evidence>) -> Self {
        Self {
            name: name.into(),
            verdict,
            cpu_ms: usage.cpu.as_micros().div_ceil(1000) as u64,
            wall_ms: usage.wall.as_micros().div_ceil(1000) as u64,
            memory_kib: usage.memory / 1024,
            detail: detail.into(),
            evidence: evidence.map(Box::new),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Blob;

    #[test]
    fn later_failures_lose_their_excerpts_unless_they_decide_the_verdict() {
        let fault = Fault::new(String::new(), Some(Blob::from(&[b'x'; 100][..])));
        let case = |name: &str, verdict| CaseReport { verdict, ..CaseReport::of_fault(name, &fault) };
        let cases =
            vec![case("1", Verdict::WA), case("2", Verdict::WA), case("3", Verdict::WA), case("4", Verdict::JE)];
        let mut report = SubmissionReport { cases, ..SubmissionReport::unbuilt("a", &anyhow::anyhow!("")) };
        let mut shown_after_trim = |share: usize| {
            report.trim_evidence(EVIDENCE_BYTES / share);
            report.cases.iter().map(|case| case.evidence.is_some()).collect::<Vec<_>>()
        };
        assert_eq!(shown_after_trim(2000), [true; 4]);
        assert_eq!(shown_after_trim(1000), [true, true, false, true]);
        assert_eq!(shown_after_trim(1), [false, false, false, true]);
    }
}

//! Judgements as the plain results that are stored and shown.

use super::{JudgeError, Judgement, Prepared, Test};
use crate::language::{BuildError, Built};
use crate::model::Verdict;
use crate::model::results::{CaseResult, Evidence, Excerpt, SubmissionResult, TranscriptLine, as_text};
use crate::run::{Line, Transcript};

const MESSAGE_LINES: usize = 30;
const MESSAGE_LINE_CHARACTERS: usize = 300;

/// Of a submission that has run on nothing yet.
pub fn result_of_build(name: &str, build: Result<&Prepared, &BuildError>) -> SubmissionResult {
    let mut result = SubmissionResult { name: name.into(), ..SubmissionResult::default() };
    match build {
        Ok(program) => {
            result.language = Some(program.built.language.name.clone());
            result.toolchain = Some(program.built.toolchain_versions());
            result.limits = Some(program.stated_limits().into());
            result.digest = program.built.digest.clone();
        }
        Err(error) => result.message = Some(start_of(&error.to_string())),
    }
    if let Err(BuildError::Compile(error)) = build {
        result.verdict = Verdict::CE;
        result.message_cause = Some(shortened(&error.cause));
        result.digest = error.digest.clone();
    }
    result
}

impl Judgement {
    pub fn result(&self, name: &str, test: &Test, program: &Prepared) -> CaseResult {
        let usage = self.outcome.usage;
        CaseResult {
            name: name.into(),
            verdict: self.ruling.verdict,
            credit: self.ruling.credit,
            cpu_ms: usage.cpu.as_micros().div_ceil(1000) as u64,
            wall_ms: usage.wall.as_micros().div_ceil(1000) as u64,
            memory_kib: usage.memory / 1024,
            detail: self.ruling.detail.clone(),
            evidence: (!self.passed()).then(|| self.evidence(test, &program.built).into()),
        }
    }

    fn evidence(&self, test: &Test, built: &Built) -> Evidence {
        let (mismatch, stderr) = (self.ruling.mismatch, built.restore_names(&self.outcome.stderr));
        Evidence {
            input: Some(Excerpt::of_input(&test.input)),
            expected: (!test.lacks_answer).then(|| Excerpt::new(&test.answer, mismatch.map(|at| at.expected))),
            actual: Some(Excerpt::new(&self.outcome.output, mismatch.map(|at| at.actual))),
            stderr: Excerpt::of_stderr(if built.sanitized { before_sanitizer_dump(&stderr) } else { &stderr }),
            transcript: self.transcript.as_deref().map(lines_of),
        }
    }
}

impl JudgeError {
    pub fn result(&self, name: &str) -> CaseResult {
        let input = self.input.as_deref().map(Excerpt::of_input);
        let evidence = Some(Evidence { input, stderr: Excerpt::of_stderr(&self.stderr), ..Evidence::default() }.into());
        CaseResult { name: name.into(), detail: self.detail.clone(), evidence, ..CaseResult::default() }
    }
}

fn lines_of(transcript: &Transcript) -> Vec<TranscriptLine> {
    let last_from = transcript.first.len() as u64 + transcript.omitted + 1;
    let numbered = (1..).zip(&transcript.first).chain((last_from..).zip(&transcript.last));
    let shown = |(number, line): (u64, &Line)| TranscriptLine {
        number,
        from: line.speaker,
        text: as_text(&line.start) + if line.is_cut { "…" } else { "" },
    };
    numbered.map(shown).collect()
}

/// A sanitizer's addresses and frames fill pages. The diagnosis gives their gist.
fn before_sanitizer_dump(stderr: &str) -> &str {
    let starts = [
        "AddressSanitizer:DEADLYSIGNAL",
        "=================================================================",
        "    #0 0x",
    ];
    &stderr[..starts.iter().filter_map(|start| stderr.find(start)).min().unwrap_or(stderr.len())]
}

fn start_of(message: &str) -> String {
    let mut lines: Vec<_> = message.trim_end().lines().take(MESSAGE_LINES + 1).map(shortened).collect();
    if let Some(last) = lines.get_mut(MESSAGE_LINES) {
        *last = "…".into();
    }
    lines.join("\n")
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MESSAGE_LINE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

//! What a statement and the cases add to a problem: limits, a comparison, samples and a description.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Case, Checker, Content, Problem};
use crate::format::Format;
use crate::infer::{
    self, Caveat, InferError, JudgeSite, MAX_SAMPLE_BYTES, MAX_STATEMENT_BYTES, ParsedStatement, SamplePair,
};
use crate::language::OnlineJudge;
use crate::model::results::InferredDescription;
use crate::model::units::counted;
use crate::model::{Comparison, TokenRules};
use crate::util::files;

pub struct StatementFile {
    path: PathBuf,
    parsed: ParsedStatement,
}

impl StatementFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::clean(files::read(path, MAX_STATEMENT_BYTES as u64)?);
        ensure!(
            !files::is_binary(&bytes) && !bytes.starts_with(b"%PDF"),
            "{} is not text; save the statement as HTML, Markdown, TeX or plain text",
            path.display()
        );
        let parsed = ParsedStatement::new(&files::decode(&bytes)).with_context(|| path.display().to_string())?;
        Ok(Self { path: path.into(), parsed })
    }

    pub fn has_samples(&self) -> bool {
        !self.parsed.samples.is_empty()
    }

    pub fn is_interactive(&self) -> bool {
        self.parsed.judging.interactive
    }

    /// For a problem that has no limits and no judge of its own.
    pub fn apply_limits(&self, problem: &mut Problem) {
        let judging = &self.parsed.judging;
        problem.limits.time = judging.time_limit.unwrap_or(problem.limits.time);
        problem.limits.memory = judging.memory_limit.unwrap_or(problem.limits.memory);
        if let Some(site) = judging.site {
            problem.set_judge(match site {
                JudgeSite::AtCoder => OnlineJudge::Atcoder,
                JudgeSite::Codeforces => OnlineJudge::Codeforces,
                JudgeSite::Baekjoon => OnlineJudge::Boj,
                JudgeSite::Kattis => OnlineJudge::Kattis,
            });
        }
    }

    /// A checker that the problem names stays.
    pub fn apply_checker(&self, problem: &mut Problem) {
        let judging = &self.parsed.judging;
        if !problem.has_usual_comparison() {
            return;
        }
        if judging.several_answers {
            problem.name_checker(Checker::Missing);
        } else if judging.any_case || judging.tolerance.is_some() {
            problem.name_checker(Checker::BuiltIn(Comparison::Tokens(TokenRules {
                ignore_case: judging.any_case,
                absolute: judging.tolerance,
                relative: judging.tolerance,
                forgives_rounding: judging.tolerance.is_some(),
                ..TokenRules::default()
            })));
        }
    }

    /// They follow the problem's other cases.
    pub fn add_samples(&self, problem: &mut Problem) {
        for (number, sample) in (1..).zip(&self.parsed.samples) {
            let held = |text: &[u8]| Content::Held(text.into());
            problem.cases.push(Case {
                name: format!("statement/sample-{number}"),
                input: held(&sample.input),
                answer: (!sample.output.is_empty()).then(|| held(&sample.output)),
                options: None,
            });
        }
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }
}

impl Problem {
    /// Makes its inputs from a description that was inferred.
    pub fn adopt(&mut self, inferred: InferredDescription) -> Result<()> {
        self.inputs.format = Some(Format::parse(&inferred.text).context("the inferred description")?);
        self.inputs.inferred = Some(inferred);
        Ok(())
    }
}

/// The description reads the statement's samples, and as many of the cases as fit the limit on samples.
pub fn describe(statement: Option<&StatementFile>, cases: &[Case]) -> Result<InferredDescription> {
    let own_samples = statement.map_or(&[][..], |statement| &statement.parsed.samples);
    let room = MAX_SAMPLE_BYTES.saturating_sub(own_samples.iter().map(|sample| sample.input.len()).sum());
    let given = samples_within(room, cases)?;
    let mut sources: Vec<_> = statement.iter().map(|statement| statement.name()).collect();
    if !cases.is_empty() {
        sources.push(counted(cases.len() as u64, "case"));
    }
    let from = sources.join(" and ");

    let outcome = if given.is_empty() && statement.is_none() {
        Err(InferError::SamplesTooLarge)
    } else {
        infer::infer(statement.map(|statement| &statement.parsed), &given)
    };
    let mut inference = outcome.with_context(|| format!("cannot infer a description from {from}"))?;
    if given.len() < cases.len() {
        let left_out = counted((cases.len() - given.len()) as u64, "case");
        let caveat = Caveat::NotApplied(format!("{left_out}, too large to learn from or made by a program"));
        inference.description += &format!("# {caveat}\n");
        inference.caveats.push(caveat);
    }
    let mut inferred = InferredDescription { from, text: inference.description, ..InferredDescription::default() };
    for caveat in inference.caveats {
        match caveat {
            Caveat::NotApplied(rule) => inferred.not_applied.push(rule),
            Caveat::Guessed(guess) => inferred.guessed.push(guess),
        }
    }
    Ok(inferred)
}

/// The inputs of those cases, in order, that fit in `room` bytes together.
fn samples_within(mut room: usize, cases: &[Case]) -> Result<Vec<SamplePair>> {
    let mut samples = Vec::new();
    for case in cases {
        let input = match &case.input {
            Content::Held(bytes) => bytes.to_vec(),
            Content::File(path) if path.metadata().is_ok_and(|file| file.len() > room as u64) => continue,
            Content::File(path) => files::read(path, room as u64)?,
            Content::Printed(_) => continue,
        };
        let input = files::clean_input(input);
        if let Some(left) = room.checked_sub(input.len()) {
            room = left;
            samples.push(SamplePair { input, output: Vec::new() });
        }
    }
    Ok(samples)
}

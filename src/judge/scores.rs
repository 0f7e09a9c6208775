//! Gives a submission its score, running the package's own grader where a group asks for it.

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::conventions::complaint;
use super::{ProblemPrograms, Role, limit_or_exit_verdict};
use crate::model::Verdict;
use crate::model::results::SubmissionResult;
use crate::model::scoring::Standing;
use crate::run::{Call, interrupt};

/// A grader's words for verdicts. It has none for PE.
const WORDS: [(&str, Verdict); 7] = [
    ("AC", Verdict::AC),
    ("WA", Verdict::WA),
    ("TLE", Verdict::TLE),
    ("RTE", Verdict::RE),
    ("MLE", Verdict::MLE),
    ("OLE", Verdict::OLE),
    ("JE", Verdict::JE),
];

impl ProblemPrograms<'_> {
    /// On a problem with scores.
    pub fn score(&self, submission: &mut SubmissionResult) -> Result<()> {
        let Some(scoring) = &self.problem.scoring else { return Ok(()) };
        let grader =
            |args: &[String], parts: &[Standing]| self.grade(args, parts).map_err(|error| format!("{error:#}"));
        submission.set_score(scoring.score_with(submission, &grader));
        Ok(interrupt::check()?)
    }

    fn grade(&self, args: &[String], parts: &[Standing]) -> Result<Standing> {
        let grader = self.prepared(self.with_role(Role::Grader).next().context("the package has no grader")?)?;
        let line = |part: &Standing| {
            let word = WORDS.iter().find(|(_, verdict)| Some(*verdict) == part.verdict).map_or("WA", |(word, _)| word);
            format!("{word} {}\n", part.score)
        };
        let stdin = parts.iter().map(line).collect::<String>().into_bytes().into();
        let outcome = self.cold_runner(grader).run_one(&Call { args: args.into(), stdin, files: Vec::new() })?;
        let name = grader.built.file_name();
        if limit_or_exit_verdict(&outcome, &grader.program.limits).is_some() {
            bail!("the grader {name} failed: {}", complaint(grader, &outcome));
        }
        let said = outcome.output.to_str_lossy();
        if let [word, score] = said.split_whitespace().take(3).collect::<Vec<_>>()[..]
            && let Some(&(_, verdict)) = WORDS.iter().find(|(known, verdict)| *known == word && *verdict != Verdict::JE)
            && let Some(score) = score.parse().ok().filter(|score: &f64| score.is_finite())
        {
            return Ok(Standing { verdict: Some(verdict), score });
        }
        let start: String = said.trim().chars().take(80).collect();
        bail!("the grader {name} printed {start:?}, and not a verdict with a score")
    }
}

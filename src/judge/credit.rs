//! Partial credit: what a checker gave, and the verdict that goes with it.

use anyhow::Result;
use bstr::ByteSlice;

use super::programs::OwnProgram;
use super::{ProblemPrograms, Ruling, Test};
use crate::model::Verdict;
use crate::model::scoring::{Credit, Score};
use crate::problem::Convention;
use crate::run::Outcome;

const POINTS_FILE: &str = "feedback/score.txt";
const SHARE_FILE: &str = "feedback/score_multiplier.txt";
/// How testlib's `quitp(x)` and `_pc(n)` start their messages.
const POINTS: &str = "points ";
pub(super) const PARTIAL: &str = "partially correct (";

/// What the helper wrote where its convention has a score. An error says what is wrong with that.
pub(super) fn read(convention: Convention, outcome: &Outcome) -> Result<Option<Credit>, String> {
    let after = |start: &str| outcome.stderr.lines().find_map(|line| line.strip_prefix(start.as_bytes()));
    let credit = match convention {
        Convention::Testlib => match after(PARTIAL).or(after(POINTS)) {
            Some(rest) => Credit::Points(number(rest.split_str(")").next().unwrap_or_default())?),
            None => return Err("it exited with 7, but no line of its stderr starts with `points`".into()),
        },
        Convention::Cms => Credit::Share(number(&outcome.output)?),
        Convention::Kattis => match (outcome.kept_file(POINTS_FILE), outcome.kept_file(SHARE_FILE)) {
            (None, None) => return Ok(None),
            (Some(points), None) => Credit::Points(number(points)?),
            (None, Some(share)) => Credit::Share(number(share)?),
            (Some(_), Some(_)) => return Err("it wrote both score.txt and score_multiplier.txt".into()),
        },
    };
    match credit {
        Credit::Share(share) if !(0.0..=1.0).contains(&share) => Err(format!("its score {share} is not from 0 to 1")),
        _ => Ok(Some(credit)),
    }
}

impl ProblemPrograms<'_> {
    /// Whether a checker or the interactor may give other credit than all or none.
    pub fn may_give_partial_credit(&self) -> Result<bool> {
        for own in self.checkers_and_interactor() {
            if own.convention == Convention::Cms || own.convention.may_hide_credit(self.prepared(own)?, self.problem) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The first word.
fn number(text: &[u8]) -> Result<f64, String> {
    let word = text.fields().next().unwrap_or_default().to_str_lossy();
    let number = word.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("its score {:?} is no number", word.chars().take(40).collect::<String>()))
}

/// Less than full credit is WA and keeps its points, except in an ICPC package, where it is AC.
/// An error says what is wrong with the credit.
pub(super) fn settle(
    programs: &ProblemPrograms,
    own: &OwnProgram,
    test: &Test,
    credit: Credit,
    message: &str,
) -> Result<Result<Ruling, String>> {
    let problem = programs.problem;
    let worth = test.options(problem).worth.filter(|worth| worth.0 > 0.0).map(Score::rounded);
    let credit = match credit {
        Credit::Points(percent) if problem.rules.points_are_percent => Credit::Share((percent / 100.0).clamp(0.0, 1.0)),
        _ => credit,
    };
    let (is_full, earned) = match (credit, worth) {
        (Credit::Points(points), Some(worth))
            if problem.rules.accepts_partial_credit && Score(points).rounded() > worth =>
        {
            return Ok(Err(format!("it gave {points} points on a case that is worth {worth}")));
        }
        _ if problem.rules.accepts_partial_credit => (true, String::new()),
        (Credit::Points(points), _) if points < 0.0 => return Ok(Err(format!("it gave {points} points"))),
        (Credit::Share(share), _) => (share >= 1.0, format!("{}% of the points", Score(share * 100.0))),
        (Credit::Points(points), Some(worth)) => {
            (Score(points).rounded() >= worth, format!("{} of {worth} points", Score(points)))
        }
        (Credit::Points(points), None) => {
            let full = points_of_answer(programs, own, test)?;
            (points > 0.0 && full.is_some_and(|full| points >= full), format!("{} points", Score(points)))
        }
    };
    let ruling = match message {
        _ if is_full => Ruling::ACCEPTED,
        "" => Ruling::new(Verdict::WA, earned),
        _ => Ruling::new(Verdict::WA, format!("{earned} ({message})")),
    };
    Ok(Ok(Ruling { credit: Some(credit), ..ruling }))
}

/// Where no group says how many points are full, those that the checker gives the answer are.
fn points_of_answer(programs: &ProblemPrograms, own: &OwnProgram, test: &Test) -> Result<Option<f64>> {
    if test.lacks_answer || !programs.problem.mode.is_batch() {
        return Ok(None);
    }
    let call = own.convention.call(programs.problem, test, Some(&test.answer));
    let outcome = programs.cold_runner(programs.prepared(own)?).run_one(&call)?;
    Ok(if let Ok(Some(Credit::Points(points))) = read(own.convention, &outcome) { Some(points) } else { None })
}

//! Holds a solution's verdicts to its label.

use std::time::Duration;

use super::inputs::CheckInputs;
use super::runs::{Solution, SolutionRun};
use crate::judge::result_of_build;
use crate::model::results::{CaseResult, CheckFault, CheckResult, FaultId, LabelResult, Skipped};
use crate::model::{Label, Note, Verdict};
use crate::problem::expectations::{Bound, Expectation};

/// Where a problem asks for no margin, an accepted solution past this share of its limit gets a note.
const CLOSE_PERCENT: u64 = 50;

struct Review<'r> {
    solution: &'r Solution<'r>,
    inputs: &'r CheckInputs<'r>,
    runs: Vec<(usize, SolutionRun)>,
}

pub fn report(solution: &Solution, inputs: &CheckInputs, is_every_input_judged: bool, report: &mut CheckResult) {
    let (labelled, expected) = (solution.labelled, &inputs.programs.problem.expectations);
    let review = Review { solution, inputs, runs: solution.runs(expected.cover_every_case) };
    let mut fault = review.judge_error().or_else(|| labelled.expectations.iter().find_map(|rule| review.breach(rule)));
    let lacks_evidence = fault.as_ref().map_or(review.runs.is_empty(), |fault| fault.id == FaultId::Uncaught);
    if !is_every_input_judged && lacks_evidence {
        let reason = "an input that could not be judged may be the one that catches it".into();
        report.skipped.push(Skipped { name: labelled.name.clone(), reason });
        return;
    }
    let mut submission = result_of_build(&labelled.name, Ok(&solution.prepared));
    submission.set_cases(review.runs.iter().map(|(_, run)| run.case.clone()).collect());
    submission.case_count = submission.cases.len();
    let deciding = fault.as_ref().map_or_else(|| review.bearing_out(), |fault| fault.case.as_ref());
    submission.verdict = deciding.map_or(submission.verdict, |case| case.verdict);
    let limit_ms = solution.limit().as_millis() as u64;
    let time_percent =
        submission.most_cpu_ms().filter(|_| labelled.label != Label::Reference).map(|cpu| cpu * 100 / limit_ms);

    match (&expected.timing, time_percent) {
        _ if fault.is_some() => {}
        (Some(timing), _) => {
            let margins = (timing.lower_margin, timing.upper_margin);
            let missed = labelled.expectations.iter().find_map(|rule| review.missed_margin(rule, margins));
            match timing.is_strict {
                true => fault = missed.map(|note| FaultId::TimeMargin.saying(note.to_string())),
                false => report.notes.extend(missed),
            }
        }
        (None, Some(percent @ CLOSE_PERCENT..)) if labelled.must_pass() => {
            report.notes.push(Note::NearLimit { solution: labelled.name.clone(), percent });
        }
        _ => {}
    }
    let label = labelled.label.to_string();
    report.submissions.push(LabelResult { label, as_labelled: fault.is_none(), time_percent, submission });
    report.faults.extend(fault);
}

impl Review<'_> {
    fn covered<'s>(&'s self, rule: &'s Expectation) -> impl Iterator<Item = &'s (usize, SolutionRun)> + Clone {
        self.runs.iter().filter(|(_, run)| rule.covers(&run.case.name))
    }

    /// The first failure that the label calls for.
    fn bearing_out(&self) -> Option<&CaseResult> {
        let is_required = |case: &&CaseResult| {
            let mut rules = self.solution.labelled.expectations.iter().filter(|rule| rule.covers(&case.name));
            rules.any(|rule| rule.required.as_ref().is_some_and(|required| required.contains(&case.verdict)))
        };
        self.runs.iter().map(|(_, run)| &run.case).filter(|case| case.verdict != Verdict::AC).find(is_required)
    }

    fn judge_error(&self) -> Option<CheckFault> {
        let (_, run) = self.runs.iter().find(|(_, run)| run.case.verdict == Verdict::JE)?;
        let text = format!("{} could not be judged", self.solution.labelled.name);
        Some(CheckFault { case: Some(run.case.clone()), ..FaultId::JudgeError.saying(text) })
    }

    fn breach(&self, rule: &Expectation) -> Option<CheckFault> {
        let (name, label) = (&self.solution.labelled.name, &self.solution.labelled.label);
        let expected = &self.inputs.programs.problem.expectations;
        // Runs after the one that settles it only measured the margin.
        let settling = self.runs.iter().find(|(_, run)| self.solution.labelled.is_settled_by(run.case.verdict));
        let last = settling.filter(|_| !expected.cover_every_case).map_or(usize::MAX, |(position, _)| *position);
        let runs = self.covered(rule).filter(|(position, _)| *position <= last);
        let is_among = |verdicts: &Option<Vec<Verdict>>, run: &SolutionRun| {
            verdicts.as_ref().is_none_or(|verdicts| verdicts.contains(&run.case.verdict))
        };

        if let Some((_, run)) = runs.clone().find(|(_, run)| !is_among(&rule.permitted, run)) {
            let verdict = run.case.verdict;
            let finding = match label {
                Label::Reference => FaultId::ReferenceDisagrees.saying(format!("the reference {name} gets {verdict}")),
                _ => FaultId::WrongLabel.saying(format!("{name} is labelled {label}, but gets {verdict}")),
            };
            return Some(CheckFault { case: Some(run.case.clone()), ..finding });
        }
        let scope = rule.cases.as_ref().map(|glob| format!(" in {}", glob.glob())).unwrap_or_default();
        let counts_generated = expected.generators_are_cases || !self.inputs.is_stored(0);
        let missed = match runs.clone().find(|(_, run)| is_among(&rule.required, run)) {
            _ if rule.required.is_none() => None,
            Some((position, _)) if counts_generated || self.inputs.is_stored(*position) => None,
            Some((_, run)) => {
                let text = format!("the stored cases fail to catch {name} ({label}); store this generated input");
                Some(CheckFault { case: Some(run.case.clone()), ..FaultId::Uncaught.saying(text) })
            }
            None if runs.clone().all(|(_, run)| run.case.verdict == Verdict::AC) => {
                Some(FaultId::Uncaught.saying(format!("the cases{scope} fail to catch {name} ({label})")))
            }
            None => {
                let wanted: Vec<_> = rule.required.iter().flatten().map(Verdict::to_string).collect();
                Some(FaultId::WrongLabel.saying(format!("{name} gets {} on no case{scope}", wanted.join(" or "))))
            }
        };
        let unsaid =
            rule.message.as_ref().filter(|message| !runs.clone().any(|(_, run)| run.messages.contains(message)));
        missed.or(unsaid
            .map(|message| FaultId::WrongLabel.saying(format!("the checker never says {message:?} of {name}{scope}"))))
    }

    fn missed_margin(&self, rule: &Expectation, (lower, upper): (f64, f64)) -> Option<Note> {
        let (name, limit) = (&self.solution.labelled.name, self.solution.limit());
        let slowest = Duration::from_millis(self.covered(rule).map(|(_, run)| run.case.cpu_ms).max()?);
        let timed_out = self.covered(rule).any(|(_, run)| run.timed_out());
        let (margin, must_pass) = match rule.bound? {
            Bound::Lower if slowest.mul_f64(lower) > limit => (lower, true),
            Bound::Upper if slowest < limit.mul_f64(upper) && !timed_out => (upper, false),
            _ => return None,
        };
        Some(Note::MarginMissed { solution: name.clone(), slowest, limit, margin, must_pass })
    }
}

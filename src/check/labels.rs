//! Holds a solution's verdicts to its label.

use std::time::Duration;

use super::REFERENCE;
use super::inputs::Inputs;
use super::runs::{Candidate, Run};
use crate::judge::Verdict;
use crate::problem::claims::{Bound, Expectation};
use crate::report::{CaseReport, CheckReport, Finding, LabelReport, Skipped, SubmissionReport};
use crate::units::show_time;

pub const COMPILE_ERROR: &str = "compile-error";
const UNCAUGHT: &str = "uncaught";
/// Where a problem asks for no margin, an accepted solution past this share of its limit gets a note.
const CLOSE_PERCENT: u64 = 50;

struct Review<'r> {
    candidate: &'r Candidate<'r>,
    inputs: &'r Inputs<'r>,
    runs: Vec<(usize, Run)>,
}

pub fn report(candidate: &Candidate, inputs: &Inputs, is_every_input_judged: bool, report: &mut CheckReport) {
    let (labelled, claims) = (candidate.labelled, &inputs.jury.problem.claims);
    let review = Review { candidate, inputs, runs: candidate.runs(claims.cover_every_case) };
    let mut fault = review.judge_error().or_else(|| labelled.expectations.iter().find_map(|rule| review.breach(rule)));
    if !is_every_input_judged && fault.as_ref().is_some_and(|fault| fault.id == UNCAUGHT) {
        let reason = "an input that could not be judged may be the one that catches it".into();
        report.skipped.push(Skipped { name: labelled.name.clone(), reason });
        return;
    }
    let cases = review.runs.iter().map(|(_, run)| run.report.clone()).collect();
    let mut submission = SubmissionReport::new(&labelled.name, &candidate.prepared, cases);
    let deciding = fault.as_ref().map_or_else(|| review.bearing_out(), |fault| fault.case.as_ref());
    submission.verdict = deciding.map_or(submission.verdict, |case| case.verdict);
    let limit_ms = candidate.limit().as_millis() as u64;
    let time_percent = submission.most_cpu_ms().filter(|_| labelled.label != REFERENCE).map(|cpu| cpu * 100 / limit_ms);

    match (&claims.timing, time_percent) {
        _ if fault.is_some() => {}
        (Some(timing), _) => {
            let margins = (timing.lower_margin, timing.upper_margin);
            let missed = labelled.expectations.iter().find_map(|rule| review.missed_margin(rule, margins));
            match timing.is_strict {
                true => fault = missed.map(|text| Finding::new("time-margin", text)),
                false => report.notes.extend(missed),
            }
        }
        (None, Some(percent @ CLOSE_PERCENT..)) if labelled.must_pass() => {
            report
                .notes
                .push(format!("{} takes {percent}% of its time limit; a slower machine may fail it", labelled.name));
        }
        _ => {}
    }
    let label = labelled.label.clone();
    report.submissions.push(LabelReport { label, as_labelled: fault.is_none(), time_percent, submission });
    report.faults.extend(fault);
}

impl Review<'_> {
    fn covered<'s>(&'s self, rule: &'s Expectation) -> impl Iterator<Item = &'s (usize, Run)> + Clone {
        self.runs.iter().filter(|(_, run)| rule.covers(&run.report.name))
    }

    /// The first failure that the label calls for.
    fn bearing_out(&self) -> Option<&CaseReport> {
        let is_required = |case: &&CaseReport| {
            let mut rules = self.candidate.labelled.expectations.iter().filter(|rule| rule.covers(&case.name));
            rules.any(|rule| rule.required.as_ref().is_some_and(|required| required.contains(&case.verdict)))
        };
        self.runs.iter().map(|(_, run)| &run.report).filter(|case| case.verdict != Verdict::AC).find(is_required)
    }

    fn judge_error(&self) -> Option<Finding> {
        let (_, run) = self.runs.iter().find(|(_, run)| run.report.verdict == Verdict::JE)?;
        let text = format!("{} could not be judged", self.candidate.labelled.name);
        Some(Finding { case: Some(run.report.clone()), ..Finding::new("judge-error", text) })
    }

    fn breach(&self, rule: &Expectation) -> Option<Finding> {
        let (name, label) = (&self.candidate.labelled.name, &self.candidate.labelled.label);
        let claims = &self.inputs.jury.problem.claims;
        // Runs after the one that settles it only measured the margin.
        let settling = self.runs.iter().find(|(_, run)| self.candidate.labelled.is_settled_by(run.report.verdict));
        let last = settling.filter(|_| !claims.cover_every_case).map_or(usize::MAX, |(position, _)| *position);
        let runs = self.covered(rule).filter(|(position, _)| *position <= last);
        let is_among = |verdicts: &Option<Vec<Verdict>>, run: &Run| {
            verdicts.as_ref().is_none_or(|verdicts| verdicts.contains(&run.report.verdict))
        };

        if let Some((_, run)) = runs.clone().find(|(_, run)| !is_among(&rule.permitted, run)) {
            let verdict = run.report.verdict;
            let finding = match label.as_str() {
                REFERENCE => Finding::new("reference-disagrees", format!("the reference {name} gets {verdict}")),
                _ => Finding::new("wrong-label", format!("{name} is labelled {label}, but gets {verdict}")),
            };
            return Some(Finding { case: Some(run.report.clone()), ..finding });
        }
        let scope = rule.cases.as_ref().map(|glob| format!(" in {}", glob.glob())).unwrap_or_default();
        let counts_generated = claims.generators_are_cases || !self.inputs.is_stored(0);
        let missed = match runs.clone().find(|(_, run)| is_among(&rule.required, run)) {
            _ if rule.required.is_none() => None,
            Some((position, _)) if counts_generated || self.inputs.is_stored(*position) => None,
            Some((_, run)) => {
                let text = format!("the stored cases fail to catch {name} ({label}); store this generated input");
                Some(Finding { case: Some(run.report.clone()), ..Finding::new(UNCAUGHT, text) })
            }
            None if runs.clone().all(|(_, run)| run.report.verdict == Verdict::AC) => {
                Some(Finding::new(UNCAUGHT, format!("the cases{scope} fail to catch {name} ({label})")))
            }
            None => {
                let wanted: Vec<_> = rule.required.iter().flatten().map(Verdict::to_string).collect();
                Some(Finding::new("wrong-label", format!("{name} gets {} on no case{scope}", wanted.join(" or "))))
            }
        };
        let unsaid =
            rule.message.as_ref().filter(|message| !runs.clone().any(|(_, run)| run.messages.contains(message)));
        missed.or(unsaid
            .map(|message| Finding::new("wrong-label", format!("the checker never says {message:?} of {name}{scope}"))))
    }

    fn missed_margin(&self, rule: &Expectation, (lower, upper): (f64, f64)) -> Option<String> {
        let (name, limit) = (&self.candidate.labelled.name, self.candidate.limit());
        let slowest = Duration::from_millis(self.covered(rule).map(|(_, run)| run.report.cpu_ms).max()?);
        let timed_out = self.covered(rule).any(|(_, run)| run.timed_out());
        let wanted = match rule.bound? {
            Bound::Lower if slowest.mul_f64(lower) > limit => format!("{lower} times as fast as"),
            Bound::Upper if slowest < limit.mul_f64(upper) && !timed_out => format!("{upper} times as slow as"),
            _ => return None,
        };
        Some(format!("{name} takes {}, but should be {wanted} the limit of {}", show_time(slowest), show_time(limit)))
    }
}

//! The groups of a legacy ICPC package, and its default grader.

use serde::{Deserialize, Serialize};

use super::{Credit, Standing};
use crate::model::Verdict::{self, AC, MLE, OLE, PE, RE, TLE, WA};
use crate::model::results::CaseResult;

const WORST_FIRST: [Verdict; 6] = [RE, MLE, TLE, OLE, WA, PE];
const VERDICT_MODES: [&str; 4] = ["worst_error", "no_errors", "first_error", "always_accept"];
const SCORE_MODES: [&str; 4] = ["sum", "avg", "min", "max"];
const SWITCHES: [&str; 2] = ["ignore_sample", "accept_if_any_accepted"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LegacyGrading {
    pub stops_at_failure: bool,
    pub accept_score: f64,
    pub reject_score: f64,
    /// Whether the package's own grader gets the `flags`.
    pub is_custom: bool,
    pub flags: Vec<String>,
}

impl LegacyGrading {
    /// One that the default grader does not know.
    pub fn unknown_flag(&self) -> Option<&String> {
        let known = [&VERDICT_MODES[..], &SCORE_MODES, &SWITCHES].concat();
        self.flags.iter().find(|flag| !self.is_custom && !known.contains(&flag.as_str()))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    pub fn score_mode(&self) -> &str {
        self.last_of(SCORE_MODES).unwrap_or("sum")
    }

    fn last_of(&self, modes: [&str; 4]) -> Option<&str> {
        self.flags.iter().map(String::as_str).rfind(|flag| modes.contains(flag))
    }

    pub(super) fn standing_of(&self, case: Option<&CaseResult>) -> Standing {
        let score = match case.map(|case| (case.verdict, case.credit)) {
            Some((AC, Some(Credit::Points(points)))) => points,
            Some((AC, Some(Credit::Share(share)))) => share * self.accept_score,
            Some((AC, None)) => self.accept_score,
            _ => self.reject_score,
        };
        Standing { verdict: case.map(|case| case.verdict), score }
    }

    pub(super) fn by_default_grader(&self, mut members: &[Standing]) -> Standing {
        if self.has("ignore_sample") {
            members = &members[members.len().saturating_sub(1)..];
        }
        let verdicts: Vec<_> = members.iter().filter_map(|member| member.verdict).collect();
        let failure = match self.last_of(VERDICT_MODES) {
            _ if self.has("accept_if_any_accepted") && verdicts.contains(&AC) => None,
            Some("always_accept") => None,
            Some("first_error") => verdicts.iter().copied().find(|&verdict| verdict != AC),
            _ => WORST_FIRST.into_iter().find(|verdict| verdicts.contains(verdict)),
        };
        let scores = members.iter().map(|member| member.score);
        let score = match self.score_mode() {
            "avg" => scores.sum::<f64>() / members.len().max(1) as f64,
            "min" => scores.reduce(f64::min).unwrap_or_default(),
            "max" => scores.reduce(f64::max).unwrap_or_default(),
            _ => scores.sum(),
        };
        Standing { verdict: Some(failure.unwrap_or(AC)), score }
    }
}

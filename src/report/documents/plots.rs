//! A submission's times against its limit, as the pages plot them.

use crate::model::Verdict;
use crate::model::results::{CaseResult, SubmissionResult};
use crate::report::terminal::blocks::milliseconds;

/// Plots put the limit at 100, and end here.
const PLOT_END: f64 = 110.0;

impl SubmissionResult {
    /// It ran out of time without using it.
    fn was_idle(&self, case: &CaseResult) -> bool {
        case.verdict == Verdict::TLE && self.limits.is_some_and(|limits| case.cpu_ms < limits.time_ms)
    }

    pub(super) fn has_idle_case(&self) -> bool {
        self.cases.iter().any(|case| self.was_idle(case))
    }

    pub(super) fn time_of(&self, case: &CaseResult) -> String {
        if self.was_idle(case) { format!("idle for {}", milliseconds(case.wall_ms)) } else { milliseconds(case.cpu_ms) }
    }

    fn percent_of_limit(&self, case: &CaseResult) -> f64 {
        let limit = self.limits.map_or(1, |limits| limits.time_ms.max(1));
        if self.was_idle(case) { PLOT_END } else { (case.cpu_ms as f64 * 100.0 / limit as f64).min(PLOT_END) }
    }

    pub(super) fn most_percent(&self) -> f64 {
        self.cases.iter().map(|case| self.percent_of_limit(case)).fold(0.0, f64::max)
    }

    /// An SVG path with a tick along the time axis for each passed, or each failed, case.
    pub(super) fn ticks(&self, passed: bool) -> String {
        let cases = self.cases.iter().filter(|case| (case.verdict == Verdict::AC) == passed);
        let mut ticks: Vec<_> = cases.map(|case| format!("M{:.0} 2v8", self.percent_of_limit(case))).collect();
        ticks.sort();
        ticks.dedup();
        ticks.concat()
    }

    /// An SVG path with a bar for each passed, or each failed, case.
    pub(super) fn bars(&self, passed: bool) -> String {
        let cases = self.cases.iter().enumerate().filter(|(_, case)| (case.verdict == Verdict::AC) == passed);
        cases.map(|(at, case)| format!("M{at}.5 {PLOT_END}v-{:.0}", self.percent_of_limit(case).max(2.0))).collect()
    }
}

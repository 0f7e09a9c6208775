//! What differs from one judge to another, and which comparison that makes the usual one.

use std::sync::Arc;
use std::time::Duration;

use super::{CaseOptions, Checker, Mode, Problem};
use crate::language::{Included, OnlineJudge, Table};
use crate::model::{Comparison, Limits, MIB};

const HELPER_LIMITS: Limits = Limits { time: Duration::from_secs(10), memory: 2048 * MIB, output: 1024 * MIB };

pub struct JudgeRules {
    /// Whose flags and allowances apply. `Problem::set_judge` changes it.
    pub judge: OnlineJudge,
    /// Whether the judge's allowances, if it has any, are added to the limits.
    pub allowance: bool,
    /// Whether Java starts only from a class `Main` in no package.
    pub wants_main_class: bool,
    /// The comparison that came with the judge. `None` once a checker is named.
    pub usual_comparison: Option<Comparison>,
    /// For generators, checkers and validators, and the least that a reference gets.
    pub helper_limits: Limits,
    /// Replaces the reference's usual time limit.
    pub reference_time: Option<Duration>,
    /// Checkers see outputs and answers, and validators inputs, without the blanks that end a line or the text.
    pub trims_for_checker: bool,
    /// A run that the checker gives less than full credit is AC, and not WA.
    pub accepts_partial_credit: bool,
    /// Validators see a CRLF as a newline, as they do on Windows.
    pub forgives_crlf: bool,
    /// A testlib checker's points are a percentage of the case's.
    pub points_are_percent: bool,
    /// Printing nothing may be right on every test.
    pub allows_empty_answers: bool,
    /// Where the checker is missing, a run is still judged for crashes and limits.
    pub runs_without_checker: bool,
    /// The checker and the use of files are known to be right, so no hint suggests others.
    pub is_settled: bool,
    /// For inputs that bring none of their own.
    pub usual_options: CaseOptions,
    pub included: Arc<Included>,
}

impl Default for JudgeRules {
    fn default() -> Self {
        Self {
            judge: OnlineJudge::default(),
            allowance: true,
            wants_main_class: true,
            usual_comparison: Some(Comparison::Lines),
            helper_limits: HELPER_LIMITS,
            reference_time: None,
            trims_for_checker: false,
            accepts_partial_credit: false,
            forgives_crlf: false,
            points_are_percent: false,
            allows_empty_answers: false,
            runs_without_checker: false,
            is_settled: false,
            usual_options: CaseOptions::default(),
            included: Arc::default(),
        }
    }
}

impl Problem {
    /// A checker that was named or set stays.
    pub fn set_judge(&mut self, judge: OnlineJudge) {
        self.rules.judge = judge;
        self.follow_judge(Table::built_in());
    }

    /// Takes over what this table says of the problem's judge.
    pub fn follow_judge(&mut self, table: &Table) {
        let settings = table.judge(self.rules.judge);
        self.rules.wants_main_class = settings.wants_main_class;
        if let Mode::Batch { checker: Checker::BuiltIn(comparison), .. } = &mut self.mode
            && Some(*comparison) == self.rules.usual_comparison
        {
            *comparison = settings.comparison();
            self.rules.usual_comparison = Some(*comparison);
        }
    }

    /// No judge's usual comparison replaces this one.
    pub fn name_checker(&mut self, checker: Checker) {
        self.mode.set_checker(checker);
        self.rules.usual_comparison = None;
    }

    /// Whether answers are compared in the judge's usual way, because nothing names a checker.
    pub fn has_usual_comparison(&self) -> bool {
        matches!(self.mode, Mode::Batch { checker: Checker::BuiltIn(own), .. } if Some(own) == self.rules.usual_comparison)
    }
}

//! What a problem says of itself, for `check` to test.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use globset::GlobMatcher;
use serde::Deserialize;

use super::{Case, Reference};
use crate::language::Source;
use crate::model::Label;
use crate::model::Verdict::{self, AC, MLE, OLE, PE, RE, TLE, WA};
use crate::model::results::Skipped;
use crate::model::scoring::Score;

pub const WRONG: &[Verdict] = &[WA, PE];
/// Packages have no verdict of their own for too much memory or output.
pub const CRASHED: &[Verdict] = &[RE, MLE, OLE];
pub const REJECTED: &[Verdict] = &[WA, PE, TLE, MLE, OLE, RE];

/// Why a program is left out.
pub const UNKNOWN_LANGUAGE: &str = "its language is not in the language table";

#[derive(Default)]
pub struct Expectations {
    pub submissions: Vec<Labelled>,
    /// The labels speak of the cases after the first that settles them too.
    pub cover_every_case: bool,
    /// A wrong solution counts as caught even if only a generated input catches it.
    pub generators_are_cases: bool,
    pub probes: Vec<Probe>,
    pub timing: Option<Timing>,
    /// The parts that cannot be used.
    pub skipped: Vec<Skipped>,
}

#[derive(Clone)]
pub struct Labelled {
    pub name: String,
    pub label: Label,
    pub source: Source,
    /// All must hold.
    pub expectations: Vec<Expectation>,
}

#[derive(Clone, Default)]
pub struct Expectation {
    /// Without one it speaks of all cases.
    pub cases: Option<GlobMatcher>,
    /// Every case must get one of these.
    pub permitted: Option<Vec<Verdict>>,
    /// Some case must get one of these.
    pub required: Option<Vec<Verdict>>,
    /// The checker must say this on some case.
    pub message: Option<String>,
    pub bound: Option<Bound>,
    /// Of the groups that `cases` matches, or else of the whole.
    pub score: Option<ExpectedScore>,
}

#[derive(Clone, Copy)]
pub enum ExpectedScore {
    Within(ScoreRange),
    /// The package's grader accepts it, with another score than this best one.
    ShortOf(Option<Score>),
}

/// Written as one score, or as the least and the greatest.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "a score, or a list of the least and the greatest")]
pub enum ScoreRange {
    Exactly(Score),
    Between(Score, Score),
}

impl ScoreRange {
    /// To the two decimals that reports show.
    pub fn contains(self, score: Score) -> bool {
        const SLACK: f64 = 0.005;
        let (Self::Exactly(least @ most) | Self::Between(least, most)) = self;
        (least.0 - SLACK..=most.0 + SLACK).contains(&score.0)
    }
}

impl fmt::Display for ScoreRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exactly(score) => write!(out, "{score}"),
            Self::Between(least, most) => write!(out, "{least} to {most}"),
        }
    }
}

/// Which way a submission's slowest case bounds the time limit.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Lower,
    Upper,
}

/// A test of the validators, or with an `output` of the checker.
pub struct Probe {
    pub case: Case,
    pub output: Option<PathBuf>,
    pub is_valid: bool,
}

/// How a package's time limit follows from its submissions.
#[derive(Clone)]
pub struct Timing {
    /// The package names no limit, so it has to be measured.
    pub is_derived: bool,
    /// The limit is at least this multiple of each lower bound.
    pub lower_margin: f64,
    /// Each upper bound is at least this multiple of the limit.
    pub upper_margin: f64,
    pub resolution: Duration,
    /// A missed margin is a fault, and not only worth a note.
    pub is_strict: bool,
    /// Changes when the package does.
    pub stamp: String,
}

impl Expectations {
    /// How many inputs `check` and `export` take from each generator, unless the user says.
    pub fn usual_generated(&self) -> u64 {
        if self.generators_are_cases { 100 } else { 20 }
    }

    pub(super) fn skip(&mut self, name: &str, reason: &str) {
        self.skipped.push(Skipped { name: name.into(), reason: reason.into() });
    }

    /// Of the submissions that must pass, the one whose name has the lowest rank.
    pub(super) fn reference_by(&self, rank: impl Fn(&str) -> usize) -> Option<Reference> {
        let accepted = self.submissions.iter().filter(|labelled| labelled.must_pass());
        accepted.min_by_key(|labelled| rank(&labelled.name)).map(|best| Reference::Program(best.source.clone()))
    }
}

impl Labelled {
    /// One whose verdict must be among `failures`, or AC if there are none.
    pub fn new(name: &str, label: &str, source: Source, failures: &[Verdict]) -> Self {
        let expectations = vec![Expectation::of(failures)];
        Self { name: name.into(), label: Label::Named(label.into()), source, expectations }
    }

    pub fn bounds(&self, bound: Bound, case: &str) -> bool {
        self.expectations.iter().any(|expectation| expectation.bound == Some(bound) && expectation.covers(case))
    }

    /// Whether one case with this verdict bears the label out or breaks it.
    pub fn is_settled_by(&self, verdict: Verdict) -> bool {
        self.expectations.iter().any(|rule| {
            rule.required.as_ref().is_some_and(|required| required.contains(&verdict))
                || rule.permitted.as_ref().is_some_and(|permitted| !permitted.contains(&verdict))
        })
    }

    /// Whether the label says anything of single cases, and not only of the score.
    pub fn claims_verdicts(&self) -> bool {
        self.expectations
            .iter()
            .any(|rule| rule.permitted.is_some() || rule.required.is_some() || rule.message.is_some())
    }

    pub fn must_pass(&self) -> bool {
        self.expectations.iter().any(|rule| rule.cases.is_none() && rule.permitted.as_deref() == Some(&[AC]))
    }
}

impl Expectation {
    /// Some case fails in one of these ways, and none in any other.
    pub fn of(failures: &[Verdict]) -> Self {
        Self {
            permitted: Some([&[AC], failures].concat()),
            required: (!failures.is_empty()).then(|| failures.into()),
            bound: match failures {
                [] => Some(Bound::Lower),
                [TLE] => Some(Bound::Upper),
                _ => None,
            },
            ..Self::default()
        }
    }

    pub fn covers(&self, case: &str) -> bool {
        self.cases.as_ref().is_none_or(|glob| matches_or_holds(glob, case))
    }
}

/// Whether `glob` matches `name` or a folder above it.
pub fn matches_or_holds(glob: &GlobMatcher, name: &str) -> bool {
    std::path::Path::new(name).ancestors().any(|above| glob.is_match(above))
}

impl Timing {
    /// The least multiple of the resolution that leaves `slowest` its margin.
    pub fn limit_for(&self, slowest: Duration) -> Duration {
        let steps = slowest.mul_f64(self.lower_margin).as_micros().div_ceil(self.resolution.as_micros());
        self.resolution * steps.max(1) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_derived_limit_is_rounded_up_to_the_resolution() {
        for (slowest, margin, resolution, limit) in
            [(0, 5.0, 1000, 1000), (200, 5.0, 1000, 1000), (201, 5.0, 1000, 2000), (330, 2.0, 250, 750)]
        {
            let timing = Timing {
                is_derived: true,
                lower_margin: margin,
                upper_margin: 1.0,
                resolution: Duration::from_millis(resolution),
                is_strict: false,
                stamp: String::new(),
            };
            assert_eq!(timing.limit_for(Duration::from_millis(slowest)), Duration::from_millis(limit));
        }
    }
}

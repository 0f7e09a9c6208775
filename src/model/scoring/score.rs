//! Points, and what a submission has earned.

use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize, Serializer};

use crate::model::Verdict;

/// Scores are shown and compared to this many parts of a point, so that three thirds make one.
const PARTS: f64 = 1e6;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
pub struct Score(pub f64);

/// What a checker gave a run in place of all or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credit {
    Points(f64),
    /// Of the case's points, from 0 to 1.
    Share(f64),
}

/// A submission's score. There is no `max_score` where the problem sets no bound.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    pub score: Score,
    pub max_score: Option<Score>,
    pub groups: Vec<GroupResult>,
    /// Why the score cannot be trusted. The submission's verdict is then JE.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_error: Option<String>,
    /// What the groups make of the verdicts. A legacy package's grader may accept despite failures.
    #[serde(skip)]
    pub overall: Option<Verdict>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    /// `None` while nothing has failed and some case has not run.
    pub verdict: Option<Verdict>,
    pub score: Score,
    pub max_score: Option<Score>,
    /// The required group whose failure cost it its points.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_requirement: Option<String>,
}

impl Score {
    pub fn rounded(self) -> Self {
        // Adding zero turns -0 into 0.
        Self((self.0 * PARTS).round() / PARTS + 0.0)
    }

    /// As in `30/100`.
    pub fn out_of(self, most: Option<Self>) -> String {
        most.map_or_else(|| self.to_string(), |most| format!("{self}/{most}"))
    }
}

impl Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        Self(scores.map(|score| score.0).sum()).rounded()
    }
}

/// With at most two decimals.
impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(format!("{:.2}", self.0).trim_end_matches('0').trim_end_matches('.'))
    }
}

/// A whole number has no `.0`.
impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as i64;
        if whole as f64 == self.0 { serializer.serialize_i64(whole) } else { serializer.serialize_f64(self.0) }
    }
}

/// As in `30/100`.
impl fmt::Display for Scored {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.score.out_of(self.max_score))
    }
}

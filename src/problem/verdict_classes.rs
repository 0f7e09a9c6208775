//! The four verdicts of the ICPC format, and what its folders of submissions claim.

use serde::{Deserialize, Serialize};

use super::expectations::{CRASHED, WRONG};
use crate::model::Verdict;
use VerdictClass::{Ac, Rte, Tle, Wa};

pub const ACCEPTED: &str = "accepted";
/// Each with what it requires of some case. It permits that and AC.
pub const FAILING_FOLDERS: [(&str, &[VerdictClass]); 5] = [
    ("wrong_answer", &[Wa]),
    ("time_limit_exceeded", &[Tle]),
    ("run_time_error", &[Rte]),
    ("brute_force", &[Tle, Rte]),
    ("rejected", &[Wa, Tle, Rte]),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum VerdictClass {
    Ac,
    Wa,
    Tle,
    Rte,
}

impl VerdictClass {
    pub fn verdicts(self) -> &'static [Verdict] {
        match self {
            Ac => &[Verdict::AC],
            Wa => WRONG,
            Tle => &[Verdict::TLE],
            Rte => CRASHED,
        }
    }
}

//! The verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(clippy::upper_case_acronyms)]
pub enum Verdict {
    AC,
    WA,
    PE,
    TLE,
    MLE,
    OLE,
    RE,
    CE,
    /// Nothing passes until it has been judged.
    #[default]
    JE,
}

impl Verdict {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::AC => "accepted",
            Self::WA => "wrong answer",
            Self::PE => "presentation error",
            Self::TLE => "time limit exceeded",
            Self::MLE => "memory limit exceeded",
            Self::OLE => "output limit exceeded",
            Self::RE => "runtime error",
            Self::CE => "compile error",
            Self::JE => "judge error",
        }
    }

    /// The first failure decides, unless the judging itself failed anywhere.
    pub fn overall(verdicts: impl Iterator<Item = Self> + Clone) -> Self {
        let mut failures = verdicts.filter(|&verdict| verdict != Self::AC);
        failures.clone().find(|&verdict| verdict == Self::JE).or(failures.next()).unwrap_or(Self::AC)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}"))
    }
}

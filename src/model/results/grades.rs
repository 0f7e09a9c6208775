//! The results of `grade`.

use serde::{Deserialize, Serialize, Serializer};

use super::{CaseResult, Heading, Origin, Skipped, SubmissionResult};
use crate::model::scoring::Score;
use crate::model::{Note, Shard, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GradesResult {
    pub version: u32,
    #[serde(flatten)]
    pub origin: Origin,
    /// Whose naming the export has.
    pub platform: Option<Platform>,
    pub shard: Shard,
    /// At least one.
    pub problems: Vec<GradedProblem>,
    /// Those of all shards.
    pub student_count: usize,
    pub students: Vec<StudentResult>,
    /// What the export holds that is no student's.
    pub skipped: Vec<Skipped>,
    /// How many results were taken over from an earlier run.
    pub kept: usize,
    pub notes: Vec<Note>,
    pub interrupted: bool,
    /// The command that carries on where this run stopped.
    pub resume: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Moodle,
    Canvas,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GradedProblem {
    #[serde(flatten)]
    pub heading: Heading,
    pub max_score: Option<Score>,
    pub case_names: Vec<String>,
    pub samples: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StudentResult {
    pub name: String,
    pub id: Option<String>,
    pub late: bool,
    pub total: Score,
    /// What `--feedback` calls the student's page. No other student's has that name, in any shard.
    pub feedback_file: String,
    /// One for each problem, in order.
    pub problems: Vec<ProblemGrade>,
    /// The files that count for no problem.
    pub unmatched: Vec<UnmatchedFile>,
    /// The choices that were made among the student's files.
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProblemGrade {
    pub problem: String,
    /// `None` if nothing was judged.
    pub verdict: Option<Verdict>,
    pub score: Score,
    /// The one that starts the program comes first.
    pub files: Vec<String>,
    /// An interrupt came before it was judged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pending: bool,
    pub result: Option<SubmissionResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnmatchedFile {
    pub file: String,
    pub reason: Remark,
}

/// What became of a student's file. `report` puts it into words.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum Remark {
    Replaced {
        file: String,
        by: String,
    },
    Chosen {
        problem: String,
        file: String,
        others: Vec<String>,
    },
    Guessed {
        problem: String,
        file: String,
    },
    NoSource {
        problem: String,
        file: String,
    },
    MoreUnmatched(usize),
    FitsNoProblem,
    UsedByNoProgram,
    NoProgram,
    Compiled,
    ProjectFile,
    Empty,
    OtherArchive,
    OnlineText,
    Link,
    LeadsOut,
    Unreadable(String),
    /// Read back from a stored result, which holds only the words.
    Stored(String),
}

impl Remark {
    /// Whether it is about a file that holds no code, such as a report or a picture.
    pub fn is_routine(&self) -> bool {
        matches!(self, Self::NoProgram | Self::Compiled)
    }
}

impl From<String> for Remark {
    fn from(text: String) -> Self {
        Self::Stored(text)
    }
}

impl Serialize for Remark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl GradesResult {
    /// `None` if a problem sets no bound.
    pub fn max_total(&self) -> Option<Score> {
        self.problems.iter().map(|problem| problem.max_score).sum()
    }
}

impl GradedProblem {
    /// The failure that a student's hints are about: a sample's if there is one, since students may see those.
    pub fn diagnosed_case<'r>(&self, result: &'r SubmissionResult) -> Option<&'r CaseResult> {
        let mut failed = result.cases.iter().filter(|case| case.verdict != Verdict::AC);
        failed.clone().find(|case| self.samples.contains(&case.name)).or(failed.next())
    }
}

impl StudentResult {
    pub fn is_finished(&self) -> bool {
        self.problems.iter().all(|grade| !grade.pending)
    }

    pub fn passed_all(&self) -> bool {
        self.problems.iter().all(|grade| grade.verdict == Some(Verdict::AC))
    }
}

impl ProblemGrade {
    /// Whether its score is the student's own, and owes nothing to an interrupt or a judge error.
    pub fn is_final(&self) -> bool {
        !self.pending && self.verdict != Some(Verdict::JE)
    }
}

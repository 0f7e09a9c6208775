//! What every kind of report says of a class and its students.

use std::fmt;

use crate::model::Verdict;
use crate::model::results::SubmissionResult;
use crate::model::results::grades::{GradesResult, ProblemGrade, Remark, StudentResult};
use crate::model::scoring::Score;
use crate::model::units::{counted, show_count};
use crate::report::notes::listed;
use crate::report::submission::{UNFINISHED, in_shard};

pub const MISSING: &str = "missing";

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Replaced { file, by } => write!(out, "{by} counts, as the later copy of {file}"),
            Self::Chosen { problem, file, others } => {
                write!(out, "{file} counts for {problem}, and not {}", listed(others))
            }
            Self::Guessed { problem, file } => {
                write!(out, "{file} was taken for {problem}, which is a guess from its name")
            }
            Self::NoSource { problem, file } => write!(out, "{file} counts for {problem}, though it is no source"),
            Self::MoreUnmatched(count) => {
                write!(out, "{} of no problem are not listed", counted(*count as u64, "more file"))
            }
            Self::FitsNoProblem => out.write_str("matches no problem"),
            Self::UsedByNoProgram => out.write_str("used by no program that counts"),
            Self::NoProgram => out.write_str("not a program in a known language"),
            Self::Compiled => out.write_str("compiled, and not a source"),
            Self::ProjectFile => out.write_str("a project's settings, without its sources"),
            Self::Empty => out.write_str("empty"),
            Self::OtherArchive => out.write_str("an archive that is not a zip; unpack it by hand"),
            Self::OnlineText => out.write_str("typed into the web form; save any code in it as a file"),
            Self::Link => out.write_str("a link, which is not followed"),
            Self::LeadsOut => out.write_str("its path leads out of the zip"),
            Self::Unreadable(cause) => write!(out, "cannot be read: {cause}"),
            Self::Stored(text) => out.write_str(text),
        }
    }
}

impl GradesResult {
    pub(super) fn title(&self) -> String {
        self.problems.iter().map(|problem| problem.heading.problem.as_str()).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn summary(&self) -> String {
        let count = |is_one: fn(&StudentResult) -> bool| self.students.iter().filter(|student| is_one(student)).count();
        let mut summary = counted(self.students.len() as u64, "student") + &in_shard(self.shard);
        let totals: Vec<_> = self.students.iter().filter_map(StudentResult::final_total).collect();
        if !totals.is_empty() {
            let mean = Score(totals.iter().copied().sum::<Score>().0 / totals.len() as f64);
            summary += &format!(", mean {}", mean.out_of(self.max_total()));
        }
        for (count, what) in [
            (count(StudentResult::passed_all), "passed everything"),
            (count(StudentResult::lacks_work), "with work missing"),
            (count(StudentResult::has_remarks), "with files to check"),
            (count(|student| student.is_finished() && student.final_total().is_none()), "with a judge error"),
            (count(|student| !student.is_finished()), UNFINISHED),
        ] {
            if count > 0 {
                summary += &format!("; {} {what}", show_count(count as u64));
            }
        }
        if self.kept > 0 {
            summary += &format!("; {} kept from the earlier run", counted(self.kept as u64, "result"));
        }
        summary
    }

    /// The students who have a result for the problem at `position`, each after its own position.
    pub(super) fn judged_on(&self, position: usize) -> impl Iterator<Item = (usize, &SubmissionResult)> + Clone {
        self.students
            .iter()
            .enumerate()
            .filter_map(move |(row, student)| Some((row, student.problems[position].result.as_ref()?)))
    }
}

impl StudentResult {
    /// With the ID, which tells apart two of one name.
    pub(super) fn label(&self) -> String {
        match &self.id {
            Some(id) if *id != self.name => format!("{} ({id})", self.name),
            _ => self.name.clone(),
        }
    }

    pub(super) fn final_total(&self) -> Option<Score> {
        self.problems.iter().all(ProblemGrade::is_final).then_some(self.total)
    }

    pub(super) fn lacks_work(&self) -> bool {
        self.problems.iter().any(|grade| grade.files.is_empty())
    }

    pub(super) fn has_remarks(&self) -> bool {
        !self.remarks.is_empty() || !self.unmatched.is_empty()
    }

    /// The choices among the files, and then the files that count for nothing, by reason.
    pub(super) fn remark_lines(&self) -> Vec<String> {
        let mut by_reason: Vec<(String, Vec<&str>)> = Vec::new();
        for unmatched in &self.unmatched {
            let reason = unmatched.reason.to_string();
            match by_reason.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, files)) => files.push(&unmatched.file),
                None => by_reason.push((reason, vec![&unmatched.file])),
            }
        }
        let unmatched = by_reason.into_iter().map(|(reason, files)| format!("{}: {reason}", listed(&files)));
        self.remarks.iter().map(Remark::to_string).chain(unmatched).collect()
    }
}

impl ProblemGrade {
    pub(super) fn standing(&self) -> String {
        match self.verdict {
            Some(verdict) => verdict.to_string(),
            None if self.pending => UNFINISHED.into(),
            None => MISSING.into(),
        }
    }

    /// Why the judging itself failed.
    pub(super) fn judge_error(&self) -> Option<String> {
        let cause = self.result.as_ref().filter(|result| result.verdict == Verdict::JE)?.cause()?;
        Some(format!("{} could not be judged: {cause}", self.problem))
    }
}

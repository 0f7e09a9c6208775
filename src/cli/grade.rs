use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use globset::Glob;

use super::limit_args::LimitArgs;
use super::machine_args::MachineArgs;
use super::problem_args::{ProblemArgs, StoredCases};
use super::report_args::ReportArgs;
use super::submission_args::SubmissionArgs;
use super::{Status, replay};
use crate::grade::{AssignedProblem, ClassGrader};
use crate::judge::ProblemPrograms;
use crate::language::Workspace;
use crate::model::results::grades::GradesResult;
use crate::model::scoring::Scoring;
use crate::model::{Depth, Shard};
use crate::problem::Problem;
use crate::report::{self, Feedback};

#[derive(clap::Args)]
pub struct GradeArgs {
    /// A folder or zip with an entry for each student, such as a download from Moodle or Canvas
    export: PathBuf,
    /// The problems' folders or zips; may be repeated
    #[arg(short, long, value_name = "DIR", required = true, num_args = 1..)]
    problem: Vec<PathBuf>,
    /// Write a page for each student to this folder
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Show students these cases too, besides the samples, as in 'small/*' or '*'; may be repeated
    #[arg(long, value_name = "GLOB", requires = "feedback")]
    show_cases: Vec<Glob>,
    /// Keep the last run's results, and judge only what is unfinished or has changed
    #[arg(long)]
    resume: bool,
    /// Grade only the Ith of N equal shares of the students
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    submission: SubmissionArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl GradeArgs {
    pub fn run(self) -> Result<Status> {
        let problems = self.problem.iter().map(|path| self.load(path)).collect::<Result<Vec<_>>>()?;
        let cases = problems.iter().flat_map(|problem| &problem.cases).map(|case| case.name.as_str());
        let feedback =
            self.feedback.as_deref().map(|folder| Feedback::new(folder, &self.show_cases, cases)).transpose()?;
        let mut result = self.machine.with_workspace(|workspace| self.grade(&problems, workspace))?;
        if result.interrupted {
            result.resume = Some(replay::resumed("grade", self.resume));
        }
        // Neither's failure costs the other.
        let handed_back = feedback.map_or(Ok(()), |feedback| feedback.write(&result));
        self.reports.publish(&result).and(handed_back)?;
        Ok(Status::from(&result))
    }

    fn load(&self, path: &Path) -> Result<Problem> {
        let mut problem =
            ProblemArgs::of_named(path, &self.limits).load_for_judging(StoredCases::default(), &self.machine)?;
        ensure!(!problem.cases.is_empty(), "{} has no cases", path.display());
        problem.ensure_answers().with_context(|| path.display().to_string())?;
        match &problem.scoring {
            Some(scoring) => scoring.ensure_filled().with_context(|| path.display().to_string())?,
            None => problem.set_scoring(Scoring::shared_among(problem.cases.iter().map(|case| case.name.clone())))?,
        }
        // Students hand in to no online judge, so its rule for Java's class names is no advice to them.
        problem.rules.wants_main_class = false;
        Ok(problem)
    }

    fn grade(&self, problems: &[Problem], workspace: &Workspace) -> Result<GradesResult> {
        let assigned = |(problem, path)| {
            let programs = ProblemPrograms::new(problem, workspace);
            AssignedProblem { template: self.submission.source("", &programs), programs, path }
        };
        let problems: Vec<_> = problems.iter().zip(self.problem.iter().map(PathBuf::as_path)).map(assigned).collect();
        self.reports.check(problems.iter().flat_map(|assigned| assigned.programs.files()))?;
        report::with_progress(|listener| {
            let grader = ClassGrader {
                export: &self.export,
                problems: &problems,
                outputs: self.reports.paths().chain(self.feedback.as_deref()).collect(),
                shard: self.shard.unwrap_or_default(),
                resume: self.resume,
                effort: self.submission.effort(Depth::Brief),
                jobs: self.machine.jobs(),
                listener,
            };
            grader.run()
        })
    }
}

impl From<&GradesResult> for Status {
    fn from(result: &GradesResult) -> Self {
        let grades = result.students.iter().flat_map(|student| &student.problems);
        let worst = grades.map(|grade| grade.verdict.map_or(Self::Failed, Self::from)).max();
        if result.interrupted { Self::Interrupted } else { worst.unwrap_or(Self::Passed) }
    }
}

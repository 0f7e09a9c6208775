//! Grades a class's work, student by student, on several problems.

mod choice;
mod entries;
mod layout;
mod listing;
mod naming;
mod outline;
mod platforms;
mod program;
mod students;
mod work;
mod wrappers;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::class::{GradingOptions, Member, Roster, RosterJudge};
use crate::diagnosis::Effort;
use crate::judge::ProblemPrograms;
use crate::language::{Builder, Key, Source};
use crate::model::results::grades::{GradedProblem, GradesResult, Platform, ProblemGrade, Remark, StudentResult};
use crate::model::results::{JSON_VERSION, SubmissionResult, ValidationResult};
use crate::model::{Listener, Note, Progress, Shard, Stage};
use crate::problem::cases::natural_order;
use crate::run::interrupt;
use choice::ProgramChooser;
use naming::ProblemNames;
use program::StudentProgram;
use students::{Student, StudentFinder};
use work::{StudentWork, WorkReader};

/// For each student.
const MOST_UNMATCHED: usize = 100;

pub struct AssignedProblem<'a> {
    /// Its problem has scores.
    pub programs: ProblemPrograms<'a>,
    /// What it was loaded from.
    pub path: &'a Path,
    /// How each student's program is built. Its path is not used.
    pub template: Source,
}

pub struct ClassGrader<'a> {
    pub export: &'a Path,
    /// At least one.
    pub problems: &'a [AssignedProblem<'a>],
    /// What the command writes, which the export's folder may hold.
    pub outputs: Vec<&'a Path>,
    /// Students are dealt whole, in turn.
    pub shard: Shard,
    pub resume: bool,
    pub effort: Effort,
    pub jobs: usize,
    pub listener: Listener<'a>,
}

impl ClassGrader<'_> {
    /// An interrupt of the judging ends it with what is finished.
    pub fn run(&self) -> Result<GradesResult> {
        (self.listener)(Progress::Began(Stage::Building));
        let names =
            &ProblemNames::new(self.problems.iter().map(|assigned| (assigned.programs.problem, assigned.path)))?;
        let table = &self.builder().table;
        let own_files = self.problems.iter().map(|assigned| assigned.path).chain(self.outputs.iter().copied());
        let left_out: Vec<_> = own_files.filter_map(|path| path.canonicalize().ok()).collect();
        let class = StudentFinder { names, table }.find(self.export, &left_out)?;
        let mut result = GradesResult {
            version: JSON_VERSION,
            platform: class.platform,
            shard: self.shard,
            student_count: class.students.len(),
            skipped: class.skipped,
            ..GradesResult::default()
        };
        let digest = Key::new("students").with_all(class.students.iter().map(|student| &student.key)).name();
        result.origin.digests.insert("students".into(), digest);

        let scratch = tempfile::Builder::new().prefix("tribunal-class-").tempdir().context("cannot unpack the work")?;
        let problems = self.problems.iter().map(|assigned| assigned.programs.problem.name.as_str()).collect();
        let chooser = ProgramChooser { names, problems, table };
        let mut members: Vec<Vec<Member>> = self.problems.iter().map(|_| Vec::new()).collect();
        let own = class.students.into_iter().skip(self.shard.index as usize - 1).step_by(self.shard.count as usize);
        for (position, student) in own.enumerate() {
            interrupt::check()?;
            let folder = scratch.path().join(position.to_string());
            result.students.push(self.prepare(student, class.platform, &chooser, &folder, &mut members)?);
        }
        for (position, members) in members.into_iter().enumerate() {
            self.judge(position, members, &mut result)?;
        }
        for student in &mut result.students {
            student.total = student.problems.iter().map(|grade| grade.score).sum();
        }
        result.notes = Note::distinct(result.notes);
        result.interrupted = !result.students.iter().all(StudentResult::is_finished);
        Ok(result)
    }

    fn builder(&self) -> &Builder {
        &self.problems[0].programs.workspace.builder
    }

    /// Lays out the student's programs under `folder`, and adds each to its problem's `members`.
    fn prepare(
        &self,
        Student { name, id, key, is_late, feedback_file, items }: Student,
        platform: Option<Platform>,
        chooser: &ProgramChooser,
        folder: &Path,
        members: &mut [Vec<Member>],
    ) -> Result<StudentResult> {
        let mut work = WorkReader::new(chooser.names, chooser.table).read(items, platform == Some(Platform::Canvas));
        let mut problems = Vec::new();
        for (position, (program, assigned)) in chooser.choose(&mut work).into_iter().zip(self.problems).enumerate() {
            let mut grade = ProblemGrade { problem: assigned.programs.problem.name.clone(), ..ProblemGrade::default() };
            if let Some(program) = program {
                let others = program.files.keys().filter(|&&file| file != program.main);
                let files = [&program.main].into_iter().chain(others).map(|&file| work.files[file].item.path());
                let files: Vec<_> = files.collect();
                let name = format!("{key}/{}", files[0]);
                match self.member(name, &program, &work, assigned, &folder.join(position.to_string()))? {
                    Ok(member) => {
                        members[position].push(member);
                        (grade.files, grade.pending) = (files, true);
                    }
                    Err(reason) => work.leave_out(files[0].clone(), reason),
                }
            }
            problems.push(grade);
        }

        let StudentWork { mut unmatched, mut remarks, .. } = work;
        // What a compiler made matters only where its source may be missing.
        let lacks_a_program = problems.iter().any(|grade| grade.files.is_empty());
        unmatched.retain(|one| lacks_a_program || one.reason != Remark::Compiled);
        unmatched.sort_by_cached_key(|one| (one.reason.is_routine(), natural_order(&one.file)));
        if unmatched.len() > MOST_UNMATCHED {
            remarks.push(Remark::MoreUnmatched(unmatched.drain(MOST_UNMATCHED..).count()));
        }
        Ok(StudentResult {
            name,
            id,
            late: is_late,
            feedback_file,
            problems,
            unmatched,
            remarks,
            ..StudentResult::default()
        })
    }

    /// A full disk is an error of the whole run, since it is no student's fault.
    fn member(
        &self,
        name: String,
        program: &StudentProgram,
        work: &StudentWork,
        assigned: &AssignedProblem,
        folder: &Path,
    ) -> Result<Result<Member, Remark>> {
        let builder = self.builder();
        let chosen = assigned.template.language.as_deref().map(|id| builder.table.by_id(id)).transpose()?;
        // `--language pypy` is meant for the Python files alone.
        let chosen = chosen.filter(|language| language.takes(work.files[program.main].name().as_ref()));
        let template = Source { language: chosen.map(|language| language.id.clone()), ..assigned.template.clone() };
        let laid_out = layout::lay_out(program, &work.files, folder, template)?;
        let hide_folder = |error: anyhow::Error| {
            Remark::Unreadable(format!("{error:#}").replace(&format!("{}/", folder.display()), ""))
        };
        Ok(laid_out
            .and_then(|source| Ok(Member { name, digest: builder.digest(&source)?, source }))
            .map_err(hide_folder))
    }

    /// Judges the problem at `position`. `members` are in the order of the students who have a program for it.
    fn judge(&self, position: usize, members: Vec<Member>, result: &mut GradesResult) -> Result<()> {
        let programs = &self.problems[position].programs;
        let problem = programs.problem;
        let names: Vec<_> = members.iter().map(|member| member.name.clone()).collect();
        let place: PathBuf =
            [self.export.canonicalize()?, problem.name.clone().into(), self.shard.to_string().into()].iter().collect();
        let roster = &Roster::of_students(members, place, result.student_count * self.problems.len());
        let options = GradingOptions { resume: self.resume, is_stored: true, ..GradingOptions::default() };
        let grader =
            RosterJudge { programs, roster, options, effort: self.effort, jobs: self.jobs, listener: self.listener };
        let ValidationResult { heading, origin, case_names, submissions, kept, notes, .. } =
            grader.run().with_context(|| problem.name.clone())?;

        let mut judged = submissions.into_iter().peekable();
        let with_program = result.students.iter_mut().filter(|student| student.problems[position].pending);
        for (student, name) in with_program.zip(names) {
            let Some(judged) = judged.next_if(|judged| judged.name == name) else { continue };
            let grade = &mut student.problems[position];
            grade.pending = false;
            grade.verdict = Some(judged.verdict);
            grade.score = judged.scored.as_ref().map(|scored| scored.score).unwrap_or_default();
            grade.result = Some(SubmissionResult { name: grade.files[0].clone(), ..judged });
        }

        let mut digests = origin.digests;
        digests.remove("submissions");
        digests.insert("limits".into(), Key::new("limits").with(serde_json::to_vec(&heading.limits)?).name());
        result
            .origin
            .digests
            .extend(digests.into_iter().map(|(what, digest)| (format!("{what} of {}", problem.name), digest)));
        (result.origin.tribunal, result.origin.cpus) = (origin.tribunal, origin.cpus);
        let samples = case_names.iter().filter(|name| problem.is_sample(name)).cloned().collect();
        let max_score = problem.scoring.as_ref().and_then(|scoring| scoring.root.points);
        result.problems.push(GradedProblem { heading, max_score, case_names, samples });
        result.kept += kept;
        result.notes.extend(notes);
        Ok(())
    }
}

//! Which of a student's programs counts for each problem. Every choice that was open gets a remark.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::naming::{Fit, PathFit, ProblemNames, stem_of, words_of};
use super::outline::SourceOutline;
use super::program::{Linker, StudentProgram};
use super::work::{CodeFile, CodeKind, NODE_SETTINGS, StudentWork, unreadable};
use crate::language::Table;
use crate::model::MIB;
use crate::model::results::grades::Remark;
use crate::problem::cases::natural_order;

/// A larger source is generated, and is taken for a program of one file.
const LARGEST_OUTLINED: u64 = MIB;
/// In a path, these mark what was not meant to be graded.
const NOT_MEANT_WORDS: [&str; 15] = [
    "old",
    "bak",
    "backup",
    "draft",
    "tmp",
    "temp",
    "test",
    "tests",
    "tester",
    "template",
    "starter",
    "skeleton",
    "brute",
    "gen",
    "generator",
];
const MAIN_NAMES: [&str; 4] = ["main", "solution", "sol", "app"];

pub struct ProgramChooser<'a> {
    pub names: &'a ProblemNames,
    pub problems: Vec<&'a str>,
    pub table: &'a Table,
}

/// A program for a problem. The greatest claim is granted first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    kind: CodeKind,
    is_meant: bool,
    is_named: bool,
    has_main: bool,
    fit: Option<PathFit>,
    is_no_helper: bool,
    has_main_name: bool,
    depth: Reverse<usize>,
    /// `v2` comes after `v1`.
    order: String,
    problem: Reverse<usize>,
    program: usize,
}

impl ProgramChooser<'_> {
    /// One for each problem. It adds to the remarks and the unmatched files.
    pub fn choose(&self, work: &mut StudentWork) -> Vec<Option<StudentProgram>> {
        let outlines = self.outlines(work);
        let meant = self.which_are_meant(&work.files);
        let (programs, helpers) = self.programs_among(&work.files, &outlines, &meant);
        let claims = self.claims(&work.files, &outlines, &meant, &programs, &helpers);
        let mut granted: Vec<Option<&Claim>> = vec![None; self.problems.len()];
        for claim in &claims {
            if granted[claim.problem.0].is_none()
                && granted.iter().flatten().all(|other| other.program != claim.program)
            {
                granted[claim.problem.0] = Some(claim);
            }
        }
        let files_of = |claim: &Claim| programs[claim.program].files.keys().copied();
        let used: HashSet<_> = granted.iter().flatten().flat_map(|claim| files_of(claim)).collect();
        let mut mentioned = used.clone();
        for claim in granted.iter().flatten() {
            let rivals = claims.iter().filter(|other| other.problem == claim.problem);
            let rivals: Vec<_> = rivals.filter(|other| !used.contains(&programs[other.program].main)).collect();
            mentioned.extend(rivals.iter().map(|rival| programs[rival.program].main));
            let main_of = |claim: &Claim| &work.files[programs[claim.program].main];
            let remarks = self.remarks_on(claim, main_of(claim), rivals.into_iter().map(main_of));
            work.remarks.extend(remarks);
        }
        let mains: HashSet<_> = programs.iter().map(|program| program.main).collect();
        for position in (0..work.files.len()).filter(|position| !mentioned.contains(position)) {
            let file = &work.files[position];
            let reason = match file.kind {
                _ if file.name() == NODE_SETTINGS || file.name() == "__init__.py" => continue,
                _ if file.item.size == 0 => Remark::Empty,
                CodeKind::Executable => Remark::Compiled,
                _ if mains.contains(&position) => Remark::FitsNoProblem,
                _ => Remark::UsedByNoProgram,
            };
            work.leave_out(file.item.path(), reason);
        }
        let mut programs: Vec<_> = programs.into_iter().map(Some).collect();
        granted.into_iter().map(|claim| programs[claim?.program].take()).collect()
    }

    /// The greatest first.
    fn claims(
        &self,
        files: &[CodeFile],
        outlines: &[SourceOutline],
        meant: &[bool],
        programs: &[StudentProgram],
        helpers: &HashSet<usize>,
    ) -> Vec<Claim> {
        let is_only_problem = self.problems.len() == 1 && !self.names.has_patterns();
        let mut claims = Vec::new();
        for (position, program) in programs.iter().enumerate() {
            let (file, has_main) = (&files[program.main], outlines[program.main].has_main);
            let is_meant = meant[program.main];
            for (problem, fit) in self.fits(program, files, outlines).into_iter().enumerate() {
                if is_only_problem || fit.is_some_and(|fit| is_meant || !fit.best.is_guess()) {
                    claims.push(Claim {
                        kind: file.kind,
                        is_meant,
                        is_named: fit.is_some_and(|fit| !fit.best.is_guess()),
                        has_main,
                        fit,
                        is_no_helper: !helpers.contains(&program.main),
                        has_main_name: MAIN_NAMES
                            .contains(&stem_of(file.name()).trim_matches('_').to_lowercase().as_str()),
                        depth: Reverse(file.path.len()),
                        order: natural_order(&file.path.join("/")),
                        problem: Reverse(problem),
                        program: position,
                    });
                }
            }
        }
        claims.sort_by(|one, other| other.cmp(one));
        claims
    }

    /// A file that cannot be read leaves the work.
    fn outlines(&self, work: &mut StudentWork) -> Vec<SourceOutline> {
        let mut outlines = Vec::new();
        for file in std::mem::take(&mut work.files) {
            let is_header = file.kind == CodeKind::Part && file.name() != NODE_SETTINGS;
            let language = file.language.as_ref().or(self.table.by_id("c").ok().filter(|_| is_header));
            let outline = match language {
                Some(language) if file.kind != CodeKind::Executable && file.item.size <= LARGEST_OUTLINED => {
                    file.read().map(|content| SourceOutline::of(content, language, self.table))
                }
                _ => Ok(SourceOutline::alone()),
            };
            match outline {
                Ok(outline) => {
                    outlines.push(outline);
                    work.files.push(file);
                }
                Err(error) => work.leave_out(file.item.path(), unreadable(error)),
            }
        }
        outlines
    }

    /// With the files that some other program uses. A file without a `main` that none uses is a program
    /// too, so that its author gets the compiler's message.
    fn programs_among(
        &self,
        files: &[CodeFile],
        outlines: &[SourceOutline],
        meant: &[bool],
    ) -> (Vec<StudentProgram>, HashSet<usize>) {
        let linker = Linker::new(files, outlines, self.names);
        let may_start = (0..files.len()).filter(|&at| files[at].kind != CodeKind::Part && files[at].item.size > 0);
        let mut programs: Vec<_> = may_start.map(|main| linker.program_from(main)).collect();
        let users = programs.iter().filter(|program| outlines[program.main].has_main && meant[program.main]);
        let helpers: HashSet<_> =
            users.flat_map(|program| program.files.keys().copied().filter(|&part| part != program.main)).collect();
        programs.retain(|program| outlines[program.main].has_main || !helpers.contains(&program.main));
        (programs, helpers)
    }

    /// For each file. A folder that holds them all, such as `hw1-starter`, sets none aside.
    fn which_are_meant(&self, files: &[CodeFile]) -> Vec<bool> {
        let (Some(first), Some(last)) = (files.first(), files.last()) else { return Vec::new() };
        let shared = first.folder().iter().zip(last.folder()).take_while(|(one, other)| one == other).count();
        let is_meant = |file: &CodeFile| {
            let mut words = file.path[shared..].iter().flat_map(|part| words_of(part));
            !words.any(|word| NOT_MEANT_WORDS.contains(&word.text.as_str()) && !self.names.uses_word(&word.text))
        };
        files.iter().map(is_meant).collect()
    }

    /// A `main.c` that names no problem takes the one that its `p1.c` names.
    fn fits(&self, program: &StudentProgram, files: &[CodeFile], outlines: &[SourceOutline]) -> Vec<Option<PathFit>> {
        let own = self.names.of_path(&files[program.main].path);
        let parts = program.files.keys().filter(|&&part| !outlines[part].has_main);
        let borrowed =
            parts.map(|&part| self.names.of_path(&files[part].path)).max_by_key(|fits| fits.iter().copied().max());
        match borrowed {
            Some(fits) if own.iter().all(Option::is_none) => {
                let sure = |fit: Option<PathFit>| fit.filter(|fit| !fit.best.is_guess());
                fits.into_iter().map(|fit| sure(fit).map(|fit| fit.at_most(Fit::HoldsName(0)))).collect()
            }
            _ => own,
        }
    }

    fn remarks_on<'f>(
        &self,
        claim: &Claim,
        main: &CodeFile,
        rivals: impl Iterator<Item = &'f CodeFile>,
    ) -> Vec<Remark> {
        let (problem, file) = (self.problems[claim.problem.0], main.item.path());
        let is_built = |rival: &CodeFile| rival.kind == CodeKind::Executable && main.kind != CodeKind::Executable;
        let others = rivals.filter(|rival| !is_built(rival) && !rival.is_same_as(main));
        let others: Vec<_> = others.map(|rival| rival.item.path()).collect();
        let mut remarks = Vec::new();
        if self.problems.len() > 1 && claim.fit.is_some_and(|fit| fit.best.is_guess() || !fit.is_undisputed) {
            remarks.push(Remark::Guessed { problem: problem.into(), file: file.clone() });
        }
        if main.kind == CodeKind::Executable {
            remarks.push(Remark::NoSource { problem: problem.into(), file: file.clone() });
        }
        if !others.is_empty() {
            remarks.push(Remark::Chosen { problem: problem.into(), file, others });
        }
        remarks
    }
}

//! Writes any problem as an ICPC package in the format of 2025-09.

mod cases;
mod claims;
mod data;
mod description;
mod draft;
mod folders;
mod groups;
mod legacy;
mod metadata;
mod names;
mod programs;
mod settings;
mod submissions;

use std::path::Path;

use anyhow::Result;

use crate::judge::ProblemPrograms;
use crate::language::Workspace;
use crate::model::Listener;
use crate::model::results::package::{Addition, Loss, PackageResult};
use crate::problem::{Content, Documents, Problem};
use crate::run::interrupt;
use draft::PackageDraft;

pub struct PackageExport<'a> {
    pub workspace: &'a Workspace,
    pub out: &'a Path,
    /// How many new cases to take from each generator.
    pub generated: Option<u64>,
    pub jobs: usize,
    pub listener: Listener<'a>,
}

/// A package as far as it is written.
struct PackageWriter<'a> {
    problem: &'a Problem,
    programs: &'a ProblemPrograms<'a>,
    documents: Documents,
    draft: PackageDraft,
    result: PackageResult,
}

impl PackageExport<'_> {
    pub fn run(&self, problem: &Problem) -> Result<PackageResult> {
        problem.ensure_checker()?;
        if let Some(scoring) = &problem.scoring {
            scoring.ensure_filled()?;
        }
        let programs = ProblemPrograms::new(problem, self.workspace);
        let out = self.out.display().to_string();
        let result = PackageResult { heading: programs.heading(), out, ..PackageResult::default() };
        let (documents, draft) = (problem.documents()?, PackageDraft::new(self.out)?);
        let mut writer = PackageWriter { problem, programs: &programs, documents, draft, result };

        programs.prepare_checkers()?;
        let cases = self.make_cases(&programs, &writer.draft)?;
        writer.write_metadata(&cases)?;
        let helpers = writer.write_helpers()?;
        let folders = writer.plan_folders(&cases)?;
        writer.write_data(&cases, &folders, &helpers)?;
        writer.write_submissions(&cases, &folders)?;
        writer.result.generated_cases = cases.iter().filter(|case| case.is_generated).count();
        writer.note_what_is_left();

        interrupt::check()?;
        writer.draft.finish()?;
        Ok(writer.result)
    }
}

impl PackageWriter<'_> {
    fn note_what_is_left(&mut self) {
        let (problem, result) = (self.problem, &mut self.result);
        let unused = problem.expectations.skipped.iter().chain(&problem.case_files.unused);
        let is_copied = |name: &str| self.documents.files.contains_key(&name.replace("input_format_", "input_"));
        result.not_carried.extend(unused.filter(|part| !is_copied(&part.name)).cloned().map(Loss::Unused));
        let is_printed = problem.cases.iter().any(|case| matches!(case.input, Content::Printed(_)));
        if is_printed || self.documents.has_generators || !problem.inputs.generators.is_empty() {
            result.not_carried.push(Loss::Generators);
        }
        if self.programs.has_allowances() {
            result.not_carried.push(Loss::Allowances);
        }
        result.not_carried.extend(problem.mode.files().output.clone().map(|name| Loss::OutputFile { name }));
        if !self.draft.name().bytes().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit()) {
            result.to_add.push(Addition::FolderName);
        }
    }
}

/// JSON is also YAML, and needs no thought about what a bare word could be taken for.
fn yaml(value: &(impl serde::Serialize + ?Sized)) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

//! A Polygon package, standard or full.

mod groups;
mod programs;
mod solutions;
mod statement;
mod testsets;
mod xml;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::folder::Folder;
use super::{IoFiles, Problem};
use crate::language::{Library, OnlineJudge};
use crate::model::units::{parse_memory, parse_time};
use crate::util::files;
pub(super) use statement::documents;
use xml::Element;

pub const FILE: &str = "problem.xml";
/// The test set that submissions are judged on.
const MAIN_TESTSET: &str = "tests";

struct PolygonPackage<'a> {
    folder: &'a Folder,
    root: Element<'a>,
    testset: Element<'a>,
    library: Arc<Library>,
    problem: Problem,
}

pub(super) fn load(folder: &Folder) -> Result<Problem> {
    let path = folder.path(FILE)?;
    let text = files::read_settings(&path)?;
    // The parser refuses a DTD, and so all entities, and nests without recursion.
    let read = || read(folder, Element(roxmltree::Document::parse(text.trim_start())?.root_element()));
    read().with_context(|| path.display().to_string())
}

fn read(folder: &Folder, root: Element) -> Result<Problem> {
    let judging = root.first("judging").context("it has no <judging>, so it is not Polygon's")?;
    let testsets = judging.all("testset");
    let named = testsets.iter().copied().find(|testset| testset.get("name") == Some(MAIN_TESTSET));
    let testset = named.map_or_else(|| judging.child("testset"), Ok)?;

    let mut problem = Problem::generating_its_cases(root.get("short-name").map_or_else(|| folder.name(), Into::into));
    let names = root.all("names/name");
    let name = names.iter().find(|name| name.get("language") == Some("english")).or(names.first());
    problem.title = name.and_then(|name| name.get("value")).map(Into::into);
    problem.set_judge(OnlineJudge::Codeforces);
    problem.rules.forgives_crlf = true;
    problem.rules.points_are_percent = judging.is("treat-points-from-checker-as-percent");
    for other in testsets.iter().filter(|other| other.0 != testset.0) {
        let name = format!("the test set {}", other.get("name").unwrap_or_default());
        problem.expectations.skip(&name, "only one test set is used");
    }

    let library =
        Library { folders: Vec::from_iter(folder.optional("files")?), is_for_windows: true, ..Library::default() };
    let mut package = PolygonPackage { folder, root, testset, library: library.into(), problem };
    package.read_limits()?;
    package.read_files(judging)?;
    package.read_graders()?;
    package.read_helpers()?;
    package.read_tests()?;
    package.read_solutions()?;
    Ok(package.problem)
}

impl PolygonPackage<'_> {
    fn read_limits(&mut self) -> Result<()> {
        let (time, memory) = (self.testset.child("time-limit")?, self.testset.child("memory-limit")?);
        let limits = &mut self.problem.limits;
        limits.time = parse_time(&format!("{}ms", time.number::<u64>()?)).map_err(|cause| time.error(cause))?;
        limits.memory = parse_memory(&format!("{}B", memory.number::<u64>()?)).map_err(|cause| memory.error(cause))?;
        Ok(())
    }

    fn read_files(&mut self, judging: Element) -> Result<()> {
        if judging.get("run-count").is_some_and(|count| count != "1") {
            return Err(judging.error("has a run-count above 1, which is not supported"));
        }
        let file = |attribute: &str, standard: &str| match judging.get(attribute).filter(|name| *name != standard) {
            Some(name) if name.contains(['/', '\\']) || name.starts_with('.') => {
                Err(judging.error(format!("has the {attribute} {name:?}, which is no plain file name")))
            }
            name => Ok(name.map(Into::into)),
        };
        self.problem
            .mode
            .set_files(IoFiles { input: file("input-file", "stdin")?, output: file("output-file", "stdout")? })
    }

    /// A file that the package names.
    fn file(&self, name: &str) -> Result<PathBuf> {
        self.folder.file(&name.replace('\\', "/"))
    }

    fn optional_file(&self, name: &str) -> Result<Option<PathBuf>> {
        self.folder.has(&name.replace('\\', "/")).then(|| self.file(name)).transpose()
    }

    fn ensure_answers(&self) -> Result<()> {
        if let Some(case) = self.problem.cases.iter().find(|case| case.answer.is_none()) {
            ensure!(self.problem.can_answer(), "test {} has no answer file, and no solution is tagged main", case.name);
        }
        Ok(())
    }
}

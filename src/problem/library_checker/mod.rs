//! A problem of Library Checker, whose tests are all generated but the examples.

mod info;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::expectations::Labelled;
use super::folder::{self, Folder};
use super::{Case, Checker, Content, Convention, Helper, MOST_TESTS, Printing, Problem, Reference};
use crate::language::{Library, OnlineJudge, Source};
use crate::model::units::parse_time;
use crate::model::{Label, MIB};
use crate::util::files;
use info::{Info, ListedSolution, TestSeries};

pub const FILE: &str = "info.toml";
const HASHES: &str = "hash.json";
const COMMON: &str = "common";
const COMMON_HEADERS: [&str; 2] = ["random.h", "fastio.h"];
const REFERENCE: &str = "correct.cpp";
/// The site's, for every problem.
const MEMORY: u64 = 1024 * MIB;

pub(super) fn load(folder: &Folder) -> Result<Problem> {
    let path = folder.path(FILE)?;
    let info = folder::parse_toml(&files::read_settings(&path)?, &path)?;
    let mut problem = read(folder, &info).with_context(|| path.display().to_string())?;
    match folder.optional(HASHES)? {
        Some(path) => {
            let hashes = serde_json::from_str(&files::read_settings(&path)?);
            problem.case_files.hashes = Some(hashes.with_context(|| path.display().to_string())?);
        }
        None => problem.expectations.skip(HASHES, "it is missing, so the generated files are compared with nothing"),
    }
    Ok(problem)
}

/// The only problem of a checkout that was cut down to it, as for a zip.
pub(super) fn only_problem_in(checkout: &Folder) -> Result<Option<Folder>> {
    if common_in(&checkout.real).is_none() {
        return Ok(None);
    }
    let below = walkdir::WalkDir::new(&checkout.root).max_depth(3).sort_by_file_name().into_iter().flatten();
    let found: Vec<_> = below.filter(|entry| entry.file_name() == FILE).map(|entry| entry.into_path()).collect();
    match &found[..] {
        [] => Ok(None),
        [only] => Ok(Some(Folder { zip: checkout.zip.clone(), ..Folder::open(files::folder_of(only))? })),
        [first, ..] => bail!(
            "{} holds {} problems of Library Checker; name one, such as {}",
            checkout.root.display(),
            found.len(),
            files::folder_of(first).display()
        ),
    }
}

fn read(folder: &Folder, info: &Info) -> Result<Problem> {
    let mut problem = Problem::generating_its_cases(folder.name());
    problem.title = info.title.clone();
    problem.set_judge(OnlineJudge::Other);
    problem.limits.time = parse_time(&format!("{}s", info.timelimit)).context("timelimit")?;
    (problem.limits.memory, problem.limits.output) = (MEMORY, files::LARGEST_CASE);

    let programs = ProblemFiles { folder, library: Arc::new(library(folder, info)?) };
    let helper = |name: &Option<String>, usual| {
        let source = programs.source(name.as_deref().unwrap_or(usual))?;
        anyhow::Ok(Helper { source, convention: Convention::Testlib })
    };
    problem.name_checker(Checker::Programs(vec![helper(&info.checker, "checker.cpp")?]));
    problem.inputs.validators.push(helper(&info.verifier, "verifier.cpp")?);

    let count = info.tests.iter().fold(0, |count: usize, series| count.saturating_add(series.number));
    ensure!((1..=MOST_TESTS).contains(&count), "it must have from 1 to {MOST_TESTS} tests, but has {count}");
    for series in &info.tests {
        problem.cases.extend(programs.cases(series)?);
    }
    // Library Checker writes the later of two tests with one name over the earlier.
    let mut seen = HashSet::new();
    problem.cases.reverse();
    problem.cases.retain(|case| seen.insert(case.name.clone()));
    problem.cases.reverse();

    let reference = programs.solution(&ListedSolution::named(REFERENCE))?;
    problem.reference = Some(Reference::Program(reference.source.clone()));
    problem.expectations.submissions.push(reference);
    for listed in info.solutions.iter().filter(|listed| listed.name != REFERENCE) {
        problem.expectations.submissions.push(programs.solution(listed)?);
    }
    Ok(problem)
}

fn library(folder: &Folder, info: &Info) -> Result<Library> {
    let beside_zip = folder.zip.iter().filter_map(|zip| files::folder_of(zip).canonicalize().ok());
    let starts: Vec<_> = [folder.real.clone()].into_iter().chain(beside_zip).collect();
    // A checkout has it two folders above each problem.
    let common = starts.iter().flat_map(|start| start.ancestors().take(3)).find_map(common_in);
    let advice = "keep the problem in a checkout of Library Checker, or name that one's common/ with --include";
    Ok(Library {
        made: [("params.h".into(), info.params_header()?.into_bytes())].into(),
        folders: Vec::from_iter(common),
        lacking: COMMON_HEADERS.map(|name| (name.into(), advice.into())).into(),
        ..Library::default()
    })
}

/// A link of that name could lead anywhere.
fn common_in(folder: &Path) -> Option<PathBuf> {
    let common = folder.join(COMMON);
    let has_header = || folder::list(&common).is_ok_and(|names| names.iter().any(|name| name.ends_with(".h")));
    (!common.is_symlink() && has_header()).then_some(common)
}

struct ProblemFiles<'a> {
    folder: &'a Folder,
    library: Arc<Library>,
}

impl ProblemFiles<'_> {
    fn source(&self, name: &str) -> Result<Source> {
        let language = name.ends_with(".cpp").then(|| "cpp".into());
        Ok(Source { language, library: self.library.clone(), ..Source::of_problem(self.folder.file(name)?) })
    }

    fn cases(&self, series: &TestSeries) -> Result<Vec<Case>> {
        let stem = Path::new(&series.name).file_stem().unwrap_or_default().to_string_lossy();
        let is_stored = series.name.ends_with(".in");
        let generator = (!is_stored).then(|| self.source(&format!("gen/{}", series.name))).transpose()?;
        let case = |seed: usize| {
            let name = format!("{stem}_{seed:02}");
            let input = match &generator {
                Some(generator) => {
                    let source = Source { args: vec![seed.to_string()], ..generator.clone() };
                    Content::Printed(Printing { source, file: None }.into())
                }
                None => {
                    let stored = Path::new("gen").join(&series.name).with_file_name(format!("{name}.in"));
                    Content::File(self.folder.file(&stored.to_string_lossy())?)
                }
            };
            Ok(Case { name, input, answer: None, options: None })
        };
        (0..series.number).map(case).collect()
    }

    fn solution(&self, listed: &ListedSolution) -> Result<Labelled> {
        ensure!(!listed.name.is_empty(), "one of the solutions has no name");
        let name = format!("sol/{}", listed.name);
        let mut source = self.source(&name)?;
        if listed.function {
            let library = Arc::make_mut(&mut source.library);
            library.driver = Some(self.folder.file("grader/grader.cpp")?);
            library.folders.push(self.folder.path("grader")?);
        }
        Ok(Labelled { name, label: Label::Named(listed.label()), source, expectations: vec![listed.expectation()] })
    }
}

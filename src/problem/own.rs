//! Our own layout: a `problem.toml` that names the problem's parts.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::claims::{CRASHED, Labelled, REJECTED, WRONG};
use super::folder::Folder;
use super::{Checker, Convention, Generator, Helper, Problem, Reference, cases};
use crate::format::Format;
use crate::judge::{Comparison, Verdict};
use crate::language::Source;
use crate::units::{parse_memory, parse_size, parse_time};
use crate::{archive, files};

pub const FILE: &str = "problem.toml";
/// What `init` writes.
pub static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/problem/starter");
const USUAL_CASES: &str = "cases";

type Name = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    name: Option<String>,
    title: Option<String>,
    time_limit: Option<Spanned<Value>>,
    memory_limit: Option<Spanned<Value>>,
    output_limit: Option<Spanned<Value>>,
    reference_time_limit: Option<Spanned<Value>>,
    allowance: Option<bool>,
    empty_answers: bool,
    reference: Option<Name>,
    format: Option<Name>,
    generators: Vec<Name>,
    checker: Option<Name>,
    validator: Option<Name>,
    interactor: Option<Name>,
    convention: Convention,
    cases: Option<Name>,
    input_file: Option<Name>,
    output_file: Option<Name>,
    submissions: Submissions,
    languages: BTreeMap<Name, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Submissions {
    accepted: Vec<Name>,
    wrong_answer: Vec<Name>,
    time_limit_exceeded: Vec<Name>,
    memory_limit_exceeded: Vec<Name>,
    run_time_error: Vec<Name>,
    rejected: Vec<Name>,
}

struct Reader<'a> {
    folder: &'a Folder,
    text: &'a str,
    languages: BTreeMap<PathBuf, String>,
}

pub(super) fn load(folder: &Folder) -> Result<Problem> {
    let text = files::read_settings(&folder.path(FILE)?)?;
    let mut reader = Reader { folder, text: &text, languages: BTreeMap::new() };
    let settings: Settings = toml::from_str(&text)
        .map_err(|error| anyhow!("{}: {}", reader.place(error.span().unwrap_or_default()), error.message()))?;
    for (name, language) in &settings.languages {
        reader.languages.insert(reader.path(name)?, language.clone());
    }
    reader.problem(settings)
}

impl Reader<'_> {
    fn problem(&self, settings: Settings) -> Result<Problem> {
        let mut problem = Problem::new(settings.name.unwrap_or_else(|| self.folder.name()));
        problem.title = settings.title;
        let limits = &mut problem.limits;
        limits.time = self.amount(&settings.time_limit, parse_time)?.unwrap_or(limits.time);
        limits.memory = self.amount(&settings.memory_limit, parse_memory)?.unwrap_or(limits.memory);
        limits.output = self.amount(&settings.output_limit, parse_size)?.unwrap_or(limits.output);
        problem.reference_time = self.amount(&settings.reference_time_limit, parse_time)?;
        problem.allowance = settings.allowance.unwrap_or(true);
        problem.allows_empty_answers = settings.empty_answers;

        let helper = |name: &Name| anyhow::Ok(Helper { source: self.program(name)?, convention: settings.convention });
        problem.reference = settings.reference.map(|name| self.program(&name).map(Reference::Program)).transpose()?;
        problem.validators.extend(settings.validator.as_ref().map(helper).transpose()?);
        problem.interactor = settings.interactor.as_ref().map(helper).transpose()?;
        if let Some(name) = &settings.checker {
            problem.checker = match Comparison::named(name.get_ref().trim()) {
                Some(comparison) => Checker::BuiltIn(comparison.with_context(|| self.place(name.span()))?),
                None => Checker::Programs(vec![helper(name)?]),
            };
        }
        if let Some(name) = &settings.format {
            let path = self.path(name)?;
            problem.format =
                Some(Format::parse(&files::read_settings(&path)?).with_context(|| path.display().to_string())?);
            problem.generator = Some(Generator::Format);
        }
        if !settings.generators.is_empty() {
            let programs = settings.generators.iter().map(|name| self.program(name));
            problem.generator = Some(Generator::Programs(programs.collect::<Result<_>>()?));
        }

        if let Some(name) = settings.input_file.as_ref().or(settings.output_file.as_ref()) {
            ensure!(problem.interactor.is_none(), "{}: an interactive problem has no files", self.place(name.span()));
        }
        problem.input_file = settings.input_file.map(|name| self.bare_name(name)).transpose()?;
        problem.output_file = settings.output_file.map(|name| self.bare_name(name)).transpose()?;
        let stored = match &settings.cases {
            Some(name) => Some(self.path(name)?),
            None => self.folder.optional(USUAL_CASES)?,
        };
        if let Some(stored) = stored {
            ensure!(
                stored.is_dir() || archive::is_zip(&stored),
                "{} is not a folder or zip of cases",
                stored.display()
            );
            cases::discover(&[stored], &[])?.give_to(&mut problem);
        }
        problem.claims.submissions = self.labelled(&settings.submissions)?;
        Ok(problem)
    }

    fn labelled(&self, listed: &Submissions) -> Result<Vec<Labelled>> {
        let labels = [
            ("accepted", &listed.accepted, &[][..]),
            ("wrong_answer", &listed.wrong_answer, WRONG),
            ("time_limit_exceeded", &listed.time_limit_exceeded, &[Verdict::TLE]),
            ("memory_limit_exceeded", &listed.memory_limit_exceeded, &[Verdict::MLE]),
            ("run_time_error", &listed.run_time_error, CRASHED),
            ("rejected", &listed.rejected, REJECTED),
        ];
        let mut labelled = Vec::new();
        for (label, names, failures) in labels {
            for name in names {
                let source = Source { imports_neighbours: false, ..self.program(name)? };
                labelled.push(Labelled::new(name.get_ref(), label, source, failures));
            }
        }
        Ok(labelled)
    }

    fn place(&self, span: Range<usize>) -> String {
        let before = self.text.get(..span.start).unwrap_or(self.text);
        let (line, column) = before.split('\n').fold((0, 0), |(line, _), text| (line + 1, text.chars().count() + 1));
        format!("{}: line {line}, column {column}", self.folder.root.join(FILE).display())
    }

    /// A number, or a text with its unit.
    fn amount<T>(&self, value: &Option<Spanned<Value>>, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
        let Some(value) = value else { return Ok(None) };
        let text = value.get_ref().as_str().map_or_else(|| value.get_ref().to_string(), Into::into);
        parse(&text).map(Some).with_context(|| self.place(value.span()))
    }

    /// Either kind of slash separates folders.
    fn path(&self, name: &Name) -> Result<PathBuf> {
        let path = match name.get_ref().trim() {
            "" => Err(anyhow!("the name is empty")),
            text => self.folder.path(&text.replace('\\', "/")),
        };
        path.with_context(|| self.place(name.span()))
    }

    fn program(&self, name: &Name) -> Result<Source> {
        let path = self.path(name)?;
        Ok(Source { language: self.languages.get(&path).cloned(), ..Source::of_problem(path) })
    }

    /// A file in a run's working folder.
    fn bare_name(&self, name: Name) -> Result<String> {
        parse_file_name(name.get_ref()).with_context(|| self.place(name.span()))
    }
}

pub fn parse_file_name(text: &str) -> Result<String> {
    let text = text.trim();
    if Path::new(text).file_name().is_none_or(|file| file != text) || text.contains(['\\', '\0']) {
        bail!("{text:?} must be a file name without a folder");
    }
    Ok(text.into())
}

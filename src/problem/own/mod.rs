//! Our own layout: a `problem.toml` that names the problem's parts.

mod groups;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use globset::Glob;
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::expectations::{
    CRASHED, Expectation, ExpectedScore, Labelled, REJECTED, ScoreRange, WRONG, matches_or_holds,
};
use super::folder::{self, Folder};
use super::{CaseHome, Checker, Convention, Helper, IoFiles, Problem, Reference, cases};
use crate::format::Format;
use crate::language::{OnlineJudge, Source};
use crate::model::units::{parse_memory, parse_size, parse_time};
use crate::model::{Comparison, Verdict};
use crate::util::{archive, files};
use groups::GroupKeys;

pub const FILE: &str = "problem.toml";
/// What `init` writes.
pub static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/problem/starter");
const USUAL_CASES: &str = "cases";

type Spelled = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ProblemFile {
    name: Option<String>,
    title: Option<String>,
    judge: Option<Spelled>,
    url: Option<String>,
    time_limit: Option<Spanned<Value>>,
    memory_limit: Option<Spanned<Value>>,
    output_limit: Option<Spanned<Value>>,
    reference_time_limit: Option<Spanned<Value>>,
    allowance: Option<bool>,
    empty_answers: bool,
    reference: Option<Spelled>,
    format: Option<Spelled>,
    generators: Vec<Spelled>,
    checker: Option<Spelled>,
    validator: Option<Spelled>,
    interactor: Option<Spelled>,
    passes: Option<Spanned<u32>>,
    convention: Convention,
    cases: Option<Spelled>,
    samples: Option<Vec<Spelled>>,
    groups: Vec<GroupKeys>,
    files: Vec<Spelled>,
    input_file: Option<Spelled>,
    output_file: Option<Spelled>,
    submissions: Submissions,
    languages: BTreeMap<Spelled, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Submissions {
    accepted: Vec<Spelled>,
    wrong_answer: Vec<Spelled>,
    time_limit_exceeded: Vec<Spelled>,
    memory_limit_exceeded: Vec<Spelled>,
    run_time_error: Vec<Spelled>,
    rejected: Vec<Spelled>,
    scores: BTreeMap<Spelled, ScoreRange>,
}

struct ProblemReader<'a> {
    folder: &'a Folder,
    text: &'a str,
    languages: BTreeMap<PathBuf, String>,
}

pub(super) fn load(folder: &Folder) -> Result<Problem> {
    let path = folder.path(FILE)?;
    let text = files::read_settings(&path)?;
    let settings: ProblemFile = folder::parse_toml(&text, &path)?;
    let mut reader = ProblemReader { folder, text: &text, languages: BTreeMap::new() };

    for (name, language) in &settings.languages {
        reader.languages.insert(reader.path(name)?, language.clone());
    }
    reader.problem(settings)
}

impl ProblemReader<'_> {
    fn problem(&self, settings: ProblemFile) -> Result<Problem> {
        let mut problem = Problem::new(settings.name.unwrap_or_else(|| self.folder.name()));
        problem.title = settings.title;
        if let Some(name) = &settings.judge {
            let unknown = || format!("{}: the judges are boj, codeforces, atcoder and kattis", self.place(name.span()));
            problem.set_judge(OnlineJudge::recognise(name.get_ref()).with_context(unknown)?);
        } else if let Some(judge) = settings.url.as_deref().and_then(OnlineJudge::recognise) {
            problem.set_judge(judge);
        }
        let limits = &mut problem.limits;
        limits.time = self.amount(&settings.time_limit, parse_time)?.unwrap_or(limits.time);
        limits.memory = self.amount(&settings.memory_limit, parse_memory)?.unwrap_or(limits.memory);
        limits.output = self.amount(&settings.output_limit, parse_size)?.unwrap_or(limits.output);
        problem.rules.reference_time = self.amount(&settings.reference_time_limit, parse_time)?;
        problem.rules.allowance = settings.allowance.unwrap_or(true);
        problem.rules.allows_empty_answers = settings.empty_answers;

        let helper =
            |name: &Spelled| anyhow::Ok(Helper { source: self.program(name)?, convention: settings.convention });
        problem.reference = settings.reference.map(|name| self.program(&name).map(Reference::Program)).transpose()?;
        problem.inputs.validators.extend(settings.validator.as_ref().map(helper).transpose()?);
        if let Some(name) = &settings.interactor {
            problem.mode.set_interactor(helper(name)?).with_context(|| self.place(name.span()))?;
        }
        if let Some(name) = &settings.checker {
            problem.name_checker(match Comparison::named(name.get_ref().trim()) {
                Some(comparison) => Checker::BuiltIn(comparison.with_context(|| self.place(name.span()))?),
                None => Checker::Programs(vec![helper(name)?]),
            });
        }
        if let Some(name) = &settings.format {
            let path = self.path(name)?;
            problem.inputs.format =
                Some(Format::parse(&files::read_settings(&path)?).with_context(|| path.display().to_string())?);
        }
        problem.inputs.generators =
            settings.generators.iter().map(|call| self.generator(call)).collect::<Result<_>>()?;

        if let Some(name) = settings.input_file.as_ref().or(settings.output_file.as_ref()) {
            let files = IoFiles {
                input: self.file_name(&settings.input_file)?,
                output: self.file_name(&settings.output_file)?,
            };
            problem.mode.set_files(files).with_context(|| self.place(name.span()))?;
        }
        if let Some(passes) = &settings.passes {
            problem.mode.set_passes(*passes.get_ref()).with_context(|| self.place(passes.span()))?;
        }
        let stored = match &settings.cases {
            Some(name) => Some(self.path(name)?),
            None => self.folder.optional(USUAL_CASES)?,
        };
        problem.case_files.home = Some(CaseHome::plain(stored.clone().unwrap_or(self.folder.root.join(USUAL_CASES))));
        if let Some(stored) = stored {
            let holds_cases = stored.is_dir() || archive::is_zip(&stored);
            ensure!(holds_cases, "{} is not a folder or zip of cases", stored.display());
            cases::discover(&[stored], &[])?.give_to(&mut problem);
        }
        if let Some(globs) = &settings.samples {
            problem.samples = Some(self.cases_matching(globs, &problem)?.into_iter().collect());
        }
        if !settings.groups.is_empty() {
            let scoring = self.scoring(&settings.groups, &problem)?;
            problem.set_scoring(scoring).with_context(|| self.folder.root.join(FILE).display().to_string())?;
        }
        for pattern in &settings.files {
            problem.handed_in_as.push(self.glob(pattern)?.glob().into());
        }
        problem.expectations.submissions = self.labelled(&settings.submissions, problem.scoring.is_some())?;
        Ok(problem)
    }

    fn labelled(&self, listed: &Submissions, has_groups: bool) -> Result<Vec<Labelled>> {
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
                let source = self.submission(name)?;
                labelled.push(Labelled::new(name.get_ref(), label, source, failures));
            }
        }
        for (name, &range) in &listed.scores {
            ensure!(has_groups, "{}: an expected score needs [[groups]]", self.place(name.span()));
            let source = self.submission(name)?;
            let expectation = Expectation { score: Some(ExpectedScore::Within(range)), ..Expectation::default() };
            match labelled.iter_mut().find(|known| known.source.path == source.path) {
                Some(known) => known.expectations.push(expectation),
                None => labelled.push(Labelled {
                    expectations: vec![expectation],
                    ..Labelled::new(name.get_ref(), &format!("score {range}"), source, &[])
                }),
            }
        }
        Ok(labelled)
    }

    fn place(&self, span: Range<usize>) -> String {
        folder::place(&self.folder.root.join(FILE), self.text, span)
    }

    /// A number, or a text with its unit.
    fn amount<T>(&self, value: &Option<Spanned<Value>>, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
        let Some(value) = value else { return Ok(None) };
        let text = value.get_ref().as_str().map_or_else(|| value.get_ref().to_string(), Into::into);
        parse(&text).map(Some).with_context(|| self.place(value.span()))
    }

    /// Either kind of slash separates folders.
    fn path(&self, name: &Spelled) -> Result<PathBuf> {
        let path = match name.get_ref().trim() {
            "" => Err(anyhow!("the name is empty")),
            text => self.folder.path(&text.replace('\\', "/")),
        };
        path.with_context(|| self.place(name.span()))
    }

    fn program(&self, name: &Spelled) -> Result<Source> {
        let path = self.path(name)?;
        Ok(Source { language: self.languages.get(&path).cloned(), ..Source::of_problem(path) })
    }

    fn submission(&self, name: &Spelled) -> Result<Source> {
        Ok(Source { is_trusted: false, ..self.program(name)? })
    }

    /// A program, which arguments may follow.
    fn generator(&self, call: &Spelled) -> Result<Source> {
        let words = split_call(call.get_ref(), &self.folder.root).with_context(|| self.place(call.span()))?;
        Ok(Source { args: words.args, ..self.program(&Spanned::new(call.span(), words.program))? })
    }

    fn glob(&self, pattern: &Spelled) -> Result<Glob> {
        let text = pattern.get_ref().trim().replace('\\', "/");
        Glob::new(text.trim_end_matches('/')).with_context(|| self.place(pattern.span()))
    }

    /// The names of the cases that a glob matches, or that lie in a folder that one matches.
    fn cases_matching(&self, patterns: &[Spelled], problem: &Problem) -> Result<Vec<String>> {
        let globs = patterns.iter().map(|one| Ok(self.glob(one)?.compile_matcher())).collect::<Result<Vec<_>>>()?;
        let names = problem.cases.iter().map(|case| case.name.clone());
        Ok(names.filter(|name| globs.iter().any(|glob| matches_or_holds(glob, name))).collect())
    }

    /// A file in a run's working folder.
    fn file_name(&self, name: &Option<Spelled>) -> Result<Option<String>> {
        name.as_ref().map(|name| parse_file_name(name.get_ref()).with_context(|| self.place(name.span()))).transpose()
    }
}

pub struct ProgramCall {
    pub program: String,
    pub args: Vec<String>,
}

/// Splits `gen.py 20 1000` as a shell would. The program's own name may hold unquoted spaces.
pub fn split_call(text: &str, folder: &Path) -> Result<ProgramCall> {
    let text = text.trim();
    let mut ends = text.match_indices(char::is_whitespace).map(|(at, _)| at).chain([text.len()]).rev();
    let named = ends.find(|&end| folder.join(text[..end].replace('\\', "/")).exists());
    let rest = &text[named.unwrap_or(0)..];
    let mut args = shlex::split(rest).with_context(|| format!("a quote in {text:?} is not closed"))?;
    let program = match named {
        Some(end) => text[..end].into(),
        None if args.is_empty() => String::new(),
        None => args.remove(0),
    };
    Ok(ProgramCall { program, args })
}

pub fn parse_file_name(text: &str) -> Result<String> {
    let text = text.trim();
    let is_bare = Path::new(text).file_name() == Some(text.as_ref()) && !text.contains(['\\', '\0']);
    ensure!(is_bare, "{text:?} must be a file name without a folder");
    Ok(text.into())
}

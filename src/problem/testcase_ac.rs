//! A testcase.ac folder, where each file's name gives its role.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::expectations::{Labelled, REJECTED};
use super::folder::{self, Folder};
use super::{Case, CaseHome, Checker, Content, Convention, Helper, Printing, Problem, cases};
use crate::language::{OnlineJudge, Source};
use crate::model::units::{parse_memory, parse_time};
use crate::model::{Comparison, Spacing, TokenRules};
use crate::run::Blob;

const METADATA: &str = "metadata.yaml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct SiteMetadata {
    title: Option<String>,
    time_limit_ms: Option<u64>,
    memory_limit_mb: Option<u64>,
    is_special_judge: bool,
    output_only: bool,
    codes: Option<BTreeMap<String, String>>,
    external_link: IgnoredAny,
    authors: IgnoredAny,
}

pub(super) fn recognises(folder: &Folder) -> Result<bool> {
    Ok(folder.has(METADATA) || folder::list(&folder.root)?.iter().any(|name| role(name) == "correct"))
}

pub(super) fn load(folder: &Folder) -> Result<Problem> {
    let metadata: SiteMetadata = folder::read_yaml(folder.optional(METADATA)?)?;
    let mut problem = Problem::new(folder.name());
    apply(&metadata, &mut problem).with_context(|| folder.root.join(METADATA).display().to_string())?;
    if !is_baekjoon(&std::path::absolute(&folder.root)?) {
        problem.set_judge(OnlineJudge::Other);
    }
    problem.case_files.home = Some(CaseHome { prefix: "additional_", ..CaseHome::plain(&folder.root) });
    problem.rules.trims_for_checker = true;
    problem.expectations.generators_are_cases = true;

    let names: BTreeSet<_> =
        folder::list(&folder.root)?.into_iter().filter(|name| !folder.root.join(name).is_dir()).collect();
    let codes = metadata.codes.unwrap_or_default();
    for name in codes.keys() {
        ensure!(names.contains(name), "{METADATA} gives a language for {name}, which is missing");
    }
    let answer_of = |name: &str| {
        let answer = if role(name) == "singlegen" { format!("{name}.out") } else { name.replacen(".in", ".out", 1) };
        names.get(&answer).filter(|&answer| answer != name)
    };
    let answers: BTreeSet<_> = names.iter().filter_map(|name| answer_of(name)).collect();
    for name in names.iter().filter(|name| !answers.contains(name)) {
        let path = folder.path(name)?;
        let language = codes.get(name).cloned().or_else(|| name.ends_with(".cpp").then(|| "cpp23".into()));
        let source = Source { language, ..Source::of_problem(&path) };
        let answer = answer_of(name).map(|answer| folder.path(answer).map(Content::File)).transpose()?;
        let case = |input| Case { name: name.clone(), input, answer, options: None };
        let helper = |source| Helper { source, convention: Convention::Testlib };
        match (name.as_str(), role(name)) {
            (METADATA | "description.md", _) => {}
            ("validator.cpp", _) => problem.inputs.validators.push(helper(source)),
            ("checker.cpp", _) => problem.mode.set_checker(Checker::Programs(vec![helper(source)])),
            (_, "correct") => problem.expectations.submissions.push(Labelled::new(name, "correct", source, &[])),
            (_, "rejected") => problem.expectations.submissions.push(Labelled::new(name, "rejected", source, REJECTED)),
            (_, "generator") => problem.inputs.generators.push(source),
            (_, "singlegen") => problem.cases.push(case(Content::Printed(Printing { source, file: None }.into()))),
            _ if name.starts_with("testcase") || name.contains(".in") => problem.cases.push(case(Content::File(path))),
            _ => problem.expectations.skip(name, "its name gives it no role"),
        }
    }
    problem.cases.sort_by_cached_key(|case| (!case.name.starts_with("sample"), cases::natural_order(&case.name)));
    // C# is the site's one language that the built-in table lacks.
    problem.reference = problem.expectations.reference_by(|name| name.ends_with(".cs").into());
    if metadata.output_only {
        problem.cases =
            vec![Case { name: "empty".into(), input: Content::Held(Blob::default()), answer: None, options: None }];
    }
    Ok(problem)
}

fn apply(metadata: &SiteMetadata, problem: &mut Problem) -> Result<()> {
    problem.title = metadata.title.clone();
    // The site reads a limit of 0 as none given.
    if let Some(millis @ 1..) = metadata.time_limit_ms {
        problem.limits.time = parse_time(&format!("{millis}ms")).context("timeLimitMs")?;
    }
    if let Some(mib @ 1..) = metadata.memory_limit_mb {
        problem.limits.memory = parse_memory(&mib.to_string()).context("memoryLimitMb")?;
    }
    let usual = Comparison::Tokens(TokenRules { spacing: Spacing::SameWidth, ..TokenRules::default() });
    problem.mode.set_checker(if metadata.is_special_judge { Checker::Missing } else { Checker::BuiltIn(usual) });
    Ok(())
}

/// `correct` for both `correct.py` and `correct_fast.cpp`.
fn role(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.split_once('_').map_or(stem, |(role, _)| role)
}

/// Only `testcase/boj/` has allowances. A folder copied out of that tree most likely came from it.
fn is_baekjoon(folder: &Path) -> bool {
    let kind = folder.ancestors().skip(1).find(|above| above.parent().is_some_and(|top| top.ends_with("testcase")));
    kind.is_none_or(|kind| kind.ends_with("boj"))
}

//! What a problem is made of: its files, and digests of their content.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::ProblemPrograms;
use crate::language::Key;
use crate::model::results::{Heading, JSON_VERSION, Origin};
use crate::problem::{Case, CaseOptions, Checker, Content, Mode, Printing, Problem};
use crate::run::cpu_model;
use crate::util::files::{self, LARGEST_CASE};
use crate::util::parallel;

impl ProblemPrograms<'_> {
    /// The real paths of the problem's own programs.
    pub fn paths(&self) -> HashSet<PathBuf> {
        self.all.iter().filter_map(|own| own.source.path.canonicalize().ok()).collect()
    }

    /// Its programs and the files of its cases.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let contents = self.problem.cases.iter().flat_map(|case| [&case.input].into_iter().chain(&case.answer));
        let stored = contents.filter_map(|content| match content {
            Content::Held(_) => None,
            Content::File(path) => Some(path.as_path()),
            Content::Printed(printing) => Some(printing.source.path.as_path()),
        });
        stored.chain(self.all.iter().map(|own| own.source.path.as_path()))
    }

    pub fn heading(&self) -> Heading {
        let Problem { name, title, limits, .. } = self.problem;
        let confined = self.workspace.machine.is_confined();
        let judge = self.judge_settings().name.as_ref().map(|name| format!("as on {name}"));
        let title = [title.clone(), judge].into_iter().flatten().reduce(|title, judge| format!("{title}; {judge}"));
        Heading { version: JSON_VERSION, problem: name.clone(), title, limits: (*limits).into(), confined }
    }

    /// With the digests of everything but the cases and the base limits.
    pub fn origin(&self) -> Origin {
        let (problem, rules) = (self.problem, &self.problem.rules);
        let mut parts = BTreeMap::<String, Vec<String>>::new();
        let mut add = |what: &str, part| parts.entry(what.into()).or_default().push(part);
        for own in &self.all {
            // One that cannot be read is reported if it is ever needed.
            let digest = self.workspace.builder.digest(own.source).unwrap_or_default();
            let args: String = own.source.args.iter().map(|arg| format!("\0{arg}")).collect();
            add(&own.role.name(), format!("{digest} {:?}{args}", own.convention));
        }
        if let Mode::Batch { checker: Checker::BuiltIn(comparison), .. } = problem.mode {
            add("checker", format!("{comparison:?}"));
        }
        if let Some(format) = &problem.inputs.format {
            add("input description", format.text_with_ranges());
        }
        let settings = (rules.allowance, rules.helper_limits, rules.reference_time, rules.allows_empty_answers);
        add("problem settings", format!("{settings:?} {:?}", problem.mode.files()));
        add("problem settings", format!("{:?}", self.judge_settings()));
        add("problem settings", digest_of_options(&rules.usual_options));
        if let Some(scoring) = &problem.scoring {
            add("groups", format!("{scoring:?}"));
        }
        for (language, included) in &rules.included.0 {
            let files = included.iter().flat_map(|(name, content)| [name.as_bytes(), content]);
            add("included files", Key::new(language).with_all(files).name());
        }
        Origin {
            tribunal: env!("CARGO_PKG_VERSION").into(),
            digests: parts.into_iter().map(|(what, parts)| (what, Key::new("parts").with_all(parts).name())).collect(),
            cpus: vec![cpu_model().unwrap_or_else(|| std::env::consts::ARCH.into())],
        }
    }

    /// The same however the files were saved.
    pub fn digest_of_cases(&self, jobs: usize) -> Result<String> {
        let each = parallel::map(&self.problem.cases, jobs, |case| self.digest_of_case(case))?;
        Ok(Key::new("cases").with_all(each).name())
    }

    fn digest_of_case(&self, case: &Case) -> Result<String> {
        let bytes = |content: &Content, clean: fn(Vec<u8>) -> Vec<u8>| match content {
            Content::Held(bytes) => Ok(bytes.to_vec()),
            Content::File(path) if files::is_special(path) => Ok(Vec::new()),
            Content::File(path) => files::read(path, LARGEST_CASE).map(clean),
            Content::Printed(printing) => {
                let Printing { source, file } = &**printing;
                let call = source.args.iter().chain(file).cloned();
                Ok(bstr::join("\0", [self.workspace.builder.digest(source)?].into_iter().chain(call)))
            }
        };
        let mut key = Key::new(&case.name).with(bytes(&case.input, files::clean_input)?);
        key = key.with_all(case.answer.as_ref().map(|answer| bytes(answer, files::clean)).transpose()?);
        Ok(key.with_all(case.options.as_deref().map(digest_of_options)).name())
    }
}

fn digest_of_options(options: &CaseOptions) -> String {
    let CaseOptions { args, files, checker_args, group_args, validator_args, comparison, .. } = options;
    let checker_args = [&checker_args[..], group_args].concat();
    let settings = format!("{:?}", (args, checker_args, validator_args.values(), comparison));
    Key::new(&settings).with_all(files.iter().flat_map(|(name, content)| [name.as_bytes(), content])).name()
}

//! What a problem is made of: its files, and digests of their content.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Jury;
use crate::files::{self, LARGEST_CASE};
use crate::language::Key;
use crate::parallel;
use crate::problem::{Case, Checker, Content, Extras, Reference};

impl Jury<'_> {
    /// The real paths of the problem's own programs.
    pub fn programs(&self) -> HashSet<PathBuf> {
        self.members.iter().filter_map(|member| member.source.path.canonicalize().ok()).collect()
    }

    /// Its programs and the files of its cases.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let contents = self.problem.cases.iter().flat_map(|case| [&case.input].into_iter().chain(&case.answer));
        let stored = contents.filter_map(|content| match content {
            Content::Held(_) => None,
            Content::File(path) => Some(path.as_path()),
            Content::Printed(source) => Some(source.path.as_path()),
        });
        stored.chain(self.members.iter().map(|member| member.source.path.as_path()))
    }

    /// Of everything but the cases and the base limits.
    pub fn digests(&self) -> BTreeMap<String, String> {
        let problem = self.problem;
        let mut parts = BTreeMap::<&str, Vec<String>>::new();
        let mut add = |what, part| parts.entry(what).or_default().push(part);
        for member in &self.members {
            // One that cannot be read is reported if it is ever needed.
            add(member.role.name(), self.builder.digest(member.source).unwrap_or_default());
            add(member.role.name(), format!("{:?}", member.role));
        }
        if let Some(Reference::BuiltIn(_)) = problem.reference {
            add("reference", "built in".into());
        }
        if let Checker::BuiltIn(comparison) = problem.checker {
            add("checker", format!("{comparison:?}"));
        }
        if let Some(format) = &problem.format {
            add("input description", format!("{format:?}"));
        }
        let limits = (problem.allowance, problem.helper_limits, problem.reference_time);
        add("problem settings", format!("{:?}", (limits, &problem.input_file, &problem.output_file)));
        if let Some(extras) = &problem.extras {
            add("problem settings", digest_of_extras(extras));
        }
        for (language, included) in &problem.included.0 {
            let files = included.iter().flat_map(|(name, content)| [name.as_bytes(), content]);
            add("included files", Key::new(language).with_all(files).name());
        }
        parts.into_iter().map(|(what, parts)| (what.into(), Key::new(what).with_all(parts).name())).collect()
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
            Content::Printed(source) => self.builder.digest(source).map(String::into_bytes),
        };
        let mut key = Key::new(&case.name).with(bytes(&case.input, files::clean_input)?);
        key = key.with_all(case.answer.as_ref().map(|answer| bytes(answer, files::clean)).transpose()?);
        Ok(key.with_all(case.extras.as_deref().map(digest_of_extras)).name())
    }
}

fn digest_of_extras(Extras { args, files, checker_args, validator_args, comparison }: &Extras) -> String {
    let settings = format!("{:?}", (args, checker_args, validator_args.values(), comparison));
    Key::new(&settings).with_all(files.iter().flat_map(|(name, content)| [name.as_bytes(), content])).name()
}

//! A package's validators and included files, and how any of its programs is built.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::{FILE, Package, VALIDATOR_FOLDERS, list};
use crate::language::{Included, Source};
use crate::problem::{Checker, Convention, Helper, Problem, folder};
use crate::util::files::{self, LARGEST_BINARY, LARGEST_SOURCE};

const CPP_ENDINGS: [&str; 5] = ["cpp", "cc", "cxx", "c++", "C"];

impl Package<'_> {
    pub(super) fn source(&self, path: PathBuf) -> Result<Source> {
        let mut source = Source { constants: self.constants.clone(), ..Source::new(&path) };
        let inner: Vec<_> = files::walk(&path).map(|entry| Ok(entry?.into_path())).collect::<Result<_>>()?;
        for file in inner.iter().chain([&path]).filter(|file| file.is_file()) {
            source.language = source.language.or(dialect(file)?.map(Into::into));
        }
        Ok(source)
    }

    fn helper(&self, path: PathBuf) -> Result<Helper> {
        Ok(Helper { source: Source { is_trusted: true, ..self.source(path)? }, convention: Convention::Kattis })
    }

    /// Each file or folder in the package's folder `name` is a program.
    pub(super) fn helpers_in(&self, name: &str) -> Result<Vec<Helper>> {
        let Some(top) = self.folder.optional(name)? else { return Ok(Vec::new()) };
        let is_header = |name: &String| name.ends_with(".h") || name.ends_with(".hpp");
        list(&top)?.into_iter().filter(|name| !is_header(name)).map(|name| self.helper(top.join(name))).collect()
    }

    pub(super) fn read_validators(&mut self) -> Result<()> {
        for top in VALIDATOR_FOLDERS {
            for validator in self.helpers_in(top)? {
                let name = format!("{top}/{}", validator.source.file_name());
                let Problem { expectations, inputs, .. } = &mut self.problem;
                match name.rsplit_once('.') {
                    Some((_, "ctd")) => expectations.skip(&name, "Checktestdata validators are not supported"),
                    Some((_, "viva")) => expectations.skip(&name, "VIVA validators are not supported"),
                    _ => inputs.validators.push(validator),
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_checkers(&mut self) -> Result<()> {
        let mut checkers = self.output_validators()?;
        let interactive = self.metadata.has_trait("interactive");
        let shown = self.folder.root.display();
        if interactive || self.metadata.has_trait("custom") || self.metadata.has_trait("multi-pass") {
            ensure!(!checkers.is_empty(), "{shown}: {FILE} calls for an output validator, but there is none");
        } else if self.metadata.is_legacy() && !checkers.is_empty() {
            self.problem.expectations.skip("output_validators", "problem.yaml does not say `validation: custom`");
            checkers.clear();
        }
        if interactive {
            ensure!(checkers.len() == 1, "{shown}: an interactive problem takes exactly one output validator");
            self.problem.mode.set_interactor(checkers.remove(0))?;
        }
        self.problem.mode.set_checker(if checkers.is_empty() { Checker::PerCase } else { Checker::Programs(checkers) });
        if self.metadata.has_trait("multi-pass") {
            self.problem.mode.set_passes(self.metadata.most_passes()).with_context(|| format!("{shown}: {FILE}"))?;
        }
        Ok(())
    }

    fn output_validators(&self) -> Result<Vec<Helper>> {
        let Some(top) = self.folder.optional("output_validator")? else { return self.helpers_in("output_validators") };
        // The drafts put the program in a folder of its own.
        let program = match &list(&top)?[..] {
            [only] if top.join(only).is_dir() => top.join(only),
            _ => top,
        };
        Ok(vec![self.helper(program)?])
    }

    pub(super) fn read_included(&mut self) -> Result<()> {
        let Some(top) = self.folder.optional("include")? else { return Ok(()) };
        let mut included = Included::default();
        for language in list(&top)? {
            let tree = folder::read_tree(&top.join(&language), LARGEST_BINARY)?;
            let filled = tree.into_iter().map(|(name, content)| Ok((name, self.constants.fill_in(content)?)));
            included.0.insert(language, filled.collect::<Result<_>>()?);
        }
        self.problem.rules.included = Arc::new(included);
        Ok(())
    }
}

/// The language, where the format means another than the file's name does by itself.
fn dialect(file: &Path) -> Result<Option<&'static str>> {
    let asks_for_python2 = || {
        let text = files::read(file, LARGEST_SOURCE)?;
        anyhow::Ok(text.lines().next().is_some_and(|line| line.starts_with(b"#!") && line.contains_str("python2")))
    };
    Ok(match file.extension().and_then(|ending| ending.to_str()) {
        Some("py2") => Some("python2"),
        Some("py") if asks_for_python2()? => Some("python2"),
        Some(ending) if CPP_ENDINGS.contains(&ending) => Some("cpp23"),
        _ => None,
    })
}

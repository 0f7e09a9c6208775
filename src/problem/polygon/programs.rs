//! A Polygon package's checker, interactor, validators and graders, and how any of its programs is built.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::PolygonPackage;
use super::xml::Element;
use crate::language::{Included, OnlineJudge, Source};
use crate::problem::{Checker, Convention, Helper};
use crate::util::files::{self, LARGEST_SOURCE};
use crate::util::regex;

/// Polygon saves a Python solution as `solution.py`, for the grader `main.py` to import.
const PYTHON_GRADER: &str = "main.py";
const PYTHON_STARTER: &str = include_str!("start_grader.py");

impl PolygonPackage<'_> {
    /// The program in the `<source>` of this element.
    pub(super) fn source(&self, holder: Element) -> Result<Source> {
        let source = holder.child("source")?;
        Ok(Source {
            language: source.get("type").and_then(language_of).map(Into::into),
            library: self.library.clone(),
            judge: OnlineJudge::Codeforces,
            ..Source::of_problem(self.file(source.need("path")?)?)
        })
    }

    fn helper(&self, holder: Element) -> Result<Helper> {
        Ok(Helper { source: self.source(holder)?, convention: Convention::Testlib })
    }

    pub(super) fn read_helpers(&mut self) -> Result<()> {
        // Old packages have their one validator directly among the assets.
        for validator in [self.root.all("assets/validators/validator"), self.root.all("assets/validator")].concat() {
            self.problem.inputs.validators.push(self.helper(validator)?);
        }
        let interactor = self.root.first("assets/interactor");
        if let Some(interactor) = interactor {
            self.problem.mode.set_interactor(self.helper(interactor)?)?;
        }
        if interactor.is_none() || self.root.first("assets/checker").is_some() {
            let checker = self.helper(self.root.child("assets/checker")?)?;
            self.problem.name_checker(Checker::Programs(vec![checker]));
        }
        Ok(())
    }

    /// Other checkers may be built on a testlib that takes no such arguments.
    pub(super) fn checker_asks_for_group(&self) -> Result<bool> {
        let Some(checker) = self.problem.mode.checker_programs().first() else { return Ok(false) };
        let text = files::read(&checker.source.path, LARGEST_SOURCE)?;
        Ok(regex!(r"\bchecker\s*\.\s*(group|testset)\s*\(").is_match(&files::decode(&text)))
    }

    /// The resources that are built along with each solution.
    pub(super) fn read_graders(&mut self) -> Result<()> {
        let mut included = BTreeMap::<String, BTreeMap<String, Vec<u8>>>::new();
        for resource in self.root.all("files/resources/file") {
            if !resource.all("assets/asset").iter().any(|asset| asset.get("name") == Some("solution")) {
                continue;
            }
            let path = self.file(resource.need("path")?)?;
            let content = files::clean(files::read(&path, LARGEST_SOURCE)?);
            for kind in resource.get("for-types").unwrap_or("cpp").split([';', ',']) {
                let language = match kind.trim().split(|letter: char| !letter.is_ascii_alphabetic()).next() {
                    Some("python") => "python3",
                    Some("" | "h") | None => "cpp",
                    Some("pas" | "delphi") => "pascal",
                    Some(language) => language,
                };
                included.entry(language.into()).or_default().insert(Source::new(&path).file_name(), content.clone());
            }
        }
        if let Some(python) = included.get_mut("python3").filter(|files| files.contains_key(PYTHON_GRADER)) {
            let own = serde_json::to_string(&Vec::from_iter(python.keys()))?;
            python.insert("__main__.py".into(), PYTHON_STARTER.replace("[\"main.py\"]", &own).into_bytes());
        }
        self.problem.rules.included = Arc::new(Included(included));
        Ok(())
    }
}

/// For a type such as `cpp.g++17` or `python.pypy3-64`. Without one, the file's name decides.
fn language_of(kind: &str) -> Option<&'static str> {
    Some(match kind.split_once('.')? {
        ("cpp", "g++" | "g++0x" | "g++11" | "ms") => "cpp11",
        ("cpp", "g++14") => "cpp14",
        ("cpp", compiler) if compiler.contains("++20") => "cpp20",
        ("cpp", compiler) if compiler.contains("++2") => "cpp23",
        ("cpp", _) => "cpp",
        ("python", version) if version == "2" || version.starts_with("pypy2") => "python2",
        ("python", version) if version.starts_with("pypy") => "pypy",
        ("python", _) => "python",
        _ => return None,
    })
}

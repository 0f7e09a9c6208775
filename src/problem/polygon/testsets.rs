//! The tests of a Polygon package, and those of its checker and validators.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::xml::Element;
use super::{MAIN_TESTSET, PolygonPackage, groups};
use crate::language::Source;
use crate::problem::expectations::Probe;
use crate::problem::{Case, CaseOptions, Content, MOST_TESTS, Printing};
use crate::util::regex;

impl<'a> PolygonPackage<'a> {
    pub(super) fn read_tests(&mut self) -> Result<()> {
        let tests = self.tests()?;
        let name = self.testset.get("name").unwrap_or(MAIN_TESTSET);
        let tells_checker = self.checker_asks_for_group()?;
        let (inputs, answers) = (self.testset.child("input-path-pattern")?, self.testset.first("answer-path-pattern"));
        let executables = self.executables();
        let mut samples = HashSet::new();
        for (test, number) in tests.iter().zip(1..) {
            let input = match self.optional_file(&path_of(inputs, number)?)? {
                Some(stored) => Content::File(stored),
                None if test.get("cmd").is_some() => Content::Printed(self.printing(*test, &executables)?.into()),
                None => Content::File(self.file(&path_of(inputs, number)?).with_context(|| format!("test {number}"))?),
            };
            let answer = answers.map(|pattern| self.optional_file(&path_of(pattern, number)?)).transpose()?.flatten();
            let case = Case {
                name: test.get("group").map_or(format!("{number:02}"), |group| format!("{group}/{number:02}")),
                input,
                answer: answer.map(Content::File),
                options: Some(Arc::new(self.options(Some(name), test.get("group"), tells_checker))),
            };
            if test.is("sample") {
                samples.insert(case.name.clone());
            }
            self.problem.cases.push(case);
        }
        self.problem.samples = Some(samples);
        self.problem.rules.usual_options = self.options(Some(name), None, tells_checker);
        if let Some(scoring) = groups::scoring(self.testset, &tests, &self.problem.cases)? {
            self.problem.set_scoring(scoring)?;
        }
        self.read_validator_tests()?;
        self.read_checker_tests()
    }

    /// A hand-written file may give only their number.
    fn tests(&self) -> Result<Vec<Element<'a>>> {
        let (listed, count) = (self.testset.all("tests/test"), self.testset.first("test-count"));
        let tests = match count.map(|count| count.number::<usize>().map(|number| (count, number))).transpose()? {
            Some((count, number @ ..=MOST_TESTS)) if listed.is_empty() => vec![count; number],
            Some((count, number)) if number != listed.len() => {
                return Err(count.error(format!("says {number}, but {} tests are listed", listed.len())));
            }
            _ => listed,
        };
        if tests.is_empty() { Err(self.testset.error("has no tests")) } else { Ok(tests) }
    }

    /// By the name that a test's command calls them.
    fn executables(&self) -> HashMap<String, Element<'a>> {
        let named = |executable: Element<'a>| {
            let path = executable.first("source")?.get("path")?.replace('\\', "/");
            Some((Path::new(&path).file_stem()?.to_string_lossy().to_lowercase(), executable))
        };
        self.root.all("files/executables/executable").into_iter().filter_map(named).collect()
    }

    fn printing(&self, test: Element, executables: &HashMap<String, Element>) -> Result<Printing> {
        // As on Windows, only double quotes group, and a backslash is itself.
        let words = regex!(r#"(?:"[^"]*"|\S)+"#).find_iter(test.need("cmd")?);
        let mut words = words.map(|word| word.as_str().replace('"', ""));
        let name = words.next().unwrap_or_default().to_lowercase();
        let generator = executables.get(&name).or_else(|| executables.get(name.rsplit_once('.')?.0));
        let generator =
            generator.ok_or_else(|| test.error(format!("calls {name}, which is not among the executables")))?;
        let source = Source { args: words.collect(), ..self.source(*generator)? };
        Ok(Printing { source, file: test.get("from-file").map(Into::into) })
    }

    fn options(&self, testset: Option<&str>, group: Option<&str>, tells_checker: bool) -> CaseOptions {
        let mut args = Vec::new();
        for (flag, value) in [("--testset", testset), ("--group", group)] {
            if let Some(value) = value {
                args.extend([flag.to_owned(), value.to_owned()]);
            }
        }
        let validators = self.problem.inputs.validators.iter();
        let validator_args = validators.map(|validator| (validator.source.path.clone(), args.clone())).collect();
        CaseOptions {
            validator_args,
            group_args: if tells_checker { args } else { Vec::new() },
            ..CaseOptions::default()
        }
    }

    fn read_validator_tests(&mut self) -> Result<()> {
        for testset in self.root.all("assets/validators/validator/testset") {
            for (test, number) in testset.all("tests/test").into_iter().zip(1..) {
                let name = path_of(testset.child("input-path-pattern")?, number)?;
                let is_valid = match test.get("verdict") {
                    Some("valid") => true,
                    Some("invalid") => false,
                    _ => return Err(test.error("needs the verdict valid or invalid")),
                };
                let Some(input) = self.file_of_probe(&name)? else { continue };
                let options = Some(Arc::new(self.options(test.get("testset"), test.get("group"), false)));
                let case = Case { name, input: Content::File(input), answer: None, options };
                self.problem.expectations.probes.push(Probe { case, output: None, is_valid });
            }
        }
        Ok(())
    }

    fn read_checker_tests(&mut self) -> Result<()> {
        let Some(testset) = self.root.first("assets/checker/testset") else { return Ok(()) };
        for (test, number) in testset.all("tests/test").into_iter().zip(1..) {
            let path = |kind: &str| path_of(testset.child(&format!("{kind}-path-pattern"))?, number);
            let name = path("input")?;
            let is_valid = match test.need("verdict")? {
                "ok" => true,
                "wrong-answer" | "presentation-error" => false,
                other => {
                    self.problem.expectations.skip(&name, &format!("the checker's verdict {other} is not tested"));
                    continue;
                }
            };
            let Some(input) = self.file_of_probe(&name)? else { continue };
            let Some(output) = self.file_of_probe(&path("output")?)? else { continue };
            let Some(answer) = self.file_of_probe(&path("answer")?)? else { continue };
            let case = Case { name, input: Content::File(input), answer: Some(Content::File(answer)), options: None };
            self.problem.expectations.probes.push(Probe { case, output: Some(output), is_valid });
        }
        Ok(())
    }

    /// No verdict depends on it, so a package can do without.
    fn file_of_probe(&mut self, name: &str) -> Result<Option<std::path::PathBuf>> {
        let file = self.optional_file(name)?;
        if file.is_none() {
            self.problem.expectations.skip(name, "the package lacks this file");
        }
        Ok(file)
    }
}

/// Fills in a pattern such as `tests/%02d`.
fn path_of(pattern: Element, number: usize) -> Result<String> {
    let parts = regex!(r"^([^%]*)%(?:0([1-9]))?d([^%]*)$").captures(pattern.text());
    let parts = parts.ok_or_else(|| pattern.error(format!("needs one %d or %02d, but holds {:?}", pattern.text())))?;
    let width = parts.get(2).map_or(Ok(0), |width| width.as_str().parse())?;
    Ok(format!("{}{number:0width$}{}", &parts[1], &parts[3]))
}

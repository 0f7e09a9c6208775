//! `info.toml`. Library Checker's own tools pass over unknown keys, and its problems have some.

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::model::Verdict::{self, AC, TLE};
use crate::problem::expectations::{CRASHED, Expectation, WRONG};

#[derive(Deserialize)]
pub(super) struct Info {
    pub title: Option<String>,
    pub timelimit: f64,
    pub checker: Option<String>,
    pub verifier: Option<String>,
    pub tests: Vec<TestSeries>,
    #[serde(default)]
    pub solutions: Vec<ListedSolution>,
    #[serde(default)]
    params: toml::Table,
}

/// A generator with the seeds from 0, or files that are numbered from 0.
#[derive(Deserialize)]
pub(super) struct TestSeries {
    pub name: String,
    pub number: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ListedSolution {
    pub name: String,
    /// It is built with `grader/grader.cpp`.
    pub function: bool,
    expect: Option<ExpectedStatus>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum ExpectedStatus {
    Ac,
    Wa,
    Re,
    Tle,
}

impl ExpectedStatus {
    fn verdicts(self) -> &'static [Verdict] {
        match self {
            Self::Ac => &[],
            Self::Wa => WRONG,
            Self::Re => CRASHED,
            Self::Tle => &[TLE],
        }
    }
}

impl Info {
    /// The text of `params.h`.
    pub fn params_header(&self) -> Result<String> {
        let mut header = String::new();
        for (name, value) in &self.params {
            let value = match value {
                toml::Value::Integer(number) => format!("(long long){number}"),
                toml::Value::Float(number) => format!("{number:?}"),
                toml::Value::String(text) => format!("\"{text}\""),
                _ => bail!("the parameter {name} is neither a number nor a string"),
            };
            header += &format!("#define {name} {value}\n");
        }
        Ok(header)
    }
}

impl ListedSolution {
    /// One that must pass.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The failures that it may have besides the one that it must.
    fn allowed(&self) -> impl Iterator<Item = ExpectedStatus> {
        use ExpectedStatus::{Re, Tle, Wa};
        let all = [(self.allow_wa, Wa), (self.allow_re, Re), (self.allow_tle, Tle)];
        all.into_iter().filter(|(is_allowed, _)| *is_allowed).map(|(_, status)| status)
    }

    /// In the words of `info.toml`.
    pub fn label(&self) -> String {
        let expected = self.expect.map(|status| format!("{status:?}").to_uppercase());
        let allowed = self.allowed().map(|status| format!("allow_{status:?}").to_lowercase());
        expected.into_iter().chain(allowed).reduce(|label, more| format!("{label}, {more}")).unwrap_or("AC".into())
    }

    pub fn expectation(&self) -> Expectation {
        let failures = self.expect.map_or(&[][..], ExpectedStatus::verdicts);
        let allowed = self.allowed().flat_map(ExpectedStatus::verdicts).filter(|verdict| !failures.contains(verdict));
        let permitted: Vec<_> = [AC].iter().chain(failures).chain(allowed).copied().collect();
        let usual = Expectation::of(failures);
        Expectation { permitted: Some(permitted), bound: usual.bound.filter(|_| !self.allow_tle), ..usual }
    }
}

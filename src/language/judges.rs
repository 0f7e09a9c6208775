//! What differs from one online judge to another, and a language as one of them sets it up.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::defines::PLACEHOLDER;
use super::{Define, Language, Source, Table};
use crate::model::{Comparison, MIB};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum OnlineJudge {
    #[default]
    Boj,
    Codeforces,
    Atcoder,
    Kattis,
    /// Whichever judge an ICPC package was written for.
    #[value(skip)]
    Icpc,
    /// The sites of testcase.ac besides Baekjoon.
    #[value(skip)]
    Other,
}

/// Each with its names, in small letters, and its sites.
const KNOWN: [(OnlineJudge, &[&str], &[&str]); 4] = [
    (OnlineJudge::Boj, &["boj", "baekjoon", "baekjoon online judge", "백준"], &["acmicpc.net", "boj.kr"]),
    (OnlineJudge::Codeforces, &["codeforces"], &["codeforces.com", "codeforces.ru", "codeforc.es"]),
    (OnlineJudge::Atcoder, &["atcoder"], &["atcoder.jp"]),
    (OnlineJudge::Kattis, &["kattis"], &["kattis.com"]),
];

impl OnlineJudge {
    /// By its name in any letter case, or by the address of one of its pages.
    pub fn recognise(name_or_url: &str) -> Option<Self> {
        let text = name_or_url.trim().to_lowercase();
        let address = text.split_once("://").map_or(&*text, |(_, address)| address);
        let host = address.split(['/', ':', '?', '#']).next()?;
        let is_at = |site: &&str| host == *site || host.ends_with(&format!(".{site}"));
        let found = KNOWN.iter().find(|(_, names, sites)| names.contains(&&*text) || sites.iter().any(is_at));
        found.map(|(judge, ..)| *judge)
    }
}

/// Its maps are by language ID, and reach the languages that are `like` that one too.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeSettings {
    /// For the first line of a report.
    pub name: Option<String>,
    /// Whether each language's allowance is added to the limits.
    pub allowances: bool,
    /// Whether Java starts only from a class `Main` in no package.
    pub wants_main_class: bool,
    /// The language that it takes for a submission's usual one, where that is installed.
    pub prefers: BTreeMap<String, String>,
    checker: Option<String>,
    stack_mib: Option<u32>,
    defines: BTreeMap<String, Vec<Define>>,
    flags: BTreeMap<String, Vec<String>>,
}

impl JudgeSettings {
    /// For a problem that names no checker.
    pub fn comparison(&self) -> Comparison {
        self.checker.as_deref().and_then(Comparison::named).and_then(Result::ok).unwrap_or_default()
    }

    pub(super) fn check(&self, table: &Table) -> Result<()> {
        if let Some(name) = &self.checker {
            Comparison::named(name).with_context(|| format!("{name:?} is no built-in checker"))??;
        }
        ensure!(self.stack_mib != Some(0), "stack_mib must be at least 1");
        for id in self.defines.keys().chain(self.flags.keys()).chain(self.prefers.keys()).chain(self.prefers.values()) {
            let known = &table.by_id(id)?.id;
            ensure!(known == id, "write {known} for {id}");
        }
        Ok(())
    }
}

/// What a judge and the user add to a language.
#[derive(Clone, Debug, Default)]
pub(super) struct Setup {
    pub defines: Vec<Define>,
    pub stack: Option<u64>,
}

impl Table {
    /// The language with the flags, the stack and the defines that this source gets.
    pub(super) fn set_up(&self, language: &Language, source: &Source) -> Result<Arc<Language>> {
        let has_place = language.build.iter().chain(&language.run).any(|word| word == PLACEHOLDER);
        ensure!(
            has_place || language.define.is_none() || source.defines.is_empty(),
            "-D needs the word {PLACEHOLDER} in the `build` or `run` command of {} in the language table",
            language.id
        );
        let (judge, mut language) = (self.judge(source.judge), language.clone());
        let flags = self.nearest(&judge.flags, &language);
        language.flags.extend_from_slice(flags);
        if !language.sanitizer_flags.is_empty() {
            language.sanitizer_flags.extend_from_slice(flags);
        }
        let stack = judge.stack_mib.map(|mib| u64::from(mib) * MIB);
        language.setup = Some(Setup { defines: self.defines(&language, source), stack });
        Ok(Arc::new(language))
    }

    /// The judge's and the user's. Of two with one name, the later counts.
    pub(super) fn defines(&self, language: &Language, source: &Source) -> Vec<Define> {
        let mut defines: Vec<Define> = Vec::new();
        for define in self.nearest(&self.judge(source.judge).defines, language).iter().chain(&source.defines) {
            defines.retain(|earlier| earlier.name != define.name);
            defines.push(define.clone());
        }
        defines
    }

    fn nearest<'a, T>(&self, by_language: &'a BTreeMap<String, Vec<T>>, language: &Language) -> &'a [T] {
        self.lineage(language).iter().find_map(|id| by_language.get(id)).map_or(&[], Vec::as_slice)
    }
}

impl Language {
    pub(super) fn defines(&self) -> &[Define] {
        self.setup.as_ref().map_or(&[], |setup| &setup.defines)
    }

    /// What stands for `{defines}`. Where it has no spelling for them, they are environment variables.
    pub(super) fn define_words(&self) -> Vec<String> {
        let Some(spelling) = &self.define else { return Vec::new() };
        self.defines().iter().map(|define| spelling.of(define)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::OnlineJudge::{self, *};

    #[test]
    fn a_judge_is_known_by_its_name_or_its_site() {
        for (text, judge) in [
            (" AtCoder ", Some(Atcoder)),
            ("백준", Some(Boj)),
            ("https://www.acmicpc.net/problem/1000", Some(Boj)),
            ("HTTPS://m1.codeforces.com:443/contest/1/problem/A", Some(Codeforces)),
            ("open.kattis.com/problems/hello", Some(Kattis)),
            ("https://notcodeforces.com/1", None),
            ("https://example.org/codeforces.com", None),
            ("/home/kim/codeforces/a.cpp", None),
            ("", None),
        ] {
            assert_eq!(OnlineJudge::recognise(text), judge, "{text}");
        }
    }
}

//! The language table: the built-in one, with the user's changes laid over it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use etcetera::BaseStrategy;
use serde::Deserialize;

use super::definition::BASH;
use super::toolchain::Tool;
use super::{JudgeSettings, Language, OnlineJudge, Source};
use crate::util::files;

/// Keys that say which files are this language, and so are not taken from the one it is like.
const OWN_KEYS: [&str; 3] = ["aliases", "extensions", "interpreters"];

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    judges: BTreeMap<OnlineJudge, JudgeSettings>,
    languages: BTreeMap<String, Arc<Language>>,
    pub(super) tools: BTreeMap<String, Tool>,
}

impl Table {
    /// With no file given, the user's own `languages.toml` applies if there is one.
    pub fn load(overrides: Option<&Path>) -> Result<Self> {
        let usual = etcetera::choose_base_strategy().ok().map(|base| base.config_dir().join("tribunal/languages.toml"));
        let Some(path) = overrides.or(usual.as_deref().filter(|usual| usual.exists())) else {
            return Ok(Self::built_in().clone());
        };
        Self::with_overrides(&files::read_settings(path)?).with_context(|| path.display().to_string())
    }

    pub fn built_in() -> &'static Self {
        static TABLE: LazyLock<Table> =
            LazyLock::new(|| Table::with_overrides("").expect("the built-in table is valid"));
        &TABLE
    }

    fn with_overrides(overrides: &str) -> Result<Self> {
        let mut table: toml::Table = include_str!("languages.toml").parse()?;
        overlay(&mut table, overrides.parse()?);
        if let Some(toml::Value::Table(languages)) = table.get_mut("languages") {
            let written = languages.clone();
            for (id, language) in languages {
                *language = resolve(id, &written, written.len())?.into();
            }
        }
        let table: Self = table.try_into()?;
        for (id, language) in &table.languages {
            ensure!(!language.run.is_empty(), "the language {id} has no `run` command");
            ensure!(language.allowance.is_sane(), "the allowance of {id} is out of range");
        }
        for (judge, settings) in &table.judges {
            settings.check(&table).with_context(|| format!("judges.{judge:?}").to_lowercase())?;
        }
        Ok(table)
    }

    pub fn judge(&self, judge: OnlineJudge) -> &JudgeSettings {
        &self.judges[&judge]
    }

    /// The language's ID, then those of the ones that it is `like`.
    pub(super) fn lineage(&self, language: &Language) -> Vec<String> {
        std::iter::successors(Some(language.id.clone()), |id| self.by_id(id).ok()?.like.clone()).collect()
    }

    pub fn languages(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.languages.values()
    }

    pub fn by_id(&self, id: &str) -> Result<&Arc<Language>> {
        let is_it = |name: &String| name.eq_ignore_ascii_case(id);
        let in_any_case = || self.languages().find(|language| is_it(&language.id));
        let by_alias = || self.languages().find(|language| language.aliases.iter().any(is_it));
        let known = || self.languages.keys().cloned().collect::<Vec<_>>().join(", ");
        let found = self.languages.get(id).or_else(in_any_case).or_else(by_alias);
        found.with_context(|| format!("unknown language {id:?}; the languages are {}", known()))
    }

    pub fn by_extension(&self, path: &Path) -> Option<&Arc<Language>> {
        let extension = path.extension()?.to_str()?;
        // `.C` is C++, but `.CPP` and `.PY` are only how Windows users type them.
        [extension.to_owned(), extension.to_lowercase()].into_iter().find_map(|wanted| {
            // Of two claims, the user's wins: a variant's, or any that is not Bash's.
            let claims = self.languages().filter(|language| language.extensions.contains(&wanted));
            claims.max_by_key(|language| (language.id != BASH, language.usual_extensions.len()))
        })
    }

    /// Whether a source's language is here, as far as its name or its stated language can tell.
    pub fn knows(&self, source: &Source) -> bool {
        let path = &source.path;
        match &source.language {
            Some(id) => self.by_id(id).is_ok(),
            None => path.is_dir() || path.extension().is_none() || self.by_extension(path).is_some(),
        }
    }

    pub(super) fn by_interpreter(&self, name: &str) -> Option<&Arc<Language>> {
        self.languages().find(|language| language.interpreters.iter().any(|known| known == name))
    }
}

fn overlay(base: &mut toml::Table, changes: toml::Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(change)) => overlay(inner, change),
            (_, change) => drop(base.insert(key, change)),
        }
    }
}

/// A language's keys, with those that it takes from the one it is `like`.
fn resolve(id: &str, written: &toml::Table, depth_left: usize) -> Result<toml::Table> {
    let Some(toml::Value::Table(own)) = written.get(id) else { bail!("there is no language {id:?}") };
    let mut keys = toml::Table::new();
    if let Some(like) = own.get("like").and_then(toml::Value::as_str) {
        ensure!(depth_left > 0, "the language {id} is `like` itself");
        keys = resolve(like, written, depth_left - 1)?;
        keys.retain(|key, _| !OWN_KEYS.contains(&key));
    }
    let list =
        |keys: &toml::Table, key: &str| keys.get(key).and_then(toml::Value::as_array).cloned().unwrap_or_default();
    let usual = [list(own, "extensions"), list(&keys, "usual_extensions")].concat();
    keys.insert("name".into(), id.into());
    keys.extend(own.clone());
    keys.insert("id".into(), id.into());
    keys.insert("usual_extensions".into(), usual.into());
    Ok(keys)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::{Limits, MIB};

    const BASE: Limits = Limits { time: Duration::from_secs(2), memory: 256 * MIB, output: MIB };

    #[test]
    fn allowances_are_the_judges() {
        let table = Table::with_overrides("").unwrap();
        for (id, seconds, mib) in [
            ("c", 2, 256),
            ("cpp20", 2, 256),
            ("java", 5, 528),
            ("kotlin", 5, 528),
            ("jar", 5, 528),
            ("python", 8, 544),
            ("pypy", 8, 640),
            ("javascript", 8, 512),
            ("rust", 2, 272),
            ("go", 4, 768),
        ] {
            let limits = table.by_id(id).unwrap().allowance.added_to(BASE);
            assert_eq!((limits.time.as_secs(), limits.memory / MIB), (seconds, mib), "{id}");
        }
    }

    #[test]
    fn an_override_changes_one_key_and_reaches_the_variants() {
        let table =
            Table::with_overrides("[languages.cpp]\nflags = ['-O3']\n[languages.pypy]\nextensions = ['py']").unwrap();
        let cpp20 = table.by_id("C++20").unwrap();
        assert_eq!((cpp20.flags.join(" "), cpp20.standard.as_str()), ("-O3".into(), "gnu++20"));
        assert_eq!(table.by_extension(Path::new("a.PY")).unwrap().id, "pypy");
        assert_eq!(table.by_extension(Path::new("a.C")).unwrap().id, "cpp");
    }

    #[test]
    fn a_users_language_may_have_capitals_in_its_names() {
        let table = Table::with_overrides("[languages.OCaml]\naliases = ['ML']\nrun = ['ocaml']").unwrap();
        for name in ["OCaml", "ocaml", "ML", "ml"] {
            assert_eq!(table.by_id(name).unwrap().id, "OCaml");
        }
    }

    #[test]
    fn a_bad_override_is_named() {
        for (text, cause) in [
            ("[languages.cpp]\nflgas = []", "flgas"),
            ("[languages.d]\nlike = 'd'", "itself"),
            ("[languages.d]\nextensions = ['d']", "no `run`"),
            ("[judges.atcoder]\nchecker = 'words'", "judges.atcoder: \"words\" is no built-in checker"),
            ("[judges.kattis.flags]\ncobol = []", "unknown language"),
            ("[judges.boj.defines]\nc = ['A B']", "expected NAME"),
            ("[languages.c.allowance]\ntime_factor = -1", "out of range"),
        ] {
            let error = format!("{:#}", Table::with_overrides(text).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}

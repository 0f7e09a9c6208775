//! The source tree keeps the rules of docs/internals/architecture.md.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use walkdir::WalkDir;

/// Each may import only those on the lines before its own.
const LAYERS: [&[&str]; 15] = [
    &["model"],
    &["util"],
    &["format"],
    &["infer"],
    &["run"],
    &["language"],
    &["problem"],
    &["judge"],
    &["engine"],
    &["stress"],
    &["diagnosis"],
    &["check", "class", "merge", "single_run", "watch", "listen", "export"],
    &["grade"],
    &["report"],
    &["cli"],
];

/// Each file of a layer, by its path from `src/`. The native host is a program of its own.
fn sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
        .map(|path| (path.strip_prefix(&root).unwrap().to_owned(), fs::read_to_string(path).unwrap()))
        .filter(|(path, _)| {
            !path.starts_with("run/warm/native") && !["lib.rs", "main.rs"].map(Path::new).contains(&&**path)
        })
        .collect()
}

fn layer_of(path: &Path) -> &str {
    path.iter().next().unwrap().to_str().unwrap()
}

fn rank(layer: &str) -> Option<usize> {
    LAYERS.iter().position(|names| names.contains(&layer))
}

fn wrong_imports(path: &Path, text: &str) -> Vec<String> {
    let own = layer_of(path);
    let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
    let from_root = Regex::new(&format!(r"(?:\bcrate::|(?m)^use (?:super::){{{depth}}})(\w+|\{{)")).unwrap();
    let named = from_root.captures_iter(text).map(|found| found[1].to_owned());
    // A group such as `crate::{a, b}` has no rank, so it cannot hide an import.
    named.filter(|name| name != own && rank(name).zip(rank(own)).is_none_or(|(theirs, ours)| theirs >= ours)).collect()
}

#[track_caller]
fn assert_only_in(pattern: &str, places: &[&str]) {
    let pattern = Regex::new(pattern).unwrap();
    let holders: Vec<_> =
        sources().into_iter().filter(|(_, text)| pattern.is_match(text)).map(|(path, _)| path).collect();
    let strays: Vec<_> = holders.iter().filter(|path| !places.iter().any(|place| path.starts_with(place))).collect();
    assert!(!holders.is_empty() && strays.is_empty(), "{pattern} is in {strays:?}");
}

#[test]
fn imports_run_one_way() {
    for (path, text) in sources() {
        assert!(rank(layer_of(&path)).is_some(), "{path:?} is in no layer");
        assert_eq!(wrong_imports(&path, &text), [""; 0], "{path:?}");
    }
}

#[test]
fn an_import_that_runs_the_wrong_way_is_seen() {
    for (path, text, wrong) in [
        ("problem/own.rs", "use crate::judge::Test; use crate::run::Blob;", "judge"),
        ("check/runs.rs", "fn a() { crate::class::b() }", "class"),
        ("judge/mod.rs", "use super::report::print;", "report"),
        ("judge/stored.rs", "use super::Test;\nuse super::super::stress::Plan;", "stress"),
        ("model/note.rs", "use crate::{model, report};", "{"),
    ] {
        assert_eq!(wrong_imports(Path::new(path), text), [wrong]);
    }
}

#[test]
fn only_reports_print() {
    assert_only_in(r"\be?print(ln)?!|\bio::std(out|err)\(|anstream::|ProgressBar", &["report"]);
}

#[test]
fn the_built_in_problem_plugs_in_at_one_place() {
    assert_only_in(r"princesses::|tribunal_reference", &["problem/princesses", "problem/built_in.rs"]);
}

#[test]
fn no_error_is_told_from_another_by_a_downcast() {
    assert!(sources().iter().all(|(_, text)| !text.contains(".downcast") && !text.contains(".is::<")));
}

#[test]
fn no_type_name_is_defined_twice() {
    let definition = Regex::new(r"(?m)^(?:pub(?:\([^)]*\))? )?(?:struct|enum|trait) (\w+)").unwrap();
    let mut places = BTreeMap::<String, Vec<PathBuf>>::new();
    for (path, text) in sources() {
        for found in definition.captures_iter(&text) {
            places.entry(found[1].into()).or_default().push(path.clone());
        }
    }
    places.retain(|_, paths| paths.len() > 1);
    assert_eq!(places, BTreeMap::new());
}

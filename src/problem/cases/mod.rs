//! Finds stored cases in folders, zips and files.

mod bundle;
mod kinds;
mod names;
pub mod nearby;
mod owners;
mod pairing;
pub mod regressions;
mod single;
mod tree;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Case, CaseOptions, Checker, Content, Problem, folder};
use crate::model::results::Skipped;
use crate::util::archive::{self, Unpacked};
use crate::util::{files, regex};
use bundle::Bundle;
use kinds::Kind;

pub(super) const MOST_ENTRIES: usize = 1_000_000;

/// What some folders, zips and files hold.
#[derive(Default)]
pub struct Found {
    pub cases: Vec<Case>,
    /// Where they are from, for the first line of a report.
    pub place: String,
    unused: Vec<Skipped>,
    unpacked: Vec<Unpacked>,
    settings: bundle::BundleSettings,
}

impl Found {
    /// These cases replace the problem's own.
    pub fn give_to(self, problem: &mut Problem) {
        (problem.cases, problem.scoring, problem.samples) = (self.cases, None, None);
        (problem.case_files.unused, problem.case_files.hashes) = (self.unused, None);
        problem.case_files.unpacked.extend(self.unpacked);
    }

    /// For a problem that has no limits and no checker of its own.
    pub fn apply_settings(&self, problem: &mut Problem) {
        problem.limits.time = self.settings.time.unwrap_or(problem.limits.time);
        problem.limits.memory = self.settings.memory.unwrap_or(problem.limits.memory);
        if let Some(judge) = self.settings.judge {
            problem.set_judge(judge);
        }
        if self.settings.needs_checker {
            problem.mode.set_checker(Checker::Missing);
        } else if let Some(comparison) = self.settings.comparison {
            problem.name_checker(Checker::BuiltIn(comparison));
        }
    }

    fn add_bundle(&mut self, bundle: Bundle) {
        self.cases.splice(..0, bundle.cases);
        self.settings = bundle.settings;
    }

    fn add(&mut self, other: Self, prefix: &str) {
        self.cases.extend(other.cases.into_iter().map(|case| Case { name: format!("{prefix}{}", case.name), ..case }));
        let unused = other.unused.into_iter();
        self.unused.extend(unused.map(|file| Skipped { name: format!("{prefix}{}", file.name), ..file }));
        self.unpacked.extend(other.unpacked);
        self.settings.time = self.settings.time.or(other.settings.time);
        self.settings.memory = self.settings.memory.or(other.settings.memory);
        self.settings.comparison = self.settings.comparison.or(other.settings.comparison);
        self.settings.judge = self.settings.judge.or(other.settings.judge);
        self.settings.needs_checker |= other.settings.needs_checker;
    }

    /// Reports and shards tell cases apart by name.
    fn number_namesakes(&mut self) {
        let mut taken: HashSet<_> = self.cases.iter().map(|case| case.name.clone()).collect();
        let mut uses = BTreeMap::<String, usize>::new();
        for case in &mut self.cases {
            let name = case.name.clone();
            let count = uses.entry(name.clone()).or_default();
            *count += 1;
            while *count > 1 {
                case.name = format!("{name} ({count})");
                if taken.insert(case.name.clone()) {
                    break;
                }
                *count += 1;
            }
        }
    }
}

/// The cases of each folder, zip or file in turn. Where a folder holds those of several problems,
/// the names of the `submissions` choose.
pub fn discover(paths: &[PathBuf], submissions: &[PathBuf]) -> Result<Found> {
    let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let mut all = Found { place: format!("cases in {}", places.join(", ")), ..Found::default() };
    let mut seen = HashSet::new();
    for path in paths.iter().filter(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_path_buf()))) {
        let found = read(path, submissions)?;
        ensure!(!found.cases.is_empty(), "no cases in {} (expected NAME.in with NAME.out or NAME.ans)", path.display());
        let holder = if path.is_dir() || archive::is_zip(path) { path } else { files::folder_of(path) };
        let prefix = holder.file_name().filter(|_| paths.len() > 1).map(|name| format!("{}/", name.display()));
        all.add(found, &prefix.unwrap_or_default());
    }
    all.number_namesakes();
    Ok(all)
}

fn read(path: &Path, submissions: &[PathBuf]) -> Result<Found> {
    let metadata = path.metadata().with_context(|| format!("cannot read the cases in {}", path.display()))?;
    if metadata.is_dir() {
        return tree::read(path, submissions);
    }
    if archive::is_zip(path) {
        let unpacked = folder::unpack(path)?;
        let mut found = tree::read(&unpacked.root, submissions).map_err(|error| unpacked.restore_names(&error))?;
        found.unpacked.push(unpacked);
        return Ok(found);
    }
    if let Some(bundle) = Bundle::read(path)? {
        let mut found = if bundle.folder().is_dir() { tree::read(&bundle.folder(), &[])? } else { Found::default() };
        found.add_bundle(bundle);
        return Ok(found);
    }
    if metadata.is_file() && kinds::kind_of(path) == Kind::Archive {
        bail!("{} is an archive, but no zip; unpack it first", path.display());
    }
    Ok(Found { cases: vec![single::case_of_input(path)], ..Found::default() })
}

/// Sorts `2` before `10`.
pub fn natural_order(name: &str) -> String {
    regex!(r"\d+").replace_all(name, |number: &regex_lite::Captures| format!("{:0>24}", &number[0])).into_owned()
}

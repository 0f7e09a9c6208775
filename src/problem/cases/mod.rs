//! Stored cases, and how they are found in folders, zips and files.

mod bundle;
mod kinds;
mod names;
pub mod nearby;
mod owners;
mod pairing;
pub mod regressions;
mod tree;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Checker, Problem, folder};
use crate::language::Source;
use crate::model::Comparison;
use crate::model::results::Skipped;
use crate::model::scoring::Score;
use crate::run::{Blob, NamedFile};
use crate::util::archive::{self, Unpacked};
use crate::util::files;
use crate::util::regex;
use bundle::Bundle;
use kinds::Kind;
use names::{FileRole, Name};

pub(super) const MOST_ENTRIES: usize = 1_000_000;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: Content,
    /// Without one, the reference answers.
    pub answer: Option<Content>,
    pub options: SharedOptions,
}

#[derive(Clone, Debug)]
pub enum Content {
    Held(Blob),
    File(PathBuf),
    Printed(Box<Printing>),
}

/// What a program prints.
#[derive(Clone, Debug)]
pub struct Printing {
    pub source: Source,
    /// The one to take of the files that it writes instead.
    pub file: Option<String>,
}

/// Settings that a problem package gives one case.
#[derive(Clone, Debug, Default)]
pub struct CaseOptions {
    pub args: Vec<String>,
    pub files: Vec<NamedFile>,
    /// For a Kattis checker.
    pub checker_args: Vec<String>,
    /// For a testlib checker that asks for its test set or group.
    pub group_args: Vec<String>,
    /// By the validator's path.
    pub validator_args: BTreeMap<PathBuf, Vec<String>>,
    pub comparison: Comparison,
    /// No answer can be had, as for a saved crash that was past the reference's reach.
    pub lacks_answer: bool,
    /// The most that the case can earn in any of its groups.
    pub worth: Option<Score>,
}

pub type SharedOptions = Option<std::sync::Arc<CaseOptions>>;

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

impl Case {
    /// Whether the reference is to answer it.
    pub fn needs_reference(&self) -> bool {
        self.answer.is_none() && self.options.as_ref().is_none_or(|options| !options.lacks_answer)
    }

    /// For messages.
    pub fn origin(&self) -> String {
        if let Content::File(path) = &self.input { path.display().to_string() } else { self.name.clone() }
    }

    fn of_files(name: String, input: &Path, answer: Option<&PathBuf>) -> Self {
        let name = if name.is_empty() { "input".into() } else { name };
        Self { name, input: Content::File(input.into()), answer: answer.cloned().map(Content::File), options: None }
    }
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
    Ok(Found { cases: vec![case_of_input(path)], ..Found::default() })
}

/// One input with its answer. Whatever else its folder holds does not matter.
fn case_of_input(input: &Path) -> Case {
    let file_name = input.file_name().unwrap_or_default().to_string_lossy();
    let name = Name::new(&file_name);
    let alone = if name.sure_role() == FileRole::Input { name.case_name() } else { file_name.into() };
    let paired = input.is_file().then(|| paired_case(input)).flatten();
    paired.unwrap_or_else(|| Case::of_files(alone, input, None))
}

/// The answer lies beside the input, or in a folder such as `out` beside its folder.
fn paired_case(input: &Path) -> Option<Case> {
    let inside = |folder: &Path| -> Vec<PathBuf> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.filter(|entry| !files::is_clutter(&entry.file_name())).map(|entry| entry.path()).collect()
    };
    let own_folder = files::folder_of(input).canonicalize().ok()?;
    let own = own_folder.join(input.file_name()?);
    let among = |mut paths: Vec<PathBuf>, root: &Path| {
        paths.retain(|path| *path == own || path.is_file() && kinds::kind_of(path) == Kind::Other);
        paths.sort();
        let name = |path: &PathBuf| Name::new(&path.strip_prefix(root).unwrap_or(path).to_string_lossy());
        let pairing = pairing::pair(&paths.iter().map(name).collect::<Vec<_>>());
        // Of two inputs that fit one answer, the user has chosen this one.
        let twin = pairing.ties.iter().find(|[one, _]| paths[*one] == own).map(|[_, other]| *other);
        let pair = pairing.pairs.into_iter().find(|pair| paths[pair.input] == own || Some(pair.input) == twin)?;
        Some(Case::of_files(pair.name, input, Some(&paths[pair.answer])))
    };
    let is_marked = |folder: &Path| {
        folder.file_name().is_some_and(|name| Name::new(&format!("{}/", name.display())).has_marked_folder())
    };
    let in_parallel = || {
        let root = own_folder.parent().filter(|_| is_marked(&own_folder))?;
        among(inside(root).iter().filter(|folder| is_marked(folder)).flat_map(|folder| inside(folder)).collect(), root)
    };
    among(inside(&own_folder), &own_folder).or_else(in_parallel)
}

/// Sorts `2` before `10`.
pub fn natural_order(name: &str) -> String {
    regex!(r"\d+").replace_all(name, |number: &regex_lite::Captures| format!("{:0>24}", &number[0])).into_owned()
}

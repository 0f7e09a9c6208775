//! The problem folder or the cases that lie beside a source.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::bundle::{Bundle, CPH_FOLDER};
use super::kinds::{self, Kind};
use super::names::{FileRole, Name};
use super::owners::{Owner, Owners};
use super::{Case, Content, Found, natural_order, pairing, tree};
use crate::language::Table;
use crate::model::results::Skipped;
use crate::problem::own;
use crate::util::{files, regex};

const CASE_FOLDERS: [&str; 2] = ["test", "tests"];
const PAIRED_FOLDERS: [[&str; 2]; 3] = [["in", "out"], ["input", "output"], ["inputs", "outputs"]];

pub enum Nearby {
    Cases(Found),
    /// There are cases, but they are for other sources.
    OnlyOthers,
    Nothing,
}

/// The folder of the submissions if it has a `problem.toml`, or else the current one if that has.
pub fn problem_folder(submissions: &[PathBuf]) -> Result<Option<PathBuf>> {
    let own_folder = |path: &PathBuf| {
        let folder = files::folder_of(path);
        (path.is_file() && folder.join(own::FILE).exists()).then(|| folder.to_owned())
    };
    let folders: Vec<_> = submissions.iter().map(own_folder).collect();
    let real = |folder: &Option<PathBuf>| folder.as_ref()?.canonicalize().ok();
    let odd = folders.iter().position(|folder| real(folder) != real(&folders[0]));
    match (folders.first(), odd) {
        (Some(Some(folder)), None) => Ok(Some(folder.clone())),
        _ if Path::new(own::FILE).exists() => Ok(Some(".".into())),
        (_, Some(odd)) if submissions.iter().all(|path| path.is_file()) => {
            bail!(of_different_problems(&submissions[0], &submissions[odd]))
        }
        _ => Ok(None),
    }
}

/// The cases that all the submissions share. A folder of submissions has none.
pub fn cases(submissions: &[PathBuf]) -> Result<Nearby> {
    if !submissions.iter().all(|path| path.is_file()) {
        return Ok(Nearby::Nothing);
    }
    let mut listings = BTreeMap::new();
    let mut first: Option<Nearby> = None;
    for source in submissions {
        let folder = source.parent().unwrap_or(Path::new(""));
        let nearby = listings.entry(folder).or_insert_with(|| Listing::read(folder)).cases_of(source)?;
        match &first {
            Some(first) => ensure!(first.inputs() == nearby.inputs(), of_different_problems(&submissions[0], source)),
            None => first = Some(nearby),
        }
    }
    Ok(first.unwrap_or(Nearby::Nothing))
}

fn of_different_problems(one: &Path, other: &Path) -> String {
    let (one, other) = (one.display(), other.display());
    format!("{one} and {other} have different cases beside them; give one at a time, or pass --problem or --cases")
}

impl Nearby {
    fn inputs(&self) -> Vec<Vec<u8>> {
        let Self::Cases(found) = self else { return Vec::new() };
        let input = |case: &Case| match &case.input {
            Content::Held(bytes) => bytes.to_vec(),
            _ => std::path::absolute(case.origin()).unwrap_or_default().into_os_string().into_encoded_bytes(),
        };
        found.cases.iter().map(input).collect()
    }
}

impl Found {
    /// Takes the limits and the judge that it lacks from cph's file for a lone submission.
    pub fn add_settings_beside(&mut self, submissions: &[PathBuf]) {
        // These cases were named, so a broken file that was not must not stop the command.
        if let [source] = submissions
            && let Ok(Some(bundle)) = cph_file_of(source)
        {
            self.add(Self { settings: bundle.settings, ..Self::default() }, "");
        }
    }
}

fn cph_file_of(source: &Path) -> Result<Option<Bundle>> {
    let folder = source.parent().unwrap_or(Path::new("")).join(CPH_FOLDER);
    let mut bundles = Vec::new();
    for path in files_in(&folder) {
        if files::has_ending(&path, &["prob"]) && Bundle::is_named_for(&path, source) {
            bundles.extend(Bundle::read(&path)?);
        }
    }
    // cph starts a new file when the source's folder moves.
    let is_current = |bundle: &Bundle| bundle.source.is_some() && bundle.source == std::path::absolute(source).ok();
    if bundles.iter().any(is_current) {
        bundles.retain(is_current);
    }
    if let [one, other, ..] = &bundles[..] {
        let (one, other) = (one.path.display(), other.path.display());
        bail!("{one} and {other} are both for {}; give --cases one of them", source.display());
    }
    Ok(bundles.pop())
}

/// Sorted. A folder that cannot be read has none.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).filter(|path| path.is_file()).collect();
    paths.sort();
    paths
}

/// What lies in a folder of sources, directly or in folders such as `in` and `out`.
struct Listing<'a> {
    folder: &'a Path,
    sources: Vec<PathBuf>,
    pairs: Vec<Case>,
    /// Each by the name that its case would have.
    unanswered: Vec<Case>,
    /// Two files that are the same part of a case, by the case's name.
    ties: Vec<(String, [PathBuf; 2])>,
}

impl<'a> Listing<'a> {
    fn read(folder: &'a Path) -> Self {
        let mut paths = files_in(folder);
        paths.retain(|path| !path.file_name().is_some_and(files::is_clutter));
        let sources = paths.iter().filter(|path| Table::built_in().by_extension(path).is_some()).cloned().collect();
        for [inputs, answers] in PAIRED_FOLDERS.map(|pair| pair.map(|name| files_in(&folder.join(name)))) {
            if !inputs.is_empty() && !answers.is_empty() {
                paths.extend(inputs.into_iter().chain(answers));
            }
        }
        paths.retain(|path| kinds::kind_of(path) == Kind::Other && !path.file_name().is_some_and(files::is_clutter));
        let name = |path: &PathBuf| Name::new(&path.strip_prefix(folder).unwrap_or(path).to_string_lossy());
        let names: Vec<_> = paths.iter().map(name).collect();
        let pairing = pairing::pair(&names);

        let mut listing = Self { folder, sources, pairs: Vec::new(), unanswered: Vec::new(), ties: Vec::new() };
        for pair in pairing.pairs {
            let tie = pairing.ties.iter().find(|[_, best]| [pair.input, pair.answer].contains(best));
            listing.ties.extend(tie.map(|tie| (pair.name.clone(), tie.map(|file| paths[file].clone()))));
            listing.pairs.push(Case::of_files(pair.name, &paths[pair.input], Some(&paths[pair.answer])));
        }
        listing.pairs.sort_by_cached_key(|case| natural_order(&case.name));
        for file in pairing.unpaired.into_iter().filter(|&file| names[file].sure_role() == FileRole::Input) {
            listing.unanswered.push(Case::of_files(names[file].case_name(), &paths[file], None));
        }
        listing
    }

    /// The first place that has any decides.
    fn cases_of(&self, source: &Path) -> Result<Nearby> {
        if let Some(bundle) = cph_file_of(source)?.filter(|bundle| !bundle.cases.is_empty()) {
            let mut found = Found { place: format!("cph's cases for {}", source.display()), ..Found::default() };
            found.add_bundle(bundle);
            return Ok(Nearby::Cases(found));
        }
        let mut search = NearbySearch { owners: Owners::new(source, &self.sources), saw_others: false, doubt: None };
        let mut found = self.loose(format!("CompetiTest's cases for {}", source.display()));
        found.cases.retain(|case| is_from_competitest(case, source));
        if !found.cases.is_empty() {
            self.add_unanswered(&mut found, |case| is_from_competitest(case, source));
            return Ok(Nearby::Cases(found));
        }
        let single_file = source.with_extension("testcases");
        ensure!(
            !single_file.exists(),
            "{} is CompetiTest's single-file form, which is not read; run `:CompetiTest convert auto`, or pass --cases",
            single_file.display()
        );
        for folder in CASE_FOLDERS.map(|name| self.folder.join(name)).iter().filter(|folder| folder.is_dir()) {
            let all =
                Found { place: format!("cases in {}", folder.display()), ..tree::read(folder, &[source.into()])? };
            if let Some(found) = search.own_among(all) {
                return Ok(Nearby::Cases(found));
            }
        }
        if let Some(mut found) = search.own_among(self.loose(format!("cases beside {}", source.display()))) {
            if let Some((_, [one, other])) =
                self.ties.iter().find(|(name, _)| found.cases.iter().any(|case| case.name == *name))
            {
                bail!("{} and {} are the same case; rename one", one.display(), other.display());
            }
            self.add_unanswered(&mut found, |case| search.owner(case) != Owner::Another);
            return Ok(Nearby::Cases(found));
        }
        if let Some(case) = search.doubt {
            bail!(
                "cannot tell whether {} is for {} or for another source there; pass --cases, or start each case's \
                 name with its source's, as in {}_1.in",
                case.origin(),
                source.display(),
                source.file_stem().unwrap_or_default().display()
            );
        }
        let has_cph_files = !files_in(&self.folder.join(CPH_FOLDER)).is_empty();
        Ok(if search.saw_others || has_cph_files { Nearby::OnlyOthers } else { Nearby::Nothing })
    }

    fn loose(&self, place: String) -> Found {
        Found { cases: self.pairs.clone(), place, ..Found::default() }
    }

    /// A lone input among sources is more often a scratch file than a case, so it is only listed.
    fn add_unanswered(&self, found: &mut Found, is_wanted: impl Fn(&Case) -> bool) {
        for case in self.unanswered.iter().filter(|case| is_wanted(case)) {
            found.unused.push(Skipped { name: case.origin(), reason: "it has no answer".into() });
        }
    }
}

/// CompetiTest names the first input of `a.cpp` `a_input0.txt`.
fn is_from_competitest(case: &Case, source: &Path) -> bool {
    let origin = case.origin();
    let named = regex!(r"([^/]+)_input\d+\.txt$").captures(&origin);
    named.is_some_and(|named| source.file_stem() == Some(named[1].as_ref()))
}

/// For one source's cases, from place to place.
struct NearbySearch {
    owners: Owners,
    saw_others: bool,
    /// A case that may be this source's or not.
    doubt: Option<Case>,
}

impl NearbySearch {
    /// The input's own name comes first, since `c1_input0.txt` makes a case `c10`.
    fn owner(&self, case: &Case) -> Owner {
        let input = Path::new(&case.name).with_file_name(Path::new(&case.origin()).file_name().unwrap_or_default());
        match (self.owners.of(&input.to_string_lossy()), self.owners.of(&case.name)) {
            (Owner::Anyone, owner) | (_, owner @ Owner::Unclear) => owner,
            (owner, _) => owner,
        }
    }

    /// Cases that are named for no source are everyone's, unless several problems share the folder.
    fn own_among(&mut self, mut found: Found) -> Option<Found> {
        let owners: Vec<_> = found.cases.iter().map(|case| self.owner(case)).collect();
        if let Some(unclear) = owners.iter().position(|owner| *owner == Owner::Unclear) {
            self.doubt = Some(found.cases.swap_remove(unclear));
            return None;
        }
        self.saw_others |= owners.contains(&Owner::Another);
        let is_shared = self.owners.is_contest() || owners.contains(&Owner::Another);
        for (case, owner) in std::mem::take(&mut found.cases).into_iter().zip(owners) {
            match owner {
                Owner::Anyone if is_shared => {
                    found.unused.push(Skipped { name: case.origin(), reason: "its name tells no source".into() });
                    self.doubt.get_or_insert(case);
                }
                Owner::ThisSource | Owner::Anyone => found.cases.push(case),
                // A case that only looks like another problem's must not vanish without a word.
                Owner::Another if !self.owners.is_contest() => {
                    found.unused.push(Skipped { name: case.origin(), reason: "it is named for another source".into() });
                }
                Owner::Another | Owner::Unclear => {}
            }
        }
        (!found.cases.is_empty()).then_some(found)
    }
}

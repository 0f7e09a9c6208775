//! Sorts the cases into the folders `sample`, `secret` and those of its groups.

use std::collections::HashMap;

use anyhow::Result;

use super::cases::ReadyCase;
use super::groups::FlatGroup;
use super::{PackageWriter, names};

pub(super) const SAMPLE: &str = "sample";
pub(super) const SECRET: &str = "secret";

/// A folder of `data/`. Its group is `None` in `sample`, and throughout a pass-fail problem.
pub(super) struct CaseFolder {
    pub path: String,
    /// Each case's position, and its name in the folder.
    pub cases: Vec<(usize, String)>,
    pub group: Option<FlatGroup>,
}

impl PackageWriter<'_> {
    pub(super) fn plan_folders(&mut self, cases: &[ReadyCase]) -> Result<Vec<CaseFolder>> {
        let (samples, others): (Vec<_>, Vec<_>) = (0..cases.len()).partition(|&at| cases[at].is_sample);
        let mut folders = vec![folder(SAMPLE.into(), SAMPLE, &samples, cases)];
        let Some(scoring) = &self.problem.scoring else {
            folders.push(folder(SECRET.into(), SECRET, if others.is_empty() { &samples } else { &others }, cases));
            return Ok(folders);
        };
        let plan = self.translate_groups(scoring, cases)?;
        let short = |group: &FlatGroup| group.name.trim_start_matches("secret/").replace('/', "-");
        let short_names = Vec::from_iter(plan.groups.iter().map(short));
        let in_order = names::in_order(&Vec::from_iter(short_names.iter().map(String::as_str)));
        let paths = in_order.into_iter().map(|name| format!("{SECRET}/{name}"));
        let paths: HashMap<_, _> = plan.groups.iter().map(|group| group.name.clone()).zip(paths).collect();
        let with_paths = plan.groups.into_iter().map(|group| (paths[&group.name].clone(), group));
        for (path, mut group) in [(SECRET.into(), plan.secret)].into_iter().chain(with_paths) {
            group.requires = group.requires.iter().map(|name| paths.get(name).unwrap_or(name).clone()).collect();
            let folder = folder(path, &group.origin, &group.cases, cases);
            folders.push(CaseFolder { group: Some(group), ..folder });
        }
        Ok(folders)
    }
}

/// A case's name loses the part that names its group.
fn folder(path: String, group: &str, members: &[usize], cases: &[ReadyCase]) -> CaseFolder {
    let prefix = format!("{group}/");
    let own = members.iter().map(|&at| cases[at].name.strip_prefix(&prefix).unwrap_or(&cases[at].name));
    let cases = members.iter().copied().zip(names::in_order(&Vec::from_iter(own))).collect();
    CaseFolder { path, cases, group: None }
}

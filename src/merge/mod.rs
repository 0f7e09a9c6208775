//! Joins the results of shards into the one that an unsharded run would give.

mod grades;
mod stored;
mod stress;
mod validation;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub use stored::Stored;

use crate::model::results::{Heading, Origin, StressReport, StressResult, ValidationResult};
use crate::model::{Note, Shard};

/// A file, with what it holds.
type Part<'p> = (&'p Path, Stored);

/// Everything that is wrong with a set of shards, so that one round of reruns mends it.
#[derive(Default)]
struct Faults {
    lines: Vec<String>,
    rerun: BTreeSet<u32>,
}

pub fn merge(paths: &[PathBuf]) -> Result<Stored> {
    let mut faults = Faults::default();
    let mut parts = Vec::new();
    for path in paths {
        match Stored::read(path) {
            Ok(stored) => parts.push((path.as_path(), stored)),
            Err(error) => faults.lines.push(format!("{error:#}")),
        }
    }
    let mut parts = faults.keep_matching(parts);
    parts.sort_by_key(|(_, stored)| (stored.shard().index, stored.start()));
    let count = parts.first().map_or(0, |(_, stored)| stored.shard().count);
    faults.check_coverage(&parts, count);
    if !faults.lines.is_empty() {
        let rerun = (!faults.rerun.is_empty()).then(|| format!("\nrerun {}", name_shards(&faults.rerun, count)));
        bail!("these results cannot be merged:\n  {}{}", faults.lines.join("\n  "), rerun.unwrap_or_default());
    }

    let (heading, origin, machine_notes) = joint_head(&parts);
    let (mut validations, mut searches, mut classes) = (Vec::new(), Vec::new(), Vec::new());
    for (_, stored) in parts {
        match stored {
            Stored::Validation(report) => validations.push(*report),
            Stored::Stress(report) => searches.push(*report),
            Stored::Grades(result) => classes.push(*result),
        }
    }
    if !classes.is_empty() {
        return Ok(Stored::Grades(grades::join(classes, &heading, origin, machine_notes).into()));
    }
    if searches.is_empty() {
        let mut report = ValidationResult { heading, origin, ..validation::join(validations) };
        report.notes.extend(machine_notes);
        return Ok(Stored::Validation(report.into()));
    }
    let joint = |number: usize| {
        let parts: Vec<_> = searches.iter().map(|search| search.submissions[number].clone()).collect();
        let mut result = StressResult { heading: heading.clone(), ..stress::join(&parts) };
        result.origin.cpus = origin.cpus.clone();
        result.notes.extend(machine_notes.clone());
        result
    };
    let submissions = (0..searches[0].submissions.len()).map(joint).collect();
    Ok(Stored::Stress(StressReport::new(submissions, searches[0].skipped.clone()).into()))
}

impl Faults {
    /// Those that agree with the most others, or in a tie with the first.
    fn keep_matching<'p>(&mut self, mut parts: Vec<Part<'p>>) -> Vec<Part<'p>> {
        let mut votes = BTreeMap::new();
        for (position, (_, stored)) in parts.iter().enumerate() {
            votes.entry(stored.facts()).or_insert((0, std::cmp::Reverse(position))).0 += 1;
        }
        let Some((usual, (_, first))) = votes.into_iter().max_by_key(|(_, votes)| *votes) else { return parts };
        let example = parts[first.0].0.display();
        parts.retain(|(path, stored)| {
            let own = stored.facts();
            let differs = |what: &&str| own.get(*what) != usual.get(*what);
            // Either of these changes most of the other facts with it.
            let sweeping = ["command", "tribunal release"].into_iter().find(differs);
            let all = || own.keys().chain(usual.keys()).map(String::as_str).filter(differs).collect();
            let differences: BTreeSet<_> = sweeping.map_or_else(all, |what| [what].into());
            if !differences.is_empty() {
                let (name, differences) = (path.display(), Vec::from_iter(differences).join(", "));
                self.lines.push(format!("{name} (shard {}) differs from {example} in: {differences}", stored.shard()));
            }
            own == usual
        });
        parts
    }

    /// `parts` are in order.
    fn check_coverage(&mut self, parts: &[Part], count: u32) {
        let mut missing: BTreeSet<_> = (1..=count).collect();
        let from = |stored: &Stored| stored.search().map_or(0, |result| result.from);
        let earliest = parts.iter().map(|(_, stored)| from(stored)).min().unwrap_or(0);
        for chain in parts.chunk_by(|(_, one), (_, other)| one.shard() == other.shard()) {
            let ((first_path, first), (last_path, last)) = (&chain[0], &chain[chain.len() - 1]);
            let shard = first.shard();
            missing.remove(&shard.index);
            let mut unfinished = Vec::new();
            if first.start() > shard.share_of(earliest) {
                unfinished.push((first_path, format!("starts late, with --from {}", from(first))));
            }
            if let Some([(one, _), (other, _)]) = chain.array_windows().find(|[(_, a), (_, b)]| !b.continues(a)) {
                let (one, other) = (one.display(), other.display());
                self.lines.push(format!("shard {shard} is repeated, in {one} and {other}; pass only one of them"));
            } else if let Err(cause) = last.check_finished() {
                unfinished.push((last_path, cause.to_string()));
            }
            for (path, cause) in unfinished {
                self.lines.push(format!("{} (shard {shard}) {cause}", path.display()));
                self.rerun.insert(shard.index);
            }
        }
        if !missing.is_empty() {
            self.lines.push(format!("missing: {}", name_shards(&missing, count)));
            self.rerun.extend(missing);
        }
    }
}

/// `shards 2/9, 4/9 to 8/9`.
fn name_shards(indices: &BTreeSet<u32>, count: u32) -> String {
    let shards: Vec<_> = indices.iter().map(|&index| Shard { index, count }).collect();
    let name = |run: &[Shard]| match run {
        [first, _, _, .., last] => format!("{first} to {last}"),
        _ => run.iter().map(Shard::to_string).collect::<Vec<_>>().join(", "),
    };
    let runs: Vec<_> = shards.chunk_by(|one, next| one.index + 1 == next.index).map(name).collect();
    format!("shard{} {}", if shards.len() == 1 { "" } else { "s" }, runs.join(", "))
}

/// With notes on how the machines differ.
fn joint_head(parts: &[Part]) -> (Heading, Origin, Vec<Note>) {
    type Holders<'a> = BTreeMap<&'a String, BTreeSet<u32>>;
    let (heading, origin) = parts[0].1.head();
    let (mut cpus, mut toolchains) = (Holders::new(), BTreeMap::<_, Holders>::new());
    for (_, stored) in parts {
        let index = stored.shard().index;
        for cpu in &stored.head().1.cpus {
            cpus.entry(cpu).or_default().insert(index);
        }
        for (language, toolchain) in stored.toolchains() {
            toolchains.entry(language).or_default().entry(toolchain).or_default().insert(index);
        }
    }
    let count = parts[0].1.shard().count;
    let differing = |holders: &Holders| {
        let kinds: Vec<_> = holders.iter().map(|(&kind, held)| (kind.clone(), name_shards(held, count))).collect();
        (parts.len() > 1 && kinds.len() > 1).then_some(kinds)
    };
    let mut notes = Vec::from_iter(differing(&cpus).map(Note::CpusDiffer));
    for (language, holders) in toolchains {
        notes.extend(differing(&holders).map(|kinds| Note::ToolchainsDiffer { language: language.clone(), kinds }));
    }
    let confined = parts.iter().all(|(_, stored)| stored.head().0.confined);
    let cpus = cpus.into_keys().cloned().collect();
    (Heading { confined, ..heading.clone() }, Origin { cpus, ..origin.clone() }, notes)
}

fn joint_notes<'n>(notes: impl Iterator<Item = &'n Note>) -> Vec<Note> {
    Note::distinct(notes.cloned())
}

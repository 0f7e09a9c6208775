//! Whether some stored results are all the shards of one run, and what to rerun if they are not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Stored;
use crate::model::Shard;

/// A file, with what it holds.
type Part<'p> = (&'p Path, Stored);

/// Everything that is wrong with a set of shards, so that one round of reruns mends it.
#[derive(Default)]
struct Faults {
    lines: Vec<String>,
    rerun: BTreeSet<u32>,
}

/// The results in these files, in order, if they are all the shards of one run.
pub fn read_whole_run(paths: &[PathBuf]) -> Result<Vec<Stored>> {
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
    Ok(parts.into_iter().map(|(_, stored)| stored).collect())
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
pub fn name_shards(indices: &BTreeSet<u32>, count: u32) -> String {
    let shards: Vec<_> = indices.iter().map(|&index| Shard { index, count }).collect();
    let name = |run: &[Shard]| match run {
        [first, _, _, .., last] => format!("{first} to {last}"),
        _ => run.iter().map(Shard::to_string).collect::<Vec<_>>().join(", "),
    };
    let runs: Vec<_> = shards.chunk_by(|one, next| one.index + 1 == next.index).map(name).collect();
    format!("shard{} {}", if shards.len() == 1 { "" } else { "s" }, runs.join(", "))
}

//! The results of a run so far, a line of JSON each, appended as they come. It lies in the cache,
//! under a key that covers all that they depend on apart from the submissions themselves.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;

use super::RosterJudge;
use crate::language::{Cache, Key};
use crate::model::results::{SubmissionResult, ValidationResult};
use crate::util::files;

pub struct Journal<'a> {
    cache: &'a Cache,
    key: Key,
    /// The first thing that kept it from being written.
    error: OnceLock<anyhow::Error>,
}

impl<'a> Journal<'a> {
    /// Names the submissions by the place that holds them all, so that a late one changes nothing.
    pub fn new(roster_judge: &RosterJudge<'a>, run: &ValidationResult) -> Self {
        let RosterJudge { programs, roster, .. } = *roster_judge;
        let options = (run.heading.limits, run.heading.confined, run.fail_fast, run.shard, run.shows_stderr);
        // They decide which failure a student's hints are about, and so whether the student may read them.
        let samples = run.case_names.iter().filter(|name| roster.has_students() && programs.problem.is_sample(name));
        let key =
            Key::new("journal").with(format!("{:?}", (&roster.place, options, &run.origin.digests))).with_all(samples);
        Self { cache: &programs.workspace.cache, key, error: OnceLock::new() }
    }

    /// Gives what kept it from being written, if anything did.
    pub fn close(self) -> Option<anyhow::Error> {
        let compacted = self.compact();
        self.error.into_inner().or(compacted.err())
    }

    /// Asked for afresh each time, which keeps it from eviction for longer than the run's builds.
    fn path(&self) -> Result<PathBuf> {
        Ok(self.cache.open_folder(&self.key)?.join("journal.jsonl"))
    }

    /// Drops the entries that later ones have replaced.
    fn compact(&self) -> Result<()> {
        let latest: HashMap<_, _> =
            self.entries().enumerate().map(|(position, (stamp, _))| (stamp, position)).collect();
        files::write_atomically(&self.path()?, |out| {
            let mut kept =
                self.entries().enumerate().filter(|(position, (stamp, _))| latest.get(stamp) == Some(position));
            kept.try_for_each(|(_, (stamp, result))| Ok(out.write_all(&line_of(&stamp, &result)?)?))
        })
    }

    /// Oldest first, each with its stamp. A line that a kill has cut short is left out.
    pub fn entries(&self) -> impl Iterator<Item = (String, SubmissionResult)> {
        let file = self.path().ok().and_then(|path| File::open(path).ok());
        let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
        lines.filter_map(|line| serde_json::from_slice(&line).ok())
    }

    pub fn add(&self, stamp: &str, result: &SubmissionResult) {
        let append =
            || Ok(File::options().create(true).append(true).open(self.path()?)?.write_all(&line_of(stamp, result)?)?);
        if let Err(error) = append() {
            self.error.get_or_init(|| error);
        }
    }
}

fn line_of(stamp: &str, result: &SubmissionResult) -> Result<Vec<u8>> {
    // The newline comes first, to close a line that was cut short.
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, &(stamp, result))?;
    Ok(line)
}

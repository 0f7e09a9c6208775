//! The results of a run so far, a line of JSON each, appended as they come. It lies in the cache,
//! under a key that covers all that they depend on apart from the submissions themselves.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use anyhow::Result;

use crate::files;
use crate::language::{Builder, Key};
use crate::report::SubmissionReport;

pub struct Journal<'a> {
    pub builder: &'a Builder,
    pub key: Key,
}

impl Journal<'_> {
    /// Asked for afresh each time, which keeps it from eviction for longer than the run's builds.
    fn path(&self) -> Result<PathBuf> {
        Ok(self.builder.folder_for(&self.key)?.join("journal.jsonl"))
    }

    /// Drops the entries that later ones have replaced.
    pub fn compact(&self) -> Result<()> {
        let latest: HashMap<_, _> =
            self.entries().enumerate().map(|(position, (stamp, _))| (stamp, position)).collect();
        files::write_atomically(&self.path()?, |out| {
            let mut kept =
                self.entries().enumerate().filter(|(position, (stamp, _))| latest.get(stamp) == Some(position));
            kept.try_for_each(|(_, (stamp, report))| Ok(out.write_all(&line_of(&stamp, &report)?)?))
        })
    }

    /// Oldest first, each with its stamp. A line that a kill has cut short is left out.
    pub fn entries(&self) -> impl Iterator<Item = (String, SubmissionReport)> {
        let file = self.path().ok().and_then(|path| File::open(path).ok());
        let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
        lines.filter_map(|line| serde_json::from_slice(&line).ok())
    }

    pub fn add(&self, stamp: &str, report: &SubmissionReport) -> Result<()> {
        Ok(File::options().create(true).append(true).open(self.path()?)?.write_all(&line_of(stamp, report)?)?)
    }
}

fn line_of(stamp: &str, report: &SubmissionReport) -> Result<Vec<u8>> {
    // The newline comes first, to close a line that was cut short.
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, &(stamp, report))?;
    Ok(line)
}

//! Tests that later submissions will need. The first few stay in memory, and the rest wait in a file.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result};

use crate::judge::{Loaded, Test};
use crate::language::Cache;
use crate::model::MIB;
use crate::run::Blob;
use crate::util::parallel::lock;

const MEMORY: u64 = 16 * MIB;

pub struct KeptTests<'a> {
    cache: &'a Cache,
    slots: Mutex<HashMap<u64, Arc<Mutex<Option<Kept>>>>>,
    bytes_seen: AtomicU64,
    file: OnceLock<Option<File>>,
    file_length: AtomicU64,
}

enum Kept {
    InMemory(Loaded),
    /// The test lacks its input and answer.
    InFile {
        test: Test,
        input: Range<u64>,
        answer: Range<u64>,
    },
}

impl<'a> KeptTests<'a> {
    pub fn new(cache: &'a Cache) -> Self {
        Self { cache, slots: Mutex::default(), bytes_seen: 0.into(), file: OnceLock::new(), file_length: 0.into() }
    }

    pub fn get_or_load(&self, position: u64, load: impl FnOnce() -> Result<Loaded>) -> Result<Loaded> {
        let slot = lock(&self.slots).entry(position).or_default().clone();
        let mut slot = lock(&slot);
        match &*slot {
            Some(Kept::InMemory(loaded)) => Ok(loaded.clone()),
            Some(Kept::InFile { test, input, answer }) => {
                Ok(Ok(Test { input: self.read(input)?, answer: self.read(answer)?, ..test.clone() }))
            }
            None => {
                let loaded = load()?;
                // With no room for it anywhere, it is loaded again.
                *slot = self.keep(&loaded);
                Ok(loaded)
            }
        }
    }

    fn keep(&self, loaded: &Loaded) -> Option<Kept> {
        let size = loaded.as_ref().map_or(0, |test| test.input.len() + test.answer.len()) as u64;
        let Ok(test) = loaded else { return Some(Kept::InMemory(loaded.clone())) };
        if self.bytes_seen.fetch_add(size, Relaxed) + size <= MEMORY {
            return Some(Kept::InMemory(loaded.clone()));
        }
        let (input, answer) = (self.write(&test.input)?, self.write(&test.answer)?);
        Some(Kept::InFile {
            test: Test { input: Blob::default(), answer: Blob::default(), ..test.clone() },
            input,
            answer,
        })
    }

    fn write(&self, bytes: &[u8]) -> Option<Range<u64>> {
        let file = self.file.get_or_init(|| self.cache.unnamed_file().ok()).as_ref()?;
        let start = self.file_length.fetch_add(bytes.len() as u64, Relaxed);
        file.write_all_at(bytes, start).ok().map(|()| start..start + bytes.len() as u64)
    }

    fn read(&self, range: &Range<u64>) -> Result<Blob> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        let file = self.file.get().and_then(Option::as_ref).ok_or(io::Error::from(io::ErrorKind::NotFound));
        file.and_then(|file| file.read_exact_at(&mut bytes, range.start)).context("cannot read a test back")?;
        Ok(bytes.into())
    }
}

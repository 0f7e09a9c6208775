//! The threads that copy a live run's input and output.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use anyhow::Result;

use super::join_unless_interrupted;
use super::terminal::END_OF_INPUT;
use crate::run::Blob;
use crate::run::supervisor::Ends;
use crate::util::parallel::lock;

const CHUNK_BYTES: usize = 64 << 10;
const MOST_RECORDED: usize = 64 << 20;

/// From the user to the program. It is never joined, since the user may never type again.
pub struct Feed {
    has_ended: Arc<AtomicBool>,
    recorded: Arc<Mutex<Vec<u8>>>,
}

impl Feed {
    pub fn start(mut from: Box<dyn Read + Send>, mut to: File, is_terminal: bool) -> Self {
        let (has_ended, recorded) = (Arc::<AtomicBool>::default(), Arc::<Mutex<Vec<u8>>>::default());
        let (ended, record) = (has_ended.clone(), recorded.clone());
        std::thread::spawn(move || {
            let mut chunk = vec![0; CHUNK_BYTES];
            while let Ok(count @ 1..) = from.read(&mut chunk) {
                let is_room = lock(&record).len() <= MOST_RECORDED;
                if is_room {
                    lock(&record).extend(&chunk[..count]);
                }
                if to.write_all(&chunk[..count]).is_err() {
                    break;
                }
            }
            ended.store(true, Relaxed);
            // A terminal cannot be half closed, and its end of input lasts for one read.
            while is_terminal && to.write_all(&[END_OF_INPUT]).is_ok() {}
        });
        Self { has_ended, recorded }
    }

    pub fn is_open(&self) -> bool {
        !self.has_ended.load(Relaxed)
    }

    pub fn recorded(&self) -> Option<Blob> {
        let recorded = std::mem::take(&mut *lock(&self.recorded));
        (recorded.len() <= MOST_RECORDED).then(|| recorded.into())
    }
}

/// From the program to the user.
pub struct Outlet {
    thread: JoinHandle<io::Result<Ends>>,
    state: Arc<OutletState>,
}

#[derive(Default)]
struct OutletState {
    is_writing: AtomicBool,
    has_overflowed: AtomicBool,
}

pub struct Relayed {
    pub ends: Ends,
    pub has_overflowed: bool,
}

impl Outlet {
    /// Passes on `most` bytes, and drops the rest.
    pub fn start(mut from: File, mut to: Box<dyn Write + Send>, most: u64) -> Self {
        let state = Arc::<OutletState>::default();
        let shared = state.clone();
        let thread = std::thread::spawn(move || {
            let (mut chunk, mut ends, mut room) = (vec![0; CHUNK_BYTES], Ends::default(), most);
            // A terminal ends with an error.
            while let Ok(count @ 1..) = from.read(&mut chunk) {
                let passed = &chunk[..room.min(count as u64) as usize];
                room -= passed.len() as u64;
                shared.has_overflowed.fetch_or(passed.len() < count, Relaxed);
                ends.write_all(passed)?;
                shared.is_writing.store(true, Relaxed);
                to.write_all(passed)?;
                shared.is_writing.store(false, Relaxed);
            }
            Ok(ends)
        });
        Self { thread, state }
    }

    /// Its reader, such as a pager, has yet to take what it was given.
    pub fn is_held(&self) -> bool {
        self.state.is_writing.load(Relaxed)
    }

    pub fn has_overflowed(&self) -> bool {
        self.state.has_overflowed.load(Relaxed)
    }

    /// Once the run has ended.
    pub fn finish(self) -> Result<Relayed> {
        let ends = join_unless_interrupted(self.thread)??;
        Ok(Relayed { ends, has_overflowed: self.state.has_overflowed.load(Relaxed) })
    }
}

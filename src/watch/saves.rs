//! Tells the saves that call for a new run from all other changes.
//!
//! A file is used if it is named, or is read while the run lasts. So no layout of problems needs
//! code here. Folders are watched and not files, since an editor may save by rename.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use notify::event::{AccessKind, AccessMode};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::WatchedCommand;
use super::folders::{self, Surroundings};
use crate::language::Table;
use crate::util::files;

/// Changes that are closer together than this are one save.
const QUIET: Duration = Duration::from_millis(100);
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);
/// How long an event may take to arrive on a busy machine.
const LAG: Duration = Duration::from_millis(300);
/// The exit status of a command that could not do its work.
const FAULT: i32 = 2;

/// From the start of one run to the start of the next.
pub struct Saves {
    _watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    named: BTreeSet<PathBuf>,
    outputs: Vec<PathBuf>,
    /// What the folders held at the start.
    existing: HashSet<PathBuf>,
    /// The files that were read, and the folders that were listed.
    used: HashSet<PathBuf>,
    ended: Option<SystemTime>,
    /// Until the last of the run's have arrived. Later ones are those of other programs.
    counts_reads: bool,
    /// The run could not do its work, perhaps for want of a file.
    was_fault: bool,
    /// In order, each with when it was seen.
    changes: Vec<(PathBuf, Instant)>,
}

impl Saves {
    /// `missing` are files that an earlier run used.
    pub fn begin(command: &WatchedCommand, scratch: &Path, missing: Vec<PathBuf>) -> Result<Self> {
        let named = folders::with_headers(&command.inputs);
        let outputs: Vec<_> = command.outputs.iter().map(|path| folders::real(path)).collect();
        let caches: Vec<_> = command.caches.iter().map(PathBuf::as_path).chain([scratch]).map(folders::real).collect();
        let around = Surroundings::of(&named, |path| caches.iter().any(|cache| cache == path));

        let (sender, events) = mpsc::channel();
        let names = EventKindMask::CREATE | EventKindMask::REMOVE | EventKindMask::MODIFY_NAME;
        let closes = EventKindMask::ACCESS_CLOSE | EventKindMask::ACCESS_CLOSE_NOWRITE;
        let mut watcher = RecommendedWatcher::new(sender, Config::default().with_event_kinds(names | closes))
            .context("cannot watch files")?;
        for folder in &around.folders {
            let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
            // Any other folder may be unreadable, or gone by now.
            if named.iter().any(|path| path.parent() == Some(folder) && path.is_file()) {
                watched.with_context(|| format!("cannot watch {}", folder.display()))?;
            }
        }
        Ok(Self {
            _watcher: watcher,
            events,
            named,
            outputs,
            // A cache that the run makes is no new input.
            existing: around
                .entries
                .into_iter()
                .chain(caches.iter().flat_map(|cache| cache.ancestors().map(Into::into)))
                .collect(),
            used: missing.into_iter().collect(),
            ended: None,
            counts_reads: true,
            was_fault: false,
            changes: Vec::new(),
        })
    }

    pub fn run_has_ended(&mut self, status: ExitStatus) {
        self.ended = Some(SystemTime::now());
        self.was_fault = status.code() == Some(FAULT);
    }

    /// Waits a moment, and gives a file if a save is complete.
    pub fn next(&mut self) -> Option<PathBuf> {
        self.gather();
        if self.changes.last()?.1.elapsed() < QUIET {
            return None;
        }
        let mut changed = std::mem::take(&mut self.changes).into_iter().map(|(path, _)| path);
        // An editor's temporary file is gone by now.
        changed.find(|path| self.is_input(path) || path.exists())
    }

    /// The return of one of these calls for a run too, though the next run cannot read it.
    pub fn into_missing(self) -> Vec<PathBuf> {
        self.used.into_iter().filter(|path| !path.exists()).collect()
    }

    fn gather(&mut self) {
        let until = Instant::now() + BETWEEN_LOOKS;
        while let Some(left) = until.checked_duration_since(Instant::now()) {
            let Ok(event) = self.events.recv_timeout(left) else {
                self.counts_reads &= self.ended.is_none_or(|ended| ended.elapsed().is_ok_and(|since| since < LAG));
                return;
            };
            let Ok(Event { kind, paths, .. }) = event else { continue };
            for path in paths {
                if kind != EventKind::Access(AccessKind::Close(AccessMode::Read)) {
                    if self.calls_for_run(&path) {
                        self.changes.push((path, Instant::now()));
                    }
                } else if self.counts_reads && !folders::is_clutter(&path) {
                    self.used.insert(path);
                }
            }
        }
    }

    fn is_input(&self, path: &Path) -> bool {
        self.used.contains(path) || self.named.iter().any(|named| named.starts_with(path))
    }

    fn calls_for_run(&self, path: &Path) -> bool {
        let is_new = !self.existing.contains(path) && !folders::is_clutter(path);
        let may_be_wanted = is_new && (self.was_fault || self.could_be_found(path));
        (self.is_input(path) || may_be_wanted) && !self.is_own_output(path)
    }

    /// A source's folder is searched for cases, and another source there is none.
    fn could_be_found(&self, new: &Path) -> bool {
        let folder = files::folder_of(new);
        let is_beside_source = || self.named.iter().any(|named| named.parent() == Some(folder) && named.is_file());
        self.used.contains(folder) && !(Table::built_in().by_extension(new).is_some() && is_beside_source())
    }

    fn is_own_output(&self, path: &Path) -> bool {
        let is_among_outputs = self.outputs.iter().any(|output| path.starts_with(output) || output.starts_with(path));
        if !is_among_outputs || (self.named.contains(path) && path.is_file()) {
            return false;
        }
        let written = path.metadata().and_then(|found| found.modified());
        self.ended.is_none_or(|ended| written.is_ok_and(|written| written <= ended))
    }
}

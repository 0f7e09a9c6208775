//! Folders named by the hash of what made them, shared safely between processes. Each is checked
//! against its checksums before use, and made again if it is damaged.

use std::fs::{self, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::products::{Checksum, Products};
use crate::model::MIB;
use crate::run::NamedFile;
use crate::util::files::{self, LARGEST_CASE};

const DRAFT_PREFIX: &str = "draft-";
const TEXT: &str = "text";
const CHECKSUMS: &str = ".checksums";
/// Reading a precompiled header before each use would cost much of the time that it saves.
const LARGEST_ALWAYS_READ: u64 = 32 * MIB;

pub struct Cache {
    root: PathBuf,
    grew: AtomicBool,
    /// Stands in for a cache folder that cannot be written.
    stand_in: Option<TempDir>,
}

/// Safe from eviction for as long as it is held.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub path: PathBuf,
    lock: Arc<File>,
    /// Its files, each with its stamp from when it was checked.
    stamps: Vec<(PathBuf, String)>,
}

impl Entry {
    /// Whether no file was changed, removed or replaced since it was checked. It reads none.
    pub fn is_unchanged(&self) -> bool {
        self.stamps.iter().all(|(path, then)| stamp(path) == *then)
    }

    pub fn ensure_unchanged(&self) -> Result<()> {
        let cache = files::folder_of(&self.path).display();
        ensure!(self.is_unchanged(), "the cache in {cache} was damaged during the run; run the command again");
        Ok(())
    }

    fn mark_used(&self) {
        // The time only orders eviction.
        let _ = self.lock.set_modified(SystemTime::now());
    }

    pub fn read(&self, name: &str) -> Result<String> {
        let text = fs::read_to_string(self.path.join(name));
        self.ensure_unchanged()?;
        Ok(text?)
    }
}

/// Hashes each part with its length, so that no two lists of parts collide.
#[derive(Clone)]
pub struct Key(blake3::Hasher);

impl Key {
    pub fn new(kind: &str) -> Self {
        Self(blake3::Hasher::new()).with(env!("CARGO_PKG_VERSION")).with(kind)
    }

    pub fn with(mut self, part: impl AsRef<[u8]>) -> Self {
        let part = part.as_ref();
        self.0.update(&(part.len() as u64).to_le_bytes()).update(part);
        self
    }

    pub fn with_all<P: AsRef<[u8]>>(self, parts: impl IntoIterator<Item = P>) -> Self {
        parts.into_iter().fold(self, Self::with).with("")
    }

    pub fn name(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}

impl Cache {
    pub fn open(chosen: Option<&Path>) -> Result<Self> {
        let usable = |folder: &Path| -> std::io::Result<PathBuf> {
            // A folder of its own, because eviction deletes whatever it finds there.
            let root = folder.join("builds");
            make_private_folder(&root)?;
            tempfile::tempfile_in(&root)?;
            root.canonicalize()
        };
        let (root, stand_in) = if let Some(folder) = chosen {
            (usable(folder).with_context(|| format!("cannot use the cache folder {}", folder.display()))?, None)
        } else if let Some(root) =
            etcetera::choose_base_strategy().ok().and_then(|base| usable(&base.cache_dir().join("tribunal")).ok())
        {
            (root, None)
        } else {
            let stand_in = TempDir::with_prefix("tribunal-").context("cannot make a temporary folder")?;
            (usable(stand_in.path())?, Some(stand_in))
        };
        Ok(Self { root, grew: AtomicBool::new(false), stand_in })
    }

    /// The folder that was chosen, unless it ends with this process.
    pub fn lasting_folder(&self) -> Option<&Path> {
        self.root.parent().filter(|_| self.stand_in.is_none())
    }

    /// A folder for files that change, and so are not checked.
    pub fn open_folder(&self, key: &Key) -> Result<PathBuf> {
        self.lasting_folder().context("there is no cache folder that can be written; pass --cache")?;
        let path = self.root.join(key.name());
        make_private_folder(&path).with_context(|| self.unwritable())?;
        if let Some(entry) = hold(path.clone()) {
            entry.mark_used();
        }
        Ok(path)
    }

    pub(super) fn get(&self, key: &Key) -> Option<Entry> {
        self.get_checked(key, LARGEST_ALWAYS_READ)
    }

    /// Reads all of it, however large.
    pub fn is_whole(&self, key: &Key) -> bool {
        self.get_checked(key, u64::MAX).is_some()
    }

    /// Removes a damaged entry, even if it is in use.
    fn get_checked(&self, key: &Key, largest_read: u64) -> Option<Entry> {
        let mut entry = hold(self.root.join(key.name()))?;
        let record = fs::read(entry.path.join(CHECKSUMS)).unwrap_or_default();
        if let Ok(checksums) = serde_json::from_slice::<Vec<Checksum>>(&record) {
            let paths = checksums.iter().map(|checksum| entry.path.join(&checksum.name));
            entry.stamps = paths.map(|path| (path.clone(), stamp(&path))).collect();
            if checksums.iter().all(|checksum| checksum.holds_in(&entry.path, largest_read)) {
                entry.mark_used();
                return Some(entry);
            }
        }
        // Another process may have put a whole one in its place by now.
        if entry.lock.metadata().ok()?.ino() == entry.path.metadata().ok()?.ino() {
            self.remove(&entry.path);
        }
        None
    }

    /// The products appear under their key whole or not at all.
    pub(super) fn get_or_make<E: From<anyhow::Error>>(
        &self,
        key: &Key,
        make: impl FnOnce() -> Result<Products, E>,
    ) -> Result<Entry, E> {
        if let Some(entry) = self.get(key) {
            return Ok(entry);
        }
        let products = make()?;
        let add = || {
            make_private_folder(&self.root)?;
            let draft = TempDir::with_prefix_in(DRAFT_PREFIX, &self.root)?;
            let _held = hold(draft.path().into());
            products.write(draft.path())?;
            fs::write(draft.path().join(CHECKSUMS), serde_json::to_vec(&products.checksums())?)?;
            // It fails when another process got there first, and then that one's entry serves.
            let renamed = fs::rename(draft.path(), self.root.join(key.name()));
            self.grew.store(true, Ordering::Relaxed);
            if let Some(entry) = self.get(key) {
                return Ok(entry);
            }
            renamed?;
            anyhow::bail!("its files were changed as they were written")
        };
        // Another process's trimming can take a draft in the moment before it is held.
        Ok(add().or_else(|_| add()).with_context(|| self.unwritable())?)
    }

    pub fn recall(&self, key: &Key) -> Option<String> {
        self.get(key)?.read(TEXT).ok()
    }

    pub fn remember(&self, key: &Key, text: &str) -> Result<()> {
        self.evict(&self.root.join(key.name()));
        self.get_or_make(key, || Ok(Products::of_file(TEXT, text.into()))).map(drop)
    }

    /// One of the files that `make` gives, all of which are kept. `None` if it gives none of that name.
    pub fn file<E: From<anyhow::Error>>(
        &self,
        key: &Key,
        name: &str,
        make: impl FnOnce() -> Result<Vec<NamedFile>, E>,
    ) -> Result<Option<Vec<u8>>, E> {
        let products = || {
            let mut products = Products::default();
            make()?.into_iter().for_each(|(name, content)| products.add(name, content));
            Ok::<_, E>(products)
        };
        let entry = self.get_checked(key, u64::MAX).map_or_else(|| self.get_or_make(key, products), Ok)?;
        let path = entry.stamps.iter().map(|(path, _)| path).find(|path| path.file_name() == Some(name.as_ref()));
        let content = path.map(|path| files::read(path, LARGEST_CASE)).transpose();
        entry.ensure_unchanged()?;
        Ok(content?)
    }

    /// It is gone once it is closed.
    pub fn unnamed_file(&self) -> std::io::Result<File> {
        tempfile::tempfile_in(&self.root)
    }

    fn unwritable(&self) -> String {
        format!("cannot write to the cache in {}", self.root.display())
    }

    /// Removes the least recently used entries until the rest fit, if anything was added.
    pub fn trim(&self, most_bytes: u64) {
        if !self.grew.load(Ordering::Relaxed) {
            return;
        }
        let listing = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let mut entries: Vec<_> =
            listing.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
        entries.sort();
        let mut total = 0;
        for (_, path) in entries.iter().rev() {
            let files = WalkDir::new(path).into_iter().flatten();
            total += files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum::<u64>();
            if total > most_bytes {
                self.evict(path);
            }
        }
    }

    /// Leaves an entry that is in use.
    fn evict(&self, path: &Path) {
        if let Ok(entry) = File::open(path)
            && entry.try_lock().is_ok()
        {
            self.remove(path);
        }
    }

    /// Moving it first keeps a half-removed entry from being found. A full disk has no room for that.
    fn remove(&self, path: &Path) {
        let _ = match TempDir::with_prefix_in(DRAFT_PREFIX, &self.root) {
            Ok(bin) => fs::rename(path, bin.path().join("removed")),
            Err(_) => fs::remove_dir_all(path),
        };
    }
}

fn make_private_folder(path: &Path) -> std::io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

fn hold(path: PathBuf) -> Option<Entry> {
    let lock = File::open(&path).ok()?;
    // Some network file systems have no locks; there nothing is evicted either.
    let _ = lock.lock_shared();
    path.exists().then_some(Entry { path, lock: lock.into(), stamps: Vec::new() })
}

/// Changes when the file is written, removed or replaced.
pub(super) fn stamp(path: &Path) -> String {
    let describe = |file: fs::Metadata| format!("{}:{}:{}.{}", file.ino(), file.len(), file.mtime(), file.mtime_nsec());
    path.metadata().map(describe).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data() -> Result<Products> {
        Ok(Products::of_file("data", vec![1; 100_000]))
    }

    #[test]
    fn trimming_drops_the_oldest_entries_that_are_not_in_use() {
        let folder = TempDir::new().unwrap();
        let cache = Cache::open(Some(folder.path())).unwrap();
        let key = |age: u64| Key::new("test").with(age.to_string());
        let mut entries: Vec<_> = (0..4)
            .map(|age| {
                let entry = cache.get_or_make(&key(age), data).unwrap();
                entry.lock.set_modified(SystemTime::now() - std::time::Duration::from_secs(60 * age)).unwrap();
                entry
            })
            .collect();
        let _oldest_in_use = entries.pop();
        drop(entries);
        cache.trim(250_000);
        assert_eq!([0, 1, 2, 3].map(|age| cache.get(&key(age)).is_some()), [true, true, false, true]);
    }

    #[test]
    fn a_build_that_fails_or_panics_leaves_nothing_and_blocks_nobody() {
        let folder = TempDir::new().unwrap();
        let (cache, key) = (Cache::open(Some(folder.path())).unwrap(), Key::new("test"));
        assert!(cache.get_or_make(&key, || Err(anyhow::anyhow!("no"))).is_err());
        std::thread::scope(|scope| {
            assert!(scope.spawn(|| cache.get_or_make::<anyhow::Error>(&key, || panic!())).join().is_err())
        });
        assert_eq!(fs::read_dir(&cache.root).unwrap().count(), 0);
        assert!(cache.get_or_make(&key, data).is_ok());
    }

    #[test]
    fn damage_shows_to_those_who_hold_an_entry_even_after_its_repair() {
        let damages: [fn(&Path) -> std::io::Result<()>; 4] = [
            |file| fs::write(file, ""),
            |file| fs::remove_file(file),
            |file| fs::remove_dir_all(file.ancestors().nth(3).unwrap()),
            |file| fs::write(file, vec![0; 100_000]),
        ];
        for damage in damages {
            let folder = TempDir::new().unwrap();
            let (cache, key) = (Cache::open(Some(folder.path())).unwrap(), Key::new("test"));
            let file = cache.get_or_make(&key, data).unwrap().path.join("data");
            // File times are too coarse to tell this instant from the next.
            File::open(&file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            let held = cache.get(&key).unwrap();
            assert!(held.is_unchanged());
            damage(&file).unwrap();
            assert!(!held.is_unchanged());
            assert!(cache.get_or_make(&key, data).unwrap().is_unchanged() && !held.is_unchanged());
            assert_eq!(fs::read(&file).unwrap(), vec![1; 100_000]);
        }
    }
}

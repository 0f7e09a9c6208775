//! Reads a problem folder that a stranger may have written. Its names and links lead nowhere else.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;

use super::cases::MOST_ENTRIES;
use crate::model::MIB;
use crate::run::interrupt;
use crate::util::archive::{self, Bounds, Unpacked};
use crate::util::files;

const ZIP_BOUNDS: Bounds = Bounds { bytes: 4096 * MIB, entries: 100_000, depth: 32 };

pub struct Folder {
    /// As the user named it.
    pub root: PathBuf,
    pub real: PathBuf,
    /// What it was unpacked from.
    pub zip: Option<PathBuf>,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self> {
        let real = root.canonicalize().ok().filter(|real| real.is_dir());
        let real = real.with_context(|| format!("there is no problem or folder named {}", root.display()))?;
        Ok(Self { root: root.into(), real, zip: None })
    }

    pub fn name(&self) -> String {
        self.real.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn has(&self, name: &str) -> bool {
        self.root.join(name).symlink_metadata().is_ok()
    }

    /// A file or folder, once it and all below it are known to be the problem's own.
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        let path = self.root.join(name);
        Path::new(name).ancestors().try_for_each(|step| self.vet(&self.root.join(step)))?;
        for (count, entry) in files::walk(&path).enumerate() {
            ensure!(count < MOST_ENTRIES, "{} holds more than {MOST_ENTRIES} files", path.display());
            let entry = entry?;
            if entry.path_is_symlink() || !entry.file_type().is_file() {
                self.vet(entry.path())?;
            }
        }
        Ok(path)
    }

    pub fn file(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(name)?;
        ensure!(path.is_file(), "{} is a folder, and not a file", path.display());
        Ok(path)
    }

    pub fn optional(&self, name: &str) -> Result<Option<PathBuf>> {
        self.has(name).then(|| self.path(name)).transpose()
    }

    /// Hidden files count as outside: `.git` and `.env` are the user's.
    fn vet(&self, path: &Path) -> Result<()> {
        let real = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        let is_inside = real.strip_prefix(&self.real).is_ok_and(|inner| !inner.iter().any(files::is_clutter));
        ensure!(is_inside, "{} leads out of the problem's folder or to a hidden file", path.display());
        ensure!(real.is_file() || real.is_dir(), "{} is neither a file nor a folder", path.display());
        Ok(())
    }
}

/// A zip of a problem or of cases.
pub(super) fn unpack(zip: &Path) -> Result<Unpacked> {
    // Ctrl-C must not leave the files behind.
    interrupt::watch()?;
    let unpacked = archive::unpack(zip, ZIP_BOUNDS)?;
    interrupt::check()?;
    Ok(unpacked)
}

/// The sorted names in a folder, without clutter.
pub(super) fn list(path: &Path) -> Result<Vec<String>> {
    let failed = || format!("cannot read {}", path.display());
    let mut names = Vec::new();
    for entry in path.read_dir().with_context(failed)? {
        let name = entry.with_context(failed)?.file_name();
        if !files::is_clutter(&name) {
            names.push(name.into_string().map_err(|name| anyhow!("the name {name:?} is not UTF-8"))?);
        }
    }
    names.sort();
    Ok(names)
}

/// The files below `path`, by their names from there.
pub(super) fn read_tree(path: &Path, mut most_bytes: u64) -> Result<Vec<(String, Vec<u8>)>> {
    let mut tree = Vec::new();
    for entry in files::walk(path) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let content = files::read(entry.path(), most_bytes)?;
            most_bytes -= content.len() as u64;
            tree.push((entry.path().strip_prefix(path)?.to_string_lossy().into(), content));
        }
    }
    Ok(tree)
}

/// For an error about this part of a file's `text`.
pub(super) fn place(path: &Path, text: &str, span: Range<usize>) -> String {
    let before = text.get(..span.start).unwrap_or(text);
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
    format!("{}: line {line}, column {column}", path.display())
}

pub(super) fn parse_toml<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    toml::from_str(text)
        .map_err(|error| anyhow!("{}: {}", place(path, text, error.span().unwrap_or_default()), error.message()))
}

/// An empty document gives the defaults.
pub(super) fn parse_yaml<T: DeserializeOwned + Default>(text: &str, path: &Path) -> Result<T> {
    let parsed: Option<T> =
        serde_saphyr::from_str(text).map_err(|error| anyhow!("{}: {}", path.display(), error.without_snippet()))?;
    Ok(parsed.unwrap_or_default())
}

pub(super) fn read_yaml<T: DeserializeOwned + Default>(path: Option<PathBuf>) -> Result<T> {
    path.map_or_else(|| Ok(T::default()), |path| parse_yaml(&files::read_settings(&path)?, &path))
}

//! The files that go into the cache, and the record that tells later whether they are still whole.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{BuildError, CompileError};
use crate::run::Blob;
use crate::util::files::{self, LARGEST_BINARY};

const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/lib", "/usr/bin", "/usr/lib"];

#[derive(Default)]
pub(super) struct Products {
    pub files: BTreeMap<PathBuf, Blob>,
    /// Each with its target.
    links: BTreeMap<PathBuf, PathBuf>,
}

impl Products {
    pub fn of_file(name: &str, content: Vec<u8>) -> Self {
        let mut products = Self::default();
        products.add(name, content);
        products
    }

    pub fn add(&mut self, name: impl Into<PathBuf>, content: impl Into<Blob>) {
        let name = name.into();
        self.links.remove(&name);
        self.files.insert(name, content.into());
    }

    /// What a build left in `folder`. A link may lead to another product, or to what the build
    /// could read anyway: the system's programs and `readable`.
    pub fn read(folder: &Path, readable: &[PathBuf]) -> Result<Self, BuildError> {
        let folder = folder.canonicalize().context("cannot read the build")?;
        let mut products = Self::default();
        let walk = WalkDir::new(&folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !files::is_clutter(entry.file_name())) {
            let entry = entry.context("cannot read the build")?;
            let name = entry.path().strip_prefix(&folder).unwrap_or(entry.path());
            if entry.file_type().is_file() {
                products.add(name, files::read(entry.path(), LARGEST_BINARY)?);
            } else if entry.file_type().is_symlink()
                && let Ok(target) = entry.path().canonicalize()
            {
                let mut open = SYSTEM_FOLDERS.iter().map(Path::new).chain(readable.iter().map(PathBuf::as_path));
                let target = if let Ok(product) = target.strip_prefix(&folder) {
                    Path::new(&"../".repeat(entry.depth() - 1)).join(".").join(product)
                } else if open.any(|open| target.starts_with(open)) {
                    target
                } else {
                    let cause = format!("the link {} leads out of the program's folder", name.display());
                    return Err(CompileError::new(cause).into());
                };
                products.links.insert(name.into(), target);
            }
        }
        Ok(products)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        for (name, content) in &self.files {
            create(&folder.join(name), |path| fs::write(path, &content[..]).and_then(|()| make_executable(path)))?;
        }
        for (name, target) in &self.links {
            create(&folder.join(name), |path| std::os::unix::fs::symlink(target, path))?;
        }
        Ok(())
    }

    pub fn checksums(&self) -> Vec<Checksum> {
        let files = self.files.iter().map(|(name, content)| Checksum::new(name, content));
        files
            .chain(self.links.iter().map(|(name, target)| Checksum::new(name, target.as_os_str().as_bytes())))
            .collect()
    }
}

/// Of a file's content or a link's target.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Checksum {
    pub name: OsString,
    length: u64,
    hash: String,
}

impl Checksum {
    fn new(name: &Path, content: &[u8]) -> Self {
        Self { name: name.into(), length: content.len() as u64, hash: blake3::hash(content).to_string() }
    }

    /// A file that is larger than `largest_read` is judged by its length.
    pub fn holds_in(&self, folder: &Path, largest_read: u64) -> bool {
        let path = folder.join(&self.name);
        let Ok(found) = path.symlink_metadata() else { return false };
        let hash = if found.is_symlink() {
            path.read_link().map(|target| blake3::hash(target.as_os_str().as_bytes()))
        } else if !found.is_file() || found.len() != self.length {
            return false;
        } else if found.len() > largest_read {
            return true;
        } else {
            if found.permissions().mode() & 0o100 == 0 {
                // An archive of the cache drops the mode. Where it cannot be set, a run says so.
                let _ = make_executable(&path);
            }
            File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()))
        };
        hash.is_ok_and(|hash| hash.to_string() == self.hash)
    }
}

fn create(path: &Path, write: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
    files::make_folder(files::folder_of(path))?;
    write(path).with_context(|| format!("cannot write {}", path.display()))
}

fn make_executable(path: &Path) -> std::io::Result<()> {
    fs::set_permissions(path, PermissionsExt::from_mode(0o755))
}

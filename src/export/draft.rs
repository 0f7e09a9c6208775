//! The package's folder, which appears whole or not at all.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::util::files;

const PACKAGE: &str = "package";

pub(super) struct PackageDraft {
    out: PathBuf,
    /// On the file system of `out`. It holds the package, and beside that the files that wait for their place.
    temporary: TempDir,
}

impl PackageDraft {
    pub fn new(named: &Path) -> Result<Self> {
        let is_free = named.symlink_metadata().is_err() || named.read_dir().is_ok_and(|mut all| all.next().is_none());
        ensure!(is_free, "{} exists and is no empty folder; remove it, or name another", named.display());
        let out = named.canonicalize().or_else(|_| std::path::absolute(named))?;
        let is_current = std::env::current_dir().is_ok_and(|current| current == out);
        ensure!(!is_current, "the package cannot take the place of the current folder; name a new one");
        let above = out.ancestors().skip(1).find(|above| above.exists()).unwrap_or(&out);
        let temporary = TempDir::with_prefix_in(".tribunal-export-", above);
        Ok(Self { temporary: temporary.with_context(|| format!("cannot write in {}", above.display()))?, out })
    }

    pub fn name(&self) -> String {
        self.out.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Gives a path for `link`.
    pub fn set_aside(&self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let path = self.temporary.path().join(name);
        fs::write(&path, content).with_context(|| format!("cannot write {}", self.out.display()))?;
        Ok(path)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        self.create(name, |path| fs::write(path, content))
    }

    /// A program's file, which can be started if it looks as if it should be.
    pub fn write_program(&self, name: &str, content: &[u8]) -> Result<()> {
        let is_script = ["build", "run"].iter().any(|script| Path::new(name).ends_with(script));
        let is_executable = is_script || content.starts_with(b"#!") || content.starts_with(b"\x7fELF");
        self.create(name, |path| {
            fs::write(path, content)?;
            if is_executable { fs::set_permissions(path, PermissionsExt::from_mode(0o755)) } else { Ok(()) }
        })
    }

    /// A case in several groups takes its room once, where the file system allows that.
    pub fn link(&self, name: &str, aside: &Path) -> Result<()> {
        self.create(name, |path| fs::hard_link(aside, path).or_else(|_| fs::copy(aside, path).map(drop)))
    }

    fn create(&self, name: &str, create: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
        let path = self.temporary.path().join(PACKAGE).join(name);
        let is_plain = name.split('/').all(|part| !matches!(part, "" | "." | ".."));
        ensure!(is_plain && !path.exists(), "the package cannot have a file {name}, or two of them");
        let made = fs::create_dir_all(files::folder_of(&path)).and_then(|()| create(&path));
        made.with_context(|| format!("cannot write {}", self.out.join(name).display()))
    }

    /// Renaming fails if anything has been put there meanwhile.
    pub fn finish(self) -> Result<()> {
        files::make_folder(files::folder_of(&self.out))?;
        let moved = fs::rename(self.temporary.path().join(PACKAGE), &self.out);
        moved.with_context(|| format!("cannot write {}", self.out.display()))
    }
}

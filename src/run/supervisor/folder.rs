//! The private working folder: how much a run has put in it, and emptying it.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, Stat};
use tempfile::TempDir;

use super::processes::Process;
use crate::run::confine::filter::Pass;

/// Even an empty file costs this much, which bounds their number too.
const ENTRY_BYTES: u64 = 4096;
/// Each level takes a descriptor while it is walked.
const DEEPEST: usize = 32;
const OWNER_ALL: u32 = 0o700;

pub(super) struct WorkingFolder {
    path: PathBuf,
    device: u64,
    pass: Pass,
    _removed_on_drop: TempDir,
}

/// Gets an entry's folder, name and status, and whether it is a folder too deep to enter.
type Visitor<'a> = dyn FnMut(BorrowedFd, &CStr, &Stat, bool) -> rustix::io::Result<()> + 'a;

impl WorkingFolder {
    pub fn new(pass: Pass) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("tribunal-")
            .permissions(PermissionsExt::from_mode(OWNER_ALL))
            .tempdir()
            .with_context(|| format!("cannot make a working folder in {}", std::env::temp_dir().display()))?;
        let path = folder.path().canonicalize()?;
        Ok(Self { device: path.metadata()?.dev(), path, pass, _removed_on_drop: folder })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether an open file lies inside.
    pub fn holds(&self, file: BorrowedFd) -> io::Result<bool> {
        let path = rustix::fs::readlink(handle_of(file), Vec::new())?;
        Ok(Path::new(OsStr::from_bytes(path.as_bytes())).parent().is_some_and(|parent| parent.starts_with(&self.path)))
    }

    /// Nesting too deep to measure counts as more than any limit.
    pub fn bytes_used(&self) -> u64 {
        let mut total = 0u64;
        // The run may be removing entries meanwhile; the next look sees what this one missed.
        let _ = self.walk(&mut |_, _, entry, too_deep| {
            let bytes = if too_deep { u64::MAX } else { entry.st_blocks as u64 * 512 };
            total = total.saturating_add(bytes.max(ENTRY_BYTES));
            Ok(())
        });
        total
    }

    /// What the processes hold in deleted files, which no listing shows.
    pub fn bytes_hidden_by(&self, family: &[Process]) -> u64 {
        let open = family.iter().flat_map(|process| std::fs::read_dir(process.task.join("fd"))).flatten().flatten();
        let files = open.filter_map(|descriptor| descriptor.path().metadata().ok());
        let deleted = files.filter(|file| file.nlink() == 0 && file.dev() == self.device);
        deleted.map(|file| (file.ino(), file.blocks() * 512)).collect::<BTreeMap<_, _>>().values().sum()
    }

    /// What lies too deep is moved to the top, and goes in a later round.
    pub fn clear(&self) -> Result<()> {
        let mut unfinished = true;
        while std::mem::take(&mut unfinished) {
            self.walk(&mut |parent, name, entry, too_deep| {
                if too_deep {
                    unfinished = true;
                    let unguessable = RandomState::new().hash_one(entry.st_ino).to_string();
                    return rustix::fs::renameat(parent, name, CWD, unguessable);
                }
                let flags = if is_folder(entry) { AtFlags::REMOVEDIR } else { AtFlags::empty() };
                rustix::fs::unlinkat(parent, name, flags)
            })?;
        }
        Ok(())
    }

    /// Changes the very file that is open, wherever its name leads by now.
    pub fn set_mode(&self, file: BorrowedFd, mode: u32) -> io::Result<()> {
        let handle = handle_of(file);
        let args = [libc::AT_FDCWD as usize, handle.as_ptr() as usize, mode as usize];
        // SAFETY: the name is a live C string.
        unsafe { self.pass.call(libc::SYS_fchmodat, args) }.map(drop)
    }

    /// As `set_mode`, with the access and modification times as `utimensat` takes them.
    pub fn set_times(&self, file: BorrowedFd, times: Option<&[u64; 4]>) -> io::Result<()> {
        let handle = handle_of(file);
        let args =
            [libc::AT_FDCWD as usize, handle.as_ptr() as usize, times.map_or(0, |times| times.as_ptr() as usize)];
        // SAFETY: the name is a live C string, and the array has the layout of two timespecs.
        unsafe { self.pass.call(libc::SYS_utimensat, args) }.map(drop)
    }

    /// Visits each folder after its contents. It goes by descriptor, as paths have a length limit.
    /// A subfolder that fails does not hide the rest; removing it then fails too.
    fn walk(&self, visit: &mut Visitor) -> io::Result<()> {
        self.walk_below(CWD, c".", 0, visit)
    }

    fn walk_below(&self, parent: BorrowedFd, name: &CStr, depth: usize, visit: &mut Visitor) -> io::Result<()> {
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let mut listing = Dir::new(rustix::fs::openat(parent, name, flags, Mode::empty())?)?;
        while let Some(entry) = listing.read() {
            let entry = entry?;
            let (folder, name) = (listing.fd()?, entry.file_name());
            if name == c"." || name == c".." {
                continue;
            }
            let Ok(found) = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) else { continue };
            let too_deep = is_folder(&found) && depth == DEEPEST;
            if is_folder(&found) {
                if found.st_mode & OWNER_ALL != OWNER_ALL {
                    // The run may have put a link in its place meanwhile.
                    let locked = rustix::fs::openat(folder, name, flags | OFlags::PATH, Mode::empty());
                    let _ = locked.map(|locked| self.set_mode(locked.as_fd(), OWNER_ALL));
                }
                if !too_deep {
                    let _ = self.walk_below(folder, name, depth + 1, visit);
                }
            }
            visit(folder, name, &found, too_deep)?;
        }
        Ok(())
    }
}

/// A path that leads to an open file.
fn handle_of(file: BorrowedFd) -> CString {
    CString::new(format!("/proc/self/fd/{}", file.as_raw_fd())).expect("the path has no NUL")
}

fn is_folder(entry: &Stat) -> bool {
    FileType::from_raw_mode(entry.st_mode).is_dir()
}

impl Drop for WorkingFolder {
    fn drop(&mut self) {
        // This opens up locked subfolders. There is nobody left to tell of a failure.
        let _ = self.clear();
    }
}

//! The thread that waits at the gate: its memory, and the files that its arguments name.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use rustix::fs::{Mode, OFlags};

#[derive(Clone, Copy)]
pub(super) struct Caller(pub u32);

impl Caller {
    pub fn memory(self) -> io::Result<File> {
        File::options().read(true).write(true).open(format!("/proc/{}/mem", self.0))
    }

    pub fn words<const N: usize>(self, address: u64) -> io::Result<[u64; N]> {
        let mut words = [[0; 8]; N];
        self.memory()?.read_exact_at(words.as_flattened_mut(), address)?;
        Ok(words.map(u64::from_ne_bytes))
    }

    fn path(self, address: u64) -> io::Result<CString> {
        let mut bytes = vec![0; libc::PATH_MAX as usize];
        self.memory()?.read_at(&mut bytes, address)?;
        Ok(CStr::from_bytes_until_nul(&bytes).map_err(io::Error::other)?.into())
    }

    /// What an `*at` call with these arguments would act on. With no path, that is the descriptor.
    pub fn file(self, descriptor: i32, path_address: u64, at_flags: u64) -> io::Result<OwnedFd> {
        let base = match descriptor {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.0),
            descriptor => format!("/proc/{}/fd/{descriptor}", self.0),
        };
        let mut flags = OFlags::PATH | OFlags::CLOEXEC;
        let base = rustix::fs::open(base, flags, Mode::empty())?;
        if path_address == 0 {
            return Ok(base);
        }
        flags.set(OFlags::NOFOLLOW, at_flags & libc::AT_SYMLINK_NOFOLLOW as u64 != 0);
        Ok(rustix::fs::openat(&base, self.path(path_address)?, flags, Mode::empty())?)
    }
}

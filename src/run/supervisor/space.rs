//! Whether the disk of the working folder had room for a run.

use std::fs::File;
use std::io::Write;

use bstr::ByteSlice;
use rustix::fs::{Mode, OFlags};

use crate::run::Ending;

/// File systems refuse writes a little before their last block.
const SLACK_BYTES: usize = 64 << 10;
/// How ENOSPC reads, and the death of a child that wrote through a mapping.
const NO_SPACE: [&str; 4] = ["No space left on device", "no space left on device", "Bus error", "SIGBUS"];
const NO_QUOTA: &str = "isk quota exceeded";

/// No figure where the file system has no fixed size.
fn free_bytes() -> Option<u64> {
    let disk = rustix::fs::statvfs(c".").ok().filter(|disk| disk.f_blocks > 0)?;
    let is_out_of_files = disk.f_files > 0 && disk.f_favail == 0;
    Some(if is_out_of_files { 0 } else { disk.f_bavail.saturating_mul(disk.f_frsize) })
}

pub(super) fn is_full() -> bool {
    // Root may write on where the figure says that nothing is left.
    free_bytes().is_some_and(|free| free < SLACK_BYTES as u64) && !takes_a_write()
}

fn takes_a_write() -> bool {
    let file = rustix::fs::open(c".", OFlags::TMPFILE | OFlags::WRONLY, Mode::WUSR);
    file.is_ok_and(|file| File::from(file).write_all(&vec![0; SLACK_BYTES]).is_ok())
}

/// A program that is refused a write tends to delete what it wrote, so the disk is never seen
/// full. Its word is taken where the disk cannot hold the `allowed` bytes. No figure shows a quota.
pub(super) fn was_refused(ending: Ending, stderr: &[u8], allowed: u64) -> bool {
    if ending == Ending::Exited(0) {
        return false;
    }
    let complains = ending == Ending::Signaled(libc::SIGBUS) || NO_SPACE.iter().any(|words| stderr.contains_str(words));
    stderr.contains_str(NO_QUOTA) || (complains && free_bytes().is_some_and(|free| free < allowed))
}

//! What a program may do: Landlock for files and signals, seccomp for the rest.

pub(super) mod files;
pub(super) mod filter;
pub(super) mod syscalls;

use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

/// Lowers the Landlock ABI version in use, to try what an older kernel does.
const ABI_CAP: &str = "TRIBUNAL_LANDLOCK_ABI";
const TRUNCATE_ABI: i32 = 3;
const SCOPE_ABI: i32 = 6;

/// Proof that this kernel can confine a program.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Confinement {
    landlock_abi: i32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Protection {
    pub name: &'static str,
    pub on: bool,
    pub reason: String,
}

impl Confinement {
    /// Fails with the reason where any protection would be missing.
    pub fn detect() -> Result<Self> {
        // SAFETY: with this flag the call only returns the version; it reads no memory.
        let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1u32) };
        if version < 0 {
            match std::io::Error::last_os_error().raw_os_error() {
                Some(libc::EOPNOTSUPP) => bail!("Landlock is turned off (add it to the kernel's lsm= parameter)"),
                Some(libc::ENOSYS) => bail!("this kernel has no Landlock (it needs Linux 5.13 or later)"),
                _ => bail!("a container or security policy blocks Landlock"),
            }
        }
        let mut landlock_abi = version as i32;
        if let Ok(cap) = std::env::var(ABI_CAP) {
            match cap.parse::<u8>() {
                Ok(0) => bail!("Landlock is turned off by {ABI_CAP}=0"),
                Ok(cap) => landlock_abi = landlock_abi.min(cap.into()),
                Err(_) => bail!("{ABI_CAP} must be a version number"),
            }
        }
        if !filter::is_supported() {
            bail!("this kernel has no seccomp filters");
        }
        if !Path::new("/proc/thread-self/children").exists() {
            bail!("/proc does not list child processes (CONFIG_PROC_CHILDREN)");
        }
        Ok(Self { landlock_abi })
    }

    pub(super) fn scopes_signals(self) -> bool {
        self.landlock_abi >= SCOPE_ABI
    }

    /// Each protection with what provides it, or with why it is missing.
    pub fn protections() -> Vec<Protection> {
        let detected = Self::detect();
        let abi = detected.as_ref().map_or(0, |found| found.landlock_abi);
        let gated = detected.is_ok() && filter::can_listen();
        let landlock = format!("Landlock ABI {abi}");
        let truncation = if abi >= TRUNCATE_ABI { landlock.as_str() } else { "seccomp" };
        let signals = match (abi >= SCOPE_ABI, gated) {
            (true, _) => landlock.as_str(),
            (false, true) => "seccomp, with each signal's target checked",
            (false, false) => "seccomp, which here refuses a program's signals to itself too",
        };
        let accounting = if gated { "seccomp" } else { "another supervisor holds the seccomp listener" };
        [
            ("reading files", (true, landlock.as_str())),
            ("writing files", (true, &landlock)),
            ("truncating files", (true, truncation)),
            ("modes, owners and times", (true, "seccomp")),
            ("network and Unix sockets", (true, "seccomp")),
            ("signals", (true, signals)),
            ("tracing and memory access", (true, "Landlock and seccomp")),
            ("io_uring, keyrings, other ABIs", (true, "seccomp")),
            ("thread and process count", (true, if gated { "seccomp" } else { "RLIMIT_NPROC and polling" })),
            ("hidden time and memory", (gated, accounting)),
        ]
        .into_iter()
        .map(|(name, (on, how))| match &detected {
            Ok(_) => Protection { name, on, reason: how.into() },
            Err(cause) => Protection { name, on: false, reason: cause.to_string() },
        })
        .collect()
    }
}

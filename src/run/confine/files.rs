//! The Landlock ruleset of a run.

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{ABI, Access, AccessFs, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope};
use rustix::fs::{FileType, Mode, OFlags};

use super::Confinement;

/// Not all of `/usr`: containers keep users' projects in `/usr/src`.
const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/include",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/libexec",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/ssl/openssl.cnf",
    "/etc/crypto-policies",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
];

/// Distributions move parts of these toolchains to `/etc`.
const ETC_PREFIXES: &[&str] = &["java", "python3", "pypy"];

/// Where a path keeps its identity for as long as a rule refers to it: ext2 to ext4, Btrfs, XFS,
/// tmpfs and overlayfs.
const STABLE_FILE_SYSTEMS: [u32; 5] = [0xef53, 0x9123_683e, 0x5846_5342, 0x0102_1994, 0x794c_7630];

pub(in crate::run) struct Rules {
    pub ruleset: OwnedFd,
    /// On 9p and in `/proc`, a path that nobody holds open can come back as another file, to which
    /// its rule does not apply.
    held: Vec<OwnedFd>,
}

impl Rules {
    pub fn new(confinement: Confinement, folder: &Path, readable: &[OsString]) -> Result<Self> {
        let abi = ABI::from(confinement.landlock_abi);
        let all = AccessFs::from_all(abi);
        // The harness reads this folder after the run, and must not block on what it opens.
        let special = AccessFs::MakeFifo | AccessFs::MakeSock | AccessFs::MakeChar | AccessFs::MakeBlock;
        let mut ruleset = Ruleset::default().handle_access(all)?;
        if confinement.scopes_signals() {
            ruleset = ruleset.scope(Scope::from_all(abi))?;
        }
        let mut ruleset = ruleset.create()?;

        let system = SYSTEM.iter().map(PathBuf::from).chain(toolchain_settings());
        let read_only = system.chain(readable.iter().map(PathBuf::from)).map(|path| (path, AccessFs::from_read(abi)));
        let writable = [(PathBuf::from("/dev/null"), all), (folder.to_owned(), all & !special)];
        let mut held = Vec::new();
        for (path, mut access) in read_only.chain(writable) {
            let opened = match rustix::fs::open(&path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
                Ok(opened) => opened,
                Err(rustix::io::Errno::MFILE) => anyhow::bail!("`ulimit -n` is too low to confine a program"),
                Err(_) => continue,
            };
            if !FileType::from_raw_mode(rustix::fs::fstat(&opened)?.st_mode).is_dir() {
                access &= AccessFs::from_file(abi);
            }
            ruleset = ruleset.add_rule(PathBeneath::new(&opened, access))?;
            if !rustix::fs::fstatfs(&opened).is_ok_and(|found| STABLE_FILE_SYSTEMS.contains(&(found.f_type as u32))) {
                held.push(opened);
            }
        }
        Ok(Self { ruleset: Option::from(ruleset).context("the kernel made no Landlock ruleset")?, held })
    }

    pub fn descriptors(&self) -> usize {
        1 + self.held.len()
    }
}

fn toolchain_settings() -> impl Iterator<Item = PathBuf> {
    let entries = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    entries
        .filter(|entry| {
            ETC_PREFIXES.iter().any(|prefix| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()))
        })
        .map(|entry| entry.path())
}

/// Enters the ruleset, with one more rule for this process's own memory map, from which glibc
/// learns the size of the stack. That rule stays in the ruleset, and names nothing once the
/// process is gone. Makes only system calls, so it can run between `vfork` and `exec`.
pub(in crate::run) fn enter(ruleset: i32, inspects_itself: bool) -> bool {
    #[repr(C, packed)]
    struct Rule(u64, i32);
    const RULE_PATH_BENEATH: u32 = 1;
    let (path, access) = match inspects_itself {
        true => (c"/proc/self", AccessFs::ReadFile as u64 | AccessFs::ReadDir as u64),
        false => (c"/proc/self/maps", AccessFs::ReadFile as u64),
    };
    // SAFETY: every pointer is to a live value of the layout that the kernel documents.
    unsafe {
        let rule = Rule(access, libc::open(path.as_ptr(), libc::O_PATH | libc::O_CLOEXEC));
        libc::syscall(libc::SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &raw const rule, 0u32);
        libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0u32) == 0
    }
}

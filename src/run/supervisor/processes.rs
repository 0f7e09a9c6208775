//! A run's processes, as `/proc` shows them. They are all the supervisor's descendants.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;

pub(super) struct Process {
    pub id: i32,
    /// The folder of a living thread: the first thread's goes blank when that thread exits.
    pub task: PathBuf,
    /// Its own and that of the children it has waited for.
    pub cpu: Duration,
    pub threads: usize,
    pub resident: u64,
    /// Its first thread is running, or waiting for a CPU or a disk.
    pub is_active: bool,
}

impl Process {
    pub fn read(id: i32) -> Option<Self> {
        let mut task = PathBuf::from(format!("/proc/{id}"));
        let TaskStat { is_active, ticks, threads, mut pages } = stat(&task)?;
        if pages == 0 && threads > 1 {
            (pages, task) = tasks(id).filter_map(|task| Some((stat(&task)?.pages, task))).max()?;
        }
        let cpu = Duration::from_secs(ticks) / rustix::param::clock_ticks_per_second() as u32;
        Some(Self { id, task, cpu, threads, resident: pages * rustix::param::page_size() as u64, is_active })
    }

    /// Resident bytes, with each page that it shares after a fork counted in part.
    pub fn proportional_share(&self) -> u64 {
        let rollup = match fs::read_to_string(self.task.join("smaps_rollup")) {
            // Starting an executable that cannot be read hides the details.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return self.resident,
            rollup => rollup.unwrap_or_default(),
        };
        let kib =
            rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.split_whitespace().next()?.parse::<u64>().ok());
        kib.unwrap_or(0) * 1024
    }

    /// As a child does with its parent between `vfork` and `exec`. False where the kernel will not say.
    pub fn shares_memory_with(&self, other: &Self) -> bool {
        const KCMP_VM: i32 = 1;
        // A first thread that has exited has no memory, which compares equal to any other's.
        let is_whole = self.task.ends_with(self.id.to_string());
        // SAFETY: this comparison takes no pointers.
        is_whole && unsafe { libc::syscall(libc::SYS_kcmp, self.id, other.id, KCMP_VM, 0usize, 0usize) == 0 }
    }

    /// The longest that one of its threads has waited for a CPU.
    pub fn starved(&self) -> Duration {
        let waited = |task: PathBuf| fs::read_to_string(task.join("schedstat")).ok()?.split(' ').nth(1)?.parse().ok();
        Duration::from_nanos(tasks(self.id).filter_map(waited).max().unwrap_or(0))
    }
}

/// From proc_pid_stat(5).
struct TaskStat {
    is_active: bool,
    ticks: u64,
    threads: usize,
    /// Those that are resident.
    pages: u64,
}

fn stat(task: &Path) -> Option<TaskStat> {
    let stat = fs::read(task.join("stat")).ok()?;
    // The name before this may hold any bytes. Index 0 is then field 3 of the manual.
    let rest = stat[stat.rfind_byte(b')')? + 1..].to_str().ok()?;
    let fields: Vec<u64> = rest.split_whitespace().take(22).map(|field| field.parse().unwrap_or(0)).collect();
    let fields: [u64; 22] = fields.try_into().ok()?;
    Some(TaskStat {
        is_active: rest.trim_start().starts_with(['R', 'D']),
        ticks: fields[11..=14].iter().sum(),
        threads: fields[17] as usize,
        pages: fields[21],
    })
}

pub(super) fn is_active(task: &Path) -> bool {
    stat(task).is_some_and(|stat| stat.is_active)
}

pub(super) fn tasks(id: i32) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten().map(|task| task.path())
}

fn children(id: i32) -> Vec<i32> {
    let lists = tasks(id).filter_map(|task| fs::read_to_string(task.join("children")).ok());
    lists.flat_map(|list| list.split_whitespace().filter_map(|id| id.parse().ok()).collect::<Vec<_>>()).collect()
}

/// The supervisor's own children, whose ids stay theirs until it waits for them.
pub(super) fn adopted() -> Vec<i32> {
    children(std::process::id() as i32)
}

pub(super) fn descendants(most: usize) -> Vec<Process> {
    descendants_of(std::process::id() as i32, most)
}

/// Parents are read before their children, so that no child's time is counted twice.
/// It stops one past `most`, as a family can grow faster than it is read.
pub(super) fn descendants_of(supervisor: i32, most: usize) -> Vec<Process> {
    let (mut found, mut pending) = (Vec::new(), children(supervisor));
    while let Some(id) = pending.pop().filter(|_| found.len() <= most) {
        found.extend(Process::read(id));
        pending.extend(children(id));
    }
    found
}

pub(super) fn tasks_on_machine() -> u64 {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split([' ', '/']).nth(4).and_then(|total| total.parse().ok()).unwrap_or(0)
}

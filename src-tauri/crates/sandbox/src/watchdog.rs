//! Ends a command that takes too much of the computer.
//!
//! It looks instead of setting limits in the kernel: control groups aren't open to every user, and a limit on
//! address space breaks Node and Java, which reserve far more than they use.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use kalfa_protocol::Exceeded;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};
use tokio::sync::watch;

use crate::{Policy, family};

const LOOK_EVERY: Duration = Duration::from_millis(200);
/// Adding up a cache is slow, so it is done this seldom unless the disk is filling.
const MEASURE_EVERY: Duration = Duration::from_secs(30);

/// For one command with all that it starts. In bytes, but for `processes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub processes: usize,
    pub memory: u64,
    /// How much it may add to its `/tmp` and home folder together.
    pub temporary: u64,
    /// What it must leave free on the folder's disk.
    pub keep_free: u64,
}

impl Default for Limits {
    fn default() -> Self {
        let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let installed = System::new_with_specifics(memory).map_or(8 << 30, |system| system.total_memory());
        Self { processes: 512, memory: installed / 2, temporary: 4_000_000_000, keep_free: 200_000_000 }
    }
}

/// How a command's processes are found, from the id of its first. A container's engine keeps those limits itself.
#[derive(Clone, Copy)]
pub(crate) enum Census {
    Namespace(u32),
    Family(u32),
}

pub(crate) struct Watchdog {
    limits: Limits,
    /// Its sandbox can't tell the loopback from the local network.
    checks_ports: bool,
    folder: PathBuf,
    temporary: [PathBuf; 2],
    /// Free on the folder's disk at the start.
    free_at_first: u64,
    /// The temporary space in use at the first look.
    used_at_first: Option<u64>,
    /// When that was last added up, and what was then free on its disk.
    measured: (Instant, u64),
}

impl Watchdog {
    pub fn new(policy: &Policy, checks_ports: bool) -> Self {
        let (folder, temporary) = (policy.folder.clone(), [policy.tmp.clone(), policy.home.clone()]);
        let (free_at_first, measured) = (free(&folder), (Instant::now(), free(&policy.tmp)));
        Self { limits: policy.limits, checks_ports, folder, temporary, free_at_first, used_at_first: None, measured }
    }

    /// Returns only when a limit is passed.
    pub async fn guard(mut watchdog: Option<Self>, census: watch::Receiver<Option<Census>>) -> Exceeded {
        while let Some(mut looking) = watchdog.take() {
            tokio::time::sleep(LOOK_EVERY).await;
            let census = *census.borrow();
            match tokio::task::spawn_blocking(move || (looking.look(census), looking)).await {
                Ok((Some(limit), _)) => return limit,
                Ok((None, looked)) => watchdog = Some(looked),
                Err(_) => {}
            }
        }
        std::future::pending().await
    }

    fn look(&mut self, census: Option<Census>) -> Option<Exceeded> {
        let (count, has_too_much_memory) = match census {
            Some(Census::Namespace(first)) => {
                let processes = processes(first);
                // The first is quick, but counts shared pages once for each process.
                let is_over = memory(&processes, "status", &["RssAnon:", "RssShmem:", "VmSwap:"]) > self.limits.memory
                    && memory(&processes, "smaps_rollup", &["Pss_Anon:", "Pss_Shmem:", "SwapPss:"])
                        > self.limits.memory;
                (processes.len(), is_over)
            }
            Some(Census::Family(leader)) => {
                let members = family::members(&[leader]);
                if self.checks_ports && family::listens_openly(&members) {
                    return Some(Exceeded::OpenPort);
                }
                (members.len(), members.iter().map(|(_, memory)| memory).sum::<u64>() > self.limits.memory)
            }
            None => (0, false),
        };
        let left = free(&self.folder);
        if count > self.limits.processes {
            Some(Exceeded::Processes)
        } else if has_too_much_memory {
            Some(Exceeded::Memory)
        } else if left < self.limits.keep_free.min(self.free_at_first / 2) {
            Some(Exceeded::Disk)
        } else {
            self.has_too_much_temporary().then_some(Exceeded::TemporarySpace)
        }
    }

    fn has_too_much_temporary(&mut self) -> bool {
        let (now, (then, free_then)) = (free(&self.temporary[0]), self.measured);
        let fallen = free_then.saturating_sub(now);
        if self.used_at_first.is_some() && fallen < self.limits.temporary / 16 && then.elapsed() < MEASURE_EVERY {
            return false;
        }
        let used: u64 = self.temporary.iter().map(|path| disk_use(path)).sum();
        self.measured = (Instant::now(), now);
        // What it wrote before this first look shows as a fall in free space.
        let at_first = *self.used_at_first.get_or_insert(used.saturating_sub(fallen));
        used.saturating_sub(at_first) > self.limits.temporary
    }
}

fn free(path: &Path) -> u64 {
    fs4::available_space(path).unwrap_or(u64::MAX)
}

/// From the sandbox's own `/proc`, which lists its processes and no others.
fn processes(first: u32) -> Vec<PathBuf> {
    let list = PathBuf::from(format!("/proc/{first}/root/proc"));
    // Until the sandbox is set up, that path leads to the computer's own.
    if same_file::is_same_file(&list, "/proc").unwrap_or(true) {
        return Vec::new();
    }
    let entries = fs::read_dir(list).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit))
        .map(|entry| entry.path())
        .collect()
}

fn memory(processes: &[PathBuf], file: &str, fields: &[&str]) -> u64 {
    let kibibytes = |line: &str| {
        fields.iter().find_map(|field| line.strip_prefix(field))?.split_whitespace().next()?.parse::<u64>().ok()
    };
    let reports = processes.iter().filter_map(|process| fs::read(process.join(file)).ok());
    reports.map(|report| String::from_utf8_lossy(&report).lines().filter_map(kibibytes).sum::<u64>() * 1024).sum()
}

fn disk_use(top: &Path) -> u64 {
    let (mut used, mut pending) = (0, vec![top.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(found) = entry.metadata() else { continue };
            #[cfg(unix)]
            let size = std::os::unix::fs::MetadataExt::blocks(&found) * 512;
            #[cfg(not(unix))]
            let size = found.len();
            used += size;
            pending.extend(found.is_dir().then(|| entry.path()));
        }
    }
    used
}

//! Runs a command so that it sees one folder and the system's programs, and reaches the network only by a proxy.
//!
//! This crate knows nothing of models or storage, and decides nothing: it enforces the [`Policy`] it is given, and
//! asks a [`Warden`] about each host.

mod backend;
mod container;
mod family;
pub mod http;
mod job;
#[cfg(target_os = "linux")]
mod linux;
mod network;
mod output;
mod powershell;
mod process;
mod program;
mod proxy;
#[cfg(unix)]
mod seatbelt;
mod toolchains;
mod watchdog;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;

pub use backend::{Sandbox, Surroundings};
pub use container::Containers;
pub use job::{Ending, Job, Progress};
#[cfg(target_os = "linux")]
pub use linux::apparmor::allow_namespaces;
pub use network::{Network, Stream};
pub use output::Output;
pub use process::Unconfined;
pub use program::Program;
pub use proxy::{Destination, HostRule, Warden};
pub use toolchains::Toolchains;
pub use watchdog::Limits;
pub use worker::{bare_command, confine_self, worker_command, worker_program};

/// Linux takes at most 128 KiB in one argument.
pub const LONGEST_COMMAND: usize = 100_000;

/// What a command may touch. Every path is absolute and free of links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    pub folder: PathBuf,
    pub writable: bool,
    /// Files and folders inside `folder` that stay read-only.
    pub protected: Vec<PathBuf>,
    /// Private folders, hidden even where they lie among the system's files.
    pub hidden: Vec<PathBuf>,
    /// Stands in for the home folder.
    pub home: PathBuf,
    /// Stands in for `/tmp`.
    pub tmp: PathBuf,
    pub toolchains: Arc<Toolchains>,
    pub limits: Limits,
}

impl Policy {
    /// The repositories that a command may commit to, which are those with protected hooks. Each is a mount of its
    /// own, or the command could rename it and put another in its place.
    pub(crate) fn open_repositories(&self) -> impl Iterator<Item = &std::path::Path> {
        let is_protected = |path: &std::path::Path| self.protected.iter().any(|other| path.starts_with(other));
        let hooks = self.protected.iter().filter(|path| self.writable && path.ends_with("hooks"));
        hooks.filter_map(|path| path.parent()).filter(move |above| *above != self.folder && !is_protected(above))
    }
}

#[cfg(any(unix, test))]
impl Policy {
    /// One for which this folder is the only one.
    pub(crate) fn within(folder: &std::path::Path) -> Self {
        let [folder, home, tmp] = [folder; 3].map(PathBuf::from);
        let (protected, hidden, toolchains, limits) = Default::default();
        Self { folder, writable: false, protected, hidden, home, tmp, toolchains, limits }
    }
}

//! Runs a command so that it sees one folder and the system's programs, and nothing else.
//!
//! This crate knows nothing of models or storage, and decides nothing: it enforces the [`Policy`] it is given.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod output;
mod process;
mod unconfined;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use kalfa_protocol::{NoSandbox, SandboxState};
pub use output::Output;
use tokio_util::sync::CancellationToken;

/// Linux takes at most 128 KiB in one argument.
pub const LONGEST_COMMAND: usize = 100_000;

/// What a command may touch. Every path is absolute and free of links.
#[derive(Clone, Debug)]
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
}

#[derive(Debug)]
pub enum Sandbox {
    #[cfg(target_os = "linux")]
    Bubblewrap(PathBuf),
    /// Commands run with the person's own rights, and the policy is not enforced.
    Missing { cause: NoSandbox, details: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    TimedOut,
    Stopped,
}

#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub output: Output,
}

/// When a command is ended early, and who sees its output meanwhile.
pub struct Supervision<'a> {
    pub wait: Duration,
    pub stop: &'a CancellationToken,
    pub show: &'a mut (dyn FnMut(&Output) + Send),
}

impl Sandbox {
    /// Finds out what works here by running a command in it.
    pub async fn probe() -> Self {
        #[cfg(target_os = "linux")]
        return bubblewrap::probe().await;
        #[cfg(not(target_os = "linux"))]
        Self::Missing { cause: NoSandbox::UnsupportedSystem, details: std::env::consts::OS.to_owned() }
    }

    pub fn confines(&self) -> bool {
        !matches!(self, Self::Missing { .. })
    }

    pub fn state(&self) -> SandboxState {
        match self {
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(_) => SandboxState::Working,
            Self::Missing { cause, details } => SandboxState::Unavailable { cause: *cause, details: details.clone() },
        }
    }

    /// Runs a bash command in the folder. Whatever it started ends with it. An error means that it never ran.
    pub async fn run(&self, policy: &Policy, command: &str, supervision: Supervision<'_>) -> io::Result<Finished> {
        if command.len() > LONGEST_COMMAND || command.contains('\0') {
            return Err(io::Error::other(format!("a command is text of at most {LONGEST_COMMAND} bytes")));
        }
        let launch = match self {
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(program) => bubblewrap::launch(program, policy, command)?,
            Self::Missing { .. } => unconfined::launch(policy, command),
        };
        process::supervise(launch, supervision).await
    }
}

//! Runs a command so that it sees one folder and the system's programs, and reaches the network only by a proxy.
//!
//! This crate knows nothing of models or storage, and decides nothing: it enforces the [`Policy`] it is given, and
//! asks a [`Warden`] about each host.

#[cfg(target_os = "linux")]
mod bubblewrap;
pub mod http;
mod job;
mod output;
mod process;
mod proxy;
mod toolchains;
mod unconfined;
mod watchdog;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

pub use job::{Ending, Job, Progress};
use kalfa_protocol::{NoSandbox, SandboxState};
pub use output::Output;
pub use proxy::{Destination, HostRule, Warden};
use tokio::net::TcpStream;
pub use toolchains::Toolchains;
pub use watchdog::Limits;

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
    pub toolchains: Arc<Toolchains>,
    pub limits: Limits,
}

#[derive(Debug)]
pub enum Sandbox {
    #[cfg(target_os = "linux")]
    Bubblewrap(PathBuf),
    /// Commands run with the person's own rights, and the policy is not enforced.
    Missing { cause: NoSandbox, details: String },
}

/// A loopback that several commands share, with the proxy on it. Without a sandbox it is the computer's own.
pub enum Network {
    #[cfg(target_os = "linux")]
    Private(bubblewrap::Namespace),
    Host,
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

    /// Dropping it ends the proxy and all of its connections.
    pub async fn network(&self, warden: Arc<dyn Warden>) -> io::Result<Network> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(program) => {
                Ok(Network::Private(bubblewrap::Namespace::open(program).await?.with_proxy(warden)?))
            }
            Self::Missing { .. } => Ok(Network::Host),
        }
    }

    /// Starts a bash command in the folder. An error means that it never ran.
    pub fn start(&self, network: &Network, policy: &Policy, command: &str) -> io::Result<Job> {
        if command.len() > LONGEST_COMMAND || command.contains('\0') {
            return Err(io::Error::other(format!("a command is text of at most {LONGEST_COMMAND} bytes")));
        }
        let launch = match (self, network) {
            #[cfg(target_os = "linux")]
            (Self::Bubblewrap(program), Network::Private(namespace)) => {
                bubblewrap::launch(program, namespace, policy, command)?
            }
            (Self::Missing { .. }, _) => unconfined::launch(policy, command)?,
            _ => return Err(io::Error::other("the network belongs to another sandbox")),
        };
        Job::start(launch, Some(policy))
    }
}

impl Network {
    /// Connects to a server that one of its commands runs.
    pub async fn connect(&self, port: u16) -> io::Result<TcpStream> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Private(namespace) => namespace.connect(port).await,
            Self::Host => TcpStream::connect(("localhost", port)).await,
        }
    }

    /// The ports on which servers listen, seen through one of its running jobs.
    pub fn ports(&self, job: &Job) -> Vec<u16> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Private(_) => bubblewrap::listening_ports(job.process()),
            Self::Host => Vec::new(),
        }
    }
}

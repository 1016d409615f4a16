//! The ways to enforce a policy, and the choice among them.

use std::io;
use std::path::Path;
#[cfg(target_os = "linux")]
use std::path::PathBuf;
use std::sync::Arc;

use kalfa_protocol::{NoSandbox, SandboxChoice, SandboxKind, SandboxState};

use crate::container::Container;
#[cfg(target_os = "linux")]
use crate::linux::{Namespace, bubblewrap, landlock, spare};
use crate::process::Launch;
#[cfg(unix)]
use crate::seatbelt;
use crate::{Job, LONGEST_COMMAND, Network, Policy, Program, Toolchains, Warden, powershell};

const WINDOWS: &str = "Windows, so write PowerShell 5, not bash. Its >, Get-Content and Set-Content garble UTF-8, \
    so use the file tools for text";
/// The programs that a model is told of.
const PROGRAMS: [&str; 3] = [if cfg!(windows) { "python" } else { "python3" }, "node", "git"];

#[derive(Debug)]
pub enum Sandbox {
    #[cfg(target_os = "linux")]
    Bubblewrap(PathBuf),
    #[cfg(target_os = "linux")]
    Landlock,
    #[cfg(unix)]
    Seatbelt,
    Container(Container),
    /// Commands run with the person's own rights, and the policy is not enforced.
    Missing {
        cause: NoSandbox,
        details: String,
    },
}

/// What a command finds around it.
pub struct Surroundings {
    pub system: String,
    pub has_network: bool,
    /// Python, Node and git, each with whether it is there.
    pub programs: [(&'static str, bool); 3],
}

impl Sandbox {
    /// Tries the choice out by running a command in it. One that doesn't work is never swapped for another.
    pub async fn probe(choice: &SandboxChoice) -> Self {
        let program = std::env::var_os("KALFA_BWRAP").filter(|path| !path.is_empty());
        Self::probe_with(choice, program.as_deref().map(Path::new)).await
    }

    /// As `probe`, with bubblewrap's program given rather than read from the environment.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub async fn probe_with(choice: &SandboxChoice, bubblewrap_program: Option<&Path>) -> Self {
        match choice {
            SandboxChoice::Container { image } => Container::probe(image).await,
            #[cfg(target_os = "linux")]
            SandboxChoice::Native => bubblewrap::probe(bubblewrap_program).await,
            #[cfg(target_os = "linux")]
            SandboxChoice::Reduced => landlock::probe().await,
            #[cfg(unix)]
            #[allow(unreachable_patterns)]
            SandboxChoice::Native => seatbelt::probe().await,
            #[cfg(not(target_os = "linux"))]
            _ => Self::missing(NoSandbox::UnsupportedSystem, std::env::consts::OS),
        }
    }

    pub(crate) fn missing(cause: NoSandbox, details: impl ToString) -> Self {
        Self::Missing { cause, details: details.to_string() }
    }

    /// Whether this computer has what reduced protection needs.
    pub fn can_reduce() -> bool {
        #[cfg(target_os = "linux")]
        return landlock::is_supported();
        #[cfg(not(target_os = "linux"))]
        false
    }

    pub fn confines(&self) -> bool {
        !matches!(self, Self::Missing { .. })
    }

    /// Whether it can keep a part of a writable folder read-only.
    pub fn protects_paths(&self) -> bool {
        matches!(self.state(), SandboxState::Working { kind } if kind != SandboxKind::Reduced)
    }

    pub fn state(&self) -> SandboxState {
        let kind = match self {
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(_) => SandboxKind::Native,
            #[cfg(target_os = "linux")]
            Self::Landlock => SandboxKind::Reduced,
            #[cfg(unix)]
            Self::Seatbelt => SandboxKind::Native,
            Self::Container(_) => SandboxKind::Container,
            Self::Missing { cause, details } => {
                return SandboxState::Unavailable { cause: *cause, details: details.clone() };
            }
        };
        SandboxState::Working { kind }
    }

    pub fn surroundings(&self, toolchains: &Toolchains) -> Surroundings {
        if let Self::Container(container) = self {
            return container.surroundings();
        }
        let system = if cfg!(windows) { WINDOWS } else { std::env::consts::OS };
        Surroundings {
            system: system.to_owned(),
            has_network: self.protects_paths() || !self.confines(),
            programs: PROGRAMS.map(|name| (name, toolchains.program(name).is_some())),
        }
    }

    /// Dropping it ends the proxy and all of its connections.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub async fn network(&self, warden: Arc<dyn Warden>) -> io::Result<Network> {
        Ok(match self {
            #[cfg(target_os = "linux")]
            Self::Bubblewrap(program) => Network::Private(Namespace::open(program).await?.with_proxy(warden)?),
            #[cfg(unix)]
            Self::Seatbelt => Network::host(Some(warden)).await?,
            Self::Container(container) => Network::Contained(Box::new(container.open_network().await?)),
            _ => Network::host(None).await?,
        })
    }

    /// `spawn` for a shell command.
    pub fn start(&self, network: &Network, policy: &Policy, command: &str) -> io::Result<Job> {
        self.spawn(network, Program::Shell(command), policy)
    }

    /// As `start`, for a command that others are likely to follow. They start sooner if the policy stays the same.
    pub async fn start_one_of_many(&self, network: &Network, policy: &Policy, command: &str) -> io::Result<Job> {
        #[cfg(target_os = "linux")]
        if let (Self::Bubblewrap(program), Network::Private(namespace)) = (self, network) {
            return spare::start(program, namespace, policy, checked(command)?).await;
        }
        self.start(network, policy, command)
    }

    /// Starts the program in the folder. An error means that it never ran.
    pub fn spawn(&self, network: &Network, program: Program<'_>, policy: &Policy) -> io::Result<Job> {
        let (command, file) = (&*program.as_command(cfg!(windows) && !self.confines()), program.file());
        let with_file =
            file.map(|file| Policy { toolchains: Arc::new(policy.toolchains.with(file)), ..policy.clone() });
        let policy = with_file.as_ref().unwrap_or(policy);
        let command = checked(command)?;
        let launch = match (self, network) {
            #[cfg(target_os = "linux")]
            (Self::Bubblewrap(program), Network::Private(namespace)) => {
                bubblewrap::launch(program, namespace, policy, command)?
            }
            #[cfg(target_os = "linux")]
            (Self::Landlock, Network::Host(_)) => landlock::launch(policy, command)?,
            #[cfg(unix)]
            (Self::Seatbelt, Network::Host(loopback)) => seatbelt::launch(loopback, policy, command)?,
            (Self::Container(container), Network::Contained(holder)) => {
                container.launch(holder, policy, command, file)?
            }
            (Self::Missing { .. }, _) if cfg!(windows) => powershell::launch(policy, command)?,
            (Self::Missing { .. }, _) => Launch::on_host(Path::new("/bin/bash"), policy)?.running(command, "", ""),
            _ => return Err(io::Error::other("the network belongs to another sandbox")),
        };
        let job = Job::start(launch, Some(policy))?;
        network.admit(&job);
        Ok(job)
    }
}

fn checked(command: &str) -> io::Result<&str> {
    if command.len() > LONGEST_COMMAND || command.contains('\0') {
        return Err(io::Error::other(format!("a command is text of at most {LONGEST_COMMAND} bytes")));
    }
    Ok(command)
}

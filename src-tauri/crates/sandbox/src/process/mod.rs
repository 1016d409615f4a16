//! Starts a command's first process, apart from Kalfa's terminal, descriptors and environment.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod unconfined;

use std::io::{self, PipeReader, PipeWriter, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

pub(crate) use system::{Group, SYSTEM_PATH, isolate};
use tokio::io::{AsyncRead, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, Command};
use tokio::time::timeout;
pub use unconfined::Unconfined;

use crate::{Limits, Policy};

/// Python holds back output to a pipe, which would hide its progress.
pub(crate) const PLAIN_OUTPUT: [(&str, &str); 5] =
    [("LANG", "C.UTF-8"), ("TERM", "dumb"), ("NO_COLOR", "1"), ("PYTHONUNBUFFERED", "1"), ("PYTHONUTF8", "1")];
const CONTAINER_EXIT_WAIT: Duration = Duration::from_secs(1);

pub(crate) type Pipe = Box<dyn AsyncRead + Send + Unpin>;

/// What ends a command's processes when Kalfa stops it, or dies.
pub(crate) enum Tether {
    /// They die with the first one, and that with Kalfa.
    #[cfg(target_os = "linux")]
    Parent,
    /// They are elsewhere, and end when its input closes, or failing that by this command.
    Input(Box<Command>),
    /// They are its process group, or its Job Object.
    Group,
}

pub(crate) struct Launch {
    pub command: Command,
    pub tether: Tether,
    /// For a program that reads the command from its input, and makes no reports.
    pub script: Option<String>,
    /// It is ended if it listens on more than the loopback.
    pub checks_ports: bool,
    /// The only descriptors that the program gets besides the standard three.
    #[cfg(unix)]
    inherited: Vec<std::os::fd::OwnedFd>,
    /// Its standard error: lines about the command, apart from the command's output.
    reports: (PipeReader, PipeWriter),
}

/// Dropping it ends all of its processes.
pub(crate) struct Started {
    pub child: Child,
    pub id: u32,
    pub tether: Tether,
    pub group: Group,
    pub input: Option<ChildStdin>,
}

pub(crate) struct Spawned {
    pub started: Started,
    pub output: Pipe,
    pub reports: Pipe,
    pub checks_ports: bool,
}

impl Launch {
    pub fn new(mut command: Command, tether: Tether) -> io::Result<Self> {
        isolate(command.stdin(Stdio::null()));
        Ok(Self {
            command,
            tether,
            script: None,
            checks_ports: false,
            #[cfg(unix)]
            inherited: Vec::new(),
            reports: io::pipe()?,
        })
    }

    /// For a program that sees the policy's folders at their real paths.
    pub fn on_host(program: &Path, policy: &Policy) -> io::Result<Self> {
        let mut command = clean_command(program, &policy.home, &policy.tmp);
        command.current_dir(&policy.folder).envs(policy.toolchains.environment());
        Self::new(command, Tether::Group)
    }

    /// Adds the arguments for a shell that runs `text`, and then `after` with its exit code in `$code`.
    pub fn running(mut self, text: &str, before: &str, after: &str) -> Self {
        self.command.args(["-c", &format!("{}\nexit $code", wrapper(before, after)), "sh", text]);
        self
    }

    pub fn spawn(mut self, limits: Option<Limits>) -> io::Result<Spawned> {
        let ((output, writer), (reports, mut reporter)) = (io::pipe()?, self.reports);
        if self.script.is_some() {
            reporter.write_all(b"started\n")?;
            reporter = writer.try_clone()?;
        }
        if self.script.is_some() || matches!(self.tether, Tether::Input(_)) {
            self.command.stdin(Stdio::piped());
        }
        self.command.stdout(writer).stderr(reporter);
        #[cfg(unix)]
        system::keep_open(&mut self.command, &self.inherited);

        self.command.kill_on_drop(true);
        let mut child = match self.tether {
            #[cfg(target_os = "linux")]
            Tether::Parent => crate::linux::spawn_for_life(self.command)?,
            _ => self.command.spawn()?,
        };
        let id = child.id().ok_or_else(|| io::Error::other("no process id"))?;
        let mut group = Group::of(&child)?;
        if let Tether::Group = self.tether {
            group.guard(limits)?;
        }
        let mut input = child.stdin.take();
        // Only now, so that nothing can start before it is in the group.
        if let Some(script) = self.script
            && let Some(mut input) = input.take()
        {
            tokio::spawn(async move { input.write_all(script.as_bytes()).await });
        }
        let started = Started { child, id, tether: self.tether, group, input };
        // The rest of `self` holds the pipes' other ends, and goes here so that they can close.
        Ok(Spawned {
            started,
            output: system::pipe(output)?,
            reports: system::pipe(reports)?,
            checks_ports: self.checks_ports,
        })
    }
}

impl Started {
    pub async fn end(mut self) {
        drop(self.input);
        if let Tether::Input(mut remove) = self.tether
            && timeout(CONTAINER_EXIT_WAIT, self.child.wait()).await.is_err()
        {
            timeout(10 * CONTAINER_EXIT_WAIT, remove.output()).await.ok();
        }
    }
}

/// On Unix the child holds its output's reading end too, so its writes succeed after Kalfa has gone.
pub(crate) fn spawn_with_lasting_output(mut command: Command) -> io::Result<(Child, Pipe)> {
    let (output, writer) = io::pipe()?;
    #[cfg(unix)]
    let kept = [output.try_clone()?.into()];
    #[cfg(unix)]
    system::keep_open(&mut command, &kept);
    Ok((command.stdout(writer).spawn()?, system::pipe(output)?))
}

pub(crate) fn clean_command(program: &Path, home: &Path, tmp: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home).env("TMPDIR", tmp).env("PATH", SYSTEM_PATH).envs(PLAIN_OUTPUT);
    command
}

/// A POSIX script that runs its first argument, with reports on descriptor 3.
///
/// It reports "started" first. That tells a failed set-up from a failed command, and if Kalfa died during set-up,
/// the write fails and the command never runs.
pub(crate) fn wrapper(before: &str, after: &str) -> String {
    format!(
        "exec 3>&2 2> /dev/null; {before}
         shell=/bin/bash; [ -x $shell ] || shell=/bin/sh
         echo started >&3 || exit 1
         (exec $shell -c \"$1\" ${{shell##*/}} 3>&- 2>&1 < /dev/null); code=$?
         {after}"
    )
}

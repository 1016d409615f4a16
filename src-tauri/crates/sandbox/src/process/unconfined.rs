use std::io;
use std::path::Path;
use std::process::Stdio;

use kalfa_protocol::Provider;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

use super::{Group, isolate};

/// A program that the person set up to run outside the sandbox. All of its processes end with this, or with Kalfa.
pub struct Unconfined {
    _child: Child,
    _group: Group,
}

impl Unconfined {
    /// It has Kalfa's environment, without the providers' keys.
    pub fn command(program: &Path) -> Command {
        let mut command = Command::new(program);
        for provider in Provider::ALL {
            command.env_remove(provider.key_variable());
        }
        command
    }

    pub fn spawn(mut command: Command) -> io::Result<(Self, ChildStdin, ChildStdout, ChildStderr)> {
        isolate(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true));
        let mut child = command.spawn()?;
        let mut group = Group::of(&child)?;
        group.guard(None)?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((input, output), errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self { _child: child, _group: group }, input, output, errors))
    }
}

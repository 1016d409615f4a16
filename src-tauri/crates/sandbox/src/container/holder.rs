//! A container that only holds a loopback, for the commands' containers to join.

use std::io;
use std::process::Stdio;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStdin;
use tokio::time::timeout;

use super::{Container, Containers, ENGINE_WAIT, new_name};
use crate::Stream;
use crate::network::listening_port;
use crate::process::{isolate, spawn_with_lasting_output};

/// Lists the sockets until its input closes.
const HOLD: &str =
    "while cat /proc/net/tcp /proc/net/tcp6 2> /dev/null; echo end; do sleep 0.5; done & cat > /dev/null";
const RELAY: &str = "exec 3<> /dev/tcp/localhost/$0 || exit; { cat >&3; kill $$; } <&0 & exec cat <&3";

pub struct Holder {
    pub(super) name: String,
    engine: Containers,
    ports: Arc<Mutex<Vec<u16>>>,
    _input: ChildStdin,
}

impl Container {
    pub(crate) async fn open_network(&self) -> io::Result<Holder> {
        let name = new_name();
        let mut command = self.run(&name, "none");
        command.args(["--", &self.image, "-c", HOLD]);
        isolate(command.stdin(Stdio::piped()).stderr(Stdio::null()));
        // If Kalfa died, a broken pipe would end Podman before it has removed the container.
        let (mut child, output) = spawn_with_lasting_output(command)?;
        let input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut lines = BufReader::new(output).lines();
        if timeout(ENGINE_WAIT, lines.next_line()).await??.is_none() {
            return Err(io::Error::other(format!("{} started no container", self.engine.name)));
        }

        let ports = Arc::<Mutex<Vec<u16>>>::default();
        let (latest, mut found) = (ports.clone(), Vec::new());
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                found.extend(listening_port(&line));
                if line == "end" {
                    *latest.lock() = std::mem::take(&mut found);
                }
            }
        });
        Ok(Holder { name, engine: self.engine.clone(), ports, _input: input })
    }
}

impl Holder {
    pub(crate) fn ports(&self) -> Vec<u16> {
        self.ports.lock().clone()
    }

    /// The container has no network, so the bytes pass through the engine. That needs bash in the image.
    pub(crate) fn connect(&self, port: u16) -> io::Result<impl Stream + use<>> {
        let mut command = self.engine.command();
        command.args(["exec", "--interactive", &self.name, "/bin/bash", "-c", RELAY, &port.to_string()]);
        isolate(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut relay = command.spawn()?;
        let (output, input) = relay.stdout.take().zip(relay.stdin.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(tokio::io::join(output, input))
    }
}

//! Docker's or Podman's command-line program.

use std::path::PathBuf;
use std::{env, io};

use tokio::process::Command;

use crate::process::isolate;

/// An app that is started from the desktop may not have these on its `PATH`.
const USUAL_PLACES: [&str; 4] = ["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/opt/podman/bin"];
/// Variables that start like this tell the program where its engine and settings are. It gets no others.
const KEPT: &str =
    "DOCKER_ CONTAINER XDG_ HOME PATH USER LOGNAME DBUS_SESSION SYSTEMROOT APPDATA LOCALAPPDATA PROGRAM TEMP";

#[derive(Clone, Debug)]
pub struct Containers {
    pub(super) program: PathBuf,
    /// "Podman" or "Docker".
    pub name: &'static str,
}

impl Containers {
    /// Those that are installed. Podman is first, since a `docker` beside it is often Podman too.
    pub fn installed() -> impl Iterator<Item = Self> {
        ["Podman", "Docker"].into_iter().filter_map(|name| {
            let path = env::var_os("PATH").unwrap_or_default();
            let folders = USUAL_PLACES.map(PathBuf::from).into_iter().chain(env::split_paths(&path));
            let file = name.to_lowercase() + env::consts::EXE_SUFFIX;
            let mut programs = folders.filter(|folder| folder.is_absolute()).map(|folder| folder.join(&file));
            Some(Self { program: programs.find(|program| program.is_file())?, name })
        })
    }

    /// The first whose engine answers.
    pub async fn running() -> io::Result<Self> {
        let mut failure = io::Error::new(io::ErrorKind::NotFound, "neither podman nor docker was found");
        for engine in Self::installed() {
            match engine.ask(&["info"]).await {
                Ok(_) => return Ok(engine),
                Err(error) => failure = io::Error::other(error),
            }
        }
        Err(failure)
    }

    /// This is the one time that the engine reaches the network for Kalfa.
    pub async fn download(&self, image: &str) -> io::Result<()> {
        let mut command = self.command();
        command.envs(env::vars_os().filter(|(name, _)| name.to_string_lossy().to_uppercase().ends_with("_PROXY")));
        answer(command.args(["pull", "--quiet", "--", image])).await.map(drop)
    }

    pub(super) fn is_podman(&self) -> bool {
        self.name == "Podman"
    }

    pub(super) fn command(&self) -> Command {
        let is_kept = |name: &str| KEPT.split(' ').any(|start| name.to_uppercase().starts_with(start));
        let mut command = Command::new(&self.program);
        command.env_clear().envs(env::vars_os().filter(|(name, _)| is_kept(&name.to_string_lossy())));
        command
    }

    pub(super) async fn ask(&self, arguments: &[&str]) -> io::Result<String> {
        tokio::time::timeout(super::ENGINE_WAIT, answer(self.command().args(arguments))).await?
    }
}

async fn answer(command: &mut Command) -> io::Result<String> {
    isolate(command);
    let output = command.stdin(std::process::Stdio::null()).kill_on_drop(true).output().await?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

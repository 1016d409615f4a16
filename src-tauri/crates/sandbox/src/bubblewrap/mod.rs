//! The Linux sandbox: a fresh set of namespaces for each command, and a seccomp filter.

mod seccomp;
mod system;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use kalfa_protocol::NoSandbox;
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

use crate::process::{Launch, clean_environment, shell, supervise};
use crate::{Ending, Policy, Sandbox, Supervision};

/// Not looked up on `PATH`, which may lead into a folder that commands can write to.
const PROGRAMS: [&str; 2] = ["/usr/bin/bwrap", "/usr/local/bin/bwrap"];
const HOME: &str = "/sandbox/home";

pub(crate) async fn probe() -> Sandbox {
    let named = env::var_os("KALFA_BWRAP").map(PathBuf::from);
    let candidates = named.map_or_else(|| PROGRAMS.map(PathBuf::from).to_vec(), |program| vec![program]);
    let Some(program) = candidates.iter().find(|program| program.exists()) else {
        let details = format!("{} was not found", candidates[0].display());
        return Sandbox::Missing { cause: NoSandbox::NotInstalled, details };
    };
    match try_out(program).await {
        Ok(()) => Sandbox::Bubblewrap(program.clone()),
        Err(error) => Sandbox::Missing { cause: NoSandbox::Blocked, details: error.to_string() },
    }
}

async fn try_out(program: &Path) -> io::Result<()> {
    let launch = Builder::with_system(program)?.running("true");
    let supervision = Supervision { wait: Duration::from_secs(10), stop: &CancellationToken::new(), show: &mut |_| {} };
    let finished = supervise(launch, supervision).await?;
    match finished.ending {
        Ending::Exited(0) => Ok(()),
        other => Err(io::Error::other(format!("{other:?}: {}", finished.output.text(1000)))),
    }
}

pub(crate) fn launch(program: &Path, policy: &Policy, command: &str) -> io::Result<Launch> {
    clear_mount_point(policy)?;
    // Later mounts cover earlier ones.
    let mut builder = Builder::with_system(program)?;
    for private in policy.hidden.iter().filter(|path| system::shows(path) && path.is_dir()) {
        builder.command.arg("--tmpfs").arg(private);
    }
    builder.mount("--bind", &policy.tmp, "/tmp");
    builder.mount("--bind", &policy.home, HOME);
    builder.mount(if policy.writable { "--bind" } else { "--ro-bind" }, &policy.folder, &policy.folder);
    for path in &policy.protected {
        builder.mount("--ro-bind", path, path);
    }
    builder.command.arg("--chdir").arg(&policy.folder);
    Ok(builder.running(command))
}

/// A folder below `/tmp` is mounted inside the stand-in, where an earlier command may have left a link in the way.
fn clear_mount_point(policy: &Policy) -> io::Result<()> {
    let mut point = policy.tmp.clone();
    for name in policy.folder.strip_prefix("/tmp").into_iter().flatten() {
        point.push(name);
        if point.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
            fs::remove_file(&point)?;
        }
    }
    Ok(())
}

struct Builder {
    command: Command,
    inherited: Vec<io::PipeReader>,
}

impl Builder {
    fn with_system(program: &Path) -> io::Result<Self> {
        let mut builder = Self { command: Command::new(program), inherited: Vec::new() };
        clean_environment(&mut builder.command, Path::new(HOME), Path::new("/tmp"));
        builder.command.args(["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "kalfa"]);
        // With the shell as process 1, bubblewrap exits only once every process inside is gone.
        builder.command.args(["--die-with-parent", "--as-pid-1", "--proc", "/proc", "--dev", "/dev"]);

        for path in system::visible() {
            match fs::read_link(&path) {
                Ok(target) if system::shows(&path.canonicalize().unwrap_or_default()) => {
                    builder.mount("--symlink", target, &path);
                }
                _ => builder.mount("--ro-bind-try", &path, &path),
            }
        }
        for (path, content) in system::stand_ins(HOME) {
            let descriptor = builder.pass(content.as_bytes())?;
            builder.command.args(["--file", &descriptor, path]);
        }
        for filter in seccomp::filters().map_err(io::Error::other)? {
            let descriptor = builder.pass(&filter)?;
            builder.command.args(["--add-seccomp-fd", &descriptor]);
        }
        Ok(builder)
    }

    fn mount(&mut self, kind: &str, source: impl AsRef<OsStr>, target: impl AsRef<OsStr>) {
        self.command.arg(kind).arg(source).arg(target);
    }

    /// Hands bubblewrap a few kilobytes through a pipe, and gives the descriptor's number.
    fn pass(&mut self, bytes: &[u8]) -> io::Result<String> {
        let (reader, mut writer) = io::pipe()?;
        writer.write_all(bytes)?;
        let number = reader.as_raw_fd().to_string();
        self.inherited.push(reader);
        Ok(number)
    }

    fn running(mut self, command: &str) -> Launch {
        // A write outside the folder then fails, instead of seeming to work.
        self.command.args(["--remount-ro", "/", "--"]).args(shell(command));
        Launch { command: self.command, inherited: self.inherited }
    }
}

//! The Linux sandbox: for each command a fresh set of namespaces and a seccomp filter, on a shared loopback.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use kalfa_protocol::NoSandbox;

use super::namespace::{Namespace, PROXY_PORT};
use super::{apparmor, seccomp, system};
use crate::network::proxy_variables;
use crate::process::{Launch, Tether, clean_command};
use crate::{Job, Policy, Sandbox};

/// Not looked up on `PATH`, which may lead into a folder that commands can write to.
const PROGRAMS: [&str; 2] = ["/usr/bin/bwrap", "/usr/local/bin/bwrap"];
const HOME: &str = "/sandbox/home";
const SHARED_MEMORY: &str = "536870912";

/// The kernel's limit counts threads too, and catches a fork bomb before the watchdog can. It doesn't bind root.
/// If memory runs out all the same, the kernel picks the command first.
const BEFORE: &str = "ulimit -u 4096; echo 1000 > /proc/self/oom_score_adj";
/// As process 1, the shell stays while anything that the command started does. A moment's grace is for what was
/// only on its way out.
const AFTER: &str = "others() { kill -0 -1; }
    for _ in 1 2 3; do others && sleep 0.05; done
    others && echo lingering $code >&3
    while others; do sleep 0.5; done";

pub(crate) async fn probe(named: Option<&Path>) -> Sandbox {
    let candidates = named.map_or_else(|| PROGRAMS.map(PathBuf::from).to_vec(), |program| vec![program.to_owned()]);
    let Some(program) = candidates.iter().find(|program| program.exists()) else {
        let details = format!("{} was not found", candidates[0].display());
        return Sandbox::Missing { cause: NoSandbox::NotInstalled, details };
    };
    match try_out(program).await {
        Ok(()) => Sandbox::Bubblewrap(program.clone()),
        Err(error) if apparmor::is_cause(&error.to_string()) => Sandbox::missing(NoSandbox::AppArmor, error),
        Err(error) => Sandbox::missing(NoSandbox::Blocked, error),
    }
}

async fn try_out(program: &Path) -> io::Result<()> {
    Job::try_out(Builder::with_system(program, &Namespace::open(program).await?)?.running("", "true")).await.map(drop)
}

pub(crate) fn launch(program: &Path, namespace: &Namespace, policy: &Policy, command: &str) -> io::Result<Launch> {
    Ok(enforcing(program, namespace, policy)?.running("", command))
}

/// Its shell first runs `fetch`, which puts the command in `$1`.
pub(super) fn launch_after(fetch: &str, program: &Path, namespace: &Namespace, policy: &Policy) -> io::Result<Launch> {
    Ok(enforcing(program, namespace, policy)?.running(fetch, ""))
}

fn enforcing(program: &Path, namespace: &Namespace, policy: &Policy) -> io::Result<Builder> {
    // Later mounts cover earlier ones.
    let mut builder = Builder::with_system(program, namespace)?;
    for private in policy.hidden.iter().filter(|path| system::shows(path) && path.is_dir()) {
        builder.0.command.arg("--tmpfs").arg(private);
    }
    builder.mount("--bind", &policy.tmp, "/tmp");
    if !knows_size(program) {
        // The watchdog bounds what lies there.
        builder.mount("--bind", &policy.tmp, "/dev/shm");
    }
    builder.mount("--bind", &policy.home, HOME);
    builder.show_toolchains(policy)?;
    clear_mount_point(policy, &policy.folder)?;
    builder.mount(if policy.writable { "--bind" } else { "--ro-bind" }, &policy.folder, &policy.folder);
    policy.open_repositories().for_each(|path| builder.mount("--bind", path, path));
    for path in &policy.protected {
        builder.mount("--ro-bind", path, path);
    }

    let variables = policy.toolchains.environment();
    builder.0.command.arg("--chdir").arg(&policy.folder).envs(variables).envs(proxy_variables(PROXY_PORT));
    Ok(builder)
}

/// Bubblewrap 0.6, which Ubuntu 22.04 has, can't limit a `tmpfs`.
fn knows_size(program: &Path) -> bool {
    static KNOWS: OnceLock<bool> = OnceLock::new();
    *KNOWS.get_or_init(|| {
        let help = crate::bare_command(program).arg("--help").output();
        help.is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains("--size"))
    })
}

/// What lies below `/tmp` is mounted inside the stand-in, where an earlier command may have left a link in the way.
fn clear_mount_point(policy: &Policy, path: &Path) -> io::Result<()> {
    let mut point = policy.tmp.clone();
    for name in path.strip_prefix("/tmp").into_iter().flatten() {
        point.push(name);
        if point.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
            fs::remove_file(&point)?;
        }
    }
    Ok(())
}

struct Builder(Launch);

impl Builder {
    fn with_system(program: &Path, namespace: &Namespace) -> io::Result<Self> {
        let mut builder =
            Self(Launch::new(clean_command(program, Path::new(HOME), Path::new("/tmp")), Tether::Parent)?);
        let reporter = builder.0.reporter()?;
        let command = &mut builder.0.command;
        namespace.enter(command.as_std_mut());
        command.args(["--unshare-all", "--share-net", "--unshare-user", "--cap-drop", "ALL", "--hostname", "kalfa"]);
        // With the shell as process 1, bubblewrap exits only once every process inside is gone.
        command.args(["--die-with-parent", "--as-pid-1", "--info-fd", &reporter, "--proc", "/proc", "--dev", "/dev"]);
        // Both are kept in memory.
        if knows_size(program) {
            command.args(["--size", SHARED_MEMORY, "--tmpfs", "/dev/shm"]);
        }
        command.args(["--remount-ro", "/dev"]);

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
            builder.0.command.args(["--file", &descriptor, path]);
        }
        for filter in seccomp::for_bubblewrap().map_err(io::Error::other)? {
            let descriptor = builder.pass(&filter)?;
            builder.0.command.args(["--add-seccomp-fd", &descriptor]);
        }
        Ok(builder)
    }

    fn show_toolchains(&mut self, policy: &Policy) -> io::Result<()> {
        let mut shown: Vec<&Path> = Vec::new();
        for path in policy.toolchains.shown_for(policy) {
            if !shown.iter().any(|outer| path.starts_with(outer)) {
                clear_mount_point(policy, path)?;
                self.mount("--ro-bind-try", path, path);
                shown.push(path);
            }
        }
        for path in policy.toolchains.masked.iter().filter(|path| shown.iter().any(|outer| path.starts_with(outer))) {
            match path.symlink_metadata() {
                Ok(found) if found.is_dir() => {
                    self.0.command.arg("--tmpfs").arg(path).arg("--remount-ro").arg(path);
                }
                Ok(found) if !found.is_symlink() => self.mount("--ro-bind", "/dev/null", path),
                _ => {}
            }
        }
        Ok(())
    }

    fn mount(&mut self, kind: &str, source: impl AsRef<OsStr>, target: impl AsRef<OsStr>) {
        self.0.command.arg(kind).arg(source).arg(target);
    }

    /// Hands bubblewrap a few kilobytes through a pipe, and gives the descriptor's number.
    fn pass(&mut self, bytes: &[u8]) -> io::Result<String> {
        let (reader, mut writer) = io::pipe()?;
        writer.write_all(bytes)?;
        Ok(self.0.inherit(reader))
    }

    fn running(mut self, fetch: &str, command: &str) -> Launch {
        // A write outside the folder then fails, instead of seeming to work.
        self.0.command.args(["--remount-ro", "/", "--", "/bin/bash"]);
        self.0.running(command, &format!("{BEFORE}\n{fetch}"), AFTER)
    }
}

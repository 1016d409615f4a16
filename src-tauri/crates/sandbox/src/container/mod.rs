//! Each command in a container of its own, under Docker or Podman.

mod engine;
mod holder;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use engine::Containers;
pub(crate) use holder::Holder;
use kalfa_protocol::NoSandbox;
use tempfile::NamedTempFile;
use tokio::process::Command;

use crate::process::{Launch, PLAIN_OUTPUT, Tether, wrapper};
use crate::{Job, Policy, Sandbox, Surroundings};

const ENGINE_WAIT: Duration = Duration::from_secs(30);
const PROGRAMS: [&str; 3] = ["python3", "node", "git"];
const HOME: &str = "/sandbox/home";

/// Three processes are Kalfa's own: the first, its `cat` and the one that runs this.
const AFTER: &str = "others() { set -- /proc/[0-9]*; [ $# -gt 3 ]; }
    for _ in 1 2 3; do others && sleep 0.05; done
    others && echo lingering $code >&3
    while others; do sleep 0.5; done
    echo ended $code >&3; kill -9 -1";

#[derive(Debug)]
pub struct Container {
    engine: Containers,
    image: String,
    /// The one whose files are the person's.
    user: String,
    /// Where containers share the computer's kernel, a socket in the folder would be within reach.
    seccomp: Option<NamedTempFile>,
    programs: Vec<String>,
}

impl Container {
    pub(crate) async fn probe(image: &str) -> Sandbox {
        let engine = match Containers::running().await {
            Ok(engine) => engine,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Sandbox::missing(NoSandbox::NoEngine, error);
            }
            Err(error) => return Sandbox::missing(NoSandbox::EngineFailed, error),
        };
        if let Err(error) = engine.ask(&["image", "inspect", "--", image]).await {
            return Sandbox::missing(NoSandbox::NoImage, error);
        }
        let tried = Self::try_out(engine, image).await;
        tried.map_or_else(|error| Sandbox::missing(NoSandbox::EngineFailed, error), Sandbox::Container)
    }

    async fn try_out(engine: Containers, image: &str) -> io::Result<Self> {
        // Without a root of the computer's, the container's root is the person.
        let maps_root = engine.is_podman() || {
            let info = engine.ask(&["info", "--format", "{{.SecurityOptions}} {{.OperatingSystem}}"]).await?;
            info.contains("rootless") || info.contains("Docker Desktop")
        };
        let user = if maps_root { "0:0".to_owned() } else { own_user() };
        let mut seccomp = cfg!(target_os = "linux").then(NamedTempFile::new).transpose()?;
        seccomp.iter_mut().try_for_each(|file| file.write_all(include_bytes!("seccomp.json")))?;
        let container = Self { engine, image: image.to_owned(), user, seccomp, programs: Vec::new() };

        let name = new_name();
        let look =
            &format!("for name in {}; do command -v $name > /dev/null && echo $name; done; true", PROGRAMS.join(" "));
        let found = Job::try_out(container.running(container.run(&name, "none"), &name, look)?).await?;
        Ok(Self { programs: found.lines().map(str::to_owned).collect(), ..container })
    }

    pub(crate) fn surroundings(&self) -> Surroundings {
        Surroundings {
            system: format!("linux, in a container of {:?}", self.image),
            has_network: false,
            programs: PROGRAMS.map(|name| (name, self.programs.iter().any(|found| found == name))),
        }
    }

    /// `program` is a file of the computer's that the command needs.
    pub(crate) fn launch(
        &self,
        holder: &Holder,
        policy: &Policy,
        text: &str,
        program: Option<&Path>,
    ) -> io::Result<Launch> {
        let name = new_name();
        let mut command = self.run(&name, &format!("container:{}", holder.name));
        command.args(policy_arguments(policy)?);
        command.args(program.map(|path| mount(path, &path.to_string_lossy(), false)).transpose()?);
        self.running(command, &name, text)
    }

    /// All of a `run` that comes before the policy and the image.
    fn run(&self, name: &str, network: &str) -> Command {
        let mut command = self.engine.command();
        command.args(["run", "--rm", "--interactive", "--pull=never", "--log-driver=none", "--init=false"]);
        command.args(["--name", name, "--network", network, "--user", &self.user, "--entrypoint", "/bin/sh"]);
        command.args(["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"]);
        // SELinux would otherwise need the person's files relabelled.
        command.args(["--security-opt=label=disable", "--shm-size=512m"]);
        command.args(self.seccomp.iter().map(|file| format!("--security-opt=seccomp={}", file.path().display())));
        if self.engine.is_podman() {
            command.args(["--pid=private", "--http-proxy=false", "--read-only-tmpfs=false"]);
        } else {
            // Docker passes on the proxy from its settings, password and all.
            let proxies = ["http_proxy", "https_proxy", "ftp_proxy", "all_proxy"];
            command.args(
                proxies.iter().flat_map(|name| [format!("--env={name}="), format!("--env={}=", name.to_uppercase())]),
            );
        }
        command.args(PLAIN_OUTPUT.map(|(name, value)| format!("--env={name}={value}")));
        command
    }

    fn running(&self, mut command: Command, name: &str, text: &str) -> io::Result<Launch> {
        command.args(["--", &self.image, "-c", &first_process(), "sh", text]);
        let mut remove = self.engine.command();
        remove.args(["kill", name]);
        Launch::new(command, Tether::Input(Box::new(remove)))
    }
}

/// It lasts as long as `cat`, which ends with Kalfa's end of the input, or when the command is over.
/// `cat` starts before the command, since `AFTER` counts it and ends it.
fn first_process() -> String {
    format!(
        "[ $$ = 1 ] || exit
         exec 4<&0; cat <&4 > /dev/null 2>&1 & tether=$!; exec 4<&-
         {{ {}
         }} & exec 2> /dev/null; wait $tether; exit 137",
        wrapper("", AFTER)
    )
}

fn policy_arguments(policy: &Policy) -> io::Result<Vec<String>> {
    // Elsewhere the folder keeps its path, so that one which a command prints works in the file tools too.
    let top = if cfg!(windows) { PathBuf::from("/folder") } else { policy.folder.clone() };
    let inside = |path: &Path| {
        let names = path.strip_prefix(&policy.folder).into_iter().flatten().map(|name| format!("/{}", name.display()));
        top.display().to_string() + &names.collect::<String>()
    };
    let mut arguments = vec![
        mount(&policy.tmp, "/tmp", true)?,
        mount(&policy.home, HOME, true)?,
        mount(&policy.folder, &inside(&policy.folder), policy.writable)?,
        format!("--workdir={}", top.display()),
        format!("--env=HOME={HOME}"),
        // The engine counts threads too.
        format!("--pids-limit={}", 8 * policy.limits.processes),
        format!("--memory={}", policy.limits.memory),
    ];
    for path in policy.open_repositories() {
        arguments.push(mount(path, &inside(path), true)?);
    }
    for path in &policy.protected {
        arguments.push(mount(path, &inside(path), false)?);
    }
    Ok(arguments)
}

/// The engines read this as a line of CSV.
fn mount(source: &Path, target: &str, is_writable: bool) -> io::Result<String> {
    let source = source.to_str().ok_or_else(|| io::Error::other("a protected file's name is not valid Unicode"))?;
    let [source, target] = [source, target].map(|path| path.replace('"', "\"\""));
    Ok(format!(
        "--mount=type=bind,\"source={source}\",\"target={target}\"{}",
        if is_writable { "" } else { ",readonly" }
    ))
}

fn new_name() -> String {
    format!("kalfa-{:x}", fastrand::u64(..))
}

fn own_user() -> String {
    #[cfg(unix)]
    return format!("{}:{}", rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw());
    #[cfg(not(unix))]
    "0:0".to_owned()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::{Command, Stdio};
    use std::thread;

    use super::first_process;

    /// Bubblewrap stands in for the engine, which is too slow for so many runs.
    fn run_as_first_process(command: &str) -> Option<i32> {
        let mut child = Command::new("timeout")
            .args(["60", "bwrap", "--unshare-pid", "--as-pid-1", "--die-with-parent", "--ro-bind", "/", "/"])
            .args(["--dev", "/dev", "--proc", "/proc", "/bin/sh", "-c", &first_process(), "sh", command])
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let _input = child.stdin.take();
        child.wait().unwrap().code()
    }

    #[test]
    fn a_quick_command_ends_its_container_on_a_busy_computer() {
        thread::scope(|scope| {
            for _ in 0..12 {
                scope.spawn(|| (0..80).for_each(|_| assert_eq!(run_as_first_process("true"), Some(137))));
            }
        });
    }
}

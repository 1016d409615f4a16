//! The next command's sandbox, set up while the one before it runs. Setting up is most of a short command's time.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, mem};

use rustix::fs::{StatVfsMountFlags, statvfs};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::timeout;

use super::{Namespace, bubblewrap};
use crate::job::first_process;
use crate::process::{Launch, Spawned};
use crate::{Job, Policy};

/// For the shell inside. The command ends in a zero byte, so one that was cut short never runs.
const WAIT_FOR_COMMAND: &str = r#"echo ready >&3; IFS= LC_ALL=C read -rd '' text || exit 1; set -- "$text""#;
const SET_UP_WAIT: Duration = Duration::from_secs(3);
/// It keeps the folder's drive in use, and could lack a program that has been installed since.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Dropping it ends its processes.
pub(super) struct Spare {
    policy: Policy,
    call: oneshot::Sender<()>,
    keeper: JoinHandle<Option<Waiting>>,
}

struct Waiting {
    spawned: Spawned,
    /// Its first process, in `/proc`.
    process: PathBuf,
    mounts: Vec<u8>,
}

/// Runs the command in the spare sandbox if that suits, or else in a new one, and orders the next spare.
pub(crate) async fn start(program: &Path, namespace: &Namespace, policy: &Policy, command: &str) -> io::Result<Job> {
    let spare = namespace.spare.lock().take();
    let started = match spare {
        Some(spare) => spare.run(policy, command).await,
        None => None,
    };
    let job = match started {
        Some(job) => job,
        None => Job::start(bubblewrap::launch(program, namespace, policy, command)?, Some(policy))?,
    };
    *namespace.spare.lock() = Spare::order(program, namespace, policy);
    Ok(job)
}

impl Spare {
    fn order(program: &Path, namespace: &Namespace, policy: &Policy) -> Option<Self> {
        has_fixed_mount_points(policy).then_some(())?;
        let launch = bubblewrap::launch_after(WAIT_FOR_COMMAND, program, namespace, policy).ok()?;
        let (call, called) = oneshot::channel();
        let keeper = tokio::spawn(async {
            let waiting = timeout(SET_UP_WAIT, Waiting::set_up(launch)).await.ok()??;
            timeout(LONGEST_WAIT, called).await.ok()?.ok().map(|()| waiting)
        });
        Some(Self { policy: policy.clone(), call, keeper })
    }

    /// With `None`, the command has not run.
    async fn run(self, policy: &Policy, command: &str) -> Option<Job> {
        (self.policy == *policy).then(|| self.call.send(()))?.ok()?;
        let mut waiting = self.keeper.await.ok()?.filter(|waiting| waiting.is_current(policy))?;
        waiting.spawned.started.input.take()?.write_all(format!("{command}\0").as_bytes()).await.ok()?;
        Some(Job::supervise(waiting.spawned, Some(policy)))
    }
}

impl Waiting {
    async fn set_up(mut launch: Launch) -> Option<Self> {
        launch.command.stdin(std::process::Stdio::piped());
        let mut spawned = spawn_blocking(|| launch.spawn(None)).await.ok()?.ok()?;
        let mut reports = BufReader::new(mem::replace(&mut spawned.reports, Box::new(tokio::io::empty())));
        let mut heard = String::new();
        while !heard.ends_with("ready\n") {
            reports.read_line(&mut heard).await.ok().filter(|length| *length > 0)?;
        }
        let process = PathBuf::from(format!("/proc/{}", heard.lines().find_map(first_process)?));
        // The job needs to hear the same.
        spawned.reports = Box::new(Cursor::new(heard.replace("ready\n", "")).chain(reports));
        Some(Self { spawned, mounts: fs::read(process.join("mountinfo")).ok()?, process })
    }

    /// Saving over a protected file takes its mount away, which may happen even before the list is first read.
    fn is_current(&self, policy: &Policy) -> bool {
        let inside = |path: &Path| self.process.join("root").join(path.strip_prefix("/").unwrap_or(path));
        let is_read_only =
            |path| statvfs(inside(path)).is_ok_and(|disk| disk.f_flag.contains(StatVfsMountFlags::RDONLY));
        fs::read(self.process.join("mountinfo")).is_ok_and(|mounts| mounts == self.mounts)
            && same_file::is_same_file(inside(&policy.folder), &policy.folder).unwrap_or(false)
            && policy.protected.iter().map(PathBuf::as_path).all(is_read_only)
    }
}

/// The running command must have no way to put a link where the spare is about to mount something.
fn has_fixed_mount_points(policy: &Policy) -> bool {
    policy.protected.iter().all(|path| path.parent() == Some(&policy.folder))
        && !policy.toolchains.shown.iter().chain([&policy.folder]).any(|path| path.starts_with("/tmp"))
}

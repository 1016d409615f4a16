//! Starts a command, reads its output and makes sure that it ends.

use std::io::{self, PipeReader};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::Command;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use crate::{Ending, Finished, Output, Supervision};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";
const SHOW_EVERY: Duration = Duration::from_millis(100);
/// Without a sandbox, a process that left the group can hold the pipe open for ever.
const DRAIN_WAIT: Duration = Duration::from_millis(500);
const STARTED: u8 = 0x06;

pub(crate) struct Launch {
    pub command: Command,
    /// The only descriptors that the program gets besides the standard three.
    pub inherited: Vec<PipeReader>,
}

/// The outer shell writes `STARTED` first. That tells a failed set-up from a failed command, and if Kalfa died
/// during set-up, the write fails and the command never runs.
pub(crate) fn shell(command: &str) -> [&str; 5] {
    ["/bin/sh", "-c", r#"printf '\006' && bash -c "$1"; exit $?"#, "sh", command]
}

pub(crate) fn clean_environment(command: &mut Command, home: &Path, tmp: &Path) {
    command.env_clear().env("HOME", home).env("TMPDIR", tmp).envs([
        ("PATH", SYSTEM_PATH),
        ("LANG", "C.UTF-8"),
        ("TERM", "dumb"),
        ("NO_COLOR", "1"),
        // Python holds back output to a pipe, which would hide its progress.
        ("PYTHONUNBUFFERED", "1"),
    ]);
}

pub(crate) async fn supervise(launch: Launch, supervision: Supervision<'_>) -> io::Result<Finished> {
    let Launch { mut command, inherited } = launch;
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    isolate(&mut command, inherited.iter().map(AsRawFd::as_raw_fd).collect());
    let mut child = command.spawn()?;
    let group =
        Group(child.id().and_then(|id| i32::try_from(id).ok()).ok_or_else(|| io::Error::other("no process id"))?);
    // They hold the pipe's other end, which would keep it from ever closing.
    drop((command, inherited));

    let mut capture = Capture::new(Receiver::from_owned_fd(reader.into())?);
    let mut deadline = std::pin::pin!(sleep(supervision.wait));
    let mut ticks = interval(SHOW_EVERY);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut unshown = false;
    let ending = loop {
        tokio::select! {
            biased;
            () = supervision.stop.cancelled() => break Ending::Stopped,
            status = child.wait() => {
                let status = status?;
                break Ending::Exited(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(-1));
            }
            () = &mut deadline => break Ending::TimedOut,
            _ = ticks.tick(), if unshown => {
                (supervision.show)(&capture.output);
                unshown = false;
            }
            () = capture.read(), if capture.open => unshown = !capture.output.is_empty(),
        }
    };

    drop(group);
    let drain = async {
        while capture.open {
            capture.read().await;
        }
    };
    timeout(DRAIN_WAIT, drain).await.ok();
    if !capture.started && matches!(ending, Ending::Exited(_)) {
        return Err(io::Error::other(capture.output.text(1000).trim().to_owned()));
    }
    Ok(Finished { ending, output: capture.output })
}

struct Capture {
    pipe: Receiver,
    buffer: Vec<u8>,
    output: Output,
    open: bool,
    started: bool,
}

impl Capture {
    fn new(pipe: Receiver) -> Self {
        Self { pipe, buffer: vec![0; 64 << 10], output: Output::default(), open: true, started: false }
    }

    async fn read(&mut self) {
        let length = self.pipe.read(&mut self.buffer).await.unwrap_or(0);
        let mut bytes = &self.buffer[..length];
        if !self.started
            && let Some(mark) = bytes.iter().position(|byte| *byte == STARTED)
        {
            self.started = true;
            bytes = &bytes[mark + 1..];
        }
        self.open = length > 0;
        self.output.push(bytes);
    }
}

/// A process group, killed when this is dropped. In the sandbox it holds process 1, whose death ends all the others.
struct Group(i32);

impl Drop for Group {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        // SAFETY: `killpg` takes no pointers.
        unsafe { libc::killpg(self.0, libc::SIGKILL) };
    }
}

/// Gives the child its own session, so no terminal and its own group, and closes what it must not inherit.
#[allow(unsafe_code)]
fn isolate(command: &mut Command, inherited: Vec<RawFd>) {
    // SAFETY: between fork and exec the closure only makes system calls that take no pointers, and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            if libc::setsid() < 0 {
                return Err(io::Error::last_os_error());
            }
            #[cfg(target_os = "linux")]
            if libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) < 0 {
                return Err(io::Error::last_os_error());
            }
            for descriptor in &inherited {
                libc::fcntl(*descriptor, libc::F_SETFD, 0);
            }
            Ok(())
        });
    }
}

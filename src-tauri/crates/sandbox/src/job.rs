//! A running command: its output so far, how far it is, and its end.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::time::Duration;

use kalfa_protocol::Exceeded;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe::Receiver;
use tokio::process::Child;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::process::{Group, Launch, Started};
use crate::watchdog::Watchdog;
use crate::{Output, Policy};

/// Without a sandbox, a process that left the group can hold the pipe open for ever.
const DRAIN_WAIT: Duration = Duration::from_millis(500);
const LONGEST_REPORTS: u64 = 4096;
/// As much as a pipe can hold.
const PIPE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Stopped,
    Exceeded(Exceeded),
    /// The sandbox could not be set up. The output says why.
    NotStarted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Running,
    /// The command has exited with this code, but what it started in the background goes on.
    Lingering(i32),
    /// Every process is gone.
    Ended(Ending),
}

/// Dropping it ends all of its processes.
pub struct Job {
    outputs: Arc<Mutex<Outputs>>,
    progress: watch::Receiver<Progress>,
    stop: CancellationToken,
    process: u32,
    _stop_on_drop: DropGuard,
}

#[derive(Default)]
struct Outputs {
    all: Output,
    unread: Output,
}

impl Job {
    /// The policy's limits are enforced, if there is one.
    pub(crate) fn start(launch: Launch, policy: Option<&Policy>) -> io::Result<Self> {
        let Started { child, output, reports } = launch.spawn()?;
        let group = Group(child.id().ok_or_else(|| io::Error::other("no process id"))?);
        let (output, reports) = (Receiver::from_owned_fd(output.into())?, Receiver::from_owned_fd(reports.into())?);
        let (outputs, stop, (tell, progress)) =
            (Arc::default(), CancellationToken::new(), watch::channel(Progress::Running));
        let job = Self { outputs, progress, process: group.0, _stop_on_drop: stop.clone().drop_guard(), stop };
        let capture = Capture { pipe: output, buffer: vec![0; 64 << 10], outputs: job.outputs.clone(), is_open: true };
        let supervisor = Supervisor { capture, tell, stop: job.stop.clone(), watchdog: policy.map(Watchdog::new) };
        tokio::spawn(supervisor.run(child, group, reports));
        Ok(job)
    }

    pub fn progress(&self) -> Progress {
        *self.progress.borrow()
    }

    pub fn is_running(&self) -> bool {
        !matches!(self.progress(), Progress::Ended(_))
    }

    /// Waits until the command itself is over.
    pub async fn exited(&self) {
        self.progress.clone().wait_for(|progress| *progress != Progress::Running).await.ok();
    }

    pub async fn ended(&self) {
        self.progress.clone().wait_for(|progress| matches!(progress, Progress::Ended(_))).await.ok();
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }

    /// What it has written since this was last called.
    pub fn take_output(&self) -> Output {
        std::mem::take(&mut self.outputs.lock().unread)
    }

    pub fn has_unread_output(&self) -> bool {
        !self.outputs.lock().unread.is_empty()
    }

    pub fn latest_output(&self, budget: usize) -> String {
        self.outputs.lock().all.latest(budget)
    }

    pub(crate) fn process(&self) -> u32 {
        self.process
    }
}

struct Supervisor {
    capture: Capture,
    tell: watch::Sender<Progress>,
    stop: CancellationToken,
    watchdog: Option<Watchdog>,
}

impl Supervisor {
    async fn run(mut self, mut child: Child, group: Group, reports: Receiver) {
        let mut reports = BufReader::new(reports.take(LONGEST_REPORTS)).lines();
        let (first_process, mut has_started, mut has_reports) = (watch::Sender::new(None), false, true);
        let mut exceeded = std::pin::pin!(Watchdog::guard(self.watchdog.take(), first_process.subscribe()));
        let ending = loop {
            tokio::select! {
                biased;
                () = self.stop.cancelled() => break Ending::Stopped,
                report = reports.next_line(), if has_reports => match report.ok().flatten().as_deref().map(Report::read) {
                    Some(Report::Started) => has_started = true,
                    // Only bubblewrap writes before the start. Afterwards the command could.
                    Some(Report::FirstProcess(id)) if !has_started => drop(first_process.send_replace(Some(id))),
                    Some(Report::Lingering(code)) => {
                        self.capture.read_waiting();
                        self.tell.send_replace(Progress::Lingering(code));
                    }
                    Some(_) => {}
                    None => has_reports = false,
                },
                limit = &mut exceeded => break Ending::Exceeded(limit),
                status = child.wait() => {
                    let code = status.ok().and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)));
                    break Ending::Exited(code.unwrap_or(-1));
                }
                () = self.capture.read(), if self.capture.is_open => {}
            }
        };

        drop(group);
        let drain = async {
            while self.capture.is_open {
                self.capture.read().await;
            }
            while let Ok(Some(report)) = reports.next_line().await {
                has_started |= matches!(Report::read(&report), Report::Started);
            }
        };
        timeout(DRAIN_WAIT, drain).await.ok();
        let never_ran = !has_started && matches!(ending, Ending::Exited(_));
        self.tell.send_replace(Progress::Ended(if never_ran { Ending::NotStarted } else { ending }));
    }
}

enum Report {
    Started,
    FirstProcess(u32),
    Lingering(i32),
    Other,
}

impl Report {
    fn read(line: &str) -> Self {
        let mut words = line.split([' ', ',']).filter(|word| !word.is_empty());
        match (words.next(), words.next().unwrap_or_default()) {
            (Some("started"), _) => Self::Started,
            (Some("\"child-pid\":"), id) => id.parse().map_or(Self::Other, Self::FirstProcess),
            (Some("lingering"), code) => code.parse().map_or(Self::Other, Self::Lingering),
            _ => Self::Other,
        }
    }
}

struct Capture {
    pipe: Receiver,
    buffer: Vec<u8>,
    outputs: Arc<Mutex<Outputs>>,
    is_open: bool,
}

impl Capture {
    async fn read(&mut self) {
        let length = self.pipe.read(&mut self.buffer).await.unwrap_or(0);
        self.is_open = length > 0;
        self.keep(length);
    }

    /// Takes what the command wrote before it exited.
    fn read_waiting(&mut self) {
        for _ in 0..PIPE_BYTES / self.buffer.len() {
            let Ok(length @ 1..) = rustix::io::read(&self.pipe, &mut self.buffer[..]) else { return };
            self.keep(length);
        }
    }

    fn keep(&self, length: usize) {
        let mut outputs = self.outputs.lock();
        outputs.all.push(&self.buffer[..length]);
        outputs.unread.push(&self.buffer[..length]);
    }
}

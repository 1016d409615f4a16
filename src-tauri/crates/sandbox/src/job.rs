//! A running command: its output so far, how far it is, and its end.

use std::io;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use kalfa_protocol::Exceeded;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::process::{Launch, Pipe, Spawned, Started, Tether};
use crate::watchdog::{Census, Watchdog};
use crate::{Output, Policy};

/// Without a sandbox, a process that left the group can hold the pipe open for ever.
const DRAIN_WAIT: Duration = Duration::from_millis(500);
/// For what was only on its way out when the command exited.
const GRACE: Duration = Duration::from_millis(150);
const TRIAL_WAIT: Duration = Duration::from_secs(30);
const LONGEST_REPORTS: u64 = 16 << 10;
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

impl Outputs {
    fn push(&mut self, bytes: &[u8]) {
        self.all.push(bytes);
        self.unread.push(bytes);
    }
}

impl Job {
    /// The policy's limits are enforced, if there is one.
    pub(crate) fn start(launch: Launch, policy: Option<&Policy>) -> io::Result<Self> {
        Ok(Self::supervise(launch.spawn(policy.map(|policy| policy.limits))?, policy))
    }

    pub(crate) fn supervise(
        Spawned { started, output, reports, checks_ports }: Spawned,
        policy: Option<&Policy>,
    ) -> Self {
        let (outputs, stop, (tell, progress)) =
            (Arc::default(), CancellationToken::new(), watch::channel(Progress::Running));
        let job = Self { outputs, progress, process: started.id, _stop_on_drop: stop.clone().drop_guard(), stop };
        let capture = Capture { pipe: output, buffer: vec![0; 64 << 10], outputs: job.outputs.clone(), is_open: true };
        let census = watch::Sender::new(matches!(started.tether, Tether::Group).then_some(Census::Family(started.id)));
        let (has_started, code, complaints) = Default::default();
        let supervisor = Supervisor { capture, tell, stop: job.stop.clone(), census, has_started, code, complaints };
        tokio::spawn(supervisor.run(started, reports, policy.map(|policy| Watchdog::new(policy, checks_ports))));
        job
    }

    /// Gives the output of a command that must succeed.
    pub(crate) async fn try_out(launch: Launch) -> io::Result<String> {
        let job = Self::start(launch, None)?;
        timeout(TRIAL_WAIT, job.ended()).await?;
        let output = job.take_output().text(1000).trim().to_owned();
        if job.progress() == Progress::Ended(Ending::Exited(0)) { Ok(output) } else { Err(io::Error::other(output)) }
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

    pub(crate) fn follow(&self) -> watch::Receiver<Progress> {
        self.progress.clone()
    }

    pub(crate) fn process(&self) -> u32 {
        self.process
    }
}

struct Supervisor {
    capture: Capture,
    tell: watch::Sender<Progress>,
    stop: CancellationToken,
    census: watch::Sender<Option<Census>>,
    has_started: bool,
    /// The command's own exit code, where its first process can't pass that on.
    code: Option<i32>,
    /// What the sandbox's program said before the start.
    complaints: String,
}

impl Supervisor {
    async fn run(mut self, mut started: Started, reports: Pipe, watchdog: Option<Watchdog>) {
        let mut reports = BufReader::new(reports.take(LONGEST_REPORTS)).lines();
        let mut exceeded = std::pin::pin!(Watchdog::guard(watchdog, self.census.subscribe()));
        let (mut has_reports, mut exited) = (true, None);
        let mut look = std::pin::pin!(sleep(GRACE));
        let cut_short = loop {
            tokio::select! {
                biased;
                () = self.stop.cancelled() => break Some(Ending::Stopped),
                report = reports.next_line(), if has_reports => match report {
                    Ok(Some(report)) => self.hear(&report).await,
                    _ => has_reports = false,
                },
                limit = &mut exceeded => break Some(Ending::Exceeded(limit)),
                status = started.child.wait(), if exited.is_none() => {
                    exited = Some(status.map_or(-1, exit_code));
                    if !matches!(started.tether, Tether::Group) || !started.group.is_alive() {
                        break None;
                    }
                    look.set(sleep(GRACE));
                }
                () = &mut look, if exited.is_some() => match exited.filter(|_| started.group.is_alive()) {
                    Some(code) => {
                        self.linger(code).await;
                        look.set(sleep(GRACE));
                    }
                    None => break None,
                },
                () = self.capture.read(), if self.capture.is_open => {}
            }
        };

        started.end().await;
        let drain = async {
            while self.capture.is_open {
                self.capture.read().await;
            }
            while let Ok(Some(report)) = reports.next_line().await {
                self.hear(&report).await;
            }
        };
        timeout(DRAIN_WAIT, drain).await.ok();
        let ending = cut_short.unwrap_or_else(|| match self.code.or(exited).filter(|_| self.has_started) {
            Some(code) => Ending::Exited(code),
            None => {
                self.capture.outputs.lock().push(self.complaints.as_bytes());
                Ending::NotStarted
            }
        });
        self.tell.send_replace(Progress::Ended(ending));
    }

    async fn hear(&mut self, report: &str) {
        let mut words = report.split([' ', ',']).filter(|word| !word.is_empty());
        match (words.next(), words.next().and_then(|number| number.parse::<i32>().ok())) {
            (Some("started"), _) => self.has_started = true,
            (Some("lingering"), Some(code)) => self.linger(code).await,
            (Some("ended"), code) => self.code = code,
            // Only bubblewrap writes before the start. Afterwards the command could.
            _ if let Some(id) = first_process(report).filter(|_| !self.has_started) => {
                self.census.send_replace(Some(Census::Namespace(id)));
            }
            _ if report.starts_with(['{', '}', ' ']) => {}
            _ => self.complaints += &format!("{report}\n"),
        }
    }

    async fn linger(&mut self, code: i32) {
        if *self.tell.borrow() == Progress::Running {
            self.capture.read_waiting().await;
            self.tell.send_replace(Progress::Lingering(code));
        }
    }
}

/// The id in bubblewrap's line about it.
pub(crate) fn first_process(report: &str) -> Option<u32> {
    report.trim().strip_prefix("\"child-pid\":")?.trim_matches([' ', ',']).parse().ok()
}

fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(-1)
}

struct Capture {
    pipe: Pipe,
    buffer: Vec<u8>,
    outputs: Arc<Mutex<Outputs>>,
    is_open: bool,
}

impl Capture {
    async fn read(&mut self) {
        let length = self.pipe.read(&mut self.buffer).await.unwrap_or(0);
        self.is_open = length > 0;
        self.outputs.lock().push(&self.buffer[..length]);
    }

    /// Takes what the command wrote before it exited.
    async fn read_waiting(&mut self) {
        for _ in 0..PIPE_BYTES / self.buffer.len() {
            if !self.is_open || timeout(Duration::from_millis(10), self.read()).await.is_err() {
                return;
            }
        }
    }
}

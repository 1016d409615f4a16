//! Keeps a worker started, so that the next script needn't wait for one.

use std::io::{self, BufReader, BufWriter};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Stdio};
use std::sync::Mutex;
use std::thread::{self, JoinHandle};

use kalfa_sandbox::{worker_command, worker_program};

use crate::{Limits, wire};

/// Empty until a first script has run. Dropping it ends the worker.
#[derive(Default)]
pub struct Spare(Mutex<Option<(Waiting, u64)>>);

enum Waiting {
    Ready(Worker),
    Starting(JoinHandle<io::Result<Worker>>),
}

/// Dropping it ends the process.
pub(crate) struct Worker {
    pub process: Child,
    pub input: BufWriter<ChildStdin>,
    pub output: BufReader<ChildStdout>,
    pub errors: ChildStderr,
}

impl Spare {
    pub(crate) fn take(&self, limits: Limits) -> io::Result<Worker> {
        let fitting = self.take_waiting().and_then(|(mut worker, memory)| {
            (memory == limits.memory && matches!(worker.process.try_wait(), Ok(None))).then_some(worker)
        });
        fitting.map_or_else(|| Worker::start(limits), Ok)
    }

    pub(crate) fn keep(&self, worker: Worker, limits: Limits) {
        self.put(Waiting::Ready(worker), limits);
    }

    /// In the background, since giving memory back and starting a process both take a while.
    pub(crate) fn replace(&self, used: Worker, limits: Limits) {
        self.put(Waiting::Starting(thread::spawn(move || Worker::start(limits))), limits);
        thread::spawn(move || drop(used));
    }

    fn put(&self, worker: Waiting, limits: Limits) {
        if let Ok(mut waiting) = self.0.lock() {
            *waiting = Some((worker, limits.memory));
        }
    }

    fn take_waiting(&self) -> Option<(Worker, u64)> {
        let (waiting, memory) = self.0.lock().ok()?.take()?;
        match waiting {
            Waiting::Ready(worker) => Some((worker, memory)),
            Waiting::Starting(start) => Some((start.join().ok()?.ok()?, memory)),
        }
    }
}

impl Drop for Spare {
    /// On Windows, a program that exits while it starts another leaves that one half made, holding its pipes.
    fn drop(&mut self) {
        self.take_waiting();
    }
}

impl Worker {
    fn start(limits: Limits) -> io::Result<Self> {
        let mut command = worker_command(&worker_program()?);
        command.args([wire::ARGUMENT, &limits.memory.to_string()]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take()).zip(process.stderr.take());
        let ((input, output), errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, input: BufWriter::new(input), output: BufReader::new(output), errors })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

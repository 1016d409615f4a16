//! Keeps a worker started, so that the next script needn't wait for one.

use std::io;
use std::process::{Child, Stdio};
use std::sync::Mutex;

use kalfa_sandbox::{worker_command, worker_program};

use crate::{Limits, wire};

/// Empty until a first script has run. Dropping it ends the worker.
#[derive(Default)]
pub struct Spare(Mutex<Option<(Worker, u64)>>);

/// Dropping it ends the process.
pub(crate) struct Worker(pub Child);

impl Spare {
    /// Gives a worker that has run nothing.
    pub(crate) fn take(&self, limits: Limits) -> io::Result<Worker> {
        let waiting = self.0.lock().ok().and_then(|mut waiting| waiting.take());
        let fitting = waiting.and_then(|(mut worker, memory)| {
            (memory == limits.memory && matches!(worker.0.try_wait(), Ok(None))).then_some(worker)
        });
        fitting.map_or_else(|| Worker::start(limits), Ok)
    }

    pub(crate) fn refill(&self, limits: Limits) {
        if let Ok(mut waiting) = self.0.lock() {
            *waiting = Worker::start(limits).ok().map(|worker| (worker, limits.memory));
        }
    }
}

impl Worker {
    fn start(limits: Limits) -> io::Result<Self> {
        let mut command = worker_command(&worker_program()?);
        command.args([wire::ARGUMENT, &limits.memory.to_string()]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map(Self)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It has usually ended by itself.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

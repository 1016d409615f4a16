//! Records a task's calls for undo. It holds the folder from the first change to the task's end.

use std::sync::Arc;
use std::time::Duration;

use kalfa_folder::{Folder, Place};
use kalfa_protocol::Live;
use kalfa_undo::{Error, Guards, Held, Observer, Store};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{Halt, Journal, Task};
use crate::blocking;
use crate::commands::Commands;
use crate::undo::{RETRY_HOLD, failure};

/// Quicker work isn't worth a word on the screen.
const SHOW_EVERY: Duration = Duration::from_millis(300);

pub(super) struct Recorder {
    store: Store,
    folder: Arc<Folder>,
    stop: CancellationToken,
    /// Never contended. The mutex only lets a task that waits keep a reference to this.
    held: Mutex<Option<Held>>,
}

impl Recorder {
    pub fn new(store: &Store, task: &Task) -> Self {
        Self {
            store: store.clone(),
            folder: task.folder.clone(),
            stop: task.control.stop.clone(),
            held: Mutex::default(),
        }
    }

    /// Saves the state before a call that changes `file`, or else anything. After an error the call must not run.
    pub async fn begin(&mut self, journal: &Journal, file: Option<&Place>) -> Result<Guards, Halt> {
        // Only a scan sees a rebuildable folder change, or come into being.
        let file = file.filter(|file| !self.folder.bears_on_machine_made(file)).map(|file| file.path().to_owned());
        let task = journal.task().to_owned();
        self.with_folder(journal, move |held, observer| match file {
            Some(file) => held.begin_file(&task, &file),
            None => held.begin(&task, observer),
        })
        .await
    }

    /// With `jobs`, the call has left the newest of those running.
    pub async fn finish(&mut self, journal: &Journal, jobs: Option<&Commands>) -> Result<(), Halt> {
        if let Some(jobs) = jobs {
            let task = journal.task().to_owned();
            jobs.attach(self.with_folder(journal, move |held, _| held.watch_job(&task)).await?);
        }
        self.with_folder(journal, |held, observer| held.finish(observer)).await
    }

    pub async fn abandon(&mut self, journal: &Journal) -> Result<(), Halt> {
        self.with_folder(journal, |held, _| held.abandon()).await
    }

    /// Lets the folder go, and counts the task's changes if it made any since it started or continued.
    pub async fn release(self, journal: &Journal) -> Option<u64> {
        let (mut held, store, task) = (self.held.into_inner()?, self.store, journal.task().to_owned());
        let count = move || {
            held.catch_up(Observer::NONE).ok();
            let changes = store.changes(&task, 0);
            drop(held);
            Some(changes.ok()?.total)
        };
        blocking(count).await
    }

    async fn with_folder<T: Send + 'static>(
        &mut self,
        journal: &Journal,
        work: impl FnOnce(&mut Held, Observer<'_>) -> kalfa_undo::Result<T> + Send + 'static,
    ) -> Result<T, Halt> {
        let (held, store, folder, stop) =
            (self.held.get_mut().take(), self.store.clone(), self.folder.clone(), self.stop.clone());
        let (report, state) = watch::channel(Live::Saving { done: 0, total: 0 });
        let mut working = std::pin::pin!(blocking(move || {
            let progress = |done, total| drop(report.send_replace(Live::Saving { done, total }));
            let observer = Observer { stop: &|| stop.is_cancelled(), progress: &progress };
            let mut held = match held {
                Some(held) => held,
                None => wait_for(&store, &folder, &stop, &report)?,
            };
            progress(0, 0);
            Ok((work(&mut held, observer), held))
        }));

        let mut shown = None;
        let (done, held) = loop {
            if let Ok(ended) = tokio::time::timeout(SHOW_EVERY, &mut working).await {
                break ended.map_err(halt)?;
            }
            let live = state.borrow().clone();
            if shown.replace(live.clone()) != Some(live.clone()) {
                journal.show(live);
            }
        };
        if shown.is_some() {
            journal.show(Live::Requesting);
        }
        *self.held.get_mut() = Some(held);
        done.map_err(halt)
    }
}

fn wait_for(
    store: &Store,
    folder: &Folder,
    stop: &CancellationToken,
    report: &watch::Sender<Live>,
) -> kalfa_undo::Result<Held> {
    while !stop.is_cancelled() {
        if let Some(held) = store.hold(folder)? {
            return Ok(held);
        }
        report.send_replace(Live::WaitingForFolder);
        std::thread::sleep(RETRY_HOLD);
    }
    Err(Error::Stopped)
}

fn halt(error: Error) -> Halt {
    if matches!(error, Error::Stopped) { Halt::Stopped } else { failure(error).into() }
}

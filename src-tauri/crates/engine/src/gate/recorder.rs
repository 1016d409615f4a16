//! Records a task's calls for undo. It holds the folder from the first change to the task's end.

use std::time::{Duration, Instant};

use kalfa_folder::Folder;
use kalfa_protocol::{Event, Failure, Live};
use kalfa_undo::{Error, FolderLock, Guards, Observer, Store};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::head_start::HeadStart;
use super::plan::{Needs, Reach, Writes};
use crate::blocking;
use crate::diagnostics::OrLog;
use crate::task::{Halt, Journal, Task};
use crate::undo::RETRY_HOLD;

/// Quicker work isn't worth a word on the screen.
const SHOW_EVERY: Duration = Duration::from_millis(300);

pub(super) struct Recorder<'a> {
    task: &'a Task,
    /// Only one thread ever uses it. The mutex makes it `Sync`, which a reference held across a wait needs.
    held: Mutex<Option<FolderLock>>,
    head_start: Option<HeadStart>,
    /// A call has been begun, and neither finished nor abandoned.
    is_open: bool,
    /// The log says that this run of the task has begun changes.
    has_begun: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self { task, held: Mutex::default(), head_start: None, is_open: false, has_begun: false }
    }

    pub fn look_ahead(&mut self, journal: &Journal) {
        self.head_start = HeadStart::take_if_likely(self.task, journal);
    }

    /// Saves the state of what a call can change. After an error the call must not run.
    pub async fn begin(&mut self, journal: &Journal, Needs { writes, reach, .. }: &Needs) -> Result<Guards, Halt> {
        let (task, protects_git) = (journal.task().to_owned(), self.task.sandbox.protects_paths());
        let guards = match (writes, reach) {
            (Writes::Nothing, Reach::Confined | Reach::Hosts | Reach::Web(_)) => return Ok(Guards::default()),
            (Writes::Paths(places), Reach::Confined | Reach::Hosts | Reach::Web(_)) => {
                let files: Vec<_> = places.iter().map(|place| place.path().to_owned()).collect();
                self.with_folder(journal, move |held, _| held.begin_files(&task, &files)).await?
            }
            (Writes::Batch { plain_moves, others }, Reach::Confined | Reach::Hosts | Reach::Web(_)) => {
                let others: Vec<_> = others.iter().map(|place| place.path().to_owned()).collect();
                let moves: Vec<_> =
                    plain_moves.iter().map(|(from, to)| (from.path().into(), to.path().into())).collect();
                self.with_folder(journal, move |held, _| held.begin_batch(&task, &others, &moves)).await?
            }
            (Writes::Folder { .. }, Reach::Confined | Reach::Hosts | Reach::Web(_)) if protects_git => {
                self.begin_anything(journal, FolderLock::begin).await?
            }
            (Writes::Folder { .. } | Writes::FolderAndGit, _) | (_, Reach::Unconfined(_)) => {
                self.begin_anything(journal, FolderLock::begin_unprotected).await?
            }
        };
        self.is_open = true;
        Ok(guards)
    }

    async fn begin_anything(
        &mut self,
        journal: &Journal,
        begin: fn(&mut FolderLock, &str, Observer<'_>) -> kalfa_undo::Result<Guards>,
    ) -> Result<Guards, Halt> {
        if let Some(head_start) = self.head_start.take() {
            head_start.finish(journal).await;
        }
        let task = journal.task().to_owned();
        self.with_folder(journal, move |held, observer| {
            held.follow_events(&task).and_then(|()| begin(held, &task, observer))
        })
        .await
    }

    /// Has the log say, before the first change, that there may be some. That outlasts the loss of undo's records.
    pub fn note_beginning(&mut self, journal: &mut Journal) -> Result<(), Failure> {
        let is_first = self.is_open && !self.has_begun;
        self.has_begun |= is_first;
        journal.record(is_first.then_some(Event::ChangesBegan))
    }

    /// With `goes_on`, the call has left the newest of the conversation's jobs running.
    pub async fn finish(&mut self, journal: &Journal, goes_on: bool) -> Result<(), Halt> {
        if !std::mem::take(&mut self.is_open) {
            return Ok(());
        }
        if goes_on {
            let task = journal.task().to_owned();
            self.task.commands.attach(self.with_folder(journal, move |held, _| held.watch_job(&task)).await?);
        }
        self.with_folder(journal, |held, observer| held.finish(observer)).await
    }

    /// In place of `finish`, for a batch that failed halfway. Gives whether the folder is as it was before.
    pub async fn take_back(&mut self, journal: &Journal) -> Result<bool, Halt> {
        self.is_open = false;
        self.with_folder(journal, |held, _| held.take_back()).await
    }

    pub async fn abandon(&mut self, journal: &Journal) -> Result<(), Halt> {
        if !std::mem::take(&mut self.is_open) {
            return Ok(());
        }
        self.with_folder(journal, |held, _| held.abandon()).await
    }

    /// Lets the folder go, and counts the task's changes unless the log's count still holds or none can be had.
    pub async fn release(mut self, journal: &Journal) -> Option<u64> {
        self.end_head_start().await;
        let (held, summary) = (self.held.into_inner(), journal.conversation().tasks.last()?);
        // Before a crash, an earlier run of the task may have made changes that were never counted.
        let this_task = journal.newest_first().take_while(|event| !matches!(event, Event::TaskStarted { .. }));
        let was_continued = this_task.into_iter().any(|event| matches!(event, Event::TaskContinued { .. }));
        (held.is_some() || was_continued).then_some(())?;
        let (store, task) = (self.task.engine.undo.clone(), summary.id.clone());
        let count = move || {
            if let Some(held) = held {
                held.conclude().or_log("the last look at a task's folder");
            }
            store.count(&task).or_log("counting a task's changes")?
        };
        blocking(count).await
    }

    async fn end_head_start(&mut self) {
        if let Some(head_start) = self.head_start.take() {
            head_start.end().await;
        }
    }

    async fn with_folder<T: Send + 'static>(
        &mut self,
        journal: &Journal,
        work: impl FnOnce(&mut FolderLock, Observer<'_>) -> kalfa_undo::Result<T> + Send + 'static,
    ) -> Result<T, Halt> {
        self.end_head_start().await;
        let Task { engine, folder, control, .. } = self.task;
        let (held, store, folder, stop) =
            (self.held.get_mut().take(), engine.undo.clone(), folder.clone(), control.stop.clone());
        let halt =
            |error| if matches!(error, Error::Stopped) { Halt::Stopped } else { engine.undo_failure(error).into() };
        let (report, state) = watch::channel(Live::Saving { done: 0, total: 0 });
        let working = blocking(move || {
            let progress = |done, total| drop(report.send_replace(Live::Saving { done, total }));
            let observer = Observer { stop: &|| stop.is_cancelled(), progress: &progress };
            let mut held = match held {
                Some(held) => held,
                None => wait_for(&store, &folder, &stop, &report)?,
            };
            progress(0, 0);
            let (started, done) = (Instant::now(), work(&mut held, observer));
            if started.elapsed() > SHOW_EVERY {
                crate::heap::give_back();
            }
            Ok((done, held))
        });
        let (done, held) = showing_progress(journal, &state, working).await.map_err(halt)?;
        *self.held.get_mut() = Some(held);
        done.map_err(halt)
    }
}

pub(super) async fn showing_progress<T>(
    journal: &Journal,
    state: &watch::Receiver<Live>,
    work: impl Future<Output = T>,
) -> T {
    let (mut work, mut shown) = (std::pin::pin!(work), None);
    let ended = loop {
        if let Ok(ended) = tokio::time::timeout(SHOW_EVERY, &mut work).await {
            break ended;
        }
        let live = state.borrow().clone();
        if shown.replace(live.clone()) != Some(live.clone()) {
            journal.show(live);
        }
    };
    if shown.is_some() {
        journal.show(Live::Requesting);
    }
    ended
}

fn wait_for(
    store: &Store,
    folder: &Folder,
    stop: &CancellationToken,
    report: &watch::Sender<Live>,
) -> kalfa_undo::Result<FolderLock> {
    while !stop.is_cancelled() {
        store.finish_abandoned(folder)?;
        if let Some(held) = store.hold(folder)? {
            return Ok(held);
        }
        report.send_replace(Live::WaitingForFolder);
        std::thread::sleep(RETRY_HOLD);
    }
    Err(Error::Stopped)
}

//! Prepares undo for the open folder in the background, and says what it covers.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kalfa_folder::Folder;
use kalfa_protocol::{Coverage, Failure, Readiness};
use kalfa_undo::{Error, Keep, Observer};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Window;
use crate::blocking;
use crate::diagnostics::OrLog;
use crate::gate::holds_code;
use crate::undo::is_vast;

const PUBLISH_EVERY: Duration = Duration::from_millis(200);
const RETRY_EVERY: Duration = Duration::from_millis(300);
/// A download or a build changes files all the time.
const SURVEY_DELAY: Duration = Duration::from_secs(1);

pub(super) struct Preparation {
    pub readiness: Readiness,
    stop: CancellationToken,
}

impl Default for Preparation {
    fn default() -> Self {
        Self { readiness: Readiness::Paused, stop: CancellationToken::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Snapshot,
    /// In place of a snapshot, where no command is likely.
    Count,
    /// Counts again. Copying each version of a file that the person is working on would churn the disk.
    Survey,
}

impl Window {
    pub(super) fn prepare_unless_vast(self: &Arc<Self>) {
        match self.folder_path() {
            Ok(root) if is_vast(&root) => drop(self.replace_preparation(Some(Readiness::Vast))),
            Ok(root) if Folder::open(&root).is_ok_and(|folder| holds_code(&folder)) => self.prepare(),
            _ => self.start_work(Work::Count, Some(Readiness::Preparing { done: 0, total: 0 })),
        }
    }

    pub(super) fn prepare(self: &Arc<Self>) {
        self.start_work(Work::Snapshot, Some(Readiness::Preparing { done: 0, total: 0 }));
    }

    pub(super) fn pause_preparing(&self) {
        self.replace_preparation(Some(Readiness::Paused));
    }

    /// Brings a count that is on screen up to date.
    pub(super) fn recount(self: &Arc<Self>) {
        if matches!(self.preparation.lock().readiness, Readiness::Ready { .. }) {
            self.start_work(Work::Survey, None);
        }
    }

    /// A task that changed something has made its own snapshot.
    pub(super) fn recount_after_changes(self: &Arc<Self>) {
        if !matches!(self.preparation.lock().readiness, Readiness::Preparing { .. }) {
            self.start_work(Work::Survey, None);
        }
    }

    pub(super) async fn free_undo_space(&self, tasks_too: bool) -> Result<(), Failure> {
        self.pause_preparing();
        let (store, keep) = (self.engine.undo.clone(), if tasks_too { Keep::Within(0) } else { Keep::Tasks });
        let free = move || match store.collect(keep, Observer::NONE) {
            Err(error) if tasks_too && error.is_damage() => store.start_anew(),
            other => other,
        };
        blocking(free).await.map_err(|error| self.engine.undo_failure(error))
    }

    pub(super) fn set_undo_aside(self: &Arc<Self>) -> Result<(), Failure> {
        self.pause_preparing();
        self.engine.set_undo_aside().map(|()| self.prepare_unless_vast())
    }

    fn replace_preparation(&self, readiness: Option<Readiness>) -> CancellationToken {
        let stop = CancellationToken::new();
        let mut preparation = self.preparation.lock();
        std::mem::replace(&mut preparation.stop, stop.clone()).cancel();
        if let Some(readiness) = readiness {
            preparation.readiness = readiness;
            drop(preparation);
            self.publish_state().or_log("publishing the state");
        }
        stop
    }

    fn start_work(self: &Arc<Self>, work: Work, readiness: Option<Readiness>) {
        let Ok(root) = self.folder_path() else { return };
        let (window, stop) = (self.clone(), self.replace_preparation(readiness));
        self.runtime.spawn(async move {
            stop.run_until_cancelled(window.launched()).await?;
            if work == Work::Survey {
                stop.run_until_cancelled(tokio::time::sleep(SURVEY_DELAY)).await?;
            }
            blocking(move || window.work(work, root, &stop)).await
        });
    }

    fn work(&self, work: Work, root: PathBuf, stop: &CancellationToken) -> Option<()> {
        let readiness = match Folder::open(&root).map(|folder| self.cover(work, &folder, stop)) {
            Ok(Ok(coverage)) => Readiness::Ready { coverage },
            Ok(Err(Error::Stopped)) => return None,
            Ok(Err(error)) => Readiness::Failed { failure: self.engine.undo_failure(error) },
            Err(failure) => Readiness::Failed { failure },
        };
        self.report(readiness, stop);
        let observer = Observer { stop: &|| stop.is_cancelled(), ..Observer::NONE };
        (work != Work::Survey)
            .then(|| self.engine.undo.collect_daily(observer).or_log("the daily clearing of copies"))?
    }

    fn cover(&self, work: Work, folder: &Folder, stop: &CancellationToken) -> kalfa_undo::Result<Coverage> {
        let published = Mutex::new(Instant::now());
        let progress = |done, total| {
            let mut published = published.lock();
            if published.elapsed() > PUBLISH_EVERY {
                *published = Instant::now();
                self.report(Readiness::Preparing { done, total }, stop);
            }
        };
        let observer = Observer { stop: &|| stop.is_cancelled(), progress: &progress };
        while !stop.is_cancelled() {
            match (self.engine.undo.hold(folder)?, work) {
                (Some(mut held), Work::Snapshot) => return held.refresh(observer),
                (Some(held), Work::Count | Work::Survey) => return held.survey(observer),
                (None, _) => std::thread::sleep(RETRY_EVERY),
            }
        }
        Err(Error::Stopped)
    }

    fn report(&self, readiness: Readiness, stop: &CancellationToken) {
        let mut preparation = self.preparation.lock();
        if !stop.is_cancelled() && preparation.readiness != readiness {
            preparation.readiness = readiness;
            drop(preparation);
            self.publish_state().or_log("publishing the state");
        }
    }
}

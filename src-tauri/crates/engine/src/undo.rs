//! Receipts, undo and redo, for any screen.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kalfa_folder::Folder;
use kalfa_protocol::{Changes, Conversation, Event, Failure, Problem, Resolution, RestoreOrder, RestoreStep, Restored};
use kalfa_undo::{Error, Held, Limits, Observer, Selection, Store};

use crate::home::Home;
use crate::log::Lease;
use crate::task::Journal;
use crate::{Engine, blocking, megabytes};

pub(crate) const RETRY_HOLD: Duration = Duration::from_millis(50);
/// Enough for a holder that is only looking.
const HOLD_ATTEMPTS: u32 = 100;

pub(crate) fn store(home: &Home) -> Store {
    let usual = Limits::default();
    let quota = megabytes("KALFA_UNDO_MB").unwrap_or(usual.quota);
    let keep_free = megabytes("KALFA_KEEP_FREE_MB").unwrap_or(usual.keep_free);
    Store { path: home.undo_store(), limits: Limits { quota, keep_free, ..usual } }
}

pub(crate) fn failure(error: Error) -> Failure {
    match error {
        Error::Expired => Problem::UndoExpired.into(),
        Error::TooNew => Problem::UndoTooNew.into(),
        Error::JobsRunning => Problem::FolderBusy.into(),
        Error::TooManyFiles => Problem::TooManyFiles { limit: Limits::default().most_files }.into(),
        error if error.is_disk_full() => Problem::DiskFull.because(error),
        error => Problem::UndoUnavailable.because(error),
    }
}

/// Whether the folder is a home folder, holds one, or is a whole drive.
pub fn is_vast(folder: &Path) -> bool {
    let Ok(root) = &folder.canonicalize() else { return false };
    #[cfg(unix)]
    let drive = |path: &Path| path.metadata().ok().map(|found| std::os::unix::fs::MetadataExt::dev(&found));
    #[cfg(not(unix))]
    let drive = |path: &Path| path.ancestors().last().map(Path::to_owned);
    let home = dirs::home_dir().and_then(|home| home.canonicalize().ok());
    home.is_some_and(|home| home.starts_with(root)) || root.parent().is_none_or(|parent| drive(parent) != drive(root))
}

impl Engine {
    pub fn conversation_of_task(&self, task: &str) -> Result<Conversation, Failure> {
        let has_task = |conversation: &Conversation| conversation.tasks.iter().any(|other| other.id == task);
        let found = self.log.conversations(None)?.into_iter().find(has_task);
        found.ok_or_else(|| Problem::UnknownTask { task: task.to_owned() }.into())
    }

    /// What the task changed on disk, with at most `most` listed. A call that a crash cut off is recorded first.
    pub async fn changes(&self, conversation: &str, task: &str, most: usize) -> Result<Changes, Failure> {
        let (root, task, store) = (self.log.conversation(conversation)?.folder, task.to_owned(), self.undo.clone());
        let list = move || {
            if store.has_pending(&root)?
                && let Ok(folder) = Folder::open(root.as_ref())
            {
                store.hold(&folder)?;
            }
            store.changes(&task, most)
        };
        blocking(list).await.map_err(failure)
    }

    pub async fn preview_restore(&self, order: RestoreOrder) -> Result<Vec<RestoreStep>, Failure> {
        let mut held = self.hold_for(&order).await?;
        blocking(move || held.preview(&selection(&order))).await.map_err(failure)
    }

    /// The folder's jobs are stopped first. The conversation's next task is told of it.
    pub async fn restore(
        self: &Arc<Self>,
        order: RestoreOrder,
        resolutions: Vec<(i64, Resolution)>,
    ) -> Result<Restored, Failure> {
        let mut held = self.hold_for(&order).await?;
        let folder = self.log.conversation(&order.conversation)?.folder;
        for commands in self.all_commands().iter().filter(|commands| commands.folder == folder) {
            commands.stop_all().await;
        }
        let lease = Lease::take(&self.home, &order.conversation).await;
        let lease = lease
            .map_err(|failure| if failure.problem == Problem::Busy { Problem::FolderBusy.into() } else { failure })?;
        let mut journal = Journal::open(self.clone(), lease, &order.conversation)?;

        let (store, RestoreOrder { task, direction, .. }) = (self.undo.clone(), order.clone());
        let restore = move || {
            held.catch_up(Observer::NONE)?;
            Ok((held.restore(&selection(&order), &resolutions)?, store.changes(&order.task, 0)?))
        };
        let (outcome, left) = blocking(restore).await.map_err(failure)?;
        let is_undone = left.undone > 0 && left.undone + left.unrestorable == left.total;
        journal.record([Event::Restored { task, direction, outcome: outcome.clone(), is_undone }])?;
        Ok(outcome)
    }

    async fn hold_for(&self, order: &RestoreOrder) -> Result<Held, Failure> {
        let conversation = self.log.conversation(&order.conversation)?;
        if !conversation.tasks.iter().any(|task| task.id == order.task) {
            return Err(Problem::UnknownTask { task: order.task.clone() }.into());
        }
        let folder = Arc::new(self.home.open_folder(conversation.folder.as_ref())?);
        for _ in 0..HOLD_ATTEMPTS {
            let (store, folder) = (self.undo.clone(), folder.clone());
            if let Some(held) = blocking(move || store.hold(&folder)).await.map_err(failure)? {
                return Ok(held);
            }
            tokio::time::sleep(RETRY_HOLD).await;
        }
        Err(Problem::FolderBusy.into())
    }
}

fn selection(order: &RestoreOrder) -> Selection<'_> {
    Selection { task: &order.task, direction: order.direction, only: order.only }
}

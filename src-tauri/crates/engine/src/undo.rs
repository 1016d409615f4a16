//! Receipts, undo and redo, for any screen.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kalfa_folder::Folder;
use kalfa_protocol::{
    Among, Changes, Conversation, Direction, Entry, Event, Failure, Language, Problem, Remark, Resolution,
    RestoreOrder, RestoreStep, Restored,
};
use kalfa_undo::{Error, FolderLock, Observer, Selection, UnloggedRestore};

use crate::diagnostics::{Kind, OrLog};
use crate::home::time_stamp;
use crate::task::Journal;
use crate::{Engine, blocking, in_place};

pub(crate) const RETRY_HOLD: Duration = Duration::from_millis(50);
/// Long enough for the window to finish a look at the folder, which holds it too.
const HOLD_ATTEMPTS: u32 = 100;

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
        self.changes_among(conversation, task, most, None)
    }

    pub(crate) fn changes_among(
        &self,
        conversation: &str,
        task: &str,
        most: usize,
        among: Option<&Among>,
    ) -> Result<Changes, Failure> {
        let conversation = self.log.conversation(conversation)?;
        in_place(|| {
            if !self.has_records(&conversation, task)? {
                return Ok(Changes::default());
            }
            if self.undo.has_pending(&conversation.folder).map_err(|error| self.undo_failure(error))? {
                // Without its folder, a call that was cut off can't be recorded, and the list would lack its changes.
                match self.open_folder_of(&conversation.id, None) {
                    Ok(folder) => drop(self.undo.hold(&folder).map_err(|error| self.undo_failure(error))?),
                    Err(failure) if conversation.tasks.iter().any(|own| own.id == task && own.is_uncounted) => {
                        return Err(failure);
                    }
                    Err(_) => {}
                }
            }
            match self.undo.changes_among(task, most, among).map_err(|error| self.undo_failure(error))? {
                Changes { total: 0, .. } if self.lacks_records(&conversation, task)? => {
                    Err(Problem::UndoMissing.into())
                }
                changes => Ok(changes),
            }
        })
    }

    pub async fn preview_restore(&self, order: RestoreOrder) -> Result<Vec<RestoreStep>, Failure> {
        let mut held = self.hold(self.folder_for(&order)?).await?;
        blocking(move || held.preview(&selection(&order))).await.map_err(|error| self.undo_failure(error))
    }

    /// The folder's jobs are stopped first. The conversation's next task is told of it.
    pub async fn restore(
        self: &Arc<Self>,
        order: RestoreOrder,
        resolutions: Vec<(i64, Resolution)>,
    ) -> Result<Restored, Failure> {
        self.restore_in(Language::En, order, resolutions).await
    }

    /// The language is for the names of files that are kept beside restored ones.
    pub(crate) async fn restore_in(
        self: &Arc<Self>,
        language: Language,
        order: RestoreOrder,
        resolutions: Vec<(i64, Resolution)>,
    ) -> Result<Restored, Failure> {
        let folder = self.folder_for(&order)?;
        let mut held = self.hold(folder.clone()).await?;
        let _restoring = self.restores.read().await;
        held.set_word_for_mine(match language {
            Language::En => "mine",
            Language::Tr => "benim",
        });
        for commands in self.all_commands().iter().filter(|commands| Path::new(&commands.folder) == folder.root()) {
            commands.stop_all().await;
        }
        let busy =
            |failure: Failure| if failure.problem == Problem::Busy { Problem::FolderBusy.into() } else { failure };
        let mut journal = Journal::take(self, &order.conversation).await.map_err(busy)?;
        self.log_missed_restores(&mut journal);

        let (task, direction, is_whole) = (order.task.clone(), order.direction, order.only.is_none());
        let restore =
            move || held.catch_up(Observer::NONE).and_then(|()| held.restore(&selection(&order), &resolutions));
        let mut outcome = blocking(restore).await.map_err(|error| self.undo_failure(error))?;
        if direction == Direction::Undo && is_whole && in_place(|| self.lacks_records(journal.conversation(), &task))? {
            outcome.failure.get_or_insert(Problem::UndoMissing.into());
        }
        let Restored { restored, conflicts, failed, .. } = &outcome;
        tracing::info!(
            ?direction,
            restored = restored.len(),
            conflicts = conflicts.len(),
            failed = failed.len(),
            "restored"
        );
        // The restore has happened even if this fails. The store remembers it, so it is logged at the next chance.
        self.log_restore(&mut journal, task, direction, outcome.clone()).or_log("logging a restore");
        Ok(outcome)
    }

    /// Logs the conversation's restores that a crash kept from its log.
    pub(crate) fn log_missed_restores(&self, journal: &mut Journal) {
        let missed = in_place(|| self.undo.unlogged_restores()).or_log("looking for unlogged restores");
        for (task, UnloggedRestore { direction, restored }) in missed.into_iter().flatten() {
            if journal.conversation().tasks.iter().any(|own| own.id == task) {
                let outcome = Restored { restored, ..Restored::default() };
                self.log_restore(journal, task, direction, outcome).or_log("logging a missed restore");
            }
        }
    }

    /// Keeps a damaged store for a repair, and lets a new one start.
    pub(crate) fn set_undo_aside(&self) -> Result<(), Failure> {
        if self.is_running_any() {
            return Err(Problem::TasksRunning.into());
        }
        let kept = self.undo.path.with_file_name(format!("undo-damaged-{}", time_stamp()));
        fs::rename(&self.undo.path, kept).map_err(|error| self.home.failure(error))
    }

    pub(crate) fn undo_failure(&self, error: Error) -> Failure {
        tracing::warn!(cause = error.kind_name(), "undo failed");
        match error {
            Error::Expired => Problem::UndoExpired.into(),
            Error::TooNew => Problem::UndoTooNew.into(),
            Error::JobsRunning => Problem::FolderBusy.into(),
            Error::TooManyFiles => Problem::TooManyFiles { limit: self.undo.limits.most_files }.into(),
            error if error.is_disk_full() => Problem::DiskFull.because(error),
            error if error.is_damage() => {
                Problem::UndoDamaged { path: self.undo.path.display().to_string() }.because(error)
            }
            error => Problem::UndoUnavailable.because(error),
        }
    }

    fn log_restore(
        &self,
        journal: &mut Journal,
        task: String,
        direction: Direction,
        outcome: Restored,
    ) -> Result<(), Failure> {
        let left = in_place(|| self.undo.changes(&task, 0)).map_err(|error| self.undo_failure(error))?;
        let is_undone = left.undone > 0 && left.undone == left.total;
        journal.record([Event::Restored { task: task.clone(), direction, outcome, is_undone }])?;
        in_place(|| self.undo.mark_logged(&task)).map_err(|error| self.undo_failure(error))
    }

    /// Fails if the log says that the task changed files, and the store has never heard of it.
    fn has_records(&self, conversation: &Conversation, task: &str) -> Result<bool, Failure> {
        let summary = conversation.tasks.iter().find(|own| own.id == task);
        let summary = summary.ok_or_else(|| Problem::UnknownTask { task: task.to_owned() })?;
        match self.undo.knows(task).map_err(|error| self.undo_failure(error))? {
            false if summary.changes > 0 || summary.is_uncounted => Err(Problem::UndoMissing.into()),
            is_known => Ok(is_known),
        }
    }

    /// Whether the store has fewer of the task's changes than the log counted, as one from an older backup has.
    fn lacks_records(&self, conversation: &Conversation, task: &str) -> Result<bool, Failure> {
        let counted = conversation.tasks.iter().find(|own| own.id == task && !own.is_uncounted);
        let stored = self.undo.changes(task, 0).map_err(|error| self.undo_failure(error))?.total;
        if counted.is_none_or(|counted| counted.changes <= stored) {
            return Ok(false);
        }
        // A job can take a change back after the count.
        let began_job = |entry: &Entry| entry.event.result().is_some_and(|it| it.remark == Some(Remark::Running));
        Ok(!self.log.entries(&conversation.id, 0)?.iter().any(began_job))
    }

    fn folder_for(&self, order: &RestoreOrder) -> Result<Arc<Folder>, Failure> {
        in_place(|| {
            self.has_records(&self.log.conversation(&order.conversation)?, &order.task)?;
            let folder = self.open_folder_of(&order.conversation, None)?;
            self.undo.finish_abandoned(&folder).map_err(|error| self.undo_failure(error))?;
            Ok(Arc::new(folder))
        })
    }

    async fn hold(&self, folder: Arc<Folder>) -> Result<FolderLock, Failure> {
        for _ in 0..HOLD_ATTEMPTS {
            let (store, folder) = (self.undo.clone(), folder.clone());
            if let Some(held) = blocking(move || store.hold(&folder)).await.map_err(|error| self.undo_failure(error))? {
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

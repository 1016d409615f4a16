//! Looking after the list of conversations.

use kalfa_protocol::{Failure, Problem, Update, title_of};

use super::Window;
use crate::blocking;
use crate::diagnostics::OrLog;
use crate::log::Lease;
use crate::task::Journal;

impl Window {
    pub(super) async fn search_conversations(&self, words: String) -> Result<Vec<String>, Failure> {
        let (engine, folder) = (self.engine.clone(), self.folder_path()?.display().to_string());
        blocking(move || engine.log.search(&folder, &words)).await
    }

    pub(super) fn rename_conversation(&self, id: &str, title: &str) -> Result<(), Failure> {
        let log = &self.engine.log;
        if !title.trim().is_empty() {
            log.rename(id, &title_of(title))?;
        }
        self.engine.feed.send_fresh(|| Ok(Update::Conversation { conversation: log.conversation(id)? }))
    }

    pub(super) async fn delete_conversation(&self, id: String) -> Result<(), Failure> {
        let journal = self.journal(&id).await?;
        if let Some(commands) = self.engine.commands_of(&id) {
            commands.stop_all().await;
        }
        self.engine.log.delete(&id)?;
        self.publish_conversations()?;
        let (engine, tasks) =
            (self.engine.clone(), journal.conversation().tasks.iter().map(|task| task.id.clone()).collect::<Vec<_>>());
        // This can wait for a snapshot. If it fails, the copies go when their room is needed.
        tokio::task::spawn_blocking(move || {
            engine.home.forget(&id);
            engine.undo.forget(&tasks).or_log("deleting a conversation's copies")
        });
        Ok(())
    }

    async fn journal(&self, id: &str) -> Result<Journal, Failure> {
        let known = self.engine.conversation(id)?;
        let lease = Lease::try_take(&self.engine.home, &known.id)?.ok_or(Problem::TasksRunning)?;
        Journal::open(self.engine.clone(), lease, id)
    }
}

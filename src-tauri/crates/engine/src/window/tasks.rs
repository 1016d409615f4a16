//! Starting, continuing and stopping tasks, under the terms that the window shows.

use std::path::Path;
use std::sync::Arc;

use kalfa_protocol::{Allowance, Failure, Limits, Mode, Money, Problem, Response, Terms, Update};

use super::Window;
use crate::diagnostics::OrLog;
use crate::{Equipment, Running, TaskRequest, Web, Words};

impl Window {
    pub(super) async fn start_task(
        self: &Arc<Self>,
        conversation: Option<String>,
        words: Words,
    ) -> Result<Response, Failure> {
        if let Some(conversation) = conversation.clone()
            && self.engine.queue(&conversation, &words)?
        {
            return Ok(Response::StartTask { conversation, queued: true });
        }
        let terms = self.engine.chosen_terms(self.model_for_task().await?, conversation.as_deref())?;
        let conversation = self.start(conversation, Some(words), terms).await?;
        Ok(Response::StartTask { conversation, queued: false })
    }

    /// `add` raises the ceiling that paused it.
    pub(super) async fn continue_task(self: &Arc<Self>, conversation: String, add: bool) -> Result<(), Failure> {
        let terms = self.engine.terms_to_continue(self.model_for_task().await?, &conversation, add)?;
        self.publish_state()?;
        self.start(Some(conversation), None, terms).await.map(drop)
    }

    pub(super) async fn set_allowance(
        &self,
        conversation: &str,
        (mode, cost, tokens): (Option<Mode>, Option<Money>, Option<u64>),
    ) -> Result<(), Failure> {
        if cost > Some(Limits::LARGEST_AMOUNT) {
            return Err(Problem::BadAmount.into());
        }
        let change = |old: Allowance| Allowance {
            mode: mode.unwrap_or(old.mode),
            cost: cost.unwrap_or(old.cost),
            tokens: tokens.unwrap_or(old.tokens),
        };
        self.engine.change_allowance(conversation, change).await
    }

    pub(super) async fn stop_task(&self, conversation: &str) -> Result<(), Failure> {
        if self.engine.stop(conversation) { Ok(()) } else { self.engine.end_paused_task(conversation).await }
    }

    /// Only the process that runs a task can answer for it.
    pub(super) fn answer_question(&self, conversation: &str, call: &str, allowed: bool) -> Result<(), Failure> {
        if !self.engine.answer(conversation, call, allowed) && self.engine.conversation(conversation)?.is_running() {
            return Err(Problem::Busy.into());
        }
        Ok(())
    }

    async fn start(
        self: &Arc<Self>,
        conversation: Option<String>,
        words: Option<Words>,
        terms: Terms,
    ) -> Result<String, Failure> {
        let (folder, hosts) = (self.folder_path()?, Vec::new());
        let request = TaskRequest { folder, conversation, words, terms, attended: true, hosts, keeps_jobs: true };
        let running =
            self.engine.start_with(request, Equipment { web: Web::Asked, dialect: None, may_propose: true }).await?;
        let conversation = running.conversation.clone();
        self.follow_to_its_end(running);
        Ok(conversation)
    }

    pub(super) fn follow_to_its_end(self: &Arc<Self>, running: Running) {
        let window = self.clone();
        tokio::spawn(async move {
            match running.ended.await {
                Ok(Ok(ended)) => {
                    let is_open = window.folder_path().is_ok_and(|open| open == Path::new(&ended.folder));
                    if is_open && ended.tasks.last().is_some_and(|task| task.changes > 0) {
                        window.recount_after_changes();
                    }
                    // The task has asked the provider about its model.
                    return drop(window.publish_state());
                }
                Ok(Err(failure)) => window.engine.feed.send(Update::Trouble { failure }),
                Err(_panic) => window.engine.feed.send(Update::Trouble { failure: Problem::Unexpected.into() }),
            }
            // The log still says that the task is running.
            window.publish_conversations().or_log("listing conversations");
        });
    }
}

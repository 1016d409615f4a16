//! Starting, continuing and stopping tasks, under the terms that the window shows.

use std::path::Path;
use std::sync::Arc;

use kalfa_protocol::{Event, Failure, Limits, Money, Problem, Reached, Response, Terms, Update};

use super::Window;
use crate::engine::last_terms;
use crate::log::this_month;
use crate::{Order, Words};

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
        let conversation = self.start(conversation, Some(words), self.terms().await?).await?;
        Ok(Response::StartTask { conversation, queued: false })
    }

    /// The task keeps its own ceiling. `add` raises the one that paused it.
    pub(super) async fn continue_task(self: &Arc<Self>, conversation: String, add: bool) -> Result<(), Failure> {
        let entries = self.engine.log.entries(&conversation, 0)?;
        let last = last_terms(&entries).ok_or(Problem::NothingToContinue)?;
        let mut terms = Terms { ceiling: last.ceiling, schema: last.schema.clone(), ..self.terms().await? };
        let latest = entries.iter().rev().find_map(|entry| match entry.event {
            Event::TaskEnded { reached, .. } => Some(reached),
            Event::TaskStarted { .. } | Event::TaskContinued { .. } => Some(None),
            _ => None,
        });
        let raised = |amount: Money| Money(amount.0.saturating_add(Money::DOLLAR.0));
        let ceiling = &mut terms.ceiling;
        match (latest.flatten().filter(|_| add), ceiling.month) {
            (None, _) => {}
            (Some(Reached::TaskCost), _) => ceiling.cost = raised(ceiling.cost),
            (Some(Reached::TaskTokens), _) => ceiling.tokens = ceiling.tokens.saturating_add(Limits::MORE_TOKENS),
            (Some(Reached::Month), Some(own)) => ceiling.month = Some(raised(own)),
            (Some(Reached::Month), None) => self.change_settings(|settings| {
                let before = settings.month_extra.take().filter(|(month, _)| *month == this_month());
                settings.month_extra = Some((this_month(), raised(before.unwrap_or_default().1)));
            })?,
        }
        self.start(Some(conversation), None, terms).await.map(drop)
    }

    pub(super) async fn stop_task(&self, conversation: &str) -> Result<(), Failure> {
        if self.engine.stop(conversation) { Ok(()) } else { self.engine.keep(conversation).await }
    }

    /// Only the process that runs a task can answer for it.
    pub(super) fn answer_question(&self, conversation: &str, call: &str, allowed: bool) -> Result<(), Failure> {
        if !self.engine.answer(conversation, call, allowed) && self.engine.conversation(conversation)?.is_running() {
            return Err(Problem::Busy.into());
        }
        Ok(())
    }

    async fn terms(&self) -> Result<Terms, Failure> {
        let (model, settings) = (self.model_for_task().await?, self.engine.log.settings()?);
        let (max_steps, ceiling) = (settings.limits.max_steps, settings.limits.ceiling());
        Ok(Terms { model, mode: settings.mode, max_steps, ceiling, effort: settings.effort, schema: None })
    }

    async fn start(
        self: &Arc<Self>,
        conversation: Option<String>,
        words: Option<Words>,
        terms: Terms,
    ) -> Result<String, Failure> {
        let running = self
            .engine
            .start(Order {
                folder: self.folder_path()?,
                conversation,
                words,
                terms,
                attended: true,
                hosts: Vec::new(),
                keeps_jobs: true,
            })
            .await?;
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
            window.publish_conversations().ok();
        });
        Ok(running.conversation)
    }
}

//! One run of a task, from its start or Continue to its end.

mod control;
mod gate;
mod journal;
mod policy;
mod recorder;
mod replies;
mod steps;

use std::sync::Arc;

pub(crate) use control::Control;
pub(crate) use journal::Journal;
use kalfa_folder::Folder;
use kalfa_model::Endpoint;
use kalfa_protocol::{Conversation, Event, Failure, Status, Terms};

use self::gate::Gate;
use self::recorder::Recorder;
use self::replies::Replies;
use crate::Engine;

/// Why a task can't go on.
#[derive(Debug)]
enum Halt {
    Stopped,
    Failed(Failure),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

pub(crate) struct Task {
    pub terms: Terms,
    pub folder: Arc<Folder>,
    pub endpoint: Endpoint,
    pub control: Arc<Control>,
}

impl Task {
    /// An error means that not even the task's end could be logged.
    pub async fn run(&self, engine: &Engine, journal: &mut Journal) -> Result<Conversation, Failure> {
        let mut recorder = Recorder::new(&engine.undo, self);
        let (status, failure) = match self.work(engine, journal, &mut recorder).await {
            Ok(status) => (status, None),
            Err(Halt::Stopped) => (Status::Stopped, None),
            Err(Halt::Failed(failure)) => (Status::Failed, Some(failure)),
        };
        let mut events = journal.close_open_call();
        events.push(Event::TaskEnded { status, failure, changes: recorder.release(journal).await });
        journal.record(events)?;
        Ok(journal.conversation().clone())
    }

    async fn work(&self, engine: &Engine, journal: &mut Journal, recorder: &mut Recorder) -> Result<Status, Halt> {
        let model = self.control.unless_stopped(engine.models.describe(&self.endpoint, &self.terms.model)).await?;
        let replies = Replies::new(&engine.models.client, self, model);
        let mut gate = Gate { task: self, home: &engine.home, sandbox: engine.sandbox().await, recorder };
        steps::run(&replies, &mut gate, journal, self.terms.max_steps).await
    }
}

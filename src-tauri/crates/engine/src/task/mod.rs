//! One run of a task, from its start or Continue to its end.

mod budget;
mod circles;
mod control;
mod file_work;
mod gate;
mod journal;
mod policy;
mod recorder;
mod replies;
mod requests;
mod steps;

use std::sync::Arc;

pub(crate) use control::Control;
pub(crate) use journal::Journal;
use kalfa_folder::Folder;
use kalfa_model::Endpoint;
use kalfa_protocol::{Conversation, Event, Failure, Reached, Status, Terms};
use kalfa_sandbox::{Sandbox, Toolchains};

use self::gate::Gate;
use self::recorder::Recorder;
use self::replies::Replies;
use self::requests::Requests;
use crate::Engine;
use crate::attachments::Kept;
use crate::commands::Commands;
use crate::tools::SubmitResult;

/// Why a task can't go on.
#[derive(Debug)]
enum Halt {
    Stopped,
    Reached(Reached),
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
    pub submit: SubmitResult,
    pub commands: Arc<Commands>,
    pub kept: Kept,
    pub sandbox: Arc<Sandbox>,
    pub toolchains: Arc<Toolchains>,
    /// Its jobs go on after its end, unless it was stopped.
    pub keeps_jobs: bool,
}

impl Task {
    /// An error means that not even the task's end could be logged.
    pub async fn run(&self, engine: &Arc<Engine>, journal: &mut Journal) -> Result<Conversation, Failure> {
        let mut recorder = Recorder::new(&engine.undo, self);
        let (status, failure, reached) = match self.work(engine, journal, &mut recorder).await {
            Ok(status) => (status, None, None),
            Err(Halt::Stopped) => (Status::Stopped, None, None),
            Err(Halt::Reached(reached)) => (Status::Budget, None, Some(reached)),
            Err(Halt::Failed(failure)) => (Status::Failed, Some(failure), None),
        };
        let mut events = journal.close_open_call();
        if status == Status::Stopped || !self.keeps_jobs {
            self.commands.stop_all().await;
        }
        let changes = recorder.release(journal).await;
        events.extend(self.control.close());
        events.push(Event::TaskEnded { status, failure, reached, changes });
        journal.record(events)?;
        Ok(journal.conversation().clone())
    }

    async fn work(&self, engine: &Arc<Engine>, journal: &mut Journal, recorder: &mut Recorder) -> Result<Status, Halt> {
        let model =
            self.control.unless_stopped(engine.models.describe(&engine.log, &self.endpoint, &self.terms.model)).await?;
        let mut replies = Replies::new(Requests::new(engine, self), self, model);
        let mut gate = Gate { task: self, engine, recorder };
        steps::run(self, &mut replies, &mut gate, journal).await
    }
}

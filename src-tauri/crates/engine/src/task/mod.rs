//! One run of a task, from its start or Continue to its end.

mod budget;
mod control;
mod journal;
mod loop_detector;
mod replay;
mod replies;
mod requests;
mod steps;

use std::sync::Arc;

pub(crate) use control::Control;
pub(crate) use journal::Journal;
use kalfa_folder::Folder;
use kalfa_model::{Endpoint, Patience};
use kalfa_protocol::{Conversation, Event, Failure, Mode, Provider, Reached, Status, Terms};
use kalfa_sandbox::{Sandbox, Toolchains};
use parking_lot::Mutex;

use self::replies::Replies;
use self::requests::Requests;
use crate::attachments::AttachmentStore;
use crate::commands::Commands;
use crate::diagnostics::Kind;
use crate::engine::last_terms;
use crate::gate::Gate;
use crate::routines::Replay;
use crate::tools::SubmitResult;
use crate::{Engine, Equipment, in_place, instructions, prompt, skills};

/// Why a task can't go on.
#[derive(Debug)]
pub(crate) enum Halt {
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
    pub engine: Arc<Engine>,
    pub conversation: String,
    /// Those that it started with. `terms_now` has the mode and the ceiling that hold.
    pub terms: Terms,
    pub folder: Arc<Folder>,
    /// Its key may come late, once a routine's script has failed.
    pub endpoint: Mutex<Endpoint>,
    pub control: Arc<Control>,
    pub submit: SubmitResult,
    pub commands: Arc<Commands>,
    pub attachments: AttachmentStore,
    pub parsed: Arc<crate::tools::ParsedDocuments>,
    pub spare_worker: Arc<kalfa_script::Spare>,
    pub equipment: Equipment,
    pub replay: Option<Replay>,
    pub sandbox: Arc<Sandbox>,
    pub toolchains: Arc<Toolchains>,
    /// Its jobs go on after its end, unless it was stopped.
    pub keeps_jobs: bool,
}

impl Task {
    /// An error means that not even the task's end could be logged.
    pub async fn run(&self, journal: &mut Journal) -> Result<Conversation, Failure> {
        tracing::info!(provider = ?self.terms.model.provider, mode = ?self.terms.mode, "a task starts");
        let mut gate = Gate::new(self);
        let (status, failure, reached) = match self.work(journal, &mut gate).await {
            Ok(status) => (status, None, None),
            Err(Halt::Stopped) => (Status::Stopped, None, None),
            Err(Halt::Reached(reached)) => (Status::Budget, None, Some(reached)),
            Err(Halt::Failed(failure)) => (Status::Failed, Some(failure), None),
        };
        let mut events = journal.close_open_call();
        if status == Status::Stopped || !self.keeps_jobs {
            self.commands.stop_those_of(self.keeps_jobs.then(|| journal.task())).await;
        }
        let changes = gate.close(journal).await;
        tracing::info!(?status, cause = failure.as_ref().map(Kind::kind_name), changes, "a task ends");
        events.extend(self.control.close());
        events.push(Event::TaskEnded { status, failure, reached, changes });
        journal.record(events)?;
        Ok(journal.conversation().clone())
    }

    /// It is read from the history each time, so a change made in any window holds at once.
    pub fn terms_now(&self) -> Result<Terms, Failure> {
        Ok(self.terms.clone().under(self.engine.log.allowance(&self.conversation)?))
    }

    pub fn endpoint(&self) -> Endpoint {
        let mut endpoint = self.endpoint.lock().clone();
        endpoint.dialect =
            self.equipment.dialect.filter(|_| endpoint.provider == Provider::OpenAi).unwrap_or(endpoint.dialect);
        endpoint
    }

    pub fn patience(&self) -> Patience {
        let limit = self.engine.config.stall_patience;
        limit.map_or_else(|| Patience::with(&self.endpoint()), |limit| Patience { writing: limit, working: limit })
    }

    /// `None` if the model has already been told all of it.
    pub fn fresh_briefing(&self, journal: &Journal, mode: Mode) -> Result<Option<String>, Failure> {
        let settings = self.engine.log.settings()?;
        let briefing = prompt::briefing(&self.folder, mode, &self.sandbox, &self.toolchains)
            + if self.control.attended { "" } else { prompt::UNATTENDED }
            + &prompt::own_tools(&settings.tool_servers)
            + &prompt::skills(&skills::all(&self.engine.home, Some(&self.folder)))
            + &instructions::for_model(&settings.instructions, &self.folder);
        let last = journal.newest_first().find_map(|event| event.terms()?.1);
        Ok((last != Some(&briefing)).then_some(briefing))
    }

    /// Logs a change of mode or ceiling, and tells the model of a new mode.
    fn note_terms(&self, journal: &mut Journal) -> Result<(), Failure> {
        let terms = self.terms_now()?;
        let Some(last) = last_terms(journal.entries()).filter(|last| **last != terms) else { return Ok(()) };
        let briefing =
            if last.mode == terms.mode { None } else { in_place(|| self.fresh_briefing(journal, terms.mode))? };
        journal.record([Event::TermsChanged { terms, briefing }])
    }

    async fn work(&self, journal: &mut Journal, gate: &mut Gate<'_>) -> Result<Status, Halt> {
        if let Some(status) = self.replay_script(journal, gate).await? {
            return Ok(status);
        }
        gate.look_ahead(journal);
        let Engine { models, log, .. } = &*self.engine;
        let model = self.control.unless_stopped(models.describe(log, &self.endpoint(), &self.terms.model)).await?;
        steps::run(self, &mut Replies::new(Requests::new(self), self, model), gate, journal).await
    }
}

//! The one way to start or continue a task, whoever asks: the window, `kalfa-cli` or a timer.

use std::path::PathBuf;
use std::sync::Arc;

use kalfa_folder::Folder;
use kalfa_model::Dialect;
use kalfa_protocol::{
    Activity, Allowance, Conversation, Event, Failure, Limits, Mode, ModelRef, Money, Problem, Reached, Status, Terms,
    Update,
};
use kalfa_sandbox::HostRule;
use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;

use crate::attachments::AttachmentStore;
use crate::commands::Commands;
use crate::diagnostics::OrLog;
use crate::engine::last_terms;
use crate::log::{Lease, this_month};
use crate::routines::Replay;
use crate::task::{Control, Journal, Task};
use crate::tools::SubmitResult;
use crate::{Engine, Words, blocking, in_place, new_id, news, prompt};

pub struct TaskRequest {
    pub folder: PathBuf,
    /// `None` starts a new one.
    pub conversation: Option<String>,
    /// `None` continues the conversation's last task.
    pub words: Option<Words>,
    /// Their mode and ceiling become the conversation's.
    pub terms: Terms,
    /// Somebody is there to answer questions.
    pub attended: bool,
    /// What its commands may reach without asking, besides the folder's own hosts.
    pub hosts: Vec<HostRule>,
    /// Its jobs go on after its end, until the program's.
    pub keeps_jobs: bool,
}

/// What a task has beyond the usual.
#[derive(Clone, Copy, Default)]
pub struct Equipment {
    pub web: Web,
    /// For the provider `openai`, in place of its server's usual one.
    pub dialect: Option<Dialect>,
    /// A screen can show the cards with which the model proposes a routine or a skill.
    pub may_propose: bool,
}

/// Whether the model may search the web and read pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Web {
    #[default]
    Off,
    On,
    /// Once the person has said yes for the folder.
    Asked,
}

pub struct Running {
    pub conversation: String,
    /// The last entry from before this task.
    pub after: u64,
    /// An error means that the task's end could not be logged.
    pub ended: JoinHandle<Result<Conversation, Failure>>,
}

impl Engine {
    /// The terms that the person has set: the conversation's own mode and ceiling, and otherwise the settings.
    pub fn chosen_terms(&self, model: ModelRef, conversation: Option<&str>) -> Result<Terms, Failure> {
        let settings = self.log.settings()?;
        let (max_steps, ceiling) = (settings.limits.max_steps, settings.limits.ceiling());
        let usual = Terms { model, mode: settings.mode, max_steps, ceiling, effort: settings.effort, schema: None };
        Ok(match conversation {
            Some(id) => usual.under(self.log.allowance(id)?),
            None => usual,
        })
    }

    /// As `chosen_terms`, for going on with the last task. `add` raises the ceiling that paused it.
    pub fn terms_to_continue(&self, model: ModelRef, conversation: &str, add: bool) -> Result<Terms, Failure> {
        let entries = self.log.entries(conversation, 0)?;
        let last = last_terms(&entries).ok_or(Problem::NothingToContinue)?;
        let mut terms = Terms { schema: last.schema.clone(), ..self.chosen_terms(model, Some(conversation))? };
        let latest = entries.iter().rev().find_map(|entry| match entry.event {
            Event::TaskEnded { reached, .. } => Some(reached),
            Event::TaskStarted { .. } | Event::TaskContinued { .. } => Some(None),
            _ => None,
        });
        let raised = |amount: Money| Money(amount.0.saturating_add(Money::DOLLAR.0));
        let ceiling = &mut terms.ceiling;
        ceiling.always_tokens = last.ceiling.always_tokens;
        match latest.flatten().filter(|_| add) {
            None => {}
            Some(Reached::TaskCost) => ceiling.cost = raised(ceiling.cost),
            Some(Reached::TaskTokens) => ceiling.tokens = ceiling.tokens.saturating_add(Limits::MORE_TOKENS),
            Some(Reached::Month) => self.log.change_settings(|settings| {
                let before = settings.month_extra.take().filter(|(month, _)| *month == this_month());
                settings.month_extra = Some((this_month(), raised(before.unwrap_or_default().1)));
            })?,
        }
        Ok(terms)
    }

    /// It holds for a running task too. "Look only" ends the commands that could still write.
    pub async fn change_allowance(
        &self,
        conversation: &str,
        change: impl FnOnce(Allowance) -> Allowance,
    ) -> Result<(), Failure> {
        let before = self.log.allowance(conversation)?;
        self.log.change_allowance(conversation, change)?;
        let is_now_read_only =
            self.log.allowance(conversation)?.mode == Mode::ReadOnly && before.mode != Mode::ReadOnly;
        if let Some(commands) = self.commands_of(conversation).filter(|_| is_now_read_only) {
            commands.stop_all().await;
        }
        self.feed.send_fresh(|| Ok(Update::Conversation { conversation: self.log.conversation(conversation)? }))
    }

    pub async fn start(self: &Arc<Self>, request: TaskRequest) -> Result<Running, Failure> {
        self.start_with(request, Equipment::default()).await
    }

    pub async fn start_with(self: &Arc<Self>, request: TaskRequest, equipment: Equipment) -> Result<Running, Failure> {
        self.start_task(request, equipment, None).await
    }

    pub(crate) async fn start_task(
        self: &Arc<Self>,
        request: TaskRequest,
        equipment: Equipment,
        replay: Option<Replay>,
    ) -> Result<Running, Failure> {
        let TaskRequest { folder, conversation, words, mut terms, attended, hosts, keeps_jobs } = request;
        words.as_ref().map(Words::check).transpose()?;
        let allowance = || conversation.as_deref().map(|id| self.log.allowance(id)).transpose();
        let at_first = allowance()?;
        let submit = SubmitResult::new(terms.schema.as_ref())?;
        let folder = Arc::new(self.ready_folder(folder, conversation.clone()).await?);
        // A script needs no key, so a locked keyring doesn't hold it up.
        let endpoint = match replay.as_ref().is_some_and(|replay| replay.script.is_some()) {
            true => self.keys.known_endpoint(terms.model.provider, &self.log.settings()?)?,
            false => self.keys.endpoint(terms.model.provider, &self.log.settings()?).await?,
        };
        let (sandbox, toolchains) = tokio::join!(self.sandbox(), self.toolchains());
        let sandbox = sandbox?;

        let mut journal = self.journal(conversation.as_deref(), &folder).await?;
        // The keyring and the sandbox can take long, and a choice made meanwhile must not be overwritten.
        if let Some(chosen) = allowance()?.filter(|now| Some(*now) != at_first) {
            terms = terms.under(chosen);
        }
        let (conversation, after) = (journal.conversation().id.clone(), journal.last_seq());
        let task = Task {
            engine: self.clone(),
            attachments: AttachmentStore::of(&self.home, &conversation),
            commands: Commands::of(self, &conversation, &journal.conversation().folder),
            control: Arc::new(Control::new(attended)),
            parsed: Arc::default(),
            equipment,
            replay,
            conversation: conversation.clone(),
            terms,
            folder,
            endpoint: endpoint.into(),
            submit,
            sandbox,
            toolchains,
            keeps_jobs,
            spare_worker: Arc::default(),
        };
        let opening = in_place(|| opening(&task, &journal, words))?;
        task.commands.hosts.begin_task(attended, hosts);
        // Before the first event, so that Stop works as soon as the screen shows it.
        let registration = Registration::new(&task);
        journal.record(opening)?;

        let (home, in_use) = (self.home.clone(), conversation.clone());
        std::thread::spawn(move || home.sweep_tmp(&in_use));
        let ended = tokio::spawn(async move {
            let ended = task.run(&mut journal).await;
            // Before the journal's lease goes, as the next task may register right after.
            drop(registration);
            ended
        });
        Ok(Running { conversation, after, ended })
    }

    /// Opens it, and finishes what a crash left there, so that the task never sees half of an undo.
    async fn ready_folder(self: &Arc<Self>, path: PathBuf, conversation: Option<String>) -> Result<Folder, Failure> {
        let engine = self.clone();
        blocking(move || {
            let folder = match conversation {
                Some(id) => engine.open_folder_of(&id, Some(&path))?,
                None => engine.home.open_folder(&path)?,
            };
            engine.claim_conversations(&folder)?;
            // A task that only looks can do without the store, and any other meets the same failure at its first change.
            engine.undo.finish_abandoned(&folder).or_log("finishing what a crash left");
            Ok(folder)
        })
        .await
    }

    async fn journal(self: &Arc<Self>, conversation: Option<&str>, folder: &Folder) -> Result<Journal, Failure> {
        let Some(id) = conversation else {
            let id = new_id();
            return Ok(Journal::create(self.clone(), Lease::take(&self.home, &id).await?, id, folder));
        };
        let mut journal = Journal::take(self, id).await?;
        journal.check_whole()?;
        self.log_missed_restores(&mut journal);
        Ok(journal)
    }
}

/// The events that start or continue a task.
fn opening(task: &Task, journal: &Journal, words: Option<Words>) -> Result<Vec<Event>, Failure> {
    let (terms, briefing) = (task.terms.clone(), task.fresh_briefing(journal, task.terms.mode)?);
    let Equipment { web, may_propose, .. } = task.equipment;
    let now = (web != Web::Off, may_propose, task.endpoint().dialect == Dialect::Responses);
    let last = journal.newest_first().find_map(|event| match *event {
        Event::Equipped { has_web, may_propose, uses_responses } => Some((has_web, may_propose, uses_responses)),
        _ => None,
    });
    let equipped = (now != last.unwrap_or_default()).then_some(Event::Equipped {
        has_web: now.0,
        may_propose,
        uses_responses: now.2,
    });
    let began =
        task.replay.clone().map(|Replay { routine, name, files, .. }| Event::RoutineBegan { routine, name, files });
    // Signed reasoning is valid only with the protocol and the tools that it was made with. The schema is part of one.
    let rebinds = last_terms(journal.entries()).is_some_and(|last| last.schema != terms.schema || equipped.is_some());
    let start = match (words, journal.conversation().activity) {
        (Some(words), _) => {
            let Words { text, attachments } = words.taken_by(&task.attachments)?;
            Event::TaskStarted { task: new_id(), text, attachments, terms, briefing }
        }
        (None, Activity::Ended { status }) if status != Status::Done => Event::TaskContinued { terms, briefing },
        (None, _) => return Err(Problem::NothingToContinue.into()),
    };
    let news = prompt::changed_by_hand(&news::changed_by_hand(journal.entries(), &task.folder));
    let before = rebinds.then_some(Event::ReasoningDropped).into_iter().chain(news.map(|text| Event::Noted { text }));
    Ok(before.chain([start]).chain(equipped).chain(began).collect())
}

/// A task's place among the running ones, given up even if it panics.
struct Registration {
    engine: Arc<Engine>,
    conversation: String,
}

impl Registration {
    fn new(Task { engine, conversation, control, .. }: &Task) -> Self {
        engine.running.lock().insert(conversation.clone(), control.clone());
        Self { engine: engine.clone(), conversation: conversation.clone() }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.engine.running.lock().remove(&self.conversation);
    }
}

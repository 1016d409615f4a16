//! Starts tasks and keeps hold of the running ones.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use kalfa_folder::Folder;
use kalfa_protocol::{
    Activity, Attachment, Conversation, Entry, Event, Failure, ModelOption, ModelRef, Problem, Provider, Status, Terms,
};
use kalfa_sandbox::{HostRule, Toolchains};
use kalfa_undo::Store;
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::task::JoinHandle;

use crate::attachments::{self, Kept};
use crate::commands::Commands;
use crate::commands::sandbox::Probed;
use crate::feed::{Feed, Screen};
use crate::home::Home;
use crate::keys::{Keys, server_from_environment};
use crate::log::{Lease, Log};
use crate::models::Models;
use crate::task::{Control, Journal, Task};
use crate::tool_servers::ToolServers;
use crate::tools::SubmitResult;
use crate::{Words, blocking, instructions, new_id, news, prompt, undo, variable};

pub struct Engine {
    pub(crate) home: Home,
    pub(crate) log: Log,
    pub(crate) feed: Feed,
    pub(crate) keys: Keys,
    pub(crate) models: Models,
    pub(crate) undo: Store,
    pub(crate) probed: Probed,
    pub(crate) tool_servers: ToolServers,
    toolchains: OnceCell<Arc<Toolchains>>,
    pub(crate) commands: Mutex<HashMap<String, Weak<Commands>>>,
    running: Mutex<HashMap<String, Arc<Control>>>,
}

pub struct Order {
    pub folder: PathBuf,
    /// `None` starts a new one.
    pub conversation: Option<String>,
    /// `None` continues the conversation's last task.
    pub words: Option<Words>,
    pub terms: Terms,
    /// Somebody is there to answer questions.
    pub attended: bool,
    /// What its commands may reach without asking, besides the folder's own hosts.
    pub hosts: Vec<HostRule>,
    /// Its jobs go on after its end, until the program's.
    pub keeps_jobs: bool,
}

pub struct Running {
    pub conversation: String,
    /// The last entry from before this task.
    pub after: u64,
    /// An error means that the task's end could not be logged.
    pub ended: JoinHandle<Result<Conversation, Failure>>,
}

impl Engine {
    /// Uses the data in `KALFA_HOME`, or else in the platform's data folder.
    pub fn open(screen: Screen) -> Result<Arc<Self>, Failure> {
        let home = Home::find()?;
        let (keys, models, probed, tool_servers, toolchains, commands, running) = Default::default();
        let (log, feed, undo) = (Log::open(&home)?, Feed::new(screen), undo::store(&home));
        Ok(Arc::new(Self { home, log, feed, keys, models, undo, probed, tool_servers, toolchains, commands, running }))
    }

    pub async fn start(self: &Arc<Self>, order: Order) -> Result<Running, Failure> {
        order.words.as_ref().map(Words::check).transpose()?;
        let terms = order.terms;
        let submit = SubmitResult::new(terms.schema.as_ref())?;
        let folder = Arc::new(self.home.open_folder(&order.folder)?);
        let settings = self.log.settings()?;
        let endpoint = self.keys.endpoint(terms.model.provider, &settings).await?;
        let (sandbox, toolchains) = tokio::join!(self.sandbox(), self.toolchains());
        let sandbox = sandbox?;
        let briefing = prompt::briefing(&folder, terms.mode, &sandbox, &toolchains)
            + &prompt::own_tools(&settings.tool_servers)
            + &instructions::for_model(&settings.instructions, &folder);

        let mut journal = self.journal(order.conversation.as_deref(), &folder).await?;
        let (conversation, after) = (journal.conversation().id.clone(), journal.last_seq());
        let kept = Kept::of(&self.home, &conversation);
        let words = order.words.map(|words| words.taken_by(&kept)).transpose()?;
        let opening = opening(&journal, words, terms.clone(), briefing)?;
        let news = prompt::changed_by_hand(&news::changed_by_hand(journal.entries(), &folder));
        // The tools are part of what a signature is bound to.
        let rebinds = last_terms(journal.entries()).is_some_and(|last| last.schema != terms.schema);
        let commands = Commands::of(self, &conversation, &journal.conversation().folder);
        commands.hosts.begin_task(order.attended, order.hosts);
        let task = Task {
            terms,
            folder,
            endpoint,
            submit,
            kept,
            commands,
            sandbox,
            toolchains,
            keeps_jobs: order.keeps_jobs,
            control: Arc::new(Control::new(order.attended)),
        };
        // Before the first event, so that Stop works as soon as the screen shows it.
        let registration = Registration::new(self, &conversation, &task.control);
        let before =
            rebinds.then_some(Event::ReasoningDropped).into_iter().chain(news.map(|text| Event::Noted { text }));
        journal.record(before.chain([opening]))?;

        let (home, in_use) = (self.home.clone(), conversation.clone());
        std::thread::spawn(move || home.sweep_tmp(&in_use));
        let ended = tokio::spawn(async move {
            let ended = task.run(&registration.engine, &mut journal).await;
            // Before the journal's lease goes, as the next task may register right after.
            drop(registration);
            ended
        });
        Ok(Running { conversation, after, ended })
    }

    async fn journal(self: &Arc<Self>, conversation: Option<&str>, folder: &Folder) -> Result<Journal, Failure> {
        let root = folder.root().display().to_string();
        let Some(id) = conversation else {
            let fresh = Conversation::new(new_id(), root);
            return Ok(Journal::create(self.clone(), Lease::take(&self.home, &fresh.id).await?, fresh));
        };
        let own_folder = self.log.conversation(id)?.folder;
        if own_folder != root {
            return Err(Problem::WrongFolder { folder: own_folder }.into());
        }
        Journal::open(self.clone(), Lease::take(&self.home, id).await?, id)
    }

    /// Returns whether this process was running it.
    pub fn stop(&self, conversation: &str) -> bool {
        self.running.lock().get(conversation).map(|control| control.stop.cancel()).is_some()
    }

    /// Has the words join the next step, if this process is running the conversation. Returns whether it will.
    pub fn queue(&self, conversation: &str, words: &Words) -> Result<bool, Failure> {
        words.check()?;
        let Some(control) = self.running.lock().get(conversation).cloned() else { return Ok(false) };
        Ok(control.queue(words.clone().taken_by(&Kept::of(&self.home, conversation))?))
    }

    /// Readies files for a message to a task in the folder.
    pub async fn attach(&self, folder: PathBuf, files: Vec<PathBuf>) -> Result<Vec<Attachment>, Failure> {
        let home = self.home.clone();
        blocking(move || attachments::pick(&home, &home.open_folder(&folder)?, &files)).await
    }

    /// Ends a paused task where it is.
    pub(crate) async fn keep(self: &Arc<Self>, conversation: &str) -> Result<(), Failure> {
        let mut journal = Journal::open(self.clone(), Lease::take(&self.home, conversation).await?, conversation)?;
        let Activity::Ended { status: Status::Budget | Status::Stuck | Status::StepLimit } =
            journal.conversation().activity
        else {
            return Ok(());
        };
        journal.record([Event::TaskEnded { status: Status::Stopped, failure: None, reached: None, changes: None }])
    }

    /// Charges the requests whose process has died.
    pub(crate) fn settle_abandoned(self: &Arc<Self>) -> Result<(), Failure> {
        for conversation in self.log.with_open_reservations()? {
            if let Some(lease) = Lease::try_take(&self.home, &conversation)? {
                Journal::open(self.clone(), lease, &conversation)?;
            }
        }
        Ok(())
    }

    /// Returns whether any was running.
    pub fn stop_all(&self) -> bool {
        self.running.lock().values().map(|control| control.stop.cancel()).count() > 0
    }

    /// Returns whether this process is running the conversation.
    pub fn answer(&self, conversation: &str, call: &str, allowed: bool) -> bool {
        self.running.lock().get(conversation).map(|control| control.answer(call, allowed)).is_some()
    }

    /// Sends the screen the conversation's entries after `after`, and all that follows.
    pub fn watch(&self, conversation: &str, after: u64) -> Result<(), Failure> {
        self.feed.watch(&self.log, conversation, after)
    }

    pub fn conversation(&self, id: &str) -> Result<Conversation, Failure> {
        self.log.conversation(id)
    }

    /// Oldest first. A task whose process has died is closed as interrupted on the way.
    pub fn conversations(self: &Arc<Self>, folder: Option<&str>) -> Result<Vec<Conversation>, Failure> {
        let mut all = self.log.conversations(folder)?;
        for conversation in all.iter_mut().filter(|conversation| conversation.is_running()) {
            if let Some(lease) = Lease::try_take(&self.home, &conversation.id)? {
                match Journal::open(self.clone(), lease, &conversation.id) {
                    Ok(journal) => *conversation = journal.conversation().clone(),
                    // A full disk must not hide the history.
                    Err(_) => conversation.activity = Activity::Ended { status: Status::Interrupted },
                }
            }
        }
        Ok(all)
    }

    pub(crate) fn is_running_any(&self) -> bool {
        !self.running.lock().is_empty()
    }

    pub(crate) async fn toolchains(&self) -> Arc<Toolchains> {
        self.toolchains
            .get_or_init(async || Arc::new(Toolchains::find(self.home.private_folders()).await))
            .await
            .clone()
    }

    /// Fills in what a script left open: from the conversation's last task, the environment or the window's choice.
    pub async fn choose_model(
        &self,
        provider: Option<Provider>,
        id: Option<String>,
        conversation: Option<&str>,
    ) -> Result<ModelRef, Failure> {
        let settings = self.log.settings()?;
        let entries = conversation.map(|id| self.log.entries(id, 0)).transpose()?.unwrap_or_default();
        let last = last_terms(&entries).map(|terms| terms.model.clone());
        let first_with =
            |found: fn(Provider) -> Option<String>| Provider::ALL.into_iter().find(|other| found(*other).is_some());
        let provider = provider
            .or(last.as_ref().map(|model| model.provider))
            .or_else(|| first_with(|provider| variable(provider.key_variable())))
            .or(settings.model.as_ref().map(|model| model.provider))
            .or_else(|| first_with(server_from_environment))
            .unwrap_or(Provider::Anthropic);

        let named = id.map(|id| ModelRef { provider, id });
        if let Some(model) =
            [named, last, settings.model.clone()].into_iter().flatten().find(|model| model.provider == provider)
        {
            return Ok(model);
        }
        let endpoint = self.keys.endpoint(provider, &settings).await?;
        if !endpoint.has_bundled_models() {
            self.models.fetch(&self.log, &endpoint).await?;
        }
        Ok(self.models.known_default(&self.log, &endpoint).ok_or(Problem::NoModel)?)
    }

    /// Asks the provider, so that what can't be promised for this model can be said before the task.
    pub async fn describe_model(&self, model: &ModelRef) -> Result<ModelOption, Failure> {
        let endpoint = self.keys.endpoint(model.provider, &self.log.settings()?).await?;
        Ok(self.models.describe(&self.log, &endpoint, model).await.option())
    }
}

pub(crate) fn last_terms(entries: &[Entry]) -> Option<&Terms> {
    entries.iter().rev().find_map(|entry| match &entry.event {
        Event::TaskStarted { terms, .. } | Event::TaskContinued { terms, .. } => Some(terms),
        _ => None,
    })
}

/// The event that starts or continues a task. The briefing is repeated only when it has changed.
fn opening(journal: &Journal, words: Option<Words>, terms: Terms, briefing: String) -> Result<Event, Problem> {
    let last = journal.newest_first().find_map(|event| match event {
        Event::TaskStarted { briefing, .. } | Event::TaskContinued { briefing, .. } => briefing.as_ref(),
        _ => None,
    });
    let briefing = (last != Some(&briefing)).then_some(briefing);
    match (words, journal.conversation().activity) {
        (Some(Words { text, attachments }), _) => {
            Ok(Event::TaskStarted { task: new_id(), text, attachments, terms, briefing })
        }
        (None, Activity::Ended { status }) if status != Status::Done => Ok(Event::TaskContinued { terms, briefing }),
        (None, _) => Err(Problem::NothingToContinue),
    }
}

/// A task's place among the running ones, given up even if it panics.
struct Registration {
    engine: Arc<Engine>,
    conversation: String,
}

impl Registration {
    fn new(engine: &Arc<Engine>, conversation: &str, control: &Arc<Control>) -> Self {
        engine.running.lock().insert(conversation.to_owned(), control.clone());
        Self { engine: engine.clone(), conversation: conversation.to_owned() }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.engine.running.lock().remove(&self.conversation);
    }
}

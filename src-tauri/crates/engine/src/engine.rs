//! Keeps hold of the running tasks, and of all that they share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use kalfa_documents::Reader;
use kalfa_folder::Stop;
use kalfa_protocol::{
    Activity, Attachment, Conversation, Entry, Event, Failure, ModelOption, ModelRef, Problem, Provider, RoutineNews,
    Status, Terms, Update,
};
use kalfa_sandbox::Toolchains;
use kalfa_undo::Store;
use parking_lot::Mutex;
use tokio::sync::{OnceCell, broadcast, watch};

use crate::attachments::{self, AttachmentStore};
use crate::commands::Commands;
use crate::commands::sandbox::Probed;
use crate::diagnostics::{self, Kind, OrLog};
use crate::feed::{Feed, Screen};
use crate::home::Home;
use crate::keys::{Keys, server_from_environment};
use crate::log::{Lease, Log};
use crate::models::Models;
use crate::task::{Control, Journal};
use crate::tool_servers::ToolServers;
use crate::{Config, Words, blocking, variable};

const MOST_UNREAD_NEWS: usize = 256;

pub struct Engine {
    pub(crate) config: Config,
    pub(crate) home: Home,
    pub(crate) log: Log,
    pub(crate) feed: Feed,
    pub(crate) keys: Keys,
    pub(crate) models: Models,
    pub(crate) undo: Store,
    pub(crate) probed: Probed,
    pub(crate) tool_servers: ToolServers,
    /// Told when a task has changed something that the window shows outside its conversation.
    pub(crate) changed: watch::Sender<()>,
    /// With the routine's name.
    pub routine_news: broadcast::Sender<(String, RoutineNews)>,
    toolchains: OnceCell<Arc<Toolchains>>,
    pub(crate) commands: Mutex<HashMap<String, Weak<Commands>>>,
    pub(crate) running: Mutex<HashMap<String, Arc<Control>>>,
    /// Each undo or redo holds it for reading.
    pub(crate) restores: tokio::sync::RwLock<()>,
}

impl Engine {
    /// Uses the data in `KALFA_HOME`, or else in the platform's data folder.
    pub fn open(screen: Screen) -> Result<Arc<Self>, Failure> {
        Self::open_with(Config::from_environment(), screen)
    }

    pub fn open_with(config: Config, screen: Screen) -> Result<Arc<Self>, Failure> {
        crate::heap::share_among_threads();
        let home = Home::find(&config)?;
        diagnostics::start(&home);
        let log = Log::open(&home)
            .inspect_err(|failure| tracing::error!(cause = failure.kind_name(), "the history is closed"))?;
        let (keys, models, probed, toolchains, commands, running, restores) = Default::default();
        let changed = watch::Sender::new(());
        let (feed, undo) = (Feed::new(screen), Store { path: home.undo_store(), limits: config.undo_limits });
        Ok(Arc::new(Self {
            config,
            home,
            log,
            feed,
            keys,
            models,
            undo,
            probed,
            tool_servers: ToolServers::new(changed.clone()),
            changed,
            routine_news: broadcast::Sender::new(MOST_UNREAD_NEWS),
            toolchains,
            commands,
            running,
            restores,
        }))
    }

    /// The time that routines go by.
    pub fn now(&self) -> jiff::Timestamp {
        self.config.now()
    }

    /// Returns whether this process was running it.
    pub fn stop(&self, conversation: &str) -> bool {
        self.running.lock().get(conversation).map(|control| control.stop.cancel()).is_some()
    }

    /// Has the words join the next step, if this process is running the conversation. Returns whether it will.
    pub fn queue(&self, conversation: &str, words: &Words) -> Result<bool, Failure> {
        words.check()?;
        let Some(control) = self.running.lock().get(conversation).cloned() else { return Ok(false) };
        let words = words.clone().taken_by(&AttachmentStore::of(&self.home, conversation))?;
        let is_queued = control.queue(words, |words| self.log.enqueue(conversation, words))?;
        self.publish_queue(conversation).map(|()| is_queued)
    }

    pub(crate) fn publish_queue(&self, conversation: &str) -> Result<(), Failure> {
        self.feed.send_fresh(|| {
            Ok(Update::Queued { conversation: conversation.to_owned(), messages: self.log.queued(conversation)? })
        })
    }

    /// Readies files for a message to a task in the folder.
    pub async fn attach(&self, folder: PathBuf, files: Vec<PathBuf>) -> Result<Vec<Attachment>, Failure> {
        let home = self.home.clone();
        blocking(move || attachments::pick(&home, &home.open_folder(&folder)?, &files)).await
    }

    /// Ends a paused task where it is.
    pub(crate) async fn end_paused_task(self: &Arc<Self>, conversation: &str) -> Result<(), Failure> {
        let mut journal = Journal::take(self, conversation).await?;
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
                match Journal::open(self.clone(), lease, &conversation.id).or_log("closing a crashed task") {
                    Some(journal) => *conversation = journal.conversation().clone(),
                    // A full disk must not hide the history.
                    None => conversation.activity = Activity::Ended { status: Status::Interrupted },
                }
            }
        }
        Ok(all)
    }

    pub(crate) fn document_reader<'a>(&self, stop: Stop<'a>) -> Reader<'a> {
        Reader::new(self.config.reading_patience, stop)
    }

    pub(crate) fn running_conversations(&self) -> Vec<String> {
        self.running.lock().keys().cloned().collect()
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
    entries.iter().rev().find_map(|entry| Some(entry.event.terms()?.0))
}

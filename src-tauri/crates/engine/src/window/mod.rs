//! What the window needs beyond running tasks: the open folder, the settings, and an answer to each request.

mod accounts;
mod folders;
mod readiness;
mod state;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kalfa_protocol::{Failure, Problem, Request, Response, Update};
use parking_lot::Mutex;

use self::folders::OpenFolder;
use self::readiness::Preparation;
use crate::feed::Screen;
use crate::home::Home;
use crate::{DEFAULT_MAX_STEPS, Engine, Order, blocking, log, undo};

/// The desktop app without its window. It exists even when the history can't be opened, so the window can say why.
pub struct App {
    first_folder: Option<PathBuf>,
    window: tokio::sync::Mutex<Option<Arc<Window>>>,
}

struct Window {
    engine: Arc<Engine>,
    folder: Mutex<Option<OpenFolder>>,
    preparation: Mutex<Preparation>,
    /// For work that the watcher's thread starts.
    runtime: tokio::runtime::Handle,
}

impl App {
    /// Without `first_folder`, it opens on the most recent one.
    pub fn new(first_folder: Option<PathBuf>) -> Self {
        Self { first_folder, window: tokio::sync::Mutex::new(None) }
    }

    /// Makes `screen` the receiver of all updates, starting with the present state. A reloaded page calls it again.
    pub async fn subscribe(&self, screen: Screen) -> Result<(), Failure> {
        let mut slot = self.window.lock().await;
        let window = match &*slot {
            Some(window) => {
                window.engine.feed.replace_screen(screen);
                window.clone()
            }
            None => {
                let (engine, runtime) = (blocking(|| Engine::open(screen)).await?, tokio::runtime::Handle::current());
                let window =
                    Arc::new(Window { engine, folder: Mutex::default(), preparation: Mutex::default(), runtime });
                window.begin(self.first_folder.clone()).await?;
                slot.insert(window).clone()
            }
        };
        window.publish_state()?;
        window.publish_conversations().map(drop)
    }

    pub async fn open_folder(&self, path: PathBuf) -> Result<(), Failure> {
        self.window().await?.open_folder(path).await
    }

    pub async fn request(&self, request: Request) -> Result<Response, Failure> {
        if let Request::SetHistoryAside = request {
            if let Some(window) = self.window.lock().await.take() {
                window.engine.stop_all();
            }
            return log::set_aside(&Home::find()?).map(|()| Response::Done);
        }
        self.window().await?.answer(request).await
    }

    /// Stops every task, and gives them a moment to log that.
    pub async fn quit(&self) {
        let Ok(window) = self.window().await else { return };
        for _ in 0..100 {
            if !window.engine.stop_all() {
                return;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    async fn window(&self) -> Result<Arc<Window>, Failure> {
        Ok(self.window.lock().await.clone().ok_or(Problem::NoFolder)?)
    }
}

impl Window {
    async fn answer(self: &Arc<Self>, request: Request) -> Result<Response, Failure> {
        let engine = &self.engine;
        match request {
            Request::OpenRecent { path } => self.open_recent(path).await?,
            Request::ForgetRecent { path } => {
                self.change_settings(|settings| settings.recent_folders.retain(|other| *other != path))?
            }
            Request::ListFolder { path } => return Ok(Response::ListFolder { listing: self.list_folder(path).await? }),
            Request::ViewFile { path } => return Ok(Response::ViewFile { view: self.view_file(path).await? }),

            Request::Watch { conversation, after } => engine.watch(&conversation, after)?,
            Request::StartTask { conversation, text } => {
                return Ok(Response::StartTask { conversation: self.start(conversation, Some(text)).await? });
            }
            Request::ContinueTask { conversation } => drop(self.start(Some(conversation), None).await?),
            Request::Stop { conversation } => self.unless_elsewhere(&conversation, engine.stop(&conversation))?,
            Request::Answer { conversation, call, allowed } => {
                self.unless_elsewhere(&conversation, engine.answer(&conversation, &call, allowed))?;
            }

            Request::ListChanges { conversation, task, most } => {
                return Ok(Response::ListChanges { changes: engine.changes(&conversation, &task, most).await? });
            }
            Request::Compare { task, change } => {
                let store = engine.undo.clone();
                let comparison = blocking(move || store.compare(&task, change)).await.map_err(undo::failure)?;
                return Ok(Response::Compare { comparison });
            }
            Request::PreviewRestore { order } => {
                return Ok(Response::PreviewRestore { steps: engine.preview_restore(order).await? });
            }
            Request::Restore { order, resolutions } => {
                let outcome = engine.restore(order, resolutions).await?;
                self.recount();
                return Ok(Response::Restore { outcome });
            }
            Request::PrepareUndo { on: true } => self.prepare(),
            Request::PrepareUndo { on: false } => self.pause_preparing(),
            Request::UndoSpace => {
                let store = engine.undo.clone();
                return Ok(Response::UndoSpace {
                    space: blocking(move || store.space()).await.map_err(undo::failure)?,
                });
            }
            Request::FreeUndoSpace { tasks_too } => self.free_undo_space(tasks_too).await?,

            Request::SetMode { mode } => self.change_settings(|settings| settings.mode = mode)?,
            Request::SetModel { model } => self.set_model(model)?,
            Request::ListModels { provider } => {
                return Ok(Response::ListModels { models: self.list_models(provider).await? });
            }
            Request::Connect { provider, key, server, keep } => self.connect(provider, key, server, keep).await?,
            Request::Disconnect { provider } => self.disconnect(provider).await?,
            Request::ReadKeyring => engine.keys.vault.start_reading(),
            Request::SetHistoryAside => {}
        }
        Ok(Response::Done)
    }

    async fn start(self: &Arc<Self>, conversation: Option<String>, text: Option<String>) -> Result<String, Failure> {
        let (folder, mode) = (self.folder_path()?, self.engine.log.settings()?.mode);
        let model = self.model_for_task().await?;
        let order = Order { folder, conversation, text, model, mode, max_steps: DEFAULT_MAX_STEPS, attended: true };
        let running = self.engine.start(order).await?;

        let window = self.clone();
        tokio::spawn(async move {
            match running.ended.await {
                Ok(Ok(ended)) => {
                    let is_open = window.folder_path().is_ok_and(|open| open == Path::new(&ended.folder));
                    if is_open && ended.tasks.last().is_some_and(|task| task.changes > 0) {
                        window.recount_after_changes();
                    }
                    return;
                }
                Ok(Err(failure)) => window.engine.feed.send(Update::Trouble { failure }),
                Err(_panic) => {}
            }
            // The log still says that the task is running.
            window.publish_conversations().ok();
        });
        Ok(running.conversation)
    }

    /// Only the process that runs a task can stop it or answer for it.
    fn unless_elsewhere(&self, conversation: &str, is_ours: bool) -> Result<(), Failure> {
        if !is_ours && self.engine.conversation(conversation)?.is_running() {
            return Err(Problem::Busy.into());
        }
        Ok(())
    }
}

//! What the window needs beyond running tasks: the open folder, the settings, and an answer to each request.

mod accounts;
mod documents;
mod folders;
mod guidance;
mod local;
mod preview;
mod readiness;
mod sandbox;
mod state;
mod tasks;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kalfa_model::SignIn;
use kalfa_protocol::{Failure, Opening, Problem, Request, Response, Update};
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use tokio_util::sync::CancellationToken;

use self::folders::OpenFolder;
use self::preview::Preview;
use self::readiness::Preparation;
use crate::feed::Screen;
use crate::home::Home;
use crate::{Engine, Words, blocking, log, spend, undo};

/// The desktop app without its window. It exists even when the history can't be opened, so the window can say why.
pub struct App {
    first_folder: Option<PathBuf>,
    preview: Arc<Mutex<Option<Preview>>>,
    window: tokio::sync::Mutex<Option<Arc<Window>>>,
}

struct Window {
    engine: Arc<Engine>,
    folder: Mutex<Option<OpenFolder>>,
    preparation: Mutex<Preparation>,
    /// Shared with the app, which must know its address without waiting.
    preview: Arc<Mutex<Option<Preview>>>,
    /// Until it is being waited for, and what cancels that wait.
    signing_in: Mutex<(Option<SignIn>, CancellationToken)>,
    /// For work that the watcher's thread starts.
    runtime: tokio::runtime::Handle,
}

impl App {
    /// Without `first_folder`, it opens on the most recent one.
    pub fn new(first_folder: Option<PathBuf>) -> Self {
        Self { first_folder, preview: Arc::default(), window: tokio::sync::Mutex::new(None) }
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
                let (folder, preparation, signing_in) = Default::default();
                let window = Arc::new(Window {
                    engine,
                    folder,
                    preparation,
                    preview: self.preview.clone(),
                    signing_in,
                    runtime,
                });
                window.begin(self.first_folder.clone()).await?;
                slot.insert(window).clone()
            }
        };
        window.publish_state()?;
        window.engine.all_commands().iter().for_each(|commands| commands.publish(true));
        window.publish_conversations().map(drop)
    }

    pub async fn open_folder(&self, path: PathBuf) -> Result<(), Failure> {
        self.window().await?.open_folder(path).await
    }

    /// For files that the person picked or dropped.
    pub async fn attach(&self, files: Vec<PathBuf>) -> Result<(), Failure> {
        self.window().await?.attach(files).await
    }

    /// A folder that is dropped on the window opens, and files are attached.
    pub async fn take_dropped(&self, paths: Vec<PathBuf>) {
        let Ok(window) = self.window().await else { return };
        let taken = match &paths[..] {
            [folder] if folder.is_dir() => window.open_folder(folder.clone()).await,
            _ => window.attach(paths).await,
        };
        if let Err(failure) = taken {
            window.engine.feed.send(Update::Trouble { failure });
        }
    }

    /// Whether this host and port are those of the preview.
    pub fn is_preview(&self, host: &str) -> bool {
        self.preview.lock().as_ref().is_some_and(|preview| preview.host == host)
    }

    /// For a file of the open folder.
    pub async fn path_to_open(&self, path: String, opening: Opening) -> Result<PathBuf, Failure> {
        self.window().await?.path_to_open(path, opening).await
    }

    /// Writes the whole ledger as CSV.
    pub async fn export_spend(&self, path: PathBuf) -> Result<(), Failure> {
        let window = self.window().await?;
        blocking(move || spend::export(&window.engine.log, &path)).await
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
        for commands in window.engine.all_commands() {
            commands.stop_all().await;
        }
        for _ in 0..100 {
            if !window.engine.stop_all() {
                break;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        window.engine.close_tool_servers();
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

            Request::FindFiles { words } => return Ok(Response::FindFiles { files: self.find_files(words).await? }),
            Request::AttachPasted { name, data } => {
                return Ok(Response::AttachPasted { attachment: self.attach_pasted(name, data).await? });
            }
            Request::ReadInstructions { scope } => {
                return Ok(Response::ReadInstructions { text: self.read_instructions(scope).await? });
            }
            Request::SaveInstructions { scope, text, seen } => self.save_instructions(scope, text, seen).await?,

            Request::AddToolServers { definition, without_keyring } => {
                let names = engine.add_tool_servers(definition.expose_secret(), without_keyring).await?;
                names.into_iter().for_each(|name| self.check_tool_server(name));
            }
            Request::RemoveToolServer { name } => engine.remove_tool_server(&name).await?,
            Request::CheckToolServer { name } => self.check_tool_server(name),
            Request::SetToolAlways { server, tool, always } => self.set_tool_always(&server, tool, always)?,

            Request::Watch { conversation, after } => engine.watch(&conversation, after)?,
            Request::StartTask { conversation, text, attachments } => {
                return self.start_task(conversation, Words { text, attachments }).await;
            }
            Request::ContinueTask { conversation, add } => self.continue_task(conversation, add).await?,
            Request::Stop { conversation } => self.stop_task(&conversation).await?,
            Request::Answer { conversation, call, allowed } => self.answer_question(&conversation, &call, allowed)?,

            Request::AnswerHost { conversation, host, answer } => {
                engine.answer_host(&conversation, &host, answer)?;
                self.publish_state()?;
            }
            Request::RevokeHost { allowed } => {
                self.change_settings(|settings| settings.allowed_hosts.retain(|other| *other != allowed))?
            }
            Request::StopJob { conversation, job } => {
                engine
                    .commands_of(&conversation)
                    .and_then(|commands| commands.job(&job))
                    .iter()
                    .for_each(|job| job.stop());
            }
            Request::SetSandbox { choice } => self.set_sandbox(choice).await?,
            Request::DownloadImage => self.download_image().await?,
            Request::AllowSandbox => self.allow_sandbox().await?,
            Request::Preview { target } => return Ok(Response::Preview { url: self.preview(target).await? }),

            Request::ListChanges { conversation, task, most } => {
                return Ok(Response::ListChanges { changes: engine.changes(&conversation, &task, most).await? });
            }
            Request::Compare { task, change } => {
                let store = engine.undo.clone();
                let comparison =
                    blocking(move || store.compare(&task, change, documents::compare)).await.map_err(undo::failure)?;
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
            Request::SetEffort { effort } => self.change_settings(|settings| settings.effort = effort)?,
            Request::SetLimits { limits } => self.set_limits(limits.checked()?)?,
            Request::SetPrice { model, price } => self.set_price(model, price)?,
            Request::SpendReport { months_ago } => {
                return Ok(Response::SpendReport { report: spend::report(&engine.log, months_ago)? });
            }
            Request::FindLocal { ports } => return self.find_local(ports).await,
            Request::ListModels { provider } => {
                return Ok(Response::ListModels { models: self.list_models(provider).await? });
            }
            Request::Connect { provider, key, server, keep } => self.connect(provider, key, server, keep).await?,
            Request::BeginSignIn => return Ok(Response::BeginSignIn { url: self.begin_sign_in().await? }),
            Request::FinishSignIn { keep } => self.finish_sign_in(keep).await?,
            Request::CancelSignIn => self.replace_sign_in(None),
            Request::Disconnect { provider } => self.disconnect(provider).await?,
            Request::ReadKeyring => engine.keys.vault.start_reading(),
            Request::SetHistoryAside => {}
        }
        Ok(Response::Done)
    }
}

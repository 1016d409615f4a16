//! What the window needs beyond running tasks: the open folder, the settings, and an answer to each request.

mod accounts;
mod answer;
mod conversations;
mod documents;
mod first_steps;
mod folders;
mod guidance;
mod local;
mod preview;
mod readiness;
mod routines;
mod sandbox;
mod stage;
mod state;
mod tasks;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kalfa_protocol::{Failure, Opening, Problem, Request, Response, Update};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::folders::OpenFolder;
use self::preview::Preview;
use self::readiness::Preparation;
use self::stage::Stage;
use crate::diagnostics::{Kind, OrLog};
use crate::feed::Screen;
use crate::home::Home;
use crate::{Config, Engine, blocking, log, skills, spend};

/// The desktop app without its window. It exists even when the history can't be opened, so the window can say why.
#[derive(Clone)]
pub struct App {
    config: Config,
    first_folder: Option<PathBuf>,
    starts_hidden: bool,
    preview: Arc<Mutex<Option<Preview>>>,
    window: Arc<tokio::sync::Mutex<Option<Arc<Window>>>>,
    /// Troubles from before there was a page.
    missed: Arc<Mutex<Vec<Update>>>,
}

struct Window {
    engine: Arc<Engine>,
    folder: Mutex<Option<OpenFolder>>,
    preparation: Mutex<Preparation>,
    stage: Stage,
    /// Shared with the app, which must know its address without waiting.
    preview: Arc<Mutex<Option<Preview>>>,
    /// Until it is being waited for, and what cancels that wait.
    signing_in: Mutex<(Option<accounts::SigningIn>, CancellationToken)>,
    removed_routines: Mutex<routines::Removed>,
    /// Whether there is a page.
    is_shown: watch::Sender<bool>,
    /// Until then, the list of conversations would be read for nobody.
    has_had_page: AtomicBool,
    begun_at: tokio::time::Instant,
    /// For work that the watcher's thread starts.
    runtime: tokio::runtime::Handle,
}

impl App {
    /// Without `first_folder`, it opens on the most recent one.
    pub fn new(first_folder: Option<PathBuf>) -> Self {
        Self::with_config(Config::from_environment(), first_folder)
    }

    pub fn with_config(config: Config, first_folder: Option<PathBuf>) -> Self {
        Self {
            config,
            first_folder,
            starts_hidden: false,
            preview: Arc::default(),
            window: Arc::default(),
            missed: Arc::default(),
        }
    }

    /// It then opens no folder until there is a page.
    pub fn starting_hidden(self, starts_hidden: bool) -> Self {
        Self { starts_hidden, ..self }
    }

    /// Lets go of all that only a page needs. Tasks and routines go on.
    pub async fn hide(&self) {
        if let Ok(window) = self.window().await {
            window.engine.feed.replace_screen(Box::new(drop));
            window.leave_view();
            crate::heap::give_back();
        }
    }

    /// For a folder or a zip that the person picked.
    pub async fn add_skill(&self, source: PathBuf) -> Result<(), Failure> {
        let home = self.window().await?.engine.home.clone();
        blocking(move || skills::add(&home, &source)).await
    }

    /// Opens the history and the folder while the web view starts. A failure comes again at `subscribe`.
    pub async fn warm_up(&self) {
        self.begun().await.or_log("opening early");
    }

    async fn begun(&self) -> Result<Arc<Window>, Failure> {
        let mut slot = self.window.lock().await;
        if let Some(window) = &*slot {
            return Ok(window.clone());
        }
        // Everything else is sent again to each page.
        let missed = self.missed.clone();
        let screen =
            Box::new(move |update| missed.lock().extend(matches!(update, Update::Trouble { .. }).then_some(update)));
        let config = self.config.clone();
        let (engine, runtime) =
            (blocking(|| Engine::open_with(config, screen)).await?, tokio::runtime::Handle::current());
        let (folder, preparation, stage, signing_in, removed_routines, is_shown) = Default::default();
        let window = Arc::new(Window {
            engine,
            folder,
            preparation,
            stage,
            preview: self.preview.clone(),
            signing_in,
            removed_routines,
            is_shown,
            has_had_page: AtomicBool::new(false),
            begun_at: tokio::time::Instant::now(),
            runtime,
        });
        window.begin();
        if !self.starts_hidden {
            window.come_to_view(self.first_folder.clone()).await?;
        }
        Ok(slot.insert(window).clone())
    }

    /// What a page can draw before it has subscribed. It is empty where that would mean waiting.
    pub fn first_updates(&self) -> Vec<Update> {
        let window = self.window.try_lock().ok().and_then(|slot| slot.clone());
        let shown = window.filter(|window| *window.is_shown.borrow());
        shown.and_then(|window| Some(vec![window.month().ok()?, window.state().ok()?])).unwrap_or_default()
    }

    /// Makes `screen` the receiver of all updates, starting with the present state. A reloaded page calls it again.
    pub async fn subscribe(&self, screen: Screen) -> Result<(), Failure> {
        let window = self.begun().await?;
        window.engine.feed.replace_screen(screen);
        window.has_had_page.store(true, Ordering::Relaxed);
        window.come_to_view(None).await?;
        let missed = std::mem::take(&mut *self.missed.lock());
        missed.into_iter().for_each(|update| window.engine.feed.send(update));
        window.publish_state()?;
        window.engine.all_commands().iter().for_each(|commands| commands.publish(true));
        window.stage.close();
        // Those of other folders may be waiting for an answer.
        for id in window.engine.running_conversations() {
            window
                .engine
                .feed
                .send_fresh(|| Ok(Update::Conversation { conversation: window.engine.conversation(&id)? }))?;
        }
        window.publish_conversations().map(drop)
    }

    pub async fn open_folder(&self, path: PathBuf) -> Result<(), Failure> {
        self.window().await?.open_folder(path).await
    }

    /// For files that the person picked or dropped.
    pub async fn attach(&self, files: Vec<PathBuf>) -> Result<(), Failure> {
        self.window().await?.attach(files).await
    }

    /// A folder that is dropped on the window, or named at a second start, opens, and files are attached.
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
        blocking(move || spend::export(&window.engine.log, "", &path)).await
    }

    /// As `export_spend`, for a month such as `2027-01`.
    pub async fn export_month(&self, month: String, path: PathBuf) -> Result<(), Failure> {
        let window = self.window().await?;
        blocking(move || spend::export(&window.engine.log, &month, &path)).await
    }

    pub async fn request(&self, request: Request) -> Result<Response, Failure> {
        if let Request::SetHistoryAside = request {
            if let Some(window) = self.window.lock().await.take() {
                window.engine.stop_all();
            }
            return log::set_aside(&Home::find(&self.config)?).map(|()| Response::Done);
        }
        let window = self.window().await?;
        let answered = window.answer(request).await;
        if let Err(failure) = &answered {
            tracing::warn!(cause = failure.kind_name(), "a request of the window failed");
            // The folder was swapped too quickly for the watcher to see it gone.
            if matches!(failure.problem, Problem::FolderUnsure { .. } | Problem::WrongFolder { .. }) {
                window.sort_out_conversations().await.or_log("sorting out conversations");
            }
        }
        answered
    }

    /// Whether quitting would stop a task or a job, or wait for an undo.
    pub async fn is_busy(&self) -> bool {
        self.window().await.is_ok_and(|window| {
            window.engine.is_running_any()
                || window.engine.restores.try_write().is_err()
                || window.engine.all_commands().iter().any(|commands| !commands.running_ids().is_empty())
        })
    }

    /// Stops every task, and gives them a moment to log that. An undo is left to finish.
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
        drop(window.engine.restores.write().await);
    }

    async fn window(&self) -> Result<Arc<Window>, Failure> {
        Ok(self.window.lock().await.clone().ok_or(Problem::NoFolder)?)
    }
}

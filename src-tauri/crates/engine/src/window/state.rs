//! Keeps the window's picture of the app current.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use kalfa_protocol::{AppState, Failure, FolderRef, Limits, Provider, Update};

use super::Window;
use crate::diagnostics::OrLog;
use crate::log::Settings;

/// How soon a task that `kalfa-cli` runs shows in the window.
const FOLLOW_EVERY: Duration = Duration::from_millis(500);
/// So long after the start, the cores belong to the window.
const LAUNCH: Duration = Duration::from_millis(700);

impl Window {
    pub(super) fn begin(self: &Arc<Self>) {
        self.engine.settle_abandoned().or_log("charging crashed requests");
        tokio::spawn(follow_keyring(Arc::downgrade(self)));
        tokio::spawn(follow_engine(Arc::downgrade(self)));
        tokio::spawn(follow_other_processes(Arc::downgrade(self)));
    }

    pub(super) fn launched(&self) -> tokio::time::Sleep {
        tokio::time::sleep_until(self.begun_at + LAUNCH)
    }

    pub(super) fn leave_view(&self) {
        self.is_shown.send_replace(false);
        self.pause_preparing();
        self.stage.close();
        let _closed = (self.folder.lock().take(), self.preview.lock().take());
    }

    /// Opens the first folder. All that can be slow goes on in the background, and is published when it is known.
    pub(super) async fn come_to_view(self: &Arc<Self>, first_folder: Option<PathBuf>) -> Result<(), Failure> {
        let settings = self.engine.log.settings()?;
        if self.is_shown.send_replace(true) {
            return Ok(());
        }
        if self.needs_keyring(&settings) {
            self.engine.keys.vault.start_reading();
        }
        match (first_folder, settings.recent_folders.first()) {
            (Some(path), _) => {
                if let Err(failure) = self.open_folder(path).await {
                    self.engine.feed.send(Update::Trouble { failure });
                }
            }
            (None, Some(recent)) => {
                if self.open_recent(recent.clone()).await.is_err() {
                    self.show_folder(recent.into());
                }
            }
            (None, None) => {}
        }

        let window = self.clone();
        tokio::spawn(async move {
            window.launched().await;
            if let Err(failure) = window.check_sandbox().await {
                window.engine.feed.send(Update::Trouble { failure });
            }
            window.engine.toolchains().await;
        });
        Ok(())
    }

    pub(super) fn change_settings(&self, change: impl FnOnce(&mut Settings)) -> Result<(), Failure> {
        self.engine.log.change_settings(change)?;
        self.publish_state()
    }

    /// A new monthly ceiling means just that, without what was added to the last.
    pub(super) fn set_limits(&self, limits: Limits) -> Result<(), Failure> {
        self.change_settings(|settings| {
            settings.month_extra.take_if(|_| limits.month_cost != settings.limits.month_cost);
            settings.limits = limits;
        })
    }

    fn publish_month(&self) -> Result<(), Failure> {
        self.engine.feed.send_fresh(|| self.month())
    }

    pub(super) fn publish_state(&self) -> Result<(), Failure> {
        self.publish_month()?;
        self.engine.feed.send_fresh(|| self.state())
    }

    pub(super) fn month(&self) -> Result<Update, Failure> {
        Ok(Update::Month { month: self.engine.log.month_spend()? })
    }

    pub(super) fn state(&self) -> Result<Update, Failure> {
        let engine = &self.engine;
        let settings = engine.log.settings()?;
        let open = self.folder.lock();
        let state = AppState {
            folder: open.as_ref().map(|open| folder_ref(&open.path)),
            folder_failure: open.as_ref().and_then(|open| open.failure.clone()),
            unsure_folder: open.as_ref().and_then(|open| open.question()),
            readiness: self.preparation.lock().readiness.clone(),
            recent_folders: settings.recent_folders.iter().map(|path| folder_ref(path.as_ref())).collect(),
            connections: Provider::ALL.map(|provider| engine.keys.connection(provider, &settings)).to_vec(),
            keyring: engine.keys.vault.state(),
            model: self.model(&settings).map(|model| model.option()),
            mode: settings.mode,
            effort: settings.effort,
            limits: settings.limits,
            allowed_hosts: settings.allowed_hosts.clone(),
            web_folders: settings.web_folders.iter().map(|path| folder_ref(path.as_ref())).collect(),
            signed_in: settings.signed_in.clone(),
            routines: engine.routines(engine.now())?,
            sandbox: engine.probed.state(),
            sandbox_options: engine.sandbox_options(&settings),
            tool_servers: settings
                .tool_servers
                .iter()
                .map(|server| (server.clone(), engine.tool_servers.state(&server.name)))
                .collect(),
        };
        Ok(Update::State { state: Box::new(state) })
    }

    /// Returns whether another process is running one of them.
    pub(super) fn publish_conversations(&self) -> Result<bool, Failure> {
        let Ok(folder) = self.folder_path().map(|path| path.display().to_string()) else {
            self.engine.feed.send(Update::Conversations { conversations: Vec::new() });
            return Ok(false);
        };
        // Closing a crashed task sends updates of its own, so it can't happen while this one is built.
        let settled = self.engine.conversations(Some(&folder))?;
        self.engine.feed.send_fresh(|| {
            let mut conversations = self.engine.log.conversations(Some(&folder))?;
            for (fresh, settled) in conversations.iter_mut().zip(&settled) {
                if fresh.id == settled.id && fresh.updated_at == settled.updated_at && !settled.is_running() {
                    fresh.activity = settled.activity;
                }
            }
            conversations.reverse();
            Ok(Update::Conversations { conversations })
        })?;
        Ok(settled.iter().any(|conversation| conversation.is_running()))
    }
}

fn folder_ref(path: &Path) -> FolderRef {
    let name = path.file_name().unwrap_or(path.as_os_str());
    FolderRef { path: path.display().to_string(), name: name.display().to_string() }
}

/// A locked keyring may answer minutes later.
async fn follow_keyring(window: Weak<Window>) -> Option<()> {
    let mut changes = window.upgrade()?.engine.keys.vault.changes();
    loop {
        let current = window.upgrade()?;
        current.publish_state().or_log("publishing the state");
        tokio::spawn(async move { current.learn_model().await });
        changes.changed().await.ok()?;
    }
}

async fn follow_engine(window: Weak<Window>) -> Option<()> {
    let mut changes = window.upgrade()?.engine.changed.subscribe();
    loop {
        changes.changed().await.ok()?;
        window.upgrade()?.publish_state().or_log("publishing the state");
    }
}

async fn follow_other_processes(window: Weak<Window>) -> Option<()> {
    let (mut version, mut running, mut shown) = (None, false, window.upgrade()?.is_shown.subscribe());
    let mut routines = Vec::new();
    window.upgrade().map(|window| window.launched())?.await;
    loop {
        shown.wait_for(|is_shown| *is_shown).await.ok()?;
        tokio::time::sleep(FOLLOW_EVERY).await;
        let window = window.upgrade()?;
        let engine = &window.engine;
        let latest = engine.log.foreign_version().ok();
        // A process that dies writes nothing, so its tasks are checked until they end.
        if std::mem::replace(&mut version, latest) != latest || running {
            running = window.publish_conversations().unwrap_or(false);
            window.publish_month().or_log("publishing the month");
            let now = engine.routines(engine.now()).unwrap_or_default();
            if now != std::mem::replace(&mut routines, now.clone()) {
                engine.changed.send_replace(());
            }
            engine.feed.catch_up(&engine.log).or_log("following another process");
        }
    }
}

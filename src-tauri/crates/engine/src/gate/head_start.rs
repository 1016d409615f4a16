//! Takes the first snapshot while the model thinks, where a command is likely to need it.

use kalfa_folder::Folder;
use kalfa_protocol::{Action, Event, Live, Mode};
use kalfa_undo::{Error, Observer};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::DropGuard;

use super::recorder::showing_progress;
use crate::diagnostics::OrLog;
use crate::task::{Journal, Task};
use crate::undo::is_vast;

/// Office work is done by scripts, which copy only what they change. A folder with one of these holds code.
const SIGNS_OF_CODE: [&str; 9] = [
    ".git",
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "Makefile",
    "Gemfile",
];

pub(crate) fn holds_code(folder: &Folder) -> bool {
    !is_vast(folder.root()) && SIGNS_OF_CODE.iter().any(|name| folder.handle().symlink_metadata(name).is_ok())
}

pub(super) struct HeadStart {
    stop: DropGuard,
    work: JoinHandle<Option<()>>,
    state: watch::Receiver<Live>,
}

impl HeadStart {
    pub fn take_if_likely(task: &Task, journal: &Journal) -> Option<Self> {
        let is_command = |event: &Event| matches!(event, Event::CallStarted { action: Action::Run { .. }, .. });
        let is_likely = holds_code(&task.folder) || journal.newest_first().any(is_command);
        (is_likely && task.terms.mode != Mode::ReadOnly && task.replay.is_none()).then_some(())?;
        let (store, folder, stop) = (task.engine.undo.clone(), task.folder.clone(), task.control.stop.child_token());
        let guard = stop.clone().drop_guard();
        let (report, state) = watch::channel(Live::Saving { done: 0, total: 0 });
        let work = tokio::task::spawn_blocking(move || {
            let progress = |done, total| drop(report.send_replace(Live::Saving { done, total }));
            let observer = Observer { stop: &|| stop.is_cancelled(), progress: &progress };
            match store.hold(&folder).and_then(|held| held.map(|mut held| held.refresh(observer)).transpose()) {
                Err(Error::Stopped) => None,
                other => other.or_log("preparing a snapshot").map(drop),
            }
        });
        Some(Self { stop: guard, work, state })
    }

    /// For a call that needs the snapshot. Starting again would read every file a second time.
    pub async fn finish(self, journal: &Journal) {
        showing_progress(journal, &self.state, self.work).await.ok();
    }

    /// Lets the folder go. What has been copied by then stays in the store.
    pub async fn end(self) {
        drop(self.stop);
        self.work.await.ok();
    }
}

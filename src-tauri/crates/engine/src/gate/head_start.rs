//! Takes the first snapshot while the model thinks, where a command is likely to need it.

use kalfa_folder::Folder;
use kalfa_protocol::{Action, Event, Mode};
use kalfa_undo::{Error, Observer};
use tokio::task::JoinHandle;
use tokio_util::sync::DropGuard;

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
}

impl HeadStart {
    pub fn take_if_likely(task: &Task, journal: &Journal) -> Option<Self> {
        let is_command = |event: &Event| matches!(event, Event::CallStarted { action: Action::Run { .. }, .. });
        let is_likely = holds_code(&task.folder) || journal.newest_first().any(is_command);
        (is_likely && task.terms.mode != Mode::ReadOnly && task.replay.is_none()).then_some(())?;
        let (store, folder, stop) = (task.engine.undo.clone(), task.folder.clone(), task.control.stop.child_token());
        let guard = stop.clone().drop_guard();
        let work = tokio::task::spawn_blocking(move || {
            let observer = Observer { stop: &|| stop.is_cancelled(), ..Observer::NONE };
            match store.hold(&folder).and_then(|held| held.map(|mut held| held.refresh(observer)).transpose()) {
                Err(Error::Stopped) => None,
                other => other.or_log("preparing a snapshot").map(drop),
            }
        });
        Some(Self { stop: guard, work })
    }

    /// Lets the folder go. What has been copied by then stays in the store.
    pub async fn end(self) {
        drop(self.stop);
        self.work.await.ok();
    }
}

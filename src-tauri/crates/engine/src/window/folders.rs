//! The open folder: choosing it, showing its files and following their changes.

use std::path::PathBuf;
use std::sync::Arc;

use kalfa_folder::{Change, FileError, Folder, Place, Watcher};
use kalfa_protocol::{Failure, FileView, Listing, Problem, Update};

use super::Window;
use crate::blocking;

const MOST_RECENT_FOLDERS: usize = 10;
const MOST_ENTRIES_SHOWN: usize = 2000;

pub(super) struct OpenFolder {
    pub path: PathBuf,
    pub failure: Option<Failure>,
    watcher: Arc<Watcher>,
}

impl Window {
    pub(super) fn folder_path(&self) -> Result<PathBuf, Failure> {
        Ok(self.folder.lock().as_ref().ok_or(Problem::NoFolder)?.path.clone())
    }

    pub(super) async fn open_recent(self: &Arc<Self>, path: String) -> Result<(), Failure> {
        if !self.engine.log.settings()?.recent_folders.contains(&path) {
            return Err(Problem::FolderMissing { path }.into());
        }
        self.open_folder(path.into()).await
    }

    pub(super) async fn open_folder(self: &Arc<Self>, path: PathBuf) -> Result<(), Failure> {
        let home = self.engine.home.clone();
        let root = blocking(move || home.open_folder(&path)).await?.root().to_owned();
        let name = root.display().to_string();
        self.engine.log.change_settings(|settings| {
            settings.recent_folders.retain(|other| *other != name);
            settings.recent_folders.insert(0, name);
            settings.recent_folders.truncate(MOST_RECENT_FOLDERS);
        })?;
        // Reopening would drop the watches of a tree that stays on screen.
        if self.folder_path().ok().as_ref() != Some(&root) {
            self.show_folder(root);
        }
        self.publish_state()?;
        self.publish_conversations().map(drop)
    }

    /// The folder may be missing, as on a drive that isn't plugged in yet. The watcher then says so.
    pub(super) fn show_folder(self: &Arc<Self>, path: PathBuf) {
        let (window, watched) = (Arc::downgrade(self), path.clone());
        let mut open = self.folder.lock();
        let watcher = Watcher::start(path.clone(), move |change| {
            if let Some(window) =
                window.upgrade().filter(|window| window.folder_path().is_ok_and(|open| open == watched))
            {
                window.folder_changed(change);
            }
        });
        *open = Some(OpenFolder { path, failure: None, watcher: Arc::new(watcher) });
        drop(open);
        self.prepare_unless_vast();
    }

    fn folder_changed(self: &Arc<Self>, change: Change) {
        let failure = match change {
            Change::Folders(folders) => {
                self.recount();
                return self.engine.feed.send(Update::FilesChanged { folders });
            }
            Change::Lost(failure) => Some(failure),
            Change::Back => {
                self.prepare_unless_vast();
                None
            }
        };
        if let Some(open) = self.folder.lock().as_mut() {
            open.failure = failure;
        }
        self.publish_state().ok();
    }

    pub(super) async fn list_folder(&self, path: String) -> Result<Listing, Failure> {
        self.look(path, |folder, place, path, watcher| {
            watcher.watch(folder, place, path);
            folder.list(place, MOST_ENTRIES_SHOWN)
        })
        .await
    }

    pub(super) async fn view_file(&self, path: String) -> Result<FileView, Failure> {
        self.look(path, |folder, place, path, watcher| {
            watcher.watch(folder, &place.parent(), path.rsplit_once('/').map_or("", |(parent, _)| parent));
            folder.view(place)
        })
        .await
    }

    async fn look<T: Send + 'static>(
        &self,
        path: String,
        look: fn(&Folder, &Place, &str, &Watcher) -> Result<T, FileError>,
    ) -> Result<T, Failure> {
        let open = self.folder.lock().as_ref().map(|open| (open.path.clone(), open.watcher.clone()));
        let (root, watcher) = open.ok_or(Problem::NoFolder)?;
        blocking(move || {
            let folder = Folder::open(&root)?;
            // With "./", a file that is really called "~" isn't taken for the home folder.
            let found = folder.locate(&format!("./{path}")).and_then(|place| look(&folder, &place, &path, &watcher));
            found.map_err(|error| match error {
                FileError::NotFound | FileError::NotFolder | FileError::IsFolder => {
                    Problem::FileMissing { path }.into()
                }
                other => Problem::FileUnreadable { path }.because(format!("{other:?}")),
            })
        })
        .await
    }
}

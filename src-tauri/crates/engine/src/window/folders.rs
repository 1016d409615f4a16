//! The open folder: choosing it, showing its files and following their changes.

use std::path::PathBuf;
use std::sync::Arc;

use kalfa_folder::{Change, FileError, Folder, Place, Watcher};
use kalfa_protocol::{Failure, FileKind, FileView, Listing, Opening, Problem, Update};

use super::{Window, documents};
use crate::blocking;

const MOST_RECENT_FOLDERS: usize = 10;
const MOST_WATCHED_FOR_PREVIEW: usize = 500;
/// Kinds that their programs only show. Pages, SVG and the old Office formats can hold scripts, so they aren't here.
const HARMLESS: &str = "txt md csv tsv json log pdf docx xlsx pptx png jpg jpeg gif webp heic bmp tif tiff mp3 m4a wav flac ogg mp4 mov mkv webm";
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
        *self.preview.lock() = None;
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
            documents::view(folder, place)
        })
        .await
    }

    /// A page's files lie in folders that the tree may not show.
    pub(super) async fn watch_for_preview(&self) {
        let watch = |folder: &Folder, top: &Place, _: &str, watcher: &Watcher| {
            let entries = folder.overview(top, MOST_WATCHED_FOR_PREVIEW, MOST_WATCHED_FOR_PREVIEW)?.entries;
            let folders = entries.iter().filter(|(_, entry)| entry.kind == FileKind::Folder).map(|(place, _)| place);
            folders.chain([top]).for_each(|place| watcher.watch(folder, place, &place.to_string()));
            Ok(())
        };
        self.look(String::new(), watch).await.ok();
    }

    /// The path for another program to open: the file's own, or its folder's.
    pub(super) async fn path_to_open(&self, path: String, opening: Opening) -> Result<PathBuf, Failure> {
        let real = self.look(path.clone(), |folder, place, _, _| Ok(folder.root().join(place.path()))).await?;
        let extension = real.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match opening {
            _ if !real.is_file() => Err(Problem::FileMissing { path }.into()),
            Opening::InFolder => Ok(real.parent().unwrap_or(&real).to_owned()),
            Opening::IfHarmless if !HARMLESS.split(' ').any(|harmless| harmless == extension) => {
                Err(Problem::MayRun { path }.into())
            }
            Opening::IfHarmless | Opening::Anyway => Ok(real),
        }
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

//! The open folder: choosing it, showing its files and following their changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use kalfa_folder::{Change, FileError, Folder, Place, Watcher};
use kalfa_protocol::{
    Browsing, Failure, FileKind, FileView, Listing, Opening, Problem, Response, UnsureFolder, Update,
};
use parking_lot::Mutex;

use super::{Window, documents};
use crate::blocking;
use crate::diagnostics::OrLog;
use crate::log::KnownFolder;

const MOST_RECENT_FOLDERS: usize = 10;
const MOST_WATCHED_FOR_PREVIEW: usize = 500;
/// Kinds that their programs only show. Pages, SVG and the old Office formats can hold scripts, so they aren't here.
const HARMLESS: &str = "txt md csv tsv json log pdf docx xlsx pptx png jpg jpeg gif webp heic bmp tif tiff mp3 m4a wav flac ogg mp4 mov mkv webm";
const MOST_ENTRIES_SHOWN: usize = 2000;

/// What was asked for, the version, and the files.
type SortedList = (Browsing, u32, Vec<Place>);

pub(super) struct OpenFolder {
    pub path: PathBuf,
    pub failure: Option<Failure>,
    /// The earlier folders that it may or may not be, the latest in use first.
    unsure: Vec<KnownFolder>,
    watcher: Arc<Watcher>,
    /// The latest one.
    sorted: Arc<Mutex<Option<SortedList>>>,
}

impl OpenFolder {
    pub fn question(&self) -> Option<UnsureFolder> {
        let conversations = self.unsure.iter().map(|known| known.conversations).sum();
        self.unsure.first().map(|known| UnsureFolder { conversations, path: known.path.clone() })
    }
}

impl Window {
    pub(super) fn folder_path(&self) -> Result<PathBuf, Failure> {
        Ok(self.folder.lock().as_ref().ok_or(Problem::NoFolder)?.path.clone())
    }

    pub(super) async fn open_recent(self: &Arc<Self>, path: String) -> Result<(), Failure> {
        if !self.engine.log.settings()?.recent_folders.contains(&path) {
            return Err(Problem::FolderMissing { path }.into());
        }
        let (engine, last) = (self.engine.clone(), path.clone());
        let moved =
            blocking(move || if Path::new(&last).exists() { Ok(None) } else { engine.follow_path(&last) }).await?;
        self.open_folder(moved.map_or(path.into(), |folder| folder.root().to_owned())).await
    }

    /// Gives the open folder its own conversations, and finds those that the person has to be asked about.
    pub(super) async fn sort_out_conversations(&self) -> Result<(), Failure> {
        let engine = self.engine.clone();
        let (root, unsure) = self
            .in_folder(move |folder| {
                Ok((
                    folder.root().to_owned(),
                    engine.claim_conversations(folder).and_then(|()| engine.unsure_about(folder))?,
                ))
            })
            .await?;
        if let Some(open) = self.folder.lock().as_mut().filter(|open| open.path == root) {
            open.unsure = unsure;
        }
        self.publish_state()?;
        if self.has_had_page.load(Ordering::Relaxed) {
            self.publish_conversations()?;
        }
        Ok(())
    }

    pub(super) async fn answer_same_folder(&self, is_same: bool) -> Result<(), Failure> {
        let (engine, unsure) = (self.engine.clone(), self.folder.lock().as_ref().map(|open| open.unsure.clone()));
        let answer = move |folder: &Folder| {
            let mut all = unsure.iter().flatten();
            all.try_for_each(|known| {
                if is_same { engine.adopt(known, folder) } else { engine.log.refuse_folder(known, folder) }
            })
        };
        self.in_folder(answer).await?;
        self.sort_out_conversations().await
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
        self.sort_out_conversations().await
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
        *open = Some(OpenFolder {
            path,
            failure: None,
            unsure: Vec::new(),
            watcher: Arc::new(watcher),
            sorted: Arc::default(),
        });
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
                // What is at the path now may be another folder.
                let window = self.clone();
                self.runtime
                    .spawn(async move { window.sort_out_conversations().await.or_log("sorting out conversations") });
                None
            }
        };
        if let Some(open) = self.folder.lock().as_mut() {
            open.failure = failure;
        }
        self.publish_state().or_log("publishing the state");
    }

    pub(super) async fn list_folder(&self, path: String) -> Result<Listing, Failure> {
        self.look(path, |folder, place, path, watcher| {
            watcher.watch(folder, place, path);
            folder.list(place, MOST_ENTRIES_SHOWN)
        })
        .await
    }

    pub(super) async fn browse(
        &self,
        browsing: Browsing,
        version: u32,
        (first, count): (usize, usize),
    ) -> Result<Response, Failure> {
        let sorted = self.folder.lock().as_ref().ok_or(Problem::NoFolder)?.sorted.clone();
        self.look(browsing.folder.clone(), move |folder, place, path, watcher| {
            let mut sorted = sorted.lock();
            let all = match sorted.take().filter(|(own, own_version, _)| (own, *own_version) == (&browsing, version)) {
                Some((.., all)) => all,
                None => {
                    watcher.watch(folder, place, path);
                    folder.browse(place, &browsing.words, browsing.order)?
                }
            };
            let all = &sorted.insert((browsing, version, all)).2;
            let files = all.iter().skip(first).take(count.min(MOST_ENTRIES_SHOWN)).map(|place| folder.describe(place));
            Ok(Response::Browse { total: all.len(), files: files.collect() })
        })
        .await
    }

    pub(super) async fn view_file(&self, path: String) -> Result<FileView, Failure> {
        let engine = self.engine.clone();
        self.look_at_file(path, move |folder, place| documents::view(&engine, folder, place)).await
    }

    pub(super) async fn file_version(&self, path: String) -> Result<String, Failure> {
        self.look_at_file(path, |folder, place| {
            Ok(format!("{} {:?}", folder.describe(place).size, folder.modified(place)))
        })
        .await
    }

    /// From then on, the page is told when the file's folder changes.
    pub(super) async fn look_at_file<T: Send + 'static>(
        &self,
        path: String,
        look: impl FnOnce(&Folder, &Place) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T, Failure> {
        self.look(path, move |folder, place, path, watcher| {
            watcher.watch(folder, &place.parent(), path.rsplit_once('/').map_or("", |(parent, _)| parent));
            look(folder, place)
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
        self.look(String::new(), watch).await.or_log("watching a page's folders");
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
        look: impl FnOnce(&Folder, &Place, &str, &Watcher) -> Result<T, FileError> + Send + 'static,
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

//! Answers the stage: it finds a file's content, and keeps the workers that hold what is on screen.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use kalfa_documents::{Form, LARGEST_FILE, ReadError, Reader, Viewer, is_document_in_text, kind_of};
use kalfa_folder::{FileError, Folder, LARGEST_PICTURE, Place, text_of};
use kalfa_protocol::{
    Comparison, Exhibit, Failure, FileKind, FileView, Measure, Part, Problem, Showing, Shown, Source, Unreadable,
};
use kalfa_undo::compare_lines;
use parking_lot::Mutex;

use super::Window;
use crate::blocking;

/// A comparison and its two sides.
const MOST_HELD: usize = 3;
const LONGEST_TEXT: usize = 256 << 10;
const LARGEST_COMPARED: usize = 4 << 20;
const LARGEST_THUMBNAILED: u64 = 40_000_000;
const THUMBNAIL_LINES: usize = 8;

/// Locked while its worker is busy, so that its requests take turns.
type Slot = Arc<tokio::sync::Mutex<Option<Viewer>>>;

#[derive(Default)]
pub(super) struct Stage {
    /// The latest in use comes last.
    held: Mutex<Vec<(Showing, Slot)>>,
    /// Thumbnails are made one at a time.
    thumbnails: Slot,
    /// Work that was begun before the latest closing gives up.
    closings: AtomicU64,
}

enum Content {
    Bytes(Vec<u8>),
    /// All that there is to show of it.
    Unread(FileView),
}

enum Opened {
    Held(Viewer),
    Whole(Exhibit),
}

impl Stage {
    pub fn close(&self) {
        self.closings.fetch_add(1, Relaxed);
        self.held.lock().clear();
    }

    fn slot(&self, showing: &Showing) -> Slot {
        let mut held = self.held.lock();
        let slot = held.iter().position(|(own, _)| own == showing).map(|at| held.remove(at).1).unwrap_or_default();
        held.push((showing.clone(), slot.clone()));
        let extra = held.len().saturating_sub(MOST_HELD);
        held.drain(..extra);
        slot
    }
}

impl Window {
    pub(super) async fn show(self: &Arc<Self>, showing: Showing, part: Part) -> Result<Shown, Failure> {
        let (window, closings, is_thumbnail) =
            (self.clone(), self.stage.closings.load(Relaxed), part == Part::Thumbnail);
        let mut slot =
            if is_thumbnail { self.stage.thumbnails.clone() } else { self.stage.slot(&showing) }.lock_owned().await;
        let (most, mut contents) = (if is_thumbnail { LARGEST_THUMBNAILED } else { LARGEST_FILE }, Vec::new());
        for source in [&showing.source].into_iter().chain(&showing.before).filter(|_| slot.is_none()) {
            contents.push(self.content(source, most).await?);
        }
        blocking(move || {
            let (path, stop) =
                (showing.source.path(), || !is_thumbnail && window.stage.closings.load(Relaxed) != closings);
            let size = if let Some(Content::Bytes(bytes)) = contents.first() { bytes.len() as u64 } else { 0 };
            let mut reader = window.engine.document_reader(&stop);
            let shown = match slot
                .take()
                .map_or_else(|| open(&mut reader, path, contents), |viewer| Ok(Opened::Held(viewer)))
            {
                Ok(Opened::Held(viewer)) => {
                    let (shown, viewer) = reader.show(viewer, part.clone());
                    *slot = viewer.filter(|_| !is_thumbnail);
                    shown
                }
                Ok(Opened::Whole(exhibit)) => {
                    Ok(if is_thumbnail { thumbnail(exhibit) } else { Shown::Outline { exhibit } })
                }
                Err(error) => Err(error),
            };
            match (shown, part) {
                (Ok(shown), _) => Ok(shown),
                (Err(ReadError::Unreadable(_)), Part::Outline { .. }) if showing.before.is_some() => {
                    Ok(Shown::Outline { exhibit: Exhibit::Sides })
                }
                (Err(ReadError::Unreadable(cause)), Part::Outline { .. }) => {
                    Ok(Shown::Outline { exhibit: Exhibit::Plain { view: FileView::Unreadable { cause, size } } })
                }
                (Err(error), _) => Err(Problem::FileUnreadable { path: path.to_owned() }.because(error)),
            }
        })
        .await
    }

    async fn content(&self, source: &Source, most: u64) -> Result<Content, Failure> {
        let (engine, path) = (self.engine.clone(), source.path().to_owned());
        match source.clone() {
            Source::File { .. } => self.look_at_file(path, move |folder, place| of_file(folder, place, most)).await,
            Source::Copy { task, change, is_after, .. } => {
                let copy = blocking(move || {
                    engine.undo.copy(&task, change, is_after, most).map_err(|error| engine.undo_failure(error))
                });
                Ok(Content::Bytes(copy.await?.ok_or(Problem::NoCopyToShow)?))
            }
            Source::Proposed { conversation, .. } => {
                let content = blocking(move || engine.proposed_content(&conversation, &path, most)).await;
                Ok(Content::Bytes(content.ok_or(Problem::NoCopyToShow)?))
            }
        }
    }
}

/// A large file is read only if it has a view of its own.
fn of_file(folder: &Folder, place: &Place, most: u64) -> Result<Content, FileError> {
    let found = folder.describe(place);
    if found.kind != FileKind::File {
        return folder.view(place).map(Content::Unread);
    }
    // Scrolling past a file is no reason to download it.
    if most == LARGEST_THUMBNAILED && folder.is_placeholder(place) {
        return Err(FileError::TooLarge);
    }
    let (start, extension, size) = (folder.glance(place)?, place.extension(), found.size);
    let is_document = kind_of(&start).is_some() || is_document_in_text(&extension, &start);
    let has_own_view = is_document || matches!(&*extension, "csv" | "tsv" | "svg");
    if size <= if has_own_view { most } else { LARGEST_COMPARED as u64 } {
        let mut bytes = Vec::new();
        folder.open_file(place)?.take(most).read_to_end(&mut bytes)?;
        return Ok(Content::Bytes(bytes));
    }
    let cause = Unreadable::TooLarge { measure: Measure::Megabytes, most: most / 1_000_000 };
    Ok(Content::Unread(if is_document { FileView::Unreadable { cause, size } } else { folder.view(place)? }))
}

/// `contents` are the file and, if it is compared, its earlier version.
fn open(reader: &mut Reader<'_>, path: &str, contents: Vec<Content>) -> Result<Opened, ReadError> {
    let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    let (file, before) = match &contents[..] {
        [Content::Bytes(file)] => (file, None),
        [Content::Bytes(file), Content::Bytes(before)] => (file, Some(&before[..])),
        [Content::Unread(view)] => return Ok(Opened::Whole(Exhibit::Plain { view: view.clone() })),
        _ => return Ok(Opened::Whole(Exhibit::Sides)),
    };
    let text = |bytes: &[u8]| (!is_document_in_text(&extension, bytes)).then(|| text_of(bytes)).flatten();
    let (size, mut hold) = (file.len() as u64, |form, file: &[u8], before: Option<&[u8]>| {
        reader.open_viewer(form, file, before).map(Opened::Held)
    });
    let plain = |view| Ok(Opened::Whole(Exhibit::Plain { view }));
    match (&*extension, text(file), before.map(text)) {
        ("svg", Some(_), None) if size <= LARGEST_PICTURE => {
            // As a picture, it runs no script and loads nothing.
            let data_url = format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(file));
            Ok(Opened::Whole(Exhibit::Picture { data_url, size, pixels: None }))
        }
        ("csv" | "tsv", Some(text), None) => hold(Form::Separated, text.as_bytes(), None),
        ("csv" | "tsv", Some(new), Some(Some(old))) => hold(Form::Separated, new.as_bytes(), Some(old.as_bytes())),
        ("txt" | "md", Some(new), Some(Some(old))) => hold(Form::Prose, new.as_bytes(), Some(old.as_bytes())),
        (_, Some(new), Some(Some(old))) if extension != "svg" && new.len().max(old.len()) <= LARGEST_COMPARED => {
            let Comparison::Lines { lines, omitted } = compare_lines(&old, &new) else {
                return Ok(Opened::Whole(Exhibit::Sides));
            };
            Ok(Opened::Whole(Exhibit::Lines { lines, omitted }))
        }
        (_, Some(text), None) => {
            let shown = text[..text.floor_char_boundary(LONGEST_TEXT)].to_owned();
            plain(FileView::Text { partial: shown.len() < text.len(), text: shown, size })
        }
        (_, Some(_), Some(_)) => Ok(Opened::Whole(Exhibit::Sides)),
        _ if kind_of(file).is_some() || is_document_in_text(&extension, file) => hold(Form::Other, file, before),
        (.., None) => plain(FileView::Other { size }),
        _ => Ok(Opened::Whole(Exhibit::Sides)),
    }
}

fn thumbnail(exhibit: Exhibit) -> Shown {
    let (data_url, text) = match exhibit {
        Exhibit::Picture { data_url, .. } => (Some(data_url), String::new()),
        Exhibit::Plain { view: FileView::Text { text, .. } } => (None, text),
        _ => (None, String::new()),
    };
    let line = |line: &str| vec![line.chars().take(60).collect()];
    Shown::Thumbnail { data_url, rows: text.lines().take(THUMBNAIL_LINES).map(line).collect() }
}

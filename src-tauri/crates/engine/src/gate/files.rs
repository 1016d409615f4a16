//! A file as tools get it: to read, or with a grant to change.

use std::fs::File;
use std::sync::Arc;

use kalfa_folder::{Edit, Extract, FileError, Folder, Overview, Page, Place, Query, SearchResult, Span, Stop, Written};
use kalfa_protocol::{CallResult, Outcome, Seen};

use super::plan::Extent;
use crate::attachments::PREFIX;
use crate::skills;
use crate::task::{Journal, Task};
use crate::tools::{Reading, advice};

/// A path that the model typed, in the folder or among the copies that the person attached or the skills for all folders.
pub(super) struct LocatedFile {
    folder: Arc<Folder>,
    pub place: Place,
    prefix: &'static str,
    /// The hash of the content that the model last read or wrote there.
    seen: Option<String>,
}

impl LocatedFile {
    /// The error is what the model is told.
    pub fn find(task: &Task, journal: &Journal, typed: &str) -> Result<Self, Box<CallResult>> {
        let (folder, prefix, path) = match typed.strip_prefix(PREFIX).map(|name| (task.attachments.files(), name)) {
            None => match typed.strip_prefix(skills::PREFIX) {
                None => (task.folder.clone(), "", typed.to_owned()),
                Some(path) => skills::locate(&task.engine.home, &task.folder, path)
                    .map_err(|advice| CallResult::error(Outcome::Failed, advice))?,
            },
            Some((Ok(copies), name)) => (Arc::new(copies), PREFIX, name.to_owned()),
            Some((Err(failure), _)) => return Err(Box::new(CallResult::error(Outcome::Failed, failure))),
        };
        let place = folder.locate(&path).map_err(|error| advice(typed, error))?;
        let name = format!("{prefix}{place}");
        let seen =
            journal.newest_first().find_map(|event| event.result()?.seen.as_ref().filter(|seen| seen.path == name));
        Ok(Self { folder, place, prefix, seen: seen.map(|seen| seen.hash.clone()) })
    }

    pub fn name(&self) -> String {
        format!("{}{}", self.prefix, self.place)
    }

    pub fn exists(&self) -> bool {
        self.folder.is_file(&self.place)
    }

    pub fn is_attached(&self) -> bool {
        !self.prefix.is_empty()
    }

    /// With its hard links, which a change reaches too.
    pub fn all_names(&self) -> Vec<Place> {
        [vec![self.place.clone()], self.folder.other_names(&self.place)].concat()
    }

    pub fn check_writable(&self, extent: Extent) -> Result<(), FileError> {
        match self.folder.glance(&self.place) {
            Ok(start) if extent == Extent::Whole && self.seen.is_none() && !start.is_empty() => {
                Err(FileError::NeverRead)
            }
            Ok(_) | Err(FileError::NotFound) => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub fn target<'a>(&'a self, reading: &'a Reading, stop: Stop<'a>) -> Target<'a> {
        Target { folder: ReadOnlyFolder(&self.folder), place: &self.place, prefix: self.prefix, reading, stop }
    }

    pub fn writer(&self) -> Writer<'_> {
        Writer(self)
    }
}

pub(crate) struct Target<'a> {
    pub folder: ReadOnlyFolder<'a>,
    pub place: &'a Place,
    /// What paths in this folder start with, for the model.
    pub prefix: &'static str,
    pub reading: &'a Reading,
    pub stop: Stop<'a>,
}

impl Target<'_> {
    pub fn name(&self) -> String {
        format!("{}{}", self.prefix, self.place)
    }
}

pub(crate) struct ReadOnlyFolder<'a>(&'a Folder);

impl ReadOnlyFolder<'_> {
    pub fn glance(&self, file: &Place) -> Result<Vec<u8>, FileError> {
        self.0.glance(file)
    }

    pub fn modified(&self, file: &Place) -> Option<std::time::SystemTime> {
        self.0.modified(file)
    }

    pub fn open_file(&self, file: &Place) -> Result<File, FileError> {
        self.0.open_file(file)
    }

    pub fn read_page(&self, file: &Place, span: Span, stop: Stop<'_>) -> Result<Page, FileError> {
        self.0.read_page(file, span, stop)
    }

    pub fn overview(&self, folder: &Place, most: usize, brief: usize) -> Result<Overview, FileError> {
        self.0.overview(folder, most, brief)
    }

    pub fn search(
        &self,
        start: &Place,
        query: &Query,
        most: usize,
        extract: Extract<'_>,
        stop: Stop<'_>,
    ) -> Result<SearchResult, FileError> {
        self.0.search(start, query, most, extract, stop)
    }
}

/// Changes the one file that it was granted, unless that has changed since the model saw it.
pub(crate) struct Writer<'a>(&'a LocatedFile);

impl Writer<'_> {
    /// In the file's own encoding and line ends.
    pub fn write_text(&self, content: &str) -> Result<CallResult, FileError> {
        let LocatedFile { folder, place, seen, .. } = self.0;
        // A file may have appeared while the question was open.
        self.0.check_writable(Extent::Whole)?;
        folder.write(place, content, seen.as_deref()).map(|written| self.wrote(written))
    }

    pub fn write_bytes(&self, bytes: &[u8]) -> Result<CallResult, FileError> {
        let LocatedFile { folder, place, seen, .. } = self.0;
        self.0.check_writable(Extent::Whole)?;
        folder.write_bytes(place, bytes, seen.as_deref()).map(|written| self.wrote(written))
    }

    pub fn edit(&self, edit: &Edit<'_>) -> Result<CallResult, FileError> {
        let LocatedFile { folder, place, seen, .. } = self.0;
        let (written, count) = folder.edit(place, edit, seen.as_deref())?;
        let text = format!("Changed {place} in {count} {}.", if count == 1 { "place" } else { "places" });
        // An edit shows the model nothing, so a file that it never read stays so.
        let result = self.wrote(written);
        Ok(CallResult { text, seen: result.seen.filter(|_| seen.is_some()), ..result })
    }

    fn wrote(&self, Written { hash, size }: Written) -> CallResult {
        let path = self.0.name();
        let text = format!("Wrote {path} ({size} bytes).");
        CallResult { seen: Some(Seen { path, hash }), ..CallResult::done(text) }
    }
}

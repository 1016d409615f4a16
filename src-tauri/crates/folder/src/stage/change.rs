//! The changes that can be staged.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Entry, EntryKind, Stage};
use crate::text::Format;
use crate::{DEEPEST_PATH, FileError, Place};

/// How much new content a stage takes in all, in bytes.
pub const LARGEST_STAGE: u64 = 4_000_000_000;
/// So much of a file tells its encoding.
const TELLING_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Writing {
    pub appends: bool,
    /// Fails if something is there.
    pub only_new: bool,
    pub modified: Option<SystemTime>,
}

impl Stage {
    pub fn write(&mut self, file: &Place, content: impl Read, how: Writing) -> Result<(), FileError> {
        self.check_changeable(file)?;
        let old = self.entry(file)?;
        match &old {
            Entry::Gone => self.make_folder(&file.parent())?,
            _ if how.only_new => return Err(refusal(ErrorKind::AlreadyExists)),
            Entry::Folder(_) => return Err(FileError::IsFolder),
            Entry::OnDisk(origin) if self.folder.open_regular(origin)?.metadata()?.permissions().readonly() => {
                return Err(FileError::ReadOnly);
            }
            Entry::OnDisk(_) | Entry::Written(_) => {}
        }
        let path = match &old {
            Entry::Written(path) if how.appends => path.clone(),
            _ => self.new_content()?,
        };
        let mut staged = OpenOptions::new().create(true).append(true).open(&path)?;
        if how.appends && matches!(old, Entry::OnDisk(_)) {
            let start = self.open(file)?;
            self.pour(start, &mut staged)?;
        }
        self.pour(content, &mut staged)?;
        how.modified.map_or(Ok(()), |time| staged.set_modified(time))?;
        self.set(file, Entry::Written(path))
    }

    /// In the encoding of the file that is there, unless the text starts with a byte order mark of its own.
    pub fn write_text(&mut self, file: &Place, text: &str, how: Writing) -> Result<(), FileError> {
        let mut start = Vec::new();
        if let Ok(old) = self.open(file) {
            old.take(TELLING_BYTES).read_to_end(&mut start)?;
        }
        let format = Format::detect(&start, (start.len() as u64) < TELLING_BYTES).ok();
        let bytes = match format {
            Some(format) if how.appends => format.without_bom().encode(text)?,
            Some(format) if !text.starts_with('\u{feff}') => format.encode(text)?,
            _ => text.as_bytes().to_vec(),
        };
        self.write(file, &bytes[..], how)
    }

    /// With the folders above it. One that is there is no error.
    pub fn make_folder(&mut self, folder: &Place) -> Result<(), FileError> {
        match self.entry(folder)? {
            Entry::Folder(_) => Ok(()),
            Entry::OnDisk(_) | Entry::Written(_) => Err(FileError::NotFolder),
            Entry::Gone => {
                self.check_changeable(folder)?;
                self.make_folder(&folder.parent())?;
                self.set(folder, Entry::Folder(None))
            }
        }
    }

    /// Never replaces anything. `to` is as it was typed, since a drive that ignores case would spell it as `from`.
    pub fn rename(&mut self, from: &Place, to: &str) -> Result<(), FileError> {
        let mut target = self.locate_itself(to)?;
        let all = self.with_all_inside(from)?;
        if let Some(respelled) = Path::new(to).file_name().filter(|name| target == *from && *name != from.name()) {
            target = from.parent().join(respelled);
            // What the drive finds under the new names is what is being moved.
            for (place, _) in &all {
                self.first_seen.entry(moved_along(place, from, &target)).or_insert(None);
            }
        }
        if target == *from {
            return Ok(());
        }
        all.iter().try_for_each(|(place, _)| self.check_changeable(place))?;
        for ((place, entry), new) in all.iter().zip(self.prepare_places(from, &target, &all)?) {
            self.set(&new, entry.clone())?;
            self.set(place, Entry::Gone)?;
        }
        Ok(())
    }

    /// Never replaces anything. A copy has its original's modification time.
    pub fn copy(&mut self, from: &Place, to: &Place) -> Result<(), FileError> {
        let all = self.with_all_inside(from)?;
        for ((place, entry), new) in all.iter().zip(self.prepare_places(from, to, &all)?) {
            if let Entry::Folder(_) = entry {
                self.make_folder(&new)?;
            } else {
                let (content, modified) = (self.open(place)?, self.facts(place)?.modified);
                self.write(&new, content, Writing { modified, ..Writing::default() })?;
            }
        }
        Ok(())
    }

    /// A folder that holds anything needs `is_recursive`.
    pub fn remove(&mut self, place: &Place, is_recursive: bool) -> Result<(), FileError> {
        if !is_recursive && self.facts(place)?.kind == EntryKind::Folder && !self.children(place)?.is_empty() {
            return Err(refusal(ErrorKind::DirectoryNotEmpty));
        }
        let all = self.with_all_inside(place)?;
        all.iter().try_for_each(|(place, _)| self.check_changeable(place))?;
        all.iter().try_for_each(|(place, _)| self.set(place, Entry::Gone))
    }

    /// Folders come before what they hold.
    fn with_all_inside(&mut self, top: &Place) -> Result<Vec<(Place, Entry)>, FileError> {
        let (mut all, mut pending) = (Vec::new(), vec![top.clone()]);
        while let Some(place) = pending.pop() {
            let entry = self.entry(&place)?;
            match entry {
                Entry::Gone => return Err(FileError::NotFound),
                _ if place.0.iter().count() > DEEPEST_PATH => return Err(FileError::TooDeep),
                Entry::Folder(_) => pending.extend(self.children(&place)?.into_iter().map(|(inner, _)| inner)),
                Entry::OnDisk(_) | Entry::Written(_) => {}
            }
            all.push((place, entry));
        }
        Ok(all)
    }

    /// Checks where `all` would go if `from` became `to`, and makes the folder for it.
    fn prepare_places(&mut self, from: &Place, to: &Place, all: &[(Place, Entry)]) -> Result<Vec<Place>, FileError> {
        if self.entry(to)? != Entry::Gone {
            return Err(refusal(ErrorKind::AlreadyExists));
        }
        if to.0.starts_with(&from.0) {
            return Err(FileError::Io(io::Error::other("it can't go inside itself")));
        }
        let places: Vec<_> = all.iter().map(|(place, _)| moved_along(place, from, to)).collect();
        places.iter().try_for_each(|place| self.check_changeable(place))?;
        self.make_folder(&to.parent())?;
        Ok(places)
    }

    fn check_changeable(&self, place: &Place) -> Result<(), FileError> {
        if place.is_root() {
            Err(FileError::Io(io::Error::other("the folder itself stays where it is")))
        } else if place.0.iter().count() > DEEPEST_PATH {
            Err(FileError::TooDeep)
        } else if self.folder.belongs_to_git(place) {
            Err(FileError::GitData)
        } else {
            Ok(())
        }
    }

    fn new_content(&mut self) -> io::Result<PathBuf> {
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => tempfile::tempdir_in(&self.scratch_parent)?,
        };
        self.contents_made += 1;
        Ok(self.scratch.insert(scratch).path().join(self.contents_made.to_string()))
    }

    /// After a failure, `to` is as it was.
    fn pour(&mut self, from: impl Read, to: &mut File) -> Result<(), FileError> {
        let (room, length) = (LARGEST_STAGE - self.bytes_written, to.metadata()?.len());
        let poured = io::copy(&mut from.take(room + 1), to).map_err(FileError::from);
        let poured = poured.and_then(|count| if count > room { Err(FileError::TooLarge) } else { Ok(count) });
        self.bytes_written += poured.or_else(|error| to.set_len(length).map_err(FileError::from).and(Err(error)))?;
        Ok(())
    }
}

/// Where a place in `from` is once that has become `to`.
fn moved_along(place: &Place, from: &Place, to: &Place) -> Place {
    Place(to.0.iter().chain(place.0.iter().skip(from.0.iter().count())).collect())
}

fn refusal(kind: ErrorKind) -> FileError {
    FileError::Io(kind.into())
}

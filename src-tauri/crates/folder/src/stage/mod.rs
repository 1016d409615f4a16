//! The folder as it would be after a series of changes. Nothing in the folder itself changes until they land.

mod change;
mod glob;
mod land;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use cap_std::fs::Metadata;
pub use change::{LARGEST_STAGE, Writing};
pub use land::Batch;
use tempfile::TempDir;

use crate::listings::Listings;
use crate::{FileError, Folder, Identity, Place};

pub struct Stage {
    folder: Arc<Folder>,
    /// What differs from the disk. Everything inside a folder that was moved or removed has an entry of its own.
    entries: BTreeMap<Place, Entry>,
    /// What was on disk when each path was first touched.
    first_seen: HashMap<Place, Option<Sighting>>,
    listings: Listings,
    /// Where new contents wait. Their folder is made inside `scratch_parent` at the first write.
    scratch: Option<TempDir>,
    scratch_parent: PathBuf,
    contents_made: u64,
    bytes_written: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Entry {
    Gone,
    /// With the folder on disk whose permissions it takes.
    Folder(Option<Place>),
    /// The file or link that is on disk at that place.
    OnDisk(Place),
    Written(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sighting {
    Folder,
    Other { identity: Identity, size: u64, modified: Option<SystemTime> },
}

impl Sighting {
    fn of(found: &Metadata) -> Self {
        if found.is_dir() {
            return Self::Folder;
        }
        let modified = found.modified().ok().map(cap_std::time::SystemTime::into_std);
        Self::Other { identity: Identity::of(found), size: found.len(), modified }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    Special,
}

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub kind: EntryKind,
    pub size: u64,
    pub modified: Option<SystemTime>,
    pub created: Option<SystemTime>,
}

impl Facts {
    fn of(found: &Metadata) -> Self {
        let time = |time: io::Result<cap_std::time::SystemTime>| time.ok().map(cap_std::time::SystemTime::into_std);
        let kind = EntryKind::of(found.file_type());
        Self { kind, size: found.len(), modified: time(found.modified()), created: time(found.created()) }
    }
}

impl EntryKind {
    fn of(kind: cap_std::fs::FileType) -> Self {
        match () {
            () if kind.is_dir() => Self::Folder,
            () if kind.is_file() => Self::File,
            () if kind.is_symlink() => Self::Link,
            () => Self::Special,
        }
    }
}

impl Stage {
    /// New contents wait in a folder of their own inside `scratch`, which is removed with the stage.
    pub fn new(folder: Arc<Folder>, scratch: &Path) -> Self {
        let (entries, first_seen, listings, contents_made, bytes_written) = Default::default();
        let scratch_parent = scratch.to_owned();
        Self { folder, entries, first_seen, listings, scratch: None, scratch_parent, contents_made, bytes_written }
    }

    pub fn locate(&mut self, typed: &str) -> Result<Place, FileError> {
        self.folder.locate_among(typed, &mut self.listings)
    }

    /// As `locate`, but a link at the path's end is not followed.
    pub fn locate_itself(&mut self, typed: &str) -> Result<Place, FileError> {
        let path = Path::new(typed);
        if let Some((parent, name)) = path.parent().and_then(Path::to_str).zip(path.file_name())
            && let Ok(place) = self.locate(parent).map(|parent| parent.join(name))
            && self.folder.dir.symlink_metadata(place.path()).is_ok_and(|found| found.is_symlink())
        {
            return Ok(place);
        }
        self.locate(typed)
    }

    pub fn facts(&mut self, place: &Place) -> Result<Facts, FileError> {
        match self.entry(place)? {
            Entry::Gone => Err(FileError::NotFound),
            Entry::OnDisk(origin) | Entry::Folder(Some(origin)) => {
                Ok(Facts::of(&self.folder.dir.symlink_metadata(origin.path())?))
            }
            Entry::Written(content) => Ok(Facts::of(&Metadata::from_just_metadata(content.metadata()?))),
            Entry::Folder(None) => {
                let now = Some(SystemTime::now());
                Ok(Facts { kind: EntryKind::Folder, size: 0, modified: now, created: now })
            }
        }
    }

    pub fn open(&mut self, file: &Place) -> Result<std::fs::File, FileError> {
        match self.entry(file)? {
            Entry::Gone => Err(FileError::NotFound),
            Entry::Folder(_) => Err(FileError::IsFolder),
            Entry::OnDisk(origin) => self.folder.open_file(&origin),
            Entry::Written(content) => Ok(std::fs::File::open(content)?),
        }
    }

    /// Sorted by name.
    pub fn children(&mut self, folder: &Place) -> Result<Vec<(Place, EntryKind)>, FileError> {
        match self.entry(folder)? {
            Entry::Gone => return Err(FileError::NotFound),
            Entry::OnDisk(_) | Entry::Written(_) => return Err(FileError::NotFolder),
            Entry::Folder(_) => {}
        }
        let mut all = BTreeMap::new();
        if self.sight(folder)? == Some(Sighting::Folder) {
            all.extend(self.folder.children(folder)?.into_iter().map(|(place, kind)| (place, EntryKind::of(kind))));
        }
        let below = self.entries.range(folder..).take_while(|(place, _)| place.0.starts_with(&folder.0));
        for (place, entry) in below.filter(|(place, _)| place.0.parent() == Some(&folder.0)) {
            match entry {
                Entry::Gone => all.remove(place),
                Entry::Folder(_) => all.insert(place.clone(), EntryKind::Folder),
                Entry::Written(_) => all.insert(place.clone(), EntryKind::File),
                Entry::OnDisk(origin) => all
                    .insert(place.clone(), EntryKind::of(self.folder.dir.symlink_metadata(origin.path())?.file_type())),
            };
        }
        Ok(all.into_iter().collect())
    }

    fn entry(&mut self, place: &Place) -> Result<Entry, FileError> {
        if let Some(entry) = self.entries.get(place) {
            return Ok(entry.clone());
        }
        Ok(Entry::as_on_disk(place, self.sight(place)?))
    }

    fn set(&mut self, place: &Place, entry: Entry) -> Result<(), FileError> {
        match (entry, Entry::as_on_disk(place, self.sight(place)?)) {
            (Entry::Folder(_), Entry::Folder(_)) => self.entries.remove(place),
            (entry, on_disk) if entry == on_disk => self.entries.remove(place),
            (entry, _) => self.entries.insert(place.clone(), entry),
        };
        Ok(())
    }

    fn sight(&mut self, place: &Place) -> Result<Option<Sighting>, FileError> {
        if let Some(seen) = self.first_seen.get(place) {
            return Ok(*seen);
        }
        let seen = look(&self.folder, place)?;
        self.first_seen.insert(place.clone(), seen);
        Ok(seen)
    }
}

impl Entry {
    fn as_on_disk(place: &Place, seen: Option<Sighting>) -> Self {
        match seen {
            None => Self::Gone,
            Some(Sighting::Folder) => Self::Folder(Some(place.clone())),
            Some(Sighting::Other { .. }) => Self::OnDisk(place.clone()),
        }
    }
}

fn look(folder: &Folder, place: &Place) -> io::Result<Option<Sighting>> {
    match folder.dir.symlink_metadata(place.path()) {
        Ok(found) => Ok(Some(Sighting::of(&found))),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}

use std::io::{self, Write};

use cap_std::fs::File;

use crate::beneath;
use crate::read::hash;
use crate::text::{Format, replace, with_line_ends_of};
use crate::{Attributes, Draft, FileError, Folder, Place, unless_unsupported};

/// A file is changed in memory, so there has to be a bound.
pub const LARGEST_EDITABLE: u64 = 16 << 20;

pub struct Edit<'a> {
    pub old_text: &'a str,
    pub new_text: &'a str,
    pub replace_all: bool,
}

#[derive(Debug)]
pub struct Written {
    pub hash: String,
    pub size: usize,
}

impl Folder {
    pub fn is_file(&self, place: &Place) -> bool {
        self.dir.is_file(place.path())
    }

    /// Creates a file, or replaces one in its own encoding and line ends. `seen` is the hash that it must still have.
    pub fn write(&self, file: &Place, content: &str, seen: Option<&str>) -> Result<Written, FileError> {
        if content.len() as u64 > LARGEST_EDITABLE {
            return Err(FileError::TooLarge);
        }
        match self.load_for_change(file, seen) {
            Ok((format, text)) => {
                self.save(file, &format.encode(&with_line_ends_of(&text, content.trim_start_matches('\u{feff}')))?)
            }
            Err(FileError::NotFound) => self.save(file, content.as_bytes()),
            Err(other) => Err(other),
        }
    }

    /// Creates or replaces a file of any kind.
    pub fn write_bytes(&self, file: &Place, bytes: &[u8], seen: Option<&str>) -> Result<Written, FileError> {
        if self.belongs_to_git(file) {
            return Err(FileError::GitData);
        }
        match self.open_regular(file) {
            Ok(old) if old.metadata()?.permissions().readonly() => return Err(FileError::ReadOnly),
            Ok(_) if seen.is_some() && self.hash_of(file).as_deref() != seen => return Err(FileError::Changed),
            Ok(_) | Err(FileError::NotFound) => {}
            Err(other) => return Err(other),
        }
        self.save(file, bytes)
    }

    /// Also returns the number of replacements.
    pub fn edit(&self, file: &Place, edit: &Edit<'_>, seen: Option<&str>) -> Result<(Written, usize), FileError> {
        let (format, text) = self.load_for_change(file, seen)?;
        let growth = || text.matches(edit.old_text).count().saturating_mul(edit.new_text.len());
        if edit.replace_all && growth() as u64 > LARGEST_EDITABLE {
            return Err(FileError::TooLarge);
        }
        let (text, count) = replace(&text, edit)?;
        Ok((self.save(file, &format.encode(&text)?)?, count))
    }

    fn load_for_change(&self, file: &Place, seen: Option<&str>) -> Result<(Format, String), FileError> {
        if self.belongs_to_git(file) {
            return Err(FileError::GitData);
        }
        let (bytes, rest) = self.read_start(file, LARGEST_EDITABLE)?;
        let format = Format::detect(&bytes, rest.is_none())?;
        if rest.is_some() {
            Err(FileError::TooLarge)
        } else if self.dir.metadata(file.path())?.permissions().readonly() {
            Err(FileError::ReadOnly)
        } else if seen.is_some_and(|seen| seen != hash(&bytes)) {
            Err(FileError::Changed)
        } else {
            Ok((format, format.decode(&bytes)?))
        }
    }

    /// The file is whole at every moment: either all old or all new. It keeps its owner, mode, attributes and its
    /// other names in the folder.
    fn save(&self, file: &Place, bytes: &[u8]) -> Result<Written, FileError> {
        self.save_with(file, |draft| draft.write_all(bytes).and_then(|()| draft.sync_data()))?;
        Ok(Written { hash: hash(bytes), size: bytes.len() })
    }

    /// As `save`, with a content that `fill` writes.
    pub(crate) fn save_with(&self, file: &Place, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        beneath::make_folders(&self.dir, file.parent().path())?;
        let (parent, other_names) = (self.dir.open_dir(file.parent().path())?, self.other_names(file));
        let old = self.open_regular(file).ok();
        let mut draft = Draft::create(&parent, file.name(), old.is_some())?;
        fill(&mut draft.file)?;
        if let Some(old) = old {
            let found = old.metadata()?;
            #[cfg(unix)]
            {
                use cap_std::fs::MetadataExt;
                Draft::set_owner(&draft.file, (found.uid(), found.gid()));
            }
            unless_unsupported(Attributes::of(&old).give_to(&draft.file))?;
            unless_unsupported(draft.file.set_permissions(found.permissions()))?;
        }
        draft.commit()?;
        for other in other_names {
            Draft::link(&self.dir, file.path(), &self.dir.open_dir(other.parent().path())?, other.name())?;
        }
        Ok(())
    }
}

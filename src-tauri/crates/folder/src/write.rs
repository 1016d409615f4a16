use std::io::Write;

use cap_tempfile::TempFile;

use crate::read::hash;
use crate::text::{Format, replace, with_line_ends_of};
use crate::{FileError, Folder, Place};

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
        match self.load_for_change(file, seen) {
            Ok((format, text)) => {
                self.save(file, &format.encode(&with_line_ends_of(&text, content.trim_start_matches('\u{feff}')))?)
            }
            Err(FileError::NotFound) => {
                self.dir.create_dir_all(file.parent().path())?;
                self.save(file, content.as_bytes())
            }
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
            Ok(_) => {}
            Err(FileError::NotFound) => self.dir.create_dir_all(file.parent().path())?,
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

    /// The file is whole at every moment: either all old or all new.
    fn save(&self, file: &Place, bytes: &[u8]) -> Result<Written, FileError> {
        let parent = self.dir.open_dir(file.parent().path())?;
        let mut draft = TempFile::new(&parent)?;
        if let Ok(old) = parent.metadata(file.name()) {
            #[cfg(unix)]
            {
                use cap_std::fs::MetadataExt;
                // Only root can give a file away, so for others this keeps just the group.
                let _ = std::os::unix::fs::fchown(draft.as_file(), None, Some(old.gid()));
                let _ = std::os::unix::fs::fchown(draft.as_file(), Some(old.uid()), None);
            }
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_data()?;
        draft.replace(file.name())?;
        Ok(Written { hash: hash(bytes), size: bytes.len() })
    }
}

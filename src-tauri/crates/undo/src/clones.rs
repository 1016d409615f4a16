//! Large contents that share their blocks with the folder's file, where both are on one drive that has clones.
//!
//! A clone is its content's only chunk, and isn't compressed. It counts at its full size, which it takes once the
//! folder's file is rewritten.

use std::io;
use std::path::Path;

use cap_std::fs::File;
use rusqlite::Connection;
use tempfile::NamedTempFile;

use crate::node::Hash;
use crate::{Error, Observer, Result, Store, blobs, chunks};

/// Not the content's own hash, which a compressed chunk may have.
pub(crate) fn name(content: &Hash) -> Hash {
    blake3::derive_key("Kalfa's clone of a content", content)
}

impl Store {
    /// Gives the content's hash and size, or nothing if there can be no clone.
    pub(crate) fn add_clone(
        &self,
        db: &Connection,
        file: &File,
        observer: Observer<'_>,
    ) -> Result<Option<(Hash, u64)>> {
        let Ok(draft) = clone_into(&self.path.join("blobs"), file) else { return Ok(None) };
        // The clone is read, since the file itself may be changing.
        let (hash, size) = match blobs::pour(draft.as_file(), io::sink(), observer) {
            Err(Error::Io(_)) => return Ok(None),
            other => other?,
        };
        if !self.has_content(db, &hash)? {
            chunks::count(db, &name(&hash), size)?;
            self.seal(draft, &name(&hash))?;
            self.list_chunks(db, &hash, &[name(&hash)])?;
        }
        Ok(Some((hash, size)))
    }

    pub(crate) fn has_clone(&self, db: &Connection, content: &Hash) -> Result<bool> {
        self.has_file(db, &name(content), |file| Ok(blake3::Hasher::new().update_reader(file)?.finalize() == *content))
    }
}

#[cfg(target_os = "linux")]
fn clone_into(folder: &Path, file: &File) -> io::Result<NamedTempFile> {
    let draft = NamedTempFile::new_in(folder)?;
    rustix::fs::ioctl_ficlone(&draft, file)?;
    Ok(draft)
}

#[cfg(target_os = "macos")]
fn clone_into(folder: &Path, file: &File) -> io::Result<NamedTempFile> {
    use rustix::fs::{CWD, CloneFlags, Mode};
    // A clone takes the file's flags along, and a locked one could never be removed.
    if rustix::fs::fstat(file)?.st_flags & !libc::UF_TRACKED != 0 {
        return Err(io::ErrorKind::Unsupported.into());
    }
    tempfile::Builder::new().make_in(folder, |path| {
        rustix::fs::fclonefileat(file, CWD, path, CloneFlags::NOOWNERCOPY)?;
        rustix::fs::chmod(path, Mode::RUSR | Mode::WUSR)?;
        std::fs::File::options().read(true).write(true).open(path)
    })
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn clone_into(_: &Path, _: &File) -> io::Result<NamedTempFile> {
    Err(io::ErrorKind::Unsupported.into())
}

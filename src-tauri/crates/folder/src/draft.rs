//! Replaces a file in one step: its next content is written beside it, then renamed over it.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use cap_std::fs::{Dir, File, OpenOptions};

use crate::beneath;

/// Removed when it is dropped. Its name follows from its file's, so one that a crash left can be found.
pub struct Draft<'a> {
    parent: &'a Dir,
    target: &'a OsStr,
    pub file: File,
}

impl<'a> Draft<'a> {
    /// With `is_private`, only its owner can read it until it is given other permissions.
    pub fn create(parent: &'a Dir, target: &'a OsStr, is_private: bool) -> io::Result<Self> {
        Self::clear(parent, target);
        let mut options = OpenOptions::new();
        if is_private {
            #[cfg(unix)]
            cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let file = parent.open_with(draft_name(target), options.read(true).write(true).create_new(true))?;
        Ok(Self { parent, target, file })
    }

    /// Puts it in its file's place.
    pub fn commit(self) -> io::Result<()> {
        beneath::rename(self.parent, draft_name(self.target), self.parent, self.target)
    }

    /// Makes `target` another name of the file at `original`, in one step.
    pub fn link(root: &Dir, original: &Path, parent: &Dir, target: &OsStr) -> io::Result<()> {
        Self::clear(parent, target);
        beneath::hard_link(root, original, parent, draft_name(target))?;
        let renamed = beneath::rename(parent, draft_name(target), parent, target);
        Self::clear(parent, target);
        renamed
    }

    /// Removes the file's draft, if there is one.
    pub fn clear(parent: &Dir, target: &OsStr) {
        // There hardly ever is.
        let _ = beneath::remove_file(parent, draft_name(target));
    }

    /// Sets the owner and group where the system allows it. Only root can give a file away.
    pub fn set_owner(file: &File, (user, group): (u32, u32)) {
        #[cfg(unix)]
        for (user, group) in [(None, Some(group)), (Some(user), None)] {
            let _ = std::os::unix::fs::fchown(file, user, group);
        }
        #[cfg(not(unix))]
        let _ = (file, user, group);
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        Self::clear(self.parent, self.target);
    }
}

const PREFIX: &str = ".kalfa-draft-";

fn draft_name(target: &OsStr) -> String {
    format!("{PREFIX}{}", &blake3::hash(target.as_encoded_bytes()).to_hex()[..16])
}

pub fn is_draft(name: &OsStr) -> bool {
    name.to_str().and_then(|name| name.strip_prefix(PREFIX)).is_some_and(|rest| rest.len() == 16)
}

/// Some drives, such as a phone's or a cloud's, have no permissions to set.
pub fn unless_unsupported(done: io::Result<()>) -> io::Result<()> {
    let is_unsupported = |error: &io::Error| {
        #[cfg(unix)]
        if matches!(error.raw_os_error(), Some(libc::EPERM | libc::ENOTSUP | libc::EINVAL)) {
            return true;
        }
        error.kind() == io::ErrorKind::Unsupported
    };
    done.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

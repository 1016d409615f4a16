use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use cap_std::fs::{Dir, File, Metadata, MetadataExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};
use kalfa_folder::{Draft, unless_unsupported};
use rustix::fs::{AtFlags, RenameFlags, Timespec, Timestamps, UTIME_OMIT};

use crate::stamp::{SECOND, Time};

pub(crate) fn os_str(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

/// With the bits for the kind of file.
pub(crate) fn mode(found: &Metadata) -> u32 {
    found.mode()
}

pub(crate) fn owner(found: &Metadata) -> (u32, u32) {
    (found.uid(), found.gid())
}

/// When it was last modified, and when it last changed in any way.
pub(crate) fn times(found: &Metadata) -> (Time, Time) {
    let exact = |seconds: i64, nanos: i64| Time::from(seconds) * SECOND + Time::from(nanos);
    (exact(found.mtime(), found.mtime_nsec()), exact(found.ctime(), found.ctime_nsec()))
}

/// Neither follows a link nor waits for a pipe.
pub(crate) fn open_plain(root: &Dir, path: &Path) -> io::Result<File> {
    root.open_with(path, OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK))
}

pub(crate) fn met_link(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::ELOOP)
}

pub(crate) fn set_mode(dir: &Dir, path: &Path, mode: u32) -> io::Result<()> {
    unless_unsupported(dir.set_permissions(path, Permissions::from_mode(mode & 0o7777)))
}

/// For a folder that can't be reached through its own handle.
pub(crate) fn set_mode_by_path(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

pub(crate) fn set_modified(parent: &Dir, name: &OsStr, modified: Time) -> io::Result<()> {
    let set = rustix::fs::utimensat(parent, name, &timestamps(modified), AtFlags::SYMLINK_NOFOLLOW);
    unless_unsupported(set.map_err(Into::into))
}

/// Puts the draft in its file's place, with this mode and time.
pub(crate) fn replace(_: &Dir, draft: Draft<'_>, _: &OsStr, mode: u32, modified: Time) -> io::Result<()> {
    unless_unsupported(draft.file.set_permissions(Permissions::from_mode(mode)))?;
    unless_unsupported(rustix::fs::futimens(&draft.file, &timestamps(modified)).map_err(Into::into))?;
    draft.commit()
}

fn timestamps(modified: Time) -> Timestamps {
    let last_modification =
        Timespec { tv_sec: modified.div_euclid(SECOND) as i64, tv_nsec: modified.rem_euclid(SECOND) as _ };
    Timestamps { last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT }, last_modification }
}

pub(crate) fn make_link(parent: &Dir, name: &OsStr, target: &OsStr) -> io::Result<()> {
    parent.symlink_contents(target, name)
}

/// Never replaces anything.
pub(crate) fn rename(old: &Dir, from: &OsStr, new: &Dir, to: &OsStr) -> io::Result<()> {
    match rustix::fs::renameat_with(old, from, new, to, RenameFlags::NOREPLACE) {
        // Some drives don't know the flag.
        Err(rustix::io::Errno::INVAL | rustix::io::Errno::NOTSUP) if new.symlink_metadata(to).is_err() => {
            old.rename(from, new, to)
        }
        other => Ok(other?),
    }
}

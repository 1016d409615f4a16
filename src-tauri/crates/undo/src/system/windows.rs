//! Windows has no modes, so a file's read-only mark stands for its write bits.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, SystemTimeSpec};
use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use kalfa_folder::{Draft, beneath};

use crate::stamp::{Time, time};

const WRITE: u32 = 0o200;
const ERROR_STOPPED_ON_SYMLINK: i32 = 681;

/// A name that isn't valid Unicode becomes one that Windows refuses, so its file counts as unreadable.
pub(crate) fn os_str(bytes: &[u8]) -> &OsStr {
    OsStr::new(str::from_utf8(bytes).unwrap_or("<"))
}

pub(crate) fn mode(found: &Metadata) -> u32 {
    match found.file_type() {
        kind if kind.is_symlink() => 0o120_777,
        kind if kind.is_dir() => 0o040_755,
        _ if found.permissions().readonly() => 0o100_444,
        _ => 0o100_644,
    }
}

pub(crate) fn owner(_: &Metadata) -> (u32, u32) {
    (0, 0)
}

pub(crate) fn times(found: &Metadata) -> (Time, Time) {
    let modified = found.modified().map_or(0, |modified| time(modified.into_std()));
    (modified, modified)
}

pub(crate) fn open_plain(root: &Dir, path: &Path) -> io::Result<File> {
    root.open_with(path, OpenOptions::new().read(true).follow(FollowSymlinks::No))
}

pub(crate) fn met_link(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_STOPPED_ON_SYMLINK)
}

pub(crate) fn set_mode(dir: &Dir, path: &Path, mode: u32) -> io::Result<()> {
    let found = dir.symlink_metadata(path)?;
    let is_read_only = mode & WRITE == 0;
    if !found.is_file() || found.permissions().readonly() == is_read_only {
        return Ok(());
    }
    beneath::set_read_only(dir, path, is_read_only)
}

pub(crate) fn set_mode_by_path(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

pub(crate) fn set_modified(parent: &Dir, name: &OsStr, modified: Time) -> io::Result<()> {
    let moment = cap_std::time::SystemTime::from_std(moment(modified));
    parent.set_symlink_times(name, None, Some(SystemTimeSpec::Absolute(moment)))
}

pub(crate) fn replace(parent: &Dir, draft: Draft<'_>, name: &OsStr, mode: u32, modified: Time) -> io::Result<()> {
    draft.file.try_clone()?.into_std().set_modified(moment(modified))?;
    // A read-only file can't be replaced.
    set_mode(parent, name.as_ref(), WRITE).ok();
    draft.commit()?;
    set_mode(parent, name.as_ref(), mode)
}

fn moment(time: Time) -> SystemTime {
    let distance = Duration::from_nanos_u128(time.unsigned_abs());
    if time < 0 { UNIX_EPOCH - distance } else { UNIX_EPOCH + distance }
}

/// Windows allows this only in Developer Mode.
pub(crate) fn make_link(parent: &Dir, name: &OsStr, target: &OsStr) -> io::Result<()> {
    DirExt::symlink(parent, target, name)
}

pub(crate) fn rename(old: &Dir, from: &OsStr, new: &Dir, to: &OsStr) -> io::Result<()> {
    if new.symlink_metadata(to).is_ok() {
        Err(io::ErrorKind::AlreadyExists.into())
    } else {
        beneath::rename(old, from, new, to)
    }
}

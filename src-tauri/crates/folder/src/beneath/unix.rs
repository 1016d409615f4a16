use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

use cap_std::fs::{Dir, FileType, Metadata, MetadataExt};

/// Some network drives list names without their kinds, which are then unknown.
pub fn entries(dir: &Dir, path: &Path) -> io::Result<impl Iterator<Item = io::Result<(OsString, FileType)>> + use<>> {
    let listed = dir.read_dir(path.join("."))?;
    Ok(listed.map(|entry| entry.map(|entry| (entry.file_name(), entry.file_type().unwrap_or(FileType::unknown())))))
}

pub fn rename(old: &Dir, from: impl AsRef<Path>, new: &Dir, to: impl AsRef<Path>) -> io::Result<()> {
    old.rename(from, new, to)
}

pub fn hard_link(old: &Dir, from: impl AsRef<Path>, new: &Dir, to: impl AsRef<Path>) -> io::Result<()> {
    old.hard_link(from, new, to)
}

/// Or a link.
pub fn remove_file(dir: &Dir, path: impl AsRef<Path>) -> io::Result<()> {
    dir.remove_file(path)
}

pub fn remove_folder(dir: &Dir, path: impl AsRef<Path>) -> io::Result<()> {
    dir.remove_dir(path)
}

pub fn make_folder(dir: &Dir, path: impl AsRef<Path>) -> io::Result<()> {
    dir.create_dir(path)
}

/// Whether the file's content is in the cloud, so that reading would download it.
pub fn is_placeholder(parent: &Dir, name: &OsStr, found: &Metadata) -> bool {
    found.len() > 0 && found.blocks() == 0 && is_provided(parent, name)
}

/// A file without blocks may just be sparse or tiny, unless a program provides its drive.
#[cfg(target_os = "linux")]
fn is_provided(parent: &Dir, _: &OsStr) -> bool {
    rustix::fs::fstatfs(parent).is_ok_and(|drive| drive.f_type == libc::FUSE_SUPER_MAGIC)
}

#[cfg(not(target_os = "linux"))]
fn is_provided(parent: &Dir, name: &OsStr) -> bool {
    const SF_DATALESS: u32 = 0x4000_0000;
    let found = rustix::fs::statat(parent, name, rustix::fs::AtFlags::SYMLINK_NOFOLLOW);
    found.is_ok_and(|found| found.st_flags & SF_DATALESS != 0)
}

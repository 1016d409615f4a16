use std::ffi::{OsStr, OsString};
use std::os::windows::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use cap_std::fs::{Dir, FileType, Metadata, MetadataExt};

/// Offline, recall on open, and recall on data access.
const IN_CLOUD: u32 = 0x1000 | 0x4_0000 | 0x40_0000;

/// A real path. Its folder was reached through the handle, and can't be renamed while this is held.
struct Pinned {
    path: PathBuf,
    _folder: fs::File,
}

impl Pinned {
    fn folder(dir: &Dir, path: &Path) -> io::Result<Self> {
        let is_top = path.iter().all(|name| name == ".");
        let folder = if is_top { dir.try_clone()? } else { dir.open_dir(path)? }.into_std_file();
        Ok(Self { path: winx::file::get_file_path(&folder)?, _folder: folder })
    }

    fn entry(dir: &Dir, path: impl AsRef<Path>) -> io::Result<Self> {
        let (above, name) = path.as_ref().parent().zip(path.as_ref().file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let mut pinned = Self::folder(dir, above)?;
        pinned.path.push(name);
        Ok(pinned)
    }
}

pub fn entries(dir: &Dir, path: &Path) -> io::Result<impl Iterator<Item = io::Result<(OsString, FileType)>> + use<>> {
    Ok(fs::read_dir(&Pinned::folder(dir, path)?.path)?.map(|entry| {
        let entry = entry?;
        Ok((entry.file_name(), Metadata::from_just_metadata(entry.metadata()?).file_type()))
    }))
}

pub fn rename(old: &Dir, from: impl AsRef<Path>, new: &Dir, to: impl AsRef<Path>) -> io::Result<()> {
    fs::rename(&Pinned::entry(old, from)?.path, &Pinned::entry(new, to)?.path)
}

pub fn hard_link(old: &Dir, from: impl AsRef<Path>, new: &Dir, to: impl AsRef<Path>) -> io::Result<()> {
    fs::hard_link(&Pinned::entry(old, from)?.path, &Pinned::entry(new, to)?.path)
}

/// Or a link.
pub fn remove_file(dir: &Dir, path: impl AsRef<Path>) -> io::Result<()> {
    let Pinned { path, .. } = &Pinned::entry(dir, path)?;
    let found = path.symlink_metadata()?;
    if found.file_type().is_symlink_dir() {
        return fs::remove_dir(path);
    }
    // FAT drives and older servers remove no file that is marked read-only.
    fs::remove_file(path).or_else(|error| {
        if !found.permissions().readonly() {
            return Err(error);
        }
        let mut writable = found.permissions();
        #[expect(clippy::permissions_set_readonly_false)]
        writable.set_readonly(false);
        fs::set_permissions(path, writable)?;
        fs::remove_file(path).inspect_err(|_| drop(fs::set_permissions(path, found.permissions())))
    })
}

pub fn remove_folder(dir: &Dir, path: impl AsRef<Path>) -> io::Result<()> {
    fs::remove_dir(&Pinned::entry(dir, path)?.path)
}

pub fn make_folder(dir: &Dir, path: impl AsRef<Path>) -> io::Result<()> {
    fs::create_dir(&Pinned::entry(dir, path)?.path)
}

pub fn set_read_only(dir: &Dir, path: &Path, is_read_only: bool) -> io::Result<()> {
    let Pinned { path, .. } = &Pinned::entry(dir, path)?;
    let mut permissions = path.symlink_metadata()?.permissions();
    permissions.set_readonly(is_read_only);
    fs::set_permissions(path, permissions)
}

/// Whether the file's content is in the cloud, so that reading would download it.
pub fn is_placeholder(_: &Dir, _: &OsStr, found: &Metadata) -> bool {
    found.file_attributes() & IN_CLOUD != 0
}

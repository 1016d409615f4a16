//! Tells a file or folder from another of the same name, and finds a folder that was renamed.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fmt, fs};

use cap_fs_ext::MetadataExt;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata};
use serde::{Deserialize, Serialize};

/// The search for a moved folder gives up after looking at so many names.
const MOST_VISITED: usize = 20_000;

/// Wine gives a file's last change for its birth.
static IS_WINE: LazyLock<bool> = LazyLock::new(|| cfg!(windows) && std::env::var_os("WINECONFIGDIR").is_some());

/// Stays with a file through a rename. An inode's number alone would not do, as it is given out again at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    inode: u64,
    /// Nanoseconds since 1970, or 0 where the drive doesn't say.
    born: i128,
}

impl Identity {
    pub fn of(found: &Metadata) -> Self {
        let born = found.created().ok().filter(|_| !*IS_WINE);
        Self { inode: found.ino(), born: born.map_or(0, |born| nanoseconds(born.into_std())) }
    }

    pub fn of_folder(path: &Path) -> Option<Self> {
        Dir::open_ambient_dir(path, ambient_authority()).and_then(|dir| dir.dir_metadata()).ok().as_ref().map(Self::of)
    }

    /// The reverse of `to_string`.
    pub fn parse(text: &str) -> Option<Self> {
        let (inode, born) = text.split_once(':')?;
        Some(Self { inode: inode.parse().ok()?, born: born.parse().ok()? })
    }

    /// Without this, an equal identity at another path may be a coincidence.
    pub fn born(self) -> Option<i128> {
        (self.born != 0).then_some(self.born)
    }

    /// Looks for the folder that was at `last_path`: beside that path first, then in the folders around it.
    pub fn find_near(self, last_path: &Path) -> Option<PathBuf> {
        self.born()?;
        let starts = last_path.ancestors().skip(1).filter(|above| above.is_dir() && above.parent().is_some());
        let (mut searched, mut visited) = (None, 0);
        for start in starts.take(2) {
            let mut pending = VecDeque::from([start.to_owned()]);
            while let Some(folder) = pending.pop_front() {
                for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                    visited += 1;
                    if visited > MOST_VISITED {
                        return None;
                    }
                    let path = entry.path();
                    if !is_visible_folder(&entry) || searched == Some(&*path) {
                        continue;
                    }
                    if Self::of_folder(&path) == Some(self) {
                        return Some(path);
                    }
                    pending.push_back(path);
                }
            }
            searched = Some(start);
        }
        None
    }
}

/// A folder in the wastebasket must not be found.
fn is_visible_folder(entry: &fs::DirEntry) -> bool {
    !entry.file_name().to_string_lossy().starts_with(['.', '$']) && entry.file_type().is_ok_and(|kind| kind.is_dir())
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.inode, self.born)
    }
}

/// Since 1970.
pub fn nanoseconds(moment: SystemTime) -> i128 {
    match moment.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().cast_signed(),
        Err(before) => -before.duration().as_nanos().cast_signed(),
    }
}

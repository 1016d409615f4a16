//! Visits folders through the handle, never following a link.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use cap_fs_ext::MetadataExt;
use cap_std::fs::FileType;

use crate::beneath;
use crate::place::is_git;
use crate::{DEEPEST_PATH, Folder, Place};

pub const REBUILDABLE_NAMES: [&str; 2] = ["node_modules", "__pycache__"];
/// A folder that holds one of these is a virtual environment or a cache.
pub const REBUILDABLE_MARKS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];

impl Folder {
    /// Sorted by name.
    pub(crate) fn children(&self, folder: &Place) -> io::Result<Vec<(Place, FileType)>> {
        let with_kind = |(name, kind): (OsString, FileType)| {
            let place = folder.join(name);
            let listed = Some(kind).filter(|kind| *kind != FileType::unknown());
            let kind = listed.or_else(|| Some(self.dir.symlink_metadata(place.path()).ok()?.file_type()))?;
            Some((place, kind))
        };
        let mut found: Vec<_> = beneath::entries(&self.dir, folder.path())?.flatten().filter_map(with_kind).collect();
        found.sort_unstable_by(|a, b| a.0.name().cmp(b.0.name()));
        Ok(found)
    }

    /// Whether its content is in the cloud, so that reading would download it.
    pub fn is_placeholder(&self, file: &Place) -> bool {
        let found = self.dir.symlink_metadata(file.path());
        found.is_ok_and(|found| beneath::is_placeholder(&self.dir, file.path().as_os_str(), &found))
    }

    /// Whether programs made this folder for themselves. Lists and searches pass over such folders.
    pub(crate) fn is_machine_made(&self, folder: &Place) -> bool {
        !folder.is_root()
            && (is_git(folder.name())
                || REBUILDABLE_NAMES.iter().any(|name| folder.name() == *name)
                || REBUILDABLE_MARKS.iter().any(|mark| self.dir.is_file(folder.join(mark).path())))
    }

    /// Whether the place is such a folder, or lies in one.
    pub(crate) fn is_in_machine_made(&self, place: &Place) -> bool {
        place.0.ancestors().any(|above| self.is_machine_made(&Place(above.to_owned())))
    }

    /// Whether writing the file changes such a folder, or makes one.
    pub fn bears_on_machine_made(&self, file: &Place) -> bool {
        self.is_in_machine_made(file) || REBUILDABLE_MARKS.iter().any(|mark| file.name() == *mark)
    }

    /// The file's hard links in the folder, outside git's data. Finding them takes a walk, so only a file that has any
    /// pays for one.
    pub fn other_names(&self, file: &Place) -> Vec<Place> {
        let Ok(own) = self.dir.symlink_metadata(file.path()) else { return Vec::new() };
        let missing = if own.is_file() { own.nlink().saturating_sub(1) as usize } else { 0 };
        let is_same = |place: &Place| {
            self.dir
                .symlink_metadata(place.path())
                .is_ok_and(|found| (found.dev(), found.ino()) == (own.dev(), own.ino()))
        };
        let (mut names, mut pending) = (Vec::new(), vec![Place::default()]);
        while let Some(folder) = pending.pop().filter(|_| names.len() < missing) {
            for (place, kind) in self.children(&folder).unwrap_or_default() {
                if kind.is_dir() && !is_git(place.name()) && place.0.iter().count() <= DEEPEST_PATH {
                    pending.push(place);
                } else if kind.is_file() && place != *file && is_same(&place) {
                    names.push(place);
                }
            }
        }
        names
    }

    /// Where git keeps its data, given the paths of everything called `.git`.
    pub fn git_data(&self, named_git: &[PathBuf]) -> Vec<Place> {
        named_git.iter().flat_map(|path| self.git_targets(&Place(path.clone()))).collect()
    }

    /// A `.git` can be a link, or a file that names the real place. Only what is inside the folder counts.
    pub(crate) fn git_targets(&self, git: &Place) -> Vec<Place> {
        let Ok(real) = self.follow(Place::default(), git.path()) else { return Vec::new() };
        let pointer = self.read_start(&real, 4096).ok().and_then(|(bytes, _)| String::from_utf8(bytes).ok());
        let named =
            pointer.and_then(|text| self.follow(git.parent(), text.strip_prefix("gitdir:")?.trim().as_ref()).ok());
        [real].into_iter().chain(named).filter(|place| !place.is_root() && self.dir.exists(place.path())).collect()
    }

    /// Also finds git's data where it goes by another name.
    pub fn belongs_to_git(&self, place: &Place) -> bool {
        let mut targets = place.0.ancestors().skip(1).flat_map(|above| self.git_targets(&Place(above.join(".git"))));
        place.is_git_data() || targets.any(|data| place.0.starts_with(data.0))
    }
}

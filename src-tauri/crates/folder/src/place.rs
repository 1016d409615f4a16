//! Turns a path as it was typed into the place in the folder that it means.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

use crate::beneath;
use crate::listings::Listings;
use crate::names::{appearance, folded, misleads_windows};
use crate::{FileError, Folder};

const MOST_LINKS: usize = 40;
/// In folders. Each level takes stack and a descriptor when the folder is scanned.
pub const DEEPEST_PATH: usize = 100;
/// In bytes. With a last name and the folder's own path, this stays under the system's limit.
pub const LONGEST_PATH: usize = 3000;

/// A path below the folder, with links followed and names spelled as on disk. It need not exist.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(pub(crate) PathBuf);

impl Place {
    pub fn is_root(&self) -> bool {
        self.0.as_os_str().is_empty()
    }

    pub fn is_git_data(&self) -> bool {
        self.0.iter().any(is_git)
    }

    pub fn path(&self) -> &Path {
        if self.is_root() { Path::new(".") } else { &self.0 }
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        self.0.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn parent(&self) -> Self {
        Self(self.0.parent().map(Path::to_owned).unwrap_or_default())
    }

    pub(crate) fn join(&self, name: impl AsRef<Path>) -> Self {
        Self(self.0.join(name))
    }

    pub(crate) fn name(&self) -> &OsStr {
        self.0.file_name().unwrap_or_default()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/"))
    }
}

/// In any case, as some file systems don't tell `.GIT` from `.git`.
pub fn is_git(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}

impl Folder {
    /// This only finds the real name. Confinement doesn't rest on it, but on the handle that every access uses.
    pub fn locate(&self, typed: &str) -> Result<Place, FileError> {
        self.locate_among(typed, &mut Listings::default())
    }

    pub(crate) fn locate_among(&self, typed: &str, listings: &mut Listings) -> Result<Place, FileError> {
        if typed == "~" || typed.starts_with("~/") || typed.starts_with("~\\") {
            return Err(FileError::Outside);
        }
        self.follow_among(Place::default(), Path::new(typed), listings)
    }

    pub(crate) fn follow(&self, place: Place, path: &Path) -> Result<Place, FileError> {
        self.follow_among(place, path, &mut Listings::default())
    }

    fn follow_among(&self, mut place: Place, path: &Path, listings: &mut Listings) -> Result<Place, FileError> {
        let (mut pending, mut links) = (Vec::new(), 0);
        self.queue(path, &mut place, &mut pending)?;
        while let Some(name) = pending.pop() {
            if name == ".." {
                place.0.pop().then_some(()).ok_or(FileError::Outside)?;
                continue;
            }
            if place.0.iter().count() > DEEPEST_PATH || place.0.as_os_str().len() > LONGEST_PATH {
                return Err(FileError::TooDeep);
            }
            let next = place.join(self.spelling(&place, name, listings)?);
            if !self.dir.symlink_metadata(next.path()).is_ok_and(|found| found.is_symlink()) {
                place = next;
                continue;
            }
            links += 1;
            if links > MOST_LINKS {
                return Err(FileError::Io(io::Error::other("its links go round in a circle")));
            }
            self.queue(&self.dir.read_link_contents(next.path())?, &mut place, &mut pending)?;
        }
        Ok(place)
    }

    /// Puts the path's names on the stack, first name on top.
    fn queue(&self, mut path: &Path, place: &mut Place, pending: &mut Vec<OsString>) -> Result<(), FileError> {
        if path.has_root() {
            path =
                [&self.root, &self.alias].into_iter().find_map(|root| below(path, root)).ok_or(FileError::Outside)?;
            *place = Place::default();
        }
        for component in path.components().rev() {
            match component {
                Component::Normal(_) | Component::ParentDir => pending.push(component.as_os_str().to_owned()),
                Component::CurDir => {}
                Component::Prefix(_) | Component::RootDir => return Err(FileError::Outside),
            }
        }
        Ok(())
    }

    /// The name on disk that `name` means, or else `name` itself. Undo and protection go by the one on disk.
    fn spelling(&self, parent: &Place, name: OsString, listings: &mut Listings) -> Result<OsString, FileError> {
        let exists = |name: &OsStr| self.dir.symlink_metadata(parent.join(name).path()).is_ok();
        let names = || beneath::entries(&self.dir, parent.path()).into_iter().flatten().flatten().map(|(name, _)| name);
        let text = name.to_string_lossy();
        if cfg!(windows) && misleads_windows(&text) {
            return Err(FileError::Io(io::Error::other("Windows doesn't allow that name")));
        }
        if !exists(&name) {
            let has_one_spelling = text.bytes().all(|byte| byte.is_ascii_graphic() && !b"'\"".contains(&byte));
            let alike = (!has_one_spelling).then(|| listings.of(parent, names).looking_like(&name));
            return Ok(alike.flatten().unwrap_or(name));
        }

        // Listing is slow, so only where the drive may ignore case or accents, or know the short name `GIT~1`.
        let other_cases = [text.to_uppercase(), text.to_lowercase()];
        let may_differ = cfg!(any(windows, target_os = "macos"))
            || other_cases.iter().any(|other| *other != text && exists(other.as_ref()));
        if !may_differ || listings.of(parent, names).has(&name) {
            return Ok(name);
        }
        let real = listings.of(parent, names).in_any_case(&name);
        real.ok_or_else(|| FileError::Io(io::Error::other("that is not the file's full name")))
    }
}

fn below<'a>(path: &'a Path, root: &Path) -> Option<&'a Path> {
    let (mut rest, seen) = (path.iter(), if cfg!(windows) { folded } else { appearance });
    root.iter().all(|name| rest.next().is_some_and(|own| seen(own) == seen(name))).then_some(rest.as_path())
}

//! Turns a path as it was typed into the place in the folder that it means.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

use unicode_normalization::UnicodeNormalization;

use crate::{FileError, Folder};

const MOST_LINKS: usize = 40;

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
        if typed == "~" || typed.starts_with("~/") {
            return Err(FileError::Outside);
        }
        self.follow(Place::default(), Path::new(typed))
    }

    pub(crate) fn follow(&self, mut place: Place, path: &Path) -> Result<Place, FileError> {
        let (mut pending, mut links) = (Vec::new(), 0);
        self.queue(path, &mut place, &mut pending)?;
        while let Some(name) = pending.pop() {
            if name == ".." {
                place.0.pop().then_some(()).ok_or(FileError::Outside)?;
                continue;
            }
            let next = place.join(self.spelling(&place, name));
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

    /// The name on disk that looks the same as `name`, or else `name` itself.
    fn spelling(&self, parent: &Place, name: OsString) -> OsString {
        let has_one_spelling = name.as_encoded_bytes().iter().all(u8::is_ascii_graphic);
        if has_one_spelling || self.dir.symlink_metadata(parent.join(&name).path()).is_ok() {
            return name;
        }
        let wanted = appearance(&name);
        let names = self.dir.read_dir(parent.path()).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter(|other| appearance(other) == wanted).min().unwrap_or(name)
    }
}

fn below<'a>(path: &'a Path, root: &Path) -> Option<&'a Path> {
    let mut rest = path.iter();
    root.iter().all(|name| rest.next().is_some_and(|own| appearance(own) == appearance(name))).then_some(rest.as_path())
}

/// macOS stores accents apart from their letters, and puts narrow spaces in the names of screenshots.
pub(crate) fn appearance(name: &OsStr) -> String {
    name.to_string_lossy().nfc().map(|letter| if letter.is_whitespace() { ' ' } else { letter }).collect()
}

//! File access confined to one folder.
//!
//! Every read and write goes through a handle on that folder, so no path or link can lead out of it.
//! This crate knows nothing of models, sandboxes or storage.

mod arrivals;
mod attributes;
pub mod beneath;
mod browse;
mod draft;
mod error;
mod find;
mod identity;
mod in_use;
mod list;
mod listings;
mod names;
mod place;
mod prose;
mod query;
mod read;
mod repository;
mod search;
mod stage;
mod text;
mod view;
mod walk;
mod watch;
mod write;

use std::io;
use std::path::{Path, PathBuf};

pub use arrivals::{Arrival, FilePattern};
pub use attributes::Attributes;
pub use browse::natural;
use cap_std::ambient_authority;
use cap_std::fs::Dir;
pub use draft::{Draft, is_draft, unless_unsupported};
pub use error::FileError;
pub use find::plain_letters;
pub use identity::{Identity, nanoseconds};
pub use in_use::{InUse, is_locked};
use kalfa_protocol::{Failure, Problem};
pub use list::Overview;
pub use place::{DEEPEST_PATH, LONGEST_PATH, Place, is_git};
pub use query::{LONGEST_PATTERN, Query};
pub use read::{Page, Span, hash};
pub use repository::OpenRepository;
use same_file::Handle;
pub use search::{Extract, Hit, SearchResult};
pub use stage::{Batch, EntryKind, Facts, LARGEST_STAGE, Stage, Writing};
pub use view::{LARGEST_PICTURE, text_of, view_of};
pub use walk::{REBUILDABLE_MARKS, REBUILDABLE_NAMES};
pub use watch::{Change, Watcher};
pub use write::{Edit, LARGEST_EDITABLE, Written};

/// Asked now and then by slow work, which ends with [`FileError::Stopped`] once it says yes.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// An open folder. Holding one keeps a drive from being ejected, so it is held only while it is used.
#[derive(Debug)]
pub struct Folder {
    root: PathBuf,
    /// The path as it was given, which may pass through links.
    alias: PathBuf,
    dir: Dir,
    opened: Handle,
    identity: Identity,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let open = || {
            let root = dunce::canonicalize(path)?;
            if root.to_str().is_none() {
                return Err(io::Error::other("its path is not valid Unicode; rename it"));
            }
            let dir = Dir::open_ambient_dir(&root, ambient_authority())?;
            beneath::entries(&dir, Path::new(".")).map(drop)?;
            let opened = Handle::from_file(dir.try_clone()?.into_std_file())?;
            let identity = Identity::of(&dir.dir_metadata()?);
            Ok(Self { root, alias: std::path::absolute(path)?, dir, opened, identity })
        };
        open().map_err(|error: io::Error| {
            let path = path.display().to_string();
            match error.kind() {
                io::ErrorKind::NotFound => Problem::FolderMissing { path }.into(),
                _ => Problem::FolderUnreadable { path }.because(error),
            }
        })
    }

    /// Absolute, free of links and valid Unicode.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn identity(&self) -> Identity {
        self.identity
    }

    pub fn handle(&self) -> &Dir {
        &self.dir
    }

    /// Fails once the folder has been renamed, removed, replaced or unplugged.
    pub fn check(&self) -> Result<(), Failure> {
        if self.root.is_dir() && Handle::from_path(&self.root).is_ok_and(|now| now == self.opened) {
            return Ok(());
        }
        Err(Problem::FolderMissing { path: self.root.display().to_string() }.into())
    }
}

//! The single changes of a restore: making a path what is wanted, renaming it, and joining its hard links.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};

use cap_fs_ext::{DirExt, FollowSymlinks, MetadataExt, OpenOptionsFollowExt};
use cap_std::fs::{Dir, OpenOptions};
use kalfa_folder::beneath;
use kalfa_folder::{Draft, Identity, unless_unsupported};

use super::step::Step;
use crate::key::Key;
use crate::modes::CHANGE;
use crate::node::{Content, Hash, Node, is_already};
use crate::site::Site;
use crate::stamp::Time;
use crate::{Error, Result, system};

impl Site {
    pub(super) fn make(&self, step: &mut Step) -> Result<()> {
        let (Some(wanted), key) = (&step.wanted, &step.record.key) else { return Ok(()) };
        if is_already(&step.present, &step.wanted) {
            return Ok(());
        }
        let has_content = step.present.as_ref().is_some_and(|present| {
            present.has_content_of(wanted)
                && (present.hash() == wanted.hash() || present.identity() == wanted.identity())
        });
        // A new mode or time would reach its hard links too.
        let is_shared = has_content
            && step.may_discard
            && wanted.hash().is_some()
            && self.root.symlink_metadata(key.path())?.nlink() > 1;
        match wanted.content {
            Content::File { hash, modified, .. } if !has_content || is_shared => {
                self.write_file(step, wanted, &hash, modified)?;
                self.modes.forget(key, None);
            }
            _ => {
                if !has_content {
                    self.create(key, wanted)?;
                }
                self.set_properties(key, wanted)?;
            }
        }
        step.present = Some(wanted.clone());
        Ok(())
    }

    fn write_file(&self, step: &Step, node: &Node, hash: &Hash, modified: Time) -> Result<()> {
        let (parent, name) = (self.parent(&step.record.key)?, step.record.key.name());
        let mut draft = match Draft::create(&parent, name, true) {
            // A file that all may write can lie in a folder that is somebody else's.
            Err(error) if error.kind() == ErrorKind::PermissionDenied && step.present.is_some() => {
                self.store.read_blob(&self.db, hash, io::sink())?;
                self.check_may_discard(step)?;
                let file =
                    parent.open_with(name, OpenOptions::new().write(true).truncate(true).follow(FollowSymlinks::No))?;
                self.store.read_blob(&self.db, hash, file)?;
                return Ok(system::set_modified(&parent, name, modified)?);
            }
            draft => draft?,
        };
        self.store.read_blob(&self.db, hash, &mut draft.file)?;
        Draft::set_owner(&draft.file, node.owner);
        unless_unsupported(node.attributes.iter().try_for_each(|all| all.give_to(&draft.file)))?;
        self.check_may_discard(step)?;
        Ok(system::replace(&parent, draft, name, node.permissions, modified)?)
    }

    /// For anything but a file.
    fn create(&self, key: &Key, node: &Node) -> Result<()> {
        let (parent, name) = (self.parent(key)?, key.name());
        match &node.content {
            Content::Folder => {
                // It may have been made on the way to something inside it.
                beneath::make_folder(&parent, name)
                    .or_else(|error| parent.open_dir_nofollow(name).map(drop).map_err(|_| error))?;
                #[cfg(unix)]
                Draft::set_owner(&parent.open(name)?, node.owner);
            }
            Content::Link { target } => system::make_link(&parent, name, system::os_str(target))?,
            #[cfg(target_os = "linux")]
            Content::Special { kind } => {
                let kind = rustix::fs::FileType::from_raw_mode(*kind);
                rustix::fs::mknodat(&parent, name, kind, rustix::fs::Mode::empty(), 0).map_err(io::Error::from)?;
            }
            _ => return Err(io::Error::other("it could not be moved back").into()),
        }
        Ok(())
    }

    fn set_properties(&self, key: &Key, node: &Node) -> Result<()> {
        if let Content::Link { .. } = node.content {
            return Ok(());
        }
        let parent = self.parent(key)?;
        if let Some(attributes) = node.attributes.as_ref().filter(|_| cfg!(unix)) {
            // Attributes can be set only on what may be written.
            self.modes.loosen(key, system::mode(&parent.symlink_metadata(key.name())?), CHANGE)?;
            unless_unsupported(attributes.give_to(&system::open_plain(&parent, key.name().as_ref())?))?;
        }
        if node.is_folder() {
            return self.modes.set_later(key, node.permissions);
        }
        self.modes.set_now(key, node.permissions)?;
        Ok(node.size_and_time().map_or(Ok(()), |(_, modified)| system::set_modified(&parent, key.name(), modified))?)
    }

    /// Makes two names one file again, if they were one and are equal now.
    pub(super) fn rejoin_twin(&self, step: &Step) -> Result<()> {
        let (Some(twin), key) = (step.wanted.as_ref().and_then(|node| node.twin.as_ref()), &step.record.key) else {
            return Ok(());
        };
        let identity = |key: &Key| self.root.symlink_metadata(key.path()).ok().as_ref().map(Identity::of);
        let is_restored = |key: &Key| self.look(&(key.clone(), None)).map(|found| is_already(&found, &step.wanted));
        if identity(twin) != identity(key) && is_restored(twin)? && is_restored(key)? {
            unless_unsupported(Draft::link(&self.root, twin.path(), &self.parent(key)?, key.name()))?;
        }
        Ok(())
    }

    /// The folder that holds the path, open for changes. It is made if it is missing.
    pub(super) fn parent(&self, key: &Key) -> Result<Dir> {
        let above = key.parent().unwrap_or_default();
        match self.open_folder(&above, CHANGE) {
            Err(Error::Io(error)) if error.kind() == ErrorKind::NotFound && !above.is_root() => {
                beneath::make_folder(&self.parent(&above)?, above.name())?;
                self.open_folder(&above, CHANGE)
            }
            other => other,
        }
    }

    /// Never replaces anything.
    pub(super) fn rename(&self, from: &Key, to: &Key) -> Result<()> {
        let (old, new) = (self.parent(from)?, self.parent(to)?);
        // A folder holds a link to its parent, so moving it writes to it.
        let found = old.symlink_metadata(from.name())?;
        if found.is_dir() {
            self.modes.loosen(from, system::mode(&found), CHANGE)?;
        }
        system::rename(&old, from.name(), &new, to.name())?;
        self.modes.forget(from, Some(to));
        Ok(())
    }

    pub(super) fn set_aside(&self, key: &Key) -> Result<()> {
        self.rename_with_note(key, &key.parent().unwrap_or_default(), self.word_for_mine).map(drop)
    }

    /// Gives it a free name such as `name (word 2).ext` in `folder`.
    pub(super) fn rename_with_note(&self, key: &Key, folder: &Key, word: &str) -> Result<Key> {
        let (path, mut number) = (key.path(), 0);
        loop {
            number += 1;
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let mut name = OsString::from(&stem[..stem.floor_char_boundary(200)]);
            name.push(if number == 1 { format!(" ({word})") } else { format!(" ({word} {number})") });
            name.extend(path.extension().into_iter().flat_map(|extension| [OsStr::new("."), extension]));
            let new = folder.join(&name);
            match self.rename(key, &new) {
                Err(Error::Io(error)) if error.kind() == ErrorKind::AlreadyExists => {}
                other => return other.map(|()| new),
            }
        }
    }
}

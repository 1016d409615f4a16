//! Looks at single paths, where a scan of the whole folder would be too much.

use std::io;

use cap_fs_ext::DirExt;
use cap_std::fs::Dir;
use kalfa_folder::Draft;
use kalfa_protocol::NoCopy;

use crate::capture::{Candidate, Occasion, unreadable};
use crate::key::Key;
use crate::locks::Lock;
use crate::modes::{CHANGE, LIST};
use crate::node::{BundleKind, Content, Node, State};
use crate::scan::{self, folder_node, is_gone, unread_node};
use crate::site::Site;
use crate::stamp::Stamp;
use crate::{Error, Observer, Result, blobs, format_1, system};

/// A path, and whether a folder there is taken as a whole.
pub(crate) type Target = (Key, Option<BundleKind>);

enum Sight {
    Known(State),
    Unread(Candidate),
}

impl Site {
    /// Opens a folder without following any link, with the `needed` rights on it.
    pub fn open_folder(&self, key: &Key, needed: u32) -> Result<Dir> {
        let Some(above) = key.parent() else {
            self.modes.loosen(key, system::mode(&self.root.dir_metadata()?), needed)?;
            return Ok(self.root.try_clone()?);
        };
        let parent = self.open_folder(&above, LIST)?;
        let found = parent.symlink_metadata(key.name())?;
        if !found.is_dir() {
            return Err(io::Error::from(io::ErrorKind::NotADirectory).into());
        }
        self.modes.loosen(key, system::mode(&found), needed)?;
        Ok(parent.open_dir_nofollow(key.name())?)
    }

    /// The path's state, with a hash for which there need not be a copy.
    pub fn look(&self, target: &Target) -> Result<State> {
        let candidate = match self.glance(target, true)? {
            Sight::Known(state) => return Ok(state),
            Sight::Unread(candidate) => candidate,
        };
        if candidate.stamp.size > self.store.limits.largest_file {
            return Ok(Some(Node::bare(&candidate.stamp, NoCopy::TooLarge)));
        }
        match self.reader().open(&candidate) {
            Ok(file) => Ok(Some(candidate.node(&file, blobs::pour(&file, io::sink(), Observer::NONE)?))),
            Err(error) => unreadable(&candidate, error),
        }
    }

    /// The paths' states, with their contents in the store. The lock must be kept until something refers to them.
    pub fn save(
        &self,
        keys: impl IntoIterator<Item = Key>,
        may_loosen: bool,
        occasion: Occasion,
    ) -> Result<(Vec<(Key, State)>, Lock)> {
        let (mut states, mut candidates) = (Vec::new(), Vec::new());
        for key in keys {
            match self.glance(&(key.clone(), None), may_loosen)? {
                Sight::Known(state) => states.push((key, state)),
                Sight::Unread(candidate) => candidates.push(candidate),
            }
        }
        let (read, lock) = self.capture(&mut candidates, 0, occasion, Observer::NONE)?;
        states.extend(candidates.into_iter().map(|candidate| candidate.key).zip(read));
        Ok((states, lock))
    }

    /// For a path that was being written when Kalfa died.
    pub fn clear_draft(&self, key: &Key) {
        if let Ok(parent) = self.open_folder(&key.parent().unwrap_or_default(), CHANGE) {
            Draft::clear(&parent, key.name());
        }
    }

    fn glance(&self, target: &Target, may_loosen: bool) -> Result<Sight> {
        if self.is_misspelt(&target.0) {
            return Ok(Sight::Known(None));
        }
        match self.glance_or_fail(target, may_loosen) {
            Err(Error::Io(error)) if is_gone(&error) => Ok(Sight::Known(None)),
            // A folder above it is somebody else's, so nothing is known of it, and nothing can be done to it.
            Err(Error::Io(error)) if error.kind() == io::ErrorKind::PermissionDenied => {
                Ok(Sight::Known(Some(Node::bare(&Stamp::default(), NoCopy::Unreadable))))
            }
            other => other,
        }
    }

    fn glance_or_fail(&self, (key, bundle): &Target, may_loosen: bool) -> Result<Sight> {
        let parent = self.open_folder(&key.parent().unwrap_or_default(), LIST)?;
        let found = parent.symlink_metadata(key.name())?;
        let mut stamp = Stamp::of(&found);
        stamp.mode = stamp.mode & !0o7777 | self.modes.real(key, stamp.mode);
        if !found.is_dir() {
            let unread =
                || Sight::Unread(Candidate { key: key.clone(), stamp, group: None, is_urgent: true, may_loosen });
            return Ok(unread_node(&parent, key.name(), &found)?.map_or_else(unread, |node| Sight::Known(Some(node))));
        }
        let node = match *bundle {
            None => match parent.open_dir_nofollow(key.name()) {
                Ok(dir) => folder_node(&dir, &stamp),
                Err(_) => Node::new(&stamp, Content::Folder),
            },
            Some(kind) => {
                let listed = scan::open(&parent, key.name(), |_| {})?.filter(|_| kind != BundleKind::Unreadable);
                let fingerprint = listed.map_or(0, |(dir, names)| format_1::fingerprint(&dir, &names, 0));
                Node::new(&stamp, Content::Bundle { kind, identity: stamp.identity, fingerprint })
            }
        };
        Ok(Sight::Known(Some(node)))
    }
}

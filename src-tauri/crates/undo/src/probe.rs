//! Looks at single paths, where a scan of the whole folder would be too much.

use std::io;

use cap_fs_ext::DirExt;
use cap_std::fs::Dir;
use kalfa_protocol::NoCopy;

use crate::capture::{Candidate, copied, unreadable};
use crate::held::Site;
use crate::key::Key;
use crate::locks::Lock;
use crate::modes::LIST;
use crate::node::{BundleKind, Content, Node, State};
use crate::scan::{self, is_gone, unread_node};
use crate::stamp::Stamp;
use crate::{Error, Observer, Result, blobs, system};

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
            Ok(file) => {
                blobs::pour(file, io::sink(), Observer::NONE).map(|(hash, size)| Some(copied(&candidate, hash, size)))
            }
            Err(error) => unreadable(&candidate, error),
        }
    }

    /// The paths' states, with their contents in the store. The lock must be kept until something refers to them.
    pub fn save(&self, targets: &[Target], may_loosen: bool) -> Result<(Vec<(Key, State)>, Lock)> {
        let (mut states, mut candidates) = (Vec::new(), Vec::new());
        for target in targets {
            match self.glance(target, may_loosen)? {
                Sight::Known(state) => states.push((target.0.clone(), state)),
                Sight::Unread(candidate) => candidates.push(candidate),
            }
        }
        let (read, lock) = self.capture(&mut candidates, 0, true, Observer::NONE)?;
        states.extend(candidates.into_iter().map(|candidate| candidate.key).zip(read));
        Ok((states, lock))
    }

    fn glance(&self, (key, bundle): &Target, may_loosen: bool) -> Result<Sight> {
        let look = || -> Result<Sight> {
            let parent = self.open_folder(&key.parent().unwrap_or_default(), LIST)?;
            let found = parent.symlink_metadata(key.name())?;
            let mut stamp = Stamp::of(&found);
            stamp.mode = stamp.mode & !0o7777 | self.modes.real(key, stamp.mode);
            if !found.is_dir() {
                let unread = || Sight::Unread(Candidate { key: key.clone(), stamp, is_urgent: true, may_loosen });
                return Ok(
                    unread_node(&parent, key.name(), &found)?.map_or_else(unread, |node| Sight::Known(Some(node)))
                );
            }
            let Some(kind) = *bundle else { return Ok(Sight::Known(Some(Node::new(&stamp, Content::Folder)))) };
            let fingerprint = match scan::open(&parent, key.name())?.filter(|_| kind != BundleKind::Unreadable) {
                Some((dir, names)) => scan::fingerprint(&dir, &names, 0, Observer::NONE)?,
                None => 0,
            };
            Ok(Sight::Known(Some(Node::new(&stamp, Content::Bundle { kind, identity: stamp.identity, fingerprint }))))
        };
        match look() {
            Err(Error::Io(error)) if is_gone(&error) => Ok(Sight::Known(None)),
            other => other,
        }
    }
}

//! Opens read-only and unreadable things to their owner for a moment, and closes them again, even after a crash.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use cap_std::fs::Dir;
use parking_lot::Mutex;

use crate::db::encode;
use crate::key::Key;
use crate::{Result, system};

pub(crate) const READ: u32 = 0o400;
pub(crate) const LIST: u32 = 0o500;
pub(crate) const CHANGE: u32 = 0o700;

pub(crate) struct Modes {
    root: Dir,
    /// Each entry is written here before the mode is changed.
    journal: PathBuf,
    /// The permissions that each path is to end with.
    due: Mutex<BTreeMap<Key, u32>>,
}

impl Modes {
    /// Finishes what a crashed holder left.
    pub fn open(root: Dir, journal: PathBuf) -> Self {
        let (left, mut due) = (fs::read(&journal).unwrap_or_default(), BTreeMap::new());
        let mut rest = &left[..];
        while let Ok(((key, permissions), more)) = postcard::take_from_bytes::<(Key, u32)>(rest) {
            due.insert(key, permissions);
            rest = more;
        }
        let modes = Self { root, journal, due: Mutex::new(due) };
        modes.settle();
        modes
    }

    /// Makes sure that the owner has the `needed` bits. `mode` is what it has now.
    pub fn loosen(&self, key: &Key, mode: u32, needed: u32) -> Result<()> {
        if mode & needed != needed {
            self.promise(key, self.real(key, mode))?;
            // It may be somebody else's, in which case its other bits decide.
            self.set(key, mode | needed).ok();
        }
        Ok(())
    }

    /// Has `settle` give the path these permissions.
    fn promise(&self, key: &Key, permissions: u32) -> Result<()> {
        let mut due = self.due.lock();
        File::options().append(true).create(true).open(&self.journal)?.write_all(&encode(&(key, permissions))?)?;
        due.insert(key.clone(), permissions);
        Ok(())
    }

    /// The permissions that the path has when it isn't loosened.
    pub fn real(&self, key: &Key, mode: u32) -> u32 {
        self.due.lock().get(key).copied().unwrap_or(mode & 0o7777)
    }

    /// For a path that was removed or renamed, with all below it.
    pub fn forget(&self, gone: &Key, now_at: Option<&Key>) {
        let mut due = self.due.lock();
        let within = due.range(gone..).map(|(key, _)| key).take_while(|key| key.0.starts_with(&gone.0));
        for key in within.filter(|key| key.is_within(gone)).cloned().collect::<Vec<_>>() {
            if let (Some(permissions), Some(now_at)) = (due.remove(&key), now_at) {
                due.insert(Key([&now_at.0, &key.0[gone.0.len()..]].concat()), permissions);
            }
        }
    }

    /// Deepest first, while the folders above are still open.
    pub fn settle(&self) {
        let due = std::mem::take(&mut *self.due.lock());
        for (key, permissions) in due.iter().rev() {
            // If more than the owner's bits differ, something else has taken its place.
            let is_loosened = |mode: u32| (mode | CHANGE) & 0o7777 == permissions | CHANGE;
            if self
                .root
                .symlink_metadata(key.path())
                .is_ok_and(|found| !found.is_symlink() && is_loosened(system::mode(&found)))
                && self.set(key, *permissions).is_err()
            {
                tracing::warn!("a file's permissions were not put back");
            }
        }
        fs::remove_file(&self.journal).ok();
    }

    /// For a folder, which stays open until all inside it is done.
    pub fn set_later(&self, key: &Key, permissions: u32) -> Result<()> {
        if permissions & CHANGE == CHANGE && !self.due.lock().contains_key(key) {
            return Ok(self.set(key, permissions)?);
        }
        self.promise(key, permissions)?;
        Ok(self.set(key, permissions | CHANGE)?)
    }

    pub fn set_now(&self, key: &Key, permissions: u32) -> io::Result<()> {
        self.due.lock().remove(key);
        self.set(key, permissions)
    }

    fn set(&self, key: &Key, permissions: u32) -> io::Result<()> {
        system::set_mode(&self.root, key.path(), permissions)
    }
}

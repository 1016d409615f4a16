//! macOS and Windows deliver events late, and have no barrier but a file written into the folder.

use std::io;

use cap_std::fs::Dir;
use foldhash::{HashMap, HashSet};

use crate::key::Key;

pub(super) enum Source {}

impl Source {
    pub fn open() -> Option<Self> {
        None
    }

    pub fn watch(&self, _: &Dir) -> io::Result<i32> {
        match *self {}
    }

    pub fn drain(&self, _: &HashMap<i32, Key>) -> Option<HashSet<Key>> {
        match *self {}
    }
}

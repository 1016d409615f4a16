//! Which files are new to a routine.

use std::collections::{BTreeMap, BTreeSet};

use kalfa_folder::Arrival;
use kalfa_protocol::{Change, ChangeKind};
use serde::{Deserialize, Serialize};

/// In milliseconds. A younger file may still be being written.
const SETTLING_TIME: i64 = 5000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SeenFiles {
    paths: BTreeSet<String>,
    /// Files with a date still to come have no age. Each has its size, its date, and when it was first found so.
    arriving: BTreeMap<String, (u64, i64, i64)>,
}

impl SeenFiles {
    pub fn all_of(files: Vec<Arrival>) -> Self {
        Self { paths: files.into_iter().map(|file| file.path).collect(), ..Self::default() }
    }

    /// Gives those that are new and whole. `present` is all that is there, so what has gone is forgotten.
    pub fn take_new(&mut self, present: Vec<Arrival>, now: i64) -> Vec<String> {
        let (before, mut new) = (std::mem::take(self), Vec::new());
        for Arrival { path, size, modified } in present {
            let unchanged =
                before.arriving.get(&path).filter(|(old_size, date, _)| (*old_size, *date) == (size, modified));
            let found_at = unchanged.map_or(now, |(.., found_at)| now.min(*found_at));
            if !before.paths.contains(&path) {
                if now - modified.min(found_at) < SETTLING_TIME {
                    self.arriving.insert(path, (size, modified, found_at));
                    continue;
                }
                new.push(path.clone());
            }
            self.paths.insert(path);
        }
        new
    }

    pub fn forget(&mut self, paths: &[String]) {
        for path in paths {
            self.paths.remove(path);
        }
    }

    /// What a run has put there, or its undo has put back, is not new. A name that it has freed can be new again.
    pub fn note_own(&mut self, change: &Change) {
        let (gone, come) = match change.kind {
            ChangeKind::Created => (None, Some(&change.path)),
            ChangeKind::Moved => (change.from.as_ref(), Some(&change.path)),
            ChangeKind::Deleted => (Some(&change.path), None),
            ChangeKind::Modified => (None, None),
        };
        let (gone, come) = if change.undone { (come, gone) } else { (gone, come) };
        self.forget(gone.map_or(&[], std::slice::from_ref));
        self.paths.extend(come.cloned());
    }
}

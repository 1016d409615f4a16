//! What a call must be kept from, because undo could not take a change to it back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kalfa_protocol::{NoCopy, Uncovered, UncoveredFile};

use crate::key::Key;

pub(crate) const MOST_NAMED: usize = 20;

#[derive(Default)]
pub struct Guards {
    uncovered: BTreeMap<Key, NoCopy>,
    /// Everything called `.git`, relative to the folder.
    pub git: Vec<PathBuf>,
}

impl Guards {
    pub(crate) fn new(uncovered: impl IntoIterator<Item = (Key, NoCopy)>, git: Vec<PathBuf>) -> Self {
        Self { uncovered: uncovered.into_iter().collect(), git }
    }

    /// The files without a copy at or below `path`.
    pub fn uncovered(&self, path: &Path) -> Uncovered {
        self.uncovered_among(&[path.to_owned()])
    }

    pub fn uncovered_among(&self, paths: &[PathBuf]) -> Uncovered {
        let tops: foldhash::HashSet<Key> = paths.iter().map(|path| Key::of(path)).collect();
        let is_within = |key: &Key| tops.contains(key) || key.ancestors().any(|above| tops.contains(&above));
        let within = || self.uncovered.iter().filter(|(key, _)| is_within(key));
        let first = within().take(MOST_NAMED).map(|(key, why)| UncoveredFile { path: key.to_string(), why: *why });
        Uncovered { count: within().count() as u64, first: first.collect() }
    }

    /// For when the person has allowed changes there.
    pub fn release(&mut self, path: &Path) {
        let top = Key::of(path);
        self.uncovered.retain(|key, _| !key.is_within(&top));
    }

    /// At most `most` paths that hold all files without a copy. Where there are more, the deepest give way to their folders.
    pub fn protected(&self, most: usize) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = self.uncovered.keys().map(|key| key.path().to_owned()).collect();
        paths.sort_unstable();
        while paths.len() > most {
            let deepest = paths.iter().map(|path| path.iter().count()).max().unwrap_or(0);
            for path in paths.iter_mut().filter(|path| path.iter().count() == deepest) {
                path.pop();
            }
            paths.dedup();
        }
        paths
    }
}

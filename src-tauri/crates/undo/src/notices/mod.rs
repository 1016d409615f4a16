//! What the system says has changed, so that a scan between two commands can leave out the rest.

#[cfg_attr(target_os = "linux", path = "inotify.rs")]
#[cfg_attr(not(target_os = "linux"), path = "none.rs")]
mod source;

use cap_std::fs::Dir;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use self::source::Source;
use crate::key::Key;
use crate::scan::Within;

/// Watches are the user's to share among all their programs.
const MOST_WATCHED: usize = 30_000;

/// Paths at or below which something may have changed.
#[derive(Default)]
pub(crate) struct Scope(pub HashSet<Key>);

impl Scope {
    pub fn covers(&self, key: &Key) -> bool {
        self.0.contains(key) || self.is_above(key)
    }

    /// Without those that lie in another.
    pub fn tops(&self) -> Vec<&Key> {
        self.0.iter().filter(|key| !self.is_above(key)).collect()
    }

    fn is_above(&self, key: &Key) -> bool {
        key.ancestors().any(|above| self.0.contains(&above))
    }
}

pub(crate) struct Notices(Mutex<Option<Watches>>);

struct Watches {
    source: Source,
    folders: HashMap<i32, Key>,
    places: HashMap<Key, Within>,
}

impl Notices {
    /// The next scan must be a full one, which sets the watches.
    pub fn start() -> Self {
        let watches = |source| Watches { source, folders: HashMap::default(), places: HashMap::default() };
        Self(Mutex::new(Source::open().map(watches)))
    }

    /// Must come before the folder is listed. If one folder can't be watched, none is.
    pub fn watch(&self, dir: &Dir, key: &Key) {
        let mut all = self.0.lock();
        let Some(watches) = &mut *all else { return };
        match watches.source.watch(dir) {
            Ok(number) if watches.folders.len() < MOST_WATCHED => drop(watches.folders.insert(number, key.clone())),
            _ => *all = None,
        }
    }

    /// Keeps what a scan knows on entering the folder, for a later one that starts there.
    pub fn remember(&self, key: &Key, within: Within) {
        if let Some(watches) = &mut *self.0.lock() {
            watches.places.insert(key.clone(), within);
        }
    }

    pub fn within(&self, key: &Key) -> Option<Within> {
        self.0.lock().as_ref()?.places.get(key).copied()
    }

    /// What has changed since the last call. `None` if that isn't known.
    pub fn take(&self) -> Option<Scope> {
        let all = self.0.lock();
        let watches = all.as_ref().filter(|watches| !watches.places.is_empty())?;
        watches.source.drain(&watches.folders).map(Scope)
    }
}

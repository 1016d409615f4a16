//! On a drive that ignores case, `a.txt` is still found after it has become `A.txt`. Undo must see it as gone.

use foldhash::{HashMap, HashSet};
use kalfa_folder::beneath;

use crate::key::Key;
use crate::site::Site;

impl Site {
    /// Of the keys that differ only in case, notes those that the disk doesn't spell so. It replaces the earlier notes.
    pub fn mind_spellings<'a>(&self, keys: impl IntoIterator<Item = &'a Key>) {
        let mut alike = HashMap::<String, Vec<&Key>>::default();
        keys.into_iter().for_each(|key| alike.entry(key.to_string().to_uppercase()).or_default().push(key));
        let mut listings = HashMap::<Key, Option<HashSet<_>>>::default();
        let is_misspelt = |key: &&Key| {
            let listing = listings.entry(key.parent().unwrap_or_default()).or_insert_with_key(|parent| {
                beneath::entries(&self.root, parent.path()).ok()?.map(|entry| Some(entry.ok()?.0)).collect()
            });
            listing.as_ref().is_some_and(|names| !names.contains(key.name()))
        };
        *self.misspelt.lock() =
            alike.into_values().filter(|keys| keys.len() > 1).flatten().filter(is_misspelt).cloned().collect();
    }

    pub fn forget_spellings(&self) {
        self.misspelt.lock().clear();
    }

    pub fn is_misspelt(&self, key: &Key) -> bool {
        let misspelt = self.misspelt.lock();
        !misspelt.is_empty() && (misspelt.contains(key) || key.ancestors().any(|above| misspelt.contains(&above)))
    }
}

//! The folder as it was last seen. It is stored, so that an unchanged file is never read twice.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::AtomicU32;

use foldhash::{HashMap, HashSet};
use kalfa_folder::is_git;
use kalfa_protocol::{Coverage, NoCopy};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::blobs::{self, LARGEST_SMALL};
use crate::capture::Candidate;
use crate::db::encode;
use crate::guards::{Guards, MOST_NAMED};
use crate::key::Key;
use crate::narrowing::Narrowing;
use crate::node::{Content, Group, Node};
use crate::site::Site;
use crate::stamp::{Stamp, Time};
use crate::{Result, links};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub node: Node,
    pub stamp: Stamp,
    pub group: Option<Group>,
    /// The same stamp means the same content.
    pub is_settled: bool,
    /// The last scan that came by.
    #[serde(skip)]
    pub seen_in: AtomicU32,
}

impl Entry {
    pub fn new(node: Node, stamp: Stamp, group: Option<Group>) -> Self {
        Self { node, stamp, group, is_settled: false, seen_in: AtomicU32::new(0) }
    }

    pub fn copied_bytes(&self) -> u64 {
        self.node.hash().and(self.node.size()).unwrap_or(0)
    }

    fn is_notable(&self, key: &Key) -> bool {
        !self.node.has_copy() || self.stamp.links > 1 || self.stamp.size > LARGEST_SMALL || is_git(key.name())
    }
}

/// Entries to add or replace, and `None` for those that are gone.
pub(crate) type Delta = Vec<(Key, Option<Entry>)>;

#[derive(Default)]
pub(crate) struct Index {
    /// Changed only through `apply`, which keeps the next two in step.
    pub entries: HashMap<Key, Entry>,
    /// The few that every call has to consider. The rest cost nothing while they don't change.
    notable: HashSet<Key>,
    /// The size of all files that have a copy.
    pub copied_bytes: u64,
    pub scans: u32,
    /// When the scan began that it is from.
    pub looked_at: Time,
    pub narrowing: Option<Narrowing>,
}

impl Index {
    /// An entry that is damaged is left out, so its file is read again.
    pub fn load(db: &Connection, folder: i64) -> Result<Self> {
        let looked_at: i64 = db.query_row("SELECT looked_at FROM folders WHERE id = ?", [folder], |row| row.get(0))?;
        let mut select = db.prepare("SELECT path, entry FROM files WHERE folder = ?")?;
        let entries = select.query_map([folder], |row| {
            let (key, entry) = (Key(row.get(0)?), postcard::from_bytes(row.get_ref(1)?.as_blob()?).ok());
            Ok((key, entry))
        })?;
        let mut index = Self { looked_at: looked_at.into(), ..Self::default() };
        index.apply(entries.collect::<rusqlite::Result<_>>()?);
        Ok(index)
    }

    /// Has the next scan read again what has no copy, or has lost its row.
    pub fn load_checked(site: &Site) -> Result<Self> {
        let (mut index, small) = (Self::load(&site.db, site.id)?, blobs::all_small(&site.db)?);
        for entry in index.entries.values_mut() {
            entry.is_settled &= match entry.node.content {
                Content::File { hash, size, .. } => size > LARGEST_SMALL || small.contains(&hash),
                _ => false,
            };
        }
        Ok(index)
    }

    /// Has the next scan read again the large files whose copies are no longer whole.
    pub fn distrust_lost_chunks(&mut self, site: &Site) -> Result<()> {
        for key in &self.notable {
            if let Some(entry) = self.entries.get_mut(key)
                && let Some(hash) = entry.node.hash().filter(|_| entry.is_settled && entry.stamp.size > LARGEST_SMALL)
            {
                entry.is_settled = site.store.has_content(&site.db, &hash)?;
            }
        }
        Ok(())
    }

    pub fn save(db: &Connection, folder: i64, delta: &Delta, looked_at: Time) -> Result<()> {
        let mut put = db.prepare_cached("INSERT OR REPLACE INTO files (folder, path, entry) VALUES (?, ?, ?)")?;
        let mut remove = db.prepare_cached("DELETE FROM files WHERE folder = ? AND path = ?")?;
        for (key, entry) in delta {
            match entry {
                Some(entry) => put.execute(params![folder, key.0, encode(entry)?])?,
                None => remove.execute(params![folder, key.0])?,
            };
        }
        db.prepare_cached("UPDATE folders SET looked_at = ? WHERE id = ?")?.execute([looked_at as i64, folder])?;
        Ok(())
    }

    pub fn clear(db: &Connection, folder: i64) -> Result<()> {
        db.execute("DELETE FROM files WHERE folder = ?", [folder])?;
        Ok(())
    }

    pub fn apply(&mut self, delta: Delta) {
        self.entries.reserve(delta.len().saturating_sub(self.entries.len()));
        for (key, entry) in delta {
            if let Some(old) = self.entries.remove(&key) {
                self.copied_bytes -= old.copied_bytes();
                self.notable.remove(&key);
            }
            let Some(entry) = entry else { continue };
            self.copied_bytes += entry.copied_bytes();
            self.notable.extend(entry.is_notable(&key).then(|| key.clone()));
            self.entries.insert(key, entry);
        }
    }

    /// Those that have no copy or several names, are large, or are called `.git`.
    pub fn notable(&self) -> impl Iterator<Item = (&Key, &Entry)> {
        self.notable.iter().filter_map(|key| self.entries.get_key_value(key))
    }

    /// Everything called `.git`.
    pub fn git(&self) -> impl Iterator<Item = &Key> {
        self.notable.iter().filter(|key| is_git(key.name()))
    }

    pub fn node(&self, key: &Key) -> Option<&Node> {
        self.entries.get(key).map(|entry| &entry.node)
    }

    /// Says of each file that is to be read how much its copy matters.
    pub fn candidates(&self, unread: Vec<(Key, Stamp, Option<Group>)>, is_after_call: bool) -> Vec<Candidate> {
        let bare = self.notable().filter(|(_, entry)| entry.node.uncovered().is_some());
        let bare: HashSet<_> = bare.map(|(_, entry)| entry.stamp.identity).collect();
        let candidate = |(key, stamp, group): (Key, Stamp, _)| {
            let is_calls = is_after_call && !bare.contains(&stamp.identity);
            let had_copy = self.node(&key).is_some_and(Node::has_copy);
            Candidate { key, stamp, group, is_urgent: is_calls || had_copy, may_loosen: is_calls }
        };
        unread.into_iter().map(candidate).collect()
    }

    pub fn uncovered(&self) -> Vec<(Key, NoCopy)> {
        let bare = self.notable().filter_map(|(key, entry)| entry.node.uncovered().map(|why| (key.clone(), why)));
        bare.chain(links::linked_outside(self.notable().map(|(key, entry)| (key, entry.stamp)))).collect()
    }

    pub fn coverage(&self) -> Coverage {
        let uncovered = self.uncovered();
        let linked = uncovered.iter().filter(|(key, _)| self.node(key).is_some_and(Node::has_copy)).count();
        let files = self.entries.values().filter(|entry| entry.node.hash().is_some()).count() - linked;
        let is_rebuildable = |(key, entry): &(&Key, &Entry)| {
            entry.group.is_some_and(|group| !group.is_repository && group.length == key.0.len())
        };
        let rebuildable: BTreeSet<_> = self.entries.iter().filter(is_rebuildable).map(|(key, _)| key).collect();
        Coverage {
            files: files as u64,
            uncovered: Guards::new(uncovered, Vec::new()).uncovered(Path::new("")),
            rebuildable: rebuildable.into_iter().take(MOST_NAMED).map(Key::to_string).collect(),
        }
    }
}

//! The folder as it was last seen. It is stored, so that an unchanged file is never read twice.

use std::sync::atomic::AtomicU32;

use foldhash::HashMap;
use kalfa_protocol::{Coverage, NoCopy, Uncovered, UncoveredFile};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::db::encode;
use crate::key::Key;
use crate::node::{BundleKind, Content, Node};
use crate::stamp::Stamp;

const MOST_NAMED: usize = 20;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub node: Node,
    pub stamp: Stamp,
    /// The same stamp means the same content.
    pub is_settled: bool,
    /// The last scan that came by.
    #[serde(skip)]
    pub seen_in: AtomicU32,
}

impl Entry {
    pub fn new(node: Node, stamp: Stamp, is_settled: bool) -> Self {
        Self { node, stamp, is_settled, seen_in: AtomicU32::new(0) }
    }
}

/// Entries to add or replace, and `None` for those that are gone.
pub(crate) type Delta = Vec<(Key, Option<Entry>)>;

#[derive(Default)]
pub(crate) struct Index {
    pub entries: HashMap<Key, Entry>,
    pub scans: u32,
}

impl Index {
    pub fn load(db: &Connection, folder: i64) -> Result<Self> {
        let mut select = db.prepare("SELECT path, entry FROM files WHERE folder = ?")?;
        let entries = select.query_and_then([folder], |row| {
            let entry: Vec<u8> = row.get(1)?;
            Ok((Key(row.get(0)?), postcard::from_bytes(&entry)?))
        })?;
        Ok(Self { entries: entries.collect::<Result<_>>()?, scans: 0 })
    }

    pub fn save(db: &Connection, folder: i64, delta: &Delta) -> Result<()> {
        let mut put = db.prepare_cached("INSERT OR REPLACE INTO files (folder, path, entry) VALUES (?, ?, ?)")?;
        let mut remove = db.prepare_cached("DELETE FROM files WHERE folder = ? AND path = ?")?;
        for (key, entry) in delta {
            match entry {
                Some(entry) => put.execute(params![folder, key.0, encode(entry)?])?,
                None => remove.execute(params![folder, key.0])?,
            };
        }
        Ok(())
    }

    pub fn apply(&mut self, delta: Delta) {
        for (key, entry) in delta {
            match entry {
                Some(entry) => self.entries.insert(key, entry),
                None => self.entries.remove(&key),
            };
        }
    }

    pub fn node(&self, key: &Key) -> Option<&Node> {
        self.entries.get(key).map(|entry| &entry.node)
    }

    /// Sorted by path.
    pub fn uncovered(&self) -> Vec<(Key, NoCopy)> {
        let found = self.entries.iter().filter_map(|(key, entry)| entry.node.uncovered().map(|why| (key.clone(), why)));
        let mut found: Vec<_> = found.collect();
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        found
    }

    pub fn coverage(&self) -> Coverage {
        let files = self.entries.values().filter(|entry| matches!(entry.node.content, Content::File { .. })).count();
        let rebuildable = self.entries.iter().filter(|(_, entry)| entry.node.bundle() == Some(BundleKind::Rebuildable));
        let mut rebuildable: Vec<_> = rebuildable.map(|(key, _)| key.to_string()).collect();
        rebuildable.sort_unstable();
        rebuildable.truncate(MOST_NAMED);
        Coverage { files: files as u64, uncovered: summary(&self.uncovered()), rebuildable }
    }
}

pub(crate) fn summary(uncovered: &[(Key, NoCopy)]) -> Uncovered {
    let first = uncovered.iter().take(MOST_NAMED).map(|(key, why)| UncoveredFile { path: key.to_string(), why: *why });
    Uncovered { count: uncovered.len() as u64, first: first.collect() }
}

//! What format 1 stored: its upgrade, and the folders that it recorded whole, without a copy.

use std::ffi::OsString;

use cap_std::fs::Dir;
use kalfa_protocol::Direction;
use rayon::prelude::*;
use rusqlite::{Connection, params};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::db::{self, encode};
use crate::folder_lock::FolderLock;
use crate::index::Entry;
use crate::key::Key;
use crate::locks::path_name;
use crate::node::{BundleKind, Content, Node, State, alike, is_folder};
use crate::records::{self, Author, Record};
use crate::site::Pending;
use crate::stamp::{Identity, Stamp, Time};
use crate::{Observer, Result, listing, scan};

const TABLES: &str = "
    CREATE TABLE chunk_lists (hash BLOB PRIMARY KEY, chunks BLOB NOT NULL) STRICT;
    CREATE TABLE last_sweep (used INTEGER NOT NULL) STRICT;
    INSERT INTO last_sweep VALUES (0);
    ALTER TABLE tasks ADD COLUMN unlogged_restore BLOB;
    ALTER TABLE folders RENAME TO old_folders;
    CREATE TABLE folders (
        id INTEGER PRIMARY KEY,
        root TEXT NOT NULL,
        identity TEXT,
        lock TEXT NOT NULL,
        used_at INTEGER NOT NULL,
        looked_at INTEGER NOT NULL DEFAULT 0,
        pending BLOB,
        jobs_task TEXT,
        jobs_write_git INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    INSERT INTO folders (id, root, lock, used_at, pending, jobs_task)
        SELECT id, root, '', used_at, pending, jobs_task FROM old_folders;
    DROP TABLE old_folders;
";
/// So many rows are held in memory at once.
const PAGE: u32 = 5000;

// `postcard` stores a struct as the tuple of its fields.
type OldNode = (u32, (u32, u32), Content);
type OldState = Option<OldNode>;
type OldEntry = (OldNode, (Identity, u32, (u32, u32), u64, Time, Time), bool);
type OldRecord = (OldState, OldState, bool, bool, Option<OldState>, Option<OldState>);

#[derive(Deserialize)]
enum OldPending {
    Anything(String),
    Paths(String, Vec<(Key, OldState)>),
    Restore(String, Direction, Vec<i64>),
}

pub(crate) fn upgrade(db: &Connection) -> Result<()> {
    db.execute_batch(TABLES)?;
    let mut select = db.prepare("SELECT id, root FROM folders")?;
    let folders: Vec<(i64, String)> =
        select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<rusqlite::Result<_>>()?;
    for (id, root) in folders {
        // The lock keeps its name, since its file's time says when a crashed call ended.
        let identity = Identity::of_folder(root.as_ref()).map(|identity| identity.to_string());
        db.execute("UPDATE folders SET lock = ?, identity = ? WHERE id = ?", params![path_name(&root), identity, id])?;
        rewrite(db, ["files", "path", "entry"], &format!("folder = {id}"), |old| encode(&entry(old)))?;
    }
    rewrite(db, ["changes", "id", "record"], "true", |old| encode(&record(old)))?;
    rewrite(db, ["folders", "id", "pending"], "pending IS NOT NULL", |old| encode(&pending(old)))
}

/// Converts a column in the order of its table's key. A value that was damaged stays so.
fn rewrite<Old: DeserializeOwned>(
    db: &Connection,
    [table, key, column]: [&str; 3],
    only: &str,
    convert: impl Fn(Old) -> Result<Vec<u8>>,
) -> Result<()> {
    let sql = format!("SELECT {key}, {column} FROM {table} WHERE {only} AND {key} > ? ORDER BY {key} LIMIT {PAGE}");
    let mut select = db.prepare(&sql)?;
    let mut update = db.prepare(&format!("UPDATE {table} SET {column} = ? WHERE {only} AND {key} = ?"))?;
    // SQLite sorts every number before every blob.
    let mut last = rusqlite::types::Value::Integer(-1);
    loop {
        let page = select.query_map([&last], |row| Ok((row.get(0)?, row.get::<_, Vec<u8>>(1)?)))?;
        let page: Vec<_> = page.collect::<rusqlite::Result<_>>()?;
        if page.is_empty() {
            return Ok(());
        }
        for (key, stored) in page {
            if let Ok(old) = postcard::from_bytes(&stored) {
                update.execute(params![convert(old)?, key])?;
            }
            last = key;
        }
    }
}

fn node((permissions, owner, content): OldNode) -> Node {
    Node { permissions, owner, content, attributes: None, identity: None, twin: None }
}

fn state(old: OldState) -> State {
    old.map(node)
}

/// It isn't settled, so the next scan reads its attributes and links.
fn entry((old, (identity, mode, owner, size, modified, changed), _): OldEntry) -> Entry {
    let mut node = node(old);
    node.identity = node.hash().map(|_| identity);
    Entry::new(node, Stamp { identity, mode, owner, size, modified, changed, links: 1 }, None)
}

fn record((before, after, is_undone, is_doubtful, displaced_before, displaced_after): OldRecord) -> Record {
    let author = if is_doubtful { Author::Doubtful } else { Author::Task };
    let record = Record::new(Key::default(), state(before), state(after), author);
    Record {
        is_undone,
        displaced_before: displaced_before.map(state),
        displaced_after: displaced_after.map(state),
        ..record
    }
}

fn pending(old: OldPending) -> Pending {
    match old {
        OldPending::Anything(task) => Pending::Anything { task, writes_git: false },
        OldPending::Paths(task, before) => {
            Pending::Paths { task, before: before.into_iter().map(|(key, old)| (key, state(old))).collect() }
        }
        OldPending::Restore(task, direction, records) => Pending::Restore { task, direction, records },
    }
}

impl FolderLock {
    /// Gives a folder that the task made, and that was recorded whole, a record for each of its files. Undo then keeps
    /// them as it does any others.
    pub(crate) fn itemise_bundles(&mut self, task: &str) -> Result<()> {
        let all = records::load(&self.site.db, task)?;
        let is_made = |record: &&Record| {
            let kind = record.ends(Direction::Undo).0.as_ref().and_then(Node::bundle);
            let is_new = record.before.is_none() || is_folder(&record.before);
            is_new && !record.is_undone && kind.is_some_and(|kind| kind != BundleKind::Unreadable)
        };
        if !all.iter().any(|record| is_made(&record)) {
            return Ok(());
        }
        self.refresh(Observer::NONE)?;
        let (site, index) = self.site_and_index()?;
        for whole in listing::net(&all).iter().filter(|net| net.from.is_none()).map(|net| net.last).filter(is_made) {
            let expected = whole.ends(Direction::Undo).0;
            let present = site.look(&(whole.key.clone(), expected.as_ref().and_then(Node::bundle)))?;
            let author = if alike(&present, expected) { whole.author } else { Author::Doubtful };
            db::write(&site.db, |db| {
                for (key, entry) in index.entries.iter().filter(|(key, _)| key.is_within(&whole.key)) {
                    let record = Record::new(key.clone(), None, Some(entry.node.clone()), author);
                    let record = Record { group: entry.group, ..record };
                    match *key == whole.key {
                        true => Record { id: whole.id, before: whole.before.clone(), ..record }.update(db)?,
                        false => record.insert(db, task)?,
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// Changes with any name, size, mode or time inside, but not when the folder moves.
pub(crate) fn fingerprint(dir: &Dir, names: &[OsString], depth: usize) -> u64 {
    let of_one = |name: &OsString| {
        let Ok(found) = dir.symlink_metadata(name) else { return 0 };
        let stamp = Stamp::of(&found);
        let facts = match (found.is_dir() && depth < kalfa_folder::DEEPEST_PATH).then(|| scan::open(dir, name, |_| {}))
        {
            Some(Ok(Some((inner, names)))) => [fingerprint(&inner, &names, depth + 1), 0],
            _ => [stamp.size, stamp.modified as u64],
        };
        let mut hasher = blake3::Hasher::new();
        hasher.update(name.as_encoded_bytes()).update(&stamp.mode.to_le_bytes());
        hasher.update(facts.map(u64::to_le_bytes).as_flattened());
        hasher.finalize().as_bytes()[..8].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte))
    };
    names.par_iter().map(of_one).reduce(|| 0, u64::wrapping_add)
}

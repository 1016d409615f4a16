//! A folder's row in the store, and what is noted there of work under way.

use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use foldhash::HashSet;
use kalfa_folder::Folder;
use kalfa_protocol::Direction;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use crate::db::{self, encode};
use crate::key::Key;
use crate::locks::path_name;
use crate::modes::Modes;
use crate::node::State;
use crate::{Result, Store};

/// Finds a folder's row by its identity (`?1`), wherever it is now. An identity without a birth time (`?3`) counts only
/// at its own path (`?2`), and format 1 may have left none.
const IS_OWN: &str = "((identity = ?1 AND (?3 OR root = ?2)) OR (identity IS NULL AND root = ?2))";

/// The folder and the store, as every part of a snapshot or restore needs them.
pub(crate) struct Site {
    pub store: Store,
    pub db: Connection,
    /// The folder's id in the database.
    pub id: i64,
    pub root: Dir,
    pub root_path: PathBuf,
    /// Names the folder's locks. It stays the same when the folder is renamed.
    pub lock_name: String,
    pub modes: Modes,
    pub misspelt: Mutex<HashSet<Key>>,
    /// It goes into the name of a file that is kept beside the restored one.
    pub word_for_mine: &'static str,
}

/// What is under way. It is stored first, so that the next holder can finish it after a crash.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Pending {
    /// The stored index is the state before it.
    Anything {
        task: String,
        writes_git: bool,
    },
    Paths {
        task: String,
        before: Vec<(Key, State)>,
    },
    Restore {
        task: String,
        direction: Direction,
        records: Vec<i64>,
    },
    /// As `Paths`, for changes that are all or nothing.
    Batch {
        task: String,
        before: Vec<(Key, State)>,
    },
    /// A batch that didn't finish has been recorded, and is still to be taken back.
    TakeBack {
        task: String,
    },
}

/// Gives the folder's id and the name of its locks. Another folder at a known path gets a row of its own.
pub(crate) fn register(db: &Connection, folder: &Folder) -> Result<(i64, String)> {
    let (identity, root, is_sure) = names_of(folder);
    db::write(db, |db| {
        let sql =
            format!("SELECT id, lock FROM folders WHERE {IS_OWN} ORDER BY coalesce(pending, jobs_task) IS NULL, id");
        let known =
            db.query_row(&sql, params![identity, root, is_sure], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
        if let Some((id, lock)) = known {
            let sql = "UPDATE folders SET identity = ?, root = ?, used_at = ? WHERE id = ?";
            db.execute(sql, params![identity, root, db::millis(), id])?;
            return Ok((id, lock));
        }
        let lock = path_name(&format!("{identity} {root}"));
        let sql = "INSERT INTO folders (identity, root, lock, used_at) VALUES (?, ?, ?, ?)";
        db.execute(sql, params![identity, root, lock, db::millis()])?;
        Ok((db.last_insert_rowid(), lock))
    })
}

fn names_of(folder: &Folder) -> (String, String, bool) {
    (folder.identity().to_string(), folder.root().display().to_string(), folder.identity().born().is_some())
}

/// Whether one folder is the other, or holds it.
pub(crate) fn overlaps(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

impl Store {
    /// Whether a call or a restore was begun in the folder and not finished, or a job's changes may be unrecorded.
    pub fn has_pending(&self, root: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM folders WHERE root = ? AND coalesce(pending, jobs_task) IS NOT NULL";
        Ok(self.connect()?.prepare(sql)?.exists([root])?)
    }

    /// Finishes what a crash left in the folder, in one inside it or in one around it. What still runs is left alone.
    pub fn finish_abandoned(&self, folder: &Folder) -> Result<()> {
        if !self.exists() {
            return Ok(());
        }
        let (db, (identity, root, is_sure)) = (self.connect()?, names_of(folder));
        let mut select =
            db.prepare(&format!("SELECT root, {IS_OWN} IS TRUE FROM folders WHERE pending IS NOT NULL"))?;
        let rows = select.query_map(params![identity, root, is_sure], |row| Ok((row.get(0)?, row.get(1)?)))?;
        for (root, is_own) in rows.collect::<rusqlite::Result<Vec<(String, bool)>>>()? {
            if is_own {
                self.hold(folder)?;
            } else if overlaps(root.as_ref(), folder.root())
                && let Ok(other) = Folder::open(root.as_ref())
            {
                self.hold(&other)?;
            }
        }
        Ok(())
    }

    /// Takes the folder for the one that the tasks worked in, so that what a crash left of them is finished there.
    pub fn relocate(&self, tasks: &[String], folder: &Folder) -> Result<()> {
        if !self.exists() {
            return Ok(());
        }
        let (identity, root, _) = names_of(folder);
        let sql = "UPDATE folders SET identity = ?, root = ?
                   WHERE id = (SELECT folder FROM tasks WHERE id = ?) AND coalesce(pending, jobs_task) IS NOT NULL";
        db::write(&self.connect()?, |db| {
            Ok(tasks.iter().try_for_each(|task| db.execute(sql, params![identity, root, task]).map(drop))?)
        })
    }
}

impl Site {
    pub fn pending(&self) -> Result<Option<Pending>> {
        let sql = "SELECT pending FROM folders WHERE id = ?";
        let stored: Option<Vec<u8>> = self.db.query_row(sql, [self.id], |row| row.get(0))?;
        Ok(stored.as_deref().map(postcard::from_bytes).transpose()?)
    }

    pub fn set_pending(&self, pending: Option<&Pending>) -> Result<()> {
        let mut update = self.db.prepare_cached("UPDATE folders SET pending = ? WHERE id = ?")?;
        update.execute(params![pending.map(encode).transpose()?, self.id])?;
        Ok(())
    }
}

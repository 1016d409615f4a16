//! What each task changed.
//!
//! A path usually has one record per task. It gets another when the person changed it between two calls, so that
//! an undo goes back to their version first.

use kalfa_protocol::Direction;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use crate::db::{encode, millis};
use crate::key::Key;
use crate::node::{Hash, Node, State, alike, is_already};
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(skip)]
    pub id: i64,
    #[serde(skip)]
    pub key: Key,
    pub before: State,
    pub after: State,
    pub is_undone: bool,
    /// It may be the person's, since it happened after a crash. It counts as a conflict.
    pub is_doubtful: bool,
    /// What a restore found in place of `before` or `after`. The opposite restore puts that back.
    displaced_before: Option<State>,
    displaced_after: Option<State>,
}

impl Record {
    pub fn new(key: Key, before: State, after: State, is_doubtful: bool) -> Self {
        Self { id: 0, key, before, after, is_undone: false, is_doubtful, displaced_before: None, displaced_after: None }
    }

    /// What a restore expects to find, and what it leaves.
    pub fn ends(&self, direction: Direction) -> (&State, &State) {
        let before = self.displaced_before.as_ref().unwrap_or(&self.before);
        let after = self.displaced_after.as_ref().unwrap_or(&self.after);
        match direction {
            Direction::Undo => (after, before),
            Direction::Redo => (before, after),
        }
    }

    pub fn displace(&mut self, direction: Direction, found: State) {
        self.is_doubtful = false;
        match direction {
            Direction::Undo => self.displaced_after = Some(found),
            Direction::Redo => self.displaced_before = Some(found),
        }
    }

    pub fn hashes(&self) -> impl Iterator<Item = Hash> {
        let displaced = [&self.displaced_before, &self.displaced_after].into_iter().flatten();
        [&self.before, &self.after].into_iter().chain(displaced).flatten().filter_map(Node::hash)
    }

    pub fn update(&self, db: &Connection) -> Result<()> {
        db.prepare_cached("UPDATE changes SET record = ? WHERE id = ?")?.execute(params![encode(self)?, self.id])?;
        Ok(())
    }

    /// Joins it to the task's last record for its path, where that ended as this begins.
    pub fn add(self, db: &Connection, task: &str) -> Result<()> {
        let sql = "SELECT id, path, record FROM changes WHERE task = ? AND path = ? ORDER BY id DESC LIMIT 1";
        let last = db.prepare_cached(sql)?.query_and_then(params![task, self.key.0], read)?.next().transpose()?;
        // A task that goes on after an undo starts from where the undo left the path.
        if last.as_ref().is_some_and(|last| last.is_undone) {
            let undone = load_where(db, "task = ?1 AND path = ?2", params![task, self.key.0])?;
            undone.iter().filter(|record| record.is_undone).try_for_each(|record| record.remove(db))?;
            return self.add(db, task);
        }
        match last.filter(|last| !self.is_doubtful && alike(last.ends(Direction::Undo).0, &self.before)) {
            Some(last) if is_already(&self.after, last.ends(Direction::Undo).1) => last.remove(db),
            Some(last) => Self { after: self.after, displaced_after: None, ..last }.update(db),
            None => {
                db.prepare_cached("INSERT INTO changes (task, path, record) VALUES (?, ?, ?)")?.execute(params![
                    task,
                    self.key.0,
                    encode(&self)?
                ])?;
                Ok(())
            }
        }
    }

    fn remove(&self, db: &Connection) -> Result<()> {
        db.prepare_cached("DELETE FROM changes WHERE id = ?")?.execute([self.id])?;
        Ok(())
    }
}

fn read(row: &rusqlite::Row<'_>) -> Result<Record> {
    let record: Vec<u8> = row.get(2)?;
    Ok(Record { id: row.get(0)?, key: Key(row.get(1)?), ..postcard::from_bytes(&record)? })
}

fn load_where(db: &Connection, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Record>> {
    let sql = format!("SELECT id, path, record FROM changes WHERE {condition} ORDER BY path, id");
    db.prepare_cached(&sql)?.query_and_then(values, read)?.collect()
}

/// By path, then oldest first.
pub(crate) fn load(db: &Connection, task: &str) -> Result<Vec<Record>> {
    load_where(db, "task = ?", [task])
}

/// All records for the path of the one with this id.
pub(crate) fn load_path(db: &Connection, task: &str, id: i64) -> Result<Vec<Record>> {
    load_where(db, "task = ?1 AND path = (SELECT path FROM changes WHERE id = ?2)", params![task, id])
}

pub(crate) fn is_expired(db: &Connection, task: &str) -> Result<bool> {
    Ok(db.query_row("SELECT expired FROM tasks WHERE id = ?", [task], |row| row.get(0)).optional()?.unwrap_or(false))
}

/// Makes the task the last to lose its undo. One that goes on after losing it starts its records anew.
pub(crate) fn touch(db: &Connection, task: &str, folder: i64) -> Result<()> {
    if is_expired(db, task)? {
        db.execute("DELETE FROM changes WHERE task = ?", [task])?;
    }
    db.prepare_cached("INSERT OR REPLACE INTO tasks (id, folder, used_at) VALUES (?, ?, ?)")?.execute(params![
        task,
        folder,
        millis()
    ])?;
    Ok(())
}

pub(crate) fn check_not_expired(db: &Connection, task: &str) -> Result<()> {
    if is_expired(db, task)? { Err(Error::Expired) } else { Ok(()) }
}

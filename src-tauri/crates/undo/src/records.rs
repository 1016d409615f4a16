//! What each task changed.
//!
//! A path usually has one record per task, which later calls extend. A content that may be the person's is never
//! merged away: it keeps a record of its own, and each undo goes one record further back.

use foldhash::HashMap;
use kalfa_protocol::Direction;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use crate::db::{encode, millis};
use crate::key::Key;
use crate::node::{Group, Hash, Node, State, alike, hash, is_already};
use crate::{Error, Result};

const OF_PATH: &str = "task = ?1 AND path = ?2";

/// Who made a change, as far as is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Author {
    Task,
    /// It happened while a job or a long command ran. Undo takes it for the task's, and keeps it if it is replaced.
    TaskOrPerson,
    /// It came from outside, or happened after a crash. Undo asks.
    Doubtful,
    /// It is no change, and only keeps `before`, which no other record leads back to. Undo asks.
    Nobody,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(skip)]
    pub id: i64,
    #[serde(skip)]
    pub key: Key,
    pub before: State,
    pub after: State,
    pub is_undone: bool,
    pub author: Author,
    pub group: Option<Group>,
    /// What a restore found or left in place of `before` or `after`. Later restores go by that.
    pub displaced_before: Option<State>,
    pub displaced_after: Option<State>,
}

impl Record {
    pub fn new(key: Key, before: State, after: State, author: Author) -> Self {
        Self {
            id: 0,
            key,
            before,
            after,
            is_undone: false,
            author,
            group: None,
            displaced_before: None,
            displaced_after: None,
        }
    }

    pub fn is_change(&self) -> bool {
        self.author != Author::Nobody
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

    /// The end that the next restore would bring back.
    pub fn off_disk(&self) -> &State {
        self.ends(if self.is_undone { Direction::Redo } else { Direction::Undo }).1
    }

    /// Notes what a restore in that direction really starts from.
    pub fn displace(&mut self, direction: Direction, found: State) {
        match direction {
            Direction::Undo => self.displaced_after = Some(found),
            Direction::Redo => self.displaced_before = Some(found),
        }
    }

    pub fn hashes(&self) -> impl Iterator<Item = Hash> {
        let displaced = [&self.displaced_before, &self.displaced_after].into_iter().flatten();
        [&self.before, &self.after].into_iter().chain(displaced).flatten().filter_map(Node::hash)
    }

    /// Joins it to the task's last record for its path, where that ended as this begins.
    fn add(self, db: &Connection, task: &str) -> Result<()> {
        let known = load_where(db, OF_PATH, params![task, self.key.0])?;
        let (undone, standing): (Vec<_>, Vec<_>) = known.into_iter().partition(|record| record.is_undone);
        // A task that goes on after an undo starts from where the undo left the path.
        for record in undone {
            record.remove(db)?;
            if ![&self.before, &self.after].map(hash).contains(&hash(record.off_disk())) {
                keep_version(db, task, &self.key, record.off_disk())?;
            }
        }
        let Some(last) = standing.into_iter().next_back().filter(|last| self.continues(last)) else {
            return self.insert(db, task);
        };
        let replaces_content = hash(&self.before) != hash(&self.after);
        let was_there = last.before.is_some() && last.group.is_none();
        let is_worth_keeping = self.author == Author::Task || (was_there && is_of_document_size(&self.before));
        if last.author == Author::TaskOrPerson && replaces_content && is_worth_keeping {
            keep_version(db, task, &self.key, &self.before)?;
        }
        if is_already(&self.after, last.off_disk()) {
            return last.remove(db);
        }
        let author = if replaces_content { self.author } else { last.author };
        Self { after: self.after, displaced_after: None, author, group: self.group.or(last.group), ..last }.update(db)
    }

    fn continues(&self, last: &Self) -> bool {
        let is_tasks = |record: &Self| matches!(record.author, Author::Task | Author::TaskOrPerson);
        let left = last.ends(Direction::Undo).0;
        is_tasks(self) && is_tasks(last) && alike(left, &last.after) && alike(left, &self.before)
    }

    pub fn insert(&self, db: &Connection, task: &str) -> Result<()> {
        let mut insert = db.prepare_cached("INSERT INTO changes (task, path, record) VALUES (?, ?, ?)")?;
        insert.execute(params![task, self.key.0, encode(self)?])?;
        Ok(())
    }

    pub fn update(&self, db: &Connection) -> Result<()> {
        db.prepare_cached("UPDATE changes SET record = ? WHERE id = ?")?.execute(params![encode(self)?, self.id])?;
        Ok(())
    }

    fn remove(&self, db: &Connection) -> Result<()> {
        db.prepare_cached("DELETE FROM changes WHERE id = ?")?.execute([self.id])?;
        Ok(())
    }
}

/// Adds a call's records to the task's.
pub(crate) fn add_all(db: &Connection, task: &str, records: Vec<Record>) -> Result<()> {
    learn_contents(db, task, &records)?;
    records.into_iter().try_for_each(|record| record.add(db, task))
}

/// A file that the task moved unread has a copy once a later call is about to change it. Its move's records get that.
fn learn_contents(db: &Connection, task: &str, new: &[Record]) -> Result<()> {
    let mut read = HashMap::default();
    for (key, node) in new.iter().filter_map(|record| Some((&record.key, record.before.as_ref()?))) {
        let known = if node.hash().is_some() { load_where(db, OF_PATH, params![task, key.0])? } else { Vec::new() };
        let unread = known.last().and_then(|last| last.after.as_ref()).filter(|left| !left.has_copy());
        read.extend(unread.filter(|left| left.has_content_of(node)).and_then(Node::identity).zip(Some(node)));
    }
    for mut record in if read.is_empty() { Vec::new() } else { load(db, task)? } {
        let mut has_learned = false;
        for unread in [&mut record.before, &mut record.after].into_iter().flatten().filter(|node| !node.has_copy()) {
            if let Some(node) = unread.identity().and_then(|it| read.get(&it)).filter(|it| it.has_content_of(unread)) {
                (unread.identity, unread.content, has_learned) = (unread.identity(), node.content.clone(), true);
            }
        }
        if has_learned {
            record.update(db)?;
        }
    }
    Ok(())
}

/// Keeping each version of a larger file, on the chance that the person saved it, would fill the store.
pub(crate) fn is_of_document_size(state: &State) -> bool {
    state.as_ref().and_then(Node::size).is_some_and(|size| size <= 16 << 20)
}

/// Keeps a file's content within reach of undo, when it is neither on disk nor at the end of any record.
pub(crate) fn keep_version(db: &Connection, task: &str, key: &Key, state: &State) -> Result<()> {
    if hash(state).is_none() {
        return Ok(());
    }
    let known = load_where(db, OF_PATH, params![task, key.0])?;
    if known.iter().any(|record| !record.is_change() && hash(record.off_disk()) == hash(state)) {
        return Ok(());
    }
    Record::new(key.clone(), state.clone(), state.clone(), Author::Nobody).insert(db, task)
}

/// The inner errors are those of damaged records.
fn read_where(db: &Connection, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Result<Record>>> {
    let mut select =
        db.prepare_cached(&format!("SELECT id, path, record FROM changes WHERE {condition} ORDER BY path, id"))?;
    let rows = select.query_map(values, |row| {
        let (id, key) = (row.get(0)?, Key(row.get(1)?));
        Ok(postcard::from_bytes(row.get_ref(2)?.as_blob()?)
            .map(|record| Record { id, key, ..record })
            .map_err(Error::from))
    })?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

fn load_where(db: &Connection, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Record>> {
    let mut records: Vec<Record> = read_where(db, condition, values)?.into_iter().collect::<Result<_>>()?;
    records.chunk_by_mut(|a, b| a.key == b.key).for_each(|of_path| of_path.sort_by_key(Record::is_change));
    Ok(records)
}

/// By path. A path's kept versions come first, then its changes, oldest first.
pub(crate) fn load(db: &Connection, task: &str) -> Result<Vec<Record>> {
    load_where(db, "task = ?", [task])
}

/// For work on all tasks, which one damaged record must not hold up.
pub(crate) fn load_readable(db: &Connection, task: &str) -> Result<Vec<Record>> {
    Ok(read_where(db, "task = ?", [task])?.into_iter().flatten().collect())
}

/// All changes to the path of the record with this id.
pub(crate) fn load_path(db: &Connection, task: &str, id: i64) -> Result<Vec<Record>> {
    let all = load_where(db, "task = ?1 AND path = (SELECT path FROM changes WHERE id = ?2)", params![task, id])?;
    Ok(all.into_iter().filter(Record::is_change).collect())
}

/// `None` for a task that the store has never heard of.
pub(crate) fn is_expired(db: &Connection, task: &str) -> Result<Option<bool>> {
    Ok(db.query_row("SELECT expired FROM tasks WHERE id = ?", [task], |row| row.get(0)).optional()?)
}

/// Makes the task the last to lose its undo. One that goes on after losing it starts its records anew.
pub(crate) fn touch(db: &Connection, task: &str, folder: i64) -> Result<()> {
    if is_expired(db, task)? == Some(true) {
        db.execute("DELETE FROM changes WHERE task = ?", [task])?;
    }
    let sql = "INSERT INTO tasks (id, folder, used_at) VALUES (?1, ?2, ?3)
               ON CONFLICT (id) DO UPDATE SET folder = ?2, used_at = ?3, expired = 0";
    db.prepare_cached(sql)?.execute(params![task, folder, millis()])?;
    Ok(())
}

pub(crate) fn check_not_expired(db: &Connection, task: &str) -> Result<()> {
    if is_expired(db, task)? == Some(true) { Err(Error::Expired) } else { Ok(()) }
}

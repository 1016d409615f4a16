//! Frees space: first what nothing refers to, then other folders' spare copies, then the oldest tasks' undo.

use std::fs;
use std::time::Duration;

use foldhash::HashMap;
use kalfa_protocol::UndoSpace;
use rusqlite::Connection;

use crate::held::Pending;
use crate::index::Index;
use crate::locks::Lock;
use crate::node::Hash;
use crate::{Observer, Result, Store, blobs, db, records};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// All that any folder or task refers to.
    Everything,
    /// What tasks need. A folder's other files are copied again when it is next used.
    Tasks,
    /// As much as fits in so many bytes.
    Within(u64),
}

/// Something that refers to blobs.
struct Owner {
    hashes: Vec<Hash>,
    /// `None` while it is in use.
    name: Option<Name>,
}

enum Name {
    Folder(i64),
    Task(String),
}

impl Store {
    pub fn space(&self) -> Result<UndoSpace> {
        Ok(UndoSpace { used: blobs::used(&self.connect()?)?, quota: self.limits.quota })
    }

    /// Whatever a running task or restore needs is always kept.
    pub fn collect(&self, keep: Keep, observer: Observer<'_>) -> Result<()> {
        self.collect_with(&self.connect()?, keep, observer)
    }

    /// Removes what nothing refers to, unless that was done within the last day.
    pub fn collect_daily(&self, observer: Observer<'_>) -> Result<()> {
        let mark = self.path.join("collected");
        let age = mark.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_none_or(|age| age > Duration::from_hours(24)) {
            self.collect(Keep::Everything, observer)?;
            fs::write(mark, "")?;
        }
        Ok(())
    }

    /// Deletes the tasks' records, and the copies that only they needed.
    pub fn forget(&self, tasks: &[String]) -> Result<()> {
        db::write(&self.connect()?, |db| {
            for task in tasks {
                db.execute("DELETE FROM changes WHERE task = ?", [task])?;
                db.execute("DELETE FROM tasks WHERE id = ?", [task])?;
            }
            Ok(())
        })?;
        self.collect(Keep::Everything, Observer::NONE)
    }

    /// Deletes every copy and record, for a store that is too damaged to collect.
    pub fn start_anew(&self) -> Result<()> {
        Ok(fs::remove_dir_all(&self.path)?)
    }

    pub(crate) fn collect_with(&self, db: &Connection, keep: Keep, observer: Observer<'_>) -> Result<()> {
        let _collecting = self.lock_for_collecting(observer)?;
        let mut idle_folders = Vec::new();
        db::write(db, |db| {
            let sql = "SELECT hash, length(data) FROM small_blobs UNION ALL SELECT hash, stored FROM large_blobs";
            let mut select = db.prepare(sql)?;
            let sizes = select.query_map([], |row| Ok((row.get(0)?, (row.get::<_, i64>(1)?.cast_unsigned(), 0))))?;
            let mut blobs: HashMap<Hash, (u64, u64)> = sizes.collect::<rusqlite::Result<_>>()?;
            let owners = self.owners(db, keep, &mut idle_folders)?;
            for hash in owners.iter().flat_map(|owner| &owner.hashes) {
                blobs.entry(*hash).or_default().1 += 1;
            }

            let garbage: u64 = blobs.values().filter(|(_, users)| *users == 0).map(|(size, _)| size).sum();
            let mut used = blobs::used(db)?.saturating_sub(garbage);
            for Owner { hashes, name } in &owners {
                let is_over = matches!(keep, Keep::Within(target) if used > target);
                match name {
                    Some(Name::Folder(id)) if is_over || keep == Keep::Tasks => {
                        db.execute("DELETE FROM files WHERE folder = ?", [id])?
                    }
                    Some(Name::Task(id)) if is_over => db.execute("UPDATE tasks SET expired = 1 WHERE id = ?", [id])?,
                    _ => continue,
                };
                for hash in hashes {
                    let (size, users) = blobs.entry(*hash).or_default();
                    *users -= 1;
                    used = used.saturating_sub(if *users == 0 { *size } else { 0 });
                }
            }
            for (hash, _) in blobs.iter().filter(|(_, (_, users))| *users == 0) {
                db.prepare_cached("DELETE FROM small_blobs WHERE hash = ?")?.execute([hash])?;
                db.prepare_cached("DELETE FROM large_blobs WHERE hash = ?")?.execute([hash])?;
            }
            Ok(())
        })?;
        drop(idle_folders);
        self.give_back(db)
    }

    /// In the order in which they give way. The locks keep idle folders idle until the change is committed.
    fn owners(&self, db: &Connection, keep: Keep, locks: &mut Vec<Lock>) -> Result<Vec<Owner>> {
        let (mut owners, mut in_use) = (Vec::new(), Vec::new());
        let mut select = db.prepare("SELECT id, root, pending, jobs_task IS NOT NULL FROM folders ORDER BY used_at")?;
        for row in select.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?)))? {
            let (id, root, pending, has_jobs): (i64, String, Option<Vec<u8>>, bool) = row?;
            let mut hashes: Vec<_> =
                Index::load(db, id)?.entries.values().filter_map(|entry| entry.node.hash()).collect();
            if let Some(Pending::Paths { before, .. }) = pending.as_deref().map(postcard::from_bytes).transpose()? {
                hashes.extend(before.iter().filter_map(|(_, state)| state.as_ref()?.hash()));
            }
            let may_go = pending.is_none() && !has_jobs && keep != Keep::Everything;
            let lock = if may_go { self.try_lock_folder(&root)? } else { None };
            in_use.extend(lock.is_none().then_some(id));
            owners.push(Owner { hashes, name: lock.is_some().then_some(Name::Folder(id)) });
            locks.extend(lock);
        }

        let sql = "SELECT id, folder, used_at = max(used_at) OVER (PARTITION BY folder) FROM tasks
                   WHERE NOT expired ORDER BY used_at, rowid";
        for row in db.prepare(sql)?.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))? {
            let (id, folder, is_newest): (String, i64, bool) = row?;
            let hashes: Vec<_> = records::load(db, &id)?.iter().flat_map(records::Record::hashes).collect();
            let may_go = !(hashes.is_empty() || (is_newest && in_use.contains(&folder)));
            owners.push(Owner { hashes, name: may_go.then_some(Name::Task(id)) });
        }
        Ok(owners)
    }

    /// Returns the freed space to the disk, with any file that a crash left half written.
    fn give_back(&self, db: &Connection) -> Result<()> {
        // A file may go only once a power cut can't bring back the row that names it.
        db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        for entry in fs::read_dir(self.path.join("blobs"))? {
            let entry = entry?;
            let hash = blake3::Hash::from_hex(entry.file_name().as_encoded_bytes());
            if !hash.map_or(Ok(false), |hash| blobs::exists(db, hash.as_bytes()))? {
                fs::remove_file(entry.path())?;
            }
        }
        // It frees one page a row.
        db.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
        Ok(db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }
}

//! Frees space: first what nothing refers to, then copies of what is on disk anyway, and only then tasks' undo.

use std::fs;
use std::time::Duration;

use foldhash::HashMap;
use kalfa_protocol::UndoSpace;
use rusqlite::{Connection, params};

use crate::index::Index;
use crate::locks::Lock;
use crate::node::{Hash, hash};
use crate::site::Pending;
use crate::{Observer, Result, Store, blobs, chunks, db, records};

/// For so long a task's copies are never dropped unasked. They may be the only ones of the person's files.
const SAFE_FOR: Duration = Duration::from_hours(30 * 24);
/// Replaced versions are cleared once the store has grown by a quarter and by this, which keeps the work in proportion.
const TIDY_SLACK: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// All that any folder or task refers to.
    Everything,
    /// What tasks need. A folder's other files are copied again when it is next used.
    Tasks,
    /// As much as fits in so many bytes, whatever that costs tasks.
    Within(u64),
}

#[derive(Clone, Copy)]
struct Goal {
    keep: Keep,
    /// Tasks that were used since keep their undo. In milliseconds since 1970.
    safe_since: i64,
}

/// Something that refers to contents.
struct Owner {
    hashes: Vec<Hash>,
    claim: Claim,
}

enum Claim {
    /// It is in use, or too recent to give way.
    Firm,
    /// The copies of an idle folder's files.
    Folder(i64),
    /// What a task left on disk. A restore copies it again before it takes it away.
    Spare,
    /// What a task's undo or redo would bring back.
    Task(String),
}

impl Store {
    pub fn space(&self) -> Result<UndoSpace> {
        Ok(UndoSpace { used: blobs::used(&self.connect()?)?, quota: self.limits.quota })
    }

    /// Whatever a running task or restore needs is always kept.
    pub fn collect(&self, keep: Keep, observer: Observer<'_>) -> Result<()> {
        let db = self.connect()?;
        self.sweep(&db, Goal { keep, safe_since: i64::MAX }, &self.lock_for_collecting(observer)?)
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

    /// Brings the store down to `target` bytes, as far as that costs no task its undo, or only old ones.
    pub(crate) fn make_room(
        &self,
        db: &Connection,
        target: u64,
        may_drop_old_tasks: bool,
        observer: Observer<'_>,
    ) -> Result<()> {
        let safe_since = if may_drop_old_tasks { db::millis() - SAFE_FOR.as_millis() as i64 } else { i64::MIN };
        self.sweep(db, Goal { keep: Keep::Within(target), safe_since }, &self.lock_for_collecting(observer)?)
    }

    /// For after a file's version was replaced. It waits for nobody.
    pub(crate) fn tidy(&self, db: &Connection) -> Result<()> {
        let last: i64 = db.query_row("SELECT used FROM last_sweep", [], |row| row.get(0))?;
        if blobs::used(db)? > last.cast_unsigned() / 4 * 5 + TIDY_SLACK
            && let Some(collecting) = self.try_lock_for_collecting()?
        {
            self.sweep(db, Goal { keep: Keep::Everything, safe_since: i64::MIN }, &collecting)?;
        }
        Ok(())
    }

    fn sweep(&self, db: &Connection, goal: Goal, _collecting: &Lock) -> Result<()> {
        let mut idle_folders = Vec::new();
        db::write(db, |db| {
            let mut tally = Tally::of(db)?;
            let owners = self.owners(db, goal, &mut idle_folders)?;
            owners.iter().for_each(|owner| tally.hold(&owner.hashes));
            let mut used = blobs::used(db)?.saturating_sub(tally.unheld().map(|(_, size)| size).sum());
            for Owner { hashes, claim } in &owners {
                let is_over = matches!(goal.keep, Keep::Within(target) if used > target);
                match claim {
                    Claim::Folder(id) if is_over || goal.keep == Keep::Tasks => Index::clear(db, *id)?,
                    Claim::Spare if is_over => {}
                    Claim::Task(id) if is_over => drop(db.execute("UPDATE tasks SET expired = 1 WHERE id = ?", [id])?),
                    _ => continue,
                }
                used = used.saturating_sub(tally.release(hashes));
            }
            for (hash, _) in tally.unheld() {
                for table in ["small_blobs", "large_blobs", "chunk_lists"] {
                    db.prepare_cached(&format!("DELETE FROM {table} WHERE hash = ?"))?.execute([hash])?;
                }
            }
            Ok(db.execute("UPDATE last_sweep SET used = ?", params![blobs::used(db)?.cast_signed()])?)
        })?;
        drop(idle_folders);
        self.give_back(db)
    }

    /// In the order in which they give way. The locks keep idle folders idle until the change is committed.
    fn owners(&self, db: &Connection, goal: Goal, locks: &mut Vec<Lock>) -> Result<Vec<Owner>> {
        let (mut owners, mut in_use) = (Vec::new(), Vec::new());
        let mut select = db.prepare("SELECT id, lock, pending, jobs_task IS NOT NULL FROM folders ORDER BY used_at")?;
        for row in select.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?)))? {
            let (id, lock_name, pending, has_jobs): (i64, String, Option<Vec<u8>>, bool) = row?;
            let mut hashes: Vec<_> =
                Index::load(db, id)?.entries.values().filter_map(|entry| entry.node.hash()).collect();
            if let Some(Ok(Pending::Paths { before, .. } | Pending::Batch { before, .. })) =
                pending.as_deref().map(postcard::from_bytes)
            {
                hashes.extend(before.iter().filter_map(|(_, state)| hash(state)));
            }
            let may_go = pending.is_none() && !has_jobs && goal.keep != Keep::Everything;
            let lock = if may_go { self.try_lock_folder(&lock_name)? } else { None };
            in_use.extend(lock.is_none().then_some(id));
            owners.push(Owner { hashes, claim: if lock.is_some() { Claim::Folder(id) } else { Claim::Firm } });
            locks.extend(lock);
        }

        let mut undoable = Vec::new();
        let sql = "SELECT id, folder, used_at, used_at = max(used_at) OVER (PARTITION BY folder) FROM tasks
                   WHERE NOT expired ORDER BY used_at, rowid";
        for row in db.prepare(sql)?.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?)))? {
            let (id, folder, used_at, is_newest): (String, i64, i64, bool) = row?;
            let (records, is_in_use) = (records::load_readable(db, &id)?, is_newest && in_use.contains(&folder));
            let needed: Vec<_> = records.iter().filter_map(|record| hash(record.off_disk())).collect();
            let may_go = !(needed.is_empty() || is_in_use) && used_at < goal.safe_since;
            undoable.push(Owner { hashes: needed, claim: if may_go { Claim::Task(id) } else { Claim::Firm } });
            let hashes = records.iter().flat_map(records::Record::hashes).collect();
            owners.push(Owner { hashes, claim: if is_in_use { Claim::Firm } else { Claim::Spare } });
        }
        owners.extend(undoable);
        Ok(owners)
    }

    /// Returns the freed space to the disk.
    fn give_back(&self, db: &Connection) -> Result<()> {
        // A file may go only once a power cut can't bring back the row that names it.
        db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        let mut is_named = db.prepare("SELECT 1 FROM large_blobs WHERE hash = ?")?;
        for entry in fs::read_dir(self.path.join("blobs"))? {
            let entry = entry?;
            let hash = blake3::Hash::from_hex(entry.file_name().as_encoded_bytes());
            if !hash.map_or(Ok(false), |hash| is_named.exists([hash.as_bytes()]))? {
                chunks::remove_stray(&entry);
            }
        }
        // It frees one page a row.
        db.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
        Ok(db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }
}

/// Counts who holds each stored thing. A content that is held holds its chunks.
struct Tally {
    /// The size and the number of holders.
    stored: HashMap<Hash, (u64, u64)>,
    chunks: HashMap<Hash, Vec<Hash>>,
}

impl Tally {
    fn of(db: &Connection) -> Result<Self> {
        let sql = "SELECT hash, length(data) FROM small_blobs UNION ALL SELECT hash, stored FROM large_blobs
                   UNION ALL SELECT hash, length(chunks) FROM chunk_lists";
        let mut select = db.prepare(sql)?;
        let stored = select.query_map([], |row| Ok((row.get(0)?, (row.get::<_, i64>(1)?.cast_unsigned(), 0))))?;
        let stored = stored.collect::<rusqlite::Result<_>>()?;
        let mut select = db.prepare("SELECT hash FROM chunk_lists")?;
        let lists = select.query_and_then([], |row| {
            let hash = row.get(0)?;
            Ok((hash, chunks::of(db, &hash)?))
        })?;
        Ok(Self { stored, chunks: lists.collect::<Result<_>>()? })
    }

    fn each(&mut self, hashes: &[Hash], mut count: impl FnMut(&mut (u64, u64))) {
        for hash in hashes.iter().flat_map(|hash| self.chunks.get(hash).into_iter().flatten().chain([hash])) {
            self.stored.get_mut(hash).into_iter().for_each(&mut count);
        }
    }

    fn hold(&mut self, hashes: &[Hash]) {
        self.each(hashes, |(_, holders)| *holders += 1);
    }

    /// Gives the bytes that this frees.
    fn release(&mut self, hashes: &[Hash]) -> u64 {
        let mut freed = 0;
        self.each(hashes, |(size, holders)| {
            *holders -= 1;
            freed += if *holders == 0 { *size } else { 0 };
        });
        freed
    }

    fn unheld(&self) -> impl Iterator<Item = (&Hash, u64)> {
        self.stored.iter().filter(|(_, (_, holders))| *holders == 0).map(|(hash, (size, _))| (hash, *size))
    }
}

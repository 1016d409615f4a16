//! The store's database.

use std::fs;
use std::io::ErrorKind;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use serde::Serialize;

use crate::{Error, Result, Store, format_1};

/// The format's version is the number of steps applied. Each is one transaction, and a released one never changes.
const MIGRATIONS: &[fn(&Connection) -> Result<()>] = &[|db| Ok(db.execute_batch(FORMAT_1)?), format_1::upgrade];

const FORMAT_1: &str = "
    CREATE TABLE small_blobs (hash BLOB PRIMARY KEY, data BLOB NOT NULL) STRICT;
    CREATE TABLE large_blobs (hash BLOB PRIMARY KEY, stored INTEGER NOT NULL) STRICT;
    CREATE TABLE folders (
        id INTEGER PRIMARY KEY,
        root TEXT NOT NULL UNIQUE,
        used_at INTEGER NOT NULL,
        pending BLOB,
        jobs_task TEXT
    ) STRICT;
    CREATE TABLE files (
        folder INTEGER NOT NULL,
        path BLOB NOT NULL,
        entry BLOB NOT NULL,
        PRIMARY KEY (folder, path)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE tasks (
        id TEXT PRIMARY KEY,
        folder INTEGER NOT NULL,
        used_at INTEGER NOT NULL,
        expired INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    CREATE TABLE changes (id INTEGER PRIMARY KEY, task TEXT NOT NULL, path BLOB NOT NULL, record BLOB NOT NULL) STRICT;
    CREATE INDEX changes_by_task ON changes (task, path);
";

impl Store {
    /// Whether it has ever been used. Asking anything else would make it.
    pub(crate) fn exists(&self) -> bool {
        self.path.join("undo.db").exists()
    }

    pub(crate) fn make_folder(&self, name: &str) -> Result<()> {
        fs::create_dir_all(self.path.join(name)).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotADirectory => Error::NotAFolder,
            _ => error.into(),
        })
    }

    pub(crate) fn connect(&self) -> Result<Connection> {
        self.make_folder("blobs")?;
        // SQLite doesn't wait its turn when two processes switch a new file to WAL.
        let _turn = self.lock_briefly("open")?;
        let db = Connection::open(self.path.join("undo.db"))?;
        db.busy_timeout(Duration::from_secs(30))?;
        // Closing would otherwise write to a file that is about to be refused.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let missing = MIGRATIONS.get(version as usize..).ok_or(Error::TooNew)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        if version == 0 {
            db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;")?;
        }
        db.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 4000000;",
        )?;
        for (step, number) in missing.iter().zip(version + 1..) {
            write(&db, |db| {
                step(db)?;
                Ok(db.pragma_update(None, "user_version", number)?)
            })?;
        }
        Ok(db)
    }
}

pub(crate) fn write<T>(db: &Connection, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    let value = work(&transaction)?;
    transaction.commit()?;
    Ok(value)
}

/// Once this returns, it and all earlier writes survive a power cut.
pub(crate) fn write_durably<T>(db: &Connection, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    db.pragma_update(None, "synchronous", "FULL")?;
    let written = write(db, work);
    db.pragma_update(None, "synchronous", "NORMAL")?;
    written
}

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_stdvec(value)?)
}

pub(crate) fn millis() -> i64 {
    (crate::stamp::now() / 1_000_000) as i64
}

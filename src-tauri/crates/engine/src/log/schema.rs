//! Opens the database and brings it up to date.

use std::fs;
use std::time::Duration;

use kalfa_folder::Identity;
use kalfa_protocol::{Failure, Problem};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, params};

use super::{Lease, failure};
use crate::home::{Home, time_stamp};

/// The format's version is the number of steps applied. Each is one transaction, and a released one never changes.
const MIGRATIONS: &[fn(&Connection) -> rusqlite::Result<()>] =
    &[|db| db.execute_batch(FORMAT_1), format_2, |db| db.execute_batch(FORMAT_3)];

const FORMAT_1: &str = "
    CREATE TABLE conversations (
        id TEXT PRIMARY KEY,
        folder TEXT NOT NULL,
        updated_at INTEGER NOT NULL,
        summary TEXT NOT NULL
    ) STRICT;
    CREATE TABLE events (
        conversation TEXT NOT NULL REFERENCES conversations (id),
        seq INTEGER NOT NULL,
        at INTEGER NOT NULL,
        event TEXT NOT NULL,
        PRIMARY KEY (conversation, seq)
    ) STRICT;
    CREATE TABLE drafts (place TEXT PRIMARY KEY, draft TEXT NOT NULL) STRICT;
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
    CREATE TABLE ledger (
        id INTEGER PRIMARY KEY,
        at INTEGER NOT NULL,
        day TEXT NOT NULL,
        conversation TEXT NOT NULL,
        task TEXT NOT NULL,
        folder TEXT NOT NULL,
        model TEXT NOT NULL,
        is_open INTEGER NOT NULL,
        cost INTEGER NOT NULL,
        charge TEXT NOT NULL
    ) STRICT;
    CREATE INDEX ledger_by_day ON ledger (day, is_open, cost);
    CREATE INDEX open_ledger ON ledger (conversation) WHERE is_open;
";

/// Gives each conversation the mode and ceiling of its last task, and the identity of the folder that is at its path.
fn format_2(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch(
        "ALTER TABLE conversations ADD COLUMN allowance TEXT;
         ALTER TABLE conversations ADD COLUMN identity TEXT;
         ALTER TABLE conversations ADD COLUMN refused_identity TEXT;
         ALTER TABLE conversations ADD COLUMN title TEXT;
         CREATE TABLE queue (id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, message TEXT NOT NULL) STRICT;
         UPDATE conversations SET allowance = (
             SELECT json_object('mode', event ->> '$.terms.mode', 'cost', event ->> '$.terms.ceiling.cost',
                                'tokens', event ->> '$.terms.ceiling.tokens')
             FROM events WHERE conversation = id AND substr(event, 10, 7) IN ('task_st', 'task_co') AND json_valid(event)
             ORDER BY seq DESC LIMIT 1
         );",
    )?;
    let mut select = db.prepare("SELECT DISTINCT folder FROM conversations")?;
    for folder in select.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()? {
        let identity = Identity::of_folder(folder.as_ref()).map(|identity| identity.to_string());
        db.execute("UPDATE conversations SET identity = ? WHERE folder = ?", params![identity, folder])?;
    }
    Ok(())
}

const FORMAT_3: &str = "
    CREATE TABLE routines (
        id TEXT PRIMARY KEY,
        folder TEXT NOT NULL,
        identity TEXT,
        routine TEXT NOT NULL,
        seen TEXT NOT NULL
    ) STRICT;
";

pub(super) fn open(home: &Home) -> Result<Connection, Failure> {
    // SQLite doesn't wait its turn when two processes switch a new file to WAL.
    let _turn = Lease::wait(home, "history")?;
    let fail = |error| failure(home, error);
    let mut db = Connection::open(home.history()).map_err(fail)?;
    db.busy_timeout(Duration::from_secs(10)).map_err(fail)?;

    // Closing would otherwise write to a file that is about to be refused, and delete its WAL.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).map_err(fail)?;
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(fail)?;
    let Some(missing) = MIGRATIONS.get(version as usize..) else {
        return Err(Problem::HistoryTooNew { path: home.history().display().to_string() }.into());
    };
    // NORMAL survives any crash of Kalfa. A power cut can lose the last events, but can't damage the file.
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
    )
    .map_err(fail)?;
    for (step, number) in missing.iter().zip(version + 1..) {
        let transaction = db.transaction().map_err(fail)?;
        step(&transaction).map_err(fail)?;
        transaction.pragma_update(None, "user_version", number).map_err(fail)?;
        transaction.commit().map_err(fail)?;
    }
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false).map_err(fail)?;
    Ok(db)
}

/// Renames the database and its companions, which keeps them for a repair and lets a new one start.
pub(crate) fn set_aside(home: &Home) -> Result<(), Failure> {
    let _turn = Lease::wait(home, "history")?;
    let stamp = time_stamp();
    for suffix in ["-wal", "-shm", ""] {
        let file = home.history().with_file_name(format!("history.db{suffix}"));
        if file.exists() {
            let kept = file.with_file_name(format!("history-damaged-{stamp}.db{suffix}"));
            fs::rename(&file, kept).map_err(|error| home.failure(error))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_history_is_refused_untouched() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path()).unwrap();
        open(&home).unwrap().pragma_update(None, "user_version", 1000).unwrap();
        let before = fs::read(home.history()).unwrap();
        assert!(matches!(open(&home).unwrap_err().problem, Problem::HistoryTooNew { .. }));
        assert_eq!(fs::read(home.history()).unwrap(), before);
    }

    #[test]
    fn a_damaged_history_is_kept_when_it_is_set_aside() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path()).unwrap();
        let garbage = "not a database ".repeat(100);
        fs::write(home.history(), &garbage).unwrap();
        assert!(matches!(open(&home).unwrap_err().problem, Problem::HistoryDamaged { .. }));
        set_aside(&home).unwrap();
        open(&home).unwrap();
        let mut files = fs::read_dir(scratch.path()).unwrap().map(|entry| entry.unwrap().path());
        assert!(files.any(|file| fs::read_to_string(file).is_ok_and(|text| text == garbage)));
    }
}
